"""The pictures that the page may show, prepared ahead of their turn."""

import os
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from evenlens.data.collections.collection import Collection
from evenlens.data.images.find import ImageRef, decode_image, find_images_beside, thumbnail
from evenlens.errors import InputError
from evenlens.results.base import short_hash

_LONGEST_SIDE, _HELD = 1600, 16


class Pictures:
    """Threads may share it. `unreadable` has the reason for each picture that failed when it was last tried."""

    def __init__(self) -> None:
        self.unreadable: dict[str, str] = {}
        self._damaged: set[str] = set()
        self._offered: dict[str, ImageRef] = {}
        self._worker = ThreadPoolExecutor(2)
        self._started = lru_cache(_HELD)(self._start)

    def offer(self, image: ImageRef) -> str:
        """Start to prepare a picture, and return the key by which the page may ask for it."""
        self._offered[key := short_hash(image.name.encode(errors="replace"))] = image
        self._started(image)
        return key

    def jpeg(self, key: str) -> bytes | None:
        """An offered picture without its metadata. Nothing else can be asked for."""
        return self._render(self._offered[key]) if key in self._offered else None

    def is_readable(self, image: ImageRef) -> bool:
        """A file that can't be opened is tried again each time, and a whole folder that is away stops the page."""
        if image.name in self._damaged:
            return False
        if (readable := self._render(image) is not None) or image.path is None or image.name in self._damaged:
            return readable
        if not _has_files(folder := Path(image.path).parent):
            self.unreadable.pop(image.name, None)
            raise InputError(
                f"The folder {folder.name} can't be read just now, and no picture was skipped. Bring it back, or start "
                "the command again to go on without it."
            )
        return False

    def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)

    def _start(self, image: ImageRef) -> Future[bytes | None]:
        return self._worker.submit(self._prepare, image)

    def _render(self, image: ImageRef) -> bytes | None:
        return self._started(image).result() or self._prepare(image)

    def _prepare(self, image: ImageRef) -> bytes | None:
        content = None
        try:
            jpeg = thumbnail(decode_image(content := image.read()), _LONGEST_SIDE)
        except InputError as error:
            self.unreadable[image.name] = str(error)
            if content is not None:
                self._damaged.add(image.name)
            return None
        self.unreadable.pop(image.name, None)
        return jpeg


def with_images(collection: Collection, data: object) -> Collection:
    """Ready vectors spare other jobs the search for a table's images, so it is made here."""
    if collection.images is not None:
        return collection
    if collection.ids is not None and isinstance(data, str | os.PathLike) and os.path.isfile(data):  # noqa: PTH113
        with suppress(InputError):
            return replace(collection, images=find_images_beside(collection.ids.to_pylist(), Path(data)))
    raise InputError(f"The pictures of {collection.name} were not found. Name their folder or zip with --images.")


def _has_files(folder: Path) -> bool:
    """A share that is not mounted leaves its folder empty."""
    try:
        with os.scandir(folder) as entries:
            return any(entries)
    except OSError:
        return False
