"""Running a model in torch, on any device: what transformers and open_clip models share, and the former."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from PIL.Image import Image

from evenlens.errors import InputError
from evenlens.models.devices import ShrinkingBatch, choose_device, limit_torch_threads, out_of_memory
from evenlens.models.encoders.pixels import Pixels
from evenlens.models.quiet import quiet_transformers
from evenlens.models.weights.checkpoints import Checkpoint, loading
from evenlens.models.weights.tokenizer import Tokenizer

_BATCHES = {"cpu": 8, "mps": 64, "cuda": 256}  # a CPU does best on a batch whose activations stay in its cache


class OnDevice:
    """Moves batches to a device and vectors back, with a smaller batch after running out of memory."""

    prepare_elsewhere: Callable[[Image], Any] | None = None

    def __init__(self, device: str, precision: str) -> None:
        limit_torch_threads()
        self.device, self.dtype = choose_device(device), getattr(torch, precision)
        kind = self.device.partition(":")[0]
        self.batch = _BATCHES[kind]
        self.lanes = 2 if kind == "cuda" else 1  # one batch is gathered and pinned while the card runs the other
        self._pinned = kind == "cuda"
        self._shrinking = ShrinkingBatch(self.batch)

    def place(self, model: Any) -> Any:
        try:
            return model.to(self.device)
        except RuntimeError as error:
            if out_of_memory(error):
                raise InputError(f"The model does not fit on {self.device}. Free it, or use --device cpu.") from error
            raise

    def send(self, rows: Sequence[Any]) -> torch.Tensor:
        """Arrays of one shape as one tensor on the device."""
        first = torch.from_numpy(np.array(rows[0]))
        batch = torch.empty((len(rows), *first.shape), dtype=first.dtype, pin_memory=self._pinned)
        np.stack(rows, out=batch.numpy())
        return batch.to(self.device, non_blocking=self._pinned)

    def run(self, forward: Callable[[Sequence[Any]], torch.Tensor], items: Sequence[Any]) -> np.ndarray:
        with torch.inference_mode():
            return np.concatenate(self._shrinking.map(lambda some: forward(some).float().cpu().numpy(), items))


class TransformersBackend(OnDevice):
    def __init__(self, checkpoint: Checkpoint, device: str, precision: str) -> None:
        super().__init__(device, precision)
        self._checkpoint = checkpoint
        self._model = self.place(_load_model(checkpoint, precision))
        if checkpoint.family == "clip":
            _finish_one_position(self._model.vision_model, slice(0, 1))
        else:
            _finish_one_position(self._model.text_model, slice(-1, None))

    def load_images(self) -> None:
        with loading(self._checkpoint):
            self._pixels = Pixels.of(self._checkpoint)
        if self._pixels:
            self._scale, self._shift = torch.tensor([self._pixels.scale, self._pixels.shift]).to(self.device)
            self.prepare_elsewhere = self._pixels.prepare if self.device.startswith("cuda") else None
        else:
            self._processor = _load_image_processor(self._checkpoint)

    def load_texts(self) -> None:
        self._tokenizer = Tokenizer(self._checkpoint)

    def prepare(self, image: Image) -> Any:
        if self._pixels:
            return self._pixels.prepare(image)
        return {name: value[0].numpy() for name, value in self._processor(image, return_tensors="pt").items()}

    def image_vectors(self, prepared: Sequence[Any]) -> np.ndarray:
        return self.run(self._images, prepared)

    def text_vectors(self, texts: Sequence[str]) -> tuple[np.ndarray, Sequence[bool]]:
        tokens, truncated = self._tokenizer(texts)

        def forward(rows: Sequence[int]) -> torch.Tensor:
            inputs = {name: self.send(list(values[list(rows)])) for name, values in tokens.items()}
            return self._model.get_text_features(**inputs).pooler_output

        return self.run(forward, range(len(texts))), truncated

    def _images(self, prepared: Sequence[Any]) -> torch.Tensor:
        if self._pixels:
            inputs = {"pixel_values": (self.send(prepared) * self._scale + self._shift).permute(0, 3, 1, 2)}
        else:
            inputs = {name: self.send([one[name] for one in prepared]) for name in prepared[0]}
        inputs["pixel_values"] = inputs["pixel_values"].to(self.dtype)
        return self._model.get_image_features(**inputs).pooler_output


def _load_model(checkpoint: Checkpoint, precision: str) -> Any:
    """transformers fills weights that it does not find with random ones, and only logs it."""
    with loading(checkpoint), quiet_transformers():
        from transformers import AutoModel

        model, report = AutoModel.from_pretrained(
            checkpoint.folder,
            dtype=precision,
            local_files_only=True,
            trust_remote_code=False,
            output_loading_info=True,
            ignore_mismatched_sizes=True,
        )
        absent = {*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])}
        if absent := absent - {"logit_scale", "logit_bias"}:
            raise ValueError(f"{len(absent)} weights are missing or of another shape, such as {min(absent)}")
    return model.eval()  # not frozen: torch would then take a path through SigLIP's image head that doubles its time


def _load_image_processor(checkpoint: Checkpoint) -> Any:
    with loading(checkpoint), quiet_transformers():
        from transformers import AutoImageProcessor

        return AutoImageProcessor.from_pretrained(checkpoint.folder, local_files_only=True, trust_remote_code=False)


def _finish_one_position(tower: Any, position: slice) -> None:
    """The tower's vector is read at one position, so after the last attention no other need be computed."""
    last = tower.encoder.layers[-1]
    for part in (last.self_attn.out_proj, last.mlp):
        part.register_forward_pre_hook(lambda _, inputs: inputs[0][:, position])
