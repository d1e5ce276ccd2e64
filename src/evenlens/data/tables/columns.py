"""A table of any origin, whose columns are read when they are asked for."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenlens.data.spelling import column_key, listed, quoted, tidy
from evenlens.data.tables.numbers import parse_numbers
from evenlens.data.tables.parquet import ParquetFiles, is_list
from evenlens.errors import InputError

T = TypeVar("T")

_BLOCK = 2**19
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
    is_flat: bool = False
    _in_use: WeakValueDictionary[str, pa.Array] = field(default_factory=WeakValueDictionary, init=False, repr=False)

    def __len__(self) -> int:
        return self.rows

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(name for name in map(tidy, self.headers) if name)

    def find(self, *candidates: str) -> str | None:
        """The first of these columns that is present, as the table spells it. Case and spaces don't matter.

        A nested field is found by its dotted name.
        """
        for candidate in (self.aliases.get(name, name) for name in candidates):
            alike = [name for name in self.columns if column_key(name) == column_key(candidate)]
            matches = [name for name in alike if name == candidate] or alike
            if len(matches) > 1:
                raise InputError(f"{self.name} has {len(matches)} columns called {quoted(candidate)}. Rename one.")
            if matches:
                return matches[0]
            if self._nested(candidate) is not None:
                return candidate
            if candidate.startswith("_source.") and (inner := self.find(candidate.removeprefix("_source."))):
                return inner  # a search hit's fields are its columns
        return None

    def _nested(self, name: str) -> pa.Array | None:
        for outer in (*self.columns, *self.aliases) if "." in name else ():
            if name.startswith(f"{outer}.") and self.find(outer):
                return nested_field(self.raw(outer), name[len(outer) + 1 :])
        return None

    def require(self, name: str, *other_names: str) -> str:
        column = self.find(name, *other_names)
        if column is None:
            raise InputError(f"{self.name} has no column {quoted(name)}. Its columns are: {listed(self.columns, 40)}.")
        return column

    def raw(self, name: str) -> pa.Array:
        """A column in the type that its file gives it."""
        name, headers = self.require(name), [tidy(header) for header in self.headers]
        return combined(self.load(headers.index(name)) if name in headers else self._nested(name))

    def array(self, name: str) -> pa.Array:
        """A column as trimmed text, with "" for blanks."""
        if (text := self._in_use.get(name)) is None:
            self._in_use[name] = text = self._as(as_text, name)
        return text

    def cells(self, name: str) -> tuple[pa.Array, np.ndarray]:
        """A column's values as trimmed text, each with its row. A list gives its row any number of them."""
        return self._as(cells_of, name)

    def _as(self, convert: Callable[[pa.Array], T], name: str) -> T:
        try:
            return convert(self.raw(name))
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid) as error:
            raise InputError(
                f"{self.name}: column {quoted(name)} holds neither text nor single numbers, or gives one picture "
                "several values. Name another column, or keep one value for each picture."
            ) from error

    def strings(self, name: str) -> list[str]:
        return self.array(name).to_pylist()

    def numbers(self, name: str) -> np.ndarray:
        """A column as float64, with NaN for blanks."""
        column = self.raw(name)
        if pa.types.is_integer(column.type) or pa.types.is_floating(column.type) or pa.types.is_boolean(column.type):
            return column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        cells = self.array(name)
        if self.commas_are_decimal and self._points_mark_thousands(cells):
            cells = pc.replace_substring(cells, ".", "")
        return parse_numbers(
            cells,
            lambda row: f"{self.where(row)}, column {quoted(name)}",
            commas_are_decimal=self.commas_are_decimal,
        )

    def _points_mark_thousands(self, cells: pa.Array) -> bool:
        """Whether 1.200 is twelve hundred: all cells can be read so, and another column has decimal commas."""
        if not pc.all(pc.match_substring_regex(cells, r"^-?(\d*|[1-9]\d{0,2}(\.\d{3})+)$")).as_py():
            return False
        columns = (cells_of(combined(self.load(position)[:1000]))[0] for position in range(len(self.headers)))
        return any(pc.match_substring_regex(column, r"^-?[\d.]+,\d+$").true_count for column in columns)

    def numeric_columns(self) -> list[str]:
        """The columns that hold mostly numbers, less the index that a data frame leaves in its files."""
        numeric = []
        for name in self.columns:
            with suppress(InputError):
                cells = self.array(name)
                numbers, filled = pc.match_substring_regex(cells, _NUMBER), pc.not_equal(cells, "")
                if (
                    numbers.true_count
                    and 2 * numbers.true_count >= filled.true_count
                    and not re.fullmatch(FRAME_INDEX, name)
                ):
                    numeric.append(name)
        return numeric

    def without(self, name: str) -> "Table":
        kept = [position for position, header in enumerate(self.headers) if tidy(header) != tidy(name)]
        return replace(self, headers=[self.headers[i] for i in kept], load=lambda position: self.load(kept[position]))

    def only(self, names: Sequence[str]) -> "Table":
        """Those of these columns that it has."""
        kept = list(dict.fromkeys(filter(None, map(self.find, names))))
        return replace(self, headers=kept, load=lambda position: self.raw(kept[position]), parquet=None)

    def take(self, rows: np.ndarray) -> "Table":
        """These rows alone, which messages still call by their places in the file."""
        return replace(
            self,
            rows=len(rows),
            load=lambda position: self.load(position).take(rows),
            lines=rows + 1 if self.lines is None else self.lines[rows],
            places=None if self.places is None else [self.places[row] for row in rows],
            empty_rows=None,
            parquet=None,
        )

    def with_column(self, name: str, values: pa.Array, *notes: str) -> "Table":
        def load(position: int) -> pa.Array | pa.ChunkedArray:
            return self.load(position) if position < len(self.headers) else values

        return replace(self, headers=[*self.headers, name], load=load, parquet=None, notes=(*self.notes, *notes))

    def flattened(self) -> "Table":
        """The table with nested fields as columns, and without columns of images.

        `payload.gender` is called `gender` unless that name is taken, and is found by both, as is any tail of a path.
        """
        if self.is_flat:
            return self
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

        tails = [
            (".".join(path[start:]), name, start)
            for name, (_, path) in zip(names, leaves, strict=True)
            for start in range(len(path) - 1)
        ]
        claims = Counter([*(tail for tail, _, _ in tails), *names])
        aliases = {tail: name for tail, name, start in tails if not start or claims[tail] == 1}
        return replace(self, headers=names, load=load, aliases={**self.aliases, **aliases}, is_flat=True)

    def where(self, row: int) -> str:
        """A row, counted from 0, as its owner sees it in an editor or a spreadsheet."""
        if self.places is not None:
            return f"{self.name}, {self.places[row]}"
        return f"{self.name}, row {row + 1 if self.lines is None else self.lines[row]}"


def concatenated(parts: Iterable[Table]) -> Table:
    """Parts of one table as one. A column that some of them lack is blank there."""
    tables = iter(parts)
    first, second = next(tables), next(tables, None)
    if second is None:
        return first
    pieces: dict[tuple[str, int], dict[int, pa.Array]] = {}
    shapes = []
    for index, part in enumerate(chain([first, second], tables)):
        for position, header in enumerate(part.headers):
            pieces.setdefault((header, part.headers[:position].count(header)), {})[index] = part.load(position)
        shapes.append((len(part), part.lines, part.empty_rows))
    sizes, lines, empty = zip(*shapes, strict=True)
    headers = [header for header, _ in pieces]
    columns = [_stacked(pieces.pop(key), sizes) for key in list(pieces)]
    numbers, left_out = (
        None if any(a is None for a in arrays) else np.concatenate(arrays) for arrays in (lines, empty)
    )
    return replace(
        first, headers=headers, rows=sum(sizes), load=columns.__getitem__, lines=numbers, empty_rows=left_out
    )


def _stacked(pieces: Mapping[int, pa.Array], sizes: Sequence[int]) -> pa.Array:
    parts = [pa.table({"": pieces[index] if index in pieces else pa.nulls(size)}) for index, size in enumerate(sizes)]
    try:
        return combined(pa.concat_tables(parts, promote_options="permissive").column(0))
    except pa.ArrowException:  # numbers in one part, and text in another
        return as_column([value for part in parts for value in part.column(0).to_pylist()])


def combined(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if not isinstance(column, pa.ChunkedArray):
        return column
    if len(column) > _BLOCK:  # reading it has left as much again with the allocator
        pa.default_memory_pool().release_unused()
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def nested_field(column: pa.Array, path: str) -> pa.Array | None:
    """The field with this dotted name. In a list of objects it gives a list."""
    if is_list(column.type):
        lists = column.cast(pa.list_(column.type.value_type))
        values = nested_field(lists.values, path)
        return None if values is None else pa.ListArray.from_arrays(lists.offsets, values)
    for child in column.type.names if pa.types.is_struct(column.type) else ():
        if path == child:
            return pc.struct_field(column, [child])
        if path.startswith(f"{child}."):
            return nested_field(pc.struct_field(column, [child]), path[len(child) + 1 :])
    return None


def _leaves(name: str, kind: pa.DataType) -> Iterator[tuple[str, ...]]:
    if pa.types.is_struct(kind):
        yield from ((child.name, *fields) for child in kind for fields in _leaves(child.name, child.type))
    elif not holds_images(name, kind):
        yield ()


def as_text(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    column = combined(column)
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_floating(column.type):  # one blank turns a data frame's whole numbers into floats
        column = pc.if_else(pc.is_nan(column), None, column)
        if pc.all(pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**53))).as_py():
            column = column.cast(pa.int64())
    text = column.cast(pa.string())
    blocks = (text[first : first + _BLOCK] for first in range(0, len(text), _BLOCK))
    if not text.null_count and all(pc.utf8_trim_whitespace(block).equals(block) for block in blocks):
        return text  # so that ten million ids are held once
    return pc.utf8_trim_whitespace(text).fill_null("")


def cells_of(column: pa.Array) -> tuple[pa.Array, np.ndarray]:
    rows = np.arange(len(column))
    while is_list(column.type):
        rows, column = np.repeat(rows, pc.list_value_length(column).fill_null(0).to_numpy()), column.flatten()
    return as_text(column), rows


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


def holds_images(name: str, kind: pa.DataType) -> bool:
    """Whether a column holds image files as bytes. Its name tells, since some tools store plain text as bytes too."""
    is_bytes = pa.types.is_binary(kind) or pa.types.is_large_binary(kind) or pa.types.is_binary_view(kind)
    return is_bytes and re.fullmatch(_IMAGE_BYTES, column_key(name)) is not None
