"""What an adjective is attached to: the noun after it, the noun before it, or a verb such as "seems"."""

from evenlens.text.tagged import LINKS, MODIFIERS, SEPARATORS, SOFTENERS, TaggedSentence

_FURTHEST = 8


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
