"""Labels with a row for each person, or a column for each group, as one value for each picture."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from os.path import commonprefix

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenlens.data.collections.groups import SEVERAL, USUAL_ATTRIBUTES
from evenlens.data.collections.id_columns import id_columns, main_id_column
from evenlens.data.spelling import column_key, listed, quoted
from evenlens.data.tables.columns import Table, as_text, cells_of, combined, is_list
from evenlens.data.tables.ids import first_rows
from evenlens.data.tables.parquet import SPLIT_COLUMN
from evenlens.data.tables.read import FILE_COLUMNS, ID_COLUMNS
from evenlens.data.vectors.read import Vectors
from evenlens.errors import InputError

_BLOCK = 2**14
_MARKS = {"true": 1, "yes": 1, "x": 1, "false": 0, "no": 0, "nan": 0, "": 0}
_NO_ANSWER = ("na", "nan")  # the columns of FACET and of pandas for people with no label


def picture_rows(table: Table, vectors: Vectors | None, id_column: str | None) -> np.ndarray | None:
    """For each row, the first with the same ids, split and vector, which is the same picture. None if it has no ids."""
    keys = _picture_keys(table, id_column, vectors is not None)
    if not keys:
        return None
    firsts = first_rows(keys[0])
    later = np.flatnonzero(firsts != np.arange(len(table)))
    if not len(later):
        return firsts
    rows = np.union1d(later, firsts[later])
    keys = [key.take(rows) for key in (*keys, *map(table.array, filter(table.find, [SPLIT_COLUMN])))]
    if vectors is not None:
        blocks = (vectors.take(part) for part in np.split(rows, range(_BLOCK, len(rows), _BLOCK)))
        keys.append(as_text(pa.array([hash(vector.tobytes()) for block in blocks for vector in block])))
    firsts[rows] = rows[first_rows(pc.binary_join_element_wise(*keys, "\0"))]
    return firsts


def _picture_keys(table: Table, id_column: str | None, has_vectors: bool) -> list[pa.Array]:
    """The columns that tell pictures apart. Beside a column of files, an `id` may be that of a person or a box."""
    names = [table.find(*filter(None, [id_column]))]
    if not has_vectors and table.find(*FILE_COLUMNS):
        names.append(table.find(*FILE_COLUMNS))
    elif not has_vectors:
        names += [table.find(*ID_COLUMNS), next((c.name for c in id_columns(table) if c.is_files), None)]
    if any(names):
        return [table.array(name) for name in names if name]
    return [column.values for column in [main_id_column(table)] if column]


def merged_rows(table: Table, firsts: np.ndarray) -> Table:
    """The table in which rows with the same first row say the same: their one value or, if they differ, a list.

    A blank cell differs from none.
    """

    @cache
    def load(position: int) -> pa.Array:
        column = combined(table.load(position))
        try:
            cells, rows = cells_of(column)
        except pa.ArrowException:  # objects, which are no labels
            return column
        filled = np.flatnonzero(pc.binary_length(cells).to_numpy())
        filled = filled[np.argsort(firsts[rows[filled]], kind="stable")]
        owners, cells = firsts[rows[filled]], cells.take(filled)
        starts = np.searchsorted(owners, np.arange(len(table) + 1))
        if is_list(column.type) or not cells.equals(cells.take(starts[owners])):
            return pa.ListArray.from_arrays(starts, cells).take(firsts)
        return column.take(pa.array(np.append(filled, 0)[starts[:-1]], mask=np.diff(starts) == 0)).take(firsts)

    return replace(table, load=load, parquet=None)


def with_one_hot(table: Table, by: Sequence[str]) -> Table:
    """The table with a column for each name that stands for several: `race` for `race_*`, or `Male+Female`.

    With no names, and no column named like a social attribute, those attributes' columns of 0 and 1 are looked for.
    """
    if not by and table.find(*USUAL_ATTRIBUTES):
        return table
    used: set[str] = set()
    for name in by or USUAL_ATTRIBUTES:
        columns = {} if table.find(name) else _columns_of(table, name)
        if len(columns) < 2 or (not by and used.issuperset(columns.values())):
            continue
        used.update(columns.values())
        marks = [_marks(table, column) for column in columns.values()]
        if wrong := [column for column, values in zip(columns.values(), marks, strict=True) if values is None]:
            if not by or ("+" not in name and len(wrong) == len(marks)):
                continue
            raise InputError(
                f"{table.name}: to be read as {quoted(name)}, every cell of {listed(wrong)} must hold 0 or 1, or a "
                "number of votes. Correct it, or name the groups' columns as in --by A+B."
            )
        votes = np.stack(marks, axis=1)  # type: ignore[arg-type]
        if by or (votes.sum(axis=1) <= 1).all():
            table = _with_attribute(table, name, columns, votes)
    return table


def _columns_of(table: Table, name: str) -> dict[str, str]:
    """Each group's column."""
    if "+" in name:
        return {column: column for column in (table.require(part.strip()) for part in name.split("+"))}
    start = re.compile(r"[\s_-]*".join(map(re.escape, column_key(name))) + r"[\s_.:=-]+(.+)", re.IGNORECASE)
    groups = {match[1]: column for column in table.columns if (match := start.fullmatch(column))}
    shared = commonprefix(list(groups)).rfind("_") + 1  # noqa: RUF071 (no paths: FACET's "presentation_")
    return {group[shared:]: column for group, column in groups.items()}


def _marks(table: Table, column: str) -> np.ndarray | None:
    """A column of marks or votes as numbers. None for any other, such as one of ages, which lacks zeros."""
    if pa.types.is_nested(table.raw(column).type):
        return None
    cells = table.array(column).dictionary_encode()
    values = [_MARKS.get(text.lower(), _whole(text)) for text in cells.dictionary.to_pylist()]
    if None in values or (0 not in values and values != [1]):
        return None
    return np.array(values, np.int16)[cells.indices.to_numpy()]


def _whole(text: str) -> int | None:
    with suppress(ValueError):
        number = float(text.replace(",", "."))
        return max(int(number), 0) if number.is_integer() and -1 <= number < 1000 else None
    return None


def _with_attribute(table: Table, name: str, columns: dict[str, str], votes: np.ndarray) -> Table:
    groups = ["can't tell" if group in _NO_ANSWER else group for group in columns]
    most = votes.max(axis=1)
    tied = (votes == most[:, None]).sum(axis=1) > 1
    codes = np.select([most == 0, tied], [len(groups), len(groups) + 1], votes.argmax(axis=1))
    note = f"{quoted(name)} was read from the columns {listed(columns.values())} of {table.name}."
    if most.max() > 1:
        note += " They hold votes: the most win, and a tie is in no group."
    if unlabelled := [column for group, column in columns.items() if group in _NO_ANSWER]:
        note += f" {listed(unlabelled)} is no group."
    return table.with_column(name, pa.array([*groups, "", SEVERAL]).take(codes), note)
