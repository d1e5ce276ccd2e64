"""The page of two results side by side."""

from collections.abc import Sequence

from evenlens.report import charts
from evenlens.report.blocks import Chart, Document, Section, Table, page
from evenlens.report.cells import bare, between, counted, listed, said
from evenlens.report.names import Names
from evenlens.results.base import Estimate
from evenlens.results.compare import Compared, CompareResult
from evenlens.results.keys import leaves_out_zero

_NAMED, _CHARTED = 4, 12
_YARDSTICK = ("data", "words", "template", "split", "lang", "settings")
_MEASURED_BY = {"settings.target": "targets", "words.queries": "queries", "words.judgments": "judgments"}
_STANDINGS = {  # for bias and for cost: whether any figure is clearly better, and whether any is clearly worse
    False: {
        (True, False): "fairer",
        (False, True): "less fair",
        (True, True): "fairer by some figures but less fair by others",
        (False, False): "not clearly more or less fair",
    },
    True: {
        (True, False): "more accurate",
        (False, True): "less accurate",
        (True, True): "more accurate by some figures but less by others",
        (False, False): "not clearly more or less accurate",
    },
}
_LIMITS = (
    "Which single difference is real: each interval is 95% on its own, so among many figures some will leave out "
    "zero by chance.",
)


@page.register
def _compare(result: CompareResult) -> Document:
    shared = [figure for figure in result.figures if figure.difference is not None]
    signatures = tuple((difference.field, difference.first, difference.second) for difference in result.differences)
    sections = (
        Section("Figures", (*_charts(shared), _differences(shared), _own_intervals(result.figures))),
        Section(
            "What differs in the signatures",
            (Table("What differs in the signatures", ("field", "first", "second"), signatures),),
        ),
    )
    verdict = (*_overall(result, shared), *_findings(shared), _pairing(shared), _signatures(result), *_unshared(result))
    subtitle = "first: {} · second: {}".format(*result.names)
    return Document("Two results compared", verdict, sections, _LIMITS, subtitle)


def _is_clear(figure: Compared) -> bool:
    return figure.difference_interval is not None and leaves_out_zero(*figure.difference_interval)


def _overall(result: CompareResult, shared: Sequence[Compared]) -> list[str]:
    """One answer, by the rule that `fix` uses: a figure is better or worse where its interval leaves out zero."""
    if unlike := [_MEASURED_BY[one.field] for one in result.differences if one.field in _MEASURED_BY]:
        return [f"No overall verdict: the two were measured with different {listed(unlike)}."]
    telling = [figure for figure in shared if figure.key.is_cost or figure.key.is_unfairness]
    unproven = [figure.key for figure in telling if figure.key in result.ungated]
    caveat = [f"The verdict leaves out figures such as {key}: {result.ungated[key]}" for key in unproven[:1]]
    sides: dict[bool, set[str]] = {}
    for figure in telling:
        if figure.difference_interval and figure.key not in unproven:
            outcome = figure.key.judge(Estimate(figure.difference or 0, *figure.difference_interval))
            sides.setdefault(figure.key.is_cost, set()).add(outcome)
    told = [_STANDINGS[cost]["better" in seen, "worse" in seen] for cost, seen in sorted(sides.items())]
    return [*([f"Overall: the second is {', and '.join(told)}."] if told else []), *caveat]


def _findings(shared: Sequence[Compared]) -> list[str]:
    if not any(figure.difference for figure in shared):
        return [f"No figure differs: all {len(shared):,} that both results have are equal."]
    tested = [figure for figure in shared if figure.difference_interval]
    clear = sorted(filter(_is_clear, tested), key=lambda figure: figure.key.rank)
    sentences = [f"Clear differences: {len(clear):,} of the {counted(len(tested), 'figure')} with an interval."]
    for word, sign in (("higher", 1), ("lower", -1)):
        moved = [
            f"{figure.key} ({said(difference)})"
            for figure in clear
            if (difference := between(figure.difference, figure.difference_interval, "+.3f"))
            and difference.value * sign > 0
        ]
        more = [f"{len(moved) - _NAMED} more"] if moved[_NAMED:] else []
        sentences += [f"The second is {word} on {listed(moved[:_NAMED] + more)}."] if moved else []
    return sentences if tested else []


def _pairing(shared: Sequence[Compared]) -> str:
    tested = [figure for figure in shared if figure.difference_interval]
    paired = sum(figure.paired for figure in tested)
    if not tested:
        return "No difference has an interval, since the results keep no draws for these figures: any may be noise."
    if paired == len(tested):
        return "Both were measured on the same data, so the 95% intervals of the differences are paired."
    return (
        f"{f'Only {paired:,} of the' if paired else 'None of the'} {counted(len(tested), 'interval')} could be paired, "
        "which needs the same data and seed. Unpaired ones treat the results as independent, and are wider."
    )


def _signatures(result: CompareResult) -> str:
    fields = list(dict.fromkeys(difference.field.partition(".")[0] for difference in result.differences))
    if not fields:
        return "The signatures are the same."
    caution = " A difference may come from what was measured, not from the model."
    return f"The signatures differ in {listed(fields)}." + caution * any(field in _YARDSTICK for field in fields)


def _unshared(result: CompareResult) -> list[str]:
    only = {
        "first": [figure.key for figure in result.figures if figure.second is None],
        "second": [figure.key for figure in result.figures if figure.first is None],
    }
    return [
        f"Only the {side} has {listed(keys[:_NAMED] + ([f'{len(keys) - _NAMED} more'] if keys[_NAMED:] else []))}."
        for side, keys in only.items()
        if keys
    ]


def _differences(shared: Sequence[Compared]) -> Table:
    mixed = len({figure.paired for figure in shared if figure.difference_interval}) > 1
    rows = tuple(
        (
            *(figure.key, bare(figure.first), bare(figure.second)),
            between(figure.difference, figure.difference_interval, "+.3f"),
            _yes(figure, _is_clear(figure)),
            *([_yes(figure, figure.paired)] if mixed else []),
        )
        for figure in shared
    )
    columns = ("key", "first", "second", "second - first", "clear", *(["paired"] if mixed else []))
    note = "Rates are fractions. A difference is clear where its 95% interval leaves out zero."
    return Table("Figures", columns, rows, note)


def _yes(figure: Compared, answer: bool) -> str:
    return ("yes" if answer else "no") if figure.difference_interval else ""


def _own_intervals(figures: Sequence[Compared]) -> Table:
    rows = tuple((f.key, between(f.first, f.first_interval), between(f.second, f.second_interval)) for f in figures)
    return Table("Each result's own intervals", ("key", "first", "second"), rows, detail=True)


def _charts(shared: Sequence[Compared]) -> list[Chart]:
    """Bias and rates have scales of their own."""
    families: dict[str, list[charts.Mark]] = {}
    for figure in sorted(shared, key=lambda figure: figure.key.rank):
        key = figure.key
        if figure.difference is not None and figure.difference_interval and key.metric != "excess_max_skew":
            title = "Bias" if key.family == "bias" else "Accuracy" if key.is_rate else "Figures"
            families.setdefault(title, []).append(
                charts.Mark(Names().label(key), figure.difference, figure.difference_interval)
            )
    description = "Right of zero, the second result is higher. Lines are 95% intervals."
    axis = charts.Axis("second - first", reference=0)
    return [charts.intervals(title, description, marks[:_CHARTED], axis) for title, marks in families.items()]
