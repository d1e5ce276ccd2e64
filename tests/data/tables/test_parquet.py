import json

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

from evenlens.data.collections.collection import load_collection
from evenlens.data.tables.read import read_table
from evenlens.data.tasks.tasks import load_task
from evenlens.data.vectors.read import open_vectors
from evenlens.errors import InputError

FILES = [f"{row}.jpg" for row in range(4)]
VECTORS = np.eye(4, dtype=np.float32)


def hugging_face(path, columns, **features):
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    parquet.write_table(pa.table(columns, metadata=metadata), path, row_group_size=3)
    return path


def names(*classes):
    return {"names": classes, "_type": "ClassLabel"}


def test_class_numbers_get_their_names(tmp_path):
    columns = {"g": [1, 0, -1, None], "tags": [[0, 1], [], [1], [0]]}
    tags = {"feature": names("cat", "dog"), "_type": "List"}
    path = hugging_face(tmp_path / "t.parquet", columns, g=names("woman", "man"), tags=tags)
    for table in (read_table(path), read_table(parquet.read_table(path))):
        assert table.strings("g") == ["man", "woman", "", ""]
        assert table.raw("tags").to_pylist() == [["cat", "dog"], [], ["dog"], ["cat"]]


@pytest.mark.parametrize(("given", "first"), [(None, "zebra"), (["zebra-pt", "formiga"], "zebra-pt")])
def test_a_tasks_names_follow_its_class_numbers(tmp_path, given, first):
    path = hugging_face(tmp_path / "t.parquet", {"label": [0, 1, 0, 1]}, label=names("zebra", "ant"))
    task = load_task(path, vectors=VECTORS, names=given)
    assert task.classes[task.truth[0]] == first


@pytest.mark.parametrize("paths", [FILES, [None] * 4, ["1.jpg"] * 4, "bare"], ids=str)
def test_images_stored_in_the_table(tmp_path, paths):
    content = [b"\xff" + name.encode() for name in FILES]
    cells = content if paths == "bare" else [{"bytes": b, "path": p} for b, p in zip(content, paths, strict=True)]
    path = hugging_face(tmp_path / "t.parquet", {"image": cells, "gender": [0, 0, 1, 1]}, gender=names("w", "m"))
    for data in (path, tmp_path):
        collection = load_collection(data)
        assert [image.read() for image in collection.images] == content
        assert len({image.name for image in collection.images}) == 4
        assert (collection.attributes[0].groups, collection.attributes[0].codes.tolist()) == (("m", "w"), [1, 1, 0, 0])


def test_hive_folders_give_their_columns(tmp_path):
    race = ["East Asian", "a/b", "East Asian", None]
    table = pa.table({"file": FILES, "race": race, "year": [1, 2, 3, 4], "vector": VECTORS.tolist()})
    parquet.write_to_dataset(table, tmp_path, partition_cols=["race", "year"])
    rows = {}
    for _, block, columns in open_vectors(tmp_path).chunks_with_columns():
        rows |= dict(zip(block.argmax(axis=1), columns["race"].to_pylist(), strict=True))
    assert rows == dict(enumerate(race))
    table = read_table(tmp_path)
    assert dict(zip(table.strings("file"), table.raw("race").to_pylist(), strict=True)) == dict(
        zip(FILES, race, strict=True)
    )
    with pytest.raises(InputError, match="no order that you chose"):
        load_collection(tmp_path, labels=["a", "a", "b", "b"])


@pytest.mark.parametrize(
    "column",
    [
        pa.FixedShapeTensorArray.from_numpy_ndarray(VECTORS),
        pa.FixedShapeTensorArray.from_numpy_ndarray(VECTORS.reshape(4, 1, 4)),
        pa.array(VECTORS[:, None].tolist()),
    ],
    ids=["tensor", "batch axis", "nested lists"],
)
def test_tensor_columns(tmp_path, column):
    table = pa.table({"file": FILES, "embedding": column})
    parquet.write_table(table, tmp_path / "t.parquet")
    for data in (table, tmp_path / "t.parquet"):
        np.testing.assert_array_equal(load_collection(data, need_groups=False).vectors.take(range(4)), VECTORS)


def test_a_hugging_face_repository_has_its_files_in_data(tmp_path):
    (tmp_path / "data").mkdir()
    hugging_face(tmp_path / "data/train-00000-of-00001.parquet", {"image": [{"bytes": b"\xff", "path": "a.jpg"}]})
    assert load_collection(tmp_path, need_groups=False).images[0].read() == b"\xff"


def test_nested_class_numbers_get_their_names(tmp_path):
    columns = {"who": [{"g": 1}, {"g": -1}], "faces": [{"g": [0, -1]}, {"g": []}], "people": [[{"g": 1}], []]}
    inner = {"g": names("woman", "man")}
    features = {"who": inner, "faces": {"feature": inner, "_type": "Sequence"}, "people": [inner]}
    table = read_table(hugging_face(tmp_path / "t.parquet", columns, **features))
    for form in (table, table.flattened()):
        assert form.strings("who.g") == ["man", ""]
        assert form.raw("faces.g").to_pylist() == [["woman", None], []]
        assert form.raw("people.g").to_pylist() == [["man"], []]
