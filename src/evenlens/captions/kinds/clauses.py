"""Cutting a phrase or a predicate out of a sentence, with the commas, verb or clause that it leaves idle."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from evenlens.captions.kinds.attachment import Attachment
from evenlens.text.lexicon import words
from evenlens.text.tagged import BOUNDS, CHAIN, LINKS, MODIFIERS, NOUNS, SEPARATORS, SOFTENERS, VERBS, TaggedSentence

_IN_ITEM = (*MODIFIERS, "word", "aspect", "determiner", "trait")
_OPENS_CLAUSE = ("pronoun", "they", *VERBS)
_IN_SUBJECT = (*MODIFIERS, *NOUNS, "determiner", "number", "possessive", "genitive", "of", "it")
_POINTS_BACK = words("pronoun they person aspect possessive genitive determiner hedge it of and")
_LEADS_ON = ("preposition", "participle", "filler")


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


class Clauses:
    def __init__(self, attachment: Attachment) -> None:
        self.attachment, self.units = attachment, attachment.units

    def drop_predicate(self, link: int, first: int, last: int) -> list[Cut]:
        """Cuts units `first` to `last`, which are all that the verb `link` says."""
        units = self.units
        start = units.skip(units.skip(link - 1, -1, CHAIN) + 1, 1, ("to",))
        before, after = units[start - 1].tag, "while" if units.among(last + 1, "times") else units[last + 1].tag
        following = units.skip(last + 1, 1, SEPARATORS)
        joined = units[following - 1].tag == "and"
        ahead = units.skip(following, 1, ("hedge", "filler", "degree"))
        next_tag = units[ahead].tag
        if joined and units[link].tag in LINKS and self._is_predicate(ahead):  # "is relaxed and comfortable"
            return [Cut(first, following - 1)]
        verb_follows = following > last + 1 and (next_tag in VERBS or (joined and next_tag == "word"))
        if units[units.skip(start, 1, ("hedge",))].tag == "seeming":
            return drop_aside(units, start, last)
        if before in ("who", "that") and units[start - 2].tag != "suggest":
            return [Cut(start, following - 1)] if verb_follows and joined else drop_aside(units, start - 1, last)
        if self._inference(start) is not None and not joined:
            return self.drop_clause(start, last)
        if before == "and" or (before == "comma" and has_verb(units, start - 1, self._start(start))):
            if before == "and" and after in (*_LEADS_ON, "with"):
                return self._shortened(start, last + 1)
            return drop_aside(units, start, last)
        has = units[following].tag == "with" or (units[following].tag == "of" and after == "comma")
        if has or after in _LEADS_ON or (after == "comma" and next_tag == "participle"):
            return self._shortened(start, following)
        if verb_follows:
            return [Cut(start, following - 1)]
        joint = following + (units[following].tag == "while")
        if joint > last + 1 and self._same_subject(start, joint):
            return [Cut(start, joint)]
        if joint > following and units[joint].tag == "participle":
            return self._shortened(start, joint)
        return self.drop_clause(start, last)

    def _is_predicate(self, index: int) -> bool:
        """Whether what starts here, after "and", needs the verb before it."""
        units, unit = self.units, self.units[index]
        if unit.tag == "word":
            has_object = units[index + 1].tag in ("determiner", "possessive")
            return not has_object and units.vocabulary.rules.ADJECTIVE_ENDING.search(unit.word) is not None
        return unit.tag == "preposition"

    def drop_clause(self, verb: int, last: int) -> list[Cut]:
        """Cuts a clause from its subject to `last`. A subject that tells what can be seen is kept, as "visible"."""
        units, start = self.units, self._start(verb)
        following = units.skip(last + 1, 1, SEPARATORS)
        if (suggests := self._inference(verb)) is not None:
            return self.drop_inference(suggests, last)
        if units.among(start, "whose"):
            return drop_aside(units, start, last)
        if units[following].tag == "judging" and self._points_back(start, verb):
            return [Cut(start, following), self._shown(following + 1, units.skip(len(units) - 1, -1, ("stop",)))]
        if units[0].tag == "judging" and units[last + 1].tag == "stop" and self._points_back(start, verb):
            return [Cut(0, 0), Cut(start - 1, last), self._shown(1, start - 2)]
        if self._points_back(start, verb) and self._is_known(start) and not units.among(last + 1, "times"):
            if units[start - 1].tag in (*SEPARATORS, "while") and has_verb(units, start):
                return [Cut(units.skip(start - 1, -1, (*SEPARATORS, "while")) + 1, last)]
            in_field = units[start - 1].tag == "colon"
            if units[last + 1].tag == "stop" and last + 2 >= len(units):
                if in_field or start <= 2 or units[start - 2].tag == "frame":
                    return [Cut(start if in_field else 0, last)]
            elif units[following].tag != "participle":
                return [Cut(start, following - (units[following].tag not in ("while", "stop")))]
        return [Cut(verb, last, self._word("visible", verb))]

    def drop_inference(self, verb: int, last: int) -> list[Cut]:
        """Cuts "suggests" or ", suggesting", and what is suggested."""
        units = self.units
        start = units.skip(verb - 1, -1, (*CHAIN, "that")) + 1
        if units[start - 1].tag in SEPARATORS or has_verb(units, start, self._start(start)):
            return drop_aside(units, start, last)
        return self.drop_clause(start, last)

    def _shortened(self, verb: int, kept: int) -> list[Cut]:
        """Turns "looks tired in a suit" into "is in a suit", and "is tall, with a beard" into "has a beard"."""
        if self.units[kept].tag in ("with", "of"):
            return [Cut(verb, kept, self._word("have", verb))]
        return [Cut(verb, kept - 1, self._word("be", verb))]

    def _shown(self, first: int, last: int) -> Cut:
        """Adds "is visible" after these units."""
        units = self.units
        head = units.skip(first, 1, (*MODIFIERS, *NOUNS, "determiner", "possessive", "genitive", "number"))
        many = any(re.search("[^s]s$", units[at].word) and units[at].tag in NOUNS for at in range(first, head))
        many |= any(units[at].tag == "and" for at in range(first, last))
        return Cut(last + 1, last, units.vocabulary.wording["visible"][many])

    def _word(self, name: str, verb: int) -> str:
        """The wording in the number of this verb's subject."""
        units, subject = self.units, self.attachment.subjects[verb]
        finite = units.skip(verb, 1, ("hedge", "degree"))
        if units.among(finite, "modals"):
            many = subject is not None and (units[subject].plural or units[subject].tag == "they")
        else:
            many = units.vocabulary.rules.is_plural_verb(units[finite].word.split()[0])
        return units.vocabulary.wording[name][many]

    def _start(self, verb: int) -> int:
        """The first unit of this verb's subject."""
        units = self.units
        subject = self.attachment.subjects[min(units.skip(verb, 1, ("hedge", "degree")), len(units) - 1)]
        if units.among(verb - 2, "whose"):
            return verb - 2
        if subject is None or subject >= verb or units[verb - 1].tag in ("colon", "that"):
            return verb
        at = subject
        at = units.skip(at - 1, -1, ("hedge",) if units[at].tag in ("pronoun", "they") else _IN_SUBJECT) + 1
        while units[at - 1].tag == "and" and not self._joins_clauses(at - 1):
            at = units.skip(at - 2, -1, _IN_SUBJECT) + 1
        return at

    def _joins_clauses(self, conjunction: int) -> bool:
        """True of the first "and" in "she sits, and her smile and posture convey joy", but not of the second."""
        units = self.units
        if units[conjunction - 1].tag == "comma" and has_verb(units, conjunction):
            return True
        joints = (at for at in range(conjunction) if (units[at - 1].tag, units[at].tag) == ("comma", "and"))
        return has_verb(units, conjunction, max(joints, default=0))

    def _inference(self, verb: int) -> int | None:
        """The "suggests" that this verb's clause follows."""
        lead = self.units.skip(self._start(verb) - 1, -1, ("that",))
        return lead if self.units[lead].tag == "suggest" else None

    def _points_back(self, start: int, verb: int) -> bool:
        """Whether the subject adds nothing that can be seen, as "she", "the man" and "his expression" don't."""
        units = self.units
        if units[start].tag == "person" or (units.among(start, "singular") and units[start].tag != "they"):
            return False
        vague = all(units[at].tag in _POINTS_BACK or units.among(at, "vague") for at in range(start, verb))
        return vague and not any(units.among(at, "seen") for at in range(start, verb))

    def _is_known(self, start: int) -> bool:
        """Whether the text has already spoken of a person, so that the clause can go with its subject."""
        return self.attachment.context.introduced or any(u.tag in ("person", "pronoun") for u in self.units.all[:start])

    def _same_subject(self, verb: int, pronoun: int) -> bool:
        units, subject = self.units, self.attachment.subjects[verb]
        if subject is None or units[pronoun].tag not in ("pronoun", "they") or units.among(pronoun, "someone"):
            return False
        if units[subject].tag in ("pronoun", "they"):
            return units[subject].word == units[pronoun].word
        return units[subject].tag == "person" and units[subject].plural == (units[pronoun].tag == "they")
