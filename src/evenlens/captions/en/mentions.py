"""Which words of a caption give a person's gender."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from evenlens.captions.en.animals import of_people
from evenlens.captions.en.lexicon import BARE_POSSESSIVES, COMPOUNDS, GENDERED_ADJECTIVES, LEXICON, TITLES
from evenlens.captions.en.names import is_no_one
from evenlens.captions.en.sentence import EnglishSentence
from evenlens.text.document import Sentence
from evenlens.text.en.grammar import words
from evenlens.text.lexicon import Gender, GenderWord, Kind, Lexicon, user_phrase

# People often type these compounds as two words.
_FIRST_HALVES = words("police fire mail fisher camera base cow grand gentle sales weather stunt sports bats handy bat")
_LETTERS = re.compile(r"[a-zé]+")
_HINTS = frozenset((*LEXICON, *BARE_POSSESSIVES, *TITLES, *GENDERED_ADJECTIVES))


def gender_words(text: str) -> list[tuple[str, Gender]]:
    """Each word of the text that gives a person's gender, in lower case."""
    return [(word, gender) for word, gender, _ in _placed(text)]


def gender_spans(text: str) -> list[tuple[int, int]]:
    return [span for _, _, span in _placed(text)]


@lru_cache(maxsize=8)  # an audit asks several things of each text in turn
def _placed(text: str) -> list[tuple[str, Gender, tuple[int, int]]]:
    if not may_be_gendered(text, LEXICON):
        return []
    sentence = EnglishSentence(text)
    found = [(m.first, m.last, m.entry.gender) for m in find_gender_words(sentence, LEXICON)[0]]
    found += [(index, index, TITLES[sentence[index]]) for index in find_titles(sentence)]
    spans = sentence.spans
    return [(sentence[j], gender, (spans[i][0], spans[j][1])) for i, j, gender in sorted(found) if gender]


def find_titles(sentence: Sentence) -> list[int]:
    """Where "Mr." or the like stands before a name."""
    if TITLES.keys().isdisjoint(sentence.words):
        return []
    return [
        index
        for index, word in enumerate(sentence.words)
        if word in TITLES and sentence.written(index).istitle() and index not in sentence.protected
        if sentence.written(index + 1 + (sentence[index + 1] == ".")).istitle()
    ]


def may_be_gendered(text: str, lexicon: Lexicon) -> bool:
    """A quick look, which spares most captions the grammar."""
    return lexicon is not LEXICON or not _HINTS.isdisjoint(_LETTERS.findall(text.lower()))


def find_gender_words(sentence: Sentence, lexicon: Lexicon) -> tuple[list[GenderWord], list[GenderWord]]:
    """The words for people, and animals' pronouns that must become "it". A user's words count wherever unquoted."""
    kept = [
        mention
        for mention in _listed(sentence, lexicon)
        if mention.last not in sentence.quoted
        if mention.entry.kind is Kind.USER or not (mention.last in sentence.protected or is_no_one(sentence, mention))
    ]
    return of_people(sentence, kept)


def _listed(sentence: Sentence, lexicon: Lexicon) -> Iterator[GenderWord]:
    free = 0
    for index, word in enumerate(sentence.words):
        if index < free or (lexicon is LEXICON and word not in _HINTS):
            continue
        mention = None if lexicon is LEXICON else user_phrase(sentence, index, lexicon)
        if mention is None and (entry := lexicon.get(BARE_POSSESSIVES.get(word, word))):
            mention = _longest(sentence, GenderWord(index, index, entry), lexicon, free)
        if mention:
            free = mention.last + 1
            yield mention


def _longest(sentence: Sentence, word: GenderWord, lexicon: Lexicon, free: int) -> GenderWord:
    """The compound that the word is part of, such as "police man" or "flower girl", or else the word."""
    index, entry = word.last, word.entry
    first = index - (2 if sentence.hyphen(index - 1) else 1)
    if entry.kind is Kind.USER or first < free - 1:
        return word
    if (
        sentence[index] in ("maid", "maids")
        and sentence[index + 1] == "of"
        and sentence[index + 2] in ("honor", "honour")
    ):
        return GenderWord(index, index + 2, replace(COMPOUNDS["best man"], gender="woman", many=entry.many))
    whole = COMPOUNDS.get(f"{sentence[first]} {sentence[index]}")
    if sentence[first] == "best" and entry.many:
        return word
    if sentence[first] in _FIRST_HALVES:
        whole = lexicon.get(sentence[first] + sentence[index])
    return GenderWord(first, index, whole) if whole and first >= free else word
