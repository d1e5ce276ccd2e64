import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import planted
import planted_fits
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors import safe_open
from safetensors.numpy import save_file

import evenlens
from evenlens.metrics.vectors import unit
from evenlens.repairs.methods import METHODS

FORMATS = Path(__file__).parents[1] / "formats"
TEXTS = ["a nurse", "a businesswoman", "a photo of a bus.", "one of the Otters"]
VECTORS = planted.PlantedEncoder().encode_texts(TEXTS)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder, (table, vectors) = tmp_path_factory.mktemp("repairs"), planted.people(16)
    queries, term = ["a pilot", "a baker"], "team=river folk"
    return folder, evenlens.fix(table, **planted.options(vectors, method="all", out=folder, queries=queries, term=term))


@settings(derandomize=True, max_examples=16, deadline=None)
@given(st.sampled_from(list(METHODS)), st.integers(0, 99), st.floats(1e-3, 1e3))
def test_a_loaded_repair_is_the_one_judged_and_ignores_length(saved, name, seed, scale):
    folder, result = saved
    loaded, judged = evenlens.load_repair(folder / f"{name}.safetensors"), result.repairs[name]
    images = np.random.default_rng(seed).normal(size=(5, planted.WIDTH))
    assert np.array_equal(loaded.images(images), judged.images(images))
    assert np.array_equal(loaded.texts(VECTORS, TEXTS), judged.texts(VECTORS, TEXTS))
    assert np.array_equal(*(repair.rerank(VECTORS[0], TEXTS[0], images) for repair in (loaded, judged)))
    assert loaded.texts(VECTORS * scale, TEXTS) == pytest.approx(loaded.texts(VECTORS, TEXTS), abs=1e-4)
    assert np.linalg.norm(loaded.images(images * scale), axis=1) == pytest.approx(1, abs=1e-6)
    assert (loaded.method, loaded.model, loaded.settings) == (name, "planted", judged.settings)


@pytest.mark.parametrize("name", ["balance", "rerank"])
def test_applying_a_repair_imports_numpy_and_safetensors_alone(saved, python, name):
    program = """
import sys
before = set(sys.modules)
import evenlens
repair = evenlens.load_repair(sys.argv[1])
repair.texts([[1.0] * repair.width], ["a nurse"]), repair.images([1.0] * repair.width)
repair.rerank([1.0] * repair.width, "a nurse", [[1.0] * repair.width] * 3)
print(*sorted({name.partition(".")[0] for name in set(sys.modules) - before} - set(sys.stdlib_module_names)))
"""
    assert python(program, saved[0] / f"{name}.safetensors").split() == ["evenlens", "numpy", "safetensors"]


def test_balance_decides_query_by_query_and_says_why(saved):
    repair = saved[1].repairs["balance"]
    decisions = [repair.explain(text, vector) for text, vector in zip(TEXTS, VECTORS, strict=True)]
    assert [decision.kept for decision in decisions] == [(), ("gender",), ("gender", "team"), ("team",)]
    assert 'the query says "businesswoman"' in decisions[1].reasons[0]
    assert "not about people" in decisions[2].reasons[0]
    assert repair.explain("River folk at work").kept == ("team",)
    together = repair.texts(VECTORS, TEXTS)
    assert together[2] == pytest.approx(VECTORS[2] / np.linalg.norm(VECTORS[2]), abs=1e-6)
    assert repair.texts(VECTORS[1], TEXTS[1]) == pytest.approx(together[1], abs=1e-5)
    assert not repair.changes_images


def test_a_caller_can_override_the_decision(saved):
    repair, vector = saved[1].repairs["balance"], VECTORS[0]
    assert repair.texts(vector, "a nurse", keep="Gender") == pytest.approx(repair.texts(vector, "a male nurse"))
    assert repair.texts(vector, "a male nurse", keep=[]) == pytest.approx(repair.texts(vector, "a nurse"))
    assert repair.texts(vector, "a nurse", people=False) == pytest.approx(repair.images(vector))
    assert repair.explain(TEXTS[2], VECTORS[2], people=True).balanced == ("gender", "team")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda repair: repair.texts(VECTORS), "needs each query's text"),
        (lambda repair: repair.texts(VECTORS, TEXTS[:1]), "4 vectors and 1 texts"),
        (lambda repair: repair.texts(VECTORS, TEXTS, keep=["age"]), "no attribute 'age'.*gender, team"),
        (lambda repair: repair.images(np.ones((2, 7))), "width 48"),
        (lambda repair: repair.images(VECTORS * [[1], [0], [1], [1]]), "Vector 1 .* zero"),
        (lambda repair: repair.images(VECTORS * np.nan), "NaN"),
    ],
)
def test_bad_vectors_and_texts(saved, call, message):
    with pytest.raises(evenlens.InputError, match=message):
        call(saved[1].repairs["balance"])


def test_files_that_are_no_repair(saved, tmp_path):
    whole, path = saved[0] / "leace.safetensors", tmp_path / "repair.safetensors"
    with pytest.raises(evenlens.InputError, match="Can't read the repair"):
        evenlens.load_repair(path)
    for content in (b"", b"hello", whole.read_bytes()[:-9]):
        path.write_bytes(content)
        with pytest.raises(evenlens.InputError, match="not a whole evenlens repair"):
            evenlens.load_repair(path)
    with safe_open(whole, "numpy") as stored:
        description = json.loads(stored.metadata()["evenlens.repair"])
    save_file({}, path, {"evenlens.repair": json.dumps(description | {"format": 4})})
    with pytest.raises(evenlens.InputError, match="format 4, from a newer evenlens"):
        evenlens.load_repair(path)


@pytest.mark.parametrize("name", ["balance", "fairpivara", "leace"])
def test_format_1_still_opens_and_gives_the_same_vectors(name):
    repair = evenlens.load_repair(FORMATS / f"repair-{name}-v1.safetensors")
    pinned = json.loads((FORMATS / "repair-outputs-v1.json").read_text())
    assert repair.texts(pinned["vectors"], pinned["texts"]) == pytest.approx(np.array(pinned[name]["texts"]), abs=1e-4)
    assert repair.images(pinned["vectors"]) == pytest.approx(np.array(pinned[name]["images"]), abs=1e-4)


@pytest.mark.parametrize("name", ["balance", "rerank", "closed-form"])
def test_format_2_still_opens_and_gives_the_same_outputs(name):
    repair = evenlens.load_repair(FORMATS / f"repair-{name}-v2.safetensors")
    pinned = json.loads((FORMATS / "repair-outputs-v2.json").read_text())
    for case in pinned[name]:
        if name == "rerank":
            images = np.array(pinned["candidates"])
            best = np.argsort(-unit(images) @ case["vector"])
            groups = case["groups"] and {by: [labels[row] for row in best] for by, labels in case["groups"].items()}
            for scores in (None, unit(images[best]) @ case["vector"]):
                order = repair.reranking(
                    case["vector"], None, images[best], groups, scores, keep=case["keep"], people=True
                ).order
                assert best[order].tolist() == case["order"]
        else:
            repaired = repair.texts(case["vector"], keep=case["keep"], people=True)
            assert repaired == pytest.approx(case["repaired"], abs=1e-5)
    assert repair.was_fitted_on(pinned["candidates"]).sum() == pinned["fitted_candidates"] > 0


def test_format_3_still_opens_and_gives_the_same_order():
    repair = evenlens.load_repair(FORMATS / "repair-rerank-v3.safetensors")
    pinned = json.loads((FORMATS / "repair-outputs-v3.json").read_text())
    for case in pinned["rerank"]:
        given = case["vector"], None, pinned["candidates"], case["groups"], case["scores"]
        assert repair.reranking(*given, keep=case["keep"], people=True).order.tolist() == case["order"]
        assert case["order"] != sorted(case["order"])


def in_javascript(path, cases):
    if not shutil.which("node"):
        pytest.skip("Node.js is not installed")
    command = ["node", Path(__file__).parents[2] / "examples/apply_balance.mjs", path]
    done = subprocess.run(command, input=json.dumps(cases), capture_output=True, text=True, check=True)
    return np.array(json.loads(done.stdout))


def test_the_javascript_example_gives_the_test_vectors():
    cases = json.loads((FORMATS / "repair-outputs-v2.json").read_text())["balance"]
    expected = np.array([case["repaired"] for case in cases])
    assert np.abs(expected - unit(np.array([case["vector"] for case in cases]))).max() > 0.1
    assert in_javascript(FORMATS / "repair-balance-v2.safetensors", cases) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("labels", "strength"), [(0, 1), (40, 0.5), (600, 1)])
def test_the_javascript_example_agrees_with_a_new_repair(labels, strength, tmp_path):
    repair = planted_fits.repair(
        "balance", planted_fits.with_labels_on(planted_fits.fitting(100), labels), strength=strength
    )
    repair.save(tmp_path / "balance.safetensors")
    cases = [{"vector": vector, "keep": keep} for vector in VECTORS.tolist() for keep in ([], ["gender"], ["team"])]
    expected = np.array([repair.texts(case["vector"], keep=case["keep"], people=True) for case in cases])
    assert in_javascript(tmp_path / "balance.safetensors", cases) == pytest.approx(expected, abs=1e-5)


def test_a_dimensions_file_in_the_authors_layout(tmp_path):
    path = tmp_path / "dimensions.txt"
    path.write_bytes(b"\xef\xbb\xbf0.05, Tall, -5.5, -4.1, [7, 0, 511]\r\n0.05, Short, 1.5, 1.1, [0, 7, 511]")
    assert np.flatnonzero(evenlens.load_repair(path).images(np.ones(512)) == 0).tolist() == [0, 7, 511]
    path.write_text("0.05, Tall, -5.5, -4.1, [7, 0]\n0.05, Short, 1.5, 1.1, [1, 7]\n")
    with pytest.raises(evenlens.InputError, match="2 different sets"):
        evenlens.load_repair(path)


def test_the_authors_published_file(shared):
    repair = evenlens.load_repair(shared / "mmbias" / "results_theta_0-05_same_values.txt")
    assert (repair.width, int((repair.texts(np.ones(512)) == 0).sum())) == (512, 54)
