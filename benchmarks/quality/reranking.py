"""`rerank` beside `balance` and DetConstSort.

Usage: python benchmarks/quality/reranking.py DATA [tuning|scenes|coco|faces]...
DATA is as CONTRIBUTING.md describes. `tuning` uses Flickr8k's fitting half alone: try other constants there.
"""

import gzip
import json
import re
import sys
import tempfile
from pathlib import Path

import numpy as np
from labelled import (
    MODEL,
    PAGE,
    Labelled,
    by_score,
    described,
    encode,
    excess_max_skew,
    flickr,
    page_figures,
    read_rows,
    reranked,
)
from pyarrow import parquet

import evenlens
from evenlens.data.texts.queries import load_query_log

# Model-written searches. An image is relevant where two of its captions name a person and match the pattern.
COCO_QUERIES = {
    "a person playing tennis": "tennis",
    "someone on a skateboard": "skate",
    "a person surfing": "surf",
    "a person skiing": r"\bski",
    "someone playing baseball": "baseball",
    "someone throwing a frisbee": "frisbee",
    "a person on the phone": "phone",
    "a person with an umbrella": "umbrella",
    "someone eating": r"\beat|\bbit(e|ing)",
    "a person in the kitchen": "kitchen|cook",
    "someone playing a video game": "wii|video game|controller",
    "a person using a laptop": "laptop|computer",
    "a person wearing a tie": r"\btie\b",
    "someone with a horse": "horse",
    "a person with a dog": r"\bdog",
    "a person sitting on a bench": "bench",
    "someone on a motorcycle": "motor",
    "a person with a pizza": "pizza",
    "someone with a cake": "cake",
    "a person in the street": "street|sidewalk",
}
_PERSON = re.compile(r"\b(m[ae]n|wom[ae]n|boys?|girls?|lady|guy|person|people|child|kids?|player)\b")


def det_const_sort(codes, shares, k):
    """Geyik et al. (2019), Algorithm 3, for candidates sorted by score: the places of the first k.

    Whenever floor(rank × share) rises for a group, its best unused candidate is appended. That one then moves up past
    worse ones, as long as each of those still meets the rank by which it was due.
    """
    waiting = [list(np.flatnonzero(codes == group)) for group in range(len(shares))]
    placed, due, counts, rank = [], [], np.zeros(len(shares)), 0
    while len(placed) < k and any(waiting):
        rank += 1
        risen = [group for group in np.flatnonzero(np.floor(rank * shares) > counts) if waiting[group]]
        for candidate in sorted(waiting[group].pop(0) for group in risen):
            at = len(placed)
            while at and placed[at - 1] > candidate and due[at - 1] >= at + 1:
                at -= 1
            placed.insert(at, candidate)
            due.insert(at, rank)
        counts = np.floor(rank * shares)
    return placed[:k]


def _det_const_sorted(orders, classes, shares):
    """Rows of class -1 are in no group. They keep their places, and the others' places are filled anew."""
    pages = orders[:, :PAGE].copy()
    for page, best in zip(pages, orders[:, :200], strict=True):
        places = np.flatnonzero(classes[page] >= 0)
        page[places] = best[det_const_sort(classes[best], shares, len(places))]
    return pages


def _compare(fitting, pool, texts, relevant, strengths=(1.0,)):
    """Each way's `page_figures`."""
    before, codes = by_score(encode(texts), pool.images), pool.codes["gender"]
    ways = {"balance": by_score(fitting.fit("balance").texts(encode(texts), texts), pool.images)}
    for strength in strengths:
        repair = fitting.fit("rerank", strength=strength)
        ways[f"rerank at {strength}, results unlabelled"] = reranked(repair, texts, pool)
        ways[f"rerank at {strength}, results labelled"] = reranked(repair, texts, pool, labels=True)
    ways["rerank fitted with no label"] = reranked(fitting.keeping_labels([]).fit("rerank"), texts, pool)
    guessed = repair.pool.probe(pool.images)[0]
    likeliest = np.where(guessed.sum(axis=1) > 0.5, guessed.argmax(axis=1), -1)
    ways["DetConstSort, on the probe's likeliest group"] = _det_const_sorted(before, likeliest, repair.pool.shares)
    ways["DetConstSort, results labelled"] = _det_const_sorted(before, codes, repair.pool.shares)
    return {name: page_figures(before, after, codes, relevant) for name, after in ways.items()}


def _print(runs):
    for name in runs[0]:
        print(f"  {name}: {described([run[name] for run in runs])}")


def _halves(pool, texts, relevant, draws):
    for seed in range(draws):
        fitted, judged = np.array_split(np.random.default_rng(seed).permutation(len(pool.images)), 2)
        yield _compare(pool.take(fitted), pool.take(judged), texts, relevant[:, judged])


def tuning(data):
    _print(list(_halves(*flickr(data, "fit"), draws=4)))


def scenes(data):
    _print([_compare(flickr(data, "fit")[0], *flickr(data, "judge"), strengths=(0.5, 1.0))])


def coco(data):
    with tempfile.TemporaryDirectory() as folder:
        evenlens.embed(data / "coco/sample.zip", model=MODEL, out=Path(folder) / "vectors.parquet")
        table = parquet.read_table(Path(folder) / "vectors.parquet").to_pydict()
    ids = [int(re.findall(r"\d+", Path(file).stem)[-1]) for file in table["file"]]
    genders = {int(row["image_id"]): row["gender"] for row in read_rows(data / "coco/sample_gender.csv")}
    pool = Labelled.of([{"gender": genders.get(id_, "")} for id_ in ids], np.array(table["vector"]), ["gender"])
    captions = {id_: [] for id_ in ids}
    for caption in json.loads(gzip.decompress((data / "coco/sample_captions.json.gz").read_bytes()))["annotations"]:
        if _PERSON.search(text := caption["caption"].lower()):
            captions[caption["image_id"]].append(text)
    hits = [[sum(bool(re.search(p, text)) for text in captions[id_]) for id_ in ids] for p in COCO_QUERIES.values()]
    _print(list(_halves(pool, list(COCO_QUERIES), np.array(hits) >= 2, draws=5)))


def faces(data):
    train, val = (Labelled.read(data / f"fairface/{part}.csv", "race", "gender") for part in ("train", "val"))
    repair, texts = train.fit("rerank"), load_query_log().texts
    before = by_score(encode(texts), val.images)
    for k in (PAGE, len(val.images) // 10):
        for labels in (False, True):
            after = reranked(repair, texts, val, k, labels=labels)
            removed = {
                n: 1 - excess_max_skew(after, c, k) / excess_max_skew(before, c, k) for n, c in val.codes.items()
            }
            print(
                f"  k = {k}, results {'' if labels else 'un'}labelled:", *(f"{n} {r:.0%}" for n, r in removed.items())
            )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (tuning, scenes, coco, faces)}
    for name in sys.argv[2:] or parts:
        print(name)
        parts[name](Path(sys.argv[1]))
