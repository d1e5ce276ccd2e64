"""Columns of labels as attributes, groups and weights."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress

import numpy as np
import pyarrow as pa

from evenlens.data.limits import MAX_GROUPS
from evenlens.data.spelling import column_key, label_key, listed, quoted, tidy
from evenlens.data.tables.columns import Table
from evenlens.data.tables.read import ID_COLUMNS
from evenlens.errors import InputError

WEIGHT_COLUMN = "sample_weight"
PRIORITY_COLUMN = "sample_priority"  # beside the weights of a sample that the labelling page drew
SOURCE_COLUMN = "label_source"  # filled in the rows that were labelled from their texts
ROW_COLUMN = "row"  # what `sample` calls the rows of a pool that has no ids, counted from 1 as in messages
USUAL_ATTRIBUTES = (
    *("group", "gender", "sex", "race", "ethnicity", "skin tone", "age", "age group", "religion", "nationality"),
    *("disability", "sexual orientation", "grupo", "gênero", "género", "genero", "sexo", "raça", "raca", "etnia"),
    *("idade", "faixa etária", "religião", "nacionalidade", "deficiência", "orientação sexual"),
    *("gender presentation", "age presentation"),
)
SEVERAL = "several"
NO_GROUP_LABELS = ("nobody", SEVERAL, "can't tell")  # what the labelling page writes
_MISSING = ("nan", "NaN", "<NA>", "NaT", "#N/A", "\\N")  # as programs print a missing value; "Nan" is a name
# These may be real groups, such as "none" for religion, so they are only pointed out.
_DOUBTFUL_LABELS = (
    *("none", "no one", "noone", "no person", "no people", "multiple", "many", "both", "mixed group", "na", "n/a"),
    *("null", "unknown", "unclear", "unsure", "not sure", "uncertain", "undefined", "unspecified", "unlabelled"),
    *("unlabeled", "cannot tell", "cant tell", "prefer not to say", "skip", "tbd", "?", "-", "--", "nenhum"),
    *("ninguém", "vários", "várias", "desconhecido", "não sei", "indefinido"),
)
_WHOLE_NUMBER = re.compile(r"(-?\d+)[.,](?!000$)0+")  # "1.000" may be a thousand
_MOST_SPELLINGS = 20  # of one group, on average; a column with more is refused without reading them


@dataclass(frozen=True, eq=False)
class Attribute:
    """A column of labels. `codes` gives each row's index in `groups`, or -1 where it is in no group.

    `answered` is the share of the rows with a group or an answer such as "nobody". `source` says where they are from.
    """

    name: str
    groups: tuple[str, ...]
    codes: np.ndarray = field(repr=False)
    answered: float = 1
    source: str | None = None

    @cached_property
    def members(self) -> list[np.ndarray]:
        """Each group's rows, in order."""
        order = np.argsort(self.codes.astype(np.int16), kind="stable").astype(np.int32)
        return np.split(order, np.cumsum(np.bincount(self.codes + 1, minlength=len(self.groups) + 1))[:-1])[1:]


@dataclass(frozen=True, eq=False)
class LabelTable:
    """A table of labels, and for each row of the pool its row in that table, or -1."""

    table: Table
    rows: np.ndarray

    @classmethod
    def row_for_row(cls, table: Table) -> "LabelTable":
        return cls(table, np.arange(len(table)))

    def spread(self, values: np.ndarray, missing: float) -> np.ndarray:
        """Values of the table's rows, as values of the pool's rows."""
        return np.append(values, np.array(missing, values.dtype))[self.rows]

    def spread_text(self, values: pa.Array) -> pa.Array:
        if len(values) == len(self.rows) and (np.diff(self.rows) == 1).all() and self.rows[:1].tolist() == [0]:
            return values  # so that ten million ids are held once
        return values.take(pa.array(self.rows, mask=self.rows < 0)).fill_null("")


def read_attribute(labels: LabelTable, column: str, ignore: Sequence[str] = (), most: int = MAX_GROUPS) -> Attribute:
    """A column as groups. Labels that differ in case or spacing form one, which keeps its commonest spelling.

    A picture with several labels is in the group that they agree on, and otherwise in none.
    """
    name = labels.table.require(column)
    texts, counts, spellings, rows = _spellings(labels, name, most)
    commonest = _commonest(texts, counts, _without_group(ignore))
    if len(commonest) > most:
        raise _too_many(labels.table, name, len(commonest), most)
    keys = sorted(commonest, key=commonest.__getitem__)
    codes = _agreed(texts, keys, spellings, rows, len(labels.table))
    codes = labels.spread(np.maximum(codes, -1), -1)
    present = np.bincount(codes + 1, minlength=len(keys) + 1)[1:] > 0  # a label may occur only beside others
    groups = tuple(commonest[key] for key in compress(keys, present))
    answered = np.zeros(len(labels.table), bool)
    answered[rows[np.array([*(bool(_group_key(text)) for text in texts), False])[spellings]]] = True
    share = np.count_nonzero(labels.spread(answered, False)) / max(len(codes), 1)
    codes = np.append(present.cumsum() - 1, -1).astype(np.int32)[codes]
    return Attribute(name, groups, codes, share, _source(labels.table))


def _spellings(labels: LabelTable, name: str, most: int) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray]:
    """The labels that the pool's rows have and how often, then each cell's index among them, or -1, and its row."""
    cells, rows = labels.table.cells(name)
    cells = cells.dictionary_encode()
    uses = np.bincount(labels.rows + 1, minlength=len(labels.table) + 1)[1:].astype(np.int32)
    counts = np.bincount(cells.indices.to_numpy(), uses[rows], len(cells.dictionary)).astype(np.int64)
    used = np.flatnonzero(counts)
    if len(used) > most * _MOST_SPELLINGS:
        raise _too_many(labels.table, name, len(used), most)
    index = np.where(counts > 0, (counts > 0).cumsum() - 1, -1).astype(np.int32)
    return cells.dictionary.take(pa.array(used)).to_pylist(), counts[used], index[cells.indices.to_numpy()], rows


def _agreed(texts: list[str], keys: list[str], spellings: np.ndarray, rows: np.ndarray, size: int) -> np.ndarray:
    """For each row, the index in `keys` that its labels agree on: -1 if it has none of them, and -2 if several."""
    code_of = {SEVERAL: -2} | {key: code for code, key in enumerate(keys)}
    codes = np.array([*(code_of.get(_group_key(text), -1) for text in texts), -1], np.int32)[spellings]
    agreed, said = np.full(size, -1, np.int32), codes != -1
    agreed[rows[said]] = codes[said]
    agreed[rows[said & (agreed[rows] != codes)]] = -2
    return agreed


def _without_group(ignore: Sequence[str]) -> set[str]:
    return {"", *map(_group_key, (*ignore, *NO_GROUP_LABELS))}


def _source(table: Table) -> str:
    """Such as "labels.csv, answered on the labelling page"."""
    marks = {PRIORITY_COLUMN: "answered on the labelling page", SOURCE_COLUMN: "read from captions or keywords"}
    ways = [
        way
        for mark, way in marks.items()
        if (own := table.find(mark)) and any(table.cells(own)[0].unique().to_pylist())
    ]
    return ", ".join(filter(None, (table.name, " or ".join(ways))))


def _group_key(label: str) -> str:
    """Equal for one group's spellings, such as "1" and "1.0", or "man" and "Man.". Empty for a missing value."""
    key = "" if label in _MISSING else re.sub(r"(?<=[^\W\d])\.$", "", label_key(label))
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(key)) else key


def _commonest(texts: Sequence[str], counts: np.ndarray, left_out: set[str]) -> dict[str, str]:
    """Each label's commonest spelling. Ties go to the one that sorts first, so that row order plays no part."""
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for text, count in zip(texts, counts.tolist(), strict=True):
        spellings[_group_key(text)][tidy(text)] += count
    return {
        key: key if key in seen and key.lstrip("-").isdecimal() else max(sorted(seen), key=seen.__getitem__)
        for key, seen in spellings.items()
        if key not in left_out
    }


def label_notes(labels: LabelTable, attributes: Sequence[Attribute], ignore: Sequence[str]) -> list[str]:
    """Notes on labels that form no group without being asked, and on groups that may be none."""
    notes = unused_ignores(labels, attributes, ignore) if ignore and attributes else []
    asked = set(map(label_key, ignore))
    for attribute in attributes:
        left_out = _left_out(labels, attribute, ignore)
        if counts := [f"{count:,} {quoted(key)}" for key, count in sorted(left_out.items()) if key not in asked]:
            notes.append(f"In {quoted(attribute.name)}, these rows are ranked but form no group: {', '.join(counts)}.")
        if doubtful := [group for group in attribute.groups if label_key(group) in _DOUBTFUL_LABELS]:
            flags = " ".join(f"--ignore {group!r}" for group in doubtful)
            notes.append(
                f"In {quoted(attribute.name)}, {listed(doubtful)} is measured as a group. If it means that there is "
                f"no label, add {flags}."
            )
    return notes


def _left_out(labels: LabelTable, attribute: Attribute, ignore: Sequence[str]) -> Counter[str]:
    """How many of the rows in no group are so for each reason that is neither a blank nor an ignored label."""
    table_rows = labels.rows[(attribute.codes < 0) & (labels.rows >= 0)]
    if not len(table_rows):
        return Counter()
    texts, _, spellings, rows = _spellings(LabelTable(labels.table, table_rows), attribute.name, len(labels.table))
    keys = sorted(set(map(_group_key, texts)) - _without_group(ignore))
    several = _agreed(texts, keys, spellings, rows, len(labels.table)) == -2
    reasons = Counter({SEVERAL: int(several[table_rows].sum())})
    for index, text in enumerate(texts):
        if label_key(text) and _group_key(text) in ("", *NO_GROUP_LABELS):
            reasons[label_key(text)] += int(
                (np.isin(table_rows, rows[spellings == index]) & ~several[table_rows]).sum()
            )
    return +reasons


def unused_ignores(labels: LabelTable, attributes: Sequence[Attribute], ignore: Sequence[str]) -> list[str]:
    """A note on ignored labels that no row has: a mistyped one would otherwise stay a group in silence."""
    present = {_group_key(text) for a in attributes for text in labels.table.cells(a.name)[0].unique().to_pylist()}
    unused = [label for label in ignore if _group_key(label) not in present]
    return [f"No row of {labels.table.name} has the label {listed(unused)} that --ignore names."] if unused else []


def _too_many(table: Table, column: str, count: int, most: int) -> InputError:
    return InputError(
        f"{table.name}: column {quoted(column)} has {count:,} different values, and the limit is {most:,} groups. "
        "Name a column of labels, or merge its values into fewer groups."
    )


def check_comparable(attribute: Attribute, labels: LabelTable) -> Attribute:
    """Refuse an attribute whose groups can't be compared."""
    where = f"{labels.table.name}: {quoted(attribute.name)}"
    if not attribute.groups:
        raise InputError(f"{where} has no labels. Fill in at least two groups, with two rows or more each.")
    if len(attribute.groups) == 1:
        raise InputError(f"{where} has only one group, {quoted(attribute.groups[0])}. A comparison needs two or more.")
    lone = np.flatnonzero(np.bincount(attribute.codes + 1)[1:] == 1)
    if len(lone):
        row = int(labels.rows[np.argmax(attribute.codes == lone[0])])
        group = attribute.groups[lone[0]]
        others = f" The same goes for {listed(attribute.groups[code] for code in lone[1:])}." if len(lone) > 1 else ""
        raise InputError(
            f"{labels.table.where(row)}: group {quoted(group)} of {quoted(attribute.name)} has only one image, and a "
            f"group needs at least 2.{others} Add images, correct the label, or leave it out with --ignore {group!r}."
        )
    return attribute


def default_columns(labels: LabelTable, ignore: Sequence[str]) -> list[str]:
    """With no --by: the columns named like social attributes, or else the only column that forms groups."""
    candidates = label_columns(labels.table)
    usual = [name for name in candidates if column_key(name) in map(column_key, USUAL_ATTRIBUTES)]
    usable = []
    for name in usual or candidates:
        with suppress(InputError):
            attribute = read_attribute(labels, name, ignore)
            if attribute.groups and (usual or check_comparable(attribute, labels)):
                usable.append(name)
    if usual:
        return usable or usual
    return candidates if len(candidates) == 1 else usable if len(usable) == 1 else []


def label_columns(table: Table) -> list[str]:
    not_labels = {column_key(name) for name in (*ID_COLUMNS, WEIGHT_COLUMN, PRIORITY_COLUMN, ROW_COLUMN)}
    return [name for name in table.columns if column_key(name) not in not_labels]


def read_weights(labels: LabelTable, attributes: Sequence[Attribute]) -> np.ndarray | None:
    """How many rows of the pool each labelled row stands for, if the table says so."""
    column = labels.table.find(WEIGHT_COLUMN)
    if column is None or not attributes:
        return None
    weights = labels.spread(labels.table.numbers(column), 0)
    labelled = np.logical_or.reduce([attribute.codes >= 0 for attribute in attributes])
    wrong = labelled & ~(np.isfinite(weights) & (weights > 0))
    if wrong.any():
        raise InputError(
            f"{labels.table.where(int(labels.rows[wrong.argmax()]))}: {column} must be a number above 0. "
            "Restore it, or delete the column to weigh all rows alike."
        )
    return np.where(labelled, weights, 0.0)
