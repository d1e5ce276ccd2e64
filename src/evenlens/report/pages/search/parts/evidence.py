"""What the recommended repair would change, for a reader new to the measures: a chart, the losses, and pictures."""

from collections.abc import Iterator, Sequence

from evenlens.report import charts
from evenlens.report.blocks import Block, Chart, Gallery, Section, Table
from evenlens.report.cells import POINTS, bare, cell
from evenlens.report.names import Names, change_style, plainly
from evenlens.report.pages.search.parts.changes import cost_keys, task_keys
from evenlens.report.pages.search.parts.context import UNREPAIRED
from evenlens.report.pages.search.parts.skew import gallery, pictures
from evenlens.results.audit import FIRST_PAGE, Example, Hit
from evenlens.results.fix import FixResult, MethodResult
from evenlens.results.keys import Key

_WORST, _SWAPPED, _CHARTED = 5, 3, 2
_GAP = "share_gap", FIRST_PAGE


def evidence_section(result: FixResult, method: MethodResult) -> Section:
    tables = _steps(result, method), _worst(result, method)
    blocks: tuple[Block, ...] = (*trade_offs(result), *tables, *_galleries(result, method), *_swaps(result, method))
    return Section(f"What {method.name} would change", blocks, detail=True)


def trade_offs(result: FixResult) -> Iterator[Chart]:
    """Fairness against the most telling cost that was measured, along each method's strengths."""
    swept, names = [method for method in result.methods if method.strengths], Names.of(result)
    before = {change.key: change.before for method in swept for change in method.changes}
    costs = (Key.of("ndcg_at_20"), Key.of("people_recall5"), *task_keys(result.before))
    if (cost := next((key for key in costs if key in before), None)) is None:
        return
    what, more = ("relevance", "relevant") if cost.family == "relevance" else ("accuracy", "accurate")
    for gap in [key for key in before if (key.metric, key.depth) == _GAP][:_CHARTED]:
        start = before[cost].value, before[gap].value
        points = [charts.Point(*start, UNREPAIRED)]
        for method in swept:
            points.append(charts.Point(*start, method.name))
            points += [
                charts.Point(figures[cost].value, figures[gap].value, method.name, label=f"{strength:g}{star}")
                for step in method.strengths
                for figures, strength in [(step.figures, step.settings["strength"])]
                for star in [" ★" * (method is result.recommended and strength == method.settings["strength"])]
                if gap in figures
            ]
        points.append(points[0])  # drawn again, over the lines that start there
        description = (
            "Each line starts at no repair. Points are labelled with their strength, and the one judged has a star. "
            f"Lower is fairer, and further right is more {more}. The dashed line is what luck alone gives."
        )
        unfair = charts.Axis("the first page's gap from a fair mix", ".1~%", zero=False, reference=before[gap].chance)
        title = f"Fairness by {names.attribute(gap.subject)} against {what}"
        yield charts.curves(title, description, points, charts.Axis(plainly(cost), ".1~%", zero=False), unfair)


def pictured(result: FixResult, method: MethodResult) -> list[Example]:
    """Of the most skewed searches, the one that changed most."""
    skewed = [(old, len(_without(new.hits, old.hits))) for old, new in _examples(result, method) if old.attribute]
    return [example for example, _ in sorted(skewed, key=lambda pair: -pair[1])[:1]]


def _examples(result: FixResult, method: MethodResult) -> list[tuple[Example, Example]]:
    after = {(example.attribute, example.query): example for example in method.after.examples}
    return [(one, after[key]) for one in result.before.examples if (key := (one.attribute, one.query)) in after]


def _without(hits: Sequence[Hit], others: Sequence[Hit]) -> list[Hit]:
    return [hit for hit in hits if hit.id not in {other.id for other in others}]


def _galleries(result: FixResult, method: MethodResult) -> Iterator[Gallery]:
    for old, new in _examples(result, method):
        if old in pictured(result, method):
            sides = {"before": old.hits, f"after {method.name}": new.hits}
            yield from gallery(f'"{old.query}" was among the most skewed', sides, result.thumbnails)


def _swaps(result: FixResult, method: MethodResult) -> Iterator[Gallery | Table]:
    """What entered and what left the first page of the searches that lost most: as pictures, or else by name."""
    moves = {query: change for change, query, _, _ in _relevance_moves(result, method)}
    harmed = [
        (old, new)
        for old, new in _examples(result, method)
        if not old.attribute and (moves.get(old.query, 0) < 0 if moves else method.candidates)
    ]
    rows = []
    for old, new in sorted(harmed, key=lambda pair: moves.get(pair[0].query, 0))[:_SWAPPED]:
        sides = {"entered": _without(new.hits, old.hits), "left": _without(old.hits, new.hits)}
        lost = f"{-100 * moves[old.query]:.0f} points of relevance" if moves else "most by the engine's ranks"
        if any(hit.id in result.thumbnails for hits in sides.values() for hit in hits):
            strips = tuple((side, pictures(hits, result.thumbnails)) for side, hits in sides.items())
            yield Gallery(f'"{old.query}" lost {lost}: what entered and left the first page', strips)
        else:
            rows.append((old.query, lost, *(", ".join(hit.id for hit in hits) for hits in sides.values())))
    yield Table("What entered and left the first page", ("search", "lost", "entered", "left"), tuple(rows))


def _steps(result: FixResult, method: MethodResult) -> Table:
    """A re-ranker's changes, split between its relevance steps and its fairness step."""
    parts = (method.without_fairness.changes if method.without_fairness else (), method.fairness_step, method.changes)
    changes = [{change.key: change.difference for change in part} for part in parts]
    gaps = {key: Names.of(result).label(key) for key in changes[1] if (key.metric, key.depth) == _GAP}
    rows = tuple(
        (name, *(cell(part[key], change_style(key)) for part in changes))
        for key, name in (gaps | cost_keys(result.before)).items()
        if all(key in part for part in changes)
    )
    columns = ("figure", "relevance steps alone", "the fairness step, after them", "together")
    return Table("Where the change comes from", columns, rows, "Changes with paired 95% intervals; rates in points.")


def _relevance_moves(result: FixResult, method: MethodResult) -> list[tuple[float, str, float, float]]:
    pairs = zip(result.before.judged, method.after.judged, strict=True)
    return sorted((b.ndcg_at_20 - a.ndcg_at_20, a.query, a.ndcg_at_20, b.ndcg_at_20) for a, b in pairs)


def _worst(result: FixResult, method: MethodResult) -> Table:
    title = f"The searches that lost most under {method.name}"
    if result.before.judged:
        moves = _relevance_moves(result, method)
        rows = tuple((query, bare(a, ".0%"), bare(b, ".0%"), bare(d, POINTS)) for d, query, a, b in moves if d < 0)
        note = "Relevance of the first page (nDCG@20): 100% is the best possible order of the relevant pictures."
        return Table(title, ("search", "relevance before", "after", "points"), rows[:_WORST], note)
    start, names = {(query.attribute, query.query): query for query in result.before.queries}, Names.of(result)
    risen = sorted(
        (start[key].max_skew - query.max_skew, *key, query.favoured, query.shares[query.favoured])
        for query in method.after.queries
        if (key := (query.attribute, query.query)) in start and query.max_skew > start[key].max_skew
    )
    worse = tuple(
        (query, f"{names.attribute(by)}: {group}", bare(start[by, query].shares[group], ".0%"), bare(share, ".0%"))
        for _, by, query, group, share in risen[:_WORST]
    )
    note = "By fairness, since no search was judged for relevance. A few will move this way by luck."
    return Table(title, ("search", "favoured group", "its share before", "after"), worse, note)
