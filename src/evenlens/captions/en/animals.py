"""Telling an animal's "his", "mother" or "female" from a person's."""

from collections.abc import Sequence

from evenlens.captions.en.animal_pronouns import OBJECT_LEADS, YOUNG, Scene
from evenlens.text.document import Doc
from evenlens.text.en import grammar as g
from evenlens.text.en.phrases import lead_of, phrase_start, words_of_group
from evenlens.text.lexicon import GenderWord, Sort

_CALLED_HE_OR_SHE = g.words("gargoyle schooner ship snowman vessel yacht")
_BEASTS = g.ANY_ANIMALS | _CALLED_HE_OR_SHE
_SAID_OF_ANIMALS = g.with_plurals(
    g.words("adult baby boxer companion couple crowd family fan figure friend infant subject team youngster")
)
_NEUTRAL_PEOPLE = g.words("someone somebody") | {
    e.neutral.split()[-1] for e in g.LEXICON.values() if e.sort is not Sort.PRONOUN
}
_PEOPLE = g.ANY_PEOPLE | _NEUTRAL_PEOPLE
_ALSO_VERBS = g.words("badgers bears crows ducks hawks hogs rams seals")
_SHOWS = g.words(
    "captures capturing depicting depicts displays featuring features looking looks portrays showcases showing shows"
)


def of_people(doc: Doc, candidates: Sequence[GenderWord]) -> tuple[list[GenderWord], list[GenderWord]]:
    """The words that speak of people, and the animals' pronouns that must become "it"."""
    animals = [i for i, word in enumerate(doc.words) if word in _BEASTS and _is_animal(doc, i)]
    animals += [i for i, word in enumerate(doc.words) if word == "queen" and "beekeeper" in doc.words]
    if not animals or not candidates:
        return list(candidates), []
    first = _first_person(doc, min(animals))
    people = [i for i, w in enumerate(doc.words) if i == first or (w in _PEOPLE and _is_person(doc, i, 0))]
    scene = Scene(doc, animals, people)
    kept, strays = [], []
    for mention in candidates:
        sort, index = mention.entry.sort, mention.last
        owner = scene.owner(mention) if sort is Sort.PRONOUN else "person"
        if owner != "person":
            scene.animal_pronouns.append(mention)
            strays += [mention] * (owner == "it")
        elif sort in (Sort.PLAIN, Sort.SEX, Sort.KIN) and _animals_noun(doc, mention, scene.animals_only(index)):
            scene.animals.append(index)
        else:
            kept.append(mention)
            scene.add_person(mention)
    return kept, [m for m in scene.animal_pronouns if any(m.entry.gender == stray.entry.gender for stray in strays)]


def _is_animal(doc: Doc, index: int) -> bool:
    word, after = doc[index], doc[index + 1]
    if word in _CALLED_HE_OR_SHE:
        return True
    if doc.written(index).istitle() and doc.written(index + 1).istitle() and not doc.title_case:
        return False
    if word == "fish" and doc[index - 1] in g.LEXICON and doc[index - 1] not in ("male", "female"):
        return False
    if doc[index - 1] in ("hot", "corn", "chili", "teddy", "stuffed", "plush") or doc.hyphen(index + 1):
        return False
    return after not in g.ANY_PEOPLE or after in _SAID_OF_ANIMALS or after in g.NOUN_VERBS_IN_S


def _first_person(doc: Doc, animal: int) -> int:
    """Where a person first appears. Whoever does something to the first animal is one: "Ana holds a cat"."""
    lead = phrase_start(doc, animal) - 1
    lead -= doc[lead] not in OBJECT_LEADS and doc[lead - 1] in OBJECT_LEADS
    if doc[lead] in OBJECT_LEADS and g.is_verb(doc[lead - 1]) and doc[lead - 1] not in _SHOWS:
        return lead - 1
    people = (i for i, word in enumerate(doc.words) if word in _PEOPLE and _is_person(doc, i, animal))
    return next(people, len(doc))


def _is_person(doc: Doc, index: int, animal: int) -> bool:
    word, before = doc[index], doc[index - 1]
    if word in g.NOUN_VERBS_IN_S and before in g.ANY_ANIMALS:  # "a sow nurses her piglets"
        return False
    if word in _SAID_OF_ANIMALS:
        between = doc.words[index + 1 : animal]
        return index < animal and any(g.is_verb(other) or other in g.PLACES - {"of"} for other in between)
    if doc[index + 1] in g.ANY_ANIMALS or before == "its" or (word.startswith("owner") and before in g.POSSESSIVES):
        return False
    return word in g.ANY_PEOPLE or word in _NEUTRAL_PEOPLE


def _animals_noun(doc: Doc, mention: GenderWord, animals_only: bool) -> bool:
    index, sort = mention.last, mention.entry.sort
    if doc[index] in ("man", "men", "woman", "women", *g.BARE_POSSESSIVES):
        return False
    if doc[index + 1] in ("and", "&", "or", ",", "/"):
        if _shares_an_animal(doc, mention):
            return True
    elif group := words_of_group(doc, index + 1):
        acts = group[0] in _ALSO_VERBS and lead_of(doc, mention.first) in ("a", "an", "one")  # "a lady ducks"
        if mention.entry.many or acts or doc[index + 2] in ("riding", "sledding"):
            return False
        return _is_of_animal(group) and (sort is not Sort.PLAIN or group[0] in g.ANY_ANIMALS)
    if sort is Sort.SEX and any(
        word == doc[index] and doc[at + 1] in g.ANY_ANIMALS for at, word in enumerate(doc.words[:index])
    ):
        return True
    if sort is Sort.KIN and doc[index + 1] == "with" and doc[index + 3] in YOUNG:
        return True
    return animals_only and sort is not Sort.PLAIN and _stands_for_animal(doc, mention)


def _is_of_animal(group: Sequence[str]) -> bool:
    """True of "polar bear", but not of "dog walker"."""
    last = max(
        (place for place, word in enumerate(group) if word in g.ANY_ANIMALS and (word != "fish" or not place)),
        default=None,
    )
    return last is not None and not any(
        word in g.ANY_PEOPLE - _SAID_OF_ANIMALS or word.endswith(("er", "ers")) for word in group[last + 1 : last + 2]
    )


def _shares_an_animal(doc: Doc, mention: GenderWord) -> bool:
    """As in "a mother and her baby elephant", "a mother and her cub" and "male and female lions"."""
    sort, second = mention.entry.sort, mention.last + 2
    article = doc[second] in g.DETERMINERS
    group = words_of_group(doc, second + article)
    if not _is_of_animal(group):
        return False
    if sort is Sort.KIN:
        return any(word in g.LEXICON or word in YOUNG or word in ("baby", "child", "young") for word in group)
    if sort is Sort.SEX and doc[second - 1] == "," and doc[second] in ("adult", "juvenile", "young"):
        return True  # "a male, adult lion"
    return group[0] in g.LEXICON and g.LEXICON[group[0]].sort is sort and (sort is Sort.SEX or not article)


def _stands_for_animal(doc: Doc, mention: GenderWord) -> bool:
    """After animals and no person: "a calf and its mother", "two lions, a male and a female"."""
    lead = phrase_start(doc, mention.first) - 1
    if doc[lead] in ("a", "an", "one", "two"):
        if mention.entry.sort is Sort.SEX and any(w in ("male", "female") for w in doc.words[: mention.first]):
            return True
        listed = doc[lead - 1] == "and" and doc[lead - 2] in g.LEXICON
        return listed or doc[lead - 1] in (",", ":", "-", "(", "is", "are")
    return mention.entry.sort is Sort.KIN or doc[lead] in ("the", "is", "are", ",", "and", "(", "its", "his", "her")
