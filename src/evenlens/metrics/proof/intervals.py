"""Means over searches that are known in part, with intervals that hold at every look at once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np
from scipy import special

from evenlens.metrics.draws import generator
from evenlens.metrics.proof.plan import Look, Plan
from evenlens.results.base import Estimate

USUAL_ROWS = 550  # about twenty minutes' answers, where the intervals are made narrowest
_FLARE = 0.12  # how much wider they are at 2.7 times fewer or more rows
_PATHS = 20_000


@lru_cache(64)
def critical_values(information: Sequence[float], rows: Sequence[int], level: float) -> np.ndarray:
    """For each look, the standard errors that an interval must span so that all miss together with chance `level`.

    These are repeated confidence intervals (Jennison and Turnbull 1989).
    """
    times = np.maximum.accumulate(information) / max(information)
    steps = generator(0, "looks").standard_normal((_PATHS, len(times))) * np.sqrt(np.diff(times, prepend=0))
    shape = 1 + _FLARE * np.log(np.maximum(rows, 1) / USUAL_ROWS) ** 2
    worst = (np.abs(steps.cumsum(axis=1)) / np.sqrt(times) / shape).max(axis=1)
    return np.quantile(worst, 1 - level) * shape


def two_phase_mean(predicted: np.ndarray, true: np.ndarray, plan: Plan, look: Look) -> np.ndarray:
    """The traffic's mean, from predictions for the drawn searches and the truth for those whose pages are whole."""
    return plan.weights(look.searches) @ predicted + plan.weights(look.whole) @ (true - predicted[: look.whole])


@dataclass(frozen=True)
class Mean:
    """A mean over searches, with what its error depends on, so that the error at a later look can be foreseen.

    `spread` is the variance between searches, and `residual` that of the predictions' errors. `extreme` is how far a
    search that was not drawn could lie off. `sampling` is the variance that one random picture would add.
    """

    value: float
    spread: float
    residual: float = 0.0
    extreme: float = 0.0
    sampling: float = 0.0

    @classmethod
    def of(cls, predicted: np.ndarray, true: np.ndarray, plan: Plan, look: Look, extreme: float) -> Self:
        residual = _spread(true - predicted[: look.whole], plan.weights(look.whole))
        spread = _spread(np.r_[true, predicted[look.whole :]], plan.weights(look.searches))
        spread += residual * (1 - look.whole / look.searches)
        return cls(float(two_phase_mean(predicted, true, plan, look)), spread, residual, extreme)

    def moved(self, value: float, sampling: float) -> Self:
        return replace(self, value=float(value), sampling=float(sampling))

    def estimate(
        self, plan: Plan, look: Look, critical: float, floor: float = -1, chance: float | None = None
    ) -> Estimate:
        drawn, whole = plan.variance(look.searches), plan.variance(look.whole)
        # Searches that all came out alike say little of a rare one, so one such is supposed among the undrawn.
        unseen = (self.extreme * drawn) ** 2 * plan.undrawn(look.searches)
        parts = np.array(
            [self.spread * drawn + unseen, self.residual * max(whole - drawn, 0), self.sampling / look.sampled]
        )
        freedoms = np.array([look.searches, look.whole, look.sampled]) - 1
        half = 2.0
        if freedoms[0]:
            freedom = (parts.sum() ** 2 + 1e-30) / (np.square(parts) / np.maximum(freedoms, 1) + 1e-33).sum()  # Welch
            half = float(special.stdtrit(freedom, special.ndtr(critical)) * np.sqrt(parts.sum()))
        value = min(max(self.value, floor), 1)
        return Estimate(value, max(value - half, floor), min(value + half, 1), chance)


def _spread(values: np.ndarray, weights: np.ndarray) -> float:
    """The variance of one search: that of all alike, or that of the heavy ones where theirs is larger."""
    squares, heavy = np.square(values - values.mean()), np.square(weights)
    return float(max(squares.mean(), heavy @ squares / heavy.sum()) * len(values) / max(len(values) - 1, 1))
