"""A repair with its model, as a server uses them: many small requests, of which nothing is kept."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from evenlens.data.spelling import column_key, listed, quoted
from evenlens.errors import InputError
from evenlens.metrics.skew.shares import share_gap
from evenlens.models.encoders.embedder import Embedder
from evenlens.repairs.candidates import label_codes
from evenlens.repairs.repair import Repair, as_repair
from evenlens.repairs.soft_groups import effective_sizes
from evenlens.workflows.search.options.jobs import ServeOptions
from evenlens.workflows.search.prepare.model import check_repair

_FEWEST_PEOPLE = 5  # different pictures of people on a page, so that its gap tells nothing of any one


@dataclass(frozen=True, eq=False)
class Service:
    """With no `embedder`, only ready vectors can be repaired. `notes` are for whoever starts the server."""

    repair: Repair
    embedder: Embedder | None
    notes: tuple[str, ...]

    @classmethod
    def open(cls, options: ServeOptions) -> Self:
        """Checks that the repair is the model's, without loading the model."""
        repair = as_repair(options.repair)
        notes = []
        if repair.reorders:
            notes.append(f"{repair.method} changes no vector: send each search's best 200 results to /v1/rerank.")
        if repair.changes_images:
            notes.append(f"{repair.method} changes images too: search an index that `evenlens apply` has rewritten.")
        if options.no_model:
            return cls(repair, None, tuple(notes))
        if options.model is None and repair.model is None:
            raise InputError("The repair does not record its model. Name it with --model, or pass --no-model.")
        model = options.model or repair.model
        embedder = Embedder(model, device=options.device, endpoint=options.endpoint, cached=False, low_latency=True)
        check_repair(repair, embedder.stamp, repair.width, allow_other_model=options.allow_other_model)
        return cls(repair, embedder, tuple(notes))

    @property
    def model(self) -> str:
        return self.embedder.stamp.name if self.embedder else self.repair.model or "unknown"

    def load(self) -> None:
        """Load the model, which only then shows its width."""
        if self.embedder and (width := len(self.encode(["a photo"])[0][0])) != self.repair.width:
            check_repair(self.repair, self.embedder.stamp, width, allow_other_model=True)

    def check_names(
        self, keep: Sequence[str] | None, groups: Mapping[str, Sequence[str | None]] | None = None, count: int = 0
    ) -> None:
        """Refuse an attribute or a label that the repair does not know, even where it would not be read."""
        repair, groups = self.repair, groups or {}
        known = {
            column_key(name): name for name in (*repair.groups, *(repair.intent.attributes if repair.intent else ()))
        }
        for field, names in (("keep", keep or ()), ("groups", groups)):
            if unknown := [name for name in names if column_key(name) not in known]:
                raise InputError(
                    f"`{field}` names {quoted(unknown[0])}, and this repair has no such attribute. "
                    f"It has: {listed(known.values())}."
                )
        for name, labels in () if repair.takes_labels else groups.items():
            label_codes(name, repair.groups.get(known[column_key(name)], ()), labels, count)

    def page_gaps(self, page: np.ndarray, attributes: Sequence[str]) -> Iterator[tuple[str, float]]:
        """The estimated gap of a page of image vectors, for each attribute of which it shows several people."""
        if len(page) < _FEWEST_PEOPLE:
            return
        page, shares = np.array([*{row.tobytes(): row for row in page}.values()]), self.repair.shares
        for name, guesses in self.repair.guess_groups(page).items():
            if name in attributes and effective_sizes(guesses.sum(axis=1) + 1e-9) >= _FEWEST_PEOPLE:
                yield name, float(share_gap(guesses.sum(axis=0) + 1e-9, np.array([*shares[name].values()])))

    def encode(self, texts: Sequence[str]) -> list[tuple[np.ndarray, bool]]:
        """Each text's unrepaired vector, and whether the text was truncated."""
        if self.embedder is None:
            raise InputError("This server was started with --no-model, so it can't encode texts. Send vectors.")
        return list(zip(*self.embedder.fresh_texts(texts), strict=True))
