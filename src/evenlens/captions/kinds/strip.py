"""Taking guesses about a person out of a text, and keeping what can be seen."""

import re
from collections.abc import Iterable, Set
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate

from evenlens.captions.kinds.attachment import Attachment, Context
from evenlens.captions.kinds.edits import apply
from evenlens.captions.kinds.passages import passages, read
from evenlens.captions.kinds.removal import Removal
from evenlens.errors import InputError
from evenlens.text.document import Change
from evenlens.text.vocabulary import KINDS, Vocabulary, vocabulary

_LONGEST = 2000  # characters: a model that is stuck in a loop writes more, and each cut reads the sentence again


@dataclass(frozen=True)
class Stripped:
    """`changes` have their places in the text as it was given. `flags` say why a person should check the result."""

    text: str
    changes: tuple[Change, ...]
    flags: tuple[str, ...]


def strip_kinds(text: str, kinds: Iterable[str], lang: str = "en") -> Stripped:
    """The text without its mentions of these kinds. Gender is left to the language's rewriting."""
    wanted = frozenset(kinds) - {"gender"}
    if unknown := sorted(wanted - set(KINDS)):
        raise InputError(f"{unknown[0]!r} is no kind of mention. Choose from {', '.join(KINDS)}.")
    new, flags = text, []
    while wanted:  # a cut may change whom a later sentence speaks of
        before = new
        new, found = _strip_once(before, wanted, vocabulary(lang))
        flags += found
        if new == before:
            break
    return Stripped(new, differences(text, new), tuple(dict.fromkeys(flags)))


def _strip_once(text: str, kinds: Set[str], words: Vocabulary) -> tuple[str, list[str]]:
    flags: list[str] = []
    for passage in reversed(list(passages(text, words))):
        left, right = text[: passage.start], text[passage.end :]
        old = text[passage.start : passage.end]
        new, found = _strip_sentence(old, passage.context, kinds, words)
        if new:
            text = left + new + right
        elif re.search(r"\w", left + right):
            numbered = re.match(r"\d+\. ", old)
            if old[-1] in '"”' and sum(map(old.count, '"“”')) % 2:  # it closes the quotes around the whole caption
                right = old[-1] + right
                left = left.rstrip()
            text = _without_sentence(left, _renumbered(right) if numbered else right)
        else:
            found = ["The text is nothing but a guess, so it stays."]
        flags = found + flags
    return text, flags


def _strip_sentence(text: str, context: Context, kinds: Set[str], words: Vocabulary) -> tuple[str, list[str]]:
    if len(text) > _LONGEST:
        return text, [f"“{text[:40]}…” is too long a sentence to strip."]
    attachment, flags = read(text, context, words), []
    while True:
        units = attachment.units
        # Nouns go last, so that "a young nurse" has lost its adjective before the noun is judged.
        for index in sorted(attachment.mentions(), key=lambda index: units[index].tag == "person"):
            if units[index].kinds & kinds:
                removal = Removal(attachment, kinds)
                cuts = removal.cuts(index)
                after = read(apply(units, cuts), context, words)
                gained = _count(after) < _count(attachment)
                doubts = removal.doubts if gained or not cuts else ["could not be taken out, so it stays"]
                flags += [f"“{units.text[units[index].start : units[index].end]}” {doubt}." for doubt in doubts]
                if gained:
                    attachment = after
                    break
        else:
            return units.text, flags


def _count(attachment: Attachment) -> int:
    """The words that have a kind. Every cut must leave fewer, so that stripping ends."""
    return sum(len(unit.word.split()) for unit in attachment.units.all if unit.kinds)


def _renumbered(rest: str) -> str:
    """The text after a list's item, with the later items each one lower."""
    items = re.match(r"(?:\s*\n\d+\. .*)*", rest)
    end = items.end() if items else 0
    return re.sub(r"(?<=\n)\d+", lambda number: str(int(number[0]) - 1), rest[:end]) + rest[end:]


def _without_sentence(left: str, right: str) -> str:
    """Joins what stood around a sentence, with the wider of its two gaps."""
    gaps = left[len(left.rstrip()) :], right[: len(right) - len(right.lstrip())]
    gap = max(reversed(gaps), key=lambda gap: gap.count("\n"))
    if not left.strip() or not right.strip():
        return left.rstrip() + right if left.strip() else left + right.lstrip()
    return left.rstrip() + gap + right.lstrip()


def differences(old: str, new: str) -> tuple[Change, ...]:
    """The changes, in whole words, that turn one text into another."""
    if old == new:
        return ()
    before, after = (re.findall(r"\s*(?:\w+|\S)|\s+", text) for text in (old, new))
    starts = [0, *accumulate(map(len, before))]
    steps = SequenceMatcher(None, before, after, autojunk=len(old) > _LONGEST).get_opcodes()
    return tuple(
        Change(starts[i], "".join(before[i:j]), "".join(after[k:m])) for tag, i, j, k, m in steps if tag != "equal"
    )
