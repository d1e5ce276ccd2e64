import gzip
import json
import re

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from evenlens.data.captions.find import Entry
from evenlens.data.captions.labels import read_labels
from evenlens.data.captions.read import read_references, read_results
from evenlens.data.captions.sources import read_file
from evenlens.data.tables.join import find_rows
from evenlens.data.tables.read import read_table, write_table
from evenlens.errors import InputError
from evenlens.files import write_bytes

ROWS = [("a.jpg", "A café, by a man."), ("a.jpg", 'A "man" waves'), ("b.jpg", "Two dogs; one cat")]
COCO = {
    "info": {"description": "A man made this"},
    "images": [{"id": 7, "file_name": "a.jpg", "split": "test"}, {"id": 8, "file_name": "b.jpg"}],
    "annotations": [{"image_id": 7 + (file == "b.jpg"), "caption": text, "by": "man"} for file, text in ROWS],
}
KARPATHY = {
    "images": [
        {
            "filename": name,
            "sentences": [
                {"raw": text, "tokens": re.findall(r"\w+", text.lower())} for file, text in ROWS if file == name
            ],
        }
        for name in ("a.jpg", "b.jpg")
    ]
}
CSV = (
    'Image,Caption,who\r\na.jpg,"A café, by a man.",man\r\na.jpg,"A ""man"" waves",man\r\nb.jpg,Two dogs; one cat,\r\n'
)
FILES = {
    "coco.json": json.dumps(COCO, indent=3).encode(),
    "bom.json": json.dumps(COCO, ensure_ascii=False).encode("utf-8-sig"),
    "coco.json.gz": gzip.compress(json.dumps(COCO).encode()),
    "karpathy.json": json.dumps(KARPATHY).encode(),
    "by_id.json": json.dumps({"a.jpg": [ROWS[0][1], ROWS[1][1]], "b.jpg": ROWS[2][1]}).encode(),
    "Flickr8k.token.txt": "".join(f"{file}#{n}\t{text} \tby a man\r\n" for n, (file, text) in enumerate(ROWS)).encode(),
    "excel.csv": CSV.encode("cp1252"),
    "titled.csv": ("Captions by a man\r\n\r\n" + CSV).encode("utf-16"),
    "rows.jsonl": "".join(json.dumps({"file": file, "text": text}) + "\n" for file, text in ROWS).encode(),
}


def saved(tmp_path, name, content):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return path


def copy_rewritten(source, out, edit):
    file = read_file(Entry(source))
    write_bytes(out, file.changed({alt: edit(alt.text) for alt in file.texts})[0])


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_captions(tmp_path, name):
    references = read_references(saved(tmp_path, name, FILES[name]))
    assert references.captions == (('A "man" waves', "A café, by a man."), ("Two dogs; one cat",))
    assert find_rows(["photos/B.JPG", "photos/a.jpg", "c.jpg"], "results", references).tolist() == [1, 0, -1]


@pytest.mark.parametrize("name", FILES)
def test_a_copy_differs_in_its_captions_alone(tmp_path, name):
    def content(path):
        data = gzip.decompress(path.read_bytes()) if name.endswith(".gz") else path.read_bytes()
        return data.replace(b"\0", b"")

    source, out = saved(tmp_path, name, FILES[name]), tmp_path / "out" / name
    copy_rewritten(source, out, lambda text: text.replace("man", "xyz"))
    assert read_references(out).captions[0] == ('A "xyz" waves', "A café, by a xyz.")
    assert content(out).count(b"xyz") == (4 if name == "karpathy.json" else 2)
    assert content(out).replace(b"xyz", b"man") == content(source)


def test_parquet_keeps_its_types_and_workbooks_their_cells(tmp_path):
    table = pa.table({"image_id": [1, 2], "caption": [" a man", None], "score": [0.5, 1.5]})
    parquet.write_table(table, tmp_path / "in.parquet")
    write_table(tmp_path / "in.xlsx", table.to_pydict())
    for suffix in ("parquet", "xlsx"):
        copy_rewritten(tmp_path / f"in.{suffix}", tmp_path / f"out.{suffix}", str.upper)
    assert parquet.read_table(tmp_path / "out.parquet").to_pydict() == table.to_pydict() | {"caption": [" A MAN", None]}
    assert read_table(tmp_path / "out.xlsx").strings("caption") == ["A MAN", ""]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (
            [{"image_id": 1, "caption": "a"}, {"image_id": "1", "caption": "b"}, {"image_id": 2, "caption": ""}],
            "duplicate",
        ),
        ([{"image_id": 1, "caption": None}], "entry 1 .* not text"),
        ([{"image_id": 1, "caption": 7}], "not text"),
        ([{"image_id": 1, "caption": [7]}], "not text"),
        ([{"image_id": 1, "caption": "a" * 10_001}], "limit is 10,000"),
        ([{"image_id": 1, "caption": "\ud83d"}], "half a character"),
        ([{"caption": "a"}], "id is missing"),
        ([{"image_id": 1.5, "caption": "a"}], "id is 1.5"),
        (["a caption"], "list of objects"),
        ([], "no caption"),
        (COCO, "swapped"),
        (COCO | {"images": COCO["images"] * 2}, "duplicate image id 7"),
        (b'[{"image_id": 1, "caption": "a ma', "cut off"),
    ],
)
def test_bad_results_name_their_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=f"bad.json.*{cause}"):
        read_results(saved(tmp_path, "bad.json", content))


def test_a_sentence_with_a_number_sign_is_no_flickr_line(tmp_path):
    (alt,) = read_file(Entry(saved(tmp_path, "a.txt", b"A man in shirt #23 runs."))).texts
    assert (alt.key, alt.text) == ("1", "A man in shirt #23 runs.")


@pytest.mark.parametrize("title", ["Captions of women\n", "\nCaptions\t\r\n\t\r\nExported on Monday\t\r\n\r\n"])
def test_a_title_above_flickr_lines_is_passed_over_and_kept(tmp_path, title):
    lines = "a b.jpg#0\tA man.\na b.jpg#1\tA dog.\n"
    path = saved(tmp_path, "a.txt", (title + lines).encode())
    references = read_references(path)
    assert (references.files, references.captions) == (("a b.jpg",), (("A dog.", "A man."),))
    copy_rewritten(path, tmp_path / "b.txt", str.upper)
    assert (tmp_path / "b.txt").read_bytes().decode() == title + "a b.jpg#0\tA MAN.\na b.jpg#1\tA DOG.\n"


def test_a_header_above_flickr_ids_makes_a_table(tmp_path):
    path = saved(tmp_path, "a.tsv", b"image\tsource\tcaption\na.jpg#0\tweb\tA man.\n")
    assert read_references(path).captions == (("A man.",),)


def test_empty_references_are_counted():
    references = read_references({"1": ["a dog", " "], "2": [""]})
    assert references.ids == (1,)
    assert [note.split()[-1] for note in references.notes] == ["2.", "1."]


def test_ids_join_as_numbers_or_names_but_once_only():
    references = read_references({"42": ["a"], "7.0": ["b"]})
    assert references.ids == (7, 42)
    assert find_rows(["COCO_val2014_000000000042.jpg", "007"], "r", references).tolist() == [1, 0]
    with pytest.raises(InputError, match="duplicate ids"):
        find_rows([42, "000042"], "r", references)
    with pytest.raises(InputError, match="no id in common"):
        find_rows([1, 2], "r", references)


def test_an_identical_result_counts_once():
    assert read_results([{"image_id": 1, "caption": "a man"}] * 2).captions == (("a man",),)


def test_numbers_never_join_partly_by_id_and_partly_by_file():
    images = [{"id": 1, "file_name": "3.jpg"}, {"id": 2, "file_name": "9.jpg"}]
    references = read_references({"images": images, "annotations": [{"image_id": n, "caption": "a"} for n in (1, 2)]})
    assert find_rows([1, 2, 9], "r", references).tolist() == [0, 1, -1]
    assert find_rows([3, 9], "r", references).tolist() == [0, 1]


def test_labels_take_usual_spellings_and_count_the_rest():
    labels = read_labels({"Image ID": [3, 1, 2, 4], "Gender": ["Female ", "M", "unclear", "woman"]})
    assert (labels.ids, labels.genders) == ((1, 3, 4), ("man", "woman", "woman"))
    assert "unclear" in labels.notes[0]
    people = read_labels({"image_id": [1, 1, 2, 2, 3, 3], "gender": ["m", "f", "", "Man.", "f", "woman"]})
    assert (people.ids, people.genders, "several" in people.notes[0]) == ((2, 3), ("man", "woman"), True)
    with pytest.raises(InputError, match="no known label"):
        read_labels({"image_id": [1, 2], "gender": [0, 1]})


KEYS = st.sampled_from(["images", "annotations", "image_id", "id", "caption", "captions", "sentences", "raw", "tokens"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(JSON)
def test_any_json_is_read_or_refused(tmp_path_factory, content):
    try:
        references = read_references(saved(tmp_path_factory.getbasetemp(), "any.json", content))
    except InputError as error:
        assert "any.json" in str(error)
    else:
        assert all(isinstance(text, str) and text.strip() for own in references.captions for text in own)
        assert references.digest()


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.permutations([{"image_id": key, "caption": text} for key in (2, 10, "x.jpg") for text in "ab"]))
def test_the_order_of_rows_does_not_matter(records):
    references = read_references(records)
    assert (references.ids, references.captions) == ((2, 10, "x.jpg"), (("a", "b"),) * 3)
