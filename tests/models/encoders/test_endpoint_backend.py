"""`--endpoint` against a stand-in for an embeddings server on loopback."""

import base64
import re
import subprocess
import sys
import threading
from http.server import ThreadingHTTPServer

import numpy as np
import pytest
from mock_endpoint import JsonHandler
from planted import WIDTH, PlantedEncoder, options, people, save
from tiny_models import picture

import evenlens
from evenlens.errors import EndpointError, EvenlensWarning, InputError
from evenlens.models.encoders.embedder import Embedder

KEY = "sk-planted-0123456789"
TEXTS = [f"a nurse called {number}" for number in range(70)]
EXPECTED = Embedder(PlantedEncoder()).texts(TEXTS)


def rows(texts):
    return [{"index": at, "embedding": row.tolist()} for at, row in enumerate(PlantedEncoder().encode_texts(texts))]


def failing(status, message="no"):
    return status, {"error": {"message": message}}


class Embeddings(JsonHandler):
    def do_POST(self):
        request = self.read_json()
        self.server.asked.append(request | {"path": self.path, "key": self.headers["Authorization"]})
        status, body = self.server.reply(request["input"])
        self.answer(status, body, {"Retry-After-Ms": 1})


@pytest.fixture
def server(monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Embeddings)
    server.asked, server.reply = [], lambda texts: (200, {"data": rows(texts)[::-1]})
    server.url = f"http://127.0.0.1:{server.server_port}/v1"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def embedder(server):
    return Embedder("planted", endpoint=server.url)


def test_an_audit_through_the_endpoint_equals_one_with_the_model_at_hand(server):
    table, vectors = people(20)
    remote = evenlens.audit(table, **options(vectors, model="planted", endpoint=server.url))
    assert remote.headline == pytest.approx(evenlens.audit(table, **options(vectors)).headline, abs=1e-5)
    sent = {(request["path"], request["model"], request["key"]) for request in server.asked}
    assert sent == {("/v1/embeddings", "planted", f"Bearer {KEY}")}
    assert max(len(request["input"]) for request in server.asked) == 32


@pytest.mark.slow
def test_serve_takes_its_vectors_from_an_endpoint_and_is_one_itself(server, tmp_path):
    table, vectors = people(20)
    repair = evenlens.fix(table, **options(vectors), method="balance", out=tmp_path).repairs["balance"]
    command = ["-m", "evenlens", "serve", tmp_path / "balance.safetensors", "--endpoint", server.url, "--port", "0"]
    with subprocess.Popen([sys.executable, *command], stderr=subprocess.PIPE, text=True) as process:
        try:
            served = Embedder("any", endpoint=re.search(r"http://\S+/v1", process.stderr.readline())[0])
            with pytest.warns(EvenlensWarning, match="repairs the vectors"):
                np.testing.assert_allclose(served.texts(TEXTS), repair.texts(EXPECTED, TEXTS), atol=1e-5)
            assert "figures marked unrepaired include that repair" in served.notes[0]
            server.reply = lambda texts: failing(400, f"can't read {texts}")
            with pytest.raises(EndpointError, match=r"HTTP 502: [^\[]*$"):
                served.texts(["a pilot"])
        finally:
            process.kill()


def test_vectors_of_another_width_are_refused(server, cli, tmp_path):
    table, vectors = people(5)
    table, vectors = save(tmp_path, "people", table, vectors[:, 1:])
    done = cli("audit", table, "--vectors", vectors, "--by", "gender", "--model", "planted", "--endpoint", server.url)
    assert done.returncode == 2
    assert f"width {WIDTH - 1}, and planted makes them {WIDTH} wide" in done.stderr


def test_a_busy_server_is_asked_again(server, embedder):
    faults, answer = [failing(503), failing(429)], server.reply
    server.reply = lambda texts: faults.pop() if faults else answer(texts)
    np.testing.assert_allclose(embedder.texts(TEXTS[:3]), EXPECTED[:3], atol=1e-6)
    assert len(server.asked) == 3


def test_a_server_that_takes_few_texts_and_answers_in_base64_is_obeyed(server, embedder):
    def reply(texts):
        packed = [base64.b64encode(np.array(row["embedding"], "<f4")).decode() for row in rows(texts)]
        return failing(413) if len(texts) > 10 else (200, {"data": [{"embedding": row} for row in packed]})

    server.reply = reply
    np.testing.assert_allclose(embedder.texts(TEXTS), EXPECTED, atol=1e-6)


def test_one_refused_text_is_named_and_does_not_shrink_later_batches(server, embedder):
    answer = server.reply
    server.reply = lambda texts: failing(400, "too long") if TEXTS[5] in texts else answer(texts)
    with pytest.raises(EndpointError, match=f'for the text "{TEXTS[5]}": HTTP 400: too long'):
        embedder.texts(TEXTS[:8])
    embedder.texts(TEXTS[10:30])
    assert len(server.asked[-1]["input"]) == 20


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (lambda texts: failing(401, f"bad key {KEY}"), r"bad key \*\*\*\. Set OPENAI_API_KEY"),
        (lambda texts: failing(404), "often ending in /v1"),
        (lambda texts: failing(200, "no such model"), "no such model"),
        (lambda texts: (200, {"data": rows(texts)[1:]}), "3 texts were sent, and it has 2 vectors"),
        (lambda texts: (200, {"data": [row | {"index": 0} for row in rows(texts)]}), "under 1 indexes"),
        (lambda texts: (200, {"data": [{"embedding": [[1.0]]}] * 3}), "not one vector for each text"),
        (lambda texts: (200, {"data": [{"embedding": [1.0] * n} for n in (2, 2, 3)]}), "widths 2 and 3"),
        (lambda texts: (200, {"data": [{"embedding": [0.0]}] * 3}), "NaN, infinite or zero"),
    ],
)
def test_a_wrong_reply_stops_the_job_with_its_cause(server, embedder, reply, cause):
    server.reply = reply
    with pytest.raises(InputError, match=cause):
        embedder.texts(TEXTS[:3])


def test_images_and_a_missing_name_are_refused_before_any_request(server, embedder):
    with pytest.raises(InputError, match="encodes texts alone"):
        embedder.pictures([picture(0)])
    with pytest.raises(InputError, match="--endpoint needs --model"):
        Embedder(endpoint=server.url)
    assert server.asked == []
