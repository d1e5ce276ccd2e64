import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import planted
import pytest
import tiny_models

import evenlens
from evenlens.workflows.demo import demo

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
TESTED = re.compile(r"<!-- tested -->\n```(bash|python)\n(.*?)\n```", re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if TESTED.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_the_docs_examples_run(page, tmp_path):
    """A page's blocks share a folder, and its Python blocks that follow each other share their variables."""
    programs = []
    for language, code in TESTED.findall(page.read_text("utf-8")):
        if programs and language == programs[-1][0] == "python":
            code = f"{programs.pop()[1]}\n{code}"
        programs.append((language, code))
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, code in programs:
        command = [sys.executable, "-c", code] if language == "python" else ["bash", "-euo", "pipefail", "-c", code]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, f"{code}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_docs_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_a_repair_in_front_of_faiss_evens_out_its_results(tmp_path):
    faiss = pytest.importorskip("faiss")
    table, vectors = planted.people(200)
    evenlens.fix(table, out=tmp_path, **planted.options(vectors, queries=["a pilot"], words="charged"))
    (index_table, index_vectors), encode = planted.people(500, seed=1), planted.PlantedEncoder().encode_texts
    example = runpy.run_path(ROOT / "examples" / "faiss_search.py")
    engine = example["FairSearch"](index_vectors, evenlens.load_repair(tmp_path / "balance.safetensors"), encode)
    assert isinstance(engine.index, faiss.IndexFlatIP)

    women, queries = np.array(index_table["gender"]) == "Female", [f"a person doing job {n}" for n in range(20)]
    plain = women[engine.index.search(encode(queries).astype("float32"), 200)[1]].mean(axis=1)
    fair = np.array([women[engine.search(query, 200)[0]].mean() for query in queries])
    assert np.abs(fair - 0.5).mean() < 0.06 < 0.15 < np.abs(plain - 0.5).mean()
    assert women[engine.search("a woman", 100)[0]].all()


def test_the_fairpivara_script_makes_every_part(tmp_path, cli, monkeypatch):
    def in_this_process(command, check):
        return cli(*command[3:])

    monkeypatch.setenv("EVENLENS_BACKEND", "torch")
    model = tiny_models.tiny_siglip(tmp_path / "model")
    table, vectors = planted.people(10)
    table, vectors = planted.save(tmp_path, "people", table, vectors[:, :32])
    (tmp_path / "queries.txt").write_text("a pilot\na baker")
    options = ["--by", "gender", "--vectors", vectors, "--model", model, "--queries", tmp_path / "queries.txt"]
    monkeypatch.setattr(sys, "argv", list(map(str, ["fairpivara.py", table, "--out", tmp_path / "tables", *options])))
    example = runpy.run_path(ROOT / "examples" / "fairpivara.py")
    evenlens.audit(table, by="gender", vectors=vectors, model=model)  # torch is imported while subprocess is itself
    monkeypatch.setattr(subprocess, "run", in_this_process)
    example["main"]()
    assert {path.parent.name for path in tmp_path.glob("tables/*/tables.tex")} == {"repair", "random", "dims", "theta"}
    assert len(json.loads((tmp_path / "tables/theta/result.json").read_text())["points"]) == 12


def test_the_demo_shows_both_jobs_on_one_screen():
    lines = list(demo(planted.PlantedEncoder()))
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 100
    assert [line.split()[1] for line in lines if "left alone" in line] == ["businesswoman"]
    assert any(line.startswith("   stripped:  A person sits by an old bridge.") for line in lines)
