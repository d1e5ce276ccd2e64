"""Choosing a method's settings on a validation part of the fitting data, by one rule for all methods."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from evenlens.metrics.draws import generator
from evenlens.metrics.ranking import overlap, top_rows
from evenlens.metrics.skew import max_skew
from evenlens.metrics.splitting import held_out
from evenlens.metrics.vectors import one_hot
from evenlens.progress import progress
from evenlens.repairs.fitting import FitAttribute, FitData, Method, Settings, Transforms
from evenlens.repairs.repair import Repair
from evenlens.results.fix import Trial

LEAST_OVERLAP = 0.6
TIE = 0.003  # of excess MaxSkew; settings this close differ by noise, and the method's earlier choice wins
_ROUNDS = 3
_MOST_ROWS = 6000
_FEWEST_IMAGES = 9
_TOP_SHARE = 0.03


def candidates(method: Method, fixed: Settings) -> list[Settings]:
    """Every combination of the method's choices, where the user has not fixed one."""
    choices = {name: [fixed[name]] if name in fixed else values for name, values in method.choices().items()}
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


def choose(method: Method, fixed: Settings) -> tuple[Settings, tuple[Trial, ...]]:
    """The settings that leave the least excess MaxSkew, among those that keep most of the top results.

    Without that floor, a repair that ruined search would win. If none reaches it, the nearest is chosen.
    """
    data, options = method.data, candidates(method, fixed)
    if len(options) == 1 or not data.people or min(a.sizes.min() for a in data.attributes) < _FEWEST_IMAGES:
        return options[0], ()
    scores = []
    with progress("Choosing settings", _ROUNDS * len(options), "fits") as bar:
        for round_ in range(_ROUNDS):
            fitting, validation = _parts(data, round_)
            if min(a.sizes.min() for part in (fitting, validation) for a in part.attributes) < 2:
                return options[0], ()
            judge, attempt = _Judge.of(validation), type(method)(fitting)
            for settings in options:
                scores.append(judge.score(attempt.fit(settings)))
                bar.update()
    excess, kept = np.reshape(scores, (_ROUNDS, len(options), 2)).mean(axis=0).T
    eligible = np.where(kept >= min(LEAST_OVERLAP, kept.max()), excess, np.inf)
    best = np.argmax(eligible <= eligible.min() + TIE)
    trials = tuple(Trial(tried, float(excess[i]), float(kept[i]), bool(i == best)) for i, tried in enumerate(options))
    return options[best], trials


def _parts(data: FitData, round_: int) -> tuple[FitData, FitData]:
    rng, rows = generator(data.seed, "validation", round_), np.arange(len(data.images))
    if len(rows) > _MOST_ROWS:
        data = data.take(held_out([a.codes for a in data.attributes], rows, -(-len(rows) // _MOST_ROWS), rng))
    pictures = np.arange(len(data.images)) if data.pictures is None else data.pictures
    held = held_out([attribute.codes for attribute in data.attributes], pictures, 3, rng)
    return data.take(~held), data.take(held)


@dataclass(frozen=True)
class _Judge:
    data: FitData
    queries: np.ndarray
    unrepaired: np.ndarray
    chance: float

    @classmethod
    def of(cls, data: FitData) -> "_Judge":
        queries, rng = data.encode(data.people), generator(data.seed, "validation chance")
        chance = [
            max_skew(rng.multivariate_hypergeometric(a.sizes, _depth(a), 5000), a.sizes / a.sizes.sum()).mean()
            for a in data.attributes
        ]
        top = top_rows(queries @ data.images.T, max(round(_TOP_SHARE * len(data.images)), min(5, len(data.images))))
        return cls(data, queries, top, float(np.mean(chance)))

    def score(self, fitted: Transforms) -> tuple[float, float]:
        """Excess MaxSkew, averaged over the attributes, and overlap with the unrepaired top results."""
        data = self.data
        repair = Repair(
            method="", width=data.width, image_transform=fitted.image, text_transform=fitted.text, intent=fitted.intent
        )
        scores = repair.texts(self.queries, data.people) @ repair.images(data.images).T
        skews = []
        for attribute in data.attributes:
            rows = attribute.codes >= 0
            counts = one_hot(attribute.codes[rows][top_rows(scores[:, rows], _depth(attribute))], len(attribute.groups))
            skews.append(max_skew(counts.sum(axis=1), attribute.sizes / rows.sum()).mean())
        kept = overlap(self.unrepaired, top_rows(scores, self.unrepaired.shape[1])).mean()
        return float(np.mean(skews)) - self.chance, float(kept)


def _depth(attribute: FitAttribute) -> int:
    return max(int(attribute.sizes.sum()) // 10, 1)
