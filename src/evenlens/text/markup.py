"""A text as its reader sees it: entities as characters, no tags, and one letter for each address, path or field."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import lru_cache
from html import unescape
from itertools import accumulate

from evenlens.text.document import OPAQUE, Change

_CUE = re.compile(r"[<&{%/\\@=$\[\xa0\u202f\xad\u200b.](?:(?<!\.)|\w\w)")
_MARKUP = re.compile(
    r"""(?P<block> </?(?:p|br|div|li|ul|ol|tr|td|th|h[1-6]|hr|figure|figcaption)\b(?:"[^"]*"|'[^']*'|[^<>"'])*+> )
    | (?P<hidden> <!--.*?--> | </?[a-z][\w:-]*+(?:\s(?:"[^"]*"|'[^']*'|[^<>"'])*+)?/?> | [\xad\u200b] )
    | (?P<entity> &(?:amp;)*(?:[a-z]\w{1,30}|\#\d{1,7}|\#x[\da-f]{1,6}); | [\xa0\u202f] )
    | \{\{.{0,300}?\}\} | \{%.{0,300}?%\} | <[%?].{0,300}?[%?]>
    | [$%\#]?\{[^\s{}]+\} | \[\[[^\[\]]+\]\] | %\(\w+\)s | %\w+% | \$[a-z]\w*
    | (?<![\w./\\@+-]) (?: [\w:-]++=(?:"[^"]*"|'[^']*'|[^\s<>\]]*\w)
        | (?: [a-z][a-z\d]*+:// | (?!(?:wo)?m[ae]n/|s?he/|h(?:is|er|im)/|(?:fe)?male/)(?:[\w-]++/){2}
            | www\. | [a-z]:\\ | \\\\ | [.~]{0,2}/(?=\w) | [\w.+-]++@ | [\w.-]++\\
            | [\w-]++(?:\.[\w-]{2,}+)++/ | (?:[\w-]++/)++(?=[\w-]++\.\w|[^\s]*[\d_]|\s|$)
            | (?=(?:[\w-]++\.)++(?-i:(?:com|org|net|edu|gov|io|br|pt|uk)\b)) ) (?:[^\s<>"()\[\]]*[\w/])? )""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_PIECE = re.compile(rf"{OPAQUE}|[^\W{OPAQUE}]+|\W")


class Plain:
    """`text` is what the rules read. Its places and its changes are carried back to `source`, whose markup stays."""

    def __init__(self, source: str) -> None:
        self.source = self.text = source
        self._spans: list[tuple[int, int]] = []  # of each character, in the source
        if matches := _markup(source):
            pieces, done = [], 0
            for match in matches:
                shown = _shown(match)
                pieces += [source[done : match.start()], shown]
                self._spans += [*((at, at + 1) for at in range(done, match.start())), *[match.span()] * len(shown)]
                done = match.end()
            self._spans += [*((at, at + 1) for at in range(done, len(source))), (len(source), len(source))]
            self.text = "".join(pieces) + source[done:]

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where these characters of `text` stand in the source."""
        if not self._spans:
            return start, end
        return self._spans[start][0], self._spans[end - 1][1] if end > start else self._spans[start][0]

    def restore(self, change: Change) -> Change:
        """The same change in the source. What it leaves keeps its spelling, and no tag or field is lost."""
        if not self._spans:
            return change
        old, new = _PIECE.findall(change.before), _PIECE.findall(change.after)
        edges = list(accumulate(map(len, old), initial=change.start))
        start, end = self.span(edges[0], edges[-1])
        places = [start, *(self._spans[edge - 1][1] for edge in edges[1:])]
        pieces = []
        for step, i, j, k, m in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            written, put = self.source[places[i] : places[j]], "".join(new[k:m]).replace(OPAQUE, "")
            lead = self.source[places[i] : self._spans[edges[i]][0]] if i < j else ""
            kept = [match[0] for match in _MARKUP.finditer(written, len(lead)) if match.lastgroup != "entity"]
            pieces += [written] if step == "equal" else [lead, put, *kept]
        return Change(start, self.source[start:end], "".join(pieces))


def applied(text: str, changes: Iterable[Change]) -> str:
    """The text after these changes, which are in order."""
    pieces, done = [], 0
    for change in changes:
        pieces += [text[done : change.start], change.after]
        done = change.start + len(change.before)
    return "".join(pieces) + text[done:]


@lru_cache(maxsize=8)  # several rules read each text in turn
def _markup(text: str) -> tuple[re.Match[str], ...]:
    return tuple(_MARKUP.finditer(text)) if _CUE.search(text) else ()


def _shown(match: re.Match[str]) -> str:
    if match.lastgroup != "entity":
        return {"block": "\n", "hidden": "", None: OPAQUE}[match.lastgroup]
    character = unescape(re.sub("^&(?:amp;)+(?=.)", "&", match[0]))
    return " " if character.isspace() else character.strip("\xad\u200b") if len(character) < 3 else OPAQUE


def differences(old: str, new: str) -> tuple[Change, ...]:
    """The changes, in whole words, that turn one text into another."""
    if old == new:
        return ()
    before, after = (re.findall(r"\s*(?:\w+|\S)|\s+", text) for text in (old, new))
    starts = [0, *accumulate(map(len, before))]
    steps = SequenceMatcher(None, before, after, autojunk=len(old) > 2000).get_opcodes()
    return tuple(
        Change(starts[i], "".join(before[i:j]), "".join(after[k:m])) for tag, i, j, k, m in steps if tag != "equal"
    )
