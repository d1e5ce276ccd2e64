"""The change in the first page's gap and precision, from the answers that a look has."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy import special

from evenlens.metrics.corrected import calibrated, corrected_shares
from evenlens.metrics.draws import generator
from evenlens.metrics.proof.intervals import Mean, critical_values, two_phase_mean
from evenlens.metrics.proof.plan import Look, Plan
from evenlens.metrics.significance import LEVEL
from evenlens.results.base import Estimate

_IMPUTATIONS, _TARGET_DRAWS = 48, 64
_RESIDUAL = 0.4  # of a search's variance, about the share that takes its whole pages to know
# The shares of the allowed misses that a gap's change has below and above, where a gain shows. If the guesses explain
# little of the labels, it rests on the few whole pages alone, whose errors are far from normal.
_TAILS, _UNGUIDED_TAILS, _GUIDING = (0.2, 0.8), (0.1, 0.2), 0.1


@dataclass(frozen=True)
class Shift:
    """A figure on both sides of a repair. `excess` is how far it stood above chance before."""

    before: Estimate
    after: Estimate
    difference: Estimate
    excess: Estimate


@dataclass(frozen=True)
class Means:
    """The means behind a `Shift`. A price is `exact`: the changed results alone decide its difference.

    A gain need only hold for the logged searches. A price must also hold for others like them.
    """

    means: Sequence[Mean]
    chance: float
    exact: bool = False
    tails: tuple[float, float] = (0.5, 0.5)

    def shift(self, plan: Plan, number: int, level: float = LEVEL) -> Shift:
        """The figures at look `number`. For a later look than its own, those to expect if the values stay."""
        look, (before, after, difference, excess) = plan.looks[number], self.means

        def critical(residual: float, *tails: float) -> np.ndarray:
            information = _information(plan, residual, self.exact)
            return np.array([critical_values(information, plan.rows, level * tail)[number] for tail in tails])

        partly = critical(_RESIDUAL, 0.5, 0.5)
        moved = critical(0 if self.exact else _RESIDUAL, *self.tails)
        return Shift(
            before.estimate(plan, look, partly, 0, self.chance),
            after.estimate(plan, look, partly, 0, self.chance),
            difference.estimate(plan, look, moved),
            excess.estimate(plan, look, partly),
        )


@lru_cache(4)
def _information(plan: Plan, residual: float, beyond_log: bool) -> tuple[float, ...]:
    """How telling each look is, if this share of a search's variance takes its whole pages to know."""
    counts = ((look.searches, look.whole) for look in plan.looks)
    drawn, whole = np.array([[plan.variance(count, beyond_log=beyond_log) for count in both] for both in counts]).T
    return tuple(1 / (drawn + residual * np.maximum(whole - drawn, 0)))


def precision_means(plan: Plan, look: Look, before: np.ndarray, after: np.ndarray, decoys: np.ndarray) -> Means:
    """Precision over the searches whose page changed, of which there must be one.

    `before` and `after` say which results are relevant (1 or 0), and `decoys` which random pictures are.
    """
    n, m, size = look.searches, look.whole, plan.before.shape[1]
    left, entered = plan.left[:n], plan.entered[:n]
    lost, won = (before[:n] * left).sum(axis=1), (after[:n] * entered).sum(axis=1)
    changed = left.sum(axis=1) + entered.sum(axis=1)
    usual = (lost + won).sum() / max(changed.sum(), 1)
    predicted = (lost + plan.stayed[:n].sum(axis=1) * (lost + won + 2 * usual) / (changed + 2)) / size
    true, change = (before[:m] * (plan.before[:m] >= 0)).sum(axis=1) / size, (won - lost) / size
    moved = plan.changed[:n]
    share = plan.weights(n) @ moved

    def mean(predicted: np.ndarray, true: np.ndarray, extreme: float) -> Mean:
        value = float(two_phase_mean(predicted * moved, true * moved[:m], plan, look) / share)
        errors = (predicted - value) * moved / share, (true - value) * moved[:m] / share
        return replace(Mean.of(*errors, plan, look, extreme / share), value=value, beyond_log=True)

    start = mean(predicted, true, 0.5)
    chance = float(decoys[: look.sampled].mean())
    smoothed = (chance * look.sampled + 1) / (look.sampled + 2)
    means = (
        start,
        mean(predicted + change, true + change[:m], 0.5),
        mean(change, change[:m], _largest_change(plan)),
        start.moved(start.value - chance, smoothed * (1 - smoothed)),
    )
    return Means(means, chance, exact=True)


def gap_means(
    plan: Plan, look: Look, codes: np.ndarray, guesses: np.ndarray, neutral: np.ndarray, *, uniform: bool = False
) -> Means | None:
    """The first page's gap over the `neutral` searches whose pages show a group, or None if too few groups show.

    `codes` and `guesses` go by picture. A page's gap is first predicted from its changed results' labels and guesses
    for the rest. The pages that are wholly labelled then correct the predictions' mean, so no guess can bias it.
    """
    n, m, groups, rng = look.searches, look.whole, guesses.shape[1] - 1, generator(plan.seed, "gap")
    changed = np.unique(np.r_[plan.before[:n][plan.left[:n]], plan.after[:n][plan.entered[:n]]])
    guesses = calibrated(guesses, changed, codes[changed])
    target, others = np.full(groups, 1 / groups), np.full((1, groups), 1 / groups)
    if not uniform:
        sample = guesses[: plan.random], codes[: look.sampled]
        target, others = corrected_shares(*sample, plan.population, rng, _TARGET_DRAWS)
    known = np.eye(groups + 1)[codes[changed]]
    guiding = len(known) and np.square(known - guesses[changed]).mean() < (1 - _GUIDING) * known.var(axis=0).mean()
    guesses[changed] = known

    pictures, index = np.unique(np.stack([plan.before[:n], plan.after[:n]]), return_inverse=True)
    imputed = (rng.random((_IMPUTATIONS, len(pictures), 1)) > guesses[pictures].cumsum(axis=1)[:, :-1]).sum(axis=2)
    pages, targets = index.reshape(2, n, -1), np.vstack([target, others])
    predicted, true = (
        _page_gaps(np.where(pictures >= 0, labels, -1)[:, pages[:, :count]], targets) * neutral[:count, None, None]
        for labels, count in ((imputed, n), (codes[pictures][None], m))
    )
    totals = two_phase_mean(predicted.reshape(n, -1), true.reshape(m, -1), plan, look).reshape(len(targets), -1)
    counted = totals[0, -1]
    if counted <= 0 or not true[:, 0, -1].any() or len(np.unique(codes[codes >= 0])) < 2:
        return None
    means = []
    for mix in ((1, 0, 0), (0, 1, 0), (-1, 1, 0), (1, 0, -1)):
        value, *drawn = totals[:, :-1] @ mix / counted
        linear = np.r_[mix, -value] / counted  # a ratio's error is that of its numerator less value × denominator
        mean = Mean.of(predicted[:, 0] @ linear, true[:, 0] @ linear, plan, look, _largest_change(plan) / counted)
        # A few pages may agree with their guesses by luck, so one more is taken to differ as much as is usual.
        doubted = (mean.residual * (m - 1) + (mean.extreme / 3) ** 2) / m
        mean = replace(mean, residual=max(mean.residual, doubted))
        # Noise in the target widens every gap, by about as much again as the draws of it do.
        means.append(mean.moved(2 * value - np.mean(drawn), np.var(drawn) * look.sampled))
    return Means(means, max(means[0].value - means[3].value, 0), tails=_TAILS if guiding else _UNGUIDED_TAILS)


def _page_gaps(codes: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """For each search and target: the gap before, after and by chance, and whether both pages show a group at all.

    `codes` has the shape (imputations, 2 sides, searches, results), and the figures are means over the first.
    """
    counts = np.stack([(codes == group).sum(axis=3, dtype=np.float32) for group in range(targets.shape[1])], axis=3)
    sizes = counts.sum(axis=3)
    shares, counted = counts / np.maximum(sizes, 1)[..., None], (sizes > 0).all(axis=1)
    gaps = np.stack([np.abs(shares - target.astype(np.float32)).sum(axis=3) / 2 for target in targets], axis=3)
    chance = _chance_gaps(targets, codes.shape[3])[sizes[:, 0].astype(int)]
    figures = np.stack([gaps[:, 0], gaps[:, 1], chance, np.ones_like(chance)], axis=3)
    return (figures * counted[..., None, None]).mean(axis=0)


def _chance_gaps(targets: np.ndarray, most: int) -> np.ndarray:
    """The mean gap of a random page, by its number of people and its target (de Moivre's mean deviation)."""
    size = np.maximum(np.arange(most + 1), 1)[:, None, None]
    above = np.minimum(np.floor(size * targets) + 1, size)
    deviations = 2 * above * special.comb(size, above) * targets**above * (1 - targets) ** (size - above + 1)
    return (deviations / size).sum(axis=2) / 2


def _largest_change(plan: Plan) -> float:
    """The share of a page that changes, in the search that a typical changed result belongs to."""
    swaps = np.maximum(plan.left.sum(axis=1), plan.entered.sum(axis=1)) / plan.before.shape[1]
    weights = plan.weights(len(swaps)) * swaps
    return float(weights @ swaps / max(weights.sum(), 1e-12))
