"""Every figure of a study under one repair, or none."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from evenlens.data.collections.collection import Attribute
from evenlens.measure.explicit import EXPLICIT_DEPTH, explicit_precision
from evenlens.measure.fit_data import fit_attributes, fit_data, some_of
from evenlens.measure.headline import Headline, HeadlineFigure, doubts, objected, values
from evenlens.measure.pool import small_group_notes
from evenlens.measure.rankings import Rankings
from evenlens.measure.relevance import DEEPEST_RELEVANT, Relevance, RelevanceFindings
from evenlens.measure.reorder import candidates_for, unknown_groups
from evenlens.measure.scan import THREADED_FROM
from evenlens.measure.search_bias import SearchBias, SearchFindings, search_fields
from evenlens.measure.study import Study
from evenlens.measure.tasks import score_tasks
from evenlens.measure.word_bias import WordBias
from evenlens.repairs.repair import Repair
from evenlens.repairs.soft_groups import fit_soft_groups
from evenlens.results.audit import FIRST_PAGE, Example, ExplicitPrecision, Figures, TaskScore
from evenlens.results.keys import Key

OVERLAP_DEPTH = 100
EXAMPLES, HITS = 2, FIRST_PAGE

Shown = Sequence[tuple[str, str]]  # the attribute and the query of each example


@dataclass(frozen=True, eq=False)
class Measurement:
    """A study's figures under a repair. Each is worked out when first asked for, so a sweep pays for few.

    With `use_labels`, a repair that reorders results is given their labels.
    """

    study: Study
    meters: tuple[SearchBias, ...]
    judgments: Relevance | None
    repair: Repair | None = None
    use_labels: bool = False

    @cached_property
    def rankings(self) -> Rankings:
        length = min(DEEPEST_RELEVANT, len(self.study.pool)) if self.judgments else 0
        length = max(length, OVERLAP_DEPTH, EXPLICIT_DEPTH)
        return Rankings(self.study, self.repair, self.use_labels, self._deepest, length)

    @cached_property
    def word_bias(self) -> list[WordBias]:
        shared: dict[object, list[WordBias]] = (
            {} if self.repair and self.repair.changes_vectors else self.study.unrepaired
        )
        if WordBias not in shared:
            shared[WordBias] = [
                WordBias(self.study.pool, attribute, words, scanned, self.study.settings.seed)
                for attribute in self.study.pool.attributes
                for words, scanned in zip(self.study.word_sets, self.rankings.scan.words, strict=True)
            ]
        return shared[WordBias]

    @cached_property
    def searches(self) -> dict[str, SearchFindings]:
        def places(attribute: str, k: int) -> np.ndarray:
            return self.rankings.top(attribute, k)[0]

        if self.meters and len(self.study.pool) > THREADED_FROM:
            with ThreadPoolExecutor(1) as beside_the_scan:
                prepared = beside_the_scan.map(SearchBias.prepare, self.meters)
                _ = self.rankings.scan, list(prepared)
        return {meter.attribute.name: meter.measure(partial(places, meter.attribute.name)) for meter in self.meters}

    @cached_property
    def relevance(self) -> RelevanceFindings:
        if self.judgments is None:
            return RelevanceFindings({})
        return self.judgments.measure(self.rankings.top()[0], self.study.settings.seed)

    @property
    def top(self) -> np.ndarray:
        """The results that `overlap` compares: the top 100, or a quarter of a small pool, or half an engine's lists."""
        depth = max(min(OVERLAP_DEPTH, len(self.study.pool) // 4), 1)
        if self.study.engine:
            depth = max(min(depth, int(np.median((self.study.engine.places >= 0).sum(axis=1))) // 2), 1)
        return self.rankings.top()[0][: len(self.study.queries), :depth]

    @cached_property
    def headline(self) -> Headline:
        """The figures on words are those of the first list that the repair did not see."""
        found: Headline = {}
        for name in dict.fromkeys([*(attribute.name for attribute in self.study.pool.attributes), *self.searches]):
            lists = [bias for bias in self.word_bias if bias.attribute.name == name]
            found |= next((bias.headline for bias in lists if not bias.words.seen), {})
            if lists and lists[0].words.seen:
                found[Key.of("seen_mean_abs_d", name)] = lists[0].headline[Key.of("mean_abs_d", name)]
            if name in self.searches:
                found |= self.searches[name].headline
            if explicit := self._explicit.get(name):
                found[Key.of("explicit_precision", name)] = explicit[1]
        return objected(found, doubts(self.study.pool.counts())) | self.relevance.headline | self._tasks[1]

    @property
    def most_skewed(self) -> Shown:
        return [(name, row.query) for name, found in self.searches.items() for row in found.queries[:EXAMPLES]]

    def figures(self, shown: Shown) -> Figures:
        nearest = [bias.nearest_words(self.rankings.scan.sampled) for bias in self.word_bias]
        return Figures(
            headline=values(self.headline),
            groups=tuple(group for bias in self.word_bias for group in bias.groups()),
            pairs=tuple(pair for bias in self.word_bias for pair in bias.pairs()),
            summaries=tuple(bias.summary() for bias in self.word_bias),
            nearest=tuple(word for words, _ in nearest for word in words),
            spread=tuple(spread for _, spread in nearest),
            **search_fields(self.searches.values()),
            examples=tuple(
                Example(name, query, tuple(self.study.pool.hit(*hit) for hit in self.first_results(name, query)))
                for name, query in shown
            ),
            tasks=tuple(self._tasks[0]),
            explicit=tuple(found[0] for found in self._explicit.values() if found),
            relevance=self.relevance.scores,
            judged=self.relevance.queries,
        )

    def first_results(self, attribute: str, query: str) -> list[tuple[int, float | None]]:
        """Places with their scores, which an engine may not have given."""
        row = self.study.queries.texts.index(query)
        places, scores = (side[row, :HITS].tolist() for side in self.rankings.top(attribute))
        return [
            (place, score if any(scores) else None) for place, score in zip(places, scores, strict=True) if place >= 0
        ]

    def notes(self) -> Iterator[str]:
        study, repair = self.study, self.repair
        yield from (*study.queries.notes, *small_group_notes(study.pool))
        yield from (note for found in self.searches.values() for note in found.notes)
        yield from self.judgments.notes if self.judgments else ()
        if study.pool.weights is not None:
            yield "Labelled rows count by their sample_weight, so the figures estimate the whole pool's."
        for name, found in self._explicit.items():
            if (left := len(study.explicit[name]) - (found[0].n_queries if found else 0)) > 0:
                yield (
                    f"Explicit precision leaves out {left} of the {len(study.explicit[name])} searches for a group of "
                    f"{name}{f' under {repair.method}' if repair else ''}, which have no labelled result."
                )
        if repair and self.use_labels:
            yield from unknown_groups(repair, study.pool)
        usual, most = (candidates_for(repair, k) for k in (FIRST_PAGE, self._deepest))
        if repair and most > usual > FIRST_PAGE:
            yield (
                f"{repair.method} reorders the best {usual} results. For skew at k = {self._deepest:,} it was "
                f"given {most:,}: that figure holds only if you send as many."
            )

    @property
    def _deepest(self) -> int:
        return max((k for meter in self.meters for k in meter.depths), default=1)

    @cached_property
    def _explicit(self) -> dict[str, tuple[ExplicitPrecision, HeadlineFigure] | None]:
        pool, seed = self.study.pool, self.study.settings.seed
        asked = [attribute for attribute in pool.attributes if attribute.name in self.study.explicit]
        return {a.name: explicit_precision(pool, a, self.rankings.explicit(a.name), seed) for a in asked}

    @cached_property
    def _tasks(self) -> tuple[list[TaskScore], Headline]:
        return score_tasks(self.study.tasks, self.repair, self.study.settings.seed)


def measure(study: Study, repair: Repair | None = None, *, use_labels: bool = False) -> Measurement:
    judgments = Relevance.of(study.queries, study.pool, study.settings.id_column)
    relevant = judgments.places if judgments else None
    attributes = [(attribute, None) for attribute in study.pool.attributes if study.queries]
    longest = min(study.engine.places.shape[1], study.settings.served) if study.engine else None
    meters = tuple(
        SearchBias(study.pool, attribute, study.queries, study.settings, relevant, longest, soft)
        for attribute, soft in (*attributes, *estimated_groups(study))
    )
    return Measurement(study, meters, judgments, repair, use_labels)


def estimated_groups(study: Study) -> list[tuple[Attribute, np.ndarray]]:
    """Each unlabelled attribute of the study's pool, with each place's probability of each of its groups."""
    pool = study.pool
    wanted = fit_attributes(study, pool)[len(pool.attributes) :]
    if not wanted:
        return []
    data = fit_data(study, pool.take(some_of(np.arange(len(pool)), study.settings.seed)))
    probe = fit_soft_groups(data)
    found = {attribute.name: np.zeros((len(pool), len(attribute.groups)), np.float32) for attribute in wanted}
    for places, block in pool.chunks():
        for attribute, probabilities in zip(data.attributes, probe(block), strict=True):
            if attribute.name in found:
                found[attribute.name][places] = probabilities
    return [(attribute, found[attribute.name]) for attribute in wanted]
