"""Cutting units out of a sentence, with the commas and conjunctions around them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from evenlens.text.tagged import BOUNDS, CHAIN, LINKS, MODIFIERS, NOUNS, SEPARATORS, SOFTENERS, VERBS, TaggedSentence

_IN_ITEM = (*MODIFIERS, "word", "aspect", "determiner", "trait")
_OPENS_CLAUSE = ("pronoun", "they", *VERBS)


@dataclass(frozen=True)
class Cut:
    """`new` takes the place of units `first` to `last`. With `last` before `first`, it goes in before `first`."""

    first: int
    last: int
    new: str = ""


def apply(units: TaggedSentence, cuts: Sequence[Cut]) -> str:
    """The sentence after the cuts, or "" if no word is left but a field's name."""
    doc = units.vocabulary.rules.doc(units.text)
    for cut in cuts:
        if tokens := doc.within(units[cut.first].start, units[cut.last].end) if cut.first <= cut.last else range(0):
            doc.remove(tokens[0], tokens[-1])
        if cut.new:
            doc.put(tokens[0] if tokens else doc.within(0, units[cut.last].end)[-1], cut.new)
    text, label = doc.finish()[0], next((unit.end for unit in units.all[:4] if unit.tag == "colon"), 0)
    kept = text[label:] if text.startswith(units.text[:label]) else text
    return text if re.search(r"[^\W_]", re.sub(r"^\d+\.", "", kept)) else ""


def drop_aside(units: TaggedSentence, first: int, last: int) -> list[Cut]:
    """Cuts a phrase with the commas or brackets that set it apart."""
    before, after = units[first - 1].tag, units[last + 1].tag
    if before == "open" and after == "close":
        return [Cut(first - 1, last + 1)]
    if before in ("stop", "colon", "open"):
        return [Cut(first, last + (after in SEPARATORS))]
    if before == "and" or (before == "while" and after in BOUNDS):
        return [Cut(first - 1 - (units[first - 2].tag == "comma"), last)]
    if before == "comma" and after == "comma":
        return [Cut(first - 1, last + _needs_no_comma(units, first - 1, last + 1))]
    if before == "comma" and after == "and" and units[last + 2].tag not in _OPENS_CLAUSE:
        return [Cut(first, last + 1)] if units[first - 2].tag == "person" else [Cut(first - 1, last)]
    return [Cut(first - (before == "comma"), last)]


def drop_item(units: TaggedSentence, first: int, last: int, tags: tuple[str, ...]) -> list[Cut]:
    """Cuts one of "tall, bald and thin" with its comma or conjunction. Empty if no neighbour has one of the tags."""
    after, before = units.skip(last + 1, 1, SEPARATORS), units.skip(first - 1, -1, SEPARATORS)
    neighbour, joined = units.skip(after, 1, SOFTENERS), units[after - 1].tag == "and"
    unlisted = joined and units[neighbour].tag == "word" and units[neighbour + 1].tag in BOUNDS
    listed = units[neighbour].tag in tags and (joined or units[neighbour].tag != "participle")
    listed |= joined and units[neighbour].tag == "of"
    listed &= not (units.adjectives_follow and units.vocabulary.rules.is_activity(units[neighbour].word))
    if after > last + 1 and (listed or unlisted) and (joined or units[first - 1].tag != "person"):
        if units[first - 1].tag == "comma" and units[before].tag in tags and joined:
            return [Cut(first - 1, after - 2)]
        return [Cut(first, after - 1)]
    unlisted = units[before].tag == "word" and units[before - 1].tag in LINKS
    if before < first - 1 and (units[before].tag in tags or unlisted):
        return drop_last_item(units, first, last) if units[first - 1].tag == "and" else drop_aside(units, first, last)
    return []


def drop_last_item(units: TaggedSentence, first: int, last: int) -> list[Cut]:
    """Cuts "and c" from "a, b and c", and puts the conjunction in the comma's place."""
    start = units.skip(first - 1, -1, SEPARATORS)
    comma = units.skip(start, -1, _IN_ITEM)
    opener = units.skip(comma - 1, -1, (*_IN_ITEM, "comma"))
    cuts = [Cut(start + 1, last)]
    if units[comma].tag == "comma" and units[opener].tag in ("with", "have", *LINKS):
        cuts.append(Cut(comma, comma, f" {units[first - 1].word}"))
    return cuts


def opens_list(units: TaggedSentence, last: int) -> bool:
    """Whether another noun phrase is listed after the one that ends here."""
    if units[last + 1].tag == "and":
        after = units.skip(last + 2, 1, ("determiner", *MODIFIERS))
        return units[after].tag in ("word", "aspect", "trait") and units[last + 2].tag != "participle"
    rest = [unit.tag for unit in units.all[last + 2 :]]
    items = rest[: rest.index("and")] if "and" in rest else ["verb"]
    return units[last + 1].tag == "comma" and bool(items) and set(items) <= {*_IN_ITEM, "comma"}


def has_verb(units: TaggedSentence, end: int, start: int = 0) -> bool:
    """Whether a main verb comes before `end`. That of "who ..." doesn't count."""
    verbs = sum(units[at].tag in VERBS and units[at - 1].tag not in CHAIN for at in range(start, end))
    return verbs > sum(units[at].tag == "who" for at in range(start, end))


def _needs_no_comma(units: TaggedSentence, opening: int, closing: int) -> bool:
    """Whether what stands on both sides of an aside runs on once it is gone."""
    person = next((at for at in range(opening) if units[at].tag in ("person", "pronoun")), opening)
    if any(units[at].tag == "comma" for at in range(person, opening)):
        return False
    after = units[units.skip(closing + 1, 1, ("filler",))].tag
    if after == "and":
        return units[closing + 2].tag not in ("pronoun", "they") and units[closing + 3].tag != "verb"
    if after in ("participle", "preposition", "with"):
        return units[opening - 1].tag == "person"
    in_field = any(unit.tag == "colon" for unit in units.all[:opening])
    return after in VERBS or (after in NOUNS and not in_field and not has_verb(units, opening))
