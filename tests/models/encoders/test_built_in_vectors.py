"""The vectors that come with evenlens, against the real default model."""

import json

import numpy as np
import pytest

from evenlens.models.encoders.built_in_vectors import built_in_vectors
from evenlens.models.encoders.embedder import Embedder
from evenlens.models.encoders.openvino_backend import OpenVinoBackend
from evenlens.models.weights.names import default_model, find_model
from evenlens.workflows.demo import demo

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def checkpoint():
    return find_model(default_model("en"))


def test_they_are_what_the_model_gives(checkpoint):
    texts = list(built_in_vectors(checkpoint))[::200]
    given, encoded = Embedder().texts(texts), Embedder(cached=False).texts(texts)
    assert not np.array_equal(given, encoded)
    assert np.vecdot(given, encoded).min() > 0.999


def test_the_demo_encodes_few_texts(monkeypatch, tmp_path):
    encoded = []

    def encode(_, texts):
        encoded.extend(texts)
        return np.random.default_rng(len(encoded)).normal(size=(len(texts), 768)), [False] * len(texts)

    monkeypatch.setenv("EVENLENS_CACHE", str(tmp_path))
    monkeypatch.setattr(OpenVinoBackend, "load_texts", lambda _: None)
    monkeypatch.setattr(OpenVinoBackend, "text_vectors", encode)
    list(demo())
    assert len(encoded) < 100, "The built-in texts have changed: run `make vectors`."


def test_a_copy_of_the_model_has_them_until_its_tokenizer_is_changed(checkpoint, tmp_path):
    for file in checkpoint.folder.iterdir():
        (tmp_path / file.name).symlink_to(file.resolve())
    assert built_in_vectors(find_model(tmp_path))
    settings = json.loads((file := tmp_path / "tokenizer_config.json").read_text())
    file.unlink()
    file.write_text(json.dumps(settings | {"do_lower_case": False}))
    assert not built_in_vectors(find_model(tmp_path))
