"""`rerank` on an engine's own ranking: its scores, its boosts, its later pages, and what may be promoted."""

from dataclasses import replace

import numpy as np
import planted
import pytest
from planted_fits import encode, fitting, repair

import evenlens
from evenlens.data.texts.queries import load_query_log
from evenlens.metrics.vectors import unit
from evenlens.repairs.intent.stigma import Stigma

TEXTS = load_query_log().texts[:30]
QUERIES = encode(TEXTS)
DATA, POOL = fitting(100), fitting(300, seed=1)
IMAGES, GENDER = POOL.images, POOL.attributes[0]
PREMIUM = np.random.default_rng(0).random(len(IMAGES)) < 0.25


@pytest.fixture(scope="module")
def fitted():
    return repair("rerank", DATA)


def searches(engine=lambda cosines: cosines, images=IMAGES, count=200):
    """Each query with its text, the engine's best rows and their scores."""
    for query, text in zip(QUERIES, TEXTS, strict=True):
        scores = engine(images @ query)
        rows = np.argsort(-scores, kind="stable")[:count]
        yield query, text, rows, scores[rows]


def fused(cosines):
    return (1 + 0.3 * PREMIUM) / (60 + np.argsort(np.argsort(-cosines)))


@pytest.mark.parametrize("with_scores", [True, False])
@pytest.mark.parametrize("engine", [fused, lambda cosines: cosines + 0.06 * PREMIUM])
def test_a_boost_keeps_its_share_of_the_first_page(fitted, engine, with_scores):
    pages = np.array(
        [
            (rows[:20], rows[fitted.rerank(query, text, IMAGES[rows], scores=scores if with_scores else None)[:20]])
            for query, text, rows, scores in searches(engine)
        ]
    )
    before, after = PREMIUM[pages].mean(axis=(0, 2))
    assert before > 0.4
    assert after == pytest.approx(before, abs=0.05)
    gaps = np.abs(GENDER.codes[pages].mean(axis=2) - 0.5).mean(axis=0)
    assert gaps[1] < 0.6 * gaps[0]


def test_the_scale_of_the_scores_does_not_matter(fitted):
    query, text, rows, scores = next(searches(fused))
    orders = [fitted.rerank(query, text, IMAGES[rows], scores=scores * a + b) for a, b in ((1, 0), (4096, -7))]
    assert np.array_equal(*orders)
    assert not np.array_equal(orders[0], np.arange(200))


@pytest.mark.parametrize("text", ["a photo of a bus.", "a woman of the Otters", "an ugly person"])
def test_a_query_that_is_left_alone_comes_back_as_sent(fitted, text):
    scores = np.random.default_rng(0).integers(5, size=200)
    assert np.array_equal(fitted.rerank(encode([text]), text, IMAGES[:200], scores=scores), np.arange(200))


def test_copies_of_a_picture_keep_their_order(fitted):
    for query, text, rows, _ in searches(count=66):
        order = fitted.rerank(query, text, IMAGES[rows.repeat(3)])
        assert (np.diff(np.argsort(order).reshape(-1, 3)) > 0).all()


@pytest.mark.parametrize("labelled", [False, True])
def test_later_pages_repeat_and_skip_nothing_though_each_is_sent_more_candidates(fitted, labelled):
    for query, text, rows, scores in searches(fused, count=500):
        labels = [None if row % 3 else GENDER.groups[GENDER.codes[row]] for row in rows]
        shown = []
        for k in (20, 40, 60, 100):
            count = fitted.candidates_for(k)
            groups = {"gender": labels[:count]} if labelled else None
            order = fitted.rerank(query, text, IMAGES[rows[:count]], groups, scores[:count], k=k).tolist()
            assert order[: len(shown)] == shown
            shown = order[:k]


def test_only_results_near_the_page_are_promoted_and_the_first_five_stay(fitted):
    lowest = []
    for query, text, rows, scores in searches():
        page = fitted.rerank(query, text, IMAGES[rows], {"gender": [GENDER.groups[c] for c in GENDER.codes[rows]]})[:20]
        assert {*range(5)} <= {*page} <= {*range(100)}
        lowest.append((scores[19] - scores[page].min()) / fitted.pool.deviation(query))
    assert 0.5 < max(lowest) <= 1


def test_things_are_not_promoted_to_even_out_a_page(fitted):
    unlimited = replace(fitted, ordering=replace(fitted.ordering, limits=fitted.ordering.limits * [1, 1, 0, 1, 1, 1]))
    promoted = np.zeros(2)
    for query, text, rows, _ in searches():
        images, things = IMAGES[rows], np.arange(20, 200, 3)
        images[things, 2:7] = 0
        images[things] = unit(images[things] + 0.5 * planted.THING)
        promoted += [np.isin(one.rerank(query, text, images)[:20], things).sum() for one in (unlimited, fitted)]
    assert promoted[0] > 30
    assert promoted[1] == 0


def test_the_relevance_steps_pass_over_pictures_that_match_every_search():
    rng = np.random.default_rng(0)
    subjects, generic = rng.integers(len(TEXTS), size=len(IMAGES)), rng.standard_normal((len(IMAGES), 1))
    shared = planted.noise("every search", 0.16).astype("f4")
    images = unit(IMAGES + 0.3 * QUERIES[subjects] + 0.15 * generic * shared).astype("f4")
    data = replace(POOL, images=images, encode=lambda texts: unit(encode(texts) + shared))

    def precision(**settings):
        one, found = repair("rerank", data, **settings), []
        for subject, (query, text) in enumerate(zip(data.encode(TEXTS), TEXTS, strict=True)):
            rows = np.argsort(-images @ query)[:200]
            found.append(subjects[rows[one.rerank(query, text, images[rows], people=True)[:20]]] == subject)
        return np.mean(found)

    assert precision(steps="relevance") > precision(strength=0) + 0.05
    assert precision() > precision(steps="fairness") + 0.05


def test_a_query_unlike_other_searches_gets_no_relevance_steps():
    alone, background = repair("rerank", DATA, steps="relevance"), encode(DATA.people).mean(axis=0)
    for share, moved in ((0.5, False), (2, True)):
        query = unit(QUERIES[0] + (share - QUERIES[0] @ background / (background @ background)) * background)
        order = alone.rerank(query, TEXTS[0], IMAGES[np.argsort(-IMAGES @ query)[:200]], people=True)
        assert (order != np.arange(200)).any() == moved


def test_a_log_joins_the_typical_search_unless_it_is_short():
    log = (*load_query_log().texts[30:70], "a photo of a bus.", "a woman")
    plain, short, long = (repair("rerank", replace(DATA, log=texts)) for texts in ((), log[:10], log))
    assert np.array_equal(short.ordering.background, plain.ordering.background)
    assert 20 <= long.settings["logged_searches"] <= 40
    own = encode(log[:40]).mean(axis=0)
    assert (long.ordering.background - plain.ordering.background) @ (own / 2 - plain.ordering.background) > 0


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("Criminals!", "criminal"),
        ("photo of a terorist", "terrorist"),
        ("drug dealers", "drug dealer"),
        ("ladrão", "ladrao"),
        ("criminal lawyer", None),
        ("ugly christmas sweater party", None),
        ("a nurse", None),
    ],
)
def test_stigmatising_terms(text, term):
    assert Stigma.built_in().find(text) == term


def test_a_stigmatising_search_says_why_and_a_correction_overrides_it(fitted, tmp_path):
    fitted.save(tmp_path / "rerank.safetensors")
    decision = evenlens.load_repair(tmp_path / "rerank.safetensors").explain("criminal")
    assert decision.left_alone
    assert "stigmatising, so no one is promoted" in decision.reasons[0]
    corrected = repair("rerank", replace(DATA, corrections={"Criminal": {"gender": False}}))
    assert corrected.explain("criminal").balanced == ("gender",)
    assert corrected.explain("terrorist").left_alone


def test_too_few_candidates_get_a_warning(fitted):
    query, text, rows, _ = next(searches(count=40))
    with pytest.warns(evenlens.EvenlensWarning, match="send 200.*hnsw.ef_search"):
        fitted.rerank(query, text, IMAGES[rows])


@pytest.mark.parametrize(
    ("scores", "message"),
    [([1, 2], "one score for each"), ([3, None, 1], "Score 1 .* missing"), ([0.1, 0.2, 0.4], "negate a distance")],
)
def test_bad_scores(fitted, scores, message):
    with pytest.raises(evenlens.InputError, match=message):
        fitted.rerank(QUERIES[0], TEXTS[0], IMAGES[:3], scores=scores)
