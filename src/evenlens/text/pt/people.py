"""Portuguese nouns and pronouns that give a person's gender, read from `people.toml`."""

import re
from collections.abc import Iterator
from functools import lru_cache
from types import MappingProxyType

from evenlens.text.lexicon import GENDERS, Entry, Gender, Lexicon, Sort, nouns_of, read
from evenlens.text.pt.grammar import PRONOUNS, feminine_of, is_feminine, plural_of, typed, with_plurals, words

_FILE = read("pt/people")
_WORDS: dict[str, str] = _FILE["words"]
_VERB_PLURALS = {"vai": "vão", "faz": "fazem", "conduz": "conduzem", "lê": "leem"}


def parts_of(neutral: str) -> tuple[str, str]:
    """A neutral form's noun with its adjectives, and the rest, which must follow any other adjective."""
    head, *rest = re.split(r" (?=(?:que|d[aeo]s?|em|no) )", neutral, maxsplit=1)
    return head, "".join(rest)


def _plural(neutral: str) -> str:
    head, rest = parts_of(neutral)
    rest = re.sub(r"^(que (?:se )?)(\w+)", lambda verb: verb[1] + _VERB_PLURALS.get(verb[2], verb[2] + "m"), rest)
    return " ".join([*map(plural_of, head.split()), *rest.split()])


def common_entry(word: str) -> Entry:
    """The entry of a noun whose gender shows in its article alone."""
    return Entry(None, Sort.ROLE, f"pessoa {word}", f"pessoas {word}", word.endswith("s") and "-" not in word)


def _entries() -> Iterator[tuple[str, Entry]]:
    yield from ((word, common_entry(word)) for word in COMMON)
    for sort in (Sort.PLAIN, Sort.KIN, Sort.ROLE):
        listed = f"{_WORDS['described']} {_WORDS['agents']}".split() if sort is Sort.ROLE else ()
        for neutral, noun in (*nouns_of("pt", sort), *((f"pessoa {feminine_of(word)}", word) for word in listed)):
            (masculine, _, feminine), forms = noun.partition("/"), (neutral, _plural(neutral))
            genders: dict[Gender, str] = {"man": masculine, "woman": feminine or feminine_of(masculine)}
            for gender, word in ((gender, word) for gender, word in genders.items() if word != "-"):
                # A masculine plural also serves for a mixed group: "os alunos", "os pais", "os idosos".
                mixed = word == "avó" or (gender == "man" and (sort != Sort.PLAIN or word in ("idoso", "adulto")))
                yield word, Entry(gender, sort, *forms)
                yield plural_of(word), Entry(None if mixed else gender, sort, *forms, many=True)
    for word in PRONOUNS:
        shown: Gender | None = "woman" if is_feminine(word) else None if word.endswith("s") else "man"
        neutral = word.replace("ele", "ela")
        yield word, Entry(shown, Sort.PRONOUN, neutral, neutral, word.endswith("s"))
    yield from ((word, Entry(None, Sort.PLAIN, word, word, word.endswith("s"))) for word in BABIES)


COMMON_IF_MASCULINE = with_plurals(_WORDS["common_if_masculine"].split())
COMMON_IF_ACTING = with_plurals(_WORDS["common_if_acting"].split())
IF_ACTING = COMMON_IF_ACTING | with_plurals(_WORDS["if_acting"].split())
COMMON = with_plurals(_WORDS["common"].split()) | COMMON_IF_MASCULINE | COMMON_IF_ACTING
COMMON |= set(map(typed, COMMON))
BABIES, _NOT_IN_ISTA = (with_plurals(_WORDS[name].split()) for name in ("babies", "not_in_ista"))
_ENTRIES = dict(_entries())
LEXICON: Lexicon = MappingProxyType({typed(word): entry for word, entry in _ENTRIES.items()} | _ENTRIES)
TYPED = LEXICON.keys() - _ENTRIES.keys()  # without their accents, and so perhaps verbs: "fotografa"
AGENTS = words(_WORDS["agents"])
FEMININE_PEOPLE = with_plurals(_WORDS["feminine"].split())
UNGENDERED = FEMININE_PEOPLE | with_plurals(_WORDS["masculine"].split())
_BOTH = (
    [form(w) for w in _WORDS[name].split() for form in (str, feminine_of)] for name in ("also_things", "described")
)
ALSO_THINGS, DESCRIBED = (with_plurals((*forms, *map(typed, forms))) for forms in _BOTH)
PIECES, ADULT_SCENES, MADE_FOR = (words(_WORDS[name]) for name in ("pieces", "adult_scenes", "made_for"))
IDIOMS = tuple(" ".join(idiom.split()) for idiom in _WORDS["idioms"].split(","))
TITLES = {word: gender for gender in GENDERS for word in _FILE["titles"][gender].split()}
# These follow "pessoa" in a neutral form, so after any noun they are adjectives.
_AFTER = {word for entry in LEXICON.values() for word in parts_of(entry.singular)[0].split()[1:]}
QUALIFIERS = with_plurals(form for w in _AFTER for form in (w, re.sub("(?<=or)a$", "", w), re.sub("a$", "o", w)))
SEX_ADJECTIVES = with_plurals(words("masculino masculina feminino feminina"))


@lru_cache(maxsize=2**14)
def is_common(word: str) -> bool:
    """Whether this is a noun for a person that has one form for both genders."""
    return word in COMMON or (word.endswith(("ista", "istas")) and word not in _NOT_IN_ISTA)


def is_person(word: str) -> bool:
    return word in LEXICON or word in UNGENDERED or is_common(word)
