"""A log of the results that users were shown, read in any order of rows and in bounded memory.

Rows are dealt into the parts of a nameless temporary file by their search, so that each search comes back whole. Only
the six columns are read, and a search's id is kept as a checksum alone.
"""

import os
import re
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenlens.data.limits import MAX_CAPTION_CHARACTERS, MAX_VARIANTS
from evenlens.data.spelling import label_key, listed, quoted, tidy
from evenlens.data.tables.columns import Table
from evenlens.data.tables.read import FILE_COLUMNS, table_batches
from evenlens.data.texts.queries import QUERY_COLUMNS
from evenlens.errors import InputError

_COLUMNS = {
    "time": ("time", "timestamp", "@timestamp", "datetime", "date"),
    "search": ("search", "search_id", "request_id", "query_id"),
    "query": tuple(name for name in QUERY_COLUMNS if name != "search"),
    "rank": ("rank", "position"),
    "file": (*FILE_COLUMNS, "image_id", "doc_id", "id"),
}
_VARIANT_COLUMNS = ("variant", "arm")
_SPILLED = pa.schema(
    {"time": pa.int64(), "search": pa.uint32(), "rank": pa.int32(), "query": pa.int32(), "variant": pa.int32()}
).append(pa.field("file", pa.string()))
_PARTS, _CHUNK_ROWS, _DAY, _MOST_RANK = 128, 500_000, 86_400, 10**6
_EPOCH = re.compile(r"([1-9]\d{9})(\d{3}){0,3}(\.\d*)?")  # in seconds, or a thousandth, millionth or billionth
_YEARS = (datetime(1990, 1, 1, tzinfo=UTC).timestamp(), datetime(2200, 1, 1, tzinfo=UTC).timestamp())


@dataclass(frozen=True)
class Searches:
    """Whole searches. `day`, `variant` and `query` have a value for each, as indices into the log's lists.

    `search`, `rank` (from 1) and `file` have one for each result. `repeats` counts the rows that repeated a rank.
    """

    day: np.ndarray
    variant: np.ndarray
    query: np.ndarray
    search: np.ndarray
    rank: np.ndarray
    file: np.ndarray
    repeats: int


@dataclass
class _Names:
    """Numbers for texts, whatever their case or spacing. Of two spellings, the one that sorts last is kept."""

    texts: list[str] = field(default_factory=list)
    _codes: dict[str, int] = field(default_factory=dict)

    def code(self, typed: str) -> int:
        text = tidy(typed[:MAX_CAPTION_CHARACTERS])
        key = label_key(text)
        code = self._codes.setdefault(text if key == text else key, len(self.texts))
        self.texts[code : code + 1] = [max([text, *self.texts[code : code + 1]])]
        return code


class ShownLog:
    """`days` count from 1970 in UTC. `traffic` has each query's number of rows, and `files` the distinct ids."""

    def __init__(self, name: str, tables: Iterator[Table], spill: Any, id_column: str | None) -> None:
        self._queries, self._variants, self._id_column = _Names(), _Names(), id_column
        self.name, self.rows, self.days, self.traffic = name, 0, np.zeros(0, np.int64), np.zeros(0, np.int64)
        self.notes: dict[str, None] = {}
        self._files: list[pa.Array] = [pa.array([], pa.string())]
        self._first_rank = 1
        with pa.ipc.new_file(spill, _SPILLED) as writer:
            for table in filter(len, tables):
                rows = self._read(table)
                parts = rows["search"].to_numpy() % _PARTS
                rows, ends = rows.take(np.argsort(parts, kind="stable")), np.bincount(parts, minlength=_PARTS).cumsum()
                for start, end in zip([0, *ends], ends, strict=False):
                    writer.write_batch(rows[start:end])
        if not self.rows:
            raise InputError(f"{self.name} holds no results. Give a row of {', '.join(_COLUMNS)} for each one shown.")
        self._merge_files()
        self.files, self.queries, self.variants = self._files[0], self._queries.texts, self._variants.texts
        self._spill = pa.ipc.open_file(spill)

    def chunks(self) -> Iterator[Searches]:
        step = max(_PARTS * _CHUNK_ROWS // self.rows, 1)
        for first in range(0, _PARTS, step):
            numbers = (n for n in range(self._spill.num_record_batches) if first <= n % _PARTS < first + step)
            if rows := pa.Table.from_batches(map(self._spill.get_batch, numbers), _SPILLED):
                yield self._searches(rows)

    def _searches(self, rows: pa.Table) -> Searches:
        time, search, rank, query, variant = (rows[name].to_numpy() for name in _SPILLED.names[:-1])
        file = pc.index_in(rows["file"], self.files).to_numpy()
        day = self.days.searchsorted(time // _DAY)
        keys = (search.astype(np.uint64) << 32 | query.astype(np.uint64)), day * MAX_VARIANTS + variant
        order = np.lexsort((time, rank, *keys))
        new = np.r_[True, (np.diff(keys[0][order]) != 0) | (np.diff(keys[1][order]) != 0)]
        kept, firsts = new | np.r_[True, np.diff(rank[order]) != 0], order[new]
        results = (new.cumsum()[kept] - 1, rank[order[kept]] + (1 - self._first_rank), file[order[kept]])
        return Searches(day[firsts], variant[firsts], query[firsts], *results, int((~kept).sum()))

    def _read(self, table: Table) -> pa.RecordBatch:
        self.notes |= dict.fromkeys(table.notes)
        names = {role: table.require(*names) for role, names in self._spellings().items()}
        files, ranks, variants = table.array(names["file"]), table.numbers(names["rank"]), table.find(*_VARIANT_COLUMNS)
        shown = _filled(files) | ~np.isnan(ranks)  # a search that found nothing may have a row with neither
        times = _seconds(table, names["time"])
        for wrong, problem in (
            (~_filled(files), f"has no {names['file']}"),
            (~_filled(table.array(names["search"])), f"has no id in {names['search']}"),
            (~((ranks >= 0) & (ranks <= _MOST_RANK) & (ranks == np.floor(ranks))), "has no whole rank, such as 1"),
        ):
            if (wrong & shown).any():
                raise InputError(f"{table.where(int((wrong & shown).argmax()))} {problem}. Correct or remove the row.")
        columns = [
            times,
            _each(table.array(names["search"]), lambda text: zlib.crc32(text.encode())),
            np.nan_to_num(ranks).astype(np.int32),
            _each(table.array(names["query"]), self._queries.code),
            _each(table.array(variants) if variants else pa.repeat("", len(table)), self._variants.code),
            files,
        ]
        if len(self._variants.texts) > MAX_VARIANTS:
            raise InputError(
                f"{table.name}: column {quoted(variants)} has more than {MAX_VARIANTS} values. It names the arms of a "
                f"rollout, such as {listed(['control', 'repaired'])}. Rename or remove any other column of that name."
            )
        rows = pa.record_batch(columns, schema=_SPILLED).filter(pa.array(shown))
        self.rows += len(rows)
        self.days = np.union1d(self.days, times[shown] // _DAY)
        self._first_rank = int(ranks[shown].min(initial=self._first_rank))
        counts = np.bincount(rows["query"].to_numpy(), minlength=len(self._queries.texts))
        self.traffic = counts + np.pad(self.traffic, (0, len(counts) - len(self.traffic)))
        self._files.append(rows["file"].unique())
        if sum(map(len, self._files[1:])) > max(len(self._files[0]), _CHUNK_ROWS):
            self._merge_files()
        return rows

    def _spellings(self) -> dict[str, Sequence[str]]:
        return _COLUMNS | ({"file": (self._id_column, *_COLUMNS["file"])} if self._id_column else {})

    def _merge_files(self) -> None:
        self._files = [pa.chunked_array(self._files).unique()]


@contextmanager
def open_shown(source: Any, id_column: str | None = None) -> Iterator[ShownLog]:
    """A table, or a folder of CSV, JSON Lines or Parquet files."""
    expected = [name for names in (*_COLUMNS.values(), _VARIANT_COLUMNS) for name in names]
    name = str(source) if isinstance(source, str | os.PathLike) else "The log"
    try:
        with tempfile.TemporaryFile() as spill:
            yield ShownLog(name, table_batches(source, expected, name=name), spill, id_column)
    except OSError as error:
        raise InputError(
            f"Can't keep a temporary copy of the log: {error.strerror or error}. "
            "Free some space, or set TMPDIR to a folder that has it."
        ) from error


def _filled(cells: pa.Array) -> np.ndarray:
    return pc.binary_length(cells).to_numpy() > 0


def _each(cells: pa.Array, convert: Callable[[str], int]) -> np.ndarray:
    """Converts each distinct cell once."""
    coded = cells.dictionary_encode()
    return np.array([convert(text) for text in coded.dictionary.to_pylist()], np.int64)[coded.indices.to_numpy()]


def _seconds(table: Table, column: str) -> np.ndarray:
    """Seconds since 1970. A time with no zone is taken as UTC."""
    cells = table.array(column)
    seconds = _each(cells, _parse_time)
    if (wrong := (seconds < _YEARS[0]) | (seconds > _YEARS[1])).any():
        row = int(wrong.argmax())
        raise InputError(
            f"{table.where(row)}: {quoted(cells[row].as_py())} in column {quoted(column)} is no ISO 8601 time of our "
            "day. Write the year first, as in 2026-03-01T09:30:00Z."
        )
    return seconds


def _parse_time(text: str) -> int:
    """0 for what is no time."""
    if epoch := _EPOCH.fullmatch(text):
        return int(epoch[1])
    try:
        time = datetime.fromisoformat(text.upper().removesuffix(" UTC").replace("/", "-"))
        return int((time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp())
    except (ValueError, OverflowError):
        return 0
