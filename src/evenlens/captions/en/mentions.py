"""Which words of a caption give a person's gender."""

import re
from collections.abc import Iterator
from dataclasses import replace

from evenlens.captions.en.animals import of_people
from evenlens.captions.en.no_one import is_no_one
from evenlens.text.document import Doc
from evenlens.text.en import grammar as g
from evenlens.text.lexicon import Gender, GenderWord, Lexicon, Sort
from evenlens.text.names import cast_of

# People often type these compounds as two words.
_FIRST_HALVES = g.words(
    "police fire mail fisher camera base cow grand gentle sales weather stunt sports bats handy bat"
)
_TAG = re.compile(r"\d\+?[a-z]+$|[a-z]+(?:_[a-z]+)+$")
_TAG_CUE = re.compile(r"[_\d]\+?[a-z]")
_LETTERS = re.compile(r"[a-zé]+")
_HINTS = frozenset((*g.LEXICON, *g.BARE_POSSESSIVES, *g.TITLES, *g.GENDERED_ADJECTIVES))


def find_gendered(doc: Doc) -> list[tuple[int, int, Gender | None, bool]]:
    found = [
        (m.first, m.last, m.entry.gender, cast_of(doc).knows(m.last)) for m in find_gender_words(doc, g.LEXICON)[0]
    ]
    found += [(index, index, gender, False) for index, gender in find_tags(doc)]
    titles = (i for i in doc.capitals if doc[i] in g.TITLES and i + 1 + (doc[i + 1] == ".") in doc.capitals)
    return found + [(index, index, g.TITLES[doc[index]], True) for index in titles if index not in doc.protected]


def find_tags(doc: Doc) -> list[tuple[int, Gender | None]]:
    """The gendered tags of a picture for training, such as "1girl" and "mature_male"."""
    if ("," not in doc.text and len(doc) > 1) or not _TAG_CUE.search(doc.text):
        return []
    tags = (
        (i, re.findall("[a-z]+", word)) for i, word in enumerate(doc.words) if not word.isalpha() and _TAG.match(word)
    )
    listed = ((i, g.LEXICON.get(part)) for i, parts in tags for part in parts if i not in doc.protected)
    return [*{i: entry.gender for i, entry in listed if entry and entry.sort in (Sort.PLAIN, Sort.SEX)}.items()]


def may_be_gendered(text: str, lexicon: Lexicon) -> bool:
    """False for a text with no listed word, which needs no parsing."""
    return lexicon is not g.LEXICON or not _HINTS.isdisjoint(_LETTERS.findall(text.lower()))


def find_gender_words(doc: Doc, lexicon: Lexicon) -> tuple[list[GenderWord], list[GenderWord]]:
    """The words for people, and animals' pronouns that must become "it". A user's words count wherever unquoted."""
    kept = [
        mention
        for mention in _listed(doc, lexicon)
        if mention.last not in doc.quoted and mention.last not in doc.kept
        if mention.entry.sort is Sort.USER or not (mention.last in doc.protected or is_no_one(doc, mention))
    ]
    return of_people(doc, kept)


def _listed(doc: Doc, lexicon: Lexicon) -> Iterator[GenderWord]:
    free = 0
    for index, word in [(i, word) for i, word in enumerate(doc.words) if word in lexicon or word in _HINTS]:
        if index >= free and (entry := lexicon.get(g.BARE_POSSESSIVES.get(word, word))):
            mention = _longest(doc, GenderWord(index, index, entry), lexicon, free)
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
