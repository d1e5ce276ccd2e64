"""A trained Show, Attend and Tell model, ready to caption."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from PIL.Image import Image

from evenlens.errors import InputError
from evenlens.files import StrPath
from evenlens.models.cache.digests import weights_digest
from evenlens.models.cache.outputs import recall
from evenlens.models.cache.store import Store, key_of
from evenlens.models.captioners.sat.backbone import Backbone
from evenlens.models.captioners.sat.beam import LENGTH_POWER, beam_search
from evenlens.models.captioners.sat.checkpoint import load_captioner
from evenlens.models.captioners.sat.vocabulary import sentence
from evenlens.models.devices import ShrinkingBatch, choose_device
from evenlens.models.precision import HalfPrecision

BEAMS = 3


@dataclass(frozen=True)
class Attended:
    """A caption's words, and where the model looked for each: float16 maps that sum to 1, `rows` × `columns`."""

    words: tuple[str, ...]
    rows: int
    columns: int
    weights: bytes

    @property
    def text(self) -> str:
        return sentence(self.words)

    @property
    def maps(self) -> np.ndarray:
        return np.frombuffer(self.weights, "<f2").astype(np.float32).reshape(-1, self.rows, self.columns)

    def grid(self, word: int) -> tuple[tuple[float, ...], ...]:
        return tuple(tuple(round(weight, 4) for weight in row) for row in self.maps[word].tolist())


class SatCaptioner:
    """A trained captioner. `backbone` says where the CNN is now, if it has moved since training."""

    def __init__(
        self, file: Path, device: str | None = None, backbone: StrPath | None = None, beams: int = BEAMS
    ) -> None:
        self._card, decoder = load_captioner(file)
        device = choose_device(device)
        self._backbone = Backbone(backbone or self._card.backbone, device)
        if self._backbone.weights_hash != self._card.backbone_hash:
            raise InputError(
                f"{file} was trained on other CNN weights than {self._backbone.name} has now. "
                f"Give --backbone the {self._card.backbone} that it was trained with, or train it again."
            )
        self._half = HalfPrecision(device)
        self._decoder = decoder.to(device)
        self._beams = beams
        self._batches = ShrinkingBatch(32 if device == "cpu" else 128)
        self.name, self.precision = str(file), self._half.name
        self.revision = weights_digest([file])[:16]
        settings = (self.revision, self._card, self._backbone.cache.name, beams, LENGTH_POWER)
        self._store = Store.of_vectors(f"captions-{key_of(repr(settings)).hex()[:32]}")

    def caption(self, images: Sequence[Image]) -> list[str]:
        return [caption.text for caption in self.attend(images)]

    def attend(self, images: Sequence[Image]) -> list[Attended]:
        def new(pictures: list[Image]) -> list[Attended]:
            return [caption for batch in self._batches.map(self._search, pictures) for caption in batch]

        return recall(self._store, images, new, Attended)

    def _search(self, images: Sequence[Image]) -> list[Attended]:
        grids = self._half.send(torch.from_numpy(self._backbone.grids(images)))
        _, rows, columns, _ = grids.shape
        with self._half.autocast():
            captions = beam_search(self._decoder, grids.flatten(1, 2), self._beams)
        for _, attention in captions:
            self._half.require_finite(torch.from_numpy(attention), self.name)
        vocabulary = self._card.vocabulary
        return [
            Attended(tuple(vocabulary[word] for word in words), rows, columns, attention.astype("<f2").tobytes())
            for words, attention in captions
        ]
