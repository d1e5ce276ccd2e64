"""What the caption jobs share: named systems, their references, and the join of the two."""

import gc
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from evenlens.data.captions.columns import CAPTION_COLUMNS
from evenlens.data.captions.find import find_files
from evenlens.data.captions.read import CaptionSet, read_pages, read_references, read_results
from evenlens.data.captions.sources import is_pages
from evenlens.data.spelling import listed
from evenlens.data.tables.read import CAPTION_ID_COLUMNS
from evenlens.data.text import suffix_of
from evenlens.errors import InputError
from evenlens.results.base import short_hash
from evenlens.results.captions import Coverage
from evenlens.text.detect import require_language
from evenlens.workflows.captions.house import HouseStyle
from evenlens.workflows.captions.options import CaptionAuditOptions, ScoreOptions


@dataclass(frozen=True)
class System:
    """A system's captions of some of the judged images: `rows` says which, in rising order.

    `places` are the same captions' rows in its results.
    """

    name: str
    rows: np.ndarray
    places: np.ndarray
    results: CaptionSet
    coverage: Coverage

    @cached_property
    def captions(self) -> list[str]:
        return [self.results.captions[place][0] for place in self.places.tolist()]

    def on(self, rows: np.ndarray) -> list[str]:
        return [self.captions[place] for place in np.searchsorted(self.rows, rows)]

    def keep(self, kept: Sequence[bool]) -> "System":
        coverage = replace(self.coverage, n=sum(kept))
        return replace(self, rows=self.rows[list(kept)], places=self.places[list(kept)], coverage=coverage)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Turn off garbage collection: captions make millions of small objects and no cycles."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def named_sources(options: ScoreOptions | CaptionAuditOptions) -> list[tuple[str | None, Any]]:
    """Each system's name, if it was given one, and source: from one source, a list of them, or a mapping."""
    results, record_keys = options.results, (options.column, *CAPTION_COLUMNS, *CAPTION_ID_COLUMNS)
    if isinstance(results, Mapping) and all(_is_source(one, record_keys) for one in results.values()):
        return [(str(name), source) for name, source in results.items()]
    listed_sources = isinstance(results, list | tuple) and all(
        _is_source(one, record_keys) or _is_path(one) for one in results
    )
    return [(None, source) for source in (results if listed_sources else [] if results is None else [results])]


def read_systems(
    options: ScoreOptions | CaptionAuditOptions, house: HouseStyle | None = None, *, ids_optional: bool = False
) -> dict[str, CaptionSet]:
    """Each system's captions by its name."""
    house = house or HouseStyle()
    named = _with_pages_read(options, house)
    read = [
        read_results(one, options.column or house.column, options.id_column, ids_optional=ids_optional)
        for _, one in named
    ]
    names = zip((name for name, _ in named), _names([one.name for one in read]), strict=True)
    return dict(zip((given or default for given, default in names), read, strict=True))


def _with_pages_read(options: ScoreOptions | CaptionAuditOptions, house: HouseStyle) -> list[tuple[str | None, Any]]:
    """`named_sources`, with each folder read as one system, and all single pages and sidecars as another."""
    sources, pages = list[tuple[str | None, Any]](), []

    def read(paths: list[Any], name: str) -> CaptionSet:
        return read_pages(find_files(paths, house.exclude, house.folder), options.column or house.column, name)

    for name, source in named_sources(options):
        if not is_pages(source):
            sources.append((name, source))
        elif name is None and os.path.isfile(source) and suffix_of(source) != ".zip":  # noqa: PTH113
            pages.append(source)
        else:
            sources.append((name, read([source], str(source) if Path(source).name else Path(source).resolve().name)))
    return sources + ([(None, read(pages, "pages" if pages[1:] else str(pages[0])))] if pages else [])


def _is_path(value: Any) -> bool:
    """In a list, text is a path unless it reads as a sentence."""
    return isinstance(value, str) and (len(value.split()) == 1 or os.path.isfile(value))  # noqa: PTH113


def _is_source(value: Any, record_keys: Sequence[str | None]) -> bool:
    """Whether this is a whole system's captions, and not one record, one caption or one image's captions."""
    if isinstance(value, str):
        return bool(re.search(r"\.[A-Za-z]{2,7}$", value))
    if isinstance(value, Mapping):
        return not any(isinstance(value.get(key, ()), str | None) for key in record_keys)
    if isinstance(value, list):
        return bool(value) and isinstance(value[0], Mapping) and not _is_model_output(value[0])
    return isinstance(value, os.PathLike | CaptionSet) or hasattr(value, "columns")


def _is_model_output(record: Mapping[str, Any]) -> bool:
    return not record.keys() & set(CAPTION_ID_COLUMNS) and ("generated_text" in record or "role" in record)


def _names(paths: Sequence[str]) -> list[str]:
    """Files' stems, with the folder where two share one, and then a number."""
    stems = [Path(Path(path).name.removesuffix(".gz")).stem for path in paths]
    names = [
        f"{Path(p).parent.name}/{s}".lstrip("/") if stems.count(s) > 1 else s for p, s in zip(paths, stems, strict=True)
    ]
    seen: Counter[str] = Counter()
    for place, name in enumerate(list(names)):
        seen[name] += 1
        names[place] = name if seen[name] == 1 else f"{name}-{seen[name]}"
    return names


def load_references(options: ScoreOptions | CaptionAuditOptions, systems: Mapping[str, CaptionSet]) -> CaptionSet:
    """--column applies to the references too where they have it, unless one file holds both them and results."""
    source, column = options.references, options.reference_column
    shared = any(_is_same(source, one) for _, one in named_sources(options))
    optional = column is None and bool(systems)
    column = column or (None if shared else options.column)
    references = read_references(source, column, options.id_column, column_optional=optional, beside_results=shared)
    if references.layout == "list" and all(len(texts) == 1 for texts in references.captions):
        for system in systems.values():
            if system.layout in ("coco", "karpathy"):
                raise InputError(
                    f"The results and references look swapped: {system.name} is an annotation file, and "
                    f"{references.name} is a list of results. Give the annotations with --references."
                )
    return references


def _is_same(first: Any, second: Any) -> bool:
    paths = [Path(one).resolve() for one in (first, second) if isinstance(one, str | os.PathLike)]
    return first is second or (len(paths) == 2 and paths[0] == paths[1])


def in_split(references: CaptionSet, split: str | None) -> np.ndarray:
    if split is None:
        return np.ones(len(references), bool)
    chosen = np.array([(name or "").lower() == split.lower() for name in references.splits])
    if not chosen.any():
        known = listed(sorted(set(filter(None, references.splits))))
        raise InputError(f"{references.name} has no split {split!r}. Its splits are: {known}.")
    return chosen


def data_hashes(
    references: CaptionSet | None, split: str | None, systems: Mapping[str, CaptionSet], **tables: Any
) -> dict[str, str]:
    """Each input's content hash. The references' file names count only where another input may be joined by them."""
    inputs = {role: table for role, table in tables.items() if table}
    inputs |= {f"{name} (results)" if name in ("references", *tables) else name: one for name, one in systems.items()}
    hashes = {name: one.digest() for name, one in inputs.items()}
    if references is None:
        return hashes
    chosen, known = references.take(np.flatnonzero(in_split(references, split))), set(references.ids)
    if any(references.files) and not all(known.issuperset(one.ids) for one in inputs.values()):
        hashes["file names"] = short_hash(repr(references.files).encode())
    return {"references": chosen.digest()} | hashes


def join(name: str, results: CaptionSet, rows: np.ndarray, wanted: np.ndarray, what: str) -> System:
    """The system's captions of the `wanted` images, which `what` describes. `rows` has each result's image."""
    kept = np.flatnonzero((rows >= 0) & wanted[rows])
    if not len(kept):
        raise InputError(f"{results.name} has no id in common with {what}. Give results for those images.")
    kept = kept[np.argsort(rows[kept])]
    if len(twice := np.flatnonzero(np.diff(rows[kept]) == 0)):
        twins = [results.ids[place] for place in kept[twice[0] :][:2]]
        raise InputError(f"{results.name} has duplicate ids: {listed(twins)} are one image. Keep one.")
    empty = sum(not results.captions[place][0].strip() for place in kept)
    unmatched = int((rows < 0).sum())
    coverage = Coverage(len(kept), unmatched, int(wanted.sum()) - len(kept), empty, len(rows) - unmatched - len(kept))
    return System(name, rows[kept], kept, results, coverage)


def language_notes(lang: str, *sets: CaptionSet) -> tuple[str, ...]:
    """Refuses a set that is in another language. A note says where a few of its captions are."""
    return tuple(note for one in sets for note in require_language(list(chain(*one.captions)), one.name, lang))
