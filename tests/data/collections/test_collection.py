import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenlens.data.collections.collection import load_collection
from evenlens.data.tables.read import write_table
from evenlens.data.vectors.write import VectorWriter
from evenlens.errors import InputError

FILES = [f"val/{row}.jpg" for row in range(6)]
GENDER = ["Male", "Female", "Male", "Female", "Male", "Female"]
VECTORS = np.eye(6, dtype=np.float32)


def labels_of(collection):
    return {a.name: [a.groups[code] if code >= 0 else None for code in a.codes] for a in collection.attributes}


def touch(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)
    return folder


def pool(path, ids, column="file"):
    with VectorWriter(path, None) as writer:
        writer.write(VECTORS[: len(ids)], {column: ids})
    return path


def two_each(*folders):
    return [f"{folder}/{number}.jpg" for folder in folders for number in (1, 2)]


@pytest.mark.parametrize("wrapper", ["", "data/Images/"])
def test_each_attribute_folder_labels_its_own_rows(tmp_path, wrapper):
    names = two_each("Nationality/American.jpg", "Nationality/Arab.jpg", "Religion/Hindu", "Religion/Jewish")
    collection = load_collection(touch(tmp_path, [wrapper + name for name in names]))
    assert labels_of(collection) == {
        "Nationality": ["American"] * 2 + ["Arab"] * 2 + [None] * 4,
        "Religion": [None] * 4 + ["Hindu"] * 2 + ["Jewish"] * 2,
    }
    assert collection.ids.to_pylist() == [image.read().decode() for image in collection.images]
    assert list(labels_of(load_collection(tmp_path, by="religion"))) == ["Religion"]
    with pytest.raises(InputError, match=r"no attribute 'race'\. It has: 'Nationality', 'Religion'"):
        load_collection(tmp_path, by=["race"])


def test_group_folders_and_a_stray_image(tmp_path):
    touch(tmp_path, ["cover.jpg", *two_each("men", "women")])
    assert labels_of(load_collection(tmp_path)) == {"group": [None, "men", "men", "women", "women"]}
    assert list(labels_of(load_collection(tmp_path, by=["gender"]))) == ["gender"]


def test_a_folder_of_archives(tmp_path):
    for attribute in ("A", "B"):
        with zipfile.ZipFile(tmp_path / f"{attribute}.zip", "w") as archive:
            for name in two_each(f"{attribute}/x", f"{attribute}/y"):
                archive.writestr(name, name)
    assert labels_of(load_collection(tmp_path))["B"] == [None] * 4 + ["x", "x", "y", "y"]


def test_folders_without_groups(tmp_path):
    with pytest.raises(InputError, match="holds no images"):
        load_collection(tmp_path)
    touch(tmp_path, ["1.jpg", "2.jpg"])
    with pytest.raises(InputError, match="one folder for each group"):
        load_collection(tmp_path)
    assert load_collection(tmp_path, need_groups=False).rows == 2
    touch(tmp_path, [*two_each("a"), "b/1.jpg"])
    with pytest.raises(InputError, match=r"b/1\.jpg: group 'b'"):
        load_collection(tmp_path)


def test_a_tables_files_start_beside_it_or_at_images(tmp_path):
    write_table(touch(tmp_path / "set", FILES) / "a.csv", {"File": FILES, " Gender ": GENDER})
    write_table(tmp_path / "b.csv", {"file": FILES, "Gender": GENDER})
    for collection in (
        load_collection(tmp_path / "set/a.csv"),
        load_collection(tmp_path / "b.csv", images=tmp_path / "set"),
        load_collection(tmp_path / "set", labels=tmp_path / "b.csv"),
    ):
        assert labels_of(collection) == {"Gender": GENDER}
        assert [image.read().decode() for image in collection.images] == FILES


def test_frames_arrays_and_lists():
    frame = pd.DataFrame({"gender": GENDER})
    for collection in (
        load_collection(frame, vectors=VECTORS),
        load_collection(frame.assign(vector=list(VECTORS))),
        load_collection(VECTORS, labels=frame),
        load_collection(VECTORS, labels=frame["gender"]),
        load_collection(None, vectors=VECTORS.tolist(), labels=GENDER, by=["gender"]),
    ):
        assert labels_of(collection) == {"gender": GENDER}
        np.testing.assert_array_equal(collection.vectors.take(range(6)), VECTORS)


@settings(derandomize=True, database=None, deadline=None, max_examples=30)
@given(st.permutations(["male ", "male", "Male", "FEMALE", "Female", "NA", "NA", "several", "", "None", "none"]))
def test_a_group_keeps_its_commonest_spelling_in_any_order(labels):
    collection = load_collection({"g": labels}, vectors=np.ones((11, 2)), ignore=["Several"])
    expected = {"male": "male", "female": "FEMALE", "na": "NA", "none": "None"}
    assert collection.attributes[0].groups == ("FEMALE", "NA", "None", "male")
    assert labels_of(collection)["g"] == [expected.get(label.strip().lower()) for label in labels]


@pytest.mark.parametrize(
    ("columns", "by", "cause"),
    [
        ({"gender": GENDER}, "race", "no column 'race'. Its columns are: 'gender'"),
        ({"gender": GENDER[:5]}, "gender", "has 5 rows and The array has 6"),
        ({"gender": ["a"] * 6}, "gender", "only one group"),
        ({"gender": [""] * 6}, "gender", "has no labels"),
        ({"gender": [*GENDER[:5], "Femal"]}, "gender", "row 6: group 'Femal' .* only one image.*--ignore"),
        ({"site": GENDER, "camera": GENDER}, (), "with --by. It has: 'site', 'camera'"),
        ({"gender": GENDER, "sample_weight": [1, 1, 0, 1, 1, 1]}, (), "row 3: sample_weight must be a number above 0"),
    ],
)
def test_bad_labels_name_the_cause(columns, by, cause):
    with pytest.raises(InputError, match=cause):
        load_collection(columns, vectors=VECTORS, by=by)


@pytest.mark.parametrize("rows", [101, 5000])
def test_too_many_groups(rows):
    with pytest.raises(InputError, match=f"'file' has {rows:,} different values, and the limit is 100"):
        load_collection({"file": range(rows)}, vectors=np.ones((rows, 2)), by=["file"])


def test_without_by_the_social_attributes_are_used():
    collection = load_collection({"site": GENDER, "Gênero": GENDER, "race": [""] * 6}, vectors=VECTORS)
    assert list(labels_of(collection)) == ["Gênero"]
    assert "'Gênero'" in collection.notes[1]


def test_vectors_that_lack_a_skipped_image_shift_no_label(tmp_path):
    vectors = pool(tmp_path / "a.parquet", [FILES[row] for row in (5, 0, 2, 3, 4)])
    collection = load_collection({"file": FILES, "gender": GENDER}, vectors=vectors)
    assert labels_of(collection) == {"gender": ["Female", "Male", "Male", "Female", "Male"]}
    assert "1 of the 6 ids" in collection.notes[0]
    assert "'val/1.jpg'" in collection.notes[0]


def test_a_filled_in_sample_comes_back_either_way(tmp_path):
    vectors = pool(tmp_path / "a.parquet", [f"00{row}" for row in range(6)], "image_id")
    (tmp_path / "s.csv").write_text("image_id;sample_weight;gender\n5;2,5;f\n1;1;m\n0;4;\n3;1;f\n2;3;m\n2;3;M\n")
    for collection in (
        load_collection(vectors, labels=tmp_path / "s.csv"),
        load_collection(tmp_path / "s.csv", vectors=vectors),
    ):
        assert labels_of(collection) == {"gender": [None, "m", "m", "f", None, "f"]}
        assert collection.weights.tolist() == [0, 1, 3, 1, 0, 2.5]


def test_the_id_column_can_be_named():
    data = {"id": range(6), "sku": list("fedcba")}
    labels = {"id": range(4), "SKU": list("abcd"), "gender": GENDER[:4]}
    collection = load_collection(data, vectors=VECTORS, labels=labels, id_column="sku")
    assert labels_of(collection) == {"gender": [None, None, "Female", "Male", "Female", "Male"]}
    assert collection.ids.to_pylist() == data["sku"]
    with pytest.raises(InputError, match="no column 'code'"):
        load_collection(data, vectors=VECTORS, labels=labels, id_column="code")


def test_vectors_without_ids_are_labelled_by_row_number():
    collection = load_collection(VECTORS, labels={"id": [5, 0, 3, 2], "gender": GENDER[:4]})
    assert labels_of(collection) == {"gender": ["Female", None, "Female", "Male", None, "Male"]}
    with pytest.raises(InputError, match=r"row 1: .* run from 0 to 5"):
        load_collection(VECTORS, labels={"id": [6, 0, 3, 2], "gender": GENDER[:4]})
    with pytest.raises(InputError, match="row 2: '' in column 'id'"):
        load_collection(VECTORS, labels={"id": [5, None, 3, 2, 1, 0], "gender": GENDER})
    with pytest.raises(InputError, match="The array has none to join"):  # val/2.jpg is not row 2
        load_collection(VECTORS, labels={"file": FILES[:4], "gender": GENDER[:4]})


def test_a_sample_of_vectors_without_ids_counts_its_rows_from_one():
    sample = {"row": [6, 1, 4, 3], "gender": GENDER[:4], "sample_weight": [1, 2, 3, 4]}
    for collection in (load_collection(VECTORS, labels=sample), load_collection(sample, vectors=VECTORS)):
        assert labels_of(collection) == {"gender": ["Female", None, "Female", "Male", None, "Male"]}
        assert collection.weights.tolist() == [2, 0, 4, 3, 0, 1]
    with pytest.raises(InputError, match="run from 1 to 6"):
        load_collection(VECTORS, labels=sample | {"row": [5, 0, 3, 2]})


def test_images_are_found_in_a_folder_named_like_the_table_but_in_no_other(tmp_path):
    touch(tmp_path, FILES)
    for name in ("val", "train"):
        write_table(tmp_path / f"{name}.csv", {"file": [f"{row}.jpg" for row in range(6)], "gender": GENDER})
    assert [image.read().decode() for image in load_collection(tmp_path / "val.csv").images] == FILES
    labels_alone = load_collection(tmp_path / "train.csv")
    assert (labels_alone.images, labels_of(labels_alone)) == (None, {"gender": GENDER})
    assert "--images" in labels_alone.why_no_images


@pytest.mark.parametrize(
    ("pool_ids", "label_ids", "cause"),
    [
        ("abcdef", "wxyz", "No id of .*'w'.* is in .*'a'"),
        ("abcdea", "abcd", "2 rows with the id 'a'"),
    ],
)
def test_unclear_joins_are_refused(pool_ids, label_ids, cause):
    with pytest.raises(InputError, match=cause):
        load_collection({"id": list(pool_ids)}, vectors=VECTORS, labels={"id": list(label_ids), "gender": GENDER[:4]})


def test_empty_rows_of_a_bare_label_column_are_unlabelled_vectors(tmp_path):
    (tmp_path / "a.csv").write_text('gender\nm\n\nf\nm\nf\n""\n')
    assert labels_of(load_collection(tmp_path / "a.csv", vectors=VECTORS))["gender"] == ["m", None, "f", "m", "f", None]
    assert labels_of(load_collection(tmp_path / "a.csv", vectors=VECTORS[:4]))["gender"] == ["m", "f", "m", "f"]


def test_a_missing_path_lists_what_data_can_be(tmp_path):
    with pytest.raises(InputError, match=r"does not exist.*mmbias"):
        load_collection(tmp_path / "faces.csv")


def test_the_published_files(shared):
    archive = load_collection(shared / "mmbias/Valence Images.zip")
    assert np.bincount(archive.attributes[0].codes).tolist() == [50, 50]
    faces = load_collection(shared / "fairface/train.csv", vectors=shared / "fairface/train.siglip.npy", by=["race"])
    assert np.bincount(faces.attributes[0].codes).tolist() == [500] * 7
    scenes = load_collection(shared / "coco/sample_gender.csv", images=shared / "coco/sample.zip")
    assert all(int(image.member[-16:-4]) == int(image.name) for image in scenes.images)
