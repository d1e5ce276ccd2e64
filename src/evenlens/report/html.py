"""A result as one HTML file, with no script and nothing to fetch."""

import base64
import re
from collections.abc import Sequence
from functools import partial
from itertools import groupby

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from evenlens.report import svg
from evenlens.report.blocks import Block, Cell, Chart, Table
from evenlens.report.cells import INTERVAL, columns_of, is_numeric, parts, plain, signed_word
from evenlens.report.document import document, signature_line
from evenlens.results.base import Result

_LEAD = re.compile(r"([^:\[]{1,80}:(?= ))?(.*)", re.DOTALL)
_MOST_INTERVALS_IN_LINE = 3
_FLAG, _HYPHENATED = re.compile(r"(?<![\w-])(--[a-z][\w-]*)"), re.compile(r"((?<!\S)\S*-\S*)")
_ROOM = {"phone": 46, "paper": 112}  # letters that fit across a table
_MOST_ROWS = 1000  # a hundred groups make 4,950 pairs for each word list


def page_html(result: Result, images: bool = True) -> str:
    template = _environment().get_template("page.html.jinja")
    result = result.shown()
    page = document(result, images)
    drawn = svg.draw([b for section in (*page.opening, *page.sections) for b in section.blocks if isinstance(b, Chart)])
    return template.render(
        document=page, drawn={c: Markup(text) for c, text in drawn.items()}, footer=signature_line(result.signature)
    )


def notebook_html(result: Result) -> str:
    """The page in a frame of its own, so that its styles and the notebook's leave each other alone."""
    frame = 'title="evenlens report" sandbox style="width:100%;height:44rem;border:1px solid #d0d5db;resize:vertical"'
    page = page_html(result).replace("<head>", '<head><base href="about:srcdoc">', 1)  # else links load the notebook
    return f'<iframe {frame} srcdoc="{escape(page)}"></iframe>'


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("evenlens.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: plain(value) if type(value) is str else value,
    )
    environment.globals |= {
        "most_rows": _MOST_ROWS,
        "runs": _runs,
        "parts": parts,
        "signed": signed_word,
        "numeric_columns": lambda table: [is_numeric(column) for column in columns_of(table)],
        "layout": _layout,
        "split_lead": lambda sentence: _LEAD.findall(sentence)[0],
        "split_intervals": re.compile(f"({INTERVAL})").split,
    }
    environment.filters |= {"data_url": _data_url, "prose": partial(_unbroken, _FLAG)}
    environment.filters |= {"command": partial(_unbroken, _HYPHENATED)}
    environment.tests["words"] = lambda content: isinstance(content, tuple)
    return environment


def _runs(blocks: Sequence[Block]) -> list[tuple[str, list[Block]]]:
    """Neighbouring blocks of one kind, under the kind's name: charts that follow each other share a row."""
    return [(kind.__name__, list(run)) for kind, run in groupby(blocks, type)]


def _unbroken(words: re.Pattern[str], text: str) -> Markup:
    """The text, with these words kept from breaking at their hyphens."""
    pieces = enumerate(words.split(plain(text)))
    return Markup().join(Markup("<span class=whole>%s</span>") % piece if n % 2 else piece for n, piece in pieces)


def _layout(table: Table) -> str:
    """A table's classes. Where it can't fit without breaking a word, each row becomes a card that names its cells."""
    width = sum(_narrowest(name, cells) + 2 for name, cells in zip(table.columns, columns_of(table), strict=True))
    cards = [f"{medium}-cards" for medium, room in _ROOM.items() if width > room]
    return " ".join(["stacked"] * _is_crowded(table) + cards)


def _narrowest(name: str, column: Sequence[Cell]) -> int:
    """The letters that a column needs: its longest word or interval, and room to read a sentence."""
    shown = [parts(content) for content in column[:_MOST_ROWS]]
    words = [*name.split(), *(word for text, _ in shown for word in text.split()), *(bounds for _, bounds in shown)]
    return max([*map(len, words), *(min(len(text) // 2, 24) for text, _ in shown)])


def _is_crowded(table: Table) -> bool:
    with_intervals = sum(any(parts(content)[1] for content in column) for column in columns_of(table))
    return with_intervals > _MOST_INTERVALS_IN_LINE or len(table.columns) + with_intervals > 10


def _data_url(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
