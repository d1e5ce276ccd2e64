"""Running an open_clip model, with a LoRA adapter on its text tower if it has one."""

from collections.abc import Sequence
from threading import Lock
from typing import Any

import numpy as np
import torch
from PIL.Image import Image

from evenlens.data.text import read_json
from evenlens.errors import import_extra
from evenlens.models.encoders.torch_backend import OnDevice
from evenlens.models.quiet import quiet_transformers
from evenlens.models.weights.checkpoints import VOCABULARIES, Checkpoint, loading

_PRECISIONS = {"float32": "fp32", "bfloat16": "bf16", "float16": "fp16"}


class OpenClipBackend(OnDevice):
    def __init__(self, checkpoint: Checkpoint, device: str, precision: str) -> None:
        super().__init__(device, precision)
        self._checkpoint = checkpoint
        with loading(checkpoint), quiet_transformers():
            model, self._transform = _create(checkpoint, _PRECISIONS[precision])
        if checkpoint.adapter:
            with loading(checkpoint.adapter):
                _adapt(model, checkpoint.adapter)
        self._model = self.place(model.eval())  # open_clip hands it over in training mode, with dropout on
        self._lock = Lock()  # a call sets the padding on the tokenizer itself

    def load_images(self) -> None:
        """The transform came with the model."""

    def load_texts(self) -> None:
        with loading(self._checkpoint):
            self._tokenizer = _tokenizer(self._checkpoint)

    def prepare(self, image: Image) -> np.ndarray:
        return self._transform(image).numpy()

    def image_vectors(self, prepared: Sequence[np.ndarray]) -> np.ndarray:
        return self.run(lambda some: self._model.encode_image(self.send(some).to(self.dtype)), prepared)

    def text_vectors(self, texts: Sequence[str]) -> tuple[np.ndarray, Sequence[bool]]:
        with self._lock:
            tokens = self._tokenizer(list(texts))
            last = tokens.shape[1] - 1
            empty, *longer = self._tokenizer(["", *texts], context_length=last + 2)[:, last].tolist()
        # With room for one more token, a truncated text has a word where it now has its end mark.
        truncated = [token not in (empty, end) for token, end in zip(longer, tokens[:, last].tolist(), strict=True)]
        return self.run(lambda some: self._model.encode_text(self.send(some)), list(tokens.numpy())), truncated


def _create(checkpoint: Checkpoint, precision: str) -> tuple[Any, Any]:
    import open_clip

    if checkpoint.architecture is None:
        return open_clip.create_model_from_pretrained(f"local-dir:{checkpoint.folder}", precision=precision)
    tag = open_clip.get_pretrained_cfg(checkpoint.architecture, checkpoint.tag or "")
    return open_clip.create_model_from_pretrained(
        checkpoint.architecture,
        str(checkpoint.weights[0]),
        precision=precision,
        force_quick_gelu=tag.get("quick_gelu", False),  # OpenAI's weights need it, and open_clip only warns
        **{f"image_{key}": tag.get(key) for key in ("mean", "std", "interpolation", "resize_mode")},
    )


def _tokenizer(checkpoint: Checkpoint) -> Any:
    import open_clip

    if checkpoint.architecture:
        return open_clip.get_tokenizer(checkpoint.architecture)
    text = read_json(checkpoint.folder / "open_clip_config.json")["model_cfg"].get("text_cfg", {})
    if not text.get("hf_tokenizer_name") or any((checkpoint.folder / file).is_file() for file in VOCABULARIES):
        return open_clip.get_tokenizer(f"local-dir:{checkpoint.folder}")
    # open_clip would look in the folder, and transformers would make an empty tokenizer out of finding nothing.
    return open_clip.tokenizer.HFTokenizer(
        text["hf_tokenizer_name"],
        context_length=text.get("context_length", open_clip.tokenizer.DEFAULT_CONTEXT_LENGTH),
        tokenizer_mode=text.get("tokenizer_mode"),
        **text.get("tokenizer_kwargs", {}) | {"trust_remote_code": False},
    )


def _adapt(model: torch.nn.Module, adapter: Checkpoint) -> None:
    """PEFT changes the tower in place. It passes over weights that it can't place, which would leave the base model."""
    peft = import_extra("peft", "open-clip", f"The LoRA adapter {adapter.name}")
    if not hasattr(model, "text"):
        raise ValueError("the model that it was put on has no separate text tower")
    folder = str(adapter.folder)
    report = peft.PeftModel(model.text, peft.PeftConfig.from_pretrained(folder)).load_adapter(
        folder, "default", torch_device="cpu"
    )
    if misfits := [*report.missing_keys, *report.unexpected_keys]:
        raise ValueError(f"{len(misfits)} of its weights do not fit the model's text tower, such as {misfits[0]}")
