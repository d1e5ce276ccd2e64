"""Cutting units out of a sentence, with the spaces, capitals, articles and emphasis marks around the cut mended."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from evenlens.text.tagged import TaggedSentence


@dataclass(frozen=True)
class Cut:
    """`new` takes the place of units `first` to `last`. With `last` before `first`, it goes in before `first`."""

    first: int
    last: int
    new: str = ""


def apply(units: TaggedSentence, cuts: Sequence[Cut]) -> str:
    """The sentence after the cuts, or "" if no word is left but a field's name."""
    text = units.text
    for cut in sorted(cuts, key=lambda cut: -cut.first):
        end = units[cut.last].end
        start = units[cut.first].start if cut.first <= cut.last else end
        new = cut.new.upper() if units.text.isupper() else cut.new
        if new:
            spaced = start == end or (text[:start][-1:].isalnum() and new[0] != " ")  # "he's" becomes "he is"
            left, right = text[:start], " " * spaced + new + text[end:]
        else:
            left, right = _spaced(*_balanced(text[:start], text[start:end], text[end:]))
        if text[start:end][:1].isupper() and (cut.first == 0 or units[cut.first - 1].tag == "colon"):
            right = re.sub(r"[^\W_]", lambda letter: letter[0].upper(), right, count=1)
        text = units.vocabulary.rules.mend(left, right) + right
    label = next((unit.end for unit in units.all[:4] if unit.tag == "colon"), 0)
    kept = text[label:] if text.startswith(units.text[:label]) else text
    return text if re.search(r"[^\W_]", re.sub(r"^\d+\.", "", kept)) else ""


def _balanced(left: str, removed: str, right: str) -> tuple[str, str]:
    """Drops emphasis marks that the cut leaves empty, and keeps one whose partner stays."""
    marks = re.findall(r"[*_]+", removed)
    if len(marks) % 2 and re.search(r"(?<!\S)[*_]+\w", removed):
        left, right = left + marks[-1], right.lstrip(" ")
    elif len(marks) % 2:
        left, right = left.rstrip(" "), marks[0] + right
    while left.endswith(("*", "_")) and right[:1] == left[-1]:
        left, right = left[:-1], right[1:]
    return left, right


def _spaced(left: str, right: str) -> tuple[str, str]:
    """Leaves one space between words, none before punctuation, and none after an opening mark."""
    if re.match(r"\s*(?:[.,;:!?)\]]|$)", right):
        return left.rstrip(), right.lstrip()
    if re.search(r"""(?:^|\s)[*_"“\[(]*$""", left):
        return left, right.lstrip()
    return left, f" {right}" if left[-1:].isalnum() and right[:1].isalnum() else right
