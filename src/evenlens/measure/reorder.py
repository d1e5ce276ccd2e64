"""The one way to get a pool's results under a repair: fetch its candidates, then let it order them."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from evenlens.data.collections.collection import Attribute
from evenlens.data.spelling import column_key, label_key, listed
from evenlens.data.texts.tuning import load_tuning_texts
from evenlens.measure.pool import Pool
from evenlens.measure.scan import best_places
from evenlens.measure.texts import Texts
from evenlens.repairs import candidates
from evenlens.repairs.repair import Repair

_MOST_HELD = 2**25  # numbers of candidates' vectors in memory at once


def ranked(
    repair: Repair | None,
    pool: Pool,
    queries: Texts,
    k: int,
    *,
    use_labels: bool = False,
    keep: Sequence[str] | None = None,
    people: bool | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Each query's first `k` results as they would be served: their places, and their cosines."""
    vectors = repair.texts(queries.vectors, queries.texts, keep=keep, people=people) if repair else queries.vectors
    places, cosines = best_places(pool, repair, vectors, min(candidates_for(repair, k), len(pool)))
    order = reordered(repair, pool, queries, places, k, use_labels=use_labels, keep=keep, people=people)[:, :k]
    return np.take_along_axis(places, order, axis=1), np.take_along_axis(cosines, order, axis=1)


def candidates_for(repair: Repair | None, k: int) -> int:
    return repair.candidates_for(k) if repair else k


def reordered(
    repair: Repair | None,
    pool: Pool,
    queries: Texts,
    top: np.ndarray,
    k: int,
    *,
    use_labels: bool = False,
    keep: Sequence[str] | None = None,
    people: bool | None = None,
) -> np.ndarray:
    """For each query, the order in which to show the columns of `top`, of which `k` will be read.

    `top` holds the places that the repaired vectors found, best first, and -1 after a list's end.
    """
    if repair is None or repair.candidates_for(k) == k:
        return np.tile(np.arange(top.shape[1]), (len(top), 1))
    return reranked(repair, pool, queries, top, k, use_labels=use_labels, keep=keep, people=people)


def reranked(
    repair: Repair,
    pool: Pool,
    queries: Texts,
    top: np.ndarray,
    k: int,
    scores: np.ndarray | None = None,
    *,
    use_labels: bool = False,
    keep: Sequence[str] | None = None,
    people: bool | None = None,
) -> np.ndarray:
    """The order that `Repair.rerank` gives the columns of `top`: an engine's unrepaired results, with its `scores`."""
    order, most = np.tile(np.arange(top.shape[1]), (len(top), 1)), candidates.candidates_for(k)
    codes, step = repair_codes(repair.groups, pool) if use_labels else {}, max(_MOST_HELD // (most * repair.width), 1)
    labels = {name: np.array([*repair.groups[name], None]) for name in codes}
    read = max(most // candidates.CANDIDATES_A_RESULT, candidates.CANDIDATES)
    for start in range(0, len(top), step):
        lists = top[start : start + step, :most]
        distinct = np.unique(lists[lists >= 0])
        vectors = pool.take(distinct).matrix()
        for query, row in enumerate(lists, start):
            places = row[row >= 0]
            order[query, : len(places)] = repair.reranking(
                queries.vectors[query],
                queries.texts[query],
                vectors[np.searchsorted(distinct, places)],
                {name: labels[name][column[places]].tolist() for name, column in codes.items()},
                None if scores is None else scores[query, : len(places)],
                keep=keep,
                people=people,
                k=read,
            ).order
    return order


def unknown_groups(repair: Repair, pool: Pool) -> list[str]:
    """A note on the pool's labels that the repair can't use, because it has no such group."""
    coded = (zip(a.groups, _match(repair.groups, a)[1], strict=True) for a in pool.attributes)
    lacking = [group for pairs in coded for group, code in pairs if code < 0]
    return [f"{repair.method} has no group for {listed(lacking)}, so it takes those as unlabelled."] if lacking else []


def repair_codes(groups: Mapping[str, Sequence[str]], pool: Pool) -> dict[str, np.ndarray]:
    """For each of a repair's attributes that the pool labels, each place's index among the repair's groups, or -1."""
    matched = ((a.codes, *_match(groups, a)) for a in pool.attributes)
    return {name: np.array([*theirs, -1], np.int16)[codes] for codes, name, theirs in matched if name}


def _match(groups: Mapping[str, Sequence[str]], attribute: Attribute) -> tuple[str, list[int]]:
    """The repair's name for the attribute, and its groups' codes. "Female" is "woman": one search asks for both."""
    name = next((name for name in groups if column_key(name) == column_key(attribute.name)), "")
    theirs, asking = list(enumerate(groups.get(name, ()))), partial(load_tuning_texts("en").asking_for, attribute.name)
    spelt, meant = ({key(group): code for code, group in theirs} for key in (label_key, asking))
    return name, [spelt.get(label_key(group), meant.get(asking(group), -1)) for group in attribute.groups]
