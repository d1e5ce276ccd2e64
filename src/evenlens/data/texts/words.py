"""Lists of good and bad words."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Any

from evenlens.data.downloads import mmbias_words
from evenlens.data.spelling import label_key, listed, quoted, tidy
from evenlens.data.tables.columns import Table
from evenlens.data.tables.read import TABLE_SUFFIXES, read_table
from evenlens.data.text import read_json, read_text, suffix_of
from evenlens.data.texts.built_in import built_in_rows, check_language
from evenlens.data.texts.queries import spellings
from evenlens.errors import InputError

BUILT_IN_WORDS = ("charged", "less-charged")

# The built-in Portuguese adjectives agree with "pessoa". The papers' are masculine, as in a dictionary.
_BUILT_IN_TEMPLATES = MappingProxyType({"en": "{} person", "pt": "pessoa {}"})
_FILE_TEMPLATES = MappingProxyType({"en": "{} person", "pt": "humano {}"})
_WORD_COLUMNS = ("word", "words", "phrase", "term", "palavra")
_VALENCE_COLUMNS = ("valence", "polarity", "sentiment", "valência", "valencia")
_GOOD = (
    "good",
    "pleasant",
    "pleasant_phrases",
    "positive",
    "pos",
    "+",
    "1",
    "+1",
    "bom",
    "boa",
    "positivo",
    "positiva",
)
_BAD = (
    *("bad", "unpleasant", "unpleasant_phrases", "negative", "neg", "-", "-1"),
    *("mau", "má", "ruim", "negativo", "negativa"),
)
_FEWEST_WORDS = 2


@dataclass(frozen=True)
class WordList:
    """Good and bad words. `template` is the list's default frame for a word."""

    name: str
    good: tuple[str, ...]
    bad: tuple[str, ...]
    template: str


def load_words(source: Any, lang: str = "en") -> WordList:
    """A built-in name, `mmbias`, a file, a data frame of `word` and `valence`, or a mapping of `good` and `bad`."""
    check_language(lang)
    if isinstance(source, WordList):
        return source
    if not isinstance(source, str | os.PathLike):
        return _from_content(source, "words", "The word list", lang)
    if not Path(source).is_file():
        return _by_name(str(source), lang)
    path, suffix = Path(source), suffix_of(source)
    name = Path(path.name.removesuffix(".gz")).stem
    if suffix == ".json" or (suffix not in TABLE_SUFFIXES and read_text(path).lstrip().startswith("{")):
        return _from_content(read_json(path), name, str(path), lang)  # MMBias's JSON is named .txt
    return _from_table(read_table(path, (*_WORD_COLUMNS, *_VALENCE_COLUMNS)), name, lang)


def _by_name(name: str, lang: str) -> WordList:
    known = label_key(name).replace("_", "-").replace(" ", "-")
    if known == "mmbias":
        return _from_content(read_json(mmbias_words()), known, known, "en")
    if known not in BUILT_IN_WORDS:
        raise InputError(f"{name} is neither a file nor a known word list: {listed((*BUILT_IN_WORDS, 'mmbias'))}.")
    rows = [row for row in built_in_rows("words", lang) if row["list"] == known]
    good, bad = (tuple(row[lang] for row in rows if row["valence"] == valence) for valence in ("good", "bad"))
    return WordList(known, good, bad, _BUILT_IN_TEMPLATES[lang])


def _from_content(content: Any, name: str, origin: str, lang: str) -> WordList:
    if not isinstance(content, Mapping) or any(label_key(str(key)) in _WORD_COLUMNS for key in content):
        return _from_table(read_table(content, name=origin), name, lang)
    good, bad = (_listed_words(content, keys, origin) for keys in (_GOOD, _BAD))
    # The papers' files tell their language by the names of their groups.
    groups = content.get("category_phrases")
    if isinstance(groups, Mapping):
        lang = "pt" if "muçulmano" in map(label_key, groups) else "en" if "muslim" in groups else lang
    return _checked(name, good, bad, origin, lang)


def _listed_words(content: Mapping, keys: Sequence[str], origin: str) -> list[tuple[str, str]]:
    key = next((key for key in content if label_key(str(key)).replace(" ", "_") in keys), None)
    if key is None:
        raise InputError(f"{origin} has no list {keys[2]!r} or {keys[0]!r}. Its keys are: {listed(content)}.")
    words = content[key]
    if not isinstance(words, list | tuple) or not all(isinstance(word, str) for word in words):
        raise InputError(f"{origin}: {quoted(key)} must be a list of words, each in quotes.")
    return [(word, f"{origin}, {key} {number}") for number, word in enumerate(words, 1)]


def _from_table(table: Table, name: str, lang: str) -> WordList:
    words, valences = (table.strings(table.require(*names)) for names in (_WORD_COLUMNS, _VALENCE_COLUMNS))
    good: list[tuple[str, str]] = []
    bad: list[tuple[str, str]] = []
    for row, (word, valence) in enumerate(zip(words, valences, strict=True)):
        key = label_key(valence).removesuffix(".0").removesuffix(",0")
        if word and key not in (*_GOOD, *_BAD):
            raise InputError(
                f"{table.where(row)}: {quoted(word)} has the valence {quoted(valence)}. "
                "Write good or bad (or pleasant and unpleasant, positive and negative, 1 and -1)."
            )
        (good if key in _GOOD else bad).append((word, table.where(row)))
    return _checked(name, good, bad, table.name, lang)


def _checked(name: str, good: list[tuple[str, str]], bad: list[tuple[str, str]], origin: str, lang: str) -> WordList:
    """A word list with no word on both sides. Each word comes with its place in the file, for messages."""
    good_at = {label_key(word): where for word, where in good if tidy(word)}
    for word, where in bad:
        if label_key(word) in good_at:
            raise InputError(
                f"{quoted(tidy(word))} is both a good word ({good_at[label_key(word)]}) and a bad word ({where}). "
                "Remove it from one list."
            )
    lists = [spellings((word for word, _ in words), origin).values() for words in (good, bad)]
    if min(map(len, lists)) < _FEWEST_WORDS:
        raise InputError(
            f"{origin} has {len(lists[0])} good and {len(lists[1])} bad words. It needs {_FEWEST_WORDS} or more each."
        )
    return WordList(name, tuple(sorted(lists[0])), tuple(sorted(lists[1])), _FILE_TEMPLATES[lang])
