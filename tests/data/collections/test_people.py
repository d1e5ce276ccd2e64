"""Labels with a row for each person or a column for each group, and the exports of labelling tools."""

import json

import numpy as np
import pytest

from evenlens.data.collections.collection import load_collection
from evenlens.data.tables.read import write_table
from evenlens.errors import InputError

FILES = [f"{name}.jpg" for name in "abcdef"]
POOL = {"file": FILES, "vector": np.eye(6)}
PEOPLE = dict(zip(FILES, (["f", "F"], ["m"], ["m", "f"], ["f"], ["m", "m"], []), strict=True))
RIGHT = ["f", "m", None, "f", "m", None]
ROWS = [(file, gender) for file, people in PEOPLE.items() for gender in people or [""]]


def groups(collection):
    (attribute,) = collection.attributes
    return [attribute.groups[code] if code >= 0 else None for code in attribute.codes]


def each_way(table, **options):
    files = table["filename"]
    yield load_collection(POOL, labels=table, **options)
    yield load_collection(table, vectors=POOL, **options)
    yield load_collection(table, **options)
    yield load_collection(table, vectors=np.eye(6)[list(map(FILES.index, files))], **options)


def people(rows):
    files, genders = zip(*rows, strict=True)
    return {"person_id": range(900, 900 + len(rows)), "filename": files, "gender": genders}


def test_a_picture_has_the_group_that_its_people_agree_on():
    for collection in each_way(people(ROWS), by="gender"):
        assert groups(collection) == RIGHT
        assert collection.notes[-1].endswith("form no group: 1 'several'.")
        assert collection.vectors is None or (next(collection.vectors.chunks())[1] == np.eye(6)).all()


def test_ignored_and_blank_labels_are_no_conflict():
    table = people([("a.jpg", "Unknown"), ("b.jpg", ""), *ROWS, ("d.jpg", "can't tell")])
    for collection in each_way(table, by="gender", ignore="unknown"):
        assert groups(collection) == RIGHT
    with pytest.raises(InputError, match="'m' of 'gender' has only one image"):
        load_collection(POOL, labels=people([*ROWS, ("b.jpg", "several")]))


@pytest.mark.parametrize(
    ("prefix", "by", "marks"),
    [
        ("gender_presentation_", "gender_presentation", (0, 1)),
        ("gender_presentation_", (), (0, 1)),
        ("Gender ", "gender", (False, True)),
        ("gender_", "gender", (0, 3)),
        ("", "f+m", ("-1,0", "1.00E+00")),
    ],
)
def test_one_hot_columns_are_one_attribute(prefix, by, marks):
    table = people(ROWS)
    genders = [gender.lower() or "na" for gender in table.pop("gender")]
    table |= {prefix + group: [marks[group == gender] for gender in genders] for group in ("f", "m", "na")}
    for collection in each_way(table, by=by):
        assert groups(collection) == RIGHT


def test_columns_of_amounts_are_not_one_hot():
    table = {"age_min": [20, 30] * 3, "age_max": [29, 39] * 3}
    for by, cause in (("age", "no column 'age'"), ("age_min+age_max", "must hold 0 or 1")):
        with pytest.raises(InputError, match=cause):
            load_collection(table, vectors=np.eye(6), by=by)


def test_a_spoilt_one_hot_column_is_named_and_not_dropped():
    with pytest.raises(InputError, match="every cell of 'race_c'"):
        load_collection({"race_a": [1, 0], "race_b": [0, 1], "race_c": ["0", "#REF!"]}, vectors=np.eye(2), by="race")


def test_identical_rows_count_once_and_other_vectors_of_one_file_do_not():
    table = {"file": [*FILES, "a.jpg", "b.jpg"], "g": list("fmfmfmfm"), "vector": np.eye(7)[[0, 1, 2, 3, 4, 5, 0, 6]]}
    collection = load_collection(table, by="g")
    assert collection.ids.to_pylist() == [*FILES, "b.jpg"]
    assert collection.vectors.take([6, 0]).argmax(axis=1).tolist() == [6, 0]


@pytest.mark.parametrize(
    "table", [{"id": [1, 1, 2, 2], "shot": FILES[:4]}, {"id": range(4), "shot": [*FILES[:3], "a.jpg"]}]
)
def test_rows_that_an_id_or_a_file_tells_apart_are_not_merged(table):
    assert groups(load_collection(table | {"gender": list("fmfm")})) == list("fmfm")


def test_an_id_in_two_splits_is_not_one_picture():
    with pytest.raises(InputError, match="several splits"):
        load_collection(POOL, labels={"file": FILES * 2, "split": ["a"] * 6 + ["b"] * 6, "gender": RIGHT * 2})


def upload(file):
    return f"/data/upload/3/c20ad4d7-{file}"


def task(file, genders):
    def annotation(labels, **others):
        values = [{"x": 1.5, "rectanglelabels": [label]} for label in labels]
        return {"result": [{"from_name": "gender", "value": value} for value in values], **others}

    annotations = [annotation(genders), annotation("x", was_cancelled=True)]
    return {"id": 1, "data": {"image": upload(file)}, "annotations": annotations, "predictions": [annotation("m")]}


def flat_task(file, genders, write=list):
    boxes = write([{"x": 1.5, "rectanglelabels": [gender]} for gender in genders])
    return {"annotation_id": 1, "annotator": 1, "image": upload(file), "gender": boxes}


def sample(file, field):
    return {"_id": {"$oid": "1"}, "filepath": f"data/{file}", "metadata": {"_cls": "ImageMetadata"}, **field}


def classification(label):
    return label and {"_cls": "Classification", "tags": [], "label": label}


def detections(genders):
    boxes = [{"_cls": "Detection", "label": "person", "bounding_box": [0.1] * 4, "gender": one} for one in genders]
    return {"_cls": "Detections", "detections": boxes}


EXPORTS = {
    "studio.json": ([task(*pair) for pair in PEOPLE.items()], ["gender", ()]),
    "min.json": ([flat_task(*pair) for pair in PEOPLE.items()], ["gender"]),
    "studio.csv": ([flat_task(*pair, json.dumps) for pair in PEOPLE.items()], ["gender"]),
    "labels.json": (
        {
            "classes": ["m", "f"],
            "labels": {f[0]: g and float("mf".index(g)) for f, g in zip(FILES, RIGHT, strict=True)},
        },
        ["label", ()],
    ),
    "boxes.json": (
        {"labels": {f[0]: [{"label": 0, "attributes": {"gender": g}} for g in each] for f, each in PEOPLE.items()}},
        ["gender", ()],
    ),
    "samples.json": (
        {"samples": [sample(f, {"gender": classification(g)}) for f, g in zip(FILES, RIGHT, strict=True)]},
        ["gender", "gender.label", "label", "samples.gender.label", ()],
    ),
    "detections.json": (
        {"samples": [sample(file, {"people": detections(genders)}) for file, genders in PEOPLE.items()]},
        ["gender", "people.detections.gender"],
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_exports_of_label_studio_and_fiftyone(tmp_path, name):
    content, names = EXPORTS[name]
    if name.endswith(".csv"):
        write_table(tmp_path / name, {key: [row[key] for row in content] for key in content[0]})
    else:
        (tmp_path / name).write_text(json.dumps(content))
    for by in names:
        assert groups(load_collection(POOL, labels=tmp_path / name, by=by)) == RIGHT


def test_an_exports_folder_has_its_labels_beside_its_images(tmp_path):
    (tmp_path / "data").mkdir()
    for file in FILES:
        (tmp_path / "data" / file).touch()
    (tmp_path / "labels.json").write_text(json.dumps(EXPORTS["labels.json"][0]))
    assert groups(load_collection(tmp_path)) == RIGHT
