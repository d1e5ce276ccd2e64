"""Running a CLIP or SigLIP model in OpenVINO, straight from its weight files, with no torch."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from PIL.Image import Image

from evenlens.models.devices import usable_cores
from evenlens.models.encoders.openvino_graphs import image_graph, patch_graph, text_graph
from evenlens.models.encoders.openvino_runtime import CompiledGraph
from evenlens.models.encoders.pixels import Pixels
from evenlens.models.tensors import Weights, as_float32
from evenlens.models.weights.architecture import read_architecture
from evenlens.models.weights.checkpoints import Checkpoint, loading
from evenlens.models.weights.tokenizer import Tokenizer


class OpenVinoBackend:
    """Each core runs its own small batches. That beats sharing a batch, and a vector depends on no other input."""

    batch = 4
    prepare_elsewhere: Callable[[Image], Any] | None = None

    def __init__(self, checkpoint: Checkpoint, precision: str) -> None:
        self.lanes = usable_cores()
        self._checkpoint, self._precision = checkpoint, precision
        with loading(checkpoint):
            self._model, self._weights = read_architecture(checkpoint), Weights(checkpoint.weights)

    def load_images(self) -> None:
        with loading(self._checkpoint):
            if (pixels := Pixels.of(self._checkpoint)) is None:
                raise ValueError("its image preprocessing has changed since the job began")
            self._pixels, graph = pixels, partial(image_graph, self._model, self._weights, self._precision)
            patches = partial(patch_graph, self._model, self._weights, pixels)
            self._patches = CompiledGraph(patches, "float32", self.lanes)
            self._images = CompiledGraph(graph, self._precision, self.lanes)

    def load_texts(self) -> None:
        self._tokenizer, tower = Tokenizer(self._checkpoint), self._model.text
        graph = partial(text_graph, self._model, self._weights, self._tokenizer.masked, self._precision)
        with loading(self._checkpoint):
            self._tokens, self._positions = (
                self._weights.stored(f"text_model.embeddings.{kind}_embedding.weight", rows, tower.hidden_size)
                for kind, rows in (("token", tower.vocab_size), ("position", tower.max_position_embeddings))
            )
            self._texts = CompiledGraph(graph, self._precision, self.lanes)

    def prepare(self, image: Image) -> np.ndarray:
        return self._pixels.prepare(image)

    def image_vectors(self, prepared: Sequence[np.ndarray]) -> np.ndarray:
        return self._images({"tokens": self._patches({"images": np.stack(prepared)})})

    def text_vectors(self, texts: Sequence[str]) -> tuple[np.ndarray, Sequence[bool]]:
        """Tokens are looked up here, so that SigLIP 2's table of 790 MB stays on disk."""
        inputs, truncated = self._tokenizer(texts)
        ids = inputs.pop("input_ids")
        tokens = as_float32(self._tokens[ids]) + as_float32(self._positions[: ids.shape[1]])
        return self._texts(inputs | {"tokens": tokens, "position": self._read_at(ids)[:, None]}), truncated

    def _read_at(self, ids: np.ndarray) -> np.ndarray:
        """SigLIP reads its last position, and CLIP its first end token. Old configurations say 2 for the highest."""
        if not self._model.is_clip:
            return np.full(len(ids), ids.shape[1] - 1, np.int64)
        end = self._model.text.eos_token_id
        return (ids if end == 2 else ids == end).argmax(axis=1)
