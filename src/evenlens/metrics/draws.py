"""Figures that carry their sampling error, so that intervals and paired differences come from one place.

Errors are drawn with multipliers that depend only on the seed and a name. Two figures computed on the same rows in
the same order under the same name are therefore paired, even across runs.
"""

import zlib
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

import numpy as np

from evenlens.results.base import Estimate, Interval

DRAWS = 1000
BLOCKS = 256
Z95 = 1.959964
Stream = np.random.Generator | tuple[Any, ...]  # or `generator`'s arguments, where many figures share their draws
_ROUNDING = 1e-6  # float32 sums of the same terms in another order differ by up to this


def generator(seed: int, *names: object) -> np.random.Generator:
    """A random generator keyed by the seed and the names, so that adding a figure never moves another."""
    return np.random.default_rng([seed % 2**64, zlib.crc32(repr(names).encode())])


def sum_errors(influence: np.ndarray, rng: Stream) -> np.ndarray:
    """Draw the sampling error of a statistic that is the sum of independent rows' centred `influence`.

    This is a multiplier bootstrap with Student's tails. Rows are first summed into a few hundred blocks, so the
    cost does not grow with draws × rows. The result has shape (DRAWS, *influence.shape[1:]).
    """
    rows = len(influence)
    blocks = min(rows, BLOCKS)
    whole = rows - rows % blocks
    sums = influence[:whole].reshape(rows // blocks, blocks, -1).sum(axis=0, dtype=np.float64)
    sums[: rows - whole] += influence[whole:].reshape(rows - whole, sums.shape[1])
    multipliers = _named_multipliers(rng, blocks) if isinstance(rng, tuple) else _multipliers(rng, blocks)
    return (multipliers @ sums).reshape(DRAWS, *influence.shape[1:])


def _multipliers(rng: np.random.Generator, blocks: int) -> np.ndarray:
    return rng.standard_normal((DRAWS, blocks)) * np.sqrt(blocks / rng.chisquare(max(blocks - 1, 1), (DRAWS, 1)))


@lru_cache(16)
def _named_multipliers(key: tuple[Any, ...], blocks: int) -> np.ndarray:
    return _multipliers(generator(*key), blocks)


def bootstrap_errors(replicates: np.ndarray, rng: Stream) -> np.ndarray:
    """Error draws with the spread of a few bootstrap replicates, for statistics too costly to replicate often."""
    return sum_errors((replicates - replicates.mean(axis=0)) / np.sqrt(len(replicates)), rng)


@dataclass(frozen=True)
class Figure:
    """A value with draws of its error (estimate − truth).

    A smooth statistic has one set of draws. One that noise pushes upward, such as a mean of absolute values, has
    two: `under` as if the true effects were large, `over` as if they were as small as the data allow. No interval
    passes `bounds`, the values that the figure can take at all.
    """

    value: float
    under: np.ndarray
    over: np.ndarray
    signed: tuple[np.ndarray, np.ndarray] | None = None  # the values and errors behind a mean of absolute values
    bounds: Interval = (-np.inf, np.inf)
    interval: Interval | None = None  # where a test gives the interval, and the draws serve differences alone

    @classmethod
    def smooth(cls, value: float, errors: np.ndarray) -> Self:
        return cls(float(value), errors, errors)

    @classmethod
    def mean(cls, values: np.ndarray, rng: np.random.Generator) -> Self:
        """The mean of independent rows."""
        centre = values.mean(dtype=np.float64)
        return cls.smooth(centre, sum_errors((values - centre) / len(values), rng))

    @classmethod
    def mean_abs(cls, values: np.ndarray, errors: np.ndarray, limits: np.ndarray | float = np.inf) -> Self:
        """The mean of |values|, given draws of the signed values' errors and the most that each |value| can be."""
        under, over = (np.sign(values) * errors).mean(axis=1), _abs_errors(_toward_zero(values, errors), errors)
        return cls(float(np.abs(values).mean()), under, over, (values, errors), (0, float(np.mean(limits))))

    @classmethod
    def max_abs(cls, values: np.ndarray, errors: np.ndarray, limits: np.ndarray | float = np.inf) -> Self:
        """The largest of |values|. Any value whose interval reaches the largest one's might be the true maximum."""
        top = np.abs(values).argmax()
        margin = np.quantile(np.abs(errors), 0.95, axis=0)
        rivals = np.abs(values) + margin >= np.abs(values[top]) - margin[top]
        upward = np.where(_toward_zero(values, errors) == 0, np.abs(errors), np.sign(values) * errors)
        under, over = np.sign(values[top]) * errors[:, top], upward[:, rivals].max(axis=1)
        return cls(float(np.abs(values[top])), under, over, bounds=(0, float(np.max(limits))))

    @classmethod
    def average(cls, figures: "list[Figure]") -> Self:
        """The mean of smooth figures."""
        return cls.smooth(np.mean([f.value for f in figures]).item(), np.mean([f.over for f in figures], axis=0))

    def within(self, floor: float = -np.inf, ceiling: float = np.inf) -> Self:
        """The same figure, known to lie between these values. Its differences inherit the bounds."""
        return replace(self, bounds=(max(self.bounds[0], floor), min(self.bounds[1], ceiling)))

    def __sub__(self, other: "Figure") -> "Figure":
        """The paired difference. A figure with the same value and draws has not changed, and that is certain."""
        sides = (self.under, other.under), (self.over, other.over)
        if abs(self.value - other.value) < 1e-12 and all(np.abs(a - b).max() <= _ROUNDING for a, b in sides):
            return Figure.smooth(0, np.zeros_like(self.over))
        return self._minus(other).within(self.bounds[0] - other.bounds[1], self.bounds[1] - other.bounds[0])

    def _minus(self, other: "Figure") -> "Figure":
        if self.under is self.over and other.under is other.over:
            return Figure.smooth(self.value - other.value, self.over - other.over)
        if self.signed and other.signed:
            cases = [
                self.under - other.under,
                _difference_errors(self.signed, other.signed),
                -_difference_errors(other.signed, self.signed),
            ]
            under = min(cases, key=lambda errors: np.quantile(errors, 0.025))
            return Figure(self.value - other.value, under, max(cases, key=lambda errors: np.quantile(errors, 0.975)))
        return Figure(self.value - other.value, self.under - other.over, self.over - other.under)

    def estimate(self, chance: float | None = None, floor: float = -np.inf, ceiling: float = np.inf) -> Estimate:
        """The value with its 95% interval, which always holds it."""
        if self.interval:
            low, high = self.interval
        elif self.under is self.over:
            low, high = self.value + np.array([-1, 1]) * np.quantile(np.abs(self.over), 0.95)
        else:
            low, high = self.value - np.array([np.quantile(self.over, 0.975), np.quantile(self.under, 0.025)])
        low, high = (
            min(max(low, floor, self.bounds[0]), self.value),
            max(min(high, ceiling, self.bounds[1]), self.value),
        )
        return Estimate(self.value, float(low), float(high), None if chance is None else float(chance))

    def pack(self) -> bytes:
        sides = [self.over] if self.under is self.over else [self.under, self.over]
        return np.clip(sides, -6e4, 6e4).astype("<f2").tobytes()

    @classmethod
    def unpack(cls, value: float, packed: bytes) -> Self:
        sides = list(np.frombuffer(packed, "<f2").astype(np.float64).reshape(-1, DRAWS))
        return cls(value, sides[0], sides[-1])


def _toward_zero(values: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """Each value moved as near zero as its interval allows."""
    return np.sign(values) * np.maximum(np.abs(values) - np.quantile(np.abs(errors), 0.95, axis=0), 0)


def _abs_errors(truth: np.ndarray, errors: np.ndarray) -> np.ndarray:
    return (np.abs(truth + errors) - np.abs(truth)).mean(axis=1)


def _difference_errors(first: tuple[np.ndarray, np.ndarray], second: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """The errors of mean |first| − mean |second| if the first's true values are as small as the data allow.

    The two share their rows, so the second's true values move along as far as the errors are correlated. Beyond
    that they are taken to be one probable error larger, which simulation shows to be enough for 95% coverage.
    """
    (values, errors), (other_values, other_errors) = first, second
    least = _toward_zero(values, errors)
    slope = (errors * other_errors).sum(axis=0) / np.maximum(np.square(errors).sum(axis=0), 1e-300)
    moved, leeway = other_values + slope * (least - values), np.abs(other_errors - slope * errors)
    largest = moved + np.sign(moved) * np.median(leeway, axis=0)
    return _abs_errors(least, errors) - _abs_errors(largest, other_errors)


def proportion(hits: float, total: float, chance: float | None = None) -> Estimate:
    """A proportion with Wilson's 95% interval, which keeps its coverage near 0 and 1."""
    low, high = wilson(hits / total, total)
    return Estimate(float(hits / total), float(low), float(high), None if chance is None else float(chance))


def wilson(share: np.ndarray | float, total: np.ndarray | float, z: float = Z95) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's bounds for shares of so many rows."""
    spread = z**2 / total
    centre = (share + spread / 2) / (1 + spread)
    half = z * np.sqrt(np.maximum(share * (1 - share), 0) / total + spread / (4 * total)) / (1 + spread)
    return np.maximum(np.minimum(centre - half, share), 0), np.minimum(np.maximum(centre + half, share), 1)
