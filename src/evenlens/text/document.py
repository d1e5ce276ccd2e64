"""A text as words that can be replaced or removed while every other character stays."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import ClassVar
from unicodedata import combining, is_normalized, normalize

from evenlens.text.quotations import protected_spans
from evenlens.text.style import DEFAULT, Style

OPAQUE = "ǂ"  # a letter that stands for an address, a path or a template's field
_MARK = re.compile(r"[*_~]+")  # emphasis is no token, so that grammar reads through it
# Hashtags and file names are one token each, so that no word inside them is touched. A line break is a token
# unless a sentence runs on over it.
_TOKEN = re.compile(
    r"""([ ]*+) ( [A-Za-zà-öø-ÿ]++(?=[ ,]|\.(?!\w)) | [,.]
    | (?i:[@\#]\w+
    | (?!(?<=[*_~])_)[\w-]{1,128}\.(?:jpe?g|png|gif|webp|svg|avif|heic|tiff?|bmp|psd|pdf|mp4|mov|html?|txt|csv|json)\b
    | [^\W_]+n['’]t\b | (?<=[\w *])['’](?:s|d|ll|re|ve)(?![^\W_]))
    | (?:[^\W_]|[\u0300-\u036f]|(?<=[^\W_])_++(?=[^\W_]))+ | \n(?![ \t]*[a-z])
    | [^\s*_~] )""",
    re.VERBOSE,
)
STOPS = frozenset(".!?;\n|")
_ABBREVIATIONS = frozenset("mr mrs ms dr st mt vs sr sra dra prof gen lt col capt sgt maj rev sen gov pres".split())  # noqa: SIM905
_LINE_LEADS = frozenset("-–—•+#>[])")


@dataclass(frozen=True)
class Change:
    """`before` stood at `start` in the text, and `after` stands in its place."""

    start: int
    before: str
    after: str


class Doc:
    """A text's tokens and the edits made to them. A language subclasses it to mend what an edit disturbs.

    `sentence[i]` is token i in lower case as first written, and "" beyond either end.
    """

    lang: ClassVar[str]
    function_words: ClassVar[frozenset[str]] = frozenset()

    def __init__(self, text: str, style: Style = DEFAULT) -> None:
        self.text, self.style = text, style
        self.spans, self._written, self.words = _tokens(text)
        self._size = len(self.words)
        self._edits: dict[int, str] = {}
        self.flags: list[str] = []
        if not style.keep:
            self.kept = frozenset()
        if not protected_spans(text):
            self.quoted = frozenset()

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, index: int) -> str:
        return self.words[index] if 0 <= index < self._size else ""

    def written(self, index: int) -> str:
        return self._written[index] if 0 <= index < self._size else ""

    def joined(self, index: int) -> bool:
        """Whether no space stands between this token and the one before."""
        return 0 < index < len(self) and self.spans[index - 1][1] == self.spans[index][0]

    def hyphen(self, index: int) -> bool:
        return self[index] == "-" and self.joined(index) and self.joined(index + 1)

    def opens(self, index: int) -> bool:
        """Whether a sentence or a quotation starts at this token."""
        before = index - 1
        while self[before] in _LINE_LEADS or (self[before] in ("x", "!") and self[before + 1] in "[]"):
            before -= 1
        before -= self[before].isdecimal() and self[before + 1] == ")"
        return before < 0 or self.ends(before) or self[index - 1] in ('"', "“", "(", "[", ":") or self[before] == ":"

    def ends(self, index: int) -> bool:
        """Whether this token ends a sentence, a line or a table's cell."""
        if self[index] != ".":
            return self[index] in STOPS
        if len(before := self.written(index - 1)) == 1 and before.isupper() and self.written(index + 1).istitle():
            return self[index + 1] in self.function_words and self[index + 2] != "."  # or else it is an initial
        return self[index - 1] not in _ABBREVIATIONS and not (self[index + 1].isdecimal() and self.joined(index + 1))

    def around(self, index: int) -> range:
        """The tokens of the sentence that holds this one, less its stop."""
        place = bisect_left(self._stops, index)
        return range(self._stops[place - 1] + 1, self._stops[min(place, len(self._stops) - 1)])

    @cached_property
    def _stops(self) -> list[int]:
        return [-1, *filter(self.ends, self.places(STOPS)), len(self)]

    def places(self, words: frozenset[str]) -> list[int]:
        """The tokens that are among these words."""
        return [] if words.isdisjoint(self.words) else [i for i, word in enumerate(self.words) if word in words]

    def find(self, pattern: str) -> Iterator[dict[str, range]]:
        """The tokens of each match ("all") and of its named groups. In the pattern, a space follows every token."""
        line = " ".join(self.words) + " "
        for match in re.finditer(pattern, line):
            spans = {"all": match.span()} | {name: match.span(name) for name, text in match.groupdict().items() if text}
            yield {name: range(line.count(" ", 0, i), line.count(" ", 0, j)) for name, (i, j) in spans.items()}

    def phrases(self, phrases: Sequence[str]) -> list[range]:
        """The tokens of each of these phrases, in any letter case, with or without hyphens."""
        return [match["all"] for match in self.find(_any_of(tuple(phrases)))] if phrases else []

    @cached_property
    def kept(self) -> frozenset[int]:
        """The tokens of the phrases that the style keeps."""
        return frozenset(index for phrase in self.phrases(self.style.keep) for index in phrase)

    @cached_property
    def capitals(self) -> dict[int, None]:
        """The tokens that start with a capital, in order."""
        return {index: None for index, word in enumerate(self._written) if word[0].isupper()}

    @cached_property
    def title_case(self) -> bool:
        """Whether capitals are the writer's style, and so no sign of a name."""
        return self.titled(range(len(self)))

    def titled(self, tokens: range) -> bool:
        """Whether these tokens are written like a heading."""
        words = [word for word in self._written[tokens.start : tokens.stop] if word.isalpha()][1:]
        small = [word for word in words if word.islower()]
        return self.function_words.issuperset(small) and 2 * len(small) < len(words) - 1

    @cached_property
    def quoted(self) -> frozenset[int]:
        """The tokens of quotations, code and links' addresses."""
        return frozenset(index for span in protected_spans(self.text) for index in self.within(*span))

    def within(self, start: int, end: int) -> range:
        """The tokens that start among these characters."""
        return range(bisect_left(self.spans, (start,)), bisect_left(self.spans, (end,)))

    @property
    def protected(self) -> frozenset[int]:
        """The tokens that no rule may change. A language adds the signs and titles that it knows without quotes."""
        return self.quoted | self.kept

    def flag(self, first: int, reason: str, last: int | None = None) -> None:
        """Record that a person should check these tokens. `reason` follows the words, as in "may be a name"."""
        words = self.text[self.spans[first][0] : self.spans[first if last is None else last][1]]
        self.flags.append(f"“{words}” {reason}.")

    def edited(self, index: int) -> bool:
        return index in self._edits

    def current(self, index: int) -> str:
        return self._edits.get(index, self.written(index))

    def replace(self, index: int, new: str) -> None:
        """Put `new` in the token's place, in the token's letter case."""
        old = self.written(index)
        if old.isupper() and (len(old.strip("'’")) > 1 or self._shouts(index)):
            new = new.upper()
        elif old[:1].isupper():
            every_word = " " in new and (not self.opens(index) or self.titled(self.around(index)))
            new = self.capitalized(new, every_word=every_word)
        self._edits[index] = new.replace("'", "’") if "’" in old or self._curly else new

    def put(self, index: int, new: str) -> None:
        """Add words after what is left of this token. They get capitals only at a sentence's start, or if it shouts."""
        left, new = self.current(index), new.strip().upper() if self.text.isupper() else new.strip()
        opens = not left and self.opens(index) and index in self.capitals
        gap = " " * bool(left or (self.joined(index) and self[index - 1][-1].isalnum()))  # "he's" becomes "he is"
        self._edits[index] = left + gap + (self.capitalized(new, every_word=False) if opens else new)

    def capitalized(self, words: str, *, every_word: bool) -> str:
        """A word that has a capital already, as "iPhone" does, keeps its spelling."""
        parts = words.split(" ")
        rises = (not at or (every_word and word not in self.function_words) for at, word in enumerate(parts))
        return " ".join(w[:1].upper() + w[1:] if up and w.islower() else w for w, up in zip(parts, rises, strict=True))

    @cached_property
    def _curly(self) -> bool:
        return "’" in self.text and "'" not in self.text

    def remove(self, first: int, last: int | None = None) -> None:
        for index in range(first, (first if last is None else last) + 1):
            self._edits[index] = ""

    def _shouts(self, index: int) -> bool:
        neighbour = self.written(index - 1 if self[index][0] == "'" else index + 1)
        return len(neighbour) > 1 and neighbour.isupper() and (self[index][0] == "'" or self.shouted(index))

    def shouted(self, index: int) -> bool:
        """Whether the whole sentence around this token is in capitals."""
        return "".join(map(self.written, self.around(index))).isupper()

    def finish(self) -> tuple[str, tuple[Change, ...]]:
        """The new text, with its articles and opening capitals mended, and what changed."""
        for index in sorted(self._edits):
            if not self.edited(index - 1):
                self._mend_around(index)
        pieces, changes, done = [], [], 0
        for first, last in self._runs():
            start, end, new = self._rewrite(first, last)
            start = max(start, done)
            if new != self.text[start:end]:
                changes.append(Change(start, self.text[start:end], new))
            pieces += [self.text[done:start], new]
            done = end
        return "".join(pieces) + self.text[done:], tuple(changes)

    def _mend_around(self, index: int) -> None:
        heir = next((i for i in range(index, len(self)) if self.current(i)), None)
        if heir is None:
            return
        word = self.current(heir)
        if heir > index and self.opens(index) and self.written(index)[:1].isupper():
            self._edits[heir] = self.capitalized(word, every_word=False)
        self.mend_before(index, word)

    def mend_before(self, index: int, word: str) -> None:
        """Fit the token before `index` to `word`, which now follows it."""

    def _runs(self) -> list[tuple[int, int]]:
        runs: list[tuple[int, int]] = []
        for index in sorted(self._edits):
            runs.append((runs.pop()[0] if runs and runs[-1][1] == index - 1 else index, index))
        return runs

    def _rewrite(self, first: int, last: int) -> tuple[int, int, str]:
        start, end = self.spans[first][0], self.spans[last][1]
        kept = [index for index in range(first, last + 1) if self._edits[index]]
        gaps = ["", *map(self._gap, kept[1:])][: len(kept)]
        new = "".join(gap + self._edits[index] for gap, index in zip(gaps, kept, strict=True))
        if kept and kept[0] > first and self.joined(first):  # a comma went, and the next word needs its space
            new = self._gap(kept[0]) + new
        elif not kept:
            start, end = self._with_a_space(first, last)
            tight = self.joined(first) and self.joined(last + 1) and (self[first - 1] + self[last + 1]).isalnum()
            new = " " if tight and self[first] in "—–" else ""
        if not (marks := _MARK.findall(self.text[start:end])):
            return start, end, new
        lost = Counter(marks) - Counter(_MARK.findall(new))
        odd = "".join(mark for mark, n in lost.items() if n % 2)
        if not new and self.text.startswith(odd, end):  # nothing is left between it and its partner
            return start, end + len(odd), ""
        if not new and self.text.endswith(odd, 0, start):
            return start - len(odd), end, ""
        return start, end, new + odd

    def _gap(self, index: int) -> str:
        """What stands between this token and the one before."""
        start = self.spans[index - 1][1] if index else 0
        return self.text[start : self.spans[index][0] if index < len(self) else None]

    def _with_a_space(self, first: int, last: int) -> tuple[int, int]:
        """The characters that go when these tokens do."""
        start, end = self.spans[first][0], self.spans[last][1]
        before, after = self._gap(first), self._gap(last + 1)
        if (mark := _MARK.match(after)) and before.endswith(mark[0]):  # emphasis with nothing left in it
            start, end = start - len(mark[0]), end + len(mark[0])
            before, after = before.removesuffix(mark[0]), after.removeprefix(mark[0])
        if not before and self[first - 1].isalnum():  # it starts at a comma or a hyphen
            return start, end
        if after[:1].isspace() and (self[last + 1][:1].isalnum() or self.opens(first)) and self[last + 1]:
            return start, end + len(after) - len(after.lstrip())
        return start - len(before) + len(before.rstrip()), end


@lru_cache(maxsize=16)
def _any_of(phrases: tuple[str, ...]) -> str:
    listed = sorted(([word for word in Doc(phrase).words if word != "-"] for phrase in phrases), key=len, reverse=True)
    return rf"(?<!\S)(?:{'|'.join(' (?:- )?'.join(map(re.escape, words)) for words in listed)}) "


def unaccented(text: str) -> str:
    return text if text.isascii() else "".join(c for c in normalize("NFKD", text) if not combining(c))


@lru_cache(maxsize=16)  # several rules read each text in turn
def _tokens(text: str) -> tuple[list[tuple[int, int]], list[str], list[str]]:
    """Each token's place, its wording, and its wording in lower case. macOS may store "ã" as "a" and a tilde."""
    parts = _TOKEN.split(text)  # for each token: marks, spaces and the token
    ends, written = list(accumulate(map(len, parts))), parts[2::3]
    words = list(map(str.lower, written))
    if "’" in text or not (text.isascii() or is_normalized("NFC", text.lower())):
        words = [normalize("NFC", word).replace("’", "'") for word in words]
    return list(zip(ends[1::3], ends[2::3], strict=True)), written, words
