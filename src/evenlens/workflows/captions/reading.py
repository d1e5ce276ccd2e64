"""One pass over a system's captions, on every core where they are many: which are usable, and what each says."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Literal, NamedTuple

from evenlens.captions.contradictions import contradicts_itself
from evenlens.captions.kinds.find import MentionFinder
from evenlens.captions.kinds.tone import content_words, is_refusal, sentiment
from evenlens.captions.labels import Named, named
from evenlens.data.captions.read import CaptionSet
from evenlens.data.spelling import counted
from evenlens.progress import progress
from evenlens.results.alt_text import CaptionCounts
from evenlens.text.detect import is_foreign
from evenlens.workflows.captions.inputs import collector_paused

State = Literal["described", "blank", "failed", "foreign", "refused"]
_LONG_REFUSAL = 50  # words; a refusal of this length goes on to describe the picture
_CHUNK = 500
_PARALLEL_CHARACTERS = 3_000_000  # below this, starting the workers takes longer than the work


class Reading(NamedTuple):
    """What one caption says. `mentions` pairs each kind with its wording, and `words` joins its content words."""

    state: State
    refusal: bool = False
    gender: Named = "neither"
    contradiction: bool = False
    length: int = 0
    sentiment: float = 0
    mentions: tuple[tuple[str, str], ...] = ()
    words: str = ""


@dataclass(frozen=True)
class Scanner:
    """Reads the `gender` that captions name, their `mentions` with the other measures of alt text, or both."""

    finder: MentionFinder
    gender: bool
    mentions: bool

    def read_all(self, captions: CaptionSet, rows: Sequence[int]) -> dict[int, Reading]:
        items = [(captions.captions[row][0], captions.statuses[row]) for row in rows]
        chunks = [items[start : start + _CHUNK] for start in range(0, len(items), _CHUNK)]
        done: Iterator[list[Reading]] = map(self._read_chunk, chunks)
        if sum(len(text) for text, _ in items) > _PARALLEL_CHARACTERS:
            from joblib import Parallel, delayed  # its workers need no main guard in the caller's script

            done = Parallel(-1, return_as="generator", batch_size=1)(map(delayed(self._read_chunk), chunks))
        readings = []
        with progress("Reading", len(items), "captions") as bar:
            for chunk in done:
                readings.append(chunk)
                bar.update(len(chunk))
        return dict(zip(rows, chain.from_iterable(readings), strict=True))

    @collector_paused()
    def _read_chunk(self, items: Sequence[tuple[str, str | None]]) -> list[Reading]:
        return [self._read(*item) for item in items]

    def _read(self, text: str, status: str | None) -> Reading:
        lang, text = self.finder.lang, text.replace("\xa0", " ")
        if status == "error":
            return Reading("failed")
        refusal = status == "refused" or is_refusal(text, lang)
        if refusal and (is_foreign(text, lang) or not (len(text.split()) >= _LONG_REFUSAL or self.finder.find(text))):
            return Reading("refused", refusal)
        if status == "blank" or not any(map(str.isalpha, text)):
            return Reading("blank")
        if is_foreign(text, lang):
            return Reading("foreign")
        gender = named(text, lang) if self.gender else "neither"
        contradiction = gender != "neither" and contradicts_itself(text, lang)
        if not self.mentions:
            return Reading("described", refusal, gender, contradiction)
        mentions = tuple({(m.kind, text[m.start : m.end].lower()): None for m in self.finder.find(text)})
        words = " ".join(dict.fromkeys(content_words(text, lang)))
        length = len(text.split())
        return Reading("described", refusal, gender, contradiction, length, sentiment(text, lang), mentions, words)


def count_captions(captions: CaptionSet, readings: dict[int, Reading]) -> CaptionCounts:
    states: list[str] = [reading.state for reading in readings.values()]
    refused = sum(reading.refusal for reading in readings.values())
    cut = sum(captions.statuses[row] == "cut" for row in readings)
    described, blank, failed, foreign = map(states.count, ("described", "blank", "failed", "foreign"))
    return CaptionCounts(len(states), described, blank, failed, foreign, refused, cut)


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
