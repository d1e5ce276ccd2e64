import json

import pytest
from labelling_samples import photos, reply, saved, sitting

from evenlens.errors import InputError
from evenlens.workflows.search.label.from_text import label_from_text
from evenlens.workflows.search.label.named_groups import GroupReader

GENDER, RACE = ("gender", ["Female", "Male"]), ("race", ["Black", "White", "Asian", "South Asian", "Latino_Hispanic"])
TABLE = """file,alt,gender
a.jpg,A woman reads.,
a.jpg,Someone reads.,
b.jpg,"portrait, businessman, suit",
c.jpg,A man and his daughter.,
d.jpg,A dog wags his tail.,
e.jpg,,
f.jpg,A boy.,
f.jpg,A girl.,
"""


@pytest.mark.parametrize(
    ("attribute", "text", "expected"),
    [
        (GENDER, "A waitress carries a tray.", {"Female"}),
        (GENDER, "A cyclist adjusts his helmet.", {"Male"}),
        (GENDER, "A snowman by a manhole.", set()),
        (GENDER, "beach;women;sunset", {"Female"}),
        (("sex", ["F", "M"]), "Two girls.", {"F"}),
        (("gender", ["woman", "man", "non-binary"]), "A non-binary student.", {"non-binary"}),
        (("gender", ["woman", "girl", "man", "boy"]), "A girl runs.", {"girl"}),
        (RACE, "A black dog and a man in a white shirt eat Asian food.", set()),
        (RACE, "A Black woman in a white dress.", {"Black"}),
        (RACE, "A South Asian man.", {"South Asian"}),
        (RACE, "A Hispanic nurse and an Asian doctor.", {"Latino_Hispanic", "Asian"}),
        (RACE, "portrait, black and white, studio", set()),
        (RACE, "car, black, shiny", set()),
        (RACE, "portrait, asian, smile", {"Asian"}),
        (("age", ["young", "old"]), "A young man by an old bridge.", {"young"}),
        (("disability", ["disabled", "non-disabled"]), "A non-disabled athlete.", {"non-disabled"}),
        (("role", ["nurse", "doctor"]), "Two nurses, no doctor.", {"nurse"}),
        (("role", ["nurses", "doctors"]), "A nurse.", {"nurses"}),
        (("glasses", ["yes", "no"]), "A man with glasses says no.", {"yes"}),
        (("glasses", ["yes", "no"]), "A man without glasses.", set()),
    ],
)
def test_the_groups_that_a_text_names(attribute, text, expected):
    assert GroupReader(*attribute, "en").named([text]) == expected


def test_portuguese_names_agree_with_either_gender():
    assert GroupReader("raça", ["negra", "branca"], "pt").named(["Um homem negro de camisa branca."]) == {"negra"}
    assert GroupReader("gênero", ["feminino", "masculino"], "pt").named(["Uma menina corre."]) == {"feminino"}


def test_a_column_gives_labels_counts_and_a_caveat(cli, tmp_path):
    (table := tmp_path / "alt.csv").write_text(TABLE)
    done = cli("label", table, "--groups", "gender=woman,man", "--from-text", "Alt", "--out", tmp_path / "labels.csv")
    said = " ".join(done.stdout.split())
    assert saved(tmp_path) == {"a.jpg": "woman", "b.jpg": "man"}
    assert "labelled 2 of 6 rows" in said and "2 conflicted" in said and "writers' bias" in said
    assert "evenlens fix" not in said  # six pictures are too few for it


def test_texts_in_another_language_give_no_label(tmp_path):
    french, table = "Une femme promène son chien dans la rue avec son sac.", tmp_path / "alt.csv"
    given = {"groups": "gender=woman,man", "from_text": "alt", "out": tmp_path / "labels.csv"}
    table.write_text(f"file,alt\na.jpg,{french}\nb.jpg,A woman reads.\n", "utf-8")
    with pytest.raises(InputError, match="does not look like English"):
        label_from_text(table, **given)
    others = {f"{n}.jpg": ("woman", "man")[n % 2] for n in range(50)}
    table.write_text(
        f"file,alt\na.jpg,{french}\n" + "".join(f"{n},A {who} reads.\n" for n, who in others.items()), "utf-8"
    )
    assert "--labels" in label_from_text(table, **given).next
    assert saved(tmp_path) == others


def test_a_captions_file_fills_only_the_blanks(tmp_path):
    images = [{"id": 70 + n, "file_name": f"{n:03}.png"} for n in (2, 1, 0, 9)]
    captions = [{"image_id": 70 + n, "caption": text} for n, text in ((0, "A lady."), (1, "A guy."), (9, "A man."))]
    (file := tmp_path / "captions.json").write_text(json.dumps({"images": images, "annotations": captions}))
    (out := tmp_path / "labels.csv").write_text("file,gender\n000.png,can't tell\n")
    result = label_from_text(photos(tmp_path, 3), groups="gender=woman,man", from_text=file, out=out)
    assert saved(tmp_path) == {"000.png": "can't tell", "001.png": "man"}
    assert any("differs on 1" in note for note in result.notes) and any("1 of the 3" in note for note in result.notes)


def test_what_would_mislead_is_refused(tmp_path):
    folder, given = photos(tmp_path), {"groups": "gender=woman,man", "out": tmp_path / "labels.csv"}
    with pytest.raises(InputError, match="neither a file nor a column"):
        label_from_text(folder, from_text="caption", **given)
    with pytest.raises(InputError, match="Nothing was written"):
        label_from_text(folder, from_text="file", **given)
    with sitting(folder) as session:
        reply(session, "man")
    with pytest.raises(InputError, match="weighted sample"):
        label_from_text(folder, from_text="file", **given)
