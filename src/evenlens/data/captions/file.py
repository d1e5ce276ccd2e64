"""A file of alt texts or captions, with the place of each, and that file with some of them replaced."""

import gzip
import re
from bisect import bisect_right
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from operator import itemgetter

from evenlens.data.captions.find import Entry
from evenlens.data.pages.spans import AltText, Span, rewritten
from evenlens.errors import InputError

_MARKS = (
    (BOM_UTF8, "utf-8"),
    (BOM_UTF16_LE, "utf-16-le"),
    (BOM_UTF16_BE, "utf-16-be"),
    (b"", "utf-8"),
    (b"", "cp1252"),
)


@dataclass(eq=False)
class CaptionFile:
    """A file's `texts` in order, which lie in its `document` or, if it is no text file, each in one of its `cells`.

    `write` gives its bytes from the new text of the document or of cells. `rest` returns what else a table holds.
    A `computed` alt text is one that a template or code fills in.
    """

    entry: Entry
    texts: list[AltText]
    write: Callable[[Mapping[Span, str]], bytes]
    document: Span | None = None
    cells: Mapping[Span, tuple[int, int]] = field(default_factory=dict)
    columns: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    computed: int = 0
    formulas: frozenset[Span] = frozenset()  # cells that can't be rewritten
    tokens: Mapping[Span, Span] = field(default_factory=dict)
    rest: Callable[[], object] = tuple
    reread: Callable[..., "CaptionFile | None"] | None = None

    @cached_property
    def line_starts(self) -> list[int]:
        return self.document.line_starts() if self.document else []

    def position(self, alt: AltText, index: int = 0) -> tuple[int, int]:
        """The line and column of a character of the text or, in a workbook or Parquet, its cell's row and column."""
        return self.line_and_column(alt.span.offset(index)) if self.document else self.cells[alt.span.root]

    def line_and_column(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1

    def changed(self, changes: Mapping[AltText, str], *, locate: bool = True) -> tuple[bytes, "CaptionFile"]:
        """The file's bytes with these texts replaced, and what they read back as, which must be just that.

        Without `locate`, JSON is read back more quickly: in no order, and with no positions.
        """
        assert self.reread
        spans = {alt.span: new for alt, new in changes.items()}
        for alt, new in changes.items():
            if tokens := self.tokens.get(alt.span) or self.tokens.get(alt.span.parent or alt.span):
                spans[tokens] = _tokenised(new, alt.text, tokens.text)
        content = self.write(rewritten(spans))
        try:
            copy = self.reread(content, locate=locate)
        except InputError:
            copy = None
        if not copy or copy._read_as({}) != self._read_as(changes) or copy.rest() != self.rest():
            raise InputError(
                f"{self.entry.name} would not read back as it should once rewritten, so nothing was written."
            )
        return gzip.compress(content, 6, mtime=0) if self.entry.name.lower().endswith(".gz") else content, copy

    def _read_as(self, changes: Mapping[AltText, str]) -> list[tuple[str, str | None, str]]:
        one_line = cache(lambda text: " ".join(text.split()))
        texts = [(alt.key or "", alt.picture, one_line(changes.get(alt, alt.span.text))) for alt in self.texts]
        return sorted(texts, key=itemgetter(0))


def _tokenised(new: str, old: str, tokens: str) -> str:
    """The new caption's tokens, made as the old one's were: punctuation is dropped, or else parts words."""
    gap = "" if re.sub(r"[^\w\s]", "", old.lower()).split() == tokens.split() else " "
    return " ".join(re.sub(r"[^\w\s]", gap, new.lower()).split())


def encoded(name: str, content: bytes, document: Span, changes: Mapping[Span, str]) -> bytes:
    """The new text in the encoding that gives the old one's bytes."""
    new = changes.get(document, document.text)
    for mark, encoding in _MARKS:
        if content == mark + document.text.encode(encoding, "replace"):
            try:
                return mark + new.encode(encoding)
            except UnicodeError as error:
                letter = error.args[1][error.args[2]]
                raise InputError(
                    f"The encoding of {name} has no {letter!r}. Save it as UTF-8, and run again."
                ) from None
    raise InputError(f"Can't keep the encoding of {name}. Save it as UTF-8, and run again.")
