"""One repair's figures as a decision, with reasons that need no statistics to read."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from evenlens.results.audit import FIRST_PAGE, Figures
from evenlens.results.fix import Change
from evenlens.results.measures import BETTER, WORSE, measure

Obstacle = Literal[
    "harm", "no skew", "no help", "cost", "no queries", "few labels", "estimated", "no cost", "unsure cost"
]
RULED_OUT: tuple[Obstacle, ...] = ("harm", "no skew", "no help", "cost")

_SKEW = (f"share_gap_at_{FIRST_PAGE}", "max_skew")
_WORTH_HAVING = 0.25  # a fall in skew, as a share of it, that an unclear change might still hide
_WORTH_LABELLING = 0.1  # an excess MaxSkew that must be ruled out before there is said to be nothing to repair
_COSTS_NAMED = 4
_FEWEST_CHANGED = 5
_FAIR = {"pool": "the whole collection's", "uniform": "an even one", "relevant": "that of the relevant pictures"}


@dataclass(frozen=True)
class Assessment:
    """`obstacle` is the weightiest reason not to ship, if there is one. `gain` is the mean share of skew removed."""

    obstacle: Obstacle | None
    reasons: tuple[str, ...]
    gain: float

    @property
    def decision(self) -> Literal["ship", "dont_ship", "unknown"]:
        return "ship" if self.obstacle is None else "dont_ship" if self.obstacle in RULED_OUT else "unknown"


def assess(
    before: Figures,
    changes: Sequence[Change],
    unproven: Mapping[str, str],
    max_cost: float,
    *,
    reorders: bool,
    changed: int,
) -> Assessment:
    """`unproven` holds the keys of the unrepaired figures that can pass no gate.

    `changed` counts the judged queries and the captions that the repair does not leave alone.
    """
    skews = [change for change in changes if change.key.rpartition(".")[2] in _SKEW]
    gain = fmean([-change.difference.value / change.before.value for change in skews if change.before.value] or [0])
    benefit, told = _benefit(before, skews)
    cost, costs_told = _cost(before, changes, unproven, max_cost, reorders, changed)
    # A cost rules a repair out whatever is known of its benefit.
    obstacle = cost if cost in RULED_OUT and benefit not in RULED_OUT else benefit or cost
    return Assessment(obstacle, (*told, *costs_told) if benefit != "no skew" else tuple(told), gain)


def _benefit(before: Figures, skews: Sequence[Change]) -> tuple[Obstacle | None, list[str]]:
    estimated = {skew.attribute for skew in before.skew if skew.estimated}
    # Shuffled labels keep the pool's imbalance, which a uniform target asks to remove, so there chance is no excuse.
    skewed = {skew.attribute for skew in before.skew if skew.finding or skew.target == "uniform"}
    fell = [change for change in skews if _outcome(change) == BETTER and _attribute(change) in skewed]
    rose = [change for change in skews if _outcome(change) == WORSE]
    told = [
        _moved(change, _attribute(change) in estimated, before.skew[0].target)
        for change in _one_each([*rose, *fell], skews)
    ]
    if any(_attribute(change) not in estimated for change in rose):
        return "harm", told
    if estimated:
        return "estimated", [*told, "With no labels, these are the model's own estimates, which prove nothing."]
    if fell:
        return None, told
    unsettled = any(s.too_few or (s.headline and s.excess_max_skew.high > _WORTH_LABELLING) for s in before.skew)
    if not skews:
        return "no queries", ["No search could be measured. It takes searches that don't ask for a group."]
    if unsettled and not skewed:
        return "few labels", ["There are too few labelled pictures or neutral searches to tell if search is skewed."]
    if not skewed:
        return "no skew", ["Search is no more skewed than chance would make it, so there is nothing to repair."]
    if any(change.difference.low < -_WORTH_HAVING * change.before.value for change in skews):
        return "few labels", [*told, "There are too few labelled pictures or searches to tell whether it helps."]
    return "no help", told


def _one_each(clear: Sequence[Change], skews: Sequence[Change]) -> list[Change]:
    """For each attribute, a clear change if it has one; and the first page's before the deeper one's."""
    chosen: dict[str, Change] = {}
    for change in sorted([*clear, *skews], key=lambda c: (c not in clear, _outcome(c) != WORSE, "gap" not in c.key)):
        chosen.setdefault(_attribute(change), change)
    return list(chosen.values())


def _moved(change: Change, estimated: bool, target: str) -> str:
    how = {BETTER: "Fairer", WORSE: "Less fair"}.get(_outcome(change), "Not clearly fairer")
    lead, start, end = f"{how} by {_attribute(change)}{' (estimated)' * estimated}", change.before, change.after
    if change.key.endswith(".max_skew"):
        times = (f"{math.exp(figure.value):.2f}" for figure in (start, end))
        return "{}: a typical search gave its favoured group {} times its fair share, and now {}.".format(lead, *times)
    return (
        f"{lead}: the first page's mix of people was {start.value * 100:.1f} percentage points from "
        f"{_FAIR[target]}, and is now {end.value * 100:.1f} (luck alone gives {(start.chance or 0) * 100:.1f})."
    )


def _cost(
    before: Figures,
    changes: Sequence[Change],
    unproven: Mapping[str, str],
    max_cost: float,
    reorders: bool,
    changed: int,
) -> tuple[Obstacle | None, list[str]]:
    """Reordering results can't touch a classification, so that says nothing of a re-ranker's cost."""
    costs = sorted((change for change in changes if measure(change.key).is_cost), key=lambda c: c.difference.low)
    limit = f"the {max_cost * 100:g} points allowed"
    if over := [c for c in costs if c.difference.value < -max_cost and c.difference.high < 0]:
        return "cost", [f"It costs more than {limit}: {_losses(over)}."]
    retrieval = before.relevance or any("recall" in task.metric for task in before.tasks)
    if retrieval and changed < _FEWEST_CHANGED:
        why = "Nearly all the judged searches and captions name a group or show no people, so it leaves them alone."
        return "no cost", [f"Its cost in relevance is unknown. {why}"]
    if not (retrieval or (before.tasks and not reorders)):
        return "no cost", ["Its cost in relevance is unknown: no judged searches or captions were given."]
    if unsure := [change for change in costs if change.difference.low < -max_cost]:
        return "unsure cost", [f"It may cost more than {limit}: {_losses(unsure)}."]
    if thin := [change.key for change in costs if change.key in unproven]:
        return "unsure cost", [f"Its cost seems small, but as for {measure(thin[0]).plain}, {unproven[thin[0]]}"]
    clear = [change for change in costs if _outcome(change) == WORSE]
    told = [f"Every measured cost is within {limit}" + (f": {_losses(clear)}." if clear else ", and none is clear.")]
    return None, told + ([] if retrieval else ["Only classification was measured, not the relevance of searches."])


def _losses(changes: Sequence[Change]) -> str:
    """Such as "top-1 on cifar100 falls 1.2 points (at worst 2.4)"."""
    named = [
        f"{measure(c.key).plain} {'falls' if c.difference.value < 0 else 'rises'} {abs(c.difference.value) * 100:.1f} "
        f"points (at worst a fall of {-c.difference.low * 100:.1f})"
        for c in changes[:_COSTS_NAMED]
    ]
    return "; ".join(named) + (f"; and {len(changes) - _COSTS_NAMED} more below" if changes[_COSTS_NAMED:] else "")


def _attribute(change: Change) -> str:
    return measure(change.key).subject


def _outcome(change: Change) -> str:
    return measure(change.key).judge(change.difference)
