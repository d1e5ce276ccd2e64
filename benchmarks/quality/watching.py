"""How soon `watch` finds a broken repair, and how often it raises a false alert, in simulated months on Flickr8k.

Usage: python benchmarks/quality/watching.py DATA [tuning|alerts|drift] [RUNS]
DATA is as CONTRIBUTING.md describes. `alerts` and `drift` fit on `fit` and search `judge`.
`tuning` uses the fitting half alone: try other constants there.

A day has 200 searches, drawn by the log's counts. Each run searches one of 24 random nine tenths of the pool, with a
cosine or a hybrid engine, and three in four shuffle the counts among the queries. In a steady month the pool grows by a
tenth. In every other run `watch` is given the labels, and in every fourth the repair is given them too. `watch` reads
the whole log, and an alert's `raised` day says when a nightly run would first have shown it.
"""

import gzip
import json
import sys
from collections import defaultdict
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from typing import ClassVar

import numpy as np
import pyarrow as pa
from labelled import MODEL, PAGE, Labelled, encode, read_rows
from tqdm import trange

import evenlens

SEARCHES, DAYS, POOLS, FIRST = 200, 30, 24, date(2026, 3, 1)


class Encoder:
    """The model, with each text encoded once."""

    name = MODEL

    def encode_images(self, images):
        raise NotImplementedError

    def encode_texts(self, texts):
        return np.array([self.known[text] for text in texts])

    def __init__(self, texts):
        self.known = dict(zip(texts, encode(texts), strict=True))
        self.known["a photo"] = encode(["a photo"])[0]


def cosine(scores, _keywords, _rng):
    return scores


def hybrid(scores, keywords, rng):
    """Rank fusion with BM25 over the captions, and a boost for a fifth of the pictures."""
    ranks = [np.argsort(np.argsort(-one, axis=1), axis=1) for one in (scores, keywords)]
    fused = 1 / (60 + ranks[0]) + (keywords > 0) / (60 + ranks[1])
    return fused * np.where(rng.random(scores.shape[1]) < 0.2, 1.3, 1)


def bm25(data, texts):
    """By file, each query's score for the picture's first caption."""
    coco = json.loads(gzip.decompress((data / "flickr8k/captions.json.gz").read_bytes()))
    first = {caption["image_id"]: caption["caption"].lower().split() for caption in coco["annotations"][::-1]}
    captions = [first[image["id"]] for image in coco["images"]]
    lengths = np.array([len(words) for words in captions])

    def score(word):
        counts = np.array([words.count(word) for words in captions])
        rarity = np.log(len(counts) / (np.count_nonzero(counts) + 0.5))
        return rarity * counts / (counts + 0.3 + 0.9 * lengths / lengths.mean())

    scores = np.array([sum(map(score, text.lower().split())) for text in texts])
    return {image["file_name"]: column for image, column in zip(coco["images"], scores.T, strict=True)}


class Remembering(evenlens.Repair):
    """A repair that works out each first page once."""

    known: ClassVar = {}

    def reranking(self, query, text, candidates, groups=None, scores=None, **_):
        key = hash((text, candidates[:, 0].tobytes(), bool(groups), None if scores is None else scores.tobytes()))
        if key not in self.known:
            self.known[key] = super().reranking(query, text, candidates, groups, scores, k=PAGE)
        return self.known[key]


class Site:
    """One run's pool, engine and traffic."""

    def __init__(self, repair, pool, log, engine, seed):
        self.repair, (self.texts, counts, matches) = Remembering(**vars(repair) | {"model": MODEL}), log
        rng, self.rng = np.random.default_rng([0, seed % POOLS]), np.random.default_rng([1, seed])
        self.pool = pool.take(np.sort(rng.permutation(len(pool.images))[: len(pool.images) * 9 // 10]))
        self.traffic = (self.rng.permutation(counts) if seed % 4 else counts) / counts.sum()
        keywords = np.array([matches[file] for file in self.pool.files.tolist()]).T
        self.scores = engine(encode(self.texts) @ self.pool.images.T, keywords, rng)
        self.added, self.labelled = rng.random(len(self.pool.images)), seed % 4 == 3
        self.pages = cache(self._pages)

    def _pages(self, candidates, grown=1.0):
        """Each query's first page from so many candidates, or with 0 the engine's own."""
        lists = np.argsort(-np.where(self.added <= grown, self.scores, -np.inf), axis=1)
        if not candidates:
            return lists[:, :PAGE]
        pages = []
        for query, text, scores, best in zip(encode(self.texts), self.texts, self.scores, lists, strict=True):
            best = best[:candidates]
            groups = self.pool.labels(best) if self.labelled else None
            ranked = self.repair.reranking(query, text, self.pool.images[best], groups, scores[best])
            pages.append(best[ranked.order[:PAGE]])
        return np.array(pages)

    def watch(self, daily_pages, encoder, labels=False):
        queries = self.rng.choice(len(self.texts), (len(daily_pages), SEARCHES), p=self.traffic)
        shown = np.array([pages[asked] for pages, asked in zip(daily_pages, queries, strict=True)])
        day, search, rank = np.indices(shown.shape).reshape(3, -1)
        log = {
            "time": pa.array([iso(day) for day in range(len(shown))]).take(day),
            "search": day * SEARCHES + search,
            "query": pa.array(self.texts).take(queries[day, search]),
            "rank": rank + 1,
            "file": self.pool.files[shown.ravel()],
        }
        table = {"file": self.pool.files} | (self.pool.labels(slice(None)) if labels else {})
        return evenlens.watch(table, vectors=self.pool.images, repair=self.repair, shown=log, model=encoder)


def iso(day):
    return (FIRST + timedelta(day)).isoformat()


def _site(data):
    rows = read_rows(data / "flickr8k/log.csv")
    texts = tuple(row["query"] for row in rows)
    log = texts, np.array([int(row["count"]) for row in rows]), bm25(data, texts)
    return Labelled.read(data / "flickr8k/fit.csv", "gender"), log, Encoder(texts)


def _outcomes(site, encoder, labels, *, thorough):
    """Names of what may happen, each with whether it did."""

    def watch(daily_pages):
        return site.watch(daily_pages, encoder, labels)

    on, day = site.pages(200, 1.0), int(site.rng.integers(3, 20))
    steady = watch([site.pages(200, 0.9)] * (DAYS // 2) + [on] * (DAYS // 2))
    yield "a steady month raises an alert", steady.alerts or steady.past_alerts
    yield "a steady month ends in doubt", steady.doubts
    for cause, candidates, within in (("switched off", 0, 2), ("too few candidates", 40, 7))[: 1 + thorough]:
        result = watch([on] * day + [site.pages(candidates)] * within)
        found = [alert for alert in result.alerts if alert.kind == "skew" and alert.raised >= iso(day)]
        yield f"{cause}: found within {within} days", found
        yield f"{cause}: the day named exactly", found and found[0].since == iso(day)
        yield f"{cause}: the cause named", found and found[0].cause == cause
        if thorough:
            yield f"{cause} from the start: found within {within} days", watch([site.pages(candidates)] * within).alerts
    if thorough:
        yield "back on for 2 days: no alert stands", not watch([on] * day + [site.pages(0)] * 3 + [on] * 2).alerts


def _alerts(repair, pool, log, encoder, runs):
    counts = defaultdict(lambda: defaultdict(list))
    for seed in trange(runs):
        engine = (cosine, hybrid)[seed // 4 % 2]
        site = Site(repair, pool, log, engine, seed)
        for name, happened in _outcomes(site, encoder, seed % 2 == 1, thorough=seed < POOLS):
            counts[name][engine.__name__].append(bool(happened))
    for name, engines in counts.items():
        print(f"  {name}:", ", ".join(f"{engine} {sum(own)} of {len(own)}" for engine, own in engines.items()))


def tuning(data, runs):
    pool, log, encoder = _site(data)
    _alerts(pool.take(slice(None, None, 2)).fit("rerank"), pool, log, encoder, runs)


def alerts(data, runs):
    fitting, log, encoder = _site(data)
    _alerts(fitting.fit("rerank"), Labelled.read(data / "flickr8k/judge.csv", "gender"), log, encoder, runs)


def drift(data, runs):
    """Pictures labelled as men are taken away, until the labelled ones hold a given share of women."""
    fitting, log, encoder = _site(data)
    repair, pool = fitting.fit("rerank"), Labelled.read(data / "flickr8k/judge.csv", "gender")
    women, men = (pool.codes["gender"] == pool.groups["gender"].index(name) for name in ("woman", "man"))
    print(f"  the pool has {women.sum() / (women | men).sum():.0%} women")
    for share in (0.4, 0.45, 0.5, 0.61):
        found = 0
        for seed in range(runs // 10):
            kept = ~men | (np.random.default_rng(seed).random(len(men)) < women.sum() * (1 / share - 1) / men.sum())
            site = Site(repair, pool.take(kept), log, cosine, seed)
            found += any(alert.kind == "drift" for alert in site.watch([site.pages(0)], encoder).alerts)
        print(f"  {share:.0%} women, no labels: drift in {found} of {runs // 10} runs")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (tuning, alerts, drift)}
    for name in sys.argv[2:3] or ("alerts", "drift"):
        print(name)
        parts[name](Path(sys.argv[1]), int(sys.argv[3]) if sys.argv[3:] else 100)
