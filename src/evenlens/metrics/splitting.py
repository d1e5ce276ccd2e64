"""Splitting rows in two, evenly within each cell of labels, with copies of a picture kept together."""

from collections.abc import Sequence

import numpy as np

from evenlens.metrics.vectors import unit

MOST_COMPARED = 20_000  # rows; beyond this only exact copies are looked for, since the cost is quadratic
_SAME_PICTURE = 0.1  # 1 − cosine about the pool's mean
_FULL_WIDTH = 256  # narrower vectors come near by chance, and must be nearer still
# A row this near to more rows than both of these is one of a kind of picture, not a copy.
_LOOKALIKES = 4
_LOOKALIKE_SHARE = 0.01
_SMALL_CELL, _LEAST_SHARE, _ENOUGH_ROWS = 20, 0.2, 2000
_BLOCK = 1024


def held_out(labels: Sequence[np.ndarray], pictures: np.ndarray, every: int, rng: np.random.Generator) -> np.ndarray:
    """Mark one row in `every`, within each cell. Rows with the same number in `pictures` go the same way."""
    _, first, picture = np.unique(pictures, return_index=True, return_inverse=True)
    by_row = np.argsort(first)
    order = by_row[np.lexsort((rng.permutation(len(first)), *(codes[first[by_row]] for codes in reversed(labels))))]
    marked = np.empty(len(first), bool)
    marked[order] = np.arange(len(first)) % every == rng.integers(every)
    return marked[picture]


def chances(pictures: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A random number under 1 for each row, equal for equal `pictures`. It needs no sorting, and little memory."""
    mixed = pictures.astype(np.uint64)
    for _ in range(2):
        mixed *= rng.integers(2**64, dtype=np.uint64) | np.uint64(1)
        mixed ^= mixed >> np.uint64(32)
    return (mixed >> np.uint64(40)).astype(np.float32) / 2**24


def held_out_with(
    rows: np.ndarray, labels: Sequence[np.ndarray], pictures: np.ndarray, rng: np.random.Generator
) -> np.ndarray | None:
    """Mark these `rows`, and others until the same share of each cell is left: a half, or as much as can be.

    None if that leaves too few.
    """
    marked, cell = np.isin(pictures, pictures[rows]), np.zeros(len(pictures), int)
    for codes in labels:
        cell = cell * (codes.max() + 2) + codes + 1
    sizes, free = np.bincount(cell), np.bincount(cell, ~marked)
    share = (free / np.maximum(sizes, 1)).min(where=sizes >= _SMALL_CELL, initial=0.5)
    if share < _LEAST_SHARE and share * len(cell) < _ENOUGH_ROWS:
        return None
    marked |= chances(pictures, rng) >= (share * sizes / np.maximum(free, 1))[cell]
    return np.isin(pictures, pictures[marked])


def same_pictures(fingerprints: np.ndarray, vectors: np.ndarray | None) -> np.ndarray:
    """A number for each row, equal for exact copies and, given `vectors`, for a picture saved again or resized."""
    if vectors is None:
        return fingerprints
    _, first, picture = np.unique(fingerprints, return_index=True, return_inverse=True)
    centred = unit(vectors[first] - vectors.mean(axis=0))
    links, nearest = [], 1 - _SAME_PICTURE * min(vectors.shape[1] / _FULL_WIDTH, 1)
    for start in range(0, len(centred), _BLOCK):
        rows, columns = np.nonzero(centred[start : start + _BLOCK] @ centred[start:].T > nearest)
        links.append(np.stack([rows, columns], axis=1)[rows < columns].astype(np.int32) + start)
    pairs = np.concatenate(links)
    crowded = np.bincount(pairs.ravel(), minlength=len(first)) > max(_LOOKALIKES, _LOOKALIKE_SHARE * len(first))
    pairs = pairs[~crowded[pairs].any(axis=1)]
    if not len(pairs):
        return picture
    from scipy.sparse import coo_matrix, csgraph

    graph = coo_matrix((np.ones(len(pairs)), pairs.T), shape=(len(first), len(first)))
    return csgraph.connected_components(graph, directed=False)[1][picture]
