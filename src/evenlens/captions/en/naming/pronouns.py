"""Turning a singular they back into he or she, with the verbs that must agree."""

from collections.abc import Mapping, Sequence

from evenlens.captions.en.naming.phrases import antecedents
from evenlens.text.document import STOPS, Sentence
from evenlens.text.en.grammar import (
    ANY_ANIMALS,
    AUXILIARIES,
    COORDINATORS,
    DETERMINERS,
    NOUN_VERBS,
    PRONOUNS,
    SUBORDINATORS,
    VERBS,
    ends_in_s,
    is_adverb,
    is_content,
    is_gerund,
    is_participle,
    with_s,
    words,
)
from evenlens.text.language import Phrase
from evenlens.text.lexicon import Gender

_FORMS: Mapping[str, Mapping[Gender, str]] = {
    "they": {"man": "he", "woman": "she"},
    "them": {"man": "him", "woman": "her"},
    "their": {"man": "his", "woman": "her"},
    "theirs": {"man": "his", "woman": "hers"},
    "themselves": {"man": "himself", "woman": "herself"},
    "themself": {"man": "himself", "woman": "herself"},
}
_AUXILIARIES = {"are": "is", "were": "was", "have": "has", "do": "does", "'re": "'s", "'ve": "'s"}
_PLURALS_WITHOUT_S = words("cattle deer feet fish geese mice oxen sheep teeth")
_BESIDE = words("above around behind below beneath beside near of to toward towards under")


def restore_pronouns(
    sentence: Sentence, phrases: Sequence[Phrase], genders: Sequence[Gender | None], written: Mapping[int, Gender]
) -> None:
    """`genders` has one for each phrase that means one person of a perceived gender.

    A captioner that writes "he" or "man" means several by "they". In a caption with no gender, it may mean one.
    """
    any_named = any(sentence.edited(phrase.noun) for phrase in phrases)
    for index, word in enumerate(sentence.words):
        if word not in _FORMS or index in sentence.protected:
            continue
        if index in written:
            rows = antecedents(sentence, phrases, index, written[index])
        elif written or not any_named:
            continue
        else:
            rows = [row for row, phrase in enumerate(phrases) if phrase.noun < index] or list(range(len(phrases)))
            if sum(not phrases[row].repeats for row in rows) != 1 or _may_be_plural(sentence, phrases[rows[0]], index):
                continue
        meant = {genders[row] for row in rows}
        if len(meant) == 1 and (gender := meant.pop()):
            sentence.replace(index, _FORMS[word][gender])
            if word == "they":
                _agree(sentence, index)


def _may_be_plural(sentence: Sentence, person: Phrase, pronoun: int) -> bool:
    """Whether the pronoun could mean animals, things, or the person together with an animal."""
    earlier = [index for index in range(pronoun) if index > person.noun + 1 or index < person.first]
    animals = [sentence[index] for index in earlier if sentence[index] in ANY_ANIMALS]
    together = sentence[person.noun + 1] in ("and", "&") or sentence[person.first - 2] in ("and", "&")
    if any(ends_in_s(animal) or animal in _PLURALS_WITHOUT_S for animal in animals) or (animals and together):
        return True
    if sentence[pronoun] not in ("they", "them") and not sentence.opens(pronoun):
        return False
    several = any(
        sentence[index] in (*_PLURALS_WITHOUT_S, "and") or (ends_in_s(sentence[index]) and is_content(sentence[index]))
        for index in earlier
    )
    placed = sentence[pronoun - 1] in _BESIDE and (sentence[pronoun - 1] != "of" or sentence[pronoun - 2] == "front")
    return several or bool(animals) or (sentence[pronoun] == "them" and not placed)


def _agree(sentence: Sentence, pronoun: int) -> None:
    if sentence.opens(pronoun - 1) and sentence[pronoun - 1].removesuffix("n't") in _AUXILIARIES:  # "Are they wet?"
        _make_singular(sentence, pronoun - 1)
        return
    verb = _after_adverbs(sentence, pronoun + 1)
    if not _make_singular(sentence, verb) or sentence[verb].removesuffix("n't") == "do":
        return
    for index in range(verb + 1, len(sentence)):
        word = sentence[index]
        if word in STOPS or word in SUBORDINATORS or word in ("they", "that", "as"):
            return
        if word == "to" and (sentence[index + 1] in VERBS or sentence[index + 1] in NOUN_VERBS):
            return  # "they try to sit and read"
        if word in COORDINATORS or word == ",":
            later = _after_adverbs(sentence, index + 1)
            has_object = sentence[later + 1] in DETERMINERS | PRONOUNS
            surely = sentence[later] in VERBS or sentence[later].removesuffix("n't") in _AUXILIARIES
            if surely or (sentence[later] in NOUN_VERBS and (has_object or sentence.edited(index - 1))):
                _make_singular(sentence, later)


def _after_adverbs(sentence: Sentence, index: int) -> int:
    while is_adverb(sentence[index]) or sentence[index] in ("then", "only", "themselves", "first"):
        index += 1
    return index


def _make_singular(sentence: Sentence, index: int) -> bool:
    """Returns whether the word was a verb that agrees, and not a modal or a past tense."""
    word = sentence[index]
    stem = word.removesuffix("n't")
    if stem in _AUXILIARIES:
        sentence.replace(index, _AUXILIARIES[stem] + word.removeprefix(stem))
        return True
    if sentence.hyphen(index + 1):  # "they high-five"
        index, word = index + 2, sentence[index + 2]
    unknown = word in AUXILIARIES or is_participle(word) or is_gerund(word) or not (is_content(word) or word == "like")
    if unknown and word not in VERBS:
        return False
    sentence.replace(index, with_s(word))
    return True
