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
from evenlens.results.decision import Change, Coverage
from evenlens.results.keys import Key

DEEPEST_RELEVANT = 10_000  # average precision gives no credit for a result below this rank
_METRICS = (f"ndcg_at_{FIRST_PAGE}", f"precision_at_{FIRST_PAGE}", "map")
_FEWEST_QUERIES = 5
_HIGHEST_CHANCE = 0.9
_ALL_RELEVANT = "the judgments call nearly every picture relevant, so random results would score as well."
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
    """Measures lists of results against judgments. `grades` maps each query's relevant places to their grades.

    `judged` has each query's places with a judgment, relevant or not.
    """

    queries: Queries
    grades: tuple[dict[int, float], ...]
    judged: tuple[frozenset[int], ...]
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
        rejected = sorted({file for files in graded for file in files} - places.keys())
        places |= dict(zip(rejected, pool.places_of(rejected, [], id_column).tolist(), strict=True)) if rejected else {}
        places |= {file: place for place, file in enumerate(outside, len(pool))}
        judged = tuple(frozenset(places[file] for file in row if places[file] >= 0) for row in graded)
        rows = digest([pool.identity, *queries.hashes.values()])
        if asked:  # these searches were drawn by their traffic, so they now count alike
            alike = replace(queries, counts=None)
            return AnsweredRelevance(alike, grades, judged, len(pool), rows, (_ANSWERED,), asked.chance)
        total, kept = sum(map(len, relevant)), sum(map(len, grades))
        if kept < total:
            notes.append(
                f"Relevance leaves out {total - kept:,} of {total:,} relevant judgments, whose files are not among the "
                f"{len(pool):,} images searched."
            )
        if idle := [text for text, found in zip(queries.texts, grades, strict=True) if not found]:
            notes.append(f"Relevance leaves out {len(idle):,} of the queries, with no relevant image: {listed(idle)}.")
        return cls(queries, grades, judged, len(pool) + len(outside), rows, tuple(notes))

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
        objection = objection or (_ALL_RELEVANT if (weights @ chance)[1] > _HIGHEST_CHANCE else None)
        judged = self._share_judged(_pages(top), self._weights)
        figures = {
            metric: HeadlineFigure.of(Figure.smooth(mean, error), self.rows, luck, 0, 1, objection)
            for metric, mean, error, luck in zip(_METRICS, means, errors.T, weights @ chance, strict=True)
        }
        return RelevanceFindings(
            {Key.of(metric): figure for metric, figure in figures.items()},
            tuple(RelevanceScore(metric, len(used), figure.estimate, judged) for metric, figure in figures.items()),
            tuple(
                QueryRelevance(self.queries.texts[query], len(self.grades[query]), *scores)
                for query, scores in zip(used, found.tolist(), strict=True)
            ),
        )

    def where_changed(self, before: np.ndarray, after: np.ndarray, seed: int) -> tuple[int, tuple[Change, ...]]:
        """How many judged searches have new results on page one, as so many of equal weight, and their changes.

        The searches that a repair leaves alone say nothing of its cost, and would only dilute it.
        """
        weights = self._changed_weights(before, after)
        if not weights.any():
            return 0, ()
        changed = replace(self, queries=replace(self.queries, counts=weights))
        first, second = (changed.measure(top, seed).headline for top in (before, after))
        return round(weights.sum() ** 2 / np.square(weights).sum()), changes(first, second)

    def coverage(self, before: np.ndarray, after: np.ndarray) -> Coverage | None:
        """How much of what the repair changed has a judgment. None if it changed no judged search."""
        weights, pages = self._changed_weights(before, after), _pages(before)
        if not weights.any():
            return None
        removed = [old - new for old, new in zip(pages, _pages(after), strict=True)]
        copied = np.average([self._is_copy(query, before[query]) for query in range(len(weights))], weights=weights)
        return Coverage(self._share_judged(pages, weights), self._share_judged(removed, weights), bool(copied > 0.5))

    @property
    def _weights(self) -> np.ndarray:
        return self.queries.weights * np.array([bool(grades) for grades in self.grades])

    def _changed_weights(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        moved = [old != new for old, new in zip(_pages(before), _pages(after), strict=True)]
        return self._weights * moved[: len(self.queries)]

    def _share_judged(self, results: Sequence[set[int]], weights: np.ndarray) -> float:
        counts = [(len(shown & judged), len(shown)) for shown, judged in zip(results, self.judged, strict=False)]
        known, total = weights @ np.array(counts)
        return float(known / total) if total else 1.0

    def _is_copy(self, query: int, places: np.ndarray) -> bool:
        """Whether the query's judgments are its first results, a page of them or more, all with one grade."""
        grades, first = self.grades[query], places[places >= 0][: len(self.judged[query])].tolist()
        alike = len(set(grades.values())) == 1 and len(grades) == len(self.judged[query]) >= FIRST_PAGE
        return alike and all(place in grades for place in first)

    def _score(self, grades: dict[int, float], places: np.ndarray) -> list[tuple[float, float, float]]:
        gains = np.array([grades.get(place, 0) for place in places[places >= 0].tolist()], float)
        every = np.array(list(grades.values()))
        return [relevance(gains, every, FIRST_PAGE), chance_relevance(every, FIRST_PAGE, len(gains), self.items)]


def _pages(top: np.ndarray) -> list[set[int]]:
    return [{place for place in page if place >= 0} for page in top[:, :FIRST_PAGE].tolist()]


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
