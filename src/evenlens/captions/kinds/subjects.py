"""The subject of each clause, from the order of a sentence's nouns and verbs."""

from evenlens.text.tagged import CHAIN, MODIFIERS, NOUNS, VERBS, TaggedSentence

_PREPOSITIONS = ("preposition", "with", "of", "to", "judging")
_INERT = frozenset((*MODIFIERS, "filler", "number", "possessive"))
_ANIMATE = ("person", "animal", "aspect")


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
