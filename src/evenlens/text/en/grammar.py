"""The little English grammar that rewriting needs: word classes and inflection. The lists are model-written."""

import re

from evenlens.captions.en.word_lists import ADJECTIVES as ADJECTIVES
from evenlens.captions.en.word_lists import ANIMALS as ANIMALS
from evenlens.captions.en.word_lists import NOUN_VERBS as NOUN_VERBS
from evenlens.captions.en.word_lists import PARTICIPLES as PARTICIPLES
from evenlens.captions.en.word_lists import PEOPLE as PEOPLE
from evenlens.captions.en.word_lists import VERBS as VERBS
from evenlens.captions.en.word_lists import words as words

NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
ARTICLES = words("a an the")
POSSESSIVES = words("my your his her its our their")
DETERMINERS = ARTICLES | POSSESSIVES | words("this that these those some any another each every no both all either")
PLACES = words(
    """above across against along alongside amid among amongst around at atop before behind below beneath beside
    besides between beyond by from in inside into near of on onto opposite outside over past through throughout to
    toward towards under underneath upon with within"""
)
PREPOSITIONS = PLACES | words("about after as despite down during except for like off out than till up via without")
COORDINATORS = words("and or but yet then nor & plus")
SUBORDINATORS = words(
    "while whilst when whenever where who whom whose which what why how because if although though since so until"
)
AUXILIARIES = words(
    """am is are was were be been being has have had does do did will would can could may might must shall should
    isn't aren't wasn't weren't hasn't haven't hadn't doesn't don't didn't won't can't cannot couldn't wouldn't"""
)
PRONOUNS = words(
    """i me you he him she it we us they them himself herself itself themselves mine yours hers ours theirs someone
    somebody something anyone anything everyone everything nothing others"""
)
ADVERBS = words(
    """again ahead almost alone already also always anyway anywhere apart aside away even ever everywhere here indoors
    instead just later maybe nearby never next not now nowhere often once outdoors overhead perhaps seldom sometimes
    somewhere soon still there today together tomorrow tonight too twice yesterday"""
)
OBJECT_STARTS = DETERMINERS | PRONOUNS
MASS_NOUNS = words(
    """advice algebra attention breakfast cake candy cash change chess coffee comfort company confidence courage
    credit dinner energy english feedback food french gold guitar height help homework hope ice joy luck lunch math
    medicine milk money permission piano pizza popcorn praise room shade shelter soup space spanish strength support
    tea tennis time trouble warmth water wine"""
)
FUNCTION_WORDS = DETERMINERS | PREPOSITIONS | COORDINATORS | SUBORDINATORS | AUXILIARIES | PRONOUNS | ADVERBS

_NOT_ADVERBS = words(
    """ally apply assembly belly bully burly butterfly chilly collie comply costly cuddly curly daily deadly dolly
    dragonfly early elderly family filly fly friendly frilly frizzly gangly grizzly holy imply jelly jolly lily
    lively lolly lonely lovely multiply oily only orderly pearly portly prickly rally rely reply scaly scraggly
    silly smelly sparkly squiggly stately stubbly sully supply tally ugly weekly wobbly woolly wooly wrinkly"""
)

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


ANY_PEOPLE = with_plurals(PEOPLE)
ANY_ANIMALS = with_plurals(ANIMALS) - {"does", "sows"}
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


def is_adverb(word: str) -> bool:
    return word in ADVERBS or (len(word) > 3 and word.endswith("ly") and word not in _NOT_ADVERBS)


def is_gerund(word: str) -> bool:
    return word.endswith("ing") and bool(re.search("[aeiouy]", word[:-3]))


def is_participle(word: str) -> bool:
    return word in PARTICIPLES or (word.endswith("ed") and not word.endswith(_NOUNS_IN_ED) and len(word) > 4)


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
