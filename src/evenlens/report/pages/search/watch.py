"""The page of `watch`: one page for a legal or policy reader, then the alerts, the rollout and the history."""

from collections.abc import Iterator, Sequence

from evenlens.report import charts
from evenlens.report.blocks import Block, Cell, Command, Document, Section, Table, Text, page
from evenlens.report.cells import POINTS, bare, cell, counted, listed, said
from evenlens.results.base import Estimate
from evenlens.results.watch import Alert, Arm, LabelSource, Period, WatchResult

_RATE, _LATEST_DAYS, _MISSING = ".1%", 7, 0.05
_TOO_LOW = (
    "An estimated gap reads too low, since the repair evens out those same guesses, and its interval leaves that out."
)
_REST = ". The others count for no group"
_GLOSSARY = (
    "A page's gap is the share of its people that would have to change group to meet the target. Exposure is a group's "
    "share of all the people shown, with higher ranks counting more. Both are weighted by traffic, over the searches "
    "that the repair balances. Brackets are 95% intervals over queries. Days are in UTC."
)
_LIMITS = (
    "Relevance, and what users did with the results. To judge the repair's cost again, run evenlens prove.",
    "Searches that ask for a group, or that the repair leaves alone for another reason, and any that were not logged.",
    "A cause for certain. The replay is a cosine search of today's pool, and your engine may rank otherwise.",
)


@page.register
def _watch(result: WatchResult) -> Document:
    sections = (
        Section("Alerts", tuple(block for alert in result.alerts for block in _alert(alert))),
        Section("Rollout", tuple(_rollout(result))),
        Section("History", tuple(_history(result))),
        Section("Alerts that have ended", tuple(_alert(alert)[0] for alert in result.past_alerts)),
        Section("The pool", (_pool(result),)),
    )
    subtitle = " · ".join(filter(None, (result.date, result.signature.model, result.source, result.log)))
    opening = (Section("Summary", (Text(_status(result)), _record(result))),)
    return Document("A repair in use", tuple(_verdict(result)), sections, _LIMITS, subtitle, _GLOSSARY, opening)


def _status(result: WatchResult) -> str:
    if result.alerts:
        troubles = {
            "skew": "pages have been less fair than the repair should make them",
            "drift": "the pool has changed",
        }
        since = {alert.kind: min(a.since for a in result.alerts if a.kind == alert.kind) for alert in result.alerts}
        return f"Alert: {listed(f'since {day}, {troubles[kind]}' for kind, day in since.items())}."
    if result.doubts:
        return f"Can't tell whether the repair still works. {' '.join(result.doubts)}"
    ended = f" {counted(len(result.past_alerts), 'earlier alert')} ended." if result.past_alerts else ""
    if any(period.estimated for period in _last_day(result)):
        return f"No alert stands.{ended} That is no proof of fairness: without labels, only an alarm can be trusted."
    return f"No alert stands: the latest pages are about as fair as the repair should make them.{ended}"


def _record(result: WatchResult) -> Table:
    first, last = result.periods[0].day, result.periods[-1].day
    targets = (
        f"{source.attribute}: "
        + ", ".join(f"{one.group} {one.target:.0%}" for one in result.groups if one.attribute == source.attribute)
        for source in result.labels
    )
    file = f" The file's SHA-256 is {result.repair_sha256}." if result.repair_sha256 else ""
    low = [_TOO_LOW] * any(period.estimated for period in _last_day(result))
    others = [*result.not_measured, "any group not named above", "combinations of groups"]
    rows = (
        (
            "Measured",
            f"Who was shown in the first {result.k} results of searches for people, beside the target shares.",
        ),
        ("When", f"Searches from {first} to {last}, read on {result.date}."),
        (
            "Records",
            f"{counted(result.results, 'result')} of {counted(result.searches, 'search', 'searches')}, from a pool of "
            f"{counted(result.pool_rows, 'picture')}. No user's id is kept, and no guess about any one picture.",
        ),
        ("Found", " ".join(_found(result)) or "No search that the repair balances showed anyone on the last day."),
        ("Repair", f"{result.method}, hash {result.repair}, as its server reports it.{file}"),
        ("Targets", "; ".join(targets)),
        ("Labels", " ".join([*map(_origin, result.labels), *low])),
        ("Not measured", f"{listed(others).capitalize()}."),
    )
    return Table("Summary", ("item", "record"), rows)


def _found(result: WatchResult) -> Iterator[str]:
    for period in _last_day(result):
        if period.gap:
            where = f' in "{period.variant}"' if period.variant else ""
            expected = "" if period.expected_gap is None else f"; the repair should give {period.expected_gap:.0%}"
            off = f"{period.gap.value:.0%} off the targets"
            yield f"By {_name(period)}, the last day's pages{where} were {off}{expected}."


def _origin(source: LabelSource) -> str:
    if source.origin == "estimate":
        return f"{source.attribute}: none. The groups are an estimate, from the model's own sense of them."
    rest = f", and an estimate for {source.guessed:.0%} of the people shown" if source.guessed else _REST
    return f"{source.attribute}: from {source.origin}, for {source.labelled:,} of the pictures shown{rest}."


def _last_day(result: WatchResult) -> list[Period]:
    return [period for period in result.periods if period.day == result.periods[-1].day]


def _name(row: Period | Arm) -> str:
    return row.attribute + " (estimated)" * row.estimated


def _verdict(result: WatchResult) -> Iterator[str]:
    for alert in result.alerts:
        yield f"{alert.kind.capitalize()} since {alert.since}. Likely cause: {alert.cause}."
    yield from result.doubts if result.alerts else ()
    for arm in result.arms:
        if change := arm.gap_change:
            how = "fairer than" if change.high < 0 else "less fair than" if change.low > 0 else "not clearly unlike"
            yield (
                f'{_name(arm)}: "{arm.variant}" is {how} "{arm.baseline}". Its gap differs by {said(change, POINTS)} '
                f"points{'' if arm.concurrent else ', though the two never ran on the same day'}."
            )
    for period in _last_day(result):
        where = f'{period.day}, variant "{period.variant}"' if period.variant else period.day
        if period.gap is None:
            yield f"{_name(period)}: on {where}, no search that the repair balances showed anyone."
            continue
        replay = ""
        if period.expected_gap is not None and period.unrepaired_gap is not None:
            replay = (
                f" A replay gives {period.expected_gap:.1%} with the repair and {period.unrepaired_gap:.1%} without."
            )
        yield f"{_name(period)}: on {where}, the first page's gap was {said(period.gap, _RATE)}.{replay}"


def _alert(alert: Alert) -> tuple[Text, Command]:
    days = f"from {alert.since} until {alert.ended}" if alert.ended else f"since {alert.since}"
    return Text(f"{alert.kind.capitalize()} {days}. {alert.message}"), Command(alert.advice, alert.next)


def _rollout(result: WatchResult) -> Iterator[Block]:
    for name, groups in _groups(result).items():
        if arms := [arm for arm in result.arms if arm.attribute == name]:
            rows = tuple(
                (
                    arm.variant,
                    arm.days,
                    arm.searches,
                    cell(arm.gap, _RATE),
                    cell(arm.gap_change, POINTS),
                    *_shares(arm.exposure, groups),
                )
                for arm in arms
            )
            columns = ("variant", "days", "searches", "gap", "change, points", *_exposure_columns(groups))
            note = "Each arm counts the days that it shares with the first. A change is from the first, on those days."
            yield Table(_name(max(arms, key=lambda arm: arm.estimated)), columns, rows, note)


def _history(result: WatchResult) -> Iterator[Block]:
    latest = sorted({period.day for period in result.periods})[-_LATEST_DAYS:][0]
    for attribute, groups in _groups(result).items():
        periods = [period for period in result.periods if period.attribute == attribute]
        name = _name(max(periods, key=lambda period: period.estimated))
        yield from _charts(name, periods)
        yield _days(f"{name}: latest days", [period for period in periods if period.day >= latest], groups)
        yield _days(f"{name}: earlier days", [period for period in periods if period.day < latest], groups, detail=True)


def _charts(name: str, periods: Sequence[Period]) -> Iterator[Block]:
    def point(period: Period, figure: Estimate, series: str) -> charts.Point:
        return charts.Point(charts.day(period.day), figure.value, series, y_interval=(figure.low, figure.high))

    days, variants = charts.Axis("day (UTC)", charts.DAYS, zero=False), dict.fromkeys(p.variant for p in periods)
    busiest = {period.day: period for period in sorted(periods, key=lambda period: period.balanced)}.values()
    replays = [
        charts.Point(charts.day(period.day), gap, series)
        for period in sorted(busiest, key=lambda period: period.day)
        for series, gap in (("no repair", period.unrepaired_gap), ("expected", period.expected_gap))
        if gap is not None
    ]
    if gaps := [point(period, period.gap, period.variant or "shown") for period in periods if period.gap]:
        about = "Each day's gap in the log, with its interval, beside replays with the repair (expected) and without."
        yield charts.curves(f"{name}: the first page's gap", about, replays + gaps, days, charts.Axis("gap", ".0%"))
    for variant in variants:
        own = (period for period in periods if period.variant == variant)
        if shares := [point(period, share, group) for period in own for group, share in period.exposure.items()]:
            title = f"{name}: exposure" + (f' in "{variant}"' if variant else "")
            about = "Each group's share of the people shown on each day, with its interval."
            yield charts.curves(title, about, shares, days, charts.Axis("exposure", ".0%"))


def _days(title: str, periods: Sequence[Period], groups: Sequence[str], detail: bool = False) -> Table:
    varied = any(period.variant for period in periods)
    rows = tuple(
        (
            period.day + f" {period.variant}" * varied + " *" * (period.missing > _MISSING),
            period.searches,
            period.balanced,
            cell(period.gap, _RATE),
            bare(period.expected_gap, _RATE),
            bare(period.unrepaired_gap, _RATE),
            *_shares(period.exposure, groups),
        )
        for period in periods
    )
    columns = ("day", "searches", "balanced", "gap", "expected", "with no repair")
    note = f"* Over {_MISSING:.0%} of that day's results have left the pool, and are not counted."
    note *= any(period.missing > _MISSING for period in periods)
    return Table(title, (*columns, *_exposure_columns(groups)), rows, note, detail)


def _groups(result: WatchResult) -> dict[str, list[str]]:
    names = (source.attribute for source in result.labels)
    return {name: [one.group for one in result.groups if one.attribute == name] for name in names}


def _exposure_columns(groups: Sequence[str]) -> list[str]:
    return [f"{group}: exposure" for group in groups]


def _shares(exposure: dict[str, Estimate], groups: Sequence[str]) -> list[Cell]:
    return [cell(exposure.get(group), _RATE) for group in groups]


def _pool(result: WatchResult) -> Table:
    rows = tuple(
        (
            one.attribute,
            one.group,
            *(bare(x, _RATE) for x in (one.target, one.fitted_share, one.pool_share)),
            one.labelled,
        )
        for one in result.groups
    )
    columns = ("attribute", "group", "target", "when fitted (estimated)", "today (estimated)", "labelled pictures")
    return Table("The pool", columns, rows)
