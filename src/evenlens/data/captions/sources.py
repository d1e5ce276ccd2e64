"""One reader for every file that holds alt text or captions: pages, exports, sidecars and tables."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from evenlens.data.captions.file import CaptionFile, encoded
from evenlens.data.captions.find import SIDECAR_SUFFIXES, Entry, find_files, picture_beside
from evenlens.data.limits import MAX_CAPTION_CHARACTERS, MAX_EXPORT_BYTES, MAX_PAGE_BYTES
from evenlens.data.pages.names import MAY_NAME_ALT, is_language_code
from evenlens.data.pages.nested import HOLDS_IMAGE
from evenlens.data.pages.read import PAGE_KINDS, page_alt_texts
from evenlens.data.pages.spans import AltText, Span
from evenlens.data.pages.templates import is_all_fields
from evenlens.data.spelling import counted, listed, quoted
from evenlens.data.text import decode_text, first_bytes, suffix_of
from evenlens.errors import InputError

_TEXT_TABLES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".token")
_BINARY_TABLES = (".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".pq")
_UNREAD_PAGES = (".rst", ".adoc", ".asciidoc", ".pug", ".haml", ".slim", ".ipynb", ".docx", ".pptx", ".epub", ".tex")
_UNREAD_TEXT = (".rst", ".adoc", ".asciidoc", ".pug", ".haml", ".slim", ".ipynb", ".jsonc", ".json5")
_SIGN_OF_ALT = re.compile(rb"""\balt\\?["']?\s*(?:[:=]>?\s*\\?["']|: )|\bimage::?[^\s\[]+\[[^\],]|!\[[^\[\]]+\]\(""")
_MAY_HOLD_CAPTIONS = re.compile(
    rf"{MAY_NAME_ALT.pattern}|{HOLDS_IMAGE.pattern}|(?i:u003cimg|caption|legenda|generated_text|file_?name|image_?id)"
    r'|"sentences"|\.(?:jpe?g|png|webp)["#]'
)
_ARTICLE = re.compile(rf"\A\s*<(?i:!doctype|html)|^[ \t]*(?:<\w[^\n]*)?(?:{HOLDS_IMAGE.pattern})", re.MULTILINE)


def is_pages(source: Any) -> bool:
    """Whether a source is a page, or a folder or archive of pages or captions, and not one table."""
    if not isinstance(source, str | os.PathLike):
        return False
    if os.path.isdir(source):  # noqa: PTH112 (it never raises)
        suffixes = {entry.suffix for entry in find_files([source]) if entry.path.name != "README.md"}
        return ".parquet" not in suffixes or not suffixes.isdisjoint(PAGE_KINDS.keys() - {".yaml", ".yml"})
    if (suffix := suffix_of(source)) in SIDECAR_SUFFIXES and os.path.isfile(source):  # noqa: PTH113
        text = first_bytes(Path(source), MAX_PAGE_BYTES).decode(errors="replace")
        return bool(_ARTICLE.search(text) or picture_beside(Path(source)))
    return suffix in (*PAGE_KINDS, ".zip")


def passed_over_note(names: Sequence[str]) -> tuple[str, ...]:
    """Names those of the files that were not read in which a user might expect alt text to be."""
    doubtful = (*_UNREAD_PAGES, *PAGE_KINDS, *_BINARY_TABLES, ".csv", ".tsv", ".jsonl", ".txt")
    names = [
        name for name in names if (suffix_of(name) in doubtful and not name.endswith(".js")) or Path(name).is_dir()
    ]
    note = f"Not read, as links, other formats or tables with no alt text: {counted(len(names), 'file')}"
    return (f"{note}, such as {listed(names, 3)}.",) if names else ()


def read_file(entry: Entry, column: str | None = None) -> CaptionFile | None:
    """None for a file, found in a folder, that is neither a page nor a file of captions."""
    if entry.problem:
        raise InputError(entry.problem)
    suffix, is_page = entry.suffix, entry.suffix in PAGE_KINDS or entry.picture is not None
    may_hold = not entry.named and suffix in _UNREAD_TEXT and entry.problem is None
    if may_hold and (entry.size() > MAX_EXPORT_BYTES or _SIGN_OF_ALT.search(entry.content())):
        raise InputError(f"{entry.name} has alt text in a format that is not read. Exclude it; check the built site.")
    if not entry.named:
        is_known = is_page or suffix in (*_TEXT_TABLES, *_BINARY_TABLES)
        if not is_known or entry.problem == "" or entry.name.endswith((".min.js", ".bundle.js")):
            return None
    elif suffix in _UNREAD_PAGES:
        raise InputError(
            f"{entry.name} is in a format that evenlens does not read. Give the HTML that is built from it."
        )
    limit = MAX_PAGE_BYTES if is_page and suffix not in (".xml", ".wxr", ".svg") else MAX_EXPORT_BYTES
    if (is_page or not entry.named) and entry.size() > limit:
        advice = "Split it, or exclude it." if is_page else "Name it to have it read, or exclude it."
        raise InputError(f"{entry.name} is larger than the limit of {limit >> 20} MB. {advice}")
    return parse(entry, column, entry.content())


def parse(
    entry: Entry, column: str | None, content: bytes, *, is_copy: bool = False, locate: bool = True
) -> CaptionFile | None:
    document = None if entry.suffix in _BINARY_TABLES else Span(decode_text(content, entry.name))
    file = CaptionFile(entry, [], partial(encoded, entry.name, content, document or Span("")), document)
    file.reread = partial(parse, entry, column, is_copy=True)
    is_article = document and entry.suffix in SIDECAR_SUFFIXES and _ARTICLE.search(document.text)
    if document and (is_article or entry.suffix in PAGE_KINDS):
        file.texts = _page(document, entry, ".md" if is_article else entry.suffix, column)
        file.columns = tuple(dict.fromkeys(alt.field for alt in file.texts if alt.field and entry.suffix[1] == "y"))
    elif document and entry.picture is not None:
        if (
            not entry.picture and not entry.named and "\n" in document.text.strip()
        ):  # with no picture beside it, it may be any text
            return None
        picture = Path(entry.name).with_name(Path(entry.picture).name).as_posix() if entry.picture else None
        file.texts = [AltText(document.trimmed(), picture, key=picture)]
    elif document and not entry.named and not column and not _MAY_HOLD_CAPTIONS.search(document.text):
        return None
    else:
        from evenlens.data.captions.tables import read_captions

        if not read_captions(file, content, column, on_disk=not (is_copy or entry.member), locate=locate):
            return None
    texts = [alt for alt in file.texts if not (alt.computed or is_all_fields(alt.text))]
    file.texts, file.computed = texts, len(file.texts) - len(texts)
    if long := next((alt for alt in texts if len(alt.text) > MAX_CAPTION_CHARACTERS), None):
        raise InputError(
            f"{entry.name}, line {file.position(long)[0]}: the text {quoted(long.text)} is longer than the limit of "
            f"{MAX_CAPTION_CHARACTERS:,} characters. Shorten it, or look for a quotation mark that was never closed."
        )
    return file


def _page(document: Span, entry: Entry, suffix: str, column: str | None) -> list[AltText]:
    is_yaml = PAGE_KINDS[suffix] == "yaml"
    try:
        texts = page_alt_texts(document, suffix, column) if column and is_yaml else []
        if column and is_yaml and entry.named and not texts:
            raise InputError(f"nothing in it has the path {column!r}. Correct --column.")
        texts = texts or page_alt_texts(document, suffix)
        if PAGE_KINDS[suffix] == "markdown" and is_language_code(code := Path(entry.path.stem).suffix[1:]):
            texts = [replace(alt, lang=alt.lang or code[:2]) for alt in texts]  # as Hugo's post.es.md has it
        return texts or (page_alt_texts(document, suffix, "caption") if is_yaml and entry.named else [])
    except InputError as error:
        raise InputError(f"{entry.name}: {error}") from error


def columns_note(name: str, columns: Iterable[str]) -> tuple[str, ...]:
    return (f"{name}: read {names}.",) if (names := listed(columns)) != "none" else ()
