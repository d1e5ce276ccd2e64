"""Join a table of labels to the rows of a pool, by an id that both have. A position is no id."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenlens.data.collections.groups import ROW_COLUMN, WEIGHT_COLUMN, LabelTable
from evenlens.data.collections.id_columns import IdColumn, id_columns, join_columns
from evenlens.data.collections.people import merged_rows
from evenlens.data.spelling import column_key, listed, quoted
from evenlens.data.tables.columns import Table, as_text
from evenlens.data.tables.ids import first_rows, match_ids
from evenlens.data.tables.join import lacks_folders, match_files
from evenlens.data.tables.parquet import SPLIT_COLUMN
from evenlens.data.tables.read import FILE_COLUMNS, ID_COLUMNS
from evenlens.errors import InputError

_SAME_ORDER = "If you are sure that their rows are in the same order, add --id-column row."


def join_labels(table: Table, pool: Table, on: str | None, notes: list[str], *, paired: bool = False) -> LabelTable:
    """Each row of the pool's labels, by the ids in the column `on` or in the columns that prove to hold the same.

    Rows meet by position only if the two were given as a pair, as a table and its vectors are, if neither has ids, or
    if `on` is "row".
    """
    if on == ROW_COLUMN and not table.find(on) and not pool.find(on):
        return _by_position(table, pool, notes)
    if on and not pool.find(on):
        table.require(on)
    numbered = table.find(ROW_COLUMN) and not table.find(*filter(None, [on]), *ID_COLUMNS)
    if on == ROW_COLUMN or (numbered and table.find(WEIGHT_COLUMN)):  # as `sample` writes it
        return join_by_row_number(table, table.require(ROW_COLUMN), pool, notes)
    if columns := join_columns(table, pool, on, notes):
        return join_by_id(table, columns[0], pool, columns[1], notes)
    ours, theirs = _own_ids(table, on), _own_ids(pool, on)
    column = table.find(*filter(None, [on]), ROW_COLUMN, "image_id", "id")
    if not paired and column and (numbered or not theirs) and IdColumn(column, table.array(column)).numbers is not None:
        return join_by_row_number(table, column, pool, notes)
    if ours and not (theirs or paired) and np.array_equal(ours.numbers, np.arange(len(pool))):  # type: ignore[arg-type]
        ours = None  # they only count the rows
    if ours and not paired:
        raise InputError(
            f"{table.name} has ids ({ours}) and {pool.name} has none to join them to. Give both the same ids. For "
            f"vectors, give a table that lists their rows in order as DATA, and their file as --vectors. {_SAME_ORDER}"
        )
    if theirs and not paired:
        raise InputError(
            f"{pool.name} has ids ({theirs}) and {table.name} has none to join them to. Add a column of them, or "
            f"name it with --id-column. Its columns are: {listed(table.columns, 40)}. {_SAME_ORDER}"
        )
    if unordered := [side.name for side in (table, pool) if not side.ordered]:
        raise InputError(
            f"{(pool if ours else table).name} has no ids, and {unordered[0]} keeps its rows in no order that you "
            f"chose. Give both a column of ids. {_SAME_ORDER}"
        )
    empty = table.empty_rows
    if not ours and empty is not None and empty.any() and len(empty) == len(pool):
        notes.append(f"{table.name} was paired with {pool.name} row for row. Its {empty.sum():,} empty rows count too.")
        return LabelTable(table, np.where(empty, -1, np.cumsum(~empty) - 1))
    return _by_position(table, pool, notes)


def _own_ids(table: Table, on: str | None) -> IdColumn | None:
    named_or_codes = (c for c in id_columns(table, on) if c.is_named_as_id or (not c.is_prose and c.numbers is None))
    return next(named_or_codes, None)


def _by_position(table: Table, pool: Table, notes: list[str]) -> LabelTable:
    if len(table) != len(pool):
        raise InputError(
            f"{table.name} has {len(table):,} rows and {pool.name} has {len(pool):,}. With no id in common, they must "
            "match row for row. To label only some, give both an id, or give --labels a column 'row', counted from 1."
        )
    notes.append(f"{table.name} was paired with {pool.name} row for row, not by id: their order must be the same.")
    return LabelTable.row_for_row(table)


def join_by_id(table: Table, ours: str, pool: Table, theirs: str, notes: list[str]) -> LabelTable:
    """Labels by id. Rows of the table that share an id, as the people of one picture do, are merged."""
    label_ids, pool_ids = table.array(ours), pool.array(theirs)
    if label_ids.equals(pool_ids):
        return LabelTable.row_for_row(table)
    table, is_first = _merged(table, label_ids, notes)
    rows = _label_rows(label_ids, pool_ids, table.name)
    uses = np.bincount(rows + 1, minlength=len(table) + 1)[1:]
    if not uses.any():
        raise InputError(
            f"No id of {table.name} ({IdColumn(ours, label_ids)}) is in {pool.name} ({IdColumn(theirs, pool_ids)}), "
            "or each is there in several folders. Check that they belong together, or use --id-column."
        )
    is_files = column_key(theirs) in map(column_key, FILE_COLUMNS) or IdColumn(theirs, pool_ids).is_files
    if uses.max() > 1 and not is_files:
        row = int(uses.argmax())
        raise InputError(
            f"{table.where(row)}: {pool.name} has {uses[row]} rows with the id {quoted(label_ids[row].as_py())}. "
            "Give each row an id of its own, or name another --id-column."
        )
    if len(lost := np.flatnonzero(is_first & (uses == 0))):
        notes.append(
            f"{len(lost):,} of the {is_first.sum():,} ids in {table.name} are not in {pool.name}, "
            f"so their labels were not used: {listed(label_ids.take(lost[:4]), 3)}."
        )
    return LabelTable(table, rows)


def _label_rows(label_ids: pa.Array, pool_ids: pa.Array, source: str) -> np.ndarray:
    """For each row of the pool, the first row of its labels, or -1."""
    if not lacks_folders(label_ids, pool_ids):
        return match_ids(pool_ids, label_ids)
    pool_rows, firsts = np.unique(match_files(label_ids, pool_ids, source), return_index=True)
    rows = np.full(len(pool_ids) + 1, -1)
    rows[pool_rows] = firsts
    return rows[first_rows(pool_ids)]


def join_by_row_number(table: Table, column: str, pool: Table, notes: list[str]) -> LabelTable:
    """Labels by row number, for a pool with no ids. A column called "row" counts from 1, and any other from 0."""
    if not pool.ordered:
        raise InputError(f"{pool.name} keeps its rows in no fixed order, so row numbers can't label it. Give it ids.")
    cells, first = table.array(column), int(column_key(column) == ROW_COLUMN)
    numbers = pc.if_else(pc.ascii_is_decimal(cells), cells, "-1").cast(pa.float64()).to_numpy() - first
    outside = (numbers < 0) | (numbers >= len(pool))
    if outside.any():
        row = int(outside.argmax())
        raise InputError(
            f"{table.where(row)}: {quoted(cells[row].as_py())} in column {quoted(column)} is read as a row number of "
            f"{pool.name}, and those run from {first} to {len(pool) - 1 + first:,}. A column 'row' counts from 1 and "
            "a column 'id' from 0. For other ids, give a table of all ids as DATA, with --vectors."
        )
    table, is_first = _merged(table, as_text(pa.array(numbers)), notes)
    rows = np.full(len(pool), -1)
    rows[numbers[is_first].astype(np.int64)] = np.flatnonzero(is_first)
    notes.append(f"Column {quoted(column)} of {table.name} was read as rows of {pool.name}, counted from {first}.")
    return LabelTable(table, rows)


def _merged(table: Table, ids: pa.Array, notes: list[str]) -> tuple[Table, np.ndarray]:
    """The table with each id's rows merged, and which rows are the first of their id."""
    firsts = first_rows(ids)
    is_first = firsts == np.arange(len(table))
    if is_first.all():
        return table, is_first
    if split := table.find(SPLIT_COLUMN):
        splits = table.array(split)
        if (row := pc.index(pc.equal(splits, splits.take(firsts)), False).as_py()) >= 0:
            raise InputError(
                f"{table.where(row)}: the id {quoted(ids[row].as_py())} is in several splits, where it may mean "
                "different pictures. Give the labels of one split."
            )
    notes.append(repeats_note(table, int(is_first.sum())))
    return merged_rows(table, firsts), is_first


def repeats_note(table: Table, pictures: int) -> str:
    return (
        f"The {len(table):,} rows of {table.name} are of {pictures:,} pictures. Each counts once: in the group that "
        "its rows agree on, or else as 'several'."
    )
