import re
from pathlib import Path

import pytest
from tiny_models import ColourEncoder

import evenlens
from evenlens.models.encoders.embedder import Embedder
from evenlens.workflows.cache import OUR_ENTRIES, cache_size


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EVENLENS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def write(path, size):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(bytes(size))
    return path


def test_it_shows_the_size_and_clears_all_of_ours_and_nothing_else(cli, cache):
    Embedder(ColourEncoder("1")).texts(["a"])
    write(cache / "downloads" / "mmbias" / "Religion.zip", 2_000_000)
    write(cache / "openvino" / f"{'a' * 32}-2026.1" / "image" / "graph.bin", 1_000_000)
    theirs = {write(cache / "downloads" / "thesis.pdf", 10), write(cache / "vectors" / "mine.npy", 10)}

    shown = cli("cache").stdout
    assert str(cache) in shown
    assert re.search(r"downloads +2\.0 MB", shown)
    assert set(cache_size().kinds) == {"vectors", "openvino", "downloads"}

    assert "Cleared 3.0 MB" in cli("cache", "--clear").stdout
    assert {path for path in cache.rglob("*") if path.is_file()} == theirs
    Embedder(encoder := ColourEncoder("1")).texts(["a"])
    assert encoder.texts == 1


def test_a_cache_that_was_never_made_is_empty(cli, cache):
    assert "holds 0 bytes" in cli("cache").stdout
    assert cli("cache", "--clear").returncode == 0
    assert not cache.exists()


def test_every_kind_that_the_package_caches_is_listed():
    sources = "".join(path.read_text(encoding="utf-8") for path in Path(evenlens.__file__).parent.rglob("*.py"))
    assert set(re.findall(r'cache_folder\("(\w+)"\)', sources)) == set(OUR_ENTRIES) - {"openvino"}
