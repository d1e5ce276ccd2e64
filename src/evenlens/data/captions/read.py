"""Caption files as typed values: a system's results, or the references that they are judged against."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from evenlens.data.captions.find import Entry, find_files
from evenlens.data.captions.layouts import CaptionReader, Image, ImageId, Layout
from evenlens.data.captions.sources import columns_note, is_pages, passed_over_note, read_file
from evenlens.errors import InputError
from evenlens.results.base import short_hash


@dataclass(frozen=True)
class CaptionSet:
    """Images and their captions, row for row, sorted by id so that nothing depends on the file's order.

    `statuses` marks a caption as "refused", "error", "blank" or "cut". A `numbered` file had no ids, so its rows count
    from 1.
    """

    name: str
    layout: Layout
    ids: tuple[ImageId, ...]
    files: tuple[str | None, ...]
    splits: tuple[str | None, ...]
    captions: tuple[tuple[str, ...], ...]
    statuses: tuple[str | None, ...]
    notes: tuple[str, ...] = ()
    numbered: bool = False
    langs: tuple[str | None, ...] = ()  # as a page or a column declares them
    columns: tuple[str, ...] = ()  # those that were read

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def notes_with_columns(self) -> tuple[str, ...]:
        return (*columns_note(self.name, self.columns), *self.notes)

    def take(self, rows: Iterable[int]) -> "CaptionSet":
        chosen = list(rows)
        columns = {name: getattr(self, name) for name in ("ids", "files", "splits", "captions", "statuses", "langs")}
        kept: dict[str, Any] = {
            name: tuple(values[row] for row in chosen) for name, values in columns.items() if values
        }
        return replace(self, **kept)

    def digest(self) -> str:
        return short_hash(msgspec.json.encode([self.ids, self.captions, *filter(any, (self.statuses, self.langs))]))


def read_references(
    source: Any,
    column: str | None = None,
    id_column: str | None = None,
    *,
    column_optional: bool = False,
    beside_results: bool = False,
) -> CaptionSet:
    """Every image that has a caption. Empty captions are dropped and counted in `notes`."""
    reader = _read(
        source, CaptionReader(column, id_column, column_optional, references=True, beside_results=beside_results)
    )
    kept, empty = {}, 0
    for key, image in reader.images.items():
        captions = sorted(filter(str.strip, image.captions))
        empty += len(image.captions) - len(captions)
        if captions:
            image.captions, kept[key] = captions, image
    if not kept:
        raise InputError(f"{reader.name} holds no caption. Give a file with at least one image and its caption.")
    left_out = {"Empty captions": empty, "Images with no caption": len(reader.images) - len(kept)}
    reader.notes += [f"{what} left out of {reader.name}: {count:,}." for what, count in left_out.items() if count]
    return _sorted(reader, kept)


def read_results(
    source: Any, column: str | None = None, id_column: str | None = None, *, ids_optional: bool = False
) -> CaptionSet:
    """One system's captions: exactly one for each image, which may be empty."""
    reader = _read(source, CaptionReader(column, id_column, ids_optional=ids_optional))
    images = {key: image for key, image in reader.images.items() if image.captions}
    if not images:
        raise InputError(f"{reader.name} holds no caption. Give a file with one caption for each image.")
    for image in images.values():
        image.captions = list(dict.fromkeys(image.captions))  # an identical row counts once
    if repeated := [key for key, image in images.items() if len(image.captions) > 1]:
        cure = "Keep one caption for each image, or name one column with --column."
        if reader.layout in ("coco", "karpathy", "flickr") or 2 * len(repeated) > len(images):
            cure += " If these are the references, the results and references are swapped: give them with --references."
        raise InputError(
            f"{reader.name} has duplicate ids: image {repeated[0]!r} has {len(images[repeated[0]].captions)} captions, "
            f"and {len(repeated):,} of its {len(images):,} images have more than one. {cure}"
        )
    return _sorted(reader, images)


def read_pages(entries: Iterable[Entry], column: str | None, name: str) -> CaptionSet:
    """The alt texts of several files as one system. Each one's id is its place, or for a sidecar its picture."""
    reader, computed, passed_over = CaptionReader(ids_optional=True, name=name), 0, []
    above = Path(name).parent.as_posix() + "/" if Path(name).is_absolute() else ""  # stays out of reports
    for entry in entries:
        if not (file := read_file(entry, column)):
            passed_over.append(entry.name)
            continue
        reader.notes += file.notes
        reader.columns += [one for one in file.columns if one not in reader.columns]
        computed += file.computed
        for alt in file.texts:
            if file.entry.picture and alt.picture:
                reader.add(key := alt.picture.removeprefix(above), replace(alt, picture=key))
            else:
                reader.add("{}:{}:{}".format(file.entry.name.removeprefix(above), *file.position(alt)), alt)
    if not reader.images:
        raise InputError(f"{name} holds no alt text. Give pages, or a folder of pages or of captions.")
    if computed:
        reader.notes.append(f"Alt texts of {name} that a template or code fills in, so not read: {computed:,}.")
    reader.notes += passed_over_note(passed_over)
    return _sorted(reader, reader.images)


def _read(source: Any, reader: CaptionReader) -> CaptionReader:
    if is_pages(source):
        source = read_pages(find_files([source]), reader.column, str(source))
    if isinstance(source, CaptionSet):
        langs = source.langs or [None] * len(source)
        rows = zip(source.ids, source.files, source.splits, source.statuses, source.captions, langs, strict=True)
        reader.images = {
            key: Image(file, split, status, list(texts), lang) for key, file, split, status, texts, lang in rows
        }
        reader.name, reader.layout, reader.numbered = source.name, source.layout, source.numbered
        reader.notes, reader.columns = list(source.notes), list(source.columns)
    else:
        reader.read(source)
    return reader


def _sorted(reader: CaptionReader, images: Mapping[ImageId, Image]) -> CaptionSet:
    ids = tuple(sorted(images, key=lambda key: (isinstance(key, str), key)))
    rows = ((i.file, i.split, tuple(map(str, i.captions)), i.status, i.lang) for i in map(images.__getitem__, ids))
    files, splits, captions, statuses, langs = zip(*rows, strict=True)
    about = tuple(reader.notes), reader.numbered, langs, tuple(reader.columns)
    return CaptionSet(reader.name, reader.layout, ids, files, splits, captions, statuses, *about)
