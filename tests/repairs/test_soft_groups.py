from dataclasses import replace

import numpy as np
import planted
import pytest
from planted_fits import TUNING, encode, fit, fitting, with_labels_on

from evenlens.data.texts.queries import load_query_log
from evenlens.metrics.vectors import unit
from evenlens.repairs.soft_groups import fit_soft_groups

QUERIES = encode(load_query_log().texts)
FRESH = fitting(500, seed=1)


def named(data):
    """With prompts that the planted encoder understands."""
    nouns = {"Female": "woman", "Male": "man"}
    prompts = [
        tuple((f"a {nouns.get(g, g.lower())}", f"one {nouns.get(g, g.lower())}") for g in a.groups)
        for a in data.attributes
    ]
    return replace(data, attributes=tuple(replace(a, prompts=p) for a, p in zip(data.attributes, prompts, strict=True)))


def things(count):
    """Pictures of nobody, which happen to lean toward one gender."""
    rows = np.random.default_rng(0).standard_normal((count, planted.WIDTH)) * np.r_[np.full(8, 0.5), np.ones(40)]
    return unit(rows + 4 * planted.COMMON + 6 * planted.THING + 2 * planted.GENDER).astype(np.float32)


def with_things(data, count):
    attributes = tuple(replace(a, codes=np.r_[a.codes, np.full(count, -1)]) for a in data.attributes)
    return replace(data, images=np.vstack([data.images, things(count)]), attributes=attributes)


def accuracies(probe):
    return [np.mean(p.argmax(axis=1) == a.codes) for p, a in zip(probe(FRESH.images), FRESH.attributes, strict=True)]


def gaps_left(data):
    """For each attribute, the share of the spread of its groups' mean scores that `balance` leaves on fresh images."""
    both = [unit(queries) @ FRESH.images.T for queries in (QUERIES, fit("balance", data).text(QUERIES, ()))]
    spreads = [[(scores @ a.members / a.sizes).std(axis=1).mean() for scores in both] for a in FRESH.attributes]
    return np.array([after / before for before, after in spreads])


def test_prompts_alone_find_the_groups_and_tell_who_is_nobody():
    probe = fit_soft_groups(with_things(with_labels_on(named(fitting(100)), 0), 600))
    assert min(accuracies(probe)) > 0.9
    for people, nobody in zip(probe(FRESH.images), probe(things(100)), strict=True):
        assert people.min() >= 0
        assert people.sum(axis=1).max() <= 1 + 1e-6
        assert people.sum(axis=1).mean() > 0.6
        assert nobody.sum(axis=1).mean() < 0.1


@pytest.mark.parametrize("prompts", ["swapped", "meaningless", "none"])
def test_labels_overrule_prompts_that_are_of_no_use(prompts):
    data = named(with_labels_on(fitting(100), 90))
    spoilt = [
        {
            "swapped": a.prompts[::-1],
            "meaningless": tuple((text,) for text in TUNING.people[: len(a.groups)]),
            "none": (),
        }
        for a in data.attributes
    ]
    data = replace(
        data, attributes=tuple(replace(a, prompts=p[prompts]) for a, p in zip(data.attributes, spoilt, strict=True))
    )
    assert min(accuracies(fit_soft_groups(data))) > 0.85


def test_balance_gains_from_unlabelled_images_and_needs_no_label():
    data = named(fitting(300))
    few = with_labels_on(data, 36)
    alone = gaps_left(few.take(few.labelled))
    assert (gaps_left(few) < 0.7 * alone).all()
    assert (gaps_left(with_labels_on(data, 0)) < alone).all()


@pytest.mark.parametrize("labels", [0, 36, 1800])
def test_pictures_of_nobody_spoil_neither_balance_nor_the_target_shares(labels):
    data = with_things(with_labels_on(named(fitting(300)), labels), 1800)
    assert (gaps_left(data) < 0.3).all()
    assert fit("rerank", data).pool.shares == pytest.approx([1 / 2] * 2 + [1 / 3] * 3, abs=0.07)


def test_a_group_that_has_no_label_yet_is_guessed():
    data = named(fitting(100))
    team = replace(data.attributes[1], codes=np.where(data.attributes[1].codes == 2, -1, data.attributes[1].codes))
    assert (gaps_left(replace(data, attributes=(data.attributes[0], team))) < 0.4).all()
