from itertools import cycle

import numpy as np
import planted
import pytest
from labelling_samples import photos, reply, saved, sitting

import evenlens
from evenlens.errors import InputError
from evenlens.workflows.search.label import progress, sheet
from evenlens.workflows.search.sample import sample

TWO = ["gender=woman,man", "age=young,old"]


class SeesPeople(planted.PlantedEncoder):
    """Takes the pictures with an even number for one person."""

    def encode_images(self, images):
        return super().encode_images(images) + [20 * (-1) ** i.getpixel((0, 0))[0] * planted.THING for i in images]

    def encode_texts(self, texts):
        alone = ["person" in text or "someone" in text for text in texts]
        return super().encode_texts(texts) + np.outer(np.where(alone, 20, -20), planted.THING)


def test_single_people_come_first_and_the_file_goes_straight_into_an_audit(tmp_path):
    folder, model = photos(tmp_path, 200), SeesPeople("sees people")
    with sitting(folder, random=False, model=model) as session:
        for _ in range(60):
            reply(session, lambda name: ["woman", "nobody", "man", "several"][int(name[:3]) % 4])
    weights = {name: float(weight) for name, weight in saved(tmp_path, "sample_weight").items()}
    alone = [name for name in weights if int(name[:3]) % 2 == 0]
    assert len(alone) > 42
    assert sum(weights.values()) == pytest.approx(200, abs=0.5)
    assert max(map(weights.get, alone)) * 4 < max(weights.values())
    result = evenlens.audit(folder, labels=tmp_path / "labels.csv", model=model)
    assert {(skew.ranked, skew.k) for skew in result.skew} == {("labelled", len(alone) // 10), ("labelled", 20)}
    counts = result.attributes[0]
    assert (set(counts.groups), sum(counts.groups.values())) == ({"woman", "man"}, len(alone))


def test_attributes_are_asked_in_turn_and_nobody_answers_them_all(tmp_path):
    folder = photos(tmp_path)
    with sitting(folder, groups=TWO) as session:
        empty, person = reply(session, "nobody"), reply(session, "can't tell")
    with sitting(folder, groups=TWO) as session:
        assert reply(session, "old") == person
    assert saved(tmp_path) == {empty: "nobody", person: "can't tell"}
    assert saved(tmp_path, "age") == {empty: "nobody", person: "old"}


@pytest.mark.parametrize("label", ["nobody", "several"])
def test_nobody_or_several_on_the_second_question_replaces_the_first_answer(tmp_path, label):
    with sitting(photos(tmp_path), groups=TWO) as session:
        name = reply(session, "man")
        reply(session, label)
        assert saved(tmp_path) == saved(tmp_path, "age") == {name: label}
        assert session.undo("a")["message"] == f"Took back “{label}” for gender and age."
    assert (saved(tmp_path), saved(tmp_path, "age")) == ({name: "man"}, {name: ""})


@pytest.mark.parametrize("while_open", [True, False])
def test_saving_an_older_copy_keeps_its_corrections_and_loses_no_later_answer(tmp_path, while_open):
    folder, file = photos(tmp_path, 30), tmp_path / "labels.csv"
    with sitting(folder, groups=TWO) as session:
        early = [reply(session, label) for label in ["man", "old"] * 5 + ["man"]]
        older = file.read_text().replace("man", "woman", 1).replace(f"{early[2]},man", f"{early[2]},")
        for label in ["young"] + ["man", "young"] * 19:
            reply(session, label)
        genders, ages = saved(tmp_path), saved(tmp_path, "age")
        file.write_text(older)
        notes = session.show("a")["notes"] if while_open else ()
    with sitting(folder, groups=TWO) as session:
        assert "older copy" in (notes or session.task.notes)[0]
    assert len(genders) == 25 and saved(tmp_path, "age") == ages
    assert saved(tmp_path) == genders | {early[0]: "woman", early[2]: ""}
    assert sum(map(float, saved(tmp_path, "sample_weight").values())) == pytest.approx(30, abs=0.2)


def test_a_deleted_row_or_file_stays_deleted(tmp_path):
    folder, file = photos(tmp_path), tmp_path / "labels.csv"
    with sitting(folder) as session:
        names = [reply(session, "man") for _ in range(5)]
    file.write_text("".join(line for line in file.read_text().splitlines(True) if names[1] not in line))
    with sitting(folder):
        assert len(saved(tmp_path)) == 4
    file.unlink()
    with sitting(folder) as session:
        reply(session, "woman")
    with sitting(folder):
        assert list(saved(tmp_path).values()) == ["woman"]


def test_a_cleared_cell_is_asked_again_and_a_typo_shown_at_once(tmp_path):
    file = tmp_path / "labels.csv"
    with sitting(photos(tmp_path)) as session:
        first, last = reply(session, "woman"), reply(session, "man")
        file.write_text(file.read_text().replace(f"{last},man", f"{last},").replace("woman", "wmoan"))
        assert "'wmoan'" in session.show("a")["notes"][0]
        assert last in [reply(session, "woman") for _ in range(2)]
        assert saved(tmp_path)[first] == "wmoan"


def test_a_folder_that_is_briefly_away_skips_no_picture(tmp_path):
    folder = photos(tmp_path, 30)
    with sitting(folder) as session:
        reply(session, "man")
        folder.rename(tmp_path / "away")
        while (view := session.show("a"))["question"]:  # the pictures that were prepared ahead
            reply(session, "man")
        assert view["waits"] and "can't be read just now" in view["warning"] and not view["status"].ending
        (tmp_path / "away").rename(folder)
        while session.show("a")["question"]:
            reply(session, "man")
    assert len(saved(tmp_path)) == 30 and session.skipped == ()


@pytest.mark.parametrize(
    ("size", "labels", "offered"), [(6, "woman man", ""), (50, "man", "none"), (50, "woman man", "own")]
)
def test_a_finished_folder_is_offered_only_a_fix_that_succeeds(tmp_path, size, labels, offered):
    folder, answers = photos(tmp_path, size), cycle(labels.split())
    with sitting(folder) as session:
        assert session.task.result(()) is None and not (tmp_path / "labels.csv").exists()
        for _ in range(size):
            reply(session, next(answers))
    result = session.task.result(())
    assert "Every picture is answered" in result.summary and "same command" not in result.summary
    assert ("evenlens fix" in result.next, "--labels" in result.next) == (bool(offered), offered == "own")
    if offered:
        labelled = {"labels": tmp_path / "labels.csv"} if offered == "own" else {}
        assert evenlens.fix(folder, groups="gender=woman,man", model=planted.PlantedEncoder(), **labelled).repairs


def test_undo_goes_back_answer_by_answer_and_skips_no_picture(tmp_path):
    with sitting(photos(tmp_path)) as session:
        names = [reply(session, "man") for _ in range(3)]
        for _ in range(3):
            session.undo("a")
        assert saved(tmp_path) == {}
        assert "nothing to undo" in session.undo("a")["warning"]
        assert [reply(session, "woman") for _ in range(3)] == names
    assert saved(tmp_path, "sample_weight") == dict.fromkeys(names, "4")


def test_tabs_get_different_pictures_until_the_last_whose_first_answer_is_kept(tmp_path):
    with sitting(photos(tmp_path, 2)) as session:
        left = session.show("a")["question"]
        other = reply(session, "man", "b")
        assert reply(session, "woman", "b") == left["name"] != other
        late = session.answer("a", left["key"], "gender", "man")
    assert "was kept" in late["warning"] and late["question"] is None
    assert saved(tmp_path) == {other: "man", left["name"]: "woman"}


def test_a_file_that_a_spreadsheet_saved_is_resumed_even_in_mid_sitting(tmp_path):
    folder, file = photos(tmp_path), tmp_path / "labels.csv"
    resaved = (
        "Gender;File;sample_weight;sample_priority;note;\r\n"
        "Woman;003.png;5,5;5;né;x\r\n;;;;;\r\nman;gone.png;2,5;5;;\r\n"
    )
    file.write_bytes(resaved.encode("cp1252"))
    with sitting(folder) as session:
        assert session.show("a")["status"].progress[0].bars == [("woman", 1, 200), ("man", 0, 200)]
        names = [reply(session, "man")]
        file.write_bytes(file.read_bytes().replace(b"Woman", b"nobody"))
        names += [reply(session, "man") for _ in range(2)]
    assert saved(tmp_path, key="File") == {"003.png": "nobody", "gone.png": "man"} | dict.fromkeys(names, "man")
    assert [saved(tmp_path, name, "File")["003.png"] for name in ("note", "Unnamed: 5", "sample_weight")] == [
        "né",
        "x",
        "3",
    ]


def test_labels_from_elsewhere_stand_for_themselves(tmp_path):
    folder = photos(tmp_path)
    (tmp_path / "labels.csv").write_text("file,gender\n000.png,Female\n001.png,man\n001.png,man\n")
    with sitting(folder) as session:
        assert "'female'" in " ".join(session.task.notes)
        names = [reply(session, "man") for _ in range(2)]
    assert saved(tmp_path, "sample_weight") == {"000.png": "1", "001.png": "1"} | dict.fromkeys(names, "5")


def test_a_table_from_sample_is_filled_in_and_keeps_its_weights(tmp_path):
    folder = photos(tmp_path)
    sample(folder, n=3, by="gender", out=tmp_path / "labels.csv")
    drawn = saved(tmp_path, "sample_weight")
    with sitting(folder) as session:
        assert {reply(session, "man") for _ in range(3)} == drawn.keys()
        assert session.show("a")["question"] is None
    assert saved(tmp_path, "sample_weight") == dict.fromkeys(drawn, "4")


@pytest.mark.parametrize(
    "content", ["name,price\nlamp,3\n", "file,gender\nother.png,man\n", 'file,gender\n"000.png,m\n']
)
def test_a_file_that_cannot_be_resumed_is_left_alone(tmp_path, content):
    (tmp_path / "labels.csv").write_text(content)
    with pytest.raises(InputError, match=r"labels\.csv"), sitting(photos(tmp_path)):
        pass
    assert (tmp_path / "labels.csv").read_text() == content


def test_an_answer_that_cannot_be_saved_is_asked_again(tmp_path, monkeypatch):
    def full(*_):
        raise InputError("No space left")

    with sitting(photos(tmp_path)) as session:
        before = session.show("a")
        with monkeypatch.context() as patch, pytest.raises(InputError):
            patch.setattr(sheet, "write_table", full)
            reply(session, "man")
        assert session.show("a") == before


def test_a_table_shows_each_readable_picture_once(tmp_path):
    folder, table = photos(tmp_path, 3), tmp_path / "captions.csv"
    (folder / "002.png").write_bytes(b"damaged")
    table.write_text("file,caption\n000.png,a\n000.png,b\n001.png,c\n002.png,d\nlost.png,e\n")
    with sitting(table, images=folder) as session:
        assert {reply(session, "man") for _ in range(2)} == {"000.png", "001.png"}
        assert session.show("a")["question"] is None
    assert {skipped.item for skipped in session.skipped} == {"002.png", "lost.png"}


def test_enough_needs_every_group(tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "ENOUGH", 2)
    with sitting(photos(tmp_path)) as session:
        for label in ("man", "man", "man", "nobody", "woman"):
            reply(session, label)
        assert "1 more of woman" in session.show("a")["status"].lines[-1]
        reply(session, "woman")
        assert "stop here" in session.show("a")["status"].ending[0]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--groups", "gender=woman,Nobody"], "forms no group"),
        (["--groups", "file=a,b"], "already have a column"),
        (["--groups", "gender=woman"], "ATTRIBUTE=A,B"),
        (["--groups", "gender=woman,man", "--port", "70000"], "--port"),
    ],
)
def test_bad_options(cli, tmp_path, more, message):
    done = cli("label", photos(tmp_path, 2), "--out", tmp_path / "labels.csv", "--random", *more)
    assert done.returncode == 2 and message in done.stderr
