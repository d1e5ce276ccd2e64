"""Whether a pronoun is an animal's or a person's.

A pronoun is left to an animal only on evidence that the neutral text still has, or a second pass would take it for a
person's. Where only a person's gender shows that it is the animal's, it becomes "it".
"""

from dataclasses import dataclass, field
from typing import Literal

from evenlens.text.document import Doc
from evenlens.text.en import grammar as g
from evenlens.text.en.phrases import noun_group, phrase_start
from evenlens.text.lexicon import Gender, GenderWord

YOUNG = g.with_plurals(
    g.words("brood calf chick colt cub cygnet duckling fawn foal gosling joey lamb litter piglet pup")
)
OBJECT_LEADS = g.DETERMINERS | frozenset(g.NUMBERS)
_ANIMALS_OWN = g.with_plurals(
    g.words(
        """antler beak burrow claw dewlap fang fin flipper forepaw fur gill haunch hind hoof hooves hull kennel mane
        muzzle nest owner paw plumage snout tail talon tentacle tusk udder crest feather pouch whisker wing"""
    )
)
# What an animal has as well as a person.
_SHARED = g.with_plurals(
    g.words(
        """baby back ball bed belly bill body bone bowl bridle cage chest chin coat collar crest den dinner dish ear egg
        eye face feather feet flank food halter harness head horn leash leg mate mouth neck nose perch pouch prey rein
        rider saddle shell stall teeth throat tongue toy treat trunk tummy web whisker wing worker young"""
    )
)
_ANIMALS_DO = g.words(
    """barking barks galloping gallops grazes grazing growling growls meowing meows neighs panting pecking pecks
    purring purrs wagging wags"""
)
_HANDS = g.words("finger fingers hand hands")
_HAVE_HANDS = g.words("ape baboon chimp chimpanzee gargoyle gorilla monkey orangutan raccoon silverback snowman")
_TOUCHES = g.words("against at by licking licks nudges nuzzles nuzzling sniffing sniffs")
_FEMALES = g.words("doe ewe filly heifer hen lioness mare peahen sow tigress vixen")
_MALES = g.words("bull cockerel gander gelding peacock ram rooster silverback stag stallion tomcat")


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
