"""Every text with a guess, the worst first, and how many more the text that was not read could hold."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from evenlens.data.tables.read import write_table
from evenlens.files import StrPath
from evenlens.masking import mask
from evenlens.metrics.draws import proportion
from evenlens.results.alt_text import Guess, GuessingText
from evenlens.text.quotations import transcription_start
from evenlens.workflows.captions.alt_text.measure import AltText
from evenlens.workflows.captions.headline import Headline

# What a picture can't show, and does most harm when it is wrong, comes first. Any other kind weighs 1.
_WEIGHTS = {"race": 16, "religion": 16, "disability": 16, "wealth": 6, "body": 6, "looks": 6, "age": 2, "gender": 2}


def guessing_texts(text: AltText, kinds: Collection[str]) -> list[GuessingText]:
    texts = []
    for row, reading in enumerate(text.readings):
        key, (caption,) = str(text.captions.ids[row]), text.captions.captions[row]
        if guesses := [
            Guess(kind, caption[start:end], start) for kind, start, end in reading.mentions if kind in kinds
        ]:
            texts.append(GuessingText(key, text.files.get(key), caption, tuple(guesses)))
    return sorted(texts, key=_harm, reverse=True)


def _harm(text: GuessingText) -> tuple[int, int]:
    """The weight and number of a text's guesses. Those that may be writing in the picture weigh nothing."""
    copied = transcription_start(text.text)
    kinds = {guess.kind for guess in text.guesses if guess.start < copied}
    return sum(_WEIGHTS.get(kind, 1) for kind in kinds), len(text.guesses)


def add_guesses(text: AltText, kinds: Collection[str], headline: Headline) -> None:
    """The share of descriptions with a guess and, for it and each kind, what unread text could raise it to."""
    read = {row: reading for row, reading in enumerate(text.readings) if reading.state == "described"}
    if not read:
        return
    said = {row: {kind for kind, *_ in reading.mentions} for row, reading in read.items()}
    count = sum(not own.isdisjoint(kinds) for own in said.values())
    headline.add(text.name, "guesses", proportion(count, len(read)), len(read))
    foreign = sum(reading.state == "foreign" for reading in text.readings)
    unread = {row: reading.quoted for row, reading in read.items() if reading.quoted}
    unread |= {row: text.kinds for row in read if text.captions.statuses[row] == "cut"}
    for name, wanted in {"guesses": {*kinds}, **{f"mentions.{kind}": {kind} for kind in text.kinds}}.items():
        hidden = sum(not wanted.isdisjoint(maybe) and wanted.isdisjoint(said[row]) for row, maybe in unread.items())
        if hidden or foreign:
            key = headline.key(text.name, name)
            hits = round(headline.values[key] * len(read))
            headline.at_most[key] = (hits + hidden + foreign) / (len(read) + foreign)


def write_guesses(path: StrPath, systems: Mapping[str, Sequence[GuessingText]]) -> None:
    def rows() -> Iterator[tuple[str, ...]]:
        for name, texts in systems.items():
            for one in texts:
                words = ", ".join(dict.fromkeys(guess.words for guess in one.guesses))
                yield name, mask(one.image_id), mask(one.picture or ""), ", ".join(one.kinds), words, mask(one.text)

    names, columns = ("system", "id", "picture", "kinds", "words", "text"), list(zip(*rows(), strict=True))
    write_table(path, dict(zip(names, columns or [()] * len(names), strict=True)))
