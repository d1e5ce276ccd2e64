"""Telling an animal's "his", "mother" or "female" from a person's.

A pronoun is left to an animal only on evidence that the neutral text still has, or a second pass would take it for a
person's. Where only a person's gender shows that it is the animal's, it becomes "it".
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from evenlens.text.document import Doc
from evenlens.text.en import grammar as g
from evenlens.text.en.phrases import lead_of, noun_group, phrase_start, words_of_group
from evenlens.text.lexicon import Gender, GenderWord, Sort

YOUNG = g.with_plurals(
    g.words("brood calf chick colt cub cygnet duckling fawn foal gosling joey lamb litter piglet pup")
)
OBJECT_LEADS = g.DETERMINERS | frozenset(g.NUMBERS)
_ANIMALS_DO, _HANDS, _HAVE_HANDS, _TOUCHES = g.lists("animals", "animals_do hands have_hands touches")
_FEMALES, _MALES, _CALLED_HE_OR_SHE, _ALSO_VERBS = g.lists("animals", "females males called_he_or_she also_verbs")
(_SHOWS,) = g.lists("animals", "shows")
_ANIMALS_OWN, _SHARED, _SAID_OF_ANIMALS = g.lists("animals", "animals_own shared said_of_animals", plural=True)
_BEASTS = g.ANY_ANIMALS | _CALLED_HE_OR_SHE
_NEUTRAL_PEOPLE = g.words("someone somebody") | {
    e.neutral.split()[-1] for e in g.LEXICON.values() if e.sort is not Sort.PRONOUN
}
_PEOPLE = g.ANY_PEOPLE | _NEUTRAL_PEOPLE


@dataclass
class Scene:
    """Where a text speaks of animals and of people, as far as it has been read."""

    doc: Doc
    animals: list[int]
    people: list[int]
    genders: dict[int, Gender | None] = field(default_factory=dict)
    animal_pronouns: list[GenderWord] = field(default_factory=list)

    def add_person(self, mention: GenderWord) -> None:
        self.people.append(mention.last)
        self.genders[mention.last] = self.genders[mention.last + 1] = mention.entry.gender  # "a male nurse"

    def animals_only(self, index: int) -> bool:
        return min(self.animals) < index <= min(self.people, default=index)

    def owner(self, pronoun: GenderWord) -> Literal["person", "animal", "it"]:
        doc, index, gender = self.doc, pronoun.last, pronoun.entry.gender
        group = noun_group(doc, index + 1) if doc[index] in ("his", "her") else range(0)
        owned = {doc[place] for place in group} - ({"tail"} if doc[index + 1] == "pony" else set())
        animals = [place for place in self.animals if place not in group]
        if owned & _ANIMALS_OWN and animals:
            return "animal"
        if self.animals_only(index):
            relative = index - 1 - (doc[index - 1] in ("that", "which")) in self.animals  # "the dog she walks"
            if relative and doc[index] in ("he", "she") and _ANIMALS_DO.isdisjoint(doc.words[index:]):
                return "person"
            return "animal" if _can_be_animals(doc, index, owned) else "person"
        earlier = [place for place in animals if place < index and not g.ends_in_s(doc[place])]
        if not earlier:
            return "person"
        spoken_of = [m.last for m in self.animal_pronouns if m.entry.gender == gender]
        animal, person = max(earlier + spoken_of), max((p for p in self.people if p < index), default=-1)
        if doc[index] in ("he", "she") and not _ANIMALS_DO.isdisjoint(doc.words[index + 1 : index + 3]):
            return "animal"
        acts = animal > person and self._is_subject(max(earlier), index)
        if (animal > person and owned & YOUNG and doc[index - 1] not in ("holds", "holding")) or (
            acts and doc[index].endswith("self")
        ):
            return "animal"
        if not owned and doc[index] in ("him", "her") and spoken_of and g.is_verb(doc[index - 1]) and not acts:
            return "animal"  # "A dog chases his tail while a man watches him" can't mean the man
        genders = {self.genders.get(place) for place in self.people if place < index}
        fits = bool(owned & _SHARED) or (not owned and (doc[index] in ("he", "she") or not acts))
        sexed = any(_sex_of(doc, place) == gender for place in earlier)
        if not fits or (animal < person and (gender in genders or (None in genders and not sexed))):
            return "person"
        if acts and owned and (sexed or doc[animal + 1 + (doc[animal + 1] == ",")] == "who"):
            return "animal"
        if gender in genders:
            if acts or sexed or animal >= index - 2:
                doc.flag(index, "is taken for a person's pronoun, but may be the animal's")
            return "person"
        if sexed or (acts and doc[index - 1] not in _TOUCHES) or (spoken_of and animal == spoken_of[-1]):
            if None in genders and not sexed:
                doc.flag(index, "is kept as the animal's pronoun, but may be a person's")
            return "animal"
        if None not in genders:
            return "it"
        if owned or doc[index] in ("he", "she"):
            doc.flag(index, "is taken for a person's pronoun, but may be the animal's")
        return "person"

    def _is_subject(self, animal: int, pronoun: int) -> bool:
        """Whether the animal leads its clause, which the pronoun is in or follows."""
        doc = self.doc
        lead = phrase_start(doc, animal) - 1
        lead -= doc[lead] not in OBJECT_LEADS and doc[lead - 1] in OBJECT_LEADS
        leads = doc.opens(lead) or doc.opens(lead + 1) or doc[lead - 1] in ("as", "while", "and", ",", "but")
        follows = doc[animal + 1] in ("who", "that", "which") or doc[animal + 2] in ("who", "which")
        follows &= doc[pronoun - 1] not in ("who", "that", "which")
        leads &= doc[lead] not in ("his", "her", "their") or doc.opens(lead)
        return (leads or follows) and doc.around(pronoun).start - doc.around(animal).stop <= 1


def _sex_of(doc: Doc, animal: int) -> Gender | None:
    said = next((g.LEXICON[w].gender for w in (doc[animal], doc[animal - 1]) if w in g.LEXICON), None)
    return "woman" if doc[animal] in _FEMALES else "man" if doc[animal] in _MALES else said


def _can_be_animals(doc: Doc, index: int, owned: set[str]) -> bool:
    """With no person named so far. "A dog licks him" and "a cat on her lap" can't mean the animal."""
    if owned:
        return "lap" not in owned and (owned.isdisjoint(_HANDS) or not _HAVE_HANDS.isdisjoint(doc.words))
    if doc[index] == "him" or (doc[index] == "her" and not g.is_verb(doc[index + 1])):
        another = sum(other in g.ANY_ANIMALS for other in doc.words) > 1
        lead = doc.around(index).start
        elsewhere = g.ANY_ANIMALS.isdisjoint(doc.words[lead:index])
        return another or elsewhere or doc[index - 1] in g.PLACES - {"at"}
    return True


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
    animals = (place for place, word in enumerate(group) if word in g.ANY_ANIMALS and (word != "fish" or not place))
    last = max(animals, default=None)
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
