"""A method that re-orders results needs its ordering, its fit and their two lines in the catalogue, and no more."""

from dataclasses import dataclass

import numpy as np
import planted

import evenlens
from evenlens.repairs import storage
from evenlens.repairs.fitting import Method, Transforms
from evenlens.repairs.methods import METHODS
from evenlens.repairs.soft_groups import describe_pool, fit_soft_groups


@dataclass(frozen=True, eq=False)
class Turns:
    def __call__(self, candidates, pool, kept, k):
        group = pool.probe(candidates.images)[0].argmax(axis=1)
        turn = (group[:, None] == group).cumsum(axis=1).diagonal()
        return np.argsort(turn, kind="stable")


class TakeTurns(Method):
    description = "lets the groups take turns"

    def choices(self):
        return {}

    def fit(self, settings):
        pool = describe_pool(self.data, fit_soft_groups(self.data))
        return Transforms(order=Turns(), intent=self.data.intent, pool=pool)


def test_a_new_ordering_is_fitted_judged_reported_saved_and_applied(monkeypatch, tmp_path):
    monkeypatch.setitem(METHODS, "turns", TakeTurns)
    monkeypatch.setitem(storage._KINDS, "turns", Turns)
    table, vectors = planted.people(100)
    options = {"vectors": vectors, "by": "gender", "model": planted.PlantedEncoder(), "words": "charged"}
    result = evenlens.fix(table, method="turns", out=tmp_path, **options)
    assert result.headline["gender.share_gap_at_20"] < 0.3 * result.before.headline["gender.share_gap_at_20"]
    assert "turns lets the groups take turns" in result._repr_html_()
    del options["words"]
    found = evenlens.search(table, "a nurse", repair=tmp_path / "turns.safetensors", **options)
    assert 8 <= found.rankings[1].shares[0].count <= 12
