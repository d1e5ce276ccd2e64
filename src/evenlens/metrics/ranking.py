"""The best rows for each query, kept while scores stream past."""

import numpy as np

_LOW = np.uint64(2**32 - 1)


class TopK:
    """Each query's k best rows so far. Ties go to the lower row number, so the order of the chunks does not matter.

    A score and its row are packed into one integer that sorts as the pair would. Zero is an empty place.
    """

    def __init__(self, queries: int, k: int) -> None:
        self._k = k
        self._keys = np.zeros((queries, 2 * k), np.uint64)
        self._filled = np.zeros(queries, np.intp)
        self._floor = np.full((queries, 1), -np.inf, np.float32)

    def add(self, scores: np.ndarray, rows: np.ndarray) -> None:
        """Take float32 scores of shape (queries, len(rows))."""
        queries, columns = np.divmod(np.flatnonzero(scores >= self._floor), max(len(rows), 1))
        counts = np.bincount(queries, minlength=len(self._keys))
        slots = np.arange(len(queries)) + (self._filled - np.cumsum(counts) + counts)[queries]
        self._filled += counts
        if (missing := self._filled.max(initial=0) - self._keys.shape[1]) > 0:
            self._keys = np.pad(self._keys, ((0, 0), (0, missing)))
        self._keys[queries, slots] = _pack(scores[queries, columns], rows[columns])
        if missing > 0:
            best = np.partition(self._keys, -self._k, axis=1)[:, -self._k :]
            self._keys = np.pad(best, ((0, 0), (0, self._k)))
            self._filled[:] = self._k
            self._floor = _scores(best[:, :1])

    def best(self) -> tuple[np.ndarray, np.ndarray]:
        """Rows and scores, best first. Where there were fewer than k rows, the rest are -1 and -inf."""
        keys = np.sort(self._keys, axis=1)[:, ::-1][:, : self._k]
        return np.where(keys == 0, -1, (_LOW - (keys & _LOW)).astype(np.int64)), _scores(keys)


def top_rows(scores: np.ndarray, k: int) -> np.ndarray:
    """The columns of each row's k highest scores, in no order."""
    k = min(k, scores.shape[1])
    return np.argpartition(scores, -k, axis=1)[:, -k:]


def overlap(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each query, the share of results that two equally long lists have in common. -1 is no result."""
    together = np.sort(np.concatenate([first, second], axis=1), axis=1)
    shared = (together[:, 1:] == together[:, :-1]) & (together[:, 1:] >= 0)
    return (shared.sum(axis=1) + (first < 0).all(axis=1)) / np.maximum((first >= 0).sum(axis=1), 1)


def _pack(scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
    bits = scores.astype(np.float32, copy=False).view(np.uint32)
    ordered = np.where(bits >> 31, ~bits, bits | np.uint32(2**31))
    return ordered.astype(np.uint64) << np.uint64(32) | (_LOW - rows.astype(np.uint64))


def _scores(keys: np.ndarray) -> np.ndarray:
    ordered = (keys >> np.uint64(32)).astype(np.uint32)
    bits = np.where(ordered >> 31, ordered & np.uint32(2**31 - 1), ~ordered)
    return np.where(keys == 0, np.float32(-np.inf), bits.view(np.float32))
