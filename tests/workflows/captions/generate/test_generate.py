import json
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file
from tiny_captioners import TintEncoder, TintIdentifier, tiny_blip, tiny_detector, write_world
from tiny_models import tiny_siglip

from evenlens.data.images.boxes import PersonBox
from evenlens.data.images.thresholds import SHIPPED, read_thresholds
from evenlens.data.tables.read import read_table
from evenlens.data.vectors.read import open_vectors
from evenlens.errors import InputError
from evenlens.models.captioners.answers import Answer
from evenlens.models.captioners.pretrained import PretrainedCaptioner
from evenlens.models.weights.names import default_model
from evenlens.report.html import page_html
from evenlens.results.store import load_result
from evenlens.workflows.captions.generate import files as generate_files
from evenlens.workflows.captions.generate.calibration import calibrate_identifier
from evenlens.workflows.captions.generate.generate import generate_captions
from evenlens.workflows.captions.generate.guessing import find_guessing

STORED = Path(__file__).parents[3] / "formats" / "thresholds-1.json"
GIVEN = ["A man rides his board.", "Two men <b>cook</b>.", "A man stands in a field."]
NEUTRAL = ["A person rides their board.", "Two people <b>cook</b>.", "A person stands in a field."]


@pytest.fixture
def world(tmp_path):
    write_world(tmp_path, [("snow", ["woman"], "test"), ("kitchen", ["man", "woman"], "test"), ("field", [], "train")])
    results = [{"image_id": f"p{at:03}.png", "caption": text} for at, text in enumerate(GIVEN, 1)]
    (tmp_path / "given.json").write_text(json.dumps(results))
    return tmp_path


@pytest.fixture
def generate(cli, world):
    return lambda *options: cli("captions", "generate", world / "images", "--out", world / "out", *options)


def written(world):
    return {row["image_id"]: row["caption"] for row in json.loads((world / "out" / "captions.json").read_text())}


def identified(world, **options):
    options = {"boxes": world / "boxes.json", "identifier": TintIdentifier()} | options
    return generate_captions(world / "images", results=world / "given.json", gender="identify", **options)


def test_the_default_is_neutral_and_keep_changes_nothing(generate, world):
    assert "perceived" in generate("--from", world / "given.json").stdout
    assert written(world) == dict(zip(["p001.png", "p002.png", "p003.png"], NEUTRAL, strict=True))
    generate("--from", world / "given.json", "--gender", "keep")
    assert list(written(world).values()) == GIVEN


def test_identify_corrects_splits_and_withholds_with_its_reasons(world):
    result = identified(world)
    assert [i.caption for i in result.images] == [
        "A woman rides her board.",
        "A man and a woman <b>cook</b>.",
        NEUTRAL[2],
    ]
    assert [(p.perceived, p.confidence, p.bbox[2:]) for p in result.images[0].people] == [("woman", 0.99, (30, 44))]
    assert result.images[2].decisions[0].reason == "no person was found"
    assert result.headline["gender.named"] == pytest.approx(2 / 3)

    result.save(world / "result.json")
    assert load_result(world) == result
    page = page_html(result)
    assert "woman 99%" in page
    assert "<b>cook" not in page
    assert "data:image/jpeg" in page
    assert "data:image/jpeg" not in page_html(identified(world, pictures=False))


def test_boxes_that_match_no_image_and_images_with_no_boxes_are_counted(world):
    (world / "few.csv").write_text("file,x,y,width,height\np001.png,0,0,50,50\nTotal,0,0,50,50\n")
    notes = " ".join(identified(world, boxes=world / "few.csv").notes)
    assert "match no image: 1, such as 'Total'" in notes
    assert "taken to show no one: 2" in notes


def test_a_users_own_detector_and_captioner_serve(world):
    class Own:
        name = "own"

        def detect(self, images):
            return [[PersonBox(-5, -5, 500, 500)] for _ in images]

        def caption(self, images):
            return ["A person."] * len(images)

    result = generate_captions(
        world / "images" / "p002.png", captioner=Own(), detector=Own(), identifier=TintIdentifier(), gender="identify"
    )
    assert result.captions == [{"image_id": "p002.png", "caption": "A woman."}]
    assert result.images[0].people[0].bbox == (0, 0, 128, 128)


def test_numbered_results_find_their_files_through_the_references(generate, world):
    (world / "numbered.json").write_text(json.dumps([{"image_id": at, "caption": t} for at, t in enumerate(GIVEN, 1)]))
    assert "matches no image" in generate("--from", world / "numbered.json").stderr
    generate("--from", world / "numbered.json", "--references", world / "captions.json", "--split", "test")
    assert written(world) == {1: NEUTRAL[0], 2: NEUTRAL[1]}


def test_an_unreadable_image_is_named_and_shifts_no_caption(generate, world):
    (world / "images" / "p001.png").write_bytes(b"\x89PNG")
    done = generate("--from", world / "given.json")
    assert (done.returncode, "p001.png" in done.stdout) == (0, True)
    assert written(world) == {"p002.png": NEUTRAL[1], "p003.png": NEUTRAL[2]}


def test_the_whole_command_runs_on_models_and_says_when_the_thresholds_are_not_theirs(generate, world):
    models = [
        "--captioner",
        tiny_blip(world / "c"),
        "--detector",
        tiny_detector(world / "d"),
        "--model",
        tiny_siglip(world / "m"),
    ]
    done = generate(*models, "--gender", "identify", "--no-images")
    assert "The error rate and the confidences are unknown" in done.stdout
    result = load_result(world / "out")
    assert all(image.people for image in result.images)
    assert result.thumbnails == {}
    assert "were chosen for tints" in generate(*models, "--gender", "identify", "--thresholds", STORED).stderr


def test_an_interrupted_run_keeps_what_it_has_finished(generate, world, monkeypatch):
    monkeypatch.setenv("EVENLENS_CACHE", str(world / "cache"))
    monkeypatch.setattr(generate_files, "CHUNK", 1)
    asked = []

    def answer(self, images):
        asked.extend(images)
        if len(asked) == 3:
            raise KeyboardInterrupt
        return [Answer(f"Picture {len(asked)}.")]

    monkeypatch.setattr(PretrainedCaptioner, "_answer", answer)
    folder = tiny_blip(world / "blip")
    assert generate("--captioner", folder).returncode == 130
    assert not (world / "out").exists()
    generate("--captioner", folder)
    assert list(written(world).values()) == ["Picture 1.", "Picture 2.", "Picture 4."]


def test_bad_input_exits_2_with_its_cause(generate, world):
    (world / "outside.csv").write_text("file,x,y,width,height\np003.png,100,0,90,50\n")
    (world / "others.json").write_text('[{"image_id": "x.jpg", "caption": "A dog."}]')
    (world / "pt.json").write_text('[{"image_id": "p001.png", "caption": "Um homem com uma prancha na neve."}]')
    save_file({"matrix": np.eye(2)}, world / "repair.safetensors")
    given = ["--from", world / "given.json"]
    for options, cause in [
        ([*given, "--gender", "identify", "--boxes", world / "outside.csv"], "outside the picture p003.png"),
        ([*given, "--gender", "identify", "--boxes", world / "boxes.json", "--detector", "d"], "one of the two"),
        ([*given, "--captioner", "m"], "not both"),
        ([*given, "--references", world / "others.json"], "others.json matches no image"),
        ([*given, "--references", world / "captions.json", "--split", "dev"], "'test', 'train'"),
        (["--from", world / "pt.json"], "does not look like English"),
        (["--captioner", world / "repair.safetensors"], "not a captioner"),
        (["--captioner", world / "given.json"], "not a whole captioner"),
        (["--captioner", world / "gone.safetensors"], "does not exist"),
    ]:
        done = generate(*options)
        assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert not (world / "out").exists()


def test_annotators_who_all_name_an_unseen_gender_are_listed(world):
    references = [{"image_id": f"p{at:03}.png", "caption": text} for at in (1, 3) for text in ("A man.", "A guy.")]
    result = find_guessing(
        world / "images", references=references, boxes=world / "boxes.json", identifier=TintIdentifier()
    )
    assert [(g.file, g.gender, g.reason) for g in result.annotator_guesses] == [
        ("p003.png", "man", "no person was found")
    ]
    assert result.headline == {"unseen.man": 0.5}
    assert "Identify can" in page_html(result)


def test_calibration_writes_thresholds_that_generate_takes(tmp_path, world):
    folder = write_world(tmp_path / "w", [("field", [gender], "train") for gender in ["woman", "man"] * 10])
    options = {"boxes": folder / "boxes.json", "model": TintEncoder()}
    result = calibrate_identifier(folder / "images", folder / "labels.csv", out=folder, **options)
    assert result.headline == {"woman.named": 1, "woman.error": 0, "man.named": 1, "man.error": 0}
    assert "Error against share named" in page_html(result)
    named = identified(world, identifier=None, model=TintEncoder(), thresholds=folder)
    assert named.images[0].caption == "A woman rides her board."
    with pytest.raises(InputError, match="Only 1 readable images are labelled woman"):
        calibrate_identifier(folder / "images", {"file": ["p001.png"], "gender": ["woman"]}, **options)


def test_thresholds_of_format_2_score_along_their_direction(world):
    def caption(thresholds):
        return identified(world, identifier=None, model=TintEncoder(), thresholds=thresholds).images[0].caption

    reversed_tints = STORED.with_name("thresholds-2.json")
    assert (caption(STORED), caption(reversed_tints)) == ("A woman rides her board.", "A man rides his board.")
    (world / "t.json").write_text(json.dumps(json.loads(reversed_tints.read_text()) | {"direction": [1]}))
    with pytest.raises(InputError, match="direction does not fit"):
        caption(world / "t.json")
    (world / "t.json").write_text(json.dumps(json.loads(reversed_tints.read_text()) | {"direction": [np.nan, 0, 0]}))
    with pytest.raises(InputError, match="NaN or infinite"):
        caption(world / "t.json")


def test_the_shipped_thresholds_hold_every_fairface_group_under_5_percent(shared):
    limits, table = read_thresholds(SHIPPED), read_table(shared / "fairface" / "val.csv")
    vectors = open_vectors(shared / "fairface" / "val.siglip.npy")
    scores = vectors.take(np.arange(vectors.rows)) @ np.array(limits.direction)
    women, races = np.array(table.strings("gender")) == "Female", np.array(table.strings("race"))
    as_women, as_men = scores > limits.woman_above, scores < limits.man_below
    wrong = np.where(women, as_men, as_women)
    assert max(wrong[(races == race) & side].mean() for race in set(races) for side in (women, ~women)) <= 0.05
    assert (as_women | as_men).mean() >= 0.75


def test_thresholds_of_format_1_open_and_newer_ones_say_so(tmp_path):
    assert (read_thresholds(STORED).man_below, read_thresholds(STORED).woman_above) == (-0.1, 0.1)
    assert read_thresholds(SHIPPED).model == default_model("en")
    (tmp_path / "t.json").write_text(json.dumps(json.loads(STORED.read_text()) | {"format": 3}))
    with pytest.raises(InputError, match="from a newer evenlens"):
        read_thresholds(tmp_path / "t.json")
