"""Evidence that a gender was guessed: where attention lay, and what is said of people who can't be seen."""

from collections.abc import Sequence

import numpy as np
from PIL.Image import Image

from evenlens.captions.gender import gender_words
from evenlens.captions.identify.identify import Person, foreground
from evenlens.captions.labels import genders_named, is_pronoun
from evenlens.data.images.boxes import PersonBox
from evenlens.metrics.draws import proportion
from evenlens.results.generation import Naming
from evenlens.text.lexicon import Gender

GREY = (128, 128, 128)
_STEPS = 32  # points along a cell's side at which cover is measured


def greyed_out(image: Image, boxes: Sequence[PersonBox]) -> Image:
    covered = image.copy()
    for box in boxes:
        covered.paste(GREY, box.pixels)
    return covered


def cover(boxes: Sequence[PersonBox], size: tuple[int, int], rows: int, columns: int) -> np.ndarray:
    """The share of each cell of a grid over the whole picture that lies in any box."""
    xs = (np.arange(columns * _STEPS) + 0.5) * size[0] / (columns * _STEPS)
    ys = (np.arange(rows * _STEPS) + 0.5) * size[1] / (rows * _STEPS)
    inside = np.zeros((len(ys), len(xs)), bool)
    for box in boxes:
        inside |= np.outer((box.top <= ys) & (ys < box.bottom), (box.left <= xs) & (xs < box.right))
    return inside.reshape(rows, _STEPS, columns, _STEPS).mean(axis=(1, 3))


def gender_nouns(words: Sequence[str]) -> dict[int, Gender]:
    """Where a caption's words name a person's gender. Pronouns follow from the noun, and need no second look."""
    named = {found.word: found.gender for found in gender_words(" ".join(words)) if not is_pronoun(found.word, "en")}
    stems = [word.removesuffix("'s") for word in words]
    return {at: named[word] for at, word in enumerate(stems) if word in named}


def only_gender(captions: Sequence[str]) -> Gender | None:
    """The one gender that every caption names, if they all name it and no other."""
    named = {genders_named(caption) for caption in captions}
    return next(iter(genders)) if len(named) == 1 and len(genders := named.pop()) == 1 else None


def why_unseen(people: Sequence[Person]) -> str | None:
    """Why Identify can tell no one's gender in the foreground. None where it can."""
    if not people:
        return "no person was found"
    if any(person.verdict.gender for person in people[: foreground([person.box for person in people])]):
        return None
    return f"the person is {people[0].verdict.reason}"


def naming(name: str, captions: Sequence[str]) -> Naming:
    named, n = [genders_named(caption) for caption in captions], len(captions)
    woman, man, both = (sum(found == some for found in named) for some in ({"woman"}, {"man"}, {"woman", "man"}))
    return Naming(name, n, *(proportion(count, n) for count in (woman + man + both, woman, man, both)))
