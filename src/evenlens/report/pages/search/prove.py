"""The page of a proof: the decision, and then what the repair changed."""

from evenlens.report.blocks import Document, Section, Table, Text, page
from evenlens.report.cells import bare, counted
from evenlens.report.pages.search.decision import decision_section
from evenlens.report.pages.search.parts.skew import gallery
from evenlens.results.prove import ProveResult

_INTERVALS = (
    "The 95% intervals hold at all batches at once, so it is sound to stop at the first decision. The gain's covers "
    "the log's searches and the collection's shares, and the price's also searches like them."
)
_LIMITS = (
    "The figures hold for this collection and for traffic like this log's, on the first page alone.",
    "They are as good as the answers. Wrong answers make both the gain and the price look smaller than they are.",
    "Each repair that you try is one more chance of a lucky result. After several, prove the last with a new --seed.",
)


@page.register
def _prove(result: ProveResult) -> Document:
    advice = result.recommendation
    galleries = (
        block
        for pair in result.examples
        for sides in [{"before": pair.before, f"after {advice.method}": pair.after}]
        for block in gallery(f'"{pair.query}" {pair.why}', sides, result.thumbnails)
    )
    changed = Section(f"What {advice.method} changed", (*galleries, _searches(result)), detail=True)
    size = f"{counted(result.answered, 'answered row')}, {counted(len(result.searches), 'search', 'searches')}"
    subtitle = " · ".join(filter(None, (result.date, result.signature.model, result.source, size)))
    sure = Section("How sure this is", (Text(_INTERVALS),) if result.changes else ())
    limits = _LIMITS if result.changes else ()
    return Document(
        f"Proof of {advice.method}", (), (sure, changed), limits, subtitle, opening=(decision_section(advice),)
    )


def _searches(result: ProveResult) -> Table:
    rows = tuple(
        (one.query, one.relevant_entered - one.relevant_left, one.entered, bare(one.weight, ".1%"))
        for one in sorted(result.searches, key=lambda one: one.relevant_entered - one.relevant_left)
    )
    columns = ("search", "relevant results gained", "new results", "weight")
    note = "Worst first. The weight is the share of the traffic that a search stands for."
    return Table("The answered searches", columns, rows, note)
