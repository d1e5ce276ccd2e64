"""Guessed groups, corrected by labels (prediction-powered inference, Angelopoulos et al. 2023).

Guesses are rows of probabilities with a last column for "no group". Codes are groups, with -1 for no group.
"""

import numpy as np

_PRIOR_LABELS = 4.0  # how many labels it takes to outweigh a guess


def with_no_group(probabilities: np.ndarray) -> np.ndarray:
    """A probe's probabilities, with what each row lacks of 1 as its last column."""
    return np.c_[probabilities, np.maximum(1 - probabilities.sum(axis=1), 0)]


def calibrated(guesses: np.ndarray, labelled: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """The guesses as far as the labels of the `labelled` rows bear them out. Useless ones become the base rates."""
    identity, known = np.eye(guesses.shape[1]), guesses[labelled].astype(np.float64)
    mixing = np.linalg.solve(
        known.T @ known + _PRIOR_LABELS * identity, known.T @ identity[codes] + _PRIOR_LABELS * identity
    )
    corrected = np.maximum(guesses @ mixing, 1e-3)
    return corrected / corrected.sum(axis=1, keepdims=True)


def corrected_shares(
    guesses: np.ndarray, codes: np.ndarray, population: int, rng: np.random.Generator, draws: int
) -> tuple[np.ndarray, np.ndarray]:
    """The groups' shares among the rows that have one, and draws of them that vary as much as they may be wrong.

    `guesses` are of a random sample of `population` rows, and `codes` label the first of them. The mean error of
    those guesses is taken from the mean of all, so wrong guesses widen the draws and do not move the shares.
    """
    identity, labelled = np.eye(guesses.shape[1]), len(codes)
    errors = identity[codes] - guesses[:labelled]
    mass = guesses.mean(axis=0) + errors.mean(axis=0)
    # A few labels may show no error by luck, so one more is taken to be a toss-up.
    doubt = (identity - 1 / len(identity)) / len(identity)
    spread = (np.cov(errors.T, ddof=0) * labelled + doubt) / max(labelled - 1, 1)
    covariance = spread * (1 / labelled - 1 / population)
    covariance += np.cov(guesses.T, ddof=0) * (1 / len(guesses) - 1 / population)
    variances, axes = np.linalg.eigh(covariance)
    normal = rng.standard_normal((draws // 2, len(mass)))
    noise = normal / np.sqrt(np.square(normal).mean(axis=0)) * np.sqrt(np.maximum(variances, 0)) @ axes.T
    grouped = np.maximum(np.vstack([mass, mass + noise, mass - noise])[:, :-1], 1e-6)
    shares = grouped / grouped.sum(axis=1, keepdims=True)
    return shares[0], shares[1:]
