import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from evenlens.data.tables.read import write_table
from evenlens.data.vectors import write as vector_files
from evenlens.data.vectors.read import ModelStamp, open_vectors
from evenlens.data.vectors.write import VectorWriter, vector_table
from evenlens.errors import InputError

RAW = np.random.default_rng(0).normal(size=(24, 5)).astype(np.float16).astype(np.float32)
UNIT = RAW / np.linalg.norm(RAW, axis=1, keepdims=True)
FILES = [f"{row}.jpg" for row in range(24)]
STAMP = ModelStamp("tiny", "abc", "float32", "torch")
NAMED = ("parquet", "lists", "shards", "clip-retrieval", "jsonl", "csv", "frame")


def write(path, rows=slice(None), stamp=STAMP, repair=None):
    with VectorWriter(path, stamp, repair) as writer:
        writer.write(RAW[rows], {"file": FILES[rows]})
    return path


@pytest.fixture(scope="module")
def layouts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vectors")
    arrays = {"half": RAW.astype("f2"), "double": RAW.astype(">f8"), "fortran": np.asfortranarray(RAW.astype("f2"))}
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)
    lists = pa.table({"file": FILES, "embedding": RAW.tolist()})
    parquet.write_table(lists, folder / "lists.parquet", row_group_size=5)
    for name in ("img_emb", "text_emb", "metadata"):
        (folder / "clip" / name).mkdir(parents=True)
    for part in range(12):
        rows = slice(2 * part, 2 * part + 2)
        write(folder / f"shards/part_{part}.parquet", rows)
        np.save(folder / f"clip/img_emb/img_emb_{part}.npy", RAW[rows].astype("f2"))
        np.save(folder / f"clip/text_emb/text_emb_{part}.npy", -RAW[rows])
        write_table(folder / f"clip/metadata/metadata_{part}.parquet", {"image_path": FILES[rows]})
    (folder / "shards/_common.parquet").touch()
    write_table(folder / "a.jsonl", {"file": FILES, "vector": RAW})
    write_table(folder / "a.csv", {"file": FILES, "vector": [str(row) for row in RAW.tolist()]})
    return {name: folder / f"{name}.npy" for name in arrays} | {
        "array": RAW,
        "written npy": write(folder / "written.npy"),
        "parquet": write(folder / "a.parquet"),
        "lists": folder / "lists.parquet",
        "shards": folder / "shards",
        "clip-retrieval": folder / "clip",
        "jsonl": folder / "a.jsonl",
        "csv": folder / "a.csv",
        "frame": pd.DataFrame({"file": FILES, "vector": list(RAW)}),
    }


@pytest.mark.parametrize("layout", ["half", "double", "fortran", "array", "written npy", *NAMED])
def test_every_layout_streams_the_same_unit_rows(layouts, layout):
    vectors = open_vectors(layouts[layout])
    chunks = list(vectors.chunks(7))
    assert (vectors.rows, vectors.width) == (24, 5)
    assert [first for first, _ in chunks] == np.cumsum([0] + [len(block) for _, block in chunks[:-1]]).tolist()
    assert {block.dtype for _, block in chunks} == {np.dtype("float32")}
    np.testing.assert_allclose(np.concatenate([block for _, block in chunks]), UNIT, atol=1e-6)
    assert (vectors.ids and vectors.ids.to_pylist()) == (FILES if layout in NAMED else None)


@settings(derandomize=True, database=None, deadline=None, max_examples=50)
@given(st.lists(st.integers(0, 23)), st.sampled_from(["half", "lists", "shards", "clip-retrieval"]))
def test_any_rows_can_be_taken(layouts, rows, layout):
    np.testing.assert_allclose(open_vectors(layouts[layout]).take(rows), UNIT[rows], atol=1e-6)


@pytest.mark.parametrize("layout", NAMED)
def test_other_columns_stream_beside_their_rows(layouts, layout):
    parts = list(open_vectors(layouts[layout]).chunks_with_columns())
    assert sum(len(block) for _, block, _ in parts) == 24
    for first, block, columns in parts:
        assert list(columns.to_pydict().values()) == [FILES[first : first + len(block)]]


def test_clip_retrieval_has_a_text_side(layouts):
    np.testing.assert_allclose(open_vectors(layouts["clip-retrieval"], "text").take([11]), -UNIT[[11]], atol=1e-6)


def test_every_finite_float16_reads_as_numpy_casts_it():
    values = np.arange(2**16, dtype=np.uint16).view(np.float16)
    rows = np.stack([values, np.ones_like(values)], axis=1)[np.isfinite(values)]
    everything = np.arange(len(rows))
    np.testing.assert_array_equal(open_vectors(rows).take(everything), open_vectors(rows.astype("f4")).take(everything))


def test_the_callers_array_is_left_alone():
    array = RAW.copy()
    list(open_vectors(array).chunks())
    np.testing.assert_array_equal(array, RAW)


@pytest.mark.parametrize("dtype", ["f2", "f4"])
@pytest.mark.parametrize(
    ("value", "cause"), [(0, "is all zeros"), (np.nan, "holds NaN"), (-np.inf, "holds NaN or inf")]
)
def test_an_unusable_vector_is_named(tmp_path, dtype, value, cause):
    array = RAW.astype(dtype)
    array[9] = [value, 0, 0, 0, 0]
    np.save(tmp_path / "a.npy", array)
    vectors = open_vectors(tmp_path / "a.npy")
    for read in (lambda: list(vectors.chunks(4)), lambda: vectors.take([20, 9])):
        with pytest.raises(InputError, match=rf"a\.npy: the vector in row 10 \(index 9\) {cause}"):
            read()


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.ones(4), "two axes"),
        (np.ones((0, 4)), "holds no vectors"),
        (np.array([["a"]]), "values of type"),
        (np.array([[{}]]), "not a plain .npy array"),
    ],
)
def test_other_arrays_are_refused(tmp_path, array, cause):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(InputError, match=cause):
        open_vectors(tmp_path / "a.npy")


@pytest.mark.parametrize("name", ["a.npy", "a.parquet"])
@pytest.mark.parametrize("kept", [0, 20, -9])
def test_a_cut_off_file_is_named(tmp_path, name, kept):
    path = write(tmp_path / name)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match=f"{name} is cut off"):
        open_vectors(path)


@pytest.mark.parametrize(("odd", "cause"), [(None, "is missing"), ([1.0], "has 1 numbers")])
def test_ragged_vectors_are_named(tmp_path, odd, cause):
    write_table(tmp_path / "a.parquet", {"vector": [[1.0, 2.0], odd]})
    with pytest.raises(InputError, match=f"vector 2 {cause}"):
        list(open_vectors(tmp_path / "a.parquet").chunks())


def test_shards_must_belong_together(tmp_path):
    write(tmp_path / "0.parquet")
    write(tmp_path / "1.parquet", stamp=ModelStamp("other"))
    with pytest.raises(InputError, match="different models"):
        open_vectors(tmp_path)
    write_table(tmp_path / "1.parquet", {"vector": RAW[:, :3]})
    with pytest.raises(InputError, match="width 3"):
        open_vectors(tmp_path)
    (tmp_path / "_UNFINISHED").touch()
    with pytest.raises(InputError, match="not finished"):
        open_vectors(tmp_path)


def test_metadata_of_another_length_is_refused(tmp_path):
    (tmp_path / "img_emb").mkdir()
    np.save(tmp_path / "img_emb/img_emb_0.npy", RAW)
    write_table(tmp_path / "metadata/metadata_0.parquet", {"image_path": FILES[1:]})
    with pytest.raises(InputError, match=r"has 23 rows and .* has 24"):
        open_vectors(tmp_path)


def test_a_file_written_in_pieces_records_its_model_and_repair(tmp_path, monkeypatch):
    monkeypatch.setattr(vector_files, "_ROW_GROUP_BYTES", 150)
    reused = np.empty((4, 5), np.float32)
    with VectorWriter(tmp_path / "a.parquet", STAMP, "balance") as writer:
        for first in range(0, 24, 4):
            reused[:] = RAW[first : first + 4]
            writer.write(reused, pa.table({"file": FILES[first : first + 4]}))
    vectors = open_vectors(tmp_path / "a.parquet")
    assert (vectors.model, vectors.repair, vectors.ids.to_pylist()) == (STAMP, "balance", FILES)
    assert parquet.read_metadata(tmp_path / "a.parquet").num_row_groups == 3
    np.testing.assert_allclose(vectors.take(range(24)), UNIT, atol=1e-6)


@pytest.mark.parametrize("name", ["a.npy", "a.parquet"])
@pytest.mark.parametrize(
    ("fault", "raised"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "full"), InputError)]
)
def test_a_failed_write_keeps_the_earlier_file(tmp_path, name, fault, raised):
    before = write(tmp_path / name).read_bytes()
    with pytest.raises(raised), VectorWriter(tmp_path / name, STAMP) as writer:
        writer.write(RAW[:2])
        raise fault
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_the_stored_format_still_opens():
    vectors = open_vectors(Path(__file__).parents[2] / "formats" / "vectors-1.parquet")
    assert (vectors.model, vectors.ids.to_pylist()) == (STAMP, ["a.jpg", "b.jpg"])
    np.testing.assert_allclose(vectors.take([0, 1]), [[0.6, 0.8], [0, -1]], atol=1e-6)


def test_a_newer_format_says_so(tmp_path):
    table = vector_table(RAW, None, STAMP).replace_schema_metadata({"evenlens": '{"format": 2, "model": []}'})
    parquet.write_table(table, tmp_path / "a.parquet")
    with pytest.raises(InputError, match="format 2, from a newer evenlens"):
        open_vectors(tmp_path / "a.parquet")


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_pass_over_a_file_does_not_keep_it_resident(tmp_path):
    def resident():
        return int(Path("/proc/self/status").read_text().partition("RssFile:")[2].split()[0]) * 1024

    np.save(tmp_path / "a.npy", np.ones((16_000, 512), np.float32))
    size, start = (tmp_path / "a.npy").stat().st_size, resident()
    assert max(resident() for _ in open_vectors(tmp_path / "a.npy").chunks(500)) - start < size / 4
    mapped = np.load(tmp_path / "a.npy", mmap_mode="r")
    assert mapped.sum() > 0
    assert resident() - start > size * 0.9  # the control: one lasting map does


def test_a_few_half_precision_rows_are_taken_from_a_long_row_group(tmp_path, monkeypatch):
    monkeypatch.setattr("evenlens.data.vectors.read._CHUNK_BYTES", 64)
    values = pa.array(np.tile(np.float16([3, 4]), 100))
    parquet.write_table(pa.table({"vector": pa.FixedSizeListArray.from_arrays(values, 2)}), tmp_path / "v.parquet")
    assert np.allclose(open_vectors(tmp_path / "v.parquet").take([0, 99]), [0.6, 0.8])
