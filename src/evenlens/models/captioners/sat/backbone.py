"""The frozen CNN, and its grids of features on disk."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from safetensors import SafetensorError
from safetensors.numpy import load_file, save
from safetensors.torch import load_file as load_tensors

from evenlens.data.cache_folder import cache_folder
from evenlens.errors import InputError
from evenlens.files import StrPath, write_bytes
from evenlens.models.cache.outputs import pixel_key
from evenlens.models.devices import ShrinkingBatch
from evenlens.models.precision import HalfPrecision
from evenlens.models.weights.folders import WEIGHTS, ModelFolder

DEFAULT_BACKBONE = "timm/resnet50.a1_in1k"
FORMAT = 1  # part of the cache folder's name


def read_grid(path: Path) -> np.ndarray:
    try:
        return load_file(path)["grid"]
    except (OSError, SafetensorError) as error:
        path.unlink(missing_ok=True)
        raise InputError(f"The cached features {path} were removed or damaged. Run the command again.") from error


class Backbone:
    """A CNN of timm. It sees the whole picture, squashed to its input size, so every pixel lies under some cell."""

    def __init__(self, model: StrPath | None, device: str) -> None:
        self._folder = ModelFolder(
            model or DEFAULT_BACKBONE, "--backbone", f"a CNN of timm, such as {DEFAULT_BACKBONE}"
        )
        self._half = HalfPrecision(device)
        self._batches = ShrinkingBatch(8 if device == "cpu" else 64)
        self.name = self._folder.name
        self.weights_hash = self._folder.weights_hash
        self.cache = cache_folder("grids") / f"{self._folder.key(self._half.name)}.v{FORMAT}"

    def grids(self, images: Sequence[Image.Image]) -> np.ndarray:
        """float16, of shape (images, rows, columns, channels). The cache is read but not added to."""
        files = [self._file(image) for image in images]
        new = self._compute_missing(images, files)
        return np.stack([new[file] if file in new else read_grid(file) for file in files])

    def store(self, images: Sequence[Image.Image]) -> list[Path]:
        """The file of each image's grid, written unless it is there."""
        files = [self._file(image) for image in images]
        for file, grid in self._compute_missing(images, files).items():
            write_bytes(file, save({"grid": grid}))
        return files

    def _file(self, image: Image.Image) -> Path:
        key = pixel_key(image).hex()
        return self.cache / key[:2] / f"{key[2:]}.safetensors"

    def _compute_missing(self, images: Sequence[Image.Image], files: list[Path]) -> dict[Path, np.ndarray]:
        missing = {file: image for file, image in zip(files, images, strict=True) if not file.exists()}
        batches = self._batches.map(self._forward, list(missing.values()))
        return dict(zip(missing, (grid for batch in batches for grid in batch), strict=True))

    @torch.inference_mode()
    def _forward(self, images: Sequence[Image.Image]) -> np.ndarray:
        model, settings = self._model, self._model.pretrained_cfg
        _, height, width = settings["input_size"]
        pixels = np.stack([np.asarray(image.resize((width, height), Image.Resampling.BICUBIC)) for image in images])
        scaled = (torch.from_numpy(pixels) / 255 - torch.tensor(settings["mean"])) / torch.tensor(settings["std"])
        grids = model.forward_features(self._half.send(scaled).permute(0, 3, 1, 2))
        if grids.ndim != 4 or grids.shape[1] != model.num_features:
            raise self._folder.refusal("it gives no grid of features")
        return self._half.require_finite(grids.permute(0, 2, 3, 1).half(), self.name).contiguous().cpu().numpy()

    @cached_property
    def _model(self) -> Any:
        with self._folder.loading():
            import timm

            # Left to find the weights, timm can unpickle another file in the folder than the one that was hashed.
            model = timm.create_model(f"local-dir:{self._folder.path}", pretrained=False)
            model.load_state_dict(load_tensors(self._folder.path / WEIGHTS))
        return model.eval().to(self._half.device, self._half.dtype, memory_format=torch.channels_last)
