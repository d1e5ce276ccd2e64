"""A pool of images or vectors, with the groups that its rows belong to."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from evenlens.data.collections.groups import (
    ROW_COLUMN,
    Attribute,
    LabelTable,
    check_comparable,
    default_columns,
    label_columns,
    label_notes,
    read_attribute,
    read_weights,
)
from evenlens.data.collections.id_columns import Evidence, IdColumn, Match, id_columns, main_id_column, matches
from evenlens.data.collections.sources import Source, open_source
from evenlens.data.images.find import ImageRef
from evenlens.data.spelling import listed, quoted
from evenlens.data.tables.columns import as_column, as_text
from evenlens.data.tables.ids import Ids, match_ids
from evenlens.data.vectors.read import Vectors
from evenlens.errors import InputError
from evenlens.files import StrPath

__all__ = ["Attribute", "Collection", "load_collection"]


@dataclass(frozen=True, eq=False)
class Collection:
    """Rows as read: their ids, groups and images or vectors. `id_column` names the column that `ids` came from.

    A table of labels alone has neither images nor vectors; `why_no_images` is the message for a job that needs them.
    """

    name: str
    rows: int
    ids: pa.Array | None = field(default=None, repr=False)
    attributes: tuple[Attribute, ...] = ()
    weights: np.ndarray | None = field(default=None, repr=False)
    vectors: Vectors | None = None
    images: Sequence[ImageRef] | None = field(default=None, repr=False)
    notes: tuple[str, ...] = ()
    id_column: str | None = None
    why_no_images: str | None = None
    tables: tuple[LabelTable, ...] = field(default=(), repr=False)  # the pool's columns, then its labels'

    def best_match(self, wanted: Sequence[IdColumn], id_column: str | None = None) -> Match | None:
        """The one of these columns whose ids most surely name its rows, with the column here that has them."""
        tables = [side for side in self.tables if id_column and side.table.find(id_column)] or self.tables
        columns = [
            IdColumn(column.name, side.spread_text(column.values))
            for side in {id(side.table): side for side in tables}.values()
            for column in id_columns(side.table, id_column)
        ] or ([] if self.ids is None else [IdColumn(self.id_column or "id", self.ids)])
        return next(iter(matches(list(wanted), columns)), None)

    def rows_of(self, ids: Ids, notes: list[str], id_column: str | None = None) -> np.ndarray:
        """The row of each id, or -1. The ids may be those of any column: file names, say, beside point numbers."""
        wanted = IdColumn(id_column or "id", as_text(as_column(ids)))
        if self.ids is not None and not id_column and wanted.is_files:  # which spares a search through other columns
            rows = match_ids(wanted.values, self.ids)
            if np.count_nonzero(rows >= 0) > len(rows) / 2 and IdColumn("", self.ids).is_files:
                return rows
        best = self.best_match([wanted], id_column) if len(ids) else None
        if best is None:
            return np.full(len(ids), -1)
        if best.evidence == Evidence.NUMBERS and not id_column:
            notes.append(
                f"Ids such as {quoted(wanted.distinct[0].as_py())} were matched by their numbers to {self.name} "
                f"({best.theirs}). If those are other ids, name the right column with --id-column."
            )
        return match_ids(wanted.values, best.theirs.values)

    def subset(self, rows: np.ndarray) -> "Collection":
        """These rows alone. Their vectors are read into memory, unless the rows are all of them in order."""
        if np.array_equal(rows, np.arange(self.rows)):
            return self
        return replace(
            self,
            rows=len(rows),
            ids=None if self.ids is None else self.ids.take(rows),
            attributes=tuple(replace(attribute, codes=attribute.codes[rows]) for attribute in self.attributes),
            weights=None if self.weights is None else self.weights[rows],
            vectors=None if self.vectors is None else self.vectors.subset(rows),
            tables=tuple(replace(side, rows=side.rows[rows]) for side in self.tables),
            images=None if self.images is None else [self.images[row] for row in rows],
        )


def load_collection(
    data: Any,
    *,
    by: Sequence[str] = (),
    images: StrPath | None = None,
    vectors: Any = None,
    labels: Any = None,
    id_column: str | None = None,
    ignore: Sequence[str] = (),
    need_groups: bool = True,
) -> Collection:
    """Open DATA and label its rows. With `need_groups` off, it may have no groups, or groups of any size."""
    by, ignore = _as_list(by), _as_list(ignore)
    notes: list[str] = []
    if data is None and vectors is None and labels is not None:
        data, labels = labels, None
    source = open_source(
        data,
        images=images,
        vectors=vectors,
        labels=labels,
        by=by,
        id_column=id_column,
        notes=notes,
        is_pool=True,
    )
    labelled, in_folders = source.labels, source.from_folders
    if id_column and id_column != ROW_COLUMN and not source.table.find(id_column):
        labelled.table.require(id_column)
    if by or need_groups:
        columns = by or _choose_columns(labelled, ignore, in_folders, notes)
        attributes = [read_attribute(labelled, name, ignore) for name in _present(labelled, columns, in_folders)]
    else:
        attributes = _optional_attributes(labelled, ignore, in_folders)
    notes += label_notes(labelled, attributes, ignore)
    if need_groups:
        attributes = [check_comparable(attribute, labelled) for attribute in attributes]
    return collect(source, notes, id_column, tuple(attributes), read_weights(labelled, attributes))


def collect(
    source: Source,
    notes: Sequence[str],
    id_column: str | None = None,
    attributes: tuple[Attribute, ...] = (),
    weights: np.ndarray | None = None,
) -> Collection:
    column = main_id_column(source.table, id_column)
    rows = len(source.table)
    return Collection(
        source.name,
        rows,
        column.values if column else None,
        attributes,
        weights,
        source.vectors,
        source.images,
        tuple(notes),
        column.name if column else None,
        source.why_no_images,
        (LabelTable.row_for_row(source.table), source.labels),
    )


def _as_list(values: Sequence[str] | None) -> list[str]:
    return [values] if isinstance(values, str) else [str(value) for value in values or ()]


def _present(labels: LabelTable, columns: Sequence[str], in_folders: bool) -> list[str]:
    """The columns as the table spells them, each once."""
    table = labels.table
    missing = [name for name in columns if not table.find(name)]
    if missing and (in_folders or not table.columns):
        if not label_columns(table):
            raise _unlabelled(labels, in_folders)
        raise InputError(f"{table.name} has no attribute {listed(missing)}. It has: {listed(label_columns(table))}.")
    return list(dict.fromkeys(table.require(name) for name in columns))


def _choose_columns(labels: LabelTable, ignore: Sequence[str], in_folders: bool, notes: list[str]) -> list[str]:
    candidates = label_columns(labels.table)
    if not candidates:
        raise _unlabelled(labels, in_folders)
    if in_folders:
        return candidates
    chosen = default_columns(labels, ignore)
    if not chosen:
        raise InputError(
            f"Say which column of {labels.table.name} holds the groups, with --by. It has: {listed(candidates, 40)}."
        )
    if chosen != candidates:
        notes.append(f"With no --by, the groups were taken from {listed(chosen)}.")
    return chosen


def _optional_attributes(labels: LabelTable, ignore: Sequence[str], in_folders: bool) -> list[Attribute]:
    attributes = []
    for name in label_columns(labels.table) if in_folders else default_columns(labels, ignore):
        with suppress(InputError):
            attributes.append(check_comparable(read_attribute(labels, name, ignore), labels))
    return attributes


def _unlabelled(labels: LabelTable, in_folders: bool) -> InputError:
    cure = "Put its images in one folder for each group, or give" if in_folders else "Give"
    why = "".join(f"{note} " for note in labels.table.notes if in_folders)
    return InputError(f"{labels.table.name} has no labels. {why}{cure} a table of them with --labels and --by.")
