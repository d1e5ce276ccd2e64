"""Class names and templates for zero-shot classification."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Any

from evenlens.data.spelling import column_key, label_key, listed, quoted, tidy
from evenlens.data.tables.read import TABLE_SUFFIXES, read_table
from evenlens.data.text import read_json, read_lines, suffix_of
from evenlens.errors import InputError

DEFAULT_TEMPLATES = MappingProxyType({"en": "a photo of a {}.", "pt": "uma foto de um {}."})
WORDNET_ID = r"n\d{8}"
_CLASS_COLUMNS = ("id", "wnid", "folder", "label", "index")
_SLOT = r"\{(?:c|0|label|class)?\}"  # CLIP_benchmark writes {c}


@dataclass(frozen=True)
class ClassNames:
    """Names in class order. `by_label` finds a class from an id, a folder's name or its name in any language."""

    origin: str
    names: tuple[str, ...]
    by_label: Mapping[str, int]
    has_ids: bool


def load_templates(source: Any, lang: str, task: str) -> tuple[str, ...]:
    """From a literal, a list, a file of lines or JSON. Each comes back with one `{}`."""
    if source is None:
        return (DEFAULT_TEMPLATES[lang],)
    origin, content = "The templates", source
    if isinstance(source, str) and re.search(_SLOT, source):
        content = [source]
    elif isinstance(source, str | os.PathLike):
        if not Path(source).exists():
            raise InputError(f"{source} is neither a file of templates nor a template with {{}} for the class's name.")
        origin, content = str(source), read_json(source) if suffix_of(source) == ".json" else read_lines(source)
    if isinstance(content, Mapping):
        content = _entry(content, (f"{lang}_templates", "templates", lang, task), origin, "templates")
    templates = tuple(re.sub(_SLOT, "{}", template) for template in _texts(content, origin))
    for template in templates:
        if re.sub(r"[^{}]", "", template) != "{}" or "{}" not in template:
            raise InputError(f"{origin}: {quoted(template)} needs one {{}} for the class's name, and no other braces.")
    return templates


def names_beside_templates(source: Any, lang: str) -> ClassNames | None:
    """A JSON file of templates may name the classes too."""
    if not isinstance(source, str | os.PathLike) or suffix_of(source) != ".json":
        return None
    content = read_json(source)
    return (
        _from_json(content, str(source), lang, "")
        if isinstance(content, dict) and f"{lang}_classes" in content
        else None
    )


def load_names(source: Any, lang: str, task: str) -> ClassNames:
    """From a list, a mapping of label to name, JSON, a table, or lines that may start with ImageNet's ids."""
    if not isinstance(source, str | os.PathLike):
        return _from_json(source, "The class names", lang, task)
    origin, suffix = str(source), suffix_of(source)
    if suffix == ".json":
        return _from_json(read_json(source), origin, lang, task)
    if suffix not in TABLE_SUFFIXES or suffix in (".csv", ".tsv"):
        lines = read_lines(source)
        if pairs := _pairs(lines):
            return _named(origin, [name for _, name in pairs], [label for label, _ in pairs])
        if suffix not in TABLE_SUFFIXES:
            return _named(origin, _texts(lines, origin))
    table = read_table(source, (*_CLASS_COLUMNS, "name", lang))
    names = table.strings(table.find(f"name_{lang}", lang) or table.require("name", "class_name", "class"))
    ids = table.find(*_CLASS_COLUMNS)
    return _named(origin, _texts(names, origin), *([table.strings(ids)] if ids else []))


def _pairs(lines: Sequence[str]) -> list[tuple[str, str]]:
    """Lines such as "n01440764 tench, Tinca tinca" or "0: tench". The first synonym is the name."""
    matches = [re.fullmatch(rf'({WORDNET_ID}|\d+)[\s,:;.]+"?([^,"]+).*', line) for line in lines]
    pairs = [(match[1], match[2]) for match in matches if match]
    numbers = [int(label) for label, _ in pairs if label.isdecimal()]
    counted = numbers in (list(range(len(numbers))), list(range(1, len(numbers) + 1)))  # not "737 Max", "747 Jumbo"
    return pairs if len(pairs) == len(lines) and counted else []


def _from_json(content: Any, origin: str, lang: str, task: str) -> ClassNames:
    if not isinstance(content, Mapping):
        return _named(origin, _texts(content, origin))
    if all(isinstance(name, str) for name in content.values()):
        return _named(origin, _texts(list(content.values()), origin), list(map(str, content)))
    if all(str(key).isdecimal() and len(_texts(pair, origin)) == 2 for key, pair in content.items()):
        ids, spelled = zip(*content.values(), strict=True)  # {"0": ["n01440764", "tench"]}
        return _named(origin, [name.replace("_", " ") for name in spelled], ids, list(content))
    names = _texts(_entry(content, (f"{lang}_classes", "classes", lang, task), origin, "class names"), origin)
    aliases = [_texts(value, origin) for key, value in content.items() if key == "folders" or key.endswith("_classes")]
    if any(len(labels) != len(names) for labels in aliases):
        raise InputError(f"{origin}: its lists of folders and classes differ in length. Give each class in every list.")
    return _named(origin, names, *aliases)


def _named(origin: str, names: Sequence[str], *labels: Sequence[str]) -> ClassNames:
    by_label: dict[str, int] = {}
    for spelled in (*labels, names):
        for index, label in enumerate(spelled):
            by_label.setdefault(class_key(label), index)
    return ClassNames(origin, tuple(map(tidy, names)), by_label, bool(labels))


def class_key(label: str) -> str:
    return label_key(label.replace("_", " "))


def _entry(content: Mapping, keys: Sequence[str], origin: str, what: str) -> Any:
    spelled = {column_key(str(key)): key for key in content}
    for key in keys:
        if column_key(key) in spelled:
            return content[spelled[column_key(key)]]
    raise InputError(f"{origin} has no {what} under {listed(filter(None, keys))}. Its keys are: {listed(content)}.")


def _texts(content: Any, origin: str) -> list[str]:
    if (
        not isinstance(content, list | tuple)
        or not content
        or not all(isinstance(x, str) and x.strip() for x in content)
    ):
        raise InputError(f"{origin} must hold a list of texts, none of them blank.")
    return [tidy(text) for text in content]
