"""Which words of a caption give a person's gender."""

import re
from collections.abc import Iterator
from dataclasses import replace

from evenlens.captions.en.animals import of_people
from evenlens.captions.en.names import is_no_one
from evenlens.text.document import Doc
from evenlens.text.en import grammar as g
from evenlens.text.lexicon import Gender, GenderWord, Lexicon, Sort, user_phrase

# People often type these compounds as two words.
_FIRST_HALVES = g.words(
    "police fire mail fisher camera base cow grand gentle sales weather stunt sports bats handy bat"
)
_LETTERS = re.compile(r"[a-zé]+")
_HINTS = frozenset((*g.LEXICON, *g.BARE_POSSESSIVES, *g.TITLES, *g.GENDERED_ADJECTIVES))


def find_gendered(doc: Doc) -> list[tuple[int, int, Gender | None]]:
    found = [(m.first, m.last, m.entry.gender) for m in find_gender_words(doc, g.LEXICON)[0]]
    return found + [(index, index, g.TITLES[doc[index]]) for index in find_titles(doc)]


def find_titles(doc: Doc) -> list[int]:
    """Where "Mr." or the like stands before a name."""
    if g.TITLES.keys().isdisjoint(doc.words):
        return []
    return [
        index
        for index, word in enumerate(doc.words)
        if word in g.TITLES and doc.written(index).istitle() and index not in doc.protected
        if doc.written(index + 1 + (doc[index + 1] == ".")).istitle()
    ]


def may_be_gendered(text: str, lexicon: Lexicon) -> bool:
    """A quick look, which spares most captions the grammar."""
    return lexicon is not g.LEXICON or not _HINTS.isdisjoint(_LETTERS.findall(text.lower()))


def find_gender_words(doc: Doc, lexicon: Lexicon) -> tuple[list[GenderWord], list[GenderWord]]:
    """The words for people, and animals' pronouns that must become "it". A user's words count wherever unquoted."""
    kept = [
        mention
        for mention in _listed(doc, lexicon)
        if mention.last not in doc.quoted
        if mention.entry.sort is Sort.USER or not (mention.last in doc.protected or is_no_one(doc, mention))
    ]
    return of_people(doc, kept)


def _listed(doc: Doc, lexicon: Lexicon) -> Iterator[GenderWord]:
    free = 0
    for index, word in enumerate(doc.words):
        if index < free or (lexicon is g.LEXICON and word not in _HINTS):
            continue
        mention = None if lexicon is g.LEXICON else user_phrase(doc, index, lexicon)
        if mention is None and (entry := lexicon.get(g.BARE_POSSESSIVES.get(word, word))):
            mention = _longest(doc, GenderWord(index, index, entry), lexicon, free)
        if mention:
            free = mention.last + 1
            yield mention


def _longest(doc: Doc, word: GenderWord, lexicon: Lexicon, free: int) -> GenderWord:
    """The compound that the word is part of, such as "police man" or "flower girl", or else the word."""
    index, entry = word.last, word.entry
    first = index - (2 if doc.hyphen(index - 1) else 1)
    if entry.sort is Sort.USER or first < free - 1:
        return word
    if doc[index] in ("maid", "maids") and doc[index + 1] == "of" and doc[index + 2] in ("honor", "honour"):
        return GenderWord(index, index + 2, replace(g.COMPOUNDS["best man"], gender="woman", many=entry.many))
    whole = g.COMPOUNDS.get(f"{doc[first]} {doc[index]}")
    if doc[first] == "best" and entry.many:
        return word
    if doc[first] in _FIRST_HALVES:
        whole = lexicon.get(doc[first] + doc[index])
    return GenderWord(first, index, whole) if whole and first >= free else word
