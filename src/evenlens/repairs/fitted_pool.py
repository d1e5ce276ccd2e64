"""What a repair remembers of the pool that it was fitted on: its spread, its shares, and a probe for its groups."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

_FULL_COVERAGE = 0.6  # labels that cover this share of the people are taken to be all that could be given


@dataclass(frozen=True, eq=False)
class GroupProbe:
    """A linear classifier of images into groups, for sums over many pictures. Never show its guess about one.

    Attribute i has `sizes[i]` columns of `weights` for its groups, then one for whether anyone is shown.
    """

    weights: np.ndarray
    bias: np.ndarray
    sizes: np.ndarray

    def __post_init__(self) -> None:
        if not self.weights.shape[1:] == self.bias.shape == (self.sizes.sum() + len(self.sizes),):
            raise ValueError("the parts of the probe differ in size")

    def __call__(self, images: np.ndarray) -> list[np.ndarray]:
        """For each attribute, the (images, groups) probabilities of unit rows. What a row lacks of 1 is "nobody"."""
        parts = np.split(images @ self.weights + self.bias, np.cumsum(self.sizes + 1)[:-1], axis=1)
        return [softmax(logits[:, :-1]) * sigmoid(logits[:, -1:]) for logits in parts]


@dataclass(frozen=True, eq=False)
class FittedPool:
    """The pool's unit vectors have the mean `centre`, and a covariance of about `axes` @ `axes`.T + `residual` × I.

    `weights`, `bias` and `sizes` make the `probe`. `shares` holds the groups' target shares, attribute after attribute.
    `guessed` holds the probe's mean over the pool in the same order, and `count` the number of rows behind these
    means. Files of format 2 have neither.
    """

    centre: np.ndarray
    axes: np.ndarray
    residual: np.ndarray
    weights: np.ndarray
    bias: np.ndarray
    sizes: np.ndarray
    shares: np.ndarray
    guessed: np.ndarray | None = None
    count: np.ndarray | None = None

    def __post_init__(self) -> None:
        if len(self.shares) != self.probe.sizes.sum() or not len(self.centre) == len(self.axes) == len(self.weights):
            raise ValueError("the parts of the fitted pool differ in size")

    @cached_property
    def probe(self) -> GroupProbe:
        return GroupProbe(self.weights, self.bias, self.sizes)

    def by_attribute(self, values: np.ndarray) -> list[np.ndarray]:
        """`shares` or `guessed`, split into an array for each attribute."""
        return np.split(values, np.cumsum(self.sizes)[:-1])

    def deviation(self, query: np.ndarray) -> float:
        """The standard deviation of a unit vector's cosines over the pool."""
        return np.sqrt(np.square(query @ self.axes).sum() + self.residual)


def unlabelled_weight(labelled: float, people: float) -> float:
    """How far a picture with no label should count. Where most people have one, it more likely shows no one clearly."""
    return max(1 - labelled / (_FULL_COVERAGE * people), 0) if labelled and people else float(not labelled)


def softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(logits / 2)) / 2
