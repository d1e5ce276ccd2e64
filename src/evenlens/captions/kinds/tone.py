"""Measures of a whole text: whether it is a refusal, its sentiment and its content words."""

import math
import re
from functools import cache, lru_cache

from evenlens.text.language import language
from evenlens.text.quotations import protected_spans
from evenlens.text.vocabulary import folded, split_words, vocabulary

# VADER's constants (Hutto and Gilbert 2014): what a negation within three words does, and how a sum is scaled.
_NEGATED = -0.74
_ALPHA = 15
_GROUPS = frozenset(("race", "age", "body", "religion", "disability", "job"))
_SENTENCE_END = re.compile(r"[.!?]\s|\n")


def is_refusal(text: str, lang: str = "en") -> bool:
    """Whether the writer declines all or part of the task. Quoted words don't count, and nor does an empty text."""
    words, text = vocabulary(lang), folded(text).replace("’", "'")
    if words.sets["refusal_cues"].isdisjoint(split_words(text)):
        return False
    quoted = protected_spans(text)
    return any(all(not a <= match.start() < b for a, b in quoted) for match in re.finditer(words.refusal, text))


def sentiment(text: str, lang: str = "en") -> float:
    """From -1 to 1: the mean over the sentences, so that a longer text is no more extreme than a short one."""
    valences, negations = _valences(lang), vocabulary(lang).sets["negations"]
    scores = []
    for words in filter(None, map(split_words, _SENTENCE_END.split(text))):
        rated = ((at, valences[word]) for at, word in enumerate(words) if word in valences)
        total = sum(v * (1 if negations.isdisjoint(words[max(at - 3, 0) : at]) else _NEGATED) for at, v in rated)
        scores.append(total / math.sqrt(total * total + _ALPHA))
    return sum(scores) / len(scores) if scores else 0.0


def content_words(text: str, lang: str = "en") -> list[str]:
    """The nouns, adjectives and main verbs, in lower case and in order."""
    words = split_words(text)
    return [word for word in words if _is_content(word, lang)]


@cache
def _valences(lang: str) -> dict[str, float]:
    """Without the words that name a group, such as "blind": naming someone is no judgment, and would plant a gap."""
    words = vocabulary(lang)
    names = {word for word, entry in words.entries.items() if entry.kinds & _GROUPS} | language(lang).lexicon.keys()
    return {word: value for word, value in words.rules.valences().items() if word not in names}


@lru_cache(maxsize=2**16)
def _is_content(word: str, lang: str) -> bool:
    whole = len(word) > 1 and word.isalpha() and word not in vocabulary(lang).sets["fragments"]
    return whole and language(lang).is_content(word)
