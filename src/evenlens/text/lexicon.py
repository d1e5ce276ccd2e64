"""A language's gendered words with their neutral forms, and the words that a user adds."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from types import MappingProxyType
from typing import Literal

from evenlens.errors import InputError
from evenlens.results.base import short_hash
from evenlens.text.document import Sentence

Gender = Literal["man", "woman"]
GENDERS: tuple[Gender, Gender] = ("woman", "man")


class Kind(Enum):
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
    kind: Kind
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


def extended(base: Lexicon, words: Mapping[str, str] | None) -> Lexicon:
    """The lexicon with a user's words, each mapped to its neutral form. A word mapped to itself is left alone."""
    if not words:
        return base
    added = {" ".join(Sentence(word).words): neutral.strip() for word, neutral in words.items()}
    lexicon = dict(base)
    for word, neutral in added.items():
        if not all(re.fullmatch(r"\w[\w '’-]*", part) for part in (word, neutral)):
            raise InputError(f"Can't add {word!r} as {neutral!r}. Give both as words, with no punctuation.")
        known = lexicon.pop(word, None)
        if Sentence(neutral).words != word.split():
            lexicon[word] = Entry(known.gender if known else None, Kind.USER, neutral, neutral)
    for word, neutral in added.items():
        if word in lexicon and (again := [part for part in Sentence(neutral).words if part in lexicon]):
            raise InputError(
                f"{word!r} can't become {neutral!r}: {again[0]!r} is itself rewritten. Choose another form."
            )
    return MappingProxyType(lexicon)


def digest(lexicon: Lexicon) -> str:
    """A hash of the words and their neutral forms, for a result's signature."""
    listed = sorted((word, entry.gender or "", entry.neutral) for word, entry in lexicon.items())
    return short_hash(repr(listed).encode())


def user_phrase(sentence: Sentence, first: int, lexicon: Lexicon) -> GenderWord | None:
    """The user's longest phrase that starts at this token. The lexicon holds it as tokens with spaces between."""
    for last in range(min(first + 6, len(sentence) - 1), first, -1):
        if (entry := lexicon.get(" ".join(sentence.words[first : last + 1]))) and entry.kind is Kind.USER:
            return GenderWord(first, last, entry)
    return None
