import shutil
from pathlib import Path

from labelling_samples import photos, reply, saved, sitting

from evenlens.data.tasks.judgments import load_judgments
from evenlens.workflows.search.prove.answers import Answers

FORMATS = Path(__file__).parents[3] / "formats"


def test_the_first_answers_open_and_their_journal_restores_a_later_one(tmp_path):
    file = Path(shutil.copy(FORMATS / "answers.v1.csv", tmp_path / "answers.csv"))
    assert load_judgments(file) == {"a café cook": {"a/1.jpg": 1, "a/2.jpg": 0}}
    shutil.copy(FORMATS / "answers.v1.journal", tmp_path / ".answers.csv.journal")
    answers = Answers(file, {"gender": ("woman", "man")}, list)
    assert answers.cells(("Kids, running", "a/1.jpg")) == {"relevant": "no", "gender": "woman"}
    assert answers.cells(("kids, running", "a/3.jpg")) == {"relevant": "yes", "gender": "man"}


def test_the_first_label_files_resume(tmp_path):
    shutil.copy(FORMATS / "labels.v1.csv", tmp_path / "labels.csv")
    with sitting(photos(tmp_path)) as session:
        name = reply(session, "man")
    assert saved(tmp_path) == {"001.png": "woman", "010.png": "man", "009.png": "nobody", name: "man"}
    assert list(saved(tmp_path, "sample_weight").values()) == ["3"] * 4
