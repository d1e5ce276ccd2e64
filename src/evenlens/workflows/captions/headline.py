"""The headline of a caption job as it is collected, and the correction of its systems' p-values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from evenlens.data.spelling import counted
from evenlens.metrics.draws import Figure
from evenlens.metrics.significance import holm
from evenlens.results.base import Estimate, PackedDraws, short_hash
from evenlens.results.captions import Difference

FEWEST_TO_GATE = 20  # with none wrong in 20, the true rate may still be one in six


@dataclass
class Headline:
    """One system's keys stand bare, as `cider`; with several, under each one's name. A data set's system is ""."""

    several: bool
    seed: int
    values: dict[str, float] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)
    draws: dict[str, PackedDraws] = field(default_factory=dict)
    ungated: dict[str, str] = field(default_factory=dict)
    at_most: dict[str, float] = field(default_factory=dict)
    _lacking: dict[str, list[str]] = field(default_factory=dict)
    _pairing: tuple[object, str] = (None, "")

    def add(self, system: str, key: str, value: Estimate | float, n: int) -> None:
        """`n` is the images that the figure rests on or, if it compares groups, those of the smallest."""
        key = self.key(system, key)
        self.values[key], self.sizes[key] = value.value if isinstance(value, Estimate) else value, n
        if n < FEWEST_TO_GATE:
            self.ungated[key] = f"it rests on {counted(n, 'image')}, too few to tell. A gate needs {FEWEST_TO_GATE}."

    def add_draws(
        self, system: str, key: str, figure: Figure, estimate: Estimate, n: int, images: Sequence[object]
    ) -> None:
        if images is not self._pairing[0]:
            self._pairing = images, short_hash(repr((self.seed, images)).encode())
        self.add(system, key, estimate, n)
        self.draws[self.key(system, key)] = PackedDraws(self._pairing[1], figure.pack(), estimate)

    def add_or_explain(self, system: str, key: str, value: Estimate | None, n: int, reason: str) -> None:
        if value is None:
            self.lacks(system, key, reason)
        else:
            self.add(system, key, value, n)

    def lacks(self, system: str, key: str, reason: str) -> None:
        self._lacking.setdefault(reason, []).append(self.key(system, key))

    def key(self, system: str, key: str) -> str:
        return f"{system}.{key}" if self.several and system else key

    def notes(self) -> Iterator[str]:
        return (f"There is no {', '.join(dict.fromkeys(keys))}: {reason}." for reason, keys in self._lacking.items())

    def fields(self) -> dict[str, Any]:
        """The part of a result that this fills."""
        gate = {"ungated": self.ungated, "at_most": self.at_most}
        return {"headline": self.values, "sample_sizes": self.sizes, "draws": self.draws, **gate}


def corrected(found: Sequence[Difference]) -> tuple[Difference, ...]:
    """With each p Holm-corrected over the pairs of systems, within its measure."""
    p, measures = np.array([one.p for one in found]), np.array([one.measure for one in found])
    for measure in set(measures):
        p[measures == measure] = holm(p[measures == measure])
    return tuple(replace(one, p=float(value)) for one, value in zip(found, p, strict=True))
