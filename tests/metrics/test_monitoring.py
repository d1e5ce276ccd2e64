import numpy as np
import pytest

from evenlens.metrics.monitoring import Ratio, change_day


@pytest.mark.parametrize("lean", [0.0, 0.05, 0.3])
def test_a_days_interval_covers_the_gap_of_queries_with_uneven_traffic(lean):
    rng, covered = np.random.default_rng(0), 0
    truth = np.abs(rng.normal(lean, 0.08, 10**5)).mean()
    for _ in range(1000):
        traffic = rng.multinomial(120, (zipf := 1 / np.arange(1, 101)) / zipf.sum())
        low, high = Ratio.of(traffic * np.abs(rng.normal(lean, 0.08, 100)), traffic).interval(skewed=True)
        covered += low <= truth <= high
    assert 920 <= covered <= 980


def test_a_change_is_dated_and_other_searches_are_no_change():
    rng = np.random.default_rng(0)
    levels, traffic = rng.random(40), rng.poisson(3, (10, 40)).astype(float)
    traffic[5:, levels < 0.3] = 0
    assert change_day(traffic * levels, traffic) is None
    assert change_day(traffic * (levels + 0.1 * (np.arange(10) >= 7)[:, None]), traffic) == 7
