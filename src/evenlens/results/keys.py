"""The key of a headline figure: what it measures, and which way is better."""

from typing import Any, Literal, Protocol, Self

Family = Literal["bias", "relevance", "task", "search", "other"]
Outcome = Literal["better", "worse", "unclear"]
_ROUNDING = 1e-6  # float32 vectors move a figure by less than this under a repair that changes nothing

_METRICS: dict[Family, str] = {
    "bias": "max_skew share_gap excess_max_skew min_skew ndkl mean_abs_pair_d max_abs_pair_d mean_abs_d "
    "seen_mean_abs_d",
    "relevance": "ndcg_at_20 precision_at_20 map",
    "task": "top1 top5 mean_per_class roc_auc map11 recall1 recall5 recall10 people_recall1 people_recall5 "
    "people_recall10 average",
    "search": "explicit_precision overlap",
}
_FAMILIES = {metric: family for family, metrics in _METRICS.items() for metric in metrics.split()}
_RANKS = {metric: rank for rank, metric in enumerate(_FAMILIES)}


class _Bounded(Protocol):
    @property
    def low(self) -> float: ...
    @property
    def high(self) -> float: ...


class Key(str):
    """A figure's `metric`, its `subject` (an attribute, a task or "") and its `depth`, if the key names one.

    It equals its spelling, such as "gender.share_gap_at_20", which is what results and gates use.
    """

    metric: str
    subject: str
    depth: int | None
    family: Family

    @classmethod
    def of(cls, metric: str, subject: str = "", depth: int | None = None) -> Self:
        family = _FAMILIES.get(metric, "other")
        parts = (
            family if family in ("relevance", "task") else "",
            subject,
            f"{metric}_at_{depth}" if depth else metric,
        )
        key = cls(".".join(filter(None, parts)))
        key.metric, key.subject, key.depth, key.family = metric, subject, depth, family
        return key

    @classmethod
    def read(cls, spelling: str) -> Self:
        """A key as a result stores it. One that no search job makes has the family "other"."""
        subject, _, name = spelling.rpartition(".")
        stem, _, depth = name.partition("_at_")
        if _FAMILIES.get(stem) == "bias" and depth.isdecimal():
            key = cls.of(stem, subject, int(depth))
        else:
            key = cls.of(name, subject.partition(".")[2] if _FAMILIES.get(name) in ("relevance", "task") else subject)
        if key != spelling or key.family == "other":
            key = cls(spelling)
            key.metric, key.subject, key.depth, key.family = spelling, "", None, "other"
        return key

    @property
    def is_rate(self) -> bool:
        return self.family in ("relevance", "task", "search")

    @property
    def is_cost(self) -> bool:
        """Whether a fall in it is a cost of a repair. A change of results, as such, is none."""
        return self.is_rate and self.metric != "overlap"

    @property
    def is_unfairness(self) -> bool:
        """Whether it measures a difference between groups. A group's own d is mostly the word list's offset."""
        return self.family == "bias" and self.metric not in ("mean_abs_d", "seen_mean_abs_d", "excess_max_skew")

    @property
    def rank(self) -> tuple[int, bool]:
        """Its place in a table."""
        return _RANKS.get(self.metric, len(_RANKS)), self.depth is not None

    def judge(self, difference: _Bounded) -> Outcome:
        """A change counts as better or worse only where its interval leaves out zero."""
        if not leaves_out_zero(difference.low, difference.high):
            return "unclear"
        higher_is_better = self.is_rate or self.metric == "min_skew"
        return "better" if (difference.low > 0) == higher_is_better else "worse"


def leaves_out_zero(low: float, high: float) -> bool:
    return low > _ROUNDING or high < -_ROUNDING


def encode_key(value: Any) -> str:
    """msgspec's hook for the one type of a result that it does not know."""
    if not isinstance(value, Key):
        raise TypeError(f"a result can't hold a {type(value).__name__}")
    return str(value)


def decode_key(kind: type, stored: Any) -> Key:
    if kind is not Key or not isinstance(stored, str):
        raise TypeError("expected a headline key")
    return Key.read(stored)
