"""Which words of a Portuguese text give a person's gender, one pass of rewriting, and what to flag."""

import re
from functools import lru_cache
from unicodedata import normalize

from evenlens.captions.pt.parsing import tags
from evenlens.captions.pt.parsing.choices import is_named, is_person
from evenlens.captions.pt.parsing.links import DEFINITE, Reading
from evenlens.captions.pt.parsing.phrases import Phrase
from evenlens.captions.pt.rewriting import nouns
from evenlens.captions.pt.rewriting.hedges import find_hedges
from evenlens.captions.pt.rewriting.nouns import Neutrals, agree, merge_pairs, new_gender, tell_apart
from evenlens.text.document import Doc
from evenlens.text.lexicon import Gender, Lexicon, Sort
from evenlens.text.names import cast_of
from evenlens.text.pt import grammar as g
from evenlens.text.pt.document import PortugueseDoc
from evenlens.text.pt.people import FEMININE_PEOPLE, IF_ACTING, LEXICON, QUALIFIERS, SEX_ADJECTIVES, TITLES, is_common

_LETTERS = re.compile(r"[^\W\d_]+")
_NEUTRAL = re.compile(rf"(?=[pc])\b(?:pessoa|criança)s?(?: (?:{'|'.join(sorted(QUALIFIERS))}|\w+istas?)\b)*")
_JOB = re.compile(r"\w{3,}(?:(?:eir[oa]|[dt]ora|[aá]ri[oa]|[oó]log[oa])s?|[dt]or(?:es)?)")
_HINTS = frozenset((*SEX_ADJECTIVES, *TITLES, "recém", "salva"))
_FEMININE_PRONOUNS = frozenset(filter(g.is_feminine, g.PRONOUNS))
# Adjectives that may be all that gives a gender, as in "Está cansado."
_OF_MEN, _OF_WOMEN = ({word for word in g.ANIMATE | g.LOOKS if g.is_feminine(word) is sex} for sex in (False, True))
_SHOWS_SEX = g.BODY | g.with_plurals(g.words("sexo gênero género feição rosto vulto"))
naming = None
_ALREADY = {"pessoa": "mulher", "pessoas": "mulheres", "criança": "menina", "crianças": "meninas"}
_FOR_PRONOUN = {"e": "a", "d": "da", "n": "na"}
_UNLISTED = "may give a person's gender, but has no known neutral form"
_LONG_SIGN = 6  # words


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
    told = is_named(phrase) or phrase.referent.gender or phrase.feminine != phrase.referent.feminine
    if is_orphan(phrase) or (is_person(phrase) and told):
        return LEXICON[phrase.text].gender
    return None


def is_orphan(phrase: Phrase) -> bool:
    """Whether this is a pronoun for someone whom no noun has spoken of, as in "Ele sorri."."""
    unknown = phrase.text in g.PRONOUNS and phrase.antecedent is None and phrase.being == "person"
    return unknown and LEXICON[phrase.text].gender is not None


def _titles(doc: PortugueseDoc) -> list[int]:
    """Where "Sr." or the like stands before a name."""
    titles = (i for i, word in enumerate(doc.words) if word in TITLES and doc[i - 1] not in ("nossa", "nosso"))
    named = (i for i in titles if doc.is_name(i + 1) or (doc[i + 1] == "." and len(doc[i]) <= 3 and doc[i] != "dom"))
    return [index for index in named if index not in doc.quoted]


def sex_adjectives(doc: PortugueseDoc, reading: Reading) -> dict[int, Phrase]:
    """Each "masculino" or "feminino" that is said of a person or their body, and the phrase that it describes."""
    if SEX_ADJECTIVES.isdisjoint(doc.words):
        return {}
    animals = {phrase.being for phrase in reading.phrases} - {"thing"} == {"animal"}
    people = (phrase for phrase in reading.phrases if not animals and (is_person(phrase) or phrase.text in _SHOWS_SEX))
    said = ((word, phrase) for phrase in people for word in phrase.adjectives if word.text in SEX_ADJECTIVES)
    return {word.index: phrase for word, phrase in said if word.index not in doc.protected}


def neutralize(doc: Doc, lexicon: Lexicon) -> None:
    assert isinstance(doc, PortugueseDoc)
    if _drop_hedges(doc, lexicon):
        return  # the next pass reads what is left
    reading = Reading(doc, lexicon)
    neutrals = {p: nouns.neutral_of(doc, p, p.entry) for p in reading.phrases if p.entry and not is_named(p)}
    for phrase in reading.phrases:
        if is_orphan(phrase) and not phrase.named and phrase.text in lexicon and phrase.index not in doc.protected:
            neutrals[phrase] = "pessoas" if phrase.plural else "pessoa"
    for phrase in filter(is_person, reading.phrases):
        agree(doc, phrase, new_gender(phrase, neutrals))
    flag_doubts(doc, reading, neutrals)
    for phrase in reading.phrases if cast_of(doc).doubts else ():
        if (doubt := cast_of(doc).doubts.get(phrase.last)) and (phrase.named or phrase.entry):
            doc.flag(phrase.last, doubt)
    for phrase in reading.phrases if neutrals else ():  # those with no gender are counted and told apart with the rest
        if phrase.text in _ALREADY and not (phrase.entry or is_named(phrase) or phrase.last in doc.protected):
            phrase.entry, neutrals[phrase] = LEXICON[_ALREADY[phrase.text]], phrase.text
    merged = merge_pairs(doc, reading, neutrals)
    for phrase in reading.phrases:
        if phrase.being == "person" and not is_named(phrase):
            nouns.put_apposition(doc, phrase)
        if phrase in neutrals and phrase not in merged:
            _put(doc, phrase, neutrals[phrase])
    tell_apart(doc, reading, neutrals, merged)
    _drop_sex_adjectives(doc, reading)


def mend_plain_nouns(doc: Doc) -> None:
    assert isinstance(doc, PortugueseDoc)
    phrases = Reading(doc, LEXICON).phrases
    neutrals = {p: "pessoa" + "s" * p.plural for p in phrases if p.text.startswith("indivíduo") and not is_named(p)}
    for phrase in filter(is_person, phrases):
        agree(doc, phrase, new_gender(phrase, neutrals))
        if phrase in neutrals:
            nouns.put_noun(doc, phrase, neutrals[phrase])


def _drop_hedges(doc: PortugueseDoc, lexicon: Lexicon) -> bool:
    """Whether there was any. What agreed with "um homem" in "uma pessoa, talvez um homem," is left with "pessoa"."""
    hedges = [tokens for tokens in find_hedges(doc) if not any(map(cast_of(doc).knows, tokens))]
    if hedges and not FEMININE_PEOPLE.isdisjoint(doc.words[: hedges[0].start]):
        phrases = Reading(doc, lexicon).phrases
        neutrals = {p: "pessoa" for p in phrases if p.entry and any(p.last in tokens for tokens in hedges)}
        for phrase in phrases if neutrals else ():
            agree(doc, phrase, new_gender(phrase, neutrals))
    for tokens in hedges:
        doc.remove(tokens[0], tokens[-1])
    return bool(hedges)


def _put(doc: Doc, phrase: Phrase, neutral: str) -> None:
    if not phrase.entry:
        article = _FOR_PRONOUN[phrase.text[0]] + "s" * phrase.plural
        if phrase.preposition == "a":
            doc.remove(phrase.index - 1)
            article = "à" + article[1:]
        doc.replace(phrase.index, f"{article} {neutral}")
        return
    if phrase.text != neutral:
        nouns.put_noun(doc, phrase, neutral)
    if phrase.entry.sort is Sort.KIN and (neutral.startswith("pessoa") or "família" in neutral):
        _drop_possessive(doc, phrase)
    if phrase.entry.sort is Sort.KIN and "família" in neutral:
        doc.flag(phrase.last, "has no neutral form, so the tie between these people is vaguer")
    elif phrase.entry.sort is Sort.USER and g.is_feminine(neutral.split()[0].lower()) is None:
        doc.flag(phrase.last, f"becomes “{neutral}”, which is taken to be masculine")


def _drop_possessive(doc: Doc, phrase: Phrase) -> None:
    """ "Sua pessoa" would mean "themself"."""
    for place, word in enumerate(phrase.before):
        if word.text in g.POSSESSIVES:
            doc.replace(word.index, "uma") if not (place or phrase.plural) else doc.remove(word.index)


def _drop_sex_adjectives(doc: PortugueseDoc, reading: Reading) -> None:
    found = sex_adjectives(doc, reading)
    for index, phrase in ((index, phrase) for index, phrase in found.items() if not is_named(phrase)):
        first = index - (doc[index - 1] == "e" or g.is_adverb(doc[index - 1]))
        if doc[first - 1] in g.COPULAS or phrase.text in ("sexo", "gênero", "género", "aparência", "traços"):
            doc.flag(index, "gives a gender, but can't be taken out of its sentence")
        else:
            doc.remove(first, index + (doc[index + 1] == "e" and index == phrase.last + 1 and first == index))
    sorts = {
        word.index for phrase in reading.phrases if phrase.is_noun for word in phrase.adjectives
    }  # "tênis masculino"
    for index, word in enumerate(doc.words):
        if word in SEX_ADJECTIVES and index not in found and index not in sorts and index not in doc.protected:
            doc.flag(index, "may give a gender, but is kept")


def flag_doubts(doc: PortugueseDoc, reading: Reading, neutrals: Neutrals) -> None:
    for item, chosen, rival in reading.doubts:
        changes = [new_gender(phrase, neutrals) not in (None, phrase.feminine) for phrase in (chosen, rival)]
        if changes[0] != changes[1] and (isinstance(item, Phrase) or g.is_feminine(item.text) is not None):
            ends = ((phrase.referent.index, phrase.referent.last) for phrase in (chosen, rival))
            names = (doc.text[doc.spans[first][0] : doc.spans[last][1]] for first, last in ends)
            doc.flag(item.index, "is taken to speak of “{}”, but may speak of “{}”".format(*names), item.last)
    for phrase in (phrase for phrase in reading.phrases if phrase.text in g.PRONOUNS and phrase.feminine is False):
        fitting = any(p.fits(False, phrase.plural) and p.index < phrase.index for p in neutrals)
        placed = phrase.preposition and doc[phrase.index - 1] not in ("dentro", "metade")
        if fitting and placed and phrase.referent.being == "thing":
            doc.flag(phrase.last, "is taken to speak of a thing, but may be a person's")
    first_named = next((p.index for p in reading.phrases if p.named), len(doc.words))
    for phrase in (p for p in neutrals if p.entry and p.entry.sort is Sort.ROLE):
        if phrase.index > first_named and doc[phrase.index] in DEFINITE and not phrase.antecedent:
            doc.flag(phrase.last, "may be someone whom the text names")
        elif " ".join(doc.words[phrase.last + 1 : phrase.last + 4]).startswith(("( a )", "( as )", "de casa")):
            doc.flag(phrase.last, "may not fit the words after it")
    for sign in doc.signs:
        unmarked = doc.written(sign[0]).islower() or len(sign) > _LONG_SIGN
        if unmarked and any(doc[index] in LEXICON for index in sign):
            doc.flag(sign[0], "is taken for words in the picture, and kept", sign[-1])
    owned = {word for phrase in reading.phrases for word in phrase.adjectives}
    # A feminine adjective with no noun of its own agrees with "pessoa" or "criança", where there is one.
    feminine = bool(neutrals) or not FEMININE_PEOPLE.isdisjoint(doc.words)
    for place, item in enumerate(reading.items):
        if isinstance(item, Phrase):
            reason = _about(item, reading, place)
        else:
            stray = (item.text in g.ANIMATE or item.text in g.LOOKS) and item not in owned
            stray &= item.text in g.ANIMATE or not isinstance(reading.at(place - 1, -1), Phrase)
            shows = stray and g.is_feminine(item.text) not in (None, feminine or None)
            reason = "may give a person's gender, but is kept" if shows else None
        if reason and item.last not in doc.protected:
            doc.flag(item.index, reason, item.last)


def _about(phrase: Phrase, reading: Reading, place: int) -> str | None:
    word = phrase.text
    if is_named(phrase) and not may_be_a_job(word):
        return None
    if phrase.entry:
        said = phrase.entry.singular == "pessoa" and reading.at(place - 1, -1).text in g.COPULAS
        guess = said and not phrase.preposition and reading.at(place + 1).tag is not tags.ADJECTIVE
        return "may be a guess at gender, so its sentence may now say little" if guess else None
    if word == "ele" and phrase.referent.text == "casal":
        return "may speak of a person, but is kept"
    if word.startswith(("ex-", "vice-", "primeiro-", "primeira-")) and word.rpartition("-")[2] in LEXICON:
        return _UNLISTED
    if phrase.being == "person" and not phrase.named:
        return None
    if word in ("ele", "eles", "dele", "deles") and not phrase.antecedent:
        return "may speak of a person, but is kept"
    if "-" in word and any(part in LEXICON and LEXICON[part].sort is Sort.PLAIN for part in word.split("-")):
        return _UNLISTED
    if phrase.preposition and not phrase.before:
        return None
    if not (may_be_a_job(word) or word in IF_ACTING):  # any unlisted noun may be a person, by what it does
        acts = reading.at(place + 1).text in g.HUMAN_VERBS or any(one.text in g.POSTURES for one in phrase.adjectives)
        unlisted = phrase.is_noun and word and phrase.being == "thing" and word not in g.NOUNS and word not in LEXICON
        return _UNLISTED if acts and unlisted and phrase.before and not phrase.preposition and place == 0 else None
    after = reading.at(place + 1)
    acts = after.tag in (tags.VERB, tags.NONFINITE) and after.text not in g.COPULAS and not phrase.preposition
    acts |= any(one.text in g.ANIMATE and not one.text.startswith("montad") for one in phrase.adjectives)
    related = any(before.text in g.POSSESSIVES for before in phrase.before) and word.endswith("s")
    acts |= word.startswith("técnica") and after.text == "enfermagem"
    leads = place == 0 and getattr(after, "preposition", "") != "de"
    return _UNLISTED if acts or (may_be_a_job(word) and (related or leads)) else None
