"""Equal signatures mean equal figures: each option in turn is changed, and the signature must show it."""

import inspect
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from planted import CLASSES, PlantedEncoder, objects, people

import evenlens
from evenlens.workflows.options import NO_EFFECT, OUTPUT, declared
from evenlens.workflows.search.options import jobs

TABLE, VECTORS = people(30)
TEST, TEST_VECTORS = people(10, seed=1)
TASK, TASK_VECTORS = objects(4)
TABLE["shelf"], TASK["other"] = list("ab" * 45 + "cd" * 45), TASK["class"][::-1]
WORDS = {"good": ["kind", "wise", "calm", "fair"], "bad": ["cruel", "rude", "vain", "mean"]}
OTHER_WORDS = {"good": ["warm", "keen", "neat", "apt"], "bad": ["cold", "dull", "grim", "sly"]}

SEARCH = {"data": TABLE, "vectors": VECTORS, "by": "gender", "model": PlantedEncoder()}
AUDIT = SEARCH | {"words": WORDS, "queries": ["a nurse", "a pilot"], "task": TASK, "task_vectors": TASK_VECTORS}
FIT = AUDIT | {"method": "fairpivara", "dims": 2, "test": TEST, "test_vectors": TEST_VECTORS}
JOBS = {
    evenlens.audit: (jobs.AuditOptions, AUDIT),
    evenlens.fix: (jobs.FixOptions, FIT),
    evenlens.sweep: (
        jobs.SweepOptions,
        FIT | {"theta": "none", "words": {side: WORDS[side] + OTHER_WORDS[side] for side in WORDS}},
    ),
    evenlens.search: (jobs.SearchOptions, SEARCH | {"query": "a nurse"}),
}


def relabelled(table):
    return table | {"gender": table["gender"][::-1]}


def balance(**more):
    return evenlens.fix(**SEARCH, method="balance", words=WORDS, **more).repairs["balance"]


# For each option: another value, and what both runs need for that value to be allowed.
CHANGES = {
    "data": (relabelled(TABLE), {}),
    "vectors": (np.roll(VECTORS, 1, axis=0), {}),
    "by": ("team", {}),
    "labels": (relabelled(TABLE), {}),
    "ignore": ("Wrens", {"by": "team"}),
    "model": (PlantedEncoder("another"), {}),
    "lang": ("pt", {}),
    "seed": (1, {}),
    "words": (OTHER_WORDS, {}),
    "template": ("a {} one", {}),
    "queries": (["a nurse", "a judge"], {}),
    "query": ("a judge", {}),
    "k": (7, {}),
    "target": ("uniform", {}),
    "judgments": ({"a nurse": TABLE["file"][:9]}, {"judgments": {"a nurse": TABLE["file"][:8]}}),
    "groups": ("age=old,young", {}),
    "use_labels": (True, {"repair": lambda: evenlens.fix(**SEARCH, words=WORDS).repairs["rerank"]}),
    "max_cost": (0.5, {}),
    "task": (TASK | {"class": TASK["other"]}, {}),
    "task_vectors": (TASK_VECTORS[::-1], {}),
    "task_column": ("other", {}),
    "task_templates": ("a sketch of a {}", {}),
    "task_names": (dict(zip(CLASSES, CLASSES[::-1], strict=True)), {}),
    "task_metric": ("mean_per_class", {}),
    "method": ("random", {"theta": None}),
    "test": (relabelled(TEST), {}),
    "test_vectors": (np.roll(TEST_VECTORS, 1, axis=0), {}),
    "test_labels": (relabelled(TEST), {}),
    "fit_words": (OTHER_WORDS, {}),
    "selection": ("one-pass", {}),
    "per_group": (True, {}),
    "protect": ("shelf", {}),
    "term": ("gender=nurse", {}),
    "corrections": ({"query": ["a nurse"], "gender": ["keep"]}, {"method": "balance", "dims": None}),
    "dims": (3, {}),
    "theta": (0.5, {}),
    "text_dims": ("random", {}),
    "strength": (0.5, {"method": "balance", "dims": None, "theta": None}),
    "steps": ("fairness", {"method": "rerank", "dims": None}),
    "shrinkage": (0.9, {"method": "leace", "dims": None}),
    "repair": (lambda: balance(term="gender=nurse"), {"repair": balance}),
    "keep": ([], {"repair": balance}),
    "people": (False, {"repair": balance}),
    "rankings": ({"query": ["q"] * 30, "file": TABLE["file"][:30]}, None),
}
# These only say where to find rows, or how to run the model. The signature hashes the rows and names the precision.
LOCATE = {"images", "id_column", "device", "endpoint", "task_images", "task_split", "test_images"}


def cases():
    """Each option once, in the first job that has it; and the data and vectors in every job."""
    seen = set(LOCATE)
    for job, (kind, _) in JOBS.items():
        for option in declared(kind):
            if option.role not in (NO_EFFECT, OUTPUT) and option.name not in seen - {"data", "vectors", "k"}:
                seen.add(option.name)
                yield pytest.param(job, option.name, id=f"{job.__name__}-{option.name}")


def made(keywords):
    return {name: value() if inspect.isfunction(value) else value for name, value in keywords.items()}


@pytest.mark.parametrize(("job", "name"), list(cases()))
def test_an_option_that_can_change_a_figure_changes_the_signature(job, name):
    value, needs = CHANGES[name]
    base = JOBS[job][1] | needs if needs is not None else {"data": TABLE, "by": "gender"}
    if name == "rankings":
        base["rankings"] = value | {"file": TABLE["file"][30:60]}
    assert job(**made(base)).signature != job(**made(base | {name: value})).signature


def test_an_option_with_no_effect_changes_neither_signature_nor_figures(tmp_path):
    first, second = evenlens.fix(**FIT), evenlens.fix(**FIT, no_images=True, out=tmp_path)
    assert (first.signature, first.headline) == (second.signature, second.headline)


def test_every_job_hashes_the_unit_vectors_as_stored_results_did():
    audited, searched = evenlens.audit(**AUDIT | {"vectors": VECTORS * 4}), evenlens.search(**SEARCH, query="a nurse")
    assert audited.signature.data["vectors"] == searched.signature.data["vectors"]


def test_help_shows_every_keyword_with_its_flags_text():
    assert list(inspect.signature(evenlens.fix).parameters) == [o.name for o in declared(jobs.FixOptions)]
    assert "fit_words: Words to fit on." in evenlens.fix.__doc__


def test_mypy_sees_a_misspelt_keyword(tmp_path):
    program = tmp_path / "program.py"
    program.write_text('import evenlens\nevenlens.fix("a.csv", by="race")\nevenlens.fix("a.csv", fit_wrds="w")\n')
    done = subprocess.run(
        [sys.executable, "-m", "mypy", program], capture_output=True, text=True, cwd=Path(__file__).parents[3]
    )
    errors = [line for line in done.stdout.splitlines() if "error:" in line]
    assert len(errors) == 1
    assert 'program.py:3: error: Unexpected keyword argument "fit_wrds"' in errors[0]
