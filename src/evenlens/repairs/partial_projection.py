"""The transform of Lian et al. (2026): each vector loses part of what it has in the groups' subspace."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from evenlens.metrics.vectors import unit


@dataclass(frozen=True, eq=False)
class PartialProjection:
    """`basis` has orthonormal columns. A unit row with length p inside their span and o outside keeps α inside.

    α is where the share of p that stays equals the share of a whole projection's loss of cosine that is paid:
    α / p = (1 − αp − o√(1 − α²)) / (1 − o).
    """

    basis: np.ndarray

    def __call__(self, rows: np.ndarray, kept: Collection[int] = ()) -> np.ndarray:
        coordinates = rows @ self.basis
        inside = coordinates @ self.basis.T
        p = np.minimum(np.linalg.norm(coordinates, axis=1, keepdims=True), 1)
        o = np.sqrt(1 - p**2)
        e = p + p / (1 + o)  # the paper's E = p + (1 − o) / p, in a form that is safe at p = 0
        alpha = p**2 / (e + o * np.sqrt(e**2 - p**2) + 1e-30)
        return np.where(o < 1e-3, rows, alpha * unit(inside) + np.sqrt(1 - alpha**2) * unit(rows - inside))
