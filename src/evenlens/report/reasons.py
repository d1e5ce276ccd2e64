"""What a repair gained and what it cost, in sentences that need no statistics to read."""

import math
from collections.abc import Sequence

from evenlens.report.cells import listed
from evenlens.report.names import plainly
from evenlens.results.decision import (
    FEWEST_CHANGED,
    TELLING,
    WORTH_HAVING,
    Assessment,
    Change,
    Evidence,
    Fairness,
    Obstacle,
)
from evenlens.results.fix import MethodResult
from evenlens.results.keys import Key

_FAIR = {"pool": "the whole collection's", "uniform": "an even one", "relevant": "that of the relevant pictures"}
_NO_GAIN: dict[Obstacle | None, str] = {
    "no queries": "No search could be measured. It takes searches that don't ask for a group.",
    "no skew": "Search is no more skewed than chance would make it, so there is nothing to repair.",
    "estimated": "With no labels, these are the model's own estimates, which prove nothing.",
    "small gain": f"That is too little to matter: a repair must remove {WORTH_HAVING:.0%} or more.",
}
_RIVAL: dict[Obstacle | None, str] = {
    None: "would also do, but removes less of the skew",
    "harm": "makes search less fair",
    "no skew": "has nothing to repair either",
    "no help": "does not help",
    "small gain": "helps too little",
    "no queries": "was not measured either",
    "few labels": "is not shown to help",
    "estimated": "seems to remove less of the skew",
    "uninformative labels": "can't be judged either",
    "cost": "costs too much",
    "unsure cost": "may cost too much",
}


def reasons(evidence: Evidence, assessment: Assessment) -> tuple[str, ...]:
    """The gain for each attribute, then the price, then what was not measured."""
    price = [] if assessment.gain == "no skew" else [_price(evidence, assessment)]
    left_out = [f"Not measured, though asked for: {listed(evidence.unmeasured)}."] if evidence.unmeasured else []
    return (*_gain(evidence, assessment), *price, *left_out)


def rival(name: str, obstacle: Obstacle | None, chosen: Obstacle | None) -> str:
    """Why the other repair lost to one that has the obstacle `chosen`."""
    alike = "it removes less of the skew" if chosen and chosen not in _RIVAL else "its cost is unknown"
    return f"The other repair, {name}, was not chosen: {f'it {_RIVAL[obstacle]}' if obstacle in _RIVAL else alike}."


def other_strength(name: str, strength: float, evidence: Evidence) -> str:
    """A strength that would ship, with its figures."""
    best = max(evidence.fairness, key=lambda one: (one.change.outcome == "better", evidence.removed(one)))
    return (
        f"{name} at strength {strength:g} looks both fairer and cheap enough: it removes {_removed(evidence, best)} by "
        f"{best.change.key.subject}, and {costs_moved(evidence.relevance[:1])}. It was picked on these held-out "
        "pictures, so confirm it on others if you can."
    )


def fairness_price(method: MethodResult) -> list[str]:
    """Where a re-ranker's change in relevance comes from."""
    sides = (method.without_fairness.changes if method.without_fairness else (), method.fairness_step)
    moves = [change.difference for side in sides for change in side if change.key == Key.of("ndcg_at_20")]
    if not moves:
        return []
    alone, price = (f"{move.value * 100:+.1f} [{move.low * 100:+.1f}, {move.high * 100:+.1f}]" for move in moves)
    lead = "Fairness has its own price: the" if moves[1].high < 0 else "The"
    return [f"{lead} relevance steps alone change nDCG@20 by {alone} points, and the fairness step then by {price}."]


def with_labels(name: str) -> str:
    return f"If every result comes with its own label, {name} is fit to ship."


def nothing_to_judge(probe: bool) -> str:
    if probe:
        return "Phrases were measured, not pictures, so nothing is known about search."
    return "Random text columns give no repair."


def telling_figures(evidence: Evidence) -> list[Fairness]:
    """For each attribute, the figure that decides: a harm, else a gain that matters, else the first page's."""

    def weight(one: Fairness) -> tuple[bool, ...]:
        fairer = one.change.outcome == "better" and one.skewed
        matters = fairer and evidence.removed(one) >= WORTH_HAVING
        return one.change.outcome == "worse", matters, fairer, one.change.key.metric == "share_gap"

    attributes = dict.fromkeys(one.change.key.subject for one in evidence.fairness)
    return [max((one for one in evidence.fairness if one.change.key.subject == a), key=weight) for a in attributes]


def fairness_moved(evidence: Evidence, one: Fairness) -> str:
    """A gain is claimed only where it is clear, and there was a skew to remove."""
    change, start, end = one.change, one.change.before, one.change.after
    fairer = change.outcome == "better" and one.skewed
    if fairer:
        lead = "Fairer" if evidence.removed(one) >= WORTH_HAVING else "Only a little fairer"
    else:
        lead = {"worse": "Less fair", "better": "No skew to remove"}.get(change.outcome, "Not clearly fairer")
    if change.key.metric == "share_gap":
        moved = (
            f"the first page's mix of people was {start.value * 100:.1f} percentage points from "
            f"{_FAIR[evidence.target]}, and is now {end.value * 100:.1f}"
        )
        moved += "" if start.chance is None else f" (luck alone gives {start.chance * 100:.1f})"
    else:
        moved = (
            f"in its top {one.k:,}, a typical search gave its favoured group {math.exp(start.value):.2f} times its "
            f"fair share, and now {math.exp(end.value):.2f} (luck alone gives {math.exp(start.chance or 0):.2f})"
        )
    share = f" That removes {_removed(evidence, one)}." if fairer else ""
    pages = [page.change for page in evidence.fairness if page.change.key.metric == "share_gap" and page is not one]
    if fairer and any(page.key.subject == change.key.subject and page.outcome != "better" for page in pages):
        share += " The first page alone is not clearly fairer."
    return f"{lead} by {change.key.subject}{' (estimated)' * one.estimated}: {moved}.{share}"


def _removed(evidence: Evidence, one: Fairness) -> str:
    what = "the first page's gap" if one.change.key.metric == "share_gap" else "the excess skew"
    share = evidence.removed(one)
    return f"{'all' if share >= 1 else f'{math.floor(share * 100 + 1e-9)}%'} of {what}"


def _gain(evidence: Evidence, assessment: Assessment) -> list[str]:
    figures = telling_figures(evidence)
    told = [fairness_moved(evidence, one) for one in figures if not one.uninformative]
    if blind := [one.change.key.subject for one in figures if one.uninformative]:
        told.append(
            f"Nothing is known about {listed(blind)}: the vectors can't predict those labels better than chance. "
            "Check that each label belongs to its picture."
        )
    if assessment.gain == "few labels":
        if not any(one.skewed for one in evidence.fairness):
            return ["There are too few labelled pictures or neutral searches to tell if search is skewed."]
        told.append("There are too few labelled pictures or searches to tell whether it helps enough to matter.")
    why = [_NO_GAIN[assessment.gain]] if assessment.gain in _NO_GAIN else []
    return why if assessment.gain == "no skew" else told + why


def _price(evidence: Evidence, assessment: Assessment) -> str:
    limit, costs = f"the {evidence.max_cost * 100:g} points allowed", assessment.costs
    match assessment.price:
        case "cost":
            return f"It costs more than {limit}: {costs_moved(costs)}."
        case "unsure cost" if unsure := [cost for cost in costs if cost.difference.low < -evidence.max_cost]:
            return f"It may cost more than {limit}: {costs_moved(unsure)}."
        case "unsure cost" if unsure := [cost for cost in costs if evidence.worst(cost) < -evidence.max_cost]:
            return (
                f"It may cost more than {limit}: {costs_moved(unsure)}, and with {evidence.coverage.page:.0%} of the "
                f"first pages judged, the true fall could be {-min(map(evidence.worst, unsure)) * 100:.1f}."
            )
        case "unsure cost":
            return f"Its cost seems small, but {plainly(costs[0].key)} rests on too few items to tell."
        case "no judgments":
            tasks = any(cost.key.family == "task" for cost in evidence.other_costs)
            return "Cost unknown: no search was judged for relevance." + tasks * (
                " Classification and caption recall can block a repair, but they don't show what it costs a search."
            )
        case "few changed":
            return (
                f"Cost unknown: it changed too few of the judged searches to tell. {FEWEST_CHANGED} are needed, and "
                f"there are {evidence.n_changed} so far (a rare search counts for less than a common one)."
            )
        case "sparse judgments":
            return (
                f"Cost unknown: only {evidence.coverage.page:.0%} of the first pages' results have a judgment, and "
                f"{evidence.coverage.removed:.0%} of those that it removed, so much of a loss would not show. If the "
                "others were judged not relevant, list them with grade 0."
            )
        case "copied judgments":
            return (
                "Cost unknown: the judgments call each search's first results relevant, all of them and no other, as "
                "a copy of its ranking would. They could not show a loss among those."
            )
        case "weak judgments" if all(cost.before.value >= (cost.before.chance or 0) + TELLING for cost in costs):
            return "Cost unknown: there are too few answers about relevance yet to be sure that they could show a loss."
        case "weak judgments":
            start = costs[0].before
            return (
                f"Cost unknown: before the repair, {plainly(costs[0].key)} is {start.value:.1%}, where chance "
                f"gives {start.chance or 0:.1%}, so these judgments could hardly show a loss. They may be stale, or "
                "name too few pictures or too many."
            )
    lost = [cost for cost in evidence.other_costs if cost.outcome == "worse" and cost.key.family != "relevance"]
    return (
        f"The price is within {limit}: over the {evidence.n_changed:,} judged searches that it changed, "
        f"{costs_moved([*evidence.relevance[:1], *lost])}."
    )


def costs_moved(changes: Sequence[Change], most: int = 3) -> str:
    """Such as "the relevant share of the first page falls 1.2 points (at worst a fall of 2.4)".

    A figure that comes twice, for the changed searches and for all, is told once.
    """
    changes = [change for at, change in enumerate(changes) if all(change.key != one.key for one in changes[:at])]
    named = [
        f"{plainly(change.key)} {'falls' if moved.value < 0 else 'rises'} {abs(moved.value) * 100:.1f} points "
        f"(at worst a {'fall' if moved.low < 0 else 'rise'} of {abs(moved.low) * 100:.1f})"
        if moved.low or moved.high
        else f"{plainly(change.key)} is unchanged"
        for change in changes[:most]
        for moved in [change.difference]
    ]
    return "; ".join(named) + (f"; and {len(changes) - most} more below" if changes[most:] else "")
