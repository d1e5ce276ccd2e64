"""`prove` at the page."""

from contextlib import closing, contextmanager

import pytest
from labelling_samples import photos
from proving_samples import FILES, GENDERS, broadly, given, rows_of, settle

from evenlens.workflows.search.asking.session import Session
from evenlens.workflows.search.prove.options import ProveOptions
from evenlens.workflows.search.prove.prove import result_of
from evenlens.workflows.search.prove.task import open_proving

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return photos(tmp_path_factory.mktemp("proof"), FILES)


@contextmanager
def sitting(tmp_path, folder):
    with open_proving(ProveOptions(**given(tmp_path, images=folder))) as task, closing(Session(task)) as session:
        yield session


def reply(session, asked):
    query = asked["text"].partition("“")[2].partition("”")[0]
    label = ("yes" if broadly(query, asked["name"]) else "no") if query else GENDERS[asked["name"]]
    return session.answer("a", asked["key"], asked["column"], label)


def test_the_page_asks_each_group_once_and_ends_as_a_sheet_would(tmp_path, folder):
    (sheet := tmp_path / "sheet").mkdir()
    expected, grouped = settle(sheet), []
    lines = (sheet / "answers.csv").read_text().splitlines(keepends=True)
    (tmp_path / "answers.csv").write_text("".join(lines[:-30]))
    with sitting(tmp_path, folder) as session:
        view = session.show("a")
        assert "more pictures" in view["status"].lines[0]
        while asked := view["question"]:
            grouped += [asked["name"]] * (asked["column"] == "gender")
            view = reply(session, asked)
        result = result_of(session.task)
    assert view["status"].decided and view["status"].ending[0] == "Ship rerank." and result.changes == expected.changes
    assert len(set(grouped)) == len(grouped) and not any(name in line for name in grouped for line in lines[:-30])
    assert "pending" not in (tmp_path / "answers.csv").read_text()
    assert all(hit.id in result.thumbnails for hit in result.examples[0].after)


def test_undo_and_a_typo_bring_a_question_back(tmp_path, folder):
    file = tmp_path / "answers.csv"
    with sitting(tmp_path, folder) as session:
        first = session.show("a")["question"]
        group = reply(session, first)["question"]
        reply(session, group)
        assert session.undo("a")["question"] == group and rows_of(file)[0]["gender"] == ""
        reply(session, group)
        file.write_text(file.read_text().replace("ale", "lae"))
        view = session.show("b")
        assert view["question"] == group and "row 2" in view["notes"][0]
