"""Parquet files and folders of them, read a column at a time, with Hive's and Hugging Face's conventions."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import compress
from pathlib import Path
from threading import Lock
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc

from evenlens.data.signatures import refuse_known_binary
from evenlens.data.spelling import listed, quoted
from evenlens.data.text import first_bytes, reading
from evenlens.errors import InputError

PARQUET_SUFFIXES = (".parquet", ".pq")
_SHARD_SUFFIXES = (*PARQUET_SUFFIXES, ".tar")
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
SPLIT_COLUMN = "split"
SPLITS = ("test", "val", "validation", "valid", "dev", "train")  # the most held-out first
_SPLIT = rf"(?:[a-z\d]+_)*(?:{'|'.join(SPLITS)})[a-z\d_]*"
_SPLIT_FILE = re.compile(rf"({_SPLIT})-\d+-of-\d+|({'|'.join(SPLITS)})(?:[-_]\d+)?\.(?:parquet|pq|tar)$")
_READING = Lock()


@contextmanager
def parquet_file(path: Path) -> Iterator[Any]:
    """An open Parquet file. Without pre-buffering, memory stays flat even where one row group holds it all."""
    from pyarrow import parquet

    with reading(path):
        path.stat()
    try:
        with parquet.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
            yield file
    except (pa.ArrowException, OSError) as error:
        if not (start := first_bytes(path)).startswith(b"PAR1"):
            refuse_known_binary(start, str(path))
        raise InputError(f"{path} is cut off or is not Parquet ({error}). Copy or write it again.") from error


def read_cell(path: Path, column: str, group: int, row: int) -> Any:
    """One value of a row group. Threads share the last few groups, since Parquet can't read a single row."""
    with _READING:
        return _row_group(path, path.stat().st_mtime_ns, column, group)[row].as_py()


@lru_cache(maxsize=2)
def _row_group(path: Path, _modified: int, column: str, group: int) -> pa.ChunkedArray:
    with parquet_file(path) as file:
        return file.read_row_group(group, [column], use_threads=False).flatten().column(0)


def shard_files(folder: Path, suffixes: Sequence[str] = (".npy", *PARQUET_SUFFIXES)) -> list[Path]:
    """A folder's files and those of its `column=value` folders, in counting order: part_10 follows part_9."""
    with reading(folder):
        names = (entry.name for entry in os.scandir(folder) if not entry.name.startswith((".", "_")))
        entries = [folder / name for name in names if "=" in name or name.lower().endswith(tuple(suffixes))]
    files = []
    for path in sorted(entries, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name)):
        if "=" in path.name and path.is_dir() and not path.is_symlink():
            files += shard_files(path, PARQUET_SUFFIXES) if PARQUET_SUFFIXES[0] in suffixes else []
        elif path.suffix.lower() in suffixes:
            files.append(path)
    return files


def parquet_files(folder: Path) -> list[Path]:
    """A folder's Parquet files or, if it is a Hugging Face repository, those of its one data set."""
    if files := shard_files(folder, PARQUET_SUFFIXES):
        return files
    sets = {}
    for inner in _folders_in(folder):
        files = shard_files(inner, PARQUET_SUFFIXES)
        files += [
            path for part in _folders_in(inner) if part.name in SPLITS for path in shard_files(part, [".parquet"])
        ]
        if files and (inner.name == "data" or all(_split_of(path, folder) for path in files)):
            sets[inner.name] = files
    if len(sets) > 1 and "data" not in sets and not sets.keys() <= set(SPLITS):
        raise InputError(f"{folder} holds several data sets: {listed(sets)}. Name the folder of one.")
    return sets.get("data") or [path for files in sets.values() for path in files]


def split_files(folder: Path, split: str | None) -> tuple[list[Path], tuple[str, ...]]:
    """The `parquet_files` that are `in_split`, and its note."""
    files = parquet_files(folder)
    kept, notes = in_split([path.relative_to(folder).as_posix() for path in files], folder, split)
    return list(compress(files, kept)), notes


def in_split(paths: Sequence[str], folder: Path, split: str | None) -> tuple[list[bool], tuple[str, ...]]:
    """Which of a folder's files are of this split, or of "all". By default the most held-out is taken, with a note."""
    shards = [path.partition(".tar/")[0] + ".tar" * (".tar/" in path) for path in paths]
    names = {shard: _split_of(folder / shard, folder) for shard in set(shards) if shard.endswith(_SHARD_SUFFIXES)}
    present = sorted(set(filter(None, names.values())))
    if split not in (None, "all", *present):
        raise InputError(f"{folder} has no split {quoted(split)}. It has: {listed(present)}.")
    if len(present) < 2 or split == "all":
        return [True] * len(paths), ()
    chosen = split or next((one for usual in SPLITS for one in present if usual in one), present[0])
    note = f"Of the splits of {folder} ({listed(present)}), {quoted(chosen)} was read. Add ?split=NAME or ?split=all."
    return [names.get(shard) == chosen for shard in shards], () if split else (note,)


def _folders_in(folder: Path) -> list[Path]:
    with reading(folder):
        return sorted(Path(entry) for entry in os.scandir(folder) if entry.is_dir() and not entry.name.startswith("."))


def _split_of(path: Path, folder: Path) -> str | None:
    """The split that Hugging Face's names give a file: `test-00000-of-00001.parquet` or `test/0000.parquet`."""
    if named := _SPLIT_FILE.match(path.name):
        return named[1] or named[2]
    return path.parent.name if path.parent != folder and path.parent.name in SPLITS else None


@dataclass(frozen=True, eq=False)
class ParquetFiles:
    """Files that form one table, with the columns that they share. `partitions` are the values in each file's path."""

    name: str
    paths: Sequence[Path]
    partitions: Sequence[dict[str, str | None]]
    schema: pa.Schema
    rows: int

    @classmethod
    def open(cls, paths: Sequence[Path], name: str, folder: Path | None = None) -> "ParquetFiles":
        rows, columns, partitions, metadata = 0, [], [], None
        for path in paths:
            folders = path.relative_to(folder).parts[:-1] if folder else ()
            pairs = (map(unquote, part.split("=", 1)) for part in folders if "=" in part)
            split = {SPLIT_COLUMN: named} if folder and (named := _split_of(path, folder)) else {}
            partitions.append(split | {key: None if value == _NULL_PARTITION else value for key, value in pairs})
            with parquet_file(path) as file:
                rows += file.metadata.num_rows
                metadata = metadata or file.schema_arrow.metadata
                stored = {field.name: field.type for field in file.schema_arrow}
            columns.append(stored | {key: pa.string() for key in partitions[-1] if key not in stored})
        shared = [(key, kind) for key, kind in columns[0].items() if all(key in others for others in columns)]
        return cls(name, paths, partitions, pa.schema(shared, metadata), rows)

    @property
    def splits(self) -> list[str]:
        return sorted({split for partition in self.partitions if (split := partition.get(SPLIT_COLUMN))})

    def column(self, name: str, *fields: str) -> pa.ChunkedArray:
        """A column, or a field nested in it. The field's siblings, which may be whole images, are not read."""
        parts = []
        for path, partition in zip(self.paths, self.partitions, strict=True):
            with parquet_file(path) as file:
                part = _completed(file.read([".".join((name, *fields))]), file, partition, [name])
            parts.append(pa.table({name: pc.struct_field(part[name], list(fields))}) if fields else part)
        try:
            return pa.concat_tables(parts, promote_options="permissive").column(0)
        except pa.ArrowException as error:
            raise InputError(f"The files of {self.name} give column {quoted(name)} different types.") from error

    def batches(self, names: Sequence[str], size: int) -> Iterator[pa.Table]:
        for path, partition in zip(self.paths, self.partitions, strict=True):
            with parquet_file(path) as file:
                for batch in file.iter_batches(size, columns=list(names), use_threads=False):
                    yield _completed(pa.Table.from_batches([batch]), file, partition, names)


def _completed(stored: pa.Table, file: Any, partition: dict[str, str | None], names: Sequence[str]) -> pa.Table:
    return pa.table(
        {
            name: with_class_names(stored[name], feature_of(file.schema_arrow, name))
            if name in stored.column_names
            else pa.repeat(pa.scalar(partition[name], pa.string()), stored.num_rows)
            for name in names
        }
    )


def feature_of(schema: pa.Schema, column: str) -> Any:
    """What Hugging Face's metadata say of a column, or of a field by its dotted name."""
    with suppress(KeyError, TypeError, ValueError, RecursionError):
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
        return features.get(column) or reduce(lambda outer, name: _item(outer)[name], column.split("."), features)
    return None


def class_names(feature: Any) -> list[str]:
    """The names that a `ClassLabel`, or a list of them, gives its numbers."""
    feature = _item(feature)
    return [str(name) for name in feature.get("names") or ()] if feature.get("_type") == "ClassLabel" else []


def _item(feature: Any) -> dict[str, Any]:
    """The feature of a list's items, at any depth."""
    if isinstance(feature, list) and feature:
        return _item(feature[0])
    if not isinstance(feature, dict):
        return {}
    return _item(feature["feature"]) if "feature" in feature and "_type" in feature else feature


def with_class_names(column: Any, feature: Any) -> Any:
    """Class numbers as their names, also inside lists and objects. Hugging Face writes -1 for no label."""
    if "ClassLabel" not in str(feature):
        return column
    column = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    if pa.types.is_integer(column.type) and (names := class_names(feature)):
        known = pc.and_(pc.greater_equal(column, 0), pc.less(column, len(names)))
        named = pa.array(names).take(pc.if_else(known, column, None))
        return pc.if_else(pc.greater_equal(column, len(names)), column.cast(pa.string()), named)
    if pa.types.is_struct(column.type):
        keys = column.type.names
        fields = [with_class_names(pc.struct_field(column, [key]), _item(feature).get(key)) for key in keys]
        return pa.StructArray.from_arrays(fields, keys, mask=column.is_null())
    if is_list(column.type):
        lists = column.cast(pa.list_(column.type.value_type))
        return pa.ListArray.from_arrays(lists.offsets, with_class_names(lists.values, feature))
    return column


def is_list(kind: pa.DataType) -> bool:
    return pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)
