"""Which words of a Portuguese caption give a person's gender."""

import re
from functools import lru_cache
from unicodedata import normalize

from evenlens.captions.pt.parsing.choices import is_named, is_person
from evenlens.captions.pt.parsing.links import Reading
from evenlens.captions.pt.parsing.phrases import Phrase
from evenlens.text.document import Doc
from evenlens.text.lexicon import Gender, Lexicon
from evenlens.text.pt import grammar as g
from evenlens.text.pt.document import PortugueseDoc
from evenlens.text.pt.people import LEXICON, QUALIFIERS, SEX_ADJECTIVES, TITLES, is_common

_LETTERS = re.compile(r"[^\W\d_]+")
_NEUTRAL = re.compile(rf"(?=[pc])\b(?:pessoa|criança)s?(?: (?:{'|'.join(sorted(QUALIFIERS))}|\w+istas?)\b)*")
_JOB = re.compile(r"\w{3,}(?:(?:eir[oa]|[dt]ora|[aá]ri[oa]|[oó]log[oa])s?|[dt]or(?:es)?)")
_HINTS = frozenset((*SEX_ADJECTIVES, *TITLES, "recém", "salva"))
_FEMININE_PRONOUNS = frozenset(filter(g.is_feminine, g.PRONOUNS))
# Adjectives that may be all that gives a gender, as in "Está cansado."
_OF_MEN, _OF_WOMEN = ({word for word in g.ANIMATE | g.LOOKS if g.is_feminine(word) is sex} for sex in (False, True))
_SHOWS_SEX = g.BODY | g.with_plurals(g.words("sexo gênero género feição rosto vulto"))


def may_be_gendered(text: str, lexicon: Lexicon) -> bool:
    text, neutral = _NEUTRAL.subn("", normalize("NFC", text.lower()))
    found = set(_LETTERS.findall(text)) - (_FEMININE_PRONOUNS if neutral else frozenset())
    if lexicon is not LEXICON and any(word.split()[0] in found for word in lexicon.keys() - LEXICON.keys()):
        return True
    if not (lexicon.keys().isdisjoint(found) and _HINTS.isdisjoint(found)) or (
        "ista" in text and any(map(is_common, found))
    ):
        return True
    if not (_OF_MEN.isdisjoint(found) and (neutral or _OF_WOMEN.isdisjoint(found))):
        return True
    return any(map(may_be_a_job, found)) or (not neutral and not g.HUMAN_VERBS.isdisjoint(found))


@lru_cache(maxsize=2**14)
def may_be_a_job(word: str) -> bool:
    """Whether an unlisted word ends as nouns for people do."""
    return bool(_JOB.fullmatch(word)) and not (word in g.NOUNS or word in g.FUNCTION_WORDS or word in g.ADJECTIVES)


def find_gendered(doc: Doc) -> list[tuple[int, int, Gender | None, bool]]:
    assert isinstance(doc, PortugueseDoc)
    reading = Reading(doc, LEXICON)
    found: dict[int, tuple[int, Gender | None, bool]] = {i: (i, TITLES[doc[i]], True) for i in _titles(doc)}
    for index, phrase in sex_adjectives(doc, reading).items():
        found[index] = index, "woman" if doc[index][0] == "f" else "man", is_named(phrase)
    for phrase in reading.phrases:
        if phrase.head and phrase.head.index not in doc.protected:
            found.setdefault(phrase.head.index, (phrase.head.last, _gender_of(phrase), is_named(phrase)))
        if (noun := phrase.apposition) and phrase.being == "person" and noun.text in LEXICON:
            gender = None if phrase.gender or noun.index in doc.protected else LEXICON[noun.text].gender
            found.setdefault(noun.index, (noun.last, gender, is_named(phrase)))
    return [(first, *rest) for first, rest in found.items()]


def _gender_of(phrase: Phrase) -> Gender | None:
    if phrase.text not in g.PRONOUNS:
        return phrase.gender
    if is_orphan(phrase) or (
        is_person(phrase)
        and (is_named(phrase) or phrase.referent.gender or phrase.feminine != phrase.referent.feminine)
    ):
        return LEXICON[phrase.text].gender
    return None


def is_orphan(phrase: Phrase) -> bool:
    """Whether this is a pronoun for someone whom no noun has spoken of, as in "Ele sorri."."""
    unknown = phrase.text in g.PRONOUNS and phrase.antecedent is None and phrase.being == "person"
    return unknown and LEXICON[phrase.text].gender is not None


def _titles(doc: PortugueseDoc) -> list[int]:
    """Where "Sr." or the like stands before a name."""
    return [
        index
        for index, word in enumerate(doc.words)
        if word in TITLES and doc[index - 1] not in ("nossa", "nosso") and index not in doc.quoted
        if doc.is_name(index + 1) or (doc[index + 1] == "." and len(word) <= 3 and word != "dom")
    ]


def sex_adjectives(doc: PortugueseDoc, reading: Reading) -> dict[int, Phrase]:
    """Each "masculino" or "feminino" that is said of a person or their body, and the phrase that it describes."""
    if SEX_ADJECTIVES.isdisjoint(doc.words):
        return {}
    animals = {phrase.being for phrase in reading.phrases} - {"thing"} == {"animal"}
    return {
        word.index: phrase
        for phrase in reading.phrases
        for word in phrase.adjectives
        if word.text in SEX_ADJECTIVES and word.index not in doc.protected and not animals
        if is_person(phrase) or phrase.text in _SHOWS_SEX
    }
