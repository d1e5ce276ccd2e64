"""Read tables in every format that users bring."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from evenlens.data.spelling import listed
from evenlens.data.tables.columns import Table, as_column, concatenated
from evenlens.data.tables.exports import label_studio_table, plain_records
from evenlens.data.tables.parquet import (
    PARQUET_SUFFIXES,
    ParquetFiles,
    feature_of,
    parquet_file,
    parquet_files,
    with_class_names,
)
from evenlens.data.tables.sheets import read_delimited
from evenlens.data.tables.workbooks import read_workbook
from evenlens.data.tables.write import write_table
from evenlens.data.text import check_text_size, first_bytes, json_lines, read_json, reading, suffix_of
from evenlens.errors import InputError

__all__ = ["PARQUET_SUFFIXES", "Table", "parquet_file", "read_table", "table_batches", "write_table"]

FILE_COLUMNS = ("file", "file_name", "file_path", "path", "image_path", "image_file", "image", "arquivo", "imagem")
ID_COLUMNS = ("image_id", "id", *FILE_COLUMNS, "key")
# In a file of captions, "id" may number the captions, so a file's name comes first. Exports of sites add their names.
_EXPORT_FILES, _URLS = ("filename", "image_name", "image_src", "src", "SourceFile"), ("image_url", "url")
CAPTION_FILE_COLUMNS = (*FILE_COLUMNS, *_EXPORT_FILES, *_URLS)
CAPTION_ID_COLUMNS = ("image_id", "img_id", "cocoid", *FILE_COLUMNS, *_EXPORT_FILES, "id", *_URLS)

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
TABLE_SUFFIXES = (".csv", ".tsv", *PARQUET_SUFFIXES, *WORKBOOK_SUFFIXES, *JSON_LINES_SUFFIXES)
_BATCH_ROWS = 2**17


def read_table(source: Any, expect: Sequence[str] = ID_COLUMNS, *, name: str = "The table") -> Table:
    """A table from a path, a data frame, a mapping of columns or a list of records.

    `expect` names columns that it may have. They help to find a header that stands below a title.
    `name` is what messages call a table that is no file.
    """
    if isinstance(source, Table):
        return source
    if not isinstance(source, str | os.PathLike):
        return _in_memory(source, name)
    path = Path(source)
    if os.path.isdir(path) and (files := parquet_files(path)):  # noqa: PTH112 (it never raises)
        return read_parquet(files, str(path), path)
    if suffix_of(path) in PARQUET_SUFFIXES:
        return read_parquet([path], str(path))
    check_text_size(path)
    return label_studio_table(concatenated(_parts(path, expect)))


def table_batches(source: Any, expect: Sequence[str] = ID_COLUMNS, *, name: str = "The table") -> Iterator[Table]:
    """A table of any size, or a folder of them, as flattened tables of a few megabytes. None of them is empty."""
    if not isinstance(source, str | os.PathLike):
        parts = iter([read_table(source, name=name)])
    elif not os.path.isdir(source):  # noqa: PTH112
        parts = _parts(Path(source), expect)
    elif files := parquet_files(Path(source)):
        parts = (part for path in files for part in _parquet_parts(path, expect, Path(source)))
    else:
        parts = (part for path in _table_files(Path(source)) for part in _parts(path, expect))
    return (part.flattened() for part in parts if len(part))


def _table_files(folder: Path) -> list[Path]:
    """The tables in a folder and below it, among them those that a log's rotation has numbered or dated."""
    with reading(folder):
        files = sorted(path for path in folder.rglob("*") if path.is_file() and format_suffix(path))
    if files := [path for path in files if not re.search(r"(^|/)[._~]", path.relative_to(folder).as_posix())]:
        return files
    raise InputError(f"{folder} holds no table. Name a file, or a folder of files that end in {listed(_READERS)}.")


def format_suffix(path: Path) -> str | None:
    """The extension that names a reader: ".jsonl" for "shown.jsonl.2.gz", and ".tsv" for "photos.tsv000"."""
    suffix = suffix_of(re.sub(r"[-._\d]*(\.gz)?$", "", path.name.lower()))
    return suffix if suffix in _READERS else None


def _parts(path: Path, expect: Sequence[str]) -> Iterator[Table]:
    suffix = format_suffix(path)
    if suffix is None and is_json_lines(path):
        suffix = ".jsonl"
    return _READERS[suffix or ".csv"](path, expect)


def is_json_lines(path: Path) -> bool:
    """Whether a file's first two lines are objects, whatever it is called."""
    start = first_bytes(path, 2**20) if path.is_file() else b""  # a pipe can be read only once
    return re.match(rb'(\xef\xbb\xbf)?\s*\{ ?".*\}\s*\n\{', start) is not None


def _parquet_parts(path: Path, _expect: Sequence[str], folder: Path | None = None) -> Iterator[Table]:
    files, done = ParquetFiles.open([path], str(path), folder), 0
    for batch in files.batches(files.schema.names, _BATCH_ROWS):
        yield replace(_in_memory(batch, str(path)), lines=np.arange(done, done := done + batch.num_rows) + 1)


def _json_lines_parts(path: Path, _expect: Sequence[str]) -> Iterator[Table]:
    for records in json_lines(path):
        yield _from_records(list(records.values()), str(path), np.fromiter(records, np.int64))


def _json_parts(path: Path, expect: Sequence[str]) -> Iterator[Table]:
    if is_json_lines(path):
        return _json_lines_parts(path, expect)
    records, aliases = plain_records(read_json(path), str(path))
    return iter([replace(_in_memory(records, str(path)), aliases=aliases)])


# Each reader gives a file as one or more parts. A file with any other extension is delimited text.
_READERS: dict[str, Callable[[Path, Sequence[str]], Iterator[Table]]] = {
    **dict.fromkeys((".csv", ".tsv"), read_delimited),
    **dict.fromkeys(PARQUET_SUFFIXES, _parquet_parts),
    **dict.fromkeys(WORKBOOK_SUFFIXES, lambda path, expect: iter([read_workbook(path, expect)])),
    **dict.fromkeys(JSON_LINES_SUFFIXES, _json_lines_parts),
    ".json": _json_parts,
}


def read_parquet(paths: Sequence[Path], name: str, folder: Path | None = None) -> Table:
    """Several files as one table. Below `folder`, the names of splits and of `column=value` folders give columns."""
    files = ParquetFiles.open(paths, name, folder)
    headers, ordered = files.schema.names, all(partition == files.partitions[0] for partition in files.partitions)
    table = Table(name, headers, files.rows, lambda index: files.column(headers[index]), parquet=files, ordered=ordered)
    note = f"{name} has the splits {listed(files.splits)}, which its column 'split' tells apart."
    return replace(table, notes=(note,) if len(files.splits) > 1 else ())


def _in_memory(source: Any, name: str) -> Table:
    if isinstance(source, pa.Table | pa.RecordBatch):
        named = [
            with_class_names(source.column(i), feature_of(source.schema, key))
            for i, key in enumerate(source.column_names)
        ]
        return Table(name, source.column_names, source.num_rows, named.__getitem__)
    if isinstance(source, list | tuple) and all(isinstance(record, Mapping) for record in source):
        return _from_records(source, name)
    if getattr(getattr(source, "index", None), "name", None) not in (None, *map(str, getattr(source, "columns", ()))):
        source = source.reset_index()  # a data frame's named index holds its ids
    if isinstance(source, Mapping) or hasattr(source, "columns"):
        keys = list(source if isinstance(source, Mapping) else source.columns)
        columns = [source[key] for key in keys]
        if all(hasattr(column, "__len__") and not isinstance(column, str | Mapping) for column in columns):
            lengths = {len(column) for column in columns}
            if len(lengths) > 1:
                raise InputError(f"{name} has columns of different lengths: {sorted(lengths)}.")
            return Table(name, list(map(str, keys)), max(lengths, default=0), lambda index: as_column(columns[index]))
    raise InputError(f"{name} has no named columns. Give a list of records or a mapping of columns.")


def _from_records(records: Sequence[Mapping], name: str, lines: np.ndarray | None = None) -> Table:
    keys = list(dict.fromkeys(key for record in records for key in record))

    @cache
    def load(position: int) -> pa.Array:
        return as_column([record.get(keys[position]) for record in records])

    return Table(name, list(map(str, keys)), len(records), load, lines)
