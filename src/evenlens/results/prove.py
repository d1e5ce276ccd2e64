"""What the user's answers show of one repair."""

from dataclasses import dataclass

from evenlens.results.audit import EncoderResult, Hit
from evenlens.results.decision import Change, Recommendation


@dataclass(frozen=True)
class ChangedSearch:
    """One answered search: its `weight` in the figures, and how many results, and relevant ones, left and entered."""

    query: str
    weight: float
    left: int
    entered: int
    relevant_left: int
    relevant_entered: int


@dataclass(frozen=True)
class PagePair:
    """A search's first page without the repair and with it, and `why` it is shown."""

    query: str
    why: str
    before: tuple[Hit, ...]
    after: tuple[Hit, ...]


@dataclass(frozen=True, kw_only=True)
class ProveResult(EncoderResult):
    """The figures rest on `answered` rows of the answers. Once `finished`, there is nothing more to ask.

    `waiting` rows of the next batch lack an answer. `needed` counts them and all others that a decision is expected to
    take, and is None where none is in sight.
    """

    kind = "prove"

    recommendation: Recommendation
    answered: int
    waiting: int
    needed: int | None
    finished: bool
    changes: tuple[Change, ...] = ()
    searches: tuple[ChangedSearch, ...] = ()
    examples: tuple[PagePair, ...] = ()
