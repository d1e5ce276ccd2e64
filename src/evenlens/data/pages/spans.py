"""Text that stands inside other text, as an attribute does in a tag in a table's cell, and edits carried back out."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache
from itertools import accumulate
from typing import Self

Edit = tuple[int, int, str]  # what replaces the characters from one offset to another


@dataclass(frozen=True)
class Syntax:
    """How a text is written inside another. Each match of `escapes` stands for what `decode` makes of it.

    `encode` escapes new words. Where an edit may need the whole value quoted anew, `requote` is given the new text,
    the edited source and the old source, and returns the source to write.
    """

    escapes: re.Pattern[str] | None = None
    decode: Callable[[str], str] = str
    encode: Callable[[str], str] = str
    requote: Callable[[str, str, str], str] | None = None


VERBATIM = Syntax()


@dataclass(eq=False, slots=True)
class Span:
    """A decoded text, whose source is characters `start` to `end` of its `parent`. A file's whole text has none."""

    text: str
    parent: "Span | None" = None
    start: int = 0
    end: int = 0
    syntax: Syntax = VERBATIM
    _escapes: Sequence[tuple[int, int, int]] = ()  # each one's start and end in the text, and its end in the source

    def part(self, start: int, end: int, syntax: Syntax = VERBATIM) -> "Span":
        source = self.text[start:end]
        if not (syntax.escapes and syntax.escapes.search(source)):
            return Span(source, self, start, end, syntax)
        escapes, pieces, done, length = [], [], 0, 0
        for match in syntax.escapes.finditer(source):
            decoded = syntax.decode(match[0])
            pieces += [source[done : match.start()], decoded]
            length += match.start() - done + len(decoded)
            done = match.end()
            escapes.append((length - len(decoded), length, done))
        return Span("".join(pieces) + source[done:], self, start, end, syntax, escapes or ())

    def trimmed(self) -> "Span":
        if len(text := self.text.strip()) == len(self.text):
            return self
        start = len(self.text) - len(self.text.lstrip())
        return self.part(start, start + len(text))

    @property
    def root(self) -> "Span":
        return self.parent.root if self.parent else self

    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(r"\r\n?|\n", self.text))]

    def offset(self, index: int = 0) -> int:
        """Where this character stands in the root's text."""
        return self.parent.offset(self.start + self._in_source(index)) if self.parent else index

    def _in_source(self, index: int, *, is_end: bool = False) -> int:
        """An escape that stands for nothing, such as a quotation mark, lies outside a range that touches it."""
        if not self._escapes:
            return index
        if is_end:
            before = bisect_left(self._escapes, index, key=lambda escape: escape[0])
        else:
            before = bisect_right(self._escapes, index, key=lambda escape: escape[1])
        _, text_end, source_end = self._escapes[before - 1] if before else (0, 0, 0)
        return source_end + max(index - text_end, 0)

    def _lifted(self, edits: Sequence[Edit]) -> list[Edit]:
        """Edits of this text as edits of its parent's."""
        assert self.parent
        lifted = []
        for start, end, new in edits:
            last = self._in_source(end, is_end=end > 0)
            lifted.append((self._in_source(start) if start < end else last, last, self.syntax.encode(new)))
        if self.syntax.requote:
            old = self.parent.text[self.start : self.end]
            edited = applied(old, lifted)
            if (quoted := self.syntax.requote(applied(self.text, edits), edited, old)) != edited:
                lifted = list(differences(old, quoted))
        return [(self.start + start, self.start + end, new) for start, end, new in lifted]

    def _depth(self) -> int:
        return self.parent._depth() + 1 if self.parent else 0


@dataclass(eq=False, slots=True)
class AltText:
    """One picture's alt text or caption.

    `lang` is the language that its page declares. `element` is the whole tag, where there is one. `key` is its id in a
    caption file, and `field` its column or dotted path. A `computed` one is code whose value is not known here.
    """

    span: Span
    picture: str | None = None
    lang: str | None = None
    element: Span | None = None
    key: str | None = None
    field: str | None = None
    computed: bool = False

    @property
    def text(self) -> str:
        return self.span.text


class Located(str):
    """A string that knows where it stands, so that any reader of plain values can give positions."""

    span: Callable[[], Span]

    def __new__(cls, text: str, span: Callable[[], Span]) -> Self:
        located = super().__new__(cls, text)
        located.span = span
        return located

    @classmethod
    def of(cls, span: Span) -> Self:
        return cls(span.text, lambda: span)


def span_of(text: str) -> Span:
    return text.span() if isinstance(text, Located) else Span(text)


def rewritten(changes: Mapping[Span, str]) -> dict[Span, str]:
    """The new text of each root, given the new texts of spans within it. Only the words that differ are replaced."""
    pending: defaultdict[int, defaultdict[Span, list[Edit]]] = defaultdict(lambda: defaultdict(list))
    edits_of = cache(lambda old, new: list(differences(old, new)))  # a model repeats its captions
    for span, new in changes.items():
        pending[span._depth()][span] += edits_of(span.text, new)
    for depth in range(max(pending, default=0), 0, -1):
        for span, edits in pending[depth].items():
            assert span.parent
            pending[depth - 1][span.parent] += span._lifted(sorted(edits, key=lambda edit: edit[:2]))
    return {root: applied(root.text, sorted(edits, key=lambda edit: edit[:2])) for root, edits in pending[0].items()}


def applied(text: str, edits: Iterable[Edit]) -> str:
    pieces, done = [], 0
    for start, end, new in edits:
        pieces += [text[done:start], new]
        done = end
    return "".join(pieces) + text[done:]


def differences(old: str, new: str) -> Iterator[Edit]:
    """Small edits that turn one text into the other, so that the escapes between them stay as they were written."""
    before, after = (re.findall(r" ?\w+| ?\S|\s", text) for text in (old, new))
    starts = [0, *accumulate(map(len, before))]
    for tag, i, j, k, m in SequenceMatcher(None, before, after, autojunk=len(old) > 2000).get_opcodes():
        if tag != "equal":
            cut, put = "".join(before[i:j]), "".join(after[k:m])
            head = _shared(cut, put)
            tail = _shared(cut[head:][::-1], put[head:][::-1])
            yield starts[i] + head, starts[j] - tail, put[head : len(put) - tail]


def _shared(first: str, second: str) -> int:
    """The length of their common start."""
    return next(
        (n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b), min(len(first), len(second))
    )


def blanked(text: str, ranges: Iterable[tuple[int, int]], filler: str = " ") -> str:
    """The text with these ranges, which are in order, hidden from a parser. Offsets and lines stay."""
    return applied(text, ((start, end, re.sub(r"[^\r\n]", filler, text[start:end])) for start, end in ranges))


def one_byte_each(text: str) -> str:
    """The text for a parser that counts bytes, with a letter in place of each character that is not plain ASCII."""
    return re.sub(r"[^\t\n\r -~]", "x", text)
