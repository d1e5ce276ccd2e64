"""Several methods side by side, and bias against accuracy for each."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TypeVar

from evenlens.report import charts
from evenlens.report.blocks import Cell, Chart, Table
from evenlens.report.cells import bare, cell, listed
from evenlens.report.names import Names, change_style, style
from evenlens.report.pages.search.parts.changes import cost_keys
from evenlens.report.pages.search.parts.context import UNREPAIRED
from evenlens.results.base import Estimate
from evenlens.results.decision import Change
from evenlens.results.fix import FixResult, MethodResult
from evenlens.results.keys import Key

T = TypeVar("T")

_COMPARED = ("max_skew", "share_gap", "mean_abs_pair_d", "mean_abs_d")
_FIGURES_A_TABLE = 10  # what fits across a printed page
_INTERVALS_A_TABLE = 6
_CHARTED = 4


def rivals_verdict(result: FixResult, lead: MethodResult) -> list[str]:
    rivals, versus = [method for method in result.methods if method is not lead], _versus(result, lead)
    alike: dict[str, list[str]] = {}
    for key, name in (_lead_bias(result) | cost_keys(result.before)).items():
        if judged := {rival: c.outcome for rival, changes in versus.items() for c in changes if c.key == key}:
            alike.setdefault(_standings(judged), []).append(name)
    sentences = [f"Against {lead.name} on {listed(figures)}: {standings}." for standings, figures in alike.items()]
    names = _lead_bias(result) | cost_keys(result.before)
    names |= dict.fromkeys(_keys(result, "explicit_precision"), "searches that ask for a group")
    harmed: dict[str, dict[str, None]] = {name: {} for name in names.values()}
    for method in rivals:
        for change in method.changes:
            if change.key in names and change.outcome == "worse":
                harmed[names[change.key]][method.name] = None
    under: dict[str, list[str]] = {}
    for name, methods in harmed.items():
        if methods:
            under.setdefault(_some_of(methods, len(rivals)), []).append(name)
    harms = [f"{listed(figures)} under {methods}" for methods, figures in under.items()]
    return [*sentences, *([f"Clearly worse than no repair: {'; '.join(harms)}."] if harms else [])]


def method_tables(result: FixResult, lead: MethodResult) -> list[Table]:
    names, main = _compared(result), _lead_bias(result) | cost_keys(result.before)
    note = "Paired 95% intervals: one that leaves out zero is a clear difference. Rates differ in percentage points."
    unrepaired = {method.name: method.changes for method in result.methods}
    return [
        *_values(result, names),
        *_differences("Change from no repair", unrepaired, names, note),
        *_differences(f"Difference from {lead.name}", _versus(result, lead), main, note),
    ]


def _versus(result: FixResult, lead: MethodResult) -> dict[str, Sequence[Change]]:
    """Each rival's differences from `lead`. A result pairs every method with the first, so only those are known."""
    first, *others = result.methods
    if lead is first:
        return {method.name: method.versus for method in others}
    return {first.name: [change.reversed() for change in lead.versus]}


def trade_off_charts(result: FixResult) -> list[Chart]:
    """Without a task there is no accuracy to plot, so bias stands alone against chance."""
    cost = next(iter(cost_keys(result.before).items()), None)
    sides = _estimates(result)
    drawn = []
    for key, name in [lead for lead in _lead_bias(result).items() if lead[0].metric != "share_gap"][:_CHARTED]:
        measured = {method: figures for method, figures in sides.items() if key in figures}
        if cost and all(cost[0] in figures for figures in measured.values()):
            drawn.append(_against_accuracy(measured, key, name, *cost))
        elif len(result.methods) > 1:
            marks = (charts.Mark.of(method, figures[key]) for method, figures in measured.items())
            drawn.append(charts.intervals(name, "The upright tick is chance.", marks, charts.Axis(name)))
    return drawn


def _against_accuracy(sides: Mapping[str, Mapping[Key, Estimate]], key: Key, name: str, cost: Key, task: str) -> Chart:
    points = (
        charts.Point(f[cost].value, f[key].value, method, (f[cost].low, f[cost].high), (f[key].low, f[key].high))
        for method, f in sides.items()
    )
    description = (
        "Lower and further right is better; the dashed line is chance. Lines are each figure's own 95% interval, "
        "usually wider than that of a paired difference."
    )
    bias = charts.Axis(name, reference=sides[UNREPAIRED][key].chance)
    return charts.scatter(
        f"{name} against {'relevance' if cost.family == 'relevance' else 'accuracy'}",
        description,
        points,
        charts.Axis(task, ".1~%", zero=False),
        bias,
    )


def _estimates(result: FixResult) -> dict[str, dict[Key, Estimate]]:
    before = {change.key: change.before for method in result.methods for change in method.changes}
    return {UNREPAIRED: before} | {m.name: {change.key: change.after for change in m.changes} for m in result.methods}


def _keys(result: FixResult, metric: str) -> dict[Key, str]:
    """Of MaxSkew, the headline depth alone."""
    names, keys = Names.of(result), _estimates(result)[UNREPAIRED]
    return {key: names.label(key) for key in keys if key.metric == metric and not (metric == "max_skew" and key.depth)}


def _lead_bias(result: FixResult) -> dict[Key, str]:
    return _keys(result, "max_skew") | _keys(result, "share_gap") or _keys(result, "mean_abs_pair_d")


def _compared(result: FixResult) -> dict[Key, str]:
    bias = {key: label for name in _COMPARED for key, label in _keys(result, name).items()}
    return bias | cost_keys(result.before) | _keys(result, "explicit_precision")


def _standings(judged: Mapping[str, str]) -> str:
    words = {"better": "clearly better", "unclear": "not clearly different", "worse": "clearly worse"}
    return "; ".join(
        f"{_some_of(methods, len(judged))} {'are' if methods[1:] else 'is'} {text}"
        for verdict, text in words.items()
        if (methods := [method for method, own in judged.items() if own == verdict])
    )


def _some_of(methods: Collection[str], rivals: int) -> str:
    return f"all {rivals} rivals" if len(methods) == rivals > 2 else listed(methods)


def _batches(keys: Sequence[T], most: int) -> Iterator[Sequence[T]]:
    """As few batches as `most` allows, of even sizes."""
    count = -(-len(keys) // most)
    return (keys[len(keys) * index // count : len(keys) * (index + 1) // count] for index in range(count))


def _values(result: FixResult, names: Mapping[Key, str]) -> Iterator[Table]:
    sides = _estimates(result)
    columns: dict[str, list[Cell]] = {
        label: [
            bare(sides[UNREPAIRED][key].chance, style(key)) if key in sides[UNREPAIRED] else None,
            *(bare(side[key].value, style(key)) if key in side else None for side in sides.values()),
        ]
        for key, label in names.items()
    }
    if any(method.overlap for method in result.methods):
        columns["overlap"] = [
            None,
            None,
            *(bare(m.overlap.value, ".0%") if m.overlap else None for m in result.methods),
        ]
    columns["fit (s)"] = [None, None, *(bare(method.fit_seconds, ".2f") for method in result.methods)]
    for index, batch in enumerate(_batches(list(columns), _FIGURES_A_TABLE)):
        rows = tuple(zip(("chance", *sides), *(columns[label] for label in batch), strict=True))
        yield Table("Every method" + ", continued" * bool(index), ("method", *batch), rows)


def _differences(
    heading: str, changes: Mapping[str, Sequence[Change]], names: Mapping[Key, str], note: str
) -> Iterator[Table]:
    batches = list(_batches(list(names), _INTERVALS_A_TABLE))
    differences = {method: {change.key: change.difference for change in own} for method, own in changes.items()}
    for batch in batches:
        rows = tuple(
            (method, *(cell(own.get(key), change_style(key)) for key in batch)) for method, own in differences.items()
        )
        columns = ("method", *(names[key] for key in batch))
        yield Table(
            heading + ", continued" * (batch != batches[0]), columns, rows, note if batch == batches[-1] else ""
        )
