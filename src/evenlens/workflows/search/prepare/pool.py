"""A collection, or the text probe, opened as a pool."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from evenlens.data.collections.collection import Collection
from evenlens.data.collections.groups import PRIORITY_COLUMN
from evenlens.data.spelling import column_key, counted, quoted
from evenlens.data.tables.ids import as_path, sort_order
from evenlens.data.texts.probe import load_probe
from evenlens.data.vectors.read import open_vectors
from evenlens.errors import InputError
from evenlens.measure.pool import Pool, group_sizes
from evenlens.metrics.draws import generator
from evenlens.models.encoders.embedder import Embedder

FEW_LABELLED = 0.5


def open_pool(collection: Collection, embedder: Embedder | None, *, whole: bool = False, spare: int = 0) -> Pool:
    """Encode what has no vectors yet, unless there is no `embedder`.

    Where few rows are labelled, no figure needs the others: `spare` of them are kept for a fit, or with `whole` all.
    """
    weights = collection.weights
    if weights is not None and np.ptp(weights[weights > 0]) < 1e-6 * weights.max():
        weights = None
    everything = np.arange(collection.rows)
    # `sample --top` labels the first pages of the whole pool. The labelling page's sample leaves them nearly empty.
    top_heavy = weights is not None and not any(side.table.find(PRIORITY_COLUMN) for side in collection.tables)
    few = [a.name for a in collection.attributes if (a.codes >= 0).mean() < FEW_LABELLED and not top_heavy]
    pool = Pool(
        collection.name,
        everything,
        collection.attributes,
        everything,
        collection.vectors,
        weights,
        sparse=frozenset(few),
        ids=collection.ids,
        images=collection.images,
        collection=collection,
        notes=collection.notes,
    )
    if few and len(few) == len(pool.attributes) and not whole:
        others = np.flatnonzero(~pool.labelled)
        if spare and pool.ids is not None:  # so that the choice does not depend on the order of the rows
            others = others[sort_order(as_path(pool.ids.take(others)))[0]]
        kept = np.r_[np.flatnonzero(pool.labelled), generator(0, "spare").permutation(others)[:spare]]
        pool = replace(pool.take(np.sort(kept)), unread=len(pool) - len(kept))
    if pool.vectors is None and embedder is not None:
        pool = _encode(pool, collection, embedder)
    return pool.take(_canonical_order(pool))


def probe_pool(lang: str, embedder: Embedder, by: Sequence[str]) -> Pool:
    probe = load_probe(lang)
    known = {column_key(attribute.name): attribute for attribute in probe.attributes}
    if unknown := [name for name in by if column_key(name) not in known]:
        raise InputError(
            f"With no DATA the text probe runs, and it has no attribute {quoted(unknown[0])}. "
            f"It has: {', '.join(attribute.name for attribute in probe.attributes)}."
        )
    attributes = tuple(dict.fromkeys(known[column_key(name)] for name in by)) or probe.attributes
    rows = np.arange(len(probe.texts))
    pool = Pool("the text probe", rows, attributes, rows, frames=probe.frames, ids=pa.array(probe.texts))
    pool = pool.take(np.flatnonzero(pool.labelled))
    vectors = open_vectors(embedder.texts([probe.texts[row] for row in pool.rows]))
    return replace(pool, vectors=vectors, stored=np.arange(len(pool)))


def check_group_sizes(pool: Pool, fewest: int, reason: str) -> None:
    for attribute in pool.attributes:
        sizes = group_sizes(attribute)
        if sizes.min() < fewest:
            group = attribute.groups[sizes.argmin()]
            raise InputError(
                f"{pool.name}: group {quoted(group)} of {quoted(attribute.name)} is left with "
                f"{counted(sizes.min(), 'image')}, and {reason}. Add images, or leave it out with --ignore."
            )


def _encode(pool: Pool, collection: Collection, embedder: Embedder) -> Pool:
    if collection.images is None:
        raise InputError(collection.why_no_images)
    encoded = embedder.images([collection.images[row] for row in pool.rows])
    rows = np.delete(pool.rows, encoded.kept).tolist()
    named = (replace(one, item=one.item or f"row {row + 1}") for one, row in zip(encoded.skipped, rows, strict=True))
    pool = replace(pool, skipped=tuple(sorted(named, key=lambda skipped: skipped.item)))
    if not len(encoded.kept):
        first = encoded.skipped[0]
        raise InputError(f"No image of {pool.name} can be read. The first is {quoted(first.item)}: {first.reason}.")
    return replace(pool.take(encoded.kept), vectors=open_vectors(encoded.vectors), stored=np.arange(len(encoded.kept)))


def _canonical_order(pool: Pool) -> np.ndarray:
    """By id. Where ids are missing or repeat, by content and labels."""
    if pool.ids is not None:
        ids = as_path(pool.ids if len(pool) == len(pool.ids) else pool.ids.take(pool.rows))
        order, new = sort_order(ids)
        if new.all():
            return order
    ranks = np.zeros(len(pool), np.intp)
    if pool.ids is not None:
        ranks[order[1:]] = np.cumsum(new)
    return np.lexsort((*(attribute.codes for attribute in pool.attributes), pool.fingerprints, ranks))
