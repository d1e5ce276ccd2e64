"""What the recommended repair would change, for a reader new to the measures: a chart, the losses, and pictures."""

from collections.abc import Iterator

from evenlens.report import charts
from evenlens.report.blocks import Block, Chart, Gallery, Section, Table
from evenlens.report.cells import POINTS, bare
from evenlens.report.names import Names, plainly
from evenlens.report.pages.search.parts.changes import task_keys
from evenlens.report.pages.search.parts.context import UNREPAIRED
from evenlens.report.pages.search.parts.skew import gallery
from evenlens.results.audit import FIRST_PAGE, Example
from evenlens.results.fix import FixResult, MethodResult
from evenlens.results.keys import Key

_WORST, _CHARTED = 5, 2


def evidence_section(result: FixResult, method: MethodResult) -> Section:
    blocks: tuple[Block, ...] = (*trade_offs(result), _worst(result, method), *_galleries(result, method))
    return Section(f"What {method.name} would change", blocks, detail=True)


def trade_offs(result: FixResult) -> Iterator[Chart]:
    """Fairness against the most telling cost that was measured, along each method's strengths."""
    swept, names = [method for method in result.methods if method.strengths], Names.of(result)
    before = {change.key: change.before for method in swept for change in method.changes}
    costs = (Key.of("ndcg_at_20"), Key.of("people_recall5"), *task_keys(result.before))
    if (cost := next((key for key in costs if key in before), None)) is None:
        return
    what, more = ("relevance", "relevant") if cost.family == "relevance" else ("accuracy", "accurate")
    for gap in [key for key in before if (key.metric, key.depth) == ("share_gap", FIRST_PAGE)][:_CHARTED]:
        start = before[cost].value, before[gap].value * 100
        points = [charts.Point(*start, UNREPAIRED)]
        for method in swept:
            points.append(charts.Point(*start, method.name))
            points += [
                charts.Point(figures[cost].value, figures[gap].value * 100, method.name, label=f"{strength:g}{star}")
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
        luck = (before[gap].chance or 0) * 100
        unfair = charts.Axis("first page's distance from a fair mix (points)", reference=luck)
        title = f"Fairness by {names.attribute(gap.subject)} against {what}"
        yield charts.curves(title, description, points, charts.Axis(plainly(cost), ".1~%", zero=False), unfair)


def pictured(result: FixResult, method: MethodResult) -> list[Example]:
    """Of the most skewed searches, the one that changed most; and the one that lost most relevance."""
    after = {(example.attribute, example.query): example for example in method.after.examples}
    loss = {query: change for change, query, _, _ in _relevance_moves(result, method)}

    def kept(example: Example) -> int:
        return len({hit.id for hit in example.hits} & {hit.id for hit in after[example.attribute, example.query].hits})

    examples = [example for example in result.before.examples if (example.attribute, example.query) in after]
    skewed = sorted((example for example in examples if example.attribute), key=kept)
    harmed = sorted((e for e in examples if not e.attribute and loss.get(e.query, 0) < 0), key=lambda e: loss[e.query])
    return list({example.query: example for example in (*skewed[:1], *harmed[:1])}.values())


def _galleries(result: FixResult, method: MethodResult) -> Iterator[Gallery]:
    after = {(example.attribute, example.query): example for example in method.after.examples}
    for example in pictured(result, method):
        why = "was among the most skewed" if example.attribute else "lost most relevance"
        sides = {"before": example.hits, f"after {method.name}": after[example.attribute, example.query].hits}
        yield from gallery(f'"{example.query}" {why}', sides, result.thumbnails)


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
