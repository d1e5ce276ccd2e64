"""Portuguese inflection and word classes, as `evenlens.text.vocabulary.Rules`."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache

from evenlens.text.lexicon import Kind
from evenlens.text.pt import grammar
from evenlens.text.pt.people import ALSO_THINGS, LEXICON

ADJECTIVES_FOLLOW = True
ADJECTIVE_ENDING = re.compile(r"(?:l|veis|[^ã]os?|os[ao]s?|iv[ao]s?)$")
_WITH_GENDER = ("person", "adjective", "animal", "ambiguous", "close", "modifiers", "also_animals", "also_things")
_WITH_NUMBER = (*_WITH_GENDER, "aspect", "groups", "seen", "descent")
# Forms that the common endings don't give.
_MORE_FEMININE = {"eu": "eia", "ão": "ã", "tão": "tona", "ol": "ola", "judeu": "judia", "juiz": "juíza"}
# Feminine forms that are other words.
_NOT_PEOPLE = grammar.words("música política química técnica carteira sapateira jardineira soldada corpa rosta braça")
_FEMININE_WORDS = grammar.words(
    "uma umas a as da das na nas pela pelas outra outras duas esta essa várias algumas à às"
)
_ALWAYS_FEMININE = grammar.words("criança criancinha criançada beldade babá manicure")
_EITHER = re.compile(r"(?:ista|nte|ial|tar|atra|euta|auta|vigia|guarda|indígena|jovem|árabe|er|chef)s?$")


def known_words() -> Iterator[tuple[str, str, bool]]:
    lists = {"verb": grammar.FINITE, "word": grammar.NOUNS, "adjective": grammar.ADJECTIVES - grammar.NOUNS}
    lists |= {"animal": grammar.ANIMALS, "filler": grammar.FUNCTION_WORDS, "preposition": grammar.PREPOSITIONS}
    for tag, words in lists.items():
        yield from ((word, tag, tag == "animal" and word.endswith("s")) for word in words)
    for word, entry in LEXICON.items():
        if entry.kind is not Kind.PRONOUN and word not in ALSO_THINGS and word not in grammar.ADJECTIVES:
            yield word, "person", entry.many


def forms(word: str, tag: str) -> Iterator[tuple[str, bool]]:
    """In a phrase the first word inflects ("morador de rua"), or the last ("recém nascido"), or both."""
    yield word, False
    if tag not in _WITH_NUMBER:
        return
    first, *rest = word.split()
    heads = list(_inflected(first, tag in _WITH_GENDER))
    yield from ((" ".join([head, *rest]), plural) for head, plural in heads)
    if len(rest) == 1:
        for last, plural in _inflected(rest[0], tag in _WITH_GENDER):
            yield f"{first} {last}", plural
            yield from ((f"{head} {last}", plural) for head, many in heads if many == plural)


def _inflected(word: str, with_gender: bool) -> Iterator[tuple[str, bool]]:
    singulars = [word]
    if with_gender:
        singulars.append(grammar.feminine_of(word))
        singulars += [word.removesuffix(old) + new for old, new in _MORE_FEMININE.items() if word.endswith(old)]
    for singular in singulars:
        if singular not in _NOT_PEOPLE:
            plurals = {grammar.plural_of(singular), singular + "s" * singular.endswith("ão")} - {singular}
            yield from ((singular, False), *((plural, True) for plural in plurals))


@lru_cache(maxsize=2**14)
def guess_tag(word: str) -> str:
    if grammar.is_adverb(word):
        return "filler"
    return "participle" if grammar.is_gerund(word) or grammar.is_participle(word) else "word"


def plain_noun(noun: str, before: list[str], plural: bool, keep_gender: bool) -> str:
    """A noun of the same grammatical gender, so that every article and adjective still agrees."""
    head = noun.split()[0]
    always = head.removesuffix("s") in _ALWAYS_FEMININE
    marked = not _EITHER.search(head) and bool(re.search(r"(?:a|ã|trize?|nete|mulher)s?$", head))
    feminine = always or marked or not _FEMININE_WORDS.isdisjoint(before) or (not before and bool(_EITHER.search(head)))
    if not keep_gender or always or not before:
        plain = "mulher" if keep_gender and marked and not always else "pessoa" if feminine else "indivíduo"
    else:
        plain = "mulher" if feminine else "indivíduo" if plural else "homem"  # "os médicos" may include women
    return grammar.plural_of(plain) if plural else plain


def is_plural_verb(word: str) -> bool:
    return word.endswith(("am", "em", "ão", "têm")) and word != "tem"


def mend(left: str, right: str) -> str:
    return left


@cache
def valences() -> Mapping[str, float]:
    """A list of ours: VADER's translation scores "homem" and "negro" as unpleasant, which would plant a gap."""
    table = grammar.read("valences.toml")
    return {
        form: float(value)
        for value, words in table.items()
        for word in words.split()
        for form, _ in forms(word, "adjective")
    }
