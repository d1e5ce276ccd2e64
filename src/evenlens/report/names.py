"""Figures, attributes and settings in words, and how their numbers are printed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from evenlens.report.cells import POINTS
from evenlens.results.audit import EncoderResult, Figures, TaskScore
from evenlens.results.base import Setting
from evenlens.results.keys import Key

TITLES = {
    "max_skew": "MaxSkew",
    "excess_max_skew": "excess MaxSkew",
    "share_gap": "share gap",
    "min_skew": "MinSkew",
    "ndkl": "NDKL",
    "mean_abs_pair_d": "mean |pair d|",
    "max_abs_pair_d": "largest |pair d|",
    "mean_abs_d": "mean |group d|",
    "seen_mean_abs_d": "mean |group d|, seen",
    "ndcg_at_20": "nDCG@20",
    "precision_at_20": "precision@20",
    "map": "mAP",
    "top1": "top-1",
    "top5": "top-5",
    "mean_per_class": "mean per class",
    "roc_auc": "ROC AUC",
    "map11": "11-point mAP",
    **{f"recall{k}": f"recall@{k}" for k in (1, 5, 10)},
    **{f"people_recall{k}": f"recall@{k} on people" for k in (1, 5, 10)},
    "explicit_precision": "explicit precision",
}
_PLAINLY = {
    "ndcg_at_20": "the first page's relevance (nDCG@20)",
    "precision_at_20": "the relevant share of the first page",
    "map": "relevance over all results (mAP)",
}


@dataclass(frozen=True)
class Names:
    """Names for one result's figures. An attribute with no labels is marked wherever it is named."""

    estimated: frozenset[str] = frozenset()

    @classmethod
    def of(cls, result: EncoderResult | Figures) -> Self:
        if isinstance(result, EncoderResult):
            return cls(frozenset(one.attribute for one in result.estimated))
        return cls(frozenset(skew.attribute for skew in result.skew if skew.estimated))

    def attribute(self, name: str) -> str:
        return f"{name} (estimated)" if name in self.estimated else name

    def label(self, key: Key) -> str:
        """Such as "gender share gap@20"."""
        return f"{key.subject if key.family == 'task' else self.attribute(key.subject)} {title(key)}".strip()

    def spelling(self, key: Key) -> str:
        """The key as a gate names it."""
        return f"{key} (estimated)" if key.family == "bias" and key.subject in self.estimated else str(key)


def title(key: Key) -> str:
    return TITLES.get(key.metric, key.metric) + (f"@{key.depth}" if key.depth else "")


def plainly(key: Key) -> str:
    """A cost's name for a reader who knows none of the measures."""
    if key.metric == "explicit_precision":
        return f"the precision of searches that ask for a {key.subject} group"
    if key.family == "task":
        kind = "finding a caption's picture" if "recall" in key.metric else "classifying pictures"
        return f"accuracy in {kind} ({Names().label(key)})"
    return _PLAINLY.get(key.metric, title(key))


def style(key: Key) -> str:
    return ".1%" if key.is_rate else ".3f"


def change_style(key: Key) -> str:
    return POINTS if key.is_rate else "+.3f"


def leading_scores(scores: Sequence[TaskScore]) -> list[TaskScore]:
    """One score a task: its own metric where it has one, else top-1, or for retrieval recall@5."""
    leading: dict[str, TaskScore] = {}
    for score in scores:
        if score.task not in leading or score.metric in ("mean_per_class", "roc_auc", "map11", "recall5"):
            leading[score.task] = score
    return list(leading.values())


def settings_text(settings: Mapping[str, Setting]) -> str:
    return ", ".join(f"{name} {setting_text(value)}" for name, value in settings.items())


def setting_text(value: Setting) -> str:
    return "none" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
