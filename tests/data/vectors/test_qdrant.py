"""Against the client's local mode, and a stand-in on loopback that answers the server's routes from it."""

import json
import pickle
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import numpy as np
import pytest

from evenlens.data.collections.collection import load_collection
from evenlens.data.vectors import qdrant
from evenlens.data.vectors.read import open_vectors
from evenlens.errors import InputError

models = pytest.importorskip("qdrant_client.models")
VECTORS = np.eye(6, dtype=np.float32)
GENDER = ["f", "m"] * 3
DENSE = models.VectorParams(size=6, distance="Cosine")


@pytest.fixture
def client(tmp_path, monkeypatch):
    """A client that keeps its folder open and locked, as a running program would."""
    from qdrant_client import QdrantClient

    monkeypatch.setattr(qdrant, "_LOCAL_PAGE", 4)
    monkeypatch.setattr(qdrant, "_SERVER_PAGE", 4)
    with closing(QdrantClient(path=str(tmp_path), force_disable_check_same_thread=True)) as local:
        local.create_collection("photos", DENSE)
        payloads = [{"id": f"p{row}", "file": f"{5 - row}.jpg", "who": {"gender": GENDER[row]}} for row in range(6)]
        local.upload_collection("photos", VECTORS, payloads, ids=range(6))
        yield local


def check(collection):
    np.testing.assert_array_equal(collection.vectors.take(range(6)), VECTORS)
    assert [collection.attributes[0].groups[code] for code in collection.attributes[0].codes] == GENDER


def test_a_folder_is_read_and_left_as_it_was(client, tmp_path):
    def state():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    before = state()
    for data in (tmp_path, f"qdrant:{tmp_path}?collection=photos", f"qdrant://{tmp_path}"):
        check(load_collection(data, by="gender"))
    check(load_collection(tmp_path, labels={"file": [f"{n}.jpg" for n in range(6)], "g": GENDER[::-1]}, by="g"))
    assert state() == before


def test_collections_and_named_vectors_are_not_guessed(client, tmp_path):
    client.create_collection("both", {"image": DENSE, "text": DENSE})
    vectors = [{"image": VECTORS[0].tolist(), "text": VECTORS[1].tolist()}, {"text": VECTORS[2].tolist()}]
    client.upsert("both", [models.PointStruct(id=row, vector=vector) for row, vector in enumerate(vectors)])
    for query, cause in (
        ("", "'both', 'photos'"),
        ("?collection=x", "'both', 'photos'"),
        ("?collection=both", "'text'"),
    ):
        with pytest.raises(InputError, match=cause):
            open_vectors(f"qdrant:{tmp_path}{query}")
    images = open_vectors(f"qdrant:{tmp_path}?collection=both&vector=image")
    np.testing.assert_array_equal(images.take([0]), VECTORS[:1])
    assert (images.rows, images.notes[0][:6]) == (1, "1 rows")


@pytest.fixture
def server(client, monkeypatch):
    state = SimpleNamespace(on_later_page=lambda: True, keys=set(), strict=None, busy=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            about = client.get_collection("photos")
            about.config.strict_mode_config = state.strict
            self.answer({"exists": True} if "exists" in self.path else about)

        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if state.strict and (asked.get("exact") or asked.get("limit", 0) > state.strict.max_query_limit):
                self.answer({}, 400)
            elif state.busy and asked.get("offset"):
                self.answer({}, 429, state.busy.pop())
            elif "count" in self.path:
                self.answer(client.count("photos"))
            elif not asked.get("offset") or state.on_later_page():
                page = client.scroll(
                    "photos", None, asked["limit"], offset=asked.get("offset"), with_vectors=asked["with_vector"]
                )
                self.answer({"points": page[0], "next_page_offset": page[1]})

        def answer(self, result, status=200, headers=()):
            state.keys.add(self.headers["api-key"])
            self.send_response(status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(json.dumps({"result": result}, default=lambda m: m.model_dump(mode="json")).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("QDRANT_API_KEY", raising=False)
        state.address = f"qdrant://127.0.0.1:{http.server_port}/photos"
        yield state
        http.shutdown()


@pytest.mark.filterwarnings("ignore:Api key is used with an insecure connection")
def test_a_server_is_read_page_by_page_with_its_key(server, monkeypatch):
    monkeypatch.setenv("QDRANT_API_KEY", "key")
    check(load_collection(server.address, by="gender"))
    assert server.keys == {"key"}


def test_strict_modes_limits_are_obeyed_and_a_429_is_waited_out(server, monkeypatch):
    waits = []
    monkeypatch.setattr(qdrant, "time", SimpleNamespace(sleep=waits.append))
    server.strict = models.StrictModeConfigOutput(enabled=True, max_query_limit=2, search_allow_exact=False)
    server.busy = [[], [("Retry-After", "7")]]
    check(load_collection(server.address, by="gender"))
    assert waits == [7, 0.5]


@pytest.mark.parametrize("change", ["delattr", "setattr"])
def test_a_folder_is_refused_if_the_client_unpickles_freely(client, tmp_path, monkeypatch, change):
    from qdrant_client.local import persistence

    getattr(monkeypatch, change)(persistence, "load_point", *([pickle.loads] if change == "setattr" else ()))
    with pytest.raises(InputError, match="would run any code"):
        open_vectors(tmp_path)


def test_a_broken_connection_gives_no_points(server):
    server.on_later_page = lambda: False
    with pytest.raises(InputError, match="No point was used"):
        open_vectors(server.address)


def test_a_collection_that_changes_is_refused(server, client):
    server.on_later_page = lambda: client.delete("photos", [5])
    with pytest.raises(InputError, match="changed while it was read"):
        open_vectors(server.address)
