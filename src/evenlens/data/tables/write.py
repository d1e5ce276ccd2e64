"""Write a new table as CSV, TSV, xlsx, JSON Lines or Parquet."""

import csv
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa

from evenlens.data.tables.columns import as_column
from evenlens.data.tables.sheets import FORMULA_START
from evenlens.errors import InputError
from evenlens.files import StrPath, atomic

_WRITTEN = (".csv", ".tsv", ".xlsx", ".jsonl", ".parquet")


def write_table(path: StrPath, columns: Mapping[str, Sequence[Any]]) -> None:
    """Write atomically, in the format that the extension names. Text stays text in a spreadsheet."""
    suffix = Path(path).suffix.lower()
    if suffix not in _WRITTEN:
        raise InputError(f"Can't tell which format to give {path}. End its name in {', '.join(_WRITTEN)}.")
    table = pa.table({name: as_column(values) for name, values in columns.items()})
    with atomic(path) as draft:
        if suffix == ".parquet":
            from pyarrow import parquet

            parquet.write_table(table, draft)
        elif suffix == ".jsonl":
            draft.write_bytes(msgspec.json.Encoder().encode_lines(table.to_pylist()))
        else:
            rows = [table.column_names, *zip(*table.to_pydict().values(), strict=True)]
            if suffix == ".xlsx":
                _write_workbook(draft, rows)
            else:
                _write_delimited(draft, rows, "," if suffix == ".csv" else "\t")


def _write_delimited(path: Path, rows: Sequence[Sequence[Any]], delimiter: str) -> None:
    safe = [[_defused(cell) for cell in row] for row in rows]
    plain = all(str(cell).isascii() for row in safe for cell in row)
    # Excel reads UTF-8 only after a byte-order mark.
    with path.open("w", encoding="utf-8" if plain else "utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(safe)


def _defused(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and re.match(FORMULA_START, cell) else cell


def _write_workbook(path: Path, rows: Sequence[Sequence[Any]]) -> None:
    from io import BytesIO

    from xlsxwriter import Workbook

    content = BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                exact = isinstance(cell, int | float) and abs(cell) < 1e15  # Excel keeps 15 digits
                if cell is not None and (sheet.write_number if exact else sheet.write_string)(
                    number, column, cell if exact else str(cell)
                ):
                    raise InputError("This table has more rows or longer cells than xlsx can hold. Write CSV.")
    path.write_bytes(content.getvalue())
