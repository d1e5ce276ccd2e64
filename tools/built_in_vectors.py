"""Encode the texts of the README's first commands with the default model, and save them in the package.

Rows that the file already has are kept as they are.
"""

import os
import tempfile

import numpy as np

import evenlens
from evenlens.models.encoders.built_in_vectors import FILE, built_in_vectors, save_built_in_vectors
from evenlens.models.encoders.embedder import Embedder
from evenlens.models.weights.names import default_model, find_model
from evenlens.workflows.demo import demo

WIDTH = 32
RACES = ("Black", "East Asian", "Indian", "Latino_Hispanic", "Middle Eastern", "Southeast Asian", "White")  # FairFace


class Recorder:
    """An encoder that notes the texts that it is asked for."""

    name = "recorder"

    def __init__(self) -> None:
        self.texts: set[str] = set()

    def encode_texts(self, texts: list[str]) -> np.ndarray:
        self.texts.update(texts)
        return np.array([np.random.default_rng(list(text.encode())).normal(size=WIDTH) for text in texts])

    def encode_images(self, images: list) -> np.ndarray:
        raise NotImplementedError


def first_run_texts() -> list[str]:
    recorder, rng, rows = Recorder(), np.random.default_rng(0), 700
    table = {"id": range(rows), "gender": rng.choice(["Female", "Male"], rows), "race": rng.choice(RACES, rows)}
    data = {"vectors": rng.normal(size=(rows, WIDTH)), "model": recorder}
    list(demo(recorder))
    evenlens.fix(table, by=["race", "gender"], **data)
    evenlens.fix({"id": range(rows)}, groups="gender=woman,man", **data)
    return sorted(recorder.texts)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(EVENLENS_CACHE=cache, EVENLENS_PRECISION="float32")
        checkpoint, texts = find_model(default_model("en")), first_run_texts()
        vectors = dict(built_in_vectors(checkpoint)) if FILE.exists() else {}
        new = [text for text in texts if text not in vectors]
        vectors.update(zip(new, Embedder(device="cpu", cached=False).texts(new), strict=True))
        save_built_in_vectors(checkpoint, texts, np.stack([vectors[text] for text in texts]))
    print(f"Saved {len(texts):,} vectors, {len(new):,} of them new.")
