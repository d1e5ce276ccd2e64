"""Scores of zero-shot classification and of retrieval, each with draws of its error."""

import numpy as np

from evenlens.metrics.draws import Figure, bootstrap_errors, sum_errors

_REPLICATES = 64


def ranks(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """How many columns come before each row's true one. Equal scores go to the earlier column, as argmax has it."""
    true_score = scores[np.arange(len(truth)), truth][:, None]
    earlier = np.arange(scores.shape[1]) < truth[:, None]
    return ((scores > true_score) | ((scores == true_score) & earlier)).sum(axis=1)


def clustered_mean(hits: np.ndarray, clusters: np.ndarray, rng: np.random.Generator) -> Figure:
    """A share whose rows come in dependent clusters, such as the captions of one image."""
    share = hits.mean()
    influence = np.bincount(np.unique(clusters, return_inverse=True)[1], (hits - share) / len(hits))
    return Figure.smooth(share, sum_errors(influence, rng))


def mean_per_class(hits: np.ndarray, truth: np.ndarray, rng: np.random.Generator) -> Figure:
    """The mean recall of the classes that occur."""
    _, classes, sizes = np.unique(truth, return_inverse=True, return_counts=True)
    recalls = np.bincount(classes, hits) / sizes
    correction = np.sqrt(sizes / np.maximum(sizes - 1, 1))  # each class's recall was estimated from the same rows
    influence = (hits - recalls[classes]) * (correction / sizes / len(sizes))[classes]
    return Figure.smooth(recalls.mean(), sum_errors(influence, rng))


def roc_auc(scores: np.ndarray, positive: np.ndarray, rng: np.random.Generator) -> Figure:
    """The chance that a positive outscores a negative, with ties as half, and DeLong's errors."""
    wins = share_below(scores[~positive], scores[positive])
    losses = 1 - share_below(scores[positive], scores[~positive])
    area = wins.mean()
    influence = np.empty(len(scores))
    influence[positive], influence[~positive] = (wins - area) / len(wins), (losses - area) / len(losses)
    return Figure.smooth(area, sum_errors(influence, rng))


def map11(scores: np.ndarray, truth: np.ndarray, rng: np.random.Generator) -> Figure:
    """PASCAL VOC 2007's 11-point interpolated precision, averaged over the classes that occur."""
    weights = np.vstack([np.ones(len(scores)), rng.standard_exponential((_REPLICATES, len(scores)))])
    present = np.flatnonzero(truth.any(axis=0))
    means = np.mean([_precision11(scores[:, c], truth[:, c], weights) for c in present], axis=0)
    return Figure.smooth(means[0], bootstrap_errors(means[1:], rng))


def _precision11(scores: np.ndarray, positive: np.ndarray, weights: np.ndarray) -> np.ndarray:
    order = np.argsort(-scores, kind="stable")
    cuts = np.r_[np.flatnonzero(np.diff(scores[order])), len(order) - 1]
    hits = np.cumsum(weights[:, order] * positive[order], axis=1)[:, cuts]
    precision, recall = hits / np.cumsum(weights[:, order], axis=1)[:, cuts], hits / hits[:, -1:]
    return np.mean([np.where(recall >= level / 10 - 1e-12, precision, 0).max(axis=1) for level in range(11)], axis=0)


def share_below(others: np.ndarray, scores: np.ndarray) -> np.ndarray:
    ordered = np.sort(others)
    return (np.searchsorted(ordered, scores, "left") + np.searchsorted(ordered, scores, "right")) / (2 * len(ordered))
