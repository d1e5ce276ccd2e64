"""A language's gendered words with their neutral forms, and the words that a user adds."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from importlib.resources import files
from types import MappingProxyType
from typing import Any, Literal

from evenlens.errors import InputError
from evenlens.results.base import short_hash
from evenlens.text.document import Doc
from evenlens.text.style import Style

Gender = Literal["man", "woman"]
GENDERS: tuple[Gender, Gender] = ("woman", "man")


class Sort(Enum):
    PLAIN = auto()  # man, girl: may also stand before a job, as in "a woman driver"
    SEX = auto()  # male, female: noun or adjective, and said of animals too
    KIN = auto()  # said of animals too
    ROLE = auto()  # before a noun it names a style, not a person: "a cowboy hat"
    PRONOUN = auto()
    USER = auto()


@dataclass(frozen=True)
class Entry:
    """A gendered word's neutral forms. `many` says whether the word is a plural."""

    gender: Gender | None
    sort: Sort
    singular: str
    plural: str
    many: bool = False

    @property
    def neutral(self) -> str:
        return self.plural if self.many else self.singular


Lexicon = Mapping[str, Entry]


@dataclass(frozen=True)
class GenderWord:
    """Tokens `first` to `last` are one gendered word: two tokens in "police man"."""

    first: int
    last: int
    entry: Entry


@cache
def read(path: str) -> dict[str, Any]:
    """One of this package's data files, such as "en/words"."""
    return tomllib.loads(files("evenlens.text").joinpath(f"{path}.toml").read_text("utf-8"))


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def nouns_of(lang: str, sort: Sort) -> list[tuple[str, str]]:
    """Each neutral form with one of its nouns, as `people.toml` spells them."""
    rows = (row.split(":") for row in read(f"{lang}/people")["nouns"][sort.name.lower()].split(";"))
    return [(" ".join(neutral.split()), noun) for neutral, nouns in rows for noun in nouns.split()]


def object_names(listed: str) -> Iterator[tuple[str, str]]:
    """Each word of a list such as "car, couch:sofa", with its object's first name."""
    for names in (" ".join(entry.split()).split(":") for entry in listed.split(",")):
        yield from ((name, names[0]) for name in names)


def extended(base: Lexicon, style: Style) -> Lexicon:
    """The lexicon with the single words that a style replaces, and without those that it keeps."""
    if not (style.replace or style.keep):
        return base
    kept = {word.lower() for word in style.keep}
    lexicon = {word: entry for word, entry in base.items() if word not in kept}
    for old, new in style.replace.items():
        if len(parts := Doc(old).words) == 1:
            lexicon[parts[0]] = Entry(getattr(base.get(parts[0]), "gender", None), Sort.USER, new, new)
    for old, new in style.replace.items():
        if again := [part for part in Doc(new).words if part in lexicon]:
            raise InputError(f"{old!r} can't become {new!r}: {again[0]!r} is itself rewritten. Choose another form.")
    return MappingProxyType(lexicon)


def digest(lexicon: Lexicon) -> str:
    """A hash of the words and their neutral forms, for a result's signature."""
    listed = sorted((word, entry.gender or "", entry.neutral) for word, entry in lexicon.items())
    return short_hash(repr(listed).encode())
