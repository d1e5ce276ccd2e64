"""Each group's share of the results, with intervals that still hold for the one picked as the worst."""

from statistics import NormalDist

import numpy as np

from evenlens.metrics.draws import Z95, wilson
from evenlens.metrics.significance import LEVEL
from evenlens.metrics.skew.figures import SkewFigures
from evenlens.results.base import Estimate

_ROUNDING = 1e-9


def overall_shares(figures: SkewFigures) -> list[Estimate]:
    """Each group's mean share over the queries, with its target as chance.

    The interval is Wilson's, for as many results as would give the share's error, and no more than there are.
    """
    shares, results = [], 1 / (np.square(figures.query_weights) @ (1 / figures.sizes))
    for surplus, target in zip(figures.surpluses, (figures.query_weights @ figures.targets).tolist(), strict=True):
        share, error = min(max(target + surplus.value, 0), 1), (surplus.estimate().high - surplus.value) / Z95
        worth = min(share * (1 - share) / error**2, results) if min(error, share, 1 - share) > _ROUNDING else results
        low, high = wilson(share, worth, _critical(_comparisons(figures)))
        shares.append(Estimate(share, float(low), float(high), target))
    return shares


def query_shares(figures: SkewFigures, *, together: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Shares by query and group, and their bounds. These hold for all of a query's groups, or for all `together`."""
    shares = figures.counts / figures.counts.sum(axis=1, keepdims=True)
    z = _critical(_comparisons(figures) * (len(shares) if together else 1))
    return shares, *wilson(shares, figures.sizes[:, None], z)


def _comparisons(figures: SkewFigures) -> int:
    """Of two groups, one's share gives the other's."""
    groups = figures.counts.shape[1]
    return groups if groups > 2 else 1


def _critical(comparisons: int) -> float:
    """Bonferroni's."""
    return NormalDist().inv_cdf(1 - LEVEL / 2 / comparisons)
