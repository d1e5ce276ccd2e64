"""Search queries: a plain list, a search log with counts, or a file of topics with ids."""

import html
import os
import re
from collections.abc import Iterable, Mapping, Sized
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenlens.data.limits import MAX_CAPTION_CHARACTERS
from evenlens.data.spelling import column_key, label_key, listed, quoted, tidy
from evenlens.data.tables.columns import Table, concatenated
from evenlens.data.tables.headerless import ANY, NUMBER, read_headerless
from evenlens.data.tables.read import TABLE_SUFFIXES, format_suffix, is_json_lines, read_table, table_batches
from evenlens.data.text import parse_json, read_json, read_text, text_blocks
from evenlens.data.texts.built_in import built_in_rows
from evenlens.errors import InputError

QUERY_COLUMNS = (
    *("query", "queries", "query_text", "search_query", "search_term", "search_terms", "top_queries", "search"),
    *("prompt", "text", "keyword", "consulta", "busca", "texto"),
)
TOPIC_COLUMNS = ("query_id", "qid", "topic_id", "topic")
# Whole names alone: "result_count" and "click_count" say nothing of how often a query was typed.
_COUNT_COLUMNS = (
    *("count", "counts", "count(*)", "cnt", "frequency", "freq", "searches", "search_count", "query_count"),
    *("total_searches", "num_searches", "n_searches", "number_of_searches", "search_volume", "volume", "occurrences"),
    *("times", "n", "impressions", "weight", "contagem", "frequência", "frequencia", "buscas", "quantidade"),
)
_COUNTED = {"query": r".*[^\W\d].*", "2": NUMBER}
_TOPICS = {"qid": r"[\w.-]*\d[\w.-]*", "query": ANY}
_TREC_TOPIC = re.compile(r"<num>\s*(?:Number:)?\s*([^\s<]+).*?<title>\s*(?:Topic:)?([^<]*)", re.DOTALL | re.IGNORECASE)
_GROUPED_DIGITS = r"^(\d+|[1-9]\d{0,2}([.,]\d{3})+)$"
_SEARCH_COLUMNS = ("search_id", "search", "request_id", "query_id", "qid", "topic_id")
_MOST_TOPICS = 1_000_000  # in a longer log, the ids are those of searches


@dataclass(frozen=True)
class QueryLog:
    """Distinct queries. `counts` says how often each was searched for, and `ids` maps a topic's id to its text."""

    texts: tuple[str, ...]
    counts: tuple[float, ...] | None = None
    ids: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


def load_query_log(source: Any = None, lang: str = "en") -> QueryLog:
    """The built-in queries, or those of a text file, a table, JSON, a list, or a mapping to counts or from ids.

    A log with no counts is weighted by its repeats.
    """
    if source is None:
        return QueryLog(tuple(row[lang] for row in built_in_rows("queries", lang)))
    if isinstance(source, QueryLog):
        return source
    if isinstance(source, str | os.PathLike):
        return _from_table(_as_table(_read(Path(source)), str(source)))
    return _from_table(_as_table(source, "The list of queries"))


def spellings(texts: Iterable[str], where: str) -> dict[str, str]:
    """Each text's tidy spelling by its key, in order and without blanks. Of two, the one that sorts last stays."""
    kept: dict[str, str] = {}
    for text in filter(None, map(tidy, texts)):
        if len(text) > MAX_CAPTION_CHARACTERS:
            raise InputError(
                f"{where}: {quoted(text)} is over the limit of {MAX_CAPTION_CHARACTERS:,} characters. Shorten it."
            )
        kept[label_key(text)] = max(text, kept.get(label_key(text), ""))
    return kept


def _read(path: Path) -> Any:
    suffix = format_suffix(path)
    if path.is_dir() or suffix not in (None, ".csv", ".tsv", ".json") or is_json_lines(path):
        return _read_log(path)
    if suffix == ".json":
        return read_json(path)
    blocks = text_blocks(path)
    lines = _lines(next(blocks))
    first = lines[0] if lines else ""
    names = {column_key(cell.strip('"')) for cell in re.split("[\t,;]", first)}
    has_header = not names.isdisjoint(map(column_key, QUERY_COLUMNS))
    if first.lower().startswith("<top"):
        topics = _TREC_TOPIC.findall(" ".join(chain(lines, *map(_lines, blocks))))
        return [{"qid": key, "query": html.unescape(title)} for key, title in topics]
    is_tabbed = 2 * sum("\t" in line for line in lines) > len(lines)
    if not has_header and (is_tabbed or suffix in TABLE_SUFFIXES):
        layouts = (_COUNTED, _TOPICS) if is_tabbed else ({"qid": r"\d+", "query": ANY},)
        if table := read_headerless(path, *layouts, separators="\t" if is_tabbed else ";,"):
            note = f"{path} has no header, so its first column was read as ids. If it holds counts, head it 'count'."
            return replace(table, notes=(note,)) if table.find("qid") else table
    elif suffix not in TABLE_SUFFIXES and first.startswith(("[", "{")) and lines[-1].endswith(("]", "}")):
        return parse_json(read_text(path), str(path))
    # Excel names its UTF-16 tables .txt.
    if (
        suffix in TABLE_SUFFIXES
        or is_tabbed
        or (has_header and ("\t" in first or names & set(map(column_key, _COUNT_COLUMNS))))
    ):
        return _read_log(path)
    lines = lines[1:] if column_key(first) in ("query", "queries", "consulta") else lines
    parts = (pa.array(part, pa.string()) for part in chain([lines], map(_lines, blocks)))
    return read_table({"query": pa.chunked_array(parts)}, name=str(path))


def _lines(text: str) -> list[str]:
    return [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("# ")]


def _read_log(path: Path) -> Table:
    """A table or a folder of them. Of one that comes in several parts, only the columns that may be used are kept."""
    parts = table_batches(path, (*QUERY_COLUMNS, *_COUNT_COLUMNS))
    start = list(islice(parts, 2))
    if not start:
        return read_table(path, QUERY_COLUMNS)
    if len(start) == 1 or not start[0].find(*QUERY_COLUMNS):
        return start[0]
    useful = (*QUERY_COLUMNS, *_COUNT_COLUMNS, *TOPIC_COLUMNS, *_SEARCH_COLUMNS, "id")
    return replace(concatenated(part.only(useful) for part in chain(start, parts)), name=str(path))


def _as_table(content: Any, name: str) -> Table:
    if isinstance(content, Mapping):
        lists = [
            value
            for key, value in content.items()
            if column_key(str(key)) in map(column_key, QUERY_COLUMNS) and not isinstance(value, str | Real)
        ]
        if not lists and all(isinstance(value, Real) for value in content.values()):
            content = {"query": list(content), "count": list(content.values())}
        elif not lists and all(isinstance(value, str) for value in content.values()):
            content = {"qid": list(content), "query": list(content.values())}
        elif lists and not all(
            isinstance(value, Sized) and not isinstance(value, str | Mapping) and len(value) == len(lists[0])
            for value in content.values()
        ):
            content = lists[0]  # the other keys describe the file
        elif len(content) == 1:
            content = lists[0] if lists else content
    if isinstance(content, Iterable) and not isinstance(content, Mapping | str) and not hasattr(content, "columns"):
        content = list(content)
        if all(isinstance(query, str) for query in content):
            content = {"query": content}
    table = read_table(content, name=name)
    if len(table.columns) == 1 and not table.find(*QUERY_COLUMNS):
        raise InputError(
            f"{table.name} starts with {quoted(table.columns[0])}, which may be a header or a query. "
            "Put a header 'query' above the queries, or save them as .txt with one on each line."
        )
    return table


def _from_table(table: Table) -> QueryLog:
    notes = list(table.notes)
    column, count_column = table.find(*QUERY_COLUMNS), table.find(*_COUNT_COLUMNS)
    if column is None:
        raise InputError(
            f"{table.name} has no column 'query': its first row is {listed(table.columns)}. "
            "Add a header, such as query and count, or qid and query."
        )
    id_column = table.find(*TOPIC_COLUMNS, "id")
    cells = table.array(column).dictionary_encode()
    typed = ["" if text.startswith("```") else text for text in cells.dictionary.to_pylist()]
    texts = spellings(typed, table.name)
    keys, indices = list(texts), {key: index for index, key in enumerate(texts)}
    queries = np.array([indices.get(label_key(text), -1) for text in typed], np.int32)[cells.indices.to_numpy()]
    if count_column:
        counts = _summed_counts(table, count_column, queries, keys, notes)
    else:
        counts = _repeats(table, column, queries, notes)
    if not counts.any():
        raise InputError(f"{table.name} holds no queries. Write one on each line.")
    used = (column, count_column, id_column, *map(table.find, _SEARCH_COLUMNS))
    if unused := [name for name in table.numeric_columns() if name not in used]:
        cure = "" if count_column else " To weigh the queries by a column, head it 'count'."
        notes.append(f"The numbers in column {listed(unused)} of {table.name} were not used.{cure}")
    kept = [texts[key] if count else "" for key, count in zip(keys, counts, strict=True)]
    return QueryLog(
        tuple(filter(None, kept)),
        tuple(counts[counts > 0].tolist()) if count_column or counts.max() > 1 else None,
        _topics(table, id_column, queries, kept, notes) if id_column and len(table) <= _MOST_TOPICS else {},
        tuple(notes),
    )


def _topics(table: Table, column: str, queries: np.ndarray, texts: list[str], notes: list[str]) -> dict[str, str]:
    ids = (re.sub(r"^(\d+)\.0$", r"\1", cell) for cell in table.strings(column))
    pairs = dict.fromkeys(zip(ids, queries.tolist(), strict=True))
    topics = [(topic, texts[query]) for topic, query in pairs if topic and query >= 0 and texts[query]]
    if len(dict(topics)) == len(topics):
        return dict(topics)
    notes.append(f"Column {quoted(column)} of {table.name} gives one id to several queries, so it was not used.")
    return {}


def _repeats(table: Table, column: str, queries: np.ndarray, notes: list[str]) -> np.ndarray:
    """How often each query was searched for. Rows that share a search's id, such as its results, are one search."""
    asked = queries >= 0
    if search := next((name for name in map(table.find, _SEARCH_COLUMNS) if name not in (None, column)), None):
        ids = table.array(search)
        order = pc.sort_indices(pa.table({"id": ids, "q": queries}), [("id", "ascending"), ("q", "ascending")])
        ids, order = ids.take(order), order.to_numpy()
        same = pc.and_(pc.equal(ids[1:], ids[:-1]), pc.not_equal(ids[1:], "")).to_numpy(zero_copy_only=False)
        asked[order[1:][same & (np.diff(queries[order]) == 0)]] = False
    counts = np.bincount(queries[asked]).astype(float)
    if counts.max(initial=0) > 1:
        notes.append(f"Each query of {table.name} was weighted by its repeats: {asked.sum():,} searches in all.")
    return counts


def _summed_counts(table: Table, column: str, queries: np.ndarray, keys: list[str], notes: list[str]) -> np.ndarray:
    cells, asked = table.array(column), queries >= 0
    if column_key(column) != "weight" and pc.all(pc.match_substring_regex(cells, _GROUPED_DIGITS)).as_py():
        values = pc.replace_substring_regex(cells, "[.,]", "").cast(pa.float64()).to_numpy()  # 1.234 is 1,234
    else:
        values = table.numbers(column)
    if (wrong := asked & ~(np.isfinite(values) & (values >= 0))).any():
        where = table.where(int(wrong.argmax()))
        raise InputError(f"{where}: {column} must be a number, 0 or more. Correct it or remove the row.")
    counts = np.bincount(queries[asked], values[asked])
    if never := [keys[index] for index in np.flatnonzero(counts == 0)]:
        notes.append(f"Queries of {table.name} whose {column} is 0 were left out: {listed(never, 3)}.")
    totals = np.isin(queries, [index for index, key in enumerate(keys) if key in ("total", "grand total")])
    for row in np.flatnonzero(totals & np.isclose(2 * values, np.nansum(values))).tolist():
        notes.append(f"{table.where(row)} is the total of the other rows, and was left out.")
        counts[queries[row]] -= values[row]
    return counts
