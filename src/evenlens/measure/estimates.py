"""Attributes with no labels: the model's soft sense of their groups, only ever shown summed over many rows."""

import numpy as np

from evenlens.data.collections.collection import Attribute
from evenlens.measure.fit_data import fit_attributes, fit_data, some_of
from evenlens.measure.study import Study
from evenlens.repairs.soft_groups import fit_soft_groups


def estimated_groups(study: Study) -> list[tuple[Attribute, np.ndarray]]:
    """Each unlabelled attribute of the study's pool, with each place's probability of each of its groups."""
    pool = study.pool
    wanted = fit_attributes(study, pool)[len(pool.attributes) :]
    if not wanted:
        return []
    data = fit_data(study, pool.take(some_of(np.arange(len(pool)), study.settings.seed)))
    probe = fit_soft_groups(data)
    found = {attribute.name: np.zeros((len(pool), len(attribute.groups)), np.float32) for attribute in wanted}
    for places, block in pool.chunks():
        for attribute, probabilities in zip(data.attributes, probe(block), strict=True):
            if attribute.name in found:
                found[attribute.name][places] = probabilities
    return [(attribute, found[attribute.name]) for attribute in wanted]
