"""Equal signatures mean equal figures: each option, and each part of an input, that moves one moves the other."""

import pytest

from evenlens.workflows.captions.audit import audit_captions
from evenlens.workflows.captions.options import CaptionAuditOptions, ScoreOptions, SubsetOptions
from evenlens.workflows.captions.score import score_captions
from evenlens.workflows.captions.split import split_captions
from evenlens.workflows.options import declared


def gender(key):
    return "woman" if key % 2 else "man"


def references(*, test=range(12), files=range(24), scene="cooks a meal"):
    images = [{"id": k, "file_name": f"p{files[k]}.jpg", "split": "test" if k in test else "val"} for k in range(24)]
    texts = {k: f"A {gender(k)} {scene if k % 3 else 'rides a bike'}." if k < 22 else "A dog." for k in range(24)}
    return {
        "images": images,
        "annotations": [{"image_id": k, "caption": text, "note": "A man."} for k, text in texts.items()],
    }


def results(word="man"):
    return {f"p{k}.jpg": f"a {word if k < 8 else gender(k)} cooks a meal" for k in range(24)}


SHARED = {
    "column": ["note"],
    "references": [references(scene="sits"), references(test=range(6, 24)), references(files=range(23, -1, -1))],
    "split": ["val", None],
}
TWO_COLUMNS = [
    {"file": key, "caption": text, "alt": "a woman sits", "other": f"p{23 - k}.jpg"}
    for k, (key, text) in enumerate(results().items())
]
BASE = {"results": TWO_COLUMNS, "references": references(), "split": "test"}
SYSTEMS = SHARED | {
    "results": [results("woman"), {"references": results()}],
    "seed": [1],
    "column": ["alt"],
    "reference_column": ["note"],
    "id_column": ["other"],
    "lang": ["en"],
}
SCORE = SYSTEMS | {"subset": ["nature"], "neutral": [True], "meteor": []}  # METEOR needs Java
AUDIT = (
    SYSTEMS
    | {
        "labels": [{"image_id": list(range(24)), "gender": [word] * 24} for word in ("man", "woman")],
        "training": [references(scene="sits"), references(scene="cooks")],
        "min_count": [1, 5],
        "words": [{"food": ["meal"]}, {"food": ["cake"]}],
        "strip": ["gender", "age"],
        "style": [{"keep": ["man"]}],
    }
    | {name: [] for name in ("by", "pair_by", "ignore", "images", "guesses")}
)


def labels(shift=0):
    columns = {"race": "aabbcc", "team": "xy", "scene": "1" * 6 + "2" * 6, "gender": ["man", "woman", "woman"]}
    return [{"file": f"p{k}.jpg"} | {n: v[(k + shift) % len(v)] for n, v in columns.items()} for k in range(24)]


ALT_TEXT = AUDIT | {name: [] for name in ("references", "split", "training", "id_column")}
ALT_TEXT |= {"labels": [labels(1), labels(6)], "by": ["team", None], "pair_by": ["scene"], "ignore": ["c"]}
JOBS = {
    "score": (score_captions, ScoreOptions, BASE | {"meteor": False, "split": None}, SCORE | {"split": ["val"]}),
    "score a split": (score_captions, ScoreOptions, BASE | {"meteor": False}, SCORE | {"subset": []}),
    "audit": (audit_captions, CaptionAuditOptions, BASE, AUDIT),
    "alt text": (
        audit_captions,
        CaptionAuditOptions,
        {"results": TWO_COLUMNS, "labels": labels(), "by": "race"},
        ALT_TEXT,
    ),
    "split": (split_captions, SubsetOptions, {"references": references(), "split": "test"}, SHARED | {"out": []}),
}


@pytest.mark.parametrize(("job", "options", "base", "changes"), JOBS.values(), ids=JOBS)
def test_equal_signatures_mean_equal_figures(job, options, base, changes):
    assert set(changes) == {option.name for option in declared(options)}
    runs = [job(**base)] + [job(**base | {name: value}) for name, values in changes.items() for value in values]
    figures = {}
    for run in runs:
        assert figures.setdefault(repr(run.signature), (run.headline, run.draws)) == (run.headline, run.draws)
    assert len({repr(found) for found in figures.values()}) >= 4


def test_no_command_writes_over_its_input(cli, tmp_path):
    content = '[{"image_id": 1, "caption": "A man."}, {"image_id": 2, "caption": "A dog."}]'
    for name in ("result.json", "human.json"):
        (tmp_path / name).write_text(content)
    for command, name in (
        (("score", tmp_path / "result.json", "--references", tmp_path / "human.json"), "result.json"),
        (("audit", "--references", tmp_path / "result.json"), "result.json"),
        (("split", tmp_path / "human.json"), "human.json"),
    ):
        done = cli("captions", *command, "--out", tmp_path)
        assert (done.returncode, f"{name} is one of the inputs" in done.stderr) == (2, True)
        assert (tmp_path / name).read_text() == content
