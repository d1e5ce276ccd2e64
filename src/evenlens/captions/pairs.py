"""Two nouns that become one word: "a man and a woman" are two people, not "a person and a person"."""

from evenlens.captions.english import (
    AUXILIARIES,
    DETERMINERS,
    FUNCTION_WORDS,
    NOUN_VERBS,
    NOUN_VERBS_IN_S,
    NUMBERS,
    VERBS_IN_S,
    is_content,
    is_verb,
)
from evenlens.captions.lexicon import BARE_POSSESSIVES, Kind
from evenlens.captions.noun_groups import Mention, phrase_start
from evenlens.captions.nouns import (
    described_noun,
    drop_adjective_pair,
    is_plural,
    mend_possessive,
    rewrite_noun,
)
from evenlens.captions.sentence import Sentence

_ONE = ("a", "an", "one")


def rewrite_pair(sentence: Sentence, left: Mention, right: Mention) -> bool:
    """Rewrite two mentions together if they are a pair. Otherwise change nothing and return False."""
    link = left.last + 1
    kinds = {left.entry.kind, right.entry.kind}
    if sentence[link] not in ("and", "&", "or", "/", ",") or kinds & {Kind.PRONOUN, Kind.USER}:
        return False
    start = phrase_start(sentence, right.first)
    article = sentence[link + 1] if start == link + 2 else ""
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


def _merge(sentence: Sentence, left: Mention, right: Mention, article: str, start: int) -> bool:
    first = phrase_start(sentence, left.first)
    lead, link = sentence[first - 1], sentence[left.last + 1]
    adjectives = sentence.words[first : left.first], sentence.words[start : right.first]
    if adjectives[0] != adjectives[1] and (article or adjectives[1]):
        return False
    plurals = is_plural(sentence, left), is_plural(sentence, right)
    new = left.entry.plural
    if link in ("or", "/") and plurals[0] == plurals[1]:
        new = left.entry.neutral
    elif all(plurals) and article in ("", lead) and article not in NUMBERS:
        pass
    elif link == "," or _only_the_second(sentence, right):
        return False
    elif (total := _count(lead, plurals[0]) + _count(article or "a", plurals[1])) < len(NUMBERS):
        sentence.replace(first - 1, NUMBERS[total])
    elif any(plurals) or article not in ("", lead):
        if any(plurals) or article not in _ONE or not sentence.opens(first) or adjectives[0]:
            return False
        new = f"two {new}"
    elif lead in ("this", "that"):
        sentence.replace(first - 1, "these two" if lead == "this" else "those two")
    elif lead in DETERMINERS:
        if lead in ("another", "each", "every", "no"):
            return False
        if lead == "the" and left.entry.kind is Kind.PLAIN and sentence[first - 2] != "both":
            sentence.replace(first - 1, "the two")
    elif is_content(lead) and not is_verb(lead):
        return False  # an adjective that we don't know, so the article is out of sight
    elif first < left.first:
        sentence.replace(first, f"two {sentence[first]}")
    elif lead in FUNCTION_WORDS or not lead.isalpha():
        new = f"two {new}"
    else:
        return False
    sentence.remove(left.first + 1, right.last)
    sentence.replace(left.first, new)
    mend_possessive(sentence, right.last, new)
    return True


def _count(word: str, plural: bool) -> float:
    """How many people a phrase counts. Infinite where it doesn't say."""
    if word in _ONE and not plural:
        return 1
    return NUMBERS.index(word) if plural and word in NUMBERS[2:] else float("inf")


def _only_the_second(sentence: Sentence, right: Mention) -> bool:
    """Whether what follows may speak of the second person alone: "a man and a woman in a red dress"."""
    after = [sentence[right.last + step] for step in range(1, 8)]
    if after[0] in ("is", "was", "has") or after[0] in VERBS_IN_S or after[0] in NOUN_VERBS_IN_S:
        return True
    if after[0] == "who" and after[1] in AUXILIARIES - {"are", "were", "have"}:
        return True
    worn = {
        "dress",
        "skirt",
        "shirt",
        "suit",
        "hat",
        "jacket",
        "coat",
        "tie",
        "bikini",
        "top",
        "gown",
        "sweater",
        "beard",
    }
    return after[0] in ("in", "wearing", "with") and after[1] in _ONE and not worn.isdisjoint(after)


def _say_another(sentence: Sentence, right: Mention, article: str) -> None:
    noun = sentence.current(right.first).lower()
    if article in ("a", "an"):
        sentence.replace(right.first - 1, "another")
    elif article == "the" or (is_plural(sentence, right) and article in ("", "some", *NUMBERS[2:])):
        sentence.replace(right.first, f"other {noun}")
    elif not article:
        sentence.replace(right.first, f"another {noun}")
