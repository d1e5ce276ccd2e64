"""Whether a word is said of a person: by the noun that it describes, or the subject of its clause."""

from dataclasses import dataclass
from functools import cached_property

from evenlens.text.tagged import CHAIN, LINKS, MODIFIERS, NOUNS, SEPARATORS, SOFTENERS, VERBS, TaggedSentence

_ENDS = ("stop", "comma", "and", "while", "close", "preposition", "with")
_FURTHEST = 8
_PREPOSITIONS = ("preposition", "with", "of", "to", "judging")
_INERT = frozenset((*MODIFIERS, "filler", "number", "possessive"))
_ANIMATE = ("person", "animal", "aspect")


@dataclass(frozen=True)
class Context:
    """What the rest of the text tells a sentence."""

    has_person: bool
    they_are_people: bool
    only_animals: bool  # so far
    introduced: bool  # an earlier sentence speaks of a person

    @property
    def about_person(self) -> bool:
        return self.has_person and not self.only_animals


class Attachment:
    def __init__(self, units: TaggedSentence, context: Context) -> None:
        self.units, self.context = units, context

    @cached_property
    def subjects(self) -> list[int | None]:
        return find_subjects(self.units)

    def mentions(self) -> list[int]:
        """The units that say something of a person."""
        return [index for index, unit in enumerate(self.units.all) if unit.kinds and self._is_mention(index)]

    def bearer(self, index: int) -> int:
        """The unit for the person of whom this mention is said or, where the sentence has none, the mention."""
        units = self.units
        noun = noun_after(units, index) if units[index].tag == "adjective" else index
        if noun is not None and units[noun].tag == "person":
            return noun
        subject = self.subjects[index]
        said = link_before(units, index) is not None and subject is not None and units[subject].tag != "aspect"
        return subject if said and subject is not None else index

    def _is_mention(self, index: int) -> bool:
        units, tag = self.units, self.units[index].tag
        if tag == "person":
            owned = units[units.skip(index - 1, -1, (*MODIFIERS, "number"))].tag == "possessive"
            kin = owned and units.among(index, "offspring")
            return not (kin or self._is_animal(index))
        if tag == "adjective":
            return self._describes_person(index)
        if tag == "field":
            return self.context.has_person
        if units.among(index, "after_person"):
            return units[units.skip(index - 1, -1, ("hedge",))].tag in ("person", *LINKS)
        if tag in ("trait", "phrase"):
            before = [unit.tag for unit in units.all[:index] if unit.tag in ("person", "pronoun", "animal", "they")]
            if before[-1:] == ["they"] and len(before) == 1:
                return self.context.they_are_people
            before = [tag for tag in before if tag != "they"]
            return before[-1] != "animal" if before else self.context.about_person
        if tag == "feeling":
            lead = units.skip(index - 1, -1, (*MODIFIERS, *SEPARATORS, "feeling"))
            compound = units[index + 1].tag in NOUNS and not units.adjectives_follow
            if compound or units[lead].tag == "determiner" or units[index - 1].tag == "word":
                return False
            noun = units.skip(lead - 1, -1, MODIFIERS)
            if units[lead].tag in ("of", "with") and units[noun].tag in ("aspect", "person"):
                return self._is_person(noun, index)
        elif units[units.skip(index - 1, -1, ("participle", "verb"))].tag == "animal":
            return False
        return not units.among(index + 1, "displayed") and self._subject_is_person(index)

    def _describes_person(self, index: int) -> bool:
        units = self.units
        if units.among(index, "close") and units[index - 1].tag in SEPARATORS and units.among(index - 2, "colours"):
            return False  # "the blue and white team"
        if (noun := noun_after(units, index)) is not None:
            return self._is_person(noun, index)
        close, lead = units.among(index, "close"), units.skip(index - 1, -1, (*MODIFIERS, "and"))
        before_thing = units[units.skip(index + 1, 1, ("adjective",))].tag in ("word", "animal", "text")
        if units.among(index, "attributive"):
            return False
        governor = units[units.skip(index - 1, -1, ("adjective", "hedge", *SEPARATORS))].tag
        if close and governor in ("participle", "verb"):
            return False  # "wearing white"
        if not units.adjectives_follow and not units.among(index, "takes_object"):
            may_be_verb = units[index - 1].tag == "person"  # "fans lean over"
            if before_thing or (close and (may_be_verb or units[index + 1].tag not in _ENDS)):
                return False
        if (link := link_before(units, index)) is not None:
            noun = units.skip(link - 1, -1, (*LINKS, "to", "hedge"))
            if units[noun + 1].tag == "seeming" and units[noun].tag in ("person", "animal"):
                return self._is_person(noun, index)
            return self._subject_is_person(index)
        noun = noun_before(units, index)
        if noun is not None and (units[noun].tag != "aspect" or units[lead].tag != "comma"):
            return self._is_person(noun, index)
        if units[lead].tag == "colon":
            return self._subject_is_person(index)
        doubtful = (close or units.among(index, "ambiguous")) and units[index - 1].tag != "hedge"
        after_verb = units[lead].tag == "verb" or (units[lead + 1].tag == "participle" and not units.adjectives_follow)
        manner = after_verb and "mood" in units[index].kinds and not before_thing  # "stands proud"
        apart = manner or units[lead].tag in ("comma", "open", "stop")
        return apart and not doubtful and self._subject_is_person(index)

    def _subject_is_person(self, index: int) -> bool:
        units, subject = self.units, self.subjects[index]
        colon = next((at for at in range(min(index, 4)) if units[at].tag == "colon"), None)
        if colon is not None:
            labelled = subject is None or subject < colon
            if units.among(colon - 1, "fields") and (labelled or units[index - 1].tag == "hedge"):
                return self.context.has_person
            subject = colon - 1 if labelled else subject
        if subject is None and units[0].tag not in ("be", "seem"):
            subject = self._later_subject(index)
        if subject is None:
            return self.context.about_person and not units.among(index, "ambiguous")
        return self._is_person(subject, index)

    def _later_subject(self, index: int) -> int | None:
        """The subject that an opening phrase waits for: "Looking bored, a man..."."""
        comma = next((at for at in range(index, len(self.units)) if self.units[at].tag == "comma"), len(self.units))
        verb = self.units.skip(comma, 1, ("comma", "determiner", "number", *MODIFIERS, *NOUNS, "pronoun", "they"))
        return self.subjects[verb - 1] if verb > comma else None

    def _is_person(self, noun: int, index: int) -> bool:
        """Whether the noun is a person, or a person's aspect, of which unit `index` can be said."""
        units, unit, kinds = self.units, self.units[noun], self.units[index].kinds
        close = units.among(index, "close")
        doubtful = close or units.among(index, "ambiguous")
        if unit.tag == "person":
            if units[noun + 1].tag == "genitive" and index < noun and close and unit.plural:
                return False  # "black women's shoes"
            if unit.plural and units[index].word.isdigit():
                return False  # "some people, perhaps 20,"
            return not (self._is_animal(noun) or (units.among(noun, "groups") and (close or "body" in kinds)))
        if unit.tag == "they":
            return self.context.they_are_people and not doubtful
        if unit.tag == "pronoun":
            if units.among(noun, "someone"):
                return True
            # Where things have a gender too, "she" may be a bridge.
            known = self.context.introduced or any(other.tag == "person" for other in units.all[:noun])
            return not self.context.only_animals and (known or not (doubtful and units.adjectives_follow))
        if unit.tag != "aspect" or not (kinds & unit.takes or units[index].tag == "feeling"):
            return False
        return (not close or units.among(noun, "descent")) and self._has_owner(noun)

    def _has_owner(self, aspect: int) -> bool:
        units = self.units
        lead = units.skip(aspect - 1, -1, (*MODIFIERS, *SEPARATORS, "determiner", "aspect"))
        after = units.skip(aspect + 1, 1, ("adjective",))
        tag, owner = units[lead].tag, units[units.skip(after + 1, 1, ("determiner", "adjective"))].tag
        if tag == "genitive":
            return units[lead - 1].tag == "person" and not self._is_animal(lead - 1)
        if tag == "possessive" or units[after].tag in ("possessive", "colon"):
            return self.context.about_person
        if units[after].tag in ("of", "preposition") and owner in ("person", "possessive", "animal"):
            return owner != "animal" and not self.context.only_animals
        if units[after].tag == "of" and owner in ("word", "frame"):
            return False
        noun = units.skip(lead - 1, -1, (*MODIFIERS, "comma"))
        if tag in ("with", "of") and units[noun].tag in ("person", "animal"):
            return units[noun].tag == "person" and not self._is_animal(noun)
        if units.among(aspect, "also_things") and (lead < 0 or (tag == "with" and units[lead - 1].tag == "word")):
            return False  # "a bike with a slim frame"
        if lead < 0:
            return self.context.about_person and not units.among(0, "definite")
        subject = self.subjects[lead] if self.subjects[lead] is not None else self._later_subject(aspect)
        if subject is None or units[subject].tag == "aspect":
            return subject is not None and subject < lead and self._has_owner(subject)
        if units[subject + 1].tag == "colon" and units.among(subject, "fields"):
            return self.context.has_person
        return units[subject].tag in ("person", "pronoun", "they") and self._is_person(subject, aspect)

    def _is_animal(self, index: int) -> bool:
        """Whether a word such as "baby" or "adult" stands for an animal that the text has named."""
        units = self.units
        if not units.among(index, "also_animals"):
            return False
        after = units.skip(index + 2, 1, ("determiner", "possessive", "number", "adjective", "word"))
        if units[index + 1].tag in ("and", "of") and units[after].tag == "animal":
            return units[index + 1].tag == "of" or units.among(after - 1, "also_animals")
        earlier = [unit.tag for unit in units.all[:index] if unit.word not in units.sets["also_animals"]]
        if "person" in earlier or not ("animal" in earlier or self.context.only_animals):
            return False
        lead = units.skip(index - 1, -1, MODIFIERS)
        newcomer = units.among(lead, "singular") and units[lead - 1].tag in ("verb", "participle", "preposition")
        newcomer &= len(earlier) == index  # not in "a baby elephant follows an adult"
        return not newcomer and not self.context.about_person


def noun_after(units: TaggedSentence, index: int) -> int | None:
    """The person or aspect that an adjective stands before."""
    at, close = index + 1, units.among(index, "close")
    while units[at].tag not in ("person", "aspect"):
        if at > index + _FURTHEST or not _continues(units, at, close):
            return None
        at += 1
    listed = any(unit.tag == "comma" for unit in units.all[index:at])
    if listed and units[at].tag == "aspect" and units[index].kinds and not units[index].kinds & units[at].takes:
        return None  # "45 years old, stocky build"
    lead = units[units.skip(index - 1, -1, (*MODIFIERS, *SEPARATORS))].tag
    if units.adjectives_follow:
        return None if lead in (*LINKS, "person", "word", "animal") else at
    acts = any(unit.tag == "participle" for unit in units.all[index + 1 : at])  # "a man in black holding children"
    return None if acts and (lead in ("person", *LINKS) or (lead == "preposition" and close)) else at


def _continues(units: TaggedSentence, at: int, close: bool) -> bool:
    """Whether this unit may stand between an adjective and its noun."""
    before, tag, after = (units[at + step].tag for step in (-1, 0, 1))
    if units.adjectives_follow:
        return tag == "adjective" or (tag == "and" and after == "adjective")
    if tag in SEPARATORS:
        unlisted_adjective = after == "word" and units[at + 2].tag == "person"
        return before != "word" and (after in (*MODIFIERS, "and") or unlisted_adjective)
    if tag == "word" and units.text[units[at].start].isupper() and not units.doc.title_case:
        return False  # "an American Civil War soldier"
    if close and tag in ("word", "participle"):  # "a black cab driver", "a white haired man"
        return False
    if tag == "word" or (tag == "to" and units[at + 1].tag == "adjective" and bool(units[at + 1].kinds)):
        return True
    return tag in MODIFIERS and (before != "word" or tag == "adjective")


def noun_before(units: TaggedSentence, index: int) -> int | None:
    """The person or aspect that an adjective follows with no verb between: "a man, tall and thin"."""
    at = units.skip(index - 1, -1, (*MODIFIERS, *SEPARATORS, "phrase", "open"))
    if units.adjectives_follow and units[at].tag == "word" and units[at - 1].tag == "person":
        at -= 1
    return at if units[at].tag in ("person", "aspect") or units.among(at, "someone") else None


def link_before(units: TaggedSentence, index: int) -> int | None:
    """The verb, such as "is" or "seems", of which this unit is a predicate."""
    at = units.skip(index - 1, -1, (*MODIFIERS, *SEPARATORS, "phrase"))
    if units[at].tag == "word" and units[at + 1].tag in SEPARATORS:
        at = units.skip(at - 1, -1, SOFTENERS)
    has_years = units[at].tag == "have" and units.adjectives_follow and "age" in units[index].kinds  # "tem 30 anos"
    return at if units[at].tag in LINKS or has_years else None


def find_subjects(units: TaggedSentence) -> list[int | None]:
    """For each unit, the subject of its clause so far. "The image shows" hands that part on to its object."""
    reader, found = _Reader(units), []
    for index, unit in enumerate(units.all):
        if unit.tag not in _INERT:
            reader.read(index)
        found.append(reader.subject)
    return found


class _Reader:
    """`candidate` is the first free noun since a clause could have begun: it is the subject if a verb comes next."""

    def __init__(self, units: TaggedSentence) -> None:
        self.units = units
        self.subject: int | None = None
        self.candidate: int | None = None
        self.has_verb = False
        self.may_begin = True
        self.governed = False  # by a preposition

    def read(self, index: int) -> None:
        units = self.units
        tag, before = units[index].tag, units[index - 1].tag
        framed = self.subject is not None and units[self.subject].tag == "frame"
        if tag in ("pronoun", "they"):
            self.subject, self.candidate, self.may_begin, self.has_verb = index, None, False, False
        elif tag in (*NOUNS, "frame", "text", "it"):
            self._noun(index, framed)
        elif tag in VERBS:
            if self.candidate is not None and before != "and":
                self.subject = self.candidate
            framed = self.subject is not None and units[self.subject].tag == "frame"
            self.candidate, self.governed, self.has_verb = None, False, True
            self.may_begin = framed or tag == "suggest"
        elif tag in _PREPOSITIONS:
            self.governed = not (framed or (tag == "of" and units.among(index - 1, "groups")))
        elif tag in ("who", "that") and "suggest" not in (before, units[units.skip(index + 1, 1, CHAIN)].tag):
            noun = units.skip(index - 1, -1, ("comma",))
            if self.subject is None or tag == "that" or units[noun].tag != "word":
                self.subject = noun
            self.candidate, self.may_begin = None, False
        elif tag in ("while", "colon", "stop") or (tag in ("comma", "and") and self.has_verb):
            self.candidate, self.may_begin, self.governed = None, True, False
        elif tag == "comma" or (tag == "determiner" and before in (*NOUNS, "frame") and self.subject is None):
            self.governed = False

    def _noun(self, index: int, framed: bool) -> None:
        if self.governed:
            return
        units, candidate = self.units, self.candidate
        if candidate is None:
            if not self.may_begin:
                return
        else:
            # The last noun of "the man's old dog" is its head, and a thing after a person is more likely a verb.
            run = units.skip(candidate + 1, 1, ("genitive", "adjective", "word", "frame")) >= index
            owned = units[candidate + 1].tag == "genitive"
            grouped = units[candidate + 1].tag == "of" and units.among(candidate, "groups")
            if not (framed or grouped or (run and (owned or units[candidate].tag not in _ANIMATE))):
                return
        if self.subject is None or self.subject == candidate or framed or units[self.subject + 1].tag == "colon":
            self.subject = index
        self.candidate, self.may_begin = index, False
