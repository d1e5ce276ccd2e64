"""Captions from an image-to-text model of transformers."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch
from PIL.Image import Image

from evenlens.errors import InputError
from evenlens.files import StrPath
from evenlens.models.cache.outputs import recall
from evenlens.models.cache.store import Store
from evenlens.models.captioners.answers import SENTENCE_TOKENS, Answer, default_prompt, out_of_tokens
from evenlens.models.devices import ShrinkingBatch, choose_device
from evenlens.models.precision import HalfPrecision
from evenlens.models.quiet import quiet_transformers
from evenlens.models.weights.folders import ModelFolder

DEFAULT_CAPTIONER = "HuggingFaceTB/SmolVLM-256M-Instruct"
_PLACE_THE_IMAGE = ("blip-2", "instructblip", "florence2")  # their processors add the image token to a prompt
_LEFT_PADDED = {"padding": True, "padding_side": "left"}


class PretrainedCaptioner:
    """An image-to-text model of transformers, decoded greedily.

    A chat model is asked `prompt`. Any other gets it as plain text to answer or continue, or else captions unasked.
    """

    def __init__(
        self,
        model: StrPath | None = None,
        prompt: str | None = None,
        device: str | None = None,
        max_tokens: int | None = None,
    ) -> None:
        cure = f"what `evenlens captions train` wrote, or an image-to-text model such as {DEFAULT_CAPTIONER}"
        self._folder = ModelFolder(model or DEFAULT_CAPTIONER, "--captioner", cure)
        self._half = HalfPrecision(choose_device(device), wide_range=True)
        self._batches = ShrinkingBatch(16 if self._half.device.type == "cpu" else 32)
        self._prompted, self._max_tokens = bool(prompt), max_tokens or SENTENCE_TOKENS
        self.prompt = prompt or default_prompt(max_tokens)
        key = self._folder.key(self._half.name, self.prompt, self._prompted, self._max_tokens)
        self._store = Store.of_vectors(f"answers-{key}")
        self.name, self.precision = self._folder.name, self._half.name
        self.revision = self._folder.weights_hash

    def answers(self, images: Sequence[Image]) -> list[Answer]:
        def new(pictures: list[Image]) -> list[Answer]:
            return [answer for batch in self._batches.map(self._answer, pictures) for answer in batch]

        replies = recall(self._store, images, new, Answer, keep=lambda answer: answer.worth_keeping)
        answers = [reply.without_reasoning() for reply in replies]
        if any(reply.status == "cut" and not answer.usable for reply, answer in zip(replies, answers, strict=True)):
            raise out_of_tokens(self.name, self._max_tokens)
        return answers

    @torch.inference_mode()
    def _answer(self, images: Sequence[Image]) -> list[Answer]:
        model, processor, tokenizer = self._loaded
        images = [image.reduce(1 + max(image.size) // 5000) for image in images]  # processors copy a poster in floats
        lengths: list[int] = []

        def watch(so_far: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            """Families differ in how much of the prompt they echo, but the answer starts where the first step does."""
            lengths.append(so_far.shape[1])
            self._half.require_finite(scores.amax(dim=-1), self.name)
            return scores

        greedy = {"do_sample": False, "num_beams": 1, "remove_invalid_values": False, "logits_processor": [watch]}
        with quiet_transformers():
            try:
                inputs = {
                    name: self._half.send(value) if value.is_floating_point() else value.to(self._half.device)
                    for name, value in self._inputs(processor, model.config.model_type, images).items()
                }
                tokens = model.generate(**inputs, max_new_tokens=self._max_tokens, **greedy)
            except InputError:
                raise
            except (ValueError, IndexError) as error:
                raise InputError(
                    f"{self.name} can't answer: {' '.join(str(error).split()):.200}. Give a --prompt in the form that "
                    "its model card shows, and a --max-tokens within its length."
                ) from error
        settings = model.generation_config
        ends = [settings.eos_token_id, settings.pad_token_id, tokenizer.all_special_ids]
        ends = [token for some in ends for token in (some if isinstance(some, list) else [some])]
        texts = tokenizer.batch_decode(tokens[:, lengths[0] :], skip_special_tokens=True)
        return [Answer.of(text, cut=last not in ends) for text, last in zip(texts, tokens[:, -1].tolist(), strict=True)]

    def _inputs(self, processor: Any, family: str, images: list[Image]) -> Any:
        token = str(getattr(processor, "image_token", None) or "")
        if getattr(processor, "chat_template", None):
            question = [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": self.prompt}]}]
            text = processor.apply_chat_template(question, add_generation_prompt=True)
            nested = [[image] for image in images]
            return processor(text=[text] * len(images), images=nested, return_tensors="pt", **_LEFT_PADDED)
        if not self._prompted and (not token or family == "blip-2"):
            return processor(images=images, return_tensors="pt")
        if not hasattr(processor, "tokenizer"):
            raise InputError(f"{self.name} reads no text, so it takes no --prompt. Leave it out.")
        text = self.prompt if token in self.prompt or family in _PLACE_THE_IMAGE else token + self.prompt
        inputs = processor(text=[text] * len(images), images=images, return_tensors="pt", **_LEFT_PADDED)
        if family == "git":  # its tokenizer closes the prompt with the token that ends a caption
            inputs["input_ids"], inputs["attention_mask"] = (
                inputs["input_ids"][:, :-1],
                inputs["attention_mask"][:, :-1],
            )
        return inputs

    @cached_property
    def _loaded(self) -> tuple[Any, Any, Any]:
        with self._folder.loading():
            from transformers import AutoImageProcessor, AutoModelForImageTextToText, AutoProcessor, AutoTokenizer

        model = self._folder.model(AutoModelForImageTextToText, self._half.name).to(self._half.device)
        processor = self._folder.part(AutoProcessor)
        if not hasattr(processor, "image_processor"):  # a vision encoder joined to a decoder has no joint processor
            return model, self._folder.part(AutoImageProcessor), self._folder.part(AutoTokenizer)
        if getattr(processor.image_processor, "do_image_splitting", False):
            processor.image_processor.do_image_splitting = False  # up to 17 tiles are for reading small print
        return model, processor, processor.tokenizer
