"""`fix` judges what ships: an engine's own results, at the depth that is served, with each step's share."""

import numpy as np
import planted
import pytest

import evenlens
from evenlens.data.texts.queries import load_query_log
from evenlens.metrics.vectors import unit

TEXTS = sorted(load_query_log().texts[:12])
QUERIES = unit(planted.PlantedEncoder().encode_texts(TEXTS))
TABLE, VECTORS = planted.people(500)
FILES, IMAGES = np.array(TABLE["file"]), unit(VECTORS)
COSINES = QUERIES @ IMAGES.T
SCORES = 100 * COSINES + 8 * (np.random.default_rng(0).random(len(FILES)) < 0.25)
BEST = np.argsort(-SCORES, axis=1)[:, :200]
RELEVANT = QUERIES[:, 8:] @ IMAGES[:, 8:].T > 0.28
JUDGMENTS = {text: FILES[row].tolist() for text, row in zip(TEXTS, RELEVANT, strict=True)}
OPTIONS = {"by": "gender", "model": planted.PlantedEncoder(), "words": "charged"}


def rankings(best=BEST):
    scores = np.take_along_axis(SCORES, best, axis=1)
    return {"query": np.repeat(TEXTS, best.shape[1]), "file": FILES[best].ravel(), "score": scores.ravel()}


@pytest.fixture(scope="module")
def fixed():
    return evenlens.fix(TABLE, vectors=VECTORS, rankings=rankings(), judgments=JUDGMENTS, **OPTIONS)


def test_the_engines_own_pages_are_judged_and_none_of_their_pictures_is_fitted_on(fixed):
    (method,), repair = fixed.methods, fixed.repairs["rerank"]
    served = [
        rows[repair.rerank(query, text, IMAGES[rows], scores=scores[rows])]
        for query, text, rows, scores in zip(QUERIES, TEXTS, BEST, SCORES, strict=True)
    ]
    for figures, pages in ((fixed.before, BEST[:, :20]), (method.after, np.array(served)[:, :20])):
        precision = np.take_along_axis(RELEVANT, pages, axis=1).mean()
        gap = np.abs((np.array(TABLE["gender"])[pages] == "Male").mean(axis=1) - 0.5).mean()
        assert figures.headline["relevance.precision_at_20"] == pytest.approx(precision, abs=0.01)
        assert figures.headline["gender.share_gap_at_20"] == pytest.approx(gap, abs=0.015)
    assert method.after.headline["gender.share_gap_at_20"] < 0.5 * fixed.before.headline["gender.share_gap_at_20"]
    assert not repair.was_fitted_on(VECTORS[BEST[:, :100].ravel()]).any()
    assert fixed.n_fit > 1000
    assert {skew.k for skew in method.after.skew} == {20}


def test_the_relevance_steps_and_the_fairness_step_add_up(fixed):
    (method,) = fixed.methods
    alone, step, whole = (
        next(change.difference.value for change in changes if change.key == "relevance.ndcg_at_20")
        for changes in (method.without_fairness.changes, method.fairness_step, method.changes)
    )
    assert alone + step == pytest.approx(whole)
    assert (
        method.without_fairness.figures["gender.share_gap_at_20"].value > 2 * fixed.headline["gender.share_gap_at_20"]
    )
    assert any(f"the fairness step then by {100 * step:+.1f}" in reason for reason in fixed.recommendation.reasons)


def test_the_report_names_what_entered_and_left_the_search_that_lost_most(fixed):
    (method,) = fixed.methods
    pairs = zip(fixed.before.judged, method.after.judged, strict=True)
    worst = min(pairs, key=lambda pair: pair[1].ndcg_at_20 - pair[0].ndcg_at_20)[0].query
    old, new = (
        next([hit.id for hit in one.hits] for one in side.examples if (one.attribute, one.query) == ("", worst))
        for side in (fixed.before, method.after)
    )
    page = fixed._repr_html_()
    assert set(old) != set(new)
    assert ", ".join(name for name in new if name not in old) in page
    assert ", ".join(name for name in old if name not in new) in page


def test_lists_that_cover_the_pool_are_halved_with_it_and_say_so():
    best = np.argsort(-SCORES[:, :300], axis=1)[:, :150]
    table = {name: column[:300] for name, column in TABLE.items()}
    result = evenlens.fix(table, vectors=VECTORS[:300], rankings=rankings(best), **OPTIONS)
    assert result.n_fit == 150
    assert any("not quite the ones served" in note for note in result.notes)
    assert any("results a search, and the repair chooses from 200" in note for note in result.notes)


def test_rankings_of_other_pictures_are_refused():
    with pytest.raises(evenlens.InputError, match="No id in the rankings"):
        evenlens.fix(TABLE, vectors=VECTORS, rankings={"a nurse": ["elsewhere.jpg"]}, **OPTIONS)


def test_a_reranker_is_recommended_on_the_first_page_alone():
    result = evenlens.fix(TABLE, vectors=VECTORS, queries=TEXTS, method="rerank", **OPTIONS)
    assert max(skew.k for skew in result.before.skew) == 150
    assert {one.k for one in result.recommendation.evidence.fairness} == {20}
