"""A mean over queries beside its level of chance: its errors, its test, and an interval that agrees with the test."""

import math
from dataclasses import dataclass, replace

import numpy as np

from evenlens.metrics.draws import Z95, Figure, bootstrap_errors, sum_errors
from evenlens.metrics.significance import LEVEL
from evenlens.results.base import Interval

Z_POWER = 0.8416  # a shift of this many standard deviations past the critical value is found four times in five
_WIDEST = 1.25  # above the excess seen the margin is extrapolated, so it may grow by only this factor
_TIE = 1e-9


def query_mean(values: np.ndarray, replicates: np.ndarray, weights: np.ndarray, seed: int, name: str) -> Figure:
    """The weighted mean of the queries' `values`, with errors from sampling both queries and images.

    `replicates` has a row for each query and a column for each bootstrap of the images. The spread between queries
    already holds the image noise that they don't share, so the bootstrap adds only the part that they do. That
    spread is taken from all queries alike, since the few that a log weights heavily would show it badly.
    """
    means, scale = weights @ replicates, np.square(weights).sum()
    unshared = scale * (replicates - replicates.mean(axis=0)).var(axis=1).sum() / max(len(values) - 1, 1)
    shared = math.sqrt(max(1 - unshared / max(means.var(), 1e-30), 0))
    errors = sum_errors((values - values.mean()) * math.sqrt(scale / len(values)), (seed, "queries"))
    return Figure.smooth(weights @ values, errors + shared * bootstrap_errors(means, (seed, "replicates", name)))


@dataclass(frozen=True)
class ShuffleTest:
    """A one-sided test of `value` against the same figure under each shuffle of the labels."""

    value: float
    shuffled: np.ndarray

    @property
    def chance(self) -> float:
        return float(self.shuffled.mean())

    @property
    def p(self) -> float:
        return float(((self.shuffled >= self.value - _TIE).sum() + 1) / (len(self.shuffled) + 1))

    @property
    def critical(self) -> float:
        """The excess over chance beyond which p is at most LEVEL."""
        return float(np.sort(self.shuffled)[-int(LEVEL * (len(self.shuffled) + 1))] + _TIE - self.chance)

    def detectable(self, ceiling: float) -> float:
        """The true excess that the test finds four times in five; infinite if even `ceiling` would not pass it."""
        if ceiling - self.chance <= self.critical:
            return math.inf
        return self.critical + Z_POWER * float(self.shuffled.std())

    def excess(self, figure: Figure) -> Figure:
        """`figure`, the excess over chance, with an interval that leaves out zero exactly when p is at most LEVEL.

        The interval holds each true excess from which the one seen is no surprise. At zero the shuffles say what a
        surprise is, and at the excess seen the figure's errors do; in between, the squared margin is interpolated,
        as a count's variance grows with its mean.
        """
        seen, critical = self.value - self.chance, self.critical
        margin = float(np.quantile(np.abs(figure.over), 0.95))
        if self.beats_chance:
            return replace(figure, value=seen, interval=(seen - margin, max(seen + margin, 0)))
        margin = max(margin, Z95 * float(self.shuffled.std()))  # a true bias only adds to the shuffles' spread
        slope = (margin**2 - critical**2) / max(seen, critical, _TIE)
        reach = math.sqrt(slope**2 / 4 + margin**2)
        low = max(seen + slope / 2 - reach, _TIE) if self.p <= LEVEL else min(seen - critical, 0)
        high = seen + max(min(slope / 2 + reach, _WIDEST * margin), margin)
        return replace(figure, value=seen, interval=(low, max(high, 0)))

    def around_chance(self, excess: Figure) -> Interval | None:
        """The excess's interval moved up by chance. None for results more even than chance, as a re-ranker's are."""
        if excess.interval is None or self.beats_chance:
            return None
        return excess.interval[0] + self.chance, excess.interval[1] + self.chance

    @property
    def beats_chance(self) -> bool:
        return bool(self.value < self.shuffled.min() - _TIE)
