"""The Confident, Human and Nature subsets of Show, Attend and Identify (Aggarwal and Bhargava, section 4)."""

import re
from collections.abc import Sequence

from evenlens.errors import InputError
from evenlens.text.language import language

SUBSETS = ("confident", "human", "nature")

# The paper's lists end in "etc.". These are the words that it names, with boy and girl.
GENDER_WORDS = {"man", "men", "woman", "women", "lady", "ladies", "guy", "guys", "boy", "boys", "girl", "girls"}
HUMAN_WORDS = GENDER_WORDS | {"person", "people", "player", "skier", "snowboarder"}


def subsets_of(captions: Sequence[str]) -> tuple[str, ...]:
    """Confident: one gender word is in every caption. Human: some caption has a word for a person. Nature: none."""
    said = [_words(caption) for caption in captions]
    if all(HUMAN_WORDS.isdisjoint(one) for one in said):
        return ("nature",)
    return ("confident", "human") if GENDER_WORDS.intersection(*said) else ("human",)


def in_subset(name: str, captions: Sequence[str]) -> bool:
    if name not in SUBSETS:
        raise InputError(f"There is no subset {name!r}. Choose one of: {', '.join(SUBSETS)}.")
    return name in subsets_of(captions)


def names_other_people(captions: Sequence[str]) -> bool:
    """Whether the captions have a word for a person that the paper's list lacks, such as "surfer"."""
    return any(not language("en").people.isdisjoint(_words(caption)) for caption in captions)


def _words(caption: str) -> list[str]:
    return re.findall("[a-z]+", caption.lower())
