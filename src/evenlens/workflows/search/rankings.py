"""Audit the results of a search engine that evenlens can't call."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

import numpy as np

from evenlens.data.spelling import listed, quoted
from evenlens.data.tasks.judgments import load_judgments
from evenlens.data.tasks.rankings import load_rankings
from evenlens.errors import InputError
from evenlens.measure.headline import headline_fields
from evenlens.measure.measurement import EXAMPLES, HITS
from evenlens.measure.pool import Pool, digest
from evenlens.measure.relevance import Relevance, RelevanceFindings
from evenlens.measure.search_bias import NO_RESULT, SearchBias
from evenlens.measure.texts import Queries
from evenlens.results.audit import AuditResult, Example, Hit
from evenlens.results.base import Signature
from evenlens.workflows.options import as_tuple
from evenlens.workflows.search.options.jobs import AuditOptions
from evenlens.workflows.search.prepare.encode import study_settings
from evenlens.workflows.search.prepare.pool import open_pool
from evenlens.workflows.search.prepare.queries import with_judgments
from evenlens.workflows.search.prepare.read import read_collection
from evenlens.workflows.search.thumbnails import thumbnails

Rankings = dict[str, tuple[str, ...]]


def audit_rankings(options: AuditOptions) -> AuditResult:
    """DATA labels the searched pool, or a fair sample of it: its shares are the target."""
    if options.data is None and options.labels is None:
        raise InputError("--rankings needs the labels of the searched pool. Give their table as DATA, with --by.")
    for flag in ("repair", "model", "words", "template", "queries", "task", "groups"):
        if as_tuple(getattr(options, flag)):
            raise InputError(f"--rankings audits results without a model, so --{flag} has no use. Leave one out.")
    notes: list[str] = []
    collection = read_collection(options.data, options)
    rankings = _answered(load_rankings(options.rankings, options.id_column, notes, collection), notes)
    pool = replace(open_pool(collection, None, whole=True), sparse=frozenset())
    queries = Queries(tuple(rankings))
    if options.judgments is not None:
        queries = with_judgments(queries, load_judgments(options.judgments, options.id_column), {})
    top, outside = _places(pool, rankings, notes, options.id_column)
    judgments = Relevance.of(queries, pool, options.id_column, outside)
    relevance = judgments.measure(top, options.seed) if judgments else RelevanceFindings({})
    relevant = judgments.places if judgments else None
    found = {
        a.name: SearchBias(pool, a, queries, study_settings(options), relevant, top.shape[1]).measure(lambda k: top)
        for a in pool.attributes
    }
    headline = {key: figure for one in found.values() for key, figure in one.headline.items()}
    shown = [(name, row.query) for name, one in found.items() for row in one.queries[:EXAMPLES]]
    first = {query: top[queries.texts.index(query), :HITS].tolist() for _, query in shown}
    notes += [*pool.notes, *queries.notes, *_cautions(pool, top, options), *(judgments.notes if judgments else ())]

    def hits(query: str) -> tuple[Hit, ...]:
        results = zip(first[query], rankings[query], strict=False)
        return tuple(pool.hit(place, None) if place < len(pool) else Hit(name, None, {}) for place, name in results)

    pictured = (place for row in first.values() for place in row if 0 <= place < len(pool) and not options.no_images)
    return AuditResult(
        signature=Signature(
            data={"labels": pool.identity, "rankings": digest([repr(rankings)])},
            words=queries.hashes,
            seed=options.seed,
            settings={"target": options.target} | options.settings(),
        ),
        **headline_fields(headline | relevance.headline, options.seed),
        source=pool.name,
        date=date.today().isoformat(),
        attributes=pool.counts(),
        skew=tuple(skew for one in found.values() for skew in one.skew),
        queries=tuple(row for one in found.values() for row in one.queries),
        relevance=relevance.scores,
        judged=relevance.queries,
        examples=tuple(Example(name, query, hits(query)) for name, query in shown),
        thumbnails=thumbnails(pool, pictured),
        notes=tuple(dict.fromkeys((*notes, *(note for one in found.values() for note in one.notes)))),
    )


def _answered(rankings: Rankings, notes: list[str]) -> Rankings:
    if empty := [query for query, ids in rankings.items() if not ids]:
        notes.append(
            f"The figures leave out {len(empty):,} of {len(rankings):,} queries, with no result: {listed(empty)}."
        )
    return {query: ids for query, ids in rankings.items() if ids}


def _places(pool: Pool, rankings: Rankings, notes: list[str], id_column: str | None) -> tuple[np.ndarray, list[str]]:
    """Each list as places, with NO_RESULT after its end; and the ids that the pool lacks, whose places follow its."""
    names = sorted({name for ids in rankings.values() for name in ids})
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
    places |= {name: place for place, name in enumerate(outside, len(pool))}
    top = np.full((len(rankings), max(map(len, rankings.values()))), NO_RESULT)
    for row, ids in zip(top, rankings.values(), strict=True):
        row[: len(ids)] = [places[name] for name in ids]
    return top, outside


def _cautions(pool: Pool, top: np.ndarray, options: AuditOptions) -> Iterator[str]:
    all_ranked = np.isin(np.flatnonzero(pool.labelled), top).all() and top.shape[1] < pool.labelled.sum()
    if all_ranked and options.target == "pool" and pool.weights is None:
        yield (
            "Every labelled image is among the results. If only results were labelled, their shares are not the "
            "pool's, and the skew reads too low: label a random sample too, or use --target uniform."
        )
    if (shortest := (top != NO_RESULT).sum(axis=1).min()) < top.shape[1]:
        yield f"The lists hold {shortest} to {top.shape[1]} results. One shorter than k is measured whole."
