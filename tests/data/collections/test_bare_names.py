"""Labels that name files without their folders, beside vectors and beside a folder of images."""

import numpy as np
import pytest
from PIL import Image

from evenlens.data.collections.collection import load_collection
from evenlens.errors import InputError


def named(numbers, folder=""):
    return [f"{folder}{number}.png" for number in numbers]


@pytest.fixture(params=["vectors", "images"])
def labelled(request, tmp_path):
    """The files that get one of these labels."""

    def run(names, files):
        labels = {"file": names, "gender": ["mf"[row % 2] for row in range(len(names))]}
        if request.param == "vectors":
            pool = load_collection({"file": files, "vector": np.eye(len(files)).tolist()}, labels=labels, by="gender")
            return {file for file, code in zip(files, pool.attributes[0].codes, strict=True) if code >= 0}
        for file in files:
            (tmp_path / file).parent.mkdir(exist_ok=True)
            Image.new("RGB", (1, 1)).save(tmp_path / file)
        images = load_collection(labels, images=tmp_path, by="gender").images
        return {str(image.path).removeprefix(f"{tmp_path}/") for image in images if image.path}

    return run


@pytest.mark.parametrize(
    ("names", "files"),
    [
        (named(range(6)), named(range(2, 6), "x/") + named([0, 1], "y/")),
        (named(range(30)), named(range(3, 30), "x/") + named([0, 1, 2, 40], "y/")),
        (
            named(range(22)),
            named(range(2, 12), "x/") + named(range(12, 22), "z/") + named([0, 1, *range(40, 50)], "y/"),
        ),
    ],
)
def test_names_that_may_be_of_deleted_photos_are_refused(labelled, names, files):
    with pytest.raises(InputError, match=r"without their folders.*names of deleted ones: .*y/0\.png"):
        labelled(names, files)


@pytest.mark.parametrize(
    ("names", "files"),
    [
        (named(range(40)), named(range(30), "x/") + named(range(30, 40), "y/")),
        (named(range(6)) + named(range(6, 12), "x/"), named(range(3, 12), "x/") + named(range(3), "y/")),
        (named(range(30)) + named([30], "x/"), named(range(15), "y/") + named(range(15, 31), "x/")),
    ],
)
def test_bare_names_find_their_folders_also_beside_paths(labelled, names, files):
    assert labelled(names, files) == set(files)


@pytest.mark.parametrize("top", [[], ["top.png"]])
def test_beside_paths_a_deleted_photo_at_the_top_labels_no_namesake(labelled, top):
    gone, kept = range(6 if top else 2), top + named(range(6, 12), "x/")
    assert labelled(named(gone) + kept, named(gone, "y/") + kept) == set(kept)
