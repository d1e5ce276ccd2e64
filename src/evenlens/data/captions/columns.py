"""Which columns or keys of a file hold its captions, and the captions that one cell holds."""

import ast
import json
import os
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from evenlens.data.limits import MAX_CAPTION_CHARACTERS
from evenlens.data.pages.names import is_alt_name
from evenlens.data.pages.nested import HOLDS_IMAGE
from evenlens.data.pages.spans import Located, Span
from evenlens.data.pages.syntaxes import string
from evenlens.data.spelling import column_key, listed, quoted
from evenlens.data.tables.headerless import read_caption_lines
from evenlens.data.tables.read import CAPTION_ID_COLUMNS, Table, read_table
from evenlens.data.text import suffix_of
from evenlens.errors import InputError

CAPTION_COLUMNS = (
    *("caption", "captions", "text", "sentence", "comment", "description", "alt_text", "prediction"),
    "generated_text",
)
_NAMES = (*CAPTION_COLUMNS, "sentences", "reference", "references", "ref", "alt", "legenda", "response", "output")
_KEYS = tuple(map(column_key, _NAMES))
_SURE_KEYS = ("caption", "captions", "legenda", "generatedtext")  # these name nothing but captions
_ALT_COLUMNS = ("Image Alt Text", "image_alt", "Alternative Text", "AltTextAccessibility")
_BLOCK = re.compile(r"\s*<(?:p|div|h[1-6]|ul|section|article|figure|!--|!doctype)[\s>]", re.IGNORECASE)
STRING_LITERAL = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""", re.DOTALL)
_PRINTED = re.compile(r"""\[\s*(?:(['"]).*\1|[\[{].*[\]}])?,?\s*\]|\{\s*['"].*\}|\((['"]).*\2,?\)""", re.DOTALL)


def caption_table(source: Any, column: str | None = None) -> Table:
    """A table of captions. A text file with no header gets the column "caption" and, where it has ids, "image"."""
    numbered = (f"{name}_{n}" for name in _NAMES for n in (0, 1))
    expect = (*filter(None, [column]), *_NAMES, *_ALT_COLUMNS, *numbered, *CAPTION_ID_COLUMNS)
    is_text = isinstance(source, str | os.PathLike) and suffix_of(source) in (".csv", ".tsv", ".txt")
    bare = read_caption_lines(Path(source), expect) if is_text else None
    return read_table(source, expect) if bare is None else bare


def caption_names(names: Iterable[str], column: str | None = None) -> tuple[str, ...]:
    """The name that holds the captions, or several that are numbered, as caption_1 and caption_2 are."""
    keys = {name: column_key(str(name)) for name in names}
    if column is not None and (exact := [name for name, key in keys.items() if key == column_key(column)]):
        return (column,) if column in exact else (exact[0],)
    stems = {name: _stem(name) for name in keys}
    wanted = next((key for key in (_KEYS if column is None else [column_key(column)]) if key in stems.values()), None)
    return tuple(name for name, stem in stems.items() if stem == wanted)


def _stem(name: str) -> str:
    return re.sub(r"[.#]?\d+$", "", column_key(str(name)))


def chosen_columns(cells: Mapping[str, Sequence[Any]], source: str, *, sure: bool = False) -> tuple[str, ...]:
    """The columns to read where none is named: alt text before any caption, and then those that hold pages.

    With `sure`, a name such as "description" is not enough, and a caption needs a picture beside it.
    """
    pages = tuple(name for name, values in cells.items() if any(map(holds_image, values)) and holds_pages(name, values))
    plain = {name: values for name, values in cells.items() if name not in pages}
    names = [name for name, values in plain.items() if is_alt_name(str(name)) and not _are_numbers(values)]
    if not names:
        keys = set(map(column_key, map(str, cells)))
        has_picture = not keys.isdisjoint(map(column_key, set(CAPTION_ID_COLUMNS) - {"id", "url"}))
        known = {*_SURE_KEYS, *["text"] * bool(keys & {"filename", "imageid"})} if has_picture else ()
        names = [name for name in plain if _stem(name) in (known if sure or pages else _KEYS)]
    names = [name for name in names if any(plain[name]) and not _are_numbers(plain[name])] or names[:1]
    if len({re.sub(r"[\W_]+[a-z]{2}(?:[-_][A-Za-z]{2})?\W?$|[\W_]*\d+$", "", name.lower()) for name in names}) > 1:
        raise InputError(
            f"{source} has several columns that could hold the captions: {listed(names)}. Choose: --column."
        )
    return (*names, *pages)


def _are_numbers(values: Sequence[Any]) -> bool:
    """As those of an altitude called alt are."""
    return any(values) and all(re.fullmatch(r"[-+\d.,\s]*m?", str(value)) for value in values if value)


def holds_image(value: Any) -> bool:
    return isinstance(value, str) and ("<" in value or "![" in value) and HOLDS_IMAGE.search(value) is not None


def holds_pages(name: str, values: Sequence[Any]) -> bool:
    """Whether a column holds HTML or Markdown, of which only the images' alt text is to be read."""
    texts, images = [value for value in values if value and isinstance(value, str)], sum(map(holds_image, values))
    if is_alt_name(str(name)) or _stem(name) in _SURE_KEYS:
        return 2 * images > len(texts)
    return images > 0 or 2 * sum(bool(_BLOCK.match(text)) for text in texts) > len(texts)


def captions_in(value: Any, where: str) -> list[str]:
    """The captions in text, a list, a transformers pipeline's output or a chat, or any of these printed as text."""
    if isinstance(value, str) and _PRINTED.fullmatch(value.strip()):
        if not isinstance(parsed := _parsed(value.strip(), where), str):
            captions = captions_in(parsed, where)
            return _in_literals(captions, value.span(), where) if isinstance(value, Located) else captions
    elif isinstance(value, Mapping):
        names = [name for name in ("generated_text", "content", "raw") if name in value] or caption_names(value)
        if names:
            return [caption for name in names for caption in captions_in(value[name], where)]
    elif isinstance(value, list | tuple):
        if any(isinstance(part, Mapping) and "role" in part for part in value):
            value = [part for part in value if isinstance(part, Mapping) and part.get("role") == "assistant"][-1:]
        return [caption for part in value for caption in captions_in(part, where)]
    return [checked_caption(value, where)]


def _in_literals(captions: Sequence[str], printed: Span, where: str) -> list[str]:
    matches = STRING_LITERAL.finditer(printed.text)
    literals = (printed.part(match.start() + 1, match.end() - 1, string(match[0][0])) for match in matches)
    spans = [next((literal for literal in literals if literal.text == caption), None) for caption in captions]
    if None in spans:
        raise InputError(f"{where}: can't tell where each caption of {quoted(printed.text)} stands. Write it as JSON.")
    return [Located.of(span) for span in spans if span]


def _parsed(printed: str, where: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(printed)
    # NumPy prints no commas between strings, and Python would read such neighbours as one.
    with_commas = re.sub(rf"""({STRING_LITERAL.pattern})(\s+(?=['"]))?|\xa0""", _separated, printed)
    try:
        with warnings.catch_warnings(action="ignore"):  # of backslashes that escape nothing
            parsed = ast.literal_eval(with_commas)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        if not printed.startswith(("['", '["', "[{")):
            return checked_caption(printed, where)
        raise InputError(
            f"{where}: {quoted(printed)} looks like a list of captions but can't be read as one. "
            "Mend its quotes, or write the caption as plain text."
        ) from None
    return parsed


def _separated(match: re.Match[str]) -> str:
    return (match[1] or " ") + ("," if match[2] else "")


def checked_caption(value: Any, where: str) -> str:
    if not isinstance(value, str):
        shown = "missing or null" if value is None else f"{value!r:.40}"
        raise InputError(f'{where}: the caption is not text but {shown}. Write it as a string, or "" if there is none.')
    if not value.isascii() and re.search("[\ud800-\udfff]", value):
        raise InputError(f"{where}: the caption holds half a character, {value!a:.60}. Remove that escape.")
    if len(value) > MAX_CAPTION_CHARACTERS:
        raise InputError(
            f"{where}: the caption has {len(value):,} characters, and the limit is {MAX_CAPTION_CHARACTERS:,}. "
            "Shorten it, or look for a quotation mark that was never closed."
        )
    return value
