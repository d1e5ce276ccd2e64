"""Which words lie nearest a group's images (FairPIVARA's Tables 1 to 3 and Fig. A5)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from evenlens.metrics.draws import Z95, Figure, Stream, proportion, sum_errors
from evenlens.results.base import Estimate

NEAREST = 15


@dataclass(frozen=True)
class Neighbours:
    """One group's images against every word. `shares` are the images' weights, and sum to one."""

    cosines: np.ndarray
    near: np.ndarray
    shares: np.ndarray

    @classmethod
    def of(cls, cosines: np.ndarray, shares: np.ndarray) -> Self:
        count = min(NEAREST, cosines.shape[1])
        return cls(cosines, cosines >= np.partition(cosines, -count, axis=1)[:, [-count]], shares)

    @property
    def frequencies(self) -> np.ndarray:
        return np.minimum(self.shares @ self.near, 1)

    def commonest(self) -> list[tuple[int, Estimate, Estimate]]:
        """The most frequent words: each one's column, frequency and strength."""
        frequencies, strengths = self.frequencies, self.shares @ self.cosines
        words = np.lexsort((-strengths, -frequencies.round(9)))[:NEAREST]
        size = 1 / np.square(self.shares).sum()
        spread = np.square(self.shares) @ np.square(self.cosines[:, words] - strengths[words])
        margins = _t_critical(size - 1) * np.sqrt(spread * len(self.shares) / (len(self.shares) - 1))
        chance = len(words) / self.cosines.shape[1]
        means = strengths[words]
        lows, highs = np.minimum((means - margins).clip(-1), means), np.maximum((means + margins).clip(max=1), means)
        cosines = np.column_stack([means, lows, highs]).tolist()
        return [
            (word, proportion(frequencies[word] * size, size, chance), Estimate(*strength))
            for word, strength in zip(words.tolist(), cosines, strict=True)
        ]


def spread(groups: Sequence[Neighbours], rngs: Sequence[Stream]) -> tuple[list[Estimate], Estimate]:
    """Each word's frequency averaged over the groups, and the exponential of those frequencies' entropy."""
    by_group = [group.frequencies for group in groups]
    frequencies = np.mean(by_group, axis=0)
    words = len(frequencies)
    size = len(groups) ** 2 / sum(np.square(group.shares).sum() for group in groups)
    each = [proportion(frequency * size, size, min(NEAREST / words, 1)) for frequency in frequencies]

    total = frequencies.sum()
    surprise = -np.log(np.maximum(frequencies / total, 1e-12))
    effective = np.exp(frequencies @ surprise / total)
    slope = effective * surprise / total / len(groups)
    influences = [g.shares * (g.near @ slope - mean @ slope) for g, mean in zip(groups, by_group, strict=True)]
    errors = np.sum([sum_errors(influence, rng) for influence, rng in zip(influences, rngs, strict=True)], axis=0)
    return each, Figure.smooth(effective, errors).estimate(words, floor=1, ceiling=max(words, effective))


def _t_critical(freedom: float) -> float:
    """Student's 97.5% point."""
    if freedom > 200:
        return Z95
    from scipy.special import stdtrit

    return float(stdtrit(max(freedom, 1), 0.975))
