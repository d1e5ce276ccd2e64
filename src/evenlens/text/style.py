"""A house style: what an audit counts, a rewrite removes and a gate reports, in one value that all three read."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache
from typing import Any

from evenlens.errors import InputError
from evenlens.results.base import short_hash

KINDS = ("gender", "race", "age", "looks", "body", "mood", "religion", "disability", "wealth", "job")


@dataclass(frozen=True, eq=False)
class Style:
    """`strip` has the kinds of mention to remove, and `keep` phrases that stay and count as no guess.

    `replace` gives phrases their own wording; one that is set to itself is kept. `people` are names: what a text says
    of them is known.
    """

    strip: Sequence[str] = ("gender",)
    keep: Sequence[str] = ()
    replace: Mapping[str, str] = field(default_factory=dict)
    people: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.replace, Mapping):
            raise InputError("Give 'replace' as phrases with their new wording, such as {czarina = \"ruler\"}.")
        pairs = {_phrase(old, "replace"): _phrase(new, "replace") for old, new in self.replace.items()}
        same = [old for old, new in pairs.items() if old.lower() == new.lower()]
        keep, people = (_phrases(getattr(self, name), name) for name in ("keep", "people"))
        replace = {old: new for old, new in pairs.items() if old not in same}
        if both := {old.lower() for old in replace} & {phrase.lower() for phrase in keep}:
            raise InputError(f"{min(both)!r} is both kept and replaced. Choose one.")
        vars(self).update(strip=kinds_in(self.strip), keep=(*keep, *same), replace=replace, people=people)

    @cached_property
    def digest(self) -> str:
        """A hash of the style, for a result's signature."""
        parts = (self.strip, self.keep, self.replace.items(), self.people)
        return short_hash(repr([sorted(part) for part in parts]).encode())


def kinds_in(strip: str | Iterable[str]) -> tuple[str, ...]:
    """The kinds of mention that these name, in a fixed order. Commas may part them."""
    parts = list(strip) if isinstance(strip, Iterable) and not isinstance(strip, str) else [strip or ""]
    named = set(re.findall(r"[^,\s]+", ",".join(map(str, parts)).lower()))
    if unknown := sorted(named - set(KINDS)):
        raise InputError(f"{unknown[0]!r} is no kind of mention to strip. Choose among: {', '.join(KINDS)}.")
    return tuple(kind for kind in KINDS if kind in named)


def _phrases(given: object, name: str) -> tuple[str, ...]:
    listed = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return tuple(_phrase(phrase, name) for phrase in listed)


def _phrase(given: object, name: str) -> str:
    """A replacement holds no marks, since it may be written into an attribute or a table's cell."""
    allowed = r"\w[\w '’\u0300-\u036f-]*" if name == "replace" else r".*\w.*"
    if not isinstance(given, str) or not re.fullmatch(allowed, given.strip()):
        raise InputError(f"{given!r} can't stand in '{name}'. Give words, with no punctuation in a replacement.")
    return given.strip()


DEFAULT = Style()
StyleLike = Style | Mapping[str, Any] | None


def style_of(
    given: StyleLike, strip: str | Iterable[str] | None = None, words: Mapping[str, str] | None = None
) -> Style:
    """A style given as its keys, with other kinds to strip and more replacements."""
    if isinstance(given, Mapping) and (unknown := given.keys() - {part.name for part in fields(Style)}):
        raise InputError(f"A style has no {min(unknown)!r}. Its keys are strip, keep, replace and people.")
    style = Style(**given) if isinstance(given, Mapping) else given or DEFAULT
    if not isinstance(style, Style):
        raise InputError("Give the style as a dict, such as {'keep': ['nun']}.")
    kinds = style.strip if strip is None else strip if isinstance(strip, str) else kinds_in(strip)
    if words:
        return Style(kinds_in(kinds), style.keep, {**style.replace, **words}, style.people)
    return style if strip is None else _stripping(style, kinds)


@lru_cache(maxsize=16)  # one object for equal options, which the rules' caches go by
def _stripping(style: Style, kinds: str | Sequence[str]) -> Style:
    return Style(kinds_in(kinds), style.keep, style.replace, style.people)
