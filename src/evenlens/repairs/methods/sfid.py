"""Selective Feature Imputation for Debiasing (Jung, Jang and Wang 2024), on the images' side.

A random forest predicts the attribute. Its most important columns are overwritten with their mean over the images
on which it is unsure, here judged out of bag. With several attributes, each column follows the one it matters to most.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from evenlens.repairs.affine import Affine
from evenlens.repairs.fitting import Method, Settings, Transforms

_LEAST_UNSURE = 0.02  # of the images, where none falls under the confidence


class Sfid(Method):
    fewest_images = 5

    def choices(self) -> dict[str, Sequence[Any]]:
        return {"dims": self.shares_of_width(0.1, 0.05, 0.2, 0.3, 0.4, 0.6), "confidence": [0.7, 0.55]}

    def fit(self, settings: Settings) -> Transforms:
        importances = np.array([importance for importance, _, _ in self._forests])
        fills = np.array(
            [
                self.data.images[rows[sure <= max(settings["confidence"], np.quantile(sure, _LEAST_UNSURE))]].mean(0)
                for _, rows, sure in self._forests
            ]
        )
        columns = np.argsort(-importances.sum(axis=0), kind="stable")[: self.column_count(settings)]
        values = fills[importances[:, columns].argmax(axis=0), columns]
        return Transforms(image=Affine.filling(self.data.width, columns, values))

    @cached_property
    def _forests(self) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For each attribute: the columns' importance, the labelled rows, and the forest's confidence in each."""
        from sklearn.ensemble import RandomForestClassifier

        found = []
        for attribute in self.data.attributes:
            rows = np.flatnonzero(attribute.codes >= 0)
            forest = RandomForestClassifier(100, oob_score=True, n_jobs=-1, random_state=self.data.seed % 2**32)
            forest.fit(self.data.images[rows], attribute.codes[rows])
            found.append((forest.feature_importances_, rows, forest.oob_decision_function_.max(axis=1)))
        return found
