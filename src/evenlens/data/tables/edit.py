"""Changing some cells of a user's table, and nothing else in its file."""

import io
import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import islice
from typing import Any

from evenlens.data.limits import MAX_HEADER_ROW
from evenlens.data.pages.spans import Span, Syntax, applied
from evenlens.data.tables.columns import Table
from evenlens.data.tables.sheets import FORMULA_START
from evenlens.errors import InputError

Cells = Mapping[tuple[int, int], str]  # by row and column of the table. Row -1 is the header; any beyond it are added
Record = list[tuple[int, int]]  # where each cell of a row starts and ends, with its quotes
EDITABLE_WORKBOOKS = (".xlsx", ".xlsm")
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|_(?=x[0-9A-Fa-f]{4}_)")


def cell_span(document: Span, start: int, end: int, delimiter: str) -> Span:
    source = document.text[start:end]
    return document.part(start, end, _cell_syntax(delimiter, re.fullmatch(r'"(?:[^"]|"")*+"', source) is not None))


def _written(text: str, delimiter: str, quote: bool = False) -> str:
    text = "'" * bool(re.match(FORMULA_START, text)) + text
    must_quote = quote or text.startswith('"') or any(mark in text for mark in (delimiter, "\r", "\n"))
    return '"' + text.replace('"', '""') + '"' if must_quote else text


@cache
def _cell_syntax(delimiter: str, is_quoted: bool) -> Syntax:
    def requote(text: str, edited: str, old: str) -> str:
        starts_anew = re.match(f'"|{FORMULA_START}', text) and text[0] != old.lstrip("\"'")[:1] and text[0] != old[:1]
        breaks = not is_quoted and any(mark in edited for mark in (delimiter, "\r", "\n"))
        return _written(text if is_quoted else text.strip(), delimiter, is_quoted) if starts_anew or breaks else edited

    guard = f"(?:'(?={FORMULA_START}))"
    if is_quoted:
        escapes = re.compile(rf'\A"{guard}?|""|"\Z')
        return Syntax(escapes, lambda mark: '"' * (mark == '""'), lambda text: text.replace('"', '""'), requote)
    return Syntax(re.compile(rf"\A{guard}"), lambda _: "", requote=requote)


def delimited_records(text: str, table: Table) -> tuple[str, list[Record]]:
    """The table's separator, and where its header and then each of its rows stand in its text."""
    for line in islice(re.finditer(r"[^\r\n]+", text), MAX_HEADER_ROW):
        for delimiter in "\x1f,;\t|":
            header = next(_records(line[0] if line[0].count('"') % 2 == 0 else text[line.start() :], 0, delimiter), [])
            names = [re.sub(r'["\s]', "", text[line.start() + start : line.start() + end]) for start, end in header]
            if names == [re.sub(r'["\s]', "", name) for name in table.headers]:
                records = list(_records(text, line.start(), delimiter))
                if len(records) == len(table) + 1 and all(len(record) == len(names) for record in records):
                    return delimiter, records
    raise InputError(f"Can't tell where the cells of {table.name} stand in its text. Save it again as CSV.")


def _records(text: str, start: int, delimiter: str) -> Iterator[Record]:
    """The rows that are not blank."""
    mark = re.escape(delimiter)
    record: Record = []
    for cell in re.compile(rf'((?:"(?:[^"]++|"")*+")?[^{mark}\r\n]*+)({mark}|\r\n?|\n|\Z)').finditer(text, start):
        record.append(cell.span(1))
        if cell[2] != delimiter:
            if re.sub(rf'[\s{mark}"`\x1a]+', "", text[record[0][0] : cell.end(1)], count=1):
                yield record
            record = []


def edited_text(text: str, table: Table, cells: Cells) -> str:
    """The text of a CSV or TSV file with these cells set."""
    delimiter, records = delimited_records(text, table)
    delimiter, newline = delimiter.replace("\x1f", ","), "\r\n" if "\r\n" in text else "\n"
    height, width = (
        max(size, *(cell[n] + 1 for cell in cells)) for n, size in enumerate((len(table), len(records[0])))
    )

    def row_from(row: int, first: int) -> list[str]:
        return [_written(cells.get((row, column), ""), delimiter) for column in range(first, width)]

    edits = []
    for row, record in enumerate(records, -1):
        edits += [(*at, _written(cells[row, n], delimiter)) for n, at in enumerate(record) if (row, n) in cells]
        edits.append((record[-1][1], record[-1][1], delimiter.join(["", *row_from(row, len(record))])))
    added = "".join(newline + delimiter.join(row_from(row, 0)) for row in range(len(table), height))
    return applied(text, [*edits, (records[-1][-1][1], records[-1][-1][1], added)])


def sheet_cell(table: Table, row: int, column: int) -> tuple[int, int]:
    """A cell's row and column in its workbook, from 1."""
    assert table.sheet and table.lines is not None
    _, header, left = table.sheet
    last = min(row, len(table) - 1)
    return (int(table.lines[last]) if last >= 0 else header) + row - last, left + column


class Workbook:
    """The sheet of an xlsx file that holds a table. Its XML is edited as it stands, and no other part is touched."""

    def __init__(self, content: bytes, table: Table) -> None:
        assert table.sheet
        self._table, self._archive = table, zipfile.ZipFile(io.BytesIO(content))
        book = self._target("", lambda link: link.get("Type").endswith("/officeDocument"))
        (sheet,) = (one for one in self._xml(book).iterfind(".//{*}sheet") if one.get("name") == table.sheet[0])
        ids = [value for name, value in sheet.items() if name.endswith("}id")]
        self._part = self._target(book, lambda link: link.get("Id") in ids)
        self._sheet = self._xml(self._part)

    def _xml(self, part: str) -> Any:
        from lxml import etree

        return etree.fromstring(self._archive.read(part), etree.XMLParser(resolve_entities=False))

    def _target(self, part: str, is_wanted: Any) -> str:
        folder, name = posixpath.split(part)
        link = next(filter(is_wanted, self._xml(posixpath.join(folder, "_rels", f"{name}.rels")).iterfind("{*}*")))
        return posixpath.normpath(posixpath.join("/", folder, link.get("Target"))).lstrip("/")

    def formulas(self) -> set[tuple[int, int]]:
        """The cells that a formula computes, as `sheet_cell` gives them."""
        rows = _numbered(self._sheet.find("{*}sheetData"), "row").items()
        return {(y, x) for y, row in rows for x, cell in _numbered(row, "c").items() if cell.find("{*}f") is not None}

    def edited(self, cells: Cells) -> bytes:
        from lxml import etree
        from xlsxwriter.utility import xl_rowcol_to_cell

        data, by_row = self._sheet.find("{*}sheetData"), defaultdict[int, dict[int, str]](dict)
        space, rows = data.tag.removesuffix("sheetData"), _numbered(data, "row")
        for cell, text in cells.items():
            y, x = sheet_cell(self._table, *cell)
            by_row[y][x] = _NOT_XML.sub(lambda mark: f"_x{ord(mark[0]):04X}_", text)
        for y, texts in sorted(by_row.items()):
            row = _child(data, rows, y, f"{space}row", str(y))
            row.attrib.pop("spans", None)
            own = _numbered(row, "c")
            for x, text in sorted(texts.items()):
                element = _child(row, own, x, f"{space}c", xl_rowcol_to_cell(y - 1, x - 1))
                element[:] = []
                element.set("t", "inlineStr")
                value = etree.SubElement(etree.SubElement(element, f"{space}is"), f"{space}t")
                value.text = text
                value.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
        if any(row >= len(self._table) or column >= len(self._table.headers) for row, column in cells):
            etree.strip_elements(self._sheet, f"{space}dimension")  # it is optional, and now too small
        sheet = etree.tostring(self._sheet, xml_declaration=True, encoding="UTF-8", standalone=True)
        with zipfile.ZipFile(content := io.BytesIO(), "w") as copy:
            for member in self._archive.infolist():
                part = sheet if member.filename == self._part else self._archive.read(member)
                copy.writestr(zipfile.ZipInfo(member.filename, member.date_time), part, zipfile.ZIP_DEFLATED)
        return content.getvalue()


def _numbered(parent: Any, tag: str) -> dict[int, Any]:
    """Rows or cells by their numbers. One with no address follows the one before."""
    from xlsxwriter.utility import xl_cell_to_rowcol

    children, number = {}, 0
    for child in parent.iterfind(f"{{*}}{tag}"):
        address = child.get("r")
        number = number + 1 if not address else int(address) if tag == "row" else xl_cell_to_rowcol(address)[1] + 1
        children[number] = child
    return children


def _child(parent: Any, children: dict[int, Any], number: int, tag: str, address: str) -> Any:
    if number not in children:
        before = next((children[n] for n in range(number - 1, 0, -1) if n in children), None)
        children[number] = parent.makeelement(tag, r=address)
        parent.insert(0, children[number]) if before is None else before.addnext(children[number])
    return children[number]
