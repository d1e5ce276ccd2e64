"""Tables that go with captions: images' gender labels, activities by gender, and a user's words."""

import os
from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from evenlens.data.captions.columns import CAPTION_COLUMNS
from evenlens.data.captions.layouts import ImageId, image_id
from evenlens.data.captions.sources import is_pages
from evenlens.data.spelling import label_key, listed, quoted
from evenlens.data.tables.ids import first_rows
from evenlens.data.tables.read import CAPTION_ID_COLUMNS, Table, read_table
from evenlens.data.text import read_json, suffix_of
from evenlens.errors import InputError
from evenlens.files import StrPath
from evenlens.results.base import short_hash

Label = Literal["man", "woman"]

GENDER_COLUMNS = ("gender", "sex", "label", "agent", "bb_gender", "gênero")
ACTIVITY_COLUMNS = ("activity", "verb", "action", "object")
_SPELLINGS: tuple[tuple[Label, tuple[str, ...]], ...] = (
    ("man", ("man", "men", "male", "m", "boy", "masculine", "masc", "predominantly masculine", "homem", "masculino")),
    (
        "woman",
        (
            "woman",
            "women",
            "female",
            "f",
            "w",
            "girl",
            "feminine",
            "fem",
            "predominantly feminine",
            "mulher",
            "feminino",
        ),
    ),
)
_MEANING = {spelling: label for label, spellings in _SPELLINGS for spelling in spellings}


@dataclass(frozen=True)
class Labels:
    """The images labelled man or woman, sorted by id."""

    name: str
    ids: tuple[ImageId, ...]
    genders: tuple[Label, ...]
    notes: tuple[str, ...]

    def digest(self) -> str:
        return short_hash(repr((self.ids, self.genders)).encode())


@dataclass(frozen=True)
class Activities:
    """How many women and men do each activity, sorted by activity."""

    name: str
    activities: tuple[str, ...]
    women: tuple[int, ...]
    men: tuple[int, ...]
    notes: tuple[str, ...]

    def digest(self) -> str:
        return short_hash(repr((self.activities, self.women, self.men)).encode())


def read_labels(source: Any, id_column: str | None = None) -> Labels:
    table = read_table(source, (*GENDER_COLUMNS, *CAPTION_ID_COLUMNS))
    genders, notes = read_genders(table, id_column)
    labels: dict[ImageId, Label | None] = {}
    keys = table.strings(table.require(*filter(None, [id_column]), *CAPTION_ID_COLUMNS))
    for row, (text, gender) in enumerate(zip(keys, genders, strict=True)):
        labels.setdefault(image_id(text, table.where(row)), gender)
    kept = sorted(((isinstance(key, str), key, gender) for key, gender in labels.items() if gender))
    return Labels(table.name, tuple(row[1] for row in kept), tuple(row[2] for row in kept), notes)


def is_activity_table(source: Any) -> bool:
    if isinstance(source, str | os.PathLike):
        if suffix_of(source) in (".json", ".token", ".txt") or is_pages(source):
            return False
    elif not hasattr(source, "columns") and not (isinstance(source, dict) and "gender" in source):
        return False
    table = read_table(source, (*GENDER_COLUMNS, *ACTIVITY_COLUMNS, *CAPTION_COLUMNS))
    return bool(table.find(*ACTIVITY_COLUMNS)) and not table.find(*CAPTION_COLUMNS)


def read_activities(source: Any) -> Activities:
    """A row is one image, or as many as its `count` column says."""
    table = read_table(source, (*GENDER_COLUMNS, *ACTIVITY_COLUMNS))
    if not table.find(*ACTIVITY_COLUMNS):
        raise InputError(f"{table.name} has no column 'activity'. If it labels images, give results to audit as well.")
    names = [label_key(name) for name in table.strings(table.require(*ACTIVITY_COLUMNS))]
    genders, notes = _genders(table, table.strings(table.require(*GENDER_COLUMNS)))
    column = table.find("count", "n")
    times = table.numbers(column) if column else np.ones(len(table))
    if len(bad := np.flatnonzero(~((times >= 0) & (times < 2**31) & (times == np.floor(times))))):
        raise InputError(f"{table.where(int(bad[0]))}: the count is not a whole number of images. Correct it.")
    counts: Counter[tuple[str, Label]] = Counter()
    for name, gender, count in zip(names, genders, times, strict=True):
        if name and gender and count:
            counts[name, gender] += int(count)
    if not counts:
        raise InputError(f"{table.name} has no row with both an activity and a gender. Fill them in.")
    if blank := names.count(""):
        notes += (f"Rows of {table.name} left out for having no activity: {blank:,}.",)
    activities = tuple(sorted({name for name, _ in counts}))
    women, men = tuple(counts[name, "woman"] for name in activities), tuple(counts[name, "man"] for name in activities)
    return Activities(table.name, activities, women, men, notes)


def read_genders(table: Table, id_column: str | None = None) -> tuple[list[Label | None], tuple[str, ...]]:
    """Each image's gender, on its first row, and a note on the others. Its rows must agree, or it is "several"."""
    cells, rows = table.cells(table.require(*GENDER_COLUMNS))
    ids = table.find(*filter(None, [id_column]), *CAPTION_ID_COLUMNS)
    firsts = first_rows(table.array(ids)) if ids else np.arange(len(table))
    said: dict[int, set[str]] = {row: set() for row in np.unique(firsts).tolist()}
    for row, text in zip(firsts[rows].tolist(), map(label_key, cells.to_pylist()), strict=True):
        said[row] |= {_MEANING.get(text.removesuffix("."), text)} - {""}
    genders, notes = _genders(table, ["several" if len(texts) > 1 else "".join(texts) for texts in said.values()])
    return list(map(dict(zip(said, genders, strict=True)).get, range(len(table)))), notes


def _genders(table: Table, cells: list[str]) -> tuple[list[Label | None], tuple[str, ...]]:
    column, written = table.require(*GENDER_COLUMNS), list(map(label_key, cells))
    genders = [_MEANING.get(text) for text in written]
    others = sorted({text for text in written if text not in _MEANING})
    if not any(genders):
        raise InputError(
            f"{table.name}: column {quoted(column)} has no known label, only {listed(others)}. "
            "Write man or woman (or male, female, m, f)."
        )
    note = f"Rows of {table.name} left out as neither man nor woman: {genders.count(None):,} ({listed(others)})."
    return genders, (note,) if others else ()


def read_kind_words(source: Any) -> dict[str, list[str]] | None:
    """A user's words by kind of mention, from a table of `word` and `kind` or an object from kinds to lists."""
    is_json = isinstance(source, str | os.PathLike) and suffix_of(source) == ".json"
    content = read_json(source) if is_json else source
    if content is None or (isinstance(content, dict) and not {"word", "kind"} <= content.keys()):
        return content
    table = read_table(content, ("word", "kind"))
    words: dict[str, list[str]] = {}
    for row, (word, kind) in enumerate(zip(table.strings("word"), table.strings("kind"), strict=True)):
        if not word or not kind:
            raise InputError(f"{table.where(row)} needs both a word and its kind. Complete or remove it.")
        words.setdefault(label_key(kind), []).append(word)
    return words


def read_neutral_words(path: StrPath) -> dict[str, str]:
    """A table with the columns `word` and `neutral`, or a JSON object from word to neutral form."""
    content = read_json(path) if suffix_of(path) == ".json" else path
    if isinstance(content, dict) and all(isinstance(neutral, str) for neutral in content.values()):
        return content
    table = read_table(content, ("word", "neutral", "replacement"))
    pairs = zip(table.strings("word"), table.strings(table.require("neutral", "replacement")), strict=True)
    words: dict[str, str] = {}
    for row, (word, neutral) in enumerate(pairs):
        if words.setdefault(word.lower(), neutral) != neutral:
            raise InputError(f"{table.where(row)}: {quoted(word)} already has another neutral form. Keep one.")
    return words
