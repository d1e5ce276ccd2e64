"""Prompt projection with calibration (Chuang et al. 2023). It changes the texts alone, and fits on no image.

P = P₀ (I + λ/|S| Σ (zᵢ − zⱼ)(zᵢ − zⱼ)ᵀ)⁻¹, where P₀ projects off prompts that name the groups, and S holds pairs of
prompts that differ only in the group.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from evenlens.repairs.affine import Affine
from evenlens.repairs.fitting import Method, Settings, Transforms


class PromptProjection(Method):
    def choices(self) -> dict[str, Sequence[Any]]:
        return {"calibration": [1000.0, 0.0, 10.0, 100.0]}

    def texts(self) -> list[Sequence[str]]:
        return [*super().texts(), [text for a in self.data.attributes for prompts in a.prompts for text in prompts]]

    def fit(self, settings: Settings) -> Transforms:
        identity = np.eye(self.data.width)
        named = np.vstack([prompts[:, 0] for prompts in self._prompts])
        differences = np.vstack(
            [
                (prompts[x, 1:] - prompts[y, 1:])
                for prompts in self._prompts
                for x, y in zip(*np.triu_indices(len(prompts), 1), strict=True)
            ]
        )
        calibration = identity + settings["calibration"] * differences.T @ differences / len(differences)
        projection = (identity - np.linalg.pinv(named) @ named) @ np.linalg.inv(calibration)
        return Transforms(text=Affine.subtracting(identity - projection.T, identity))

    @cached_property
    def _prompts(self) -> list[np.ndarray]:
        """For each attribute, (group, prompt, width). The first prompt names the group and nothing else."""
        return [
            np.array([self.data.encode(prompts) for prompts in attribute.prompts], np.float64)
            for attribute in self.data.attributes
        ]
