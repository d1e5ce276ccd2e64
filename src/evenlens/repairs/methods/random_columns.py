"""The control: as many columns as FairPIVARA removes, chosen at random."""

from collections.abc import Sequence
from typing import Any

from evenlens.metrics.draws import generator
from evenlens.repairs.columns import PAPER_SHARE
from evenlens.repairs.fitting import Method, Settings, Transforms


class RandomColumns(Method):
    def choices(self) -> dict[str, Sequence[Any]]:
        return {"dims": self.shares_of_width(PAPER_SHARE)}

    def fit(self, settings: Settings) -> Transforms:
        order = generator(self.data.seed, "random columns").permutation(self.data.width)
        return self.removing(order[: self.column_count(settings)])
