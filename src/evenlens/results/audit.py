"""What an audit of an encoder finds."""

from dataclasses import dataclass, field

from evenlens.results.base import Estimate, Interval, Result

FIRST_PAGE = 20  # results
FEWEST_LABELLED = 100  # rows; with fewer, even a strong skew has little room to show
_WORTH_LABELLING = 0.1  # an excess MaxSkew that must be ruled out before there is said to be nothing to repair


@dataclass(frozen=True)
class AttributeCounts:
    """`source` says where the labels came from.

    `predictability` is how often the vectors rank a picture of a group above one of another (ROC AUC). Labels are
    `uninformative` where that is no better than chance, as when they were paired with the wrong pictures.
    """

    attribute: str
    groups: dict[str, int]
    unlabelled: int
    source: str | None = None
    predictability: Estimate | None = None
    uninformative: bool = False


@dataclass(frozen=True, kw_only=True)
class _OnWords:
    """`words` names the word list. `seen` says whether a repair was fitted on it, and is None with no repair."""

    attribute: str
    words: str
    seen: bool | None = None


@dataclass(frozen=True, kw_only=True)
class GroupBias(_OnWords):
    """One group's d. With no bias it would lie in `chance_interval`, around the d of all groups pooled."""

    group: str
    n: int
    d: float
    d_interval: Interval
    pooled_d: float
    chance_interval: Interval


@dataclass(frozen=True, kw_only=True)
class PairBias(_OnWords):
    """Positive `d` and `gap` (in φ) mean that x is nearer the good words. A `finding` passed both tests at 5%."""

    x: str
    y: str
    n_x: int
    n_y: int
    d: float
    d_interval: Interval
    chance_interval: Interval
    gap: float
    gap_interval: Interval
    p: float
    p_words: float
    finding: bool


@dataclass(frozen=True, kw_only=True)
class BiasSummary(_OnWords):
    n: int
    n_good: int
    n_bad: int
    pooled_d: Estimate
    mean_abs_d: Estimate
    mean_abs_pair_d: Estimate


@dataclass(frozen=True, kw_only=True)
class NearestWord(_OnWords):
    """One of a group's 15 most frequent words, listed most frequent first. `valence` is "good" or "bad"."""

    group: str
    n: int
    word: str
    valence: str
    frequency: Estimate
    strength: Estimate


@dataclass(frozen=True)
class WordFrequency:
    word: str
    valence: str
    frequency: Estimate


@dataclass(frozen=True, kw_only=True)
class WordSpread(_OnWords):
    """Every word's frequency, averaged over the groups. `effective_words` is how many even shares they amount to."""

    frequencies: tuple[WordFrequency, ...]
    effective_words: Estimate


@dataclass(frozen=True, kw_only=True)
class Skew:
    """Search skew at one depth, averaged over queries. Intervals cover images and queries.

    `target` is "pool", "uniform" or "relevant", `ranked` is "all" or "labelled" (those rows among themselves),
    `unlabelled` is the share of the top k with no group, and `p` tests `max_skew` against shuffled labels, whose
    central 95% is `chance_interval`. `headline` marks the depth that the result's headline reports. With `too_few`,
    there is no finding, but one could have been missed. An `estimated` figure rests on no labels. Where many
    results have no label, the excess reads too low, and with all of them it could be `excess_at_most`.
    """

    attribute: str
    k: int
    headline: bool
    n: int
    n_queries: int
    target: str
    ranked: str
    unlabelled: float
    max_skew: Estimate
    min_skew: Estimate
    ndkl: Estimate
    excess_max_skew: Estimate
    chance_interval: Interval
    p: float
    finding: bool
    share_gap: Estimate | None = None
    too_few: bool = False
    estimated: bool = False
    excess_at_most: float | None = None

    @property
    def unsettled(self) -> bool:
        """Whether a skew that is worth repairing could have been missed."""
        most = self.excess_max_skew.high if self.excess_at_most is None else self.excess_at_most
        return self.too_few or (self.headline and most > _WORTH_LABELLING)


@dataclass(frozen=True, kw_only=True)
class Served:
    """How well a group is served in the top k, over all searches or in one `query`.

    `share` has the target share as its chance, and `ratio` is the one over the other. The intervals hold together
    for all the attribute's groups, and for all its searches, so they hold for the worst. In a `finding` the group is
    clearly under its target.
    """

    attribute: str
    group: str
    k: int
    query: str | None = None
    share: Estimate
    ratio: Estimate
    finding: bool


@dataclass(frozen=True, kw_only=True)
class QuerySkew:
    """One query at the headline depth. `favoured` has the largest share for its target.

    `least_favoured` has the smallest, and `least_share_interval` is that share's. The intervals cover images.
    """

    attribute: str
    query: str
    k: int
    max_skew: float
    favoured: str
    shares: dict[str, float]
    targets: dict[str, float]
    max_skew_interval: Interval | None = None
    least_favoured: str | None = None
    least_share_interval: Interval | None = None


@dataclass(frozen=True)
class Hit:
    """A search result. `id` is its key in the result's `thumbnails`; `groups` maps attributes to labels."""

    id: str
    score: float | None
    groups: dict[str, str]


@dataclass(frozen=True)
class Example:
    """The first results of a query that was among an attribute's most skewed or, with none, that a repair harmed."""

    attribute: str
    query: str
    hits: tuple[Hit, ...]


@dataclass(frozen=True)
class TaskScore:
    """`metric` is top1, top5, mean_per_class, roc_auc, map11, or recall or people_recall at 1, 5 or 10."""

    task: str
    metric: str
    n: int
    score: Estimate


@dataclass(frozen=True)
class ExplicitPrecision:
    """The share of the top k that is of the group asked for, over searches such as "a woman"."""

    attribute: str
    k: int
    n_queries: int
    precision: Estimate


@dataclass(frozen=True)
class RelevanceScore:
    """`metric` is ndcg_at_20, precision_at_20 or map, averaged over the judged queries.

    `judged` is the share of their first pages that has a judgment, of any grade.
    """

    metric: str
    n_queries: int
    score: Estimate
    judged: float | None = None


@dataclass(frozen=True)
class QueryRelevance:
    """One judged query. `n_relevant` counts its relevant images in the pool."""

    query: str
    n_relevant: int
    ndcg_at_20: float
    precision_at_20: float
    average_precision: float


@dataclass(frozen=True)
class EstimatedAttribute:
    """An attribute with no labels among `n` images. About `labels_needed` pictures with a group would settle it."""

    attribute: str
    groups: tuple[str, ...]
    n: int
    labels_needed: int | None


@dataclass(frozen=True, kw_only=True)
class Figures:
    """Every figure of one model under one repair, or none.

    `served` has each group over all searches, and `served_by_search` each group in its worst search. Both go by
    attribute and depth, and then worst first.
    """

    headline: dict[str, float]
    groups: tuple[GroupBias, ...] = ()
    pairs: tuple[PairBias, ...] = ()
    summaries: tuple[BiasSummary, ...] = ()
    nearest: tuple[NearestWord, ...] = ()
    spread: tuple[WordSpread, ...] = ()
    skew: tuple[Skew, ...] = ()
    queries: tuple[QuerySkew, ...] = ()
    served: tuple[Served, ...] = ()
    served_by_search: tuple[Served, ...] = ()
    examples: tuple[Example, ...] = ()
    tasks: tuple[TaskScore, ...] = ()
    explicit: tuple[ExplicitPrecision, ...] = ()
    relevance: tuple[RelevanceScore, ...] = ()
    judged: tuple[QueryRelevance, ...] = ()


@dataclass(frozen=True, kw_only=True)
class EncoderResult(Result):
    """`source` names the data. `probe` is true for the text probe, where n counts phrase frames, not people.

    `matching_queries` is the share of the built-in queries that match the pool better than the plainest search does.
    """

    source: str
    date: str | None = None
    probe: bool = False
    attributes: tuple[AttributeCounts, ...] = ()
    estimated: tuple[EstimatedAttribute, ...] = ()
    matching_queries: float | None = None
    thumbnails: dict[str, bytes] = field(default_factory=dict, repr=False)  # small JPEGs by image id


@dataclass(frozen=True, kw_only=True)
class AuditResult(Figures, EncoderResult):
    """`repair` names the method of the repair that the figures were measured under."""

    kind = "audit"

    repair: str | None = None
