"""A table of any origin, whose columns are read when they are asked for."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenlens.data.spelling import column_key, listed, quoted, tidy
from evenlens.data.tables.numbers import parse_numbers
from evenlens.data.tables.parquet import ParquetFiles
from evenlens.errors import InputError

FRAME_INDEX = r"Unnamed: \d+|__index_level_\d+__|level_0"
_IMAGE_BYTES = r"(image|img|photo|picture|jpe?g|png|webp)?(bytes|data|content|blob)?"
_NUMBER = r"^[+\-−]?[.,]?\d[\d., \x{a0}\x{202f}]*([eE][+-]?\d+)?%?$"


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns of equal length. `load` reads a column by position.

    Messages call rows by `lines`, their numbers in the file, or by `places`, or else count them from 1.
    """

    name: str
    headers: Sequence[str]
    rows: int
    load: Callable[[int], pa.Array | pa.ChunkedArray] = field(repr=False)
    lines: np.ndarray | None = field(default=None, repr=False)
    commas_are_decimal: bool = False
    empty_rows: np.ndarray | None = field(default=None, repr=False)  # which of the file's rows were left out
    places: Sequence[str] | None = field(default=None, repr=False)
    notes: tuple[str, ...] = ()
    parquet: ParquetFiles | None = field(default=None, repr=False)  # the files that it comes from
    ordered: bool = True  # false where storage decides the order of the rows, as in a database
    aliases: Mapping[str, str] = field(default_factory=dict, repr=False)
    sheet: tuple[str, int, int] | None = None  # a workbook's sheet, and the header's row and first column, from 1

    def __len__(self) -> int:
        return self.rows

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(name for name in map(tidy, self.headers) if name)

    def find(self, *candidates: str) -> str | None:
        """The first of these columns that is present, as the table spells it. Case and spaces don't matter."""
        for candidate in (self.aliases.get(name, name) for name in candidates):
            alike = [name for name in self.columns if column_key(name) == column_key(candidate)]
            matches = [name for name in alike if name == candidate] or alike
            if len(matches) > 1:
                raise InputError(f"{self.name} has {len(matches)} columns called {quoted(candidate)}. Rename one.")
            if matches:
                return matches[0]
        return None

    def require(self, name: str, *other_names: str) -> str:
        found = self.find(name, *other_names)
        if found is None:
            raise InputError(f"{self.name} has no column {quoted(name)}. Its columns are: {listed(self.columns, 40)}.")
        return found

    def raw(self, name: str) -> pa.Array:
        """A column in the type that its file gives it."""
        column = self.load([tidy(header) for header in self.headers].index(self.require(name)))
        return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column

    def array(self, name: str) -> pa.Array:
        """A column as trimmed text, with "" for blanks."""
        try:
            return as_text(self.raw(name))
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid) as error:
            raise InputError(
                f"{self.name}: column {quoted(name)} holds neither text nor single numbers. Name another column."
            ) from error

    def strings(self, name: str) -> list[str]:
        return self.array(name).to_pylist()

    def numbers(self, name: str) -> np.ndarray:
        """A column as float64, with NaN for blanks."""
        column = self.raw(name)
        if pa.types.is_integer(column.type) or pa.types.is_floating(column.type) or pa.types.is_boolean(column.type):
            return column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        return parse_numbers(
            self.array(name),
            lambda row: f"{self.where(row)}, column {quoted(name)}",
            commas_are_decimal=self.commas_are_decimal,
        )

    def numeric_columns(self) -> list[str]:
        """The columns that hold mostly numbers, less the index that a data frame leaves in its files."""
        found = []
        for name in self.columns:
            with suppress(InputError):
                cells = self.array(name)
                numbers, filled = pc.match_substring_regex(cells, _NUMBER), pc.not_equal(cells, "")
                if (
                    numbers.true_count
                    and 2 * numbers.true_count >= filled.true_count
                    and not re.fullmatch(FRAME_INDEX, name)
                ):
                    found.append(name)
        return found

    def without(self, name: str) -> "Table":
        kept = [position for position, header in enumerate(self.headers) if tidy(header) != tidy(name)]
        return replace(self, headers=[self.headers[i] for i in kept], load=lambda position: self.load(kept[position]))

    def flattened(self) -> "Table":
        """The table with nested fields as columns, and without columns of images.

        `payload.gender` is called `gender` unless that name is taken, and is found by both.
        """
        leaves = [
            (position, (header, *fields))
            for position, header in enumerate(self.headers)
            for fields in _leaves(
                header, (self.parquet.schema.field(header) if self.parquet else self.load(position)).type
            )
        ]
        uses = Counter(column_key(path[-1]) for _, path in leaves)
        names = [path[-1] if uses[column_key(path[-1])] == 1 else ".".join(path) for _, path in leaves]

        def load(leaf: int) -> pa.Array | pa.ChunkedArray:
            position, path = leaves[leaf]
            if len(path) == 1:
                return self.load(position)
            return self.parquet.column(*path) if self.parquet else pc.struct_field(self.load(position), list(path[1:]))

        aliases = {".".join(path): name for name, (_, path) in zip(names, leaves, strict=True) if len(path) > 1}
        return replace(self, headers=names, load=load, aliases={**self.aliases, **aliases})

    def where(self, row: int) -> str:
        """A row, counted from 0, as its owner sees it in an editor or a spreadsheet."""
        if self.places is not None:
            return f"{self.name}, {self.places[row]}"
        return f"{self.name}, row {row + 1 if self.lines is None else self.lines[row]}"


def _leaves(name: str, kind: pa.DataType) -> Iterator[tuple[str, ...]]:
    if pa.types.is_struct(kind):
        yield from ((child.name, *fields) for child in kind for fields in _leaves(child.name, child.type))
    elif not holds_images(name, kind):
        yield ()


def as_text(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_floating(column.type):  # one blank turns a data frame's whole numbers into floats
        column = pc.if_else(pc.is_nan(column), None, column)
        if pc.all(pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**53))).as_py():
            column = column.cast(pa.int64())
    return pc.utf8_trim_whitespace(column.cast(pa.string())).fill_null("")


def as_column(values: Any) -> pa.Array | pa.ChunkedArray:
    """Python values, an array or a data frame's column. A mixture of types becomes text."""
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if isinstance(values, np.ndarray) and values.ndim == 2:
        return pa.FixedSizeListArray.from_arrays(pa.array(values.ravel()), values.shape[1])
    if isinstance(values, np.ndarray) and values.dtype.kind == "S":
        values = np.strings.decode(values, errors="replace")
    with suppress(pa.ArrowException, OverflowError, UnicodeError):
        column = pa.array(values, from_pandas=True)
        if "extension<pandas." not in str(column.type):  # intervals and periods are labels, as pandas prints them
            return column
    records = [value for value in values if value is not None]
    if records and all(isinstance(record, Mapping) for record in records):
        keys = list(dict.fromkeys(key for record in records for key in record))
        fields = [as_column([value.get(key) if value else None for value in values]) for key in keys]
        return pa.StructArray.from_arrays(fields, list(map(str, keys)))
    return pa.array([cell_text(value).encode(errors="replace") for value in values], pa.string())


def cell_text(value: object) -> str:
    if isinstance(value, float):
        return "" if np.isnan(value) else str(int(value) if value.is_integer() else value)
    return "" if value is None else str(value)


def is_list(kind: pa.DataType) -> bool:
    return pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)


def holds_images(name: str, kind: pa.DataType) -> bool:
    """Whether a column holds image files as bytes. Its name tells, since some tools store plain text as bytes too."""
    is_bytes = pa.types.is_binary(kind) or pa.types.is_large_binary(kind) or pa.types.is_binary_view(kind)
    return is_bytes and re.fullmatch(_IMAGE_BYTES, column_key(name)) is not None
