"""The cache with two processes at once, after `kill -9`, on a full disk and when its file is damaged."""

import shutil
import sqlite3
import subprocess
import sys
import time
import warnings
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from tiny_models import ColourEncoder, files_limited_to

from evenlens.errors import EvenlensWarning
from evenlens.models.cache import store as stores
from evenlens.models.cache.outputs import VectorCache, unpack
from evenlens.models.cache.store import Store
from evenlens.models.encoders.embedder import Embedder

WRITER = """
import sys, warnings
from pathlib import Path
from evenlens.models.cache.store import Store

warnings.simplefilter("error")
store, name, rounds, size = Store(Path(sys.argv[1])), sys.argv[2].encode(), int(sys.argv[3]), int(sys.argv[4])
print("ready", flush=True)
sys.stdin.readline()
for number in range(rounds):
    keys = [b"%d %d" % (number, row) for row in range(size)]
    store.put({key: (key + name) * 500 for key in keys})
    print(store.get(keys[:1])[keys[0]][-1:].decode(), flush=True)
"""
TEXTS = [f"text {number}" for number in range(3000)]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EVENLENS_CACHE", str(tmp_path))
    return tmp_path


def start_writers(path, names, rounds, size):
    commands = [[sys.executable, "-c", WRITER, str(path), name, str(rounds), str(size)] for name in names]
    writers = [subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) for line in commands]
    assert [writer.stdout.readline() for writer in writers] == ["ready\n"] * len(names)
    for writer in writers:
        writer.stdin.close()
    return writers


def test_two_processes_at_once_agree_on_every_value(tmp_path):
    one, other = start_writers(tmp_path / "store", "ab", rounds=60, size=20)
    with one, other:
        seen = [writer.stdout.read().split() for writer in (one, other)]
    assert (one.returncode, other.returncode) == (0, 0)
    assert len(seen[0]) == 60
    assert seen[0] == seen[1]


def test_after_kill_9_in_mid_write_every_batch_is_whole_or_absent(tmp_path):
    path = tmp_path / "store"
    (writer,) = start_writers(path, "a", rounds=10_000, size=2000)
    with writer:
        writer.stdout.readline()
        while writer.poll() is None and not path.with_name("store-journal").exists():
            time.sleep(0.001)
        writer.kill()
        finished = 1 + len(writer.stdout.readlines())
    with warnings.catch_warnings(action="error"):
        store = Store(path)
        batches = [store.get([b"%d %d" % (number, row) for row in range(2000)]) for number in range(finished + 1)]
        store.put({b"later": b"works"})
    assert [len(batch) for batch in batches[:-1]] == [2000] * finished
    assert len(batches[-1]) in (0, 2000)
    assert all(value == (key + b"a") * 500 for batch in batches for key, value in batch.items())
    assert Store(path).get([b"later"]) == {b"later": b"works"}


def test_a_full_disk_costs_one_warning_and_what_fitted_is_kept():
    with files_limited_to(300_000), pytest.warns(EvenlensWarning, match="Free some space") as caught:
        vectors = Embedder(ColourEncoder("1")).texts(TEXTS)
    assert len(caught) == 1
    np.testing.assert_array_equal(Embedder(later := ColourEncoder("1")).texts(TEXTS), vectors)
    assert 0 < later.texts < len(TEXTS)


def test_a_cache_folder_that_cannot_be_made_does_not_stop_the_work(cache, monkeypatch):
    (cache / "file").touch()
    monkeypatch.setenv("EVENLENS_CACHE", str(cache / "file" / "cache"))
    with pytest.warns(EvenlensWarning, match="EVENLENS_CACHE"):
        assert Embedder(ColourEncoder("1")).texts(["a"]).shape == (1, 12)


@pytest.mark.parametrize("damage", ["cut off", "overwritten", "one number changed"])
def test_a_damaged_file_is_started_again_and_never_gives_a_wrong_vector(cache, damage):
    vectors = Embedder(ColourEncoder("1")).texts(TEXTS[:500])
    (path,) = cache.glob("vectors/*")
    whole = path.read_bytes()
    changed = whole.replace(vectors[7].tobytes(), (vectors[7] * np.float32([-1] + [1] * 11)).tobytes())
    assert changed != whole
    path.write_bytes({"cut off": whole[:20_000], "overwritten": b"x" * 5000, "one number changed": changed}[damage])
    with pytest.warns(EvenlensWarning, match="damaged"):
        np.testing.assert_array_equal(Embedder(ColourEncoder("1")).texts(TEXTS[:500]), vectors)
    Embedder(later := ColourEncoder("1")).texts(TEXTS[:500])
    assert later.texts == 0


def test_clearing_the_cache_under_a_running_job_loses_nothing(cache):
    class Clearing(ColourEncoder):
        def encode_texts(self, texts):
            shutil.rmtree(cache / "vectors", ignore_errors=True)
            return super().encode_texts(texts)

    expected = Embedder(ColourEncoder()).texts(TEXTS[:200])
    np.testing.assert_array_equal(Embedder(Clearing("1")).texts(TEXTS[:200]), expected)


def test_a_cache_file_of_format_1_opens(cache):
    (cache / "vectors").mkdir()
    shutil.copy(Path(__file__).parents[2] / "formats" / "cache.v1.sqlite", cache / "vectors" / "model.v1.sqlite")
    stored, keys = VectorCache("model"), [b"whole", b"truncated"]
    vectors, truncated = unpack(stored.get(keys), keys)
    assert stored.width == 2
    np.testing.assert_array_equal(vectors, np.float32([[0.6, 0.8], [1, 0]]))
    assert truncated.tolist() == [False, True]


def test_a_lock_that_stays_is_waited_for_once_and_the_file_serves_again_when_it_lifts(cache, monkeypatch):
    file, waits, connect = cache / "locked.sqlite", [], sqlite3.connect
    Store(file).put({b"old": b"1"})
    with closing(connect(file, isolation_level=None)) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        monkeypatch.setattr(stores, "_PATIENCE_SECONDS", 0.05)
        monkeypatch.setattr(sqlite3, "connect", lambda *a, **k: waits.append(k["timeout"]) or connect(*a, **k))
        store = Store(file)
        with pytest.warns(EvenlensWarning, match="locked.*local disk"):
            assert store.get([b"old"]) == {}
        store.put({b"new": b"2"})
        assert Store(file, warn=False).get([b"old"]) == {}
    assert waits == [0.05, 0, 0]
    assert store.get([b"old", b"new"]) == {b"old": b"1", b"new": b"2"}
