"""The two things that a method can fit: a transform of vectors, and an ordering of a search's results.

Each is a frozen dataclass whose fields are arrays, which is all that a repair's file needs to store it.
"""

from collections.abc import Collection
from typing import Any, ClassVar, Protocol

import numpy as np

from evenlens.repairs.candidates import Candidates
from evenlens.repairs.fitted_pool import FittedPool


class Stored(Protocol):
    __dataclass_fields__: ClassVar[dict[str, Any]]


class Transform(Stored, Protocol):
    def __call__(self, rows: np.ndarray, kept: Collection[int], /) -> np.ndarray:
        """New vectors for unit rows. `kept` numbers the attributes that these queries ask for on purpose."""


class Ordering(Stored, Protocol):
    def __call__(self, candidates: Candidates, pool: FittedPool, kept: Collection[int], k: int) -> np.ndarray:
        """The candidates' indices in their new order, of which the first `k` will be read."""
