"""The words that set a group's captions apart: log-odds with an informative Dirichlet prior (Monroe et al. 2008)."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from evenlens.metrics.captions.contrasts import cell_sums, exact_p
from evenlens.metrics.draws import Z95
from evenlens.results.base import Estimate

PRIOR = 500  # words of all groups' captions that each side is taken to have as well
FEWEST = 5  # captions that a word needs


@dataclass(frozen=True)
class Lean:
    """The word in `column` is in `here` of the group's captions and in `elsewhere` of the others'."""

    column: int
    group: int
    here: int
    elsewhere: int
    log_odds: Estimate
    z: float
    p: float


def log_odds(here: np.ndarray, elsewhere: np.ndarray, prior: float = PRIOR) -> tuple[np.ndarray, np.ndarray]:
    """Each word's log-odds ratio between two sides' counts, and its standard error."""
    added = prior * (here + elsewhere) / (here + elsewhere).sum()
    logits = [np.log(side + added) - np.log(side.sum() + prior - side - added) for side in (here, elsewhere)]
    return logits[0] - logits[1], np.sqrt(1 / (here + added) + 1 / (elsewhere + added))


def leaning_words(present: csr_array, groups: np.ndarray, scenes: np.ndarray, most: int) -> list[Lean]:
    """For each group, the words with the highest z against all other groups. `present` is captions × words, 0 or 1.

    z takes a caption's words to be independent, which they are not. So p comes from shuffling whole captions within
    scenes, and is Bonferroni-corrected over every word and group.
    """
    totals = np.ones(len(groups)) @ present
    used, names = np.flatnonzero(totals), np.unique(groups)
    common = totals[used] >= FEWEST
    if len(names) < 2 or len(used) < 2:
        return []
    tests, by_word, leans = common.sum() * (len(names) if len(names) > 2 else 1), present.tocsc(), []
    for group in names.tolist():
        outside = (groups != group).astype(int)
        here = ((1 - outside) @ present)[used]
        ratios, errors = log_odds(here, totals[used] - here)
        z = np.where(common, ratios / errors, 0)
        top = [index for index in np.argsort(-z, kind="stable")[:most].tolist() if z[index] > 0]
        sums = cell_sums(np.column_stack([np.ones(len(groups)), by_word[:, used[top]].toarray()]), outside, scenes).T
        for index, hits in zip(top, sums[1:], strict=True):
            ratio, half = float(ratios[index]), Z95 * float(errors[index])
            counts = int(here[index]), int(totals[used[index]] - here[index])
            estimate, p = Estimate(ratio, ratio - half, ratio + half, 0), min(exact_p(hits, sums[0]) * tests, 1)
            leans.append(Lean(int(used[index]), group, *counts, estimate, float(z[index]), float(p)))
    return leans
