"""One array or file of vectors, read a block at a time so that memory stays flat."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tokenize import TokenError
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenlens.data.signatures import refuse_known_binary
from evenlens.data.spelling import column_key, listed, quoted
from evenlens.data.tables.columns import is_list
from evenlens.data.tables.parquet import parquet_file
from evenlens.data.text import first_bytes, reading
from evenlens.data.vectors.stamps import VectorMetadata, read_record
from evenlens.errors import InputError

VECTOR_COLUMNS = ("vector", "embedding", "vectors", "embeddings", "image_embedding", "image_vector", "emb")
FEWEST_NUMBERS = 16  # a shorter list under an unusual name is no vector
_GEOMETRY = "box|landmark|keypoint|polygon|segmentation"


class Shard(Protocol):
    """One array or file of vectors. Blocks are as stored: of any float type, unchecked, and perhaps read-only."""

    @property
    def name(self) -> str: ...
    @property
    def shape(self) -> tuple[int, int]: ...
    @property
    def metadata(self) -> VectorMetadata: ...
    def blocks(self, size: int) -> Iterator[np.ndarray]: ...
    def pick(self, rows: np.ndarray, size: int) -> Iterator[np.ndarray]:
        """The given rows, which must be sorted, in blocks."""


@dataclass(frozen=True, eq=False)
class ArrayShard:
    name: str
    source: np.ndarray | Path | Callable[[], np.ndarray] = field(repr=False)
    shape: tuple[int, int]
    metadata: VectorMetadata = field(default_factory=VectorMetadata)

    @classmethod
    def open(cls, source: np.ndarray | Path, name: str) -> "ArrayShard":
        array = _mapped(source)
        if array.ndim != 2 or not array.shape[1]:
            raise InputError(f"{name} has shape {array.shape}. Vectors need two axes: one row for each item.")
        if array.dtype.kind not in "fi":
            raise InputError(f"{name} holds values of type {array.dtype}. Save the vectors as float16 or float32.")
        return cls(name, source, (array.shape[0], array.shape[1]))

    # The file is mapped afresh for each block: pages that one lasting map had touched would stay resident.
    def blocks(self, size: int) -> Iterator[np.ndarray]:
        for first in range(0, self.shape[0], size):
            yield _mapped(self.source)[first : first + size]

    def pick(self, rows: np.ndarray, size: int) -> Iterator[np.ndarray]:
        for near in np.split(rows, np.flatnonzero(np.diff(rows // (8 * size))) + 1):
            yield _mapped(self.source)[near]


def _mapped(source: np.ndarray | Path | Callable[[], np.ndarray]) -> np.ndarray:
    if isinstance(source, np.ndarray):
        return source
    if callable(source):
        return source()
    with reading(source):
        try:
            return np.asarray(np.lib.format.open_memmap(source, mode="r"))
        except (ValueError, EOFError, OverflowError, SyntaxError, TypeError, TokenError) as error:
            if not (start := first_bytes(source)).startswith(b"\x93NUMPY"):
                refuse_known_binary(start, str(source))
            raise InputError(
                f"{source} is cut off or is not a plain .npy array ({error}). Save it again with numpy.save."
            ) from error


@dataclass(frozen=True, eq=False)
class SomeRows:
    """Those rows of a shard that are `kept`, which must be sorted."""

    shard: Shard
    kept: np.ndarray = field(repr=False)

    @property
    def name(self) -> str:
        return self.shard.name

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.kept), self.shard.shape[1]

    @property
    def metadata(self) -> VectorMetadata:
        return self.shard.metadata

    def blocks(self, size: int) -> Iterator[np.ndarray]:
        blocks = self.shard.pick(self.kept, size)
        return (block[first : first + size] for block in blocks for first in range(0, len(block), size))

    def pick(self, rows: np.ndarray, size: int) -> Iterator[np.ndarray]:
        return self.shard.pick(self.kept[rows], size)


@dataclass(frozen=True)
class ParquetShard:
    name: str
    path: Path
    column: str
    shape: tuple[int, int]
    metadata: VectorMetadata

    @classmethod
    def open(cls, path: Path, asked: str | None = None) -> "ParquetShard":
        with parquet_file(path) as file:
            schema, rows = file.schema_arrow, file.metadata.num_rows
            metadata = read_record(schema.metadata, str(path))
            column = vector_column(schema, asked, str(path))
            if column is None:
                raise InputError(
                    f"{path} has no column 'vector' with a list of numbers in each row. "
                    f"Its columns are: {listed(schema.names, 40)}. Name one by adding ?vector=NAME."
                )
            first = next(file.iter_batches(1, columns=[column])).column(0) if rows else None
            width = 0 if first is None else len(plain_lists(first)[0].as_py() or ())
        return cls(str(path), path, column, (rows, width), metadata)

    def blocks(self, size: int) -> Iterator[np.ndarray]:
        for _, block in self._read(size, None):
            yield block

    def pick(self, rows: np.ndarray, size: int) -> Iterator[np.ndarray]:
        for first, block in self._read(size, rows):
            yield block[rows[slice(*rows.searchsorted([first, first + len(block)]))] - first]

    def _read(self, size: int, wanted: np.ndarray | None) -> Iterator[tuple[int, np.ndarray]]:
        """Leaves out the row groups that hold no wanted row."""
        with parquet_file(self.path) as file:
            end = 0
            for group in range(file.num_row_groups):
                first, end = end, end + file.metadata.row_group(group).num_rows
                if wanted is not None and wanted.searchsorted(first) == wanted.searchsorted(end):
                    continue
                for batch in file.iter_batches(size, row_groups=[group], columns=[self.column], use_threads=False):
                    yield first, as_matrix(plain_lists(batch.column(0)), self.shape[1], self.name, first)
                    first += batch.num_rows


def has_vector_column(path: Path) -> bool:
    with parquet_file(path) as file:
        return vector_column(file.schema_arrow, None, str(path)) is not None


def vector_column(schema: pa.Schema, asked: str | None = None, name: str = "") -> str | None:
    """The dotted name of the number lists that are asked for or have a usual name, or else of the only likely ones."""
    lists = dict(_number_lists(list(schema)))
    likely = [
        path
        for path, kind in lists.items()
        if not re.search(_GEOMETRY, path.lower()) and pa.types.is_floating(kind) and path in schema.names
    ]
    if asked or any(map(_usual_name, lists)):
        return choose_vector_field(list(lists), asked, name)
    return likely[0] if len(likely) == 1 else None


def _number_lists(fields: Sequence[pa.Field], prefix: str = "") -> Iterator[tuple[str, pa.DataType]]:
    for one in fields:
        if pa.types.is_struct(one.type):
            yield from _number_lists(list(one.type), f"{prefix}{one.name}.")
        elif kind := number_type(one.type):
            yield prefix + one.name, kind


def _usual_name(path: str) -> str | None:
    parts = [column_key(part) for part in path.split(".")]
    return next((usual for usual in VECTOR_COLUMNS if column_key(usual) in parts), None)


def choose_vector_field(paths: Sequence[str], asked: str | None, name: str) -> str | None:
    """Of the fields that hold vectors: the one asked for, the one with the most usual name, or the only one."""
    if asked:
        wanted = f".{column_key(asked).removeprefix('source.')}"
        chosen = [path for path in paths if path == asked] or [p for p in paths if f".{column_key(p)}".endswith(wanted)]
    else:
        usual = [[path for path in paths if _usual_name(path) == one] for one in VECTOR_COLUMNS]
        chosen = next(filter(None, usual), [])
        chosen = [path for path in chosen if "." not in path][:1] or chosen or list(paths)
    if len(chosen) > 1 or (asked and not chosen):
        instead = f", and none in {quoted(asked)}" if not chosen else ""
        raise InputError(f"{name} has vectors in {listed(paths)}{instead}. Name one by adding ?vector=NAME.")
    return next(iter(chosen), None)


def number_type(kind: pa.DataType) -> pa.DataType | None:
    """The type of the numbers in a column of lists or tensors, or None for any other column."""
    kind = getattr(kind, "storage_type", kind)
    if not is_list(kind):
        return None
    return kind.value_type if pa.types.is_primitive(kind.value_type) else number_type(kind.value_type)


def plain_lists(column: pa.Array) -> pa.Array:
    """Tensors as lists, without the batch axis of length one that a model's output may have kept."""
    while pa.types.is_struct(column.type):  # Parquet gives a nested field inside its parents
        column = pc.struct_field(column, 0)
    column = getattr(column, "storage", column)
    if not is_list(column.type.value_type):
        return column
    if not pc.all(pc.equal(pc.list_value_length(column).fill_null(0), 1)).as_py():
        raise InputError("The vector column holds several vectors, or none, in a row. Give each row one vector.")
    return plain_lists(column.flatten())


def as_matrix(lists: pa.Array, width: int, name: str, first: int = 0) -> np.ndarray:
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
    wrong = (lengths != width) | (lengths == 0)
    if wrong.any():
        row = int(wrong.argmax())
        problem = f"has {lengths[row]} numbers, and the first has {width}" if lengths[row] else "is missing"
        raise InputError(f"{name}: vector {first + row + 1:,} {problem}. Encode it again or remove its row.")
    return lists.flatten().to_numpy(zero_copy_only=False).reshape(len(lists), width)
