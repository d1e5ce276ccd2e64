"""Naming the people of a neutral English phrase: "two people" become "a man and a woman"."""

from collections import Counter

from evenlens.text.document import Sentence
from evenlens.text.en.grammar import ADJECTIVES, NUMBERS, article_for, plural_of
from evenlens.text.language import Phrase

_LISTING_ORDER = ("man", "woman", "boy", "girl")


def name(sentence: Sentence, phrase: Phrase, nouns: Counter[str]) -> str | None:
    if len(nouns) > 1:
        return _list_in_place(sentence, phrase, nouns)
    (noun,) = nouns
    named = noun if phrase.count == 1 else plural_of(noun)
    sentence.replace(phrase.noun, named)
    _mend_possessive(sentence, phrase.noun, named)
    return named


def _mend_possessive(sentence: Sentence, index: int, noun: str) -> None:
    mark = "'" if noun.endswith("s") else "'s"
    written = "'" if sentence[index].endswith("s") else "'s"
    if sentence[index + 1] == written and sentence.joined(index + 1):
        sentence.replace(index + 1, mark)


def _list_in_place(sentence: Sentence, phrase: Phrase, nouns: Counter[str]) -> str | None:
    """Make "two young people" into "a young man and a young woman", where the words around it allow."""
    adjectives = sentence.words[phrase.first : phrase.noun]
    start = phrase.first - 1
    if sentence[start] == "of" and sentence[start - 2] == "a":  # "a couple of people"
        start -= 2
    elif not (sentence[start].isdecimal() or sentence[start] in NUMBERS):
        return None
    before, after = sentence[start - 1], sentence[phrase.noun + 1]
    definite = before == "the"
    bound = before in ("these", "those", "all", "other", "another", "their", "its", "'s") or before in ADJECTIVES
    if bound or after in ("'s", "'") or not set(adjectives) <= ADJECTIVES - {"other", "same"}:
        return None
    parts = []
    for noun in (noun for noun in _LISTING_ORDER if noun in nouns):
        rest = " ".join([*adjectives, noun if nouns[noun] == 1 else plural_of(noun)])
        lead = NUMBERS[nouns[noun]] if nouns[noun] > 1 else "" if definite else article_for(rest)
        parts.append(" ".join(filter(None, ["the" * definite, lead, rest])))
    listed = f"{', '.join(parts[:-1])} and {parts[-1]}"
    start -= definite
    opens_with_digit = sentence[start].isdecimal() and sentence.opens(start)
    sentence.remove(start + 1, phrase.noun)
    sentence.replace(start, listed.capitalize() if opens_with_digit else listed)
    return listed
