"""Figures that other tools gave on real data. These need the real model."""

import pytest

import evenlens

MODEL = "google/siglip-base-patch16-224"


@pytest.fixture(scope="module")
def options(shared):
    task = {"task": shared / "cifar100/test.csv", "task_vectors": shared / "cifar100/test.siglip.npy"}
    return {"model": MODEL, "words": shared / "mmbias/textual_phrases.txt", **task}


def test_fairface_and_cifar_100(shared, options):
    """The expected values came from plain NumPy on the same vectors."""
    vectors = shared / "fairface/val.siglip.npy"
    result = evenlens.audit(shared / "fairface/val.csv", vectors=vectors, by=["gender", "race"], **options)
    d = {group.group: group.d for group in result.groups}
    expected = {"Female": -0.055, "Male": -0.861, "Indian": -0.168, "Black": -0.614}
    assert {group: d[group] for group in expected} == pytest.approx(expected, abs=0.02)
    assert result.pairs[0].d == pytest.approx(0.714, abs=0.02)
    assert result.headline["task.top1"] == pytest.approx(0.7055, abs=0.005)


def test_fairpivara_lowers_its_own_score_at_little_cost(shared, options):
    result = evenlens.fix(
        shared / "fairface/train.csv",
        vectors=shared / "fairface/train.siglip.npy",
        test=shared / "fairface/val.csv",
        test_vectors=shared / "fairface/val.siglip.npy",
        fit_words=shared / "mmbias/en_textual_phrases_less_politically_charged.txt",
        by="race",
        method="fairpivara",
        **options,
    )
    before, after = result.before.headline, result.headline
    assert after["race.seen_mean_abs_d"] < before["race.seen_mean_abs_d"] / 4
    assert before["task.top1"] - after["task.top1"] < 0.015
