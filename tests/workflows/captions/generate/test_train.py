import json
from unittest.mock import Mock

import pytest
import torch
from safetensors.torch import load_file, save_file
from tiny_captioners import TYPICAL, tiny_backbone, write_world
from tiny_models import files_limited_to

import evenlens
from evenlens.models.captioners.sat import training
from evenlens.models.captioners.sat.checkpoint import load_captioner
from evenlens.results.training import Epoch
from evenlens.workflows.captions.generate.options import TrainOptions
from evenlens.workflows.options import declared


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = write_world(tmp_path_factory.mktemp("world"), [(TYPICAL[g], [g], None) for g in ["woman", "man"] * 4])
    tiny_backbone(folder / "cnn")
    return folder


@pytest.fixture
def train(cli, world, tmp_path):
    def call(*options, out="out", references=world / "captions.json", images=world / "images"):
        fixed = ["--backbone", world / "cnn", "--epochs", 2, "--out", tmp_path / out]
        return cli("captions", "train", images, "--references", references, *fixed, *options)

    return call


def weights(folder):
    return load_captioner(folder / "captioner.safetensors")[1].state_dict()


def assert_same_weights(first, second):
    torch.testing.assert_close(weights(first), weights(second), rtol=0, atol=0)


def test_an_interrupted_run_resumes_to_the_very_same_weights(train, tmp_path, monkeypatch):
    assert train(out="whole").returncode == 0
    learn, steps = training.Trainer._learn, []

    def interrupted(self, batch):
        steps.append(batch)
        if len(steps) == 7:
            raise KeyboardInterrupt
        learn(self, batch)

    monkeypatch.setattr(training, "SAVE_SECONDS", 0)
    monkeypatch.setattr(training.Trainer, "_learn", interrupted)
    assert train().returncode == 130
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        "captioner.safetensors",
        "training.safetensors",
    ]
    assert train().returncode == 0
    assert len(steps) == 2 * 4 + 1
    assert_same_weights(tmp_path / "out", tmp_path / "whole")


def test_the_order_of_the_references_changes_nothing_and_other_settings_need_a_restart(train, world, tmp_path):
    coco = json.loads((world / "captions.json").read_text())
    (tmp_path / "reversed.json").write_text(json.dumps({key: rows[::-1] for key, rows in coco.items()}))
    assert "has no dev split" in train("--epochs", 1).stdout
    train("--epochs", 1, out="reversed", references=tmp_path / "reversed.json")
    assert_same_weights(tmp_path / "out", tmp_path / "reversed")

    refused = train("--neutral")
    assert (refused.returncode, "--restart" in refused.stderr) == (2, True)
    assert_same_weights(tmp_path / "out", tmp_path / "reversed")
    assert train("--neutral", "--restart", "--epochs", 1).returncode == 0
    vocabulary = set(load_captioner(tmp_path / "out" / "captioner.safetensors")[0].vocabulary)
    assert {"person", "their"} <= vocabulary
    assert not {"man", "woman", "his", "her"} & vocabulary


def test_an_earlier_model_and_its_scores_do_not_outlive_the_run_that_replaces_them(train, tmp_path, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    def files():
        return {file.name for file in (tmp_path / "out").iterdir()}

    train("--epochs", 1)
    assert train("--neutral").returncode == 2
    assert "result.json" in files()
    monkeypatch.setattr("evenlens.workflows.captions.generate.train._scores", interrupt)
    train("--epochs", 3)
    assert files() == {"captioner.safetensors", "training.safetensors"}
    monkeypatch.setattr(training.Trainer, "_save", interrupt)
    train("--neutral", "--restart")
    assert files() == {"captioner.safetensors"}
    assert load_captioner(tmp_path / "out" / "captioner.safetensors")[0].neutral


def test_a_restart_that_fails_leaves_the_earlier_run_whole(train, tmp_path, monkeypatch):
    def files():
        return {file.name: file.read_bytes() for file in (tmp_path / "out").iterdir()}

    train("--epochs", 1)
    before = files()
    assert {"captioner.safetensors", "training.safetensors", "result.json"} <= before.keys()
    with files_limited_to(len(before["captioner.safetensors"]) // 2):
        assert train("--neutral", "--restart").returncode == 2
    assert files() == before
    monkeypatch.setattr(training.Trainer, "_learn", Mock(side_effect=KeyboardInterrupt))
    assert train("--neutral", "--restart").returncode == 130
    assert files() == before


def test_it_stops_when_the_dev_loss_stalls_and_keeps_the_best_epoch(train, tmp_path, monkeypatch):
    def with_dev_losses(losses, out, epochs):
        remaining = iter(losses)
        monkeypatch.setattr(training.Trainer, "_loss_on", lambda *_: next(remaining))
        train("--epochs", epochs, "--batch-size", 7, out=out)
        return json.loads((tmp_path / out / "result.json").read_text())

    result = with_dev_losses([3.0, 2.0, 2.5, 2.4, 1.0], "long", 9)
    assert (len(result["epochs"]), result["best_epoch"], result["headline"]["dev.loss"]) == (4, 2, 2.0)
    with_dev_losses([3.0, 2.0], "short", 2)
    assert_same_weights(tmp_path / "long", tmp_path / "short")


def test_a_lone_stall_does_not_use_up_the_patience():
    epochs = [Epoch(1, 0, loss, 0) for loss in (3.0, 3.1, 2.0, 1.9999)]
    assert training.Journal("", epochs).stalls() == [False, True, False, True]


def test_running_out_of_memory_splits_the_batch_and_gives_the_same_step(train, tmp_path, monkeypatch):
    monkeypatch.setenv("EVENLENS_PRECISION", "float32")
    monkeypatch.setattr("evenlens.models.captioners.sat.fit.DROPOUT", 0.0)
    train("--epochs", 1, "--batch-size", 7, out="whole")
    losses, sizes = training.Trainer._losses, []

    def cramped(self, decoder, batch):
        sizes.append(len(batch))
        if len(batch) > 3:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return losses(self, decoder, batch)

    monkeypatch.setattr(training.Trainer, "_losses", cramped)
    train("--epochs", 1, "--batch-size", 7)
    assert sizes[:4] == [7, 3, 3, 1]
    torch.testing.assert_close(weights(tmp_path / "out"), weights(tmp_path / "whole"), rtol=0, atol=3e-4)


def test_debiased_vectors_start_the_embeddings(train, tmp_path):
    (tmp_path / "glove.txt").write_text("she 1 1 0 0\nhe -1 1 0 0\nkitchen 1 0 1 0\nsnow -1 0 0 1\n")
    leaning = []
    for options in ([], ["--debias"]):
        assert (
            "2 of the 13 words"
            in train("--embeddings", tmp_path / "glove.txt", "--epochs", 1, "--restart", *options).stdout
        )
        card, decoder = load_captioner(tmp_path / "out" / "captioner.safetensors")
        leaning.append(decoder.embed.weight[card.vocabulary.index("kitchen"), 0].item())
    assert leaning == pytest.approx([0.28, 0], abs=0.02)


def test_unreadable_images_are_named_and_copies_of_held_out_ones_are_not_trained_on(train, tmp_path):
    splits = ["train"] * 4 + ["val", "test"]
    folder = write_world(tmp_path / "w", [("snow", ["man"], split) for split in splits])
    (folder / "images" / "p001.png").write_bytes(b"not a picture")
    (folder / "images" / "p002.png").write_bytes((folder / "images" / "p006.png").read_bytes())
    done = train("--epochs", 1, images=folder / "images", references=folder / "captions.json")
    assert (done.returncode, "p001.png" in done.stdout) == (0, True)
    assert json.loads((tmp_path / "out" / "result.json").read_text())["images"] == 2


def test_bad_input_exits_2_before_anything_is_written(train, tmp_path):
    (tmp_path / "other.json").write_text(json.dumps([{"image_id": "x.jpg", "caption": "a dog"}]))
    for done, cause in [
        (train(references=tmp_path / "other.json"), "other.json matches no image"),
        (train("--debias"), "--embeddings"),
        (train("--min-count", 99), "Lower --min-count"),
    ]:
        assert (done.returncode, cause in done.stderr) == (2, True)
    assert not (tmp_path / "out").exists()


def test_equal_signatures_mean_equal_figures(world, tmp_path):
    other = write_world(tmp_path / "other", [(TYPICAL[g], [g], None) for g in ["man", "woman"] * 4])
    tiny_backbone(other / "cnn")
    weights = load_file(other / "cnn" / "model.safetensors")
    weights[min(name for name, values in weights.items() if values.ndim == 4)] *= -1
    save_file(weights, other / "cnn" / "model.safetensors")
    for folder, kitchen in ((tmp_path, "1 0 1"), (other, "1 1 0")):
        (folder / "glove.txt").write_text(f"she 1 1 0\nhe -1 1 0\nkitchen {kitchen}\n")
    given = {"images": world / "images", "references": world / "captions.json", "backbone": world / "cnn"}
    given |= {"embeddings": tmp_path / "glove.txt", "epochs": 1}
    changes = {"images": other / "images", "references": other / "captions.json", "backbone": other / "cnn"}
    changes |= {"embeddings": other / "glove.txt", "neutral": True, "debias": True, "epochs": 2, "patience": 1}
    changes |= {"batch_size": 7, "min_count": 4, "seed": 1, "restart": True, "out": tmp_path / "elsewhere"}
    assert {option.name for option in declared(TrainOptions)} - {"device"} == set(changes)
    before = evenlens.train_captioner(**given, out=tmp_path / "before")
    for option, value in changes.items():
        after = evenlens.train_captioner(**given | {"out": tmp_path / option, option: value})
        assert (after.signature == before.signature) == (option in ("out", "restart")), option
        assert after.signature != before.signature or after.headline == before.headline, option
