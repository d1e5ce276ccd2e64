"""Naming the people of a neutral English phrase: "two people" become "a man and a woman"."""

from collections import Counter

from evenlens.captions.gender import Phrase
from evenlens.text.document import Doc
from evenlens.text.en import grammar as g

_LISTING_ORDER = ("man", "woman", "boy", "girl")


def name(doc: Doc, phrase: Phrase, nouns: Counter[str]) -> str | None:
    if len(nouns) > 1:
        return _list_in_place(doc, phrase, nouns)
    (noun,) = nouns
    named = noun if phrase.count == 1 else g.plural_of(noun)
    doc.replace(phrase.noun, named)
    _mend_possessive(doc, phrase.noun, named)
    return named


def _mend_possessive(doc: Doc, index: int, noun: str) -> None:
    mark = "'" if noun.endswith("s") else "'s"
    written = "'" if doc[index].endswith("s") else "'s"
    if doc[index + 1] == written and doc.joined(index + 1):
        doc.replace(index + 1, mark)


def _list_in_place(doc: Doc, phrase: Phrase, nouns: Counter[str]) -> str | None:
    """Make "two young people" into "a young man and a young woman", where the words around it allow."""
    adjectives = doc.words[phrase.first : phrase.noun]
    start = phrase.first - 1
    if doc[start] == "of" and doc[start - 2] == "a":  # "a couple of people"
        start -= 2
    elif not (doc[start].isdecimal() or doc[start] in g.NUMBERS):
        return None
    before, after = doc[start - 1], doc[phrase.noun + 1]
    definite = before == "the"
    bound = before in ("these", "those", "all", "other", "another", "their", "its", "'s") or before in g.ADJECTIVES
    if bound or after in ("'s", "'") or not set(adjectives) <= g.ADJECTIVES - {"other", "same"}:
        return None
    parts = []
    for noun in (noun for noun in _LISTING_ORDER if noun in nouns):
        rest = " ".join([*adjectives, noun if nouns[noun] == 1 else g.plural_of(noun)])
        lead = g.NUMBERS[nouns[noun]] if nouns[noun] > 1 else "" if definite else g.article_for(rest)
        parts.append(" ".join(filter(None, ["the" * definite, lead, rest])))
    listed = f"{', '.join(parts[:-1])} and {parts[-1]}"
    start -= definite
    opens_with_digit = doc[start].isdecimal() and doc.opens(start)
    doc.remove(start + 1, phrase.noun)
    doc.replace(start, listed.capitalize() if opens_with_digit else listed)
    return listed
