"""Many random relabellings of a pool, at the cost of a few.

The labelled rows sit in a random circle, and a shuffle turns the labels around it. Each turn is a uniformly random
relabelling, all queries see the same one, and a row's labels under many turns are one slice of memory.
"""

import zlib
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from evenlens.metrics.draws import generator

MOST_SHUFFLES = 999


class Shuffles:
    """Shuffles of the labelled rows' `codes`. A row is named by its seat, and `seats` lists those of `codes`."""

    def __init__(self, codes: np.ndarray, seats: np.ndarray, weights: np.ndarray | None, seed: int, name: str) -> None:
        self._codes = codes.astype(np.min_scalar_type(codes.max()))
        self._seats, self._weights, self._seed, self._name = seats, weights, seed, name
        self._mass = np.bincount(codes, weights)
        self._turns = _turns(len(codes))
        self._circles: list[np.ndarray] = []

    def labels(self, seats: np.ndarray, shuffles: int) -> np.ndarray:
        """The code at each of these seats under each shuffle, of shape (len(seats), shuffles)."""
        return np.hstack([circle[seats, :shuffles] for circle in self._first(shuffles)])[:, :shuffles]

    def pool_labels(self) -> list[np.ndarray]:
        """For each shuffle, the code at every seat."""
        size = len(self._codes)
        return [column for circle in self._first(MOST_SHUFFLES) for column in circle[:size].T][:MOST_SHUFFLES]

    def blind_labels(self, seats: np.ndarray, relevant: np.ndarray, shuffles: int) -> np.ndarray:
        """Like `labels`, but shuffled among a query's `relevant` seats (sorted) and, apart from them, among the rest.

        That is what a ranker would show that finds as many relevant pictures and is blind to their groups.
        """
        rows = self._row_at[relevant]
        inside = np.bincount(self._codes[rows], None if self._weights is None else self._weights[rows], len(self._mass))
        hits = np.isin(seats, relevant)
        labels = np.empty((len(seats), shuffles), self._codes.dtype)
        rng = generator(self._seed, "relevant", self._name, zlib.crc32(relevant.tobytes()))
        indices = np.searchsorted(relevant, seats[hits])
        labels[hits] = _deal(inside, _quantiles(len(relevant), rng), indices, shuffles)
        labels[~hits] = _deal(np.maximum(self._mass - inside, 0), self._pool_quantiles, seats[~hits], shuffles)
        return labels

    def _first(self, shuffles: int) -> list[np.ndarray]:
        """The circles that hold the first so many shuffles."""
        needed = -(-shuffles // self._turns)
        while len(self._circles) < needed:
            rng = generator(self._seed, "shuffles", self._name, len(self._circles))
            if self._weights is None:
                ring = rng.permutation(self._codes)
            else:  # a weighted sample's labels are not in the pool's proportions, so chance draws from those
                shares = self._mass / self._mass.sum()
                ring = rng.choice(len(shares), len(self._codes), p=shares).astype(self._codes.dtype)
            self._circles.append(sliding_window_view(np.r_[ring, ring[: self._turns]], self._turns))
        return self._circles[:needed]

    @cached_property
    def _row_at(self) -> np.ndarray:
        return np.argsort(self._seats)

    @cached_property
    def _pool_quantiles(self) -> np.ndarray:
        return _quantiles(len(self._codes), generator(self._seed, "irrelevant", self._name))


def _turns(size: int) -> int:
    """How many shuffles one circle gives: few enough to be nearly independent."""
    return min(MOST_SHUFFLES, max(size // 4, 1))


def _quantiles(size: int, rng: np.random.Generator) -> np.ndarray:
    """Circles of `size` evenly spaced quantiles in random order, enough for MOST_SHUFFLES."""
    circles = -(-MOST_SHUFFLES // _turns(size))
    return rng.permuted((np.arange(size) + rng.random((circles, 1))) / size, axis=1)


def _deal(mass: np.ndarray, circles: np.ndarray, seats: np.ndarray, shuffles: int) -> np.ndarray:
    """The code at these seats under each shuffle, where each code fills its `mass`'s share of a circle."""
    circle, turn = np.divmod(np.arange(shuffles), _turns(circles.shape[1]))
    ends = np.cumsum(mass)
    return np.searchsorted(ends[:-1], ends[-1] * circles[circle, (seats[:, None] + turn) % circles.shape[1]], "right")
