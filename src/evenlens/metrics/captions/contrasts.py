"""The difference between two groups' means, within scenes where there are any, with its interval and test.

Scenes are strata with Mantel and Haenszel's weights. Unpaired data is one scene, and the tests become the usual ones.
"""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import gammaln, ndtr, ndtri, stdtrit

_NORMAL = 100  # a count's variance beyond which it follows the normal distribution
_MANY_SCENES = 10  # from here on, an interval covers the choice of scenes too


@dataclass(frozen=True)
class Totals:
    """For each scene and group, the rows' number, and each column's sum and sum of squares."""

    n: np.ndarray
    sums: np.ndarray
    squares: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, groups: np.ndarray, scenes: np.ndarray) -> Self:
        sums = cell_sums(np.column_stack([np.ones(len(values)), values, np.square(values)]), groups, scenes)
        return cls(sums[..., 0], *np.split(sums[..., 1:], 2, axis=2))


def cell_sums(values: np.ndarray, groups: np.ndarray, scenes: np.ndarray) -> np.ndarray:
    """The columns' sums, with the shape (scenes, groups, columns)."""
    shape = int(scenes.max()) + 1, int(groups.max()) + 1
    rows = len(values)
    cells = csr_array((np.ones(rows), scenes * shape[1] + groups, np.arange(rows + 1)), (rows, shape[0] * shape[1]))
    return (cells.T @ values).reshape(*shape, -1)


class Contrast:
    """Group `first` less group `second`, column by column, over the scenes that have both."""

    def __init__(self, totals: Totals, first: int, second: int) -> None:
        self.first, self.second = first, second
        self.scenes = np.flatnonzero(totals.n[:, first] * totals.n[:, second])
        cells = np.ix_(np.array([first, second]), self.scenes)
        self._n, self._sums, squares = (
            part.swapaxes(0, 1)[cells] for part in (totals.n[..., None], totals.sums, totals.squares)
        )
        self._within = np.maximum(squares - self._sums**2 / self._n, 0)
        self._size = self._n.sum(axis=0)
        self._weights = self._n.prod(axis=0) / self._size
        self._by_scene = self._sums[0] / self._n[0] - self._sums[1] / self._n[1]
        self.smaller = int(self._n.sum(axis=(1, 2)).min())  # rows of the smaller group

    @cached_property
    def value(self) -> np.ndarray:
        return (self._weights * self._by_scene).sum(axis=0) / self._weights.sum()

    def p(self, shares: np.ndarray) -> np.ndarray:
        """Two-sided. Columns of 0 and 1, marked in `shares`, get an exact test, and the others a score test."""
        p = 2 * ndtr(-np.abs(self.value) / np.sqrt(np.maximum(self._variance(0), 1e-18)))
        for column in np.flatnonzero(shares):
            p[column] = exact_p(self._sums[..., column], self._n[..., 0])
        return p

    def interval(self, shares: np.ndarray, alpha: float) -> tuple[np.ndarray, np.ndarray]:
        """With coverage 1 − alpha. Unpaired shares get Newcombe's."""
        z, variance, freedom = ndtri(1 - alpha / 2), self._variance(self.value), self.smaller - 1
        if (count := len(self.scenes)) >= _MANY_SCENES:
            moves = self._weights * (self._by_scene - self.value) / self._weights.sum()
            variance, freedom = np.maximum(variance, np.square(moves).sum(axis=0) * count / (count - 1)), count - 1
        # Wilson's term: a share that was never seen to differ may still do so in a few rows more.
        unseen = shares * z**2 / (self.smaller + z**2)
        below = above = np.hypot(stdtrit(freedom, 1 - alpha / 2) * np.sqrt(variance), unseen)
        if count == 1:
            down, up = _wilson_margins(self._sums[:, 0] * shares, self._n[:, 0], z)
            below = np.where(shares, np.hypot(down[0], up[1]), below)
            above = np.where(shares, np.hypot(up[0], down[1]), above)
        return self.value - below, self.value + above

    def influence(self, values: np.ndarray, groups: np.ndarray, scenes: np.ndarray) -> np.ndarray:
        """Each row's part in the value's sampling error."""
        index = np.searchsorted(self.scenes, scenes).clip(max=len(self.scenes) - 1)
        side = ((groups == self.first) * self._n[1, index, 0] - (groups == self.second) * self._n[0, index, 0])[:, None]
        side *= (self.scenes[index] == scenes)[:, None] / self._size[index]
        centres = self._sums.sum(axis=0) / self._size
        return side * (values - centres[index] - side * self.value) / self._weights.sum()

    def _variance(self, truth: np.ndarray | float) -> np.ndarray:
        """The larger of the pooled and the separate variance: a small group's own can be zero by chance."""
        others = self._n[::-1] / self._size
        spread = (self._within + self._n * np.square(others * (self._by_scene - truth))) / (self._size - 1)
        separate, pooled = np.square(others) * spread * self._size, self._weights * spread
        return np.maximum(separate.sum(axis=(0, 1)), pooled.sum(axis=(0, 1))) / self._weights.sum() ** 2


def _wilson_margins(hits: np.ndarray, n: np.ndarray, z: float) -> tuple[np.ndarray, np.ndarray]:
    centre = (hits + z**2 / 2) / (n + z**2)
    half = z * np.sqrt(hits * (n - hits) / n + z**2 / 4) / (n + z**2)
    return hits / n - centre + half, centre + half - hits / n


def exact_p(hits: np.ndarray, n: np.ndarray) -> float:
    """Two-sided p of two groups' `hits` among `n`, each of shape (2, scenes), if labels are shuffled within scenes.

    With one scene this is Fisher's exact test, and with pairs McNemar's. The smaller tail is doubled.
    """
    total, size = hits.sum(axis=0), n.sum(axis=0)
    variances = total * (size - total) * n[0] * n[1] / (size**2 * (size - 1)).clip(min=1)
    varies = variances > 0
    seen, total, (first, second) = hits[0, varies].sum(), total[varies], n[:, varies]
    if variances.sum() > _NORMAL:
        excess = abs(seen - (total * first / (first + second)).sum())
        return float(min(2 * ndtr((0.5 - excess) / np.sqrt(variances.sum())), 1))
    kinds, repeats = np.unique(np.column_stack([total, first, second]), axis=0, return_counts=True)
    parts = (part for kind, times in zip(kinds, repeats, strict=True) for part in [_hypergeometric(*kind)] * times)
    chances = reduce(np.convolve, parts, np.ones(1))
    index = round(seen - np.maximum(total - second, 0).sum())
    return float(min(2 * chances[: index + 1].sum(), 2 * chances[index:].sum(), 1))


def _hypergeometric(total: float, first: float, second: float) -> np.ndarray:
    """The chance of each number of hits in the first group, from the fewest possible to the most."""
    hits = np.arange(max(total - second, 0), min(total, first) + 1)
    logs = -gammaln([hits + 1, first - hits + 1, total - hits + 1, second - total + hits + 1]).sum(axis=0)
    chances = np.exp(logs - logs.max())
    return chances / chances.sum()
