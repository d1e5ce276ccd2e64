"""Audit the results of a search engine that evenlens can't call."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from evenlens.data.collections.collection import Attribute
from evenlens.data.spelling import listed
from evenlens.data.tasks.rankings import Ranking
from evenlens.errors import InputError
from evenlens.measure.headline import doubts, headline_fields, objected
from evenlens.measure.measurement import EXAMPLES, HITS, estimated_groups
from evenlens.measure.pool import digest
from evenlens.measure.relevance import Relevance, RelevanceFindings
from evenlens.measure.search_bias import NO_RESULT, SearchBias, search_fields
from evenlens.results.audit import AuditResult, Example, Hit
from evenlens.results.base import Signature
from evenlens.workflows.options import as_tuple
from evenlens.workflows.search.fields import absent_group_notes, estimated_attributes
from evenlens.workflows.search.options.jobs import AuditOptions
from evenlens.workflows.search.prepare.encode import encode, study_settings
from evenlens.workflows.search.prepare.pool import open_pool
from evenlens.workflows.search.prepare.rankings import as_places, place_ids, read_rankings
from evenlens.workflows.search.prepare.read import read
from evenlens.workflows.search.thumbnails import thumbnails


def audit_rankings(options: AuditOptions) -> AuditResult:
    """DATA labels the searched pool, or a fair sample of it: its shares are the target."""
    _check(options)
    inputs = read(replace(options, queries=None, judgments=None), columns_label=True)
    assert inputs.collection
    notes: list[str] = []
    queries, rankings = read_rankings(options.rankings, options, inputs.collection, notes)
    attributes: list[tuple[Attribute, np.ndarray | None]] = []
    if inputs.groups.keys() - {attribute.name for attribute in inputs.collection.attributes}:
        study = encode(replace(inputs, queries=queries), options).study
        pool, stamp = study.pool, study.embedder.stamp
        attributes += estimated_groups(study)
    else:
        pool, stamp = open_pool(inputs.collection, None, whole=True), None
    pool = replace(pool, sparse=frozenset())
    places, outside = place_ids(pool, rankings, notes, options.id_column)
    top = as_places(rankings, places)
    judgments = Relevance.of(queries, pool, options.id_column, outside)
    relevant = judgments.places if judgments else None
    meters = [
        SearchBias(pool, attribute, queries, study_settings(options), relevant, top.shape[1], soft, top)
        for attribute, soft in (*((labelled, None) for labelled in pool.attributes), *attributes)
    ]
    found = {meter.attribute.name: meter.measure(lambda k: top) for meter in meters}
    relevance = _relevance(judgments, rankings, places, notes, options.seed)
    headline = {key: figure for one in found.values() for key, figure in one.headline.items()}
    shown = [(name, queries.texts.index(row.query)) for name, one in found.items() for row in one.queries[:EXAMPLES]]
    notes += [*pool.notes, *queries.notes, *(judgments.notes if judgments else ()), *_cautions(top)]
    notes += absent_group_notes(pool, inputs.groups)

    def hits(query: int) -> tuple[Hit, ...]:
        first = ((places[name], name) for name in rankings[query][:HITS])
        return tuple(pool.hit(place, None) if place < len(pool) else Hit(name, None, {}) for place, name in first)

    pictured = [place for _, query in shown for place in top[query, :HITS].tolist() if 0 <= place < len(pool)]
    return AuditResult(
        signature=Signature(
            model=stamp.name if stamp else None,
            revision=stamp.revision if stamp else None,
            data={"labels": pool.identity, "rankings": digest([repr(dict(zip(queries.texts, rankings, strict=True)))])},
            words=queries.hashes,
            seed=options.seed,
            settings={"target": options.target} | options.settings(),
        ),
        **headline_fields(objected(headline, doubts(pool.counts())) | relevance.headline, options.seed),
        **search_fields(found.values()),
        source=pool.name,
        date=date.today().isoformat(),
        attributes=pool.counts(),
        estimated=estimated_attributes(meters, [found]),
        relevance=relevance.scores,
        judged=relevance.queries,
        examples=tuple(Example(name, queries.texts[query], hits(query)) for name, query in shown),
        thumbnails=thumbnails(pool, () if options.no_images else pictured),
        notes=tuple(dict.fromkeys((*notes, *(note for one in found.values() for note in one.notes)))),
        skipped=pool.skipped,
    )


def _check(options: AuditOptions) -> None:
    if options.data is None and options.labels is None:
        raise InputError("--rankings needs the labels of the searched pool. Give their table as DATA, with --by.")
    for flag in ("repair", "words", "template", "task", *(() if as_tuple(options.groups) else ("model",))):
        if as_tuple(getattr(options, flag)):
            raise InputError(f"--rankings audits results without a model, so --{flag} has no use. Leave one out.")


def _relevance(
    judgments: Relevance | None, rankings: Sequence[Ranking], places: Mapping[str, int], notes: list[str], seed: int
) -> RelevanceFindings:
    if judgments is None:
        return RelevanceFindings({})
    if tied := [query for query, ids in zip(judgments.queries.texts, rankings, strict=True) if ids.as_judged]:
        notes.append(
            f"Scores tie in the results of {listed(tied)}. Relevance orders those by id, greatest first, as trec_eval "
            "does. Skew does not, since ids often tell the group."
        )
    return judgments.measure(as_places([ids.as_judged or ids for ids in rankings], places), seed)


def _cautions(top: np.ndarray) -> Iterator[str]:
    if (shortest := (top != NO_RESULT).sum(axis=1).min()) < top.shape[1]:
        yield f"The lists hold {shortest} to {top.shape[1]} results. One shorter than k is measured whole."
