"""Two nouns that become one word: "a man and a woman" are two people, not "a person and a person"."""

from evenlens.captions.en.lexicon import BARE_POSSESSIVES
from evenlens.captions.en.rewriting.nouns import (
    age_noun,
    described_noun,
    drop_adjective_pair,
    is_plural,
    mend_possessive,
    rewrite_noun,
)
from evenlens.text.document import Sentence
from evenlens.text.en.grammar import (
    AUXILIARIES,
    DETERMINERS,
    NOUN_VERBS,
    NOUN_VERBS_IN_S,
    NUMBERS,
    VERBS_IN_S,
    is_content,
    is_verb,
    plural_of,
    words,
)
from evenlens.text.en.phrases import phrase_start
from evenlens.text.lexicon import GenderWord, Kind

_ONE = ("a", "an", "one")
_LINKS = ("and", "&", "or", "/")
WORN = words(
    """apron beard bikini blazer blouse cap coat dress gown hat helmet hoodie jacket overalls raincoat robe sari scarf
    shirt skirt suit sweater tie top tuxedo uniform vest wetsuit wheelchair"""
)


def rewrite_pair(sentence: Sentence, left: GenderWord, right: GenderWord) -> bool:
    """Rewrite two mentions together if they are a pair. Otherwise change nothing and return False."""
    link = left.last + 1
    kinds = {left.entry.kind, right.entry.kind}
    if kinds & {Kind.PRONOUN, Kind.USER}:
        return False
    if sentence[link] not in (*_LINKS, ","):
        return _merge_owners(sentence, left, right)
    start = phrase_start(sentence, right.first)
    article = _spelled(sentence, link + 1) if start == link + 2 else ""
    if start > link + 2 or (article and article not in (*DETERMINERS, *NUMBERS)):
        return False
    noun = described_noun(sentence, right)
    if noun is not None and not (left.entry.kind is right.entry.kind is Kind.PLAIN and sentence[noun] in NOUN_VERBS):
        if not left.entry.kind is right.entry.kind is Kind.SEX or start != right.first:
            return False
        drop_adjective_pair(sentence, left, right, noun)
        return True
    if left.entry.singular != right.entry.singular or sentence[right.last] in BARE_POSSESSIVES:
        return False
    if not _merge(sentence, left, right, article, start):
        rewrite_noun(sentence, left)
        rewrite_noun(sentence, right)
        if start == right.first:
            _say_another(sentence, right, article)
    return True


def _merge_owners(sentence: Sentence, left: GenderWord, right: GenderWord) -> bool:
    """Say "men's and women's shoes" once."""
    owns = all(sentence[word.last + 1] in ("'s", "'") and word.entry.many for word in (left, right))
    linked = sentence[left.last + 2] in _LINKS and right.first == left.last + 3
    if not (owns and linked and left.entry.plural == right.entry.plural):
        return False
    sentence.flag(left.first, "named two sorts, which now read as one", right.last + 1)
    sentence.remove(left.first, right.first - 1)
    rewrite_noun(sentence, right)
    return True


def _spelled(sentence: Sentence, index: int) -> str:
    """The token, with a small count such as "3" as a word. The end of "2-3" or "1,003" is no count."""
    word = sentence[index]
    small = word.isdecimal() and len(word) <= 2 and int(word) < len(NUMBERS) and not sentence.joined(index)
    return NUMBERS[int(word)] if small else word


def _merge(sentence: Sentence, left: GenderWord, right: GenderWord, article: str, start: int) -> bool:
    """`article` is the second noun's own, if it has one, and `start` is where its adjectives begin."""
    first = phrase_start(sentence, left.first)
    lead, link = _spelled(sentence, first - 1), sentence[left.last + 1]
    adjectives = sentence.words[first : left.first], sentence.words[start : right.first]
    if adjectives[0] != adjectives[1] and (article or adjectives[1]):
        return False
    plurals = is_plural(sentence, left), is_plural(sentence, right)
    age = age_noun(sentence, left)
    alternatives = link in ("or", "/") and plurals[0] == plurals[1]
    uncounted = all(plurals) and article in ("", lead) and article not in NUMBERS
    sentence_start = sentence.opens(first) and article in _ONE and not adjectives[0]
    new = left.entry.neutral if alternatives else left.entry.plural
    if not (alternatives or uncounted):
        if link == "," or _only_the_second(sentence, right):
            return False
        total = _count(lead, plurals[0]) + _count(article or "a", plurals[1])
        if total < len(NUMBERS):
            sentence.replace(first - 1, str(total) if sentence[first - 1].isdecimal() else NUMBERS[int(total)])
        elif any(plurals) or not (article in ("", lead) or sentence_start):
            return False
        elif lead in DETERMINERS:
            if not _lead_two(sentence, left, first - 1):
                return False
        elif is_content(lead) and (first == left.first or not is_verb(lead)):
            return False  # perhaps an adjective that we don't know, with the article out of sight before it
        elif first < left.first:
            sentence.replace(first, f"two {sentence[first]}")
        else:
            new = f"two {new}"
    elif new == "people" and sentence[right.last + 2 + (sentence[right.last + 1] == ",")] in ("children", "kids"):
        new = "adults"
        if sentence[right.last + 1] == ",":
            sentence.remove(right.last + 1)
    if alternatives and lead not in DETERMINERS and not plurals[0]:
        sentence.flag(left.first, "may be a guess at gender, which now says nothing", right.last)
    if age and not alternatives:
        two = sentence.current(left.first - 1).lower().startswith("two ")
        sentence.replace(left.first - 1, "two" if two else "")
        new = plural_of(age)
    sentence.remove(left.first + 1, right.last)
    sentence.replace(left.first, new)
    mend_possessive(sentence, right.last, new)
    return True


def _lead_two(sentence: Sentence, left: GenderWord, determiner: int) -> bool:
    """Fit the determiner to two people. False where it can't be."""
    word = sentence[determiner]
    if word in ("this", "that"):
        sentence.replace(determiner, "these two" if word == "this" else "those two")
    elif word == "the" and left.entry.kind is Kind.PLAIN and sentence[determiner - 1] != "both":
        sentence.replace(determiner, "the two")
    return word not in ("another", "each", "every", "no")


def _count(word: str, plural: bool) -> float:
    """How many people a phrase counts. Infinite where it doesn't say."""
    if word in _ONE and not plural:
        return 1
    return NUMBERS.index(word) if plural and word in NUMBERS[2:] else float("inf")


def _only_the_second(sentence: Sentence, right: GenderWord) -> bool:
    """Whether what follows may speak of the second person alone: "a man and a woman in a red dress"."""
    after = [sentence[right.last + step] for step in range(1, 8)]
    if after[0] in ("is", "was", "has") or after[0] in VERBS_IN_S or after[0] in NOUN_VERBS_IN_S:
        return True
    if after[0] == "who" and after[1] in AUXILIARIES - {"are", "were", "have"}:
        return True
    return after[0] in ("in", "wearing", "with") and after[1] in _ONE and not WORN.isdisjoint(after)


def _say_another(sentence: Sentence, right: GenderWord, article: str) -> None:
    noun = sentence.current(right.first).lower()
    if article in ("a", "an"):
        sentence.replace(right.first - 1, "another")
    elif article == "the" or (is_plural(sentence, right) and article in ("", "some", *NUMBERS[2:])):
        sentence.replace(right.first, f"other {noun}")
    elif not article:
        sentence.replace(right.first, f"another {noun}")
