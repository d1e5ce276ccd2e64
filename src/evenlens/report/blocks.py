"""A result as a document: what to say, apart from how each format draws it. All strings are plain text."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import singledispatch
from typing import Any

from evenlens.results.base import Result


@dataclass(frozen=True)
class Number:
    """A numeric cell. `style` is a format such as ".3f", "+.2f" or ".1%"; CSV gets the raw figures."""

    value: float
    low: float | None = None
    high: float | None = None
    style: str = ".3f"


@dataclass(frozen=True)
class SignedWord:
    """A good or bad word and how often it occurs: shaded where the format has colour, and always marked + or -."""

    text: str
    good: bool
    frequency: float


@dataclass(frozen=True)
class Marked:
    """A text in pieces, of which every second one is highlighted, or else put in «these marks»."""

    pieces: tuple[str, ...]


Cell = str | int | Number | Marked | tuple[SignedWord, ...] | None


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Command:
    """A sentence, then a command line that is never wrapped, so that it can be copied."""

    lead: str
    line: str


@dataclass(frozen=True)
class Table:
    """A `detail` table is left out of the terminal, and folded in the page."""

    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    note: str = ""
    detail: bool = False


@dataclass(frozen=True)
class Chart:
    """`build` returns a Vega-Lite specification, for HTML alone. `description` says in words what it shows."""

    title: str
    description: str
    build: Callable[[], dict[str, Any]]


@dataclass(frozen=True)
class Box:
    """A labelled rectangle on a picture, in fractions of its width and height."""

    left: float
    top: float
    width: float
    height: float
    label: str


@dataclass(frozen=True)
class Picture:
    """`heat` is a grid of weights from 0 to 1, laid over the whole picture."""

    jpeg: bytes | None
    caption: str
    boxes: tuple[Box, ...] = ()
    heat: tuple[tuple[float, ...], ...] = ()


@dataclass(frozen=True)
class Gallery:
    """Named strips of pictures, side by side where there is room. Drawn in HTML alone."""

    title: str
    strips: tuple[tuple[str, tuple[Picture, ...]], ...]
    large: bool = False


Block = Text | Command | Table | Chart | Gallery


@dataclass(frozen=True)
class Section:
    """A `detail` section is left out of the terminal."""

    title: str
    blocks: tuple[Block, ...]
    detail: bool = False


@dataclass(frozen=True)
class Document:
    """A report: any `opening` sections, the `verdict`, the other sections, and the `limits`.

    Notes, skipped items and the signature are added for all.
    """

    title: str
    verdict: tuple[str, ...]
    sections: tuple[Section, ...]
    limits: tuple[str, ...] = ()
    subtitle: str = ""
    glossary: str = ""  # small print under the verdict, on how to read it
    opening: tuple[Section, ...] = ()


@singledispatch
def page(result: Result) -> Document:
    """Each module of `report.pages` registers the page of one kind of result."""
    raise NotImplementedError(f"no page for {type(result).__name__}")
