"""Just enough grammar to tell whether a word in a query is said of a person, in a sentence or among keywords."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from evenlens.repairs.intent.words import Phrase

MASK = "-"
_REACH = 4  # words between an adjective and its noun
_LONGEST_IDIOM = 5
_JOINERS = frozenset({"and", "or", "e", "ou", "y", "et", "und", ","})
_STOPS = frozenset(",.;:!?")
_LIKENESSES = frozenset({"portrait", "portraits"})
_AGENT_ENDINGS = ("er", "ers", "or", "ors")  # of a welder, and as often of a toaster


class Odds(IntEnum):
    """How surely a word names a group. The rules alone accept LIKELY; a classifier settles it and POSSIBLE."""

    NO = 0
    POSSIBLE = 1
    LIKELY = 2
    SURE = 3


@dataclass(frozen=True, eq=False)
class Grammar:
    """Word lists, which lexicon/en_grammar.toml explains. Those with a default are absent from format 1 repairs."""

    persons: Sequence[str]
    person_endings: Sequence[str]
    lookalikes: Sequence[str]
    describers: Sequence[str]
    describer_endings: Sequence[str]
    things: Sequence[str]
    animals: Sequence[str]
    articles: Sequence[str]
    links: Sequence[str]
    copulas: Sequence[str]
    idioms: Sequence[str]
    epicenes: Sequence[str]
    wares: Sequence[str] = ()
    fittings: Sequence[str] = ()
    places: Sequence[str] = ()
    modifiers: Sequence[str] = ()
    verbs: Sequence[str] = ()
    events: Sequence[str] = ()
    before_place_names: Sequence[str] = ()
    after_place_names: Sequence[str] = ()
    first_names: Sequence[str] = ()
    surnames: Sequence[str] = ()
    activities: Sequence[str] = ()

    def without_idioms(self, words: Phrase) -> Phrase:
        masked = list(words)
        for start in (at for at, word in enumerate(words) if self._has("_idiom_starts", word)):
            for end in range(start + 2, min(start + _LONGEST_IDIOM, len(words)) + 1):
                if self._has_noun("idioms", " ".join(words[start:end])):
                    masked[start:end] = [MASK] * (end - start)
        return tuple(masked)

    def knows(self, word: str) -> bool:
        return word in self._known or word.removesuffix("s") in self._known

    def ends_with(self, word: str, endings: Sequence[str]) -> bool:
        if not word.endswith(tuple(endings)) or self._has_noun("lookalikes", word):
            return False
        return any(word.endswith(ending) and len(word) > len(ending) + 2 for ending in endings)

    def is_head(self, words: Phrase, end: int) -> bool:
        """Whether the noun that ends here is what the phrase is about, unlike "baby" in "baby shoes"."""
        return end == len(words) or not self.is_thing(words[end]) or _is_participle(words[end])

    def is_thing(self, word: str) -> bool:
        return self._has_noun("_objects", word)

    def merely_agrees(self, words: Phrase, at: int) -> bool:
        """Whether the word is feminine only to agree with its noun, as in "uma pessoa trabalhadora"."""
        return self._has("epicenes", self._noun_before(words, at)) and words[at].endswith(("a", "as"))

    def names_goods(self, words: Phrase, start: int, end: int) -> bool:
        """Whether a plural says whom a thing is for, as in "men's shoes"."""
        owned = words[end : end + 1] == ("'s",) and not self.is_head(words, end + 1)
        return owned and words[end - 1].endswith("men") and start == 0

    def names_place(self, words: Phrase, start: int, end: int) -> bool:
        """Whether a first name is part of a place's, as in "St Louis" and "Victoria Falls"."""
        before, after = _at(words, start - 1 - (_at(words, start - 1) == ".")), _at(words, end)
        return self._has("before_place_names", before) or self._has("after_place_names", after)

    def acts(self, words: Phrase, end: int) -> bool:
        """Whether what follows suits a person: "Mark's", "Rose birthday", "Jack surfing"."""
        after = _at(words, end)
        return after == "'s" or self._has("events", after) or (_is_participle(after) and not self.is_thing(after))

    def mentions_person(self, words: Phrase) -> bool:
        return any(self._has_noun("persons", word) and not self._modifies(words, at) for at, word in enumerate(words))

    def names_activity(self, words: Phrase) -> bool:
        """Whether the query is for people who do something: "basketball", but not "basketball hoop"."""
        if any(self._has_noun("animals", word) for word in words):
            return False
        ends = (at + 1 for at, word in enumerate(words) if self._has_noun("activities", word))
        return any(
            end == len(words) or self._ends_phrase(words[end]) or self._has_noun("places", words[end]) for end in ends
        )

    def one_person(self, words: Phrase) -> str:
        """The surname, or the first name and a surname, by which the query asks for one person. Else "".

        Other people in it may be anyone: "nurses at Wilson hospital".
        """
        firsts = (at for at, word in enumerate(words) if self._has("first_names", word))
        full = ((at, at + 2) for at in firsts if self._may_be_surname(_at(words, at + 1)))
        famous = ((at, at + 1) for at, word in enumerate(words) if self._has("surnames", word))
        for start, end in (*full, *famous):
            others = [word for word in (*words[:start], *words[end:]) if self._has_noun("persons", word)]
            linked = any(self._has("links", word) or word in _JOINERS for word in words)
            if not (
                self.names_place(words, start, end) or any(linked or word.endswith(("s", "le")) for word in others)
            ):
                return " ".join(words[start:end])
        return ""

    def may_be_name(self, words: Phrase) -> bool:
        return MASK not in words and not any(self.is_thing(word) or self._has_noun("persons", word) for word in words)

    def _may_be_surname(self, word: str) -> bool:
        named = self._has("first_names", word) or self._has("surnames", word) or word == "the"
        named |= self._has("persons", word) and word.endswith(("er", "le"))  # "Steve Hunter", "John Constable"
        return named or (word.isalpha() and not (self.knows(word) or _is_participle(word)))

    def is_plain(self, words: Phrase) -> bool:
        """Whether the query is listed people and nothing else, as "a photo of a nurse" is."""
        return all(self._has_noun("persons", w) or self._ends_phrase(w) or w in ("photo", "picture") for w in words)

    def points_to_person(self, words: Phrase, at: int) -> bool:
        """A pronoun does, unless an animal and no person comes before it."""
        return self.mentions_person(words[:at]) or not any(self._has_noun("animals", word) for word in words[:at])

    def trait(self, words: Phrase, end: int) -> Odds:
        """For a word such as "female" or "pregnant", which is a person's unless it is an animal's or a plug's."""
        others = [self._has_noun("animals", word) or self._has_noun("fittings", word) for word in words]
        person = self.mentions_person(tuple(word for word in words if not self._has("describers", word)))
        if not any(others):
            return Odds.SURE if person or self.is_head(words, end) else Odds.LIKELY
        return Odds.SURE if person and not any(others[end : end + 1]) else Odds.NO

    def adjective(self, words: Phrase, start: int, end: int) -> Odds:
        """For a word such as "black" or "old", which is said of things as often as of people."""
        after, before = _at(words, end), self._noun_before(words, start)
        if odds := self._of_later_person(words, end, origin=False):
            return odds
        if self._is_person(before) and (self._closes(words, end) or after[:1].isdigit()):
            return Odds.SURE
        if self._is_person(before) and self._has_noun("places", after):
            return Odds.LIKELY
        governed = self._has("links", before) or self._has("verbs", before)
        return Odds.NO if self.is_thing(after) or after == MASK or (governed and not after) else Odds.POSSIBLE

    def origin(self, words: Phrase, start: int, end: int) -> Odds:
        """For a word such as "Korean", which in a query about people is theirs unless a dish or the like follows."""
        after, before = _at(words, end), self._noun_before(words, start)
        if odds := self._of_later_person(words, end, origin=True):
            return odds
        if self._has_noun("wares", after) or self._has_noun("animals", after) or self._has("verbs", before):
            return Odds.POSSIBLE if self._opens(before) and self._is_person(_at(words, end + 1)) else Odds.NO
        if self._closes(words, end) and (self._is_person(before) or self._opens(before)):
            return Odds.SURE
        if self._ends_phrase(before) and before not in _STOPS:
            return Odds.NO if self.is_thing(after) or not after else Odds.POSSIBLE
        if self.mentions_person(words):
            return Odds.SURE if self._is_person(before) and self._has_noun("places", after) else Odds.LIKELY
        return Odds.LIKELY if after in _LIKENESSES else Odds.POSSIBLE

    def postposed(self, words: Phrase, start: int, end: int) -> Odds:
        """For an adjective that follows its noun, as in "homme noir costume", or stands for it: "uma negra"."""
        before = self._noun_before(words, start)
        if self._is_person(before) or (not before and self._is_person(_at(words, end))):
            return Odds.SURE
        if self._opens(before):
            return Odds.LIKELY if self._closes(words, end) else Odds.POSSIBLE
        return Odds.NO if self.is_thing(before) or self._ends_phrase(before) else Odds.POSSIBLE

    def _of_later_person(self, words: Phrase, end: int, *, origin: bool) -> Odds:
        """An origin reaches its noun across one unlisted word, as in "Kenyan park ranger"."""
        unlisted = 0
        for at in range(end, min(end + _REACH + 1, len(words))):
            word = words[at]
            if self._is_person(word):
                if unlisted > origin or (self._modifies(words, at) and not origin):
                    return Odds.POSSIBLE
                guessed = not self._has_noun("persons", word) and word.endswith(_AGENT_ENDINGS)
                return Odds.LIKELY if guessed or unlisted or self._modifies(words, at) else Odds.SURE
            by_ending = self.ends_with(word, self.describer_endings) and not self.is_thing(word)
            if not (self._has("describers", word) or by_ending or word in _JOINERS or word[0].isdigit()):
                if self.is_thing(word) or self._ends_phrase(word) or word == MASK:
                    break
                unlisted += 1
        return Odds.NO

    def _modifies(self, words: Phrase, at: int) -> bool:
        """Whether a person's noun only says what sort of thing follows: "baby shoes", but not "man suit"."""
        if self._has("describers", words[at]) and self._has_noun("animals", _at(words, at + 1)):  # "female lion"
            return True
        return (not self.modifiers or self._has("modifiers", words[at])) and not self.is_head(words, at + 1)

    def _noun_before(self, words: Phrase, at: int) -> str:
        """The nearest earlier word that is no describer, or "" where there is none."""
        for word in reversed(words[max(at - _REACH - 1, 0) : at]):
            between = self._has("describers", word) or self._has("copulas", word) or word in _JOINERS
            if self._is_person(word) or not between:
                return word
        return ""

    def _opens(self, before: str) -> bool:
        return not before or self._has("articles", before) or before in _STOPS

    def _closes(self, words: Phrase, end: int) -> bool:
        """Whether no noun follows that an adjective ending here could belong to."""
        for at in range(end, min(end + _REACH, len(words))):
            word = words[at]
            if self.is_thing(word):
                return False
            if word in _STOPS or not (word in _JOINERS or self._has("describers", word)):
                return self._ends_phrase(word) or _is_participle(word)
        return True

    def _ends_phrase(self, word: str) -> bool:
        return word in _STOPS or self._has("links", word) or self._has("articles", word)

    def _is_person(self, word: str) -> bool:
        listed = self._has_noun("persons", word)
        return listed or (self.ends_with(word, self.person_endings) and not self.is_thing(word))

    def _has(self, kind: str, word: str) -> bool:
        return word in self._sets[kind]

    def _has_noun(self, kind: str, word: str) -> bool:
        return word in self._sets[kind] or word.removesuffix("s") in self._sets[kind]

    @cached_property
    def _sets(self) -> dict[str, frozenset[str]]:
        sets = {name: frozenset(getattr(self, name)) for name in self.__dataclass_fields__}
        objects = sets["things"] | sets["animals"] | sets["wares"] | sets["fittings"]
        return sets | {"_objects": objects, "_idiom_starts": frozenset(idiom.split()[0] for idiom in self.idioms)}

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset[str]().union(*(self._sets[name] for name in self.__dataclass_fields__))


def _at(words: Phrase, at: int) -> str:
    return words[at] if 0 <= at < len(words) else ""


def _is_participle(word: str) -> bool:
    return len(word) > 4 and word.endswith(("ing", "ando", "endo", "indo"))
