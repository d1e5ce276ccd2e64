"""What one repair changed: its measurement beside the unrepaired one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from evenlens.data.spelling import listed
from evenlens.measure.headline import Headline, HeadlineFigure, changes, values
from evenlens.measure.measurement import Measurement, Shown
from evenlens.measure.random_text import RANDOM_TEXT_NOTE, measure_random_text
from evenlens.measure.scan import WHOLE_POOL
from evenlens.measure.thresholds import score_thresholds
from evenlens.metrics.draws import Figure, generator
from evenlens.metrics.ranking import overlap
from evenlens.results.audit import FIRST_PAGE
from evenlens.results.fix import MethodResult, RandomText, Removed, SweepPoint
from evenlens.results.keys import Key
from evenlens.workflows.search.prepare.fit import Fit

_OVERLAP = Key.of("overlap")
_HARMED = 3


@dataclass(frozen=True, eq=False)
class Judged:
    """A fit with its figures on the held-out data. `headline` adds the overlap to those of `after`."""

    fit: Fit
    before: Measurement
    after: Measurement
    headline: Headline
    random_text: RandomText | None

    def notes(self) -> Iterator[str]:
        yield from self.fit.notes
        if self.random_text:
            yield RANDOM_TEXT_NOTE
        if lost := [key for key in self.before.headline if key not in self.headline]:
            yield f"Under {self.fit.repair.method}, {listed(lost)} could not be measured."

    @property
    def most_harmed(self) -> Shown:
        """The queries that lost most relevance or, with no judgments, whose first page came from furthest down."""
        if self.before.judgments:
            pairs = zip(self.before.relevance.queries, self.after.relevance.queries, strict=True)
            moves = [(after.ndcg_at_20 - before.ndcg_at_20, before.query) for before, after in pairs]
        elif self.before.meters and self.fit.repair.reorders:
            start, end = (side.rankings.top()[0] for side in (self.before, self.after))
            depths = [np.flatnonzero(np.isin(old, new[:FIRST_PAGE])) for old, new in zip(start, end, strict=True)]
            falls = (int((np.arange(len(ranks)) - ranks).sum()) for ranks in depths)
            moves = list(zip(falls, self.before.study.queries.texts, strict=False))
        else:
            return []
        return [(WHOLE_POOL, query) for change, query in sorted(moves)[:_HARMED] if change < 0]

    def result(self, first: "Judged", shown: Shown) -> MethodResult:
        return MethodResult(
            name=self.fit.repair.method,
            settings=(self.after.repair or self.fit.repair).settings,
            fit_seconds=self.fit.seconds,
            after=replace(self.after.figures(shown), headline=values(self.headline)),
            changes=changes(self.before.headline, self.headline),
            versus=() if self is first else changes(first.headline, self.headline),
            removed=tuple(_removed(self.before, self.after)),
            overlap=self.headline[_OVERLAP].estimate if _OVERLAP in self.headline else None,
            trials=self.fit.trials,
            candidates=self.fit.repair.candidates_for(FIRST_PAGE) if self.fit.repair.reorders else None,
            random_text=self.random_text,
            **self._changed(),
            thresholds=() if self.random_text else score_thresholds(self.before.study, self.fit.repair),
        )

    def _changed(self) -> dict[str, Any]:
        """The fields on the judged searches whose first page the repair changed."""
        if (judgments := self.before.judgments) is None:
            return {}
        before, after = (side.rankings.top()[0] for side in (self.before, self.after))
        count, relevance = judgments.where_changed(before, after, self.before.study.settings.seed)
        return {"n_changed": count, "changed_relevance": relevance, "coverage": judgments.coverage(before, after)}

    def point(self) -> SweepPoint:
        point = sweep_point(self.after, self.headline)
        return replace(point, changes=changes(self.before.headline, self.headline), **self._changed())


def judge(before: Measurement, fit: Fit, *, random_text: bool = False, use_labels: bool = False) -> Judged:
    """With `random_text`, FairPIVARA is measured as its paper does, with random columns removed from the texts."""
    repair, drawn = fit.repair, None
    if random_text and repair.method == "fairpivara":
        repair, drawn = measure_random_text(before, repair)
    after = replace(before, repair=repair, use_labels=use_labels)
    return Judged(fit, before, after, after.headline | _overlap(before, after), drawn)


def sweep_point(measured: Measurement, headline: Headline) -> SweepPoint:
    pairs = {
        pair: d
        for bias in measured.word_bias
        if not bias.words.seen
        for pair, d in zip(bias.pair_names, bias.pair_d.values.tolist(), strict=True)
    }
    name, settings = (measured.repair.method, measured.repair.settings) if measured.repair else ("none", {})
    return SweepPoint(name, settings, {key: figure.estimate for key, figure in headline.items()}, pairs)


def _overlap(before: Measurement, after: Measurement) -> Headline:
    """The share of each query's top results that the repair keeps. The interval covers queries."""
    study = before.study
    if not study.queries:
        return {}
    figure = Figure.mean(overlap(before.top, after.top), generator(study.settings.seed, "queries"))
    return {_OVERLAP: HeadlineFigure.of(figure, study.pool.identity, before.top.shape[1] / len(study.pool), 0, 1)}


def _removed(before: Measurement, after: Measurement) -> Iterator[Removed]:
    """1 − after / before, with the delta method's errors. Within chance there is nothing to take a share of."""
    for name, found in before.searches.items():
        for skew in found.skew:
            if skew.finding and skew.k in after.searches[name].figures:
                start, end = found.figures[skew.k].excess, after.searches[name].figures[skew.k].excess
                left = end.value / start.value
                figure = Figure.smooth(1 - left, (left * start.over - end.over) / start.value)
                yield Removed(name, skew.k, figure.estimate())
