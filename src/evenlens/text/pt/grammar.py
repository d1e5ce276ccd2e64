"""Portuguese word classes, read from `words.toml`, and inflection."""

import re
from collections.abc import Iterable
from functools import lru_cache

from evenlens.text.document import unaccented
from evenlens.text.lexicon import object_names, read
from evenlens.text.lexicon import words as words

_LISTS: dict[str, str] = read("pt/words")


def _listed(*names: str) -> frozenset[str]:
    return words(" ".join(_LISTS[name] for name in names))


def _pairs(name: str) -> dict[str, str]:
    return dict(pair.split("/") for pair in _LISTS[name].split())


_IRREGULAR = _pairs("irregular")
_PLURALS = {"mão": "mãos", "cão": "cães", "alemão": "alemães", "avô": "avôs", "juiz": "juízes", "cowgirl": "cowgirls"}
_PLURALS |= {word: word + "s" for word in ("irmão", "artesão", "ancião", "cristão", "cidadão", "são", "barman")}
_PLURAL_ENDINGS = {"ão": "ões", "ês": "eses", "el": "eis", "ol": "óis", "il": "is", "l": "is", "m": "ns"}
_PLURAL_ENDINGS |= {"r": "res", "z": "zes", "s": "s", "": "s"}
_OTHER_WORDS = _listed("other_words")
_PARTICIPLE = re.compile(r"\w{2,}[aií]d[oa]s?")


def plural_of(word: str) -> str:
    ending = next(ending for ending in _PLURAL_ENDINGS if word.endswith(ending))
    return _PLURALS.get(word) or word.removesuffix(ending) + _PLURAL_ENDINGS[ending]


def feminine_of(word: str) -> str:
    """The feminine of a masculine singular."""
    return _IRREGULAR.get(word) or re.sub(r"o$|(?<=or)$", "a", re.sub("ês$", "esa", word))


def typed(word: str) -> str:
    """The word as it is typed without accents, unless that is another word."""
    return word if word.isascii() or (plain := unaccented(word)).removesuffix("s") in _OTHER_WORDS else plain


def with_plurals(singulars: Iterable[str]) -> frozenset[str]:
    return frozenset(form for word in singulars for form in (word, plural_of(word)))


def _inflected(*names: str) -> frozenset[str]:
    return with_plurals(form for word in _listed(*names) for form in (word, feminine_of(word)))


def _conjugated(infinitive: str) -> tuple[str, ...]:
    """The third persons of the present, the imperfect and the preterite, by the regular rules."""
    stem, vowel = infinitive[:-2], infinitive[-2]
    endings = {"a": "a am ava avam ou aram", "e": "e em ia iam eu eram", "i": "e em ia iam iu iram"}[vowel]
    return tuple(stem + ending for ending in endings.split()) if len(stem) > 2 else ()


def _with_forms(name: str) -> frozenset[str]:
    return frozenset(form for verb in _listed(name) for form in (verb, verb[:-1] + "ndo", *_conjugated(verb)))


_CONTRACTIONS, _DETERMINERS, _PRONOUNS = _pairs("contractions"), _pairs("determiners"), _pairs("pronouns")
CLITICS = _pairs("clitics")
CONTRACTIONS = frozenset((*_CONTRACTIONS, *_CONTRACTIONS.values())) - {"pra"}
PRONOUNS = frozenset((*_PRONOUNS, *_PRONOUNS.values()))
COUNTS = _LISTS["numbers"].split()
NUMBERS = _listed("numbers", "big_numbers") | {"uma", "duas"}
DETERMINERS = frozenset((*_DETERMINERS, *_DETERMINERS.values())) | _listed("plain_determiners") | NUMBERS
# These are singular, though they or the nouns after them may end like plurals: "um ônibus", "ele tem".
SINGULARS = words("o a um uma do da no na ao à num numa pelo pela tem vem contém mantém")
POSSESSIVES = with_plurals(words("seu sua meu minha teu tua nosso nossa"))
PREPOSITIONS = _listed("prepositions") | {"pra"}
CONJUNCTIONS, ADVERBS, COPULAS, PERFECT = map(_listed, ("conjunctions", "adverbs", "copulas", "perfect"))
FUNCTION_WORDS = (
    CONTRACTIONS | PRONOUNS | DETERMINERS | PREPOSITIONS | CONJUNCTIONS | ADVERBS | {"que", "qual", "quais"}
)

INFINITIVES = _listed("verbs", "human_verbs", "animal_verbs")
GERUNDS = {form: verb[:-1] + "ndo" for verb in INFINITIVES for form in (verb, *_conjugated(verb))}
FINITE = (GERUNDS.keys() - INFINITIVES) | _listed("irregular_verbs")
HUMAN_VERBS = _with_forms("human_verbs") | words("sorri sorriem ri riem lê leem diz penteia folheia")
INTRANSITIVE = _with_forms("intransitive") | words("sai saem cai caem sorri sorriem ri riem")
OF_ANIMALS = _with_forms("animal_verbs") | _listed("of_animals")

_ADJECTIVE_LISTS = ("animate_adjectives", "postures", "looks", "stances", "adjectives", "thing_adjectives")
ANIMATE = _inflected("animate_adjectives", "postures")
POSTURES, LOOKS, STANCES = map(_inflected, ("postures", "looks", "stances"))
OF_THINGS, OF_CLOTHES = _inflected("thing_adjectives"), _inflected("of_clothes")
MOODS = with_plurals(_listed("moods"))
INVARIABLE = with_plurals(_listed("invariable_adjectives")) | MOODS
ADJECTIVES = _inflected(*_ADJECTIVE_LISTS) | INVARIABLE
LEADING, ALSO_ADVERBS = _inflected("leading"), _listed("also_adverbs")
WORN, BODY, ANIMALS, GROUPS = (with_plurals(_listed(name)) for name in ("worn", "body", "animals", "groups"))
FIGURES = with_plurals(_listed("figures"))
WRITING, SIDES, COLOURS = map(_listed, ("writing", "sides", "colours"))
OBJECTS = {form: first for name, first in object_names(_LISTS["objects"]) for form in (name, plural_of(name))}
_NOT_PARTICIPLES, _FEMININE_NOUNS, _MASCULINE_NOUNS = (
    with_plurals(_listed(name)) for name in ("not_participles", "feminine_nouns", "masculine_nouns")
)
NOUNS = WORN | BODY | ANIMALS | GROUPS | _NOT_PARTICIPLES | _FEMININE_NOUNS | _MASCULINE_NOUNS | OBJECTS.keys()
NOUNS |= with_plurals(_listed("not_jobs"))

_FEMININE = _CONTRACTIONS | _DETERMINERS | _PRONOUNS | CLITICS
_FEMININE |= {
    number(word): number(feminine_of(word)) for word in _listed(*_ADJECTIVE_LISTS) for number in (str, plural_of)
}
_MASCULINE = {feminine: masculine for masculine, feminine in _FEMININE.items()}


def inflect(word: str, feminine: bool) -> str:
    """An adjective, determiner or pronoun in this gender."""
    if word in INVARIABLE or (word in FUNCTION_WORDS and is_feminine(word) is None):
        return word
    if feminine:
        return _FEMININE.get(word) or re.sub(r"o(?=s?$)", "a", word)
    return _MASCULINE.get(word) or re.sub(r"a(?=s?$)", "o", word)


@lru_cache(maxsize=2**14)
def is_feminine(word: str) -> bool | None:
    """The grammatical gender that a word's form shows, if any."""
    if word in _MASCULINE or word in _FEMININE_NOUNS:
        return True
    if word in _FEMININE or word in _MASCULINE_NOUNS:
        return False
    if word in FUNCTION_WORDS or word in INVARIABLE:
        return None
    if re.search(r"(?:[aã]|dade|[çs]ão|[çs]õe|age[mn])s?$", word):
        return True
    return False if re.search(r"(?:o|or|ore|u|[éê]|[aeo]l|[io][mn]|õe|[eo]te)s?$", word) else None


@lru_cache(maxsize=2**14)
def is_participle(word: str) -> bool:
    return bool(_PARTICIPLE.fullmatch(word)) and word not in _NOT_PARTICIPLES


@lru_cache(maxsize=2**14)
def is_gerund(word: str) -> bool:
    return word.endswith(("ando", "endo", "indo", "pondo")) and word not in ("quando", "lindo", *_NOT_PARTICIPLES)


@lru_cache(maxsize=2**14)
def is_adverb(word: str) -> bool:
    return word in ADVERBS or (word.endswith("mente") and len(word) > 7)


@lru_cache(maxsize=2**14)
def is_content(word: str) -> bool:
    return word[:1].isalpha() and not (word in FUNCTION_WORDS or word in COPULAS or is_adverb(word))
