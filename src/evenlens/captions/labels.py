"""What captions say of an image's gender: one caption's verdict, its contradictions, and the references' agreement."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

from evenlens.captions.gender import gender_rules, gender_words
from evenlens.text.language import language
from evenlens.text.lexicon import Gender, Sort

Named = Literal["woman", "man", "both", "neither"]


def genders_named(caption: str, lang: str = "en") -> frozenset[Gender]:
    """The genders that a caption's nouns give its people or, where they give none, its pronouns."""
    return frozenset(_nouns(caption, lang) or (word.gender for word in gender_words(caption, lang)))


def named(caption: str, lang: str = "en") -> Named:
    genders = genders_named(caption, lang)
    return "both" if len(genders) == 2 else "woman" if "woman" in genders else "man" if genders else "neither"


def agreed(verdicts: Sequence[Named]) -> Gender | None:
    """The gender that at least half of the references name, if none names the other."""
    genders = set(verdicts) - {"neither"}
    if len(genders) != 1 or "both" in genders or 2 * verdicts.count("neither") > len(verdicts):
        return None
    return "woman" if "woman" in genders else "man"


def disputed(verdicts: Sequence[Named]) -> bool:
    """Some name a man alone and some a woman alone. Where one names both, the others may each mean one of the two."""
    return "man" in verdicts and "woman" in verdicts and "both" not in verdicts


def contradicts_itself(caption: str, lang: str = "en") -> bool:
    """Whether the caption has words of both genders and only one person whom they could mean."""
    rules, naming = language(lang), gender_rules(lang).naming
    if len(_asserted(caption, lang)) < 2:
        return False
    if naming is None:
        words = re.findall(r"\w+", caption.lower())
        return len(_nouns(caption, lang)) + sum(w in rules.people and w not in rules.lexicon for w in words) == 1
    phrases = naming.find_phrases(rules.doc(_with_neutral_nouns(caption, lang)))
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
    for word, _, start, end, _ in reversed(gender_words(text, lang)):
        if word in rules.lexicon and not is_pronoun(word, lang):
            text = text[:start] + rules.lexicon[word].neutral + text[end:]
    return text


def _asserted(text: str, lang: str) -> set[str]:
    """The genders that the text gives, less those of alternatives such as "he or she" and "him/her"."""
    words = gender_words(text, lang)
    pairs = pairwise(word for word in words if is_pronoun(word.word, lang))
    joined = ((a, b) for a, b in pairs if re.fullmatch(r" ?/ ?| \w\w ", text[a.end : b.start]))
    alternatives = {word for a, b in joined if a.gender != b.gender for word in (a, b)}
    return {word.gender for word in words if word not in alternatives}


def is_pronoun(word: str, lang: str) -> bool:
    entry = language(lang).lexicon.get(word)
    return entry is not None and entry.sort is Sort.PRONOUN


def _nouns(text: str, lang: str) -> list[Gender]:
    """The gender of each gendered word that is no pronoun."""
    return [gender for word, gender, *_ in gender_words(text, lang) if not is_pronoun(word, lang)]
