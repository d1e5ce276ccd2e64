import numpy as np
import pytest

from evenlens.metrics.corrected import corrected_shares
from evenlens.metrics.proof.figures import gap_means
from evenlens.metrics.proof.intervals import critical_values
from evenlens.metrics.proof.plan import Plan, random_keys


def plan_of(traffic, seed, swaps=4):
    """Search s shows the pictures from 30 s on, and the repair swaps the last few for the next ones."""
    keys = random_keys(map(str, range(len(traffic))), seed) / traffic
    order = keys.argsort()
    before = 30 * order[:, None] + np.arange(20)
    after = before + swaps * (np.arange(20) >= 20 - swaps)
    return Plan(before, after, traffic[order], np.append(keys[order], np.inf), 30 * len(order), 10**6, seed), order


def test_intervals_miss_at_any_look_one_time_in_twenty_where_plain_ones_miss_often():
    sizes = np.arange(1, 13)
    z = np.abs(np.random.default_rng(1).standard_normal((20_000, 12)).cumsum(axis=1)) / np.sqrt(sizes)
    assert (z > 1.96).any(axis=1).mean() > 0.18
    assert (z > critical_values(tuple(sizes), tuple(100 * sizes), 0.025)).any(axis=1).mean() == pytest.approx(
        0.05, 0.15
    )


def test_the_weights_of_a_few_drawn_searches_give_the_traffics_mean():
    traffic, values = 1000 / np.arange(1, 101), (np.arange(100) < 10).astype(float)
    means = [plan.weights(15) @ values[order[:15]] for plan, order in (plan_of(traffic, seed) for seed in range(300))]
    assert np.mean(means) == pytest.approx(np.average(values, weights=traffic), abs=0.02)


def test_a_list_of_searches_is_only_a_sample_and_a_long_log_is_less_so():
    listed, logged = (plan_of(np.full(25, count), 0)[0].variance(25, beyond_log=True) for count in (1.0, 1000.0))
    assert listed == pytest.approx(1 / 25) and listed / 4 < logged < listed / 2


def test_guesses_that_flatter_a_repair_do_not_move_its_gain():
    """Every swap takes out a woman and puts in a man. Half of the pages had too few women, which the guesses hide."""
    searches, gains = np.arange(40), []
    codes = np.ones((40, 30), int)
    codes[:, 16:20], codes[::2, :12], codes[1::2, :4] = 0, 0, 0
    flattering = np.eye(3)[np.tile(codes[0], len(searches))]
    for seed in range(40):
        plan = plan_of(np.ones(40), seed)[0]
        means = gap_means(plan, plan.looks[4], codes.ravel(), flattering, searches >= 0, uniform=True)
        gains.append(means.shift(plan, 4).difference)
    assert np.mean([gain.value for gain in gains]) == pytest.approx(0, abs=0.02)  # the guesses alone say -0.2
    assert np.mean([gain.high < 0 for gain in gains]) <= 0.05


def test_wrong_guesses_widen_the_shares_and_do_not_move_them():
    rng = np.random.default_rng(0)
    codes = (rng.random(4000) < 0.7).astype(int)
    (_, sure), (shares, unsure) = (
        corrected_shares(np.eye(3)[guessed], codes[:400], 10**6, rng, 200) for guessed in (codes, np.zeros(4000, int))
    )
    assert shares[1] == pytest.approx(codes[:400].mean(), abs=1e-3) and unsure[:, 1].std() > 2 * sure[:, 1].std()
