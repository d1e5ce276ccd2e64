"""What a language's caption rules know of gender. They are its package here, such as `en`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import import_module
from typing import Literal, NamedTuple, Protocol, cast

from evenlens.text.document import Doc
from evenlens.text.language import document, language
from evenlens.text.lexicon import Gender, Lexicon
from evenlens.text.markup import Plain
from evenlens.text.style import DEFAULT, Style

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

    def find_phrases(self, doc: Doc, written: Mapping[int, Gender] = {}) -> list[Phrase]:
        """The phrases that speak of people. `written` holds the tokens that had a gender before it was removed."""

    def name(self, doc: Doc, phrase: Phrase, nouns: Counter[str]) -> str | None:
        """Rewrite the phrase as so many of "man", "woman", "boy" and "girl". Returns the words, or None if it can't."""

    def restore_pronouns(
        self, doc: Doc, phrases: Sequence[Phrase], genders: Sequence[Gender | None], written: Mapping[int, Gender]
    ) -> None: ...


class Gendered(NamedTuple):
    """`text[start:end]` gives a person's gender. `word` is the word that does so, in lower case."""

    word: str
    gender: Gender
    start: int
    end: int
    named: bool = False  # whether the text names that person


class GenderRules(Protocol):
    naming: Naming | None

    def may_be_gendered(self, text: str, lexicon: Lexicon) -> bool:
        """False for a text with no listed word, which needs no parsing."""

    def find_gendered(self, doc: Doc) -> list[tuple[int, int, Gender | None, bool]]:
        """The first and last token of each word that gives a gender, that gender, and whether the person is named."""

    def neutralize(self, doc: Doc, lexicon: Lexicon) -> None:
        """Edit out the gender of people, except in `doc.protected`, and flag what is unsure."""

    def mend_plain_nouns(self, doc: Doc) -> None:
        """Turn the stand-ins that `Language.plain_noun` gave into the usual noun, with its agreement."""


@cache
def gender_rules(lang: str) -> GenderRules:
    language(lang)
    return cast(GenderRules, import_module(f"evenlens.captions.{lang}.rules"))


@lru_cache(maxsize=8)  # an audit asks several things of each text in turn
def gender_words(text: str, lang: str = "en", style: Style = DEFAULT) -> Sequence[Gendered]:
    plain, rules = Plain(text), gender_rules(lang)
    if not rules.may_be_gendered(plain.text, language(lang).lexicon):
        return ()
    doc = document(plain.text, lang, style)
    found, spans = sorted(rules.find_gendered(doc), key=lambda word: word[0]), doc.spans
    return [Gendered(doc[j], sex, *plain.span(spans[i][0], spans[j][1]), named) for i, j, sex, named in found if sex]
