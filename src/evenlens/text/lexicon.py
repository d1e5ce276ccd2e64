"""A language's gendered words with their neutral forms, and the words that a user adds."""

import re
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


def object_names(listed: str) -> Iterator[tuple[str, str]]:
    """Each word of a list such as "car, couch:sofa", with its object's first name."""
    for names in (" ".join(entry.split()).split(":") for entry in listed.split(",")):
        yield from ((name, names[0]) for name in names)


def extended(base: Lexicon, words: Mapping[str, str] | None) -> Lexicon:
    """The lexicon with a user's words, each mapped to its neutral form. A word mapped to itself is left alone."""
    if not words:
        return base
    added = {" ".join(Doc(word).words): neutral.strip() for word, neutral in words.items()}
    lexicon = dict(base)
    for word, neutral in added.items():
        if not all(re.fullmatch(r"\w[\w '’-]*", part) for part in (word, neutral)):
            raise InputError(f"Can't add {word!r} as {neutral!r}. Give both as words, with no punctuation.")
        known = lexicon.pop(word, None)
        if Doc(neutral).words != word.split():
            lexicon[word] = Entry(known.gender if known else None, Sort.USER, neutral, neutral)
    for word, neutral in added.items():
        if word in lexicon and (again := [part for part in Doc(neutral).words if part in lexicon]):
            raise InputError(
                f"{word!r} can't become {neutral!r}: {again[0]!r} is itself rewritten. Choose another form."
            )
    return MappingProxyType(lexicon)


def digest(lexicon: Lexicon) -> str:
    """A hash of the words and their neutral forms, for a result's signature."""
    listed = sorted((word, entry.gender or "", entry.neutral) for word, entry in lexicon.items())
    return short_hash(repr(listed).encode())


def user_phrase(doc: Doc, first: int, lexicon: Lexicon) -> GenderWord | None:
    """The user's longest phrase that starts at this token. The lexicon holds it as tokens with spaces between."""
    for last in range(min(first + 6, len(doc) - 1), first, -1):
        if (entry := lexicon.get(" ".join(doc.words[first : last + 1]))) and entry.sort is Sort.USER:
            return GenderWord(first, last, entry)
    return None
