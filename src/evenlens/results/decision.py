"""Whether to ship a repair, and the figures that decide it. `fix` and `prove` share them."""

from dataclasses import dataclass
from typing import Literal

from evenlens.results.base import Estimate
from evenlens.results.keys import Key, Outcome

Decision = Literal["ship", "dont_ship", "unknown"]
GainObstacle = Literal[
    "harm", "no skew", "no help", "small gain", "no queries", "few labels", "estimated", "uninformative labels"
]
CostObstacle = Literal[
    "cost", "no judgments", "few changed", "weak judgments", "sparse judgments", "copied judgments", "unsure cost"
]
Obstacle = GainObstacle | CostObstacle
RULED_OUT: tuple[Obstacle, ...] = ("harm", "no skew", "no help", "small gain", "cost")

WORTH_HAVING = 0.25  # the least share of the first page's gap, or of the excess MaxSkew, that a repair must remove
FEWEST_CHANGED = 10  # judged searches; among fewer, the rare search that loses much is too easily missed
WELL_JUDGED = 2 / 3  # of a first page; with less, missing judgments also make an interval too narrow
# Judgments that credit less of the first page than this, over chance, would show little of a loss: most of them are
# stale, or name one picture a search.
TELLING = 0.1


@dataclass(frozen=True)
class Change:
    """A headline figure on two sides. `difference` is after − before, with a paired interval."""

    key: Key
    before: Estimate
    after: Estimate
    difference: Estimate

    @property
    def outcome(self) -> Outcome:
        return self.key.judge(self.difference)

    def reversed(self) -> "Change":
        moved = self.difference
        return Change(self.key, self.after, self.before, Estimate(-moved.value, -moved.high, -moved.low))


@dataclass(frozen=True)
class Fairness:
    """The change in one attribute's share gap on the first page, or in its MaxSkew over the top `k`.

    `skewed` says that it was beyond chance before the repair, and `unsettled` that a skew could have been missed.
    An `estimated` figure rests on no labels, and an `uninformative` one on labels that don't fit the vectors.
    """

    change: Change
    skewed: bool
    unsettled: bool = False
    estimated: bool = False
    uninformative: bool = False
    k: int | None = None


@dataclass(frozen=True)
class Coverage:
    """The share that has a judgment: of the first pages before a repair, and of the results that it `removed`.

    `copied` judgments call the first results relevant, every one of them, and say nothing else.
    """

    page: float = 1
    removed: float = 1
    copied: bool = False


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """All that decides whether a repair ships.

    `relevance` is over the `n_changed` judged searches whose first page the repair changed. It alone can clear a
    repair: `other_costs` can only block one. `n_changed` is None where no search was judged. `thin` are costs that
    rest on too few items, and `unmeasured` the groups that were asked for and have no figure.
    """

    fairness: tuple[Fairness, ...]
    relevance: tuple[Change, ...] = ()
    n_changed: int | None = None
    coverage: Coverage = Coverage()
    other_costs: tuple[Change, ...] = ()
    thin: tuple[Key, ...] = ()
    max_cost: float = 0.02
    target: str = "pool"
    unmeasured: tuple[str, ...] = ()

    def worst(self, cost: Change) -> float:
        """The low end of a change. A result with no judgment may be relevant, so a loss is scaled up to all results."""
        moved, seen = cost.difference, self.coverage.page if cost.key.family == "relevance" else 1
        return min(moved.value, moved.value / seen) - (moved.value - moved.low) * max(1, WELL_JUDGED / seen)

    def removable(self, one: Fairness) -> float:
        """The gap, or MaxSkew's excess. Chance keeps the pool's imbalance, so a uniform target takes none off."""
        start = one.change.before
        by_excess = one.change.key.metric == "max_skew" and self.target != "uniform" and one.skewed
        return start.value - (start.chance or 0) * by_excess

    def removed(self, one: Fairness) -> float:
        """The share of `removable` that the repair removed."""
        return -one.change.difference.value / room if (room := self.removable(one)) > 0 else 0


@dataclass(frozen=True)
class Assessment:
    """What stands in the way of a repair's gain and of its price, and the `costs` that do."""

    gain: GainObstacle | None
    price: CostObstacle | None
    costs: tuple[Change, ...] = ()

    @property
    def obstacle(self) -> Obstacle | None:
        """The weightiest reason not to ship. A cost rules a repair out whatever is known of its gain."""
        return self.price if self.price in RULED_OUT and self.gain not in RULED_OUT else self.gain or self.price

    @property
    def decision(self) -> Decision:
        return "ship" if self.obstacle is None else "dont_ship" if self.obstacle in RULED_OUT else "unknown"


@dataclass(frozen=True)
class Recommendation:
    """Whether to ship the best of the repairs, why, and the command to run next."""

    decision: Decision
    method: str | None
    reasons: tuple[str, ...]
    next: str
    strength: float | None = None
    obstacle: Obstacle | None = None
    evidence: Evidence | None = None
    description: str = ""  # what the method does
