"""An engine's own results, matched with the searches to measure and with a pool."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from evenlens.data.collections.collection import Collection
from evenlens.data.spelling import counted, label_key, listed, quoted
from evenlens.data.tasks.judgments import load_judgments
from evenlens.data.tasks.rankings import Ranking, load_rankings
from evenlens.data.texts.queries import QueryLog, load_query_log
from evenlens.errors import InputError
from evenlens.measure.pool import Pool
from evenlens.measure.search_bias import NO_RESULT
from evenlens.measure.study import EngineResults, Study
from evenlens.measure.texts import Queries
from evenlens.repairs.candidates import CANDIDATES
from evenlens.results.audit import FIRST_PAGE
from evenlens.workflows.search.options.steps import StudyOptions
from evenlens.workflows.search.prepare.queries import as_queries, with_judgments


def read_rankings(
    source: Any, options: StudyOptions, collection: Collection, notes: list[str]
) -> tuple[Queries, list[Ranking]]:
    """The searches that have results, and each one's. --queries picks among them, weighs them, and names their ids."""
    rankings = load_rankings(source, options.id_column, notes, collection)
    if empty := [query for query, ids in rankings.items() if not ids]:
        notes.append(
            f"The figures leave out {len(empty):,} of {len(rankings):,} queries, with no result: {listed(empty)}."
        )
    rankings = {query: ids for query, ids in rankings.items() if ids}
    log = QueryLog(tuple(rankings))
    if options.queries is not None:
        log, rankings = _logged(load_query_log(options.queries, options.lang), rankings, notes)
    queries = as_queries(log)
    if options.judgments is not None:
        queries = with_judgments(queries, load_judgments(options.judgments, options.id_column), log.ids)
    return queries, [rankings[text] for text in queries.texts]


def _logged(log: QueryLog, rankings: Mapping[str, Ranking], notes: list[str]) -> tuple[QueryLog, dict[str, Ranking]]:
    """The log's searches that have results, and those results under the log's spelling."""
    spelt = {label_key(text): text for text in log.texts}
    texts = {name: spelt.get(label_key(log.ids.get(name, name))) for name in rankings}
    matched = {text: rankings[name] for name, text in texts.items() if text is not None}
    if not matched:
        raise InputError(
            f"No search of --queries has results. The rankings name {listed(list(rankings), 2)}, and the searches are "
            f"{listed(log.texts, 2)}. Use the same texts or ids in both."
        )
    if others := [name for name, text in texts.items() if text is None or matched[text] is not rankings[name]]:
        lists = counted(len(others), "ranking")
        notes.append(f"The figures leave out {lists} that --queries does not ask for: {listed(others)}.")
    kept, counts = np.isin(log.texts, list(matched)), np.array(log.counts or [1] * len(log.texts))
    if missing := [text for text in log.texts if text not in matched]:
        share = counts[~kept].sum() / counts.sum()
        notes.append(f"The rankings have no results for {share:.0%} of the searches of --queries: {listed(missing)}.")
    texts_kept = tuple(text for text in log.texts if text in matched)
    return replace(log, texts=texts_kept, counts=log.counts and tuple(counts[kept].tolist())), matched


def place_ids(
    pool: Pool, rankings: Sequence[Sequence[str]], notes: list[str], id_column: str | None
) -> tuple[dict[str, int], list[str]]:
    """The place of each ranked id; and the ids that the pool lacks, whose places follow its own."""
    names = sorted({name for ids in rankings for name in ids})
    places = dict(zip(names, pool.places_of(names, notes, id_column).tolist(), strict=True))
    outside = [name for name in names if places[name] < 0]
    if len(outside) == len(names):
        raise InputError(
            f"No id in the rankings is in {pool.name}: they start with {quoted(names[0])}, and it with "
            f"{quoted(pool.id_of(0))}. Use the same ids, or name the column with --id-column."
        )
    if outside:
        notes.append(
            f"{len(outside):,} ranked ids, such as {quoted(outside[0])}, are not in {pool.name}, and form no group."
        )
    return places | {name: place for place, name in enumerate(outside, len(pool))}, outside


def as_places(rankings: Sequence[Sequence[str]], places: Mapping[str, int]) -> np.ndarray:
    """A row for each list, with NO_RESULT after its end."""
    top = np.full((len(rankings), max(map(len, rankings))), NO_RESULT)
    for row, ids in zip(top, rankings, strict=True):
        row[: len(ids)] = [places[name] for name in ids]
    return top


def engine_results(
    pool: Pool, rankings: Sequence[Ranking], most: int, notes: list[str], id_column: str | None
) -> tuple[EngineResults, list[str]]:
    """Of each list's first `most`, the pictures that the pool has; and the ids of the others."""
    names = sorted({name for ids in rankings for name in ids[:most]})
    places = dict(zip(names, pool.places_of(names, notes, id_column).tolist(), strict=True))
    results = EngineResults(np.full((len(rankings), most), NO_RESULT), np.zeros((len(rankings), most)))
    for row, ids in enumerate(rankings):
        ranks = [rank for rank, name in enumerate(ids[:most]) if places[name] >= 0]
        results.places[row, : len(ranks)] = [places[ids[rank]] for rank in ranks]
        results.scores[row, : len(ranks)] = 0 if ids.scores is None else ids.scores[ranks]
    return results, [name for name in names if places[name] < 0]


def too_few_candidates(results: EngineResults, pool: Pool) -> list[str]:
    usual = int(np.median((results.places >= 0).sum(axis=1)))
    note = f"The rankings hold about {usual} results a search, and the repair chooses from {CANDIDATES}."
    return [note] if usual < min(CANDIDATES / 2, len(pool)) else []


def judged_on(study: Study, rankings: Sequence[Ranking]) -> Study:
    """The study, with these results of its queries in place of the cosine's."""
    pool, notes = replace(study.pool, sparse=frozenset()), list[str]()
    engine, outside = engine_results(pool, rankings, max(map(len, rankings)), notes, study.settings.id_column)
    if not (engine.places >= 0).any():
        raise InputError(
            f"No id in the rankings is among the held-out pictures of {pool.name}: they start with "
            f"{quoted(outside[0])}, and it with {quoted(pool.id_of(0))}. Use the same ids, or give --id-column."
        )
    shown = [name for ids in rankings for name in ids[:FIRST_PAGE]]
    if lost := np.isin(shown, outside).mean():
        notes.append(
            f"{lost:.0%} of the engine's first results were fitted on or are not in {pool.name}, so the pages that "
            "are judged are not quite the ones served. `evenlens prove --rankings` judges those."
        )
    notes += [*too_few_candidates(engine, pool), "Skew and relevance are those of the engine's own results."]
    return replace(study, pool=pool, engine=engine, notes=(*study.notes, *notes))
