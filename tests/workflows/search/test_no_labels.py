"""Figures with no labels are estimates, and figures on few or fitted rows prove nothing."""

import json

import numpy as np
import pytest
from planted import PlantedEncoder, people

import evenlens
from evenlens.report.formats import render

TABLE, VECTORS = people(60)
FILES = {"file": TABLE["file"]}
BASE = {"vectors": VECTORS, "model": PlantedEncoder()}
GROUPS = "gender=Female,Male"


@pytest.fixture(scope="module")
def estimated():
    table, vectors = people(200)
    return evenlens.fix({"file": table["file"]}, **BASE | {"vectors": vectors}, groups=GROUPS)


def test_estimates_pass_no_gate_and_never_give_ship(estimated):
    assert {key for key in estimated.headline if key.startswith("gender.")} == set(estimated.ungated) != set()
    assert estimated.recommendation.decision == "unknown"
    assert estimated.recommendation.next.count("evenlens prove DATA") == 1
    assert estimated.estimated[0].labels_needed >= 50


@pytest.mark.parametrize("form", ["markdown", "csv"])
def test_every_figure_of_an_estimated_attribute_is_marked(estimated, form):
    lines = [line for line in render(estimated, form, True).splitlines() if "gender" in line and "0." in line]
    assert len(lines) > 5
    assert [line for line in lines if "estimated" not in line and "settings.groups" not in line] == []


def test_no_output_holds_a_guess_about_one_picture(estimated):
    sides = (estimated.before, *(method.after for method in estimated.methods))
    hits = [hit for side in sides for example in side.examples for hit in example.hits]
    assert hits
    assert not any(hit.groups for hit in hits)
    assert json.dumps(estimated.to_dict()).count(".jpg") == len(hits)


def test_a_fit_with_no_labels_is_judged_on_the_tests_true_ones():
    test, test_vectors = people(60, seed=1)
    result = evenlens.fix(FILES, **BASE, groups=GROUPS, test=test, test_vectors=test_vectors)
    assert (result.estimated, result.n_fit_labelled) == ((), 0)
    assert result.headline["gender.excess_max_skew"] < result.before.headline["gender.excess_max_skew"] * 0.8


def test_groups_take_their_labels_from_a_table_of_labels_but_from_data_only_with_by():
    assert not evenlens.audit(FILES, **BASE, groups=GROUPS, labels=TABLE).estimated
    guessed = evenlens.audit(TABLE, **BASE, groups=GROUPS)
    assert guessed.estimated
    assert any("Add --by gender" in note for note in guessed.notes)


def test_a_method_that_needs_labels_says_so():
    with pytest.raises(evenlens.InputError, match="leace needs labels"):
        evenlens.fix(FILES, **BASE, groups=GROUPS, method="leace")


def test_the_fitted_rows_pass_no_gate_in_any_order_and_others_do():
    test, test_vectors = people(30, seed=1)
    base = {"by": "gender", "model": PlantedEncoder()}
    fixed = evenlens.fix(TABLE, vectors=VECTORS, **base, test=test, test_vectors=test_vectors, method="leace")
    backwards, repair = {name: column[::-1] for name, column in TABLE.items()}, fixed.repairs["leace"]
    with pytest.warns(evenlens.EvenlensWarning, match="fitted on 360 of these 360 rows"):
        seen = evenlens.audit(backwards, vectors=VECTORS[::-1].astype(np.float16), **base, repair=repair)
    assert set(seen.ungated) == set(seen.headline)
    assert "gender.mean_abs_pair_d" not in evenlens.audit(test, vectors=test_vectors, **base, repair=repair).ungated


def test_thirty_labels_in_a_pool_pass_no_gate_on_skew():
    result = evenlens.audit(FILES, **BASE, labels={name: column[:30] for name, column in TABLE.items()}, by="gender")
    assert {"gender.excess_max_skew", "gender.share_gap_at_20"} <= set(result.ungated)


def test_twelve_rows_are_too_few_to_pass_the_gate(cli, tmp_path):
    (tmp_path / "labels.csv").write_text("file,gender\n" + "".join(f"{n}.jpg,{'mw'[n // 6]}\n" for n in range(12)))
    (tmp_path / "run.csv").write_text("query,file,rank\n" + "".join(f"q,{n}.jpg,{n + 1}\n" for n in range(12)))
    limit = ("--fail-above", "gender.excess_max_skew=0.2")
    done = cli("audit", tmp_path / "labels.csv", "--by", "gender", "--rankings", tmp_path / "run.csv", *limit)
    assert done.returncode == 2
    assert "too few to tell" in done.stdout
    assert "within chance" not in done.stdout
