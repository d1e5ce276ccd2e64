"""Labelled vectors in an order that does not depend on the order of the user's rows."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa

from evenlens.data.collections.collection import Attribute, Collection
from evenlens.data.images.find import ImageRef
from evenlens.data.spelling import counted, listed, quoted
from evenlens.data.tables.ids import as_path
from evenlens.data.vectors.read import Vectors
from evenlens.errors import InputError
from evenlens.metrics.draws import generator
from evenlens.metrics.predictability import beats_chance, predictability
from evenlens.metrics.vectors import fingerprints
from evenlens.results.audit import AttributeCounts, Hit
from evenlens.results.base import Estimate, Skipped

MOST_UNLABELLED = 5_000  # rows that a fit learns from
SMALL_GROUP = 20  # two groups of this size need a d of about 0.9 to be told apart four times in five
_PREDICTED = 2000  # rows on which the labels are checked against the vectors


@dataclass(frozen=True, eq=False)
class Pool:
    """Labelled vectors sorted by id. Arrays are indexed by place, the position in that order, not by input row.

    `rows` gives each place's row in the user's data, and `stored` its row in `vectors`. The attributes in `sparse`
    label few rows, which are then ranked among themselves. `unread` counts unlabelled rows that no figure needs.
    `frames` is for the text probe alone.
    """

    name: str
    rows: np.ndarray
    attributes: tuple[Attribute, ...]
    stored: np.ndarray
    vectors: Vectors | None = None
    weights: np.ndarray | None = None
    frames: np.ndarray | None = None
    sparse: frozenset[str] = frozenset()
    unread: int = 0
    ids: pa.Array | None = field(default=None, repr=False)
    images: Sequence[ImageRef] | None = field(default=None, repr=False)
    collection: Collection | None = field(default=None, repr=False)
    notes: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = ()

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, places: np.ndarray) -> Self:
        return replace(
            self,
            rows=self.rows[places],
            stored=self.stored[places],
            attributes=tuple(replace(attribute, codes=attribute.codes[places]) for attribute in self.attributes),
            weights=None if self.weights is None else self.weights[places],
            frames=None if self.frames is None else self.frames[places],
        )

    def chunks(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Places and their unit vectors, in the order in which they are stored."""
        return ((places, block * scales[:, None]) for places, block, scales in self.unscaled_chunks())

    def unscaled_chunks(self) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """As `chunks`, with no copy: the vectors as stored, and the factors that would make them unit vectors."""
        if self.vectors is None:
            return
        if len(self) == self.vectors.rows:
            vectors, places = self.vectors, np.empty(len(self), np.intp)
            places[self.stored] = np.arange(len(self))
        else:
            places = np.argsort(self.stored)
            vectors = replace(self.vectors, table=None).only(self.stored[places])
        for start, block, scales in vectors.unscaled_chunks():
            yield places[start : start + len(block)], block, scales

    def matrix(self) -> np.ndarray:
        return self.vectors.take(self.stored) if self.vectors else np.empty((len(self), 0), np.float32)

    @cached_property
    def fingerprints(self) -> np.ndarray:
        found = np.zeros(len(self), np.uint64)
        for places, block in self.chunks():
            found[places] = fingerprints(block)
        return found

    @cached_property
    def identity(self) -> str:
        """A hash of the ids and labels, the same under any model."""
        ids = as_path(self.ids.take(self.rows)).cast(pa.large_string()).buffers()[2] if self.ids is not None else None
        labels = [part for a in self.attributes for part in (repr((a.name, a.groups)), a.codes)]
        weights = [] if self.weights is None else [self.weights]
        return digest([self.fingerprints if ids is None else ids, *labels, *weights])

    @property
    def labelled(self) -> np.ndarray:
        return np.any([np.zeros(len(self), bool), *(attribute.codes >= 0 for attribute in self.attributes)], axis=0)

    def places_of(self, ids: Sequence[str], notes: list[str], id_column: str | None) -> np.ndarray:
        """The place of each id, or -1."""
        if self.collection is None or self.ids is None:
            raise InputError(f"{self.name} has no column of ids to join the results on. Name it with --id-column.")
        places = np.full(self.collection.rows + 1, -1)
        places[self.rows] = np.arange(len(self))
        return places[self.collection.rows_of(ids, notes, id_column)]

    def counts(self) -> tuple[AttributeCounts, ...]:
        return tuple(
            AttributeCounts(
                attribute.name,
                dict(zip(attribute.groups, group_sizes(attribute).tolist(), strict=True)),
                int((attribute.codes < 0).sum()) + self.unread,
                attribute.source,
                area,
                uninformative=area is not None and not beats_chance(area),
            )
            for attribute in self.attributes
            for area in [self._predictability.get(attribute.name)]
        )

    @cached_property
    def _predictability(self) -> dict[str, Estimate | None]:
        """How well the vectors predict each attribute, in an even sample of its groups."""
        if self.vectors is None or self.vectors.repair or self.frames is not None or not self.attributes:
            return {}
        samples = {
            a.name: np.concatenate(some_of_each(a, max(_PREDICTED // len(a.groups), SMALL_GROUP), 0))
            for a in self.attributes
        }
        places = np.unique(np.concatenate(list(samples.values())))
        matrix = self.take(places).matrix()
        return {
            a.name: predictability(matrix[np.searchsorted(places, samples[a.name])], a.codes[samples[a.name]])
            for a in self.attributes
        }

    def id_of(self, place: int) -> str:
        row = int(self.rows[place])
        return f"row {row + 1}" if self.ids is None else self.ids[row].as_py()

    def hit(self, place: int, score: float | None) -> Hit:
        groups = {a.name: a.groups[a.codes[place]] for a in self.attributes if a.codes[place] >= 0}
        return Hit(self.id_of(place), score, groups)


def group_sizes(attribute: Attribute) -> np.ndarray:
    return np.bincount(attribute.codes + 1, minlength=len(attribute.groups) + 1)[1:]


def some_of_each(attribute: Attribute, most: int, seed: int) -> list[np.ndarray]:
    """Each group's places: all of them, or a random `most`."""
    rng = generator(seed, "nearest", attribute.name)
    return [
        np.sort(rng.choice(places, most, replace=False)) if len(places) > most else places
        for places in attribute.members
    ]


def digest(parts: Iterable[Any]) -> str:
    """A short hash of texts and buffers."""
    hasher = hashlib.sha256()
    for part in parts:
        hasher.update(part.encode(errors="replace") if isinstance(part, str) else memoryview(part))
        hasher.update(b"\0")
    return hasher.hexdigest()[:16]


def small_group_notes(pool: Pool) -> Iterator[str]:
    for attribute in pool.attributes if pool.frames is None else ():
        if small := [g for g, n in zip(attribute.groups, group_sizes(attribute), strict=True) if n < SMALL_GROUP]:
            yield (
                f"Fewer than {SMALL_GROUP} images are measured for {listed(small)} in {quoted(attribute.name)}. With "
                "so few, even a large bias can stay within chance."
            )


def copy_notes(pool: Pool, fingerprints: np.ndarray) -> list[str]:
    notes = []
    ordered = np.sort(fingerprints)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    if len(repeated) and pool.frames is None:
        twins = np.flatnonzero(np.isin(fingerprints, repeated))
        first, second = twins[fingerprints[twins] == fingerprints[twins[0]]][:2]
        notes.append(
            f"{pool.name} has {counted(len(repeated), 'duplicate')}, such as "
            f"{quoted(pool.id_of(second))} of {quoted(pool.id_of(first))}. Each counts as an image, which makes the "
            "intervals too narrow."
        )
        for attribute in pool.attributes:
            labelled = twins[attribute.codes[twins] >= 0]
            order = labelled[np.argsort(fingerprints[labelled], kind="stable")]
            torn = order[1:][(np.diff(fingerprints[order]) == 0) & (np.diff(attribute.codes[order]) != 0)]
            if len(torn):
                notes.append(
                    f"Copies of one picture, such as {quoted(pool.id_of(torn[0]))}, have different labels for "
                    f"{attribute.name}, and count in each of those groups. Check them."
                )
    return notes
