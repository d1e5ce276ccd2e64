"""A CLIP or SigLIP image processor's settings, applied with Pillow alone.

Pictures stay bytes until they reach the model, which is a quarter of the memory traffic.
"""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL.Image import Image, Resampling

from evenlens.models.weights.checkpoints import Checkpoint, read_settings

# What transformers takes where a processor's file is silent.
_STEPS = {"do_resize": True, "do_rescale": True, "do_normalize": True, "rescale_factor": 1 / 255}
_DEFAULTS: dict[str, dict[str, Any]] = {
    "clip": {
        "size": 224,
        "do_center_crop": True,
        "crop_size": 224,
        "image_mean": (0.48145466, 0.4578275, 0.40821073),
        "image_std": (0.26862954, 0.26130258, 0.27577711),
    },
    "siglip": {"size": (224, 224), "do_center_crop": False, "image_mean": 0.5, "image_std": 0.5},
}
_LONGEST_STRIP = 16  # a picture longer than this many widths is cropped first, or enlarging it could take gigabytes


@dataclass(frozen=True)
class Pixels:
    """Resize to `width` x `height`, or to `shortest_edge` and crop the middle. The model gets x * scale + shift."""

    width: int
    height: int
    shortest_edge: int | None
    resample: int
    scale: tuple[float, ...]
    shift: tuple[float, ...]

    @classmethod
    def of(cls, checkpoint: Checkpoint) -> "Pixels | None":
        """None for a processor that does anything else, which must then be called itself."""
        nested = read_settings(checkpoint.folder / "processor_config.json").get("image_processor")
        saved = nested or read_settings(checkpoint.folder / "preprocessor_config.json")
        named = saved.get("image_processor_type") or saved.get("feature_extractor_type") or checkpoint.family
        kind = re.sub("(imageprocessor|featureextractor).*", "", named.lower())
        if kind not in _DEFAULTS:
            return None
        given = _STEPS | _DEFAULTS[kind] | {name: value for name, value in saved.items() if value is not None}
        size = _size(given["size"], square=bool(given.get("default_to_square")))
        final = _size(given.get("crop_size", {}), square=True) if given["do_center_crop"] else size
        if not given["do_resize"] or given.get("do_pad") or set(final) != {"width", "height"}:
            return None
        if size != final and (set(size) != {"shortest_edge"} or size["shortest_edge"] < max(final.values())):
            return None
        mean, std = (given["image_mean"], given["image_std"]) if given["do_normalize"] else (0.0, 1.0)
        mean, std = np.broadcast_to(mean, 3), np.broadcast_to(std, 3)
        factor = given["rescale_factor"] if given["do_rescale"] else 1.0
        scale, shift = tuple((factor / std).tolist()), tuple((-mean / std).tolist())
        resample = int(given.get("resample", Resampling.BICUBIC))
        return cls(final["width"], final["height"], size.get("shortest_edge"), resample, scale, shift)

    def prepare(self, image: Image) -> np.ndarray:
        """Bytes, as height x width x 3."""
        if self.shortest_edge is None:
            return np.asarray(image.resize((self.width, self.height), self.resample))
        width, height = (int(self.shortest_edge * side / min(image.size)) for side in image.size)
        left, top = (width - self.width) // 2, (height - self.height) // 2
        right, bottom = left + self.width, top + self.height
        if max(image.size) <= _LONGEST_STRIP * min(image.size):
            return np.asarray(image.resize((width, height), self.resample).crop((left, top, right, bottom)))
        across, down = image.width / width, image.height / height
        box = (left * across, top * down, min(right * across, image.width), min(bottom * down, image.height))
        return np.asarray(image.resize((self.width, self.height), self.resample, box))


def _size(size: Any, square: bool) -> dict[str, int]:
    """Early processors give one number, for a square or for the shortest edge, or a pair."""
    if isinstance(size, dict):
        return {name: value for name, value in size.items() if value}
    if isinstance(size, int):
        return {"height": size, "width": size} if square else {"shortest_edge": size}
    return dict(zip(("height", "width"), size, strict=True))
