"""The model's soft sense of the groups: prompts give a first guess, and whatever labels there are correct it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from evenlens.metrics.draws import generator
from evenlens.metrics.vectors import principal_axes, shrink
from evenlens.repairs.fitted_pool import FittedPool, GroupProbe, sigmoid, softmax, unlabelled_weight
from evenlens.repairs.fitting import FitAttribute, FitData

_AXES = 128
_MOST_UNLABELLED = 10_000  # more would not move the probe

# These were chosen on FairFace's training faces and Flickr8k's fitting half.
_SHRINKAGE = 0.5
_SHARPNESS = 2.5  # the standard deviation of the prompts' logits over the pool
_CENTRING = 0.5  # a prompt's high mean score is partly its wording, and partly that its group is common
_PERSON_SLOPE = 6.0
_PERSON_BIAS = 0.6
_PERSON_RIDGE = 700.0
_MOST_RIDGE = 4000.0  # where the prompts explain all of the labels' entropy
_LEAST_RIDGE = 40.0


def fit_soft_groups(data: FitData) -> GroupProbe:
    """A probe that gives unit image vectors each attribute's group probabilities. The codes may all be -1."""
    spare = generator(data.seed, "soft groups").permutation(np.flatnonzero(~data.labelled))[_MOST_UNLABELLED:]
    sample = data.take(np.delete(np.arange(len(data.images)), spare))
    space, columns = _Space.of(sample.images), []
    person = _guess_person(space, sample)
    shown = sigmoid(space.rows @ person)[:, 0]
    for attribute in sample.attributes:
        known, groups, anyone = attribute.codes >= 0, _guess_groups(space, sample, attribute, shown), person
        if known.any():
            groups = _refine_groups(space.rows[known], attribute.members[known], groups)
            people = np.where(known, 1, shown).mean() * len(data.images)
            anyone = _refine_binary(
                space.rows, np.where(known, 1, unlabelled_weight(known.sum(), people) * shown), person
            )
        columns += [groups, anyone]
    weights, bias = space.for_images(np.hstack(columns))
    return GroupProbe(weights, bias, np.array([len(attribute.groups) for attribute in data.attributes]))


def describe_pool(data: FitData, probe: GroupProbe) -> FittedPool:
    shares = [
        members.weights.sum(axis=0, dtype=np.float64) if attribute.shares is None else attribute.shares
        for attribute, members in zip(data.attributes, memberships(data, probe), strict=True)
    ]
    variances, basis = principal_axes(data.images)
    residual = variances[_AXES:].mean() if data.width > _AXES else 0
    parts = {
        "centre": data.images.mean(axis=0, dtype=np.float64),
        "axes": basis[:, :_AXES] * np.sqrt(np.maximum(variances[:_AXES] - residual, 0)),
        "residual": residual + 1e-12,
        "shares": np.concatenate([amounts / amounts.sum() for amounts in shares]),
        "guessed": np.hstack(probe(data.images)).mean(axis=0, dtype=np.float64),
        "count": len(data.images),
    }
    return FittedPool(**vars(probe), **{name: np.asarray(part, np.float32, order="C") for name, part in parts.items()})


def texts_for(data: FitData) -> list[Sequence[str]]:
    """The texts that `fit_soft_groups` will encode."""
    return [data.people, data.things, data.prompts]


@dataclass(frozen=True)
class Memberships:
    """How far each image counts toward each group. `guessed` is 1 with no labels, and 0 once most people have one."""

    weights: np.ndarray
    guessed: float = 0.0

    @classmethod
    def of(cls, attribute: FitAttribute, probabilities: np.ndarray) -> Self:
        """Few labels count mostly through the probe that they corrected, which is less noisy than they are."""
        guessed = unlabelled_weight(attribute.sizes.sum(), probabilities.sum()) if attribute.sizes.all() else 1.0
        return cls(np.float32(1 - guessed) * attribute.members + np.float32(guessed) * (probabilities + 1e-9), guessed)

    @property
    def sizes(self) -> np.ndarray:
        return effective_sizes(self.weights)


def memberships(data: FitData, probe: GroupProbe) -> list[Memberships]:
    return [Memberships.of(*pair) for pair in zip(data.attributes, probe(data.images), strict=True)]


def effective_sizes(weights: np.ndarray) -> np.ndarray:
    """Kish's effective number of images in each column, which for labels is their count."""
    return np.square(weights.sum(axis=0, dtype=np.float64)) / np.square(weights, dtype=np.float64).sum(axis=0)


@dataclass(frozen=True)
class _Space:
    """The images centred and whitened, with a last column of ones. A linear function of them is a column of weights."""

    rows: np.ndarray
    centre: np.ndarray
    basis: np.ndarray
    scales: np.ndarray

    @classmethod
    def of(cls, images: np.ndarray) -> Self:
        variances, basis = principal_axes(images)
        scales, centre = np.sqrt(shrink(variances, _SHRINKAGE)) + 1e-9, images.mean(axis=0)
        rows = (images - centre) @ (basis / scales).astype(np.float32)
        return cls(np.pad(rows, ((0, 0), (0, 1)), constant_values=1), centre, basis, scales)

    def scoring(self, texts: np.ndarray) -> np.ndarray:
        """The columns that give the images' cosines with these texts."""
        return np.c_[texts @ self.basis * self.scales, texts @ self.centre].T.astype(np.float32)

    def for_images(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The same functions as weights and a bias for the images themselves."""
        weights = self.basis / self.scales @ columns[:-1]
        return weights.astype(np.float32), (columns[-1] - self.centre @ weights).astype(np.float32)


def _guess_person(space: _Space, data: FitData) -> np.ndarray:
    """The column of logits that a picture shows anyone: how much nearer it is to texts about people than things."""
    column = np.zeros((space.rows.shape[1], 1), np.float32)
    if data.people and data.things:
        people, things = data.encode(data.people), data.encode(data.things)
        spread = (data.images @ np.vstack([people, things]).T).std(axis=1).mean() + 1e-9
        column = space.scoring((people.mean(axis=0) - things.mean(axis=0))[None] * _PERSON_SLOPE / spread)
    column[-1] += _PERSON_BIAS
    return column


def _guess_groups(space: _Space, data: FitData, attribute: FitAttribute, shown: np.ndarray) -> np.ndarray:
    """The columns of the groups' logits by their prompts alone, scaled by their spread over pictures of people."""
    if not attribute.prompts:
        return np.zeros((space.rows.shape[1], len(attribute.groups)), np.float32)
    prompts = data.prompt_vectors(attribute).mean(axis=1)
    columns, weights = space.scoring(prompts - prompts.mean(axis=0)), (shown + 1e-9) / (shown + 1e-9).sum()
    logits = space.rows @ columns
    columns[-1] -= _CENTRING * weights @ logits
    return columns * (_SHARPNESS / (np.sqrt(weights @ np.square(logits - weights @ logits).mean(axis=1)) + 1e-9))


def _refine_groups(rows: np.ndarray, members: np.ndarray, guess: np.ndarray) -> np.ndarray:
    """Names such as "A" and "B" mean nothing to a model, so the less the guess explains, the more the labels decide."""
    fitted = softmax(rows @ _refine(rows, members, guess, ridge=1e12))
    losses = [-(members * np.log(shares + 1e-9)).sum() for shares in (fitted, members.mean(axis=0))]
    explained = 1 - losses[0] / max(losses[1], 1e-9)
    return _refine(rows, members, guess, max(_MOST_RIDGE * explained**3, _LEAST_RIDGE))


def _refine_binary(rows: np.ndarray, targets: np.ndarray, guess: np.ndarray) -> np.ndarray:
    return -np.diff(_refine(rows, np.c_[targets, 1 - targets], np.c_[guess, -guess] / 2, _PERSON_RIDGE))


def _refine(rows: np.ndarray, targets: np.ndarray, guess: np.ndarray, ridge: float) -> np.ndarray:
    """A logistic regression that starts from `guess`, and learns how far to trust it and where to depart from it."""
    from scipy.optimize import minimize

    targets, guessed = targets.astype(np.float32), rows @ guess
    # The unknowns are in units of their priors' standard deviations, which also lets L-BFGS converge quickly.
    deviations, doubt = np.r_[np.full(len(guess) - 1, ridge**-0.5), 1][:, None], 1 / _SHARPNESS

    def columns(unknowns: np.ndarray) -> np.ndarray:
        return ((1 + doubt * unknowns[0]) * guess + deviations * unknowns[1:].reshape(guess.shape)).astype(np.float32)

    def loss(unknowns: np.ndarray) -> tuple[float, np.ndarray]:
        fitted = softmax(rows @ columns(unknowns))
        errors = fitted - targets
        gradient = np.r_[doubt * np.vdot(errors, guessed), (deviations * (rows.T @ errors)).ravel()]
        return unknowns @ unknowns / 2 - (targets * np.log(fitted + 1e-30)).sum(dtype=np.float64), gradient + unknowns

    options = {"maxiter": 100, "ftol": 1e-6}
    return columns(minimize(loss, np.zeros(guess.size + 1), jac=True, method="L-BFGS-B", options=options).x)
