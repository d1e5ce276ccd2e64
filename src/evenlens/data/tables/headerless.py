"""Text tables with no header: those with a fixed layout, such as TREC's runs, and lists of images and captions."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from evenlens.data.limits import MAX_HEADER_ROW
from evenlens.data.spelling import column_key, listed, quoted
from evenlens.data.tables.columns import Table
from evenlens.data.text import read_text, suffix_of, text_blocks
from evenlens.errors import InputError

ANY = r".+"
NUMBER = r"[+-]?\d*[.,]?\d+([eE][+-]?\d+)?"
_NOT_PLAIN_TEXT = (".parquet", ".pq", ".xlsx", ".xlsm", ".xls", ".ods", ".json", ".jsonl", ".ndjson")
_SEPARATORS = "\t|;,"
_MOST_TITLE_LINES = 10
_FILE = re.compile(r"https?://\S+|[^\t|;]+\.(?:jpe?g|jfif|png|webp|avif|hei[cf]|gif|bmp|tiff?)", re.IGNORECASE)
_CODE = re.compile(r"[\w-]*\d[\w-]*")

Lines = Sequence[tuple[int, str]]


@dataclass(frozen=True, eq=False)
class CaptionLines(Table):
    """Each row is a line, whose caption is all of it or, with a `separator`, the cell at this `position`."""

    separator: str = ""
    position: int = 0


def read_headerless(source: Any, *layouts: Mapping[str, str], separators: str = "\t;, ") -> Table | None:
    """The file as a table, if it starts with rows in one of the layouts, each a pattern for every column's cells."""
    if not isinstance(source, str | os.PathLike) or suffix_of(source) in _NOT_PLAIN_TEXT:
        return None
    if os.path.isdir(source):  # noqa: PTH112 (it never raises)
        return None
    blocks = text_blocks(Path(source))
    lines = data_lines(start := next(blocks))
    for layout in layouts if lines else ():
        for separator in separators:
            if all(_fits(_cells(line, separator), layout) for _, line in lines[:2]):
                return table_of_lines(str(source), list(layout), data_lines("".join([start, *blocks])), separator)
    return None


def numbered_lines(text: str) -> Lines:
    """The lines that hold more than separators, with their numbers in the file."""
    lines = enumerate(re.split(r"\r\n|\r|\n", text), 1)
    return [(number, line) for number, line in lines if line.strip(" \t|;,`\x1a")]


def data_lines(text: str) -> Lines:
    """`numbered_lines`, trimmed, less comments and code fences."""
    return [(number, line.strip()) for number, line in numbered_lines(text) if not line.startswith(("# ", "```"))]


def table_of_lines(name: str, headers: Sequence[str], lines: Lines, separator: str = " ") -> Table:
    rows = [_cells(line, separator) for _, line in lines]
    for (number, line), cells in zip(lines, rows, strict=True):
        if len(cells) != len(headers):
            raise InputError(
                f"{name}, row {number}: {quoted(line)} has {len(cells)} cell(s) and should have {len(headers)}. "
                "Complete or remove the row. If names hold spaces, separate the cells with tabs."
            )

    def load(position: int) -> pa.Array:
        return pa.array([cells[position] for cells in rows], pa.string())

    numbers = np.array([number for number, _ in lines])
    return Table(name, headers, len(rows), load, numbers, commas_are_decimal=separator == ";")


def _cells(line: str, separator: str) -> list[str]:
    """A line's cells. Quotes count only around a whole cell: files such as Conceptual Captions don't escape them."""
    if separator == " " or '"' not in line:
        return [cell.strip() for cell in line.split(separator.strip(" ") or None)]
    cells = cell_pattern(separator).findall(line + separator)
    return [(inside.replace('""', '"') or bare).strip() for inside, bare in cells]


def cell_pattern(separator: str) -> re.Pattern[str]:
    mark = re.escape(separator)
    return re.compile(rf'(?: *"((?:[^"]|"")*)" *|([^{mark}]*)){mark}')


def _fits(cells: Sequence[str], layout: Mapping[str, str]) -> bool:
    return len(cells) == len(layout) and all(map(re.fullmatch, layout.values(), cells))


def read_caption_lines(path: Path, names: Sequence[str]) -> Table | None:
    """A file of captions as a table. None if it has a header with one of these `names`, or no plain columns."""
    lines, known = numbered_lines(read_text(path)), set(map(column_key, names))
    if any(_is_header(line, known) for _, line in lines[:MAX_HEADER_ROW]):
        return None
    for start in range(min(len(lines), _MOST_TITLE_LINES + 1)):
        for separator in _SEPARATORS:
            if positions := _image_and_caption(
                [_cells(text, separator) for _, text in lines[start : start + MAX_HEADER_ROW]]
            ):
                return _caption_table(path, lines, start, separator, *positions)
    if suffix_of(path) != ".txt" or not lines:
        return None
    captions = pa.array([line.strip() for _, line in lines])
    return CaptionLines(
        str(path), ["caption"], len(lines), lambda _: captions, np.array([number for number, _ in lines])
    )


def _is_header(line: str, known: set[str]) -> bool:
    cells = [cell.strip('" ') for cell in re.split(f"[{_SEPARATORS}]", line, maxsplit=1000)]
    is_row = any(_FILE.fullmatch(cell) or cell.count(" ") > 5 for cell in cells)
    return not is_row and not known.isdisjoint(map(column_key, cells))


def _image_and_caption(rows: list[list[str]]) -> tuple[int, int] | None:
    """The positions of the image and the caption, where the first row has an image and one column alone is prose."""
    first = rows[0]
    images = [n for n, cell in enumerate(first) if _FILE.fullmatch(cell)]
    images = images or [n for n, cell in enumerate(first) if _CODE.fullmatch(cell)]
    if len(first) < 2 or len(images) != 1:
        return None
    columns = [[row[n] for row in rows if len(row) > n] for n in range(len(first))]
    has_ids = sum(bool(_FILE.fullmatch(cell) or _CODE.fullmatch(cell)) for cell in columns[images[0]]) > 0.9 * len(rows)
    prose = [
        n
        for n, cells in enumerate(columns)
        if n != images[0] and 2 * sum(" " in cell or not cell.isascii() for cell in cells) > len(rows)
    ]
    return (images[0], prose[0]) if has_ids and len(prose) == 1 else None


def _caption_table(path: Path, lines: Lines, start: int, separator: str, image: int, caption: int) -> Table:
    for number, line in lines[:start]:
        if any(map(_FILE.fullmatch, _cells(line, separator))):
            raise InputError(
                f"{path}, row {number}: {quoted(line)} is unlike the rows below. Mend it, or add a header."
            )
    rows = [_cells(line, separator) for _, line in lines[start:]]
    for (number, line), row in zip(lines[start:], rows, strict=True):
        if len(row) <= max(image, caption) or any(row[len(rows[0]) :]):
            raise InputError(
                f"{path}, row {number}: {quoted(line)} has {len(row)} cell(s) and the first row has {len(rows[0])}. "
                "Complete or remove the row, and quote any cell with a separator."
            )
    kept = sorted([(image, "image"), (caption, "caption")])
    columns = [pa.array([row[position] for row in rows]) for position, _ in kept]
    numbers = np.array([number for number, _ in lines[start:]])
    notes = title_note(str(path), [line for _, line in lines[:start]])
    names, load = [name for _, name in kept], columns.__getitem__
    return CaptionLines(str(path), names, len(rows), load, numbers, notes=notes, separator=separator, position=caption)


def title_note(name: str, lines: Sequence[str]) -> tuple[str, ...]:
    note = f"Lines above the first caption of {name}, passed over as a title: {listed(map(str.strip, lines))}."
    return (note,) if lines else ()
