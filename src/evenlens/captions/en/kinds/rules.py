"""English inflection and word classes, as `evenlens.text.vocabulary.Rules`."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache

from evenlens.captions.en.lexicon import LEXICON
from evenlens.text.en import grammar
from evenlens.text.lexicon import Kind

ADJECTIVES_FOLLOW = False
ADJECTIVE_ENDING = re.compile(r"(?:[ai]ble|ful|ous|ive|less|ish|[ae]nt|al|ic|[^aeo]y)$")
_NOUN_LISTS = ("person", "aspect", "groups", "also_things", "also_animals", "descent")
_ARTICLE = re.compile(r"\b(an?)([\s*_]+)$", re.IGNORECASE)


def known_words() -> Iterator[tuple[str, str, bool]]:
    verbs = grammar.VERBS | grammar.VERBS_IN_S | grammar.NOUN_VERBS_IN_S
    lists = {"adjective": grammar.ADJECTIVES, "verb": verbs, "filler": grammar.FUNCTION_WORDS}
    lists |= {"preposition": grammar.PREPOSITIONS, "number": frozenset(grammar.NUMBERS)}
    for tag, words in lists.items():
        yield from ((word, tag, False) for word in words)
    for tag, nouns in (("animal", grammar.ANIMALS), ("person", grammar.PEOPLE)):
        yield from ((form, tag, plural) for noun in nouns for form, plural in forms(noun, "person"))
    yield from ((word, "person", entry.many) for word, entry in LEXICON.items() if entry.kind is not Kind.PRONOUN)


def forms(word: str, tag: str) -> list[tuple[str, bool]]:
    return [(word, False), (grammar.plural_of(word), True)] if tag in _NOUN_LISTS else [(word, False)]


@lru_cache(maxsize=2**14)
def guess_tag(word: str) -> str:
    if grammar.is_adverb(word):
        return "filler"
    return "participle" if grammar.is_gerund(word) or grammar.is_participle(word) else "word"


def plain_noun(noun: str, before: list[str], plural: bool, keep_gender: bool) -> str:
    entry = LEXICON.get(before[-1] if before[-1:] in (["male"], ["female"]) else noun.split()[-1])
    keep_gender &= not (plural and entry is not None and entry.gender == "man")  # "waiters" may include women
    plain = entry.gender if entry and entry.gender and keep_gender else "person"
    return grammar.plural_of(plain) if plural else plain


def is_plural_verb(word: str) -> bool:
    return not (word.endswith("s") or word in ("isn't", "wasn't", "doesn't"))


def mend(left: str, right: str) -> str:
    found, word = _ARTICLE.search(left[-12:]), re.search(r"\w+", right[:40])
    if not (found and word):
        return left
    article = found[1][0] + grammar.article_for(word[0].lower() if right.isupper() else word[0])[1:]
    return left[: -len(found[0])] + (article.upper() if right.isupper() else article) + found[2]


@cache
def valences() -> Mapping[str, float]:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    lexicon: dict[str, float] = SentimentIntensityAnalyzer().lexicon
    # In a description "like" compares, "no" negates, and a number or a letter is no emoticon.
    return {word: value for word, value in lexicon.items() if word.isalpha() and word not in ("like", "no", "number")}
