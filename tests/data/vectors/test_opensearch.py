"""Dumps, a stand-in on loopback and, under `.ci/opensearch pytest tests/data/vectors`, a real server."""

import json
import os
import threading
import uuid
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import numpy as np
import pytest
import requests

from evenlens.data.collections.collection import load_collection
from evenlens.data.vectors import opensearch
from evenlens.data.vectors.read import open_vectors
from evenlens.data.vectors.snapshot import Snapshot
from evenlens.errors import InputError

SERVER = os.environ.get("EVENLENS_TEST_OPENSEARCH")
VECTORS = np.eye(6, 16)
GENDER = ["f", "m"] * 3
DOCUMENTS = [
    {"file": "new.jpg"},
    {"file": "zero.jpg", "model": {"clip": [0.0] * 16}},
    *(
        {"file": f"{row}.jpg", "who": {"gender": GENDER[row]}, "box": [0.5] * 4, "model": {"clip": vector}}
        for row, vector in enumerate(VECTORS.tolist())
    ),
]
HITS = [{"_index": "photos", "_id": f"x{row}", "_source": document} for row, document in enumerate(DOCUMENTS)]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def response(hits, total=8):
    return {"_scroll_id": "s", "hits": {"total": {"value": total}, "hits": hits}}


BULK = lines(part for hit in HITS for part in ({"index": {"_id": hit["_id"]}}, hit["_source"]))


def check(source):
    for by in ("gender", "_source.who.gender"):
        collection = load_collection(source, by=by)
        np.testing.assert_array_equal(collection.vectors.take(range(6)), VECTORS)
        assert collection.attributes[0].codes.tolist() == [0, 1] * 3
    assert (
        collection.rows_of(["x2", "x7"], []).tolist() == collection.rows_of(["0.jpg", "5.jpg"], []).tolist() == [0, 5]
    )
    assert (collection.notes[0][:6], collection.notes[1][-15:]) == ("1 rows", "left out: 'x1'.")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("dump.jsonl", lines(HITS)),
        ("dump.json", lines(HITS)),
        ("list.json", json.dumps(HITS, indent=1)),
        ("response.json", json.dumps(response(HITS))),
        ("pages.ndjson", lines([response(HITS[:3]), response(HITS[3:])])),
        ("bulk.ndjson", BULK),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_a_dump(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    check(tmp_path / name)


def test_one_page_is_not_the_index(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(response(HITS, 100)))
    with pytest.raises(InputError, match="8 of the 100 documents"):
        open_vectors(tmp_path / "a.json")


@pytest.mark.parametrize("wrap", [lambda fields: {"_source": fields}, lambda fields: {"vector": fields}])
def test_one_of_two_vector_fields_must_be_named(tmp_path, wrap):
    (tmp_path / "a.jsonl").write_text(lines([wrap({"image": [1.0] * 16, "text": [1.0] * 32})] * 2))
    with pytest.raises(InputError, match=r"image', '.*text'\. Name one by adding \?vector="):
        open_vectors(tmp_path / "a.jsonl")
    assert [open_vectors(f"{tmp_path}/a.jsonl?vector={name}").width for name in ("image", "text")] == [16, 32]


@pytest.fixture
def stand_in(monkeypatch):
    """Keeps vectors out of `_source`, as new releases of Elasticsearch do, and is too busy for every other request."""
    state = SimpleNamespace(requests=[], total=8)
    bare = [hit | {"_source": {k: v for k, v in hit["_source"].items() if k != "model"}} for hit in HITS]
    full = [
        hit | {"fields": {"model.clip": one["model"]["clip"]} if "model" in one else {}}
        for hit, one in zip(bare, DOCUMENTS, strict=True)
    ]

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
            state.requests.append((self.command, self.headers["Authorization"]))
            answer = response([] if "scroll_id" in asked else full if "fields" in asked else bare, state.total)
            if "_mapping" in self.path:
                answer = {"photos": {"mappings": {"properties": {"model.clip": {"type": "dense_vector"}}}}}
            self.send_response(429 if len(state.requests) % 2 else 200)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        do_GET = do_DELETE = do_POST

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        state.address = f"elasticsearch://127.0.0.1:{http.server_port}/photos"
        yield state
        http.shutdown()


def test_a_busy_server_is_waited_for_and_its_scroll_is_closed(stand_in, monkeypatch):
    monkeypatch.setenv("ELASTIC_API_KEY", "key")
    check(stand_in.address)
    assert stand_in.requests[-1] == ("DELETE", "ApiKey key")


def test_a_scroll_that_ends_early_gives_no_documents(stand_in):
    stand_in.total = 9
    with pytest.raises(InputError, match="has 9 documents and gave 8"):
        open_vectors(stand_in.address)


@pytest.mark.skipif(not SERVER, reason="needs OpenSearch: run it under .ci/opensearch")
def test_a_real_index_is_read_page_by_page_as_it_was(monkeypatch):
    index, add = f"{SERVER}/{uuid.uuid4()}", Snapshot.add
    requests.post(
        f"{index}/_bulk?refresh", BULK, headers={"Content-Type": "application/x-ndjson"}, timeout=60
    ).raise_for_status()
    monkeypatch.setattr(opensearch, "_PAGE", 3)
    check(index)
    check(f"{index.replace('http', 'opensearch', 1)}?vector=model.clip")

    def add_and_delete(snapshot, *batch):
        requests.delete(f"{index}/_doc/x7?refresh", timeout=60)
        add(snapshot, *batch)

    monkeypatch.setattr(Snapshot, "add", add_and_delete)
    assert [open_vectors(index).rows for _ in range(2)] == [6, 5]
    requests.delete(index, timeout=60)
    with pytest.raises(InputError, match="404, 'no such index"):
        open_vectors(index)
