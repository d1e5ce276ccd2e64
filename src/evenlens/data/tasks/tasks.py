"""The tasks that show what a repair costs: zero-shot classification, and finding an image from its caption."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from evenlens.data.collections.collection import Collection
from evenlens.data.spelling import listed, tidy
from evenlens.data.tasks.classes import classify, truth_of
from evenlens.data.tasks.layouts import SPLITS, TaskSet, open_task_set
from evenlens.data.tasks.prompts import ClassNames, class_key, load_names, load_templates, names_beside_templates
from evenlens.data.texts.built_in import check_language
from evenlens.data.vectors.read import is_address
from evenlens.errors import InputError
from evenlens.files import StrPath

METRICS = ("top1", "mean_per_class", "roc_auc", "map11")

# ELEVATER (Li et al. 2022) scores these of its 20 sets by another metric than top-1. The patterns fit the sets'
# names in its toolkit and in CLIP_benchmark. VOC 2007 gets its 11-point mAP by being multi-label.
_ELEVATER_METRICS = (
    (
        r"caltech101|fgvcaircraft|(oxford|vtab)flowers?|flowers?102|(oxford(iiit)?|vtab)pets?|^pets$|^flowers$",
        "mean_per_class",
    ),
    (r"hatefulmemes", "roc_auc"),
)


@dataclass(frozen=True, eq=False)
class Classification:
    """A zero-shot task. `truth` is each row's class or, if multi-label, a row of booleans. Templates have one `{}`."""

    name: str
    pool: Collection
    classes: tuple[str, ...] = field(repr=False)
    truth: np.ndarray = field(repr=False)
    templates: tuple[str, ...]
    metric: str


@dataclass(frozen=True, eq=False)
class Retrieval:
    """A caption-to-image search task. `truth` is the row of the pool that each caption describes."""

    name: str
    pool: Collection
    captions: tuple[str, ...] = field(repr=False)
    truth: np.ndarray = field(repr=False)


def load_task(
    data: Any,
    *,
    images: StrPath | None = None,
    vectors: Any = None,
    column: str | None = None,
    templates: Any = None,
    names: Any = None,
    split: str | None = None,
    metric: str | None = None,
    lang: str = "en",
) -> Classification | Retrieval:
    """Open a table, class folders, a webdataset or a captions file. What was decided is in `pool.notes`."""
    check_language(lang)
    if metric is not None and metric not in METRICS:
        raise InputError(f"There is no task metric {metric!r}. Use one of: {listed(METRICS)}.")
    task_set = open_task_set(data, images=images, vectors=vectors, column=column, split=split, lang=lang)
    name = task_name(data)
    if task_set.captions:
        truth = np.repeat(np.arange(task_set.pool.rows), [len(captions) for captions in task_set.labels])
        return Retrieval(
            name, task_set.pool, tuple(caption for captions in task_set.labels for caption in captions), truth
        )
    notes = list(task_set.pool.notes)
    named, labels = _names(task_set, names, templates, lang, name), task_set.labels
    if task_set.class_order and named and not _covers(named, task_set.class_order):  # they name the classes' numbers
        numbers = {tidy(label): str(number) for number, label in enumerate(task_set.class_order)}
        labels = [[numbers.get(label, label) for label in row] for row in labels]
    classes, rows = classify(labels, named, task_set.pool.name, notes)
    used = [
        path for path, given in ((task_set.names, names), (task_set.templates, templates)) if path and given is None
    ]
    if untranslated := [path.name for path in used if lang != "en" and lang not in re.split(r"[_.]", path.name)]:
        notes.append(f"{name} has no {lang}_ form of {' or '.join(untranslated)}, so that file was used as it is.")
    metric = _metric(metric, name, task_set, len(classes), notes)
    prompts = load_templates(task_set.templates if templates is None else templates, lang, name)
    truth = truth_of(rows, len(classes), task_set.multi_label)
    return Classification(name, replace(task_set.pool, notes=tuple(notes)), classes, truth, prompts, metric)


def task_name(data: Any) -> str:
    """A name for headline keys: "cifar100" for both cifar100/test.csv and wds_cifar100."""
    if not isinstance(data, str | os.PathLike) or is_address(data):
        return "task"
    path = Path(data).resolve()
    stem = path.name if path.is_dir() else Path(path.name.removesuffix(".gz")).stem
    plain = (*SPLITS, "images", "labels", "captions", "metadata")
    name = path.parent.name if stem.lower() in plain and path.parent.name else stem
    return re.sub(r"[\s.=]+", "_", name).removeprefix("wds_")


def _names(task_set: TaskSet, names: Any, templates: Any, lang: str, task: str) -> ClassNames | None:
    if names is not None:
        return load_names(names, lang, task)
    beside = names_beside_templates(templates, lang)
    if task_set.names is None:
        return beside if beside and _covers(beside, [label for row in task_set.labels for label in row]) else None
    bundled = load_names(task_set.names, lang, task)
    if beside and _covers(beside, bundled.names):
        return replace(bundled, names=tuple(beside.names[beside.by_label[class_key(n)]] for n in bundled.names))
    return bundled


def _covers(names: ClassNames, labels: Sequence[str]) -> bool:
    return all(class_key(label) in names.by_label for label in set(labels))


def _metric(asked: str | None, name: str, task_set: TaskSet, classes: int, notes: list[str]) -> str:
    fitting = ["roc_auc", "map11"] if task_set.multi_label else [m for m in METRICS if m != "roc_auc" or classes == 2]
    if asked is not None:
        if asked not in fitting:
            kind = "rows with several classes" if task_set.multi_label else f"{classes} classes"
            raise InputError(f"{task_set.pool.name} has {kind}, so {asked} can't score it. Use {' or '.join(fitting)}.")
        return asked
    if task_set.multi_label:
        return "map11"
    for pattern, metric in _ELEVATER_METRICS:
        if re.search(pattern, re.sub(r"[^a-z0-9]", "", name.lower())) and metric in fitting:
            notes.append(f"{name} is scored by {metric}, as in ELEVATER.")
            return metric
    return "top1"
