"""Each query's skew as it is, under bootstraps of the images, and under shuffles of the labels."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from evenlens.metrics.draws import generator
from evenlens.metrics.skew.figures import QueryFigure, QueryFigures, SkewFigures
from evenlens.metrics.skew.shares import divergence, max_skew, min_skew, ndkl, share_gap, stretches
from evenlens.metrics.skew.shuffles import MOST_SHUFFLES, Shuffles

_REPLICATES = 64
_SHUFFLE_BUDGET = 4e7  # labels looked up over all queries and shuffles
_FEW_GROUPS = 16  # up to here a pass for each group counts faster than one histogram
_TINY = 1e-30


class SkewMeter:
    """Measures searches of one pool against one attribute, always with the same shuffles and bootstrap weights.

    `codes` are the rows' groups, -1 for none, and `weights` their inverse chances of being labelled. For each query,
    `query_weights` says how much it counts, and `relevant` lists the rows whose shares are its target.
    """

    def __init__(
        self,
        codes: np.ndarray,
        groups: int,
        weights: np.ndarray | None,
        *,
        uniform: bool,
        seed: int,
        name: str,
        query_weights: np.ndarray | None = None,
        relevant: Sequence[np.ndarray] | None = None,
    ) -> None:
        self._codes, self._groups, self._seed, self._name = codes, groups, seed, name
        self._weights, self._uniform, self._query_weights = weights, uniform, query_weights
        self._relevant = None if relevant is None else [self._known(np.unique(rows).astype(int)) for rows in relevant]
        self._labelled = rows = np.flatnonzero(codes >= 0)
        self._shares = _shares(self._count(codes[rows], self._weigh(rows)))
        self.target = np.full(groups, 1 / groups) if uniform else self._shares

        rng = generator(seed, "images", name)
        self._seats = np.zeros(len(codes), np.int32)
        self._seats[rows] = seats = rng.permutation(len(rows))
        self._shuffles = Shuffles(codes[rows], seats, None if weights is None else weights[rows], seed, name)
        # The bootstrap's weights turn around a circle of seats as the shuffled labels do.
        self._ring = rng.standard_exponential(len(rows) + _REPLICATES, dtype=np.float32) + np.float32(1e-6)
        self._bootstrap = sliding_window_view(self._ring, _REPLICATES)

    def prepare(self) -> None:
        """Do ahead the passes over all labelled rows, which need no results."""
        self._shuffles.labels(self._seats[:0], MOST_SHUFFLES)
        _ = self._bootstrap_targets

    def measure(self, top: np.ndarray) -> SkewFigures | None:
        """The skew of `top`, each query's rows best first (negative for none), or None if no query is answered."""
        lists = [self._known(rows) for rows in top]
        weights = np.array([len(rows) > 0 for rows in lists], float)
        weights *= 1 if self._query_weights is None else self._query_weights
        weights *= 1 if self._relevant is None else np.array([len(rows) > 0 for rows in self._relevant])
        answered = np.flatnonzero(weights)
        if not len(answered):
            return None
        weights = weights[answered] / weights.sum()
        shuffles = int(np.clip(_SHUFFLE_BUDGET // sum(len(lists[query]) for query in answered), 199, MOST_SHUFFLES))
        # NDKL costs a pass over every prefix, so the queries divide the shuffles among them by weight.
        few = np.ceil(weights * shuffles - 1e-9).clip(1).astype(int)
        picks = np.split(np.arange(few.sum()) % shuffles, np.cumsum(few)[:-1])
        queries = [self._read(query, lists[query], shuffles, pick) for query, pick in zip(answered, picks, strict=True)]
        pool_target = not self._uniform and self._relevant is None
        return SkewFigures.of(queries, answered, weights, pool_target=pool_target, seed=self._seed, name=self._name)

    def _read(self, query: np.integer, rows: np.ndarray, shuffles: int, picked: np.ndarray) -> QueryFigures:
        """One query's figures. NDKL's chance uses the `picked` shuffles, and its bootstrap a few prefixes."""
        codes, weights, seats = self._codes[rows], self._weigh(rows), self._seats[rows]
        members, (ends, discounts) = self._members(codes, weights), stretches(len(rows))
        bootstrap = self._bootstrap[seats].T
        stretch_counts = [bootstrap[:, a:b] @ members[a:b] for a, b in zip((0, *ends), ends, strict=False)]
        prefixes = np.cumsum(stretch_counts, axis=0, dtype=np.float64)
        if self._relevant is None:
            labels = self._shuffles.labels(seats, shuffles)
            exact = targets = self.target, self._bootstrap_targets, self._shuffled_targets[:shuffles]
        else:
            labels = self._shuffles.blind_labels(seats, np.sort(self._seats[self._relevant[query]]), shuffles)
            exact, targets = self._relevant_targets(self._relevant[query], shuffles)
        counts = self._count(codes, weights), prefixes[-1], self._count_shuffled(labels, weights)
        return QueryFigures(
            counts[0],
            targets[0],
            size=counts[0].sum() ** 2 / np.square(members.sum(axis=1), dtype=np.float64).sum(),
            surpluses=_shares(counts[1]) - targets[1],
            max_skew=QueryFigure._make(map(max_skew, counts, targets)),
            share_gap=QueryFigure._make(map(share_gap, counts, exact)),
            min_skew=QueryFigure._make(map(min_skew, counts, targets)),
            ndkl=QueryFigure(
                float(ndkl(members, targets[0])),
                discounts @ divergence(prefixes, targets[1]),
                ndkl(self._members(labels[:, picked].T, weights), targets[2][picked, None]),
            ),
        )

    def _relevant_targets(self, rows: np.ndarray, shuffles: int) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """These rows' shares as they are, bootstrapped and shuffled; then the same, made safe to divide by.

        For that, a group with no relevant picture gets its share of the pool of one picture.
        """
        codes, weights = self._codes[rows], self._weigh(rows)
        counts = self._count(codes, weights)
        replicates = self._bootstrap[self._seats[rows]].T @ self._members(codes, weights)
        return [
            (_shares(counts + added), _shares(replicates + added), np.tile(_shares(counts + added), (shuffles, 1)))
            for added in (0, np.where(counts == 0, self._shares, 0))
        ]

    @cached_property
    def _bootstrap_targets(self) -> np.ndarray:
        if self._uniform:
            return self.target
        rows = np.empty_like(self._labelled)
        rows[self._seats[self._labelled]] = self._labelled
        members, totals = self._members(self._codes[rows], self._weigh(rows)), np.zeros((_REPLICATES, self._groups))
        for start in range(0, len(rows), 4096):  # copies of the overlapping windows stay in the processor's cache
            totals += np.array(self._bootstrap[start : min(start + 4096, len(rows))]).T @ members[start : start + 4096]
        return _shares(totals)

    @cached_property
    def _shuffled_targets(self) -> np.ndarray:
        """A weighted sample only estimates the pool's shares. Chance must bear that noise too, or p is too small."""
        if self._weights is None or self._uniform:
            return np.tile(self.target, (MOST_SHUFFLES, 1))
        weights = np.zeros(len(self._labelled))
        weights[self._seats[self._labelled]] = self._weigh(self._labelled)
        return _shares(np.array([self._count(codes, weights) for codes in self._shuffles.pool_labels()]))

    def _known(self, rows: np.ndarray) -> np.ndarray:
        return rows[(rows >= 0) & (self._codes[rows] >= 0)]

    def _weigh(self, rows: np.ndarray) -> np.ndarray:
        """Weights that average one over these rows, since MinSkew's half result needs counts of results."""
        return np.ones(len(rows)) if self._weights is None else self._weights[rows] / self._weights[rows].mean()

    def _members(self, codes: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """What each row adds to each group's count, as float32. Rows lie along the last axis of `codes`."""
        members = np.take(self._membership, codes, axis=0)
        return members if self._weights is None else members * weights[:, None].astype(np.float32)

    @cached_property
    def _membership(self) -> np.ndarray:
        """For each code, its part in each group."""
        return np.eye(self._groups, dtype=np.float32)

    def _count(self, codes: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.bincount(codes, weights, self._groups)

    def _count_shuffled(self, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Each group's count under each shuffle, from codes of shape (rows, shuffles)."""
        rows, shuffles = labels.shape
        if self._weights is None and self._groups <= _FEW_GROUPS:
            size = np.min_scalar_type(rows)
            return np.array([(labels == code).view(np.uint8).sum(0, size) for code in range(self._groups)], float).T
        cells = (labels + np.arange(shuffles) * self._groups).ravel()
        return np.bincount(cells, np.repeat(weights, shuffles), shuffles * self._groups).reshape(shuffles, -1)


def _shares(counts: np.ndarray) -> np.ndarray:
    return np.maximum(counts / counts.sum(axis=-1, keepdims=True), _TINY)
