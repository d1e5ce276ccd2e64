"""Relevance judgments: which files answer which query, and how well."""

import os
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from evenlens.data.spelling import column_key, label_key, listed, quoted
from evenlens.data.tables.answers import NO, YES, as_judgments, is_answers
from evenlens.data.tables.columns import Table
from evenlens.data.tables.headerless import ANY, NUMBER, read_headerless
from evenlens.data.tables.read import FILE_COLUMNS, ID_COLUMNS, read_table
from evenlens.data.text import read_json, suffix_of
from evenlens.data.texts.queries import QUERY_COLUMNS, TOPIC_COLUMNS, spellings
from evenlens.errors import InputError

_QUERY_COLUMNS = (*QUERY_COLUMNS, *TOPIC_COLUMNS)
_FILE_COLUMNS = (*FILE_COLUMNS, "corpus_id", "doc_id", "docno", "document_id", "doc", "pid", *ID_COLUMNS)
_GRADE_COLUMNS = (
    *("grade", "relevance", "relevance_grade", "relevance_score", "rel", "relevant", "is_relevant", "score", "label"),
    *("judgment", "judgement", "rating", "gain", "relevância", "relevancia", "relevante", "nota"),
)
_QRELS = {"qid": ANY, "iteration": rf"[Qq]0|{NUMBER}", "doc_id": ANY, "grade": NUMBER}
_SHORT_QRELS = {"qid": ANY, "doc_id": ANY, "grade": NUMBER}


def load_judgments(source: Any, id_column: str | None = None) -> dict[str, dict[str, float]]:
    """The grade of each judged file, by the query's text or topic id. A grade of 0 means not relevant.

    Reads TREC qrels, BEIR's tsv, a table of query, file and an optional grade, or a mapping of such grades or lists.
    """
    name = "The table of judgments"
    if isinstance(source, str | os.PathLike) and suffix_of(source) == ".json":
        name, source = str(source), read_json(source)
    if isinstance(source, Mapping) and {column_key(str(key)) for key in source}.isdisjoint(
        map(column_key, _QUERY_COLUMNS)
    ):
        source = _records(source, name)
    named = [id_column] if id_column else []
    expected = (*_QUERY_COLUMNS, *named, *_FILE_COLUMNS, *_GRADE_COLUMNS)
    table = read_headerless(source, _QRELS, _SHORT_QRELS) or read_table(source, expected, name=name)
    if not len(table):
        raise InputError(f"{table.name} holds no judgments. Give TREC qrels, or rows of query, file and grade.")
    if is_answers(table):
        return as_judgments(table)
    columns = table.require(*_QUERY_COLUMNS), table.find(*named) or table.require(*_FILE_COLUMNS)
    queries, files = map(table.strings, columns)
    queries = [re.sub(r"^(\d+)\.0$", r"\1", query) for query in queries]  # a data frame's way to write topic 301
    texts = spellings(set(queries), table.name)
    spelling = {query: texts.get(label_key(query)) for query in set(queries)}
    judged: dict[str, dict[str, float]] = {}
    for row, (query, file, grade) in enumerate(zip(queries, files, _grades(table, columns), strict=True)):
        text = spelling[query]
        if not text or not file or not np.isfinite(grade):
            missing = "query" if not text else "file" if not file else "grade"
            raise InputError(f"{table.where(row)} has no {missing}. Fill it in or remove the row.")
        if (earlier := judged.setdefault(text, {}).setdefault(file, grade)) != grade:
            raise InputError(
                f"{table.where(row)} grades {quoted(file)} {grade:g} for {quoted(text)}, and an earlier row "
                f"{earlier:g}. Keep one grade for each pair."
            )
    return {query: dict(sorted(judged[query].items())) for query in sorted(judged)}


def _records(judged: Mapping[Any, Any], name: str) -> list[dict[str, Any]]:
    records = []
    for query, files in judged.items():
        if not isinstance(files, Mapping | list | tuple | set | np.ndarray):
            raise InputError(f"{name}: {quoted(query)} needs a list of relevant files, or each file's grade.")
        grades = files if isinstance(files, Mapping) else dict.fromkeys(map(str, files), 1)
        records += [{"query": query, "file": file, "grade": grade} for file, grade in grades.items()]
    return records


def _grades(table: Table, used: tuple[str, str]) -> list[float]:
    """Each row's grade. TREC marks junk with negative ones, which are not relevant either."""
    column = table.find(*_GRADE_COLUMNS)
    if column is None:
        ids = {column_key(name) for name in (*used, *TOPIC_COLUMNS, *_FILE_COLUMNS)}
        others = [name for name in table.columns if column_key(name) not in ids]
        numeric = table.numeric_columns()
        if unsure := [name for name in others if name in numeric or _answers(table, name)]:
            raise InputError(
                f"{table.name} has no column 'grade', and {listed(unsure)} could be one. "
                "Rename it 'grade', or remove it if every row is a relevant pair."
            )
        return [1.0] * len(table)
    return _answers(table, column) or np.maximum(table.numbers(column), 0).tolist()


def _answers(table: Table, column: str) -> list[float] | None:
    """A column of yes and no as 1 and 0, or None for any other column."""
    cells = table.strings(column)
    keys = {cell: label_key(cell) for cell in set(cells)}
    return [float(keys[cell] in YES) for cell in cells] if set(keys.values()) <= {*YES, *NO} else None
