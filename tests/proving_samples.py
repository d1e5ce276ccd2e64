"""A planted collection with a repair to prove, and a labeller who knows the truth."""

import csv
from functools import cache

import numpy as np
import planted
import planted_fits

import evenlens
from evenlens.metrics.vectors import unit

TABLE, VECTORS = planted.people(100, seed=3)
FILES = TABLE["file"]
GENDERS = dict(zip(FILES, TABLE["gender"], strict=True))
SEARCHES = [f"a person at stall {number}" for number in range(40)]


@cache
def repair(method="rerank", **settings):
    data = planted_fits.fitting()
    return planted_fits.repair(method, type(data)(**vars(data) | {"attributes": data.attributes[:1]}), **settings)


@cache
def best(query, count):
    return [FILES[row] for row in np.argsort(-unit(VECTORS) @ planted_fits.encode([query])[0])[:count]]


def broadly(query, file):
    """So many pictures answer a search that a fairer page costs next to nothing."""
    return file in best(query, 150)


def narrowly(query, file):
    return file in best(query, 20)


def given(folder, **more):
    shared = {"data": {"file": FILES}, "vectors": VECTORS, "model": planted.PlantedEncoder(), "queries": SEARCHES}
    return shared | {"repair": repair(), "answers": folder / "answers.csv"} | more


def rows_of(file):
    with file.open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines))


def write_rows(file, rows):
    with file.open("w", encoding="utf-8", newline="") as lines:
        writer = csv.DictWriter(lines, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def fill(file, relevant=broadly, group=GENDERS.get):
    """Answer the blank cells, and return how many rows had any."""
    rows = rows_of(file)
    blank = [row for row in rows if not (row["relevant"] and row["gender"])]
    for row in blank:
        row["relevant"] = row["relevant"] or ("yes" if relevant(row["query"], row["file"]) else "no")
        row["gender"] = row["gender"] or group(row["file"])
    write_rows(file, rows)
    return len(blank)


def settle(folder, relevant=broadly, group=GENDERS.get, **more):
    """Fill in sheets until no more rows come."""
    while True:
        result = evenlens.prove(**given(folder, **more), sheet=True)
        if not ((folder / "answers.csv").exists() and fill(folder / "answers.csv", relevant, group)):
            return result
