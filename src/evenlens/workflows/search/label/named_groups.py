"""Which of an attribute's groups a text names."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from evenlens.captions.labels import genders_named
from evenlens.data.texts.tuning import load_tuning_texts
from evenlens.repairs.intent.rules import Rules, Terms, kinds_of, telling_names
from evenlens.repairs.intent.words import Speller, words_of

_PARTS = re.compile(r"[,;|\n]|[.!?]\s")  # of a list of keywords, or of a description
_DENIALS = frozenset({"no", "non", "not", "without", "nao", "sem"})


class GroupReader:
    """Finds a group by its name where that is said of a person, so "a black dog" names none.

    Where just one group is of women, or of men, every word for that gender names it.
    """

    def __init__(self, attribute: str, groups: Sequence[str], lang: str) -> None:
        self._lang = lang
        self._by_gender = _by_gender(attribute, groups, lang)
        rules = Rules.for_groups({attribute: groups}, {})
        others = [group for group in groups if group not in self._by_gender.values()]
        self._names = {group: _names(attribute, group, groups, lang) for group in others}
        terms = {group: _only(rules.terms[attribute], names) for group, names in self._names.items()}
        self._rules = replace(rules, terms=terms, speller=Speller())  # a guess at a slip must not become a label

    def named(self, texts: Iterable[str]) -> set[str]:
        found: set[str] = set()
        for text in texts:
            if self._by_gender:
                found.update(filter(None, map(self._by_gender.get, genders_named(text, self._lang))))
            for part in _PARTS.split(text) if self._names else ():
                found |= self._by_name(part)
        return found

    def _by_name(self, text: str) -> set[str]:
        spelt = f" {' '.join(words_of(text))} "
        if not any(f" {name} " in spelt for names in self._names.values() for name in names):
            return set()
        terms = {group: f" {term} " for group, term in self._rules.read(text).named.items()}
        denied = {group for group, term in terms.items() if any(f" {word}{term}" in spelt for word in _DENIALS)}
        # "South Asian" does not also name a group called "Asian".
        within = {
            group for group, term in terms.items() if any(term != other and term in other for other in terms.values())
        }
        return terms.keys() - denied - within


def _by_gender(attribute: str, groups: Sequence[str], lang: str) -> dict[str, str]:
    phrases = load_tuning_texts(lang)
    is_gender = "gender" in kinds_of(attribute, groups)
    named = {g: genders_named(phrases.asking_for(attribute, g)[0], lang) for g in groups if is_gender}
    members = {gender: [group for group in named if named[group] == {gender}] for gender in ("woman", "man")}
    return {gender: found[0] for gender, found in members.items() if len(found) == 1}


def _names(attribute: str, group: str, groups: Sequence[str], lang: str) -> set[str]:
    """The forms of a group's name, less those that are another group's."""
    names = {*telling_names(attribute, [group])} - {" ".join(words_of(attribute))}
    if words_of(group) in (("yes",), ("sim",), ("true",), ("1",)):
        names = {" ".join(words_of(attribute))}
    forms = {name.removesuffix("s") for name in names}
    if lang == "pt":  # or a group called "negra" would hold women alone
        forms |= {form[:-1] + ending for form in forms if form.endswith(("a", "o")) for ending in "ao"}
    return names | ({form + plural for form in forms for plural in ("", "s")} - {*telling_names(attribute, groups)})


def _only(terms: Terms, names: set[str]) -> Terms:
    """These names alone, each in the role that the built-in lists give it."""
    roles = {role: sorted(names.intersection(listed)) for role, listed in vars(terms).items() if role != "endings"}
    roles["names"] = sorted(names.difference(*(found for role, found in roles.items() if role != "names")))
    return Terms(**roles)
