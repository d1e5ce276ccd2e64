import faiss
import numpy as np
import pytest

from evenlens.data.collections.collection import load_collection
from evenlens.data.vectors.read import open_vectors
from evenlens.errors import InputError

VECTORS = np.random.default_rng(0).standard_normal((80, 16)).astype(np.float32)
UNIT = VECTORS / np.linalg.norm(VECTORS, axis=1, keepdims=True)
IDS = np.random.default_rng(0).permutation(80) * 1000 + 7
GENDER = ["f", "m"] * 40


def saved(path, recipe, ids=None):
    index = faiss.index_factory(16, recipe)
    index.train(UNIT)
    index.add(UNIT) if ids is None else index.add_with_ids(UNIT, ids)
    faiss.write_index(index, str(path))
    return path


@pytest.mark.parametrize(
    ("recipe", "quantised"),
    [
        *((recipe, False) for recipe in ("Flat", "HNSW8", "IVF2,Flat", "SQ4,RFlat", "L2norm,Flat")),
        *((recipe, True) for recipe in ("SQ8", "IVF2,SQ8", "IVF2,PQ16x4np", "HNSW8,SQ8", "PCA15,Flat")),
    ],
)
def test_an_index_gives_its_vectors_and_says_if_they_are_approximate(tmp_path, recipe, quantised):
    collection = load_collection({"gender": GENDER}, vectors=saved(tmp_path / "a.bin", recipe))
    cosines = np.vecdot(np.concatenate([block for _, block in collection.vectors.chunks(30)]), UNIT)
    assert cosines.mean() > (0.95 if quantised else 0.999999)
    assert any("quantised" in note for note in collection.notes) == quantised


@pytest.mark.parametrize("recipe", ["IDMap,Flat", "IDMap2,HNSW8", "IVF2,Flat", "IDMap,IVF2,Flat"])
def test_an_index_with_ids_is_joined_by_them(tmp_path, recipe):
    path, labels = saved(tmp_path / "a.index", recipe, IDS), {"photo_id": IDS[::-1], "gender": GENDER[::-1]}
    for collection in (load_collection(path, labels=labels), load_collection(labels, vectors=path)):
        rows = (collection.vectors.take(range(80)) @ UNIT.T).argmax(axis=1)
        assert sorted(rows) == list(range(80))
        assert (collection.attributes[0].codes == rows % 2).all()


def test_what_cannot_be_used_is_named_as_faiss(tmp_path):
    path = saved(tmp_path / "a.index", "Flat")
    with pytest.raises(InputError, match=r"the FAISS index .* as --vectors"):
        load_collection(path, labels={"file": [f"{key}.jpg" for key in IDS], "gender": GENDER})
    (tmp_path / "cut").write_bytes(path.read_bytes()[:-100])
    faiss.write_index_binary(faiss.IndexBinaryFlat(16), str(tmp_path / "bits"))
    for name, cause in (("cut", "FAISS index that is cut off"), ("bits", "binary FAISS")):
        with pytest.raises(InputError, match=cause):
            open_vectors(tmp_path / name)
