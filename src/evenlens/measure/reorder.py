"""Lists of results as a re-ranking repair orders them."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from evenlens.data.collections.collection import Attribute
from evenlens.data.spelling import column_key, label_key, listed
from evenlens.data.texts.tuning import load_tuning_texts
from evenlens.measure.pool import Pool
from evenlens.measure.texts import Texts
from evenlens.repairs.repair import Repair

CANDIDATES = 200
_CANDIDATES_A_RESULT = 5  # an order can change who is in the top k only if it has more than k to choose from
_MOST_HELD = 50_000  # vectors in memory at once


def candidates_for(k: int) -> int:
    return max(CANDIDATES, _CANDIDATES_A_RESULT * k)


def reordered(
    repair: Repair,
    pool: Pool,
    queries: Texts,
    top: np.ndarray,
    k: int,
    *,
    use_labels: bool = False,
    keep: Sequence[str] | None = None,
    people: bool | None = None,
) -> np.ndarray:
    """For each query, the new order of the columns of `top`, which holds places by score. `k` results will be read."""
    count = min(candidates_for(k), int((top >= 0).sum(axis=1).min()))
    order = np.tile(np.arange(top.shape[1]), (len(top), 1))
    labels, step = _labels(repair, pool) if use_labels else {}, max(_MOST_HELD // count, 1)
    for start in range(0, len(top), step):
        places = top[start : start + step, :count]
        distinct, index = np.unique(places, return_inverse=True)
        vectors = pool.take(distinct).matrix()
        for query, (candidates, rows) in enumerate(zip(places, index.reshape(places.shape), strict=True), start):
            groups = {name: column[candidates].tolist() for name, column in labels.items()}
            text, vector = queries.texts[query], queries.vectors[query]
            order[query, :count] = repair.rerank(vector, text, vectors[rows], groups, keep=keep, people=people)
    return order


def unknown_groups(repair: Repair, pool: Pool) -> list[str]:
    """A note on the pool's labels that the repair can't use, because it has no such group."""
    named = (zip(a.groups, _names(repair, a)[1], strict=True) for a in pool.attributes)
    lacking = [group for pairs in named for group, name in pairs if name is None]
    return [f"{repair.method} has no group for {listed(lacking)}, so it takes those as unlabelled."] if lacking else []


def _labels(repair: Repair, pool: Pool) -> dict[str, np.ndarray]:
    """By the repair's attributes, each place's group in the repair's spelling, or None."""
    named = ((a.codes, *_names(repair, a)) for a in pool.attributes)
    return {attribute: np.array([*names, None])[codes] for codes, attribute, names in named if attribute}


def _names(repair: Repair, attribute: Attribute) -> tuple[str, list[str | None]]:
    """The repair's names for the attribute and for its groups. "Female" is "woman": one search asks for both."""
    name = next((name for name in repair._groups if column_key(name) == column_key(attribute.name)), "")
    groups, asking = repair._groups.get(name, ()), partial(load_tuning_texts("en").asking_for, attribute.name)
    spelt, meant = {label_key(group): group for group in groups}, {asking(group): group for group in groups}
    return name, [spelt.get(label_key(group), meant.get(asking(group))) for group in attribute.groups]
