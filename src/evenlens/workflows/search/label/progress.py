"""How many labels each group has, whether that is enough, and what can be run with them."""

import shlex
from collections import defaultdict

from evenlens.data.collections.groups import NO_GROUP_LABELS, WEIGHT_COLUMN
from evenlens.data.spelling import label_key, listed
from evenlens.workflows.options import command_line
from evenlens.workflows.search.asking.session import Bars
from evenlens.workflows.search.label.options import LabelOptions
from evenlens.workflows.search.label.sheet import Sheet

ENOUGH = 200  # labels of each group: `fix` fits on half of them, and judges on the rest
_FEWEST_LABELS, _FEWEST_PICTURES = 20, 50  # with these `fix` runs on a group's labels, and on none
_ENOUGH_TO_FIT = "You can stop here, and fit a repair. Whether to ship it may take answers about searches, in `prove`."


def progress(sheet: Sheet) -> list[Bars]:
    attributes = []
    for name, groups in sheet.groups.items():
        counts = sheet.counts(name)
        others = " · ".join(f"{label} {counts[label_key(label)]}" for label in NO_GROUP_LABELS)
        attributes.append(Bars(name, [(group, counts[label_key(group)], ENOUGH) for group in groups], others))
    return attributes


def advice(sheet: Sheet, options: LabelOptions, *, finished: bool) -> tuple[str, str, bool]:
    """What the labels lack, a `fix` that can succeed or "", and whether they are enough."""
    counts = [(group, count) for attribute in progress(sheet) for group, count, _ in attribute.bars]
    lacking = ""
    if short := [f"{ENOUGH - count} more of {group}" for group, count in counts if count < ENOUGH]:
        lacking = f"To reach {ENOUGH} of each group: {', '.join(short)}."
    elif any(_least_effective_size(sheet, name) < ENOUGH / 2 for name in sheet.groups):
        lacking = "A few of the answers stand for most of the pictures, so more are needed."
    words = "Every picture is answered." if finished else lacking or _ENOUGH_TO_FIT
    command = command_line("fix", options, ("data", "images", "vectors", "id_column", "model", "lang", "groups"))
    if not (rare := [group for group, count in counts if count < min(_FEWEST_LABELS, ENOUGH)]):
        return words, f"{command} --labels {shlex.quote(str(options.out))} --out out", not lacking
    if len(sheet.pictures) < _FEWEST_PICTURES:
        return f"{words} A repair needs {_FEWEST_PICTURES} pictures or more, so add some first.", "", False
    too_few = f" There are too few of {listed(rare)} to fit on, but `fix` needs no labels."
    return words + too_few * finished, f"{command} --out out", False


def _least_effective_size(sheet: Sheet, attribute: str) -> float:
    """Kish's effective number of labels, in the group that has the fewest."""
    weights = defaultdict(list)
    for row in sheet.known_rows():
        weights[label_key(sheet.cell(row, attribute))].append(float(sheet.cell(row, WEIGHT_COLUMN) or 1))
    groups = (weights[label_key(group)] for group in sheet.groups[attribute])
    return min(sum(group) ** 2 / (sum(weight**2 for weight in group) or 1) for group in groups)
