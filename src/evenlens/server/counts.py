"""What the repair did with searches, counted for Prometheus. No count holds a query, or tells of one picture."""

from typing import Any

import numpy as np
from prometheus_client import CollectorRegistry, Counter, Histogram, Info

from evenlens.results.audit import FIRST_PAGE
from evenlens.workflows.search.service import Service

_GAP_BUCKETS = (0.025, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5)


class Counts:
    def __init__(self, service: Service, registry: CollectorRegistry) -> None:
        self._service, repair = service, service.repair
        here: dict[str, Any] = {"namespace": "evenlens", "registry": registry}
        Info("repair", "The repair that is served.", **here).info({"method": repair.method, "hash": repair.identity})
        self._searches = Counter(
            "searches", "Searches balanced, kept for the group that they ask for, or left alone.", ["outcome"], **here
        )
        self._reranked = Counter("reranked_searches", "Balanced searches whose candidates were sent.", **here)
        self._moved = Counter("results_moved", "Results that the repair brought onto a first page.", **here)
        self._too_few = Counter("too_few_candidates", "Searches with too few candidates for a fair page.", **here)
        self._gaps = Histogram(
            "first_page_estimated_gap",
            "A balanced search's gap by the model's guesses of the groups, in the engine's order and as shown.",
            ["attribute", "order"],
            buckets=_GAP_BUCKETS,
            **here,
        )
        for outcome in ("balanced", "kept", "left_alone"):  # a series that is absent has no rate
            self._searches.labels(outcome)

    def search(self, decision: Any) -> None:
        spared = not decision.about_people or "stigma" in decision.evidence.values()
        self._searches.labels("balanced" if not decision.left_alone else "left_alone" if spared else "kept").inc()

    def reranking(self, ranked: Any, candidates: np.ndarray, scores: list[float] | None) -> None:
        self.search(ranked.decision)
        if ranked.decision.left_alone:
            return
        sent = np.arange(len(candidates)) if scores is None else np.argsort(np.negative(scores), kind="stable")
        pages = {"engine": sent[:FIRST_PAGE], "shown": ranked.order[:FIRST_PAGE]}
        self._reranked.inc()
        self._too_few.inc(ranked.too_few is not None)
        self._moved.inc(len(np.setdiff1d(pages["shown"], pages["engine"])))
        for order, page in pages.items():
            for attribute, gap in self._service.page_gaps(candidates[page], ranked.decision.balanced):
                self._gaps.labels(attribute, order).observe(gap)
