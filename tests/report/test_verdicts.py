"""What the opening sentences claim, and what they must not."""

from dataclasses import replace

import pytest
import report_results as made

from evenlens.report.blocks import Chart, Table
from evenlens.report.cells import parts
from evenlens.report.document import document
from evenlens.report.pages.search.decision import decision_section
from evenlens.report.pages.search.parts.changes import task_keys
from evenlens.results.audit import Figures, TaskScore
from evenlens.results.base import Estimate
from evenlens.results.decision import Change, Recommendation
from evenlens.results.keys import Key


def verdict(result):
    return "\n".join(document(result).verdict)


def tables(result):
    blocks = [block for section in document(result).sections for block in section.blocks if isinstance(block, Table)]
    return {table.title: table for table in blocks}


def texts(table):
    return [[" ".join(parts(content)).strip() for content in row] for row in table.rows]


def only(**figures):
    return made.audit(**vars(Figures(headline={}, **figures)))


def test_skew_leads_and_the_largest_excess_comes_first():
    result = only(skew=(made.skew("gender", 0.2), made.skew("race", 0.5)), pairs=(made.pair("gender", "F", "M", 2),))
    first, second, third = document(result).verdict
    assert first.startswith("Search is skewed by race")
    assert "1.65 times its share of the pool, where chance would give 1.05" in first
    assert "(MaxSkew@200 0.500 [0.480, 0.520], chance 0.050, p < 0.001)" in first
    assert second.startswith("Search is skewed by gender")
    assert third.startswith("Valence finding for gender")


def test_skew_on_the_first_page_alone_is_still_a_finding():
    result = only(skew=(made.skew("race", 0.05), made.skew("race", 0.3, k=20, headline=False)))
    assert verdict(result).startswith("Search is skewed by race in the first 20 results")


def test_a_negative_pair_is_turned_round_with_its_interval():
    said = verdict(only(pairs=(made.pair("race", "A", "B", -0.5),)))
    assert '"B" is nearer the good words than "A" (d = 0.50 [0.40, 0.60], p = 0.002, p_words = 0.010)' in said


def test_a_valence_finding_needs_both_p_values():
    said = verdict(only(pairs=(made.pair("gender", "F", "M", 0.9, p_words=0.4),)))
    assert said.startswith("No valence finding for gender")
    assert "do differ" in said
    assert "p_words = 0.400" in said


def test_a_finding_outranks_a_larger_d_that_is_none():
    pairs = (made.pair("race", "A", "B", 0.9, p_words=0.4), made.pair("race", "A", "C", 0.3))
    assert '"A" is nearer the good words than "C"' in verdict(only(pairs=pairs))


def test_no_bias_gives_no_finding():
    said = verdict(made.audit(size=0.05))
    assert "Search skew is within chance for gender and race" in said
    assert "no group is clearly under its fair share" in said
    assert "No valence finding" in said
    assert "is skewed" not in said


def test_the_target_and_the_ranked_rows_are_printed():
    result = only(skew=(replace(made.skew("race", 0.4), target="uniform", ranked="labelled"),))
    note = tables(result)["Search skew"].note
    assert "uniform" in note
    assert "ranked among themselves" in note
    assert "cover images and queries" in note
    assert "an equal share" in verdict(result)


def test_the_probe_says_what_it_is_and_shows_the_gap_and_the_next_command():
    result = made.audit(probe=True, skew=(), queries=(), examples=())
    assert document(result).verdict[0].startswith("The text probe is no sample of people")
    assert "gap in φ 0.0120" in verdict(result)
    (command,) = next(section for section in document(result).sections if "real images" in section.title).blocks
    assert command.line.startswith("evenlens audit faces.csv --images")


def test_a_repair_is_told_with_its_cost():
    said = verdict(made.fix(balance=(0.06, 0.69)))
    assert "its favoured group 1.49 times its fair share, and now 1.06" in said
    assert "removes 97% of the excess" in said
    assert "Skew by race under balance: within chance in the top 200 (MaxSkew@200 0.060 [0.040, 0.080]" in said
    assert "top-1) falls 1.6 points (at worst a fall of 2.1)" in said


def test_no_share_is_removed_from_an_excess_within_chance():
    result = made.fix(size=0.06, balance=(0.04, 0.7))
    assert result.methods[0].removed
    assert "of the excess" not in verdict(result)
    assert "Share of excess skew removed" not in tables(result)
    assert "Share of excess skew removed" in tables(made.fix())


def test_a_repair_that_does_harm_is_said_to():
    said = verdict(made.fix(fairpivara=(0.5, 0.7)))
    assert "Less fair by race" in said
    assert "mean |pair d| got worse for gender (0.400 to 0.500)" in said
    assert "race NDKL (0.400 to 0.500)" in said
    assert "of the excess" not in said


def test_a_change_whose_interval_holds_zero_is_no_improvement():
    assert "Not clearly fairer by race" in verdict(made.fix(balance=(0.398, 0.706)))


@pytest.mark.parametrize(
    "result", [made.fix(top1=None, balance=(0.1, None)), made.audit(tasks=(), relevance=(), repair="balance")]
)
def test_a_repair_with_no_task_has_an_unknown_cost(result):
    assert "Cost unknown" in verdict(result)


def test_findings_on_seen_words_do_not_count_for_or_against_a_repair():
    result = made.fix()
    (method,) = result.methods
    pairs = tuple(replace(pair, finding=bool(pair.seen)) for pair in method.after.pairs)
    result = replace(result, methods=(replace(method, after=replace(method.after, pairs=pairs)),))
    assert "Valence findings on unseen words: 7 of 7 pair tests before, 0 after." in verdict(result)


def test_a_finding_that_remains_is_named():
    said = verdict(made.fix(balance=(0.2, 0.7)))
    assert 'after, on the charged (unseen) words: "Black" is nearer the good words than "White" (d = 0.60' in said


def test_findings_that_a_repair_brings_are_called_new():
    assert "0 of 7 pair tests before, 7 after, 7 of them new." in verdict(made.fix(size=0.05, balance=(0.2, 0.7)))


def test_group_d_stands_beside_each_attributes_own_chance_level_on_each_side():
    result = made.fix()
    changes = (
        Change(
            Key.read("race.seen_mean_abs_d"), made.about(0.2, chance=0.1), made.about(0.9, chance=0.8), made.about(0.7)
        ),
        Change(
            Key.read("gender.seen_mean_abs_d"),
            made.about(0.4, chance=0.3),
            made.about(0.5, chance=0.4),
            made.about(0.1),
        ),
    )
    result = replace(result, methods=(replace(result.methods[0], changes=changes),))
    assert "went from 0.200 to 0.600 on average" in verdict(result)
    assert [row[:5] for row in texts(tables(result)["Mean |group d| on seen words"])] == [
        ["race", "0.200", "0.100", "0.900", "0.800"],
        ["gender", "0.400", "0.300", "0.500", "0.400"],
    ]


def test_the_probe_is_fitted_on_phrases_and_judged_on_frames():
    assert (
        "on 1,500 phrases, judged on 1,000 held-out phrase frames" in document(replace(made.fix(), probe=True)).subtitle
    )


def test_a_pair_that_a_repair_made_worse_is_shown():
    result = made.fix()
    (method,) = result.methods
    harmed = made.pair("race", "Southeast Asian", "White", 1.9, seen=False)
    pairs = tuple(harmed if (p.x, p.y, p.seen) == (harmed.x, harmed.y, False) else p for p in method.after.pairs)
    result = replace(result, methods=(replace(method, after=replace(method.after, pairs=pairs)),))
    first = texts(tables(result)["6 leading pairs of 7 · charged (unseen) words"])[0]
    assert first == ["Southeast Asian vs White", "+0.40 [+0.30, +0.50]", "+1.90 [+1.80, +2.00]", "remains"]


def test_rivals_share_a_table_and_are_judged_on_bias_and_on_cost():
    result = made.rivals()
    said, every = verdict(result), tables(result)["Every method"]
    assert "race MaxSkew: leace is clearly better; fairpivara and random are clearly worse" in said
    assert "objects top-1: fairpivara and random are not clearly different; leace is clearly worse" in said
    assert "than no repair: gender MaxSkew and race MaxSkew under fairpivara; objects top-1 under" in said
    column = every.columns.index("race MaxSkew")
    assert {row[0]: row[column] for row in texts(every)} == {
        "chance": "0.050", "unrepaired": "0.400", "balance": "0.100", "leace": "0.060", "fairpivara": "0.500",
        "random": "0.400",
    }  # fmt: skip
    assert texts(tables(result)["Difference from balance"])[0][-1] == "-4.4 [-4.9, -3.9]"


def test_the_papers_figure_never_stands_without_the_draws_and_their_accuracy():
    said = verdict(made.random_text())
    assert "0.161 unrepaired, 0.011 the paper's way, 0.313 [0.293, 0.333] per draw" in said
    assert "top-1 is 1.1% [0.9%, 1.3%], against 70.6% unrepaired" in said
    assert "reduced" not in said


@pytest.mark.parametrize(
    ("metrics", "keys"),
    [
        (["top1"], ["task.top1"]),
        (
            ["top1", "recall5", "recall5", "recall5"],
            ["task.0.top1", "task.1.recall5", "task.2.recall5", "task.3.recall5"],
        ),
        (["top1", "roc_auc", "map11", "top1", "recall5"], ["task.average", "task.4.recall5"]),
    ],
)
def test_the_cost_leaves_out_no_task(metrics, keys):
    tasks = tuple(TaskScore(str(number), metric, 100, made.about(0.5)) for number, metric in enumerate(metrics))
    assert list(task_keys(Figures(headline={}, tasks=tasks))) == keys


def test_a_task_is_told_by_its_own_metric():
    scores = {"top1": 0.9, "top5": 0.99, "mean_per_class": 0.5}
    tasks = tuple(TaskScore("pets", metric, 100, made.about(score)) for metric, score in scores.items())
    assert verdict(only(tasks=tasks)) == "Accuracy: 50.0% [48.0%, 52.0%] mean per class on pets (n = 100)."


def test_a_sweep_names_its_least_bias_with_the_cost():
    first = document(made.sweep()).verdict[0]
    assert first.startswith("fairpivara leaves least bias with dims 81, theta 0.05:")
    assert "top-1 70.6% to 69.0% [67.0%, 71.0%]" in first


def test_a_sweep_has_a_curve_for_each_theta_whatever_else_its_settings_record():
    chart = next(block for block in document(made.sweep()).sections[0].blocks if isinstance(block, Chart))
    drawn = chart.build()["data"]["values"]
    assert [(row["x"], row["y"]) for row in drawn if row["series"].endswith("theta 0.05")] == [
        (dims, pytest.approx(0.35 - dims / 1000)) for dims in (27, 54, 81)
    ]


def test_a_search_follows_the_favoured_group_through_the_repair():
    said = verdict(made.search())
    assert "88% [78%, 98%] of the labelled results, against 50% of the pool" in said
    assert "50% [40%, 60%] with balance" in said
    assert "The query names no group." in said


@pytest.mark.parametrize(
    ("key", "change", "judged"),
    [
        ("race.max_skew", -0.1, "better"),
        ("race.max_skew_at_50", 0.1, "worse"),
        ("race.min_skew", -0.1, "worse"),
        ("task.top1", -0.1, "worse"),
        ("task.flickr8k.recall5", 0.1, "better"),
        ("task.max_skew", 0.1, "worse"),
        ("gender.explicit_precision", -0.1, "worse"),
        ("race.max_skew", -0.01, "unclear"),
    ],
)
def test_each_figure_is_judged_in_its_own_direction(key, change, judged):
    assert Key.read(key).judge(made.about(change)) == judged


@pytest.mark.parametrize(
    ("size", "judged"), [(1e-8, "unclear"), (-1e-8, "unclear"), (1e-3, "worse"), (-1e-3, "better")]
)
def test_rounding_error_is_no_change(size, judged):
    assert Key.read("gender.mean_abs_d").judge(Estimate(size, *sorted((size / 2, size * 2)))) == judged


def test_a_stored_ship_with_no_evidence_asks_for_a_new_run():
    stored = Recommendation("ship", "balance", ("Fairer by gender.",), "evenlens serve out/balance.safetensors")
    assert any("Run fix again" in getattr(block, "text", "") for block in decision_section(stored).blocks)
