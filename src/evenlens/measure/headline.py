"""The figures of a result's headline."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from evenlens.metrics.draws import Figure
from evenlens.results.audit import AttributeCounts
from evenlens.results.base import Estimate, PackedDraws
from evenlens.results.decision import Change
from evenlens.results.keys import Key

FEWEST_IN_GROUP = 10


@dataclass(frozen=True)
class HeadlineFigure:
    """A figure with its interval and its draws.

    `rows` identifies the data whose order fixed the draws: figures with equal `rows` are paired. An `objection` says
    why the figure can pass no gate. One that reads too low for lack of labels could be `at_most` with all of them.
    """

    figure: Figure
    estimate: Estimate
    rows: str
    objection: str | None = None
    at_most: float | None = None

    @classmethod
    def of(
        cls,
        figure: Figure,
        rows: str,
        chance: float | None = None,
        floor: float = -np.inf,
        ceiling: float = np.inf,
        objection: str | None = None,
    ) -> Self:
        bounded = figure.within(floor, ceiling)
        return cls(bounded, bounded.estimate(chance), rows, objection)


Headline = dict[Key, HeadlineFigure]


def too_few(count: int, fewest: int, what: str) -> str | None:
    return f"it rests on {count} {what}, too few to tell. It takes {fewest}." if count < fewest else None


def values(headline: Headline) -> dict[str, float]:
    return {str(key): figure.estimate.value for key, figure in headline.items()}


def objections(headline: Headline) -> dict[str, str]:
    return {str(key): figure.objection for key, figure in headline.items() if figure.objection}


def objected(headline: Headline, reasons: Mapping[str, str]) -> Headline:
    """The headline, with an objection to the figures of each attribute that has a reason."""
    return {
        key: replace(one, objection=reasons[key.subject]) if key.family != "task" and key.subject in reasons else one
        for key, one in headline.items()
    }


def doubts(attributes: Iterable[AttributeCounts]) -> dict[str, str]:
    """The objection to each attribute whose labels don't fit the vectors."""
    why = "the vectors predict the labels of {} no better than chance. Check that each label belongs to its picture."
    return {one.attribute: why.format(one.attribute) for one in attributes if one.uninformative}


def headline_fields(headline: Headline, seed: int) -> dict[str, Any]:
    """A result's `headline`, `draws`, `ungated` and `at_most`."""
    draws = {
        str(key): PackedDraws(f"{one.rows}-{seed}", one.figure.pack(), one.estimate) for key, one in headline.items()
    }
    at_most = {str(key): one.at_most for key, one in headline.items() if one.at_most is not None}
    return {"headline": values(headline), "draws": draws, "ungated": objections(headline), "at_most": at_most}


def changes(before: Headline, after: Headline) -> tuple[Change, ...]:
    return tuple(
        Change(key, before[key].estimate, after[key].estimate, (after[key].figure - before[key].figure).estimate())
        for key in before
        if key in after
    )
