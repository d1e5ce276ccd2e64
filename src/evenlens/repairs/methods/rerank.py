"""`rerank`: gather the probe, the target shares and the spread of scores that the Reranker needs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from evenlens.repairs.candidates import CANDIDATES
from evenlens.repairs.fitted_pool import FittedPool
from evenlens.repairs.fitting import Method, Settings, Transforms
from evenlens.repairs.intent.stigma import Stigma
from evenlens.repairs.reranker import Reranker
from evenlens.repairs.soft_groups import describe_pool, fit_soft_groups, texts_for


class Rerank(Method):
    description = f"reorders each search's best {CANDIDATES} results, and leaves your index as it is"
    reads_queries = True
    fewest_images = 10
    needs_images = True
    uses_unlabelled = True

    def choices(self) -> dict[str, Sequence[Any]]:
        return {"strength": [1.0]}

    def texts(self) -> list[Sequence[str]]:
        return [self.data.intent_texts, *texts_for(self.data)]

    def fit(self, settings: Settings) -> Transforms:
        reranker = Reranker(strength=np.array(settings["strength"], "f4"))
        intent = replace(self.data.intent, stigma=Stigma.built_in())
        return Transforms(order=reranker, intent=intent, pool=self._pool)

    @cached_property
    def _pool(self) -> FittedPool:
        return describe_pool(self.data, fit_soft_groups(self.data))
