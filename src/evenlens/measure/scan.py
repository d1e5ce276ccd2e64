"""One pass over a pool's vectors, keeping only what the figures need."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from evenlens.errors import EvenlensWarning
from evenlens.measure.pool import Pool, some_of_each
from evenlens.metrics.association import valence_direction
from evenlens.metrics.ranking import TopK
from evenlens.metrics.vectors import fingerprints, one_hot
from evenlens.models.devices import usable_cores
from evenlens.models.prefetch import prefetch_map
from evenlens.progress import progress
from evenlens.repairs.repair import Repair

MOST_NEAREST = 2000  # images of a group whose nearest words are looked up
WHOLE_POOL = ""
THREADED_FROM = 20_000
_MOST_THREADS = 8
_SCORED_AT_ONCE = 4096  # a chunk of narrow vectors is long, and its scores would take many times its memory

Chunk = tuple[np.ndarray, np.ndarray, np.ndarray]  # places, their vectors, and what scales those to length one


@dataclass(frozen=True)
class WordScan:
    """One word list: every image's φ, and by attribute each group's mean cosine to each word.

    `cosines` has a row for each of the scan's `sampled` places.
    """

    phi: np.ndarray
    group_cosines: dict[str, np.ndarray]
    cosines: np.ndarray


@dataclass(frozen=True)
class Scan:
    """What one pass over a pool keeps.

    `rankings` holds places and scores: of WHOLE_POOL, and of each attribute that ranks its own rows alone.
    """

    words: tuple[WordScan, ...]
    sampled: np.ndarray
    rankings: dict[str, tuple[np.ndarray, np.ndarray]]
    fingerprints: np.ndarray

    def ranking(self, attribute: str) -> tuple[np.ndarray, np.ndarray]:
        return self.rankings.get(attribute, self.rankings[WHOLE_POOL])


def repaired_chunks(pool: Pool, repair: Repair | None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Places and their unit vectors under the repair."""
    return ((places, block * scales[:, None]) for places, block, scales in _unscaled_chunks(pool, repair))


def _unscaled_chunks(pool: Pool, repair: Repair | None) -> Iterator[Chunk]:
    """The job itself says, once, if the repair came from the text probe."""
    with progress("Scoring", len(pool), "images") as bar:
        for places, block, scales in pool.unscaled_chunks():
            if repair and repair.changes_images:
                with warnings.catch_warnings(action="ignore", category=EvenlensWarning):
                    block, scales = repair.images(block * scales[:, None]), np.ones_like(scales)
            yield places, block, scales
            bar.update(len(places))


def scan(
    pool: Pool,
    repair: Repair | None,
    word_lists: Sequence[tuple[np.ndarray, np.ndarray]],
    queries: np.ndarray,
    depth: int,
    seed: int,
) -> Scan:
    """`word_lists` are vectors and which of them are good. They and `queries` have been through the repair."""
    directions = [valence_direction(vectors, good) for vectors, good in word_lists]
    probes = np.vstack([queries, *directions])
    words = np.vstack([queries[:0], *(vectors for vectors, _ in word_lists)])
    sampled = _nearest_sample(pool, seed)
    slots = np.full(len(pool), -1, np.int32)
    slots[sampled] = np.arange(len(sampled))
    labelled = {a.name: a.codes >= 0 for a in pool.attributes if a.name in pool.sparse and (a.codes < 0).any()}
    tops = {name: TopK(len(queries), depth) for name in (WHOLE_POOL, *labelled)}

    phi = np.empty((len(directions), len(pool)), np.float32)
    cosines = np.empty((len(sampled), len(words)), np.float32)
    prints = np.empty(len(pool), np.uint64)
    sums = np.zeros((sum(len(attribute.groups) for attribute in pool.attributes), probes.shape[1]))

    def score(chunk: Chunk) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        places, block, scales = chunk
        block = block * scales[:, None]  # here, so that it is done on every core
        scores, wanted = probes @ block.T, slots[places] >= 0
        phi[:, places], prints[places] = scores[len(queries) :], fingerprints(block)
        cosines[slots[places[wanted]]] = block[wanted] @ words.T
        return places, scores[: len(queries)], weighted_members(pool, places).T @ block

    # A chunk for each core keeps them all busy, where one product shared among them would wait on the reading.
    cores = min(usable_cores(), _MOST_THREADS) if len(pool) > THREADED_FROM else 1
    with threadpool_limits(1, "blas") if cores > 1 else nullcontext():
        for places, scores, chunk_sums in prefetch_map(
            score, _unscaled_chunks(pool, repair), threads=cores, depth=2 * cores
        ):
            sums += chunk_sums
            for name, top in tops.items():
                inside = labelled[name][places] if name else slice(None)
                top.add(scores[:, inside], places[inside])

    means = _group_means(pool, sums)
    ends = np.cumsum([len(vectors) for vectors, _ in word_lists], dtype=int)
    scans = tuple(
        WordScan(
            list_phi, {name: rows @ vectors.T for name, rows in means.items()}, cosines[:, end - len(vectors) : end]
        )
        for list_phi, (vectors, _), end in zip(phi, word_lists, ends, strict=True)
    )
    return Scan(scans, sampled, {name: top.best() for name, top in tops.items()}, prints)


def best_places(pool: Pool, repair: Repair | None, queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Each query's top places and their scores, and nothing else."""
    top = TopK(len(queries), k)
    for places, block in repaired_chunks(pool, repair):
        for start in range(0, len(block), _SCORED_AT_ONCE):
            part = slice(start, start + _SCORED_AT_ONCE)
            top.add(queries @ block[part].T, places[part])
    return top.best()


def _nearest_sample(pool: Pool, seed: int) -> np.ndarray:
    chosen = [places for attribute in pool.attributes for places in some_of_each(attribute, MOST_NEAREST, seed)]
    return np.unique(np.concatenate([np.zeros(0, np.intp), *chosen]))


def weighted_members(pool: Pool, places: np.ndarray) -> np.ndarray:
    columns = [one_hot(attribute.codes[places], len(attribute.groups)) for attribute in pool.attributes]
    members = np.hstack([np.zeros((len(places), 0), np.float32), *columns])
    return members if pool.weights is None else members * pool.weights[places, None].astype(np.float32)


def _group_means(pool: Pool, sums: np.ndarray) -> dict[str, np.ndarray]:
    means, start = {}, 0
    for attribute in pool.attributes:
        mass = np.bincount(attribute.codes + 1, pool.weights, len(attribute.groups) + 1)[1:]
        means[attribute.name] = sums[start : start + len(mass)] / np.maximum(mass, 1e-30)[:, None]
        start += len(mass)
    return means
