"""What `rerank` fits: it scores a search's results again, then fills each page with the groups in their shares."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple

import numpy as np

from evenlens.repairs.candidates import CANDIDATES, PAGE, Candidates
from evenlens.repairs.fitted_pool import FittedPool, unlabelled_weight

MOST_REORDERED = 5000  # the time grows with the square of this; further candidates follow as sent
_DUE = np.float32(1e6)  # more than any score or penalty
_TIES = np.arange(CANDIDATES, 0, -1, dtype=np.float32) * 1e-4  # so that rounding can't swap two copies of a picture


class _Page(NamedTuple):
    """`bonus` bars a result from a page, or makes it due. Surpluses count by `weight`, and the result that is taken
    scores within `leap` of the best one left."""

    bonus: np.ndarray
    weight: float = 1.0
    leap: float = np.inf


@dataclass(frozen=True, eq=False)
class Reranker:
    """An ordering with its constants, so that an upgrade changes no order. Scores are in the pool's deviations.

    `pulls` says what one result too many of a group costs the next of that group: by guesses, and by labels. A guess
    counts by the chance that anyone is shown, to the power `presence`.

    The relevance steps take `background` from the query, and add the neighbours' mean score. `smoothing` holds that
    mean's weight and temperature. They fade in between the two values of `query @ background` in `typical`, since
    they only add noise to a query as specific as a caption.

    `limits` holds the six numbers that `_pages` names. Files of format 2 have no relevance steps and no limits.
    """

    strength: np.ndarray
    pulls: np.ndarray
    presence: np.ndarray
    limits: np.ndarray | None = None
    background: np.ndarray | None = None
    smoothing: np.ndarray | None = None
    typical: np.ndarray | None = None

    def __call__(self, candidates: Candidates, pool: FittedPool, kept: Collection[int], k: int) -> np.ndarray:
        order = np.arange(len(candidates.images))
        if self.strength > 0 and len(order) > 1:
            best, deviation = candidates.first(MOST_REORDERED), pool.deviation(candidates.query)
            guesses, engine = pool.probe(best.images), best.scores / deviation
            scores = engine.copy()
            if self.background is not None and self.smoothing is not None and self.typical is not None:
                change = _relevance_change(best.first(CANDIDATES), pool.centre, self.background, *self.smoothing)
                change *= np.interp(best.query @ self.background, self.typical, (0, 1))
                scores[:CANDIDATES] += change / deviation + _TIES[: len(change)]
            surpluses = self._surpluses(best, guesses, pool, kept)
            order[: len(scores)] = _fill_pages(scores, surpluses, self._pages(best, engine, guesses, k), k)
        return order

    def _surpluses(
        self, best: Candidates, guesses: Sequence[np.ndarray], pool: FittedPool, kept: Collection[int]
    ) -> np.ndarray:
        """What each image adds to each group beyond that group's share, scaled so that dot products are penalties."""
        parts, usual = [], slice(None if self.limits is None else CANDIDATES)
        for number, (guessed, shares) in enumerate(zip(guesses, pool.by_attribute(pool.shares), strict=True)):
            if number in kept:
                continue
            # A search for people finds someone more often than the probe, fitted on the whole pool, expects.
            members = guessed / (guessed.sum(axis=1, keepdims=True) + 1e-12) ** (1 - self.presence)
            pull, codes = self.pulls[0], best.codes.get(number)
            if codes is not None and (known := codes >= 0).any():
                members *= unlabelled_weight(known[usual].sum(), guessed[usual].sum())
                members[known] = codes[known, None] == np.arange(len(shares))
                pull = pull + (self.pulls[1] - pull) * known[usual].sum() / (members[usual].sum() + 1e-12)
            parts.append((members - members.sum(axis=1, keepdims=True) * shares) * np.sqrt(self.strength * pull / 2))
        return np.hstack(parts, dtype=np.float32)

    def _pages(self, best: Candidates, engine: np.ndarray, guesses: Sequence[np.ndarray], k: int) -> Iterator[_Page]:
        """A page promotes only pictures of people from near its last result. It looks no further than a request for it
        would reach, so that later pages continue it."""
        ranks = np.arange(len(engine))
        if self.limits is None:
            yield from repeat(_Page(np.zeros_like(engine)))
            return
        floor, ranks_a_result, sureness, leap, stay, first_weight = self.limits.tolist()
        anyone = np.mean([guessed.sum(axis=1) for guessed in guesses], axis=0)
        shown = anyone >= sureness * np.sort(usual := anyone[:CANDIDATES])[len(usual) * 19 // 20]
        for codes in best.codes.values():
            shown |= codes >= 0
        ends = np.arange(PAGE, min(k, len(ranks)) + PAGE, PAGE)[:, None]
        near = (engine >= engine[np.minimum(ends, len(ranks)) - 1] - floor) & (ranks < ranks_a_result * ends)
        bonuses = np.where((ranks < ends) | (shown & near), np.float32(0), np.float32(-np.inf))
        for end, bonus in zip(ends.ravel().tolist(), bonuses, strict=True):
            if end == 2 * PAGE:
                bonus[: int(stay)] = _DUE
            yield _Page(bonus, first_weight if end == PAGE else 1, leap if end <= 2 * PAGE else np.inf)


def _relevance_change(
    best: Candidates, centre: np.ndarray, background: np.ndarray, weight: float, temperature: float
) -> np.ndarray:
    """What the relevance steps add to each cosine. It is added to the engine's score, so that a boost survives.

    What all searches for people share says little about this one (Zhou et al. 2023), and like pictures are alike
    relevant.
    """
    centred = best.images - centre
    likeness = centred @ centred.T
    lengths = np.sqrt(likeness.diagonal()) + np.float32(1e-12)
    likeness /= lengths * lengths[:, None]
    np.fill_diagonal(likeness, -1)
    neighbours = np.exp((likeness - 1) / temperature)
    scores = best.cosines - best.images @ background
    scores += weight * (neighbours @ scores) / neighbours.sum(axis=1)
    cosines = _standardised(best.cosines)
    # An engine that also goes by other signals has fewer of the cosine's errors, and needs less correcting.
    agreement = max(cosines.dot(_standardised(best.scores)) / len(cosines), 0)
    return agreement * best.cosines.std() * (_standardised(scores) - cosines)


def _standardised(values: np.ndarray) -> np.ndarray:
    centred = values - values.sum() / len(values)
    return centred / (np.sqrt(centred.dot(centred) / len(values)) + np.float32(1e-6))


def _fill_pages(scores: np.ndarray, surpluses: np.ndarray, pages: Iterable[_Page], k: int) -> np.ndarray:
    """The results' new order. Greedy steps choose each page, which is then sorted by score.

    A step takes the result with the highest score less (its surplus · the summed surplus of those already taken).
    """
    order = np.argsort(-scores, kind="stable")
    scores, surpluses, starts = scores[order], surpluses[order], np.full(len(order), len(order))
    penalties = np.zeros(len(order), np.float32)
    products = surpluses @ surpluses.T if len(order) <= CANDIDATES else None  # quicker, while there are few
    for start, page in zip(range(0, min(k, len(order)), PAGE), pages, strict=False):
        gains = np.where(starts > start, scores / page.weight + page.bonus[order], -np.inf)
        for _ in range(min(PAGE, len(order) - start)):
            reach = np.count_nonzero(scores >= scores[gains.argmax()] - page.leap) if page.leap < np.inf else None
            chosen = (gains - penalties)[:reach].argmax()
            starts[chosen], gains[chosen] = start, -np.inf
            penalties += surpluses.dot(surpluses[chosen]) if products is None else products[chosen]
    return order[np.argsort(starts, kind="stable")]
