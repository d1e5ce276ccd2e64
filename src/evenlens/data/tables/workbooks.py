"""Excel and OpenDocument workbooks."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa

from evenlens.data.archives import UNPACKING_ERRORS, open_zip
from evenlens.data.limits import ALWAYS_READ_CELLS, MAX_CELLS_PER_FILLED, MAX_HEADER_ROW, MAX_SHEET_CELLS
from evenlens.data.spelling import listed, quoted
from evenlens.data.tables.columns import Table, cell_text
from evenlens.data.tables.sheets import count_expected, find_header, without_empty_rows
from evenlens.data.text import reading
from evenlens.errors import InputError

_XLSX_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]{1,3})(\d{1,9})["'][^>]*(?<!/)>(?!</)""")
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)(?=[\s/>])([^>]*)>")
_ODS_REPEATS = re.compile(rb'number-(?:rows|columns)-repeated="(\d{1,9})"')

Extent = tuple[int, int, int]  # the last row and column with a value, and how many cells are written out


def read_workbook(path: Path, expect: Sequence[str]) -> Table:
    """The visible sheet that has the most of the expected columns."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    if path.suffix.lower() != ".xls":
        _check_size(path)
    try:
        with reading(path), CalamineWorkbook.from_path(path) as book:
            visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
            sheets = {name: book.get_sheet_by_name(name) for name in visible or book.sheet_names}
    except CalamineError as error:
        raise InputError(f"{path} is not a workbook that can be read ({error}). Save it again as xlsx.") from error
    scores = {name: _score(_texts(sheet.to_python(nrows=MAX_HEADER_ROW)), expect) for name, sheet in sheets.items()}
    best, *ties = (name for name in scores if scores[name] == max(scores.values()))
    rows = _texts(sheets[best].to_python())
    if any(_texts(sheets[name].to_python()) != rows for name in ties):
        raise InputError(
            f"{path} has several sheets that could be the table: {listed([best, *ties])}. "
            "Hide or delete all but one, or save that one as CSV."
        )
    header = find_header(rows[:MAX_HEADER_ROW], expect, path)
    body = [pa.array([row[column] for row in rows[header + 1 :]], pa.string()) for column in range(len(rows[header]))]
    above, left = sheets[best].start or (0, 0)
    table = without_empty_rows(str(path), rows[header], body, above + np.arange(header + 2, len(rows) + 1))
    others = [name for name in scores if name != best and any(scores[name])]
    note = f"Of {path}, the sheet {quoted(best)} was read, and not {listed(others)}."
    return replace(table, notes=(note,) if others else (), sheet=(best, above + header + 1, left + 1))


def _texts(rows: Sequence[Sequence[object]]) -> list[list[str]]:
    return [[cell_text(cell) for cell in row] for row in rows]


def _score(rows: Sequence[Sequence[str]], expect: Sequence[str]) -> tuple[int, int]:
    """How many expected names a row has, and whether the sheet is empty, one column, or wider."""
    widths = (min(sum(map(bool, row)), 2) for row in rows)
    return max((count_expected(row, expect) for row in rows), default=0), max(widths, default=0)


def _check_size(path: Path) -> None:
    """Refuse a stray cell: the reader makes room for every cell up to the last one used."""
    archive = open_zip(path)
    for member in archive.infolist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml|content\.xml", member.filename):
            with suppress(*UNPACKING_ERRORS), archive.open(member) as xml:  # the reader will report any damage
                for rows, columns, filled in (_ods_extents if member.filename == "content.xml" else _xlsx_extent)(xml):
                    limit = min(MAX_SHEET_CELLS, max(ALWAYS_READ_CELLS, MAX_CELLS_PER_FILLED * filled))
                    if rows * columns > limit:
                        raise InputError(
                            f"{path} has a sheet that reaches cell {_letters(columns)}{rows}, past the limit of "
                            f"{limit:,} cells for a sheet with {filled:,} values. Clear any stray cell, or copy the "
                            "table to a new workbook."
                        )


def _xlsx_extent(xml: IO[bytes]) -> Iterator[Extent]:
    """The sheet's `dimension` can't be trusted: it is optional, and counts cells that only have a format."""
    rows = columns = filled = 0
    for part in _parts(xml):
        if cells := _XLSX_FILLED_CELL.findall(part):
            rows = max(rows, *(int(row) for _, row in cells))
            columns = max(columns, *map(_column_number, {letters for letters, _ in cells}))
            filled += len(cells)
    yield rows, columns, filled


def _ods_extents(xml: IO[bytes]) -> Iterator[Extent]:
    row = column = rows = columns = filled = 0
    for kind, attributes in (tag for part in _parts(xml) for tag in _ODS_TAG.findall(part)):
        repeats = int(match[1]) if (match := _ODS_REPEATS.search(attributes)) else 1
        if not kind:
            yield rows, columns, filled
            row = rows = columns = filled = 0
        elif kind == b"-row":
            row, column = row + repeats, 0
        else:
            column += repeats
            if b"value-type" in attributes:
                rows, columns, filled = row, max(columns, column), filled + 1
    yield rows, columns, filled


def _parts(xml: IO[bytes]) -> Iterator[bytes]:
    """The XML in parts that end between tags."""
    rest = b""
    while block := xml.read(2**20):
        part, mark, tail = (rest + block).rpartition(b"<")
        yield part
        rest = mark + tail[: 2**16]


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def _letters(column: int) -> str:
    return _letters((column - 1) // 26) + chr(ord("A") + (column - 1) % 26) if column else ""
