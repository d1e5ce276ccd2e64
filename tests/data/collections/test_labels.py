import numpy as np
import pandas as pd
import pytest

from evenlens.data.collections.collection import load_collection


def load(labels, **options):
    collection = load_collection({"g": labels}, vectors=np.ones((len(labels), 2)), by="g", **options)
    (attribute,) = collection.attributes
    return dict(
        zip((None, *attribute.groups), np.bincount(attribute.codes + 1).tolist(), strict=True)
    ), collection.notes[1:]  # the first says that the rows were paired


def test_the_labelling_pages_answers_form_no_group():
    sizes, notes = load(["a", "a", "b", "b", "nobody", "Several", "several", "can’t tell"])
    assert sizes == {None: 4, "a": 2, "b": 2}
    assert "1 \"can't tell\", 1 'nobody', 2 'several'" in notes[0]


def test_none_may_be_a_group():
    labels = ["Hindu", "Muslim", "None"] * 2
    sizes, notes = load(labels)
    assert sizes["None"] == 2
    assert "--ignore 'None'" in notes[0]
    assert load(labels, ignore=["none"]) == ({None: 2, "Hindu": 2, "Muslim": 2}, ())


@pytest.mark.parametrize(
    ("labels", "sizes"),
    [
        (["0", "0.0", "0.0", "1", "1,0", "1.00"], {None: 0, "0": 3, "1": 3}),
        (["man", "Man.", "man", "f", "f"], {None: 0, "f": 2, "man": 3}),
        (["1.000", "1.000", "1", "1"], {None: 0, "1": 2, "1.000": 2}),
        (np.array(["Nan", "Nan", "b", "b", np.nan]), {None: 1, "Nan": 2, "b": 2}),
        (np.array([b"a", b"a", b"b", b"b"]), {None: 0, "a": 2, "b": 2}),
        (pd.cut(pd.Series([20, 30, 50, 60]), [19, 49, 79]), {None: 0, "(19, 49]": 2, "(49, 79]": 2}),
        (pd.cut(pd.Series([1, 1, 2, 2, 9]), [0.5, 1.5, 2.5]), {None: 1, "(0.5, 1.5]": 2, "(1.5, 2.5]": 2}),
    ],
)
def test_labels_as_programs_write_them(labels, sizes):
    assert load(labels)[0] == sizes


def test_photos_and_tables_load_without_labels(tmp_path):
    for name in ("a.jpg", "b.jpg"):
        (tmp_path / name).write_text(name)
    (tmp_path / "t.csv").write_text("file\na.jpg\nb.jpg\n")
    for data in (tmp_path, tmp_path / "t.csv"):
        collection = load_collection(data, need_groups=False)
        assert (collection.ids.to_pylist(), collection.attributes) == (["a.jpg", "b.jpg"], ())
        assert collection.images[1].read() == b"b.jpg"
