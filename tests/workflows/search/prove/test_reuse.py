"""The answers of `prove` as `--labels` and `--judgments`."""

import numpy as np
import planted
import pytest
from proving_samples import FILES, GENDERS, SEARCHES, VECTORS, best, broadly, given, repair, rows_of, settle

import evenlens
from evenlens.errors import InputError

POOL = {"data": {"file": FILES}, "vectors": VECTORS, "model": planted.PlantedEncoder(), "queries": SEARCHES}
PRECISION = "relevance.precision_at_20"


def sometimes(query, file):
    return broadly(query, file) and FILES.index(file) % 5 > 0


pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    settle(folder := tmp_path_factory.mktemp("answers"), sometimes, max_cost=0.04)
    return folder / "answers.csv"


def test_only_the_random_pictures_are_labels(answers):
    rows, result = rows_of(answers), evenlens.audit(**POOL, labels=answers, by="gender")
    random = [row["gender"] for row in rows if row["drawn_as"] == "random"]
    assert result.attributes[0].groups == {group: random.count(group) for group in ("Female", "Male")}
    assert len(random) < len(rows) / 4 and any("drawn at random" in note for note in result.notes)
    assert evenlens.fix(**POOL, labels=answers, by="gender", method="rerank").repairs


def test_only_whole_pages_are_judgments_and_an_unanswered_result_is_not_a_wrong_one(answers):
    labelled = POOL | {"data": {"file": FILES, "gender": list(GENDERS.values())}, "judgments": answers}
    whole = {row["query"] for row in rows_of(answers) if row["drawn_as"] == "whole page"}
    truth = np.mean([sometimes(query, file) for query in whole for file in best(query, 20)])
    plain, other = evenlens.audit(**labelled), evenlens.audit(**labelled, repair=repair("balance"))
    assert plain.headline[PRECISION] == pytest.approx(truth) and "relevance.ndcg_at_20" not in plain.headline
    assert other.headline[PRECISION] == pytest.approx(truth, abs=0.06) and "no answer" in other.ungated[PRECISION]
    advice = evenlens.fix(**labelled, method="rerank", max_cost=0.5).recommendation
    assert advice.decision == "unknown" and "evenlens prove" in advice.next


def test_an_unfinished_sheet_is_neither(tmp_path):
    evenlens.prove(**given(tmp_path), sheet=True)
    for use in ("labels", "judgments"):
        with pytest.raises(InputError, match="no finished batch"):
            evenlens.audit(**POOL, groups="gender=Female,Male", **{use: tmp_path / "answers.csv"})
