"""Captions as pandas, transformers, VizWiz, Flickr30k and Conceptual Captions write them."""

import json

import pyarrow as pa
import pytest
from pyarrow import parquet

from evenlens.data.captions.read import read_references, read_results
from evenlens.errors import InputError

ONE, TWO, THREE = "A man, smiling, waves.", 'A man\'s "big" wave', "Two dogs play."


def csv(*rows, separator=","):
    quoted = [['"' + str(cell).replace('"', '""') + '"' for cell in row] for row in rows]
    return "".join(separator.join(row) + "\r\n" for row in quoted)


def saved(tmp_path, name, content):
    path = tmp_path / name
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8", newline="")
    return path


def chat(text):
    asked = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": "Describe the woman."}]}
    return [{"input_text": [asked], "generated_text": [asked, {"role": "assistant", "content": text}]}]


REFERENCES = {
    "printed.csv": csv(("image", "caption"), ("a.jpg", [ONE, TWO]), ("b.jpg", [THREE])),
    "numpy.csv": csv(("image", "captions"), ("a.jpg", f"[{ONE!r}\n {TWO!r}]"), ("b.jpg", [THREE])),
    "tuple.csv": csv(("image", "caption"), ("a.jpg", (ONE, TWO)), ("b.jpg", (THREE,))),
    "json.tsv": csv(("image", "text"), ("a.jpg", json.dumps([ONE, TWO])), ("b.jpg", THREE), separator="\t"),
    "wide.csv": csv(("Image", "Caption 1", "Caption 2"), ("a.jpg", ONE, TWO), ("b.jpg", "", THREE)),
    "pandas-wide.csv": csv(("file", "caption", "caption.1"), ("a.jpg", ONE, TWO), ("b.jpg", THREE, "")),
    "wide.json": [{"file": "a.jpg", "ref1": ONE, "ref2": TWO}, {"file": "b.jpg", "ref1": THREE, "ref2": None}],
    "lists.jsonl": json.dumps({"file": "a.jpg", "caption": [ONE, TWO]})
    + f'\n{{"file": "b.jpg", "caption": "{THREE}"}}',
    "pipes.csv": f"image_name| comment_number| comment\na.jpg| 0| {ONE}\na.jpg| 1| {TWO}\nb.jpg| 0| {THREE}\n",
    "bare.tsv": f"{ONE}\ta.jpg\n{TWO}\ta.jpg\n{THREE}\tb.jpg\n",
    "bare.csv": csv(("a.jpg", 0, ONE), ("a.jpg", 1, TWO), ("b.jpg", 0, THREE), separator=";"),
    "bare.txt": f"a.jpg|{ONE}\na.jpg|{TWO}\n\nb.jpg|{THREE}",
}


@pytest.mark.parametrize("name", REFERENCES)
def test_every_layout_gives_the_same_references(tmp_path, name):
    read = read_references(saved(tmp_path, name, REFERENCES[name]))
    assert (read.ids, read.captions, read.notes) == (("a.jpg", "b.jpg"), ((TWO, ONE), (THREE,)), ())


@pytest.mark.parametrize("wrap", [lambda text: [text], lambda text: [{"generated_text": text}], chat])
def test_a_pipelines_output_is_its_text_however_it_was_saved(tmp_path, wrap):
    records = [{"image_id": 1, "caption": wrap(TWO)}]
    files = [saved(tmp_path, "a.json", records), saved(tmp_path, "a.jsonl", json.dumps(records[0]))]
    files.append(saved(tmp_path, "a.csv", csv(("image_id", "caption"), (1, wrap(TWO)))))
    assert {read_results(source).captions for source in (records, {1: wrap(TWO)}, *files)} == {((TWO,),)}


def test_parquet_lists_beside_the_pictures_themselves(tmp_path):
    table = {"image": [{"bytes": b"x"}] * 2, "caption": [[ONE, TWO], None], "filename": ["a.jpg", "b.jpg"]}
    parquet.write_table(pa.table(table), tmp_path / "a.parquet")
    read = read_references(tmp_path / "a.parquet")
    assert (read.ids, read.captions) == (("a.jpg",), ((TWO, ONE),))


@pytest.mark.parametrize("text", ["[blurred] A man.", "[A man]", "(A man)", '("Stop") and ("Go")', "[1] A dog [2]"])
def test_brackets_in_a_caption_stay_text(text):
    assert read_results({1: text}).captions == ((text,),)


def test_a_broken_list_is_not_scored_as_text():
    with pytest.raises(InputError, match="looks like a list"):
        read_results({1: "['a man's hat']"})


def test_flagged_captions_are_left_out_and_counted(tmp_path):
    rows = [(1, ONE, False, False), (1, "Too blurred.", True, False), (1, "thanks", False, True)]
    names = ("image_id", "caption", "is_precanned", "is_rejected")
    vizwiz = {"images": [{"id": 1}], "annotations": [dict(zip(names, row, strict=True)) for row in rows]}
    for source in (vizwiz, saved(tmp_path, "a.csv", csv(names, *rows))):
        read = read_references(source)
        assert (read.captions, read.notes[0][-4:]) == (((ONE,),), ": 2.")


@pytest.mark.parametrize("row", ["a.jpg#0\tA man.\n", "A man waves.\thttps://example.org/a\n"])
def test_title_lines_are_named(tmp_path, row):
    read = read_references(saved(tmp_path, "a.txt", "A woman sits.\nMade in May\n" + row * 30))
    assert len(read.captions[0]) == 30
    assert "'A woman sits.', 'Made in May'" in read.notes[0]


def test_a_row_with_no_header_that_has_a_cell_too_many_is_refused(tmp_path):
    with pytest.raises(InputError, match="row 2"):
        read_references(saved(tmp_path, "a.csv", "a.jpg,A man waves.\nb.jpg,A man, smiling, waves.\n"))


def test_a_second_text_column_is_named_and_can_be_chosen():
    records = [{"image_id": 1, "caption": ONE, "prediction": TWO, "Mine": THREE}]
    assert "not from 'prediction'" in read_references(records).notes[0]
    with pytest.raises(InputError, match=r"several columns.*'caption', 'prediction'"):
        read_results(records)
    assert (read_results(records, "mine").captions, read_results(records, "mine").notes) == (((THREE,),), ())
    with pytest.raises(InputError, match=r"no key 'other'.*--column"):
        read_results(records, "other")


def test_statuses_are_kept_and_enter_the_digest():
    plain = [{"image_id": 1, "caption": ""}, {"image_id": 2, "caption": ONE, "status": "ok"}]
    marked = read_results([{"image_id": 1, "caption": None, "status": "error"}, plain[1]])
    assert (marked.statuses, marked.captions) == (("error", None), read_results(plain).captions)
    assert marked.digest() != read_results(plain).digest()


def test_captions_with_no_ids_are_numbered_only_on_request(tmp_path):
    for source in (saved(tmp_path, "a.txt", f"{ONE}\n\n{TWO}\n"), [ONE, TWO], [{"text": ONE}, {"text": TWO}]):
        read = read_results(source, ids_optional=True)
        assert (read.ids, read.captions, read.numbered) == ((1, 2), ((ONE,), (TWO,)), True)
        with pytest.raises(InputError):
            read_results(source)


@pytest.mark.parametrize(
    "name", ["alt", "Image Alt Text", "XMP:AltTextAccessibility", "Texto alternativo da imagem", "Alt text (SEO)"]
)
def test_alt_text_is_the_caption_of_results_and_references(tmp_path, name):
    path = saved(tmp_path, "a.csv", csv(("file", "caption", "alt title", name), ("a.jpg", TWO, TWO, ONE)))
    assert {(one.captions, one.columns) for one in (read_results(path), read_references(path))} == {
        (((ONE,),), (name,))
    }
    assert read_references(path, beside_results=True).captions == ((TWO,),)


def test_an_altitude_is_no_alt_text(tmp_path):
    assert read_results(saved(tmp_path, "a.csv", csv(("file", "alt", "caption"), ("a.jpg", 120.5, ONE)))).columns == (
        "caption",
    )
