"""Each layout of caption file as images with their captions: COCO, Karpathy, lists of records, Flickr and tables."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

import pyarrow as pa

from evenlens.data.captions.columns import (
    CAPTION_COLUMNS,
    caption_names,
    caption_table,
    captions_in,
    checked_caption,
    chosen_columns,
    holds_image,
    holds_pages,
)
from evenlens.data.captions.flickr import flickr_captions, flickr_text
from evenlens.data.limits import MAX_CAPTION_CHARACTERS
from evenlens.data.pages.names import LANGUAGE_NAMES, is_alt_name, language_in
from evenlens.data.pages.nested import (
    embedded_alt_texts,
    is_json_with_alt_text,
    json_alt_texts,
    located_json,
    may_name_alt_text,
    value_alt_texts,
)
from evenlens.data.pages.spans import AltText, Located, Span, Syntax, span_of
from evenlens.data.pages.syntaxes import string
from evenlens.data.spelling import column_key, label_key, listed
from evenlens.data.tables.read import CAPTION_FILE_COLUMNS, CAPTION_ID_COLUMNS, JSON_LINES_SUFFIXES, Table
from evenlens.data.text import parse_json, read_text, suffix_of
from evenlens.errors import InputError

ImageId = int | str
Layout = Literal["coco", "karpathy", "list", "flickr", "table"]
STATUSES = ("refused", "error", "blank", "cut")  # what `captions generate` writes beside a caption that went wrong
_FLAGS = ("is_precanned", "is_rejected")  # VizWiz's marks of a stock sentence and of spam
_PICTURE_ID = re.compile(r"\d+|.+\.(?:jpe?g|png|webp|gif|avif|tiff?|hei[cf])", re.IGNORECASE)
_TRUE = ("true", "1", "yes", "verdadeiro", "wahr", "vrai")


@dataclass(slots=True)
class Image:
    file: str | None = None
    split: str | None = None
    status: str | None = None
    captions: list[str] = field(default_factory=list)
    lang: str | None = None


@dataclass
class CaptionReader:
    """Gathers one file's images. `column` and `id_column` name where the captions and the ids are.

    With `column_optional`, a file that lacks `column` is read by the usual names. With `ids_optional`, one that has no
    ids is `numbered` from 1, and each alt text is an image of its own. `references` with no alt text are in the first
    of the usual columns, and other captions in the `chosen_columns`. A file `found` in a folder may hold none.
    """

    column: str | None = None
    id_column: str | None = None
    column_optional: bool = False
    ids_optional: bool = False
    references: bool = False
    beside_results: bool = False  # so that an alt-text column is theirs
    found: bool = False

    name: str = "captions"
    layout: Layout = "list"
    images: dict[ImageId, Image] = field(default_factory=dict)
    columns: list[str] = field(default_factory=list)  # those that were read
    notes: list[str] = field(default_factory=list)
    numbered: bool = False
    flagged: int = 0
    tokens: dict[Span, Span] = field(default_factory=dict)  # Karpathy's files hold each caption twice
    _uses: Counter[ImageId] = field(default_factory=Counter)

    def read(self, source: Any) -> None:
        table_keys = ("caption", self.column, *CAPTION_ID_COLUMNS)  # other keys of a dictionary are ids
        is_path = isinstance(source, str | os.PathLike)
        self.name = str(Path(source)) if is_path else self.name
        if is_path and suffix_of(source) in (".json", *JSON_LINES_SUFFIXES):
            self.read_json(Span(read_text(source)))
        elif is_path and (text := flickr_text(Path(source))) is not None:
            self.read_flickr(Span(text))
        elif isinstance(source, list) or (isinstance(source, dict) and source.keys().isdisjoint(table_keys)):
            self._json(source)
        else:
            self.read_table(caption_table(source, self.column))
        if self.flagged:
            self.notes.append(f"Captions marked {' or '.join(_FLAGS)} left out of {self.name}: {self.flagged:,}.")

    def add(self, key: ImageId, alt: AltText) -> None:
        """One picture may have several alt texts, as on two pages or in two languages."""
        self._uses[key] += self.ids_optional
        if self._uses[key] > 1:
            key, self.numbered = f"{key} ({self._uses[key]})", False
        caption = checked_caption(Located.of(alt.span), f"{self.name} (image {key!r})")
        self.images.setdefault(key, Image(alt.picture, lang=alt.lang)).captions.append(caption)

    def read_json(self, document: Span, *, locate: bool = False) -> None:
        """A caption file or else, in JSON of any other shape, what `json_alt_texts` finds."""
        content = parse_json(document.text, self.name)
        if locate:
            content = values if len(values := located_json(document)) > 1 else values[0]
        if isinstance(content, dict) and suffix_of(self.name) in JSON_LINES_SUFFIXES:
            content = [content]
        records = _records_in(content)
        nested: list[AltText] = []
        if self.column and not caption_names({key for one in records or () for key in one}, self.column):
            nested = json_alt_texts(document, self.column)
        if not nested and (not self.column or self.column_optional) and not self.references:
            depth = isinstance(content, dict)
            nested = json_alt_texts(document)
            nested *= records is None or any((alt.field or "").count(".") > depth for alt in nested)
        for number, alt in enumerate(nested, 1):
            self.add(alt.picture or f"{alt.field} {number}", alt)
        self.columns += dict.fromkeys(alt.field or "" for alt in nested)
        if not nested and (records is not None or not self.found):
            self._json(content)

    def _json(self, content: Any) -> None:
        if isinstance(content, dict) and "annotations" in content:
            self.layout = "coco"
            for number, entry in enumerate(_objects(content.get("images", []), self.name, "images"), 1):
                self._new(entry.get("id"), entry.get("file_name"), entry.get("split"), f"{self.name}, image {number}")
            self._records(_objects(content["annotations"], self.name, "annotations"))
        elif isinstance(content, dict) and "images" in content:
            self._karpathy(_objects(content["images"], self.name, "images"))
        elif isinstance(content, dict):
            self._records([{"image_id": key} | _as_record(value) for key, value in content.items()])
        else:
            is_bare = self.ids_optional and isinstance(content, list)
            self._records(_objects(list(map(_as_record, content)) if is_bare else content, self.name, "content"))

    def _new(self, value: Any, file: Any, split: Any, where: str) -> Image:
        key = image_id(value, where)
        if key in self.images:
            raise InputError(f"{where}: duplicate image id {key!r}. List each image once.")
        return self.images.setdefault(key, Image(_text(file), _text(split)))

    def _karpathy(self, entries: Sequence[Mapping[str, Any]]) -> None:
        self.layout = "karpathy"
        for number, entry in enumerate(entries, 1):
            where = f"{self.name}, image {number}"
            if "sentences" not in entry:
                raise InputError(f"{where} has no 'sentences', and the file no 'annotations'. Give one with captions.")
            key = _first(entry, ("cocoid", "filename", "imgid"))
            image = self._new(key, entry.get("filename"), entry.get("split"), where)
            for sentence in _objects(entry["sentences"], where, "sentences"):
                tokens = _joined(sentence.get("tokens"))
                caption = checked_caption(sentence.get("raw", tokens), where)
                if isinstance(tokens, Located) and caption is not tokens:
                    caption = Located.of(span_of(caption))
                    self.tokens[caption.span()] = tokens.span()
                image.captions.append(caption)

    def read_flickr(self, document: Span) -> None:
        self.layout = "flickr"
        found, notes = flickr_captions(document, self.name)
        self.notes += notes
        for where, file, caption in found:
            self.images.setdefault(image_id(file, where), Image(file)).captions.append(checked_caption(caption, where))

    def read_table(self, table: Table, locate: Callable[[str, list[Any]], list[Any]] | None = None) -> None:
        """`locate` is given a column's name and cells, and returns them with their strings `Located`."""
        self.name, self.layout = table.name, "table"
        self.notes += table.notes
        cells = {name: _cells(table, name) for name in self._candidates(table)}
        if nested := self._nested_columns(table, cells):
            for name in nested:
                values = cells.pop(name) if name in cells else table.raw(name).to_pylist()
                for row, cell in enumerate(locate(name, values) if locate else values, 1):
                    for alt in value_alt_texts(cell, (name,), self.column):
                        self.add(alt.picture or f"{alt.field} {row}", alt)
                        self.columns += {alt.field or name}.difference(self.columns)
            has_more = any(is_alt_name(name) or any(map(holds_image, cells[name])) for name in cells)
            if self.images and (self.column or not has_more):
                return
        names = self._caption_keys(cells, table.columns, "column")
        for name in names:
            if pa.types.is_primitive((raw := table.raw(name)).type) and raw.null_count < len(raw):
                raise InputError(f"{table.name}: column {name!r} is not text but {raw.type}. Name another: --column.")
        columns = {name: locate(name, cells[name]) if locate else cells[name] for name in names}
        others = (*filter(None, [self.id_column]), *CAPTION_ID_COLUMNS, "split", "status", *_FLAGS, *LANGUAGE_NAMES)
        for name in filter(None, map(table.find, others)):
            if not pa.types.is_nested(table.raw(name).type):  # as a column of the pictures themselves is
                columns.setdefault(name, table.strings(name))
        records = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        self._read_records(records, list(columns), names, table)

    def _nested_columns(self, table: Table, cells: Mapping[str, Sequence[Any]]) -> list[str]:
        """Those with alt text deeper in their cells: in a Parquet struct, or in JSON."""
        if self.references or not self.ids_optional or (self.column and caption_names(table.columns, self.column)):
            return []
        fields = table.parquet.schema if table.parquet else ()
        types = {one.name: str(one.type) for one in fields if one.name in table.columns}
        structs = [name for name, kind in types.items() if "struct<" in kind and may_name_alt_text(kind)]
        structs += [name for name in types if name not in structs and (self.column or "").startswith(f"{name}.")]
        return structs + [name for name, values in cells.items() if any(map(is_json_with_alt_text, values))]

    def _candidates(self, table: Table) -> list[str]:
        """The columns that may hold captions or say that others do. Vectors and pictures are never loaded."""
        if named := self.column and caption_names(table.columns, self.column):
            return list(named)
        counts = Counter(map(column_key, table.columns))
        known = [name for name in table.columns if caption_names([name]) or is_alt_name(name)]
        single = [name for name in table.columns if counts[column_key(name)] == 1 and name not in known]
        return known + [name for name in single if _is_text(table, name) or column_key(name) == "imageid"]

    def _records(self, entries: Sequence[Mapping[str, Any]]) -> None:
        if entries:
            keys = list({key: None for entry in entries for key in entry})
            cells = {key: [entry.get(key) for entry in entries] for key in keys}
            self._read_records(entries, keys, self._caption_keys(cells, keys, "key"))

    def _read_records(
        self, entries: Sequence[Mapping[str, Any]], keys: list[str], names: tuple[str, ...], table: Table | None = None
    ) -> None:
        ids, files, splits, statuses, flags, langs = (
            [key for name in wanted for key in keys if column_key(str(key)) == column_key(name)]
            for wanted in (
                (self.id_column or "", *CAPTION_ID_COLUMNS),
                CAPTION_FILE_COLUMNS,
                ["split"],
                ["status"],
                _FLAGS,
                LANGUAGE_NAMES,
            )
        )
        self.numbered = not ids and self.ids_optional
        if table and not ids and not self.numbered:
            table.require(self.id_column or "image_id")
        pages = {name for name in names if holds_pages(name, [entry.get(name) for entry in entries])}
        is_alt_text = bool(pages) or any(is_alt_name(str(name)) for name in names)
        simple = (ids[:1], names) == (["image_id"], ("caption",)) and not any(
            (files, splits, statuses, flags, langs, pages)
        )
        for number, entry in enumerate(entries if names else (), 1):
            if simple and type(key := entry.get("image_id")) is int and _is_plain(caption := entry.get("caption")):
                (self.images.get(key) or self.images.setdefault(key, Image())).captions.append(caption)  # type: ignore[arg-type]
                continue  # nearly every entry of a large file
            where = table.where(number - 1) if table else f"{self.name}, entry {number}"
            key, file = (
                _first(entry, ids) if ids else number if self.ids_optional else None,
                _text(_first(entry, files)),
            )
            language = {name: str(entry.get(name)) for name in langs}
            if is_alt_text and self.ids_optional:
                own = image_id(key, where) if key not in (None, "") else None
                for alt in _alt_texts(entry, names, pages, language, file, where):
                    if alt.text or own is not None:  # Shopify lists a product's variants in rows with no image
                        stranger = alt.picture if alt.field in pages and len(names) > 1 else None
                        self.add(stranger or (where.rpartition(", ")[2] if own is None else own), alt)
                continue
            key, lang = image_id(key, where), language_in(language)
            image = self.images.setdefault(key, Image(file, _text(_first(entry, splits)), lang=lang))
            if any(label_key(str(entry.get(flag))) in _TRUE for flag in flags):
                self.flagged += 1
                continue
            if statuses and (status := label_key(str(_first(entry, statuses)))) in STATUSES:
                image.status = status
            cells = [entry[name] for name in names if name in entry] or [_first(entry, CAPTION_COLUMNS)]
            cells = [cell for cell in cells if cell not in (None, "")] or ["" if image.status else cells[0]]
            image.captions += [text for cell in cells for text in captions_in(cell, f"{where} (image {key!r})")] or [""]

    def _caption_keys(self, cells: Mapping[str, Sequence[Any]], keys: Sequence[str], noun: str) -> tuple[str, ...]:
        names = caption_names(cells, self.column) if self.column or self.references else ()
        is_open = not self.column or (self.column_optional and not names)
        if is_open and self.references and not self.beside_results and any(map(is_alt_name, map(str, cells))):
            names = ()
        elif is_open and self.references:
            names = caption_names(cells)
            if unused := caption_names(key for key in cells if key not in names):
                note = f"The captions of {self.name} were read from {listed(names)}, not from {listed(unused)}."
                self.notes.append(f"{note} To choose, give --column, or --reference-column for references.")
        names = names or (chosen_columns(cells, self.name, sure=self.found) if is_open else ())
        if not names and not self.found:
            raise InputError(
                f"{self.name} has no {noun} {(None if is_open else self.column) or 'caption'!r}. Its {noun}s are: "
                f"{listed(keys, 40)}. Name the one that holds the captions with --column."
            )
        self.columns += names
        return names


def _alt_texts(
    entry: Mapping[str, Any],
    names: Sequence[str],
    pages: set[str],
    language: dict[str, str],
    file: str | None,
    where: str,
) -> Iterator[AltText]:
    for name in names:
        cell, lang = entry.get(name), language_in(language, name)
        if holds_image(cell) and (name in pages or str(cell).lstrip().startswith(("<", "!["))):
            for alt in embedded_alt_texts(span_of(str(cell) if cell is None else cell)):
                yield from [] if alt.computed else [replace(alt, lang=alt.lang or lang, field=name)]
        elif name not in pages or (cell and is_alt_name(name)):
            yield from (AltText(span_of(text), file, lang, field=name) for text in captions_in(cell or "", where))


def _records_in(content: Any) -> list[Mapping[str, Any]] | None:
    """The objects that hold a caption file's captions. None if the JSON has the shape of no such file."""
    if isinstance(content, dict):
        if isinstance(images := content.get("images"), list) and images and "sentences" in _as_record(images[0]):
            return []
        if content and all(_PICTURE_ID.fullmatch(key) for key in content):
            return [value for value in content.values() if isinstance(value, dict)]
        content = content.get("annotations")
    return content if isinstance(content, list) and all(isinstance(one, dict) for one in content) else None


def _is_text(table: Table, name: str) -> bool:
    kind = (table.parquet.schema.field(name) if table.parquet and name in table.headers else table.raw(name)).type
    return pa.types.is_string(kind) or pa.types.is_large_string(kind)


def _cells(table: Table, name: str) -> list[Any]:
    if pa.types.is_nested((cells := table.raw(name)).type):
        return [[] if cell is None else cell for cell in cells.to_pylist()]
    return table.strings(name)


def image_id(value: Any, where: str) -> ImageId:
    """An id in one spelling: 7, 7.0, "7" and "7.0" are one id. "007" stays text, as its owner wrote it."""
    if isinstance(value, str) and (text := value.strip()):
        number = re.fullmatch(r"(0|[1-9][0-9]{0,17})(?:\.0+)?", text)
        return int(number[1]) if number else text
    if type(value) is int or (type(value) is float and value.is_integer()):
        return int(value)
    shown = "missing" if value in (None, "") else f"{value!r:.40}"
    raise InputError(f"{where}: the image id is {shown}. Give an image_id that is a whole number or a file name.")


def _is_plain(caption: Any) -> bool:
    is_short_text = isinstance(caption, str) and len(caption) <= MAX_CAPTION_CHARACTERS
    return is_short_text and caption.isascii() and not caption.lstrip().startswith(("[", "{", "("))


def _as_record(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {"caption": value}


def _objects(value: Any, name: str, part: str) -> Sequence[Mapping[str, Any]]:
    if not isinstance(value, list) or set(map(type, value)) - {dict}:
        raise InputError(
            f"{name}: its {part} should be a list of objects. Give COCO annotations, a Karpathy split, "
            'or results such as [{"image_id": 1, "caption": "..."}].'
        )
    return value


def _first(entry: Mapping[str, Any], keys: Iterable[str]) -> Any:
    return next((entry[key] for key in keys if key in entry), None)


def _text(value: Any) -> str | None:
    return value.strip() or None if isinstance(value, str) else None


def _joined(tokens: Any) -> str | None:
    """A list of tokens as one text."""
    if not isinstance(tokens, list):
        return None
    if not tokens or not all(isinstance(token, Located) for token in tokens):
        return " ".join(map(str, tokens))
    first, last = tokens[0].span(), tokens[-1].span()
    gap = first.root.text[first.end : tokens[1].span().start] if len(tokens) > 1 else '", "'
    return Located.of(first.root.part(first.start, last.end, _token_syntax(gap)))


@cache
def _token_syntax(gap: str) -> Syntax:
    inner = string('"')
    assert inner.escapes
    return Syntax(
        re.compile(rf'{inner.escapes.pattern}|"\s*,\s*"'),
        lambda escape: " " if escape[0] == '"' else inner.decode(escape),
        lambda text: inner.encode(text).replace(" ", gap),
    )
