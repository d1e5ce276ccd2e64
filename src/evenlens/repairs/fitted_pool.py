"""What a repair remembers of the pool that it was fitted on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evenlens.repairs.group_probe import GroupProbe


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
        return np.sqrt(np.square(query @ self.axes).sum() + self.residual)  # type: ignore[no-any-return]
