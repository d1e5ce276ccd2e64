"""Repairs fitted on few labels or none. Usage: python benchmarks/quality/few_labels.py DATA [faces|scenes|threshold]...

DATA is as CONTRIBUTING.md describes. Figures are judged on the true labels of other images.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from labelled import PAGE, Labelled, by_score, described, encode, excess_max_skew, flickr, page_figures, reranked

from evenlens.data.texts.queries import load_query_log

DRAWS = 5


def _of_each_race(train, size, seed):
    """So many rows of each race, half of them women."""
    rng, cells = np.random.default_rng(seed), 2 * train.codes["race"] + train.codes["gender"]
    counts = {cell: (size + (cell + cell // 2) % 2) // 2 for cell in np.unique(cells)}
    return np.concatenate([rng.permutation(np.flatnonzero(cells == cell))[:count] for cell, count in counts.items()])


def _fairface(data):
    return (Labelled.read(data / f"fairface/{part}.csv", "race", "gender") for part in ("train", "val"))


def faces(data):
    (train, val), cifar = _fairface(data), Labelled.read(data / "cifar100/test.csv", "class")
    texts, classes = (
        load_query_log().texts,
        [f"a photo of a {name.replace('_', ' ')}." for name in cifar.groups["class"]],
    )
    before, tenth = by_score(encode(texts), val.images), len(val.images) // 10

    def removed(after, name, k):
        return 100 - 100 * excess_max_skew(after, val.codes[name], k) / excess_max_skew(before, val.codes[name], k)

    def top1(vectors):
        return 100 * np.mean((cifar.images @ vectors.T).argmax(axis=1) == cifar.codes["class"])

    def figures(fitting, *, rerank):
        repair = fitting.fit("balance")
        after = by_score(repair.texts(encode(texts), texts), val.images)
        found = {name: removed(after, name, tenth) for name in val.codes}
        found["CIFAR-100 change"] = top1(repair.texts(encode(classes), classes)) - top1(encode(classes))
        if rerank:
            after = reranked(fitting.fit("rerank"), texts, val)
            found |= {f"rerank's {name} at 20": removed(after, name, PAGE) for name in val.codes}
        return found

    for size in (0, 25, 100):
        draws = [_of_each_race(train, size, seed) for seed in range(DRAWS if size else 1)]
        ways = {"with the unlabelled": [figures(train.keeping_labels(rows), rerank=True) for rows in draws]}
        if size:
            ways["alone"] = [figures(train.take(rows), rerank=False) for rows in draws]
        for way, runs in ways.items():
            columns = {name: [run[name] for run in runs] for name in runs[0]}
            print(
                f"  {size} {way}:",
                *(f"{n} {np.mean(v):.2f} ({min(v):.1f} to {max(v):.1f});" for n, v in columns.items()),
            )


def scenes(data):
    """A label is asked for on so many random pictures, and about half of them get one."""
    fitting, (pool, texts, relevant) = flickr(data, "fit")[0], flickr(data, "judge")
    before = by_score(encode(texts), pool.images)
    for size in (0, 100, 400):
        runs = {"balance": [], "rerank": []}
        for seed in range(DRAWS if size else 1):
            few = fitting.keeping_labels(np.random.default_rng(seed).permutation(len(fitting.images))[:size])
            balanced = by_score(few.fit("balance").texts(encode(texts), texts), pool.images)
            for name, after in (("balance", balanced), ("rerank", reranked(few.fit("rerank"), texts, pool))):
                runs[name].append(page_figures(before, after, pool.codes["gender"], relevant))
        for name, figures in runs.items():
            print(f"  {size} pictures, {name}: {described(figures)}")


def threshold(data):
    """The results above the one score that a hundredth of all passed before the repair, as a share of those."""
    judged, texts, _ = flickr(data, "judge")
    sets = {"faces": (*_fairface(data), load_query_log().texts), "scenes": (flickr(data, "fit")[0], judged, texts)}
    for name, (fitting, pool, searches) in sets.items():
        repair, queries = fitting.fit("balance"), encode(searches)
        bare, bar = (
            replace(repair, text_transform=replace(repair.text_transform, lift=None)),
            np.quantile(queries @ pool.images.T, 0.99),
        )
        kept, lost = (100 * np.mean(one.texts(queries, searches) @ pool.images.T > bar) for one in (repair, bare))
        print(f"  {name}: {kept:.0%}, and {lost:.0%} where the level is not kept")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (faces, scenes, threshold)}
    for name in sys.argv[2:] or parts:
        print(name)
        parts[name](Path(sys.argv[1]))
