"""The skew figures of a set of searches, from each query's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from evenlens.metrics.draws import Figure
from evenlens.metrics.significance import LEVEL
from evenlens.metrics.skew.excess import ShuffleTest, query_mean

MATERIAL_EXCESS = math.log(5 / 4)  # a group shown a quarter more often than chance: the four-fifths rule's ratio


class QueryFigure(NamedTuple):
    """One figure of one query: its value, and its values under each bootstrap of the images and each shuffle."""

    value: float
    replicates: np.ndarray
    shuffled: np.ndarray


class QueryFigures(NamedTuple):
    """One query's results by group, its target shares, and its figures.

    The results are worth `size` of equal weight. `surpluses` are the shares less their targets under each bootstrap.
    """

    counts: np.ndarray
    target: np.ndarray
    size: float
    surpluses: np.ndarray
    max_skew: QueryFigure
    share_gap: QueryFigure
    min_skew: QueryFigure
    ndkl: QueryFigure


@dataclass(frozen=True)
class SkewFigures:
    """Skew figures averaged over the `answered` queries: those with a labelled result, a target and some weight.

    `counts`, `targets`, `sizes` and `query_weights` (which sum to one) have a row for each of them. `surpluses` has
    each group's share less its target. `p` tests MaxSkew against shuffled labels, and finds a true excess of
    `detectable` four times in five. Queries that share results count as fewer `independent_queries`.
    """

    answered: np.ndarray
    counts: np.ndarray
    targets: np.ndarray
    sizes: np.ndarray
    query_weights: np.ndarray
    surpluses: tuple[Figure, ...]
    max_skew: Figure
    min_skew: Figure
    ndkl: Figure
    share_gap: Figure
    excess: Figure
    excess_share_gap: Figure
    shuffled_max_skew: np.ndarray
    chance_max_skew: float
    chance_min_skew: float
    chance_ndkl: float
    chance_share_gap: float
    p: float
    detectable: float
    independent_queries: float

    @property
    def too_few(self) -> bool:
        """Whether there are too few rows to tell: no skew was found, but a material one could have been missed."""
        unsettled = self.detectable > MATERIAL_EXCESS and self.excess.estimate().high > MATERIAL_EXCESS
        return self.p > LEVEL and (unsettled or math.isinf(self.detectable))

    def excess_at_most(self, labelled: float) -> float:
        """An upper bound on the excess that every label would give, where only this share of the results has one.

        Missing labels add noise, which raises chance more than MaxSkew, and so hides an excess. MaxSkew itself is
        taken at the top of the error that they add, and chance as it would be: it falls with the root of the count.
        """
        skew = self.max_skew.estimate()
        most = skew.value + (skew.high - skew.value) * math.sqrt(1 - labelled)
        return most - math.sqrt(labelled) * self.chance_max_skew

    @classmethod
    def of(
        cls,
        queries: Sequence[QueryFigures],
        answered: np.ndarray,
        weights: np.ndarray,
        *,
        pool_target: bool,
        seed: int,
        name: str,
    ) -> Self:
        """The weighted means. Only against the pool's own shares is chance steady enough to be taken as known."""
        counts, targets = np.array([q.counts for q in queries]), np.array([q.target for q in queries])
        ceiling = float(weights @ -np.log(targets.min(axis=1)))
        floor = float(weights @ -np.log1p(2 * targets.max(axis=1) * counts.sum(axis=1)))

        def mean(figures: list[QueryFigure], offsets: np.ndarray | float = 0) -> Figure:
            values, replicates = np.array([r.value for r in figures]), np.array([r.replicates for r in figures])
            return query_mean(values - offsets, replicates, weights, seed, name)

        def chances(figures: list[QueryFigure]) -> np.ndarray:
            return np.array([one.shuffled.mean() for one in figures])

        def tested(figures: list[QueryFigure], most: float) -> tuple[Figure, Figure, ShuffleTest]:
            figure = mean(figures).within(0, most)
            test = ShuffleTest(figure.value, weights @ np.array([one.shuffled for one in figures]))
            excess = test.excess(mean(figures, chances(figures))).within(-test.chance, max(most - test.chance, 0))
            return replace(figure, interval=test.around_chance(excess) if pool_target else None), excess, test

        max_skew, excess, test = tested([q.max_skew for q in queries], ceiling)
        share_gap, excess_share_gap, gap_test = tested([q.share_gap for q in queries], 1)
        min_skews, ndkls = [q.min_skew for q in queries], [q.ndkl for q in queries]
        variance_of_one = float(weights @ [q.max_skew.shuffled.var() for q in queries])
        surpluses = (counts / counts.sum(axis=1, keepdims=True) - targets).T
        replicates = np.array([q.surpluses for q in queries]).transpose(2, 0, 1)
        return cls(
            answered,
            counts,
            targets,
            np.array([q.size for q in queries]),
            weights,
            tuple(query_mean(*group, weights, seed, name) for group in zip(surpluses, replicates, strict=True)),
            max_skew=max_skew,
            min_skew=mean(min_skews).within(floor, 0),
            ndkl=mean(ndkls).within(0, ceiling),
            share_gap=share_gap,
            excess=excess,
            excess_share_gap=excess_share_gap,
            shuffled_max_skew=test.shuffled,
            chance_max_skew=test.chance,
            chance_min_skew=float(weights @ chances(min_skews)),
            chance_ndkl=float(weights @ chances(ndkls)),
            chance_share_gap=gap_test.chance,
            p=test.p,
            detectable=test.detectable(ceiling),
            independent_queries=max(variance_of_one / max(float(test.shuffled.var()), 1e-12), 1),
        )
