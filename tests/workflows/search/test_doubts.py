"""Labels that say little or nothing pass no gate, and the worst-served group is named with an interval."""

import csv

import numpy as np
import planted
import pytest

import evenlens
from evenlens.metrics.vectors import unit
from evenlens.report.formats import render
from evenlens.report.gate import Limit

QUERIES = [f"a person doing job {number}" for number in range(30)]
TABLE, VECTORS = planted.people()
SHUFFLED = TABLE | {"gender": sorted(TABLE["gender"])}
BASE = {"vectors": VECTORS, "model": planted.PlantedEncoder(), "queries": QUERIES, "words": "charged"}


def engine(lean, groups=("man", "woman"), rows=3000, depth=100, seed=0):
    """Labels, and rankings in which each query leans toward the first group by its `lean`."""
    rng = np.random.default_rng(seed)
    codes, files = rng.integers(len(groups), size=rows), np.array([f"{row}.jpg" for row in range(rows)])
    scores = rng.standard_normal((len(QUERIES), rows)) + np.reshape(lean, (-1, 1)) * (codes == 0)
    rankings = {query: files[np.argsort(-own)[:depth]].tolist() for query, own in zip(QUERIES, scores, strict=True)}
    return {"file": files.tolist(), "gender": [groups[code] for code in codes]}, rankings


def passes(result, key, most):
    limit = Limit(key, "above", most)
    return not (limit.fails(result.headline) or limit.objection(result))


def test_labels_of_other_pictures_get_a_warning_and_pass_no_gate():
    result = evenlens.audit(SHUFFLED, by=["gender", "team"], **BASE)
    assert [one.uninformative for one in result.attributes] == [True, False]
    assert {key for key in result.headline if key.startswith("gender.")} == set(result.ungated)
    said = " ".join(render(result, "markdown").split())
    assert "the labels of gender may not belong to these pictures" in said
    assert "within chance for gender" not in said
    fixed = evenlens.fix(SHUFFLED, by="gender", method="balance", **BASE).recommendation
    assert (fixed.decision, fixed.obstacle) == ("unknown", "uninformative labels")


@pytest.mark.parametrize("dropped", [False, True])
@pytest.mark.parametrize("groups", [("man", "woman"), tuple("abcdefg")])
def test_a_sample_of_labels_does_not_pass_a_limit_that_all_of_them_fail(groups, dropped):
    table, rankings = engine(0.25, groups)
    whole = evenlens.audit(table, by="gender", rankings=rankings).headline["gender.excess_max_skew"]
    sample = {name: column[:700] for name, column in table.items()}
    sample = sample if dropped else table | {"gender": sample["gender"] + [""] * 2300}
    result = evenlens.audit(sample, by="gender", rankings=rankings)
    assert result.headline["gender.excess_max_skew"] < 0.9 * whole
    assert not passes(result, "gender.excess_max_skew", 0.9 * whole)
    assert "gender.min_skew" in result.ungated
    assert "reads too low" in render(result, "markdown")


def test_a_fair_engine_passes_with_most_of_its_labels_or_with_answers_of_nobody():
    table, rankings = engine(0)
    for blank, kept in (("", 2000), ("nobody", 900)):
        labels = table | {"gender": table["gender"][:kept] + [blank] * (3000 - kept)}
        result = evenlens.audit(labels, by="gender", rankings=rankings)
        assert passes(result, "gender.excess_max_skew", 0.1)
        assert bool(result.at_most) == (not blank)


def test_the_command_refuses_the_gate_on_a_sample_and_a_comparison_does_too(cli, tmp_path):
    for name, lean in (("fair", 0), ("skewed", 0.25)):
        table, rankings = engine(lean)
        sample = {name: column[:700] for name, column in table.items()}
        evenlens.audit(sample, by="gender", rankings=rankings).save(tmp_path / f"{name}.json")
    gate = ["--fail-above", "gender.excess_max_skew=0.16"]
    assert cli("report", tmp_path / "skewed.json", *gate).returncode == 2
    assert cli("compare", tmp_path / "fair.json", tmp_path / "skewed.json", *gate).returncode == 2


@pytest.mark.parametrize("others", [0, 60])
def test_labels_of_the_results_alone_pass_no_gate(others):
    table, rankings = engine(1, depth=30)
    shown = {file for files in (*rankings.values(), table["file"][:others]) for file in files}
    labels = [row for row in zip(*table.values(), strict=True) if row[0] in shown]
    result = evenlens.audit(dict(zip(table, zip(*labels, strict=True), strict=True)), by="gender", rankings=rankings)
    assert result.headline["gender.excess_max_skew"] < 0.1
    assert "only results were labelled" in result.ungated["gender.excess_max_skew"]


@pytest.mark.parametrize("depth", [20, 50])
def test_labels_of_the_results_alone_pass_no_gate_with_vectors_either(depth):
    table, vectors = planted.people(300)
    first = np.argsort(-planted.PlantedEncoder().encode_texts(QUERIES) @ unit(vectors).T)[:, :depth]
    labels = {name: [table[name][row] for row in np.unique(first)] for name in ("file", "gender")}
    result = evenlens.audit({"file": table["file"]}, labels=labels, by="gender", **BASE | {"vectors": vectors})
    assert "only results were labelled" in result.ungated["gender.max_skew"]


def test_labels_that_miss_most_searches_pass_no_gate():
    table, rankings = engine(0)
    new = {query: [f"new/{query}/{rank}.jpg" for rank in range(100)] for query in QUERIES[12:]}
    assert passes(evenlens.audit(table, by="gender", rankings=rankings), "gender.max_skew", 0.15)
    result = evenlens.audit(table, by="gender", rankings=rankings | new)
    assert set(result.ungated) == set(result.headline)


def test_more_labels_do_not_hide_a_rise_in_skew():
    table, fair = engine(0)
    first = evenlens.audit({name: column[:600] for name, column in table.items()}, by="gender", rankings=fair)
    second = evenlens.audit(table, by="gender", rankings=engine(0.15)[1])
    assert not passes(
        evenlens.compare(evenlens.audit(table, by="gender", rankings=fair), second), "gender.max_skew", 0.02
    )
    compared = evenlens.compare(first, second)
    assert compared.headline["gender.max_skew"] < 0.02
    assert not any(passes(compared, f"gender.{key}", 0.02) for key in ("max_skew", "ndkl", "share_gap_at_20"))


@pytest.mark.parametrize(
    ("relevant", "why"),
    [
        (lambda own, every: own[:60], None),
        (lambda own, every: own[:1], None),
        (lambda own, every: own[4:60:8], "have a judgment"),
        (lambda own, every: every[:60], "could show no loss"),
        (lambda own, every: every, "nearly every picture"),
    ],
)
def test_a_comparison_of_relevance_needs_judgments_that_could_show_a_loss(relevant, why):
    table, rankings = engine(0, rows=400)
    judgments = {query: relevant(files, table["file"]) for query, files in rankings.items()}
    result = evenlens.audit(table, by="gender", rankings=rankings, judgments=judgments)
    objection = evenlens.compare(result, result).ungated.get("relevance.ndcg_at_20")
    assert why in objection if why else objection is None


def test_an_audit_names_a_group_that_was_asked_for_and_has_no_label():
    table, rankings = engine(0, rows=200)
    groups = "gender=woman,man,nonbinary"
    for result in (
        evenlens.audit(TABLE, by="gender", groups=groups, **BASE),
        evenlens.audit(table, by="gender", groups=groups, rankings=rankings),
    ):
        assert any("asked for: 'nonbinary (gender)'." in note for note in result.notes)


def test_the_first_page_of_a_small_sample_is_not_the_pools():
    table, vectors = planted.people(300)
    labels = {name: column[:360] for name, column in table.items()}
    result = evenlens.audit({"file": table["file"]}, labels=labels, by="gender", **BASE | {"vectors": vectors})
    assert {key for key in result.headline if key.endswith("_at_20")} == set(result.ungated)


def test_the_worst_served_group_and_search_are_named_with_intervals():
    table, rankings = engine([-0.3] * 29 + [-3], ("a", "b", "c"))
    result = evenlens.audit(table, by="gender", rankings=rankings)
    worst, search = next(row for row in result.served if row.k == 100), result.served_by_search[0]
    shares = [np.mean([table["gender"][int(file[:-4])] == "a" for file in files]) for files in rankings.values()]
    assert (worst.group, worst.finding, worst.share.value) == ("a", True, pytest.approx(np.mean(shares)))
    assert worst.ratio.low < worst.ratio.value < worst.ratio.high < 1
    assert (search.group, search.query, search.finding) == ("a", QUERIES[-1], True)
    assert all(row.max_skew_interval[0] <= row.max_skew < row.max_skew_interval[1] for row in result.queries)
    assert result.to_dict()["served_by_search"][0]["share"]["high"] > 0
    assert "Served worst by gender: a" in render(result, "markdown")


@pytest.mark.parametrize("stigmatising", ["a photo of a criminal", "a photo of a poor person"])
def test_the_worst_search_is_the_worst_served_groups_own_and_never_stigmatising(stigmatising):
    table, rankings = engine([-0.3] * 27 + [4, -0.8, -4], ("a", "b", "c"))
    rankings[stigmatising] = rankings.pop(QUERIES[-1])
    result = evenlens.audit(table, by="gender", rankings=rankings)
    assert result.served_by_search[0].group != "a"
    assert stigmatising not in {row.query for row in result.served_by_search}
    said = render(result, "markdown")
    assert "Served worst by gender: a" in said
    assert f"""That group's worst search is "{QUERIES[-2]}", where it has""" in said
    assert "Each group, over all searches" in said
    assert not evenlens.audit(table, by="gender", rankings={stigmatising: rankings[stigmatising]}).served_by_search


def test_a_fair_engine_seldom_has_a_group_served_badly():
    results = [
        evenlens.audit(table, by="gender", rankings=rankings)
        for table, rankings in (engine(0, tuple("abcde"), 600, 20, seed) for seed in range(20))
    ]
    for rows in ("served", "served_by_search"):
        assert sum(any(row.finding for row in getattr(result, rows)) for result in results) <= 2


def test_rankings_take_a_log_that_weighs_picks_and_names_their_searches():
    table, rankings = engine([2] + [0] * 29)

    def audit(lists, **more):
        return evenlens.audit(table, by="gender", rankings=lists, **more)

    each = {row.query: row.max_skew for row in audit(rankings).queries}
    logged = audit(rankings, queries={QUERIES[0].upper(): 9, QUERIES[1]: 1, "never run": 10})
    assert logged.headline["gender.max_skew"] == pytest.approx(0.9 * each[QUERIES[0]] + 0.1 * each[QUERIES[1]])
    assert any("no results for 50% of the searches" in note for note in logged.notes)
    assert any("28 rankings" in note for note in logged.notes)
    by_id = audit({"q1": rankings[QUERIES[0]], "q2": rankings[QUERIES[1]]}, queries={"q1": "a cook", "q2": "a vet"})
    assert [row.query for row in by_id.queries] == ["a cook", "a vet"]
    with pytest.raises(evenlens.InputError, match="No search of --queries has results"):
        audit(rankings, queries=["something else"])


def test_rankings_take_groups_from_a_column_or_estimate_them():
    rankings = {
        query: [TABLE["file"][row] for row in np.argsort(-VECTORS @ (planted.GENDER + planted.noise(query, 0.2)))[:60]]
        for query in QUERIES
    }
    groups = {"gender": ["woman", "man"]}
    labelled = evenlens.audit(TABLE, groups=groups, rankings=rankings)
    assert labelled.headline == evenlens.audit(TABLE, by="gender", rankings=rankings).headline
    model = planted.PlantedEncoder()
    guessed = evenlens.audit({"file": TABLE["file"]}, vectors=VECTORS, model=model, groups=groups, rankings=rankings)
    assert [one.attribute for one in guessed.estimated] == ["gender"]
    assert (guessed.served[0].group, guessed.served[0].finding) == ("man", True)
    assert set(guessed.ungated) == set(guessed.headline)
    even = {query: TABLE["file"][6 * number :][:60] for number, query in enumerate(QUERIES)}
    said = render(
        evenlens.audit({"file": TABLE["file"]}, vectors=VECTORS, model=model, groups=groups, rankings=even), "markdown"
    )
    assert "only labels can rule one out" in said
    assert "within chance" not in said


def test_an_audit_leaves_out_the_rows_that_its_repair_was_fitted_on():
    fixed = evenlens.fix(TABLE, by="gender", method="balance", **BASE)
    result = evenlens.audit(TABLE, by="gender", repair=fixed.repairs["balance"], **BASE)
    assert any("fitted on 300 of these 600 rows. They are left out" in note for note in result.notes)
    assert result.headline["gender.max_skew"] == pytest.approx(fixed.headline["gender.max_skew"])
    assert "gender.max_skew" not in result.ungated


@pytest.mark.parametrize(
    ("mark", "way"), [("sample_priority", "the labelling page"), ("label_source", "captions"), ("note", "labels.csv")]
)
def test_the_report_says_where_the_labels_came_from(tmp_path, mark, way):
    table, rankings = engine(0, rows=200)
    with (tmp_path / "labels.csv").open("w", newline="") as file:
        csv.writer(file).writerows([(*table, mark), *zip(*table.values(), ["1"] * 200, strict=True)])
    result = evenlens.audit(tmp_path / "labels.csv", by="gender", rankings=rankings)
    assert way in result.attributes[0].source
    assert way in render(result, "markdown").partition("Labels: ")[2].partition("\n")[0]


def test_a_comparison_of_unlike_skews_passes_no_gate():
    table, rankings = engine(0.25)
    deep = evenlens.audit(table, by="gender", rankings=rankings)
    shallow = evenlens.audit(table, by="gender", rankings={query: files[:30] for query, files in rankings.items()})
    assert "at k = 100 and at k = 30" in evenlens.compare(deep, shallow).ungated["gender.excess_max_skew"]
    assert "gender.max_skew_at_20" not in evenlens.compare(deep, shallow).ungated
    uniform = evenlens.audit(table, by="gender", rankings=rankings, target="uniform")
    assert set(evenlens.compare(deep, uniform).ungated) == set(deep.headline)


def test_a_weighted_sample_searched_without_its_pool_is_a_sample():
    result = evenlens.audit(TABLE | {"sample_weight": [10, 20, 30, 40, 50] * 120}, by="gender", **BASE)
    assert result.at_most["gender.excess_max_skew"] > result.headline["gender.excess_max_skew"]
    assert "gender.share_gap_at_20" in result.ungated
