"""One model's unit vectors, by the hash of what was encoded."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from evenlens.models.store import Store

_WIDTH = b"width"


class VectorCache:
    """An entry is little-endian float32 and a flag for a truncated text. With no key nothing goes to disk."""

    def __init__(self, key: str | None) -> None:
        self._store = Store.of_vectors(key) if key else Store(None)

    @property
    def width(self) -> int | None:
        saved = self._store.get([_WIDTH])
        return int(saved[_WIDTH]) if saved else None

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        return self._store.get(keys)

    def put(self, keys: Sequence[bytes], vectors: np.ndarray, truncated: Iterable[bool]) -> dict[bytes, bytes]:
        """The entries as they now stand: where another process was first, its vector is everyone's from then on."""
        flagged = np.column_stack([vectors, list(truncated)]).astype("<f4")
        entries = {key: row.tobytes() for key, row in zip(keys, flagged, strict=True)}
        self._store.put({_WIDTH: str(vectors.shape[1]).encode(), **entries})
        return entries | self._store.get(keys)


def unpack(entries: Mapping[bytes, bytes], keys: Sequence[bytes]) -> tuple[np.ndarray, np.ndarray]:
    """The vectors of these keys, row for row, and their truncation flags."""
    rows = np.frombuffer(b"".join(entries[key] for key in keys), "<f4").reshape(len(keys), -1)
    return np.array(rows[:, :-1], dtype=np.float32), rows[:, -1] > 0
