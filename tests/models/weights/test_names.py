"""Finding a model by name, against a stand-in for the hub on loopback."""

import hashlib
import json
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from subprocess import PIPE

import numpy as np
import pytest
from safetensors.numpy import save

from evenlens.data.vectors.stamps import ModelStamp
from evenlens.errors import InputError
from evenlens.models.weights.names import default_model, find_model, same_model

COMMIT = "a1" * 20
CLIP = {
    "config.json": b'{"model_type": "clip"}',
    "preprocessor_config.json": b"{}",
    "tokenizer.json": b"{ }",
    "model.safetensors": save({"weight": np.arange(4.0)}),
    "pytorch_model.bin": b"the same weights again",
    "modeling_own.py": b"print('code')",
    "onnx/config.json": b"{  }",
}
MODULE = {"idx": 0, "name": "0", "path": "0_CLIPModel", "type": "sentence_transformers.models.CLIPModel"}
REPOSITORIES = {
    "lab/clip": CLIP,
    "lab/old": {name: content for name, content in CLIP.items() if name != "model.safetensors"},
    "lab/sentence": {f"0_CLIPModel/{name}": content for name, content in CLIP.items()}
    | {"modules.json": json.dumps([MODULE]).encode()},
    "lab/bare": {"model.safetensors": CLIP["model.safetensors"]},
    "lab/bert": CLIP | {"config.json": b'{"model_type": "bert"}'},
}
FIND = """
import sys
from evenlens.errors import InputError
from evenlens.models.weights.names import find_model

for name in sys.argv[1:]:
    try:
        found = find_model(name)
        print(found.revision, *sorted(path.name for path in found.folder.iterdir()))
    except InputError as error:
        print(error)
"""


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.server.answering.wait(30)
        owner, name, *rest = f"{self.path.partition('?')[0]}/".removeprefix("/api/models")[1:].split("/")
        files, headers, status = REPOSITORIES.get(f"{owner}/{name}"), {"X-Repo-Commit": COMMIT}, 200
        if files is None:
            status, body, headers = 404, b"", {"X-Error-Code": "RepoNotFound"}
        elif rest[0] == "tree":  # a mirror may serve a model's files and not this listing
            status, body = 404, b""
        elif rest[0] != "resolve":  # and may name another commit here than the one that it serves
            siblings = [{"rfilename": file} for file in files]
            body = json.dumps({"id": f"{owner}/{name}", "sha": "b2" * 20, "siblings": siblings}).encode()
        elif (file := "/".join(rest[2:-1])) in files:
            body = files[file]
            headers["ETag"] = digest(body)
        else:
            status, body, headers["X-Error-Code"] = 404, b"", "EntryNotFound"
        self.send_response(status)
        for header in (headers | {"Content-Length": len(body)}).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


def digest(content):
    return hashlib.sha1(content).hexdigest()


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.requests, server.answering = [], threading.Event()
    server.answering.set()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    for name in ("HF_HUB_OFFLINE", "HF_HUB_CACHE", "HF_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    yield server
    server.shutdown()
    server.server_close()


def test_a_model_is_downloaded_once_without_its_code_and_equals_its_folder(hub, python, tmp_path):
    first = python(FIND, "lab/clip")
    revision, *files = first.split()
    assert revision.startswith(COMMIT)
    assert files == ["config.json", "model.safetensors", "preprocessor_config.json", "tokenizer.json"]
    unpinned = {path.rpartition("/")[2] for path in hub.requests if "/resolve/main/" in path}
    assert unpinned == {"config.json"}

    hub.requests.clear()
    assert python(FIND, "lab/clip", f"lab/clip@{COMMIT}") == first * 2
    assert hub.requests == []

    for name in files:
        (tmp_path / name).write_bytes(CLIP[name])
    folder = find_model(tmp_path)
    assert same_model(ModelStamp("lab/clip", revision), ModelStamp(folder.name, folder.revision))


def test_a_clip_saved_by_sentence_transformers_is_the_same_model_unless_a_module_follows_it(hub, python, tmp_path):
    plain, nested = python(FIND, "lab/clip", "lab/sentence").splitlines()
    assert nested == plain
    for name, content in REPOSITORIES["lab/sentence"].items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    assert find_model(tmp_path).revision in plain
    (tmp_path / "modules.json").write_text(json.dumps([MODULE, {"type": "sentence_transformers.models.Dense"}]))
    with pytest.raises(InputError, match="Dense module"):
        find_model(tmp_path)


def test_an_interrupted_download_is_completed(hub, python, tmp_path):
    first = python(FIND, "lab/clip")
    next(tmp_path.rglob("model.safetensors")).unlink()
    assert python(FIND, "lab/clip") == first


def test_older_weights_a_wrong_kind_and_a_wrong_name(hub, python):
    old, bare, bert, unknown = python(FIND, "lab/old", "lab/bare", "lab/bert", "lab/typo").splitlines()
    assert "has no model configuration" in bare
    assert "pytorch_model.bin" in old
    assert "it is a 'bert' model" in bert
    assert not any("bert" in path and "safetensors" in path for path in hub.requests)
    assert "lab/typo: there is no such folder, and no such model" in unknown


@pytest.mark.usefixtures("hub")
def test_with_no_network_the_message_says_what_to_do(python, monkeypatch):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{reserved.getsockname()[1]}")
        assert "Check the name and the network, or give --model the folder" in python(FIND, "lab/clip")


@pytest.mark.parametrize("name", ["", "./no/such/folder", "/no/such", "a b"])
def test_what_can_only_be_a_path_is_not_looked_up(name):
    with pytest.raises(InputError, match=r"there is no such folder\. Give"):
        find_model(name)


@pytest.mark.parametrize(
    ("name", "ours"),
    [
        ("ViT-B-16-SigLIP__webli", "ViT-B-16-SigLIP:webli"),
        ("immich-app/ViT-B-32__laion2b-s34b-b79k", "ViT-B-32:laion2b-s34b-b79k"),
        ("XLM-Roberta-Base-ViT-B-32__laion5b_s13b_b90k", "xlm-roberta-base-ViT-B-32:laion5b_s13b_b90k"),
    ],
)
def test_a_name_as_immich_spells_it_gets_ours(name, ours):
    with pytest.raises(InputError, match=f"immich's name .* --model open_clip:{ours}$"):
        find_model(name)


def test_a_slow_hub_is_named_while_it_is_awaited(hub, monkeypatch):
    monkeypatch.delenv("TQDM_DISABLE")
    hub.answering.clear()
    with subprocess.Popen([sys.executable, "-c", FIND, "lab/clip"], stdout=PIPE, stderr=PIPE, text=True) as job:
        waiting = job.stderr.readline()
        hub.answering.set()
        assert job.communicate()[0].startswith(COMMIT)
    assert waiting.startswith("Asking the Hugging Face Hub for lab/clip...")


def test_the_defaults():
    assert default_model("en") == "google/siglip-base-patch16-224"
    assert default_model("pt") == "google/siglip2-base-patch16-224"
    with pytest.raises(InputError, match="en or pt"):
        default_model("xh")


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        (("lab/clip", f"{COMMIT}+weights.{'1' * 16}"), ("/models/copy", "1" * 16), True),
        (("lab/clip", f"{COMMIT}+weights.{'1' * 16}"), ("lab/clip", f"{'b' * 40}+weights.{'1' * 16}"), True),
        (("/models/tuned", "1" * 16), ("/models/tuned", "2" * 16), False),
        (("lab/clip", f"{COMMIT}+weights.{'1' * 16}"), ("Lab/CLIP", None), True),
        (("lab/clip", f"{COMMIT}+weights.{'1' * 16}"), ("lab/clip", COMMIT), True),
        (("lab/clip", None), ("lab/siglip", None), False),
        (("mine", "1"), ("mine", "2"), False),
        (("mine", "1+tuned"), ("mine", "1+other"), False),
        (("mine", "1"), ("yours", "1"), False),
    ],
)
def test_same_model(a, b, same):
    assert same_model(ModelStamp(*a, "float32"), ModelStamp(*b, "bfloat16")) is same
    assert same_model(ModelStamp(*b), ModelStamp(*a)) is same
