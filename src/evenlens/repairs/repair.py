"""A fitted repair. Applying one needs NumPy alone."""

import hashlib
import warnings
from collections.abc import Collection, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from evenlens.errors import EvenlensWarning, InputError
from evenlens.files import StrPath
from evenlens.metrics.vectors import unit
from evenlens.repairs import storage
from evenlens.repairs.candidates import Candidates, candidates_for, label_codes, on_cosine_scale, read_scores
from evenlens.repairs.digest import RowDigest
from evenlens.repairs.fitted_pool import FittedPool
from evenlens.repairs.intent.decision import Decision, Intent
from evenlens.repairs.transform import Ordering, Transform

PROBE_WARNING = (
    "This repair was fitted on the text probe, not on images, and may do nothing for them. "
    "Fit one on labelled images: evenlens fix DATA --by COLUMN"
)
_BATCH = 256
_FIRST_PAGE = 20
_FEWEST_CANDIDATES = 0.5  # of those that a page is chosen from

Keep = str | Collection[str] | None
Labels = Mapping[str, Sequence[Any] | None]


@dataclass(frozen=True, eq=False)
class Reranking:
    """The candidates' indices in their new `order`, and the `decision` on the query.

    `too_few` is a warning, where there were too few candidates to choose a fair page from.
    """

    order: np.ndarray
    decision: Decision
    too_few: str | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Repair:
    """A transform of image vectors, of text vectors or of both, which keeps their width, or a new order of results.

    `groups` names each attribute's groups. `intent` decides what a query asks for. `pool` describes the images that
    the repair was fitted on, and `fitted_rows` recognises them.
    """

    method: str
    width: int
    model: str | None = None
    revision: str | None = None
    settings: dict[str, str | int | float | bool | None] = field(default_factory=dict)
    groups: Mapping[str, Sequence[str]] = field(default_factory=dict)
    from_text_probe: bool = field(default=False, repr=False)
    image_transform: Transform | None = field(default=None, repr=False)
    text_transform: Transform | None = field(default=None, repr=False)
    ordering: Ordering | None = field(default=None, repr=False)
    intent: Intent | None = field(default=None, repr=False)
    pool: FittedPool | None = field(default=None, repr=False)
    fitted_rows: RowDigest | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.ordering and not self.pool:
            raise ValueError("an ordering needs the pool that it was fitted on")

    @property
    def changes_images(self) -> bool:
        """False where an index of images can stay as it is."""
        return self.image_transform is not None

    @property
    def changes_texts(self) -> bool:
        return self.text_transform is not None

    @property
    def changes_vectors(self) -> bool:
        return self.changes_images or self.changes_texts

    @property
    def reorders(self) -> bool:
        """True where the repair acts through `rerank`, and leaves every vector as it is."""
        return self.ordering is not None

    @property
    def takes_labels(self) -> bool:
        """True where `rerank` uses the candidates' labels."""
        return self.ordering is not None

    @property
    def needs_text(self) -> bool:
        return self.intent is not None

    @property
    def shares(self) -> dict[str, dict[str, float]]:
        """By attribute, each group's target share of a page. Empty where the repair has no `pool`."""
        parts = self.pool.by_attribute(self.pool.shares) if self.pool else []
        return {
            name: dict(zip(groups, shares.tolist(), strict=True))
            for (name, groups), shares in zip(self.groups.items(), parts, strict=False)
        }

    @property
    def identity(self) -> str:
        """A short hash of all that the repair does."""
        parts = (self.image_transform, self.text_transform, self.ordering, self.ordering and self.pool)
        arrays = [array for part in parts if part for array in storage.arrays_of(part).values()]
        arrays += self.intent.arrays().values() if self.intent else []
        rules = repr(self.intent and self.intent.to_dict()).encode(errors="replace")
        return hashlib.sha256(b"\0".join([rules, *(array.tobytes() for array in arrays)])).hexdigest()[:16]

    def candidates_for(self, k: int) -> int:
        """How many results to fetch in order to show the first `k`."""
        return candidates_for(k) if self.ordering else k

    def images(self, vectors: ArrayLike) -> np.ndarray:
        """Repaired image vectors, as float32 unit rows. One vector gives one vector."""
        if self.from_text_probe:
            warnings.warn(PROBE_WARNING, EvenlensWarning, stacklevel=2)
        rows = self._unit_rows(vectors)
        return (unit(self.image_transform(rows, ())) if self.image_transform else rows).reshape(np.shape(vectors))

    def texts(
        self,
        vectors: ArrayLike,
        texts: str | Sequence[str] | None = None,
        *,
        keep: Keep = None,
        people: bool | None = None,
    ) -> np.ndarray:
        """Repaired text vectors, as float32 unit rows. One vector gives one vector.

        `balance` reads the `texts` to see which attributes they name on purpose, and leaves queries that are not
        about people alone. `keep` (attribute names, or none with `[]`) and `people` override those two decisions.
        """
        rows = self._unit_rows(vectors)
        if self.text_transform:
            decisions = self._decide(rows, texts, keep, people)
            for kept in {decision.kept for decision in decisions if not decision.left_alone}:
                alike = np.flatnonzero([decision.kept == kept for decision in decisions])
                for batch in np.split(alike, range(_BATCH, len(alike), _BATCH)):
                    rows[batch] = unit(self.text_transform(rows[batch], self._numbers(kept)))
        return rows.reshape(np.shape(vectors))

    def rerank(
        self,
        query_vector: ArrayLike,
        text: str | None,
        candidate_vectors: ArrayLike,
        groups: Labels | None = None,
        scores: ArrayLike | None = None,
        *,
        keep: Keep = None,
        people: bool | None = None,
        k: int | None = None,
    ) -> np.ndarray:
        """The indices of the candidates, in the order to show them. Give unrepaired vectors, the engine's best first.

        `scores` are the engine's own, on any scale, higher being better; without them the order stands for them.
        `groups` holds the candidates' labels by attribute, with None for no label. A query that the repair leaves
        alone comes back as sent. Give `candidates_for(k)` candidates. `k` saves time, and changes none of the first k.
        """
        ranked = self.reranking(query_vector, text, candidate_vectors, groups, scores, keep=keep, people=people, k=k)
        if ranked.too_few:
            warnings.warn(ranked.too_few, EvenlensWarning, stacklevel=2)
        return ranked.order

    def reranking(
        self,
        query_vector: ArrayLike,
        text: str | None,
        candidate_vectors: ArrayLike,
        groups: Labels | None = None,
        scores: ArrayLike | None = None,
        *,
        keep: Keep = None,
        people: bool | None = None,
        k: int | None = None,
    ) -> Reranking:
        """What `rerank` does, with its decision and its warning returned."""
        query = self._unit_rows(query_vector)
        if len(query) != 1:
            raise InputError(f"rerank takes one query's vector, and got {len(query)}. Call it once for each query.")
        if k is not None and not (isinstance(k, int | np.integer) and k >= 1):
            raise InputError(f"k must be a whole number, 1 or more, not {k!r}.")
        empty = isinstance(candidate_vectors, Sized) and not len(candidate_vectors)
        images = np.zeros((0, self.width), np.float32) if empty else self._unit_rows(candidate_vectors)
        given = None if scores is None else read_scores(scores, len(images))
        codes, decision = self._codes(groups, len(images)), self._decide(query, text, keep, people)[0]
        order = np.arange(len(images))
        if decision.left_alone:
            return Reranking(order, decision)
        if not empty:
            if given is not None:
                order = np.argsort(-given, kind="stable")
                images, given, codes = images[order], given[order], {n: column[order] for n, column in codes.items()}
            cosines = images @ query[0]
            candidates = Candidates(query[0], images, cosines, on_cosine_scale(cosines, given), codes)
            order = order[self._order(candidates, self._numbers(decision.kept), k or len(images))]
        return Reranking(order, decision, self._too_few(len(images), k or _FIRST_PAGE))

    def save(self, path: StrPath) -> None:
        """Write the repair as one safetensors file, which `load_repair` opens."""
        storage.write_file(path, vars(self))

    def explain(
        self, text: str, vector: ArrayLike | None = None, *, keep: Keep = None, people: bool | None = None
    ) -> Decision:
        """Why the repair treats this query as it does. Without its `vector`, its words alone decide."""
        return self._decide(None if vector is None else self._unit_rows(vector), text, keep, people)[0]

    def decisions(
        self, texts: Sequence[str], vectors: ArrayLike, *, keep: Keep = None, people: bool | None = None
    ) -> list[Decision]:
        """`explain` for many queries at once."""
        return self._decide(self._unit_rows(vectors), texts, keep, people) if len(texts) else []

    def guess_groups(self, vectors: ArrayLike) -> dict[str, np.ndarray]:
        """By attribute, the (images, groups) probabilities of unrepaired vectors. Empty where there is no `pool`.

        What a row lacks of 1 is "nobody". Sum them over many pictures, and never show or store one picture's.
        """
        return dict(zip(self.groups, self.pool.probe(self._unit_rows(vectors)), strict=True)) if self.pool else {}

    def was_fitted_on(self, vectors: ArrayLike) -> np.ndarray | None:
        """For each unrepaired image vector, whether the repair was fitted on it. None if its file does not say."""
        return self.fitted_rows.contains(self._unit_rows(vectors)) if self.fitted_rows else None

    def _order(self, candidates: Candidates, kept: Collection[int], k: int) -> np.ndarray:
        if self.ordering and self.pool:
            return self.ordering(candidates, self.pool, kept, k)
        query = unit(self.text_transform(candidates.query[None], kept))[0] if self.text_transform else candidates.query
        change = self.images(candidates.images) @ query - candidates.cosines
        return np.argsort(-(candidates.scores + change), kind="stable")

    def _too_few(self, count: int, k: int) -> str | None:
        if not self.ordering or count >= _FEWEST_CANDIDATES * (wanted := candidates_for(k)):
            return None
        return (
            f"Too few candidates to choose a fair page from: send {wanted}. An index may return fewer than it was "
            "asked for: with pgvector's HNSW, raise hnsw.ef_search, and set hnsw.iterative_scan for a filter."
        )

    def _numbers(self, attributes: Collection[str]) -> set[int]:
        return {self.intent.attributes.index(name) for name in attributes} if self.intent else set()

    def _codes(self, groups: Labels | None, count: int) -> dict[int, np.ndarray]:
        if not (self.ordering and self.intent) or groups is None:
            return {}
        names = self.intent.attributes
        if not isinstance(groups, Mapping):
            raise InputError(f"Give groups by attribute, as in groups={{{names[0]!r}: [each candidate's label]}}.")
        return {
            names.index(name): label_codes(name, self.groups[name], labels, count)
            for name, labels in zip(self.intent.known(groups), groups.values(), strict=True)
            if labels is not None
        }

    def _decide(
        self, rows: np.ndarray | None, texts: str | Sequence[str] | None, keep: Keep, people: bool | None
    ) -> list[Decision]:
        count = 1 if rows is None else len(rows)
        if not self.intent:
            return [Decision((), (), (f"{self.method} treats every query alike, whatever it asks for.",))] * count
        if texts is None and keep is None:
            raise InputError(
                f"A {self.method} repair needs each query's text, to keep the groups that it asks for. "
                "Pass the texts beside their vectors, or keep=[] to balance every attribute regardless."
            )
        listed = [""] * count if texts is None else [texts] if isinstance(texts, str) else list(texts)
        if len(listed) != count or not all(isinstance(text, str) for text in listed):
            raise InputError(f"Got {count} vectors and {len(listed)} texts. Give one string for each vector.")
        return self.intent.decide(rows, listed, keep, people)

    def _unit_rows(self, vectors: ArrayLike) -> np.ndarray:
        try:
            rows = np.asarray(vectors, np.float32)
        except (TypeError, ValueError) as error:
            raise InputError(f"This repair takes rows of numbers, each {self.width} long.") from error
        if rows.ndim not in (1, 2) or rows.shape[-1] != self.width:
            raise InputError(
                f"This repair takes rows of width {self.width}, from {self.model or 'the model it was made for'}, "
                f"and got an array of shape {rows.shape}. Use that model's vectors, or fit a repair for yours."
            )
        rows = np.atleast_2d(rows)
        lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
        if len(bad := np.flatnonzero(~np.isfinite(lengths) | (lengths == 0))):
            raise InputError(f"Vector {bad[0]} (counting from 0) is zero, NaN or infinite. Encode it again.")
        return rows / lengths[:, None]


def as_repair(repair: Repair | StrPath) -> Repair:
    """The repair itself, or the one in this file."""
    return repair if isinstance(repair, Repair) else load_repair(repair)


def load_repair(path: StrPath) -> Repair:
    """Open a repair that `fix` saved, or the dimensions file that FairPIVARA's authors published."""
    return storage.read_file(path, Repair)
