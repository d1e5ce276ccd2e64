"""What an adjective is attached to, and the subject of each clause, from the order of a sentence's tags."""

from evenlens.text.tagged import CHAIN, LINKS, MODIFIERS, NOUNS, SEPARATORS, SOFTENERS, VERBS, TaggedSentence

_FURTHEST = 8
_PREPOSITIONS = ("preposition", "with", "of", "to", "judging")
_INERT = frozenset((*MODIFIERS, "filler", "number", "possessive"))
_ANIMATE = ("person", "animal", "aspect")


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
