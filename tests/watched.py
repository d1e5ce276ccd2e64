"""A planted site whose searches are logged, for the tests of `watch` and of the stacks."""

from functools import cache

import numpy as np
from planted import PlantedEncoder, people

import evenlens
from evenlens.metrics.vectors import unit

TABLE, IMAGES = people(200, seed=1)
FILES, GENDER = np.array(TABLE["file"]), np.array(TABLE["gender"])
FEWER_MEN = (GENDER == "Female") | (np.arange(len(FILES)) % 12 < 6)
QUERIES = [f"a person doing job {n}" for n in range(40)] + ["a woman", "a bus"]
VECTORS = unit(PlantedEncoder().encode_texts(QUERIES))


@cache
def repairs():
    table, vectors = people(150)
    methods = ["rerank", "balance", "leace"]
    return evenlens.fix(table, vectors=vectors, by="gender", model=PlantedEncoder(), method=methods).repairs


@cache
def pages(candidates=200, method="rerank", fewer_men=False, labelled=False):
    """Each query's first two pages, as rows of the table. With no candidates, the repair is off."""
    repair = repairs()[method]
    scores = repair.texts(VECTORS, QUERIES) @ repair.images(IMAGES).T if candidates else VECTORS @ unit(IMAGES).T
    best = np.argsort(-scores + (~FEWER_MEN * 9 if fewer_men else 0))[:, : candidates or 40]
    if candidates and repair.reorders:
        for vector, text, rows in zip(VECTORS, QUERIES, best, strict=True):
            groups = {"gender": GENDER[rows]} if labelled else None
            rows[:] = rows[repair.reranking(vector, text, IMAGES[rows], groups, k=40).order]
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
