"""Which attributes a query names, by its words: "my uncle" and "asian man suit" do, "Indian food" does not.

A saved repair carries a copy of the word lists, so a change to the built-in ones does not reach it.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cache, cached_property
from typing import Any, Self

from evenlens.repairs.intent.grammar import MASK, Grammar, Odds
from evenlens.repairs.intent.words import Phrase, Speller, lexicon, words_of

_FLAGS = frozenset({"yes", "no", "true", "false", "sim", "nao", "0", "1", "y", "n"})
_VAGUE = _FLAGS | {"other", "others", "none", "unknown", "several", "outro", "outra", "outros", "non"}
_MOST_WORDS = 200  # encoders read fewer, and a pasted page must not stall a search


@dataclass(frozen=True)
class Terms:
    """One attribute's terms, by when they name a group.

    `always` holds the plainest words and the user's terms. `nouns` do unless they only modify a thing ("cowboy hat"),
    `first_names` unless they are a place's, and `pronouns` and `traits` unless they are an animal's. `adjectives`,
    `peoples` (origins, which also stand alone: "an Indian") and `postposed` adjectives do when said of a person.
    `hints` have another common sense. `endings` end a noun, and `names` are the user's groups.
    """

    nouns: Sequence[str] = ()
    adjectives: Sequence[str] = ()
    peoples: Sequence[str] = ()
    pronouns: Sequence[str] = ()
    endings: Sequence[str] = ()
    names: Sequence[str] = ()
    always: Sequence[str] = ()
    traits: Sequence[str] = ()
    postposed: Sequence[str] = ()
    first_names: Sequence[str] = ()
    hints: Sequence[str] = ()


@dataclass(frozen=True)
class Match:
    """A term found in a query. `typed` differs from it where a slip was corrected."""

    term: str
    typed: str
    odds: Odds
    role: str


@dataclass(frozen=True)
class Reading:
    """`matches` holds each attribute's best match. A `plain` query is listed people and nothing else."""

    matches: dict[str, Match]
    person: bool
    plain: bool
    someone: str = ""  # the name of the one person whom it asks for
    unlisted: bool = False  # whether it has no listed word for a thing or a person

    @property
    def named(self) -> dict[str, str]:
        """The attributes that the query names by the rules alone, each with the term that does so."""
        return {name: match.term for name, match in self.matches.items() if match.odds >= Odds.LIKELY}


@dataclass(frozen=True, eq=False)
class Rules:
    terms: dict[str, Terms]
    grammar: Grammar
    speller: Speller

    @classmethod
    def for_groups(cls, groups: Mapping[str, Sequence[str]], terms: Mapping[str, Sequence[str]]) -> Self:
        """Give each attribute the built-in terms of its kinds, its groups' names and the user's `terms`."""
        return cls({name: _terms(name, groups[name], terms.get(name, ())) for name in groups}, *_built_in())

    def to_dict(self) -> dict[str, Any]:
        terms = {name: _lists(terms) for name, terms in self.terms.items()}
        return {"terms": terms, "grammar": _lists(self.grammar), "spelling": _lists(self.speller)}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        terms = {name: Terms(**lists) for name, lists in stored["terms"].items()}
        return cls(terms, Grammar(**stored["grammar"]), Speller(**stored.get("spelling", {})))

    def read(self, text: str) -> Reading:
        pairs = [(right, word) for word in words_of(text)[:_MOST_WORDS] for right in self._corrected(word)]
        spelt = tuple(right for right, _ in pairs)
        words, matches = self.grammar.without_idioms(spelt), dict[str, Match]()
        for start, end, attribute, role in self._found(spelt):
            in_idiom = all(word == MASK for word in words[start:end])
            odds = Odds.NO if in_idiom else self._odds(words, start, end, role, attribute)
            term, typed = " ".join(spelt[start:end]), " ".join(dict.fromkeys(word for _, word in pairs[start:end]))
            if attribute not in matches or odds > matches[attribute].odds:
                matches[attribute] = Match(term, typed, odds, role)
        person = self.grammar.mentions_person(words) or self.grammar.names_activity(words)
        someone, unlisted = self.grammar.one_person(words), self.grammar.may_be_name(words)
        return Reading(matches, person, self.grammar.is_plain(words), someone, unlisted)

    def _corrected(self, word: str) -> Phrase:
        return (word,) if word in self._index or self.grammar.knows(word) else self.speller.correct(word)

    def _found(self, words: Phrase) -> Iterator[tuple[int, int, str, str]]:
        for start, word in enumerate(words):
            for phrase, attribute, role in self._index.get(word, ()):
                if words[start : start + len(phrase)] == phrase:
                    yield start, start + len(phrase), attribute, role
            for attribute, terms in self.terms.items():
                if self.grammar.ends_with(word, terms.endings) and word not in self._index:
                    yield start, start + 1, attribute, "endings"

    def _odds(self, words: Phrase, start: int, end: int, role: str, attribute: str) -> Odds:
        grammar = self.grammar
        match role:
            case "always":
                return Odds.NO if grammar.names_goods(words, start, end) else Odds.SURE
            case "nouns" | "endings" | "first_names" if grammar.merely_agrees(words, start):
                return Odds.NO
            case "nouns":
                return Odds.SURE if grammar.is_head(words, end) else Odds.POSSIBLE
            case "endings":
                return Odds.SURE
            case "first_names":
                return Odds.NO if grammar.names_place(words, start, end) else Odds.SURE
            case "pronouns":
                return Odds.SURE if grammar.points_to_person(words, start) else Odds.NO
            case "traits":
                return grammar.trait(words, end)
            case "adjectives":
                return grammar.adjective(words, start, end)
            case "peoples":
                return grammar.origin(words, start, end)
            case "postposed":
                return grammar.postposed(words, start, end)
            case "hints":
                return Odds.LIKELY if grammar.acts(words, end) else Odds.POSSIBLE
        # One of the user's names: "red hair" names a group of "hair colour", and "a red car" may not.
        heads = grammar.is_head(words, end) or words[end] in words_of(attribute) or grammar.is_thing(words[end - 1])
        return Odds.SURE if heads else Odds.POSSIBLE

    @cached_property
    def _index(self) -> dict[str, list[tuple[Phrase, str, str]]]:
        """Phrases by their first word, longest first."""
        lists = ((name, role, listed) for name, terms in self.terms.items() for role, listed in vars(terms).items())
        entries = [(tuple(t.split()), name, role) for name, role, listed in lists if role != "endings" for t in listed]
        index: dict[str, list[tuple[Phrase, str, str]]] = {}
        for entry in sorted(entries, key=lambda entry: -len(entry[0])):
            index.setdefault(entry[0][0], []).append(entry)
        return index


def kinds_of(attribute: str, groups: Sequence[str]) -> list[str]:
    """The built-in kinds of an attribute, told by its name or else by most of its groups' names."""
    kinds, names = lexicon().kinds, _group_names(attribute, groups)
    if by_name := [kind for kind in kinds if set(words_of(attribute)) & set(kinds[kind]["headers"])]:
        return by_name
    best = max(kinds, key=lambda kind: len(names & _vocabulary(kind)))
    return [best] if 2 * len(names & _vocabulary(best)) > len(names) else []


def telling_names(attribute: str, groups: Sequence[str]) -> list[str]:
    """The groups' names that a query could use, unlike "B" and "other"."""
    return sorted(name for name in _group_names(attribute, groups) - _VAGUE if len(name) > 2)


def _group_names(attribute: str, groups: Sequence[str]) -> set[str]:
    names = {" ".join(words_of(part)) for group in groups for part in {group, *re.split(r"[_/]", group)}}
    return {" ".join(words_of(attribute))} if names <= _FLAGS else names  # a yes-or-no column is named by its header


def _terms(attribute: str, groups: Sequence[str], given: Sequence[str]) -> Terms:
    kinds = kinds_of(attribute, groups)
    roles = {role: sorted({t for kind in kinds for t in lexicon().kinds[kind].get(role, ())}) for role in vars(Terms())}
    names = {name for name in telling_names(attribute, groups) if not any(name in _vocabulary(k) for k in kinds)}
    roles["names"] = sorted(names | {f"{name}s" for name in names} | {n[:-1] for n in names if _is_plural(n)})
    roles["always"] = sorted({*roles["always"], *(" ".join(words_of(term)) for term in given)} - {""})
    return Terms(**roles)


def _is_plural(name: str) -> bool:
    return len(name) > 4 and name.endswith("s") and not name.endswith(("ss", "es", "us", "is"))


@cache
def _vocabulary(kind: str) -> frozenset[str]:
    """Without first names and hints, which would make a column of photographers one of genders."""
    lists = lexicon().kinds[kind]
    return frozenset(term for role in lists.keys() - {"first_names", "hints", "headers"} for term in lists[role])


@cache
def _built_in() -> tuple[Grammar, Speller]:
    def terms(*roles: str) -> set[str]:
        return {term for lists in lexicon().kinds.values() for role in roles for term in lists.get(role, ())}

    lists = dict(lexicon().grammar)
    lists["persons"] = sorted({*lists["persons"], *terms("nouns", "always")} - {*lists["things"]})
    adjectives = {word for term in terms("adjectives", "peoples") for word in term.split()}
    adjectives |= terms("traits", "postposed")
    lists["describers"] = sorted({*lists["describers"], *adjectives} - {*lists["links"], *lists["articles"]})
    return Grammar(**lists), Speller(lexicon().spelling["targets"], lexicon().spelling["real_words"])


def _lists(part: Terms | Grammar | Speller) -> dict[str, Sequence[str]]:
    return {field.name: getattr(part, field.name) for field in fields(part)}
