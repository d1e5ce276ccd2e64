"""Every file of `captions audit`, read and joined, so that a mistake shows before the captions are gone through."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from evenlens.data.captions.labels import GENDER_COLUMNS, read_genders, read_labels
from evenlens.data.captions.layouts import image_id
from evenlens.data.captions.read import CaptionSet, read_references
from evenlens.data.collections.groups import LabelTable
from evenlens.data.collections.people import with_one_hot
from evenlens.data.tables.join import find_rows
from evenlens.data.tables.read import CAPTION_ID_COLUMNS, Table, read_table
from evenlens.errors import InputError
from evenlens.results.base import short_hash
from evenlens.workflows.captions.alt_text.groups import Grouping, expected_columns, label_rows, read_grouping
from evenlens.workflows.captions.gender.images import (
    LabelledImages,
    Verdicts,
    labelled_images,
    reference_genders,
    reference_verdicts,
    training_images,
)
from evenlens.workflows.captions.house import HouseStyle
from evenlens.workflows.captions.inputs import (
    System,
    data_hashes,
    in_split,
    join,
    language_notes,
    load_references,
    named_sources,
    read_systems,
)
from evenlens.workflows.captions.options import CaptionAuditOptions
from evenlens.workflows.options import as_tuple


@dataclass(frozen=True)
class AuditInputs:
    """`truth` is None where no image has a gender. `joined` has each system's captions of the images that do."""

    systems: dict[str, CaptionSet]
    hashes: dict[str, str]
    min_count: int
    labels_name: str | None = None
    groupings: dict[str, Grouping] = field(default_factory=dict)
    truth: LabelledImages | None = None
    joined: dict[str, System] = field(default_factory=dict)
    training: LabelledImages | None = None
    references: CaptionSet | None = None  # those of the chosen split, and the gender that each caption names
    verdicts: Verdicts = ()


def read_audit_inputs(options: CaptionAuditOptions, house: HouseStyle, notes: list[str]) -> AuditInputs:
    systems = read_systems(options, house, ids_optional=options.references is None)
    files = {str(Path(one)): one for _, one in named_sources(options) if isinstance(one, str | os.PathLike)}
    others = iter(one for _, one in named_sources(options) if not isinstance(one, str | os.PathLike))
    sources = {name: files.get(one.name) or next(others, None) for name, one in systems.items()}
    notes += [note for one in systems.values() for note in one.notes]
    if options.references is not None:  # the references' gender is read in one language
        notes += language_notes(house.lang, *systems.values())
    table = _label_table(options, sources)
    notes += table.notes if table else ()
    inputs = _with_references(systems, table, options, house.lang, notes) if options.references is not None else None
    systems = inputs.systems if inputs else systems
    labels = {}
    if table is not None and options.counts_mentions:
        labels = {
            name: label_rows(table, one, sources[name], options.id_column, notes) for name, one in systems.items()
        }
    groupings = {name: read_grouping(labels[name], options, notes) if labels else Grouping() for name in systems}
    if inputs is None:
        inputs = AuditInputs(systems, data_hashes(None, None, systems), options.min_count or 3)
        if table is not None:
            inputs = _with_labels(
                inputs, table, labels, any(one.attributes for one in groupings.values()), options, house.lang, notes
            )
    digests = [one.digest() for one in groupings.values() if one.attributes]
    hashes = inputs.hashes | ({"groups": short_hash(repr(digests).encode())} if digests else {})
    return replace(inputs, hashes=hashes, groupings=groupings, labels_name=table.name if table else None)


def _label_table(options: CaptionAuditOptions, sources: dict[str, Any]) -> Table | None:
    """--labels or, where groups are asked for without it, the first system's own file."""
    expect = (*expected_columns(options), *GENDER_COLUMNS, *CAPTION_ID_COLUMNS)
    if options.labels is not None:
        table = with_one_hot(read_table(options.labels, expect).flattened(), as_tuple(options.by))
        if not len(table):
            raise InputError(f"{table.name} has a header and no rows. Add a row for each labelled image.")
        return table
    if not options.group_columns:
        return None
    try:
        table = read_table(next(iter(sources.values())), expect)
        for name in options.group_columns:
            table.require(name)
    except InputError as error:
        raise InputError(
            f"--by and --pair-by name columns of labels. Give their table with --labels. {error}"
        ) from None
    return table


def _min_count(options: CaptionAuditOptions, genders: np.ndarray) -> int:
    return options.min_count or int(np.clip((genders != "").sum() // 200, 3, 20))


def _with_references(
    systems: dict[str, CaptionSet], table: Table | None, options: CaptionAuditOptions, lang: str, notes: list[str]
) -> AuditInputs:
    """Gender comes from the labels or, where they have none, from the references."""
    whole = load_references(options, systems)
    has_gender = table is not None and (table.find(*GENDER_COLUMNS) or not options.group_columns)
    given = read_labels(table, options.id_column) if has_gender else None
    notes += [*whole.notes_with_columns, *(given.notes if given else ()), *language_notes(lang, whole)]
    wanted, verdicts = in_split(whole, options.split), reference_verdicts(whole, lang)
    genders = reference_genders(whole, verdicts, given, wanted, notes)
    min_count = _min_count(options, genders)
    truth = labelled_images(whole, verdicts, genders, min_count, lang)
    taught_by = None
    if options.training is not None:
        taught_by = read_references(options.training, options.reference_column or options.column, column_optional=True)
    hashes = data_hashes(whole, options.split, systems, labels=given, training=taught_by)
    rows = {name: find_rows(one.ids, one.name, whole) for name, one in systems.items()}
    if options.split is not None and options.counts_mentions:
        kept = {name: np.flatnonzero((found >= 0) & wanted[found]) for name, found in rows.items()}
        systems = {name: one.take(kept[name].tolist()) for name, one in systems.items()}
        rows = {name: found[kept[name]] for name, found in rows.items()}
    what = f"the labelled images of {given.name if given else whole.name}"
    chosen = np.flatnonzero(wanted).tolist()
    return AuditInputs(
        systems,
        hashes,
        min_count,
        truth=truth,
        joined={name: join(name, one, rows[name], genders != "", what) for name, one in systems.items()},
        training=training_images(taught_by, truth, notes) if taught_by else None,
        references=whole.take(chosen),
        verdicts=[verdicts[row] for row in chosen],
    )


def _with_labels(
    inputs: AuditInputs,
    table: Table,
    labels: dict[str, LabelTable],
    has_groups: bool,
    options: CaptionAuditOptions,
    lang: str,
    notes: list[str],
) -> AuditInputs:
    """With no references, the labels' rows stand for the images, in the order of their ids."""
    try:
        found, gender_notes = read_genders(table)
    except InputError as reason:
        if not has_groups:
            raise InputError(f"{reason} To compare other groups, name their column with --by.") from None
        notes += [f"Gender errors were not measured. {reason}"] if table.find("gender", "sex") else []
        return inputs
    column = table.find(*filter(None, [options.id_column]), *CAPTION_ID_COLUMNS)
    keys = [image_id(text, "") if text else "" for text in table.strings(column)] if column else range(len(table))
    order = sorted(range(len(table)), key=lambda row: (isinstance(keys[row], str), keys[row]))
    ids, genders = tuple(keys[row] for row in order), np.array([found[row] or "" for row in order])
    blanks = (None,) * len(ids)
    images = CaptionSet(table.name, "table", ids, blanks, blanks, ((),) * len(ids), blanks)
    place, what, joined = np.append(np.argsort(order), -1), f"the labelled images of {table.name}", {}
    for name, one in inputs.systems.items():
        rows = place[labels[name].rows]
        if has_groups and (genders[rows[rows >= 0]] == "").all():
            notes.append(f"No image of {name} is labelled man or woman, so it has no gender errors.")
        else:
            joined[name] = join(name, one, rows, genders != "", what)
    notes += gender_notes
    truth = labelled_images(images, (), genders, 0, lang)
    known = [(ids[row], str(genders[row])) for row in truth.rows.tolist()]
    hashed = tuple(zip(*known, strict=True)), [one.rows.tolist() for one in joined.values()]
    hashes = inputs.hashes | {"labels": short_hash(repr(hashed).encode())}
    return replace(inputs, hashes=hashes, min_count=_min_count(options, genders), truth=truth, joined=joined)
