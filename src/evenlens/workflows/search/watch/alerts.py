"""Alerts: what was seen and since when, its likely cause, and the command that deals with it."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from evenlens.metrics.monitoring import Episode, Pages, Ratio, change_day, episodes, would_show
from evenlens.repairs.repair import Repair
from evenlens.results.watch import Alert
from evenlens.workflows.options import command_line
from evenlens.workflows.search.watch.drift import Drift
from evenlens.workflows.search.watch.options import WatchOptions
from evenlens.workflows.search.watch.periods import Calendar
from evenlens.workflows.search.watch.tally import Tally, Totals

_MOSTLY = 0.55  # of the replayed repair's effect is gone where it is off, in an engine of any kind
_MOST_LOST = 0.05  # of a day's results, since removed from the pool
_SHORTER = 0.8
_QUIET_DAYS = 2  # after which a variant with no searches has been retired
_RECENT_DAYS = 7
_STARVED = (
    "Fetch {} candidates for each search (pgvector: SET hnsw.ef_search = {}; SET hnsw.iterative_scan = strict_order), "
    "and send every search to the server, which warns of too few:"
)


@dataclass(frozen=True, eq=False)
class Alerts:
    """`labelled` names the attributes that DATA has labels for."""

    options: WatchOptions
    repair: Repair
    totals: Totals
    calendar: Calendar
    drift: Drift
    replayed: bool
    labelled: frozenset[str]

    def skew(self) -> Iterator[Alert]:
        """The guesses show soonest what the repair does, since it goes by them. Labels show what they miss."""
        for best, guessed in self.totals.readings:
            for variant in self.calendar.order:
                kept: list[Episode] = []
                for tally in dict.fromkeys((guessed, best)):
                    for episode in episodes(pages := self._watched(tally, variant), replayed=self.replayed):
                        if not any(_covers(other, episode) for other in kept):
                            kept.append(episode)
                            yield self._skew_alert(tally, variant, pages, episode)

    def doubts(self) -> Iterator[str]:
        """Why the lack of an alert would mean little."""
        if not self.replayed:
            yield "No query was replayed, so a repair that has been off since the log began would not show."
        if (lost := self.totals.lost[-1]) > 2 * _MOST_LOST:
            yield f"{lost:.0%} of the last day's results are not in the pool that was given."
        if self.drift.fitted is None:
            yield "This repair's file does not describe the pool that it was fitted on, so drift would not show."
        for best, guessed in self.totals.readings if self.replayed else ():
            if not (self._would_show(guessed) or self._would_show(best)):
                yield (
                    f"By {guessed.members.attribute}, the latest pages would raise no alert even with the repair off: "
                    "too few different queries about people were searched for, or the repair does little for them."
                )

    def drifted(self) -> Iterator[Alert]:
        drift = self.drift
        if drift.strays:
            images, model = str(self.options.images or "IMAGES"), self.repair.model or "MODEL"
            yield replace(
                self._drift_alert(
                    "another model's vectors",
                    f"{drift.strays:.0%} of the pool's vectors lie nowhere near those that the repair was fitted on. "
                    "They were probably made by another model, or changed after encoding.",
                ),
                advice="If the model was changed on purpose, fit a repair with evenlens fix. Otherwise encode again:",
                next=shlex.join(["evenlens", "embed", images, "--model", model, "--out", "again.parquet"]),
            )
        elif drift.shift:
            yield self._drift_alert(
                "other kinds of pictures",
                f"The pool's mean vector has moved by {drift.shift**0.5:.1f} times the spread of the fitted ones. "
                "It probably holds pictures that the repair was never judged on, or they are encoded otherwise.",
            )
        for number, rise in () if drift.foreign else drift.risen.items():
            members = self.totals.readings[number][0].members
            share = f"{rise.now:.0%} of the labelled" if rise.labelled else f"an estimated {rise.now:.0%} of the"
            message = (
                f'By {members.attribute}, "{members.groups[rise.group]}" is now {share} people in the pool, and was '
                f"{rise.then:.0%} when the repair was fitted. The repair still aims at the old shares, so it may now "
                "add skew. The gaps here are from those old shares too."
            )
            yield replace(self._drift_alert("the pool's shares moved", message), attribute=members.attribute)

    def _would_show(self, tally: Tally) -> bool:
        recent = [self._watched(tally, one).over(slice(-_RECENT_DAYS, None)) for one in self.calendar.order]
        live = [pages for pages in recent if pages.searches.any()]
        return bool(live) and all(map(would_show, live))

    def _watched(self, tally: Tally, variant: int) -> Pages:
        """A control arm is meant to be unrepaired, while another arm runs. An earlier pool's pages can't be judged."""
        running = self.totals.searches[~self.calendar.controls].any(axis=0)
        watched = ~running if self.calendar.controls[variant] else np.ones(len(running), bool)
        watched = watched & (self.totals.lost < self.totals.lost[-1] + _MOST_LOST)
        return Pages(*(sums * watched[:, None] for sums in tally.of_variant(variant)))

    def _retired(self, variant: int) -> bool:
        """Whether other arms have taken its place, or in a control's case have joined it."""
        if self.calendar.controls[variant] and self.totals.searches[~self.calendar.controls, -1].any():
            return True
        return not self.totals.searches[variant, -_QUIET_DAYS:].any()

    def _skew_alert(self, tally: Tally, variant: int, pages: Pages, episode: Episode) -> Alert:
        days, name, bad = self.calendar.days, self.calendar.variants[variant], pages.over(episode.days)
        active = np.flatnonzero(pages.searches.any(axis=1))
        ended = active[-1] + 1 if episode.ended is None and self._retired(variant) else episode.ended
        gap, excess = Ratio.of(bad.gap, bad.people).value, bad.excess(episode.baseline).value
        if self.replayed:
            on, off = (Ratio.of(sums, bad.people).value for sums in (bad.repaired, bad.unrepaired))
            expected = f"A replay of the same searches gives {on:.1%} with the repair and {off:.1%} without."
        else:
            expected = f"The same searches had about {gap - excess:.1%} before."
        always = episode.since == active[0]
        cause, why, advice = self._cause(tally, variant, episode, bad)
        if always and name is not None and len(self.calendar.variants) > 1:
            why += f" If this arm is meant to have no repair, pass --control {shlex.quote(name)}."
        if always and self.repair.takes_labels and not self.labelled:
            why += " If the repair is given the results' labels, give them here too, with --labels."
        marked = " (estimated)" if tally.weights is tally.members.guesses or tally.members.guessed else ""
        where = "" if name is None else f' in variant "{name}"'
        message = (
            f"By {tally.members.attribute}, first pages{where} have had a gap of {gap:.1%}{marked}"
            f"{' from their first day in the log' if always else ''}. {expected} {why}"
        )
        return Alert(
            kind="skew",
            since=days[episode.since],
            raised=days[episode.raised],
            ended=None if ended is None else days[ended],
            attribute=tally.members.attribute,
            variant=name,
            cause=cause,
            message=message,
            advice=advice,
            next=f"{command_line('serve', self.options, ('model', 'endpoint'))} {self._repair_path}",
        )

    def _cause(self, tally: Tally, variant: int, episode: Episode, bad: Pages) -> tuple[str, str, str]:
        """The cause's name, a sentence on it, and the advice."""
        results, searches = tally.results[variant].sum(axis=1), tally.pages.searches[variant].sum(axis=1)
        length = results[episode.days].sum() / searches[episode.days].sum()
        starved = _STARVED.format(*[self.repair.candidates_for(self.options.k)] * 2)
        if self.repair.reorders and length < _SHORTER * (results / np.maximum(searches, 1)).max():
            return "too few candidates", f"The engine returns too few: pages have shrunk to {length:.0f}.", starved
        # Where only some searches bypass the repair, one query's pages differ among themselves.
        spread = tally.squares[variant, episode.days].sum(axis=0) - bad.gap**2 / np.maximum(bad.people, 1e-9)
        excess = bad.excess(episode.baseline).value
        uneven = bad.mean(spread, bad.compared > 0).value > excess**2 / 2
        if self.replayed and excess < _MOSTLY * bad.gain.value:
            why = "The repair has lost part of its effect: it probably gets"
            if self.repair.reorders and not uneven:
                return "too few candidates", f"{why} too few candidates.", starved
            return "partly bypassed", f"{why} only some of the searches.", "Send every search through the repair:"
        why = "The repair is probably switched off or bypassed"
        why += ", or gets hardly more candidates than it shows" * self.repair.reorders
        return "switched off", f"{why}.", "Switch it back on, and check that the search calls it and uses its answer:"

    def _drift_alert(self, cause: str, message: str) -> Alert:
        """The change is dated by the day from which the pages look like those of today's pool."""
        days, day = self.calendar.days, change_day(self.totals.familiar, self.totals.results)
        message += " The log does not show when that began." if day is None else " The pages changed on that day."
        advice = "Fit and judge a repair on today's pool:"
        return Alert(
            kind="drift",
            since=days[day or 0],
            raised=days[-1],
            cause=cause,
            message=message,
            advice=advice,
            next=self._refit,
        )

    @property
    def _repair_path(self) -> str:
        return "REPAIR" if isinstance(self.options.repair, Repair) else shlex.quote(str(self.options.repair))

    @property
    def _refit(self) -> str:
        words = ["--model", self.repair.model] if self.options.model is None and self.repair.model else []
        for members in (best.members for best, _ in self.totals.readings):
            name = members.attribute
            words += ["--by", name] if name in self.labelled else ["--groups", f"{name}={','.join(members.groups)}"]
        sources = ("data", "images", "vectors", "labels", "id_column", "ignore", "model", "endpoint", "lang")
        words += ["--method", self.repair.method, "--out", f"refit-{self.calendar.days[-1]}"]
        return f"{command_line('fix', self.options, sources)} {shlex.join(words)}"


def _covers(first: Episode, second: Episode) -> bool:
    """Whether the second tells of the same trouble as the first, and of no standing one that the first lacks."""
    ends = [np.inf if one.ended is None else one.ended for one in (first, second)]
    return first.since < ends[1] and second.since < ends[0] and (first.ended is None or second.ended is not None)
