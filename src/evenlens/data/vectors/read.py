"""Ready vectors from arrays, files and folders of shards, as checked unit rows."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any
from urllib.parse import parse_qsl

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenlens.data.spelling import quoted
from evenlens.data.tables.columns import Table, is_list
from evenlens.data.tables.parquet import parquet_files, shard_files, split_files
from evenlens.data.tables.read import ID_COLUMNS, PARQUET_SUFFIXES, read_parquet, read_table
from evenlens.data.vectors import opensearch, pgvector, qdrant
from evenlens.data.vectors.faiss_index import is_faiss, read_faiss
from evenlens.data.vectors.shards import (
    FEWEST_NUMBERS,
    VECTOR_COLUMNS,
    ArrayShard,
    ParquetShard,
    Shard,
    SomeRows,
    as_matrix,
    has_vector_column,
    number_type,
    plain_lists,
    vector_column,
)
from evenlens.data.vectors.snapshot import Snapshot
from evenlens.data.vectors.stamps import ModelStamp
from evenlens.errors import InputError

__all__ = ["ModelStamp", "Vectors", "open_vectors"]

UNFINISHED = "_UNFINISHED"  # `embed` keeps a file of this name in a folder of shards until all are written
_DATABASES: dict[str, Callable[[str], Snapshot]] = {
    pgvector.SCHEME: pgvector.read_pgvector,
    qdrant.SCHEME: qdrant.read_qdrant,
    opensearch.SCHEME: opensearch.read_index,
}
_CHOICE = re.compile(r"(.+?)\?((?:split|vector)=.*)")
_CHUNK_BYTES = 2**23
_NARROWEST = 256  # a chunk of narrower vectors gets no more rows, since each row is scored against every query
_WIDENED_INFINITY = 2.0**16  # `_widen` turns infinity and NaN into numbers of at least this size
_CLIP_RETRIEVAL = MappingProxyType({"image": "img_emb", "text": "text_emb"})


@dataclass(frozen=True, eq=False)
class Vectors:
    """Stored vectors, read on demand. `table` holds the other columns, row for row."""

    name: str
    shards: Sequence[Shard] = field(repr=False)
    table: Table | None = field(default=None, repr=False)

    @property
    def rows(self) -> int:
        return sum(shard.shape[0] for shard in self.shards)

    @property
    def width(self) -> int:
        return self.shards[0].shape[1]

    @property
    def model(self) -> ModelStamp | None:
        return self.shards[0].metadata.model

    @property
    def repair(self) -> str | None:
        return self.shards[0].metadata.repair

    @property
    def notes(self) -> tuple[str, ...]:
        return () if self.table is None else self.table.notes

    @property
    def id_column(self) -> str | None:
        return None if self.table is None else self.table.find(*ID_COLUMNS)

    @cached_property
    def ids(self) -> pa.Array | None:
        return self.table.array(self.id_column) if self.table and self.id_column else None

    def chunks(self, size: int | None = None) -> Iterator[tuple[int, np.ndarray]]:
        """Each chunk's first row and its float32 unit rows, at most `size` of them. The caller may keep the arrays."""
        return ((first, rows * scales[:, None]) for first, rows, scales in self.unscaled_chunks(size))

    def unscaled_chunks(self, size: int | None = None) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """As `chunks`, with no copy: the rows as stored, and the factors that would make them unit rows."""
        start = 0
        for shard in self.shards:
            first = 0
            for block in shard.blocks(size or self._chunk_rows):
                yield start + first, *_with_scales(block, shard.name, range(first, first + len(block)))
                first += len(block)
            start += first

    def take(self, rows: Sequence[int] | np.ndarray) -> np.ndarray:
        """These rows as float32 unit rows, in the order given."""
        wanted = np.asarray(rows, dtype=np.int64)
        if len(wanted) and not 0 <= wanted.min() <= wanted.max() < self.rows:
            raise IndexError(f"{self.name} has {self.rows} rows")
        order = wanted.argsort(kind="stable")
        ascending = wanted[order]
        taken = np.empty((len(wanted), self.width), np.float32)
        start = done = 0
        for shard in self.shards:
            here = ascending[done : ascending.searchsorted(start + shard.shape[0])] - start
            for block in shard.pick(here, self._chunk_rows) if len(here) else ():
                part = slice(done, done + len(block))
                values, scales = _with_scales(block, shard.name, ascending[part] - start)
                taken[order[part]] = values * scales[:, None]
                done += len(block)
            start += shard.shape[0]
        return taken

    def subset(self, rows: np.ndarray) -> "Vectors":
        """These rows alone, in memory."""
        return Vectors(
            self.name, [ArrayShard(self.name, self.take(rows), (len(rows), self.width), self.shards[0].metadata)]
        )

    def only(self, rows: np.ndarray) -> "Vectors":
        """These sorted rows alone, still read on demand."""
        ends = np.cumsum([shard.shape[0] for shard in self.shards])
        parts = zip(self.shards, np.split(rows, rows.searchsorted(ends[:-1])), ends, strict=True)
        shards = [SomeRows(shard, kept - (end - shard.shape[0])) for shard, kept, end in parts if len(kept)]
        return Vectors(self.name, shards, self.table and self.table.take(rows))

    def chunks_with_columns(self) -> Iterator[tuple[int, np.ndarray, pa.Table | None]]:
        """`chunks`, each with the same rows of the other columns. Those stream too, where they are Parquet."""
        if self.table is None or not self.table.columns:
            yield from ((first, block, None) for first, block in self.chunks())
            return
        batches, waiting = self._side_batches(self.table), None
        for first, block in self.chunks():
            while waiting is None or waiting.num_rows < len(block):
                parts = [next(batches)] if waiting is None else [waiting, next(batches)]
                waiting = pa.concat_tables(parts, promote_options="permissive")
            yield first, block, waiting.slice(0, len(block))
            waiting = waiting.slice(len(block))

    def _side_batches(self, table: Table) -> Iterator[pa.Table]:
        if table.parquet:
            return table.parquet.batches(table.headers, self._chunk_rows)
        return iter([pa.table({name: table.raw(name) for name in table.columns})])

    @property
    def _chunk_rows(self) -> int:
        return max(1, _CHUNK_BYTES // (4 * max(self.width, _NARROWEST)))


def _with_scales(block: np.ndarray, name: str, rows: range | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows as float32, and one over their lengths."""
    half = block.dtype == np.float16
    with np.errstate(over="ignore", invalid="ignore"):
        values = _widen(block) if half else np.ascontiguousarray(block, dtype=np.float32)
        squares = np.vecdot(values, values)
    if half and squares.max(initial=0) >= _WIDENED_INFINITY**2:
        return _with_scales(block.astype(np.float32), name, rows)
    usable = np.isfinite(squares) & (squares > 0)
    if not usable.all():
        index = int(usable.argmin())
        problem = "is all zeros" if squares[index] == 0 else "holds NaN or infinity"
        raise InputError(
            f"{name}: the vector in row {rows[index] + 1} (index {rows[index]}) {problem}. "
            "Encode it again, or remove it and its row of labels."
        )
    return values, 1 / np.sqrt(squares)


def _widen(block: np.ndarray) -> np.ndarray:
    """float16 as float32 by moving its bits, three times as fast as NumPy's cast. Exact for finite values."""
    bits = block.view(np.int16).astype(np.int32, order="C")
    bits <<= 13
    bits &= ~0x70000000  # the sign was extended into the exponent
    values = bits.view(np.float32)
    values *= np.float32(2.0**112)  # the exponents' biases are 127 and 15
    return values


def open_vectors(source: Any, side: str = "image") -> Vectors:
    """Open an array, a .npy file, a FAISS index, a table with a vector column, a folder of shards, or a database.

    Only a database or its dump is read at once. `side` chooses between a clip-retrieval folder's images and texts.
    """
    if (vectors := stored_vectors(source, side, "all")) is not None:
        return vectors
    source, choices = with_choices(source)
    if isinstance(source, str | os.PathLike) and Path(source).is_dir():
        return _from_folder(Path(source), side, choices)
    if isinstance(source, str | os.PathLike) and Path(source).suffix.lower() in PARQUET_SUFFIXES:
        return _from_files([Path(source)], str(source))
    table = read_table(source, (*VECTOR_COLUMNS, *ID_COLUMNS))
    return table_vectors(table, choices.get("vector")) or _from_column(table, table.require(*VECTOR_COLUMNS))


def stored_vectors(source: Any, side: str = "image", split: str | None = None) -> Vectors | None:
    """The vectors of any source but a plain table, or None if it has none. `split` is the default for `?split=`."""
    if isinstance(source, Vectors):
        return source
    if is_array(source):
        return _joined("The array", [ArrayShard.open(_as_array(source), "The array")])
    if is_address(source):
        return _of(*next(read for key, read in _DATABASES.items() if re.match(key, source, re.I))(source).finish())
    if not isinstance(source, str | os.PathLike):
        return None
    source, choices = with_choices(source)
    path, asked = Path(source), choices.get("vector")
    if qdrant.is_qdrant_folder(path):
        return _of(*qdrant.read_qdrant(path, asked).finish())
    if os.path.isdir(path):  # noqa: PTH112 (it never raises)
        return _from_folder(path, side, {"split": split} | choices) if asked or holds_vectors(path) else None
    if is_faiss(path):
        return _of(*read_faiss(path))
    suffix = path.suffix.lower()
    if suffix == ".npy" or (suffix in PARQUET_SUFFIXES and (asked or has_vector_column(path))):
        return _from_files([path], str(path), asked=asked)
    dump = opensearch.read_dump(path, asked)
    return None if dump is None else _of(*dump.finish())


def _of(shard: Shard, table: Table) -> Vectors:
    return _joined(shard.name, [shard], table)


def with_choices(source: Any) -> tuple[Any, dict[str, Any]]:
    """A path without the `?split=NAME` or `?vector=NAME` at its end, and those choices."""
    is_absent = isinstance(source, str | os.PathLike) and not is_address(source) and not os.path.lexists(source)
    match = _CHOICE.fullmatch(os.fspath(source)) if is_absent else None
    return (match[1], dict(parse_qsl(match[2]))) if match else (source, {})


def is_address(source: Any) -> bool:
    """Whether this is a database's address, which may hold a password and so must never be shown."""
    return isinstance(source, str) and bool(re.match("|".join(_DATABASES), source, re.IGNORECASE))


def is_database(source: Any) -> bool:
    return is_address(source) or (isinstance(source, str | os.PathLike) and qdrant.is_qdrant_folder(Path(source)))


def is_array(source: Any) -> bool:
    if isinstance(source, list | tuple):
        return bool(source) and isinstance(source[0], list | tuple | np.ndarray)
    return hasattr(source, "__array__") and not hasattr(source, "columns")


def _as_array(source: Any) -> np.ndarray:
    try:
        array = np.asarray(source)
        return np.stack(list(array)) if array.dtype == object else array
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"The vectors can't be made into one NumPy array: {error}") from error


def holds_vectors(folder: Path) -> bool:
    if is_database(folder) or any((folder / name).exists() for name in (*_CLIP_RETRIEVAL.values(), UNFINISHED)):
        return True
    return bool(shard_files(folder, (".npy",))) or any(map(has_vector_column, parquet_files(folder)))


def _from_folder(folder: Path, side: str, choices: dict[str, Any]) -> Vectors:
    if (folder / UNFINISHED).exists():
        raise InputError(f"{folder} was not finished by evenlens embed. Run that command again.")
    if any((folder / name).is_dir() for name in _CLIP_RETRIEVAL.values()):
        return _from_clip_retrieval(folder, folder / _CLIP_RETRIEVAL[side])
    arrays, (tables, notes) = shard_files(folder, (".npy",)), split_files(folder, choices.get("split"))
    if arrays and shard_files(folder, PARQUET_SUFFIXES):
        raise InputError(f"{folder} holds both .npy and Parquet files. Name one file, or keep one kind in the folder.")
    vectors = _from_files(arrays or tables, str(folder), folder, choices.get("vector"))
    return replace(vectors, table=vectors.table and replace(vectors.table, notes=(*vectors.table.notes, *notes)))


def _from_files(files: Sequence[Path], name: str, folder: Path | None = None, asked: str | None = None) -> Vectors:
    if not files or files[0].suffix.lower() == ".npy":
        return _joined(name, [ArrayShard.open(path, str(path)) for path in files])
    shards = [ParquetShard.open(path, asked) for path in files]
    table = read_parquet([shard.path for shard in shards if shard.shape[0]] or files, name, folder)
    if shards[0].column not in table.headers:
        table = replace(table.flattened(), parquet=None)
    return _joined(name, shards, table.without(table.require(shards[0].column)))


def _from_clip_retrieval(folder: Path, vector_folder: Path) -> Vectors:
    shards = [ArrayShard.open(path, str(path)) for path in shard_files(vector_folder, (".npy",))]
    if not shards or not (folder / "metadata").is_dir():
        return _joined(str(folder), shards)
    files = []
    for shard in shards:
        path = folder / "metadata" / f"metadata_{Path(shard.name).stem.rpartition('_')[2]}.parquet"
        rows = len(read_parquet([path], str(path)))
        if rows != shard.shape[0]:
            raise InputError(f"{path} has {rows:,} rows and {shard.name} has {shard.shape[0]:,}. Write both again.")
        files.append(path)
    return _joined(str(folder), shards, read_parquet(files, str(folder)))


def table_vectors(table: Table, asked: str | None = None) -> Vectors | None:
    """The vectors in a table's column or nested field, read into memory, or None if it has none."""
    column = table.find(*([asked] if asked else VECTOR_COLUMNS))
    if column is not None and not pa.types.is_struct(table.raw(column).type):
        return _from_column(table, column)
    if table.parquet is not None or not len(table):
        return None
    schema = pa.schema([(header, table.load(index).type) for index, header in enumerate(table.headers)])
    path = vector_column(schema, asked, table.name)
    if path is None or (path in table.headers and len(table.raw(path)[0].as_py() or ()) < FEWEST_NUMBERS):
        return None
    flat = table.flattened()
    return _from_column(flat, flat.require(path))


def _from_column(table: Table, column: str) -> Vectors:
    lists = table.raw(column)
    try:
        if not number_type(lists.type) and not is_list(lists.type):  # text such as "[0.1, 0.2]" or "0.1 0.2"
            bare = pc.replace_substring_regex(table.array(column), r"[\[\](),;]", " ")
            lists = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(bare))
        lists = plain_lists(lists).cast(pa.list_(pa.float32()), safe=False)
    except pa.ArrowException as error:
        raise InputError(
            f"{table.name}: column {quoted(column)} needs a list of numbers such as [0.1, 0.2] in every row ({error})."
        ) from error
    shards = [ArrayShard.open(as_matrix(lists, len(lists[0].as_py() or ()), table.name), table.name)] if table else []
    return _joined(table.name, shards, table.without(column))


def _joined(name: str, shards: Sequence[Shard], table: Table | None = None) -> Vectors:
    shards = [shard for shard in shards if shard.shape[0]]
    if not shards:
        raise InputError(f"{name} holds no vectors. Name a .npy file, a Parquet file or a folder of them.")
    first = shards[0]
    for shard in shards:
        if not shard.shape[1]:
            raise InputError(f"{shard.name}: vector 1 is missing. Encode it again or remove its row.")
        if shard.shape[1] != first.shape[1]:
            raise InputError(
                f"{shard.name} has vectors of width {shard.shape[1]} and {first.name} of width {first.shape[1]}. "
                "Keep each model's vectors in a folder of their own."
            )
        if _origin(shard) != _origin(first):
            raise InputError(
                f"{shard.name} and {first.name} record different models or repairs. Keep them in separate folders."
            )
    return Vectors(name, shards, table)


def _origin(shard: Shard) -> tuple[str | None, ...]:
    """The model and repair of a shard. Precision and back end may differ: a cluster can mix its machines."""
    model = shard.metadata.model
    return (model.name, model.revision, shard.metadata.repair) if model else (shard.metadata.repair,)
