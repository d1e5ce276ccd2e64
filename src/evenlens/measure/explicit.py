"""Searches that ask for a group on purpose: how many of their results are of that group."""

import numpy as np

from evenlens.data.collections.collection import Attribute
from evenlens.measure.headline import FEWEST_IN_GROUP, HeadlineFigure, too_few
from evenlens.measure.pool import Pool, group_sizes
from evenlens.metrics.draws import Figure, generator, sum_errors
from evenlens.results.audit import ExplicitPrecision

EXPLICIT_DEPTH = 100


def explicit_depth(attribute: Attribute) -> int:
    return int(min(EXPLICIT_DEPTH, group_sizes(attribute).min()))


def explicit_precision(
    pool: Pool, attribute: Attribute, top: np.ndarray, seed: int
) -> tuple[ExplicitPrecision, HeadlineFigure] | None:
    """`top` has the same number of searches for each group in turn. The interval covers images.

    A search with no labelled result is left out, and there is no figure if all are.
    """
    groups, k = len(attribute.groups), explicit_depth(attribute)
    wanted, top = np.repeat(np.arange(groups), len(top) // groups)[:, None], top[:, :k]
    answered = (attribute.codes[top] >= 0).any(axis=1)
    if not answered.any():
        return None
    wanted, top = wanted[answered], top[answered]
    weights = (attribute.codes[top] >= 0) * (1.0 if pool.weights is None else pool.weights[top])
    shares, right = weights / weights.sum(axis=1, keepdims=True), attribute.codes[top] == wanted
    each = (shares * right).sum(axis=1, keepdims=True)
    influence = np.bincount(top.ravel(), (shares * (right - each)).ravel() / len(top), len(pool))
    figure = Figure.smooth(each.mean(), sum_errors(influence, generator(seed, "explicit")))
    objection = too_few(k, FEWEST_IN_GROUP, "images in its smallest group")
    scored = HeadlineFigure.of(figure, pool.identity, 1 / groups, 0, 1, objection)
    return ExplicitPrecision(attribute.name, k, len(top), scored.estimate), scored
