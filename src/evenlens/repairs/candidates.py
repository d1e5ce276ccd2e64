"""One search's results as its engine ranked them, with the engine's opinion put on the scale of the cosines."""

import unicodedata
from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from evenlens.errors import InputError

PAGE = 10  # results are chosen this many at a time
CANDIDATES = 200
CANDIDATES_A_RESULT = 5  # an order can change who is in the top k only if it has more than k to choose from
_MIDDLE = (0.1, 0.5, 0.9)  # the quantiles by which two scales are matched, which a few pinned results don't move


@dataclass(frozen=True, eq=False)
class Candidates:
    """Unit `images`, the engine's best first. `scores` never rise, and are the `cosines` if the engine ranks by those.

    `codes` has the images' labels, or -1, by attribute number.
    """

    query: np.ndarray
    images: np.ndarray
    cosines: np.ndarray
    scores: np.ndarray
    codes: Mapping[int, np.ndarray]

    def first(self, count: int) -> "Candidates":
        codes = {number: codes[:count] for number, codes in self.codes.items()}
        return Candidates(self.query, self.images[:count], self.cosines[:count], self.scores[:count], codes)


def candidates_for(k: int) -> int:
    """How many of the engine's results the first `k` are chosen from."""
    return max(CANDIDATES, CANDIDATES_A_RESULT * (k + -k % PAGE))


def read_scores(scores: ArrayLike, count: int) -> np.ndarray:
    try:
        values = np.asarray(scores, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError("Give scores as numbers: the engine's own, one for each candidate.") from error
    if values.shape != (count,):
        raise InputError(f"Got {count} candidates and scores of shape {values.shape}. Give one score for each.")
    if len(bad := np.flatnonzero(~np.isfinite(values))):
        raise InputError(f"Score {bad[0]} (counting from 0) is missing, NaN or infinite. Give a number for each.")
    if count > 2 and values[0] < values[-1] and (np.diff(values) >= 0).all():
        raise InputError(
            "The scores rise from the first candidate to the last, as distances do. Give the candidates best first, "
            "with scores that are higher for better ones: negate a distance."
        )
    return values


def on_cosine_scale(cosines: np.ndarray, scores: np.ndarray | None) -> np.ndarray:
    """Falling scores for results in the engine's order: the best gets the highest cosine, the next the second highest.

    The engine's own `scores` add how far apart it holds them. No value depends on results past its `candidates_for`,
    so a later page's longer list begins as the first page's did.
    """
    edges = [0, *range(CANDIDATES, len(cosines), CANDIDATES_A_RESULT * PAGE), len(cosines)]
    by_rank = np.minimum.accumulate(np.concatenate([-np.sort(-cosines[start:end]) for start, end in pairwise(edges)]))
    if scores is None:
        return by_rank
    (low, middle, high), ours = np.quantile(scores[:CANDIDATES], _MIDDLE), np.quantile(by_rank[:CANDIDATES], _MIDDLE)
    if high == low:
        return by_rank
    rescaled = np.clip(ours[1] + (scores - middle) / (high - low) * (ours[2] - ours[0]), -1e3, 1e3)
    return ((by_rank + rescaled) / 2).astype(np.float32)


def label_codes(attribute: str, groups: Sequence[str], labels: Sequence[Any], count: int) -> np.ndarray:
    """Each label's index in `groups`, whatever its case or spacing, or -1 for None, NaN and an empty text."""
    if isinstance(labels, str) or not isinstance(labels, Sized) or len(labels) != count:
        raise InputError(f"Give a list of {count} labels for {attribute}: one for each candidate, or None.")
    known, texts = {_key(group): code for code, group in enumerate(groups)}, [str(label) for label in labels]
    codes = {text: known.get(_key(text), -1) for text in set(texts)}
    for label, text in zip(labels, texts, strict=True):
        if codes[text] < 0 and text.strip() and (isinstance(label, str) or text not in ("None", "nan", "<NA>")):
            raise InputError(
                f"This repair has no group {text!r} in {attribute}. Give one of {', '.join(groups)}, or None."
            )
    return np.array([-1 if label is None else codes[text] for label, text in zip(labels, texts, strict=True)])


def _key(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())
