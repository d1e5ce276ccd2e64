"""The fixed transforms: columns removed or filled, and projections."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True, eq=False)
class Affine:
    """x ↦ x * scale + (x @ left) @ right + shift, for unit rows x."""

    scale: np.ndarray
    shift: np.ndarray
    left: np.ndarray
    right: np.ndarray

    def __post_init__(self) -> None:
        width = len(self.scale)
        if self.shift.shape != (width,) or len(self.left) != width or self.right.shape != self.left.T.shape:
            raise ValueError("the parts of the transform differ in width")

    def __call__(self, rows: np.ndarray, kept: Collection[int] = ()) -> np.ndarray:
        moved = rows * self.scale
        moved += self.shift
        if len(self.right):
            moved += (rows @ self.left) @ self.right
        return moved

    @classmethod
    def filling(cls, width: int, columns: np.ndarray, values: np.ndarray | float = 0.0) -> Self:
        """Zeros give the same cosines as removing the columns, and keep the width that an index expects."""
        scale, shift = np.ones(width, np.float32), np.zeros(width, np.float32)
        scale[columns], shift[columns] = 0, values
        return cls(scale, shift, np.zeros((width, 0), np.float32), np.zeros((0, width), np.float32))

    @classmethod
    def subtracting(cls, left: np.ndarray, right: np.ndarray, centre: np.ndarray | None = None) -> Self:
        """x ↦ x − (x − centre) @ left @ right."""
        shift = np.zeros(len(left)) if centre is None else centre @ left @ right
        return cls(*(np.asarray(part, np.float32, order="C") for part in (np.ones(len(left)), shift, -left, right)))
