"""Alt text in JSON and YAML of any shape: under keys named like alt or a dotted path, and in HTML within values."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from evenlens.data.limits import MAX_JSON_DEPTH
from evenlens.data.pages.html import html_alt_texts
from evenlens.data.pages.markdown import markdown_alt_texts
from evenlens.data.pages.names import (
    MAY_NAME_ALT,
    PICTURE_FILE,
    is_alt_name,
    is_language_code,
    language_code,
    language_in,
    picture_in,
)
from evenlens.data.pages.spans import VERBATIM, AltText, Located, Span, Syntax, one_byte_each, span_of
from evenlens.data.pages.syntaxes import FOLD, string
from evenlens.data.spelling import column_key
from evenlens.errors import InputError

HOLDS_IMAGE = re.compile(
    r"<(?:(?i:img)|Image)\s|<[\w-]++\s[^<>]*?(?<![\w-])alt=|!\[(?:[^\[\]\\]++|\\.|\[[^\[\]]*+\])*+\][(\[]"
)
_JSON_TOKEN = re.compile(r'("[^"\\]*+(?:\\.[^"\\]*+)*+")(\s*:)?|[{}]|(?<=[:\s])\d+(?=\s*[,}])')
_ALT_KEY = re.compile(rf"""(?:{MAY_NAME_ALT.pattern})[\w"'\\ -]{{0,40}}:""")
_NOT_BLANK = re.compile(r"\S")
_NOT_PLAIN = re.compile(r"""[:]\s|:$|\s#|[,\[\]{}\r\n\t]|^[-?:!&*#|>@`"'%\s]|^$|\s$""")


@dataclass(slots=True)
class Record:
    """An object of the document, with its plain values."""

    parent: "Record | None" = None
    values: dict[str, str] = field(default_factory=dict)

    def language(self, name: str) -> str | None:
        return language_in(self.values, name) or (self.parent.language("") if self.parent else None)


@dataclass(slots=True)
class Field:
    """A string of the document. `path` has the keys that lead to it, and no list's index."""

    path: tuple[str, ...]
    record: Record
    document: Span
    start: int
    end: int
    syntax: Syntax
    text: str
    is_alias: bool = False

    def span(self) -> Span:
        return self.document.part(self.start, self.end, self.syntax)


def json_fields(document: Span) -> Iterator[Field]:
    """The strings of JSON or JSON Lines that is known to be valid."""
    path: tuple[str, ...] = ()
    record, syntax = Record(), string('"', document.text.isascii() and "\\u" in document.text)
    for token in _JSON_TOKEN.finditer(document.text):
        text = json.loads(token[1]) if "\\" in token[0] else (token[1] or "")[1:-1]
        if token[2]:
            path = (*path[:-1], text)
        elif token[0] == "{":
            path, record = (*path, ""), Record(record)
        elif token[0] == "}":
            path, record = path[:-1], record.parent or record
        else:
            record.values.setdefault(path[-1] if path else "", text if token[1] else token[0])
            if token[1]:
                yield Field(path, record, document, token.start() + 1, token.end() - 1, syntax, text)


def json_alt_texts(document: Span, path: str | None = None) -> list[AltText]:
    return nested_alt_texts(list(json_fields(document)), path) if path or may_name_alt_text(document.text) else []


def value_alt_texts(value: Any, keys: tuple[str, ...], path: str | None = None) -> list[AltText]:
    """The alt texts in a table's cell that holds lists and records, or JSON. `keys` lead to it."""
    return nested_alt_texts(list(_value_fields(value, keys, Record())), path)


def _value_fields(value: Any, keys: tuple[str, ...], record: Record) -> Iterator[Field]:
    if isinstance(value, dict):
        record = Record(record, {key: part for key, part in value.items() if isinstance(part, str)})
        yield from (one for key, part in value.items() for one in _value_fields(part, (*keys, key), record))
    elif isinstance(value, list):
        yield from (one for part in value for one in _value_fields(part, keys, record))
    elif is_json_with_alt_text(value):
        yield from (replace(one, path=(*keys, *one.path)) for one in json_fields(span_of(value)))
    elif isinstance(value, str):
        yield Field(keys, record, span_of(value), 0, len(value), VERBATIM, value)


def may_name_alt_text(text: str) -> bool:
    """Whether JSON or YAML has a key like alt, or an image in a value."""
    has_image = ("<" in text or "![" in text) and HOLDS_IMAGE.search(text)
    return bool(has_image or _ALT_KEY.search(text) or "\\u003cimg" in text or "\\u003Cimg" in text)


def located_json(document: Span) -> list[Any]:
    """The values of JSON or JSON Lines that is known to be valid, with each string `Located`."""
    text, values = document.text, []
    syntax = string('"', text.isascii() and "\\u" in text)

    def located(_: str, start: int, strict: bool) -> tuple[str, int]:
        value, end = json.decoder.scanstring(text, start, strict)  # type: ignore[attr-defined]
        return Located(value, partial(document.part, start, end - 1, syntax)), end

    decoder: Any = json.JSONDecoder()
    decoder.parse_string, end = located, 0
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    while start := _NOT_BLANK.search(text, end):
        value, end = decoder.raw_decode(text, start.start())
        values.append(value)
    return values


def yaml_fields(document: Span) -> Iterator[Field]:
    """The scalars of YAML, from its parser's events. No alias is expanded, and no object is built."""
    import yaml

    levels: list[list[Any]] = []  # for each open list or mapping: whether it is a mapping, and the key being read
    record = Record()
    try:
        for event in yaml.parse(one_byte_each(document.text), getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            if isinstance(event, yaml.CollectionStartEvent):
                levels.append([isinstance(event, yaml.MappingStartEvent), None])
                record = Record(record) if levels[-1][0] else record
                if len(levels) > MAX_JSON_DEPTH:
                    raise InputError(
                        f"its YAML is nested deeper than the limit of {MAX_JSON_DEPTH} levels. Flatten it."
                    )
                continue
            text = ""
            if isinstance(event, yaml.CollectionEndEvent):
                record = (record.parent or record) if levels.pop()[0] else record
            elif isinstance(event, yaml.ScalarEvent):
                where = _scalar(document.text, event)
                text = document.part(*where).text
                if event.value and not (levels and levels[-1] == [True, None]):
                    path = tuple(key or "" for is_mapping, key in levels if is_mapping)
                    record.values.setdefault(path[-1] if path else "", text)
                    yield Field(path, record, document, *where, text)
            elif isinstance(event, yaml.AliasEvent) and levels and levels[-1][1]:
                start, end = event.start_mark.index, event.end_mark.index
                yield Field((levels[-1][1],), record, document, start, end, VERBATIM, "", is_alias=True)
            if levels and levels[-1][0]:
                levels[-1][1] = text if levels[-1][1] is None else None
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        line = document.root.text.count("\n", 0, document.offset(mark.index if mark else 0)) + 1
        raise InputError(f"its YAML is not valid at line {line}: {problem}. Correct it.") from error


def _scalar(text: str, event: Any) -> tuple[int, int, Syntax]:
    start, end = event.start_mark.index, event.end_mark.index
    if event.anchor or event.tag:
        start += len(re.split(r"(?<=\s)(?=[^\s&!])", text[start:end], maxsplit=1)[0])
    if event.style == '"':
        return start + 1, end - 1, string('"', folds=True)
    if event.style == "'":
        return start + 1, end - 1, _SINGLE_QUOTED
    if event.style in ("|", ">"):
        start = text.find("\n", start, end) + 1 or end
        indent = re.compile(r"(?:\s*\n)?( *)").match(text, start)[1]  # type: ignore[index]
        return start, end, Syntax(re.compile(rf"(?m)^{indent}"), lambda _: "", _on_one_line)
    return start, end, _PLAIN


def _on_one_line(text: str) -> str:
    return re.sub(r"[\r\n]+", " ", text)


def _quoted_if_needed(text: str, edited: str, old: str) -> str:
    is_plain = len(_NOT_PLAIN.findall(edited)) <= len(_NOT_PLAIN.findall(old)) and not re.search(r":\s|\s#", edited)
    return edited if is_plain else json.dumps(text, ensure_ascii=False)


_PLAIN = Syntax(re.compile(FOLD), lambda _: " ", _on_one_line, _quoted_if_needed)
_SINGLE_QUOTED = Syntax(
    re.compile(f"''|{FOLD}"),
    lambda escape: "'" if escape == "''" else " ",
    lambda text: _on_one_line(text).replace("'", "''"),
)


def embedded_alt_texts(value: Span) -> list[AltText]:
    """The alt texts of the images in a value that holds HTML, Markdown or JSON."""
    if is_json_with_alt_text(value.text):
        return json_alt_texts(value)
    return markdown_alt_texts(value) if "![" in value.text else html_alt_texts(value)


def nested_alt_texts(fields: Sequence[Field], path: str | None = None) -> list[AltText]:
    """The strings at `path`. With none, those named like alt, and the images in any other."""
    chosen = _at_path(fields, path) if path else [one for one in fields if _alt_key(one) or _embeds(one.text)]
    texts, with_images = [], {one.path for one in chosen if _embeds(one.text) and not _alt_key(one)}
    for one in chosen:
        name, last, dotted = _alt_key(one), "".join(one.path[-1:]), ".".join(one.path)
        lang = language_code(last) if name and is_language_code(last) else one.record.language(name)
        if _embeds(one.text):
            texts += [replace(alt, lang=alt.lang or lang, field=dotted) for alt in embedded_alt_texts(one.span())]
        elif one.path not in with_images:
            beside = one.record.parent if name not in ("", last) and one.record.parent else one.record
            picture = last if PICTURE_FILE.search(last) else picture_in(beside.values, name)
            texts.append(AltText(one.span().trimmed(), picture, lang, field=dotted, computed=one.is_alias))
    return texts


def is_json_with_alt_text(text: object) -> bool:
    """Whether a value is itself JSON that names alt text, as a content system's rich text is."""
    if not (isinstance(text, str) and text.startswith(("{", "[")) and may_name_alt_text(text)):
        return False
    try:
        return bool(json.loads(text))
    except (ValueError, RecursionError):
        return False


def _embeds(text: str) -> bool:
    return bool(HOLDS_IMAGE.search(text)) or is_json_with_alt_text(text)


def _alt_key(one: Field) -> str:
    """The key that names this string as alt text: its own or, as in alt: {en: ...}, the one above."""
    above, last = ("", "", *one.path)[-2:]
    if is_alt_name(last):
        return last
    is_variant = is_alt_name(above) and (
        is_language_code(last) or PICTURE_FILE.search(last) or last in ("text", "value")
    )
    return above if is_variant else ""


def _at_path(fields: Sequence[Field], path: str) -> list[Field]:
    """The path may leave out its first keys, but one that fits from the top fits nowhere else. * is any key or item."""
    keys = re.sub(r"^\$\.?|\[[\d*]*\]", "", path).strip(".").split(".")
    pattern = "".join(r"(?:\.[^.]*)?" if key == "*" else re.escape(f".{column_key(key)}") for key in keys)
    names = {keys: "".join(f".{column_key(key)}" for key in keys) for keys in {one.path for one in fields}}
    fitting = {keys for keys, name in names.items() if re.fullmatch(pattern, name)}
    fitting = fitting or {keys for keys, name in names.items() if re.search(f"{pattern}$", name)}
    return [one for one in fields if one.path in fitting]
