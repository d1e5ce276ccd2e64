"""Means of groups of captions, and the gap between the highest group and the lowest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import stdtrit

from evenlens.metrics.captions.contrasts import Contrast, Totals, cell_sums
from evenlens.metrics.draws import Figure, proportion
from evenlens.metrics.significance import LEVEL
from evenlens.results.base import Estimate

_SHUFFLES = (40, 200)  # for chance: fewer where there are many rows, since chance is then near zero
_MOST_DRAWN_PAIRS = 28


@dataclass(frozen=True)
class Scale:
    """The values that a measure can take. A share's rows are each 0 or 1."""

    floor: float = 0
    ceiling: float = 1
    is_share: bool = True


@dataclass(frozen=True)
class GroupGap:
    """The largest difference of two groups, which `ends` names with the higher first.

    `p` is for any two groups differing, Bonferroni-corrected over the pairs. `clearest` is the pair that gives it,
    the higher first.
    """

    gap: Estimate
    ends: tuple[int, int]
    clearest: tuple[int, int]
    p: float
    compared: tuple[int, ...]  # the groups in any comparison
    smallest: int  # rows of the smallest group in any comparison
    figure: Figure | None


def mean_estimate(values: np.ndarray, scenes: np.ndarray | None, scale: Scale) -> Estimate:
    """The mean with its 95% interval. Captions of one scene are alike, so they count for less than their number."""
    mean, n = float(values.mean()), len(values)
    variance, freedom = values.var() / max(n - 1, 1), max(n - 1, 1)
    if scenes is not None and (count := int(np.count_nonzero(np.bincount(scenes)))) > 1:
        by_scene = np.square(np.bincount(scenes, values - mean)).sum() / n**2 * count / (count - 1)
        variance, freedom = max(variance, by_scene), count - 1
    if scale.is_share:
        effective = mean * (1 - mean) / variance + 1 if variance else freedom + 1
        share = proportion(mean * effective, effective)
        return Estimate(mean, min(share.low, mean), max(share.high, mean))
    half = float(stdtrit(freedom, 1 - LEVEL / 2) * np.sqrt(variance))
    return Estimate(mean, max(mean - half, scale.floor), min(mean + half, scale.ceiling))


def group_gaps(
    values: np.ndarray,
    scales: Sequence[Scale],
    groups: np.ndarray,
    scenes: np.ndarray,
    rng: np.random.Generator,
    errors_of: Callable[[np.ndarray], np.ndarray] | None = None,
) -> list[GroupGap]:
    """Each column's gap, or none if no two groups share two rows each. Unpaired rows are all of scene 0.

    `errors_of` turns the rows' influence into draws, for figures that `compare` can pair.
    """
    if not len(values):
        return []
    totals = Totals.of(values, groups, scenes)
    every = (Contrast(totals, *pair) for pair in combinations(range(totals.n.shape[1]), 2))
    if not (pairs := [pair for pair in every if pair.smaller > 1]):
        return []
    shares = np.array([scale.is_share for scale in scales])
    differences, p = np.array([pair.value for pair in pairs]), np.array([pair.p(shares) for pair in pairs])
    # Intervals that hold for all pairs at once bound the largest of them, which noise would otherwise push upward.
    low, high = np.array([pair.interval(shares, LEVEL / len(pairs)) for pair in pairs]).swapaxes(0, 1)
    least, most = np.maximum(low, -high).max(axis=0).clip(min=0), np.maximum(high, -low).max(axis=0)
    chance = _chance(values, groups, scenes, totals.n, pairs, rng)
    errors = None
    if errors_of and len(pairs) <= _MOST_DRAWN_PAIRS:
        errors = np.stack([errors_of(pair.influence(values, groups, scenes)) for pair in pairs], axis=1)
    gaps = []
    for column, scale in enumerate(scales):
        sizes = np.abs(differences[:, column])
        widest, clearest = int(sizes.argmax()), int(np.lexsort([-sizes, p[:, column]])[0])
        ceiling = min(most[column], scale.ceiling - scale.floor)
        gaps.append(
            GroupGap(
                Estimate(float(sizes[widest]), float(least[column]), float(ceiling), float(chance[column])),
                _higher_first(pairs[widest], column),
                _higher_first(pairs[clearest], column),
                float(min(p[clearest, column] * len(pairs), 1)),
                tuple(sorted({group for pair in pairs for group in (pair.first, pair.second)})),
                min(pair.smaller for pair in pairs),
                None if errors is None else Figure.max_abs(differences[:, column], errors[..., column]),
            )
        )
    return gaps


def _higher_first(pair: Contrast, column: int) -> tuple[int, int]:
    return (pair.first, pair.second) if pair.value[column] >= 0 else (pair.second, pair.first)


def _chance(
    values: np.ndarray,
    groups: np.ndarray,
    scenes: np.ndarray,
    n: np.ndarray,
    pairs: Sequence[Contrast],
    rng: np.random.Generator,
) -> np.ndarray:
    """The mean gap with the labels shuffled within each scene."""
    order = np.argsort(scenes, kind="stable")
    values, groups, scenes = values[order], groups[order], scenes[order]
    weights = n[:, :, None] * n[:, None] / (n[:, :, None] + n[:, None]).clip(min=1)
    weights /= weights.sum(axis=0).clip(min=1e-9)
    of_sums = (weights / n[:, :, None].clip(min=1)).transpose(1, 2, 0).copy()
    first, second = np.array([(pair.first, pair.second) for pair in pairs]).T
    gaps = []
    for _ in range(int(np.clip(2_000_000 // len(values), *_SHUFFLES))):
        shuffled = groups[np.argsort(scenes + rng.random(len(scenes)))]
        means = of_sums @ cell_sums(values, shuffled, scenes).swapaxes(0, 1)
        gaps.append(np.abs(means[first, second] - means[second, first]).max(axis=0))
    return np.mean(gaps, axis=0)
