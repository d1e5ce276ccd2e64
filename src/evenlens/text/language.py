"""What the rest of evenlens needs of a language. Each has a package, such as `en`, that is reached from here alone."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Literal, Protocol

from evenlens.errors import InputError
from evenlens.text.document import Sentence
from evenlens.text.lexicon import Gender, Lexicon

LANGUAGES = ("en", "pt")
Age = Literal["child", "adult"]
Aside = Literal["depicted", "distant", "implied"]


@dataclass(frozen=True)
class Phrase:
    """A noun phrase that speaks of people.

    Tokens `first` to `noun` are the adjectives and the noun. `count` is None for a plural that gives no number.
    A phrase that `repeats` an earlier one, as "the person" does, adds no one to the caption. One that is `aside`
    is never named: a statue or a drawing, someone in the background, or a pronoun that fits no noun. `written` is the
    gender that the captioner gave it, which serves only to tell the caption's people apart.
    """

    first: int
    noun: int
    count: int | None
    age: Age | None
    nameable: bool
    repeats: bool
    aside: Aside | None = None
    written: Gender | None = None


class Naming(Protocol):
    """The grammar that puts perceived gender back into a neutral caption."""

    def find_phrases(self, sentence: Sentence, written: Mapping[int, Gender] = {}) -> list[Phrase]:
        """The phrases that speak of people. `written` holds the tokens that had a gender before it was removed."""

    def name(self, sentence: Sentence, phrase: Phrase, nouns: Counter[str]) -> str | None:
        """Rewrite the phrase as so many of "man", "woman", "boy" and "girl". Returns the words, or None if it can't."""

    def restore_pronouns(
        self,
        sentence: Sentence,
        phrases: Sequence[Phrase],
        genders: Sequence[Gender | None],
        written: Mapping[int, Gender],
    ) -> None: ...


class Language(Protocol):
    """A language's words and grammar. All words are in lower case."""

    name: str  # in English, for messages
    lexicon: Lexicon
    vocabulary: frozenset[str]  # common words, which show that a text is in this language
    people: frozenset[str]  # nouns that can only mean a person
    objects: Mapping[str, str]  # each word or two for a common object, and that object's one name
    naming: Naming | None

    def sentence(self, text: str) -> Sentence: ...

    def gender_words(self, text: str) -> list[tuple[str, Gender]]:
        """Each word of the text that gives a person's gender."""

    def gender_spans(self, text: str) -> list[tuple[int, int]]:
        """Where each of those words starts and ends."""

    def may_be_gendered(self, text: str, lexicon: Lexicon) -> bool:
        """A quick look, which spares most captions the grammar."""

    def neutralize(self, sentence: Sentence, lexicon: Lexicon) -> None:
        """Edit out the gender of people, except in `sentence.protected`, and flag what is unsure."""

    def is_content(self, word: str) -> bool:
        """Whether the word could be a noun, an adjective or a main verb."""

    def term_for(self, word: str, seen: Counter[str]) -> str | None:
        """The form that a word is counted under, given all words seen. None if it says nothing of the scene."""

    def is_activity(self, term: str) -> bool: ...


@cache
def language(code: str) -> Language:
    """The language with this code. It loads on first use."""
    if code not in LANGUAGES:
        raise InputError(f"There are no rules for the language {code!r}. Choose {' or '.join(LANGUAGES)}.")
    found: Language = import_module(f"evenlens.text.{code}.language").LANGUAGE
    return found
