import io
import json
import tarfile

import numpy as np
import pandas as pd
import pytest

from evenlens.data.tasks.tasks import load_task
from evenlens.data.vectors.write import VectorWriter
from evenlens.errors import InputError

VECTORS = np.eye(4, dtype=np.float32)
PROMPTS = {
    "folders": ["sea_lion", "apple"],
    "en_classes": ["sea lion", "apple"],
    "pt_classes": ["leão-marinho", "maçã"],
    "en_templates": ["the {}."],
    "pt_templates": ["foto de {}.", "um {}."],
}


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return folder


def pictures(folder, *names):
    return save(folder, {name: name for name in names})


def named(task):
    if task.truth.ndim == 2:
        return [{task.classes[index] for index in np.flatnonzero(row)} for row in task.truth]
    return [task.classes[index] for index in task.truth]


def vector_rows(task):
    return task.pool.vectors.take(range(task.pool.rows)).argmax(axis=1).tolist()


def webdataset(root, labels, extension="cls", kind=None):
    files = {"classnames.txt": "2\n0\n1\n", "zeroshot_classification_templates.txt": "the number {c}.\n"}
    save(root, files | {"test/nshards.txt": str(len(labels))} | ({"dataset_type.txt": kind} if kind else {}))
    for number, label in enumerate(labels):
        with tarfile.open(root / f"test/{number}.tar", "w") as archive:
            for name, content in ((f"s{number}.{extension}", label), (f"s{number}.webp", b"image %d" % number)):
                member = tarfile.TarInfo(name)
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
    return root


def test_a_table_with_vectors_drops_unlabelled_rows_from_both():
    task = load_task(pd.DataFrame({"Class": ["dog", None, "Cat", "dog "]}), vectors=VECTORS)
    assert (named(task), vector_rows(task)) == (["dog", "Cat", "dog"], [0, 2, 3])
    assert (task.templates, task.metric) == (("a photo of a {}.",), "top1")
    assert "1 rows" in task.pool.notes[1]


def test_a_class_of_one_image_is_pointed_out():
    task = load_task({"class": ["cat", "cat", "dog", "dog", "dgo"]}, vectors=np.eye(5))
    assert "only one image of 'dgo'" in task.pool.notes[1]


def test_portuguese_takes_its_own_column_and_template():
    columns = {"class": ["dog", "cat"] * 2, "class_pt": ["cão", "gato"] * 2}
    task = load_task(columns, vectors=VECTORS, lang="pt")
    assert (task.classes, task.templates) == (("cão", "gato"), ("uma foto de um {}.",))
    assert load_task(columns, vectors=VECTORS, lang="pt", column="class").classes == ("cat", "dog")


@pytest.mark.parametrize(
    "cells",
    [["a|b", "b", "c;a", "c"], ['["a", "b"]', "['b']", "['c', 'a']", "c"], [["a", "b"], ["b"], ["c", "a"], ["c"]]],
)
def test_multi_label_cells(cells):
    task = load_task({"class": cells}, vectors=VECTORS)
    assert (named(task), task.metric) == ([{"a", "b"}, {"b"}, {"a", "c"}, {"c"}], "map11")


def test_multi_label_rows():
    task = load_task({"file": list("xyxz"), "class": list("abbc")}, vectors=VECTORS)
    assert (named(task), vector_rows(task)) == ([{"a", "b"}, {"b"}, {"c"}], [0, 1, 3])


def test_class_folders_use_the_held_out_split(tmp_path):
    root = pictures(tmp_path / "zoo", "test/sea_lion/1.png", "test/train/1.png", "train/cat/1.png", "train/dog/1.png")
    task = load_task(root)
    assert (task.name, named(task)) == ("zoo", ["sea lion", "train"])
    assert task.pool.images[1].read() == b"test/train/1.png"
    assert named(load_task(root, split="train")) == ["cat", "dog"]
    with pytest.raises(InputError, match=r"no split 'val'\. It has: 'test', 'train'"):
        load_task(root, split="val")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("n.txt", "n00000009 goldfish, Carassius auratus\nn00000005 shark\nn00000001 tench, Tinca tinca\n"),
        ("n.txt", "tench\ngoldfish\n"),
        ("n.csv", "name,wnid\ngoldfish,n00000009\ntench,n00000001\n"),
        ("n.csv", "n00000009,goldfish\nn00000001,tench\n"),
        ("n.json", {"n00000009": "goldfish", "n00000001": "tench"}),
        ("n.json", {"0": ["n00000001", "tench"], "1": ["n00000009", "goldfish"]}),
        ("n.json", {"imagenet": ["tench", "goldfish"], "other": ["a", "b", "c"]}),
    ],
)
def test_imagenet_ids_need_names(tmp_path, name, content):
    root = pictures(tmp_path / "imagenet", "n00000001/a.JPEG", "n00000009/b.JPEG")
    task = load_task(root, names=save(tmp_path, {name: content}) / name)
    assert (named(task), len(task.classes)) == (["tench", "goldfish"], 2)
    with pytest.raises(InputError, match="--task-names"):
        load_task(root)


def test_numbered_classes_keep_namesakes_and_absent_classes():
    task = load_task({"label": [0, 2, 2, 0]}, vectors=VECTORS, names=["crane", "owl", "crane"])
    assert (task.classes, task.truth.tolist()) == (("crane", "owl", "crane"), [0, 2, 2, 0])
    with pytest.raises(InputError, match="has class 3"):
        load_task({"label": [1, 2, 3, 1]}, vectors=VECTORS, names=["a", "b", "c"])


def test_a_prompts_file_translates_the_classes_too(tmp_path):
    root = pictures(tmp_path / "set", "apple/1.png", "sea_lion/1.png")
    task = load_task(root, templates=save(tmp_path, {"p.json": PROMPTS}) / "p.json", lang="pt")
    assert (named(task), task.templates) == (["maçã", "leão-marinho"], ("foto de {}.", "um {}."))


def test_templates_come_from_literals_lines_and_json(tmp_path):
    def templates(source):
        return load_task({"class": list("abab")}, vectors=VECTORS, templates=source).templates

    save(tmp_path, {"t.txt": "the {c}.\r\n\r\n", "t.json": ["the {}."], "p.json": PROMPTS, "bad.txt": "a photo"})
    for source in ("the {}.", ["the {c}."], tmp_path / "t.txt", tmp_path / "t.json", tmp_path / "p.json"):
        assert templates(source) == ("the {}.",)
    with pytest.raises(InputError, match="'a photo' needs one"):
        templates(tmp_path / "bad.txt")
    with pytest.raises(InputError, match="neither a file of templates nor a template"):
        templates("a photo")


def test_a_webdataset_is_read_in_place_in_either_language(tmp_path):
    root = webdataset(tmp_path / "wds_digits", [b"%d" % (number % 3) for number in range(11)])
    task = load_task(root)
    assert (task.name, named(task)[:4], task.templates) == ("digits", ["2", "0", "1", "2"], ("the number {}.",))
    assert [image.read() for image in task.pool.images] == [b"image %d" % number for number in range(11)]
    translated = load_task(save(root, {"pt_classnames.txt": "dois\nzero\num\n"}), lang="pt")
    assert named(translated)[:3] == ["dois", "zero", "um"]
    assert "no pt_ form of zeroshot_classification_templates.txt" in translated.pool.notes[-1]


def test_multi_label_and_retrieval_webdatasets(tmp_path):
    def flags(*values):
        content = io.BytesIO()
        np.save(content, np.array(values, np.float32))
        return content.getvalue()

    task = load_task(
        webdataset(tmp_path / "voc", [flags(1, 0, 1), flags(0, 0, 0), flags(0, 1, 0)], "npy", "multilabel")
    )
    assert (named(task), task.metric) == ([{"2", "1"}, set(), {"0"}], "map11")
    task = load_task(webdataset(tmp_path / "flickr", [b"a dog\nthe dog\n", b"a cat"], "txt", "retrieval"))
    assert (task.captions, task.truth.tolist()) == (("a dog", "the dog", "a cat"), [0, 0, 1])


@pytest.mark.parametrize("kept", [None, 700, 1600, 2048])
def test_an_incomplete_webdataset_is_refused(tmp_path, kept):
    shard = webdataset(tmp_path, [b"0", b"1"]) / "test/1.tar"
    if kept is None:
        shard.unlink()
    else:
        shard.write_bytes(shard.read_bytes()[:kept])
    with pytest.raises(InputError, match=r"there are 1 tar files|1\.tar is cut off"):
        load_task(tmp_path)


@pytest.mark.parametrize(
    ("name", "metric"),
    [
        *(
            (name, "mean_per_class")
            for name in ("wds_vtab-caltech101", "fgvc_aircraft", "oxford-iiit-pets", "Flowers102")
        ),
        ("hateful-memes", "roc_auc"),
        ("cifar-100", "top1"),
        ("carpets", "top1"),
    ],
)
def test_elevaters_sets_get_their_metric(tmp_path, name, metric):
    root = pictures(tmp_path / name, "a/1.jpg", "b/1.jpg")
    assert (load_task(root).metric, load_task(root, metric="top1").metric) == (metric, "top1")


@pytest.mark.parametrize(
    ("columns", "options", "cause"),
    [
        ({"kind": list("abab")}, {}, "no column 'class'. Its columns are: 'kind'"),
        ({"class": list("aaaa")}, {}, "at least two"),
        ({"class": list("abca")}, {"metric": "roc_auc"}, "3 classes, so roc_auc can't"),
        ({"class": list("abab")}, {"metric": "f1"}, "'top1', 'mean_per_class'"),
        ({"class": list("abab")}, {"names": {"a": "ant"}}, "no name for class 'b'"),
    ],
)
def test_bad_tasks_name_the_cause(columns, options, cause):
    with pytest.raises(InputError, match=cause):
        load_task(columns, vectors=VECTORS, **options)


@pytest.fixture
def coco(tmp_path):
    splits = {9: "test", 4: "train", 2: "test", 7: "dev"}
    content = {
        "images": [{"id": key, "file_name": f"p{key}.jpg", "split": split} for key, split in splits.items()],
        "annotations": [{"image_id": key, "caption": f"{word} {key}"} for key in splits for word in ("a", "b")],
    }
    return save(tmp_path, {"captions.json": content}) / "captions.json"


def test_retrieval_searches_the_test_split(coco, tmp_path):
    folder = pictures(tmp_path / "images", "p2.jpg", "p4.jpg", "p7.jpg", "p9.jpg")
    task = load_task(coco, images=folder)
    found = {caption: task.pool.images[row].read() for caption, row in zip(task.captions, task.truth, strict=True)}
    assert found == {"a 2": b"p2.jpg", "b 2": b"p2.jpg", "a 9": b"p9.jpg", "b 9": b"p9.jpg"}
    assert [load_task(coco, split=split).pool.rows for split in ("dev", "all")] == [1, 4]


def test_retrieval_vectors_follow_the_files_order_or_their_names(coco, tmp_path):
    with VectorWriter(tmp_path / "v.parquet", None) as writer:
        writer.write(VECTORS[:3], {"file": ["p4.jpg", "p9.jpg", "p2.jpg"]})
    for vectors, rows in ((VECTORS, [2, 0]), (VECTORS[:2], [1, 0]), (tmp_path / "v.parquet", [2, 1])):
        task = load_task(coco, vectors=vectors)
        assert (task.pool.ids.to_pylist(), vector_rows(task)) == (["p2.jpg", "p9.jpg"], rows)
    with pytest.raises(InputError, match="3 vectors and no ids"):
        load_task(coco, vectors=VECTORS[:3])


def test_the_published_tasks(shared):
    table = load_task(shared / "cifar100/test.csv", vectors=shared / "cifar100/test.siglip.npy", lang="pt")
    folders = load_task(shared / "cifar100/test.zip", templates=shared / "cifar100/prompts.json", lang="pt")
    assert sorted(named(table)) == sorted(named(folders))
    assert (table.name, len(table.classes), len(folders.templates)) == ("cifar100", 100, 18)
    flickr = load_task(shared / "flickr8k/captions.json.gz")
    assert (flickr.name, flickr.pool.rows, len(flickr.captions)) == ("flickr8k", 1000, 5000)
