"""What silences a finding from outside the house style: a comment in the page, and a baseline of known findings."""

import json
import os
import re
from collections.abc import Iterable, Set
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from evenlens.data.captions.file import CaptionFile
from evenlens.data.pages.markdown import without_code
from evenlens.data.pages.read import PAGE_KINDS
from evenlens.data.pages.spans import AltText, blanked
from evenlens.data.text import read_text
from evenlens.errors import InputError
from evenlens.files import write_bytes
from evenlens.masking import mask

EVERY_KIND = "*"
_INDENT, _NOT_BLANK = re.compile(r"[ \t>]*"), re.compile(r"\S")
_COMMENT = re.compile(
    r"""(?: <!--|\{?/\*|\{\#|\{\{-?[ ]?(?:!-*|/\*)|\{%-?\s*(?:comment\s*-?%\}|\#)|<%\#|@\*|(?<!:)//
    |(?<!\S)\#(?!\s*evenlens\s)|\[(?://|comment)\]:[ ](?:\#|<>)[ ][("] ) -?\s*
    evenlens[:\s-]+(?:ignore|disable)(?P<scope>-file|-next-line|-line)?
    (?: [ ]?\[(?P<kinds>[\w, ]+)\] | (?![ ]?\[) ) (?![\w-]*\w)""",
    re.VERBOSE,
)


def ignored_kinds(file: CaptionFile) -> dict[AltText, frozenset[str]]:
    """The kinds that `evenlens: ignore[...]` silences for each text: on its line or, standing alone, on the next."""
    if not file.document or "evenlens" not in (text := file.document.text):
        return {}
    if PAGE_KINDS.get(file.entry.suffix) in ("markdown", "mdx"):  # a page may show how to write such a comment
        text = without_code(text, file.entry.suffix == ".mdx")
    own = sorted((alt.span.offset(), alt.span.offset(len(alt.text))) for alt in file.texts if "evenlens" in alt.text)
    text, extents = blanked(text, own), {}
    for alt in file.texts:
        whole = alt.element or alt.span
        extents[alt] = [file.line_and_column(whole.offset(at))[0] for at in (0, max(len(whole.text) - 1, 0))]
    by_line, first_lines = dict[int, set[str]](), {first for first, _ in extents.values()}
    for comment in _COMMENT.finditer(text):
        line, column = file.line_and_column(comment.start())
        lines = [0 if comment["scope"] == "-file" else line]
        is_alone = line not in first_lines and _INDENT.fullmatch(text, comment.start() - column + 1, comment.start())
        if (comment["scope"] == "-next-line" or (is_alone and not comment["scope"])) and line < len(file.line_starts):
            following = _NOT_BLANK.search(text, file.line_starts[line])
            lines.append(file.line_and_column(following.start())[0] if following else line)
        for number in lines:
            by_line.setdefault(number, set()).update((comment["kinds"] or EVERY_KIND).lower().replace(",", " ").split())
    return {
        alt: frozenset(kind for line in (0, *range(first, last + 1)) for kind in by_line.get(line, ()))
        for alt, (first, last) in extents.items()
    }


class _Known(msgspec.Struct, forbid_unknown_fields=True):
    text: str
    kinds: list[str]


class _Stored(msgspec.Struct):
    format: int
    files: dict[str, list[_Known]]


@dataclass
class Baseline:
    """The texts that had findings, by their file's path from the baseline's folder. Their lines may move."""

    path: Path
    files: dict[str, list[_Known]] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "Baseline":
        try:
            stored = msgspec.json.decode(read_text(path), type=_Stored)
        except msgspec.DecodeError as error:
            raise InputError(f"{path} is no baseline ({error}). Give --baseline another name.") from error
        if stored.format > 1:
            raise InputError(f"{path} is a baseline from a later evenlens. Upgrade to read it.")
        return cls(path, stored.files)

    def key(self, name: str) -> str:
        return Path(os.path.relpath(os.path.realpath(name), self.path.resolve().parent)).as_posix()

    def of(self, name: str) -> list[_Known]:
        return list(self.files.get(self.key(name), ()))

    def record(self, name: str, texts: Iterable[tuple[str, Set[str]]]) -> None:
        self.files[self.key(name)] = [_Known(_stored(text), sorted(kinds)) for text, kinds in texts]

    def save(self) -> None:
        """Files that were not checked keep their entries, unless they are gone."""
        exists = {name for name in self.files if ".zip/" in name or (self.path.resolve().parent / name).exists()}
        files = {name: self.files[name] for name in sorted(exists) if self.files[name]}
        content = msgspec.to_builtins(_Stored(1, files))
        write_bytes(self.path, json.dumps(content, indent=1, ensure_ascii=False).encode(errors="replace") + b"\n")


def take(known: list[_Known], text: str, kinds: Set[str]) -> bool:
    """Whether the text is known to have these kinds. Each entry serves once, so that a new copy of it is new."""
    stored = _stored(text) if known else ""
    if entry := next((one for one in known if one.text == stored and kinds <= set(one.kinds)), None):
        known.remove(entry)
    return entry is not None


def _stored(text: str) -> str:
    return mask(" ".join(text.split()))
