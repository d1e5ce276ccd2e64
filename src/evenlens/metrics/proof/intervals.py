"""Means over searches that are known in part, with intervals that hold at every look at once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np
from scipy import special

from evenlens.metrics.draws import generator
from evenlens.metrics.proof.plan import USUAL_ROWS, Look, Plan
from evenlens.results.base import Estimate

_FLARE, _WIDEST = 1.5, 1.35  # how much wider they grow with the squared log of rows over the usual, and their limit
_PATHS = 20_000


def critical_values(information: Sequence[float], rows: Sequence[int], level: float) -> np.ndarray:
    """For each look, the standard errors to a bound, so that the truth passes any of them with chance `level`.

    Two such bounds make repeated confidence intervals (Jennison and Turnbull 1989).
    """
    shape, highest = _paths(information, rows)
    return highest[round((1 - level) * len(highest))] * shape


@lru_cache(8)
def _paths(information: Sequence[float], rows: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """The bounds' shape over the looks, and in rising order how far simulated errors get against it."""
    times = np.maximum.accumulate(information) / max(information)
    shape = np.minimum(1 + _FLARE * np.log(np.maximum(rows, 1) / USUAL_ROWS) ** 2, _WIDEST)
    # An error at a look is a weighted sum of independent steps, one for each look so far.
    weights = np.tril(np.sqrt(np.diff(times, prepend=0)) / (np.sqrt(times) * shape)[:, None])
    paths = weights.astype(np.float32) @ _steps(len(times))
    return shape, np.sort(np.r_[paths.max(axis=0), -paths.min(axis=0)])


@lru_cache(4)
def _steps(looks: int) -> np.ndarray:
    return generator(0, "looks").standard_normal((looks, _PATHS), np.float32)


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
    beyond_log: bool = False

    @classmethod
    def of(cls, predicted: np.ndarray, true: np.ndarray, plan: Plan, look: Look, extreme: float) -> Self:
        residual = _spread(true - predicted[: look.whole], plan.weights(look.whole))
        spread = _spread(np.r_[true, predicted[look.whole :]], plan.weights(look.searches))
        spread += residual * (1 - look.whole / look.searches)
        return cls(float(two_phase_mean(predicted, true, plan, look)), spread, residual, extreme)

    def moved(self, value: float, sampling: float) -> Self:
        return replace(self, value=float(value), sampling=float(sampling))

    def estimate(
        self, plan: Plan, look: Look, critical: np.ndarray, floor: float = -1, chance: float | None = None
    ) -> Estimate:
        """`critical` holds the standard errors to the lower bound and to the upper one."""
        drawn, whole = (plan.variance(count, beyond_log=self.beyond_log) for count in (look.searches, look.whole))
        # Searches that all came out alike say little of a rare one, so one such is supposed among the undrawn.
        unseen = (self.extreme * drawn) ** 2 * plan.undrawn(look.searches)
        parts = np.array(
            [self.spread * drawn + unseen, self.residual * max(whole - drawn, 0), self.sampling / look.sampled]
        )
        freedoms = np.array([look.searches, look.whole, look.sampled]) - 1
        below = above = 2.0
        if freedoms[0]:
            freedom = (parts.sum() ** 2 + 1e-30) / (np.square(parts) / np.maximum(freedoms, 1) + 1e-33).sum()  # Welch
            below, above = (special.stdtrit(freedom, special.ndtr(critical)) * np.sqrt(parts.sum())).tolist()
        value = min(max(self.value, floor), 1)
        return Estimate(value, max(value - below, floor), min(value + above, 1), chance)


def _spread(values: np.ndarray, weights: np.ndarray) -> float:
    """The variance of one search: that of all alike, or that of the heavy ones where theirs is larger."""
    squares, heavy = np.square(values - values.mean()), np.square(weights)
    return float(max(squares.mean(), heavy @ squares / heavy.sum()) * len(values) / max(len(values) - 1, 1))
