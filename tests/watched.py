"""A planted site whose searches are logged, for the tests of `watch` and of the stacks."""

from functools import cache

import numpy as np
from planted import PlantedEncoder, people

import evenlens
from evenlens.metrics.vectors import unit

TABLE, IMAGES = people(200, seed=1)
FILES = np.array(TABLE["file"])
QUERIES = [f"a person doing job {n}" for n in range(40)] + ["a woman", "a bus"]
VECTORS = unit(PlantedEncoder().encode_texts(QUERIES))


@cache
def repairs():
    table, vectors = people(150)
    methods = ["rerank", "balance", "leace"]
    return evenlens.fix(table, vectors=vectors, by="gender", model=PlantedEncoder(), method=methods).repairs


@cache
def pages(candidates=200, method="rerank"):
    """Each query's first two pages, as rows of the table. With no candidates, the repair is off."""
    repair = repairs()[method]
    if not candidates:
        return np.argsort(-VECTORS @ unit(IMAGES).T)[:, :40]
    best = np.argsort(-repair.texts(VECTORS, QUERIES) @ repair.images(IMAGES).T)[:, :candidates]
    if repair.reorders:
        asked = zip(VECTORS, QUERIES, best, strict=True)
        best = np.array([rows[repair.reranking(vector, text, IMAGES[rows]).order] for vector, text, rows in asked])
    return best[:, :40]


def log(*days, searches=80, depth=20):
    """Records for days from 1 March 2026. A day is its `pages`, or a mapping of them by variant."""
    rng, records = np.random.default_rng(0), []
    for day, shown in enumerate(days, 1):
        arms = list(shown.items()) if isinstance(shown, dict) else [(None, shown)]
        for search, query in enumerate(rng.integers(len(QUERIES), size=searches)):
            variant, rows = arms[search % len(arms)]
            row = {"time": f"2026-03-{day:02}T12:00:00Z", "search": f"{day}-{search}", "query": QUERIES[query]}
            row |= {"variant": variant} if variant else {}
            records += [
                row | {"rank": at, "file": file} for at, file in enumerate(FILES[rows[query, :depth]].tolist(), 1)
            ]
    return records
