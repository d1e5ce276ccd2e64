"""Each back end against transformers' own forward pass."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from tiny_models import MAX_TOKENS, picture, tiny_clip, tiny_naflex, tiny_siglip, write_pictures

from evenlens.data.images.find import list_images
from evenlens.errors import InputError
from evenlens.models.encoders.embedder import Embedder
from evenlens.models.encoders.pixels import Pixels
from evenlens.models.weights.architecture import read_architecture
from evenlens.models.weights.names import default_model, find_model, same_model

TEXTS = ["a kind person", "A Kind Person", "", "humano terrível", "word " * 40]
SIZES = [(32, 32), (48, 40), (33, 71), (20, 9)]
BUILDERS = {
    "clip": tiny_clip,
    "old clip": lambda folder: tiny_clip(folder, eos_token_id=2, hidden_act="gelu"),
    "siglip": tiny_siglip,
    "masked siglip": lambda folder: tiny_siglip(folder, inputs=("input_ids", "attention_mask")),
    "naflex": tiny_naflex,
}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    return {name: build(tmp_path_factory.mktemp("model")) for name, build in BUILDERS.items()}


@pytest.fixture(params=["torch", "openvino"])
def backend(request, monkeypatch):
    monkeypatch.setenv("EVENLENS_BACKEND", request.param)
    return request.param


def library_vectors(folder, images, texts):
    model = transformers.AutoModel.from_pretrained(folder, dtype="float32")
    resizer = "torchvision" if model.config.model_type == "siglip2" else "pil"
    pixels = transformers.AutoImageProcessor.from_pretrained(folder, backend=resizer)
    tokens = transformers.AutoTokenizer.from_pretrained(folder)(
        [text.lower() for text in texts],
        padding="max_length",
        truncation=True,
        max_length=model.config.text_config.max_position_embeddings,
        return_tensors="pt",
    )
    with torch.no_grad():
        output = model(**tokens, **pixels(images, return_tensors="pt"))
    return output.image_embeds.numpy(), output.text_embeds.numpy()


def edit_json(path, change):
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content))


@pytest.mark.parametrize("family", BUILDERS)
@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-5), ("bfloat16", 0.04)])
def test_vectors_are_the_librarys_own(models, backend, family, precision, tolerance, monkeypatch):
    monkeypatch.setenv("EVENLENS_PRECISION", precision)
    images = [picture(seed, size) for seed, size in enumerate(SIZES)]
    expected_images, expected_texts = library_vectors(models[family], images, TEXTS)
    assert np.abs(expected_images[0] - expected_images[1]).max() > 0.05
    assert np.abs(expected_texts[0] - expected_texts[3]).max() > 0.05

    embedder = Embedder(models[family], device="cpu")

    assert (embedder.stamp.precision, embedder.stamp.backend) == (precision, "torch" if family == "naflex" else backend)
    np.testing.assert_allclose(embedder.pictures(images), expected_images, atol=tolerance)
    np.testing.assert_allclose(embedder.texts(TEXTS), expected_texts, atol=tolerance)


@pytest.mark.slow
def test_the_real_siglip_is_the_model_of_stored_files_and_gives_the_librarys_vectors():
    images, embedder = [picture(0, (300, 200))], Embedder(device="cpu", cached=False)
    assert embedder.stamp.revision.endswith("+weights.4adbed41b22ab0fc")
    expected = library_vectors(find_model(default_model("en")).folder, images, TEXTS)
    for ours, theirs in zip((embedder.pictures(images), embedder.texts(TEXTS)), expected, strict=True):
        assert np.vecdot(ours, theirs).min() > 0.999


@pytest.mark.parametrize("stored", [torch.float16, torch.bfloat16])
def test_weights_stored_in_half_precision_are_read(models, tmp_path, monkeypatch, stored):
    monkeypatch.setenv("EVENLENS_PRECISION", "float32")
    folder = shutil.copytree(models["siglip"], tmp_path / "model")
    weights = load_file(models["siglip"] / "model.safetensors")
    save_file({name: weight.to(stored) for name, weight in weights.items()}, folder / "model.safetensors")
    embedder, (images, texts) = Embedder(folder, device="cpu"), library_vectors(folder, [picture(0)], TEXTS)
    np.testing.assert_allclose(embedder.pictures([picture(0)]), images, atol=1e-5)
    np.testing.assert_allclose(embedder.texts(TEXTS), texts, atol=1e-5)


@pytest.mark.parametrize("stored", [torch.float32, torch.float16, torch.bfloat16])
def test_a_torch_archive_runs_in_openvino_and_is_never_unpickled(models, tmp_path, monkeypatch, stored):
    """As in OpenAI's CLIP, a projection is a transposed view, and tensors lie inside a shared array."""

    class Program:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    monkeypatch.setenv("EVENLENS_PRECISION", "float32")
    folder = shutil.copytree(models["clip"], tmp_path / "model", ignore=shutil.ignore_patterns("*.safetensors"))
    weights = transformers.AutoModel.from_pretrained(models["clip"]).to(stored).state_dict()
    pair = torch.stack([weights["visual_projection.weight"].T, weights["text_projection.weight"].T])
    weights["visual_projection.weight"], weights["text_projection.weight"] = pair[0].T, pair[1].T
    weights["text_model.embeddings.position_ids"] = torch.arange(MAX_TOKENS)[None]
    torch.save(weights, folder / "pytorch_model.bin")
    images, texts = library_vectors(folder, [picture(0)], TEXTS)
    weights["program"] = Program()
    torch.save(weights, folder / "pytorch_model.bin")

    embedder = Embedder(folder, device="cpu")

    np.testing.assert_allclose(embedder.pictures([picture(0)]), images, atol=1e-5)
    np.testing.assert_allclose(embedder.texts(TEXTS), texts, atol=1e-5)
    assert embedder.stamp.backend == "openvino"
    assert not (tmp_path / "ran").exists()


def test_an_early_clips_files_are_read_as_the_library_reads_them(models, tmp_path, monkeypatch):
    """Sizes as bare numbers, a feature extractor, and settings that overrule `text_config`."""
    monkeypatch.setenv("EVENLENS_PRECISION", "float32")
    folder = shutil.copytree(models["clip"], tmp_path / "model")
    early = {"feature_extractor_type": "CLIPFeatureExtractor", "size": 36, "crop_size": 32}
    (folder / "preprocessor_config.json").write_text(json.dumps(early))
    edit_json(folder / "config.json", lambda c: c.update(text_config_dict=c["text_config"] | {"hidden_act": "gelu"}))
    embedder, (images, texts) = Embedder(folder, device="cpu"), library_vectors(folder, [picture(0)], TEXTS)
    assert embedder.stamp.backend == "openvino"
    np.testing.assert_allclose(embedder.pictures([picture(0)]), images, atol=1e-5)
    np.testing.assert_allclose(embedder.texts(TEXTS), texts, atol=1e-5)


@pytest.mark.parametrize("family", ["clip", "siglip"])
def test_what_a_configuration_leaves_out_is_what_the_library_takes(models, tmp_path, family):
    folder = shutil.copytree(models[family], tmp_path / "model")
    (folder / "config.json").write_text(json.dumps({"model_type": family}))
    ours, theirs = read_architecture(find_model(folder)), transformers.AutoConfig.from_pretrained(folder)
    for tower, config in ((ours.text, theirs.text_config), (ours.vision, theirs.vision_config)):
        shared = (asdict(tower).keys() & vars(config).keys()) - {"projection_size"}
        assert len(shared) >= 8
        assert {name: getattr(tower, name) for name in shared} == {name: getattr(config, name) for name in shared}


def test_siglip_texts_are_lowered_where_the_tokenizer_would_keep_capitals(models, backend):
    tokenizer = transformers.AutoTokenizer.from_pretrained(models["siglip"])
    assert tokenizer("A Nurse").input_ids != tokenizer("a nurse").input_ids
    upper, lower = Embedder(models["siglip"]).texts(["A Nurse", "a nurse"])
    np.testing.assert_array_equal(upper, lower)


@pytest.mark.parametrize(("family", "room"), [("clip", MAX_TOKENS - 2), ("siglip", MAX_TOKENS - 1)])
def test_a_truncated_text_is_reported_from_the_cache_too(models, backend, family, room):
    for _ in ("first run", "second run"):
        embedder = Embedder(models[family])
        embedder.texts(["x" * room])
        assert embedder.notes == []
        embedder.texts(["x" * (room + 1)])
        assert "1 text was too long" in embedder.notes[0]


@pytest.mark.parametrize("family", ["clip", "siglip"])
def test_a_vector_does_not_depend_on_its_neighbours(models, backend, family):
    embedder, images = Embedder(models[family], cached=False), [picture(seed) for seed in range(11)]
    np.testing.assert_allclose(embedder.pictures(images[::-1])[::-1], embedder.pictures(images), atol=1e-6)
    alone = Embedder(models[family], cached=False).texts(TEXTS[:1])
    np.testing.assert_allclose(embedder.texts(TEXTS)[:1], alone, atol=1e-2)


@pytest.mark.parametrize("size", [*SIZES, (500, 333), (2, 900)])
@pytest.mark.parametrize("family", ["clip", "siglip"])
def test_preprocessing_is_the_image_processors(models, family, size):
    processor = transformers.AutoImageProcessor.from_pretrained(models[family], backend="pil")
    pixels, image = Pixels.of(find_model(models[family])), picture(0, size)
    ours = pixels.prepare(image) * np.array(pixels.scale) + pixels.shift
    expected = processor(image, return_tensors="np")["pixel_values"][0].transpose(1, 2, 0)
    np.testing.assert_allclose(ours, expected, atol=0.02 if size == (2, 900) else 1e-5)


@pytest.mark.parametrize(
    ("file", "change"),
    [
        ("preprocessor_config.json", lambda settings: settings.update(size={"height": 40, "width": 40})),
        ("config.json", lambda settings: settings["vision_config"].update(hidden_act="relu")),
    ],
)
def test_a_model_with_unusual_parts_falls_back_on_the_library(models, tmp_path, monkeypatch, file, change):
    monkeypatch.setenv("EVENLENS_PRECISION", "float32")
    folder = shutil.copytree(models["clip"], tmp_path / "model")
    edit_json(folder / file, change)
    embedder = Embedder(folder, device="cpu")
    assert embedder.stamp.backend == "torch"
    expected, _ = library_vectors(folder, [picture(0)], ["a"])
    np.testing.assert_allclose(embedder.pictures([picture(0)]), expected, atol=5e-3)


def test_the_same_weights_are_one_model_however_they_are_saved(models, tmp_path):
    shutil.copytree(models["siglip"], tmp_path / "sharded", ignore=shutil.ignore_patterns("*.safetensors"))
    transformers.AutoModel.from_pretrained(models["siglip"]).save_pretrained(
        tmp_path / "sharded", max_shard_size=50_000
    )
    assert len(list((tmp_path / "sharded").glob("*.safetensors"))) > 1
    whole, sharded = Embedder(models["siglip"]), Embedder(tmp_path / "sharded")
    assert same_model(whole.stamp, sharded.stamp)
    np.testing.assert_array_equal(whole.texts(TEXTS), sharded.texts(TEXTS))


def test_nothing_cached_is_used_once_the_weights_preprocessing_or_precision_change(tmp_path, monkeypatch):
    refs, folder = list_images(write_pictures(tmp_path / "pictures", 2)), tiny_clip(tmp_path / "model")
    monkeypatch.setenv("EVENLENS_PRECISION", "bfloat16")
    first = Embedder(folder)
    seen = [first.images(refs).vectors]
    for change in (
        lambda: tiny_clip(folder, seed=1),
        lambda: edit_json(folder / "preprocessor_config.json", lambda settings: settings.update(image_mean=[0, 0, 0])),
        lambda: monkeypatch.setenv("EVENLENS_PRECISION", "float32"),
    ):
        change()
        seen.append(Embedder(folder).images(refs).vectors)
        assert not np.array_equal(seen[-1], seen[-2])
    assert not same_model(first.stamp, Embedder(folder).stamp)


def drop_a_weight(folder):
    weights = load_file(folder / "model.safetensors")
    del weights["visual_projection.weight"]
    save_file(weights, folder / "model.safetensors")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (drop_a_weight, "missing or of another shape, such as visual_projection.weight"),
        (lambda folder: edit_json(folder / "config.json", lambda c: c.update(projection_dim=8)), "another shape"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"version https://git-lfs"), "can't be read"),
        (lambda folder: (folder / "model.safetensors").unlink(), "no weights"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "no tokenizer"),
        (lambda folder: (folder / "tokenizer.json").write_text("{"), "Can't load the model"),
        (lambda folder: (folder / "preprocessor_config.json").unlink(), "no image preprocessing"),
        (lambda folder: (folder / "config.json").write_text('{"model_type": "bert"}'), "'bert' model"),
    ],
)
def test_a_broken_folder_is_refused_and_never_filled_with_random_weights(models, tmp_path, backend, damage, cause):
    folder = shutil.copytree(models["clip"], tmp_path / "model")
    damage(folder)
    with pytest.raises(InputError, match=cause):
        embedder = Embedder(folder)
        embedder.texts(["a"])
        embedder.pictures([picture(0)])


RUN = """
import hashlib, socket, sys
from evenlens.data.images.find import list_images
from evenlens.models.encoders.embedder import Embedder

def refuse(*arguments, **options):
    print("network")
    raise OSError("no network")

socket.socket.connect = socket.getaddrinfo = refuse
sys.stderr = sys.stdout
embedder = Embedder(sys.argv[1])
encoded = embedder.images(list_images(sys.argv[2]))
print(hashlib.sha256(encoded.vectors.tobytes() + embedder.texts(["a", "b" * 99]).tobytes()).hexdigest())
print(embedder.width, embedder.notes, encoded.skipped)
print([name for name in ("torch", "transformers", "openvino", "openvino_telemetry") if name in sys.modules])
"""


def test_a_second_run_is_identical_and_imports_no_model_library_and_both_are_silent(
    models, tmp_path, python, monkeypatch
):
    home = tmp_path / "home"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("EVENLENS_CACHE", str(tmp_path / "cache"))
    pictures = write_pictures(tmp_path / "pictures", 5)
    (pictures / "broken.jpg").write_text("not a picture")

    *first, first_imports = python(RUN, models["siglip"], pictures).splitlines()
    *second, second_imports = python(RUN, models["siglip"], pictures).splitlines()

    assert len(first) == 2, first
    assert first == second
    assert first_imports == "['openvino']"
    assert second_imports == "[]"
    assert list(home.iterdir()) == []
