"""What an encoder must offer: a small protocol for users, a fuller one for our back ends, and an adapter."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np
from PIL.Image import Image


class Encoder(Protocol):
    """Any object that puts images and texts into one space, a row for each. Rows need not be unit length.

    Its vectors are cached on disk only if it also has a `revision`: a string that changes whenever they would.
    """

    @property
    def name(self) -> str: ...

    def encode_images(self, images: Sequence[Image]) -> np.ndarray: ...

    def encode_texts(self, texts: Sequence[str]) -> np.ndarray: ...


class Backend(Protocol):
    """A model on a device. `lanes` batches may run at once; with one lane they run in the caller's thread.

    A model that outruns decoding in threads offers `prepare_elsewhere`: a `prepare` to send to other processes.
    """

    batch: int
    lanes: int
    prepare_elsewhere: Callable[[Image], Any] | None

    def load_images(self) -> None:
        """Get ready for `prepare` and `image_vectors`, which are then called from several threads."""

    def load_texts(self) -> None:
        """Get ready for `text_vectors`."""

    def prepare(self, image: Image) -> Any:
        """The model's own preprocessing of one RGB image."""

    def image_vectors(self, prepared: Sequence[Any]) -> np.ndarray: ...

    def text_vectors(self, texts: Sequence[str]) -> tuple[np.ndarray, Sequence[bool]]:
        """The vectors, and for each text whether it was too long and was cut."""


class CustomBackend:
    batch = 32
    lanes = 1  # the object may not be safe in threads, or may count on its caller's torch.no_grad()
    prepare_elsewhere: Callable[[Image], Any] | None = None

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    def load_images(self) -> None:
        """The object came loaded."""

    def load_texts(self) -> None:
        """The object came loaded."""

    def prepare(self, image: Image) -> Image:
        return image

    def image_vectors(self, prepared: Sequence[Image]) -> np.ndarray:
        return _array(self._encoder.encode_images(list(prepared)))

    def text_vectors(self, texts: Sequence[str]) -> tuple[np.ndarray, Sequence[bool]]:
        return _array(self._encoder.encode_texts(list(texts))), [False] * len(texts)


def _array(vectors: Any) -> np.ndarray:
    """A torch tensor may be on a GPU, in bfloat16 or part of a graph, and NumPy takes none of those."""
    return np.asarray(vectors.detach().cpu().float() if hasattr(vectors, "detach") else vectors, dtype=np.float32)
