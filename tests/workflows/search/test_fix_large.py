"""What `fix` does with more rows than it can sort or fit on, shown on few."""

import numpy as np
import planted
import pytest

import evenlens
from evenlens.measure import fit_data
from evenlens.workflows.search.prepare import splits


def test_a_huge_pool_is_halved_by_chance_and_fitted_on_a_sample(monkeypatch):
    table, vectors = planted.people(400)
    vectors[1200:1500] = vectors[:300]
    options = {"by": "gender", "model": planted.PlantedEncoder(), "words": "charged", "method": "rerank"}
    monkeypatch.setattr(splits, "_MOST_STRATIFIED", 1000)
    monkeypatch.setattr(splits, "MOST_COMPARED", 1000)
    held = evenlens.fix(table, vectors=vectors, **options)
    fitted = held.repairs["rerank"].was_fitted_on(vectors)
    assert held.signature.split.startswith("images halved at random")
    assert held.n_fit == fitted.sum() == pytest.approx(1200, abs=80)
    assert np.ptp([part.mean() for part in (fitted[0::6], fitted[3::6])]) < 0.12

    monkeypatch.setattr(fit_data, "MOST_FITTED", 700)
    sampled = evenlens.fix(table, vectors=vectors, **options)
    assert sampled.n_fit < 700
    assert sampled.before.headline == held.before.headline
    assert sampled.headline["gender.share_gap_at_20"] < 0.5 * held.before.headline["gender.share_gap_at_20"]
