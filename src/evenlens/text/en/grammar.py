"""English word classes and gendered words, read from the data files, and inflection."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from types import MappingProxyType

from evenlens.text.lexicon import GENDERS, Entry, Gender, Lexicon, Sort, nouns_of, object_names, read
from evenlens.text.lexicon import words as words

_LISTS, _PEOPLE = read("en/words"), read("en/people")


def listed(names: str) -> list[frozenset[str]]:
    return [words(_LISTS[name]) for name in names.split()]


NUMBERS = tuple(_LISTS["numbers"].split())
ARTICLES, POSSESSIVES, PLACES, COORDINATORS, HEDGES = listed("articles possessives places coordinators hedges")
SUBORDINATORS, AUXILIARIES, PRONOUNS, ADVERBS = listed("subordinators auxiliaries pronouns adverbs")
ADJECTIVES, ANIMALS, THINGS, MASS_NOUNS = listed("adjectives animals things mass_nouns")
VERBS, NOUN_VERBS, PARTICIPLES, _NOT_ADVERBS = listed("verbs noun_verbs participles not_adverbs")
DETERMINERS = ARTICLES | POSSESSIVES | words(_LISTS["determiners"])
PREPOSITIONS = PLACES | words(_LISTS["prepositions"])
OBJECT_STARTS = DETERMINERS | PRONOUNS
FUNCTION_WORDS = DETERMINERS | PREPOSITIONS | COORDINATORS | SUBORDINATORS | AUXILIARIES | PRONOUNS | ADVERBS
# Possessives typed without their apostrophe, and the word that each stands for.
BARE_POSSESSIVES = {"mans": "man", "womans": "woman", "mens": "men", "womens": "women", "ladys": "lady"}
GENDERED_ADJECTIVES = words(_PEOPLE["words"]["adjectives"])
TITLES: Mapping[str, Gender] = {word: gender for gender in GENDERS for word in _PEOPLE["titles"][gender].split()}
_NOUNS_IN_ED = ("eed", "moped", "bobsled", "dogsled", "daybed", "flatbed", "flowerbed", "hundred")
_IRREGULAR_PLURALS = (
    *(("person", "people"), ("child", "children"), ("man", "men"), ("wife", "wives"), ("calf", "calves")),
    *(("wolf", "wolves"), ("goose", "geese"), ("ox", "oxen"), ("hero", "heroes"), ("monarch", "monarchs")),
)


def with_s(word: str) -> str:
    if re.search("[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) or word in ("go", "do") else "s")


def plural_of(noun: str) -> str:
    for singular, plural in _IRREGULAR_PLURALS:
        if noun.endswith(singular) and noun not in ("human", "doberman", "fox", "caiman", "shaman"):
            return noun.removesuffix(singular) + plural
    return with_s(noun)


def with_plurals(nouns: frozenset[str]) -> frozenset[str]:
    return nouns | {plural_of(noun) for noun in nouns}


def lists(module: str, names: str, *, plural: bool = False) -> list[frozenset[str]]:
    """These lists of a module's table in `rules.toml`, with their nouns' plurals if asked."""
    found = [words(read("en/rules")[module][name]) for name in names.split()]
    return [with_plurals(nouns) for nouns in found] if plural else found


def _entries() -> Iterator[tuple[str, Entry]]:
    for sort in (Sort.PLAIN, Sort.SEX, Sort.KIN, Sort.ROLE):
        for neutral, pair in nouns_of("en", sort):
            for gender, word in zip(GENDERS[::-1], pair.replace("_", " ").split("/"), strict=False):
                for form in (word, plural_of(word)) if word != "-" else ():
                    yield form, Entry(gender, sort, neutral, plural_of(neutral), many=form != word)
    for gender in GENDERS:
        for word, forms in _PEOPLE["pronouns"][gender].items():
            yield word, Entry(gender, Sort.PRONOUN, forms.split()[0], forms.split()[-1])


_ENTRIES = dict(_entries())
LEXICON: Lexicon = MappingProxyType({word: entry for word, entry in _ENTRIES.items() if " " not in word})
COMPOUNDS: Lexicon = {word: entry for word, entry in _ENTRIES.items() if " " in word}
OBJECTS = {form: first for name, first in object_names(_LISTS["objects"]) for form in (name, plural_of(name))}
_JOBS = {job for job in read("en/kinds")["job"]["person"].split() if "-" not in job and job not in LEXICON}
PEOPLE = words(_LISTS["people"]) | _JOBS - words(_LISTS["not_always_people"])
WORN, OWNED, OUTINGS, CATEGORIES, OF_BEASTS = map(with_plurals, listed("worn owned outings categories of_beasts"))
ANY_PEOPLE = with_plurals(PEOPLE)
ANY_ANIMALS = with_plurals(ANIMALS) - {"does", "sows"}
ANY_VERBS = VERBS | NOUN_VERBS
VERBS_IN_S = frozenset(map(with_s, VERBS))
NOUN_VERBS_IN_S = frozenset(map(with_s, NOUN_VERBS))


def without_s(verb: str) -> str:
    """The form that follows "they", given the form that follows "she"."""
    if verb.endswith("ies") and not re.fullmatch("(un|re|be)?[dltv]ies", verb):
        return verb[:-3] + "y"
    if verb == "quizzes":
        return "quiz"
    if re.search("(ss|x|zz|ch|sh|go|do|echo|focus|^bus)es$", verb) and verb not in ("aches", "caches"):
        return verb[:-2]
    return verb[:-1]


def ends_in_s(word: str) -> bool:
    return len(word) > 2 and word.endswith("s") and (word == "skis" or not word.endswith(("ss", "us", "is", "'s")))


@lru_cache(maxsize=2**14)
def is_adverb(word: str) -> bool:
    return word in ADVERBS or (len(word) > 3 and word.endswith("ly") and word not in _NOT_ADVERBS)


@lru_cache(maxsize=2**14)
def is_gerund(word: str) -> bool:
    return word.endswith("ing") and bool(re.search("[aeiouy]", word[:-3]))


@lru_cache(maxsize=2**14)
def is_participle(word: str) -> bool:
    return word in PARTICIPLES or (word.endswith("ed") and not word.endswith(_NOUNS_IN_ED) and len(word) > 4)


@lru_cache(maxsize=2**14)
def is_content(word: str) -> bool:
    """Whether the word could be a noun, an adjective or a main verb."""
    return word[:1].isalnum() and word not in FUNCTION_WORDS and not is_adverb(word)


def is_finite(word: str) -> bool:
    """Whether the word is surely a verb with a subject."""
    return word in VERBS_IN_S or (word in AUXILIARIES and word not in ("be", "been", "being"))


def is_verb(word: str) -> bool:
    """Whether the word, coming straight after a noun, most likely says what that noun does."""
    return is_gerund(word) or is_participle(word) or word in VERBS_IN_S or word in NOUN_VERBS_IN_S


def article_for(word: str) -> str:
    spelled_out = word.isupper() and len(word) <= 4 and not re.search("[AEIOU].*[AEIOU]|^.[AEIOUY]", word)
    if spelled_out:
        return "an" if word[0] in "AEFHILMNORSX" else "a"
    vowel = r"(?!eu|ewe|one\b|once|u[bkrst][aeiou]|uk|uni(?![dmn])|u\.?s\b)[aeiou]|hour|heir|hono|honest|8|1[18]\b"
    return "an" if re.match(vowel, word.lower()) else "a"
