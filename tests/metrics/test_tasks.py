import numpy as np
import pytest
from sklearn import metrics as reference

from evenlens.metrics import tasks
from evenlens.metrics.draws import generator
from evenlens.metrics.information import column_information
from evenlens.metrics.nearest import Neighbours, spread
from evenlens.metrics.splitting import held_out, same_pictures
from evenlens.metrics.vectors import fingerprints, unit


def test_scores_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    truth = rng.choice(6, 400, p=[0.5, 0.2, 0.1, 0.1, 0.05, 0.05])
    scores = rng.normal(size=(400, 6)) + np.eye(6)[truth]
    ranks = tasks.ranks(scores, truth)
    assert (ranks < 3).mean() == pytest.approx(reference.top_k_accuracy_score(truth, scores, k=3))
    balanced = reference.balanced_accuracy_score(truth, scores.argmax(axis=1))
    assert tasks.mean_per_class(ranks == 0, truth, rng).value == pytest.approx(balanced)
    tied = scores[:, 0].round()
    assert tasks.roc_auc(tied, truth == 0, rng).value == pytest.approx(reference.roc_auc_score(truth == 0, tied))


def test_equal_scores_are_not_all_right():
    assert (tasks.ranks(np.zeros((4, 4)), np.arange(4)) == 0).mean() == 0.25


def test_eleven_point_precision():
    truth = np.array([[1], [0], [1], [0]], bool)  # precision 1 up to recall 0.5, then 2/3
    assert tasks.map11(-np.arange(4.0)[:, None], truth, generator(0)).value == pytest.approx((6 + 5 * 2 / 3) / 11)


def test_task_intervals_cover():
    rng, found = np.random.default_rng(1), []
    for _ in range(150):
        truth = np.arange(200) % 4 == 0
        scores, images = rng.normal(size=200) + truth, np.arange(200) // 5
        hits = rng.random(200) < rng.beta(1, 1, 40)[images]
        figures = (
            tasks.roc_auc(scores, truth, rng),
            tasks.mean_per_class((scores > 0.5) == truth, truth, rng),
            tasks.clustered_mean(hits, images, rng),
            tasks.map11(scores[:, None], truth[:, None], rng),
        )
        found.append([(figure.value, figure.estimate().high - figure.value) for figure in figures])
    values, margins = np.transpose(found, (2, 0, 1))
    coverage = (np.abs(values - values.mean(axis=0)) <= margins).mean(axis=0)
    assert ((coverage > 0.89) & (coverage < 0.995)).all(), coverage


def test_information_is_in_nats():
    rng = np.random.default_rng(0)
    labels = np.arange(4000) % 2
    columns = np.c_[10 * labels + rng.random(4000), rng.normal(size=4000), np.ones(4000)]
    assert column_information(columns, labels) == pytest.approx([np.log(2), 0, 0], abs=0.01)


def test_nearest_words_frequency_and_strength():
    cosines = np.array(
        [np.arange(20.0), np.r_[30, np.arange(1.0, 20)]]
    )  # word 0 is nearest one image, farthest the other
    group = Neighbours.of(cosines, np.full(2, 0.5))
    assert group.frequencies.tolist() == [0.5, 0, 0, 0, 0, 0.5] + [1] * 14
    word, frequency, strength = group.commonest()[-1]
    assert (word, frequency.value, strength.value) == (0, 0.5, 15)
    assert 15 < spread([group], [generator(0)])[1].value < 16


def test_a_split_halves_each_cell_and_keeps_copies_together():
    rng = np.random.default_rng(0)
    vectors = unit(rng.normal(size=(240, 64)).astype(np.float32) + 1)
    labels = [np.arange(240) % 2, np.arange(240) % 3]
    held = held_out(labels, np.arange(240), 2, rng)
    assert np.bincount((labels[0] * 3 + labels[1])[held]).tolist() == [20] * 6

    vectors[200:220] = vectors[:20]
    vectors[220:] = unit(vectors[20:40] + rng.normal(0, 0.01, (20, 64)).astype(np.float32))
    pictures = same_pictures(fingerprints(vectors), vectors)
    assert len(set(pictures)) == 200
    held = held_out(labels, pictures, 2, rng)
    assert held[200:].tolist() == held[:40].tolist()
