import json
import subprocess
import sys

import pytest
import tiny_models
import typer

import evenlens
from evenlens.cli.main import application


def command_paths(command=None, path=()):
    command = command or typer.main.get_command(application())
    yield path
    for name, inner in getattr(command, "commands", {}).items():
        yield from command_paths(inner, (*path, name))


@pytest.mark.parametrize("path", list(command_paths()), ids=" ".join)
def test_every_help_has_an_example(cli, path):
    done = cli(*path, "--help")
    assert done.returncode == 0
    assert "Example" in done.stdout
    assert f"evenlens {' '.join(path)}".strip() in done.stdout.partition("Example")[2]


def test_importing_and_help_load_nothing_heavy(python):
    program = (
        "import sys, evenlens.cli.main as m; m.run(['fix', '--help']); print({'torch', 'numpy'} & set(sys.modules))"
    )
    assert python(program).endswith("set()\n")


def test_every_public_name_loads():
    assert all(getattr(evenlens, name) for name in evenlens.__all__)
    assert not hasattr(evenlens, "no_such_name")


def test_version_and_completion(cli):
    assert cli("--version").stdout == f"evenlens {evenlens.__version__}\n"
    completion = {"_EVENLENS_COMPLETE": "complete_bash", "COMP_WORDS": "evenlens captions ne", "COMP_CWORD": "2"}
    done = subprocess.run([sys.executable, "-m", "evenlens"], env=completion, capture_output=True, text=True)
    assert done.stdout.split() == ["neutralize"]


def test_ctrl_c_says_so_and_keeps_earlier_results(cli, tmp_path, monkeypatch):
    def interrupt(**_):
        raise KeyboardInterrupt

    monkeypatch.setattr("evenlens.workflows.search.audit.audit", interrupt)
    (tmp_path / "result.json").write_text("earlier")
    done = cli("audit", "--out", tmp_path)
    assert (done.returncode, done.stderr.strip()[:11]) == (130, "Interrupted")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_an_output_folder_that_cannot_be_written_is_found_before_the_work(cli, tmp_path):
    (tmp_path / "file").touch()
    done = cli("fix", "--model", "never-loaded", "--out", tmp_path / "file" / "out")
    assert done.returncode == 2
    assert done.stderr.startswith("Error: Can't write")


def test_a_full_disk_keeps_the_earlier_file_and_leaves_no_part(tmp_path, python):
    program = """
import resource, sys
from evenlens import InputError
from evenlens.files import write_bytes
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
try:
    write_bytes(sys.argv[1], bytes(1000))
except InputError as error:
    print(error)
"""
    (tmp_path / "result.json").write_text("earlier")
    assert "Can't write" in python(program, tmp_path / "result.json")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_from_pictures_to_a_repair_a_search_and_the_gate(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("EVENLENS_BACKEND", "torch")
    model, out, data = tiny_models.tiny_siglip(tmp_path / "model"), tmp_path / "out", tmp_path / "data"
    for number in range(48):
        (folder := data / "side" / ("Left", "Right")[number % 2]).mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.jpg").write_bytes(tiny_models.jpeg(number))
    done = cli("fix", data, "--model", model, "--method", "balance", "--method", "fairpivara", "--out", out)
    assert done.returncode == 0, done.stderr
    assert {p.name for p in out.iterdir()} == {
        "result.json",
        "report.html",
        "balance.safetensors",
        "fairpivara.safetensors",
    }
    saved = json.loads((out / "result.json").read_text())
    assert [method["name"] for method in saved["methods"]] == ["balance", "fairpivara"]
    assert saved["before"].keys() == saved["methods"][0]["after"].keys()

    found = cli("search", data, "a pilot", "--repair", out / "balance.safetensors", "--keep", "side", "--people")
    assert "the caller asked for that" in found.stdout
    assert cli("audit", data, "--model", model, "--fail-above", "side.max_skew=-1").returncode == 3
    missing = cli("audit", data, "--model", model, "--by", "age")
    assert (missing.returncode, missing.stderr.count("\n"), "side" in missing.stderr) == (2, 1, True)
