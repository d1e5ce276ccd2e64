"""What the rest of evenlens needs of a language. Each has a package, such as `en`, that is reached from here."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from importlib import import_module
from typing import Protocol, cast

from evenlens.errors import InputError
from evenlens.text.document import Doc
from evenlens.text.lexicon import Lexicon
from evenlens.text.style import Style

LANGUAGES = ("en", "pt")


class Language(Protocol):
    """The module `language` of a language's package: its words and inflection. All words are in lower case."""

    name: str  # in English, for messages
    lexicon: Lexicon
    vocabulary: frozenset[str]  # common words, which show that a text is in this language
    people: frozenset[str]  # nouns that can only mean a person
    things: frozenset[str]  # nouns that mean none
    objects: Mapping[str, str]  # each word or two for a common object, and that object's one name
    doc: type[Doc]
    ADJECTIVE_ENDING: re.Pattern[str]  # of an unlisted word that is seldom a verb
    AGENT_ENDING: re.Pattern[str]  # of an unlisted noun that may be a person
    ADJECTIVES_FOLLOW: bool

    def is_content(self, word: str) -> bool:
        """Whether the word could be a noun, an adjective or a main verb."""

    def term_for(self, word: str, seen: Counter[str]) -> str | None:
        """The form that a word is counted under, given all words seen. None if it says nothing of the scene."""

    def is_activity(self, term: str) -> bool: ...

    def known_words(self) -> Iterable[tuple[str, str, bool]]:
        """Words that the language has listed for other jobs, each with its tag and whether it is a plural."""

    def forms(self, word: str, tag: str) -> Iterable[tuple[str, bool]]:
        """Each inflection of a listed word, and whether it is a plural."""

    def guess_tag(self, word: str) -> str:
        """The tag of a word that no list has."""

    def plain_noun(self, noun: str, before: list[str], plural: bool, keep_gender: bool) -> str:
        """A noun for this noun's place that says only that it is a person. `before` are its modifiers."""

    def is_plural_verb(self, word: str) -> bool: ...

    def valences(self) -> Mapping[str, float]:
        """How pleasant each word is, from -4 to 4."""


@cache
def language(code: str) -> Language:
    """The language with this code. It loads on first use."""
    if code not in LANGUAGES:
        raise InputError(f"There are no rules for the language {code!r}. Choose {' or '.join(LANGUAGES)}.")
    return cast(Language, import_module(f"evenlens.text.{code}.language"))


@lru_cache(maxsize=8)
def document(text: str, lang: str, style: Style) -> Doc:
    """A text's tokens, for reading alone."""
    return language(lang).doc(text, style)
