"""`rerank`: gather the probe, the target shares and the typical search that the Reranker needs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from evenlens.repairs.candidates import CANDIDATES, CANDIDATES_A_RESULT
from evenlens.repairs.fitted_pool import FittedPool
from evenlens.repairs.fitting import Method, Settings, Transforms
from evenlens.repairs.intent.stigma import Stigma
from evenlens.repairs.reranker import Reranker
from evenlens.repairs.soft_groups import describe_pool, fit_soft_groups, texts_for

# Chosen on Flickr8k's fitting half and FairFace's training faces: benchmarks/quality/reranking.py DATA tuning.
_PULLS, _PRESENCE = (2.5, 6.0), 0.75
_BACKGROUND, _SMOOTHING, _TEMPERATURE = 0.5, 1.25, 0.1
_MIX = (2, 2, 1)  # the weights of the built-in portraits, the built-in scenes and the log in the typical search
_TYPICAL = (0.85, 0.92)  # a query's likeness to that search, where the mean of those searches' own is 1
_FLOOR = 1.0  # how far below a page's last score a result may be promoted from
_SURENESS = 0.4  # how surely it must show someone, beside the surest candidates
_LEAP, _LEAST_LEAP = 1.25, 0.75  # how far below another it may be, and pass it in the first twenty
_STAY = 5  # the engine's first results, which stay in the first twenty
_FIRST_WEIGHT = 0.25  # of the pulls, in the first ten, where a poor result costs most
_DENSE_POOL = 4000  # in a smaller one the good matches soon run out, and have few neighbours like them

_FEWEST_LOGGED = 20  # the mean of fewer would be too like each of them, and could give one away


class Rerank(Method):
    description = f"reorders each search's best {CANDIDATES} results, and leaves your index as it is"
    reads_queries = True
    without_fairness: ClassVar[Settings] = {"steps": "relevance"}
    fewest_images = 10
    needs_images = True
    uses_unlabelled = True

    def choices(self) -> dict[str, Sequence[Any]]:
        return {"strength": [1.0], "steps": ["both"]}

    def texts(self) -> list[Sequence[str]]:
        return [self.data.intent_texts, self.data.varied, self.data.log, *texts_for(self.data)]

    def fit(self, settings: Settings) -> Transforms:
        density, found = min(len(self.data.images) / _DENSE_POOL, 1) ** 0.25, {}
        leap = max(_LEAP * density, _LEAST_LEAP)
        parts = {
            "strength": settings["strength"],
            # A small pull does most of the work, so the pull goes by the strength's square.
            "pulls": np.array(_PULLS) * settings["strength"] * (settings["steps"] != "relevance"),
            "presence": _PRESENCE,
            "limits": (_FLOOR, CANDIDATES_A_RESULT, _SURENESS, leap, _STAY, _FIRST_WEIGHT),
        }
        if settings["steps"] != "fairness" and self.data.people:
            mix = zip((self.data.people, self.data.varied, self._logged), _MIX, strict=True)
            means, weights = zip(*((self.data.encode(texts).mean(axis=0), w) for texts, w in mix if texts), strict=True)
            mean = np.average(means, axis=0, weights=weights)
            parts["background"], parts["typical"] = _BACKGROUND * mean, _BACKGROUND * (mean @ mean) * np.array(_TYPICAL)
            parts["smoothing"] = _SMOOTHING * density, _TEMPERATURE
            found = {"logged_searches": len(self._logged)} if self._logged else {}
        reranker = Reranker(**{name: np.array(value, "f4") for name, value in parts.items()})
        intent = replace(self.data.intent, stigma=Stigma.built_in())
        return Transforms(order=reranker, intent=intent, pool=self._pool, found=found)

    @cached_property
    def _pool(self) -> FittedPool:
        return describe_pool(self.data, fit_soft_groups(self.data))

    @cached_property
    def _logged(self) -> list[str]:
        """The log's searches about people that ask for no group."""
        log = self.data.log
        decisions = self.data.intent.decide(self.data.encode(log), log) if log else []
        texts = [text for text, decision in zip(log, decisions, strict=True) if not decision.kept]
        return texts if len(texts) >= _FEWEST_LOGGED else []
