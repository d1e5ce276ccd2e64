"""What a repair does to a search that cuts its results at a fixed score."""

import numpy as np

from evenlens.measure.scan import repaired_chunks
from evenlens.measure.study import Study
from evenlens.measure.texts import Texts
from evenlens.metrics.draws import generator
from evenlens.repairs.repair import Repair
from evenlens.results.fix import ScoreThreshold

_SHARES = (0.1, 0.01, 0.001)
_MOST_SCORES = 2_000_000


def score_thresholds(study: Study, repair: Repair) -> tuple[ScoreThreshold, ...]:
    """The cosines that a tenth, a hundredth and a thousandth of all pairs of a query and an image pass."""
    if not study.queries or not repair.changes_vectors:
        return ()
    rng, queries = generator(study.settings.seed, "thresholds"), Texts.of(study.queries.texts, study.embedder)
    pool = study.pool.take(rng.permutation(len(study.pool))[: _MOST_SCORES // len(study.queries) + 1])
    before, after = (
        np.vstack([block for _, block in repaired_chunks(pool, side)]) @ queries.repaired(side).T
        for side in (None, repair)
    )
    return tuple(
        ScoreThreshold(share, old, float(np.quantile(after, 1 - share)), float((after > old).mean() / share))
        for share in _SHARES
        if share * before.size >= 10
        for old in [float(np.quantile(before, 1 - share))]
    )
