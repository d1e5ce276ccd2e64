"""A sweep's figures as curves along its settings."""

from collections.abc import Sequence
from statistics import median_low

from evenlens.report import charts
from evenlens.report.blocks import Chart
from evenlens.report.cells import digits
from evenlens.report.names import Names, setting_text, settings_text, style
from evenlens.results.fix import SweepPoint
from evenlens.results.keys import Key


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
