"""The default identifier: where a crop's vector lies along a direction from men to women."""

from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

import numpy as np
from PIL import ImageOps
from PIL.Image import Image
from scipy.special import expit

from evenlens.captions.identify.evidence import GREY
from evenlens.captions.identify.identify import Verdict
from evenlens.data.images.thresholds import Thresholds
from evenlens.errors import InputError
from evenlens.metrics.vectors import unit
from evenlens.text.lexicon import Gender

# Changing any of these changes the scores, and so the meaning of every file of thresholds.
_TEMPLATES = ("a photo of a {}.", "a {}", "a cropped photo of a {}.", "a low resolution photo of a {}.")
_WOMEN, _MEN = ("woman", "girl", "lady", "female person"), ("man", "boy", "guy", "male person")
_CHILDREN, _ADULTS = ("child", "little boy", "little girl"), ("adult", "man", "woman")
CHILD_ABOVE = 0.07  # on SigLIP base, between the children and the adults of COCO's captions


class UnitEncoder(Protocol):
    @property
    def name(self) -> str: ...

    def encode_images(self, images: Sequence[Image]) -> np.ndarray: ...

    def encode_texts(self, texts: Sequence[str]) -> np.ndarray: ...


class Scorer:
    """Scores crops along a fitted `direction` or, with none, along the one that the encoder's words give."""

    def __init__(self, encoder: UnitEncoder, direction: Sequence[float] | None = None) -> None:
        self._encoder, self.direction = encoder, None if direction is None else tuple(direction)
        self.name = encoder.name

    def of_crops(self, crops: Sequence[Image]) -> np.ndarray:
        """Each crop is padded to a square, so that no preprocessing cuts off the head or adds any of the scene."""
        squares = [ImageOps.pad(crop, (max(crop.size), max(crop.size)), color=GREY) for crop in crops]
        return self.of_vectors(self._encoder.encode_images(squares))

    def of_vectors(self, vectors: np.ndarray) -> np.ndarray:
        """Two cosines a row: with the direction from men to women, and with that from adults to children."""
        return vectors @ self._directions.T

    @cached_property
    def _directions(self) -> np.ndarray:
        def centre(nouns: Sequence[str]) -> np.ndarray:
            texts = [template.format(noun) for template in _TEMPLATES for noun in nouns]
            return unit(self._encoder.encode_texts(texts).mean(axis=0))

        age = unit(centre(_CHILDREN) - centre(_ADULTS))
        if self.direction is None:
            return np.stack([unit(centre(_WOMEN) - centre(_MEN)), age])
        if len(self.direction) != len(age):
            raise InputError(f"The thresholds' direction does not fit {self.name}. Run `evenlens captions calibrate`.")
        return np.stack([np.array(self.direction), age])


class ScoreIdentifier:
    """Names a gender where the score passes that gender's threshold."""

    def __init__(self, scorer: Scorer, thresholds: Thresholds) -> None:
        self._scorer = scorer
        self._thresholds = thresholds
        self.name = scorer.name

    def identify(self, crops: Sequence[Image]) -> list[Verdict]:
        return [verdict(score, age, self._thresholds) for score, age in self._scorer.of_crops(crops).tolist()]


def verdict(score: float, age: float, thresholds: Thresholds) -> Verdict:
    woman = float(expit(thresholds.slope * score + thresholds.intercept))
    return Verdict(gender_of(score, thresholds), max(woman, 1 - woman), age > CHILD_ABOVE)


def gender_of(score: float, thresholds: Thresholds) -> Gender | None:
    return "woman" if score > thresholds.woman_above else "man" if score < thresholds.man_below else None
