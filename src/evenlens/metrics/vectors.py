"""Small operations on rows of vectors."""

import numpy as np


def unit(rows: np.ndarray) -> np.ndarray:
    """Rows scaled to length one. A zero row stays zero."""
    lengths = np.sqrt(np.einsum("...j,...j->...", rows, rows))[..., None]
    return rows / np.maximum(lengths, np.finfo(rows.dtype).tiny)


def one_hot(codes: np.ndarray, groups: int) -> np.ndarray:
    """A float32 column for each group. The code -1 gives a row of zeros."""
    return (codes[..., None] == np.arange(groups)).astype(np.float32)


def fingerprints(rows: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each float32 row, to find exact copies and to order rows that have no id."""
    words = np.ascontiguousarray(rows[:, : rows.shape[1] // 2 * 2]).view(np.uint64)
    golden = np.uint64(0x9E3779B97F4A7C15)
    return np.einsum("ij,j->i", words, np.cumprod(np.full(words.shape[1], golden)))


def principal_axes(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The covariance's eigenvalues, largest first, and its eigenvectors as columns."""
    centred = rows - rows.mean(axis=0, dtype=np.float64).astype(rows.dtype)
    variances, basis = np.linalg.eigh((centred.T @ centred).astype(np.float64) / (len(rows) - 1))
    return np.maximum(variances[::-1], 0), np.ascontiguousarray(basis[:, ::-1])


def shrink(variances: np.ndarray, amount: float) -> np.ndarray:
    """Eigenvalues moved toward their mean, since a sample spreads them too widely."""
    return (1 - amount) * variances + amount * variances.mean()
