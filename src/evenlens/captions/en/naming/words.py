"""Putting a perceived gender back into a neutral caption's nouns and pronouns."""

from collections import Counter
from collections.abc import Mapping, Sequence

from evenlens.captions.en.naming.phrases import antecedents
from evenlens.captions.gender import Phrase
from evenlens.text.document import STOPS, Doc
from evenlens.text.en import grammar as g
from evenlens.text.lexicon import Gender

_LISTING_ORDER = ("man", "woman", "boy", "girl")
_FORMS: Mapping[str, Mapping[Gender, str]] = {
    "they": {"man": "he", "woman": "she"},
    "them": {"man": "him", "woman": "her"},
    "their": {"man": "his", "woman": "her"},
    "theirs": {"man": "his", "woman": "hers"},
    "themselves": {"man": "himself", "woman": "herself"},
    "themself": {"man": "himself", "woman": "herself"},
}
_AUXILIARIES = {"are": "is", "were": "was", "have": "has", "do": "does", "'re": "'s", "'ve": "'s"}
_PLURALS_WITHOUT_S = g.words("cattle deer feet fish geese mice oxen sheep teeth")
_BESIDE = g.words("above around behind below beneath beside near of to toward towards under")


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


def restore_pronouns(
    doc: Doc, phrases: Sequence[Phrase], genders: Sequence[Gender | None], written: Mapping[int, Gender]
) -> None:
    """`genders` has one for each phrase that means one person of a perceived gender.

    A captioner that writes "he" or "man" means several by "they". In a caption with no gender, it may mean one.
    """
    any_named = any(doc.edited(phrase.noun) for phrase in phrases)
    for index, word in enumerate(doc.words):
        if word not in _FORMS or index in doc.protected:
            continue
        if index in written:
            rows = antecedents(doc, phrases, index, written[index])
        elif written or not any_named:
            continue
        else:
            rows = [row for row, phrase in enumerate(phrases) if phrase.noun < index] or list(range(len(phrases)))
            if sum(not phrases[row].repeats for row in rows) != 1 or _may_be_plural(doc, phrases[rows[0]], index):
                continue
        meant = {genders[row] for row in rows}
        if len(meant) == 1 and (gender := meant.pop()):
            doc.replace(index, _FORMS[word][gender])
            if word == "they":
                _agree(doc, index)


def _may_be_plural(doc: Doc, person: Phrase, pronoun: int) -> bool:
    """Whether the pronoun could mean animals, things, or the person together with an animal."""
    earlier = [index for index in range(pronoun) if index > person.noun + 1 or index < person.first]
    animals = [doc[index] for index in earlier if doc[index] in g.ANY_ANIMALS]
    together = doc[person.noun + 1] in ("and", "&") or doc[person.first - 2] in ("and", "&")
    if any(g.ends_in_s(animal) or animal in _PLURALS_WITHOUT_S for animal in animals) or (animals and together):
        return True
    if doc[pronoun] not in ("they", "them") and not doc.opens(pronoun):
        return False
    plurals = (doc[index] for index in earlier if g.ends_in_s(doc[index]) and g.is_content(doc[index]))
    several = any(doc[index] in (*_PLURALS_WITHOUT_S, "and") for index in earlier) or any(plurals)
    placed = doc[pronoun - 1] in _BESIDE and (doc[pronoun - 1] != "of" or doc[pronoun - 2] == "front")
    return several or bool(animals) or (doc[pronoun] == "them" and not placed)


def _agree(doc: Doc, pronoun: int) -> None:
    if doc.opens(pronoun - 1) and doc[pronoun - 1].removesuffix("n't") in _AUXILIARIES:  # "Are they wet?"
        _make_singular(doc, pronoun - 1)
        return
    verb = _after_adverbs(doc, pronoun + 1)
    if not _make_singular(doc, verb) or doc[verb].removesuffix("n't") == "do":
        return
    for index in range(verb + 1, len(doc)):
        word = doc[index]
        if word in STOPS or word in g.SUBORDINATORS or word in ("they", "that", "as"):
            return
        if word == "to" and (doc[index + 1] in g.VERBS or doc[index + 1] in g.NOUN_VERBS):
            return  # "they try to sit and read"
        if word in g.COORDINATORS or word == ",":
            later = _after_adverbs(doc, index + 1)
            has_object = doc[later + 1] in g.DETERMINERS | g.PRONOUNS
            surely = doc[later] in g.VERBS or doc[later].removesuffix("n't") in _AUXILIARIES
            if surely or (doc[later] in g.NOUN_VERBS and (has_object or doc.edited(index - 1))):
                _make_singular(doc, later)


def _after_adverbs(doc: Doc, index: int) -> int:
    while g.is_adverb(doc[index]) or doc[index] in ("then", "only", "themselves", "first"):
        index += 1
    return index


def _make_singular(doc: Doc, index: int) -> bool:
    """Returns whether the word was a verb that agrees, and not a modal or a past tense."""
    word = doc[index]
    stem = word.removesuffix("n't")
    if stem in _AUXILIARIES:
        doc.replace(index, _AUXILIARIES[stem] + word.removeprefix(stem))
        return True
    if doc.hyphen(index + 1):  # "they high-five"
        index, word = index + 2, doc[index + 2]
    verb = word in g.AUXILIARIES or g.is_participle(word) or g.is_gerund(word)
    unknown = verb or not (g.is_content(word) or word == "like")
    if unknown and word not in g.VERBS:
        return False
    doc.replace(index, g.with_s(word))
    return True
