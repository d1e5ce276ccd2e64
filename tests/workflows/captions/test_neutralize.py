import csv
import json
import zipfile

import openpyxl
import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow import parquet

from evenlens.data.captions.find import Entry
from evenlens.data.captions.sources import read_file
from evenlens.data.tables.read import read_table, write_table
from evenlens.errors import InputError
from evenlens.workflows.captions.neutralize import neutralize_file

SURE, UNSURE = "A man waves.", "A man greets a woman. She smiles."
CORRECTION = 'Two people meet, and one says "hi"; the other’s smile | shows.'
CHAT = [{"role": "user", "content": "Is it a man?"}, {"role": "assistant", "content": UNSURE}]
LAYOUTS = {
    "plain.csv": f"image,caption\nman.jpg,{SURE}\nb.jpg,{UNSURE}\n",
    "semicolons.csv": f'Title\n\nimage;caption;note\r\nman.jpg;"{SURE}";x\r\nb.jpg; {UNSURE} ;y\r\n',
    "one-column.csv": f"caption\n{SURE}\n{UNSURE}\n",
    "wide.csv": f"image,caption_1,caption_2\nman.jpg,{SURE},{UNSURE}\n",
    "printed.csv": f"image,captions\nman.jpg,\"['{SURE}', '{UNSURE}']\"\n",
    "pipes.csv": f"image_name| comment_number| comment\nman.jpg| 0| {SURE}\nman.jpg| 1| {UNSURE}\n",
    "no-header.tsv": f"{SURE}\thttps://example.org/man.jpg\n{UNSURE}\thttps://example.org/2.jpg\n",
    "lines.txt": f"{SURE}\n\n{UNSURE}\n",
    "flickr.token": f"man.jpg#0\t{SURE}\nman.jpg#1\t{UNSURE}\n",
    "by-id.json": json.dumps({"man.jpg": SURE, "b.jpg": [UNSURE]}),
    "bare.json": json.dumps([SURE, UNSURE]),
    "pipeline.json": json.dumps(
        [{"file": "man.jpg", "caption": [{"generated_text": SURE}]}, {"file": "b.jpg", "caption": CHAT}]
    ),
    "coco.json": json.dumps(
        {"info": {"description": "man.jpg"}, "annotations": [{"image_id": 1, "alt": t} for t in (SURE, UNSURE)]}
    ),
    "rows.jsonl": "".join(json.dumps({"file": "man.jpg", "caption": text}) + "\n" for text in (SURE, UNSURE)),
}


def texts(path, column=None):
    return [alt.text for alt in read_file(Entry(path), column).texts]


def correct(review, after=CORRECTION):
    table = read_table(review)
    write_table(review, {name: table.strings(name) for name in table.columns} | {"after": [after], "by": ["Ana"]})


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_is_rewritten_and_takes_a_correction(tmp_path, name):
    source, out, review = tmp_path / name, tmp_path / f"out-{name}", tmp_path / "review.csv"
    source.write_bytes(LAYOUTS[name].encode())
    assert neutralize_file(source, out, review=review).flagged == 1
    proposed = "A person greets another person. The second person smiles."
    assert out.read_bytes().decode() == LAYOUTS[name].replace(SURE, "A person waves.").replace(UNSURE, proposed)
    correct(review)
    result = neutralize_file(source, out, review=review)
    assert (result.flagged, result.corrected) == (0, 1)
    assert texts(out) == ["A person waves.", CORRECTION]


def test_lists_in_parquet_keep_their_type(tmp_path):
    table = pa.table({"image": ["man.jpg"], "captions": [[SURE, "A dog."]]})
    parquet.write_table(table, tmp_path / "in.parquet")
    neutralize_file(tmp_path / "in.parquet", tmp_path / "out.parquet")
    copy = parquet.read_table(tmp_path / "out.parquet")
    assert copy.to_pylist() == [{"image": "man.jpg", "captions": ["A person waves.", "A dog."]}]


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "in.csv"
    path.write_text(LAYOUTS["plain.csv"])
    return path


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_corrections_hold_as_the_review_grows_and_on_the_copy(source, tmp_path, suffix):
    out, review, kept = tmp_path / "out.csv", tmp_path / f"review.{suffix}", "=A man greets his friend."
    neutralize_file(source, out, review=review)
    assert "who is meant" in read_table(review).strings("reason")[0]
    correct(review, kept)
    saved = review.read_bytes()
    neutralize_file(source, out, review=review)
    assert review.read_bytes() == saved
    source.write_text(LAYOUTS["plain.csv"] + "c.jpg,A girl drinks wine.\n")
    neutralize_file(source, out, review=review)
    assert read_table(review).strings("by") == ["Ana", ""]
    neutralize_file(out, tmp_path / "again.csv", review=review)
    assert texts(tmp_path / "again.csv")[1] == kept


def test_a_proposal_that_no_one_corrected_follows_the_options(source, tmp_path):
    out, review = tmp_path / "out.csv", tmp_path / "review.csv"
    neutralize_file(source, out, review=review)
    result = neutralize_file(source, out, review=review, words={"smiles": "grins"})
    assert result.corrected == 0
    assert texts(out)[1] == read_table(review).strings("after")[0]
    assert texts(out)[1].endswith("grins.")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["before", "after"], [UNSURE, ""]], "'after' is empty"),
        ([["before", "after"], [UNSURE, "One."], [UNSURE, "Two."]], "two ways"),
        ([["name", "phone"], ["Ana", "1"]], "is no review"),
    ],
)
def test_an_unusable_review_is_refused_and_untouched(source, tmp_path, rows, message):
    review = tmp_path / "review.csv"
    with review.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    saved = review.read_bytes()
    with pytest.raises(InputError, match=message):
        neutralize_file(source, tmp_path / "out.csv", review=review)
    assert review.read_bytes() == saved
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    "clash", [{"out": "in.csv"}, {"review": "in.csv"}, {"changes": "in.csv"}, {"review": "out.csv"}]
)
def test_no_output_replaces_an_input_or_another_output(source, tmp_path, clash):
    with pytest.raises(InputError, match=r"over"):
        neutralize_file(source, **{key: tmp_path / name for key, name in ({"out": "out.csv"} | clash).items()})
    assert source.read_text() == LAYOUTS["plain.csv"]


def test_the_command_takes_a_column_and_kinds(cli, tmp_path):
    source, out = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text("caption,mine\nA man.,An elderly woman in a wheelchair.\n")
    cli("captions", "neutralize", source, "--out", out, "--column", "mine", "--strip", "gender,age")
    assert out.read_text() == "caption,mine\nA man.,A person in a wheelchair.\n"


def test_other_languages_stay(tmp_path):
    source, out, foreign = tmp_path / "in.txt", tmp_path / "out.txt", "Un homme marche dans la rue."
    source.write_text(f"{SURE}\n{foreign}\nA dog runs.\n", encoding="utf-8")
    assert neutralize_file(source, out).flagged == 1
    assert texts(out) == ["A person waves.", foreign, "A dog runs."]
    source.write_text(f"{foreign}\n", encoding="utf-8")
    with pytest.raises(InputError, match="does not look like English"):
        neutralize_file(source, out)


def test_cells_of_several_lines_keep_their_rows(tmp_path):
    rows = [["id", "alt", "note"], ["1", 'A man says "hi",\nand waves.\n', "A man"], ["2", "\nA man waves. ", '"\n']]
    with (tmp_path / "in.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    neutralize_file(tmp_path / "in.csv", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [[key, alt.replace("man", "person"), note] for key, alt, note in rows]


def test_a_copy_that_would_read_back_otherwise_never_takes_its_name(source, tmp_path, monkeypatch):
    monkeypatch.setattr("evenlens.data.captions.file.rewritten", lambda spans: {s.root: "caption\nA" for s in spans})
    (tmp_path / "out.csv").write_text("old")
    with pytest.raises(InputError, match="would not read back"):
        neutralize_file(source, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "old"


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name != "xl/worksheets/sheet2.xml"}


def cells(path):
    rows = openpyxl.load_workbook(path).worksheets[1].iter_rows()
    return {
        c.coordinate: (c.value, c.number_format, c.font.b, bool(c.hyperlink), bool(c.comment)) for r in rows for c in r
    }


def test_a_workbook_keeps_all_but_its_changed_cells(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        book.add_worksheet("Rights").write("A1", SURE)
        sheet, chart = book.add_worksheet("Photos"), book.add_chart({"type": "bar"})
        sheet.write("B1", "Our photos")
        sheet.write_row("B3", ["sku", "alt", "link"])
        sheet.write_row(
            "B4", [7, SURE, "https://example.org", "=B4*2"], book.add_format({"num_format": "000", "bold": 1})
        )
        sheet.write_formula("C6", '="A man "&"sits."', value="A man sits.")
        sheet.write_comment("C4", "Checked")
        chart.add_series({"values": "=Photos!$B$4:$B$4"})
        sheet.insert_chart("H2", chart)
    result = neutralize_file(tmp_path / "in.xlsx", tmp_path / "out.xlsx")
    assert (result.changed, result.flagged, parts(tmp_path / "out.xlsx")) == (1, 1, parts(tmp_path / "in.xlsx"))
    assert cells(tmp_path / "out.xlsx") == cells(tmp_path / "in.xlsx") | {
        "C4": ("A person waves.", "000", True, False, True)
    }


def test_a_review_only_gains_rows_and_columns(source, tmp_path):
    header, row = ["image_id", "before", "after", "reason", "check"], ["1", "A woman.", "Ana.", "", "c0", "=1+1"]
    with xlsxwriter.Workbook(book := tmp_path / "review.xlsx") as workbook:
        workbook.add_worksheet("My notes").write("A1", "Ask Ana")
        sheet = workbook.add_worksheet("Review")
        sheet.write_row("A1", header)
        sheet.write_row("A2", row)
        sheet.write_comment("B2", "Why?")
    (text := tmp_path / "review.csv").write_bytes(
        f"Révision\r\n{';'.join(header)};\r\n{';'.join(row)}\r\n".encode("cp1252")
    )
    old_parts, old_cells = parts(book), cells(book)
    for review in (book, text):
        neutralize_file(source, tmp_path / "out.csv", review=review)
        assert (read_table(review).strings("before"), read_table(review).strings("picture")) == (
            *(["A woman.", UNSURE], ["", "b.jpg"]),
        )
    assert (parts(book), cells(book).items() >= old_cells.items()) == (old_parts, True)
    assert text.read_bytes().startswith(
        b"R\xe9vision\r\nimage_id;before;after;reason;check;;page;picture;decision\r\n1;"
    )
    assert ";c0;=1+1;;;\r\nb.jpg;" in text.read_bytes().decode("cp1252")
