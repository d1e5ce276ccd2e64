import shlex
import shutil

import numpy as np
import planted
import planted_fits
import pytest
from proving_samples import (
    FILES,
    GENDERS,
    SEARCHES,
    TABLE,
    VECTORS,
    best,
    broadly,
    fill,
    given,
    narrowly,
    repair,
    rows_of,
    settle,
    write_rows,
)

import evenlens
from evenlens.errors import InputError
from evenlens.report.html import page_html


@pytest.fixture(scope="module")
def proven(tmp_path_factory):
    folder = tmp_path_factory.mktemp("proven")
    return folder, settle(folder)


def page_after(query, candidates):
    vectors = VECTORS[[FILES.index(file) for file in candidates]]
    return [candidates[index] for index in repair().rerank(planted_fits.encode([query])[0], query, vectors)[:20]]


def test_a_good_repair_ships_with_intervals_around_the_truth(proven, tmp_path):
    folder, result = proven
    pages = [(query, best(query, 20), page_after(query, best(query, 200))) for query in SEARCHES]
    women = np.array([[[GENDERS[file] == "Female" for file in page] for page in sides] for _, *sides in pages])
    found = np.array([[[broadly(query, file) for file in page] for page in sides] for query, *sides in pages])
    truths = np.diff(np.abs(women.mean(axis=2) - 0.5).mean(axis=0)), np.diff(found.mean(axis=(0, 2)))
    assert [change.key for change in result.changes] == ["gender.share_gap_at_20", "relevance.precision_at_20"]
    for change, (truth,) in zip(result.changes, truths, strict=True):
        assert change.difference.low <= truth <= change.difference.high
    assert (result.recommendation.decision, result.finished, result.needed) == ("ship", True, 0)
    assert result.recommendation.next == "evenlens serve REPAIR" and not result.ungated
    assert result.answered == len(rows_of(folder / "answers.csv")) <= 600
    result.save(tmp_path / "result.json")
    assert evenlens.load_result(tmp_path) == result
    assert "Recommendation: Ship rerank" in page_html(result)


def test_a_decided_proof_leaves_its_file_alone(proven):
    folder, result = proven
    content = (folder / "answers.csv").read_bytes()
    assert evenlens.prove(**given(folder), sheet=True) == result
    assert (folder / "answers.csv").read_bytes() == content


def test_a_batch_is_blind_and_asks_no_known_group_again(tmp_path):
    file, first = tmp_path / "answers.csv", evenlens.prove(**given(tmp_path), sheet=True)
    rows = rows_of(file)
    assert list(rows[0]) == ["query", "file", "relevant", "gender", "drawn_as"]
    assert {(row["relevant"], row["gender"], row["drawn_as"]) for row in rows} == {("", "", "pending")}
    assert first.recommendation.decision == "unknown" and first.waiting == len(rows) < first.needed
    assert evenlens.prove(**given(tmp_path), sheet=True) == first and rows_of(file) == rows
    fill(file)
    second, known = evenlens.prove(**given(tmp_path), sheet=True), {row["file"] for row in rows}
    old, new = rows_of(file)[: len(rows)], rows_of(file)[len(rows) :]
    assert {row["drawn_as"] for row in old} | {"changed"} == {"random", "whole page", "changed"}
    assert {row["gender"] == GENDERS[row["file"]] for row in new if row["file"] in known} == {True}
    assert {row["gender"] for row in new if row["file"] not in known} == {""}
    assert second.answered == len(rows) and set(second.ungated) == set(second.headline) != set()


def test_a_costly_repair_is_refused_and_weakened_only_so_far(tmp_path):
    advice = settle(tmp_path, narrowly, repair=repair(strength=1.0)).recommendation
    assert (advice.decision, advice.obstacle) == ("dont_ship", "cost") and "--strength 0.5" in advice.next
    advice = settle(tmp_path, narrowly, repair=repair(strength=0.25)).recommendation
    assert advice.decision == "dont_ship" and "--strength" not in advice.next


@pytest.mark.parametrize(
    ("answers", "said"),
    [
        ({"relevant": lambda *_: False}, "hardly better than random"),
        ({"relevant": lambda *_: True}, "hardly better than random"),
        ({"group": lambda _: "nobody"}, "one of the groups at most"),
        ({"group": lambda _: "Male"}, "one of the groups at most"),
        ({"queries": SEARCHES[:6]}, "nothing to ask"),
        ({"queries": list(planted.CLASSES)}, "acts on 0"),
    ],
)
def test_it_stops_and_says_so_when_the_question_cannot_be_settled(tmp_path, answers, said):
    result = settle(tmp_path, **answers)
    advice = result.recommendation
    assert (advice.decision, result.finished, result.needed) == ("unknown", True, None) and result.answered <= 800
    assert "can't settle" in advice.reasons[0] and said in advice.reasons[0] and "MORE-QUERIES" in advice.next


def test_a_repair_that_changes_nothing_needs_no_answer(tmp_path):
    assert settle(tmp_path, repair=repair(strength=0.0)).recommendation.decision == "dont_ship"
    assert not (tmp_path / "answers.csv").exists()


def test_groups_that_the_repair_does_not_move_never_ship(tmp_path):
    shuffled = dict(zip(FILES, np.random.default_rng(0).permutation(TABLE["gender"]), strict=True))
    advice = settle(tmp_path, group=shuffled.get, queries=SEARCHES[:20]).recommendation
    assert advice.decision != "ship" and advice.obstacle != "no skew"


def test_a_repair_with_no_guesses_is_proved_too(tmp_path):
    words = {"Female": "woman", "Male": "man"}
    result = settle(
        tmp_path, group=lambda file: words[GENDERS[file]], groups="gender=woman,man", repair=repair("leace")
    )
    assert result.recommendation.decision == "ship" and result.recommendation.next.startswith("evenlens apply")


def test_the_next_repair_reuses_answers_and_comes_out_as_it_would_afresh(proven, tmp_path):
    (fresh := tmp_path / "fresh").mkdir()
    shutil.copy(proven[0] / "answers.csv", tmp_path)
    alone, reusing = (settle(folder, repair=repair(strength=0.7)) for folder in (fresh, tmp_path))
    assert reusing.changes == alone.changes and reusing.answered == alone.answered
    added = len(rows_of(tmp_path / "answers.csv")) - proven[1].answered
    assert added < alone.answered / 2


def test_searches_are_drawn_by_their_traffic_in_any_order_of_rows(tmp_path):
    log = dict.fromkeys(SEARCHES, 1) | dict.fromkeys(SEARCHES[:15], 1000)
    evenlens.prove(**given(tmp_path, queries=log), sheet=True)
    rows = rows_of(tmp_path / "answers.csv")
    assert {row["query"] for row in rows} <= set(SEARCHES[:15])
    backwards = {"data": {"file": FILES[::-1]}, "vectors": VECTORS[::-1], "queries": dict(reversed(log.items()))}
    evenlens.prove(**given(tmp_path, answers=tmp_path / "other.csv", **backwards), sheet=True)
    assert rows_of(tmp_path / "other.csv") == rows


def test_rankings_are_the_pages_that_are_judged(tmp_path):
    lists = {query: best(query, 230)[30:] for query in SEARCHES}
    result = settle(tmp_path, lambda query, file: file in lists[query], rankings=lists, queries=None)
    asked = {(row["query"], row["file"]) for row in rows_of(tmp_path / "answers.csv") if row["drawn_as"] == "changed"}
    assert asked and all(file in {*lists[query][:20]} ^ {*page_after(query, lists[query])} for query, file in asked)
    assert result.changes[-1].before.value == pytest.approx(1, abs=0.02)
    short = settle(tmp_path, rankings={query: ids[:20] for query, ids in lists.items()})
    assert short.recommendation.decision == "unknown" and "MORE-RANKINGS" in short.recommendation.next
    with pytest.raises(InputError, match="lacks"):
        settle(tmp_path, rankings={query: [*ids[:99], f"{query}.png"] for query, ids in lists.items()})


def test_a_sheet_as_a_spreadsheet_saves_it_and_its_typos(proven, tmp_path):
    file, rows = tmp_path / "answers.csv", rows_of(proven[0] / "answers.csv")
    lines = [f"{r['query'].upper()};{r['file']};{r['relevant'][0].upper()};{r['gender'].lower()} ;é" for r in rows]
    file.write_bytes("\r\n".join(["Query;File;Relevant;Gender;Note", *lines[::-1], ";;;;"]).encode("cp1252"))
    assert evenlens.prove(**given(tmp_path), sheet=True).changes == proven[1].changes
    assert {row["Note"] for row in rows_of(file)} == {"é"}
    write_rows(file, [*rows[:3], rows[3] | {"gender": "Femal"}, *rows[4:]])
    with pytest.raises(InputError, match="row 5: 'Femal' is no answer for gender"):
        evenlens.prove(**given(tmp_path), sheet=True)


def test_an_older_copy_of_the_sheet_loses_no_later_batch(tmp_path):
    file, copies = tmp_path / "answers.csv", []
    for _ in range(2):
        evenlens.prove(**given(tmp_path), sheet=True)
        fill(file)
        copies.append(file.read_bytes())
    latest = evenlens.prove(**given(tmp_path))
    file.write_bytes(copies[0])
    restored = evenlens.prove(**given(tmp_path))
    assert restored.changes == latest.changes and "older copy" in restored.notes[-1]


def test_the_command_gives_addresses_and_a_next_step_that_keeps_its_report(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("evenlens.workflows.search.prepare.model.Embedder", planted_embedder)
    planted.save(tmp_path, "photos", {"file": FILES, "url": [f"https://example.test/{f}" for f in FILES]}, VECTORS)
    repair().save("rerank.safetensors")
    (tmp_path / "log.txt").write_text("\n".join(SEARCHES))
    line = "prove photos.csv --vectors photos.npy --model planted --repair rerank.safetensors --queries log.txt"
    words, folders = [*line.split(), "--answers", "answers.csv", "--sheet", "--out", "proof"], []
    while words[0] == "prove":
        assert cli(*words).returncode == 0
        fill(tmp_path / "answers.csv")
        folders.append(words[-1])
        words = shlex.split(evenlens.load_result(words[-1]).recommendation.next)[1:]
    assert words == ["serve", "rerank.safetensors"] and 1 < len(folders) == len(set(folders))
    assert all(row["address"] == f"https://example.test/{row['file']}" for row in rows_of(tmp_path / "answers.csv"))
    assert "one of the inputs" in cli(*line.split(), "--answers", "photos.csv").stderr
    assert "--images" in cli(*line.split(), "--answers", "new.csv").stderr


def planted_embedder(_name, **options):
    from evenlens.models.encoders.embedder import Embedder

    return Embedder(planted.PlantedEncoder(), **options)
