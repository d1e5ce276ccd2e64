"""Text files of captions that have no header: an image and a caption on each line, or a caption alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from evenlens.data.limits import MAX_HEADER_ROW
from evenlens.data.pages.spans import Span, Syntax
from evenlens.data.spelling import column_key, listed, quoted
from evenlens.data.tables.edit import cell_span
from evenlens.data.tables.read import Table
from evenlens.data.text import read_text, suffix_of
from evenlens.errors import InputError

Line = tuple[int, str]
ONE_LINE = Syntax(encode=lambda text: re.sub(r"[\r\n\t]+", " ", text))
_SEPARATORS = "\t|;,"
_MOST_TITLE_LINES = 10
_FILE = re.compile(r"https?://\S+|[^\t|;]+\.(?:jpe?g|jfif|png|webp|avif|hei[cf]|gif|bmp|tiff?)", re.IGNORECASE)
_CODE = re.compile(r"[\w-]*\d[\w-]*")


@dataclass(frozen=True, eq=False)
class Headerless(Table):
    """Each row is a line, whose caption is all of it or, with a `separator`, the cell at this `position`."""

    separator: str = ""
    position: int = 0

    def caption_spans(self, document: Span) -> Iterator[Span]:
        assert self.lines is not None
        starts = [*document.line_starts(), len(document.text)]
        for number in self.lines.tolist():
            start = starts[number - 1]
            line = document.text[start : starts[number]].rstrip("\r\n")
            if self.separator:
                cell = list(_cell_pattern(self.separator).finditer(line + self.separator))[self.position]
                first, last = (cell.start(1) - 1, cell.end(1) + 1) if cell[1] is not None else cell.span(2)
                yield cell_span(document, start + first, start + last, self.separator)
            else:
                yield document.part(start, start + len(line), ONE_LINE)


def numbered_lines(text: str) -> list[Line]:
    """The lines that hold more than separators."""
    return [(number, line) for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1) if line.strip(" \t|;,`\x1a")]


def title_note(name: str, lines: Sequence[str]) -> tuple[str, ...]:
    note = f"Lines above the first caption of {name}, passed over as a title: {listed(map(str.strip, lines))}."
    return (note,) if lines else ()


def read_headerless(path: Path, names: Sequence[str]) -> Table | None:
    """The file as a table, or None if it has a header with one of these `names` or its columns are not plain."""
    lines, known = numbered_lines(read_text(path)), set(map(column_key, names))
    if any(_is_header(line, known) for _, line in lines[:MAX_HEADER_ROW]):
        return None
    for start in range(min(len(lines), _MOST_TITLE_LINES + 1)):
        for separator in _SEPARATORS:
            if places := _places([_cells(text, separator) for _, text in lines[start : start + MAX_HEADER_ROW]]):
                return _table(path, lines, start, separator, *places)
    if suffix_of(path) != ".txt" or not lines:
        return None
    captions = pa.array([line.strip() for _, line in lines])
    return Headerless(str(path), ["caption"], len(lines), lambda _: captions, np.array([number for number, _ in lines]))


def _is_header(line: str, known: set[str]) -> bool:
    cells = [cell.strip('" ') for cell in re.split(f"[{_SEPARATORS}]", line, maxsplit=1000)]
    is_row = any(_FILE.fullmatch(cell) or cell.count(" ") > 5 for cell in cells)
    return not is_row and not known.isdisjoint(map(column_key, cells))


def _cells(line: str, separator: str) -> list[str]:
    """Quotes count only around a whole cell: published files, such as Conceptual Captions, leave theirs unescaped."""
    found = _cell_pattern(separator).findall(line + separator)
    return [(inside.replace('""', '"') or bare).strip() for inside, bare in found]


def _cell_pattern(separator: str) -> re.Pattern[str]:
    mark = re.escape(separator)
    return re.compile(rf'(?: *"((?:[^"]|"")*)" *|([^{mark}]*)){mark}')


def _places(rows: list[list[str]]) -> tuple[int, int] | None:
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


def _table(path: Path, lines: list[Line], start: int, separator: str, image: int, caption: int) -> Table:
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
    columns = [pa.array([row[place] for row in rows]) for place, _ in kept]
    numbers = np.array([number for number, _ in lines[start:]])
    notes = title_note(str(path), [line for _, line in lines[:start]])
    names, load = [name for _, name in kept], columns.__getitem__
    return Headerless(str(path), names, len(rows), load, numbers, notes=notes, separator=separator, position=caption)
