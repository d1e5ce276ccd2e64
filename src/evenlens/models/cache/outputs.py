"""What models made before: unit vectors by the hash of what was encoded, and other outputs by a picture's pixels."""

import hashlib
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import msgspec
import numpy as np
from PIL.Image import Image

from evenlens.models.cache.store import Store

Output = TypeVar("Output")
_WIDTH = b"width"
_COMMIT_ROWS, _COMMIT_SECONDS = 1024, 1


@dataclass(frozen=True)
class Batch:
    keys: Sequence[bytes]
    vectors: np.ndarray
    truncated: Sequence[bool] | None = None


class VectorCache:
    """Stored vectors, each little-endian float32 with a flag for a truncated text. With no key, none go to disk."""

    def __init__(self, key: str | None) -> None:
        self._store = Store.of_vectors(key) if key else Store(None)

    @property
    def width(self) -> int | None:
        saved = self._store.get([_WIDTH])
        return int(saved[_WIDTH]) if saved else None

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        return self._store.get(keys)

    def fill(self, batches: Iterable[Batch]) -> dict[bytes, bytes]:
        """Store batches as they come, a few to a commit, since each commit waits for the disk.

        Returns the entries as they now stand: where another process was first, its vector is everyone's from then on.
        """
        stored: dict[bytes, bytes] = {}
        waiting: dict[bytes, bytes] = {}
        last_commit = time.monotonic()
        try:
            for batch in batches:
                waiting |= pack(batch)
                if len(waiting) >= _COMMIT_ROWS or time.monotonic() - last_commit >= _COMMIT_SECONDS:
                    stored |= self._commit(waiting)
                    waiting, last_commit = {}, time.monotonic()
        finally:
            stored |= self._commit(waiting)
        return stored

    def _commit(self, entries: dict[bytes, bytes]) -> dict[bytes, bytes]:
        if entries:
            width = len(next(iter(entries.values()))) // 4 - 1
            self._store.put({_WIDTH: str(width).encode(), **entries})
        return entries | self._store.get(list(entries))


def pack(batch: Batch) -> dict[bytes, bytes]:
    flags = np.zeros(len(batch.keys)) if batch.truncated is None else batch.truncated
    rows = np.column_stack([batch.vectors, flags]).astype("<f4")
    return {key: row.tobytes() for key, row in zip(batch.keys, rows, strict=True)}


def unpack(entries: Mapping[bytes, bytes], keys: Sequence[bytes]) -> tuple[np.ndarray, np.ndarray]:
    """The vectors of these keys, row for row, and their truncation flags."""
    rows = np.frombuffer(b"".join(entries[key] for key in keys), "<f4").reshape(len(keys), -1)
    return np.array(rows[:, :-1], dtype=np.float32), rows[:, -1] > 0


def pixel_key(picture: Image) -> bytes:
    return hashlib.sha256(repr((picture.mode, picture.size)).encode() + picture.tobytes()).digest()


def recall(
    store: Store,
    pictures: Sequence[Image],
    work: Callable[[list[Image]], Sequence[Output]],
    kind: type[Output],
    keep: Callable[[Output], bool] = lambda _: True,
) -> list[Output]:
    """One output for each picture. `work` sees only those that are new, and outputs that pass `keep` are stored."""
    keys = [pixel_key(picture) for picture in pictures]
    known = store.get(keys)
    if new := {key: picture for key, picture in zip(keys, pictures, strict=True) if key not in known}:
        made = dict(zip(new, work(list(new.values())), strict=True))
        known |= {key: msgspec.msgpack.encode(output) for key, output in made.items()}
        store.put({key: known[key] for key, output in made.items() if keep(output)})
    return [msgspec.msgpack.decode(known[key], type=kind) for key in keys]
