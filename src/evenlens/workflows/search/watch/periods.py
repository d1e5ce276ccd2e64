"""The log's figures: for each day and variant, and for each arm of a rollout beside its baseline."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Self

import numpy as np

from evenlens.data.spelling import label_key, listed, quoted
from evenlens.data.tasks.shown import ShownLog
from evenlens.errors import InputError
from evenlens.metrics.monitoring import Pages, Ratio
from evenlens.results.base import Estimate
from evenlens.results.watch import Arm, Period
from evenlens.workflows.search.watch.tally import Tally, Totals

_CONTROL_NAME = re.compile(
    r".*\b(control|ctrl|baseline|holdout|off|unrepaired|untreated|(no|without) (repair|rerank))\b.*"
    r"|plain|original|none|raw|before"
)
_LEAST_LABELLED = 0.5  # of the people guessed on a day's pages, for its figures to rest on labels


@dataclass(frozen=True)
class Calendar:
    """The log's days in ISO 8601, and its variants with which are `controls`. A log with none has the one None."""

    days: Sequence[str]
    variants: Sequence[str | None]
    controls: np.ndarray

    @classmethod
    def of(cls, log: ShownLog, controls: Sequence[str]) -> Self:
        keys = [label_key(name) for name in log.variants]
        if unknown := [name for name in controls if label_key(name) not in keys]:
            known = listed(list(filter(None, log.variants))) or "none"
            raise InputError(f"--control: {log.name} has no variant {quoted(unknown[0])}. It has: {known}.")
        usual = [bool(_CONTROL_NAME.fullmatch(re.sub(r"[\W_\d]+", " ", key).strip())) for key in keys]
        return cls(
            [(date(1970, 1, 1) + timedelta(day)).isoformat() for day in log.days.tolist()],
            [name or "(blank)" for name in log.variants] if any(log.variants) else [None],
            np.isin(keys, list(map(label_key, controls))) if controls else np.array(usual),
        )

    @property
    def order(self) -> list[int]:
        """The variants' numbers: controls first, then by name."""
        return sorted(range(len(self.variants)), key=lambda one: (not self.controls[one], self.variants[one] or ""))


def periods(totals: Totals, calendar: Calendar, *, replayed: bool) -> Iterator[Period]:
    lost = totals.lost
    for day, name in enumerate(calendar.days):
        for variant in (one for one in calendar.order if totals.searches[one, day]):
            for best, guessed in totals.readings:
                pages = best.of_variant(variant).over(slice(day, day + 1))
                known = replayed and pages.people.any()
                yield Period(
                    name,
                    calendar.variants[variant],
                    best.members.attribute,
                    int(totals.searches[variant, day]),
                    int(pages.searches.sum()),
                    _gap(best, pages),
                    Ratio.of(pages.repaired, pages.people).value if known else None,
                    Ratio.of(pages.unrepaired, pages.people).value if known else None,
                    _exposure(best, best.exposure[variant, day]),
                    _is_estimated(best, guessed, (variant, day)),
                    float(lost[day]),
                )


def arms(totals: Totals, calendar: Calendar) -> Iterator[Arm]:
    """The baseline is the first control, or else the first by name. Others count the days that they share with it."""
    base = calendar.order[0]
    for best, guessed in totals.readings if len(calendar.variants) > 1 else ():
        for variant in calendar.order:
            partners = totals.searches[[one for one in calendar.order if one != variant] if variant == base else [base]]
            shared = (totals.searches[variant] > 0) & partners.any(axis=0)
            days = shared if shared.any() else totals.searches[variant] > 0
            ours = best.of_variant(variant).over(days)
            theirs = best.of_variant(base).over(days if shared.any() else slice(None))
            change = Ratio.of(ours.gap, ours.people) - Ratio.of(theirs.gap, theirs.people)
            yield Arm(
                calendar.variants[variant] or "",
                best.members.attribute,
                bool(calendar.controls[variant]),
                bool(shared.any()),
                int(days.sum()),
                int(totals.searches[variant, days].sum()),
                _gap(best, ours),
                _exposure(best, best.exposure[variant, days].sum(axis=0)),
                None if variant == base else calendar.variants[base],
                None if variant == base else _estimate(change, floor=-1),
                _is_estimated(best, guessed, (variant, days)),
            )


def _is_estimated(best: Tally, guessed: Tally, cells: tuple[int, int | np.ndarray]) -> bool:
    labelled, people = best.pages.people[cells].sum(), guessed.pages.people[cells].sum()
    return bool(best.members.guessed > 0 or labelled < _LEAST_LABELLED * people)


def _gap(tally: Tally, pages: Pages) -> Estimate | None:
    return _estimate(Ratio.of(pages.gap, pages.people), tally.members.doubt.sum() / 2, skewed=True)


def _exposure(tally: Tally, sums: np.ndarray) -> dict[str, Estimate]:
    members = tally.members
    shares = (
        _estimate(Ratio.of(own, sums.sum(axis=1)), doubt) for own, doubt in zip(sums.T, members.doubt, strict=True)
    )
    return {group: share for group, share in zip(members.groups, shares, strict=True) if share}


def _estimate(ratio: Ratio, doubt: float = 0.0, floor: float = 0.0, *, skewed: bool = False) -> Estimate | None:
    low, high = ratio.interval(doubt, skewed=skewed)
    return Estimate(ratio.value, max(low, floor), min(high, 1.0)) if ratio.queries else None
