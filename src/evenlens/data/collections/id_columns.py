"""Find the columns that identify a table's rows, and the two that join two tables, whatever they are called."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenlens.data.collections.groups import ROW_COLUMN, USUAL_ATTRIBUTES, WEIGHT_COLUMN
from evenlens.data.spelling import column_key, listed, quoted
from evenlens.data.tables.columns import FRAME_INDEX, Table
from evenlens.data.tables.ids import IMAGE_EXTENSION, first_rows, match_ids, positions
from evenlens.data.tables.read import ID_COLUMNS
from evenlens.errors import InputError

_ID_NAME = re.compile(r"(id|idx|index|key|name|file|path|url|uri|sku|image|img|photo)$")
_NEVER_IDS = frozenset(map(column_key, (*USUAL_ATTRIBUTES, WEIGHT_COLUMN, ROW_COLUMN)))
_SAMPLE = 1000
_DENSE = 0.1  # numbers that fill this share of their range meet unrelated numbers by chance


class Evidence(IntEnum):
    """How surely matching values are the same ids."""

    NUMBERS = 0  # small numbers, under different names or as files' names
    NAMESAKES = 1  # small numbers under one name
    SURE = 2  # text, or numbers too sparse to match by chance


@dataclass(frozen=True, eq=False)
class IdColumn:
    """A column whose values may identify rows."""

    name: str
    values: pa.Array

    @cached_property
    def distinct(self) -> pa.Array:
        kept = (first_rows(self.values) == np.arange(len(self.values))) & (pc.binary_length(self.values).to_numpy() > 0)
        return self.values if kept.all() else self.values.filter(kept)

    @cached_property
    def numbers(self) -> np.ndarray | None:
        if not self.mostly(r"^\d+(\.0+)?$"):
            return None
        whole = pc.match_substring_regex(self.distinct, r"^\d+(\.0+)?$")
        return self.distinct.filter(whole).cast(pa.float64()).to_numpy()

    @cached_property
    def density(self) -> float:
        return 0 if self.numbers is None else len(self.numbers) / (np.ptp(self.numbers) + 1)

    @property
    def is_unique(self) -> bool:
        return len(self.distinct) == len(self.values)

    @property
    def is_files(self) -> bool:
        return self.mostly(rf"(?i){IMAGE_EXTENSION}|^https?://")

    @property
    def is_named_as_id(self) -> bool:
        return _is_usual(self.name) or _ID_NAME.search(column_key(self.name)) is not None

    @property
    def is_prose(self) -> bool:
        return not self.is_named_as_id and not self.is_files and self.mostly(" ")

    def mostly(self, pattern: str) -> bool:
        sample = self.values[:_SAMPLE] if any(self.values[:1].to_pylist()) else self.distinct[:_SAMPLE]
        return 2 * pc.match_substring_regex(sample, pattern).true_count > len(sample)

    def __str__(self) -> str:
        return f"column {quoted(self.name)}: {listed(self.values[:4], 3)}"


@dataclass(frozen=True, eq=False)
class Match:
    """Two columns with ids in common. `indices` has, for each distinct id of `ours`, its index in theirs, or -1."""

    ours: IdColumn
    theirs: IdColumn
    indices: np.ndarray

    @property
    def count(self) -> int:
        return int((self.indices >= 0).sum())

    @property
    def share(self) -> float:
        return self.count / min(len(self.ours.distinct), len(self.theirs.distinct))

    @property
    def same_name(self) -> bool:
        names = {column_key(self.ours.name), column_key(self.theirs.name)}
        return len(names) == 1 or names == {"id", "imageid"}

    @property
    def evidence(self) -> Evidence:
        if max(self.ours.density, self.theirs.density) < _DENSE:
            return Evidence.SURE
        both_numbers = self.ours.numbers is not None and self.theirs.numbers is not None
        return Evidence.NAMESAKES if self.same_name and both_numbers else Evidence.NUMBERS

    @property
    def rank(self) -> tuple[Evidence, int, bool]:
        return self.evidence, self.count, self.same_name


def id_columns(table: Table, named: str | None = None) -> Iterator[IdColumn]:
    """The column that the user named, or else every column that could hold ids, the usual names first."""
    if named and table.find(named):
        yield IdColumn(table.require(named), table.array(named))
        return
    usual = [name for name in map(table.find, ID_COLUMNS) if name]
    for name in dict.fromkeys((*usual, *table.columns)) if len(table) else ():
        with suppress(InputError):  # lists and repeated headers
            if column_key(name) not in _NEVER_IDS and _could_be_ids(column := IdColumn(name, table.array(name))):
                yield column


def main_id_column(table: Table, named: str | None = None) -> IdColumn | None:
    """The column to call rows by."""
    columns = id_columns(table, named)
    usual = {table.find(name) for name in (*filter(None, [named]), *ID_COLUMNS)}
    return next(
        (c for c in columns if c.name in usual or (c.is_unique and (c.is_named_as_id or c.is_files))),
        None,
    )


def matches(ours: list[IdColumn], theirs: list[IdColumn]) -> list[Match]:
    """Every pair of columns with ids in common, the surest first."""
    candidates = []
    for left, right in ((left, right) for left in ours for right in theirs):
        likely = all(column.is_named_as_id or column.is_files for column in (left, right))
        find = positions if left.is_prose or right.is_prose else match_ids
        match = Match(left, right, find(left.distinct, right.distinct))
        if match.count and (likely or match.share > 0.5):
            candidates.append(match)
    return sorted(candidates, key=lambda match: match.rank, reverse=True)


def join_columns(ours: Table, theirs: Table, named: str | None, notes: list[str]) -> tuple[str, str] | None:
    """The column of each table to join on, or None where one of them has no ids."""
    if not theirs.columns:
        return None
    if plain := _plain_pair(ours, theirs, named):
        return plain
    left = list(id_columns(ours, named))
    right = list(id_columns(theirs, named)) if left else []
    candidates = matches(left, right)
    is_named = bool(named and (ours.find(named) or theirs.find(named)))
    candidates = [match for match in candidates if is_named or match.evidence > Evidence.NUMBERS or match.share == 1]
    if not candidates:
        left, right = ([column for column in side if not column.is_prose] for side in (left, right))
        if not left or not right:
            return None
        raise InputError(
            f"No id of {ours.name} ({left[0]}) is in {theirs.name} ({right[0]}). Check that they belong "
            "together, and name the column to join on with --id-column. If their rows are in the same order, "
            "use --id-column row."
        )
    best = candidates[0]
    if doubt := _doubt(candidates, left, right, is_named):
        raise InputError(
            f"It is unclear how to join {ours.name} ({best.ours}) to {theirs.name} ({best.theirs}): {doubt}. Name the "
            "column to join on with --id-column. If their rows are in the same order, use --id-column row."
        )
    if len(candidates) > 1 or not best.same_name:
        notes.append(
            f"Column {quoted(best.ours.name)} of {ours.name} was joined to {quoted(best.theirs.name)} of {theirs.name}."
        )
    return best.ours.name, best.theirs.name


def _plain_pair(ours: Table, theirs: Table, named: str | None) -> tuple[str, str] | None:
    """Columns that need no search: named by the user, or the usual ones with their first file name in common."""
    left, right = (table.find(*([named] if named else ID_COLUMNS)) for table in (ours, theirs))
    if not left or not right:
        return None
    first = IdColumn(left, ours.array(left)[:1])
    return (left, right) if named or (first.is_files and positions(first.values, theirs.array(right))[0] >= 0) else None


def _doubt(candidates: list[Match], left: list[IdColumn], right: list[IdColumn], is_named: bool) -> str | None:
    best = candidates[0]
    for rival in (match for match in candidates[1:] if match.rank == best.rank):
        rows, other_rows = (match_ids(match.ours.values, match.theirs.values) for match in (best, rival))
        if (rows != other_rows).any():
            return f"joining {quoted(rival.ours.name)} to {quoted(rival.theirs.name)} pairs other rows"
    if is_named or best.evidence == Evidence.SURE:
        return None
    if all(any(column.is_files and _is_usual(column.name) for column in side) for side in (left, right)):
        return "the numbers match, but their file names do not"
    sizes = len(best.ours.distinct), len(best.theirs.distinct)
    if best.ours.density == best.theirs.density == 1 and sizes == (best.count + 1, best.count + 1):
        return "both count their rows, but from different numbers"
    return None


def _is_usual(name: str) -> bool:
    return column_key(name) in map(column_key, ID_COLUMNS)


def _could_be_ids(column: IdColumn) -> bool:
    if _is_usual(column.name):
        return bool(pc.any(pc.not_equal(column.values, "")).as_py())
    if re.fullmatch(FRAME_INDEX, column.name):  # it tells something only once the rows are out of its order
        return column.numbers is not None and bool((np.diff(column.numbers) < 0).any())
    if column.is_named_as_id or column.is_files:
        return (column.is_files or 4 * len(column.distinct) > len(column.values)) and len(column.distinct) > 2
    return (
        IdColumn("", column.values[:_SAMPLE]).is_unique
        and column.is_unique
        and not column.mostly(r"^-?\d*[.,]\d*[1-9]")
    )
