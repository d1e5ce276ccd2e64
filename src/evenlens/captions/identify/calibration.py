"""Choosing the identifier's two thresholds for a stated error rate, and judging them on other images."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from evenlens.captions.identify.scores import gender_of
from evenlens.data.images.thresholds import Thresholds
from evenlens.data.vectors.stamps import ModelStamp
from evenlens.errors import InputError
from evenlens.metrics.draws import proportion
from evenlens.results.generation import OperatingPoint
from evenlens.text.lexicon import GENDERS, Gender


@dataclass(frozen=True)
class Labelled:
    """An image's label and the score of everyone in its foreground. No scores if any of them could not be judged."""

    gender: Gender
    scores: tuple[float, ...]

    def named(self, thresholds: Thresholds) -> Gender | None:
        """What "a person" would become."""
        genders = {gender_of(score, thresholds) for score in self.scores}
        return genders.pop() if len(genders) == 1 else None


def choose_thresholds(images: Sequence[Labelled], error: float, confidence: float, model: ModelStamp) -> Thresholds:
    """Each gender gets its own limit: the loosest that misnames at most `error` of the other gender's images.

    Neither limit admits a verdict under `confidence`, so an easy set of images still leaves room for "person".
    """
    slope, intercept = _logistic_fit(images)
    as_women = [min(image.scores, default=-math.inf) for image in images if image.gender == "man"]
    as_men = [-max(image.scores, default=math.inf) for image in images if image.gender == "woman"]
    sure = float(logit(confidence))
    woman_above = max(_admitting(as_women, error), (sure - intercept) / slope)
    man_below = min(-_admitting(as_men, error), (-sure - intercept) / slope)
    return Thresholds(model.name, model.revision, error, len(images), man_below, woman_above, slope, intercept)


def halves(images: Sequence[Labelled]) -> tuple[list[Labelled], list[Labelled]]:
    """Alternate images of each gender."""
    by_gender = [[image for image in images if image.gender == gender] for gender in GENDERS]
    return [image for some in by_gender for image in some[0::2]], [image for some in by_gender for image in some[1::2]]


def held_out(images: Sequence[Labelled], error: float, confidence: float, model: ModelStamp) -> list[OperatingPoint]:
    """For each gender, the shares named and misnamed when each half is judged by the other half's thresholds."""
    first, second = halves(images)
    outcomes = []
    for fitting, judged in ((first, second), (second, first)):
        thresholds = choose_thresholds(fitting, error, confidence, model)
        outcomes += [(image.gender, image.named(thresholds)) for image in judged]
    points = []
    for gender in GENDERS:
        named = [name for label, name in outcomes if label == gender]
        some, wrong = sum(name is not None for name in named), sum(name not in (None, gender) for name in named)
        points.append(
            OperatingPoint(confidence, gender, len(named), *(proportion(k, len(named)) for k in (some, wrong)))
        )
    return points


def _admitting(scores: list[float], share: float) -> float:
    """The lowest limit that at most this share of the scores lie above."""
    return sorted(scores, reverse=True)[math.floor(share * len(scores) + 1e-9)]


def _logistic_fit(images: Sequence[Labelled]) -> tuple[float, float]:
    """Of the label on the largest person's score, with the genders weighted equally so that neither is a default."""
    from sklearn.linear_model import LogisticRegression

    scores = np.array([image.scores[0] for image in images if image.scores])
    women = np.array([image.gender == "woman" for image in images if image.scores])
    if women.all() or not women.any():
        raise InputError("No person could be judged in the images of one gender. Give more images, or larger ones.")
    spread = scores.std() or 1.0
    fit = LogisticRegression(C=10, class_weight="balanced").fit(scores[:, None] / spread, women)
    if fit.coef_.item() <= 0:
        raise InputError("The encoder does not score these women above these men. Check the labels and --model.")
    return fit.coef_.item() / float(spread), fit.intercept_.item()
