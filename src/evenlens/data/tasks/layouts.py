"""The layouts that a task comes in, each as a pool with the labels or captions of its rows."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from evenlens.data.captions.columns import CAPTION_COLUMNS
from evenlens.data.captions.flickr import flickr_text
from evenlens.data.captions.read import CaptionSet, read_references
from evenlens.data.collections.collection import Collection, collect
from evenlens.data.collections.folders import folder_paths, is_repository
from evenlens.data.collections.sources import Source, of_images, open_source, read_labels, with_vectors
from evenlens.data.images.find import ImageRef, find_images, find_images_beside, list_images, scan_images
from evenlens.data.spelling import label_key, listed, quoted
from evenlens.data.tables.columns import is_list
from evenlens.data.tables.ids import match_ids
from evenlens.data.tables.parquet import class_names, feature_of, parquet_files
from evenlens.data.tables.read import TABLE_SUFFIXES
from evenlens.data.tasks.classes import read_row_labels
from evenlens.data.tasks.webdataset import file_in_language, read_webdataset, webdataset_splits
from evenlens.data.text import read_json, suffix_of
from evenlens.data.vectors.read import Vectors, holds_vectors, is_database, open_vectors
from evenlens.errors import InputError
from evenlens.files import StrPath

HELD_OUT_SPLITS = ("test", "val", "validation", "valid", "dev")
SPLITS = (*HELD_OUT_SPLITS, "train")
_IMAGES = "--task-images"
_CLASS_COLUMNS = ("class", "classes", "label", "labels", "category", "classe")


@dataclass(frozen=True, eq=False)
class TaskSet:
    """A task's rows and labels, which are captions where `captions` is set. `names` and `templates` came with it."""

    pool: Collection
    labels: Sequence[Sequence[str]]
    captions: bool = False
    multi_label: bool = False
    names: Path | None = None
    templates: Path | None = None
    class_order: Sequence[str] = ()  # the names of a Hugging Face set's class numbers


def open_task_set(
    data: Any, *, images: StrPath | None, vectors: Any, column: str | None, split: str | None, lang: str
) -> TaskSet:
    path = Path(data) if isinstance(data, str | os.PathLike) and not is_database(data) else None
    if path is not None:
        if not path.exists():
            raise InputError(f"{data} does not exist. Give a table, class folders, a webdataset or a captions file.")
        if path.is_dir() and webdataset_splits(path):
            return _from_webdataset(path, vectors, split, lang)
        if path.is_dir() and any(path.glob("*.tar")):
            return _from_webdataset(path.absolute().parent, vectors, path.absolute().name, lang, split)
        if path.suffix.lower() in (".zip", ".tar") or (path.is_dir() and _holds_class_folders(path)):
            return _from_folders(path, vectors, split, lang)
    content = read_json(path) if path is not None and suffix_of(path) == ".json" else data
    if column is None and not is_database(data) and _holds_captions(content):
        listing = content.get("images") if isinstance(content, dict) else None
        return _from_captions(read_references(data), listing, images, vectors, split, path)
    notes: list[str] = []
    wanted = [column] if column else [f"class_{lang}", *_CLASS_COLUMNS]
    source = open_source(
        data, images=images, vectors=vectors, by=wanted, id_column=None, notes=notes, images_option=_IMAGES
    )
    return _from_table(source, source.labels.table.find(*wanted) or column or "class", split, notes)


def _holds_class_folders(folder: Path) -> bool:
    if images := scan_images(folder):
        return not is_repository(folder, images)
    return not holds_vectors(folder) and not parquet_files(folder)


def _holds_captions(data: Any) -> bool:
    if isinstance(data, dict) and ("annotations" in data or "images" in data):
        return True
    if isinstance(data, str | os.PathLike) and suffix_of(data) not in TABLE_SUFFIXES:
        return Path(data).is_file() and flickr_text(Path(data)) is not None
    table = read_labels(data, (*_CLASS_COLUMNS, "caption"), None)
    return bool(table.find(*CAPTION_COLUMNS)) and not table.find(*_CLASS_COLUMNS)


def _choose_split(present: Sequence[str], asked: str | None, origin: object, notes: list[str]) -> str | None:
    """The split asked for, or else the most held-out one. None keeps every row."""
    spelled = {label_key(name): name for name in sorted(set(present)) if name}
    if asked is None:
        chosen = next((spelled[name] for name in HELD_OUT_SPLITS if name in spelled), None)
        if chosen and len(set(present)) > 1:
            notes.append(f"Of {origin}, the split {quoted(chosen)} was used.")
        return chosen
    if label_key(asked) not in (*spelled, "all"):
        raise InputError(f"{origin} has no split {quoted(asked)}. It has: {listed(spelled.values())}.")
    return spelled.get(label_key(asked))


def _in_split(splits: Sequence[str], asked: str | None, origin: object, notes: list[str]) -> np.ndarray:
    chosen = _choose_split(splits, asked, origin, notes)
    return np.array([chosen is None or label_key(name) == label_key(chosen) for name in splits], bool)


def _from_table(source: Source, column: str, split: str | None, notes: list[str]) -> TaskSet:
    table, rows = source.labels.table, source.labels.rows
    labels = read_row_labels(table, column)
    multi_label = max(map(len, labels)) > 1
    splits = table.strings("split") if table.find("split") else [""] * len(table)
    # Hugging Face's test splits often hide their labels.
    labelled = {name for name, row in zip(splits, labels, strict=True) if row}
    usable = _in_split([name if split or name in labelled else "" for name in splits], split, table.name, notes)
    if not (multi_label and is_list(table.raw(column).type)):  # an empty list says that none of the classes is there
        blank = usable & np.array([not row for row in labels])
        usable &= ~blank
        if blank.any():
            notes.append(f"{blank.sum():,} rows of {table.name} have no {column} and were left out.")
    kept = np.flatnonzero(np.append(usable, False)[rows])
    if not len(kept):
        raise InputError(
            f"{table.name} has no rows with a {quoted(column)}. Fill it in, or name another --task-column."
        )
    order = class_names(feature_of(table.parquet.schema, table.require(column))) if table.parquet else []
    pool = collect(source, notes).subset(kept)
    return _merge_repeats(
        TaskSet(pool, [labels[row] for row in rows[kept]], multi_label=multi_label, class_order=order)
    )


def _merge_repeats(task_set: TaskSet) -> TaskSet:
    """The set with one row for each image. A multi-label table may have one for each of its classes."""
    ids = [] if task_set.pool.ids is None else task_set.pool.ids.to_pylist()
    if not all(ids) or len(set(ids)) == len(ids):
        return task_set
    merged: dict[str, tuple[int, list[str]]] = {}
    for row, (key, labels) in enumerate(zip(ids, task_set.labels, strict=True)):
        merged.setdefault(key, (row, []))[1].extend(labels)
    rows, lists = zip(*merged.values(), strict=True)
    multi_label = any(len(set(map(label_key, labels))) > 1 for labels in lists)
    note = f"{task_set.pool.name} repeats {len(ids) - len(merged):,} ids. Each image counts once, with all its classes."
    pool = replace(task_set.pool.subset(np.array(rows)), notes=(*task_set.pool.notes, note))
    return replace(task_set, pool=pool, labels=lists, multi_label=multi_label)


def _task_source(images: Sequence[ImageRef], root: Path, vectors: Any, notes: list[str]) -> Source:
    source = of_images(images, str(root))
    return source if vectors is None else with_vectors(source, open_vectors(vectors), None, notes)


def _from_folders(root: Path, vectors: Any, split: str | None, lang: str) -> TaskSet:
    """`class/image`, perhaps inside `test/`, `train/` and so on."""
    notes: list[str] = []
    images = list_images(root)
    splits = [next((part for part in image.name.split("/")[:-2] if part.lower() in SPLITS), "") for image in images]
    in_split = _in_split(splits, split, root, notes)
    images = [image for image, kept in zip(images, in_split, strict=True) if kept]
    paths, _ = folder_paths([image.name.split("/")[:-1] for image in images], levels=1)
    labels = [[path[0].replace("_", " ")] if path else [] for path in paths]
    if not any(labels):
        raise InputError(f"{root} has no class folders. Put each class's images in a folder named after it.")
    if not all(labels):
        notes.append(f"{labels.count([]):,} images of {root} are in no class folder and were left out.")
    source = _task_source(images, root, vectors, notes)
    kept = np.flatnonzero([row >= 0 and bool(labels[row]) for row in source.labels.rows])
    task_set = TaskSet(collect(source, notes).subset(kept), [labels[row] for row in source.labels.rows[kept]])
    return _with_bundled_prompts(task_set, root, lang)


def _from_webdataset(root: Path, vectors: Any, split: str | None, lang: str, named: str | None = "all") -> TaskSet:
    """`split` is a folder of tars, and `named` a split that their own names give."""
    notes: list[str] = []
    splits = webdataset_splits(root)
    chosen = _choose_split(splits, split, root, notes)
    if chosen is None and len(splits) > 1:
        raise InputError(f"Say which split of {root} to use, with --task-split. It has: {listed(splits)}.")
    content = read_webdataset(root, chosen or splits[0], named, notes)
    source = _task_source(content.images, root, vectors, notes)
    multi_label = content.kind != "retrieval" and (content.kind == "multilabel" or max(map(len, content.labels)) > 1)
    kept = np.flatnonzero([row >= 0 and (multi_label or bool(content.labels[row])) for row in source.labels.rows])
    labels = [content.labels[row] for row in source.labels.rows[kept]]
    task_set = TaskSet(collect(source, notes).subset(kept), labels, content.kind == "retrieval", multi_label)
    return _with_bundled_prompts(task_set, root, lang)


def _with_bundled_prompts(task_set: TaskSet, root: Path, lang: str) -> TaskSet:
    names, templates = (
        file_in_language(root, stem, lang) for stem in ("classnames", "zeroshot_classification_templates")
    )
    return replace(task_set, names=names, templates=templates)


def _from_captions(
    captions: CaptionSet,
    listing: list[dict] | None,
    images: StrPath | None,
    vectors: Any,
    split: str | None,
    path: Path | None,
) -> TaskSet:
    notes = list(captions.notes)
    rows = np.flatnonzero(_in_split([name or "" for name in captions.splits], split, captions.name, notes))
    ready = None
    if vectors is not None:
        ready = open_vectors(vectors)
        positions = (
            _vectors_by_id(captions, rows, ready, notes)
            if ready.ids
            else _vectors_by_order(captions, listing, rows, ready)
        )
        rows, ready = rows[positions >= 0], ready.subset(positions[positions >= 0])
    names = [captions.files[row] or str(captions.ids[row]) for row in rows]
    pictures = None
    if images is not None:
        pictures = find_images(names, images, _IMAGES)
    elif ready is None:
        pictures = find_images_beside(names, path, _IMAGES)
    pool = Collection(str(path or captions.name), len(rows), pa.array(names), (), None, ready, pictures, tuple(notes))
    return TaskSet(pool, [captions.captions[row] for row in rows], captions=True)


def _vectors_by_order(
    captions: CaptionSet, listing: list[dict] | None, rows: np.ndarray, vectors: Vectors
) -> np.ndarray:
    """Vectors with no ids follow the file's own list of images: the whole list, or the part of it in the split."""
    if not listing or vectors.rows not in (len(rows), len(listing)):
        raise InputError(
            f"{vectors.name} has {vectors.rows:,} vectors and no ids, and {captions.name} has {len(rows):,} images to "
            "search, in no stated order. Give one vector for each entry of a COCO file's 'images', or the Parquet file "
            "that `embed` writes."
        )
    keys = [
        next((entry[key] for key in ("id", "cocoid", "filename", "imgid") if key in entry), "") for entry in listing
    ]
    indices = match_ids([captions.ids[row] for row in rows], keys)
    if (indices < 0).any():
        missing = captions.ids[rows[indices.argmin()]]
        raise InputError(f"{captions.name} does not list image {quoted(missing)} in 'images', so it has no vector.")
    return indices if vectors.rows == len(listing) else indices.argsort().argsort()


def _vectors_by_id(captions: CaptionSet, rows: np.ndarray, vectors: Vectors, notes: list[str]) -> np.ndarray:
    """The vector of each of these images, or -1."""
    by_file = [captions.files[row] or captions.ids[row] for row in rows]
    by_id = [captions.ids[row] for row in rows]
    positions = match_ids(by_id if vectors.id_column in ("image_id", "id") else by_file, vectors.ids)
    if (positions < 0).all():
        raise InputError(f"None of the images of {captions.name}, such as {quoted(by_file[0])}, is in {vectors.name}.")
    if (positions < 0).any():
        notes.append(
            f"{(positions < 0).sum():,} images of {captions.name} are not in {vectors.name} and were left out."
        )
    return positions
