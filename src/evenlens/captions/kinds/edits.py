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
    doc = units.vocabulary.rules.doc(units.text)
    for cut in cuts:
        if tokens := doc.within(units[cut.first].start, units[cut.last].end) if cut.first <= cut.last else range(0):
            doc.remove(tokens[0], tokens[-1])
        if cut.new:
            doc.put(tokens[0] if tokens else doc.within(0, units[cut.last].end)[-1], cut.new)
    text, label = doc.finish()[0], next((unit.end for unit in units.all[:4] if unit.tag == "colon"), 0)
    kept = text[label:] if text.startswith(units.text[:label]) else text
    return text if re.search(r"[^\W_]", re.sub(r"^\d+\.", "", kept)) else ""
