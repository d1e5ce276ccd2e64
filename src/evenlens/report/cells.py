"""Figures as table cells and as words in a sentence."""

import re
from collections.abc import Iterable

from evenlens.report.blocks import Cell, Marked, Number, SignedWord, Table
from evenlens.results.base import Estimate, Interval

POINTS = "points"  # a Number style: a difference of two rates, in percentage points
P_VALUE = "p"  # a Number style: three decimals, and never rounded down to zero
INTERVAL = r"\[[-+\d.%]+, [-+\d.%]+\]"  # finds one in a sentence
# Control characters, line separators, bidirectional overrides, lone surrogates and non-characters.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def plain(text: str) -> str:
    """One line that can neither move a cursor nor reorder its neighbours: such characters are spelled out."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], re.sub(r"[\t\r\n]+", " ", text))


def cell(estimate: Estimate | None, style: str = ".3f") -> Number | None:
    return None if estimate is None else Number(estimate.value, estimate.low, estimate.high, style)


def bare(value: float | None, style: str = ".3f") -> Number | None:
    """A figure with no interval of its own, such as chance."""
    return None if value is None else Number(value, style=style)


def between(value: float | None, interval: Interval | None, style: str = ".3f") -> Number | None:
    return bare(value, style) if value is None or interval is None else Number(value, *interval, style)


def digits(value: float, style: str = ".3f") -> str:
    if style == P_VALUE:
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    if style == POINTS:
        return f"{value * 100:+z.1f}"
    return format(value, style.replace(".", "z.", 1))  # z: no minus sign before a figure that rounds to zero


def parts(content: Cell) -> tuple[str, str]:
    """A cell's text, and its interval's if it has one."""
    match content:
        case None:
            return "", ""
        case Number(value, low, high, style):
            bounds = "" if low is None or high is None else f"[{digits(low, style)}, {digits(high, style)}]"
            return digits(value, style), bounds
        case Marked(pieces):
            return plain("".join(f"«{piece}»" if n % 2 else piece for n, piece in enumerate(pieces))), ""
        case tuple():
            return ", ".join(map(signed_word, content)), ""
        case str():
            return plain(content), ""
        case _:
            return f"{content:,}", ""


def signed_word(word: SignedWord) -> str:
    return f"{'+' if word.good else '-'}{plain(word.text)}"


def said(figure: Estimate | Number, style: str = ".3f") -> str:
    """For a sentence: "0.473 [0.440, 0.510]"."""
    return " ".join(parts(figure if isinstance(figure, Number) else cell(figure, style))).strip()


def p_is(name: str, p: float) -> str:
    """For a sentence: "p = 0.012" or "p < 0.001"."""
    shown = digits(p, P_VALUE)
    return f"{name} < {shown[1:]}" if shown.startswith("<") else f"{name} = {shown}"


def counted(n: int, noun: str, plural: str | None = None) -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def listed(names: Iterable[str]) -> str:
    """Joins as in "a, b and c"."""
    *others, last = list(names) or [""]
    return f"{', '.join(others)} and {last}" if others else last


def columns_of(table: Table) -> list[tuple[Cell, ...]]:
    return list(zip(*table.rows, strict=True))


def is_numeric(column: Iterable[Cell]) -> bool:
    return any(isinstance(content, int | Number) for content in column)
