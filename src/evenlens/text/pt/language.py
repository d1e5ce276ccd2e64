"""Portuguese as a `Language`."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache

from evenlens.text.lexicon import read
from evenlens.text.pt import grammar as g
from evenlens.text.pt import people as p
from evenlens.text.pt.document import PortugueseDoc

name, lexicon, objects, doc = "Portuguese", p.LEXICON, g.OBJECTS, PortugueseDoc
is_content, is_activity, things = g.is_content, g.is_gerund, g.NOUNS
vocabulary = frozenset().union(
    g.FUNCTION_WORDS, g.ADJECTIVES, g.NOUNS, g.COPULAS, g.FINITE, g.GERUNDS.values(), lexicon, p.UNGENDERED
)
people = frozenset((*lexicon, "pessoa", "pessoas", "criança", "crianças", "alguém")).difference(
    g.PRONOUNS, p.ALSO_THINGS, p.BABIES, p.COMMON_IF_MASCULINE, p.IF_ACTING
)
_SAYS_NOTHING = g.words("pessoa pessoas há tem têm fazendo sexo") | p.SEX_ADJECTIVES | (lexicon.keys() - p.COMMON)
ADJECTIVES_FOLLOW = True
ADJECTIVE_ENDING = re.compile(r"(?:l|veis|[^ã]os?|os[ao]s?|iv[ao]s?)$")
AGENT_ENDING = re.compile(r"\w{3}(?:eir[oa]|[dst]ora?|ores|ári[oa]|ólog[oa]|ista|nte)s?$")
_WITH_GENDER = g.words("of_people young person adjective animal ambiguous close modifiers also_animals also_things")
_WITH_NUMBER = (*_WITH_GENDER, "aspect", "signs", "sides", "parts", "babies", "groups", "seen", "descent")
# Forms that the common endings don't give.
_MORE_FEMININE = {"eu": "eia", "ão": "ã", "tão": "tona", "ol": "ola", "judeu": "judia", "juiz": "juíza"}
# Feminine forms that are other words.
_NOT_PEOPLE = g.words("música política química técnica carteira sapateira jardineira soldada corpa rosta braça")
_FEMININE_WORDS = g.words("uma umas a as da das na nas pela pelas outra outras duas esta essa várias algumas à às")
_ALWAYS_FEMININE = g.words("criança criancinha criançada beldade babá manicure")
_EITHER = re.compile(r"(?:ista|nte|ial|tar|atra|euta|auta|vigia|guarda|indígena|jovem|árabe|er|chef)s?$")


def known_words() -> Iterator[tuple[str, str, bool]]:
    lists = {"verb": g.FINITE, "word": g.NOUNS, "adjective": g.ADJECTIVES - g.NOUNS}
    lists |= {"animal": g.ANIMALS, "filler": g.FUNCTION_WORDS, "preposition": g.PREPOSITIONS}
    for tag, words in lists.items():
        yield from ((word, tag, tag == "animal" and word.endswith("s")) for word in words)
    doubtful = g.PRONOUNS.union(p.ALSO_THINGS, p.IF_ACTING, g.ADJECTIVES, g.FINITE)
    yield from ((word, "person", entry.many) for word, entry in lexicon.items() if word not in doubtful)


def forms(word: str, tag: str) -> Iterator[tuple[str, bool]]:
    for form, plural in _forms(word, tag):
        yield form, plural
        if tag in ("person", "adjective") and not (form.isascii() or g.typed(form) in g.FINITE):
            yield g.typed(form), plural


def _forms(word: str, tag: str) -> Iterator[tuple[str, bool]]:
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
        singulars.append(g.feminine_of(word))
        singulars += [word.removesuffix(old) + new for old, new in _MORE_FEMININE.items() if word.endswith(old)]
    for singular in singulars:
        if singular not in _NOT_PEOPLE:
            plurals = {g.plural_of(singular), singular + "s" * singular.endswith("ão")} - {singular}
            yield from ((singular, False), *((plural, True) for plural in plurals))


@lru_cache(maxsize=2**14)
def guess_tag(word: str) -> str:
    if g.is_adverb(word):
        return "filler"
    return "participle" if g.is_gerund(word) or g.is_participle(word) else "word"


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
    return g.plural_of(plain) if plural else plain


def is_plural_verb(word: str) -> bool:
    return word.endswith(("am", "em", "ão", "têm")) and word != "tem"


@cache
def valences() -> Mapping[str, float]:
    """A list of ours: VADER's translation scores "homem" and "negro" as unpleasant, which would plant a gap."""
    table = read("pt/valences")
    rated = ((word, float(value)) for value, words in table.items() for word in words.split())
    return {form: value for word, value in rated for form, _ in forms(word, "adjective")}


def term_for(word: str, seen: Counter[str]) -> str | None:
    """Adjectives fold to the masculine, or "sentada" would seem to be said of women alone."""
    if len(word) < 2 or not g.is_content(word) or word in _SAYS_NOTHING:
        return None
    if word not in g.NOUNS:
        if word in g.GERUNDS and g.GERUNDS[word] in seen:
            return g.GERUNDS[word]
        masculine = g.inflect(word.removesuffix("s"), feminine=False)
        if masculine in g.ADJECTIVES or (g.is_participle(word) and masculine[:-3] + "ar" in g.GERUNDS):
            return masculine
    singular = word.removesuffix("s")
    return singular if seen[singular] > seen[word] and g.is_content(singular) else word
