import csv
import json
import random
import shlex
from hashlib import sha256

import numpy as np
import pyarrow as pa
import pytest
from planted import PlantedEncoder, save
from pyarrow import parquet
from watched import FEWER_MEN, FILES, IMAGES, QUERIES, TABLE, log, pages, repairs

import evenlens
from evenlens.data.tasks import shown
from evenlens.report.formats import render

BARE = {"file": TABLE["file"]}


def watch(records, table=BARE, vectors=IMAGES, method="rerank", **more):
    more = {"model": PlantedEncoder()} | more
    return evenlens.watch(table, vectors=vectors, repair=repairs()[method], shown=records, **more)


def summary(alerts):
    return [(alert.kind, alert.since, alert.cause) for alert in alerts]


@pytest.mark.parametrize(
    ("method", "table"), [("rerank", BARE), ("rerank", TABLE), ("balance", BARE), ("leace", TABLE)]
)
def test_a_repair_switched_off_is_found_on_its_day_and_a_steady_one_is_not(method, table):
    on = [pages(method=method)] * 4
    steady, broken = (watch(log(*on, last), table, method=method) for last in (on[0], pages(0)))
    assert (steady.status, steady.alerts, steady.past_alerts) == ("no alert", (), ())
    assert summary(broken.alerts) == [("skew", "2026-03-05", "switched off")]
    assert all(period.estimated == (table is BARE) for period in broken.periods)
    assert bool(broken.ungated) == (table is BARE)


def test_a_repair_that_was_never_on_is_found():
    assert summary(watch(log(pages(0))).alerts) == [("skew", "2026-03-01", "switched off")]


def test_too_few_candidates_are_named_as_the_cause():
    for days in ([pages(30)] * 3, [pages(8)] * 3):
        (alert,) = watch(log(pages(), pages(), *days)).alerts
        assert (alert.since, alert.cause, "ef_search" in alert.advice) == ("2026-03-03", "too few candidates", True)


def test_a_repair_that_gets_only_some_searches_is_named_as_the_cause():
    some = dict(enumerate([pages(0), pages(), pages()], 1))
    records = [row | {"variant": ""} for row in log(pages(), pages(), some, some, some)]
    assert summary(watch(records).alerts) == [("skew", "2026-03-03", "partly bypassed")]


def test_an_alert_ends_when_the_repair_is_back_and_not_for_lack_of_searches():
    result = watch(log(pages(), pages(0), pages(0), pages(), pages()))
    assert (result.alerts, [(a.since, a.ended) for a in result.past_alerts]) == ((), [("2026-03-02", "2026-03-04")])
    quiet = [row for row in log(pages(), *[pages(0)] * 4) if row["time"] < "2026-03-03" or row["query"] == "a bus"]
    assert summary(watch(quiet).alerts) == [("skew", "2026-03-02", "switched off")]


def test_too_few_searches_or_no_replay_give_no_all_clear():
    assert watch(log(pages(0), searches=3)).status == "can't tell"
    dawn = log(pages()) + [row | {"time": "2026-03-02T00:01Z"} for row in log(pages(), searches=2)]
    assert "too few" in watch(dawn, TABLE).ungated["gender.page_gap"]
    assert watch(log(pages(0), pages(0)), no_model=True).status == "can't tell"
    assert summary(watch(log(pages(), pages(0)), no_model=True).alerts) == [("skew", "2026-03-02", "switched off")]


def test_the_gap_and_exposure_are_those_of_the_labels_weighted_by_traffic():
    records = log(pages(0), depth=40)
    records += [row | {"search": f"again {n}"} for row in records[:40] for n in range(30)]
    women = dict(zip(TABLE["file"], np.array(TABLE["gender"]) == "Female", strict=True))
    counted = [row for row in records if row["query"] in QUERIES[:40]]
    by_search = {}
    for row in (row for row in counted if row["rank"] <= 20):
        by_search.setdefault(row["search"], []).append(women[row["file"]])
    target = repairs()["rerank"].shares["gender"]["Female"]
    exposure = np.average([women[r["file"]] for r in counted], weights=[1 / np.log2(r["rank"] + 1) for r in counted])
    (period,) = watch(records, TABLE).periods
    assert (period.searches, period.balanced) == (110, len(by_search))
    assert period.gap.value == pytest.approx(np.mean([abs(np.mean(page) - target) for page in by_search.values()]))
    assert period.exposure["Female"].value == pytest.approx(exposure)
    assert period.gap.low < period.gap.value < period.gap.high


def test_a_few_labels_correct_wrong_guesses():
    records, swapped = log(np.tile(np.arange(20) * 6, (len(QUERIES), 1))), {"Female": "Male", "Male": "Female"}
    labels = {"file": TABLE["file"][::7], "gender": [swapped[one] for one in TABLE["gender"][::7]]}
    guessed, corrected = (watch(records, labels=given).periods[0] for given in (None, labels))
    before, after = (period.exposure["Female"].value for period in (guessed, corrected))
    assert abs(before - 0.5) > 0.2
    assert (after, corrected.estimated) == (pytest.approx(1 - before, abs=0.12), True)


@pytest.mark.parametrize(("method", "labelled"), [("rerank", False), ("balance", False), ("rerank", True)])
def test_a_pool_whose_shares_have_moved_is_a_drift_from_that_day(method, labelled):
    old, new = pages(method=method), pages(method=method, fewer_men=True)
    table = {name: np.array(TABLE[name])[FEWER_MEN] for name in ("file", "gender")[: 1 + labelled]}
    result = watch(log(old, old, new, new), table, IMAGES[FEWER_MEN], method)
    assert (summary(result.alerts), result.past_alerts) == ([("drift", "2026-03-03", "the pool's shares moved")], ())
    assert ('"Female" is now 67% of the labelled' if labelled else "an estimated") in result.alerts[0].message
    assert shlex.split(result.alerts[0].next)[:2] == ["evenlens", "fix"]


def test_a_repair_that_is_given_labels_raises_no_alert():
    result = watch(log(pages(labelled=True), pages(labelled=True)), TABLE)
    assert (result.status, result.periods[0].expected_gap) == ("no alert", pytest.approx(result.periods[0].gap.value))


def test_another_models_vectors_and_other_pictures_are_a_drift():
    assert summary(watch(log(pages()), vectors=-IMAGES).alerts) == [("drift", "2026-03-01", "another model's vectors")]
    assert ("drift", "2026-03-01", "other kinds of pictures") in summary(
        watch(log(pages()), vectors=IMAGES + 4 * np.eye(48)[9]).alerts
    )


def test_a_rollouts_arms_are_compared_and_its_control_raises_no_alert():
    result = watch(log(*[{"new": pages(), "Control": pages(0)}] * 3))
    assert result.status == "no alert"
    assert [(period.day[-1], period.variant) for period in result.periods[:3]] == [
        ("1", "Control"),
        ("1", "new"),
        ("2", "Control"),
    ]
    control, new = result.arms
    assert new.gap_change.high < 0
    assert new.gap_change.value == pytest.approx(new.gap.value - control.gap.value)
    unnamed = log(*[{"A": pages(0), "B": pages()}] * 3)
    assert [(alert.variant, "--control A" in alert.message) for alert in watch(unnamed).alerts] == [("A", True)]
    assert not watch(unnamed, control="a").alerts
    rolled_back = log({"new": pages(), "control": pages(0)}, {"control": pages(0)})
    assert summary(watch(rolled_back).alerts) == [("skew", "2026-03-02", "switched off")]


def test_every_format_and_order_of_rows_gives_the_same_periods(tmp_path, monkeypatch):
    records = log(pages(), pages(0), searches=30)
    expected = watch(records).to_dict()["periods"]
    random.Random(0).shuffle(records)
    monkeypatch.setattr(shown, "_CHUNK_ROWS", 100)
    (folder := tmp_path / "logs").mkdir()
    (folder / "a.jsonl").write_text("".join(json.dumps(row) + "\n" for row in records[:500]))
    with (folder / "b.csv").open("w", newline="") as file:
        rows = [(r["time"].replace("12:00:00Z", "09:00:00-03:00"), *list(r.values())[1:]) for r in records[500:]]
        csv.writer(file, delimiter=";").writerows([["Time", "search_id", "Query", "position", "file"], *rows])
    table = pa.Table.from_pylist(records)
    table = table.set_column(0, "time", table["time"].cast(pa.timestamp("ms", "UTC")))
    parquet.write_table(table, tmp_path / "log.parquet")
    from_zero = [row | {"rank": row["rank"] - 1} for row in records]
    for source in (folder, tmp_path / "log.parquet", from_zero, records + records[:50]):
        periods = watch(source).to_dict()["periods"]
        assert [p["gap"] for p in periods] == [pytest.approx(p["gap"]) for p in expected]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"time": "03/01/2026"}, "ISO 8601"),
        ({"rank": 1.5}, "whole rank"),
        ({"search": ""}, "no id"),
        ({"file": "elsewhere.png"}, "lacks 1 picture"),
    ],
)
def test_a_bad_log_is_refused_with_its_cause(change, message):
    with pytest.raises(evenlens.InputError, match=message):
        watch([row | change for row in log(pages(), searches=2)])


def test_the_command_exits_3_ends_with_a_command_and_keeps_no_id(tmp_path, cli):
    table, vectors = save(tmp_path, "pool", BARE, IMAGES)
    repairs()["rerank"].save(repair := tmp_path / "rerank.safetensors")
    for last, status in ((pages(), 0), (pages(0), 3)):
        records = [row | {"search": f"visit-{row['search']}", "user": "ana"} for row in log(pages(), last)]
        (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, records)))
        flags = ["--vectors", vectors, "--repair", repair, "--shown", tmp_path / "log.jsonl", "--out", tmp_path / "out"]
        done = cli("watch", table, *flags, "--no-model")
        assert done.returncode == status, done.stderr
    assert f"evenlens serve {repair}" in done.stdout
    page, saved = ((tmp_path / "out" / name).read_text() for name in ("report.html", "result.json"))
    assert not [word for word in ("visit-", '"ana"', FILES[pages()[0, 0]]) if word in page + saved + done.stdout]
    opening = page[: page.index("Verdict")]
    for part in ("2026-03-01 to 2026-03-02", sha256(repair.read_bytes()).hexdigest(), "an estimate", "disability"):
        assert part in opening
    assert page.count("<svg") == 2
    assert "Skew since 2026-03-02" in render(evenlens.load_result(tmp_path / "out"), "markdown")
