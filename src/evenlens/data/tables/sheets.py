"""Delimited text as people save it, with whatever stands above and between its rows."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import multimode

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from evenlens.data.limits import MAX_HEADER_ROW
from evenlens.data.spelling import column_key, quoted
from evenlens.data.tables.columns import Table
from evenlens.data.tables.headerless import data_lines, table_of_lines
from evenlens.data.text import text_blocks
from evenlens.errors import InputError

# A spreadsheet runs a cell that starts like this, so writers put an apostrophe before it.
FORMULA_START = r"'*[=+\-@\t\r]"

_DELIMITERS = ",;\t"
_ATTRIBUTE_LIST = re.compile(r"\s*\d{1,9}[ \t]*[\r\n]\s*\w[\w \t-]*[\r\n]\s*\S+([ \t]+-?\d+)+[ \t]*([\r\n]|$)")
_HEAD_CHARACTERS = 2**20  # the header is looked for in this much of the text
_BLOCK_BYTES = 2**24  # no row may be longer


def read_delimited(path: Path, expect: Sequence[str]) -> Iterator[Table]:
    """A CSV or TSV file in parts. Its separator comes from the header alone: titles and free text mislead."""
    blocks = text_blocks(path)
    text = next(blocks)
    if _ATTRIBUTE_LIST.match(text):
        yield _attribute_list("".join([text, *blocks]), path)
        return
    head = list(islice(io.StringIO(text[:_HEAD_CHARACTERS], newline=""), MAX_HEADER_ROW))
    header = find_header([re.split(f"[{_DELIMITERS}|]", line) for line in head], expect, path)
    delimiter = _delimiter(head[header], path)
    try:
        names = [name.strip(' "') for name in next(csv.reader(head[header:], delimiter=delimiter))]
    except csv.Error as error:
        raise InputError(f"{path}, row {header + 1} is too long for a header. Check that this is a table.") from error
    above = header + 1
    stand_in = delimiter.join("-" * len(names)) + "\n"  # the header of every part but the first
    for part, rows in enumerate(_whole_rows(text[sum(map(len, head[:header])) :], blocks, delimiter)):
        body, lines, above = _parse(stand_in + rows if part else rows, delimiter, above, len(names), path)
        table = without_empty_rows(str(path), names, [_unescaped(column) for column in body], lines)
        yield replace(table, commas_are_decimal=delimiter == ";")


def _whole_rows(text: str, blocks: Iterator[str], delimiter: str) -> Iterator[str]:
    """The blocks, each cut where a row ends: a quoted cell may hold a line's end."""
    mark = re.escape(delimiter)
    cell = rf'(?:"(?:[^"]++|"")*+"|(?!"))[^{mark}\n]*+'
    rows = re.compile(rf"(?:{cell}(?:{mark}{cell})*+\n)*+")
    for block in blocks:
        end = rows.match(text).end() if text.count('"') % 2 else len(text)  # type: ignore[union-attr]
        if not end and len(text) > _BLOCK_BYTES:  # a quote that is never closed, which the parser will name
            end = len(text)
        yield from [text[:end]] if end else []
        text = text[end:] + block
    yield text


def _attribute_list(text: str, path: Path) -> Table:
    """CelebA's lists: a count, the names, then rows that start with a file's name. Spaces separate the cells."""
    (_, count), (_, header), *lines = data_lines(text)
    names = header.split()
    table = table_of_lines(str(path), ["file", *names] if len(lines[0][1].split()) > len(names) else names, lines)
    note = f"{path} says that it has {int(count):,} rows, and has {len(table):,}."
    return replace(table, notes=() if int(count) == len(table) else (note,))


def find_header(rows: Sequence[Sequence[str]], expect: Sequence[str], path: Path) -> int:
    """The row with the most expected names or, failing that, the first that is neither a title nor "Made by: Ana"."""
    filled = [[cell for cell in (cell.strip(' "\r\n') for cell in row) if cell] for row in rows]
    candidates = [index for index, cells in enumerate(filled) if cells]
    if not candidates:
        raise InputError(f"{path} is empty. It needs a header row and rows below it.")
    hits = [count_expected(cells, expect) for cells in filled]
    if any(hits):
        # A title or an export detail may use one of the names too, but it is narrower than the header.
        return max(candidates, key=lambda index: (hits[index], len(filled[index])))
    wide = (index for index in candidates if len(filled[index]) > 1 and not filled[index][0].endswith(":"))
    mostly_wide = 2 * sum(len(cells) > 1 for cells in filled) > len(candidates)
    return next(wide, candidates[0]) if mostly_wide else candidates[0]


def count_expected(cells: Sequence[str], expect: Sequence[str]) -> int:
    return len({column_key(cell) for cell in cells[:1000] if len(cell) < 200} & set(map(column_key, expect)))


def _delimiter(header: str, path: Path) -> str:
    """The commonest separator outside quotes. A pipe counts only where there is no other."""
    marks = re.sub(f'"[^"]*"|[^{_DELIMITERS}|]', "", header)
    commonest = multimode(marks.replace("|", "") or marks) or [
        "\x1f"
    ]  # a table of one column has none, and no text holds this one
    if len(commonest) > 1:
        raise InputError(
            f"{path}: the header {quoted(header.strip())} mixes commas, semicolons and tabs. "
            "Separate the columns with one of them, and put quotes around names that hold another."
        )
    return commonest[0]


def _parse(
    text: str, delimiter: str, header_line: int, width: int, path: Path
) -> tuple[list[pa.Array], np.ndarray, int]:
    """The columns below the header that `text` starts with, each row's number in the file, and the last number."""
    skipped: list[int] = []
    ragged: list[arrow_csv.InvalidRow] = []

    def on_ragged(row: arrow_csv.InvalidRow) -> str:
        if row.text.strip(delimiter + ' \t"`\x1a'):
            ragged.append(row)
            return "error"
        skipped.append(row.number - 2)
        return "skip"

    names = [str(column) for column in range(width)]
    # Arrow lets a quote that is never closed swallow the rest of the file. An added empty row shows whether one did.
    content = b"".join((text.encode(), b"\n" if text.endswith("\n") else b"\n\n"))
    try:
        body = arrow_csv.read_csv(
            pa.BufferReader(content),
            # Row numbers are known only without threads.
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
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
            f"{path}, row {header_line + row.number - 1}: {quoted(row.text)} has {row.actual_columns} cell(s) and the "
            f"header has {width}. Complete or remove the row, close its quotes, and quote any cell with a separator."
        ) from error
    lines = np.delete(header_line + np.arange(1, body.num_rows + len(skipped)), skipped)
    if any(column[-1].as_py() for column in body.columns):
        line = lines[-1] if len(lines) else header_line
        raise InputError(f"{path}, row {line} has a quote that is never closed. Close it or remove it.")
    return [column.combine_chunks()[1:-1] for column in body.columns], lines[:-1], int(lines[-1]) - 1


def _unescaped(column: pa.Array) -> pa.Array:
    if not pc.any(pc.starts_with(column, "'")).as_py():
        return column
    return pc.replace_substring_regex(column, f"^'({FORMULA_START})", r"\1")


def without_empty_rows(name: str, headers: Sequence[str], body: list[pa.Array], lines: np.ndarray) -> Table:
    body = [pc.utf8_trim_whitespace(column) for column in body]
    kept = np.logical_or.reduce([pc.binary_length(column).to_numpy() > 0 for column in body])

    def load(position: int) -> pa.Array:
        return body[position] if kept.all() else body[position].filter(pa.array(kept))

    return Table(name, headers, int(kept.sum()), load, lines[kept], empty_rows=~kept)
