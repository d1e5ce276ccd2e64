import threading

import pytest
from fastapi.testclient import TestClient

from evenlens.server.app import application
from evenlens.workflows.captions.house import house_style

ROUTE = "/v1/captions/check"


@pytest.fixture(scope="module")
def client():
    app = application(None, threading.Event(), "secret", 1, house_style({"keep": ["wise woman"]}))
    return TestClient(app, base_url="http://localhost", headers={"Authorization": "Bearer secret"})


def test_texts_are_checked_by_the_house_style_with_no_repair_or_model(client):
    texts = ["An elderly man waves.", "A wise woman sits.", "Un homme est dans la rue.", ""]
    answer = client.post(ROUTE, json={"texts": texts, "strip": ["gender", "age"]}).json()
    assert (answer["clean"], [one["clean"] for one in answer["results"]]) == (False, [False, True, False, True])
    assert [one["fixed"] for one in answer["results"]] == ["A person waves.", *texts[1:]]
    findings = [(one["kind"], one["column"], one["words"]) for one in answer["results"][0]["findings"]]
    assert findings == [("age", 4, "elderly"), ("gender", 12, "man")]


def test_a_page_has_only_its_alt_text_mended(client):
    page = '<p>She said so.</p>\n<img alt="A man waves">'
    (result,) = client.post(ROUTE, json={"texts": [page], "format": "html"}).json()["results"]
    assert (result["fixed"], result["findings"][0]["line"]) == (page.replace("man", "person"), 2)


@pytest.mark.parametrize(
    "body",
    [
        {"texts": ["a"] * 257},
        {"texts": ["a" * 10_001]},
        {"texts": ["a" * 600_000] * 2, "format": "html"},
        {"texts": ["<div>" * 20_000 + "<img alt=a>"], "format": "html"},
        {"texts": ["A man"], "strip": ["gendre"]},
        {"texts": ["A man"], "strip": [""]},
        {"text": "A man"},
    ],
)
def test_limits_and_mistakes_are_refused(client, body):
    assert client.post(ROUTE, json=body).status_code == 400


def test_the_key_is_asked_for(client):
    assert client.post(ROUTE, json={"texts": ["a"]}, headers={"Authorization": "Bearer other"}).status_code == 401
