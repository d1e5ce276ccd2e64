"""An encoder whose vectors of crops are remembered by their pixels."""

from collections.abc import Sequence

import numpy as np
from PIL.Image import Image

from evenlens.files import StrPath
from evenlens.models.cache.outputs import recall
from evenlens.models.cache.store import Store
from evenlens.models.encoders.embedder import Embedder
from evenlens.models.encoders.plans import plan
from evenlens.models.protocols import Encoder


class CropEncoder:
    def __init__(self, model: StrPath | Encoder | None, device: str | None) -> None:
        self._embedder = Embedder(model, device=device)
        key = plan(model, "en", device).key
        self._store = Store.of_vectors(f"crops-{key}") if key else None
        self.stamp = self._embedder.stamp
        self.name = self.stamp.name

    def encode_images(self, images: Sequence[Image]) -> np.ndarray:
        if self._store is None:
            return self._embedder.pictures(images)
        rows = recall(self._store, images, lambda new: [row.tobytes() for row in self._embedder.pictures(new)], bytes)
        return np.stack([np.frombuffer(row, np.float32) for row in rows])

    def encode_texts(self, texts: Sequence[str]) -> np.ndarray:
        return self._embedder.texts(texts)
