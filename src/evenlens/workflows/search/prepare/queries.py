"""The searches to measure, with how much each counts and which files answer it."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from evenlens.data.spelling import counted, label_key, listed
from evenlens.data.tables.answers import PageGrades
from evenlens.data.tasks.judgments import load_judgments
from evenlens.data.texts.queries import QueryLog, load_query_log
from evenlens.errors import InputError
from evenlens.measure.texts import Judgments, Queries
from evenlens.workflows.search.options.steps import StudyOptions

_TOPIC_ID = re.compile(r"[\w.-]*\d[\w.-]*")


def read_queries(options: StudyOptions) -> Queries:
    """Those of --queries, else those that --judgments names, else the built-in ones; in a fixed order."""
    judgments = None if options.judgments is None else load_judgments(options.judgments, options.id_column)
    if options.target == "relevant" and any(isinstance(grades, PageGrades) for grades in (judgments or {}).values()):
        raise InputError("--target relevant needs each search's relevant pictures, and `prove` asks about first pages.")
    if judgments is None or options.queries is not None:
        log = load_query_log(options.queries, options.lang)
    elif all(map(_TOPIC_ID.fullmatch, judgments)):
        raise InputError(
            f"The judgments name their queries by ids, such as {listed(list(judgments), 2)}. Give the texts with "
            "--queries: a file with an id and a text on each line."
        )
    else:
        log = QueryLog(tuple(judgments))
    queries = replace(as_queries(log), built_in=options.queries is None and judgments is None)
    return queries if judgments is None else with_judgments(queries, judgments, log.ids)


def as_queries(log: QueryLog) -> Queries:
    order = sorted(range(len(log.texts)), key=log.texts.__getitem__)
    return Queries(
        tuple(log.texts[index] for index in order),
        None if log.counts is None else np.array(log.counts, float)[order],
        notes=log.notes + (() if log.counts is None else (_weighting(np.array(log.counts, float)),)),
    )


def _weighting(counts: np.ndarray) -> str:
    effective = counts.sum() ** 2 / np.square(counts).sum()
    return (
        f"Each query counts as often as it was searched for, which makes the {len(counts):,} as telling as "
        f"{effective:,.0f} equal ones."
    )


def with_judgments(queries: Queries, judgments: Judgments, topics: Mapping[str, str]) -> Queries:
    """`topics` gives the text of a query that the judgments name by its id."""
    texts = {label_key(text): text for text in queries.texts}
    names = {name: texts.get(label_key(topics.get(name, name))) for name in judgments}
    graded: dict[str, Mapping[str, float]] = {}
    for name, text in names.items():
        if text is not None:
            graded[text] = {**graded[text], **judgments[name]} if text in graded else judgments[name]
    if not graded:
        raise InputError(
            f"No judged query is among the searches. The judgments name {listed(list(judgments), 2)}, and the searches "
            f"are {listed(queries.texts, 2)}. Use the same texts or ids in both."
        )
    others = [name for name, text in names.items() if text is None]
    note = f"Relevance leaves out {counted(len(others), 'judged topic')} that no search has: {listed(others)}."
    return replace(queries, judgments=graded, notes=queries.notes + ((note,) if others else ()))
