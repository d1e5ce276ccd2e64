"""One pass over the log, which sums its pages by variant, day and query."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from evenlens.data.tasks.shown import Searches, ShownLog
from evenlens.metrics.monitoring import Pages
from evenlens.metrics.skew.shares import share_gap
from evenlens.workflows.search.watch.groups import Members
from evenlens.workflows.search.watch.replay import Replay, on_pages

_FEWEST_PEOPLE = 1e-3  # on a page that has a gap


@dataclass(eq=False)
class Tally:
    """Sums by (variant, day, unit) over the searches that the repair balances, under one reading of the groups.

    `weights` are the pictures' memberships, and `replayed` the gaps of the units' pages, repaired and not, at each
    length. `exposure` has a last axis of groups. `results` counts those on first pages, and `squares` sums their
    squared gaps.
    """

    members: Members
    weights: np.ndarray
    replayed: tuple[np.ndarray, np.ndarray]
    pages: Pages
    exposure: np.ndarray
    results: np.ndarray
    squares: np.ndarray

    def of_variant(self, variant: int) -> Pages:
        return Pages(*(sums[variant] for sums in self.pages))


@dataclass(eq=False)
class Totals:
    """Searches by (variant, day). By (day, unit), the `results`, those `missing` from the pool, and those `familiar`:
    in the pool and, where the query was replayed, on one of its replayed pages.

    `readings` has, for each attribute, the tally of its best memberships and that of its guesses, which may be one.
    """

    searches: np.ndarray
    results: np.ndarray
    missing: np.ndarray
    familiar: np.ndarray
    readings: list[tuple[Tally, Tally]] = field(default_factory=list)
    repeats: int = 0

    @property
    def lost(self) -> np.ndarray:
        """Each day's share of results that are not in the pool."""
        return self.missing.sum(axis=1) / self.results.sum(axis=1)


def tally(
    log: ShownLog, replay: Replay, attributes: Sequence[Members], needed: np.ndarray, places: np.ndarray
) -> Totals:
    """`attributes` have a row for each of the sorted places in `needed`. `places` are the log's files'."""
    shape, k = (len(log.variants), len(log.days), replay.size), replay.repaired.shape[1]
    totals = Totals(np.zeros(shape[:2], np.int64), np.zeros(shape[1:]), np.zeros(shape[1:]), np.zeros(shape[1:]))

    def empty(members: Members, weights: np.ndarray) -> Tally:
        on, off = (weights[needed.searchsorted(pages)] for pages in (replay.repaired, replay.unrepaired))
        gaps = _replayed_gaps(on, members, replay), _replayed_gaps(off, members, replay)
        pages = Pages(*(np.zeros(shape) for _ in Pages._fields))
        exposure = np.zeros((*shape, len(members.groups)))
        return Tally(members, weights, gaps, pages, exposure, np.zeros(shape), np.zeros(shape))

    for members in attributes:
        guessed = empty(members, members.guesses)
        totals.readings.append((guessed if members.best is members.guesses else empty(members, members.best), guessed))
    pictures = np.where(places >= 0, needed.searchsorted(places), -1)
    replays = np.hstack([replay.repaired, replay.unrepaired])
    for searches in log.chunks():
        cells = np.ravel_multi_index((searches.variant, searches.day, replay.units[searches.query]), shape)
        picture, day_unit = pictures[searches.file], cells[searches.search] % totals.results.size
        known, units = picture >= 0, day_unit % replay.size
        unlike = (units < len(replays)) & ~on_pages(replays, units, needed[picture])
        totals.repeats += searches.repeats
        _add(totals.searches, cells // replay.size)
        for sums, counted in ((totals.results, ...), (totals.missing, ~known), (totals.familiar, known & ~unlike)):
            _add(sums, day_unit[counted])
        results = [column[known] for column in (searches.search, searches.rank, picture, unlike)]
        for one in {one for both in totals.readings for one in both}:
            _add_pages(one, replay, searches, cells, results, k)
    return totals


def _add_pages(
    one: Tally, replay: Replay, searches: Searches, cells: np.ndarray, results: Sequence[np.ndarray], k: int
) -> None:
    counted = replay.balanced[one.members.attribute][searches.query][results[0]]
    search, rank, picture, unlike = (column[counted] for column in results)
    first, discounts, groups = rank <= k, 1 / np.log2(rank + 1), len(one.members.groups)
    mass = np.zeros((len(cells), groups))
    for group in range(groups):
        weights = one.weights[picture, group]
        mass[:, group] = np.bincount(search[first], weights[first], len(cells))
        _add(one.exposure, cells[search] * groups + group, weights * discounts)
    lengths = np.bincount(search[first], minlength=len(cells))
    own, people = cells % replay.size < len(replay.repaired), mass.sum(axis=1)
    _add(one.pages.searches, cells[lengths > 0])
    _add(one.results, cells, lengths)
    _add(one.pages.compared, cells, lengths * own)
    _add(one.pages.unlike, cells, np.bincount(search[first], unlike[first], len(cells)))
    peopled = people > _FEWEST_PEOPLE
    cells, people, lengths = cells[peopled], people[peopled], lengths[peopled]
    _add(one.pages.people, cells, people)
    shown = share_gap(mass[peopled], one.members.target)
    _add(one.pages.gap, cells, people * shown)
    _add(one.squares, cells, people * shown**2)
    for sums, gaps in zip((one.pages.repaired, one.pages.unrepaired), one.replayed, strict=True):
        _add(sums, cells, people * gaps[cells % replay.size, np.minimum(lengths, gaps.shape[1]) - 1])


def _add(sums: np.ndarray, cells: np.ndarray, values: np.ndarray | None = None) -> None:
    np.add.at(sums.reshape(-1), cells, 1 if values is None else values.astype(sums.dtype))


def _replayed_gaps(pages: np.ndarray, members: Members, replay: Replay) -> np.ndarray:
    """Gaps by unit and page length, from (queries, ranks, groups) memberships. Short pages differ more by chance."""
    mass = np.cumsum(pages, axis=1, dtype=np.float64) + 1e-12 * members.target
    gaps, people = share_gap(mass, members.target), mass.sum(axis=2)
    if not len(pages):
        return np.zeros((replay.size, pages.shape[1]))
    weights = people * (replay.stands_in[members.attribute][:, None] + 1e-9)
    typical = (weights * gaps).sum(axis=0) / weights.sum(axis=0)
    return np.vstack([np.where(people > _FEWEST_PEOPLE, gaps, typical), np.tile(typical, (replay.size - len(gaps), 1))])
