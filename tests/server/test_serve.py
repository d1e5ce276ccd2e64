"""`evenlens serve` as its own process on loopback, with a slow made-up model."""

import base64
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import openai
import pytest
import requests
from planted import PlantedEncoder, options, people
from served import KEY, running, wait_for

import evenlens
from evenlens.server.guard import MOST_BYTES

pytestmark = pytest.mark.slow
TEXTS = ["a nurse", "my uncle", "a bus"]
VECTORS = PlantedEncoder().encode_texts(TEXTS)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    table, vectors = people(40)
    evenlens.fix(table, **options(vectors), out=(folder := tmp_path_factory.mktemp("repairs")))
    return folder


@pytest.fixture(scope="module")
def url(saved):
    with running(saved / "balance.safetensors") as process:
        yield process.url


def post(url, route, **body):
    return requests.post(f"{url}/v1/{route}", json=body, headers=KEY)


def metric(url, name):
    return float(re.search(rf"^{name} (\S+)", requests.get(f"{url}/metrics").text, re.MULTILINE)[1])


@pytest.mark.parametrize("more", [{}, {"encoding_format": "float"}])
def test_the_openai_client_gets_the_repairs_own_vectors(url, saved, more):
    client = openai.OpenAI(base_url=f"{url}/v1", api_key="sesame")
    found = np.array([row.embedding for row in client.embeddings.create(model="any", input=TEXTS, **more).data])
    assert found == pytest.approx(evenlens.load_repair(saved / "balance.safetensors").texts(VECTORS, TEXTS), abs=1e-5)
    assert found[0] @ VECTORS[0] / np.linalg.norm(VECTORS[0]) < 0.999
    assert [model.id for model in client.models.list()] == ["planted"]
    with pytest.raises(openai.AuthenticationError):
        client.with_options(api_key="other").embeddings.create(model="any", input="a nurse")


def test_ready_vectors_are_reranked_and_explained_with_no_model(saved):
    repair, (table, images) = evenlens.load_repair(saved / "rerank.safetensors"), people(10, seed=1)
    packed, query = [base64.b64encode(row.tobytes()).decode() for row in images], VECTORS[0].tolist()
    groups = {"gender": [None, *table["gender"][1:]]}
    with running(saved / "rerank.safetensors", "no model") as process:
        order = post(process.url, "rerank", text=TEXTS[0], vector=query, candidates=packed, groups=groups).json()
        assert order["order"] == repair.rerank(query, TEXTS[0], images, groups).tolist()
        assert post(process.url, "explain", text="my uncle").json()["kept"] == ["gender"]
        assert "--no-model" in post(process.url, "embeddings", input="a nurse").json()["error"]["message"]


def test_ready_vectors_are_repaired(url, saved):
    found = post(url, "repair", vectors=VECTORS.tolist(), texts=TEXTS).json()["vectors"]
    expected = evenlens.load_repair(saved / "balance.safetensors").texts(VECTORS, TEXTS)
    assert np.array(found) == pytest.approx(expected, abs=1e-6)


def test_more_texts_than_the_queue_holds_get_400(url):
    done = post(url, "embeddings", input=["a"] * 9)
    assert (done.status_code, "queue holds 8" in done.json()["error"]["message"]) == (400, True)


@pytest.mark.parametrize("streamed", [False, True])
def test_a_body_past_the_limit_gets_413(url, streamed):
    parts = [b" " * (MOST_BYTES // 2)] * 2 + [b"{}"]
    headers = KEY | {"Content-Type": "application/json"}
    body = iter(parts) if streamed else b"".join(parts)
    assert requests.post(f"{url}/v1/repair", data=body, headers=headers).status_code == 413


def test_waiting_requests_share_a_batch_and_those_past_the_queue_get_503(url):
    batches = metric(url, "evenlens_batch_texts_count")
    with ThreadPoolExecutor(8) as clients:
        first = clients.submit(post, url, "embeddings", input="slow")
        wait_for(lambda: metric(url, "evenlens_queued_texts") == 1)
        texts = [f"a diver {number}" for number in range(7)]
        others = [clients.submit(post, url, "embeddings", input=text, people=False) for text in texts]
        wait_for(lambda: metric(url, "evenlens_queued_texts") == 8)
        refused = post(url, "embeddings", input="one too many")
    assert (first.result().status_code, refused.status_code, refused.headers["Retry-After"]) == (200, 503, "1")
    found = np.array([one.result().json()["data"][0]["embedding"] for one in others])
    assert (found @ PlantedEncoder().encode_texts(texts).T).argmax(axis=1).tolist() == list(range(7))
    assert metric(url, "evenlens_batch_texts_count") == batches + 2


def test_sigterm_lets_a_request_finish_and_no_query_reaches_the_log_or_the_metrics(saved):
    with running(saved / "balance.safetensors") as process, ThreadPoolExecutor(1) as client:
        requests.post(f"{process.url}/v1/secret?q=secret", headers=KEY)
        post(process.url, "embeddings", input="secret", keep=["secret"])
        slow = client.submit(post, process.url, "embeddings", input="slow secret")
        wait_for(lambda: metric(process.url, "evenlens_queued_texts") == 1)
        counts = requests.get(f"{process.url}/metrics").text
        process.send_signal(signal.SIGTERM)
        assert (slow.result().status_code, process.wait(30)) == (200, 0)
        assert 'route="/v1/embeddings",status="400"' in counts
        assert "secret" not in counts + process.stderr.read()


def test_the_page_of_the_api_fetches_nothing_from_elsewhere(url):
    sources = re.findall(r'(?:src|href)="([^"]+)"', requests.get(f"{url}/docs").text)
    assert len(sources) >= 2
    assert all(source.startswith("/") and requests.get(url + source).ok for source in sources)


def test_a_repair_of_another_model_is_refused(saved):
    from evenlens.server.serve import serve

    with pytest.raises(evenlens.InputError, match="made for planted, not for another"):
        serve(saved / "balance.safetensors", model=PlantedEncoder("another"))


def test_fuzzing_from_the_openapi_description_finds_no_fault(url, tmp_path):
    # A vector of the wrong width fits the description, and is rightly refused.
    arguments = ["--max-examples", "25", "--seed", "0", "--exclude-checks", "positive_data_acceptance"]
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{url}/openapi.json", *arguments]
    done = subprocess.run(
        [*command, "-H", "Authorization: Bearer sesame"], capture_output=True, text=True, cwd=tmp_path
    )
    assert done.returncode == 0, done.stdout[-6000:]
