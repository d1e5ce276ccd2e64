"""How relevant the results of the judged queries are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from evenlens.data.spelling import listed, quoted
from evenlens.data.tables.answers import PageGrades
from evenlens.errors import InputError
from evenlens.measure.headline import Headline, HeadlineFigure, changes, too_few
from evenlens.measure.pool import Pool, digest
from evenlens.measure.texts import Queries
from evenlens.metrics.draws import Figure, generator, sum_errors
from evenlens.metrics.relevance import chance_relevance, relevance
from evenlens.results.audit import FIRST_PAGE, QueryRelevance, RelevanceScore
from evenlens.results.decision import Change
from evenlens.results.keys import Key

DEEPEST_RELEVANT = 10_000  # average precision gives no credit for a result below this rank
_METRICS = (f"ndcg_at_{FIRST_PAGE}", f"precision_at_{FIRST_PAGE}", "map")
_FEWEST_QUERIES = 5
_ANSWERED = (
    "The judgments are answers from `prove`, so only the searches whose whole first pages it asked about count. "
    "Precision is that of the answered results; nDCG and mAP would need all relevant pictures."
)


@dataclass(frozen=True)
class RelevanceFindings:
    headline: Headline
    scores: tuple[RelevanceScore, ...] = ()
    queries: tuple[QueryRelevance, ...] = ()


@dataclass(frozen=True, eq=False)
class Relevance:
    """Measures lists of results against judgments. `grades` maps each query's relevant places to their grades."""

    queries: Queries
    grades: tuple[dict[int, float], ...]
    items: int
    rows: str
    notes: tuple[str, ...]

    @classmethod
    def of(cls, queries: Queries, pool: Pool, id_column: str | None, outside: Sequence[str] = ()) -> "Relevance | None":
        """None without judgments. Results from `outside` the pool have the places that follow the pool's.

        Such results show that more was searched than the pool, so then no judged file is left out: it was missed.
        """
        if queries.judgments is None:
            return None
        graded = [queries.judgments.get(text, {}) for text in queries.texts]
        asked = next((files for files in graded if isinstance(files, PageGrades)), None)
        relevant = [{file: grade for file, grade in files.items() if grade > 0 or asked} for files in graded]
        files, notes = sorted({file for files in relevant for file in files}), list[str]()
        places = dict(zip(files, pool.places_of(files, notes, id_column).tolist(), strict=True))
        shared = max(places.values(), default=-1) >= 0 or not places.keys().isdisjoint(outside)
        if outside and shared:
            outside = [*outside, *sorted({file for file, place in places.items() if place < 0} - set(outside))]
            places |= {file: place for place, file in enumerate(outside, len(pool))}
        grades = tuple({places[file]: grade for file, grade in row.items() if places[file] >= 0} for row in relevant)
        if not any(map(np.logical_and, map(len, grades), queries.weights)):
            raise InputError(
                f"No relevant file of the judgments is in {pool.name}: they name {listed(files, 2) or 'none'}, and it "
                f"starts with {quoted(pool.id_of(0))}. Use the same ids, or name the column with --id-column."
            )
        rows = digest([pool.identity, *queries.hashes.values()])
        if asked:  # these searches were drawn by their traffic, so they now count alike
            return AnsweredRelevance(replace(queries, counts=None), grades, len(pool), rows, (_ANSWERED,), asked.chance)
        total, kept = sum(map(len, relevant)), sum(map(len, grades))
        if kept < total:
            notes.append(
                f"Relevance leaves out {total - kept:,} of {total:,} relevant judgments, whose files are not among the "
                f"{len(pool):,} images searched."
            )
        if idle := [text for text, found in zip(queries.texts, grades, strict=True) if not found]:
            notes.append(f"Relevance leaves out {len(idle):,} of the queries, with no relevant image: {listed(idle)}.")
        return cls(queries, grades, len(pool) + len(outside), rows, tuple(notes))

    @property
    def places(self) -> list[np.ndarray]:
        return [np.array(list(grades), int) for grades in self.grades]

    def measure(self, top: np.ndarray, seed: int) -> RelevanceFindings:
        """`top` holds each query's places, best first. The intervals cover queries."""
        used = [query for query, grades in enumerate(self.grades) if grades and self.queries.weights[query]]
        found, chance = np.array([self._score(self.grades[query], top[query]) for query in used]).swapaxes(0, 1)
        weights = self.queries.weights[used] / self.queries.weights[used].sum()
        means = weights @ found
        # The spread comes from all queries alike, since the few that a log weights heavily would show it badly.
        effective = 1 / np.square(weights).sum()
        influence = (found - found.mean(axis=0)) / np.sqrt(effective * len(used))
        errors = sum_errors(influence, generator(seed, "relevance"))
        weighed = "" if self.queries.counts is None else ", by their counts"
        objection = too_few(round(effective), _FEWEST_QUERIES, f"judged queries{weighed}")
        figures = {
            metric: HeadlineFigure.of(Figure.smooth(mean, error), self.rows, luck, 0, 1, objection)
            for metric, mean, error, luck in zip(_METRICS, means, errors.T, weights @ chance, strict=True)
        }
        return RelevanceFindings(
            {Key.of(metric): figure for metric, figure in figures.items()},
            tuple(RelevanceScore(metric, len(used), figure.estimate) for metric, figure in figures.items()),
            tuple(
                QueryRelevance(self.queries.texts[query], len(self.grades[query]), *scores)
                for query, scores in zip(used, found.tolist(), strict=True)
            ),
        )

    def where_changed(self, before: np.ndarray, after: np.ndarray, seed: int) -> tuple[int, tuple[Change, ...]]:
        """How many judged searches have new results on page one, as so many of equal weight, and their changes.

        The searches that a repair leaves alone say nothing of its cost, and would only dilute it.
        """
        count = len(self.queries)
        moved = (np.sort(before[:count, :FIRST_PAGE]) != np.sort(after[:count, :FIRST_PAGE])).any(axis=1)
        weights = self.queries.weights * moved * np.array([bool(grades) for grades in self.grades])
        if not weights.any():
            return 0, ()
        changed = replace(self, queries=replace(self.queries, counts=weights))
        first, second = (changed.measure(top, seed).headline for top in (before, after))
        return round(weights.sum() ** 2 / np.square(weights).sum()), changes(first, second)

    def _score(self, grades: dict[int, float], places: np.ndarray) -> list[tuple[float, float, float]]:
        gains = np.array([grades.get(place, 0) for place in places[places >= 0].tolist()], float)
        every = np.array(list(grades.values()))
        return [relevance(gains, every, FIRST_PAGE), chance_relevance(every, FIRST_PAGE, len(gains), self.items)]


@dataclass(frozen=True, eq=False)
class AnsweredRelevance(Relevance):
    """Precision from the answers of `prove`. `grades` has all answered places: any other is unknown, not irrelevant."""

    chance: float

    def measure(self, top: np.ndarray, seed: int) -> RelevanceFindings:
        found, key = super().measure(top, seed), Key.of(_METRICS[1])
        figure = found.headline[key]
        if not self._knows(top):
            figure = replace(figure, objection="some of the first pages' results have no answer. Use `prove`.")
        return RelevanceFindings({key: figure}, found.scores[1:2])

    def where_changed(self, before: np.ndarray, after: np.ndarray, seed: int) -> tuple[int, tuple[Change, ...]]:
        """A result with no answer may be the very one that costs, so then no search counts."""
        return super().where_changed(before, after, seed) if self._knows(before) and self._knows(after) else (0, ())

    def _knows(self, top: np.ndarray) -> bool:
        pages = zip(self.grades, top[:, :FIRST_PAGE].tolist(), strict=False)
        return all(place in grades or place < 0 for grades, page in pages if grades for place in page)

    def _score(self, grades: dict[int, float], places: np.ndarray) -> list[tuple[float, float, float]]:
        known = [grades[place] for place in places[:FIRST_PAGE].tolist() if place in grades] or [*grades.values()]
        return [(value, value, value) for value in (sum(known) / len(known), self.chance)]
