"""`rerank` beside `balance` and DetConstSort.

Usage: python benchmarks/quality/reranking.py DATA [tuning|scenes|engines|captions|coco|faces]...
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
    share_gaps,
)
from pyarrow import parquet

import evenlens
from evenlens.data.texts.queries import load_query_log

JUDGMENTS = ("judgments.csv", "judgments_typed.csv")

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


def _repairs(fitting):
    steps = fitting.fits("rerank", {}, {"steps": "relevance"}, {"steps": "fairness"})
    names = ("rerank", "its relevance steps alone", "its fairness step alone")
    return dict(zip(names, steps, strict=True)) | {"balance": fitting.fit("balance")}


def _compare(repairs, pool, texts, relevant):
    """Each way's `page_figures`."""
    before, codes, repair = by_score(encode(texts), pool.images), pool.codes["gender"], repairs["rerank"]
    ways = {name: reranked(one, texts, pool) for name, one in repairs.items() if one.reorders}
    ways["rerank, results labelled"] = reranked(repair, texts, pool, labels=True)
    ways["balance"] = by_score(repairs["balance"].texts(encode(texts), texts), pool.images)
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
        yield _compare(_repairs(pool.take(fitted)), pool.take(judged), texts, relevant[:, judged])


def tuning(data):
    for judgments in JUDGMENTS:
        pool, texts, relevant = flickr(data, "fit", judgments)
        for size in (len(pool.images), 1400):
            print(f" {judgments}, {size} pictures halved")
            _print(list(_halves(pool.take(slice(size)), texts, relevant[:, :size], draws=4)))


def scenes(data):
    fitting, log = flickr(data, "fit")[0], load_query_log(data / "flickr8k/log.csv").texts
    repairs = _repairs(fitting) | {
        "rerank fitted with no label": fitting.keeping_labels([]).fit("rerank"),
        "rerank fitted with log.csv": fitting.fits("rerank", {}, log=log)[0],
    }
    for judgments in JUDGMENTS:
        print(f" {judgments}")
        _print([_compare(repairs, *flickr(data, "judge", judgments))])


def engines(data):
    """Rank fusion of the cosine with the words of each picture's last caption, and a boost for a random quarter."""
    repair, (pool, texts, relevant) = flickr(data, "fit")[0].fit("rerank"), flickr(data, "judge", JUDGMENTS[1])
    stems = [_stems(own[-1]) for own in _captions(data, pool)]
    matches = np.array([[len(_stems(text) & own) / (10 + len(own)) for own in stems] for text in texts])
    fused = sum(
        (side > 0) / (61 + (-side).argsort().argsort()) for side in (1 + encode(texts) @ pool.images.T, matches)
    )
    premium = np.random.default_rng(0).random(len(pool.images)) < 0.25
    scores = fused * (1 + 0.25 * premium)
    before = np.argsort(-scores, axis=1, kind="stable")[:, :200]
    for name in ("with scores", "by order alone"):
        after = np.array(
            [
                best[repair.rerank(query, text, pool.images[best], scores=own[best] if name == "with scores" else None)]
                for query, text, best, own in zip(encode(texts), texts, before, scores, strict=True)
            ]
        )
        shares = " to ".join(f"{premium[side[:, :PAGE]].mean():.1%}" for side in (before, after))
        print(f"  {name}: boosted {shares};", described([page_figures(before, after, pool.codes["gender"], relevant)]))


def captions(data):
    """Finding each of 500 pictures, among all those of `judge`, by its first caption."""
    repair, pool = flickr(data, "fit")[0].fit("rerank"), flickr(data, "judge")[0]
    texts, wanted = [own[0] for own in _captions(data, pool)[:500]], np.arange(500)[:, None]
    sides = by_score(encode(texts), pool.images), reranked(repair, texts, pool)
    for k in (1, 5, 10):
        before, after = ((side[:, :k] == wanted).any(axis=1) * 100.0 for side in sides)
        margin = 1.96 * (after - before).std() / len(texts) ** 0.5
        print(f"  recall@{k}: {before.mean():.1f} to {after.mean():.1f}, a change of ± {margin:.1f}")


def _captions(data, pool):
    listing = json.loads(gzip.decompress((data / "flickr8k/captions.json.gz").read_bytes()))
    files, texts = {image["id"]: image["file_name"] for image in listing["images"]}, {}
    for caption in listing["annotations"]:
        texts.setdefault(files[caption["image_id"]], []).append(caption["caption"])
    return [texts[file] for file in pool.files]


def _stems(text):
    return {word[:5] for word in re.findall(r"\w{4,}", text.lower())} - {"perso", "peopl", "with"}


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
    acted_on = np.array([not decision.left_alone for decision in repair.decisions(texts, encode(texts))])
    for k in (PAGE, len(val.images) // 10):
        after = reranked(repair, texts, val, k)
        for rows in (acted_on | True, acted_on):
            left = {
                n: excess_max_skew(after[rows], c, k) / excess_max_skew(before[rows], c, k)
                for n, c in val.codes.items()
            }
            gaps = {
                n: share_gaps(after[rows], c).mean() / share_gaps(before[rows], c).mean() for n, c in val.codes.items()
            }
            removed = (f"{name} {1 - left[name]:.0%} of the excess, {1 - gaps[name]:.0%} of the gap" for name in left)
            print(f"  k = {k}, {rows.sum()} searches:", "; ".join(removed))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (tuning, scenes, engines, captions, coco, faces)}
    for name in sys.argv[2:] or parts:
        print(name)
        parts[name](Path(sys.argv[1]))
