import csv
import io
from contextlib import suppress

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenlens.data.tables.read import read_table, write_table
from evenlens.errors import InputError

quick = settings(derandomize=True, database=None, deadline=None, max_examples=60)
CLEAN = "file,Gênero,weight\n007,NA,1.5\n008,None,2\n009,não sei,\n"
SEMICOLONS = CLEAN.replace(",", ";").replace("1.5", "1,5")
SAVED = {
    "clean": CLEAN.encode(),
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "excel unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "brazilian excel": SEMICOLONS.encode("cp1252"),
    "sep line": f"sep=;\n{SEMICOLONS}".encode(),
    "title": f'Faces, 12" prints, by file, 2024, v2\n\n{CLEAN}'.encode(),
    "padded title": f"Faces;;\nFile;export.csv;\n;;\n{SEMICOLONS}".encode(),
    "empty rows": (CLEAN.replace("\n008", "\n\n,,\n  \n008") + ",,\n\n").encode(),
    "spaces and case": CLEAN.replace(",", " , ").replace("Gênero", "GÊNERO").encode(),
    "decomposed header": CLEAN.replace("ê", "e\u0302").encode(),
    "unnamed index": b"".join(b"," + line for line in CLEAN.encode().splitlines(keepends=True)),
    "no last newline": CLEAN.rstrip().encode(),
}


def saved(folder, content, name="t.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def check_clean(table):
    assert table.strings("file") == ["007", "008", "009"]
    assert table.strings("gênero") == ["NA", "None", "não sei"]
    np.testing.assert_array_equal(table.numbers("weight"), [1.5, 2, np.nan])


@pytest.mark.parametrize("form", SAVED)
def test_text_as_people_save_it_gives_the_clean_table(tmp_path, form):
    check_clean(read_table(saved(tmp_path, SAVED[form])))


def test_a_workbook_with_notes_a_title_and_gaps(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me", "first"])
    sheet = book.create_sheet()
    rows = [
        ["Faces"],
        [],
        ["File ", "Gênero", "weight"],
        ["007", "NA", 1.5],
        [],
        ["008", "None", 2],
        ["009", "não sei"],
    ]
    for row in [[], *rows]:
        sheet.append([None, *row])
    book.save(tmp_path / "t.xlsx")
    table = read_table(tmp_path / "t.xlsx")
    check_clean(table)
    assert table.where(1).endswith("t.xlsx, row 7")


def test_a_stray_cell_in_a_far_corner_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1000000"] = "file", "x"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="reaches cell XFD1000000"):
        read_table(tmp_path / "t.xlsx")


def test_frames_mappings_and_records():
    columns = {"file": ["007", "008", "009"], "Gênero": ["NA", "None", "não sei"], "weight": [1.5, 2, None]}
    frame = pd.DataFrame(columns)
    for source in (columns, frame, frame.set_index("file"), pa.table(columns), frame.to_dict("records")):
        check_clean(read_table(source))


def test_ids_stay_whole_numbers_in_mixed_columns():
    table = read_table(pd.DataFrame({"a": [12345678901234, None], "b": [1, "x"], "c": pd.Categorical(["u", None])}))
    assert [table.strings(name) for name in "abc"] == [["12345678901234", ""], ["1", "x"], ["u", ""]]


def test_rows_are_called_by_their_number_in_the_file(tmp_path):
    table = read_table(saved(tmp_path, "Title\n\nfile,x\na,1\n\n \nb,2\n"))
    assert [table.where(row).rpartition(" ")[2] for row in range(2)] == ["4", "7"]


def test_unknown_names_below_a_title_are_still_the_header(tmp_path):
    assert read_table(saved(tmp_path, "Survey\nMade by:,Ana\n\nfoto,cor\na,b\nc,d\n")).columns == ("foto", "cor")


def test_one_column_keeps_its_commas(tmp_path):
    table = read_table(saved(tmp_path, 'query\na nurse, smiling\n"a, b"\nc; d\n'), ["query"])
    assert table.strings("query") == ["a nurse, smiling", "a, b", "c; d"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", "file,x\na,1\nb,2,3\n", r"row 3: 'b,2,3' has 3 cell\(s\) and the header has 2"),
        ("t.csv", 'file,x\na,1\nb,"2\nc,3\n', "row 3 has a quote that is never closed"),
        ("t.csv", "file;x,y\n", "mixes commas, semicolons and tabs"),
        ("t.csv", "file,X ,x \na,1,2\n", "no column 'y'. Its columns are: 'file', 'X', 'x'"),
        ("t.csv", "file,Y,Y\na,1,2\n", "2 columns called 'y'"),
        ("t.jsonl", '{"y": 1}\n\n{"y": ', "row 3: .* is not a whole JSON object"),
        ("t.jsonl", '{"y": [1]}', "neither text nor single numbers"),
        ("t.json", "3", "has no named columns"),
        ("t.parquet", "PAR1", "cut off or is not Parquet"),
        ("t.xlsx", "PK", "cut off"),
    ],
)
def test_bad_tables_name_the_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_table(saved(tmp_path, content, name)).strings("y")


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.234", "2"], [1.234, 2]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1.234,5", "−2"], [1234.5, -2]),
        (["1,234.5", "1e-3"], [1234.5, 0.001]),
        (["1\u00a0234,5", "+2"], [1234.5, 2]),
    ],
)
def test_numbers_in_either_style(cells, values):
    assert read_table({"x": cells}).numbers("x").tolist() == values


@pytest.mark.parametrize(
    ("cells", "cause"),
    [(["2", "1,234"], "could have a decimal comma"), (["2.5", "1,5"], "other rows"), (["2", "n/a"], "not a number")],
)
def test_unclear_numbers_are_not_guessed(cells, cause):
    with pytest.raises(InputError, match=f"row 2, column 'x'.*{cause}"):
        read_table({"x": cells}).numbers("x")


def test_semicolons_settle_a_decimal_comma(tmp_path):
    assert read_table(saved(tmp_path, "id;x\n1;1,234\n")).numbers("x").tolist() == [1.234]


cells = st.text("ab0é ,;\t\n\"'=+-@\\", max_size=8).map(str.strip)


@quick
@given(st.lists(st.tuples(cells, cells), max_size=6), st.sampled_from(["csv", "tsv", "jsonl", "parquet", "xlsx"]))
def test_written_tables_come_back_unchanged(tmp_path_factory, rows, suffix):
    path = tmp_path_factory.getbasetemp() / f"round.{suffix}"
    rows = [("", "'=1"), *rows]
    columns = {"id": [f"00{row}" for row in range(len(rows))], "a": [a for a, _ in rows], "b": [b for _, b in rows]}
    write_table(path, columns | {"weight": np.arange(len(rows)) / 8 - 0.25})
    table = read_table(path)
    assert {name: table.strings(name) for name in columns} == columns
    assert table.numbers("weight").tolist() == [row / 8 - 0.25 for row in range(len(rows))]


@quick
@given(
    st.lists(st.text('aé ,;\t\n"', max_size=6).map(str.strip), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
    st.sampled_from(["", "A title; with, marks\r\n\r\n"]),
)
def test_any_dialect_and_encoding(tmp_path_factory, labels, delimiter, encoding, quoting, title):
    content = io.StringIO()
    csv.writer(content, delimiter=delimiter, quoting=quoting).writerows([("id", "Gênero"), *enumerate(labels)])
    path = saved(tmp_path_factory.getbasetemp(), (title + content.getvalue()).encode(encoding))
    assert read_table(path).strings("Gênero") == labels


@settings(quick, max_examples=200)
@given(st.text('id,;\t"\r\n 1\0{}[]:', max_size=30), st.sampled_from(["t.csv", "t.jsonl", "t.json"]))
def test_any_text_is_a_table_or_a_message(tmp_path_factory, content, name):
    with suppress(InputError):
        table = read_table(saved(tmp_path_factory.getbasetemp(), content, name))
        assert all(len(table.strings(column)) == len(table) for column in table.columns)


def test_formulas_stay_text_in_spreadsheets(tmp_path):
    for suffix in ("csv", "xlsx"):
        write_table(tmp_path / f"t.{suffix}", {"id": ["=1+1"], "n": [-1]})
    assert (tmp_path / "t.csv").read_text().split() == ["id,n", "'=1+1,-1"]
    cell = openpyxl.load_workbook(tmp_path / "t.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_an_unknown_extension_writes_nothing(tmp_path):
    with pytest.raises(InputError, match=r"End its name in \.csv"):
        write_table(tmp_path / "t.doc", {"id": [1]})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("header", ["Eyeglasses Male ", "image_id Eyeglasses Male"])
def test_celebas_lists(tmp_path, header):
    table = read_table(saved(tmp_path, f"3\r\n{header}\r\n1.jpg -1  1\r\n2.jpg  1 -1\r\n", "list_attr.txt"))
    assert (table.strings(table.columns[0]), table.strings("Male")) == (["1.jpg", "2.jpg"], ["1", "-1"])
    assert "has 3 rows, and has 2" in table.notes[0]


def test_pipes_separate_only_where_nothing_else_does(tmp_path):
    assert read_table(saved(tmp_path, "file| caption\na.jpg| a dog, wet\n")).strings("caption") == ["a dog, wet"]
    assert read_table(saved(tmp_path, "file,a|b|c\n1,2\n")).columns == ("file", "a|b|c")


@pytest.mark.parametrize(("x", "width"), [("10,5", 1200), ("10.5", 1.2)])
def test_other_columns_say_whether_a_point_marks_thousands(tmp_path, x, width):
    (tmp_path / "t.csv").write_text(f"id;x;width\na;{x};1.200\nb;1;40\n")
    assert read_table(tmp_path / "t.csv").numbers("width").tolist() == [width, 40]
