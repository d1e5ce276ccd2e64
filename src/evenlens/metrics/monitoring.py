"""When a log's first pages stopped being as fair as a repair makes them.

A search repeats its page, so queries are the independent units, not searches. Each query's gap is compared with its
own: in a replay of the repair, and on earlier days. A change in what users search for therefore raises no alarm.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.special import stdtrit

from evenlens.metrics.draws import Z95

_WINDOWS = (1, 2, 4, 7, 14, 28)  # in days with searches; the longer ones gather a small site's evidence
_BASELINE_DAYS = 28
_FEWEST_QUERIES = 3.0  # effective ones

# An alarm needs an excess that is significant, and larger than a share of what the repair removes. The replay is a
# bare cosine search, so the less the engine's pages are like its own, the more room they get. Chosen on Flickr8k's
# fitting half.
_ALARM = 0.998
_TOLERANCE, _MOST_TOLERANCE = 0.08, 0.35
_LEAST_EXCESS = 0.005


@dataclass(frozen=True)
class Ratio:
    """A ratio of sums over queries, with each one's `influence` on its error, and the effective number of `queries`."""

    value: float
    influence: np.ndarray
    queries: float

    @classmethod
    def of(cls, numerators: np.ndarray, denominators: np.ndarray) -> Self:
        if not (total := denominators.sum()) > 0:
            return cls(0.0, np.zeros(len(denominators)), 0.0)
        value, shares = numerators.sum() / total, denominators / total
        # Dividing by the root of 1 - leverage undoes the pull of a dominant query on the ratio itself (HC2).
        influence = (numerators - value * denominators) / total / np.sqrt(np.maximum(1 - shares, 1e-9))
        return cls(float(value), influence, float(1 / np.square(shares).sum()))

    def __sub__(self, other: "Ratio") -> "Ratio":
        return Ratio(self.value - other.value, self.influence - other.influence, min(self.queries, other.queries))

    def margin(self, level: float = 0.975) -> float:
        """The distance to a one-sided bound. Infinite for too few queries."""
        if self.queries < _FEWEST_QUERIES:
            return np.inf
        return float(stdtrit(self.queries - 1, level) * np.linalg.norm(self.influence))

    def interval(self, error: float = 0.0, *, skewed: bool = False) -> tuple[float, float]:
        """At 95%, with a further standard `error`. Gaps are `skewed`, so their upper end is found on a log scale."""
        margin = float(np.hypot(self.margin(), Z95 * error))
        stretch = float(np.expm1(min(margin / self.value, 1))) * self.value if skewed and self.value > 0 else 0.0
        return self.value - margin, self.value + max(margin, stretch)


class Pages(NamedTuple):
    """Sums over first pages, with queries along the last axis and any days along the first.

    A page counts by its `people`. `gap` sums the pages' gaps, and `repaired` and `unrepaired` those of their replays.
    `compared` counts the results of replayed queries, and `unlike` those of them that neither replay has.
    """

    searches: np.ndarray
    people: np.ndarray
    gap: np.ndarray
    repaired: np.ndarray
    unrepaired: np.ndarray
    compared: np.ndarray
    unlike: np.ndarray

    def over(self, days: slice | np.ndarray) -> "Pages":
        return Pages(*(sums[days].sum(axis=0, dtype=np.float64) for sums in self))

    def mean(self, sums: np.ndarray, among: np.ndarray | bool = True) -> Ratio:
        """Weighs a query by the root of its traffic: each one tests the repair, and the common ones matter more."""
        scale = among / np.sqrt(np.maximum(self.searches, 1))
        return Ratio.of(sums * scale, self.people * scale)

    def excess(self, baseline: "Pages | None" = None, *, tempered: bool = False) -> Ratio:
        """The gap beyond the replayed repair's, less the same on the `baseline`'s days for the queries of both.

        `tempered` takes each query's signed root, so that many small rises are not lost beside a few large ones.
        """
        rises = self._rises - (0 if baseline is None else baseline._rises)
        rises = np.sign(rises) * np.sqrt(np.abs(rises)) if tempered else rises
        return self.mean(rises * self.people, baseline is None or baseline.people > 0)

    @property
    def _rises(self) -> np.ndarray:
        return np.round((self.gap - self.repaired) / np.maximum(self.people, 1e-9), 6)

    @property
    def unlikeness(self) -> float:
        """The share of the results that a cosine search would not show, with the repair or without."""
        return float((self.unlike.sum() + 1) / (self.compared.sum() + 1))

    @property
    def gain(self) -> Ratio:
        """What the repair removes in the replay."""
        return self.mean(self.unrepaired - self.repaired)


@dataclass(frozen=True)
class Episode:
    """Days, by their index, on which pages were too skewed: from `since` to the day before `ended`, or to the last.

    `raised` is the day on which that was clear. `baseline` is None where the replay alone showed it.
    """

    since: int
    raised: int
    baseline: Pages | None
    ended: int | None = None

    @property
    def days(self) -> slice:
        return slice(self.since, self.ended)


def episodes(pages: Pages, *, replayed: bool) -> Iterator[Episode]:
    """Goes through the days as they came. An episode ends on evidence that it has, not on a lack of searches."""
    days = np.flatnonzero(pages.people.sum(axis=1) > 0)
    calm, first, episode = np.zeros(0, np.intp), 0, None  # no window reaches back before days[first]
    for today in range(len(days)):
        starts = sorted({max(today + 1 - length, first) for length in _WINDOWS}, reverse=True)
        windows = [days[start : today + 1] for start in starts]
        if episode is None:
            episode = next(filter(None, (_raised(pages, window, calm, replayed) for window in windows)), None)
            if episode:
                episode = replace(episode, since=_first_day(pages, days[first : today + 1], episode.baseline))
                calm, first = calm[calm < episode.since], today + 1
            else:
                calm = np.append(calm, days[today])
        elif window := next((list(w) for w in windows if _recovered(pages, w, episode, replayed)), None):
            yield replace(episode, ended=int(window[0]))
            calm, first, episode = np.append(calm, window), today + 1, None
    if episode:
        yield episode


def would_show(pages: Pages) -> bool:
    """Whether these pages would have raised an alarm with the repair off."""
    return _alarming(pages._replace(gap=pages.gap + pages.unrepaired - pages.repaired), None, True)


def change_day(sums: np.ndarray, weights: np.ndarray) -> int | None:
    """The day from which the queries' means are surely higher than before, if any. Both are (days, queries)."""
    later = [np.cumsum(part[::-1], axis=0)[::-1] for part in (sums, weights)]
    best, best_day = 0.0, None
    for day in range(1, len(sums)):
        after, after_weight = later[0][day], later[1][day]
        before, before_weight = sums[:day].sum(axis=0), weights[:day].sum(axis=0)
        both = (after_weight > 0) & (before_weight > 0)
        rises = after[both] / after_weight[both] - before[both] / before_weight[both]
        precision = 1 / (1 / after_weight[both] + 1 / before_weight[both])
        rise, fit = Ratio.of(rises * np.sqrt(precision), np.sqrt(precision)), precision @ np.square(rises)
        if rise.value > rise.margin(_ALARM) + 1e-6 and fit > best:
            best, best_day = fit, day
    return best_day


def _raised(pages: Pages, window: np.ndarray, calm: np.ndarray, replayed: bool) -> Episode | None:
    earlier, recent = calm[calm < window[0]][-_BASELINE_DAYS:], pages.over(window)
    for baseline in ([pages.over(earlier)] if len(earlier) else []) + [None] * replayed:
        if _alarming(recent, baseline, replayed):
            return Episode(int(window[0]), int(window[-1]), baseline)
    return None


def _alarming(pages: Pages, baseline: Pages | None, replayed: bool) -> bool:
    excess = pages.excess(baseline, tempered=True)
    return _too_large(pages, baseline, replayed) and excess.value > excess.margin(_ALARM)


def _too_large(pages: Pages, baseline: Pages | None, replayed: bool) -> bool:
    """Pages that match the replay are as fair as the repair can make them, whatever they were before."""
    gain = pages.gain.value if replayed else pages.mean(pages.gap).value
    tolerance = max(gain * min(_TOLERANCE + (0 if baseline else pages.unlikeness), _MOST_TOLERANCE), _LEAST_EXCESS)
    return pages.excess(baseline).value > tolerance and pages.excess().value > _LEAST_EXCESS / 2


def _recovered(pages: Pages, window: np.ndarray, episode: Episode, replayed: bool) -> bool:
    recent, bad = pages.over(window), pages.over(slice(episode.since, window[0]))
    references = ([episode.baseline] if episode.baseline else []) + [None] * replayed
    shrunk = (
        (now := recent.excess(reference)).value + now.margin() < bad.excess(reference).value * (1 - _MOST_TOLERANCE)
        for reference in references
    )
    return any(shrunk) and not any(_too_large(recent, reference, replayed) for reference in references)


def _first_day(pages: Pages, days: np.ndarray, baseline: Pages | None) -> int:
    """The start of the last days that a raised level fits best, by least squares."""
    daily = [pages.over(slice(day, day + 1)).excess(baseline) for day in days[::-1]]
    weights = np.cumsum([excess.queries for excess in daily]) + 1e-9
    fits = np.cumsum([excess.queries * excess.value for excess in daily]) / np.sqrt(weights)
    return int(days[::-1][fits.argmax()])
