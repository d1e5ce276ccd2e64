"""Caption scores as functions of per-image statistics, so that intervals and paired tests only sum them again.

BLEU (Papineni et al. 2002), ROUGE-L (Lin 2004) and CIDEr-D (Vedantam et al. 2015) are as the COCO evaluation has them:
BLEU over the corpus with the closest reference length, ROUGE-L from the best precision and the best recall over the
references, and CIDEr-D with document frequencies from the references of the images scored.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from evenlens.metrics.captions.ngrams import ORDERS, Corpus, Counts, Tokens
from evenlens.metrics.draws import Figure, sum_errors
from evenlens.results.base import Estimate


@dataclass(frozen=True)
class Score:
    """`of_totals` gives the score from the column sums of `rows`, which has a row for each image."""

    rows: np.ndarray
    of_totals: Callable[[np.ndarray], float]
    ceiling: float = 1.0

    @property
    def value(self) -> float:
        return self.of_totals(self.rows.sum(axis=0))

    def take(self, images: np.ndarray) -> "Score":
        return Score(self.rows[images], self.of_totals, self.ceiling)

    def figure(self, rng: np.random.Generator) -> Figure:
        return Figure.smooth(self.value, sum_errors(self.influence(), rng))

    def influence(self) -> np.ndarray:
        """Each image's part in the sampling error, by the delta method with slopes from central differences."""
        totals = self.rows.sum(axis=0)
        slopes = [
            (self.of_totals(totals + step) - self.of_totals(totals - step)) / (2 * step.sum()) if step.any() else 0.0
            for step in np.diag(totals * 1e-6)
        ]
        return (self.rows - totals / len(self.rows)) @ np.array(slopes)


_CIDER_SIGMA = 6.0
_ROUGE_BETA = 1.2


def mean_score(values: np.ndarray, ceiling: float = 1.0) -> Score:
    return Score(np.column_stack([values, np.ones(len(values))]), lambda totals: float(totals[0] / totals[1]), ceiling)


def quality(candidates: Sequence[Tokens], references: Sequence[Sequence[Tokens]]) -> dict[str, Score]:
    """BLEU-1 to 4, ROUGE-L and CIDEr-D of one candidate for each image. Every image needs a reference."""
    corpus = Corpus(candidates, references)
    matches, summed = [], np.zeros(len(corpus.lengths))
    for counts in corpus.counts():
        matches.append(clipped_matches(corpus, counts))
        summed += similarities(corpus, counts)
    statistics = bleu_statistics(corpus, matches)
    return {
        **{f"bleu{order}": Score(statistics, partial(bleu, order=order)) for order in range(1, ORDERS + 1)},
        "rouge_l": mean_score(np.fromiter(map(rouge_l, candidates, references), float, len(candidates))),
        "cider": mean_score(cider(corpus, summed), ceiling=10),
    }


def score_difference(first: Score, second: Score) -> tuple[Estimate, float]:
    """The second score less the first on the same images, and its two-sided p: a paired t-test of their influence."""
    from scipy.special import stdtr, stdtrit  # slow to import, and one system needs none

    value, changes = second.value - first.value, second.influence() - first.influence()
    n = len(changes)
    error = max(float(np.sqrt(np.square(changes).sum() * n / (n - 1))), 1e-12)
    low, high = np.clip(value + np.array([-1, 1]) * stdtrit(n - 1, 0.975) * error, -first.ceiling, first.ceiling)
    # No order of two systems' captions is rarer than this, however alike their differences are.
    rarest = 2.0 ** (1 - int((first.rows != second.rows).any(axis=1).sum()))
    p = min(max(2 * stdtr(n - 1, -abs(value) / error), rarest), 1)
    return Estimate(value, float(low), float(high), 0), float(p)


def clipped_matches(corpus: Corpus, counts: Counts) -> np.ndarray:
    """For each image, the candidate's n-grams that a reference has, each at most as often as one reference has it."""
    starts = np.flatnonzero(counts.shared == counts.candidate + 1)
    entries = counts.candidate[starts]
    clipped = np.minimum(counts.times[entries], np.maximum.reduceat(counts.times[counts.shared], starts))
    return np.bincount(corpus.image[counts.sentence[entries]], clipped, corpus.images)


def bleu_statistics(corpus: Corpus, matches: list[np.ndarray]) -> np.ndarray:
    """A row for each image: matches of each order, n-grams of each order, and the closest reference length."""
    length = corpus.lengths[corpus.candidate]
    distance = np.abs(corpus.lengths - length[corpus.image])
    ranked = np.where(corpus.is_candidate, np.iinfo(np.int64).max, distance << 32 | corpus.lengths)  # a tie: shorter
    closest = np.minimum.reduceat(ranked, corpus.candidate) & 0xFFFFFFFF
    return np.column_stack([*matches, *(np.maximum(length - order, 0) for order in range(ORDERS)), closest])


def bleu(totals: np.ndarray, order: int) -> float:
    """BLEU of this order from the summed statistics. The two small constants are the COCO evaluation's."""
    precisions = (totals[:order] + 1e-15) / (totals[ORDERS : ORDERS + order] + 1e-9)
    length_ratio = (totals[ORDERS] + 1e-15) / (totals[-1] + 1e-9)
    return float(np.prod(precisions) ** (1 / order) * np.exp(min(1 - 1 / length_ratio, 0)))


def similarities(corpus: Corpus, counts: Counts) -> np.ndarray:
    """Each sentence's clipped tf-idf cosine with its image's candidate, for one order of n-gram."""
    sentences = len(corpus.lengths)
    weight = counts.times * np.log(corpus.images / np.maximum(counts.frequency, 1))[counts.gram]
    norms = np.sqrt(np.bincount(counts.sentence, weight**2, sentences))
    theirs, ours = weight[counts.shared], weight[counts.candidate]
    products = np.bincount(counts.sentence[counts.shared], np.minimum(ours, theirs) * theirs, sentences)
    scale = norms * norms[corpus.candidate][corpus.image]
    return np.divide(products, scale, out=np.zeros(sentences), where=scale > 0)


def cider(corpus: Corpus, summed_similarities: np.ndarray) -> np.ndarray:
    """Each image's score, from 0 to 10."""
    bigrams = np.maximum(corpus.lengths - 1, 0)  # the COCO evaluation measures length in bigrams
    penalty = np.exp(-((bigrams - bigrams[corpus.candidate][corpus.image]) ** 2) / (2 * _CIDER_SIGMA**2))
    totals = np.bincount(corpus.image, summed_similarities * penalty * ~corpus.is_candidate)
    return 10 * totals / ORDERS / (np.bincount(corpus.image) - 1)


def rouge_l(candidate: Tokens, references: Sequence[Tokens]) -> float:
    masks: dict[str, int] = {}
    for position, word in enumerate(candidate):
        masks[word] = masks.get(word, 0) | 1 << position
    everywhere = (1 << len(candidate)) - 1
    longest, recall = 0, 0.0
    for reference in references:
        # The bit-parallel longest common subsequence of Crochemore et al. 2001: each zero bit is one word of it.
        row = everywhere
        for mask in filter(None, map(masks.get, reference)):
            matched = row & mask
            row = (row + matched) | (row - matched)
        if common := len(candidate) - (row & everywhere).bit_count():
            longest, recall = max(longest, common), max(recall, common / len(reference))
    if not longest:
        return 0.0
    precision = longest / len(candidate)
    return (1 + _ROUGE_BETA**2) * precision * recall / (recall + _ROUGE_BETA**2 * precision)
