"""The first screen of `fix` and `prove`: one repair, one decision, its gain and its price."""

from collections.abc import Iterable

from evenlens.report.blocks import Block, Cell, Command, Section, Table, Text
from evenlens.report.cells import POINTS, bare, cell
from evenlens.report.names import plainly
from evenlens.report.reasons import telling_figures
from evenlens.results.decision import Change, Evidence, Fairness, Recommendation

_OLDER_RULE = "An earlier version decided this, by a rule that asked for less evidence. Run fix again before you ship."
_DECISIONS = {"ship": "Ship {}", "dont_ship": "Don't ship {}", "unknown": "Can't tell yet for {}"}


def decision_section(advice: Recommendation, remarks: Iterable[str] = ()) -> Section:
    """`remarks` follow the reasons."""
    name = advice.method or "these repairs"
    name += "" if advice.strength is None else f" at strength {advice.strength:g}"
    blocks: tuple[Block, ...] = (
        *([Text(f"{advice.method} {advice.description}.")] if advice.description else []),
        *map(Text, (*advice.reasons, *remarks)),
        *([_gain_and_price(advice.evidence)] if advice.evidence else []),
        *([Text(_OLDER_RULE)] if advice.decision == "ship" and not advice.evidence else []),
        Command("Next:", advice.next),
    )
    return Section(f"Recommendation: {_DECISIONS[advice.decision].format(name)}", blocks)


def _gain_and_price(evidence: Evidence) -> Table:
    """Each attribute's deciding figure, the first page's relevance, and the largest other cost if it is a clear one."""
    relevance = [change for change in evidence.relevance if change.key.metric != "map"]
    others = [cost for cost in evidence.other_costs if cost.key.family != "relevance" and cost.outcome == "worse"]
    costs = [*relevance, *sorted(others, key=lambda cost: cost.difference.value)[:1]]
    rows = (
        *(_gain(one) for one in telling_figures(evidence) if not one.uninformative),
        *((f"Price: {plainly(cost.key)}", *_figures(cost, ".1%", POINTS)) for cost in costs),
    )
    note = "Rates change in percentage points. A change is clear where its 95% interval, in brackets, leaves out zero."
    return Table("Gain and price", ("figure", "before", "after", "change", "outcome"), rows, note)


def _gain(one: Fairness) -> tuple[Cell, ...]:
    by = f"by {one.change.key.subject}{' (estimated)' * one.estimated}"
    if one.change.key.metric == "share_gap":
        return f"Gain: the first page's gap {by}", *_figures(one.change, ".1%", POINTS)
    return f"Gain: MaxSkew@{one.k} {by}", *_figures(one.change, ".3f", "+.3f")


def _figures(change: Change, style: str, change_style: str) -> tuple[Cell, ...]:
    sides = bare(change.before.value, style), bare(change.after.value, style)
    return *sides, cell(change.difference, change_style), change.outcome
