"""Folders and archives that spread a data set out: shards, splits, WebDataset and Hugging Face's repositories."""

import io
import json
import tarfile

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

from evenlens.data.collections.collection import load_collection
from evenlens.data.tasks.tasks import load_task
from evenlens.errors import InputError

GENDER = list("fmmffm")
KEYS = [f"0000{row // 3}000{row % 3}" for row in range(6)]


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)


def pack(path, files):
    with tarfile.open(path, "w") as archive:
        for name, content in reversed(files.items()):
            (member := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(member, io.BytesIO(content.encode()))


def groups(collection):
    (attribute,) = collection.attributes
    return [attribute.groups[code] for code in attribute.codes]


def photos(folder, names):
    write(folder, {f"{name}/{number}.jpg": "" for name in names for number in (1, 2)})
    return folder


@pytest.mark.parametrize(
    "names",
    [
        "00000 00001",
        "00 01",
        "part-1 part-2",
        "train test",
        "2023 2024",
        "3f/a0 b2/7c",
        "val_001 val_002",
        "100APPLE 101APPLE",
    ],
)
def test_shard_folders_are_no_groups(tmp_path, names):
    with pytest.raises(InputError, match=r"has no labels.*are no groups"):
        load_collection(photos(tmp_path, names.split()), by="gender")


@pytest.mark.parametrize(
    ("names", "by", "expected"),
    [
        ("train/f train/m val/f", "gender", "f m"),
        ("f/00000 f/00001 m/00000", "gender", "f m"),
        ("0 1", "gender", "0 1"),
        ("020 030", "age", "020 030"),
        ("Age/020 Age/030", (), "020 030"),
    ],
)
def test_groups_among_shards(tmp_path, names, by, expected):
    assert load_collection(photos(tmp_path, names.split()), by=by).attributes[0].groups == tuple(expected.split())


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("beside", ["parquet", "json"])
def test_img2datasets_shards_have_their_labels_beside_them(tmp_path, packed, beside):
    for shard in ("00000", "00001"):
        rows = [{"key": key, "gender": g} for key, g in zip(KEYS, GENDER, strict=True) if key.startswith(shard)]
        files = {f"{row['key']}.jpg": row["key"] for row in rows}
        if beside == "json":
            files |= {f"{row['key']}.json": json.dumps({"meta": row}) for row in rows}
        else:  # in the order in which the downloads ended, with one that failed
            rows = [{"key": f"{shard}0009", "gender": "x"}, *rows[::-1]]
            parquet.write_table(pa.Table.from_pylist(rows), tmp_path / f"{shard}.parquet")
        if not packed:
            write(tmp_path / shard, files)
            continue
        pack(tmp_path / f"{shard}.tar", files)
    listing = {"key": KEYS, "gender": GENDER}
    for collection in (
        load_collection(tmp_path, by="gender"),
        load_collection(tmp_path),
        load_collection(tmp_path, labels=listing),
        load_collection(listing, images=tmp_path),
    ):
        assert (groups(collection), [image.read().decode() for image in collection.images]) == (GENDER, KEYS)
    one = load_collection(tmp_path / f"00001{'.tar' * packed}", by="gender", need_groups=False)
    assert groups(one) == GENDER[3:]


@pytest.fixture(params=["data/{}-00000-of-00001.parquet", "default/{}/0000.parquet"])
def repository(tmp_path, request):
    """The test split hides its classes, as many do."""
    write(tmp_path, {"README.md": "", "assets/logo.png": ""})
    features = {"label": {"_type": "ClassLabel", "names": ["dog", "cat"]}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    for split, labels in (("train", [0, 1] * 4), ("validation", [1, 1, 1, 0, 0, 0]), ("test", [-1] * 4)):
        images = [{"bytes": split.encode(), "path": f"{row}.jpg"} for row in range(len(labels))]
        table = pa.table({"image": images, "label": labels, "gender": ["f", "m"] * (len(labels) // 2)})
        (path := tmp_path / request.param.format(split)).parent.mkdir(parents=True, exist_ok=True)
        parquet.write_table(table.replace_schema_metadata(metadata), path)
    return tmp_path


def test_splits_are_not_merged_unless_that_is_asked_for(repository):
    collection = load_collection(repository, by="gender")
    assert [image.read() for image in collection.images] == [b"test"] * 4
    assert "'test' was read. Add ?split=" in collection.notes[0]
    assert [load_collection(f"{repository}?split={name}", by="gender").rows for name in ("train", "all")] == [8, 18]
    with pytest.raises(InputError, match="no split 'dev'"):
        load_collection(f"{repository}?split=dev")


def test_a_repository_is_a_task(repository):
    task = load_task(repository)
    assert [task.classes[index] for index in task.truth] == ["cat"] * 3 + ["dog"] * 3
    assert {image.read() for image in task.pool.images} == {b"validation"}
    assert load_task(repository, split="train").pool.rows == 8


def test_the_splits_of_tars(tmp_path):
    for split in ("train", "test"):
        samples = [{f"{n}.jpg": split, f"{n}.cls": str(n % 2), f"{n}.gender.txt": GENDER[n]} for n in range(4)]
        pack(tmp_path / f"{split}-0000.tar", {name: text for sample in samples for name, text in sample.items()})
    for pool in (load_collection(tmp_path), load_task(tmp_path, names=["dog", "cat"]).pool):
        assert [image.read() for image in pool.images] == [b"test"] * 4
        assert "'test' was read" in pool.notes[0]
    assert groups(load_collection(f"{tmp_path}?split=all")) == GENDER[:4] * 2


def test_a_folder_with_no_images_says_what_it_has(tmp_path):
    (tmp_path / "chroma.sqlite3").write_bytes(b"SQLite format 3\0")
    with pytest.raises(InputError, match=r"no images, and chroma\.sqlite3 is an SQLite database"):
        load_collection(tmp_path)


def test_the_splits_of_vectors(tmp_path):
    for split, rows in (("train", 6), ("test", 4)):
        table = pa.table({"gender": GENDER[:rows], "clip": [{"embedding": row} for row in np.eye(rows, 6)]})
        parquet.write_table(table, tmp_path / f"{split}-00000-of-00001.parquet")
    collection = load_collection(tmp_path)
    assert (groups(collection), collection.vectors.take(range(4)).tolist()) == (GENDER[:4], np.eye(4, 6).tolist())
