import csv
import gzip
import io
import json

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from evenlens.data import text
from evenlens.data.tables.read import read_table, table_batches
from evenlens.errors import InputError

RECORDS = [{"file": f"{row}.jpg", "who": {"gender": "fm"[row % 2]}} for row in range(40)]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)


@pytest.fixture(autouse=True, scope="module")
def small_blocks():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "_BLOCK_BYTES", 40)
        yield


@settings(derandomize=True, database=None, deadline=None, max_examples=40)
@given(
    st.lists(st.text('aé ,\n"', max_size=12).map(str.strip), min_size=8, max_size=30), st.sampled_from(["\n", "\r\n"])
)
def test_a_cut_between_blocks_changes_no_cell_and_no_row_number(tmp_path_factory, cells, ending):
    content = io.StringIO()
    csv.writer(content, lineterminator=ending).writerows([("id", "text"), *enumerate(cells)])
    path = tmp_path_factory.getbasetemp() / "cut.csv"
    path.write_bytes(content.getvalue().encode())
    table = read_table(path)
    assert table.strings("text") == [cell for part in table_batches(path) for cell in part.strings("text")] == cells
    assert table.lines.tolist() == list(range(2, len(cells) + 2))


@pytest.mark.parametrize(("row", "cause"), [("a,b,c", "row 32: 'a,b,c' has 3"), ('a,"b', "row 32 has a quote")])
def test_a_bad_row_in_a_later_block_is_named(tmp_path, row, cause):
    (tmp_path / "t.csv").write_text("id,text\n" + "1,x\n" * 30 + f"{row}\n" + "1,x\n" * 30)
    with pytest.raises(InputError, match=cause):
        read_table(tmp_path / "t.csv")


@pytest.mark.parametrize("name", ["t.jsonl", "t.json", "t.log", "t.jsonl.1"])
def test_json_lines_under_any_name(tmp_path, name):
    (tmp_path / name).write_text(LINES + '{"file": 7, "more": 1}')
    table = read_table(tmp_path / name)
    assert (table.strings("file")[-2:], table.strings("who.gender")[-3:]) == (["39.jpg", "7"], ["f", "m", ""])
    assert table.where(40).endswith("row 41")
    assert max(map(len, table_batches(tmp_path / name))) < 3


def test_a_folder_of_logs(tmp_path):
    (tmp_path / "day 1").mkdir()
    (tmp_path / "day 1/shown.jsonl.2.gz").write_bytes(gzip.compress(LINES.encode()))
    (tmp_path / "late.csv").write_text("file,gender\nx.jpg,f\n")
    for litter in (".hidden.csv", "notes.md"):
        (tmp_path / litter).write_text("x")
    assert "".join(cell for part in table_batches(tmp_path) for cell in part.strings("gender")) == "fm" * 20 + "f"


def test_parquet_batches_keep_their_folders_columns(tmp_path):
    parquet.write_to_dataset(pa.Table.from_pylist([row | {"day": 3} for row in RECORDS]), tmp_path, ["day"])
    (part,) = table_batches(tmp_path)
    assert (part.strings("day")[0], part.strings("gender")[:2], part.where(39)[-6:]) == ("3", ["f", "m"], "row 40")


def test_dotted_names_reach_into_lists():
    table = read_table([{"a": {"people": [{"g": "f"}, {"g": "m"}]}}, {"a": {"people": []}}, {}])
    for form in (table, table.flattened()):
        assert form.raw("a.people.g").to_pylist() == [["f", "m"], [], []]
        assert form.find("a.people.x") is None
