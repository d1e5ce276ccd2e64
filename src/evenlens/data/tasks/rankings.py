"""The results of a search engine that evenlens can't call."""

import os
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from evenlens.data.collections.collection import Collection
from evenlens.data.collections.id_columns import IdColumn
from evenlens.data.spelling import column_key, listed, quoted, tidy
from evenlens.data.tables.columns import Table, cell_text, is_list
from evenlens.data.tables.exports import hits_of, is_response
from evenlens.data.tables.headerless import ANY, NUMBER, read_headerless
from evenlens.data.tables.read import ID_COLUMNS, JSON_LINES_SUFFIXES, read_table
from evenlens.data.tasks.order import ORDER_COLUMNS, disagree, sort_keys
from evenlens.data.text import json_lines, read_json, suffix_of
from evenlens.data.texts.queries import QUERY_COLUMNS, TOPIC_COLUMNS
from evenlens.errors import InputError

_RESULT_COLUMNS = (
    *(*ID_COLUMNS, "doc_id", "docno", "corpus_id", "result", "results", "ids", "image_ids", "files", "images"),
    *("ranking", "hits"),
)
_TREC_RUN = {"query": ANY, "iteration": rf"[Qq]0|{NUMBER}", "id": ANY, "rank": r"-?\d+", "score": NUMBER, "run": ANY}


class Ranking(tuple[str, ...]):
    """One query's ids, best first. `scores` are the engine's own, high being good, where they explain that order.

    `as_judged` is the order that trec_eval would score, where that differs: of tied ids, it puts the greatest first.
    """

    scores: np.ndarray | None = None
    as_judged: tuple[str, ...] | None = None


def load_rankings(
    source: Any, id_column: str | None = None, notes: list[str] | None = None, pool: Collection | None = None
) -> dict[str, Ranking]:
    """Each query's results. A query whose list is empty is kept, with no ids.

    What was decided on the way is added to `notes`. Of several columns of ids, the `pool` settles which to read.
    """
    name, notes = "The table of rankings", [] if notes is None else notes
    if isinstance(source, str | os.PathLike):
        name, source = str(source), _json_or_path(Path(source))
    if responses := _responses(source, name, notes):
        return _from_responses(responses, name, id_column, pool)
    if isinstance(source, Mapping) and not any(column_key(str(key)) in ("query", "qid", "queryid") for key in source):
        return _from_lists(list(source.items()), name, id_column, notes, pool)
    if run := read_headerless(source, _TREC_RUN):
        return _from_trec(run, notes)
    named = [id_column] if id_column else []
    expected = (*QUERY_COLUMNS, *TOPIC_COLUMNS, *named, *_RESULT_COLUMNS, *ORDER_COLUMNS)
    table = read_table(source, expected, name=name).flattened()
    if not len(table):
        raise InputError(f"{table.name} holds no results. Give rows of query, id and rank.")
    notes += table.notes
    queries = table.strings(table.require(*QUERY_COLUMNS, *TOPIC_COLUMNS))
    columns = list(filter(None, map(table.find, (*named, *_RESULT_COLUMNS))))
    if lists := [column for column in columns if is_list(table.raw(column).type)]:
        return _from_lists(
            list(zip(queries, table.raw(lists[0]).to_pylist(), strict=True)), table.name, id_column, notes, pool
        )
    column = table.find(*named) or _result_column(table, columns, pool)
    return _ranked(table, queries, column, *sort_keys(table, queries, (column, *columns), notes))


def _json_or_path(path: Path) -> Any:
    """The content of JSON, and of search responses in JSON Lines or in a folder. Any other file is a table."""
    if path.is_dir():
        return {file.stem: read_json(file) for file in sorted(path.glob("[!._]*.json"))} or path
    if suffix_of(path) in JSON_LINES_SUFFIXES:
        first = next(iter(next(json_lines(path)).values()), None)
        content = read_json(path) if _response_in(first) else path
    else:
        content = read_json(path) if suffix_of(path) == ".json" else path
    return {path.stem: content} if is_response(content) and not _query_of(content) else content


def _response_in(record: Any) -> Mapping[str, Any] | None:
    return next(filter(is_response, (record, *(record.values() if isinstance(record, Mapping) else ()))), None)


def _query_of(record: Any) -> str | None:
    texts = {column_key(str(key)): value for key, value in record.items() if isinstance(value, str | int)}
    names = map(column_key, (*QUERY_COLUMNS, "q", *TOPIC_COLUMNS))
    return next((str(texts[name]) for name in names if name in texts), None)


def _responses(content: Any, name: str, notes: list[str]) -> list[tuple[str, Any]]:
    """OpenSearch's or Elasticsearch's responses with their queries, or nothing for content of another kind."""
    if isinstance(content, Mapping):
        if _response_in(content) and _query_of(content):
            content = [content]
        elif any(map(_response_in, content.values())):
            return [(str(query), _response_in(record)) for query, record in content.items()]
        else:
            content = content.get("responses")  # of _msearch
    if not isinstance(content, list | tuple) or not content or not _response_in(content[0]):
        return []
    queries = [_query_of(record) if isinstance(record, Mapping) else None for record in content]
    if not all(queries):
        notes.append(f"Responses in {name} with no field 'query' are called by their positions, from 1.")
    pairs = enumerate(zip(queries, content, strict=True), 1)
    return [(query or str(number), _response_in(record)) for number, (query, record) in pairs]


def _from_responses(
    responses: Sequence[tuple[str, Any]], name: str, id_column: str | None, pool: Collection | None
) -> dict[str, Ranking]:
    """The hits' own order stands, since a search may sort by anything."""
    hits: dict[str, list[dict[str, Any]]] = {}
    for query, response in responses:
        listing = hits_of(response, f"{name}: the response to {quoted(query)}")
        if [hit.get("_id") for hit in hits.setdefault(tidy(query), listing)] != [hit.get("_id") for hit in listing]:
            raise InputError(f"{name} has different responses to {quoted(query)}. Keep one, with all its results.")
    records = [hit for listing in hits.values() for hit in listing]
    if not records:
        raise InputError(f"{name} holds no results: every response is empty. Search again.")
    places = [f"hit {rank + 1} for {quoted(query)}" for query, listing in hits.items() for rank in range(len(listing))]
    table = replace(read_table(records, name=name).flattened(), places=places)
    usual = list(filter(None, map(table.find, _RESULT_COLUMNS)))
    column = table.find(*filter(None, [id_column])) or _result_column(table, usual, pool)
    queries = [query for query, listing in hits.items() for _ in listing]
    scores = []
    with suppress(InputError):
        scores.append(table.numbers("_score"))
    ranked = _ranked(table, queries, column, [np.arange(len(table))], scores)
    return {query: ranked.get(query, Ranking()) for query in sorted(hits)}


def _result_column(table: Table, usual: Sequence[str], pool: Collection | None) -> str:
    """The column whose ids are the pool's, or else file names: beside them, an `id` may only number the rows."""
    query, columns = table.find(*QUERY_COLUMNS, *TOPIC_COLUMNS), []
    for name in dict.fromkeys((*usual, *table.columns)):
        with suppress(InputError):
            column = IdColumn(name, table.array(name))
            if (
                name != query
                and "query" not in column_key(name)
                and (column.is_named_as_id or column.is_files or name in usual)
            ):
                columns.append(column)
    if (
        pool is not None
        and columns
        and [column.name for column in columns] != usual[:1]
        and (best := pool.best_match(columns))
    ):
        return best.ours.name
    if files := [column.name for column in columns if column.is_files]:
        return files[0]
    if not usual:
        raise InputError(
            f"{table.name} has no column 'id' or 'file'. Name the column of results with --id-column. "
            f"Its columns are: {listed(table.columns, 40)}."
        )
    return usual[0]


def _from_trec(run: Table, notes: list[str]) -> dict[str, Ranking]:
    """By score, as trec_eval reads a run. Its ranks only settle ties, which trec_eval finds in float32."""
    if len(names := sorted(set(run.strings("run")))) > 1:
        raise InputError(f"{run.name} holds several runs: {listed(names)}. Keep one in each file.")
    queries, scores, ranks = run.strings("query"), -run.numbers("score"), run.numbers("rank")
    if disagree(queries, scores, ranks):
        notes.append(f"The ranks and scores of {run.name} disagree. As in trec_eval, the highest score comes first.")
    return _ranked(run, queries, "id", [scores, ranks], [-scores], [scores.astype(np.float32)])


def _from_lists(
    rankings: Sequence[tuple[Any, Any]], name: str, id_column: str | None, notes: list[str], pool: Collection | None
) -> dict[str, Ranking]:
    by_query = load_rankings(read_table(_records(rankings, name), name=name), id_column, notes, pool)
    empty = sorted(tidy(str(query)) for query, results in rankings if not len(results))
    return by_query | {query: Ranking() for query in empty if query not in by_query}


def _records(rankings: Any, name: str) -> list[dict[str, Any]]:
    """One record for each result, from lists of ids, of objects or of (id, score) pairs, or mappings of id to score."""
    records = []
    for query, results in rankings:
        if isinstance(results, Mapping):
            results = [{"id": key, "score": score} for key, score in results.items()]
        if not isinstance(results, list | tuple | np.ndarray):
            raise InputError(f"{name}: the results of {quoted(query)} must be a list of ids, best first.")
        for result in results:
            if isinstance(result, list | tuple) and len(result) == 2:
                result = {"id": result[0], "score": result[1]}
            records.append({"query": query, **(result if isinstance(result, Mapping) else {"id": cell_text(result)})})
    return records


def _ranked(
    table: Table,
    queries: Sequence[str],
    column: str,
    keys: Sequence[np.ndarray],
    scores: Sequence[np.ndarray],
    judged_keys: Sequence[np.ndarray] = (),
) -> dict[str, Ranking]:
    """Each query's rows sorted by `keys`, with the first of `scores` that falls all the way down every list."""
    first_rows: defaultdict[str, dict[str, int]] = defaultdict(dict)
    ids, ties, repeats = table.strings(column), [], {}
    for row, (query, item) in enumerate(zip(map(tidy, queries), ids, strict=True)):
        if not query or not item:
            raise InputError(f"{table.where(row)} has no {'id' if query else 'query'}. Fill it in or remove the row.")
        if first_rows[query].setdefault(item, row) != row:
            repeats[row] = first_rows[query][item]
        # Ties fall in an order that depends neither on the rows' order nor on names, which often tell the group.
        ties.append(zlib.crc32(f"{item}\0{query}".encode(errors="replace")))
    for cells in map(table.raw, table.columns if repeats else ()):
        for row, first in repeats.items():
            if cells[row] != cells[first]:
                raise InputError(
                    f"{table.where(row)}: {quoted(ids[row])} is listed twice for {quoted(queries[row])}. Keep one."
                )
    position = np.lexsort([np.array(ties), *keys[::-1]]).argsort().tolist()
    orders = {query: sorted(first_rows[query].values(), key=position.__getitem__) for query in sorted(first_rows)}
    falling = (one for one in scores if all((np.diff(one[rows]) <= 0).all() for rows in orders.values()))
    engine = next((one for one in falling if np.isfinite(one).all()), None)
    rankings = {query: Ranking(ids[row] for row in rows) for query, rows in orders.items()}
    judged = list(zip(*((-key).tolist() for key in judged_keys or keys), ids, strict=True))
    for query, rows in orders.items():
        if (as_judged := sorted(rows, key=judged.__getitem__, reverse=True)) != rows:
            rankings[query].as_judged = tuple(ids[row] for row in as_judged)
        if engine is not None and (len(rows) == 1 or np.ptp(engine[rows])):
            rankings[query].scores = engine[rows]
    return rankings
