"""Work out what kind of thing DATA is, and open it."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from evenlens.data.collections.fairface import fairface_sample
from evenlens.data.collections.folders import folder_table, images_in, is_repository
from evenlens.data.collections.groups import ROW_COLUMN, USUAL_ATTRIBUTES, LabelTable, label_columns
from evenlens.data.collections.id_columns import id_columns, main_id_column
from evenlens.data.collections.joining import join_labels, repeats_note
from evenlens.data.collections.people import merged_rows, picture_rows, with_one_hot
from evenlens.data.collections.sidecars import sidecar_table
from evenlens.data.downloads import mmbias_archives
from evenlens.data.images.find import IMAGE_SUFFIXES, ImageRef, find_images, find_images_beside, list_images
from evenlens.data.images.stored import with_stored_images
from evenlens.data.spelling import listed
from evenlens.data.tables.answers import as_labels, is_answers
from evenlens.data.tables.columns import Table
from evenlens.data.tables.parquet import in_split, split_files
from evenlens.data.tables.read import FILE_COLUMNS, ID_COLUMNS, read_parquet, read_table
from evenlens.data.vectors.read import (
    Vectors,
    is_address,
    is_database,
    open_vectors,
    stored_vectors,
    table_vectors,
    with_choices,
)
from evenlens.errors import InputError
from evenlens.files import StrPath

# Where Hugging Face's image folders and FiftyOne's exports keep their labels.
_LABEL_FILES = ("metadata.csv", "metadata.jsonl", "metadata.parquet", "samples.json", "labels.json")


@dataclass(frozen=True, eq=False)
class Source:
    """DATA once opened. `table` has a row for each row of the pool; `labels` came with DATA and are joined to it."""

    name: str
    table: Table
    labels: LabelTable
    vectors: Vectors | None = None
    images: Sequence[ImageRef] | None = field(default=None, repr=False)
    from_folders: bool = False
    why_no_images: str | None = None


def open_source(
    data: Any,
    *,
    images: StrPath | None,
    vectors: Any,
    by: Sequence[str],
    id_column: str | None,
    notes: list[str],
    labels: Any = None,
    images_option: str = "--images",
    is_pool: bool = False,
) -> Source:
    """DATA with its images or vectors.

    Where it `is_pool`, each picture counts once, one split is read, and a table opens even without its images.
    """
    if data is None and vectors is None and images is None:
        raise InputError("There is no data. Give a folder or zip of images, a table, or vectors.")

    def prepared(source: Source) -> Source:
        notes.extend(source.table.notes)
        table = _with_one_hot(source.table, by, notes) if is_pool and labels is None else source.table
        return replace(source, table=table, labels=LabelTable.row_for_row(table))

    def distinct(source: Source) -> Source:
        return _distinct(source, id_column, notes) if is_pool else source

    place: Any = images if data is None else data
    if data is None and vectors is not None:
        source, vectors = prepared(_of_vectors(open_vectors(vectors))), None
    else:
        source = prepared(_open(place, by, id_column, None if is_pool else "all"))
    if vectors is not None:
        source = with_vectors(source, open_vectors(vectors), id_column, notes, distinct)
    else:
        source = distinct(source)
    if labels is None and is_pool and source.from_folders and not label_columns(source.labels.table):
        files = (Path(with_choices(place)[0]) / name for name in _LABEL_FILES)
        if labels := next(filter(os.path.isfile, files), None):
            notes.append(f"The labels were read from {labels}.")
    if labels is not None:
        table = read_labels(labels, by, id_column)
        notes += table.notes
        table = _with_one_hot(table, by, notes)
        joined = join_labels(table, source.table, id_column, notes, paired=_is_plain_list(labels))
        source = replace(source, labels=joined, from_folders=False)
    if source.images is not None or (source.vectors is not None and images is None):
        return source
    listing = Path(with_choices(data)[0]) if isinstance(data, str | os.PathLike) and not is_address(data) else None
    try:
        return replace(source, images=_named_images(source, images, listing, id_column, images_option))
    except InputError as error:
        if images is None and is_pool:
            return replace(source, why_no_images=str(error))
        raise


def _with_one_hot(table: Table, by: Sequence[str], notes: list[str]) -> Table:
    extended = with_one_hot(table, by)
    notes += extended.notes[len(table.notes) :]
    return extended


def _distinct(source: Source, id_column: str | None, notes: list[str]) -> Source:
    """The source with each picture once."""
    table, vectors = source.table, source.vectors
    firsts = None if source.images is not None else picture_rows(table, vectors, id_column)
    if firsts is None or len(kept := np.flatnonzero(firsts == np.arange(len(table)))) == len(table):
        return source
    notes.append(repeats_note(table, len(kept)))
    table = merged_rows(table, firsts).take(kept)
    return replace(source, table=table, labels=LabelTable.row_for_row(table), vectors=vectors and vectors.only(kept))


def of_images(images: Sequence[ImageRef], name: str, by: Sequence[str] = (), notes: Sequence[str] = ()) -> Source:
    table = folder_table(images, name, *(by if len(by) == 1 else ()))
    table = replace(table, notes=(*table.notes, *notes))
    return Source(name, table, LabelTable.row_for_row(table), images=images, from_folders=True)


def _open(given: Any, by: Sequence[str], id_column: str | None, split: str | None) -> Source:
    data, choices = with_choices(given)
    is_path = isinstance(data, str | os.PathLike) and not is_database(data)
    path = Path(data) if is_path else None
    if path and not os.path.lexists(path):
        return _by_name(str(data))
    if path and (path.is_dir() or path.suffix.lower() in (".zip", ".tar")):
        return _of_folder(given, by, choices.get("split", split))
    if path and path.suffix.lower() in IMAGE_SUFFIXES:
        raise InputError(f"{data} is one image. Give a folder or zip of images, or a table that lists them.")
    if vectors := stored_vectors(given):
        return _of_vectors(vectors)
    table = _read_rows(data, by, id_column)
    vectors = table_vectors(table, choices.get("vector"))
    return _of_vectors(vectors) if vectors else _of_table(table)


def _of_folder(given: StrPath, by: Sequence[str], split: str | None) -> Source:
    """A folder or archive: its images or, if it has none but those of its README, its vectors or Parquet files."""
    name = str(with_choices(given)[0])
    path = Path(name)
    images, none_loose = images_in(path)
    if none_loose or is_repository(path, images):
        if vectors := stored_vectors(given, split=split):
            return _of_vectors(vectors)
        files, notes = split_files(path, split)
        if files and not any(image.span for image in images[:1]):  # a tar's table lists its images
            table = read_parquet(files, name, path)
            return _of_table(replace(table, notes=(*table.notes, *notes)))
    kept, notes = in_split([image.name if image.span else "" for image in images], path, split)
    images = list(compress(images, kept))
    source = of_images(images or list_images(path), name, by, notes)
    beside = sidecar_table(images)
    if beside is None or not beside.columns:
        return source
    table = source.table
    for column in (column for column in beside.columns if column != "file"):
        table = table.without(column).with_column(column, beside.raw(column))
    table = table.flattened()
    return Source(name, table, LabelTable.row_for_row(table), images=images)


def _by_name(name: str) -> Source:
    if name.lower() == "mmbias":
        return of_images([image for archive in mmbias_archives() for image in list_images(archive)], "mmbias")
    if name.lower() == "fairface":
        table, images = fairface_sample()
        return Source(table.name, table, LabelTable.row_for_row(table), images=images)
    raise InputError(
        f"{name} does not exist. Give a folder, a zip or tar, a table, vectors, a postgresql://, qdrant:// or "
        "opensearch:// address, or the name fairface or mmbias."
    )


def read_labels(source: Any, by: Sequence[str], id_column: str | None) -> Table:
    """A table with rows, or one label for each row as a plain list or array."""
    return _read_rows(source, by, id_column).flattened()


def _is_plain_list(labels: Any) -> bool:
    return getattr(labels, "ndim", 0) == 1 or (isinstance(labels, list | tuple) and any(map(np.isscalar, labels[:1])))


def _read_rows(source: Any, by: Sequence[str], id_column: str | None) -> Table:
    if is_address(source):
        raise InputError("Only a database is read by its address, as DATA or --vectors. Give other labels as a file.")
    if _is_plain_list(source):
        source = {by[0] if len(by) == 1 else getattr(source, "name", None) or "group": source}
    table = read_table(source, (*by, *([id_column] if id_column else ()), *ID_COLUMNS, "vector", *USUAL_ATTRIBUTES))
    if not len(table):
        raise InputError(f"{table.name} has no rows of data. Add some.")
    return as_labels(table) if is_answers(table) else table


def _of_table(table: Table, vectors: Vectors | None = None) -> Source:
    table, images = with_stored_images(table.flattened())
    return Source(table.name, table, LabelTable.row_for_row(table), vectors, images)


def _of_vectors(vectors: Vectors) -> Source:
    return _of_table(vectors.table or replace(read_table({}), name=vectors.name, rows=vectors.rows), vectors)


def with_vectors(
    source: Source,
    vectors: Vectors,
    id_column: str | None,
    notes: list[str],
    distinct: Callable[[Source], Source] = lambda source: source,
) -> Source:
    """The source with these vectors, joined by id where both have ids: `embed` leaves out unreadable images."""
    pool, table = _of_vectors(vectors), source.table
    notes += pool.table.notes
    has_ids = id_column != ROW_COLUMN and main_id_column(pool.table, id_column) is not None
    pool = distinct(pool) if has_ids and main_id_column(table, id_column) else pool
    labels = join_labels(table, pool.table, id_column, notes, paired=True)
    if not has_ids and len(table) == len(pool.table) and np.array_equal(labels.rows, np.arange(len(table))):
        return distinct(replace(source, vectors=vectors))
    images = None
    if source.images:
        ids = main_id_column(pool.table, pool.table.find(*FILE_COLUMNS))
        images = [
            source.images[row] if row >= 0 else ImageRef(ids.values[index].as_py() if ids else "", None)
            for index, row in enumerate(labels.rows.tolist())
        ]
    return replace(source, table=pool.table, labels=labels, vectors=pool.vectors, images=images or pool.images)


def _named_images(
    source: Source, place: StrPath | None, listing: Path | None, id_column: str | None, option: str
) -> list[ImageRef]:
    """The images that the pool's columns name or, failing that, its labels' columns."""
    sides = LabelTable.row_for_row(source.table), source.labels
    named = [(side, side.table.find(*FILE_COLUMNS)) for side in sides]
    if not any(column for _, column in named):
        named = [(side, column.name) for side in sides for column in id_columns(side.table) if column.is_files]
        named += [(side, side.table.find(*filter(None, [id_column]), *(ID_COLUMNS if place else ()))) for side in sides]
    for side, column in named:
        if column:
            names = side.spread_text(side.table.array(column)).to_pylist()
            return find_images(names, place, option) if place else find_images_beside(names, listing, option)
    raise InputError(
        f"{source.table.name} has no column 'file' that names its images. "
        f"Its columns are: {listed(source.table.columns, 40)}. "
        + ("Add one." if place else f"Add one, give ready vectors, or give {option} if it has an id column.")
    )
