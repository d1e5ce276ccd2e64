"""A document in the terminal. Sentences wrap only on a screen, so that a log can be searched; numbers never do."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text as Styled

from evenlens.report.blocks import Cell, Command, Document, Section, Table, Text
from evenlens.report.cells import INTERVAL, columns_of, is_numeric, parts, plain, signed_word

_GAP = 2
_NARROWEST_TEXT = 18
_LONGEST_WORD = 30  # a key or a file's name is kept whole up to this length
_LONGEST_LINE = 110
_UNBOUNDED = 10_000  # on a screen too narrow even for one figure, the terminal wraps the line and nothing is lost
_UNBROKEN = re.compile(rf"{INTERVAL}|\w [=<] \S|\|\w+ d\|")  # an interval, "p < 0.001" or "|pair d|"
_GLUE = "\ue000"  # a private character that stands in for a space that Rich must neither break at nor trim
_RULED = box.Box("    \n    \n ── \n    \n    \n    \n    \n    \n")


@dataclass(frozen=True)
class _Column:
    header: str
    cells: tuple[Styled, ...]
    numeric: bool
    least: int  # the width under which it would cut a number or crush its text
    natural: int


def show(document: Document, footer: str, console: Console) -> None:
    _say(console, document.title, style="bold")
    if document.subtitle:
        _say(console, document.subtitle, style="dim")
    _sections(console, document.opening)
    console.print()
    for sentence in document.verdict:
        _say(console, sentence, bullet="- " if len(document.verdict) > 1 else "")
    if document.glossary:
        _say(console, document.glossary, style="dim")
    _sections(console, document.sections)
    if document.limits:
        _section(console, "What this can't show", [])
        for limit in document.limits:
            _say(console, limit, bullet="- ")
    console.print()
    _say(console, footer, style="dim")


def _sections(console: Console, sections: Sequence[Section]) -> None:
    for section in sections:
        shown = [b for b in section.blocks if isinstance(b, Text | Command) or (isinstance(b, Table) and not b.detail)]
        if shown and not section.detail:
            _section(console, section.title, shown)


def _section(console: Console, title: str, blocks: Sequence[Text | Command | Table]) -> None:
    console.print()
    _say(console, title, style="bold underline")
    for index, block in enumerate(blocks):
        if index and (isinstance(block, Table) or isinstance(blocks[index - 1], Table)):
            console.print()
        match block:
            case Text(text):
                _say(console, text)
            case Command(lead, line):
                _say(console, lead)
                console.print(Styled(f"  {plain(line)}", "bold"), soft_wrap=True)
            case Table():
                _table(console, block, titled=block.title != title)


def _say(console: Console, text: str, style: str = "", bullet: str = "") -> None:
    lines = [plain(text)]
    if console.is_terminal:
        wrapped = Styled(_glued(lines[0])).wrap(console, min(console.width, _LONGEST_LINE) - len(bullet))
        lines = [line.plain.replace(_GLUE, " ").rstrip() for line in wrapped]
    for index, line in enumerate(lines):
        console.print(Styled((" " * len(bullet) if index else bullet) + line, style), soft_wrap=True)


def _glued(text: str) -> str:
    return _UNBROKEN.sub(lambda found: found[0].replace(" ", _GLUE), text)


def _table(console: Console, table: Table, titled: bool) -> None:
    if titled:
        _say(console, table.title, style="bold")
    columns = _columns(table, stacked=False)
    if _least(columns) > console.width:
        columns = _columns(table, stacked=True)
    for index, piece in enumerate(_pieces(columns, console.width)):
        if index:
            console.print()
        for segments in console.render_lines(
            _grid(piece, console.width), console.options.update(width=_UNBOUNDED), pad=False
        ):
            line = Styled.assemble(*((segment.text.replace(_GLUE, " "), segment.style or "") for segment in segments))
            line.rstrip()
            console.print(line, soft_wrap=True)
    if table.note:
        _say(console, table.note, style="dim")


def _columns(table: Table, stacked: bool) -> list[_Column]:
    """`stacked` puts each interval under its figure."""
    return [
        _column(_glued(plain(header)), cells, stacked)
        for header, cells in zip(table.columns, columns_of(table), strict=True)
    ]


def _column(header: str, contents: Sequence[Cell], stacked: bool) -> _Column:
    widest_interval = max(len(parts(content)[1]) for content in contents)
    cells = tuple(_cell(content, stacked, widest_interval) for content in contents)
    widest = max(cell_len(line) for cell in cells for line in cell.plain.split("\n"))
    heading = min(max(map(cell_len, header.split()), default=1), _NARROWEST_TEXT)
    numeric = is_numeric(contents)
    word = max((cell_len(word) for cell in cells for word in cell.plain.split()), default=0)
    least = max(heading, widest if numeric else min(widest, max(_NARROWEST_TEXT, min(word, _LONGEST_WORD))))
    return _Column(header, cells, numeric, least, max(widest, cell_len(header), least))


def _cell(content: Cell, stacked: bool, widest_interval: int) -> Styled:
    text, interval = parts(content)
    if isinstance(content, tuple):
        return Styled(", ").join(Styled(signed_word(word), "green" if word.good else "red") for word in content)
    if not interval and (stacked or not widest_interval):
        return Styled(_glued(text))
    return Styled.assemble(text, (f"\n{interval}" if stacked else " " + interval.rjust(widest_interval, _GLUE), "dim"))


def _least(columns: Sequence[_Column]) -> int:
    return sum(column.least + _GAP for column in columns) - _GAP


def _pieces(columns: list[_Column], width: int) -> Iterator[list[_Column]]:
    """A table that is too wide goes on below, with the columns that name its rows repeated."""
    keys = next((index for index, column in enumerate(columns) if column.numeric), 1)
    piece = columns[: keys + 1]
    for column in columns[keys + 1 :]:
        if _least([*piece, column]) > width:
            yield piece
            piece = columns[:keys]
        piece = [*piece, column]
    yield piece


def _grid(columns: Sequence[_Column], width: int) -> Grid:
    widths = [column.least for column in columns]
    for index in sorted(range(len(columns)), key=lambda i: (columns[i].numeric, columns[i].natural)):
        spare = width - sum(widths) - _GAP * (len(columns) - 1)
        if not columns[index].numeric:  # a long column shares with longer ones
            spare //= 1 + sum(other.natural > columns[index].natural > width / 3 for other in columns)
        widths[index] += max(min(spare, columns[index].natural - widths[index]), 0)
    total = sum(widths) + _GAP * (len(columns) - 1)
    grid = Grid(box=_RULED, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0), width=total, header_style="none")
    for column, fixed in zip(columns, widths, strict=True):
        grid.add_column(
            Styled(column.header), justify="right" if column.numeric else "left", overflow="fold", width=fixed
        )
    for row in zip(*(column.cells for column in columns), strict=True):
        grid.add_row(*row)
    return grid
