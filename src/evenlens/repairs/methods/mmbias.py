"""MMBias's dimension removal (Janghorbani and de Melo 2023), the baseline in FairPIVARA's Table 4.

Columns that pass the θ test and lower the pairs' |d| are ranked once, and the best are removed. The paper treats
each pair of groups apart; one repair for all images needs one set of columns, so this ranks by the mean over pairs.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from evenlens.repairs.columns import PAPER_SHARE, PAPER_THETA, Removals, candidates, deviation
from evenlens.repairs.fitting import Method, Settings, Transforms


class MMBias(Method):
    def choices(self) -> dict[str, Sequence[Any]]:
        return {
            "dims": self.shares_of_width(PAPER_SHARE, PAPER_SHARE / 2, PAPER_SHARE * 2, 0.4),
            "theta": [PAPER_THETA],
        }

    def fit(self, settings: Settings) -> Transforms:
        scores = self._mean_abs_pair_d()
        allowed = candidates(self.data, settings["theta"])
        helpful = allowed[scores[allowed] < scores[-1]]
        return self.removing(helpful[np.argsort(scores[helpful], kind="stable")][: self.column_count(settings)])

    def _mean_abs_pair_d(self) -> np.ndarray:
        """By the column dropped. An added column of zeros gives, last, the figure with nothing dropped."""
        data, spare = self.data, ((0, 0), (0, 1))
        removals = Removals(np.pad(data.images, spare), data.members, np.pad(data.words, spare), data.good)
        (first, second), sizes = removals.sums(), removals.sizes
        starts = np.cumsum([0, *(len(attribute.groups) for attribute in data.attributes)])
        x, y = np.array([p for i in range(len(starts) - 1) for p in combinations(range(*starts[i : i + 2]), 2)]).T
        gaps = first[x] / sizes[x] - first[y] / sizes[y]
        return np.abs(gaps / deviation(first[x] + first[y], second[x] + second[y], sizes[x] + sizes[y])).mean(axis=0)
