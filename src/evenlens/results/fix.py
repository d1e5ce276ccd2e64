"""What a repair did and what it cost."""

from dataclasses import dataclass, field
from typing import Any

from evenlens.results.audit import FEWEST_LABELLED, FIRST_PAGE, EncoderResult, Figures
from evenlens.results.base import UNSAVED, Estimate, Setting, tables_in
from evenlens.results.decision import Change, Coverage, Fairness, Recommendation
from evenlens.results.keys import Key


@dataclass(frozen=True)
class Removed:
    """The share of excess MaxSkew removed. There is none where the starting excess was within chance."""

    attribute: str
    k: int
    share: Estimate


@dataclass(frozen=True)
class Trial:
    """One candidate setting, judged on the validation part of the fitting data."""

    settings: dict[str, Setting]
    excess_max_skew: float
    overlap: float
    chosen: bool


@dataclass(frozen=True)
class RandomTextPairs:
    """Mean |d| over an attribute's pairs: unrepaired, with signed d averaged over draws first, and per draw."""

    attribute: str
    words: str
    before: float
    signed: float
    per_draw: Estimate


@dataclass(frozen=True)
class RandomText:
    """FairPIVARA with random text columns: the paper's figure beside what each draw really does."""

    draws: int
    pairs: tuple[RandomTextPairs, ...]
    tasks: dict[Key, Estimate]  # averaged over the draws


@dataclass(frozen=True)
class SweepPoint:
    """The figures under one setting of a method, and their `changes` from no repair, as in a `MethodResult`."""

    method: str
    settings: dict[str, Setting]
    figures: dict[Key, Estimate]
    pairs: dict[str, float]  # each pair's d on the first unseen words, by "attribute: x vs y"
    changes: tuple[Change, ...] = ()
    n_changed: int | None = None
    changed_relevance: tuple[Change, ...] = ()
    coverage: Coverage | None = None


@dataclass(frozen=True)
class ScoreThreshold:
    """A cosine `before` that this `share` of results passed. The same share passes `after` under the repair.

    `hits` is how many results pass the old threshold under the repair, for each one that did without it.
    """

    share: float
    before: float
    after: float
    hits: float


@dataclass(frozen=True, kw_only=True)
class MethodResult:
    """One repair, judged. `changes` compare with no repair, and `versus` with the first method.

    `overlap` is of the top 100. A re-ranker is judged on unlabelled results, and in `with_labels` on labelled ones.
    `strengths` has the figures at several strengths, where a cost was measured. `changed_relevance` is over the judged
    searches whose first page the repair changed, and `n_changed` counts those, as so many of equal weight.

    A re-ranker chooses the first page from `candidates` results. `without_fairness` has the figures of its relevance
    steps alone, and `fairness_step` the changes from those to the whole repair.
    """

    name: str
    settings: dict[str, Setting]
    fit_seconds: float
    after: Figures
    changes: tuple[Change, ...]
    versus: tuple[Change, ...] = ()
    removed: tuple[Removed, ...] = ()
    overlap: Estimate | None = None
    trials: tuple[Trial, ...] = ()
    random_text: RandomText | None = None
    with_labels: "MethodResult | None" = None
    strengths: tuple[SweepPoint, ...] = ()
    thresholds: tuple[ScoreThreshold, ...] = ()
    n_changed: int | None = None
    changed_relevance: tuple[Change, ...] = ()
    coverage: Coverage | None = None
    candidates: int | None = None
    without_fairness: SweepPoint | None = None
    fairness_step: tuple[Change, ...] = ()


@dataclass(frozen=True, kw_only=True)
class FixResult(EncoderResult):
    """The headline is the first --method's, or with none the recommended one's.

    `attributes` counts the held-out rows, `n_fit` the fitted ones.
    """

    kind = "fix"

    recommendation: Recommendation | None = None
    n_fit: int
    n_fit_labelled: int | None = None
    before: Figures
    methods: tuple[MethodResult, ...]
    repairs: dict[str, Any] = field(default_factory=dict, repr=False, compare=False, metadata=UNSAVED)

    @property
    def recommended(self) -> MethodResult:
        """The method that the recommendation is about, or else the first."""
        name = self.recommendation and self.recommendation.method
        return next((method for method in self.methods if method.name == name), self.methods[0])

    def fairness(self, side: MethodResult | SweepPoint) -> tuple[Fairness, ...]:
        """The changes that a decision rests on: each attribute's gap on the first page, and its MaxSkew.

        A re-ranker's MaxSkew is the first page's too, since a deeper one needs more candidates than users send.
        """
        method = side if isinstance(side, MethodResult) else next(m for m in self.methods if m.name == side.method)
        first_page = method.candidates and any(skew.k == FIRST_PAGE for skew in self.before.skew)
        deciding = ("share_gap", FIRST_PAGE), ("max_skew", FIRST_PAGE if first_page else None)
        doubted = {one.attribute: sum(one.groups.values()) for one in self.attributes if one.uninformative}
        figures = []
        for change in side.changes:
            if (change.key.metric, change.key.depth) in deciding:
                depths = [skew for skew in self.before.skew if skew.attribute == change.key.subject]
                if change.key.metric == "max_skew":
                    depths = [skew for skew in depths if (skew.k == FIRST_PAGE if first_page else skew.headline)]
                figures.append(
                    Fairness(
                        change,
                        # Shuffled labels keep the pool's imbalance, which a uniform target asks to remove.
                        skewed=any(skew.finding or skew.target == "uniform" for skew in depths),
                        unsettled=any(skew.unsettled for skew in depths),
                        estimated=depths[0].estimated,
                        uninformative=doubted.get(change.key.subject, 0) >= FEWEST_LABELLED,
                        k=change.key.depth or depths[0].k,
                    )
                )
        return tuple(figures)

    def _tables(self) -> dict[str, list[dict[str, Any]]]:
        saved = self.to_dict()
        sides = [("before", saved["before"])]
        sides += [(method["name"], method["after"] | method) for method in saved["methods"]]
        tables: dict[str, list[dict[str, Any]]] = {}
        for method, side in sides:
            for name, rows in tables_in(side).items():
                tables.setdefault(name, []).extend({"method": method, **row} for row in rows)
        return tables


@dataclass(frozen=True, kw_only=True)
class SweepResult(EncoderResult):
    """Figures on a validation part of the fitting data. `before` has the method "none"."""

    kind = "sweep"

    n_fit: int
    before: SweepPoint
    points: tuple[SweepPoint, ...]
