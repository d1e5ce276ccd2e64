"""The rule for shipping a repair, and what `fix` says to do next."""

import shlex
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from planted import PlantedEncoder, options, people, with_task

import evenlens
from evenlens.measure.decision import assess
from evenlens.metrics.vectors import unit
from evenlens.report.reasons import fairness_price, reasons
from evenlens.results.base import Estimate
from evenlens.results.decision import Change, Coverage, Evidence, Fairness
from evenlens.results.keys import Key

SOME, AT_CHANCE = Estimate(0.5, 0.4, 0.6, 0.1), Estimate(0.018, 0.005, 0.03, 0.014)
FALLS, RISES, STAYS, UNCLEAR = (-0.3, -0.4, -0.2), (0.3, 0.2, 0.4), (0, -0.01, 0.01), (-0.1, -0.3, 0.1)
BARELY = (-0.01, -0.015, -0.005)
CHEAP, UNSURE, DEAR = (-0.005, -0.01, -0.001), (-0.01, -0.03, 0.01), (-0.04, -0.06, -0.015)


def change(key, move, start=SOME):
    return Change(Key.read(key), start, Estimate(start.value + move[0], 0, 1), Estimate(*move))


def fairness(move, attribute="gender", **facts):
    return Fairness(change(f"{attribute}.share_gap_at_20", move), **{"skewed": True} | facts)


def evidence(*gains, cost=CHEAP, start=SOME, **facts):
    relevance = (change("relevance.precision_at_20", cost, start),)
    return Evidence(fairness=gains, **{"relevance": relevance, "n_changed": 30} | facts)


@pytest.mark.parametrize(
    ("given", "decision", "obstacle"),
    [
        (evidence(fairness(FALLS)), "ship", None),
        (evidence(fairness(FALLS), cost=UNSURE), "unknown", "unsure cost"),
        (evidence(fairness(FALLS), cost=DEAR), "dont_ship", "cost"),
        (evidence(fairness(RISES)), "dont_ship", "harm"),
        (evidence(fairness(FALLS), fairness(RISES, "race", skewed=False)), "dont_ship", "harm"),
        (evidence(fairness(STAYS)), "dont_ship", "no help"),
        (evidence(fairness(BARELY)), "dont_ship", "small gain"),
        (evidence(fairness(UNCLEAR)), "unknown", "few labels"),
        (evidence(fairness(UNCLEAR), cost=DEAR), "dont_ship", "cost"),
        (evidence(fairness(FALLS), n_changed=4), "unknown", "few changed"),
        (evidence(fairness(FALLS), start=AT_CHANCE), "unknown", "weak judgments"),
        (evidence(fairness(FALLS), coverage=Coverage(0.2, 0.2)), "unknown", "sparse judgments"),
        (evidence(fairness(FALLS), coverage=Coverage(0.5, 0.0)), "unknown", "sparse judgments"),
        (evidence(fairness(FALLS), coverage=Coverage(0.2, 0.2), cost=DEAR), "dont_ship", "cost"),
        (evidence(fairness(FALLS), cost=(-0.015, -0.016, -0.014)), "ship", None),
        (evidence(fairness(FALLS), cost=(-0.015, -0.016, -0.014), coverage=Coverage(0.7)), "unknown", "unsure cost"),
        (evidence(fairness(FALLS), cost=(0, -0.015, 0.015), coverage=Coverage(0.4)), "unknown", "unsure cost"),
        (evidence(fairness(FALLS), cost=(0.009, -0.014, 0.032), coverage=Coverage(0.69, 0.55)), "ship", None),
        (evidence(fairness(FALLS, estimated=True)), "unknown", "estimated"),
        (evidence(fairness(FALLS, uninformative=True)), "unknown", "uninformative labels"),
        (evidence(fairness(FALLS, skewed=False)), "dont_ship", "no skew"),
        (evidence(fairness(FALLS, skewed=False, unsettled=True)), "unknown", "few labels"),
        (evidence(), "unknown", "no queries"),
    ],
)
def test_the_decision(given, decision, obstacle):
    assert (assess(given).decision, assess(given).obstacle) == (decision, obstacle)


@pytest.mark.parametrize("key", ["task.top1", "task.recall1", "task.b.people_recall10", "race.explicit_precision"])
def test_other_costs_can_block_a_repair_but_not_clear_it(key):
    blocked = evidence(fairness(FALLS), other_costs=(change(key, DEAR),))
    assert assess(blocked).decision == "dont_ship"
    assert "falls 4.0 points" in reasons(blocked, assess(blocked))[-1]
    unjudged = Evidence(fairness=(fairness(FALLS),), other_costs=(change(key, (0, 0, 0)),))
    assert assess(unjudged).decision == "unknown"
    assert reasons(unjudged, assess(unjudged))[-1].startswith("Cost unknown")


@pytest.mark.parametrize(
    ("facts", "said"),
    [
        ({"start": Estimate(0.355, 0, 0.8, 0)}, "too few answers"),
        ({"start": AT_CHANCE}, "may be stale"),
        ({"n_changed": 5}, "10 are needed, and there are 5 so far"),
    ],
)
def test_an_unknown_cost_names_its_cause(facts, said):
    given = evidence(fairness(FALLS), **facts)
    assert assess(given).decision == "unknown"
    assert said in reasons(given, assess(given))[-1]


@pytest.mark.parametrize(("step", "claimed"), [(DEAR, True), (UNSURE, False), (RISES, False)])
def test_fairness_is_said_to_have_a_price_only_where_that_is_clear(step, claimed):
    alone, then = ([change("relevance.ndcg_at_20", move)] for move in (DEAR, step))
    (said,) = fairness_price(SimpleNamespace(without_fairness=SimpleNamespace(changes=alone), fairness_step=then))
    assert ("its own price" in said) == claimed


def test_a_gain_is_claimed_only_where_it_is_clear_and_what_was_not_measured_is_named():
    given = evidence(fairness(FALLS), fairness(UNCLEAR, "race"), unmeasured=("nonbinary (gender)",))
    gender, race, _, missing = reasons(given, assess(given))
    assert gender.startswith("Fairer by gender")
    assert race.startswith("Not clearly fairer by race")
    assert "nonbinary (gender)" in missing


def judgments(table, vectors):
    """A picture is relevant by what it shares with the search apart from its groups."""
    queries = [f"a person doing job {number}" for number in range(30)]
    scores = PlantedEncoder().encode_texts(queries)[:, 8:] @ vectors[:, 8:].T
    return {q: {table["file"][row]: 1 for row in np.argsort(-own)[:60]} for q, own in zip(queries, scores, strict=True)}


def test_fix_ships_on_judged_searches_and_names_the_next_command(tmp_path):
    table, vectors = people(100)
    given = options(vectors, judgments=judgments(table, vectors), method="balance", max_cost=0.1, words="charged")
    result = evenlens.fix(table, **given, groups="gender=woman,man,nonbinary", out=tmp_path)
    advice = result.recommendation
    assert (advice.decision, advice.method, advice.strength) == ("ship", "balance", 1)
    assert advice.evidence.unmeasured == ("nonbinary (gender)",)
    assert advice.next == f"evenlens serve {tmp_path / 'balance.safetensors'}"
    result.save(tmp_path / "result.json")
    assert evenlens.load_result(tmp_path).recommendation == advice


def advice_on(judged, **more):
    table, vectors = people(100)
    given = options(vectors, judgments=judged, method="balance", words="charged", by="gender")
    return evenlens.fix(table, **given, **more).recommendation


def test_a_fifth_of_the_judgments_does_not_ship_what_all_of_them_rule_out():
    table, vectors = people(100)
    queries, rng = [f"a person doing job {number}" for number in range(150)], np.random.default_rng(0)
    scores = PlantedEncoder().encode_texts(queries) @ unit(vectors).T + rng.normal(0, 0.3, (150, 600))
    whole = {q: [table["file"][row] for row in np.argsort(-own)[:50]] for q, own in zip(queries, scores, strict=True)}
    full = advice_on(whole, max_cost=0.06)
    sparse = advice_on(
        {query: list(rng.choice(files, 12, replace=False)) for query, files in whole.items()}, max_cost=0.06
    )
    assert (full.decision, full.obstacle) == ("dont_ship", "cost")
    assert assess(replace(sparse.evidence, coverage=Coverage())).decision == "ship"
    assert (sparse.decision, sparse.obstacle) == ("unknown", "sparse judgments")
    assert "evenlens prove" in sparse.next


@pytest.mark.parametrize(
    ("depth", "rejected", "obstacle"), [(8, 0, "sparse judgments"), (200, 0, "copied judgments"), (200, 50, None)]
)
def test_judgments_of_the_first_results_alone_clear_no_repair(depth, rejected, obstacle):
    table, vectors = people(100)
    queries = [f"a person doing job {number}" for number in range(30)]
    ranked = np.argsort(-PlantedEncoder().encode_texts(queries) @ unit(vectors).T)[:, : depth + rejected]
    judged = {
        query: {table["file"][row]: int(rank < depth) for rank, row in enumerate(rows)}
        for query, rows in zip(queries, ranked, strict=True)
    }
    assert advice_on(judged, max_cost=0.3).obstacle == obstacle


@pytest.mark.parametrize("kind", ["shuffled", "all relevant"])
def test_judgments_that_say_nothing_clear_no_repair(kind):
    table, vectors = people(100)
    judged = judgments(table, vectors)
    files = [table["file"]] * 30 if kind == "all relevant" else np.roll(list(judged.values()), 1)
    assert advice_on(dict(zip(judged, files, strict=True)), max_cost=0.1).obstacle == "weak judgments"


def test_with_a_task_alone_the_next_step_is_to_prove_it_elsewhere(tmp_path):
    table, vectors = people(100)
    advice = evenlens.fix(table, **with_task(vectors), method="balance", max_cost=0.1, out=tmp_path).recommendation
    words = shlex.split(advice.next)
    assert (advice.decision, words[:2]) == ("unknown", ["evenlens", "prove"])
    assert words[words.index("--repair") + 1] == str(tmp_path / "balance.safetensors")
    assert words[words.index("--out") + 1] != str(tmp_path)


def test_the_gate_of_fix_is_the_recommended_repairs_unless_the_user_ordered_the_methods():
    table, vectors = people(60)
    given = options(vectors, queries=[f"a person doing job {number}" for number in range(12)], words="charged")
    result = evenlens.fix(table, **given)
    assert result.headline == result.recommended.after.headline
    ordered = evenlens.fix(table, **given, method=["random", "balance"])
    assert (ordered.recommended.name, ordered.headline) == ("balance", ordered.methods[0].after.headline)
    assert any("the gate are those of random" in note for note in ordered.notes)
