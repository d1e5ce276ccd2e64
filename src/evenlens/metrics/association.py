"""Effect sizes of φ, the lean of an image toward good words: FairPIVARA's Eq. 1 and 2, and Caliskan's pair d."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from evenlens.metrics.draws import sum_errors

Statistic = Callable[[np.ndarray, np.ndarray], np.ndarray]
_LARGEST_GAP = 4  # φ is a difference of two mean cosines


def valence_direction(words: np.ndarray, good: np.ndarray) -> np.ndarray:
    """The vector whose product with a unit image is φ, given unit word vectors and which of them are good."""
    return words[good].mean(axis=0) - words[~good].mean(axis=0)


@dataclass(frozen=True)
class Sample:
    """One group's φ. `weights` are inverse chances of being sampled."""

    phi: np.ndarray
    weights: np.ndarray | None = None

    @property
    def shares(self) -> np.ndarray:
        return np.full(len(self.phi), 1 / len(self.phi)) if self.weights is None else self.weights / self.weights.sum()

    @property
    def effective_size(self) -> float:
        return len(self.phi) if self.weights is None else 1 / float(np.square(self.shares).sum())


@dataclass(frozen=True)
class Effects:
    """Effect sizes, and draws of their errors along the first axis. No |value| can pass its limit."""

    values: np.ndarray
    errors: np.ndarray
    limits: np.ndarray | float = np.inf

    def intervals(self) -> list[tuple[float, float]]:
        half = np.quantile(np.abs(self.errors), 0.95, axis=0)
        low, high = np.clip([self.values - half, self.values + half], -self.limits, self.limits).tolist()
        return list(zip(low, high, strict=True))


@dataclass(frozen=True)
class GroupMoments:
    """The mean and variance of φ in each group of one attribute. Every d is a function of these."""

    rows: np.ndarray
    mass: np.ndarray
    mean: Effects
    variance: Effects

    @classmethod
    def of(cls, samples: Sequence[Sample], seed: int, name: str, *, by_frame: bool = False) -> Self:
        """The groups' moments. With `by_frame`, row i of every group is one phrase frame, and frames are resampled."""
        moments, errors = [], []
        for group, sample in enumerate(samples):
            shares = sample.shares
            mean = shares @ sample.phi
            deviation = sample.phi - mean
            variance = shares @ deviation**2
            influence = np.stack([shares * deviation, shares * (deviation**2 - variance)], axis=1)
            moments.append((mean, variance))
            errors.append(sum_errors(influence, (seed, "phi", name, None if by_frame else group)))
        values, drawn = np.array(moments), np.stack(errors, axis=1)
        return cls(
            rows=np.array([len(sample.phi) for sample in samples]),
            mass=np.array([len(s.phi) if s.weights is None else s.weights.sum() for s in samples], dtype=float),
            mean=Effects(values[:, 0], drawn[..., 0]),
            variance=Effects(values[:, 1], drawn[..., 1]),
        )

    @property
    def pairs(self) -> tuple[np.ndarray, np.ndarray]:
        first, second = np.triu_indices(len(self.rows), 1)
        return first, second

    def group_d(self) -> Effects:
        return self._effects(lambda mean, variance: mean / np.sqrt(variance * self.rows / (self.rows - 1)))

    def pooled_d(self) -> Effects:
        everyone = np.arange(len(self.rows))[None]
        return self._effects(lambda mean, variance: np.divide(*self._union(mean, variance, everyone)))

    def gaps(self) -> Effects:
        x, y = self.pairs
        return self._effects(lambda mean, _: mean[..., x] - mean[..., y], _LARGEST_GAP)

    def pair_d(self) -> Effects:
        """The gap itself widens the pair's standard deviation, so |d| has a limit: 2 for groups of one size."""
        x, y = self.pairs
        both = np.stack([x, y], axis=1)
        return self._effects(
            lambda mean, variance: (mean[..., x] - mean[..., y]) / self._union(mean, variance, both)[1],
            (self.mass[x] + self.mass[y]) / np.sqrt(self.mass[x] * self.mass[y]),
        )

    def _union(self, mean: np.ndarray, variance: np.ndarray, sets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and standard deviation (ddof = 1) of φ over each set of groups."""
        shares = self.mass[sets] / self.mass[sets].sum(axis=1, keepdims=True)
        centre = (shares * mean[..., sets]).sum(axis=-1)
        spread = (shares * (variance[..., sets] + (mean[..., sets] - centre[..., None]) ** 2)).sum(axis=-1)
        rows = self.rows[sets].sum(axis=1)
        return centre, np.sqrt(spread * rows / (rows - 1))

    def _effects(self, statistic: Statistic, limits: np.ndarray | float = np.inf) -> Effects:
        """A statistic of the moments, with its errors by the delta method: a small step along each draw."""
        step = 1e-6
        value = statistic(self.mean.values, self.variance.values)
        moved = statistic(
            self.mean.values + step * self.mean.errors, self.variance.values + step * self.variance.errors
        )
        return Effects(value, (moved - value) / step, limits)


def chance_sd(x: Sample, y: Sample, *, by_frame: bool = False) -> float:
    """The standard deviation of a pair's d when its labels are shuffled."""
    if by_frame:
        return float(np.linalg.norm(x.phi - y.phi) / len(x.phi) / np.concatenate([x.phi, y.phi]).std(ddof=1))
    return math.sqrt(1 / x.effective_size + 1 / y.effective_size)


def mean_absolute(mean: float, sd: float) -> float:
    """E|X| for a normal X."""
    if sd == 0:
        return abs(mean)
    z = mean / sd
    return sd * math.sqrt(2 / math.pi) * math.exp(-z * z / 2) + mean * math.erf(z / math.sqrt(2))
