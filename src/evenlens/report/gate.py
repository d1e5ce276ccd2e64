"""Limits on a result's headline figures, for a CI job to block a release on."""

import math
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from evenlens.errors import InputError
from evenlens.report.cells import plain
from evenlens.results.base import Result


@dataclass(frozen=True)
class Limit:
    """`side` is "above" or "below": where a figure must lie to fail."""

    key: str
    side: str
    value: float

    def fails(self, headline: Mapping[str, float]) -> bool:
        figure = headline[self.key]
        return figure > self.value if self.side == "above" else figure < self.value

    def objection(self, result: Result) -> str | None:
        """Why the result's figure can't pass this limit, if it can't."""
        most = result.at_most.get(self.key, -math.inf)
        partial = f"{result.too_low[0]}, so it reads too low, and could be {most:.3g}. {result.too_low[1]}"
        return result.ungated.get(self.key) or (partial if self.side == "above" and most > self.value else None)

    def outcome(self, headline: Mapping[str, float], objection: str | None = None) -> str:
        """An `objection` says why the figure proves nothing. It can then fail, but not pass."""
        figure = headline[self.key]
        if objection and not self.fails(headline):
            return f"Gate REFUSED: {plain(self.key)} is {figure:.4g}, but {plain(objection)}"
        rounded = float(f"{figure:.4g}")
        hides_side = (rounded > self.value, rounded < self.value) != (figure > self.value, figure < self.value)
        state, relation = ("FAILED", self.side) if self.fails(headline) else ("ok", f"not {self.side}")
        return f"Gate {state}: {plain(self.key)} is {figure if hides_side else rounded}, {relation} {self.value}."


def parse_limits(above: Sequence[str] | None, below: Sequence[str] | None) -> tuple[Limit, ...]:
    return tuple(_parse(text, side) for side, texts in (("above", above), ("below", below)) for text in texts or ())


def resolved(limit: Limit, headline: Mapping[str, float]) -> Limit:
    """The limit under the headline's spelling of its key. An unknown key is an error, so that no gate passes idly."""
    matches = [limit.key] if limit.key in headline else [key for key in headline if _folded(key) == _folded(limit.key)]
    if len(matches) != 1:
        keys = ", ".join(map(plain, sorted(headline))) or "none"
        raise InputError(f"--fail-{limit.side}: this result has no figure {limit.key!r}. Its keys are: {keys}.")
    return replace(limit, key=matches[0])


def _folded(key: str) -> str:
    return unicodedata.normalize("NFC", key).casefold()


def _parse(text: str, side: str) -> Limit:
    key, _, number = (part.strip() for part in text.rpartition("="))
    try:
        value = float(number)
    except ValueError:
        value = math.nan
    if not key or not math.isfinite(value):
        raise InputError(
            f"--fail-{side} takes KEY=VALUE, such as gender.max_skew=0.1, but was given {text!r}. "
            "Write the value with a decimal point, and a rate as a fraction: 0.7, not 70%."
        )
    return Limit(key, side, value)
