"""Labelled vectors, fitting, and figures in plain NumPy, for `reranking.py` and `few_labels.py`."""

import csv
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from evenlens.data.texts.tuning import load_tuning_texts
from evenlens.metrics.vectors import one_hot, unit
from evenlens.models.encoders.embedder import Embedder
from evenlens.repairs import validation
from evenlens.repairs.fitting import FitAttribute, FitData
from evenlens.repairs.methods import METHODS

MODEL = "google/siglip-base-patch16-224"
PAGE = 20


@cache
def _vectors(texts):
    return _embedder().texts(texts)


@cache
def _embedder():
    return Embedder(MODEL)


def encode(texts):
    return _vectors(tuple(texts))


def read_rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@dataclass(frozen=True)
class Labelled:
    """Unit `images`, with each attribute's group names and codes, which are -1 where there is no label."""

    files: np.ndarray
    images: np.ndarray
    groups: dict
    codes: dict

    @classmethod
    def of(cls, rows, vectors, by):
        groups = {name: sorted({row[name] for row in rows} - {""}) for name in by}
        codes = {name: np.array([[*groups[name], ""].index(row[name]) for row in rows]) for name in by}
        codes = {name: np.where(codes[name] < len(groups[name]), codes[name], -1) for name in by}
        return cls(np.array([row.get("file", "") for row in rows]), unit(vectors.astype(np.float32)), groups, codes)

    @classmethod
    def read(cls, table, *by):
        return cls.of(read_rows(table), np.load(table.with_suffix(".siglip.npy")), by)

    def take(self, rows):
        return Labelled(self.files[rows], self.images[rows], self.groups, {n: c[rows] for n, c in self.codes.items()})

    def keeping_labels(self, rows):
        kept = np.isin(np.arange(len(self.images)), rows)
        return replace(self, codes={name: np.where(kept, codes, -1) for name, codes in self.codes.items()})

    def labels(self, rows):
        return {name: [[*self.groups[name], None][code] for code in codes[rows]] for name, codes in self.codes.items()}

    def fit(self, name, **fixed):
        return self.fits(name, fixed)[0]

    def fits(self, name, *choices, log=()):
        """A repair for each choice of settings. They share the work."""
        tuning = load_tuning_texts("en")
        attributes = tuple(
            FitAttribute(by, tuple(groups), self.codes[by], tuple(tuning.prompts_for(by, group) for group in groups))
            for by, groups in self.groups.items()
        )
        texts = {"encode": encode, "people": tuning.people, "things": tuning.things, "varied": tuning.varied}
        data = FitData(images=self.images, attributes=attributes, words=np.zeros(0), good=np.zeros(0), log=log, **texts)
        method = METHODS[name](data)
        chosen = [validation.choose(method, fixed)[0] for fixed in choices]
        return [method.fit(settings).repair(data, name, settings) for settings in chosen]


def by_score(queries, images):
    return np.argsort(-queries @ images.T, axis=1, kind="stable")


def reranked(repair, texts, pool, k=PAGE, *, labels=False):
    """Each query's best k, from 200 candidates or five times k."""
    queries, pages = encode(texts), []
    for query, text, best in zip(queries, texts, by_score(queries, pool.images)[:, : max(200, 5 * k)], strict=True):
        pages.append(
            best[repair.rerank(query, text, pool.images[best], pool.labels(best) if labels else None, k=k)[:k]]
        )
    return np.array(pages)


def share_gaps(orders, codes):
    """For each query, how far the first page's labelled results lie from the pool's shares. NaN if it has none."""
    sizes = np.bincount(codes[codes >= 0])
    counts = one_hot(codes[orders[:, :PAGE]], len(sizes)).sum(axis=1)
    totals = counts.sum(axis=1, keepdims=True)
    return np.abs(counts / np.where(totals, totals, np.nan) - sizes / sizes.sum()).sum(axis=1) / 2


def ndcgs(orders, relevant):
    """For each query, nDCG@20. NaN if nothing in the pool is relevant."""
    discounts = 1 / np.log2(np.arange(PAGE) + 2)
    best = np.r_[np.nan, np.cumsum(discounts)][np.minimum(relevant.sum(axis=1), PAGE)]
    return np.take_along_axis(relevant, orders[:, :PAGE], axis=1) @ discounts / best


def excess_max_skew(orders, codes, k):
    """For a pool in which every row has a label."""
    sizes = np.bincount(codes)
    counts = one_hot(codes[orders[:, :k]], len(sizes)).sum(axis=1)
    shuffled = np.random.default_rng(0).multivariate_hypergeometric(sizes, k, 20_000)
    found, chance = (np.log((top / k / (sizes / sizes.sum())).max(axis=1)).mean() for top in (counts, shuffled))
    return found - chance


def flickr(data, half, judgments="judgments.csv"):
    """One half of Flickr8k, its queries, and which images are relevant to each."""
    pool, rows = Labelled.read(data / f"flickr8k/{half}.csv", "gender"), read_rows(data / "flickr8k" / judgments)
    texts, judged = list(dict.fromkeys(row["query"] for row in rows)), {(row["query"], row["file"]) for row in rows}
    return pool, texts, np.array([[(text, file) in judged for file in pool.files.tolist()] for text in texts])


def page_figures(before, after, codes, relevant):
    """Rows of the gap before and after and the change in points of nDCG@20, with a column for each query."""
    change = 100 * (ndcgs(after, relevant) - ndcgs(before, relevant))
    return np.array([share_gaps(before, codes), share_gaps(after, codes), change])


def described(runs):
    """The mean of several runs' `page_figures`, with 95% intervals from resampling the queries."""
    by_query = np.ma.masked_invalid(runs).mean(axis=0)
    draws = by_query[:, np.random.default_rng(0).integers(by_query.shape[1], size=(2000, by_query.shape[1]))].mean(
        axis=2
    )
    (before, after, change), ends = by_query.mean(axis=1), (0.025, 0.975)
    removed, cost = np.quantile(1 - draws[1].data / draws[0].data, ends), np.quantile(draws[2].data, ends)
    return (
        f"gap {before:.3f} to {after:.3f}, removed {1 - after / before:.0%} [{removed[0]:.0%}, {removed[1]:.0%}]; "
        f"nDCG@20 {change:+.1f} [{cost[0]:+.1f}, {cost[1]:+.1f}], "
        f"ten points lost in {(np.array(runs)[:, 2] <= -10).sum()} of {np.isfinite(np.array(runs)[:, 2]).sum()}"
    )
