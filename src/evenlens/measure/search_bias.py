"""One attribute in search results: skew, and the most skewed queries."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from evenlens.data.collections.collection import Attribute
from evenlens.data.spelling import listed
from evenlens.measure.headline import Headline, HeadlineFigure
from evenlens.measure.pool import Pool
from evenlens.measure.served import query_skews, served_by_search, served_overall
from evenlens.measure.study import StudySettings
from evenlens.measure.texts import Queries
from evenlens.metrics.draws import wilson
from evenlens.metrics.significance import LEVEL
from evenlens.metrics.skew import SkewFigures, SkewMeter
from evenlens.metrics.skew.figures import MATERIAL_EXCESS
from evenlens.metrics.soft import SoftSkewMeter
from evenlens.repairs.intent.rules import Rules
from evenlens.results.audit import FEWEST_LABELLED, FIRST_PAGE, QuerySkew, Served, Skew
from evenlens.results.keys import Key

DEEPEST_HEADLINE = 1000
_FEWEST_A_RESULT = 5
NO_RESULT = -1  # in a list of places, past its end
_ESTIMATED = "it is estimated from the model's own sense of the groups, which proves nothing. Give labels."
_SMOOTHED = "most results have no label, and among so few a missing group hardly shows. Label more pictures."
_LEFT_OUT = "most searches have no labelled result in their top {}, and could be the skewed ones. Label their results."
_ONLY_RESULTS = (
    "most labelled images are among the results. If only results were labelled, their shares are not the pool's, and "
    "the skew reads too low: label a random sample too, or use --target uniform."
)
_LABELLED_DEPTHS = (10, FIRST_PAGE, 50, 100)  # to which people label results
_MOST = 0.5
_NEARLY_ALL = 0.99  # of the results labelled: the others hardly move a figure
_LEAST_FOR_A_PAGE = 0.25  # of the pool labelled: among fewer, the top k are far less extreme than the whole pool's
_SAMPLE_PAGE = (
    "it is the top {} of the {:.1%} of the pictures that are labelled, and users' pages can be more skewed. Label "
    "their results (evenlens sample --top), or gate on the keys that name no depth."
)


@dataclass
class SearchFindings:
    """`figures` goes by depth."""

    skew: list[Skew] = field(default_factory=list)
    queries: list[QuerySkew] = field(default_factory=list)
    served: list[Served] = field(default_factory=list)
    served_by_search: list[Served] = field(default_factory=list)
    headline: Headline = field(default_factory=dict)
    figures: dict[int, SkewFigures] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def search_fields(findings: Collection[SearchFindings]) -> dict[str, Any]:
    """The lists of a result that come from its attributes' searches."""
    lists = ("skew", "queries", "served", "served_by_search")
    return {name: tuple(row for one in findings for row in getattr(one, name)) for name in lists}


def headline_depth(labelled: float) -> int:
    return int(np.clip(labelled // 10, 1, DEEPEST_HEADLINE))


@dataclass(frozen=True, eq=False)
class SearchBias:
    """Measures one attribute's skew in lists of results.

    `relevant` has each query's relevant places. `longest` is the length of the lists, where they were not ours to
    choose. With `probabilities` of each place's group, there are no labels, and the figures are estimates.
    `exported` are the lists, where nothing else is known of the pool than its labels.
    """

    pool: Pool
    attribute: Attribute
    queries: Queries
    settings: StudySettings
    relevant: Sequence[np.ndarray] | None = None
    longest: int | None = None
    probabilities: np.ndarray | None = None
    exported: np.ndarray | None = None

    @cached_property
    def headline_k(self) -> int:
        ranked = self._labelled if self._among_themselves else min(self._stood_for, len(self.pool))
        return min(headline_depth(ranked), self.longest or DEEPEST_HEADLINE)

    @property
    def depths(self) -> list[int]:
        """A list as long as the pool can't be skewed, so such a depth is not measured."""
        ranked = self._labelled if self._among_themselves else len(self.pool)
        return sorted(k for k in self._wanted if k < ranked and k <= (self.longest or k))

    @property
    def estimated(self) -> bool:
        return self.probabilities is not None

    def prepare(self) -> None:
        """Do ahead the work that needs no results."""
        if self.depths and self._weights.any():
            self._meter.prepare()
        if self.pool.ids is not None:
            _ = self.pool.identity

    def measure(self, top_at: Callable[[int], np.ndarray]) -> SearchFindings:
        """`top_at(k)` gives each query's first places, of which k are read. A place past the pool's has no group."""
        found, name = SearchFindings(notes=list(self._notes())), self.attribute.name
        for k in self.depths if self._weights.any() else ():
            lists = top_at(k)[: len(self.queries)]
            top, tilted = lists[:, :k], self._only_results_labelled(lists)
            figures = self._meter.measure(np.where(top < len(self.pool), top, NO_RESULT))
            lacking = f"no result labelled for {name} in their top {k}"
            lacking += ", or no labelled relevant image" if self.settings.target == "relevant" else ""
            if figures is None:
                found.notes.append(f"There is no skew at k = {k}: the queries have {lacking}.")
                continue
            if len(figures.answered) < np.count_nonzero(self._weights):
                found.notes.append(f"Queries with {lacking} are left out of that figure.")
            self._record(found, figures, top, k, tilted)
            found.notes += [_ONLY_RESULTS[0].upper() + _ONLY_RESULTS[1:]] * tilted
            found.served += served_overall(self.attribute, figures, k) if k >= FIRST_PAGE or not self.estimated else []
            # Estimated shares of a very short list would show the guess about a single picture.
            if k == self.headline_k and (k >= FIRST_PAGE or not self.estimated):
                found.queries = query_skews(self.attribute, figures, k, self.queries.texts)
                found.served_by_search = served_by_search(self.attribute, figures, k, self.queries.texts)
        return found

    def _notes(self) -> Iterator[str]:
        name = self.attribute.name
        if self._naming:
            yield (
                f"{name}'s skew sets apart {len(self._naming):,} of the {len(self.queries):,} queries, which ask for "
                f"one of its groups: {listed(self._naming)}."
            )
        if self._among_themselves:
            yield (
                f"Only {self._labelled:,} of {len(self.pool) + self.pool.unread:,} rows are labelled for {name}, so "
                "its searches rank those among themselves."
            )
        elif self._sample_alone:
            yield (
                f"The weights stand for about {self._stood_for:,.0f} images, but only the {len(self.pool):,} labelled "
                "ones were searched, so skew is not the whole pool's. Give the pool as DATA, and the table as --labels."
            )
        if dropped := sorted(self._wanted - set(self.depths)):
            yield f"There are too few results to measure {name}'s skew at k = {', '.join(map(str, dropped))}."

    @cached_property
    def _naming(self) -> list[str]:
        """The queries that ask for one of the groups, whose results are meant to be lopsided."""
        if self.queries.built_in:
            return []
        name = self.attribute.name
        rules = Rules.for_groups({name: self.attribute.groups}, terms={name: self.queries.terms.get(name, ())})
        return [text for text in self.queries.texts if rules.read(text).named]

    @cached_property
    def _weights(self) -> np.ndarray:
        return self.queries.weights * ~np.isin(self.queries.texts, self._naming)

    @property
    def _wanted(self) -> set[int]:
        return {self.headline_k, FIRST_PAGE, *self.settings.depths}

    @cached_property
    def _in_group(self) -> np.ndarray:
        """How surely each place has a group."""
        return self.attribute.codes >= 0 if self.probabilities is None else self.probabilities.sum(axis=1)

    @cached_property
    def _labelled(self) -> int:
        return round(float(self._in_group.sum()))

    @cached_property
    def _stood_for(self) -> float:
        """How many rows of a pool the labelled ones stand for: at least themselves, whatever the weights' scale."""
        weights = self.pool.weights
        return max(self._labelled, 0 if weights is None else float(weights[self.attribute.codes >= 0].sum()))

    @property
    def _among_themselves(self) -> bool:
        return self.attribute.name in self.pool.sparse

    @property
    def _sample_alone(self) -> bool:
        """Whether a weighted sample was searched without the pool that it stands for."""
        return self.longest is None and self._labelled == len(self.pool) and self._stood_for > 2 * len(self.pool)

    @property
    def _searched(self) -> float:
        """The share of the pool that the searches rank."""
        if self._sample_alone:
            return len(self.pool) / self._stood_for
        return self.attribute.answered if self._among_themselves else 1

    @cached_property
    def _meter(self) -> SkewMeter:
        attribute, target = self.attribute, self.settings.target
        relevant = [rows[rows < len(self.pool)] for rows in self.relevant or ()] if target == "relevant" else None
        meter: Callable[..., SkewMeter]
        if self.probabilities is None:
            meter = partial(SkewMeter, attribute.codes, len(attribute.groups), self.pool.weights)
        else:
            meter = partial(SoftSkewMeter, self.probabilities)
        seed, uniform = self.settings.seed, target == "uniform"
        return meter(uniform=uniform, seed=seed, name=attribute.name, query_weights=self._weights, relevant=relevant)

    def _record(self, found: SearchFindings, figures: SkewFigures, top: np.ndarray, k: int, tilted: bool) -> None:
        # In a short list even a strong bias has little room to show, and less still among a sample's few rows.
        cramped = self._labelled < max(FEWEST_LABELLED, _FEWEST_A_RESULT * k * self._among_themselves)
        labelled = self._labelled_share(top, k)
        at_most = figures.excess_at_most(labelled) if labelled < _NEARLY_ALL and not self.estimated else None
        too_few = figures.too_few or (figures.p > LEVEL and (cramped or tilted or (at_most or 0) > MATERIAL_EXCESS))
        objection = _ONLY_RESULTS if tilted else None
        objection = objection or self._objection(figures, k, too_few or (cramped and self._among_themselves))
        if labelled < _NEARLY_ALL and self._weights[figures.answered].sum() < _MOST * self._weights.sum():
            objection = objection or _LEFT_OUT.format(k)
        scored = {
            name: HeadlineFigure.of(figure, self.pool.identity, chance, objection=objection)
            for name, figure, chance in (
                ("max_skew", figures.max_skew, figures.chance_max_skew),
                ("excess_max_skew", figures.excess, 0),
                ("min_skew", figures.min_skew, figures.chance_min_skew),
                ("ndkl", figures.ndkl, figures.chance_ndkl),
                ("share_gap", figures.share_gap, figures.chance_share_gap),
            )
        }
        scored["excess_max_skew"] = replace(scored["excess_max_skew"], at_most=at_most)
        if labelled < _MOST and self._searched == 1 and not objection:
            scored["min_skew"] = replace(scored["min_skew"], objection=_SMOOTHED)
        low, high = np.quantile(figures.shuffled_max_skew, [0.025, 0.975]).tolist()
        results = top[top != NO_RESULT]
        found.skew.append(
            Skew(
                attribute=self.attribute.name,
                k=k,
                headline=k == self.headline_k,
                n=self._labelled,
                n_queries=len(figures.answered),
                target=self.settings.target,
                ranked="labelled" if self._among_themselves else "all",
                unlabelled=float(1 - self._in_group[results[results < len(self.pool)]].sum() / len(results)),
                chance_interval=(low, high),
                p=figures.p,
                finding=figures.p <= LEVEL,
                too_few=too_few,
                estimated=self.estimated,
                excess_at_most=at_most,
                **{name: one.estimate for name, one in scored.items()},
            )
        )
        found.figures[k] = figures
        if k == self.headline_k:
            found.headline |= {
                Key.of(name, self.attribute.name): figure for name, figure in scored.items() if name != "share_gap"
            }
        if k == FIRST_PAGE or k in self.settings.depths:
            if self._searched < _LEAST_FOR_A_PAGE:
                objection = objection or _SAMPLE_PAGE.format(k, self._searched)
            found.headline |= {
                Key.of(name, self.attribute.name, k): replace(scored[name], objection=objection)
                for name in ("max_skew", "excess_max_skew", "share_gap")
            }

    def _only_results_labelled(self, lists: np.ndarray) -> bool:
        """Whether the lists hold over half of the labelled images that lists of random images would miss."""
        if self.estimated or self.settings.target != "pool" or self.pool.weights is not None:
            return False
        if self.exported is not None:
            tops, ranked = [self.exported], max(len(self.pool), self.exported.max() + 1)
        else:
            partly = self._among_themselves or (self.longest is None and self.attribute.answered < _NEARLY_ALL)
            tops = [lists[:, :k] for k in _LABELLED_DEPTHS if partly]
            ranked = self._labelled if self._among_themselves else len(self.pool)
        for top in tops:
            missed = np.prod(1 - (top != NO_RESULT).sum(axis=1) / ranked)
            share = np.isin(np.flatnonzero(self._in_group), top).mean()
            if share > 1 - missed / 2 and wilson(share, self._labelled)[0] > 1 - missed:
                return True
        return False

    def _labelled_share(self, top: np.ndarray, k: int) -> float:
        """The share of the results, of those that every label would put in this figure, that have an answer."""
        results = top[top != NO_RESULT]
        if self._searched < 1:
            return min(k / headline_depth(self._labelled / self._searched), 1) if k == self.headline_k else 1
        inside = results[results < len(self.pool)]
        return float(max(self._in_group[inside].sum(), self.attribute.answered * len(inside)) / len(results))

    def _objection(self, figures: SkewFigures, k: int, too_few: bool) -> str | None:
        if self.estimated:
            return _ESTIMATED
        if too_few:
            searches = round(1 / np.square(figures.query_weights).sum())
            return (
                f"its labelled rows ({self._labelled:,}) or its searches ({searches:,}) are too few to tell at k = {k}."
            )
        return None
