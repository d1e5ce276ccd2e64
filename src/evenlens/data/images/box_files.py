"""Person boxes from COCO's instance and detection files, or from a table."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import msgspec
import numpy as np

from evenlens.data.images.boxes import PersonBox
from evenlens.data.spelling import column_key, label_key, listed, quoted
from evenlens.data.tables.read import FILE_COLUMNS, Table, read_table
from evenlens.data.text import read_json, suffix_of
from evenlens.errors import InputError
from evenlens.files import StrPath

LEAST_SCORE = 0.5
_COCO_PERSON = "1"
_PEOPLE = (
    *("person", "persons", "people", "human", "pedestrian", "man", "woman", "boy", "girl", "child", "pessoa"),
    "/m/01g317",  # Open Images' id of "Person"
)
_CLASS_COLUMN = re.compile(
    r"(object|pred|predicted|detected|detection)?(class|category|label|cls|cat|name|type|tag|object)(es|s)?(name|id|idx|index|text)?"
)
_NOT_CLASSES = ("image_id", "id", "area", "iscrowd", "bbox", "segmentation", "keypoints")
_SCORE_COLUMN = re.compile(r".*(score|confidence)s?|conf|prob|probability")
_SIZES = (("x", "y", "width", "height"), ("x", "y", "w", "h"), ("left", "top", "width", "height"))
_CORNERS = (("left", "top", "right", "bottom"), ("xmin", "ymin", "xmax", "ymax"), ("x1", "y1", "x2", "y2"))
_FORMS = "COCO instances or detections (JSON), or a table with the columns file, x, y, width and height, in pixels"


@dataclass(frozen=True)
class BoxedImage:
    """An image's person boxes. `size` is the width and height that the file says they were drawn at."""

    id: int | str
    file: str | None = None
    size: tuple[float, float] | None = None
    boxes: list[PersonBox] = field(default_factory=list)

    def fitted(self, width: int, height: int, source: str) -> list[PersonBox]:
        """The boxes on a picture of this size. Rounding may push one a little past the edge, but no more."""
        image = self.file or self.id
        for box in self.boxes:
            slack = max(2, 0.01 * max(width, height))
            if min(box.left, box.top) < -slack or box.right > width + slack or box.bottom > height + slack:
                raise InputError(
                    f"{source}: the box at x {box.left:g}, y {box.top:g}, {box.width:g} wide and {box.height:g} high "
                    f"lies outside the picture {image}, which is {width} × {height}. Boxes are x, y, width and height "
                    "in pixels: if the picture was resized or rotated, do the same to them."
                )
        if self.boxes and self.size and max(abs(self.size[0] - width), abs(self.size[1] - height)) > 1:
            raise InputError(
                f"{source} has boxes for {image} at {self.size[0]:g} × {self.size[1]:g}, but the picture is "
                f"{width} × {height}. Use the pictures that the boxes were drawn on, or scale the boxes and the sizes."
            )
        return [box.clipped(width, height) for box in self.boxes]


class _Image(msgspec.Struct):
    id: int | str
    file_name: str | None = None
    width: float | None = None
    height: float | None = None


class _Category(msgspec.Struct):
    id: int | str
    name: str


class _Annotation(msgspec.Struct):
    image_id: int | str
    bbox: tuple[float, float, float, float]
    iscrowd: int | bool = 0


class _Instances(msgspec.Struct):
    annotations: list[_Annotation]
    images: list[_Image] = []
    categories: list[_Category] = []


def read_boxes(path: StrPath) -> list[BoxedImage]:
    """Every image that the file names, with its people. Other classes and doubtful detections are left out."""
    images = _from_coco(read_json(path), str(path)) if suffix_of(path) == ".json" else _from_table(read_table(path))
    boxes = [box for image in images for box in image.boxes]
    if boxes and max(max(box.width, box.height) for box in boxes) <= 1:
        raise InputError(f"{path} gives its boxes as fractions of the picture. Give them in pixels.")
    return images


def _from_coco(content: Any, name: str) -> list[BoxedImage]:
    try:
        whole = {"annotations": content} if isinstance(content, list) else content
        instances = msgspec.convert(whole, _Instances, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{name} is not a file of boxes: {error}. Give {_FORMS}.") from error
    names = {str(category.id): category.name for category in instances.categories}
    if names and not any(label_key(category) in _PEOPLE for category in names.values()):
        raise InputError(f"{name} has no category called 'person'. It has: {listed(names.values())}.")
    details = read_table(whole["annotations"], name=name)
    people, scores = _people(details, names, _NOT_CLASSES, coco=True), _scores(details)
    images = {
        str(image.id): BoxedImage(
            image.id, image.file_name, (w, h) if (w := image.width) and (h := image.height) else None
        )
        for image in instances.images
    }
    for number, entry in enumerate(instances.annotations, 1):
        image = images.setdefault(str(entry.image_id), BoxedImage(entry.image_id))
        if people[number - 1] and not scores[number - 1] < LEAST_SCORE:
            x, y, width, height = entry.bbox
            box = PersonBox(x, y, x + width, y + height, _or_none(scores[number - 1]), crowd=bool(entry.iscrowd))
            image.boxes.append(_checked(box, f"{name}, annotation {number}"))
    return list(images.values())


def _from_table(table: Table) -> list[BoxedImage]:
    # Corners come first: beside them, width and height are usually the picture's.
    form = next((form for form in (*_CORNERS, *_SIZES) if all(map(table.find, form))), None)
    id_column = table.find("image_id", *FILE_COLUMNS, "id")
    if form is None or id_column is None:
        raise InputError(f"{table.name} has the columns {listed(table.columns)}. Give {_FORMS}.")
    corners = np.column_stack([table.numbers(column) for column in form])
    blank = np.isnan(corners).all(axis=1)
    if form in _SIZES:
        corners[:, 2:] += corners[:, :2]
    people, scores = _people(table, {}, (id_column, *form), coco=False), _scores(table)
    boxes: dict[str, list[PersonBox]] = defaultdict(list)
    for row, image in enumerate(table.strings(id_column)):
        if not image:
            raise InputError(f"{table.where(row)} names no image in column {id_column!r}. Fill it in or remove it.")
        known = boxes[image]
        if not blank[row] and people[row] and not scores[row] < LEAST_SCORE:
            left, top, right, bottom = corners[row].tolist()
            known.append(_checked(PersonBox(left, top, right, bottom, _or_none(scores[row])), table.where(row)))
    return [BoxedImage(image, boxes=some) for image, some in boxes.items()]


def _people(table: Table, names: Mapping[str, str], others: Sequence[str], coco: bool) -> np.ndarray:
    """Which rows are people, by the column that names their classes, whatever it is called."""
    columns = {}
    for column in (column for column in table.columns if column not in others):
        with suppress(InputError):  # lists, such as masks
            cells = table.strings(column)
            key_of = {
                cell: label_key(names.get(cell, cell) if column == "category_id" else cell) for cell in set(cells)
            }
            if _CLASS_COLUMN.fullmatch(column_key(column)) or "person" in key_of.values():
                columns[column] = np.array([key_of[cell] for cell in cells])
    columns = {column: keys for column, keys in columns.items() if (keys != "").any()}
    ordered = sorted(
        columns, key=lambda column: ("person" not in columns[column], not np.isin(columns[column], _PEOPLE).any())
    )
    if not ordered:
        return np.ones(len(table), bool)
    if np.isin(keys := columns[ordered[0]], _PEOPLE).any() or (names and "category_id" in columns):
        return np.isin(keys, (*_PEOPLE, "") if coco else _PEOPLE)
    if coco and "category_id" in columns:
        if "0" not in columns["category_id"]:
            return np.isin(columns["category_id"], (_COCO_PERSON, ""))
        raise InputError(
            f"{table.name} has a category 0 and no names, but in COCO's numbering people are category 1. "
            "Add its categories, or keep the people alone and remove category_id."
        )
    raise InputError(
        f"{table.name} has no 'person' in column {quoted(ordered[0])}, which holds {listed(np.unique(keys), 5)}. "
        "Detectors number their classes differently, so give the classes' names. If all are people, remove the column."
    )


def _scores(table: Table) -> np.ndarray:
    named = (column for column in table.columns if _SCORE_COLUMN.fullmatch(column_key(column)))
    column = table.find("score", "confidence") or next(named, None)
    scores = table.numbers(column) if column else np.full(len(table), np.nan)
    if (scores > 1).any():
        raise InputError(f"{table.where(int((scores > 1).argmax()))}: {column} is above 1. Give it from 0 to 1.")
    return scores


def _or_none(score: float) -> float | None:
    return None if np.isnan(score) else float(score)


def _checked(box: PersonBox, where: str) -> PersonBox:
    if not (0 <= box.width < np.inf and 0 <= box.height < np.inf):
        raise InputError(f"{where}: the box's width or height is negative or missing. Give {_FORMS}.")
    return box
