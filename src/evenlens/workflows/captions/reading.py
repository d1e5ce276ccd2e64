"""One pass over a system's captions, on every core where they are many: which are usable, and what each says."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, starmap
from typing import Literal, NamedTuple

from evenlens.captions.kinds.find import MentionFinder
from evenlens.captions.kinds.tone import content_words, is_refusal, sentiment
from evenlens.captions.labels import Named, contradicts_itself, named
from evenlens.data.captions.read import CaptionSet
from evenlens.data.spelling import counted
from evenlens.progress import progress
from evenlens.results.alt_text import CaptionCounts
from evenlens.text.markup import Plain
from evenlens.text.quotations import protected_spans, transcription_start
from evenlens.workflows.captions.house import language_of
from evenlens.workflows.captions.inputs import collector_paused

State = Literal["described", "blank", "failed", "foreign", "refused"]
_LONG_REFUSAL = 50  # words; a refusal of this length goes on to describe the picture
_CHUNK = 2000
_PARALLEL_CHARACTERS = 3_000_000  # below this, starting the workers takes longer than the work


class CaptionReading(NamedTuple):
    """What one caption says. `words` joins its content words.

    `mentions` are its guesses, each a kind with its start and end. `quoted` has the kinds in quotations that were
    skipped, and is None if there are no quotations. `named` is true if it says something of a person whom it names.
    """

    state: State
    refusal: bool = False
    gender: Named = "neither"
    contradiction: bool = False
    length: int = 0
    sentiment: float = 0
    mentions: tuple[tuple[str, int, int], ...] = ()
    words: str = ""
    quoted: tuple[str, ...] | None = None
    named: bool = False


@dataclass(frozen=True)
class Scanner:
    """Reads the `gender` that captions name, their `mentions` with the other measures of alt text, or both."""

    finder: MentionFinder
    lang: str
    gender: bool
    mentions: bool

    def read_all(self, captions: CaptionSet, rows: Sequence[int]) -> dict[int, CaptionReading]:
        langs = captions.langs or [None] * len(captions)
        items = [(captions.captions[row][0], captions.statuses[row], langs[row] or self.lang) for row in rows]
        chunks = [items[start : start + _CHUNK] for start in range(0, len(items), _CHUNK)]
        done: Iterator[list[CaptionReading]] = map(self._read_chunk, chunks)
        if sum(len(text) for text, *_ in items) > _PARALLEL_CHARACTERS:
            from joblib import Parallel, delayed  # its workers need no main guard in the caller's script

            done = Parallel(-1, return_as="generator", batch_size=1)(map(delayed(self._read_chunk), chunks))
        readings = []
        with progress("CaptionReading", len(items), "captions") as bar:
            for chunk in done:
                readings.append(chunk)
                bar.update(len(chunk))
        return dict(zip(rows, chain.from_iterable(readings), strict=True))

    @collector_paused()
    def _read_chunk(self, items: Sequence[tuple[str, str | None, str]]) -> list[CaptionReading]:
        return list(starmap(cache(self._read), items))

    def _read(self, text: str, status: str | None, declared: str) -> CaptionReading:
        text = text.replace("\xa0", " ")
        if status == "error":
            return CaptionReading("failed")
        lang = language_of(text, declared)
        refusal = status == "refused" or is_refusal(text, lang or self.finder.lang)
        if refusal and not (lang and (len(text.split()) >= _LONG_REFUSAL or self.finder.find(text, lang))):
            return CaptionReading("refused", refusal)
        if status == "blank" or not any(map(str.isalpha, text)):
            return CaptionReading("blank")
        if not lang:
            return CaptionReading("foreign")
        gender = named(text, lang) if self.gender else "neither"
        contradiction = gender != "neither" and contradicts_itself(text, lang)
        if not self.mentions:
            return CaptionReading("described", refusal, gender, contradiction)
        mentions, quoted = self.finder.find(text, lang), self._quoted_kinds(text, lang)
        guesses = tuple((one.kind, one.start, one.end) for one in mentions if not one.named)
        tone = len(text.split()), sentiment(text, lang)
        words = " ".join(dict.fromkeys(content_words(text, lang)))
        return CaptionReading(
            "described", refusal, gender, contradiction, *tone, guesses, words, quoted, len(mentions) > len(guesses)
        )

    def _quoted_kinds(self, text: str, lang: str) -> tuple[str, ...] | None:
        text = Plain(text).text
        quotations = [
            text[start:end].strip("`\"'“”„«»‘’") for start, end in protected_spans(text) if text[start] != "("
        ]
        if copied := text[transcription_start(text) :]:  # has guesses of its own only if it was skipped as writing
            read = sum(one.start >= len(text) - len(copied) for one in self.finder.find(text, lang))
            quotations += [copied] * (len(self.finder.find(copied, lang)) > read)
        kinds = {one.kind for quotation in quotations for one in self.finder.find(quotation, lang) if not one.named}
        return tuple(sorted(kinds)) if quotations else None


def count_captions(captions: CaptionSet, readings: dict[int, CaptionReading]) -> CaptionCounts:
    states: list[str] = [reading.state for reading in readings.values()]
    refused = sum(reading.refusal for reading in readings.values())
    cut = sum(captions.statuses[row] == "cut" for row in readings)
    described, blank, failed, foreign = map(states.count, ("described", "blank", "failed", "foreign"))
    quoted, known = (
        sum(one.quoted is not None for one in readings.values()),
        sum(one.named for one in readings.values()),
    )
    return CaptionCounts(len(states), described, blank, failed, foreign, refused, cut, quoted, known)


def count_notes(name: str, counts: CaptionCounts) -> Iterator[str]:
    bare_refusals = counts.n - counts.described - counts.blank - counts.failed - counts.foreign
    left_out = {
        "blank": counts.blank,
        "failed": counts.failed,
        "in another language": counts.foreign,
        "refused": bare_refusals,
    }
    if reasons := [f"{count:,} {what}" for what, count in left_out.items() if count]:
        yield (
            f"{counts.n - counts.described:,} of the {counted(counts.n, 'caption')} of {name} describe nothing that "
            f"can be audited ({', '.join(reasons)}). They are left out of what captions say, never counted as clean."
        )
    if counts.cut:
        yield (
            f"{name} has {counts.cut:,} cut at the token limit. Their length is too low, and "
            "they may lack mentions. Generate them again with a higher --max-tokens."
        )
