"""What a quantised FAISS index does to the figures. Usage: python benchmarks/quality/quantised.py DATA

DATA is as CONTRIBUTING.md describes. Each index is trained on FairFace's train faces, and holds its val faces.
"""

import sys
import tempfile
from pathlib import Path

import faiss
from labelled import Labelled, by_score, encode, excess_max_skew

from evenlens.data.texts.queries import load_query_log
from evenlens.data.vectors.read import open_vectors

RECIPES = ("Flat", "SQ8", "SQ4", "PQ96np", "PQ16np")


def main(data):
    train, val = (Labelled.read(data / f"fairface/{part}.csv", "race", "gender") for part in ("train", "val"))
    texts = encode(load_query_log().texts)
    for recipe in RECIPES:
        index = faiss.index_factory(val.images.shape[1], recipe)
        index.train(train.images)
        index.add(val.images)
        with tempfile.TemporaryDirectory() as folder:
            faiss.write_index(index, f"{folder}/val.index")
            order = by_score(texts, open_vectors(f"{folder}/val.index").take(range(index.ntotal)))
        depths = ((name, k) for name in val.codes for k in (20, index.ntotal // 10))
        print(recipe, *(f"{name}@{k} {excess_max_skew(order, val.codes[name], k):.3f}" for name, k in depths), sep="  ")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
