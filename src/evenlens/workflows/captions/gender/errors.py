"""Which captions name the wrong gender, image by image, and the paired differences of two systems."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress

import numpy as np

from evenlens.captions.neutral import neutralize
from evenlens.captions.tokens import Tokens, tokenize_all
from evenlens.metrics.captions.gaps import Scale
from evenlens.metrics.draws import generator
from evenlens.results.captions import (
    Difference,
)
from evenlens.workflows.captions.gender.images import LabelledImages
from evenlens.workflows.captions.inputs import System
from evenlens.workflows.captions.paired import paired_difference
from evenlens.workflows.captions.reading import CaptionReading

_MOST_CHARACTERS = 3_000_000  # with no references, more are sampled for leakage and the terms that go with errors
_SAMPLED_CHARACTERS = 1_000_000


class SystemGenderErrors:
    """Which of a system's captions name the wrong gender and which the right one, image by image.

    A caption that gives its one person both genders is wrong, whichever is the label.
    """

    def __init__(self, system: System, readings: Sequence[CaptionReading], truth: LabelledImages) -> None:
        self.system, self.readings, self.truth = system, readings, truth
        self.rows = np.searchsorted(truth.rows, system.rows)
        self.woman = truth.woman[self.rows]
        self.verdicts = [reading.gender for reading in readings]
        self.said = np.array(self.verdicts)
        self.contradiction = np.array([reading.contradiction for reading in readings])
        self.wrong = (self.said == np.where(self.woman, "man", "woman")) | self.contradiction
        self.right = (self.said == np.where(self.woman, "woman", "man")) & ~self.contradiction
        self.both = (self.said == "both") & ~self.contradiction

    @cached_property
    def tokens(self) -> list[Tokens]:
        return tokenize_all(self.system.captions)

    @cached_property
    def neutral(self) -> list[Tokens]:
        return tokenize_all(neutralize(caption, lang=self.truth.lang) for caption in self.system.captions)

    def groups(self) -> Iterator[tuple[str, np.ndarray]]:
        return ((gender, rows) for gender, rows in (("woman", self.woman), ("man", ~self.woman)) if rows.any())

    @property
    def smaller(self) -> int:
        """The images of the rarer gender."""
        return int(min(self.woman.sum(), (~self.woman).sum()))

    def sample(self, seed: int) -> "SystemGenderErrors":
        """All of them, or a random part where long captions would take minutes to neutralise."""
        characters = sum(map(len, self.system.captions))
        if characters <= _MOST_CHARACTERS or self.truth.mentions is not None:
            return self
        kept = (generator(seed, "sample").random(len(self.rows)) < _SAMPLED_CHARACTERS / characters).tolist()
        return SystemGenderErrors(self.system.keep(kept), list(compress(self.readings, kept)), self.truth)


def gender_differences(first: SystemGenderErrors, second: SystemGenderErrors) -> Iterator[Difference]:
    _, ours, theirs = np.intersect1d(first.rows, second.rows, return_indices=True)
    if len(ours) > 1:
        wrong = np.stack([first.wrong[ours], second.wrong[theirs]])
        for measure, sides in (("error", wrong), ("named", wrong | [first.right[ours], second.right[theirs]])):
            yield paired_difference((first.system.name, second.system.name), measure, sides.astype(float), Scale())
