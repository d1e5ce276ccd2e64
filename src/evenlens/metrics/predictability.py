"""How well vectors predict their labels. Labels that belong to other pictures can't be predicted."""

import math

import numpy as np

from evenlens.metrics.draws import Z95
from evenlens.metrics.tasks import share_below
from evenlens.metrics.vectors import one_hot
from evenlens.results.base import Estimate

_CHANCE = 0.5
_Z99 = 2.576  # unrelated labels pass this margin once in 200 times
_LEAST_LEAD = 0.05  # over chance; a few rows that happen to be in place give less


def predictability(vectors: np.ndarray, codes: np.ndarray) -> Estimate | None:
    """The ROC AUC of each group against the rest, averaged. A row is scored by the other rows' group means.

    The interval is as wide as chance makes it: Mann and Whitney's variance, doubled since every row also trains.
    """
    members = one_hot(codes, codes.max(initial=0) + 1)
    members = members[:, (members.sum(axis=0) > 0) & (members.sum(axis=0) < len(codes))]
    if not members.size:
        return None
    centred, signs = vectors - vectors.mean(axis=0), members - members.mean(axis=0)
    own = np.vecdot(centred, centred)[:, None] * signs * len(codes) / (len(codes) - 1)
    scores = centred @ (centred.T @ signs) - own * len(codes) / (len(codes) - 1)
    areas = [share_below(one[~inside], one[inside]).mean() for one, inside in zip(scores.T, members.T > 0, strict=True)]
    precisions = 12 * members.sum(axis=0) * (1 - members).sum(axis=0) / (len(codes) + 1)
    area = float(np.average(areas, weights=precisions))
    margin = Z95 * math.sqrt(2 / precisions.sum() * len(areas) / (len(areas) - 1))
    return Estimate(area, max(area - margin, 0), min(area + margin, 1), _CHANCE)


def beats_chance(area: Estimate) -> bool:
    error = max(area.value - area.low, area.high - area.value) / Z95
    return area.value - _CHANCE > max(_Z99 * error, _LEAST_LEAD)
