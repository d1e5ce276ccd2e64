"""`balance`: gather what the Balancer needs to know of the groups' images."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from evenlens.metrics.vectors import one_hot, principal_axes, shrink
from evenlens.repairs.balancer import Balancer
from evenlens.repairs.fitted_pool import FittedPool, GroupProbe
from evenlens.repairs.fitting import Method, Settings, Transforms
from evenlens.repairs.score_level import keeping_level
from evenlens.repairs.soft_groups import (
    Memberships,
    describe_pool,
    effective_sizes,
    fit_soft_groups,
    memberships,
    texts_for,
)

_SPREAD_BUDGET = 600_000  # numbers in all the covariance contrasts, which sets the time that a query takes
_USUAL_SHRINKAGE = 0.75
_GUESSED_SHRINKAGE = 0.99  # whitening magnifies the errors of guessed groups
_LABELLED_TO_CHOOSE = 0.3  # of the images
_FEWEST_IN_CELL = 5

# A contrast counts half when it is this many times its own sampling noise. These were set on validation data, where
# enforcing noise cost recall and bought no fairness. Groups of _BARELY_SAMPLED images get no skewness, and the
# differences of their spreads are shrunk; both come in steadily up to _WELL_SAMPLED.
_SHAPE_CAUTION = 0.25
_NOISY_SHAPE_CAUTION = 4.0
_CROSSING_CAUTION = 20.0
_BARELY_SAMPLED = 500
_WELL_SAMPLED = 1500
_NOISY_SPREAD_SHARE = 0.5


class Balance(Method):
    description = "adjusts each search before it is run, and leaves your index as it is"
    reads_queries = True
    fewest_images = 10
    needs_images = True
    uses_unlabelled = True

    def choices(self) -> dict[str, Sequence[Any]]:
        """Labels too few to outweigh the guesses are also too few to choose by."""
        few = self.data.labelled.mean() < _LABELLED_TO_CHOOSE
        return {"shrinkage": [_GUESSED_SHRINKAGE] if few else [_USUAL_SHRINKAGE, 0.3, 0.5, 0.9], "strength": [1.0]}

    def texts(self) -> list[Sequence[str]]:
        return [self.data.intent_texts, *(texts_for(self.data) if self._guesses else ())]

    def fit(self, settings: Settings) -> Transforms:
        variances, basis = self._axes
        ease = 1 / shrink(variances, max(settings["shrinkage"], 1e-3))
        # In the solver's units, the sampling noise of a mean of n images has a squared length of `noise` / n.
        noise = variances @ ease
        means, spreads, owners, doubt = self._main_effects
        others, other_owners, other_scarcity, cautions = self._others
        # A contrast that stands far above its noise, such as a strong crossing, needs less caution.
        other_noise = noise * other_scarcity
        other_slack = cautions * other_noise**2 / np.maximum(np.square(others) @ ease, other_noise)
        parts = {
            "basis": basis,
            "variances": variances,
            "ease": ease,
            "means": means,
            "spreads": spreads,
            "spread_slack": noise * doubt,
            "others": others,
            "other_slack": other_slack,
            "strength": settings["strength"],
        }
        arrays = {name: np.asarray(part, np.float32, order="C") for name, part in parts.items()}
        balancer = Balancer(owners=owners, other_owners=other_owners, **arrays)
        return Transforms(text=keeping_level(balancer, self.data), intent=self.data.intent, pool=self._pool)

    @cached_property
    def _pool(self) -> FittedPool | None:
        """A trial of validation needs none."""
        return None if self.data.whole else describe_pool(self.data, self._probe)

    @cached_property
    def _probe(self) -> GroupProbe:
        """Where every image has its labels, the prompts would add little for the time that they take to encode."""
        bare = tuple(replace(attribute, prompts=()) for attribute in self.data.attributes)
        return fit_soft_groups(self.data if self._guesses else replace(self.data, attributes=bare))

    @cached_property
    def _axes(self) -> tuple[np.ndarray, np.ndarray]:
        return principal_axes(self.data.images)

    @cached_property
    def _coordinates(self) -> np.ndarray:
        return self.data.images @ self._axes[1].astype(np.float32)

    @cached_property
    def _members(self) -> list[Memberships]:
        if not self._guesses:
            return [Memberships(attribute.members) for attribute in self.data.attributes]
        return memberships(self.data, self._probe)

    @property
    def _guesses(self) -> bool:
        return any((attribute.codes < 0).any() for attribute in self.data.attributes)

    @cached_property
    def _main_effects(self) -> tuple[np.ndarray, ...]:
        """Contrasts of the means and covariances, with each one's attribute, and sampling variance × caution."""
        count = sum(len(attribute.groups) - 1 for attribute in self.data.attributes)
        axes = min(self.data.width, len(self.data.images), int(np.sqrt(_SPREAD_BUDGET / count)))
        parts = []
        for number, members in enumerate(self._members):
            weights, sure = members.weights, _confidence(members)
            contrasts, scarcity = _contrasts(np.ones((weights.shape[1], 1)), members.sizes)
            covariances = [_covariance(self._coordinates[w > 0, :axes], w[w > 0]) for w in weights.T]
            share = _NOISY_SPREAD_SHARE ** (1 - sure)
            caution = _NOISY_SHAPE_CAUTION * (_SHAPE_CAUTION / _NOISY_SHAPE_CAUTION) ** sure
            means, spreads = contrasts @ _means(weights, self._coordinates), np.tensordot(contrasts, covariances, 1)
            parts.append((means, share * spreads, np.full(len(contrasts), number), share**2 * caution * scarcity))
        return tuple(np.concatenate(part) for part in zip(*parts, strict=True))

    @cached_property
    def _others(self) -> tuple[np.ndarray, ...]:
        """Contrasts of skewness and of crossings, with each one's attributes, sampling variance and caution."""
        attributes = [(i, members.weights) for i, members in enumerate(self._members)]
        large = [(i, weights, sure) for i, weights in attributes if (sure := _confidence(self._members[i])) > 0]
        parts = [(np.zeros((0, self.data.width)), np.zeros(0), 1.0, (0, 0))]
        parts += [(*self._skewness(weights), _SHAPE_CAUTION / sure**2, (i, i)) for i, weights, sure in large]
        parts += [(*self._crossing(a, b), _CROSSING_CAUTION, (i, j)) for (i, a), (j, b) in combinations(attributes, 2)]
        rows = [(c, np.tile(pair, (len(c), 1)), few, np.full(len(c), care)) for c, few, care, pair in parts]
        return tuple(np.concatenate(part) for part in zip(*rows, strict=True))

    def _skewness(self, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The direction in which each group's unusual images lie: the covariance of x with its squared distance."""
        shown = members.sum(axis=1)
        apart = self._coordinates - (members / np.maximum(shown, 1e-9)[:, None]) @ _means(members, self._coordinates)
        distances = np.square(apart) @ (1 / shrink(self._axes[0], _USUAL_SHRINKAGE)).astype("f4")
        distances -= np.average(distances, weights=shown)
        unusual = distances / (np.average(np.square(distances), weights=shown) ** 0.5 or 1)
        contrasts, scarcity = _contrasts(np.ones((members.shape[1], 1)), effective_sizes(members))
        return contrasts @ _means(members, apart * unusual[:, None]), scarcity

    def _crossing(self, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows, columns = np.nonzero(first.T @ second >= _FEWEST_IN_CELL)
        if not len(rows):
            return np.zeros((0, self.data.width)), np.zeros(0)
        cells = first[:, rows] * second[:, columns]
        additive = np.hstack([one_hot(rows, first.shape[1]), one_hot(columns, second.shape[1])])
        contrasts, scarcity = _contrasts(additive.astype(float), effective_sizes(cells))
        return contrasts @ _means(cells, self._coordinates), scarcity


def _confidence(members: Memberships) -> float:
    """From 0, where the smallest group is too small to show its shape, steadily to 1, where it shows it well.

    Guessed groups draw on every image, so their shapes have little sampling noise.
    """
    sampled = np.interp(np.log(members.sizes.min()), np.log([_BARELY_SAMPLED, _WELL_SAMPLED]), [0, 1])
    return float(members.guessed + (1 - members.guessed) * sampled)


def _means(members: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return (members / members.sum(axis=0)).T @ rows


def _covariance(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    shares = weights / weights.sum()
    scaled = (rows - shares @ rows) * np.sqrt(shares)[:, None]
    return (scaled.T @ scaled).astype(np.float64) / max(1 - shares @ shares, 1e-9)


def _contrasts(explained: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Orthonormal weightings of the groups that `explained`'s columns can't move, with uncorrelated sampling noise."""
    free = np.linalg.svd(explained)[0][:, np.linalg.matrix_rank(explained) :].T
    scarcity, rotation = np.linalg.eigh(free / sizes @ free.T)
    return rotation.T @ free, scarcity
