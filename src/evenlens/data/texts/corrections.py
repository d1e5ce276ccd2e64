"""The review sheet of a search log: a row for each query, and "keep" or "balance" under each attribute."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from evenlens.data.spelling import column_key, label_key, listed, quoted
from evenlens.data.tables.columns import Table
from evenlens.data.tables.read import read_table
from evenlens.data.texts.queries import QUERY_COLUMNS
from evenlens.errors import InputError

KEEP, BALANCE = "keep", "balance"
SHEET_COLUMNS = ("query", "count", "doubtful", "reason")
# Yes and no answer "does the query ask for a group of this attribute?".
_KEEPS = dict.fromkeys((KEEP, "kept", "leave alone", "left alone", "yes", "y", "true", "1", "1.0", "1,0"), True)
_KEEPS |= dict.fromkeys((BALANCE, "balanced", "no", "n", "false", "0", "0.0", "0,0"), False)


@dataclass(frozen=True)
class Corrections:
    """`keeps` says, by a query's `label_key` and attribute, whether a repair must leave that attribute alone."""

    keeps: dict[str, dict[str, bool]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


def decision_column(attribute: str) -> str:
    """The header of an attribute's column: its name, unless the sheet uses that for something else."""
    return f"{attribute} decision" if column_key(attribute) in SHEET_COLUMNS else attribute


def load_corrections(source: Any, attributes: Sequence[str]) -> Corrections:
    """Every filled cell under an attribute is a correction. `source` is any table, or None for no corrections."""
    if source is None:
        return Corrections()
    headers = {attribute: decision_column(attribute) for attribute in attributes}
    table = read_table(source, (*QUERY_COLUMNS, *headers.values()), name="The table of corrections")
    query_column = table.require(*QUERY_COLUMNS)
    columns = {name: column for name, header in headers.items() if (column := table.find(header))}
    if not columns:
        raise InputError(
            f"{table.name} has no column for {listed(headers.values())}. Its columns are: {listed(table.columns)}. "
            "Give the sheet that `evenlens queries` wrote, for the same attributes as --by."
        )
    keeps = _keeps(table, table.strings(query_column), columns)
    if not keeps:
        raise InputError(f"{table.name} holds no corrections. Write {KEEP} or {BALANCE} beside a query.")
    notes = list(table.notes)
    if absent := [header for name, header in headers.items() if name not in columns]:
        notes.append(f"{table.name} has no column for {listed(absent)}, so it corrects nothing there.")
    used = {*map(column_key, (query_column, *columns.values())), *SHEET_COLUMNS}
    if unused := [name for name in table.columns if column_key(name) not in used]:
        notes.append(f"Column {listed(unused)} of {table.name} is no attribute of the repair, and was not used.")
    return Corrections(keeps, tuple(notes))


def _keeps(table: Table, queries: Sequence[str], columns: dict[str, str]) -> dict[str, dict[str, bool]]:
    keeps: dict[str, dict[str, bool]] = {}
    for attribute, column in columns.items():
        for row, (query, cell) in enumerate(zip(queries, table.strings(column), strict=True)):
            key, answer = label_key(query), label_key(cell).removesuffix(".")
            if not answer or (key, column_key(cell)) == ("query", column_key(column)):  # the header of a pasted sheet
                continue
            if answer not in _KEEPS:
                raise InputError(
                    f"{table.where(row)}: {quoted(cell)} in column {quoted(column)} is no decision. Write {KEEP} if "
                    f"the query asks for a group, {BALANCE} if it does not, or nothing to let the repair decide."
                )
            if not key:
                raise InputError(f"{table.where(row)} has a decision and no query. Complete or remove the row.")
            if keeps.setdefault(key, {}).setdefault(attribute, _KEEPS[answer]) != _KEEPS[answer]:
                raise InputError(
                    f"{table.where(row)}: an earlier row decides {quoted(column)} the other way for {quoted(query)}. "
                    "Case and spacing don't tell queries apart, so remove one of the rows."
                )
    return keeps
