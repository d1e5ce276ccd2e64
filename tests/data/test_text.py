import gzip
import json
import pickle
import sqlite3
from contextlib import closing

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import feather, parquet
from safetensors.numpy import save_file

from evenlens.data import limits, text
from evenlens.data.cache_folder import cache_folder
from evenlens.data.text import decode_text, parse_json, read_json, read_text
from evenlens.errors import InputError

quick = settings(derandomize=True, database=None, deadline=None, max_examples=100)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("content", ["Gênero", "é", "12\t×", "“a” – €,ñ½", "a,1\n" * 5000 + "raça"], ids=len)
def test_each_encoding_gives_the_same_text(tmp_path, content, encoding):
    (tmp_path / "a.txt").write_bytes(content.encode(encoding))
    assert read_text(tmp_path / "a.txt") == content


@quick
@given(st.text(st.characters(categories=["L", "M", "N", "P", "S", "Zs"])), st.sampled_from(["utf-8", "utf-16"]))
def test_any_unicode_text_comes_back(content, encoding):
    assert decode_text(content.encode(encoding), "a") == content


@quick
@given(st.lists(st.sampled_from(["Gênero", "NÃO", "ótimo", "Müller", "1º", "d’água", "É", "x.jpg"]), min_size=1))
def test_windows_text_comes_back(words):
    assert decode_text(";".join(words).encode("cp1252"), "a") == ";".join(words)


@pytest.mark.parametrize("content", [b"\x81\x8d\xff", "file,group".encode("utf-16-le")])
def test_other_bytes_are_refused(content):
    with pytest.raises(InputError, match=r"a\.csv is not text"):
        decode_text(content, "a.csv")


def test_gzip_is_read_and_a_cut_is_named(tmp_path):
    packed = gzip.compress(json.dumps(list(range(500))).encode())
    (tmp_path / "a.json.gz").write_bytes(packed)
    assert read_json(tmp_path / "a.json.gz") == list(range(500))
    (tmp_path / "a.json.gz").write_bytes(packed[:-30])
    with pytest.raises(InputError, match="cut off"):
        read_json(tmp_path / "a.json.gz")


def test_sizes_past_the_limits_are_refused(tmp_path, monkeypatch):
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"a" * 10**6))
    assert len(read_text(tmp_path / "a.gz")) == 10**6
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more than"):
        read_text(tmp_path / "a.gz")
    monkeypatch.setattr(text, "MAX_TEXT_BYTES", 100)
    with pytest.raises(InputError, match="larger than the limit"):
        read_text(tmp_path / "a.gz")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (" ", "is empty"),
        ('{"a": [1, 2', "cut off"),
        ('{"a": "b', "cut off"),
        ('{"a": 1,\n}', "not valid JSON at line"),
        ("[" * 101 + "]" * 101, "nested deeper than the limit of 100"),
        ("[" * 10**6, "nested deeper"),
    ],
    ids=lambda value: value[:12],
)
def test_bad_json_names_the_cause(content, cause):
    with pytest.raises(InputError, match=f"a.json.*{cause}"):
        parse_json(content, "a.json")


def test_brackets_in_strings_are_not_nesting():
    content = ["\\", '"' + "[" * 200_000, json.loads("[" * 99 + "]" * 99)]
    assert parse_json(json.dumps(content), "a") == content


def test_missing_files_and_folders_are_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.txt does not exist"):
        read_text(tmp_path / "gone.txt")
    with pytest.raises(InputError, match=r"is a folder|Can't read"):
        read_text(tmp_path)


def test_the_cache_folder_can_be_moved(tmp_path, monkeypatch):
    monkeypatch.setenv("EVENLENS_CACHE", str(tmp_path))
    assert cache_folder("downloads") == tmp_path / "downloads"


def test_objects_in_a_row_are_a_list():
    assert parse_json('{"a": 1}\n{\n "a": 2\n}{"a": 3}\n', "a.json") == [{"a": 1}, {"a": 2}, {"a": 3}]
    with pytest.raises(InputError, match="line 2, column 1: Extra data"):
        parse_json('{"a": 1}\n]', "a.json")


def test_binary_files_are_named_for_what_they_are(tmp_path):
    table = pa.table({"a": [1.0]})
    feather.write_feather(table, tmp_path / "Arrow")
    parquet.write_table(table, tmp_path / "Parquet")
    save_file({"a": np.ones(2)}, tmp_path / "safetensors")
    (tmp_path / "pickle").write_bytes(pickle.dumps(["only text"]))
    (tmp_path / "gzip").write_bytes(gzip.compress(b"a"))
    (tmp_path / "LFS").write_text("version https://git-lfs.github.com/spec/v1\noid sha256:00\n")
    with (tmp_path / "NumPy").open("wb") as plain, (tmp_path / "npz").open("wb") as packed:
        np.save(plain, np.ones(2))
        np.savez(packed, np.ones(2))
    with closing(sqlite3.connect(tmp_path / "SQLite")) as database:
        database.execute("CREATE TABLE t (a)")
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match=f"{path.name} is [^.]*\\.?{path.name}"):
            read_text(path)


def test_raw_numbers_are_not_read_as_text():
    with pytest.raises(InputError, match="nor a binary file"):
        decode_text(np.random.default_rng(0).standard_normal(500, np.float32).tobytes(), "vectors.bin")
