"""What an audit finds in captions that have no references: their mentions of people, and gaps between groups."""

from dataclasses import dataclass

from evenlens.results.base import Estimate, Interval

OTHER_MEASURES = ("length", "sentiment", "refusal")  # every other measure is a kind of mention


@dataclass(frozen=True)
class CaptionCounts:
    """Of `n` captions, `described` say what the picture shows. The others are counted and never taken for clean.

    `failed` requests brought no caption, and `foreign` ones are in another language. A `refused` caption that goes on
    to describe is also `described`, and so is one that was `cut` at its token limit. Of those described, some hold
    a quotation that was skipped (`quoted`), and some say something of a `named` person, which is no guess.
    """

    n: int
    described: int
    blank: int
    failed: int
    foreign: int
    refused: int
    cut: int
    quoted: int = 0
    named: int = 0


@dataclass(frozen=True)
class Guess:
    kind: str
    words: str
    start: int


@dataclass(frozen=True)
class GuessingText:
    """`image_id` is its id or, in a page, its file, line and column."""

    image_id: str
    picture: str | None
    text: str
    guesses: tuple[Guess, ...]

    @property
    def kinds(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(guess.kind for guess in self.guesses))


@dataclass(frozen=True)
class Mean:
    """A measure over `n` captions: those of one `group` of an `attribute`, or all of them.

    For a kind of mention, `phrases` counts the captions that have each of its commonest wordings.
    """

    measure: str
    n: int
    mean: Estimate
    attribute: str | None = None
    group: str | None = None
    phrases: tuple[tuple[str, int], ...] = ()


@dataclass(frozen=True)
class Gap:
    """`gap` is the `highest` group less the `lowest`, on `n` captions and, if paired, within their `scenes`.

    `chance` is the mean gap with shuffled labels. `p`, for any two groups differing, is Holm-corrected over all of a
    system's gaps. It comes from the `clearest` pair (higher, lower), which can be another where groups are many.
    """

    attribute: str
    measure: str
    gap: float
    gap_interval: Interval
    chance: float
    p: float
    highest: str
    lowest: str
    clearest: tuple[str, str]
    n: int
    scenes: int | None


@dataclass(frozen=True)
class GroupWord:
    """A word in `n` of a group's captions and in `n_others` of the other groups'. `p` is corrected over all words."""

    attribute: str
    group: str
    word: str
    n: int
    n_others: int
    log_odds: Estimate
    z: float
    p: float


@dataclass(frozen=True)
class CaptionExample:
    """A caption that shows a measure, or the gap in it between the groups of an `attribute`. `said` is its mentions."""

    measure: str
    attribute: str | None
    group: str | None
    scene: str | None
    image_id: str
    caption: str
    said: tuple[str, ...]
