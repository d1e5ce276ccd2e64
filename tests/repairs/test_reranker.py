from dataclasses import replace

import numpy as np
import pytest
from planted_fits import encode, fitting, repair

import evenlens
from evenlens.data.texts.queries import load_query_log
from evenlens.repairs import reranker

TEXTS = load_query_log().texts[:30]
QUERIES = encode(TEXTS)
DATA, POOL = fitting(100), fitting(300, seed=1)
GENDER, TEAM = POOL.attributes


def unlimited(data=DATA, **settings):
    """The fairness step alone, free to promote anything. test_engine_order.py tests the limits."""
    fitted = repair("rerank", data, steps="fairness", **settings)
    return replace(fitted, ordering=replace(fitted.ordering, limits=None))


@pytest.fixture(scope="module")
def fitted():
    return unlimited()


@pytest.fixture(scope="module")
def limited():
    return repair("rerank", DATA)


def best(query, count=200):
    return np.argsort(-POOL.images @ query, kind="stable")[:count]


def labels(rows):
    return {a.name: [a.groups[code] for code in a.codes[rows]] for a in POOL.attributes}


def pages(fitted, *, k=20, count=600, groups=lambda rows: None, **options):
    found = []
    for query, text in zip(QUERIES, TEXTS, strict=True):
        rows = best(query, count)
        found.append(rows[fitted.rerank(query, text, POOL.images[rows], groups(rows), **options)[:k]])
    return np.array(found)


def gap(found, attribute, target=None):
    return np.abs(attribute.members[found].mean(axis=1) - (target or 1 / len(attribute.groups))).sum(axis=1).mean() / 2


BY_SCORE = np.array([best(query, 20) for query in QUERIES])


@pytest.mark.parametrize("attribute", POOL.attributes, ids=lambda attribute: attribute.name)
def test_the_first_page_nears_the_pools_shares_and_labels_bring_it_nearer(limited, attribute):
    fitted = unlimited(strength=0.55)  # at full strength, guesses alone give the fairest page that there is
    before, guessed, labelled = (gap(f, attribute) for f in (BY_SCORE, pages(fitted), pages(fitted, groups=labels)))
    assert before > 0.2
    assert labelled < guessed < 0.4 * before
    assert labelled < 0.15 * before
    assert gap(pages(limited), attribute) < 0.4 * before


def test_a_deep_list_is_fair_too_and_k_changes_no_earlier_rank(fitted):
    deep = pages(fitted, k=180, count=1800, groups=labels)
    assert gap(deep, GENDER) < 0.01
    assert np.array_equal(
        fitted.rerank(QUERIES[0], TEXTS[0], POOL.images, k=15)[:15],
        fitted.rerank(QUERIES[0], TEXTS[0], POOL.images)[:15],
    )


def test_strength_runs_from_the_order_by_score_to_the_fairest(fitted):
    none, half = (pages(unlimited(strength=strength)) for strength in (0, 0.3))
    assert np.array_equal(none, BY_SCORE)
    assert gap(none, TEAM) > gap(half, TEAM) > gap(pages(fitted), TEAM)


def test_what_a_query_asks_for_is_left_alone(fitted):
    woman, bus = encode(["a woman", "a photo of a bus."])
    rows = best(woman, None)
    page = rows[fitted.rerank(woman, "a woman", POOL.images[rows], labels(rows))[:30]]
    assert (GENDER.codes[page] == 0).all()
    assert np.ptp(np.bincount(TEAM.codes[page])) <= 2
    assert (GENDER.codes[rows[fitted.rerank(woman, "a woman", POOL.images[rows], keep=[])[:30]]] == 1).sum() > 4
    assert np.array_equal(fitted.rerank(bus, "a photo of a bus.", POOL.images), np.arange(len(POOL.images)))


def test_target_shares_can_be_given():
    gender = replace(DATA.attributes[0], shares=np.array([0.8, 0.2]))
    fitted = unlimited(replace(DATA, attributes=(gender,)))
    assert gap(pages(fitted, groups=lambda rows: {"gender": labels(rows)["gender"]}), GENDER, [0.8, 0.2]) < 0.05


def test_a_few_labels_leave_the_others_to_the_probe(fitted):
    def few(rows):
        return {
            name: [label if i % 50 == 0 else None for i, label in enumerate(given)]
            for name, given in labels(rows).items()
        }

    assert gap(pages(fitted, groups=few), GENDER) < 0.4 * gap(BY_SCORE, GENDER)


@pytest.mark.filterwarnings("ignore:Too few candidates")
def test_none_for_an_attribute_means_no_labels(fitted):
    assert np.array_equal(pages(fitted, count=50, groups=lambda rows: {"gender": None}), pages(fitted, count=50))


def test_labels_may_be_spelt_and_held_as_users_do(fitted):
    rows = best(QUERIES[0])
    plain = [None if i % 5 == 0 else label for i, label in enumerate(labels(rows)["gender"])]
    expected = fitted.rerank(QUERIES[0], TEXTS[0], POOL.images[rows], {"gender": plain})
    for given in ([f" {g.upper()}" if g else np.nan for g in plain], np.array([g or "" for g in plain])):
        assert np.array_equal(
            fitted.rerank(QUERIES[0] * 7, TEXTS[0], POOL.images[rows].tolist(), {"Gender": given}), expected
        )


@pytest.mark.parametrize("count", [0, 1, 2, 7, 200, 1800])
def test_any_number_of_candidates_is_permuted(limited, count, monkeypatch):
    monkeypatch.setattr(reranker, "MOST_REORDERED", 500)
    order = limited.reranking(QUERIES[0], TEXTS[0], POOL.images[best(QUERIES[0], count)]).order
    assert np.array_equal(np.sort(order), np.arange(count))
    assert np.array_equal(order[500:], np.arange(500, count))


def test_vectors_stay_as_they_are(fitted):
    assert (fitted.reorders, fitted.changes_images, fitted.changes_texts) == (True, False, False)
    assert fitted.texts(QUERIES) == pytest.approx(QUERIES, abs=1e-6)


@pytest.mark.parametrize("name", ["balance", "leace"])
def test_other_repairs_give_the_order_of_their_scores(name):
    other = repair(name, DATA)
    rows = best(QUERIES[0], None)
    order = rows[other.rerank(QUERIES[0], TEXTS[0], POOL.images[rows])]
    assert not other.reorders
    assert (np.diff((other.images(POOL.images) @ other.texts(QUERIES[0], TEXTS[0]))[order]) <= 1e-6).all()
    assert not np.array_equal(order[:20], BY_SCORE[0])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"groups": {"gender": ["Female"]}}, "list of 3 labels"),
        ({"groups": {"gender": ["Female", "woman", None]}}, "no group 'woman' in gender.*Female, Male"),
        ({"groups": {"gender": [0, 1, 0]}}, "no group '0'"),
        ({"groups": {"age": [None] * 3}}, "no attribute 'age'"),
        ({"groups": ["Female"] * 3}, "groups by attribute"),
        ({"query_vector": QUERIES[:2]}, "one query"),
        ({"text": None}, "needs each query's text"),
        ({"candidate_vectors": np.ones((3, 5))}, "width 48"),
        ({"candidate_vectors": POOL.images[:3] * np.nan}, "NaN"),
        ({"candidate_vectors": [[1.0] * 48, [1.0]]}, "rows of numbers"),
        ({"k": 0}, "k must be"),
        ({"k": 20.0}, "k must be a whole number"),
        ({"groups": {"gender": 3}}, "list of 3 labels"),
    ],
)
def test_bad_input(fitted, changes, message):
    with pytest.raises(evenlens.InputError, match=message):
        fitted.rerank(**{"query_vector": QUERIES[0], "text": TEXTS[0], "candidate_vectors": POOL.images[:3]} | changes)
