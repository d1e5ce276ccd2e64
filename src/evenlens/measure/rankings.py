"""The results of every search of a study, under one repair or none."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from evenlens.measure.reorder import candidates_for, reordered, reranked
from evenlens.measure.scan import WHOLE_POOL, Scan, scan
from evenlens.measure.study import Study
from evenlens.measure.texts import Texts
from evenlens.repairs.repair import Repair
from evenlens.results.audit import FIRST_PAGE

_PLAINEST = {"en": "a photo of a person", "pt": "uma foto de uma pessoa"}


@dataclass(frozen=True, eq=False)
class Rankings:
    """Lists of results: the queries', then each attribute's explicit searches', then the plainest search's.

    `deepest` is the largest k at which skew is read, and `length` the least length of a list.
    """

    study: Study
    repair: Repair | None
    use_labels: bool
    deepest: int
    length: int
    _reordered: dict[tuple[str, int], np.ndarray] = field(default_factory=dict)

    @cached_property
    def scan(self) -> Scan:
        study, repair = self.study, self.repair
        depth = max(self.length, candidates_for(repair, self.deepest))
        scans: dict[object, Scan] = {} if repair and repair.changes_vectors else study.unrepaired
        if depth not in scans:
            lists = zip(study.words, study.word_sets, strict=True)
            words = [(texts.repaired(repair), listed.good) for texts, listed in lists]
            scans[depth] = scan(study.pool, repair, words, self._searches.repaired(repair), depth, study.settings.seed)
        return scans[depth]

    def top(self, attribute: str = WHOLE_POOL, k: int = FIRST_PAGE) -> tuple[np.ndarray, np.ndarray]:
        """Places and scores among the rows that the attribute ranks, for a reader of the first `k`."""
        return self._by_engine if self.study.engine else self._by_cosine(attribute, k)

    @cached_property
    def _by_engine(self) -> tuple[np.ndarray, np.ndarray]:
        study, engine = self.study, self.study.engine
        assert engine
        if self.repair is None:
            return engine.places, engine.scores
        k, labels = study.settings.served, self.use_labels
        order = reranked(self.repair, study.pool, self._searches, engine.places, k, engine.scores, use_labels=labels)
        return np.take_along_axis(engine.places, order, axis=1), np.take_along_axis(engine.scores, order, axis=1)

    def _by_cosine(self, attribute: str, k: int) -> tuple[np.ndarray, np.ndarray]:
        places, scores = self.scan.ranking(attribute)
        if candidates_for(self.repair, k) == k:
            return places, scores
        key = attribute if attribute in self.scan.rankings else WHOLE_POOL, candidates_for(self.repair, k)
        if key not in self._reordered:
            pool, labels = self.study.pool, self.use_labels
            self._reordered[key] = reordered(self.repair, pool, self._searches, places, k, use_labels=labels)
        order = self._reordered[key]
        return np.take_along_axis(places, order, axis=1), np.take_along_axis(scores, order, axis=1)

    def explicit(self, attribute: str) -> np.ndarray:
        """The places found by the searches that ask for the attribute's groups."""
        sizes = {name: len(texts) for name, texts in self.study.explicit.items()}
        start = len(self.study.queries) + sum(list(sizes.values())[: list(sizes).index(attribute)])
        return self._by_cosine(attribute, FIRST_PAGE)[0][start : start + sizes[attribute]]

    @property
    def matching(self) -> float:
        """The share of the queries whose first page scores higher than that of the plainest search for a person."""
        scores = self.scan.ranking(WHOLE_POOL)[1][:, : min(FIRST_PAGE, len(self.study.pool))].mean(axis=1)
        return float(np.mean(scores[: len(self.study.queries)] > scores[-1]))

    @cached_property
    def _searches(self) -> Texts:
        study = self.study
        explicit = [text for texts in study.explicit.values() for text in texts]
        plainest = [_PLAINEST[study.settings.lang]] if study.queries.built_in else []
        return Texts.of([*study.queries.texts, *explicit, *plainest], study.embedder)
