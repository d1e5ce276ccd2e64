"""Labels read off the captions, keywords or alt text that a collection already has."""

import os
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from evenlens.data.captions.columns import captions_in
from evenlens.data.captions.read import read_references
from evenlens.data.collections.collection import Collection
from evenlens.data.collections.groups import SOURCE_COLUMN, WEIGHT_COLUMN
from evenlens.data.collections.id_columns import IdColumn
from evenlens.data.spelling import counted, label_key, listed, quoted
from evenlens.data.tables.columns import is_list
from evenlens.errors import InputError
from evenlens.results.base import Signature
from evenlens.results.search import Written
from evenlens.text.detect import language_for, require_language
from evenlens.workflows.options import takes
from evenlens.workflows.search.label.named_groups import GroupReader
from evenlens.workflows.search.label.options import LabelOptions
from evenlens.workflows.search.label.progress import advice
from evenlens.workflows.search.label.sheet import Record, Sheet, open_sheet

_WRITERS_BIAS = (
    "Labels read off text carry their writers' bias: writers guess, and they name some groups more readily than "
    "others, so the labelled pictures are no random sample. Check a finding on labels from the page."
)


@takes(LabelOptions)
def label_from_text(options: LabelOptions) -> Written:
    """Give each picture the one group that its texts name. Labels that the file already has are kept."""
    with open_sheet(options) as sheet:
        if any(sheet.cell(row, WEIGHT_COLUMN) for row in sheet.records):
            raise InputError(f"{options.out} is a weighted sample, which labels from text would tilt. Use a new --out.")
        notes = [*sheet.collection.notes, *sheet.notes]
        texts: defaultdict[int, list[str]] = defaultdict(list)
        for row, found in _texts(sheet.collection, options, notes):
            texts[int(sheet.first_rows[row])] += found
        every = [text for row in sorted(texts) for text in texts[row]]
        notes += require_language(every, f"The text of {sheet.collection.name}", options.lang)
        for row, own in texts.items():
            texts[row] = [text for text in own if language_for(text, options.lang) == options.lang]
        changes: defaultdict[int, Record] = defaultdict(dict)
        headline, sentences = dict[str, float](), []
        for name, groups in sheet.groups.items():
            reader = GroupReader(name, groups, options.lang)
            named = {row: reader.named(texts[row]) for row in sheet.pictures.tolist()}
            labels = {row: next(iter(found)) for row, found in named.items() if len(found) == 1}
            conflicts = sum(len(found) > 1 for found in named.values())
            new = _new_labels(sheet, name, labels, notes)
            for row, label in new.items():
                changes[row] |= {name: label, SOURCE_COLUMN: "text"}
            headline |= {f"{name}.labelled": len(new), f"{name}.conflicts": conflicts}
            sizes = ", ".join(f"{[*new.values()].count(group):,} {group}" for group in groups)
            sentences.append(
                f"{name}: labelled {len(new):,} of {counted(len(named), 'row')} ({sizes}); {conflicts:,} conflicted, "
                f"naming several groups, and {len(named) - len(labels) - conflicts:,} named none."
            )
        if not changes and not sheet.records:
            raise InputError(f"Nothing was written. {' '.join(sentences)} Call the groups what the texts call them.")
        sheet.update(changes)
    return Written(
        signature=Signature(lang=options.lang),
        headline={"rows": len(changes), **headline},
        notes=tuple(notes),
        path=str(options.out),
        rows=len(changes),
        summary=" ".join([*sentences, _WRITERS_BIAS]),
        next=advice(sheet, options, finished=True)[1],
    )


def _new_labels(sheet: Sheet, attribute: str, labels: dict[int, str], notes: list[str]) -> dict[int, str]:
    kept = {row: earlier for row in labels if (earlier := sheet.cell(row, attribute))}
    if kept:
        differing = sum(label_key(earlier) != label_key(labels[row]) for row, earlier in kept.items())
        notes.append(f"{attribute}: {counted(len(kept), 'earlier label')} kept; the text differs on {differing:,}.")
    return {row: label for row, label in labels.items() if row not in kept}


def _texts(collection: Collection, options: LabelOptions, notes: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Rows of the collection with their texts, from its column of that name or else from a captions file."""
    source = options.from_text
    for side in collection.tables if isinstance(source, str) else ():
        if column := side.table.find(source):
            raw = side.table.raw(column)
            cells = raw.to_pylist() if is_list(raw.type) else side.table.strings(column)
            for row, place in enumerate(side.rows.tolist()):
                if place >= 0 and cells[place]:
                    yield row, captions_in(cells[place], side.table.where(place))
            return
    if isinstance(source, str | os.PathLike) and not os.path.lexists(source):
        columns = dict.fromkeys(name for side in collection.tables for name in side.table.columns)
        raise InputError(
            f"--from-text {quoted(source)} is neither a file nor a column of {collection.name}, which has: "
            f"{listed(columns, 40)}."
        )
    captions = read_references(source)
    keys = [IdColumn("file", pa.array([file or "" for file in captions.files]))] if any(captions.files) else []
    keys.append(IdColumn("image_id", pa.array(list(map(str, captions.ids)))))
    match = collection.best_match(keys, options.id_column)
    if match is None:
        raise InputError(f"No picture of {captions.name} ({keys[0]}) is in {collection.name}. Check that they belong.")
    rows = collection.rows_of(match.ours.values, notes, options.id_column)
    notes += captions.notes_with_columns
    if lost := np.count_nonzero(rows < 0):
        notes.append(f"{lost:,} of the {len(rows):,} pictures of {captions.name} are not in {collection.name}.")
    yield from ((row, list(texts)) for row, texts in zip(rows.tolist(), captions.captions, strict=True) if row >= 0)
