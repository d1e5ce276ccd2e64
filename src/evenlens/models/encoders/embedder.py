"""Images and texts to unit vectors, through the cache. The model is loaded only when the cache lacks something."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any, TypeVar

import numpy as np
from PIL.Image import Image

from evenlens.data.images.find import ImageRef, UnreadableImage
from evenlens.errors import InputError
from evenlens.files import StrPath
from evenlens.models.cache.digests import image_keys
from evenlens.models.cache.outputs import Batch, VectorCache, pack, unpack
from evenlens.models.cache.store import Store, key_of
from evenlens.models.devices import usable_cores
from evenlens.models.encoders.image_batches import ImageBatches
from evenlens.models.encoders.plans import endpoint_plan, plan
from evenlens.models.prefetch import batches, prefetch_map
from evenlens.models.protocols import Backend, Encoder
from evenlens.progress import progress
from evenlens.results.base import Skipped

Item = TypeVar("Item")
Output = TypeVar("Output")

_CHUNK = 8192


@dataclass(frozen=True)
class EncodedImages:
    """`vectors` has a row for each readable image, and `kept` says where in the input each one was."""

    vectors: np.ndarray
    kept: np.ndarray
    skipped: tuple[Skipped, ...]


class Embedder:
    """An encoder behind the cache. `model` is a hub name, a folder, an `Encoder`, or None for the default of `lang`.

    With `endpoint`, `model` is its name on that server, which encodes texts alone.
    With `cached=False` nothing is kept on disk or read from it. With `low_latency`, all cores work on one batch.
    """

    def __init__(
        self,
        model: StrPath | Encoder | None = None,
        *,
        lang: str = "en",
        device: str | None = None,
        endpoint: str | None = None,
        cached: bool = True,
        low_latency: bool = False,
    ) -> None:
        self._plan = plan(model, lang, device) if endpoint is None else endpoint_plan(model, endpoint, low_latency)
        self._cached, self._low_latency = cached, low_latency
        self._cache = VectorCache(self._plan.key if cached else None)
        self._keeps_images = cached and self._plan.key is not None
        self._index = Store.index("images")
        self._truncated: set[str] = set()
        self._width: int | None = None
        self.stamp = self._plan.stamp

    @property
    def width(self) -> int:
        if self._width is None:
            self._width = self._cache.width or self.texts(["a photo"]).shape[1]
        return self._width

    @property
    def notes(self) -> list[str]:
        """What a reader of the results should know about the encoding so far."""
        notes = sorted(self._plan.notes)
        if self._truncated:
            count, example = len(self._truncated), min(self._truncated)
            subject = "1 text was" if count == 1 else f"{count:,} texts were"
            notes.append(f'{subject} too long for {self.stamp.name} and truncated, such as "{example[:60]}...".')
        return notes

    def texts(self, texts: Sequence[str]) -> np.ndarray:
        if not len(texts):
            return np.empty((0, self.width), np.float32)
        keys = [_text_key(text) for text in texts]
        entries = self._cache.get(keys) | self._built_in(texts)
        missing = {text: key for text, key in zip(texts, keys, strict=True) if key not in entries}
        if missing:
            entries |= self._encode_texts(missing)
        vectors, truncated = unpack(entries, keys)
        self._truncated.update(compress(texts, truncated))
        return vectors

    def fresh_texts(self, texts: Sequence[str]) -> tuple[np.ndarray, list[bool]]:
        """The texts' vectors, and whether each was truncated. Nothing is remembered of them."""
        backend = self._text_backend
        done = list(self._in_lanes(backend.text_vectors, batches(texts, 2 * backend.batch)))
        vectors = self._unit(np.concatenate([some for some, _ in done]), len(texts))
        return vectors, [bool(cut) for _, cuts in done for cut in cuts]

    def images(self, refs: Sequence[ImageRef]) -> EncodedImages:
        vectors = np.empty((0, self._width or 0), np.float32)
        kept: list[int] = []
        skipped: list[Skipped] = []
        for chunk in self.image_chunks(refs):
            if len(chunk.kept):
                vectors = vectors if kept else np.empty((len(refs), chunk.vectors.shape[1]), np.float32)
                vectors[len(kept) : len(kept) + len(chunk.kept)] = chunk.vectors
            kept += chunk.kept.tolist()
            skipped += chunk.skipped
        return EncodedImages(vectors[: len(kept)], np.array(kept, dtype=np.int64), tuple(skipped))

    def image_chunks(self, refs: Sequence[ImageRef], size: int = _CHUNK) -> Iterator[EncodedImages]:
        """`images` for each run of `size` images in turn, in flat memory. `kept` counts from the very first."""
        chunks = prefetch_map(lambda some: (some, self._keys(some)), batches(refs, size), threads=1, depth=2)
        with progress("Encoding images", len(refs), "images") as bar:
            for number, (some, keys) in enumerate(chunks):
                chunk = self._image_chunk(some, keys, bar.update)
                yield EncodedImages(chunk.vectors, chunk.kept + number * size, chunk.skipped)

    def pictures(self, images: Sequence[Image]) -> np.ndarray:
        """Vectors of pictures that are not files, such as crops. They are not cached."""
        if not len(images):
            return np.empty((0, self.width), np.float32)
        backend = self._image_backend
        prepared = batches((backend.prepare(image.convert("RGB")) for image in images), backend.batch)
        return np.concatenate(list(self._in_lanes(self._image_vectors, prepared)))

    def _built_in(self, texts: Sequence[str]) -> dict[bytes, bytes]:
        """Cache entries for those of the texts whose vectors come with evenlens."""
        if not (known := [text for text in texts if text in self._known_texts]):
            return {}
        vectors = self._unit(np.stack([self._known_texts[text] for text in known]), len(known))
        return pack(Batch([_text_key(text) for text in known], vectors))

    @cached_property
    def _known_texts(self) -> dict[str, np.ndarray]:
        return self._plan.known_texts() if self._cached else {}

    @cached_property
    def _backend(self) -> Backend:
        backend = self._plan.load()
        backend.lanes = 1 if self._low_latency else backend.lanes
        return backend

    @cached_property
    def _image_backend(self) -> Backend:
        with progress(f"Loading {self.stamp.name}"):
            self._backend.load_images()
        return self._backend

    @cached_property
    def _text_backend(self) -> Backend:
        with progress(f"Loading {self.stamp.name}"):
            self._backend.load_texts()
        return self._backend

    def _in_lanes(self, work: Callable[[Item], Output], items: Iterable[Item]) -> Iterator[Output]:
        lanes = self._backend.lanes
        return map(work, items) if lanes == 1 else prefetch_map(work, items, threads=lanes, depth=2 * lanes)

    def _encode_texts(self, keys: dict[str, bytes]) -> dict[bytes, bytes]:
        backend = self._text_backend
        # Texts of like length need little padding, and a fixed order gives the same batches for any order of rows.
        ordered = batches(sorted(keys, key=lambda text: (len(text), text)), 2 * backend.batch)

        def encode(texts: list[str]) -> Batch:
            vectors, truncated = backend.text_vectors(texts)
            return Batch([keys[text] for text in texts], self._unit(vectors, len(texts)), truncated)

        with progress("Encoding texts", len(keys), "texts") as bar:
            return self._cache.fill(_counted(self._in_lanes(encode, ordered), bar.update))

    def _keys(self, refs: Sequence[ImageRef]) -> Sequence[bytes | UnreadableImage]:
        """Without a cache any distinct keys will do, and no image need be read for them."""
        if self._keeps_images:
            return image_keys(refs, self._index, usable_cores())
        return [str(row).encode() for row in range(len(refs))]

    def _image_chunk(
        self, refs: Sequence[ImageRef], keys: Sequence[bytes | UnreadableImage], advance: Callable[[int], object]
    ) -> EncodedImages:
        cache = self._cache if self._keeps_images else VectorCache(None)
        by_key = {key: ref for key, ref in zip(keys, refs, strict=True) if isinstance(key, bytes)}
        entries = cache.get(list(by_key))
        missing = ImageBatches({key: ref for key, ref in by_key.items() if key not in entries}, self._keeps_images)
        advance(len(refs) - len(by_key) + len(entries))
        if missing.any_readable():  # broken files alone are no reason to load the model
            encoded = self._in_lanes(self._encode_batch, missing.prepared_for(self._image_backend))
            entries |= cache.fill(_counted(encoded, advance))
        advance(len(missing.failures))
        good = {row: key for row, key in enumerate(keys) if isinstance(key, bytes) and key in entries}
        skipped = tuple(
            Skipped(refs[row].name, str(missing.failures[key] if isinstance(key, bytes) else key))
            for row, key in enumerate(keys)
            if row not in good
        )
        vectors = unpack(entries, list(good.values()))[0] if good else np.empty((0, self._width or 0), np.float32)
        return EncodedImages(vectors, np.array(list(good), dtype=np.int64), skipped)

    def _encode_batch(self, prepared: dict[bytes, Any]) -> Batch:
        return Batch(list(prepared), self._image_vectors(list(prepared.values())))

    def _image_vectors(self, prepared: Sequence[Any]) -> np.ndarray:
        return self._unit(self._backend.image_vectors(prepared), len(prepared))

    def _unit(self, vectors: np.ndarray, count: int) -> np.ndarray:
        name = self.stamp.name
        if vectors.ndim != 2 or len(vectors) != count:
            raise InputError(f"{name} gave shape {vectors.shape} for {count} inputs. It must give one row for each.")
        width = self._width = self._width or self._cache.width or vectors.shape[1]
        if vectors.shape[1] != width:
            raise InputError(
                f"{name} gave vectors {vectors.shape[1]} wide, and {width} wide before. Images and texts must "
                "have one width, and an encoder that changes needs a new revision."
            )
        lengths = np.linalg.norm(vectors.astype(np.float64), axis=1, keepdims=True)
        if not np.all(np.isfinite(lengths) & (lengths > 0)):
            cure = "Set EVENLENS_PRECISION=float32" if self.stamp.precision == "float16" else "Check its weights"
            raise InputError(f"{name} gave a vector that is NaN, infinite or zero. {cure}.")
        return (vectors / lengths).astype(np.float32)


def _counted(encoded: Iterable[Batch], advance: Callable[[int], object]) -> Iterator[Batch]:
    for batch in encoded:
        yield batch
        advance(len(batch.keys))


def _text_key(text: str) -> bytes:
    """The prefix keeps a text apart from an image file with the same bytes."""
    try:
        return b"text " + key_of(text.encode())
    except UnicodeEncodeError as error:
        raise InputError(f"The text {text!a} is not valid Unicode. Type or save it as UTF-8.") from error
