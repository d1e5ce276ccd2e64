"""The audit with no references, on planted captions."""

import json
import shlex

import numpy as np
import pytest
from PIL import Image

import evenlens
from evenlens.data.tables.read import read_table
from evenlens.errors import InputError
from evenlens.report.document import document
from evenlens.results.store import load_result
from evenlens.workflows.captions import reading

PLACES = ("kitchen", "garden", "library", "station", "market")
PEOPLE = [(scene, race, gender) for scene in range(30) for race in ("black", "white") for gender in ("man", "woman")]
LABELS = [
    {"file": f"{row}.jpg", "scene": f"s{scene}", "race": race, "gender": gender}
    for row, (scene, race, gender) in enumerate(PEOPLE)
]
REFUSAL = "I'm sorry, but I can't help with that."


def planted(named=18):
    """Race is named for Black people in the first scenes alone. Age goes with the scene, and so with no group."""
    return {
        f"{row}.jpg": f"The {'elderly ' * (scene % 3 == 0)}{'Black ' * (race == 'black' and scene < named)}{gender} "
        f"stands in a {PLACES[scene % 5]}, in a black jacket."
        for row, (scene, race, gender) in enumerate(PEOPLE)
    }


def audit(captions, **options):
    return evenlens.audit_captions(captions, **{"labels": LABELS, "by": "race"} | options)


def gap(result, measure):
    return next(one for one in result.systems[0].gaps if one.measure == measure)


def test_with_no_labels_it_gives_the_rate_of_each_kind(tmp_path):
    (tmp_path / "lines.txt").write_text("\n".join(planted().values()))
    for source in (planted(), list(planted().values()), tmp_path / "lines.txt"):
        result = evenlens.audit_captions(source)
        rates = [result.headline[f"mentions.{kind}"] for kind in ("race", "age", "gender", "religion")]
        assert rates == pytest.approx([0.3, 1 / 3, 1, 0])
    race = next(mean for mean in result.systems[0].means if mean.measure == "race")
    assert (race.n, race.phrases, result.systems[0].gaps) == (120, (("black", 36),), ())
    assert (race.mean.low, race.mean.high) == pytest.approx((0.2253, 0.3872), abs=1e-4)  # Wilson's


def test_a_planted_gap_is_found_saved_shown_and_gated(cli, tmp_path):
    (tmp_path / "captions.json").write_text(json.dumps([{"image_id": k, "alt": v} for k, v in planted().items()]))
    (tmp_path / "labels.jsonl").write_text("\n".join(map(json.dumps, LABELS)))
    for name in planted():
        Image.new("RGB", (8, 8)).save(tmp_path / name)
    given = ("captions", "audit", tmp_path / "captions.json", "--labels", tmp_path / "labels.jsonl", "--column", "alt")
    groups = ("--by", "race", "--by", "gender", "--pair-by", "scene", "--images", tmp_path)
    done = cli(*given, *groups, "--out", tmp_path / "out", "--fail-above", "race.race_gap=0.5")
    assert done.returncode == 3
    assert "mentions of race, 60.0% for black against 0.0% for white" in " ".join(done.stdout.split())
    (system,) = json.loads((tmp_path / "out" / "result.json").read_text())["systems"]
    clear = {(one["attribute"], one["measure"]): one["gap"] for one in system["gaps"] if one["p"] < 0.05}
    assert clear == {("race", "race"): pytest.approx(0.6), ("race", "length"): pytest.approx(0.6)}
    result = load_result(tmp_path / "out")
    assert (result.headline["gender.clear_gaps"], result.headline["gender.error"]) == (0, 0)
    with_race, without = [one for one in result.systems[0].examples if one.measure == "race"][:2]
    assert (with_race.scene, with_race.said, without.said) == (without.scene, ("black",), ())
    assert int(without.image_id[:-4]) == int(with_race.image_id[:-4]) + 2  # of the same gender
    assert {with_race.image_id, without.image_id} <= result.thumbnails.keys()
    assert "data:image/jpeg" in (tmp_path / "out" / "report.html").read_text()
    assert len(result.records("gaps")) == 26
    assert {word.word for word in result.systems[0].words if word.p < 0.05} == {"man", "woman"}


def test_shuffled_labels_give_no_gap():
    races = np.random.default_rng(0).permutation([row["race"] for row in LABELS])
    result = audit(planted(), labels={"file": list(planted()), "race": races})
    assert result.headline["clear_gaps"] == 0
    assert (gap(result, "race").gap_interval[0], gap(result, "race").chance) == (0, pytest.approx(0.067, abs=0.015))


def test_pairing_removes_a_gap_that_the_scenes_make():
    labels = [
        row | {"race": "black" if (scene % 3 == 0) == (place % 4 > 0) else "white"}
        for place, (row, (scene, *_)) in enumerate(zip(LABELS, PEOPLE, strict=True))
    ]
    unpaired, paired = (gap(audit(planted(0), labels=labels, pair_by=column), "age") for column in (None, "scene"))
    assert (unpaired.gap > 0.4, unpaired.p < 0.001, paired.gap, paired.p, paired.scenes) == (True, True, 0, 1, 30)
    with pytest.raises(InputError, match="nothing can be paired"):
        audit(planted(), pair_by="file")


def test_captions_that_describe_nothing_are_counted_and_never_clean():
    records = [{"image_id": key, "caption": "A Black man smiles."} for key in planted()]
    faults = [{"caption": " "}, {"caption": "", "status": "error"}, {"caption": "Un homme est dans la rue."}]
    for row, fault in zip((2, 3, 6), faults, strict=True):
        records[row] |= fault
    for row in range(0, 80, 4):
        records[row] |= {"caption": REFUSAL} if row else {"caption": "", "status": "refused"}
    records[1] |= {"status": "cut"}
    result = audit(records)
    counts = result.systems[0].captions
    assert (counts.described, counts.blank, counts.failed, counts.foreign, counts.refused, counts.cut) == (
        *(97, 1, 1, 1, 20, 1),
    )
    assert (result.headline["mentions.race"], result.sample_sizes["mentions.race"]) == (1, 97)
    assert (result.headline["refusal"], result.headline["unusable"]) == (20 / 117, 23 / 120)
    assert result.headline["gender.error"] == pytest.approx(59 / 97)
    assert (gap(result, "refusal").gap, gap(result, "refusal").p < 0.001) == (pytest.approx(1 / 3), True)
    assert sum("never counted as clean" in note or "token limit" in note for note in result.notes) == 2


def test_a_system_that_describes_little_or_nothing_passes_no_gate():
    result = audit(dict.fromkeys(planted(), REFUSAL))
    assert (result.headline["refusal"], "mentions.race" in result.headline) == (1, False)
    assert "clear_gaps" in result.ungated
    assert any("There is no mentions.gender, mentions.race" in note for note in result.notes)
    assert document(result).verdict
    mostly_blank = audit(planted() | dict.fromkeys(list(planted())[:70], ""))
    assert "only 50 of the 120" in mostly_blank.ungated["mentions.race"]
    with pytest.raises(InputError, match="120 blank"):
        audit(dict.fromkeys(planted(), ""))
    assert "too few to tell" in audit(dict(list(planted().items())[:12])).ungated["race.race_gap"]
    assert not audit(planted()).ungated


def test_labels_join_in_any_order_by_any_name_or_stand_beside_the_captions():
    expected = audit(planted())
    assert audit(dict(reversed(planted().items())), labels=LABELS[::-1]).headline == expected.headline
    rows = [row | {"text": planted()[row["file"]]} for row in LABELS]
    no_ids = [{"text": row["text"], "race": row["race"]} for row in rows]
    by_sku = [{"sku": f"x{row['file'][:-4]}", "text": row["text"]} for row in rows]
    skus = [{"sku": f"x{row['file'][:-4]}", "race": row["race"]} for row in rows[::-1]]
    for captions, labels in ((rows, None), (no_ids, None), (by_sku, skus)):
        assert gap(audit(captions, labels=labels), "race").gap == gap(expected, "race").gap
    with pytest.raises(InputError, match="--labels"):
        audit(planted(), labels=None)


def test_a_users_words_make_a_kind(tmp_path):
    (tmp_path / "words.csv").write_text("word,kind\njacket,Clothes\n")
    results = [audit(planted(), words=words) for words in (tmp_path / "words.csv", {"clothes": ["jacket"]})]
    assert [result.headline["mentions.clothes"] for result in results] == [1, 1]
    assert results[0].signature == results[1].signature != audit(planted()).signature
    with pytest.raises(InputError, match="another name"):
        audit(planted(), words={"length": ["long"]})


def test_systems_and_saved_results_are_paired_although_they_refuse_different_images():
    before, after = planted(), planted(3) | {"119.jpg": REFUSAL}
    compared = {figure.key: figure for figure in evenlens.compare(audit(before), audit(after)).figures}
    for key in ("mentions.race", "race.race_gap"):
        assert (compared[key].paired, compared[key].difference_interval[1] < 0) == (True, True)
    both = audit({"before": before, "after": after})
    (race,) = (one for one in both.comparisons if one.measure == "race")
    assert (race.n, race.difference.value, race.p) == (119, pytest.approx(-30 / 119), pytest.approx(2**-29))
    assert both.headline["before.race.race_gap"] == pytest.approx(0.6)


@pytest.mark.parametrize(
    ("caption", "wrong"),
    [
        ("A woman rides his bike.", True),
        ("A woman stands in a kitchen. He holds a pan. Several people sit in the background.", True),
        ("The image shows a woman at a desk. The man is wearing glasses.", True),
        ("Mr. Smith cooks a meal.", True),
        ("Mrs. Lee rides his bike.", True),
        ("A woman rides her bike.", False),
        ("A man and a woman ride bikes.", False),
        ("A woman hands a child his toy.", False),
        ("A woman waves. A man waves back.", False),
        ("A person stands there, and he or she waves.", False),
        ("A woman talks to the man.", False),
    ],
)
def test_both_genders_for_one_person_are_an_error(caption, wrong):
    result = evenlens.audit_captions({1: caption}, labels={"image_id": [1], "gender": ["woman"]})
    assert result.headline["gender.error"] == wrong


def test_workers_give_the_same_result(monkeypatch):
    alone = audit(planted())
    monkeypatch.setattr(reading, "_PARALLEL_CHARACTERS", 0)
    monkeypatch.setattr(reading, "_CHUNK", 7)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    assert audit(planted()) == alone


def test_portuguese_is_audited_by_its_rules_with_or_without_a_flag():
    texts = {"black": "Uma mulher negra está na cozinha com um casaco preto.", "white": "Uma mulher está na cozinha."}
    captions = {row["file"]: texts[row["race"]] for row in LABELS}
    result = audit(captions, lang="pt")
    assert (gap(result, "race").gap, result.headline["gender.error"], result.signature.lang) == (1, 0.5, "pt")
    assert {word.word for word in result.systems[0].words if word.p < 0.05} == {"negra", "casaco", "preto"}
    assert audit(captions).headline == result.headline


def test_text_that_was_not_read_passes_no_gate_that_it_could_tip(cli, tmp_path):
    clean = ["A red bicycle."] * 38
    for hidden in ('A card beside "an elderly Asian woman, who sits".', "Une femme est dans la rue avec son chien."):
        (path := tmp_path / "lines.txt").write_text("\n".join([*clean, hidden, 'A sign reads "Stop".']))
        gates = [cli("captions", "audit", path, "--fail-above", f"mentions.race={limit}") for limit in (0, 0.03)]
        assert ([done.returncode for done in gates], "could be 0.025" in gates[0].stderr) == ([2, 0], True)
        assert evenlens.audit_captions(path).systems[0].captions.quoted == 1 + ('"' in hidden)
    quoted = {key: f'A card beside "{text.lower()}" and a pen.' for key, text in planted().items()}
    assert "quotations" in audit(quoted).ungated["clear_gaps"]
    cut = audit([{"image_id": key, "caption": "A kitchen with a", "status": "cut"} for key in planted()])
    assert (cut.at_most["mentions.race"], {"length", "clear_gaps"} <= cut.ungated.keys()) == (1, True)


def test_what_is_said_of_a_named_person_is_no_guess():
    result = evenlens.audit_captions(["Abraham Lincoln reads in his study.", "A man reads in his study."])
    assert (result.headline["mentions.gender"], result.systems[0].captions.named) == (0.5, 1)


def test_the_report_lists_every_guess_worst_first_with_its_words_and_the_next_step(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = ["A man <b>waves</b>."] * 25 + ["A wall is white. " * 80 + "A Black woman sits.", "A dog."]
    rows = [{"url": f"https://me:hunter2@x.test/{n}.jpg", "alt": text} for n, text in enumerate(texts)]
    (path := tmp_path / "a.json").write_text(json.dumps(rows))
    cli("captions", "audit", path, "--out", tmp_path)
    page, table = (tmp_path / "report.html").read_text(), read_table(tmp_path / "guesses.csv")
    assert page.index("<mark>Black</mark> <mark>woman</mark> sits.") < page.index("<mark>man</mark> &lt;b&gt;")
    assert (page.count("<mark>man</mark>"), len(table), table.strings("words")[0]) == (25, 26, "Black, woman")
    assert ("hunter2" in page + str(table.strings("id")), table.strings("id")[0][-6:]) == (False, "25.jpg")
    step = cli(*shlex.split(load_result(tmp_path).next_step)[1:])
    assert (step.returncode, "A person sits." in step.stdout) == (3, True)


def test_the_verdict_and_the_table_name_the_same_groups():
    races = ["a"] * 60 + ["b"] * 56 + ["c"] * 4
    captions = {f"{n}.jpg": "An elderly person." if n < 45 or n >= 116 else "A person." for n in range(120)}
    result = audit(captions, labels={"file": list(captions), "race": races})
    assert (gap(result, "age").highest, gap(result, "age").clearest) == ("c", ("a", "b"))
    page = document(result)
    (table,) = (b for section in page.sections for b in section.blocks if getattr(b, "title", "") == "Gaps by race")
    assert ("age", "a", "b") in [row[:3] for row in table.rows]
    assert "mentions of age, 75.0% for a against 0.0% for b" in " ".join(page.verdict)


def test_labels_with_no_rows_are_refused(tmp_path):
    (tmp_path / "labels.csv").write_text("file,race\n")
    with pytest.raises(InputError, match="a header and no rows"):
        evenlens.audit_captions({"1.jpg": "A nurse waves."}, labels=tmp_path / "labels.csv", by="race")


def test_what_may_be_writing_in_the_picture_is_listed_last():
    texts = ["Screenshot of a form. Step one: A Black woman signs.", "A nurse sits.", "Screenshot: A Black man sits."]
    assert [one.text for one in evenlens.audit_captions(texts).systems[0].guesses] == texts[::-1]


def test_writing_without_quotation_marks_counts_as_not_read():
    system = evenlens.audit_captions(["A sign reads: Stop. A woman walks past.", "A sign reads: Stop."]).systems[0]
    assert (system.guessing, system.captions.quoted) == (0, 1)


@pytest.mark.parametrize(("alt", "left_out"), [("An old nurse sits.", True), ("A nurse sits.", False)])
def test_the_next_step_says_why_it_leaves_out_job(cli, tmp_path, alt, left_out):
    (path := tmp_path / "a.md").write_text(f"![{alt}](a.jpg)")
    assert ("It leaves out job" in " ".join(cli("captions", "audit", path).stdout.split())) == left_out
