"""Tables that people edit: delimited text and workbooks, with whatever stands above and between their rows."""

import csv
import io
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from evenlens.data.archives import open_zip
from evenlens.data.columns import Table, cell_text
from evenlens.data.limits import MAX_HEADER_ROW
from evenlens.data.spelling import column_key, quoted
from evenlens.data.text import read_text, reading
from evenlens.errors import InputError

# A spreadsheet runs a cell that starts like this, so writers put an apostrophe before it.
FORMULA_START = r"'*[=+\-@\t\r]"

_DIALECT_SAMPLE = 8_000
_HEADER_SAMPLE = 2_000_000


def read_delimited(path: Path, expect: Sequence[str]) -> Table:
    text = read_text(path)
    delimiter = _delimiter(text, path)
    try:
        start = io.StringIO(text[:_HEADER_SAMPLE], newline="")
        first_rows = list(islice(csv.reader(start, delimiter=delimiter), MAX_HEADER_ROW + 20))
    except csv.Error as error:
        raise InputError(f"{path} has a quote that is never closed, or is not a table ({error}).") from error
    header = find_header(first_rows, expect, str(path))
    body, lines = _parse(text, delimiter, header, len(first_rows[header]), path)
    names = [name.strip().strip('"') for name in first_rows[header]]
    return _table(str(path), names, body, lines, commas_are_decimal=delimiter == ";")


def read_workbook(path: Path, expect: Sequence[str]) -> Table:
    """The first sheet that has the most of the expected columns."""
    from python_calamine import CalamineError, CalamineWorkbook

    if path.suffix.lower() != ".xls":
        open_zip(path)  # for its limit on the unpacked size
    try:
        with reading(path), CalamineWorkbook.from_path(path) as book:
            cells = {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names}
    except CalamineError as error:
        raise InputError(f"{path} is not a workbook that can be read ({error}). Save it again as xlsx.") from error
    sheets = {name: [[cell_text(cell) for cell in row] for row in rows] for name, rows in cells.items()}
    rows = max(sheets.values(), key=lambda rows: _sheet_score(rows[:MAX_HEADER_ROW], expect), default=[])
    header = find_header(rows[: MAX_HEADER_ROW + 20], expect, str(path))
    body = [pa.array([row[column] for row in rows[header + 1 :]], pa.string()) for column in range(len(rows[header]))]
    return _table(str(path), rows[header], body, np.arange(header + 2, len(rows) + 1), commas_are_decimal=False)


def find_header(rows: Sequence[Sequence[str]], expect: Sequence[str], name: str) -> int:
    """The row with the most expected names or, failing that, the first that names every column in use."""
    filled = [{column for column, cell in enumerate(row) if cell.strip()} for row in rows]
    candidates = [index for index, columns in enumerate(filled[:MAX_HEADER_ROW]) if columns]
    if not candidates:
        raise InputError(f"{name} is empty. It needs a header row and rows below it.")
    best = max(candidates, key=lambda index: (_hits(rows[index], expect), len(filled[index])))
    if _hits(rows[best], expect):
        return best
    widest = filled[best]
    needed = widest - {0} if len(widest) > 2 else widest  # pandas leaves its index column unnamed
    full = [index for index in candidates if filled[index] >= needed]
    # Export details ("Made by, Ana") can be as wide as a narrow table, but a gap follows them.
    gap = next((index for index in range(full[0], min(full[0] + 5, len(rows) - 2)) if not filled[index]), None)
    if gap is not None and any(rows[index][min(widest)].rstrip().endswith(":") for index in full if index < gap):
        return next((index for index in full if index > gap), full[0])
    return full[0]


def _hits(row: Sequence[str], expect: Sequence[str]) -> int:
    return len({column_key(cell.strip(' "')) for cell in row if len(cell) < 200} & set(map(column_key, expect)))


def _sheet_score(rows: Sequence[Sequence[str]], expect: Sequence[str]) -> tuple[int, bool]:
    hits = max((_hits(row, expect) for row in rows), default=0)
    return hits, any(sum(map(bool, row)) > 1 for row in rows)


def _delimiter(text: str, path: Path) -> str:
    from clevercsv import Detector

    sample = text if len(text) <= _DIALECT_SAMPLE else text[:_DIALECT_SAMPLE].rsplit("\n", 1)[0]
    if not sample.strip():
        raise InputError(f"{path} is empty. It needs a header row and rows below it.")
    dialect = Detector().detect(sample.replace("\0", ""), delimiters=[",", ";", "\t"])
    if dialect is None:
        raise InputError(f"Can't tell whether commas, semicolons or tabs separate the columns of {path}. Use one kind.")
    return dialect.delimiter or "\x1f"  # a table of one column has none, and no text holds this one


def _parse(text: str, delimiter: str, header: int, width: int, path: Path) -> tuple[list[pa.Array], np.ndarray]:
    """The columns below the header, and each row's number in the file."""
    skipped: list[int] = []
    ragged: list[arrow_csv.InvalidRow] = []

    def on_ragged(row: arrow_csv.InvalidRow) -> str:
        if row.text.strip(delimiter + ' \t"\x1a'):
            ragged.append(row)
            return "error"
        skipped.append(row.number)
        return "skip"

    names = [str(column) for column in range(width)]
    try:
        body = arrow_csv.read_csv(
            pa.BufferReader((text + "\n").encode()),
            # Row numbers are known only without threads.
            arrow_csv.ReadOptions(column_names=names, skip_rows_after_names=header + 1, use_threads=False),
            arrow_csv.ParseOptions(
                delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=on_ragged
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid as error:
        if not ragged:
            raise InputError(f"{path} has a quote that is never closed, or is not a table ({error}).") from error
        row = ragged[0]
        raise InputError(
            f"{path}, row {row.number}: {quoted(row.text)} has {row.actual_columns} cells and the header has {width}. "
            "Complete the row or remove it, and put quotes around any cell that holds the separator."
        ) from error
    lines = np.arange(header + 2, header + 2 + body.num_rows + len(skipped))
    return [column.combine_chunks() for column in body.columns], np.delete(lines, np.array(skipped, int) - header - 2)


def _table(
    name: str, headers: Sequence[str], body: list[pa.Array], lines: np.ndarray, commas_are_decimal: bool
) -> Table:
    """Drops the empty rows."""
    body = [pc.utf8_trim_whitespace(column) for column in body]
    kept = np.logical_or.reduce([pc.binary_length(column).to_numpy() > 0 for column in body])
    mask = pa.array(kept)

    def load(position: int) -> pa.Array:
        column = body[position].filter(mask)
        if pc.any(pc.starts_with(column, "'")).as_py():
            column = pc.replace_substring_regex(column, f"^'({FORMULA_START})", r"\1")
        return column

    return Table(name, headers, int(kept.sum()), load, lines[kept], commas_are_decimal)
