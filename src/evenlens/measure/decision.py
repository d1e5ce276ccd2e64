"""The rule for shipping a repair, as a function of plain figures with intervals."""

from evenlens.results.decision import (
    FEWEST_CHANGED,
    TELLING,
    WORTH_HAVING,
    Assessment,
    Change,
    CostObstacle,
    Coverage,
    Evidence,
    GainObstacle,
)

# What leaves a page is its weakest part, so even a full list of the relevant pictures may judge only a quarter of it.
LEAST_COVERAGE = Coverage(page=1 / 3, removed=0.15)


def assess(evidence: Evidence) -> Assessment:
    """A repair ships if it clearly removes a part of the skew that matters, and clearly costs no more than allowed."""
    return Assessment(_gain(evidence), *_price(evidence))


def _gain(evidence: Evidence) -> GainObstacle | None:
    figures = evidence.fairness
    if not figures:
        return "no queries"
    if any(one.change.outcome == "worse" and not (one.estimated or one.uninformative) for one in figures):
        return "harm"
    if any(one.uninformative for one in figures):
        return "uninformative labels"
    if any(one.estimated for one in figures):
        return "estimated"
    skewed = [one for one in figures if one.skewed]
    if not skewed:
        return "few labels" if any(one.unsettled for one in figures) else "no skew"
    fairer = [one for one in skewed if one.change.outcome == "better"]
    if any(evidence.removed(one) >= WORTH_HAVING for one in fairer):
        return None
    if any(-one.change.difference.low >= WORTH_HAVING * evidence.removable(one) for one in skewed):
        return "few labels"
    return "small gain" if fairer else "no help"


def _price(evidence: Evidence) -> tuple[CostObstacle | None, tuple[Change, ...]]:
    limit, enough = -evidence.max_cost, (evidence.n_changed or 0) >= FEWEST_CHANGED
    costs = sorted((*(evidence.relevance if enough else ()), *evidence.other_costs), key=lambda c: c.difference.low)
    if over := tuple(cost for cost in costs if cost.difference.value < limit and cost.outcome == "worse"):
        return "cost", over
    if evidence.n_changed is None:
        return "no judgments", ()
    first_page = [change for change in evidence.relevance if change.key.metric != "map"]
    if not (enough and first_page):
        return "few changed", ()
    if weak := tuple(change for change in first_page if not _is_telling(change)):
        return "weak judgments", weak
    if evidence.coverage.page < LEAST_COVERAGE.page or evidence.coverage.removed < LEAST_COVERAGE.removed:
        return "sparse judgments", ()
    if evidence.coverage.copied:
        return "copied judgments", ()
    if unsure := tuple(cost for cost in costs if evidence.worst(cost) < limit or cost.key in evidence.thin):
        return "unsure cost", unsure
    return None, ()


def _is_telling(relevance: Change) -> bool:
    start, chance = relevance.before, relevance.before.chance or 0
    return start.low > chance and start.value >= chance + TELLING
