"""Captions that give one person both genders, as "A woman rides his bike" does."""

import re
from itertools import pairwise

from evenlens.text.language import language
from evenlens.text.lexicon import Kind


def contradicts_itself(caption: str, lang: str = "en") -> bool:
    """Whether the caption has words of both genders and only one person whom they could mean."""
    rules = language(lang)
    if len({gender for _, gender in rules.gender_words(caption)}) < 2 or len(_asserted(caption, lang)) < 2:
        return False
    if rules.naming is None:
        words = re.findall(r"\w+", caption.lower())
        return len(_nouns(caption, lang)) + sum(w in rules.people and w not in rules.lexicon for w in words) == 1
    phrases = rules.naming.find_phrases(rules.sentence(_with_neutral_nouns(caption, lang)))
    counts = [phrase.count for phrase in phrases if not phrase.repeats]
    nouns = _nouns(caption, lang)
    if not counts:  # a title and a name, as in "Mr. Lee", make no phrase
        return len(nouns) == 1
    if len(set(nouns)) < 2:
        # A crowd that is named later, as "people in the background" are, owns no "his" or "her".
        return counts[:1] == [1] and not any(counts[1:])
    side_by_side = any(len(set(_nouns(part, lang))) == 2 for part in re.split(r"(?<=[.!?])\s", caption))
    return counts == [1] and (len(phrases) == 1 or not side_by_side)


def _with_neutral_nouns(text: str, lang: str) -> str:
    """Word for word. The rewriter would take "a woman" and "the man" for two people, and tell them apart."""
    rules = language(lang)
    for (word, _), (start, end) in reversed(list(zip(rules.gender_words(text), rules.gender_spans(text), strict=True))):
        if word in rules.lexicon and not _is_pronoun(word, lang):
            text = text[:start] + rules.lexicon[word].neutral + text[end:]
    return text


def _asserted(text: str, lang: str) -> set[str]:
    """The genders that the text gives, less those of alternatives such as "he or she" and "him/her"."""
    rules = language(lang)
    found, spans = rules.gender_words(text), rules.gender_spans(text)
    pronouns = [n for n, (word, _) in enumerate(found) if _is_pronoun(word, lang)]
    alternatives = {
        place
        for first, second in pairwise(pronouns)
        if found[first][1] != found[second][1]
        and re.fullmatch(r" ?/ ?| \w\w ", text[spans[first][1] : spans[second][0]])
        for place in (first, second)
    }
    return {gender for n, (_, gender) in enumerate(found) if n not in alternatives}


def _is_pronoun(word: str, lang: str) -> bool:
    entry = language(lang).lexicon.get(word)
    return entry is not None and entry.kind is Kind.PRONOUN


def _nouns(text: str, lang: str) -> list[str]:
    """The gender of each gendered word that is no pronoun."""
    return [gender for word, gender in language(lang).gender_words(text) if not _is_pronoun(word, lang)]
