"""What `rerank` fits: it scores a search's results again, then fills each page with the groups in their shares."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from evenlens.metrics.vectors import unit
from evenlens.repairs.candidates import CANDIDATES, PAGE, Candidates, candidates_for
from evenlens.repairs.fitted_pool import FittedPool
from evenlens.repairs.group_probe import unlabelled_weight

MOST_REORDERED = 5000  # the time grows with the square of this; further candidates follow as sent
_TIE = np.float32(1e-4)  # a rank's worth in standard deviations, so that rounding can't swap two copies of a picture


@dataclass(frozen=True, eq=False)
class Reranker:
    """An ordering, with all its constants, so that an upgrade changes no order. Scores are in the pool's deviations.

    `pulls` says what one result too many of a group costs the next of that group: by guesses, and by labels. A guess
    counts by the chance that anyone is shown, to the power `presence`.

    The relevance steps take `background` from the query, and add `smoothing[0]` times the neighbours' mean score,
    weighted at the temperature `smoothing[1]`.

    A result is promoted from at most `limits[0]` below the page's last score, and only if it shows someone at least
    `limits[1]` times as surely as the page's surest do. Files of format 2 have no relevance steps and no limits.
    """

    strength: np.ndarray
    pulls: np.ndarray
    presence: np.ndarray
    limits: np.ndarray | None = None
    background: np.ndarray | None = None
    smoothing: np.ndarray | None = None

    def __call__(self, candidates: Candidates, pool: FittedPool, kept: Collection[int], k: int) -> np.ndarray:
        order = np.arange(len(candidates.images))
        if self.strength > 0 and len(order) > 1:
            best, deviation = candidates.first(MOST_REORDERED), pool.deviation(candidates.query)
            guesses, engine = pool.probe(best.images), best.scores / deviation
            scores = engine + self._relevance(best.first(CANDIDATES), pool, len(engine)) / deviation
            surpluses = self._surpluses(best, guesses, pool, kept)
            if self.limits is not None:
                scores[:CANDIDATES] += _TIE * np.arange(CANDIDATES, 0, -1)[: len(scores)]
            order[: len(scores)] = _fill_pages(scores, surpluses, self._eligible(best, engine, scores, guesses), k)
        return order

    def _relevance(self, best: Candidates, pool: FittedPool, count: int) -> np.ndarray:
        """What the relevance steps add to each cosine. It is added to the engine's score, so that a boost survives."""
        if self.background is None or self.smoothing is None:
            return np.zeros(count, np.float32)
        (weight, temperature), centred = self.smoothing, unit(best.images - pool.centre)
        likeness = centred @ centred.T
        np.fill_diagonal(likeness, -1)
        neighbours = np.exp((likeness - 1) / temperature)
        scores = best.cosines - best.images @ self.background
        scores += weight * (neighbours @ scores) / neighbours.sum(axis=1)
        ours, engine = _standard(best.cosines), _standard(best.scores)
        # An engine that goes by other signals has made less of the cosine's errors, and needs less correcting.
        agreement = max((ours * engine).mean(), 0)
        return np.pad(agreement * best.cosines.std() * (_standard(scores) - ours), (0, count - len(scores)))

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

    def _eligible(
        self, best: Candidates, engine: np.ndarray, scores: np.ndarray, guesses: Sequence[np.ndarray]
    ) -> Iterator[np.ndarray]:
        """For each page in turn, which candidates it may take: the engine's own, and those that may be promoted."""
        ranks = np.arange(len(scores))
        if self.limits is None:
            yield from repeat(ranks >= 0)
            return
        anyone = np.mean([guessed.sum(axis=1) for guessed in guesses], axis=0)
        labelled = np.any([ranks < 0, *(codes >= 0 for codes in best.codes.values())], axis=0)
        shown = labelled | (anyone >= self.limits[1] * np.sort(anyone[: 2 * PAGE])[-2])
        lower = np.minimum(engine, scores)
        for end in range(PAGE, len(ranks) + PAGE, PAGE):
            near = lower >= engine[:end][-1] - self.limits[0]
            yield (ranks < end) | (near & shown & (ranks < candidates_for(end)))


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() + np.float32(1e-6))


def _fill_pages(scores: np.ndarray, surpluses: np.ndarray, eligible: Iterator[np.ndarray], k: int) -> np.ndarray:
    """The results' new order. Greedy steps choose each page, which is then sorted by score.

    A step takes the result with the highest score less (its surplus · the summed surplus of those already taken).
    """
    gains, pages = scores.astype(np.float32), np.full(len(scores), len(scores))
    for start, allowed in zip(range(0, min(k, len(scores)), PAGE), eligible, strict=False):
        barred = np.where(allowed, np.float32(0), np.float32(-np.inf))
        for _ in range(min(PAGE, len(scores) - start)):
            chosen = (gains + barred).argmax()
            pages[chosen], gains[chosen] = start, -np.inf
            gains -= surpluses.dot(surpluses[chosen])
    return np.lexsort((-scores, pages))
