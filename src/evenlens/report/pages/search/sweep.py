"""The page of a sweep over a repair's settings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import median_low

from evenlens.report import charts
from evenlens.report.blocks import Block, Chart, Document, Section, Table, Text, page
from evenlens.report.cells import bare, cell, counted, digits, listed, said
from evenlens.report.names import Names, setting_text, settings_text, style, title
from evenlens.report.pages.search.parts import context
from evenlens.results.base import Setting
from evenlens.results.fix import SweepPoint, SweepResult
from evenlens.results.keys import Key

_BIAS = ("max_skew", "share_gap", "mean_abs_pair_d", "seen_mean_abs_d")
_MOST_FIGURES = 10
_INTERVALS_A_TABLE = 6


@page.register
def _sweep(result: SweepResult) -> Document:
    by_method: dict[str, list[SweepPoint]] = {}
    for point in result.points:
        by_method.setdefault(point.method, []).append(point)
    fixed = {method: _fixed(points) for method, points in by_method.items()}
    by_method = {method: [_without(fixed[method], point) for point in own] for method, own in by_method.items()}
    (bias, cost), names = _figures(result.before), Names.of(result)
    verdict = (
        *context.cautions(result),
        *context.labels_wanted(result),
        *(_least_bias(result.before, points, bias, cost, names) for points in by_method.values() if bias),
        *([] if any(figure.family != "search" for figure in cost) else [context.NO_TASK]),
        "Judge the setting you choose with evenlens fix: these figures are from a validation part of the fitting "
        "data, and the best of many settings looks better than it is.",
    )
    sections = (
        *(_method(result.before, points, bias + cost, fixed[method], names) for method, points in by_method.items()),
        context.sample_section(result),
        context.real_images_section(result),
    )
    subtitle = context.subtitle(result, context.fitted_and_judged(result, result.n_fit, "validation"))
    return Document(f"Sweep of {listed(by_method)}", verdict, sections, context.limits(result), subtitle)


def _fixed(points: Sequence[SweepPoint]) -> dict[str, Setting]:
    """The settings that several points share, which need not be repeated for each."""
    first, *others = (point.settings for point in points)
    return {name: value for name, value in first.items() if others and all(own.get(name) == value for own in others)}


def _without(fixed: Mapping[str, Setting], point: SweepPoint) -> SweepPoint:
    return replace(point, settings={name: value for name, value in point.settings.items() if name not in fixed})


def _figures(before: SweepPoint) -> tuple[list[Key], list[Key]]:
    """The bias figures to show, and the costs: relevance, the tasks' means, and explicit precision."""
    figures = sorted(before.figures, key=lambda figure: figure.rank)
    bias = [
        figure for figure in figures if figure.metric in _BIAS and (figure.metric != "max_skew" or not figure.depth)
    ] or [f for f in figures if f.family == "bias"]
    tasks = [figure for figure in figures if figure.family == "task" and not figure.subject]
    means = [figure for figure in tasks if figure.metric != "average"] or tasks
    means = [figure for figure in figures if figure.family == "relevance"] + means
    return bias, means + [figure for figure in figures if figure.metric == "explicit_precision"]


def _least_bias(
    before: SweepPoint, points: Sequence[SweepPoint], bias: list[Key], cost: list[Key], names: Names
) -> str:
    leading = [figure for figure in bias if figure.metric == bias[0].metric]

    def total(point: SweepPoint) -> float:
        return sum(point.figures[figure].value for figure in leading)

    best = min(points, key=total)
    figures = "; ".join(
        f"{names.label(figure)} {digits(before.figures[figure].value, style(figure))} to "
        + said(best.figures[figure], style(figure))
        for figure in leading + cost[:1]
        if figure in best.figures
    )
    what = title(bias[0]) + (" (mean over attributes)" if leading[1:] else "")
    tried = counted(len(points), "setting")
    harm = "" if total(best) < total(before) else " Even that is no better than no repair."
    chosen = settings_text({name: best.settings[name] for name in swept(points)})
    return f"{best.method} leaves least bias with {chosen}: {figures}. That is the lowest {what} of {tried}.{harm}"


def _method(
    before: SweepPoint, points: Sequence[SweepPoint], figures: list[Key], fixed: Mapping[str, Setting], names: Names
) -> Section:
    blocks: list[Block] = [Text(f"Throughout: {settings_text(fixed)}.")] if fixed else []
    leading = [
        figure for figure in figures if figure.metric == figures[0].metric or figure.family in ("relevance", "task")
    ]
    main = figures if len(figures) <= _MOST_FIGURES else leading[:_MOST_FIGURES]
    blocks += [*sweep_curves(before, points, main, names), _values(before, points, main, names)]
    blocks += [
        _intervals(before, points, figures[start : start + _INTERVALS_A_TABLE], names)
        for start in range(0, len(figures), _INTERVALS_A_TABLE)
    ]
    return Section(points[0].method, (*blocks, _pairs(before, points)))


def _name(point: SweepPoint) -> str:
    return settings_text(point.settings) or "unrepaired"


def _values(before: SweepPoint, points: Sequence[SweepPoint], figures: list[Key], names: Names) -> Table:
    settings = list(points[0].settings) or ["setting"]
    blank = [""] * (len(settings) - 1)
    named = [(["unrepaired", *blank], before)] + [
        ([setting_text(p.settings.get(name)) for name in settings], p) for p in points
    ]
    chance = ("chance", *blank, *(bare(before.figures[figure].chance, style(figure)) for figure in figures))
    rows = (
        (*setting, *(bare(point.figures[f].value, style(f)) if f in point.figures else None for f in figures))
        for setting, point in named
    )
    columns = (*settings, *(names.label(figure) for figure in figures))
    return Table(
        "Bias and cost at each setting", columns, (chance, *rows), "Intervals are in the HTML report's folded tables."
    )


def _intervals(before: SweepPoint, points: Sequence[SweepPoint], figures: list[Key], names: Names) -> Table:
    rows = tuple((_name(p), *(cell(p.figures.get(f), style(f)) for f in figures)) for p in (before, *points))
    heading = f"95% intervals of {listed(dict.fromkeys(title(figure) for figure in figures))}"
    return Table(heading, ("setting", *(names.label(figure) for figure in figures)), rows, detail=True)


def _pairs(before: SweepPoint, points: Sequence[SweepPoint]) -> Table:
    rows = tuple(
        (
            pair,
            _name(point),
            bare(d, "+.2f"),
            bare(point.pairs[pair], "+.2f"),
            bare(abs(d) - abs(point.pairs[pair]), "+.2f"),
        )
        for pair, d in before.pairs.items()
        for point in points
        if pair in point.pairs
    )
    columns = ("pair", "setting", "d unrepaired", "d", "fall in |d|")
    return Table("Each pair's d on unseen words", columns, rows, detail=True)


def swept(points: Sequence[SweepPoint]) -> list[str]:
    """The settings that tell points apart. Another, such as how many columns a fit did remove, follows from them."""
    names = list(points[0].settings)
    for name in reversed(names[1:]):
        rest = [other for other in names if other != name]
        if points[1:] and len({tuple(point.settings.get(other) for other in rest) for point in points}) == len(points):
            names = rest
    return names


def sweep_curves(before: SweepPoint, points: Sequence[SweepPoint], figures: list[Key], names: Names) -> list[Chart]:
    """Every figure along the setting that varies most; then, at its middle value, the first along any other."""
    places = {name: _places(points, name) for name in swept(points)}
    varied = sorted((name for name in places if places[name][1:]), key=lambda name: -len(places[name]))
    charted = [figure for figure in figures if all(figure in point.figures for point in points)]
    if not varied or not charted:
        return []
    main, *others = varied
    middle = [point for point in points if point.settings[main] == median_low(places[main])]
    return [
        *(_curve(before, points, figure, main, [name for name in places if name != main], names) for figure in charted),
        *(
            _curve(before, middle, charted[0], along, [name for name in places if name != along], names)
            for along in others
        ),
    ]


def _places(points: Sequence[SweepPoint], setting: str) -> list[float]:
    return sorted({x for point in points if isinstance(x := point.settings[setting], int | float)})


def _curve(
    before: SweepPoint, points: Sequence[SweepPoint], figure: Key, along: str, others: list[str], names: Names
) -> Chart:
    places = _places(points, along)
    drawn = []
    for point in points:
        x, estimate = point.settings[along], point.figures[figure]
        series = settings_text({name: point.settings[name] for name in others})
        if isinstance(x, int | float):
            spots = [x]
        else:  # such as no θ: a level line across the chart
            spots, series = [min(places), max(places)], ", ".join(filter(None, (series, f"{along} {setting_text(x)}")))
        label = series or point.method
        drawn += [charts.Point(spot, estimate.value, label, None, (estimate.low, estimate.high)) for spot in spots]
    drawn.sort(key=lambda spot: spot.x)
    start = before.figures[figure]
    chance = "" if start.chance is None else f"; chance is {digits(start.chance, style(figure))}"
    description = f"The dashed line is no repair{chance}. Upright lines are 95% intervals."
    y = charts.Axis(names.label(figure), ".1~%" if figure.is_rate else "~f", not figure.is_rate, start.value)
    return charts.curves(f"{names.label(figure)} by {along}", description, drawn, charts.Axis(along, zero=False), y)
