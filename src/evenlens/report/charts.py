"""The few kinds of chart that pages use, as Vega-Lite specifications.

Users' text enters a chart as data or as a title, never as a field name or an expression. Series differ in shape as
well as in colour.
"""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Self

from evenlens.report.blocks import Chart
from evenlens.report.cells import plain
from evenlens.results.base import Estimate, Interval

Spec = dict[str, Any]
DAYS = "%b %-d"  # the style of an axis whose values come from `day`

# Grey for the first series, which is usually the baseline, then Okabe and Ito's colours.
_COLOURS = ("#4d5560", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b07d00", "#3f9fd8", "#000000", "#7b4fb5")
_SHAPES = (
    *("circle", "square", "triangle-up", "diamond", "cross", "triangle-down", "triangle-right", "triangle-left"),
    "M0,-1.4L.4,-.5L1.4,-.5L.6,.2L.9,1.2L0,.6L-.9,1.2L-.6,.2L-1.4,-.5L-.4,-.5Z",  # a star
    "M-1,-1L1,-1L-1,1L1,1Z",  # an hourglass
    "M-1,-1L-1,1L1,-1L1,1Z",  # a bow tie
    "M-1.3,-.4h2.6v.8h-2.6Z",  # a dash
)
_CHANCE = "#d3d8de"
_LEGEND_LETTERS = 44
_SHORTEST = 170  # a chart of few rows spreads them towards this height
_FEW_POINTS = 60
_LEAST_RATE_SPAN = 0.05
_RANK_DIGITS = 4
_UNRANKED = f"split(slice(datum.label, {_RANK_DIGITS}), '\\n')"


@dataclass(frozen=True)
class Mark:
    """A value on the row named `label`. `chance` is drawn as a band if it is an interval, else as a tick."""

    label: str
    value: float
    interval: Interval | None = None
    series: str = ""
    chance: float | Interval | None = None

    @classmethod
    def of(cls, label: str, estimate: Estimate, series: str = "", band: Interval | None = None) -> Self:
        return cls(label, estimate.value, (estimate.low, estimate.high), series, band or estimate.chance)


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    series: str = ""
    x_interval: Interval | None = None
    y_interval: Interval | None = None
    label: str | None = None


@dataclass(frozen=True)
class Axis:
    """`style` is a d3 format such as ".0%". `reference` draws a dashed line, for chance or a baseline."""

    title: str
    style: str = "~f"
    zero: bool = True
    reference: float | None = None
    domain: Interval | None = None


def day(iso: str) -> float:
    """An ISO 8601 date as a value on an axis of DAYS."""
    return (date.fromisoformat(iso) - date(1970, 1, 1)).days * 86_400_000


def intervals(title: str, description: str, marks: Iterable[Mark], axis: Axis) -> Chart:
    """Points with their intervals, one row a label in the order given, over what chance would give."""
    kept = tuple(marks)
    return Chart(title, description, lambda: _rows(kept, axis, with_bars=False))


def bars(title: str, description: str, marks: Iterable[Mark], axis: Axis) -> Chart:
    """As `intervals`, with a bar from zero to each point."""
    kept = tuple(marks)
    return Chart(title, description, lambda: _rows(kept, axis, with_bars=True))


def scatter(title: str, description: str, points: Iterable[Point], x: Axis, y: Axis) -> Chart:
    kept = tuple(points)
    return Chart(title, description, lambda: _plane(kept, x, y, joined=False))


def curves(title: str, description: str, points: Iterable[Point], x: Axis, y: Axis) -> Chart:
    """As `scatter`, with each series' points joined by a line, in the order given."""
    kept = tuple(points)
    return Chart(title, description, lambda: _plane(kept, x, y, joined=True))


def _rows(marks: Sequence[Mark], axis: Axis, with_bars: bool) -> Spec:
    labels, series = _ranked(m.label for m in marks), _ranked(m.series for m in marks)
    rows = [
        {"label": labels[m.label], "series": series[m.series], "x": m.value}
        | _bounds("x", m.interval)
        | (_bounds("chance", m.chance) if isinstance(m.chance, tuple) else {"chance": m.chance})
        for m in marks
    ]
    side_by_side = len({(m.label, m.series) for m in marks}) > len(labels)
    lanes = len(series) if side_by_side else 1
    lines = max((label.count("\n") + 1 for label in labels.values()), default=1)
    place: Spec = {"y": {"field": "label", "type": "ordinal", "title": None, "axis": _LABEL_AXIS}}
    if side_by_side:
        place["yOffset"] = {"field": "series", "type": "ordinal"}
    colour, shape = _look(series)
    band, tick = {"type": "bar", "color": _CHANCE}, {"type": "tick", "color": "#1b1f24", "thickness": 1.5}
    layers = [
        _layer(band, place | _span("x", "chance", axis)),
        *_reference("x", axis),
        *([_layer(_BAR, place | colour | {"x": _along("x", axis)})] if with_bars else []),
        _layer(tick, place | {"x": _along("chance", axis)}),
        _layer({"type": "rule", "strokeWidth": 1.5}, place | colour | _span("x", "x", axis)),
        _layer(_POINT, place | colour | shape | {"x": _along("x", axis)}),
    ]
    step = max(11 * lanes + 7, 13 * lines + 5, min(_SHORTEST // max(len(labels), 1), 16 * lanes + 20))
    return _spec(rows, layers, step * len(labels))


def _plane(points: Sequence[Point], x: Axis, y: Axis, joined: bool) -> Spec:
    series = _ranked(p.series for p in points)
    rows = [
        {"series": series[p.series], "step": step, "x": p.x, "y": p.y, "note": p.label}
        | _bounds("x", p.x_interval)
        | _bounds("y", p.y_interval)
        for step, p in enumerate(points)
    ]
    x = _widened(x, [end for p in points for end in (p.x, *(p.x_interval or ()))])
    y = _widened(y, [end for p in points for end in (p.y, *(p.y_interval or ()))])
    colour, shape = _look(series)
    place = {"x": _along("x", x), "y": _along("y", y)} | colour
    whisker = {"type": "rule", "opacity": 0.55}
    layers = [
        *_reference("x", x),
        *_reference("y", y),
        _layer(whisker, place | _span("x", "x", x)),
        _layer(whisker, place | _span("y", "y", y)),
        *([_layer({"type": "line", "strokeWidth": 1.5}, place | {"order": {"field": "step"}})] if joined else []),
        _layer(_POINT | {"size": 70 if len(points) <= _FEW_POINTS else 18}, place | shape),
        *([_layer(_NOTE, place | {"text": {"field": "note"}}) | _NOTED] if any(p.label for p in points) else []),
    ]
    return _spec(rows, layers, 220)


def _widened(axis: Axis, values: Sequence[float]) -> Axis:
    """An axis of rates spans a few points at least, so that noise looks like no trend and no tick is repeated."""
    values = [*values, *([] if axis.reference is None else [axis.reference]), *[0] * axis.zero]
    if not axis.style.endswith("%") or not values or max(values) - min(values) >= _LEAST_RATE_SPAN:
        return axis
    low = min(max((min(values) + max(values) - _LEAST_RATE_SPAN) / 2, 0), 1 - _LEAST_RATE_SPAN)
    return replace(axis, domain=(low, low + _LEAST_RATE_SPAN))


def _spec(rows: Sequence[Spec], layers: Sequence[Spec], height: int) -> Spec:
    """Layers with nothing to draw are left out, since compiling them takes most of a chart's time."""
    filled = {"at"} | {field for row in rows for field, value in row.items() if value is not None}
    drawn = [layer for layer in layers if all(channel["field"] in filled for channel in layer["encoding"].values())]
    return {"data": {"values": rows}, "layer": drawn or layers, "height": height}


_BAR = {"type": "bar", "opacity": 0.35, "size": 9}
_POINT = {"type": "point", "filled": True, "opacity": 1, "size": 48}
_NOTE = {"type": "text", "align": "left", "dx": 6, "dy": 8, "fontSize": 10}
_NOTED = {"transform": [{"filter": "isValid(datum.note)"}]}
_CALENDAR = {
    "type": "temporal",
    "scale": {"type": "utc", "padding": 8},
    "axis": {"format": DAYS, "tickCount": 5, "tickMinStep": 86_400_000},
}
_LABEL_AXIS = {
    "labelExpr": _UNRANKED,
    "labelLimit": 170,
    "labelLineHeight": 12,
    "labelOffset": {"expr": f"-6 * (length({_UNRANKED}) - 1)"},
    "ticks": False,
    "domain": False,
    "labelPadding": 6,
}


def _ranked(names: Iterable[str]) -> dict[str, str]:
    """Each name behind its rank, which keeps the order, and keeps apart names that are shortened alike."""
    wrapped = {name: textwrap.wrap(plain(name), 26, max_lines=2, placeholder="…") for name in names}
    return {name: f"{rank:0{_RANK_DIGITS}}" + "\n".join(lines) for rank, (name, lines) in enumerate(wrapped.items())}


def _look(series: dict[str, str]) -> tuple[Spec, Spec]:
    """The colour and shape channels. The shapes' legend takes the colours, so that there is one legend."""
    legend = {
        "title": None,
        "labelExpr": f"join({_UNRANKED}, ' ')",
        "columns": max(_LEGEND_LETTERS // (max(map(len, series), default=0) + 4), 1),
        "symbolStrokeWidth": 0,
        "symbolFillColor": {"expr": "scale('color', datum.value)"},
    }
    channel = {"field": "series", "type": "nominal"}
    colour = channel | {"legend": None, "scale": {"range": _COLOURS if len(series) > 1 else _COLOURS[1:]}}
    shape = channel | {"legend": legend if len(series) > 1 else None, "scale": {"range": _SHAPES}}
    return {"color": colour}, {"shape": shape}


def _layer(mark: Spec, encoding: Spec) -> Spec:
    return {"mark": mark, "encoding": encoding}


def _bounds(field: str, interval: Interval | None) -> Spec:
    return {f"{field}_low": interval[0], f"{field}_high": interval[1]} if interval else {}


def _along(field: str, axis: Axis) -> Spec:
    along = {
        "field": field,
        "type": "quantitative",
        "stack": None,
        "title": textwrap.wrap(plain(axis.title), 40),
        "axis": {"format": axis.style, "tickCount": 5},
        "scale": {"zero": axis.zero, "padding": 14, "nice": False} | ({"domain": axis.domain} if axis.domain else {}),
    }
    return along | _CALENDAR if axis.style == DAYS else along


def _span(channel: str, field: str, axis: Axis) -> Spec:
    return {channel: _along(f"{field}_low", axis), f"{channel}2": {"field": f"{field}_high"}}


def _reference(channel: str, axis: Axis) -> list[Spec]:
    if axis.reference is None:
        return []
    line = _layer({"type": "rule", "strokeDash": [4, 3], "color": "#59616b"}, {channel: _along("at", axis)})
    return [line | {"data": {"values": [{"at": axis.reference}]}}]
