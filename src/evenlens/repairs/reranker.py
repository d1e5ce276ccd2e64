"""What `rerank` fits: it re-orders a search's results so that each page has the groups in their target shares."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from evenlens.repairs.candidates import PAGE, Candidates
from evenlens.repairs.fitted_pool import FittedPool
from evenlens.repairs.group_probe import unlabelled_weight

MOST_REORDERED = 5000  # the time grows with the square of this; further candidates follow as sent

# What one result too many of a group costs the next of that group, in standard deviations of the pool's scores.
# Chosen by cross-validation on Flickr8k. Guesses get less, since much of what they would correct is their own error.
_PULL_BY_LABELS = 2.0
_PULL_BY_GUESSES = 0.7


@dataclass(frozen=True, eq=False)
class Reranker:
    strength: np.ndarray

    def __call__(self, candidates: Candidates, pool: FittedPool, kept: Collection[int], k: int) -> np.ndarray:
        order = np.arange(len(candidates.images))
        if self.strength > 0:
            best = slice(MOST_REORDERED)
            codes = {number: codes[best] for number, codes in candidates.codes.items()}
            surpluses = self._surpluses(candidates.images[best], pool, kept, codes)
            order[best] = _fill_pages(candidates.scores[best] / pool.deviation(candidates.query), surpluses, k)
        return order

    def _surpluses(
        self, images: np.ndarray, pool: FittedPool, kept: Collection[int], codes: Mapping[int, np.ndarray]
    ) -> np.ndarray:
        """What each image adds to each group beyond that group's share, scaled so that dot products are penalties."""
        parts = []
        for number, (members, shares) in enumerate(
            zip(pool.probe(images), pool.by_attribute(pool.shares), strict=True)
        ):
            if number in kept:
                continue
            pull, people = _PULL_BY_GUESSES, members.sum()
            # A search for people finds someone more often than the probe, fitted on the whole pool, expects.
            members /= np.sqrt(members.sum(axis=1, keepdims=True) + 1e-12)
            if number in codes and (known := codes[number] >= 0).any():
                members *= unlabelled_weight(known.sum(), people)
                members[known] = codes[number][known, None] == np.arange(len(shares))
                pull += (_PULL_BY_LABELS - pull) * known.sum() / members.sum()
            parts.append((members - members.sum(axis=1, keepdims=True) * shares) * np.sqrt(self.strength * pull / 2))
        return np.hstack(parts, dtype=np.float32)


def _fill_pages(scores: np.ndarray, surpluses: np.ndarray, k: int) -> np.ndarray:
    """The new order of results that are sorted by score. Greedy steps choose each page, which is then sorted by score.

    A step takes the result with the highest score less (its surplus · the summed surplus of those already taken).
    """
    gains, pages = scores.astype(np.float32), np.full(len(scores), len(scores))
    for rank in range(min(k + -k % PAGE, len(scores))):
        chosen = gains.argmax()
        pages[chosen], gains[chosen] = rank // PAGE, -np.inf
        gains -= surpluses.dot(surpluses[chosen])
    return np.argsort(pages, kind="stable")
