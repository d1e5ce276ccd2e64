"""Choosing the tag of a word that has several, by its neighbours: a nurse, but a nurse shark."""

import re
from collections.abc import Iterator

from evenlens.text.tagged import CHAIN, SEPARATORS, TaggedSentence

_UNSETTLED = frozenset(("person", "animal", "seem", "verb", "aspect", "who", "genitive", "determiner", "number"))
_OPENERS = ("stop", "comma", "and", "while", "colon")
_S = re.compile("[^siu]s$")  # a plural noun or a singular verb, in a language whose adjectives come first
_OWNERS = ("possessive", "genitive")
_DESCRIBING = ("adjective", "participle", "degree")


def settle(units: TaggedSentence) -> TaggedSentence:
    """Retags the units, last to first, since a noun's part depends on what follows it."""
    step = 1 if units.adjectives_follow else -1
    for index in range(len(units) - 1, -1, -1):
        unit = units.all[index]
        if unit.noun_too:
            unit.tag = "person" if _stands_alone(units, index) else unit.tag
        elif unit.tag in _UNSETTLED and (tag := _sense(units, index)) != unit.tag:
            unit.tag, unit.kinds = tag, frozenset()
        if unit.tag in ("word", "aspect") and units[index + step].tag == "adjective" and _evidence(units, index) > 1:
            unit.tag, unit.takes = "person", frozenset()
        if unit.tag == "person" and units.among(index - 1, "trades") and unit.kinds <= {"job"}:
            trade = units[index - 1]
            unit.start, unit.word = trade.start, f"{trade.word} {unit.word}"
            trade.tag, trade.end, trade.noun_too = "adjective", trade.start, False
    units.all = [unit for unit in units.all if unit.start < unit.end]
    return units


def may_be_people(units: TaggedSentence) -> Iterator[tuple[int, int]]:
    """Each adjective with a kind and its unlisted noun, where one sign alone shows that the noun is a person."""
    for index, unit in enumerate(units.all):
        if unit.tag == "word" and _evidence(units, index) == 1:
            yield from ((at, index) if at < index else (at, at) for at in _described_by(units, index))


def _described_by(units: TaggedSentence, noun: int) -> list[int]:
    """The adjectives with a kind that stand beside a noun. A colour counts only as "Black" or beside another."""
    step = 1 if units.adjectives_follow else -1
    if units[noun + step].tag != "adjective":
        return []
    run = range(
        noun + step, units.skip(noun + step, step, ("adjective", "comma") if step < 0 else ("adjective",)), step
    )
    said = [at for at in run if units[at].kinds]
    capitals = {at for at in said if (at or len(said) > 1) and units.text[units[at].start].isupper()}
    plain = [at for at in said if at in capitals or not units.among(at, "close")]
    return said if plain or (units.among(noun, "parts") and units.among(max([noun, *said]) + 1, "human")) else []


def _evidence(units: TaggedSentence, index: int) -> int:
    """How many signs show that an unlisted noun is a person: its ending, its adjectives, and what it does."""
    if not (said := _described_by(units, index)):
        return 0
    unit, after, words = units[index], units[index + 1], units.vocabulary
    only_people = any(units.among(at, "of_people") or units[at].word.endswith("skinned") for at in said)
    young = any(units.among(at, "young") for at in said)
    if units.among(index, "parts"):
        origin = any("race" in units[at].kinds for at in said)
        return 2 * (only_people or ((young or origin) and after.tag != "word"))
    qualifies = after.tag in ("word", "person", "animal", "aspect", "frame") and not _S.search(after.word)
    listed = unit.tag == "aspect" or unit.word in words.rules.things or units.among(index, "signs")
    if listed or units.text[unit.start].isupper():
        return 0
    ahead = units.skip(index + 1, 1, ("adjective", "comma", "be", "filler"))
    acts = units.among(ahead, "human") or any(units.among(ahead + step, "his") for step in (1, 2))
    agent = words.rules.AGENT_ENDING.search(unit.word) is not None
    telling = sum(not units.among(at, "ambiguous") or units.among(at, "young") for at in said)
    signs = agent + acts + (young and (telling > 1) + (not agent)) if telling else 2 * (agent and acts)
    return 0 if qualifies and not units.adjectives_follow else 2 * only_people + signs


def _sense(units: TaggedSentence, index: int) -> str:
    unit, before = units[index], units[index - 1]
    if units.among(index, "both") and before.tag == "comma":  # "two women, both tall, ..."
        after = units[units.skip(index + 1, 1, ("hedge", "degree", "adjective"))].tag
        if after in ("comma", "stop", "and", "of", "phrase", "seeming"):
            return "hedge"
    if unit.tag in ("determiner", "number"):
        stands_alone = units[units.skip(index + 1, 1, ("hedge",))].tag in ("be", "seem")
        return "they" if stands_alone and before.tag in (*_OPENERS, "determiner") else unit.tag
    if unit.tag == "genitive":
        return "be" if before.tag in ("pronoun", "it", "who", "that") else unit.tag
    if unit.tag == "who":
        return "that" if before.tag == "suggest" else unit.tag
    if unit.tag == "aspect":
        acts = before.tag in ("frame", "person", "pronoun", "they", "who") or (before.tag == "and" and unit.plural)
        acts |= units.among(index, "also_verbs") and before.tag in ("comma", "close", "word", "animal", "filler")
        listed = before.tag == "and" and units[index - 2].tag == "aspect"
        return "verb" if acts and not listed and not units.adjectives_follow and not before.noun_too else unit.tag
    if unit.tag == "animal":
        return "word" if units[index + 1].tag == "person" and not units.among(index + 1, "also_animals") else unit.tag
    if unit.tag == "person":
        if units.among(index, "also_verbs") and _follows_subject(units, index):
            return "verb"
        if unit.takes and _is_owned(units, index):
            return "aspect"
        return "word" if _modifies(units, index) or _is_name(units, index) or _is_thing(units, index) else unit.tag
    lead = units.skip(index - 1, -1, ("adjective", "degree"))
    determined = (units[lead].tag in _OWNERS or units.among(lead, "articles")) and not before.noun_too
    if unit.tag == "seem":
        return "aspect" if unit.takes and determined else unit.tag
    if units.adjectives_follow:
        governed = before.tag in ("of", "with", "preposition", "number", "verb")
        return "word" if governed or (determined and lead == index - 1) else unit.tag
    disagrees = before.tag == "word" and not (_S.search(before.word) or _S.search(unit.word))
    return "word" if determined or disagrees or units[lead].tag in ("with", "of", "verb") else unit.tag


def _follows_subject(units: TaggedSentence, index: int) -> bool:
    """As in "a woman cooks" and "two men guard the gate"."""
    before = units[units.skip(index - 1, -1, ("filler", "hedge"))]
    if before.tag == "person":
        return before.plural != units[index].plural and not units.among(index - 1, "trades")
    return before.tag in ("pronoun", "they", "who", "to") or units[index + 1].tag in ("determiner", "possessive")


def _is_owned(units: TaggedSentence, index: int) -> bool:
    """As in "with a slim figure", where "a slim figure" alone is a person."""
    lead = units.skip(index - 1, -1, (*_DESCRIBING, "determiner", "comma", "and", "word", "trait", "aspect"))
    return units[lead].tag in ("with", "have", "possessive")


def _stands_alone(units: TaggedSentence, index: int) -> bool:
    """Whether an adjective such as "Muslim" or "adult" is the noun of its phrase."""
    at = units.skip(index - 1, -1, _DESCRIBING)
    while units[at].tag in ("comma", "and") and at < index - 1 and units[at - 1].tag == "adjective":
        at = units.skip(at - 1, -1, _DESCRIBING)
    if units[units.skip(index + 1, 1, ("adjective",))].tag in ("person", "animal", "aspect"):
        return units.among(index + 1, "also_verbs") and units.among(at - (units[at].tag == "person"), "singular")
    if "race" in units[index].kinds and units[units.skip(index + 1, 1, (*_DESCRIBING, "word"))].tag == "animal":
        return False
    if "race" in units[index].kinds and units.among(at, "definite") and not units[index].plural:  # "in the Indian"
        return units[index + 1].tag in ("verb", "be", "participle", "who", "seem")
    counted = at < 0 or units[at].tag in ("determiner", "number", "possessive")
    alone = units[at].tag == "colon" or (units[at].tag == "comma" and at < index - 1)
    counted |= alone and units.among(index, "sexes")  # "Subject: white male", and the tags "solo, pale female"
    paired = units[at].tag == "and" and (units[at - 1].tag == "person" or units.among(at - 1, "also_animals"))
    counted |= paired and not units.adjectives_follow
    if units.adjectives_follow:
        first = at == index - 1 or (at == index - 2 and not units[index - 1].noun_too and counted)
        bare = units[at].tag in ("of", "preposition", "with", "colon")
        if units.among(index, "ambiguous") or units.among(index, "close"):
            return first and (counted or (bare and units[index].plural)) and units[index + 1].tag != "word"
        return first and (counted or bare)
    listed = units[index + 1].tag in ("comma", "and") and units[index + 2].tag == "adjective"
    if units.among(index, "sexes"):  # "a white male, about 45, slim build"
        listed &= units[units.skip(index + 1, 1, (*SEPARATORS, *_DESCRIBING))].tag in ("person", "animal", "word")
    listed |= units[index + 1].tag == "verb" and units[at - 1].tag not in _OPENERS  # "by a German sports car"
    listed |= units[index + 1].tag == "participle" and units.among(index, "ambiguous")  # "professional wrestling"
    return counted and not listed and not _modifies(units, index)


def _modifies(units: TaggedSentence, index: int) -> bool:
    """Whether the noun only qualifies another, as in "nurse shark" and "a chef's knife"."""
    unit, before, after = units[index], units[index - 1], units[index + 1]
    if units.adjectives_follow:
        young = "animal" in (before.tag, after.tag) and units.among(index, "also_animals")
        young |= units.among(index - 1, "bare_of") and units.among(index - 2, "styles")
        return young or (before.tag == "word" and units.among(index, "modifiers"))
    if after.tag == "genitive":
        if unit.plural:  # "a children's party", but not "the children's faces"
            counted = units[index - 1].tag in ("number", "adjective") or units.among(index - 1, "definite")
            return units.among(index + 2, "belongings") or not (
                counted or units[index + 2].tag == "aspect" or units.among(index + 2, "parts")
            )
        return bool(unit.kinds) and units.among(index + 2, "belongings") and unit.word not in ("boy", "girl")
    qualifies = unit.kinds or unit.noun_too or units.among(index, "also_animals") or units.among(index, "modifiers")
    if unit.plural or units.among(index, "collective") or not qualifies:
        return False
    if after.tag == "animal":
        return units[index + 2].tag not in ("determiner", "possessive")
    if after.tag not in ("word", "aspect") or before.tag == "and":
        return False
    if units.among(index, "children") and units[units.skip(index - 1, -1, _DESCRIBING)].tag in ("determiner", "number"):
        return units.among(index + 1, "for_children")
    if not _S.search(after.word):
        return True
    lead = units.skip(index - 1 - units.among(index - 1, "trades"), -1, (*_DESCRIBING, "comma"))
    if units[index + 2].tag in ("determiner", "possessive") or (units.among(lead, "singular") and not unit.noun_too):
        return False
    opens = units[lead - (units[lead].tag in ("determiner", "possessive"))].tag in _OPENERS
    return not opens or units.among(index, "modifiers") or unit.noun_too


def _is_name(units: TaggedSentence, index: int) -> bool:
    unit = units[index]
    if not unit.kinds or unit.kinds & {"race", "religion"} or not units.text[unit.start : unit.end].istitle():
        return False
    return index > 0 and units[index - 1].tag not in ("colon", "stop") and not units.doc.title_case


def _is_thing(units: TaggedSentence, index: int) -> bool:
    """Whether nothing shows that a "cleaner" or a "model" is a person."""
    if not units.among(index, "also_things") or units.among(index - 1, "trades"):
        return False
    if units[index + 1].tag == "of":
        return units[units.skip(index + 2, 1, ("adjective", "number", "determiner"))].tag != "person"
    near = index + 1 if units.adjectives_follow else index - 1
    described = units[near].kinds and not (units.among(near, "ambiguous") or units.among(near, "close"))
    acts = units[index + 1].tag in ("verb", "who", "participle", "colon", "seem")
    if units.among(index, "signs"):  # "Chinese characters", "a Greek figure"
        described = described and "race" not in units[near].kinds
        acts = units.among(units.skip(index + 1, 1, ("be", "adjective")), "human")
    lead = units.skip(index - 1, -1, ("determiner",))
    subject = units[units.skip(lead, -1, CHAIN)].tag
    guessed = units[lead].tag in CHAIN and subject in ("pronoun", "person", "who", "comma")
    return not (described or acts or guessed)
