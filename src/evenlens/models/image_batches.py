"""Reading, decoding and preprocessing images in threads, ahead of the model."""

from collections.abc import Iterator, Mapping
from typing import Any

from PIL.Image import Image

from evenlens.data.images import ImageRef, UnreadableImage, decode_image
from evenlens.models.devices import usable_cores
from evenlens.models.pipeline import ahead, batches
from evenlens.models.protocols import Backend
from evenlens.models.store import key_of


class ImageBatches:
    """What can't be decoded is left out, and `failures` says why. If `hashed`, a key must be its image's hash."""

    def __init__(self, refs: Mapping[bytes, ImageRef], hashed: bool) -> None:
        self.failures: dict[bytes, UnreadableImage] = {}
        self._refs, self._hashed = refs, hashed

    def any_readable(self) -> bool:
        return any(self._decode(key) is not None for key in self._refs)

    def prepared_for(self, backend: Backend) -> Iterator[dict[bytes, Any]]:
        def prepare(key: bytes) -> tuple[bytes, Any]:
            image = self._decode(key)
            return key, None if image is None else backend.prepare(image)

        threads = 2 * usable_cores()  # half of them may be waiting for a disk or a network
        keys = [key for key in self._refs if key not in self.failures]
        decoded = ahead(prepare, keys, threads, depth=backend.batch + threads)
        return map(dict, batches((pair for pair in decoded if pair[1] is not None), backend.batch))

    def _decode(self, key: bytes) -> Image | None:
        try:
            content = self._refs[key].read()
            if self._hashed and key_of(content) != key:
                raise UnreadableImage("it changed while it was being read")
            return decode_image(content)
        except UnreadableImage as error:
            self.failures[key] = error
            return None
