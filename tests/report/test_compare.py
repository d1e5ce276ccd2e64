from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import report_results as made

from evenlens.errors import InputError
from evenlens.metrics.draws import Figure, generator
from evenlens.report.document import document
from evenlens.results.base import PackedDraws, Signature
from evenlens.results.store import load_result
from evenlens.workflows.compare import compare

KEY = "task.top1"


def scored(values, pairing="rows", **signature):
    figure = Figure.mean(values, generator(0, "task"))
    draws = {KEY: PackedDraws(pairing, figure.pack())}
    return replace(made.written(), headline={KEY: figure.value}, draws=draws, signature=Signature(**signature))


def half_width(figure):
    low, high = figure.difference_interval
    return (high - low) / 2


def test_pairing_finds_a_difference_that_each_results_own_interval_hides():
    rng = np.random.default_rng(0)
    first, change = rng.normal(size=2000), rng.normal(0.02, 0.1, 2000)
    (paired,) = compare(scored(first), scored(first + change)).figures
    assert paired.paired
    assert paired.difference == pytest.approx(change.mean())
    assert half_width(paired) == pytest.approx(1.96 * change.std() / np.sqrt(2000), rel=0.15)
    assert paired.difference_interval[0] > 0
    assert paired.first_interval[1] > paired.second_interval[0]


def test_results_on_other_rows_are_independent_although_their_seed_is_the_same():
    values = np.random.default_rng(0).normal(size=2000)
    (unpaired,) = compare(scored(values), scored(values + 0.02, "other rows")).figures
    assert not unpaired.paired
    assert half_width(unpaired) == pytest.approx(1.96 * np.sqrt(2 / 2000), rel=0.15)


@pytest.mark.parametrize("same_rows", [True, False])
def test_intervals_of_differences_cover(same_rows):
    rng = np.random.default_rng(1)
    covered = 0
    for _ in range(200):
        first = rng.normal(size=100)
        second = (first if same_rows else rng.normal(size=100)) + rng.normal(0.3, 0.5, 100)
        result = compare(scored(first), scored(second, "rows" if same_rows else "others"))
        low, high = result.figures[0].difference_interval
        covered += low <= 0.3 <= high
    assert 182 <= covered <= 198


def test_what_differs_in_the_signatures_is_named():
    values = np.arange(10.0)
    first = scored(values, model="a", lang="en", data={"images": "1"})
    result = compare(first, scored(values * 2, model="b", lang="en", data={"images": "2", "task": "3"}))
    assert {(d.field, d.first, d.second) for d in result.differences} == {
        ("model", "a", "b"),
        ("data.images", "1", "2"),
        ("data.task", "none", "3"),
    }
    assert "may come from what was measured" in " ".join(document(result).verdict)


def test_figures_with_no_draws_or_no_partner_get_no_interval():
    first, second = made.audit(), made.audit(headline={"race.max_skew": 0.1, "age.max_skew": 0.2})
    result = compare(first, second)
    assert result.headline == {"race.max_skew": pytest.approx(-0.3)}
    assert not any(figure.difference_interval for figure in result.figures)
    said = " ".join(document(result).verdict)
    assert "any may be noise" in said
    assert "Only the second has age.max_skew" in said


def test_results_with_nothing_in_common_are_refused():
    with pytest.raises(InputError, match="share no figure"):
        compare(made.audit(), made.written())


def test_damaged_draws_are_bad_input():
    whole = scored(np.arange(10.0))
    with pytest.raises(InputError, match="damaged"):
        compare(whole, replace(whole, draws={KEY: PackedDraws("rows", b"abc")}))


def test_a_comparison_saved_in_format_1_opens():
    result = load_result(Path(__file__).parents[1] / "formats" / "result-compare-v1.json")
    skew = next(figure for figure in result.figures if figure.key == "gender.max_skew")
    assert result.names == ("v1", "v2")
    assert skew.paired
    assert skew.difference_interval[0] < skew.second - skew.first == skew.difference < skew.difference_interval[1]
