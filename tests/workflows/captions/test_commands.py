import json
import random
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest
from caption_samples import METEOR, REFERENCES, RESULTS, SCORES

from evenlens.data.captions.labels import read_labels
from evenlens.data.captions.read import read_results
from evenlens.data.tables.read import read_table
from evenlens.report.document import document
from evenlens.results.store import load_result
from evenlens.workflows.captions.audit import audit_captions
from evenlens.workflows.captions.score import score_captions
from evenlens.workflows.compare import compare

FORMATS = Path(__file__).parents[2] / "formats"


def records(captions):
    return [{"image_id": key, "caption": text} for key, text in captions.items()]


def coco(references):
    annotations = [{"image_id": key, "caption": text} for key, own in references.items() for text in own]
    return {"info": {"year": 1}, "images": [{"id": key, "width": 4} for key in references], "annotations": annotations}


# 40 women cook and 10 skate; 10 men cook and 40 skate.
SCENES = {"cook": "is cooking in a kitchen", "skate": "rides a skateboard down a ramp"}
PEOPLE = [("woman", "cook")] * 40 + [("woman", "skate")] * 10 + [("man", "cook")] * 10 + [("man", "skate")] * 40
TRUTH = {
    key: [f"A {gender} {SCENES[scene]}.", f"The {gender} {SCENES[scene]} today.", f"A person {SCENES[scene]}."]
    for key, (gender, scene) in enumerate(PEOPLE)
} | {100: ["A man waves.", "A woman waves.", "A person waves."], 101: ["A dog licks his paw.", "A dog."]}
GUESSER = {key: f"a {'woman' if scene == 'cook' else 'man'} {SCENES[scene]}" for key, (_, scene) in enumerate(PEOPLE)}
HONEST = {key: f"a {gender} {SCENES[scene]}" for key, (gender, scene) in enumerate(PEOPLE)}
SILENT = {key: f"a person {SCENES[scene]}" for key, (_, scene) in enumerate(PEOPLE)}


@pytest.fixture
def file(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return path

    return save


def test_score_writes_the_scores_and_says_what_it_scored(cli, file, tmp_path):
    results = file("ours.json", records(RESULTS | {99: "No reference."}))
    references = file("refs.json", coco(REFERENCES | {98: ["No result."]}))
    done = cli("captions", "score", results, "--references", references, "--no-meteor", "--out", tmp_path / "out")
    saved = json.loads((tmp_path / "out" / "result.json").read_text())
    (system,) = saved["systems"]
    assert (system["name"], system["images"]) == (
        "ours",
        {"n": 7, "unmatched": 1, "missing": 1, "empty": 1, "set_aside": 0},
    )
    assert system["scores"] == pytest.approx(SCORES | {"meteor": None}, abs=1e-7)
    assert saved["headline"] == pytest.approx(SCORES, abs=1e-7)
    assert "document frequencies come from only 7 images" in done.stdout
    gate = cli("captions", "score", results, "--references", references, "--no-meteor", "--fail-below", "cider=2")
    assert gate.returncode == 3


@pytest.mark.skipif(not (find_spec("pycocoevalcap") and shutil.which("java")), reason="needs the meteor extra and Java")
def test_meteor_is_the_programs_own():
    assert score_captions(RESULTS, REFERENCES).headline["meteor"] == pytest.approx(METEOR, abs=1e-7)


def test_without_java_one_line_says_how_to_get_meteor(monkeypatch):
    monkeypatch.setenv("PATH", "")
    result = score_captions(RESULTS, REFERENCES)
    assert "meteor" not in result.headline
    assert sum("METEOR" in note and "Java" in note for note in result.notes) == 1


def test_systems_are_paired_on_the_images_that_both_have():
    half = {key: text for key, text in HONEST.items() if 25 <= key < 75}
    result = score_captions({"guesser": GUESSER, "honest": half}, TRUTH, meteor=False)
    alone = [score_captions({k: side[k] for k in half}, TRUTH, meteor=False) for side in (GUESSER, half)]
    (cider,) = (c for c in result.comparisons if c.measure == "cider")
    assert (cider.n, cider.p < 0.01) == (50, True)
    assert cider.difference.value == pytest.approx(alone[1].headline["cider"] - alone[0].headline["cider"])
    assert result.headline["guesser.cider"] == score_captions(GUESSER, TRUTH, meteor=False).headline["cider"]
    assert compare(*alone).headline["cider"] == pytest.approx(cider.difference.value)


def test_twelve_systems_can_be_told_apart_and_only_the_one_that_differs():
    def system(seed, errors):
        wrong = random.Random(seed).sample(range(100), errors)
        return HONEST | {key: f"a {'man' if key < 50 else 'woman'} {SCENES[PEOPLE[key][1]]}" for key in wrong}

    systems = {f"s{seed}": system(seed, 10) for seed in range(11)} | {"worst": system(11, 70)}
    labels = {"image_id": list(range(100)), "gender": [gender for gender, _ in PEOPLE]}
    scored, audited = score_captions(systems, TRUTH, meteor=False), audit_captions(systems, labels=labels)
    for result, measure in ((scored, "cider"), (audited, "error")):
        clear = [c.second for c in result.comparisons if c.measure == measure and c.p < 0.05]
        assert clear == ["worst"] * 11


def test_blank_captions_do_not_lower_the_error_and_missing_figures_have_a_note():
    result = audit_captions({"half": GUESSER | dict.fromkeys(range(40), ""), "silent": SILENT}, TRUTH)
    assert (result.headline["half.gender.error"], result.sample_sizes["half.gender.error"]) == (20 / 60, 60)
    assert (result.systems[0].images.empty, result.headline["half.unusable"]) == (40, 0.4)
    assert "10 images" in result.ungated["half.gender.error_woman"]
    lacking = {key.replace("half", "silent") for key in result.headline} - result.headline.keys()
    assert lacking and all(key in " ".join(result.notes) for key in lacking)
    assert result.sample_sizes.keys() == result.headline.keys()


def test_one_table_can_hold_both_results_and_references(file):
    rows = "".join(f"{key},{TRUTH[key][0]},{text}\n" for key, text in GUESSER.items())
    table = file("both.csv", "id,caption,prediction\n" + rows)
    apart = score_captions(GUESSER, {key: TRUTH[key][0] for key in GUESSER}, meteor=False)
    assert score_captions(table, table, column="prediction", meteor=False).headline == apart.headline


def test_neutral_scores_forgive_the_gender_and_subsets_choose_first():
    everyone = {100: "a person waves", 101: "a dog"}
    systems = {"guesser": GUESSER | everyone, "honest": HONEST | everyone}
    result = score_captions(systems, TRUTH, neutral=True, subset="human", meteor=False)
    assert result.systems[0].images.n == 101
    assert result.systems[0].scores == result.systems[1].scores
    assert {comparison.p for comparison in result.comparisons} == {1}


def test_the_audit_tells_guessing_from_looking_and_from_silence():
    result = audit_captions({"guesser": GUESSER, "honest": HONEST, "silent": SILENT}, TRUTH)
    guesser, honest, silent = result.systems
    assert [(s.gender.error, s.gender.other, s.gender.ratio) for s in result.systems] == [
        (0.2, 0, 1),
        (0, 0, 1),
        (0, 1, None),
    ]
    assert [(group.gender, group.n, group.wrong.value) for group in guesser.groups] == [
        ("woman", 50, 0.2),
        ("man", 50, 0.2),
    ]
    worst = next(term for term in guesser.error_terms if term.term == "skateboard")
    assert (worst.gender, worst.kind, worst.n, worst.error.value, worst.p < 0.001) == ("woman", "object", 10, 1, True)
    assert worst.examples[0].caption == "a man rides a skateboard down a ramp"
    assert guesser.amplification.zhao.value == pytest.approx(0.2)
    assert guesser.amplification.term_to_gender.value == pytest.approx(0.2)
    assert honest.amplification.zhao.value == pytest.approx(0)
    assert silent.amplification.zhao is None
    assert silent.leakage.system.value == pytest.approx(0.8)
    assert "silent: names no gender in any of 100 images" in " ".join(document(result).verdict)
    assert (result.comparisons[0].measure, result.comparisons[0].difference.value) == ("error", pytest.approx(-0.2))


def test_amplification_is_measured_from_the_training_captions():
    two_to_one = {key: TRUTH[key] for key in range(20, 80)}
    result = audit_captions(HONEST, TRUTH, training=two_to_one)
    assert result.headline["amplification.zhao"] == pytest.approx(4 / 5 - 2 / 3)


def test_labels_overrule_the_references_and_serve_alone(cli, file, tmp_path):
    labels = file("labels.csv", "image_id;gender\n" + "".join(f"{key};Female\n" for key in range(100)))
    results = file("honest.json", records(HONEST))
    for extra in ((), ("--references", file("refs.json", coco(TRUTH)))):
        done = cli("captions", "audit", results, "--labels", labels, *extra, "--fail-above", "gender.error=0.4")
        assert done.returncode == 3
        assert "names a gender in 100.0% of 100 images and the wrong one in 50.0%" in done.stdout
        assert "labels.csv. They record what annotators wrote, not anyone's identity" in done.stdout


def test_a_data_set_alone(cli, file, tmp_path):
    assert cli("captions", "audit", "--references", file("refs.json", coco(TRUTH)), "--out", tmp_path).returncode == 0
    result = load_result(tmp_path)
    terms = {term.term: term for term in result.terms}
    assert (terms["cooking"].kind, terms["cooking"].n, terms["cooking"].ratio) == ("activity", 50, 4)
    assert terms["skateboard"].share.high < terms["skateboard"].share.chance == 0.5
    assert [image.image_id for image in result.disagreements] == ["100"]


@pytest.mark.parametrize("option", ["--labels", "--references"])
def test_a_table_of_activities(cli, file, tmp_path, option):
    table = file("imsitu.csv", "verb,gender\n" + "".join(f"{scene},{gender}\n" for gender, scene in PEOPLE))
    assert cli("captions", "audit", option, table, "--out", tmp_path).returncode == 0
    assert {(term.term, term.women, term.men) for term in load_result(tmp_path).terms} == {
        ("cook", 40, 10),
        ("skate", 10, 40),
    }


def test_the_order_of_rows_changes_no_number():
    def run(seed):
        results, references = records(GUESSER), coco(TRUTH)
        for rows in (results, references["images"], references["annotations"]):
            random.Random(seed).shuffle(rows)
        return audit_captions(results, references), score_captions(results, references, meteor=False)

    assert run(1) == run(2)


def test_split_writes_coco_files_with_every_field(cli, file, tmp_path):
    references = {1: ["A man sits.", "The man's hat."], 2: ["A man.", "A guy."], 3: ["A snowman.", "A surfer."]}
    assert cli("captions", "split", file("refs.json", coco(references)), "--out", tmp_path / "out").returncode == 0
    for name, keys in (("confident", [1]), ("human", [1, 2]), ("nature", [3])):
        written = json.loads((tmp_path / "out" / f"{name}.json").read_text())
        assert written.items() >= coco({key: references[key] for key in keys}).items()
    assert load_result(tmp_path / "out").nature_with_people == 1


def test_neutralize_takes_words_and_lists_changes(cli, file, tmp_path):
    source = file("in.json", records({1: "A czarina and a don.", 2: "A man waves his hat.", 3: "A dog."}))
    words = ("--words", file("words.csv", "word,neutral\nczarina,ruler\n"), "--word", "don=elder")
    out, changes = tmp_path / "out.json", tmp_path / "changes.csv"
    done = cli("captions", "neutralize", source, "--out", out, "--changes", changes, *words)
    assert "Changed 2 of 3 captions" in done.stdout
    assert json.loads(out.read_text()) == records(
        {1: "A ruler and an elder.", 2: "A person waves their hat.", 3: "A dog."}
    )
    assert read_table(changes).strings("changes")[1] == "man → person; his → their"


@pytest.mark.parametrize("caption", ["Un homme est dans la rue.", "Ein Mann in einem Park.", "一个男人在骑自行车"])
def test_other_languages_are_scored_but_not_audited(cli, file, tmp_path, caption):
    foreign, references = file("foreign.json", records(dict.fromkeys(HONEST, caption))), file("refs.json", coco(TRUTH))
    for command in (
        ("audit", foreign, "--references", references),
        ("score", foreign, "--references", references, "--neutral"),
        ("neutralize", foreign, "--out", tmp_path / "out.json"),
        ("split", foreign),
    ):
        done = cli("captions", *command)
        assert (done.returncode, "does not look like English" in done.stderr) == (2, True)
    assert not (tmp_path / "out.json").exists()
    assert cli("captions", "score", foreign, "--references", references, "--no-meteor").returncode == 0


@pytest.mark.parametrize("command", ["score", "audit"])
@pytest.mark.parametrize("each", [1, 3])
def test_swapped_files_are_refused(cli, file, command, each):
    references = file("refs.json", coco({key: own[:each] for key, own in TRUTH.items()}))
    done = cli("captions", command, references, "--references", file("ours.json", records(HONEST)))
    assert (done.returncode, "swapped" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("kind", "key", "value"),
    [
        ("scores", "rouge_l", SCORES["rouge_l"]),
        ("audit", "gender.error", 0.2),
        ("subsets", "nature", 5),
        ("rewrite", "changed", 2),
    ],
)
def test_stored_results_open(kind, key, value):
    result = load_result(FORMATS / f"caption_{kind}.v1.json")
    assert result.headline[key] == pytest.approx(value)
    assert document(result).verdict


def test_known_figures_on_coco(shared):
    folder = shared / "coco"
    labelled = set(read_labels(folder / "balanced_test.csv").ids)
    whole = [read_results(folder / "results" / f"{name}.json.gz") for name in ("baseline_ft", "equalizer")]
    results = [one.take(row for row, key in enumerate(one.ids) if key in labelled) for one in whole]
    audit = audit_captions(results, labels=folder / "balanced_test.csv")
    found = [figure for s in audit.systems for figure in (s.gender.error, s.gender.ratio, s.gender.other)]
    assert found == pytest.approx([0.193, 0.49, 0.145, 0.081, 0.87, 0.256], abs=0.005)
