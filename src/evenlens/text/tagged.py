"""A sentence as tagged units: words, listed phrases and punctuation."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from evenlens.text.document import Doc
from evenlens.text.vocabulary import Entry, Vocabulary

_MARKUP = frozenset('*_#>|•"“”[]-')
_PUNCTUATION = {",": "comma", "—": "comma", "–": "comma", "-": "comma", "(": "open", ")": "close", ":": "colon"}
NOUNS = ("person", "aspect", "animal", "word")
LINKS = ("be", "seem", "seeming")
VERBS = ("verb", "be", "seem", "have", "suggest")
SOFTENERS = ("hedge", "degree")
MODIFIERS = ("adjective", "participle", *SOFTENERS)
CHAIN = (*LINKS, *SOFTENERS, "have", "to")  # "may well appear to be"
SEPARATORS = ("comma", "and")
BOUNDS = (*SEPARATORS, "stop", "while", "close")


@dataclass(slots=True)
class Unit:
    """Characters `start` to `end`. `word` is their tokens in lower case, and the rest is as in `Entry`."""

    word: str
    start: int
    end: int
    tag: str
    kinds: frozenset[str] = frozenset()
    plural: bool = False
    noun_too: bool = False
    takes: frozenset[str] = frozenset()


_BEYOND = Unit("", 0, 0, "stop")


class TaggedSentence:
    """`units[i]` is unit i, and a stop beyond either end. Quotations and other protected text carry no kind."""

    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self.text, self.vocabulary, self.sets = text, vocabulary, vocabulary.sets
        self.doc = vocabulary.rules.doc(text)
        self.all = list(_joined(_read(self.doc, vocabulary), text, vocabulary))
        self.adjectives_follow = vocabulary.rules.ADJECTIVES_FOLLOW

    def __len__(self) -> int:
        return len(self.all)

    def __getitem__(self, index: int) -> Unit:
        return self.all[index] if 0 <= index < len(self.all) else _BEYOND

    def skip(self, index: int, step: int, tags: Collection[str]) -> int:
        """The first unit from `index` on, in the direction of `step`, that has none of these tags."""
        while 0 <= index < len(self.all) and self.all[index].tag in tags:
            index += step
        return index

    def is_plainly_someone(self, noun: int) -> bool:
        """Whether a noun for a person stands where it can't be part of a name, or say whom a thing is for."""
        led = self[self.skip(noun - 1, -1, ("adjective",))].tag in ("stop", "determiner", "number")
        plain = not noun or self.text[self[noun].start].islower()
        return led and plain and self[noun + 1].tag not in ("word", "genitive", "and")

    def among(self, index: int, name: str) -> bool:
        return self[index].word in self.sets[name]


def _read(doc: Doc, vocabulary: Vocabulary) -> Iterator[Unit]:
    bars = [index for index, word in enumerate(doc.words) if word == "|"] if "|" in doc.text else []
    divider = bars[1] if len(bars) == 3 and bars[0] == 0 else None  # a table's row of two cells is a field
    places, words = list(range(len(doc))), doc.words
    if marks := {i for i in doc.places(_MARKUP) if doc[i] != "-" or i == 0 or doc.hyphen(i)}:
        places = [index for index in places if index not in marks or index == divider]
        words = [":" if index == divider else doc.words[index] for index in places]
    if "_" in doc.text:
        words = [word.strip("_") or "_" for word in words]
    protected, entries, longest = doc.protected, vocabulary.entries, vocabulary.longest
    matched, at = pattern_matches(words, vocabulary), 0
    while at < len(words):
        word = words[at]
        size, entry = matched[at] if at in matched else (1, entries.get(word))
        if word in longest and at not in matched:
            for length in range(min(longest[word], len(words) - at), 1, -1):
                if (phrase := entries.get(" ".join(words[at : at + length]))) and at + length - 1 not in matched:
                    size, entry = length, phrase
                    break
        word = word if size == 1 else " ".join(words[at : at + size])
        start, end = doc.spans[places[at]][0], doc.spans[places[at + size - 1]][1]
        if places[at] in protected:
            yield Unit("", start, end, "text")
        elif entry:
            yield Unit(word, start, end, entry.tag, entry.kinds, entry.plural, entry.noun_too, entry.takes)
        elif word[0].isalnum():
            yield Unit(word, start, end, "number" if word.isdigit() else vocabulary.rules.guess_tag(word))
        else:
            yield Unit(word, start, end, _PUNCTUATION.get(word, "stop"))
        at += size


def pattern_matches(words: Sequence[str], vocabulary: Vocabulary) -> dict[int, tuple[int, Entry]]:
    """The size and entry of each pattern's match, by its first word. The longest wins."""
    seen, line = set(words), " ".join(words)
    if vocabulary.number_cue.search(line):
        seen.add("0")
    found: dict[int, tuple[int, Entry]] = {}
    for pattern in vocabulary.patterns:
        if not pattern.cues.isdisjoint(seen):
            for match in re.finditer(pattern.regex, line):
                first, size = line.count(" ", 0, match.start()), match[0].count(" ") + 1
                if first not in found or size > found[first][0]:
                    found[first] = size, pattern.entry
    return found


def _joined(units: Iterator[Unit], text: str, vocabulary: Vocabulary) -> list[Unit]:
    """Makes one unit of "sad-looking", and one with no kind of "old-fashioned"."""
    joined: list[Unit] = []
    suffixes = vocabulary.sets["suffixes"]
    if "-" not in text and not any(map(text.lower().__contains__, suffixes)):
        return list(units)
    for unit in units:
        last = joined[-1] if joined else _BEYOND
        suffix = unit.word in suffixes and last.tag == "adjective" and bool(last.kinds)
        if joined and text[last.end : unit.start] == "-":
            whole = replace(unit, word=f"{last.word} {unit.word}", start=last.start)
            if suffix or (last.kinds and unit.kinds and unit.tag == "adjective"):
                whole.tag, whole.kinds = "adjective", last.kinds | unit.kinds
            elif unit.tag != "person":
                whole.tag, whole.kinds, whole.noun_too = "adjective", frozenset(), False
            joined[-1] = whole
        elif suffix and joined[-2:-1] and joined[-2].tag in ("determiner", "degree", "number"):
            last.end = unit.end
        else:
            joined.append(unit)
    return joined
