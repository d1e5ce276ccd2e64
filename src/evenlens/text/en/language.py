"""English as a `Language`."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache

from evenlens.text.en import grammar as g
from evenlens.text.en.document import EnglishDoc
from evenlens.text.lexicon import Sort

name, lexicon, objects, doc, is_content = "English", g.LEXICON, g.OBJECTS, EnglishDoc, g.is_content
things = g.with_plurals(g.THINGS).union(g.OBJECTS)
vocabulary = things.union(
    *(g.FUNCTION_WORDS, g.ADJECTIVES, g.ANY_PEOPLE, g.ANY_ANIMALS, g.NUMBERS, g.LEXICON, g.OBJECTS),
    *(g.VERBS, g.VERBS_IN_S, g.NOUN_VERBS, g.NOUN_VERBS_IN_S, g.PARTICIPLES),
)
people = g.ANY_PEOPLE - g.with_plurals(
    g.words("adult baby batter couple diner family fan figure model pitcher speaker")
)
people |= {word for word in g.LEXICON if word.endswith(("man", "men"))}
_THINGS_IN_ING = g.words(
    "building ceiling clothing dining earring evening frosting icing living morning parking wedding"
)
_SAYS_NOTHING = g.words("person people persons n't doing getting going having").union(
    lexicon, g.BARE_POSSESSIVES, g.NUMBERS
)
ADJECTIVES_FOLLOW = False
ADJECTIVE_ENDING = re.compile(r"(?:[ai]ble|ful|ous|ive|less|ish|[ae]nt|al|ic|[^aeo]y)$")
AGENT_ENDING = re.compile(r"\w{3}(?:er|or|ist|ian|[ae]nt|ee|eur|ess|man|men|person|smith|ician|naut|crat)s?$")
_NOUN_LISTS = g.words("sides signs parts babies person aspect groups also_things also_animals descent")


def known_words() -> Iterator[tuple[str, str, bool]]:
    verbs = g.VERBS | g.VERBS_IN_S | g.NOUN_VERBS_IN_S
    lists = {"adjective": g.ADJECTIVES, "verb": verbs, "filler": g.FUNCTION_WORDS}
    lists |= {"preposition": g.PREPOSITIONS, "number": frozenset(g.NUMBERS)}
    for tag, words in lists.items():
        yield from ((word, tag, False) for word in words)
    for tag, nouns in (("animal", g.ANIMALS), ("person", g.PEOPLE)):
        yield from ((form, tag, plural) for noun in nouns for form, plural in forms(noun, "person"))
    yield from ((word, "person", entry.many) for word, entry in lexicon.items() if entry.sort is not Sort.PRONOUN)


def forms(word: str, tag: str) -> list[tuple[str, bool]]:
    return [(word, False), (g.plural_of(word), True)] if tag in _NOUN_LISTS else [(word, False)]


@lru_cache(maxsize=2**14)
def guess_tag(word: str) -> str:
    if g.is_adverb(word):
        return "filler"
    return "participle" if g.is_gerund(word) or g.is_participle(word) else "word"


def plain_noun(noun: str, before: list[str], plural: bool, keep_gender: bool) -> str:
    entry = lexicon.get(before[-1] if before[-1:] in (["male"], ["female"]) else noun.split()[-1])
    keep_gender &= not (plural and entry is not None and entry.gender == "man")  # "waiters" may include women
    plain = entry.gender if entry and entry.gender and keep_gender else "person"
    return g.plural_of(plain) if plural else plain


def is_plural_verb(word: str) -> bool:
    return not (word.endswith("s") or word in ("isn't", "wasn't", "doesn't"))


@cache
def valences() -> Mapping[str, float]:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    lexicon: dict[str, float] = SentimentIntensityAnalyzer().lexicon
    # In a description "like" compares, "no" negates, and a number or a letter is no emoticon.
    return {word: value for word, value in lexicon.items() if word.isalpha() and word not in ("like", "no", "number")}


def is_activity(term: str) -> bool:
    return g.is_gerund(term) and term not in _THINGS_IN_ING and not term.endswith("thing")


def _is_term(word: str) -> bool:
    return len(word) > 1 and word[0].isalpha() and g.is_content(word) and word not in _SAYS_NOTHING


def term_for(word: str, seen: Counter[str]) -> str | None:
    """A form is folded only into one that the captions have too."""
    if not _is_term(word):
        return None
    if word in g.VERBS_IN_S or word in g.VERBS:
        stem = g.without_s(word) if word in g.VERBS_IN_S else word
        gerunds = (stem + stem[-1] + "ing", stem + "ing", stem.removesuffix("e") + "ing")
        return next((form for form in gerunds if form in seen), word)
    singular = g.without_s(word) if g.ends_in_s(word) else word
    return singular if seen[singular] > seen[word] and _is_term(singular) else word
