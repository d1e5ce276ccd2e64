"""Where the captions of a table or of JSON stand, so that they can be reported and replaced."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa

from evenlens.data.captions.columns import caption_table
from evenlens.data.captions.file import CaptionFile
from evenlens.data.captions.flickr import FLICKR_SUFFIXES, ONE_LINE, is_flickr
from evenlens.data.captions.layouts import CaptionReader
from evenlens.data.pages.names import MAY_NAME_ALT
from evenlens.data.pages.nested import may_name_alt_text
from evenlens.data.pages.spans import AltText, Located, Span, span_of
from evenlens.data.spelling import tidy
from evenlens.data.tables.edit import EDITABLE_WORKBOOKS, Workbook, cell_span, delimited_records, sheet_cell
from evenlens.data.tables.headerless import CaptionLines, cell_pattern
from evenlens.data.tables.read import JSON_LINES_SUFFIXES, Table
from evenlens.errors import InputError


def read_captions(file: CaptionFile, content: bytes, column: str | None, *, on_disk: bool, locate: bool) -> bool:
    """Fill in the file's texts. False if it was found in a folder and has none."""
    entry, document = file.entry, file.document
    reader = CaptionReader(column, None, not entry.named, ids_optional=True, found=not entry.named, name=entry.name)
    try:
        if document and entry.suffix in (".json", *JSON_LINES_SUFFIXES):
            reader.read_json(document, locate=locate)
        elif document and entry.suffix in FLICKR_SUFFIXES and is_flickr(document.text):
            reader.read_flickr(document)
        else:
            with _as_file(entry.name, content, entry.path if on_disk else None) as path:
                _read_table(file, reader, replace(caption_table(path, column), name=entry.name), content)
    except InputError:
        text = document.text if document else ""
        if entry.named or reader.columns or may_name_alt_text(text) or MAY_NAME_ALT.search(text.partition("\n")[0]):
            raise
        return False  # some other file of data, such as settings in JSON with comments
    file.texts = [
        AltText(span_of(text).trimmed(), image.file, image.lang, key=str(key))
        for key, image in reader.images.items()
        for text in image.captions
        if text.strip()
    ]
    file.texts.sort(key=lambda alt: alt.span.offset() if document else (file.position(alt), alt.span.offset()))
    file.columns, file.notes, file.tokens = tuple(reader.columns), tuple(reader.notes), reader.tokens
    return entry.named or bool(reader.images)


@contextmanager
def _as_file(name: str, content: bytes, path: Path | None) -> Iterator[Path]:
    if path:
        yield path
        return
    with TemporaryDirectory() as folder:
        (path := Path(folder, Path(name).name.removesuffix(".gz").removesuffix(".GZ"))).write_bytes(content)
        yield path


def _read_table(file: CaptionFile, reader: CaptionReader, table: Table, content: bytes) -> None:
    positions = {tidy(name): position for position, name in enumerate(table.headers)}
    document, cells, columns = file.document, dict[Span, tuple[int, int]](), dict[int, list[Any]]()
    layout = cache(partial(delimited_records, document.text if document else "", table))

    def in_cell(value: Any, row: int, position: int) -> Any:
        if isinstance(value, list):
            return [in_cell(part, row, position) for part in value]
        if isinstance(value, dict):
            return {key: in_cell(part, row, position) for key, part in value.items()}
        if not isinstance(value, str):
            return value
        cells[span := Span(value)] = row, position
        return Located.of(span)

    def locate(name: str, values: list[Any]) -> list[Any]:
        position = positions[name]
        if not document:
            values = values if table.sheet else table.raw(name).to_pylist()
            columns[position] = [in_cell(value, row, position) for row, value in enumerate(values)]
            return ["" if value is None else value for value in columns[position]]
        columns[position] = values
        if isinstance(table, CaptionLines):
            return list(map(Located.of, _line_spans(table, document)))
        delimiter, (_, *records) = layout()
        return [Located.of(cell_span(document, *record[position], delimiter)) for record in records]

    reader.read_table(table, locate)
    if table.parquet:
        file.cells = {span: (row + 1, position + 1) for span, (row, position) in cells.items()}
        file.write = partial(_parquet, content, columns)
        return
    others = [table.load(position) for position in positions.values() if position not in columns]
    file.rest = lambda: (len(table), list(table.headers), others)
    if table.sheet:
        file.cells = {span: sheet_cell(table, *cell) for span, cell in cells.items()}
        if file.entry.suffix in EDITABLE_WORKBOOKS:
            book = Workbook(content, table)
            formulas = book.formulas()
            file.formulas = frozenset(span for span, cell in file.cells.items() if cell in formulas)
            file.write = lambda changes: book.edited({cells[span]: new for span, new in changes.items()})
        else:
            file.write = partial(_refuse, file.entry.name)


def _refuse(name: str, _: object) -> bytes:
    raise InputError(f"{name} can't be rewritten without losing its formats. Save it as xlsx, and run again.")


def _parquet(content: bytes, columns: Mapping[int, list[Any]], changes: Mapping[Span, str]) -> bytes:
    from pyarrow import parquet

    def edited(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(edited, value))
        if isinstance(value, dict):
            return {key: edited(part) for key, part in value.items()}
        return changes.get(value.span(), str(value)) if isinstance(value, Located) else value

    whole = parquet.read_table(pa.BufferReader(content))
    for position, values in columns.items():
        field = whole.schema.field(position)
        whole = whole.set_column(position, field, pa.array(edited(values), field.type))
    parquet.write_table(whole, copy := io.BytesIO())
    if not parquet.read_schema(pa.BufferReader(copy.getvalue())).equals(whole.schema):
        raise InputError("The copy would not keep the types of the Parquet file's columns, so nothing was written.")
    return copy.getvalue()


def _line_spans(table: CaptionLines, document: Span) -> Iterator[Span]:
    assert table.lines is not None
    starts = [*document.line_starts(), len(document.text)]
    for number in table.lines.tolist():
        start = starts[number - 1]
        line = document.text[start : starts[number]].rstrip("\r\n")
        if table.separator:
            cell = list(cell_pattern(table.separator).finditer(line + table.separator))[table.position]
            first, last = (cell.start(1) - 1, cell.end(1) + 1) if cell[1] is not None else cell.span(2)
            yield cell_span(document, start + first, start + last, table.separator)
        else:
            yield document.part(start, start + len(line), ONE_LINE)
