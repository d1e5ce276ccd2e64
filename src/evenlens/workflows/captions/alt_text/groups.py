"""Each caption's groups and scene, from a table of labels."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from evenlens.data.captions.columns import caption_names, caption_table
from evenlens.data.captions.read import CaptionSet
from evenlens.data.collections.groups import (
    USUAL_ATTRIBUTES,
    Attribute,
    LabelTable,
    check_comparable,
    default_columns,
    label_notes,
    read_attribute,
)
from evenlens.data.collections.joining import join_labels
from evenlens.data.tables.read import CAPTION_FILE_COLUMNS, Table, read_table
from evenlens.errors import InputError
from evenlens.results.base import short_hash
from evenlens.workflows.captions.options import CaptionAuditOptions
from evenlens.workflows.options import as_tuple


@dataclass(frozen=True)
class Grouping:
    """The attributes that a system's captions are compared by and, if they are paired, their scenes."""

    attributes: tuple[Attribute, ...] = ()
    scenes: Attribute | None = None
    files: Sequence[str] = ()  # each caption's picture, where the labels name it

    def digest(self) -> str:
        parts = [(one.name, one.groups, one.codes.tolist()) for one in filter(None, (*self.attributes, self.scenes))]
        return short_hash(repr(parts).encode())


def label_rows(table: Table, results: CaptionSet, source: Any, id_column: str | None, notes: list[str]) -> LabelTable:
    """Each caption's row in the labels, or -1. `source` is what the results were read from."""
    if not results.numbered:
        files = {"file": [file or "" for file in results.files]} if any(results.files) else {}
        pool = read_table({"image_id": list(map(str, results.ids))} | files, name=results.name)
        return join_labels(table, pool, id_column, notes)
    # Columns with unusual names, such as "sku", may still join the two.
    pool = replace(read_table({"caption": results.ids}, name=results.name), headers=[])
    with suppress(InputError):
        pool = caption_table(source)
    for name in caption_names(pool.columns):
        pool = pool.without(name)
    if not pool.columns and len(pool) != len(table):
        raise InputError(
            f"{results.name} has {len(pool):,} captions and no ids, and {table.name} has {len(table):,} rows. "
            "Give the captions a column of ids, or give the labels a row for each caption, in their order."
        )
    labels = join_labels(table, pool, id_column, notes)
    return replace(labels, rows=labels.rows[np.array(results.ids) - 1])


def read_grouping(labels: LabelTable, options: CaptionAuditOptions, notes: list[str]) -> Grouping:
    """The groups that --by names or, without it, those of the columns that are named like social attributes."""
    ignore, asked = as_tuple(options.ignore), as_tuple(options.by)
    attributes: dict[str, Attribute] = {}
    for name in asked or [name for name in default_columns(labels, ignore) if name != options.pair_by]:
        try:
            attribute = check_comparable(read_attribute(labels, name, ignore), labels)
        except InputError as reason:
            if asked:
                raise
            notes.append(f"Groups of {name!r} were not compared. {reason}")
        else:
            attributes[attribute.name] = attribute
    notes += label_notes(labels, list(attributes.values()), ignore)
    scenes = None
    if options.pair_by is not None:
        scenes = read_attribute(labels, options.pair_by, most=len(labels.table))
        if scenes.name in attributes or not attributes:
            raise InputError(
                f"--pair-by {scenes.name} names the scenes within which groups are compared. Name the groups' "
                "column, which is another, with --by."
            )
    column = labels.table.find(*CAPTION_FILE_COLUMNS) if options.images is not None else None
    files = labels.spread(np.array(labels.table.strings(column)), "").tolist() if column else ()  # type: ignore[arg-type]
    return Grouping(tuple(attributes.values()), scenes, files)


def expected_columns(options: CaptionAuditOptions) -> Sequence[str]:
    """Names that the labels' header may have, which help to find it below a title."""
    return (*options.group_columns, *as_tuple(options.id_column), *USUAL_ATTRIBUTES)
