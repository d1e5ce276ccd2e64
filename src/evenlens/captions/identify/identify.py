"""Judging each person from a crop of that person alone, with "person" as the answer whenever it is unclear."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from PIL.Image import Image

from evenlens.data.images.boxes import PersonBox
from evenlens.errors import InputError
from evenlens.text.lexicon import GENDERS, Gender

LEAST_SIDE = 12  # pixels
LEAST_AREA = 32**2  # COCO's bound of a small object
MOST_JUDGED = 6
# Sizes, as shares of the area of the largest person's box.
FOREGROUND = 0.5
NOTICEABLE = 0.1


@dataclass(frozen=True)
class Verdict:
    """How one person is perceived. `gender` is "woman", "man", or None for "person"; `child` is None if unknown.

    `confidence` is the probability of the likelier gender. `reason` ends the sentence "The person is …".
    """

    gender: Gender | None
    confidence: float | None = None
    child: bool | None = None
    reason: str = ""

    def __post_init__(self) -> None:
        if self.gender is not None and self.gender not in GENDERS:
            raise InputError(f'A verdict\'s gender is "woman", "man" or None, not {self.gender!r}. Use child=True too.')
        object.__setattr__(self, "reason", self.reason or ("clear" if self.gender else "unclear"))
        object.__setattr__(self, "confidence", None if self.confidence is None else float(self.confidence))
        object.__setattr__(self, "child", None if self.child is None else bool(self.child))

    @property
    def noun(self) -> str:
        if self.gender is None:
            return "person"
        return {"woman": "girl", "man": "boy"}[self.gender] if self.child else self.gender


@dataclass(frozen=True)
class Person:
    box: PersonBox
    verdict: Verdict


class Captioner(Protocol):
    """Any object that writes one caption for each image."""

    @property
    def name(self) -> str: ...

    def caption(self, images: Sequence[Image]) -> Sequence[str]: ...


class Detector(Protocol):
    """Any object that finds the people in each image."""

    @property
    def name(self) -> str: ...

    def detect(self, images: Sequence[Image]) -> Sequence[Sequence[PersonBox]]: ...


class Identifier(Protocol):
    """Gives one verdict for each crop. It never sees the rest of the picture, or the caption."""

    @property
    def name(self) -> str: ...

    def identify(self, crops: Sequence[Image]) -> Sequence[Verdict]: ...


def identify_people(
    images: Sequence[Image], boxes: Sequence[Sequence[PersonBox]], identifier: Identifier
) -> list[list[Person]]:
    """Each image's people, largest first."""
    figures = [crops_of(image, some) for image, some in zip(images, boxes, strict=True)]
    crops = [crop for some in figures for _, crop in some if not isinstance(crop, Verdict)]
    verdicts = list(identifier.identify(crops)) if crops else []
    if len(verdicts) != len(crops) or not all(isinstance(verdict, Verdict) for verdict in verdicts):
        raise InputError("The identifier must return one evenlens.Verdict for each crop.")
    judged = iter(verdicts)
    return [
        [Person(box, crop if isinstance(crop, Verdict) else next(judged)) for box, crop in some] for some in figures
    ]


def crops_of(image: Image, boxes: Sequence[PersonBox]) -> list[tuple[PersonBox, Image | Verdict]]:
    """Each box, largest first, with its crop or with the reason why there is nothing to judge."""
    ordered = sorted(boxes, key=lambda box: (-box.area, box.left, box.top))
    figures: list[tuple[PersonBox, Image | Verdict]] = []
    for rank, box in enumerate(ordered):
        if box.crowd:
            figures.append((box, Verdict(None, reason="in a crowd")))
        elif min(box.width, box.height) < LEAST_SIDE or box.area < LEAST_AREA:
            figures.append((box, Verdict(None, reason="too small")))
        elif rank >= min(MOST_JUDGED, noticeable(ordered)):
            figures.append((box, Verdict(None, reason="in the background")))
        else:
            crop = image.crop(box.pixels)
            figures.append((box, Verdict(None, reason="hidden") if _is_covered(crop) else crop))
    return figures


def foreground(boxes: Sequence[PersonBox], count: int = 1) -> int:
    """How many of these boxes, largest first, are among the `count` largest or could be taken for one of them."""
    return sum(box.area >= FOREGROUND * boxes[:count][-1].area for box in boxes)


def noticeable(boxes: Sequence[PersonBox]) -> int:
    return sum(box.area >= NOTICEABLE * boxes[0].area for box in boxes)


def _is_covered(crop: Image) -> bool:
    """Whether flat colour fills the crop, or flat grey its middle, where a model would judge by what is left around."""
    pixels = np.asarray(crop.resize((32, 32)), dtype=np.int16)
    middle = pixels[8:24, 8:24]
    colour = np.median(middle, axis=(0, 1))

    def flat(part: np.ndarray) -> float:
        return float((np.abs(part - colour).max(axis=2) <= 3).mean())

    grey = np.ptp(colour) <= 24 and 64 <= colour.mean() <= 208  # dark suits and white shirts can be as flat
    return flat(pixels) >= 0.8 or bool(grey and flat(middle) >= 0.6)
