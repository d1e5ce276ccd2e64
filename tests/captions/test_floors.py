"""Floors under the figures of the model-written test sets, which docs/results.md reports. Never lower one."""

import csv
import json
import re
from pathlib import Path

import pytest

from evenlens import find_mentions, rewrite
from evenlens.repairs.intent.rules import Rules

TEXTS = Path(__file__).parents[2] / "benchmarks/quality/texts"


def cases(name, lang):
    rows = map(json.loads, (TEXTS / f"{name}.jsonl").read_text("utf-8").splitlines())
    return [case for case in rows if case["lang"] == lang]


@pytest.mark.parametrize(
    ("name", "lang", "least_right", "most_silent"),
    [
        ("rewrites_dev", "en", 150, 0),
        ("rewrites_dev", "pt", 60, 0),
        ("rewrites_held_out", "en", 147, 6),
        ("rewrites_held_out", "pt", 57, 3),
        ("strip_held_out", "en", 55, 0),
        ("strip_held_out", "pt", 15, 0),
    ],
)
def test_rewrites(name, lang, least_right, most_silent):
    right = silent = 0
    for case in cases(name, lang):
        done = rewrite(case["text"], lang, set(case["guesses"]) - {"gender"} if "guesses" in case else "gender")
        kept = all(re.search(pattern, done.text, re.I * ("guesses" in case)) for pattern in case["keep"])
        good = kept and not any(re.search(pattern, done.text, re.I) for pattern in case["avoid"])
        right, silent = right + good, silent + (not good and not done.flags)
    assert right >= least_right and silent <= most_silent


@pytest.mark.parametrize(("lang", "floor"), [("en", 0.982), ("pt", 0.988)])
def test_mentions(lang, floor):
    rows = cases("mentions_held_out", lang)
    pairs = [({mention.kind for mention in find_mentions(row["text"], lang)}, set(row["kinds"])) for row in rows]
    assert 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs) >= floor


@pytest.mark.parametrize(("attribute", "most_wrong"), [("gender", 9), ("race", 6)])
def test_queries_by_their_words_alone(attribute, most_wrong):
    rules = Rules.for_groups({"gender": ["Female", "Male"], "race": ["Black", "East Asian", "Indian", "White"]}, {})
    with (TEXTS / "intent_test.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert sum((attribute in rules.read(row["query"]).named) != (row[attribute] == "1") for row in rows) <= most_wrong
