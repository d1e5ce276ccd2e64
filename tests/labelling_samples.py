"""A folder of plain pictures to label, and ways to answer for them."""

import csv
from contextlib import closing, contextmanager

from PIL import Image

from evenlens.workflows.search.asking.session import Session
from evenlens.workflows.search.label.options import LabelOptions
from evenlens.workflows.search.label.task import open_labelling


def photos(tmp_path, names=12):
    folder = tmp_path / "photos"
    for number, name in enumerate([f"{n:03}.png" for n in range(names)] if isinstance(names, int) else names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (40, 30), (number % 256, number // 256, 90)).save(folder / name)
    return folder


@contextmanager
def sitting(data, **more):
    given = {"groups": "gender=woman,man", "out": data.parent / "labels.csv", "random": True} | more
    with open_labelling(LabelOptions(data, **given)) as task, closing(Session(task)) as session:
        yield session


def reply(session, label, tab="a"):
    """Answer the tab's question, and return its picture's name."""
    asked = session.show(tab)["question"]
    label = label(asked["name"]) if callable(label) else label
    assert session.answer(tab, asked["key"], asked["column"], label)["message"].startswith(f"Saved “{label}” for")
    return asked["name"]


def saved(folder, column="gender", key="file"):
    with (folder / "labels.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row[key]: row[column] for row in csv.DictReader(file)}
