"""A repair's routes, their page in /docs and their counts, in this process."""

import json
import re
import shutil
import subprocess
import threading
from pathlib import Path

import numpy as np
import pytest
from fastapi.testclient import TestClient
from jsonschema import Draft202012Validator
from planted import WIDTH, PlantedEncoder, options, people
from prometheus_client.parser import text_string_to_metric_families

import evenlens
from evenlens.metrics.vectors import unit
from evenlens.server.app import application
from evenlens.workflows.search.options.jobs import ServeOptions
from evenlens.workflows.search.service import Service

RULES = Path(__file__).parents[2] / "examples" / "prometheus_alerts.yml"
TABLE, IMAGES = people(200, seed=1)
ROUTES = {
    "embeddings": {"input": "a nurse"},
    "repair": {"vectors": [[1] * WIDTH], "texts": ["a nurse"]},
    "rerank": {"text": "a nurse", "candidates": [[1] * WIDTH]},
    "explain": {"text": "a nurse"},
}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    table, vectors = people(40)
    folder = tmp_path_factory.mktemp("repairs")
    evenlens.fix(table, **options(vectors), method=["balance", "rerank", "leace"], out=folder)
    return folder


@pytest.fixture
def serving(saved):
    def client(method="rerank", **more):
        chosen = ServeOptions(saved / f"{method}.safetensors", model=PlantedEncoder(), **more)
        (loaded := threading.Event()).set()
        return TestClient(application(Service.open(chosen), loaded, None, 256), base_url="http://localhost")

    return client


def engine(text, count=200):
    """The best rows by cosine, and their cosines."""
    cosines = unit(IMAGES) @ unit(PlantedEncoder().encode_texts([text]))[0]
    return (best := np.argsort(-cosines)[:count]), cosines[best]


def rerank(client, text, rows, **more):
    done = client.post("/v1/rerank", json={"text": text, "candidates": IMAGES[rows].tolist(), **more})
    assert done.status_code == 200, done.text
    return done.json()


def counts(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {(one.name, *sorted(one.labels.values())): one.value for family in families for one in family.samples}


def test_a_query_that_is_left_alone_comes_back_as_sent(serving):
    client, shuffled = serving(), np.random.default_rng(0).permutation(engine("a bus")[0])
    scores = np.random.default_rng(1).normal(size=200).tolist()
    for more in ({}, {"scores": scores}):
        assert rerank(client, "a bus", shuffled, **more) == {"order": list(range(200)), "warnings": []}


def test_the_engines_boost_survives_on_any_scale(serving):
    client, (rows, cosines) = serving(), engine("a nurse")
    boosted = cosines + 0.1 * (rows % 5 == 0)
    order = np.argsort(-boosted)
    rows, scores = rows[order], boosted[order]
    pages = [
        rerank(client, "a nurse", rows, k=20, **more)["order"]
        for more in ({}, {"scores": scores.tolist()}, {"scores": (scores * 1000 - 7).tolist()})
    ]
    assert pages[1] == pages[2] != list(range(20))
    assert all(np.mean(rows[page] % 5 == 0) > 0.4 > np.mean(engine("a nurse", 20)[0] % 5 == 0) for page in pages)


@pytest.mark.parametrize("method", ["rerank", "balance"])
@pytest.mark.parametrize("scored", [False, True])
def test_three_pages_repeat_and_skip_nothing(serving, method, scored):
    client = serving(method)
    for text in ("a nurse", "a pilot", "a baker"):
        rows, cosines = engine(text)
        more = {"scores": cosines.tolist()} if scored else {}
        pages = [rerank(client, text, rows, k=k, **more)["order"][k - 20 :] for k in (20, 40, 60)]
        whole = rerank(client, text, rows, **more)["order"]
        assert [index for page in pages for index in page] == whole[:60] != list(range(60))
        assert sorted(whole) == list(range(200))


def test_searches_are_counted_by_what_was_done_and_too_few_candidates_get_a_warning(serving, capsys):
    client = serving()
    page = rerank(client, "a nurse", engine("a nurse")[0], k=20)
    assert page["warnings"] == []
    for text in ("a bus", "a criminal"):
        assert rerank(client, text, engine(text, 40)[0])["warnings"] == []
    rerank(client, "a woman", engine("a woman")[0], keep=["gender", "team"])
    found = counts(client)
    assert [found["evenlens_searches_total", one] for one in ("balanced", "kept", "left_alone")] == [1, 1, 2]
    assert found[("evenlens_results_moved_total",)] == sum(index >= 20 for index in page["order"]) > 0
    gaps = [found["evenlens_first_page_estimated_gap_sum", order, "team"] for order in ("shown", "engine")]
    assert gaps[0] < gaps[1]
    assert found[("evenlens_too_few_candidates_total",)] == 0

    assert "ef_search" in rerank(client, "a nurse", engine("a nurse", 40)[0])["warnings"][0]
    assert counts(client)[("evenlens_too_few_candidates_total",)] == 1


def test_no_gap_is_counted_for_one_picture_however_often_it_is_sent(serving):
    client = serving()
    rerank(client, "a nurse", [0])
    rerank(client, "a nurse", [0] * 200)
    assert counts(client)["evenlens_searches_total", "balanced"] == 2
    assert not [key for key in counts(client) if "gap" in key[0]]


@pytest.mark.parametrize("method", ["rerank", "balance", "leace"])
@pytest.mark.parametrize("no_model", [False, True])
def test_each_example_works_as_it_stands_and_its_answer_fits_its_schema(serving, method, no_model):
    client = serving(method, no_model=no_model)
    api = client.get("/openapi.json").json()
    for part in ("**48**", "`gender` (`Female`, `Male`)", f"**{method}**"):
        assert part in api["info"]["description"]
    posts = {path: one["post"] for path, one in api["paths"].items() if "post" in one}
    assert {"/v1/repair", "/v1/rerank", "/v1/explain"} <= set(posts)
    for path, route in posts.items():
        done = client.post(path, json=route["requestBody"]["content"]["application/json"]["example"])
        assert done.status_code == 200, done.text
        schema = route["responses"]["200"]["content"]["application/json"]["schema"]
        Draft202012Validator(schema | {"components": api["components"], "unevaluatedProperties": False}).validate(
            done.json()
        )


@pytest.mark.parametrize(("method", "changed"), [("rerank", [False, False]), ("balance", [True, False])])
def test_an_unchanged_vector_is_not_called_repaired(serving, method, changed):
    client = serving(method)
    answer = client.post("/v1/embeddings", json={"input": ["a nurse", "a bus"]}).json()
    assert [row["changed"] for row in answer["data"]] == changed
    assert ("repaired" in client.get("/openapi.json").text.lower()) == any(changed)


@pytest.mark.parametrize("method", ["rerank", "balance", "leace"])
def test_an_unknown_keep_or_groups_is_refused_on_every_route(serving, method):
    client = serving(method)
    for route, body in ROUTES.items():
        assert client.post(f"/v1/{route}", json=body | {"keep": ["Gender"]}).status_code == 200
        for field, value in (("keep", ["gendr"]), ("groups", {"gendr": ["Male"]}), ("groups", {"gender": ["Mael"]})):
            done = client.post(f"/v1/{route}", json=body | {field: value})
            assert done.status_code == 400, (route, value)
            assert re.search("gendr|Mael|`groups` is not a field", done.json()["error"]["message"])


@pytest.mark.parametrize(
    ("route", "change", "cause"),
    [
        ("embeddings", {"input": " "}, "`input` must not be blank."),
        ("embeddings", {"input": [[1, 2]]}, "check_embedding_ctx_length=False and chunk_size=256."),
        ("embeddings", {"input": ["a"] * 1000}, "check_embedding_ctx_length=False and chunk_size=256."),
        ("embeddings", {"input": "x" * 2001}, "`input` may have at most 2000 characters."),
        ("embeddings", {"dimensions": 8}, "48 dimensions"),
        ("embeddings", {"kep": []}, "`kep` is not a field"),
        ("repair", {"vectors": [[1, 2]]}, "48 numbers"),
        ("repair", {"vectors": [[1e300] * WIDTH]}, "infinite"),
        ("repair", {"texts": None}, "needs each query's text"),
        ("repair", {"side": "both"}, "`side` must be 'text' or 'image'."),
        ("rerank", {"scores": [1, 2]}, "one score for each"),
        ("rerank", {"scores": ["high"]}, "`scores[0]` must be a valid number."),
        ("rerank", {"k": 0}, "`k` must be greater than or equal to 1."),
    ],
)
def test_a_bad_request_gets_400_and_a_sentence(serving, route, change, cause):
    done = serving("balance").post(f"/v1/{route}", json=ROUTES[route] | change)
    assert (done.status_code, cause in done.json()["error"]["message"]) == (400, True), done.text


def test_a_wrong_route_method_or_body_gets_a_sentence(serving):
    client = serving()
    answers = [client.post("/v1/nothing"), client.get("/v1/rerank"), client.post("/v1/rerank", content="{")]
    assert [done.status_code for done in answers] == [404, 405, 400]
    assert all(re.fullmatch(r"[A-Z].* .*\.", done.json()["error"]["message"]) for done in answers)


@pytest.mark.skipif(not shutil.which("promtool"), reason="needs promtool, from Debian's prometheus")
def test_each_alert_rule_fires_on_its_trouble_alone(serving, tmp_path):
    client, gap = serving(), "evenlens_first_page_estimated_gap"
    rerank(client, "a nurse", engine("a nurse")[0])
    healthy = {
        'evenlens_repair_info{method="rerank"}': "1x2200",
        'evenlens_searches_total{outcome="balanced"}': "0+100x2200",
        'evenlens_requests_total{status="200"}': "0+100x2200",
        'evenlens_requests_total{status="400"}': "0+1x2200",
        "evenlens_reranked_searches_total": "0+100x2200",
        "evenlens_too_few_candidates_total": "0+5x2200",
        f'{gap}_sum{{attribute="gender",order="engine"}}': "0+20x2200",
        f'{gap}_sum{{attribute="gender",order="shown"}}': "0+8x2200",
        f'{gap}_count{{attribute="gender",order="shown"}}': "0+100x2200",
    }
    assert {series.partition("{")[0] for series in healthy} <= {key[0] for key in counts(client)}
    troubles = {
        None: {},
        "EvenlensDown": {'evenlens_repair_info{method="rerank"}': "1x100"},
        "EvenlensBypassed": {'evenlens_searches_total{outcome="balanced"}': "0+100x2000 200000x200"},
        "EvenlensRefusing": {'evenlens_requests_total{status="400"}': "0+20x2200"},
        "EvenlensTooFewCandidates": {"evenlens_too_few_candidates_total": "0+90x2200"},
        "EvenlensPagesNoFairer": {f'{gap}_sum{{attribute="gender",order="shown"}}': "0+19x2200"},
    }
    assert set(re.findall(r"alert: (\w+)", RULES.read_text())) == set(troubles) - {None}
    query = {"expr": 'count by (alertname) (ALERTS{alertstate="firing"})', "eval_time": "180h"}
    cases = [
        {
            "interval": "5m",
            "input_series": [{"series": series, "values": values} for series, values in (healthy | change).items()],
            "promql_expr_test": [
                query | {"exp_samples": [{"labels": f'{{alertname="{alert}"}}', "value": 1}] if alert else []}
            ],
        }
        for alert, change in troubles.items()
    ]
    (tmp_path / "cases.yml").write_text(
        json.dumps({"rule_files": [str(RULES)], "evaluation_interval": "1h", "tests": cases})
    )
    for command in (["check", "rules", RULES], ["test", "rules", tmp_path / "cases.yml"]):
        done = subprocess.run(["promtool", *command], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
