"""`evenlens report`, `evenlens compare`, the gate, and what every command does with its result."""

import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest
import report_results as made
import typer

from evenlens.cli.output import deliver
from evenlens.errors import EvenlensWarning, InputError
from evenlens.results.store import load_result


@pytest.fixture
def saved(tmp_path):
    made.with_draws(made.audit()).save(tmp_path / "old" / "result.json")
    return tmp_path / "old"


@pytest.mark.parametrize("make", made.EVERY_KIND)
def test_a_saved_result_prints_as_it_did_when_made(make, cli, capsys, tmp_path):
    deliver(make)
    first = capsys.readouterr().out
    make().save(tmp_path / "result.json")
    assert cli("report", tmp_path).stdout == first


@pytest.mark.parametrize(
    ("form", "name", "start"),
    [
        ("html", "r.html", "<!DOCTYPE"),
        ("markdown", "r.md", "# Bias"),
        ("latex", "r.tex", "% Needs"),
        ("csv", "r.csv", '"s'),
    ],
)
def test_a_format_is_chosen_by_option_or_by_the_files_name(form, name, start, cli, saved, tmp_path):
    printed = cli("report", saved, "--format", form).stdout
    assert cli("report", saved / "result.json", "--out", tmp_path / name).returncode == 0
    assert (tmp_path / name).read_bytes().decode("utf-8-sig") == printed
    assert printed.startswith(start)


def test_a_folder_made_with_no_images_holds_no_picture(cli, saved, tmp_path):
    assert cli("report", saved, "--no-images", "--out", tmp_path / "shared").returncode == 0
    assert json.loads((tmp_path / "shared" / "result.json").read_text())["thumbnails"] == {}
    assert "data:image" not in (tmp_path / "shared" / "report.html").read_text()


def test_rendering_in_place_leaves_the_result_alone(cli, saved):
    before = (saved / "result.json").read_bytes()
    done = cli("report", saved, "--no-images", "--out", saved)
    assert (saved / "result.json").read_bytes() == before
    assert "still holds" in done.stderr


@pytest.mark.parametrize(
    "options", [("--out", "r.pdf"), ("--out", "r.md", "--format", "csv"), ("--out", "result.json")]
)
def test_a_file_name_that_contradicts_the_format_is_refused(options, cli, saved, monkeypatch):
    monkeypatch.chdir(saved)
    done = cli("report", saved, *options)
    assert done.returncode == 2
    assert "ends in" in done.stderr
    assert [file.name for file in saved.iterdir()] == ["result.json"]


@pytest.mark.parametrize(
    ("limits", "status"),
    [
        (("--fail-above", "race.max_skew=0.39"), 3),
        (("--fail-above", "Race.Max_Skew=0.39"), 3),
        (("--fail-above", "race.max_skew=0.4"), 0),
        (("--fail-below", "task.top1 = 0.71"), 3),
        (("--fail-below", "task.top1=0.706"), 0),
        (("--fail-above", "race.max_skew=0.5", "--fail-above", "gender.max_skew=0.1"), 3),
    ],
)
def test_the_gate(limits, status, cli, saved):
    done = cli("report", saved, *limits)
    assert done.returncode == status
    assert ("FAILED" in done.stderr) == (status == 3)


def test_the_gate_never_rounds_a_figure_onto_its_limit(capsys):
    with pytest.raises(typer.Exit):
        deliver(lambda: made.audit(size=0.100004), fail_above=["race.max_skew=0.1"])
    assert "is 0.100004, above 0.1" in capsys.readouterr().err


@pytest.mark.parametrize(("limit", "error"), [("race.max_skew=0.1", typer.Exit), ("race.skew=0.1", InputError)])
def test_the_outputs_are_written_before_the_gate_stops_the_run(limit, error, tmp_path):
    with pytest.raises(error):
        deliver(made.audit, out=tmp_path, fail_above=[limit])
    assert {file.name for file in tmp_path.iterdir()} == {"result.json", "report.html"}


def test_an_unknown_key_lists_the_keys_even_if_another_limit_fails(cli, saved):
    done = cli("report", saved, "--fail-above", "race.max_skew=0", "--fail-below", "top1=0.5")
    assert done.returncode == 2
    assert all(key in done.stderr for key in made.audit().headline)


@pytest.mark.parametrize("limit", ["race.max_skew", "=1", "a=nan", "a=inf", "a=70%", "a=0,1", "a="])
def test_a_malformed_limit_is_refused_before_the_work(limit):
    with pytest.raises(InputError, match="KEY=VALUE"):
        deliver(lambda: pytest.fail("the job ran"), fail_below=[limit])


def test_an_unusable_folder_is_found_before_the_work(saved):
    with pytest.raises(InputError, match="Can't write"):
        deliver(lambda: pytest.fail("the job ran"), out=saved / "result.json" / "out")


def test_compare_gates_on_the_difference(cli, saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made.with_draws(made.audit(size=0.45)).save(tmp_path / "new" / "result.json")
    done = cli("compare", saved.name, "new", "--fail-above", "race.max_skew=0.02", "--out", "both")
    assert done.returncode == 3
    assert "race.max_skew is 0.05, above 0.02" in done.stderr
    assert "The second is higher" in done.stdout
    assert cli("report", tmp_path / "both").stdout == done.stdout


def test_compare_will_not_write_over_what_it_compares(cli, saved):
    before = (saved / "result.json").read_bytes()
    assert cli("compare", saved, saved, "--out", saved).returncode == 2
    assert (saved / "result.json").read_bytes() == before


def test_a_terminal_that_knows_only_ascii_gets_the_figures(saved):
    command = [sys.executable, "-m", "evenlens", "report", saved]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0, done.stderr
    assert "0.400 [0.380, 0.420]" in done.stdout


def test_the_terminal_loads_nothing_heavy(python, saved):
    program = "import sys; from evenlens.cli.main import run; run(sys.argv[1:]); print(*sys.modules)"
    loaded = python(program, "report", saved).splitlines()[-1].split()
    assert "evenlens.report.terminal" in loaded
    assert not {"vl_convert", "jinja2", "numpy", "torch"} & set(loaded)


@pytest.mark.parametrize(("limit", "status", "word"), [(0.5, 2, "REFUSED"), (0.1, 3, "FAILED")])
def test_a_figure_that_proves_nothing_can_fail_the_gate_but_not_pass_it(limit, status, word, cli, tmp_path):
    replace(made.audit(), ungated={"race.max_skew": "there are too few rows to tell."}).save(tmp_path / "result.json")
    done = cli("report", tmp_path, "--fail-above", f"race.max_skew={limit}")
    assert (done.returncode, word in done.stderr) == (status, True)
    assert cli("report", tmp_path, "--fail-above", "gender.max_skew=0.9").returncode == 0
    assert cli("compare", tmp_path, tmp_path, "--fail-above", "race.max_skew=0.1").returncode == 2


def test_the_result_and_the_page_outlive_a_crash_while_charts_are_drawn(monkeypatch, tmp_path):
    monkeypatch.setattr("evenlens.report.svg._PROGRAM", "import os; os.abort()")
    with pytest.warns(EvenlensWarning, match="no charts"):
        deliver(made.audit, out=tmp_path)
    assert load_result(tmp_path).headline == made.audit().headline
    assert "could not be drawn" in (tmp_path / "report.html").read_text()


def test_an_earlier_page_never_stands_beside_a_new_result(monkeypatch, tmp_path):
    (tmp_path / "report.html").write_text("earlier")
    monkeypatch.setattr("evenlens.report.html.page_html", lambda result: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        deliver(made.audit, out=tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == ["result.json"]


def test_a_report_says_when_the_result_beside_it_is_another(cli, saved, tmp_path):
    (other := tmp_path / "other").mkdir()
    (other / "result.json").write_text("[]")
    done = cli("report", saved, "--format", "markdown", "--out", other)
    assert (done.returncode, "not this report's result" in done.stderr) == (0, True)
    assert (other / "result.json").read_text() == "[]"
