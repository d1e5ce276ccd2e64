"""A column of class labels as class names and the truth of each row."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from evenlens.data.limits import MAX_CLASSES
from evenlens.data.spelling import listed, quoted, tidy
from evenlens.data.tables.columns import Table, cell_text, is_list
from evenlens.data.tasks.prompts import WORDNET_ID, ClassNames, class_key
from evenlens.errors import InputError

RowLabels = Sequence[Sequence[str]]


def read_row_labels(table: Table, column: str) -> list[list[str]]:
    """Each row's labels: one, none, or several as a list or with | or ; between them."""
    if is_list(table.raw(column).type):
        cells = [[cell_text(label) for label in labels or ()] for labels in table.raw(column).to_pylist()]
    else:
        cells = [_split(cell) for cell in table.strings(column)]
    return [[tidy(label) for label in labels if tidy(label)] for labels in cells]


def _split(cell: str) -> list[str]:
    if cell.startswith("[") and cell.endswith("]"):
        with suppress(ValueError, RecursionError):
            return [cell_text(label) for label in json.loads(cell)]
        return [label.strip(" '\"") for label in cell[1:-1].split(",")]  # as pandas writes a list
    return re.split(r"[|;]", cell)


def classify(
    labels: RowLabels, names: ClassNames | None, origin: str, notes: list[str]
) -> tuple[tuple[str, ...], list[list[int]]]:
    """The classes' names, and each row's classes as indices among them."""
    counts = Counter(label for row in labels for label in row)
    commonest = {class_key(label): label for label in sorted(sorted(counts, reverse=True), key=counts.__getitem__)}
    if len(commonest) > MAX_CLASSES:
        raise InputError(
            f"{origin} has {len(commonest):,} classes, and the limit is {MAX_CLASSES:,}. Check the column."
        )
    keys = sorted(commonest)
    if names is None:
        _check_readable(keys, origin, notes)
        classes, index = [commonest[key] for key in keys], dict(zip(keys, range(len(keys)), strict=True))
    else:
        classes, index = _look_up(keys, names, origin, notes)
    if len(classes) < 2:
        raise InputError(f"{origin} has {len(classes)} class. A task needs at least two; check --task-column.")
    lone = [label for label in commonest.values() if counts[label] == 1]
    if names is None and 0 < 2 * len(lone) < len(keys):
        notes.append(f"{origin} has only one image of {listed(lone, 5)}. Check that no class is misspelt.")
    index_of = {label: index[class_key(label)] for label in counts}
    return tuple(classes), [sorted({index_of[label] for label in row}) for row in labels]


def _check_readable(keys: Sequence[str], origin: str, notes: list[str]) -> None:
    numbers = all(key.isdecimal() for key in keys)
    if keys and (all(re.fullmatch(WORDNET_ID, key) for key in keys) or (numbers and max(map(len, keys)) > 1)):
        raise InputError(
            f"The classes of {origin} are ids such as {quoted(keys[0])}, which mean nothing to a model. "
            "Give their names with --task-names."
        )
    if numbers and keys:
        notes.append(f"The classes of {origin} were read as the names of digits. If they are ids, give --task-names.")


def _look_up(keys: Sequence[str], names: ClassNames, origin: str, notes: list[str]) -> tuple[list[str], dict[str, int]]:
    """A plain list names every class of the set, with or without images. A list with ids may serve many sets."""
    if not names.has_ids and all(key.isdecimal() for key in keys):
        if (highest := max(map(int, keys), default=0)) >= len(names.names):
            raise InputError(
                f"{origin} has class {highest}, but there are {len(names.names):,} names, counted from 0. "
                "Give --task-names a file that pairs each id with its name."
            )
        return list(names.names), {key: int(key) for key in keys}
    unknown = [key for key in keys if key not in names.by_label]
    if not names.has_ids and len(unknown) == len(keys) == len(names.names):
        notes.append(
            f"{names.origin} was matched to the sorted classes of {origin}: {quoted(keys[0])} is "
            f"{quoted(names.names[0])}, and {quoted(keys[-1])} is {quoted(names.names[-1])}."
        )
        return list(names.names), dict(zip(keys, range(len(keys)), strict=True))
    if unknown:
        raise InputError(
            f"{names.origin} has no name for class {quoted(unknown[0])} of {origin}. Pair each class with its name."
        )
    if not names.has_ids:
        return list(names.names), {key: names.by_label[key] for key in keys}
    present = sorted({names.by_label[key] for key in keys})
    if len(present) < len(names.names):
        notes.append(f"{origin} is scored among the {len(present):,} classes it has, of {len(names.names):,} named.")
    position = {index: rank for rank, index in enumerate(present)}
    return [names.names[index] for index in present], {key: position[names.by_label[key]] for key in keys}


def truth_of(rows: Sequence[Sequence[int]], classes: int, multi_label: bool) -> np.ndarray:
    if not multi_label:
        return np.array([row[0] for row in rows], dtype=np.int64)
    truth = np.zeros((len(rows), classes), bool)
    for row, present in enumerate(rows):
        truth[row, present] = True
    return truth
