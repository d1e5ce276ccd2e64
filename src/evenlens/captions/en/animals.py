"""Telling an animal's "his", "mother" or "female" from a person's."""

from collections.abc import Sequence

from evenlens.captions.en.animal_pronouns import OBJECT_LEADS, YOUNG, Scene
from evenlens.captions.en.lexicon import BARE_POSSESSIVES, LEXICON
from evenlens.text.document import Sentence
from evenlens.text.en.grammar import (
    ANY_ANIMALS,
    ANY_PEOPLE,
    DETERMINERS,
    NOUN_VERBS_IN_S,
    PLACES,
    POSSESSIVES,
    is_verb,
    with_plurals,
    words,
)
from evenlens.text.en.phrases import lead_of, phrase_start, words_of_group
from evenlens.text.lexicon import GenderWord, Kind

_CALLED_HE_OR_SHE = words("gargoyle schooner ship snowman vessel yacht")
_BEASTS = ANY_ANIMALS | _CALLED_HE_OR_SHE
_SAID_OF_ANIMALS = with_plurals(
    words("adult baby boxer companion couple crowd family fan figure friend infant subject team youngster")
)
_NEUTRAL_PEOPLE = words("someone somebody") | {
    e.neutral.split()[-1] for e in LEXICON.values() if e.kind is not Kind.PRONOUN
}
_PEOPLE = ANY_PEOPLE | _NEUTRAL_PEOPLE
_ALSO_VERBS = words("badgers bears crows ducks hawks hogs rams seals")
_SHOWS = words(
    "captures capturing depicting depicts displays featuring features looking looks portrays showcases showing shows"
)


def of_people(sentence: Sentence, candidates: Sequence[GenderWord]) -> tuple[list[GenderWord], list[GenderWord]]:
    """The words that speak of people, and the animals' pronouns that must become "it"."""
    animals = [i for i, word in enumerate(sentence.words) if word in _BEASTS and _is_animal(sentence, i)]
    animals += [i for i, word in enumerate(sentence.words) if word == "queen" and "beekeeper" in sentence.words]
    if not animals or not candidates:
        return list(candidates), []
    first = _first_person(sentence, min(animals))
    people = [i for i, w in enumerate(sentence.words) if i == first or (w in _PEOPLE and _is_person(sentence, i, 0))]
    scene = Scene(sentence, animals, people)
    kept, strays = [], []
    for mention in candidates:
        kind, index = mention.entry.kind, mention.last
        owner = scene.owner(mention) if kind is Kind.PRONOUN else "person"
        if owner != "person":
            scene.animal_pronouns.append(mention)
            strays += [mention] * (owner == "it")
        elif kind in (Kind.PLAIN, Kind.SEX, Kind.KIN) and _animals_noun(sentence, mention, scene.animals_only(index)):
            scene.animals.append(index)
        else:
            kept.append(mention)
            scene.add_person(mention)
    return kept, [m for m in scene.animal_pronouns if any(m.entry.gender == stray.entry.gender for stray in strays)]


def _is_animal(sentence: Sentence, index: int) -> bool:
    word, after = sentence[index], sentence[index + 1]
    if word in _CALLED_HE_OR_SHE:
        return True
    if sentence.written(index).istitle() and sentence.written(index + 1).istitle() and not sentence.title_case:
        return False
    if word == "fish" and sentence[index - 1] in LEXICON and sentence[index - 1] not in ("male", "female"):
        return False
    if sentence[index - 1] in ("hot", "corn", "chili") or sentence.hyphen(index + 1):
        return False
    return after not in ANY_PEOPLE or after in _SAID_OF_ANIMALS or after in NOUN_VERBS_IN_S


def _first_person(sentence: Sentence, animal: int) -> int:
    """Where a person first appears. Whoever does something to the first animal is one: "Ana holds a cat"."""
    lead = phrase_start(sentence, animal) - 1
    lead -= sentence[lead] not in OBJECT_LEADS and sentence[lead - 1] in OBJECT_LEADS
    if sentence[lead] in OBJECT_LEADS and is_verb(sentence[lead - 1]) and sentence[lead - 1] not in _SHOWS:
        return lead - 1
    people = (i for i, word in enumerate(sentence.words) if word in _PEOPLE and _is_person(sentence, i, animal))
    return next(people, len(sentence))


def _is_person(sentence: Sentence, index: int, animal: int) -> bool:
    word, before = sentence[index], sentence[index - 1]
    if word in NOUN_VERBS_IN_S and before in ANY_ANIMALS:  # "a sow nurses her piglets"
        return False
    if word in _SAID_OF_ANIMALS:
        between = sentence.words[index + 1 : animal]
        return index < animal and any(is_verb(other) or other in PLACES - {"of"} for other in between)
    if sentence[index + 1] in ANY_ANIMALS or before == "its" or (word.startswith("owner") and before in POSSESSIVES):
        return False
    return word in ANY_PEOPLE or word in _NEUTRAL_PEOPLE


def _animals_noun(sentence: Sentence, mention: GenderWord, animals_only: bool) -> bool:
    index, kind = mention.last, mention.entry.kind
    if sentence[index] in ("man", "men", "woman", "women", *BARE_POSSESSIVES):
        return False
    if sentence[index + 1] in ("and", "&", "or", ",", "/"):
        if _shares_an_animal(sentence, mention):
            return True
    elif group := words_of_group(sentence, index + 1):
        acts = group[0] in _ALSO_VERBS and lead_of(sentence, mention.first) in ("a", "an", "one")  # "a lady ducks"
        if mention.entry.many or acts or sentence[index + 2] in ("riding", "sledding"):
            return False
        return _is_of_animal(group) and (kind is not Kind.PLAIN or group[0] in ANY_ANIMALS)
    if kind is Kind.SEX and any(
        word == sentence[index] and sentence[at + 1] in ANY_ANIMALS for at, word in enumerate(sentence.words[:index])
    ):
        return True
    if kind is Kind.KIN and sentence[index + 1] == "with" and sentence[index + 3] in YOUNG:
        return True
    return animals_only and kind is not Kind.PLAIN and _stands_for_animal(sentence, mention)


def _is_of_animal(group: Sequence[str]) -> bool:
    """True of "polar bear", but not of "dog walker"."""
    last = max(
        (place for place, word in enumerate(group) if word in ANY_ANIMALS and (word != "fish" or not place)),
        default=None,
    )
    return last is not None and not any(
        word in ANY_PEOPLE - _SAID_OF_ANIMALS or word.endswith(("er", "ers")) for word in group[last + 1 : last + 2]
    )


def _shares_an_animal(sentence: Sentence, mention: GenderWord) -> bool:
    """As in "a mother and her baby elephant", "a mother and her cub" and "male and female lions"."""
    kind, second = mention.entry.kind, mention.last + 2
    article = sentence[second] in DETERMINERS
    group = words_of_group(sentence, second + article)
    if not _is_of_animal(group):
        return False
    if kind is Kind.KIN:
        return any(word in LEXICON or word in YOUNG or word in ("baby", "child", "young") for word in group)
    if kind is Kind.SEX and sentence[second - 1] == "," and sentence[second] in ("adult", "juvenile", "young"):
        return True  # "a male, adult lion"
    return group[0] in LEXICON and LEXICON[group[0]].kind is kind and (kind is Kind.SEX or not article)


def _stands_for_animal(sentence: Sentence, mention: GenderWord) -> bool:
    """After animals and no person: "a calf and its mother", "two lions, a male and a female"."""
    lead = phrase_start(sentence, mention.first) - 1
    if sentence[lead] in ("a", "an", "one", "two"):
        if mention.entry.kind is Kind.SEX and any(w in ("male", "female") for w in sentence.words[: mention.first]):
            return True
        listed = sentence[lead - 1] == "and" and sentence[lead - 2] in LEXICON
        return listed or sentence[lead - 1] in (",", ":", "-", "(", "is", "are")
    return mention.entry.kind is Kind.KIN or sentence[lead] in (
        "the",
        "is",
        "are",
        ",",
        "and",
        "(",
        "its",
        "his",
        "her",
    )
