"""What captions say about an image's gender: one caption's verdict, and the references' agreement."""

from collections.abc import Sequence
from typing import Literal

from evenlens.captions.gender import gender_words
from evenlens.text.language import language
from evenlens.text.lexicon import Gender, Sort

Named = Literal["woman", "man", "both", "neither"]


def genders_named(caption: str, lang: str = "en") -> frozenset[Gender]:
    """The genders that a caption's nouns give its people or, where they give none, its pronouns."""
    words, lexicon = gender_words(caption, lang), language(lang).lexicon
    nouns = [word for word in words if word.word not in lexicon or lexicon[word.word].sort is not Sort.PRONOUN]
    return frozenset(word.gender for word in nouns or words)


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
