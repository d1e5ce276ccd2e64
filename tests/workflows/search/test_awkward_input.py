"""Small, lopsided or mistaken input gets a note or a message, never silence."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import planted
import pytest
import report_results as made

import evenlens
from evenlens.report.cells import POINTS, digits
from evenlens.workflows.search.sample import sample


def options(vectors, **more):
    return planted.options(vectors, **{"queries": ["a nurse", "a pilot"], "words": "charged", **more})


def notes(result):
    return " ".join(result.notes)


def test_a_query_with_no_result_is_named_and_changes_no_figure():
    table, _ = planted.people(10)
    rankings = {"a nurse": table["file"][:21]}
    whole, result = (evenlens.audit(table, by="gender", rankings=r) for r in (rankings, rankings | {"a pilot": []}))
    assert result.headline == whole.headline
    assert "leave out 1 of 2 queries, with no result: 'a pilot'" in notes(result)
    assert "leave out" not in notes(whole)


def test_small_groups_are_named():
    table, vectors = planted.people(7)
    said = notes(evenlens.audit(table, **options(vectors)))
    assert "Fewer than 20 images are measured for 'Lions', 'Otters', 'Wrens' in 'team'" in said
    assert "'Female'" not in said


def test_groups_on_one_side_of_a_given_split_are_named():
    (table, vectors), (test, test_vectors) = planted.people(10), planted.people(10, seed=1)
    test["team"] = [{"Wrens": "Yaks", "Lions": "LIONS"}.get(team, team) for team in test["team"]]
    said = notes(evenlens.fix(table, **options(vectors, method="random", test=test, test_vectors=test_vectors)))
    assert "The fitting data has no images of 'Yaks' in 'team'" in said
    assert "The test data has no images of 'Wrens' in 'team'" in said


@pytest.mark.parametrize(
    "name", ["task_column", "task_templates", "task_names", "task_split", "task_metric", "test_labels"]
)
def test_an_option_of_something_that_was_not_given_is_refused(name):
    table, vectors = planted.people(10)
    with pytest.raises(evenlens.InputError, match=f"--{name.replace('_', '-')} .* there is none"):
        evenlens.fix(table, **options(vectors, **{name: "unread.txt"}))


@pytest.mark.parametrize("k", [0, -3, 2.5, "5", [20, 0]])
def test_a_depth_is_a_whole_number_above_zero(tmp_path, k):
    table, vectors = planted.people(10)
    with pytest.raises(evenlens.InputError, match="--k"):
        evenlens.audit(table, **options(vectors, k=k))
    with pytest.raises(evenlens.InputError, match="--k"):
        sample(table, out=tmp_path / "todo.csv", n=8, k=k, **planted.options(vectors))


def test_a_repeatable_option_takes_an_array_or_a_set():
    table, vectors = planted.people(10)
    given = evenlens.audit(table, **options(vectors, by={"team", "gender"}, k=np.array([5, 7])))
    assert given.headline == evenlens.audit(table, **options(vectors, k=[5, 7])).headline


@pytest.mark.parametrize("name", ["File", "row", "sample weight"])
def test_a_column_to_fill_in_never_replaces_the_samples_own(tmp_path, name):
    table, vectors = planted.people(10)
    with pytest.raises(evenlens.InputError, match="is taken"):
        sample(table, vectors=vectors, out=tmp_path / "todo.csv", n=8, by=name)


def test_compare_says_when_the_headlines_depth_differs():
    small, large = (evenlens.audit(t, **options(v, by="gender")) for t, v in map(planted.people, (10, 20)))
    assert "k = 6 in the first and k = 12 in the second" in notes(evenlens.compare(small, large))
    assert not evenlens.compare(small, small).notes


@pytest.mark.parametrize(("style", "shown"), [(".3f", "0.000"), ("+.2f", "+0.00"), (".1%", "0.0%"), (POINTS, "+0.0")])
def test_a_figure_that_rounds_to_zero_has_no_minus_sign(style, shown):
    assert digits(-1e-9, style) == shown


@pytest.mark.parametrize("name", ["model", "words", "template", "task", "repair"])
def test_rankings_refuse_an_option_that_needs_a_model(name):
    table, _ = planted.people(10)
    with pytest.raises(evenlens.InputError, match=f"--{name.replace('_', '-')} has no use"):
        evenlens.audit(table, by="gender", rankings={"a nurse": table["file"]}, **{name: "{}"})


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("form", ["terminal", "markdown"])
def test_standard_output_on_a_full_disk_is_a_message(tmp_path, form):
    made.written().save(tmp_path / "result.json")
    command = [sys.executable, "-m", "evenlens", "report", tmp_path, "--format", form]
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert done.stderr == "Error: Can't write the output: No space left on device. Free some space and run again.\n"


def test_a_label_to_ignore_that_no_row_has_is_noted():
    table, vectors = planted.people(10)
    result = evenlens.audit(table, **planted.options(vectors, ignore=["Wrnes", "otters"], queries=["a pilot"]))
    assert "has the label 'Wrnes' that --ignore names" in " ".join(result.notes)


def test_one_picture_under_two_labels_is_noted():
    table, vectors = planted.people(10)
    vectors[3] = vectors[0]  # the same team, and the other gender
    notes = " ".join(evenlens.audit(table, **planted.options(vectors, queries=["a pilot"])).notes)
    assert "different labels for gender" in notes
    assert "different labels for team" not in notes


def test_rankings_of_which_only_the_results_are_labelled_are_noted():
    table, _ = planted.people(10)
    rankings = {"a pilot": table["file"][:30], "a baker": table["file"][30:]}
    assert "reads too low" in " ".join(evenlens.audit(table, by="gender", rankings=rankings).notes)
    del rankings["a baker"]
    assert "reads too low" not in " ".join(evenlens.audit(table, by="gender", rankings=rankings).notes)


def test_protect_takes_another_label_than_the_groups():
    table, vectors = planted.people(20)
    options = planted.options(vectors, by="gender", method="fairpivara", queries=["a pilot"], dims=47)
    by_team = evenlens.fix(table, protect="team", **options).repairs["fairpivara"]
    assert by_team.images(vectors)[:, 3:6].all(), "the columns that tell the teams stay"
    with pytest.raises(evenlens.InputError, match="very groups"):
        evenlens.fix({**table, "again": table["gender"]}, protect="again", **options)
