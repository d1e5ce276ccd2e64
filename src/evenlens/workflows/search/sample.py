"""Draw images to label from a large pool, and write the table to fill in."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from evenlens.data.collections.groups import ROW_COLUMN, WEIGHT_COLUMN
from evenlens.data.spelling import column_key, quoted
from evenlens.data.tables.read import write_table
from evenlens.data.texts.queries import load_query_log
from evenlens.errors import InputError
from evenlens.files import check_writable
from evenlens.measure.scan import best_places
from evenlens.measure.search_bias import headline_depth
from evenlens.metrics.draws import generator
from evenlens.metrics.sampling import draw, inclusion_chances, top_heavy_shares
from evenlens.results.audit import FIRST_PAGE
from evenlens.results.base import Signature
from evenlens.results.search import Written
from evenlens.workflows.options import as_tuple, takes
from evenlens.workflows.search.options.jobs import SampleOptions
from evenlens.workflows.search.options.steps import DataOptions
from evenlens.workflows.search.prepare.model import choose_encoder
from evenlens.workflows.search.prepare.pool import open_pool
from evenlens.workflows.search.prepare.read import read_collection


@takes(SampleOptions)
def sample(options: SampleOptions) -> Written:
    """Draw `n` images at random or, with `top` or `queries`, mostly from the top results of searches.

    The table has an empty column for each of `by`. Its `sample_weight` lets `audit` undo the tilt toward the top.
    """
    out, n, queries, k = options.out, options.n, options.queries, options.k
    if Path(out).exists():
        raise InputError(f"{out} exists, and may hold labels. Choose another name, or delete it first.")
    check_writable(Path(out).parent)
    source = DataOptions(images=options.images, vectors=options.vectors, id_column=options.id_column)
    collection = replace(read_collection(options.data, source, need_groups=False), attributes=(), weights=None)
    if not 1 <= n <= collection.rows:
        raise InputError(f"--n must be from 1 to the {collection.rows:,} rows of {collection.name}, not {n}.")
    id_column = ROW_COLUMN if collection.ids is None else collection.id_column or "id"
    for name in as_tuple(options.by):
        if column_key(name) in map(column_key, (id_column, ROW_COLUMN, WEIGHT_COLUMN)):
            raise InputError(
                f"--by adds an empty column to fill in, and the name {quoted(name)} is taken. Use another."
            )
    tilted = options.top or queries is not None or bool(as_tuple(k))
    texts = sorted(load_query_log(queries, options.lang).texts) if tilted else []
    embedder = choose_encoder(options, [collection])[0] if tilted else None
    pool = open_pool(collection, embedder, whole=True)
    shares = np.ones(len(pool))
    if embedder:
        depths = [min(depth, len(pool)) for depth in as_tuple(k) or (FIRST_PAGE, headline_depth(len(pool)))]
        shares = top_heavy_shares(best_places(pool, None, embedder.texts(texts), max(depths))[0], depths, len(pool))
    chances = inclusion_chances(shares, min(n, len(pool)))
    places = draw(chances, generator(options.seed, "sample"))

    rows = pool.rows[places]
    ids = (rows + 1).tolist() if pool.ids is None else pool.ids.take(rows).to_pylist()
    blanks = dict.fromkeys(as_tuple(options.by) or ["group"], [""] * len(places))
    write_table(out, {id_column: ids, **blanks, WEIGHT_COLUMN: (1 / chances[places]).round(4).tolist()})
    how = f"mostly from the top results of {len(texts)} queries" if tilted else "at random"
    return Written(
        signature=Signature(model=embedder.stamp.name if embedder else None, seed=options.seed),
        headline={"rows": len(places)},
        notes=pool.notes,
        skipped=pool.skipped,
        path=str(out),
        rows=len(places),
        summary=(
            f"Drew {len(places):,} of {len(pool):,} images {how}. Fill in {' and '.join(blanks)} in {out}, keep its "
            f"{WEIGHT_COLUMN}, and give it to `evenlens audit` with --labels."
        ),
    )
