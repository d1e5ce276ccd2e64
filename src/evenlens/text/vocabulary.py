"""A language's words for the kinds of mention, read from its `kinds.toml` and `patterns.toml`."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from evenlens.errors import InputError
from evenlens.results.base import short_hash
from evenlens.text.document import Doc
from evenlens.text.language import Language, language
from evenlens.text.lexicon import Sort, read

_SIGNS_OF_PEOPLE = ("anchors", "of_people", "young", "human", "parts")
_WORD = re.compile(r"[^\W_]+")
_SPACES = bytes(code if chr(code).isalnum() else 32 for code in range(256))
Words = Mapping[str, Iterable[str]]


@dataclass(frozen=True, slots=True)
class Entry:
    """A word's part in a sentence, and the kinds that it gives when it is said of a person.

    The tags that carry kinds are `person` (a nurse), `adjective`, `adverb`, `verb`, `trait` (dark skin), `feeling`
    (joy), `phrase` (in her 30s) and `field` (Age: 30). An `aspect` (build, expression) `takes` adjectives of some
    kinds. An adjective that is a `noun_too` is a person where no noun follows it.
    """

    tag: str
    kinds: frozenset[str] = frozenset()
    plural: bool = False
    noun_too: bool = False
    takes: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Pattern:
    cues: frozenset[str]
    regex: str  # compiled on first use
    entry: Entry


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """`entries` holds a phrase as its tokens with spaces between. `longest` is the most tokens, by first token."""

    lang: str
    rules: Language
    entries: Mapping[str, Entry]
    longest: Mapping[str, int]
    patterns: tuple[Pattern, ...]
    sets: Mapping[str, frozenset[str]]
    wording: Mapping[str, list[str]]
    another: Mapping[str, str]
    refusal: str
    number_cue: re.Pattern[str]  # a number that may be an age
    cues: frozenset[str]  # the longest word of each entry that has a kind
    phrases: Mapping[str, list[str]]  # such entries of several words, by cue
    pattern_cues: frozenset[str]
    people: frozenset[str]
    personal: frozenset[str]  # words that mean a person unless the text has an animal
    animals: frozenset[str]
    anchors: frozenset[str]  # people, pronouns and the like: a sentence with none of them has no mention
    digest: str


def folded(text: str) -> str:
    """The text in lower case, with each accented letter as one character."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text.lower())


def split_words(text: str) -> list[str]:
    """The runs of letters and digits, in lower case. Plain ASCII takes a way that is three times as quick."""
    return text.encode().lower().translate(_SPACES).decode().split() if text.isascii() else _WORD.findall(folded(text))


@cache
def vocabulary(lang: str) -> Vocabulary:
    rules, words, grammar = language(lang), read(f"{lang}/kinds"), read(f"{lang}/patterns")

    sets = {
        name: frozenset(form for word in _listed(listed) for form, _ in rules.forms(word, name))
        for name, listed in grammar["sets"].items()
    }
    sets = defaultdict(frozenset, sets)  # a language lists only those that it needs
    patterns = tuple(_pattern(row, grammar["macros"]) for row in grammar["patterns"]["rows"])
    entries = _entries(words, grammar, rules)
    people = _tagged(entries, "person") - sets["also_animals"] - sets["also_things"]
    return Vocabulary(
        lang,
        rules,
        entries,
        _longest(entries),
        patterns,
        sets,
        grammar["wording"],
        grammar["another"],
        "(?x)" + grammar["refusal"],
        number_cue=re.compile(grammar["number_cue"]),
        cues=_cues(entries),
        phrases=_phrases(entries),
        pattern_cues=frozenset(cue for pattern in patterns if pattern.entry.kinds for cue in pattern.cues),
        people=people,
        personal=_tagged(entries, "pronoun") | sets["personal"],
        animals=_tagged(entries, "animal"),
        anchors=_anchors(entries) | {_rarest(word) for name in _SIGNS_OF_PEOPLE for word in sets[name]},
        digest=short_hash(repr((words, grammar)).encode()),
    )


def extended(base: Vocabulary, words: Sequence[tuple[str, str]]) -> Vocabulary:
    """The vocabulary with a user's pairs of kind and word. A word that is new may be an adjective or a noun."""
    if not words:
        return base
    entries = dict(base.entries)
    for kind, word in words:
        known = entries.get(word)
        if known is None or not (known.kinds or known.tag == "person"):
            known = Entry("adjective", noun_too=True)
        entries[word] = replace(known, kinds=known.kinds | {kind})
        for form, plural in base.rules.forms(word, "person"):
            if form != word:
                other = entries.get(form) or replace(known, plural=plural)
                entries[form] = replace(other, kinds=other.kinds | {kind})
    digest = short_hash(repr((base.digest, sorted(set(words)))).encode())
    base = replace(base, entries=entries, longest=_longest(entries), cues=_cues(entries), phrases=_phrases(entries))
    return replace(base, anchors=base.anchors | _anchors(entries), digest=digest)


def user_words(words: Words | None) -> tuple[tuple[str, str], ...]:
    """Pairs of kind and word, checked and in the form that a vocabulary holds."""
    return () if words is None else tuple(_pairs(words))


def _pairs(words: Words) -> Iterator[tuple[str, str]]:
    example = "such as {'job': ['influencer']}"
    if not isinstance(words, Mapping):
        raise InputError(f"Give your words as a list for each kind, {example}.")
    for kind, listed in words.items():
        if not isinstance(kind, str) or not re.fullmatch(r"[^\W\d][\w-]*", kind) or kind != kind.lower():
            raise InputError(f"{kind!r} can't name a kind. Use one word in lower case, such as 'job' or 'hair'.")
        for word in [listed] if isinstance(listed, str) or not isinstance(listed, Iterable) else listed:
            if not isinstance(word, str) or not re.fullmatch(r"[^\W_][\w '’-]*", folded(word).strip()):
                raise InputError(f"Can't add {word!r} to {kind!r}. Give words with no punctuation, {example}.")
            yield kind, " ".join(part for part in Doc(folded(word)).words if part != "-")


def _listed(text: str) -> list[str]:
    return [word.replace("-", " ") for word in text.split()]


def _entries(words: dict[str, dict[str, str]], grammar: dict[str, Any], rules: Language) -> dict[str, Entry]:
    entries = {word: Entry(tag, plural=plural) for word, tag, plural in rules.known_words()}
    for tag, listed in grammar["tags"].items():
        entries |= {form: Entry(tag, plural=many) for word in _listed(listed) for form, many in rules.forms(word, tag)}
    entries |= dict.fromkeys(grammar["sets"].get("sexes", "").split(), Entry("adjective", noun_too=True))
    takes = defaultdict(set)
    for kind, listed in grammar["aspects"].items():
        for form in (form for word in _listed(listed) for form in rules.forms(word, "aspect")):
            takes[form].add(kind)
    for (word, plural), kinds in takes.items():
        tag = entries[word].tag if word in entries and entries[word].tag in ("person", "seem") else "aspect"
        entries[word] = Entry(tag, plural=plural, takes=frozenset(kinds))
    for kind, tags in words.items():
        for tag, listed in tags.items():
            for word, plural in (form for stem in _listed(listed) for form in rules.forms(stem, tag)):
                known = entries.get(word)
                if known is None or not known.kinds:
                    entries[word] = Entry(tag, frozenset({kind}), plural)
                elif {known.tag, tag} == {"adjective", "person"}:
                    entries[word] = Entry("adjective", known.kinds | {kind}, plural, noun_too=True)
                else:
                    entries[word] = replace(known, kinds=known.kinds | {kind})
    return _with_twins(entries, rules)


def _with_twins(entries: dict[str, Entry], rules: Language) -> dict[str, Entry]:
    """Gives the nouns of one role the same kinds, or stripping a "handyman" would leave a "handywoman"."""
    roles = {w: e.singular for w, e in rules.lexicon.items() if e.sort is Sort.ROLE and w in entries}
    roles = {word: role for word, role in roles.items() if entries[word].tag == "person"}
    kinds = defaultdict[str, frozenset[str]](frozenset)
    for word, role in roles.items():
        kinds[role] |= entries[word].kinds
    return entries | {word: replace(entries[word], kinds=kinds[role]) for word, role in roles.items()}


def _pattern(row: list[str], macros: dict[str, str]) -> Pattern:
    kind, tags, cues, regex = row
    for name, value in reversed(macros.items()):
        regex = regex.replace(f"{{{name}}}", f"(?:{value})")
    entry = Entry(tags.split()[0], frozenset(kind.split()), noun_too=tags == "adjective person")
    return Pattern(frozenset(cues.split()), rf"(?<![^ ])(?:{regex})(?![^ ])", entry)


def _tagged(entries: Mapping[str, Entry], tag: str) -> frozenset[str]:
    return frozenset(word for word, entry in entries.items() if entry.tag == tag)


def _longest(entries: Mapping[str, Entry]) -> dict[str, int]:
    phrases = sorted((word.split() for word in entries if " " in word), key=len)
    return {phrase[0]: len(phrase) for phrase in phrases}


def _rarest(phrase: str) -> str:
    return max(split_words(phrase), key=len, default="")


def _cues(entries: Mapping[str, Entry]) -> frozenset[str]:
    return frozenset(_rarest(word) for word, entry in entries.items() if entry.kinds)


def _phrases(entries: Mapping[str, Entry]) -> dict[str, list[str]]:
    phrases = defaultdict(list)
    for word, entry in entries.items():
        if entry.kinds and not word.isalnum():
            phrases[_rarest(word)].append(" ".join(split_words(word)))
    return dict(phrases)


def _anchors(entries: Mapping[str, Entry]) -> frozenset[str]:
    tags = ("person", "pronoun", "they", "possessive", "seem", "seeming")
    return frozenset(_rarest(word) for word, entry in entries.items() if entry.tag in tags or entry.noun_too)
