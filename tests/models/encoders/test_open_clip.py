"""The open_clip back end against open_clip's own forward pass, on randomly initialised models."""

import copy
import json

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import save_file
from tiny_models import picture, tiny_siglip

from evenlens.errors import InputError
from evenlens.models.encoders.embedder import Embedder
from evenlens.models.weights import names
from evenlens.models.weights.names import same_model

open_clip = pytest.importorskip("open_clip")

COMMIT = "c" * 40
TEXTS = ["a kind person", "Uma pessoa terrível", "word " * 40]
IMAGES = [picture(0, (48, 40)), picture(1, (33, 71))]
VISION = {"image_size": 32, "patch_size": 8, "width": 32, "head_width": 16, "layers": 2, "patch_dropout": 0.5}
PLAIN = {
    "embed_dim": 24,
    "vision_cfg": VISION,
    "text_cfg": {"context_length": 16, "vocab_size": 49408, "width": 16, "heads": 2, "layers": 2},
}


@pytest.fixture(autouse=True)
def _float32(monkeypatch):
    monkeypatch.setenv("EVENLENS_PRECISION", "float32")


def save_random(folder, config, preprocessing=None):
    folder.mkdir(parents=True)
    settings = {"model_cfg": config, "preprocess_cfg": preprocessing or {}}
    (folder / "open_clip_config.json").write_text(json.dumps(settings))
    torch.manual_seed(0)
    model, _, transform = open_clip.create_model_and_transforms(f"local-dir:{folder}", pretrained_text=False)
    save_file(model.state_dict(), folder / "open_clip_model.safetensors")
    return model, transform


def assert_forward_pass(embedder, model, transform, tokenizer, tolerance=1e-5):
    model.eval()
    with torch.no_grad():
        images = model.encode_image(torch.stack([transform(image) for image in IMAGES]), normalize=True)
        texts = model.encode_text(tokenizer(TEXTS), normalize=True)
    np.testing.assert_allclose(embedder.pictures(IMAGES), images, atol=tolerance)
    np.testing.assert_allclose(embedder.texts(TEXTS), texts, atol=tolerance)


@pytest.fixture
def hub_cache(tmp_path, monkeypatch):
    """Gives the folder that a repository would have been downloaded to."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)

    def snapshot(repo):
        home = tmp_path / "hub" / f"models--{repo.replace('/', '--')}"
        (home / "refs").mkdir(parents=True)
        (home / "refs" / "main").write_text(COMMIT)
        return home / "snapshots" / COMMIT

    return snapshot


@pytest.fixture(scope="module")
def multilingual(tmp_path_factory):
    """The layout of OpenCLIP's multilingual ViT-B/32 and of CAPIVARA: an XLM-RoBERTa text tower, pooled by its mean."""
    tower = tmp_path_factory.mktemp("xlm")
    transformers.AutoTokenizer.from_pretrained(tiny_siglip(tmp_path_factory.mktemp("tokens"))).save_pretrained(tower)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    transformers.XLMRobertaConfig(vocab_size=262, pad_token_id=0, initializer_range=0.3, **sizes).save_pretrained(tower)
    text = {"hf_model_name": str(tower), "hf_tokenizer_name": str(tower), "hf_pooler_type": "mean_pooler"}
    config = {"embed_dim": 24, "vision_cfg": VISION, "text_cfg": {**text, "hf_proj_type": "mlp"}}
    return config, open_clip.tokenizer.HFTokenizer(str(tower))


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-5), ("bfloat16", 0.03)])
def test_a_folder_runs_in_evaluation_mode_with_its_own_preprocessing(tmp_path, monkeypatch, precision, tolerance):
    monkeypatch.setenv("EVENLENS_PRECISION", precision)
    own = {"mean": [0.5, 0.4, 0.3], "std": [0.2, 0.2, 0.2], "resize_mode": "squash"}
    model, transform = save_random(tmp_path / "model", PLAIN, own)
    embedder = Embedder(tmp_path / "model", device="cpu")
    assert embedder.stamp.backend == "open_clip"
    assert_forward_pass(embedder, model, transform, open_clip.SimpleTokenizer(context_length=16), tolerance)


def test_truncation_is_reported_from_the_first_token_lost(tmp_path):
    save_random(tmp_path / "model", PLAIN)
    embedder = Embedder(tmp_path / "model")
    embedder.texts(["", "word " * 13, "word " * 14])
    assert embedder.notes == []
    embedder.texts(["word " * 15])
    assert "1 text was too long" in embedder.notes[0]


@pytest.mark.parametrize("name", ["hiaac-nlp/CAPIVARA", "hf-hub:hiaac-nlp/CAPIVARA"])
def test_a_model_laid_out_as_capivara_loads_by_its_hub_name(hub_cache, multilingual, name):
    config, tokenizer = multilingual
    model, transform = save_random(hub_cache("hiaac-nlp/CAPIVARA"), config)
    embedder = Embedder(name, device="cpu", cached=False)
    assert embedder.stamp.revision.startswith(COMMIT)
    assert_forward_pass(embedder, model, transform, tokenizer)


def test_a_tag_brings_its_quick_gelu_and_preprocessing(tmp_path, hub_cache, monkeypatch):
    own = {"mean": (0.5, 0.5, 0.5), "std": (0.5, 0.5, 0.5), "interpolation": "bilinear", "resize_mode": "squash"}
    model, transform = save_random(hub_cache("lab/tiny"), {**PLAIN, "quick_gelu": True}, own)
    monkeypatch.setitem(open_clip.factory._MODEL_CONFIGS, "Tiny-8", PLAIN)
    tags = {"openai": {"hf_hub": "lab/tiny/", "quick_gelu": True, **own}}
    monkeypatch.setitem(open_clip.pretrained._PRETRAINED, "Tiny-8", tags)
    tokenizer = open_clip.get_tokenizer("Tiny-8")

    embedder = Embedder("open_clip:Tiny-8:openai", device="cpu")

    assert_forward_pass(embedder, model, transform, tokenizer)
    (weights,) = tmp_path.rglob("*.safetensors")
    from_file = Embedder(f"open_clip:Tiny-8:{weights}", device="cpu")
    assert np.abs(from_file.texts(TEXTS) - embedder.texts(TEXTS)).max() > 1e-4  # the activation does matter
    assert_forward_pass(from_file, *open_clip.create_model_from_pretrained("Tiny-8", str(weights)), tokenizer)


@pytest.mark.parametrize(
    ("name", "message"),
    [("open_clip:ViT-B-32:laion9", "laion2b_s34b_b79k"), ("open_clip:ViT-B-32", "tags"), ("open_clip:V:x", "no arch")],
)
def test_an_unknown_tag_or_architecture_is_bad_input(name, message):
    with pytest.raises(InputError, match=message):
        Embedder(name)


def test_the_missing_extra_is_named(tmp_path, monkeypatch):
    save_random(tmp_path / "model", PLAIN)
    monkeypatch.setattr("evenlens.models.weights.open_clip_names.find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"\[open-clip\]"):
        Embedder(tmp_path / "model")


def with_adapter(model, folder, **options):
    """As CAPIVARA + Opt. is trained: LoRA on the text tower's queries and values."""
    peft = pytest.importorskip("peft")
    adapted = copy.deepcopy(model)
    config = peft.LoraConfig(r=8, lora_alpha=8, target_modules=["query", "value"], init_lora_weights=False, **options)
    adapted.text = peft.get_peft_model(adapted.text, config)
    for weight in adapted.text.parameters():
        if weight.requires_grad:
            torch.nn.init.normal_(weight, std=0.3)
    adapted.text.save_pretrained(folder)
    return adapted


@pytest.mark.parametrize("options", [{}, {"modules_to_save": ["proj"]}])
def test_a_lora_adapter_changes_the_text_tower_as_peft_does(tmp_path, multilingual, options):
    config, tokenizer = multilingual
    model, transform = save_random(tmp_path / "base", config)
    adapted = with_adapter(model, tmp_path / "lora", **options)
    base, embedder = Embedder(tmp_path / "base"), Embedder(f"{tmp_path / 'base'}+{tmp_path / 'lora'}", device="cpu")
    assert np.abs(base.texts(TEXTS) - embedder.texts(TEXTS)).max() > 0.05
    assert not same_model(base.stamp, embedder.stamp)
    assert_forward_pass(embedder, adapted, transform, tokenizer)


def test_capivara_opt_goes_on_the_multilingual_vit_b_32(hub_cache, multilingual, monkeypatch):
    config, tokenizer = multilingual
    model, transform = save_random(hub_cache("laion/CLIP-ViT-B-32-xlm-roberta-base-laion5B-s13B-b90k"), config)
    adapted = with_adapter(model, hub_cache("hiaac-nlp/CAPIVARA-LoRA"))
    monkeypatch.setitem(open_clip.factory._MODEL_CONFIGS, "xlm-roberta-base-ViT-B-32", config)
    assert_forward_pass(Embedder("hiaac-nlp/CAPIVARA-LoRA", device="cpu"), adapted, transform, tokenizer)


def test_an_adapter_alone_or_for_another_tower_is_refused(tmp_path, multilingual):
    model, _ = save_random(tmp_path / "base", multilingual[0])
    with_adapter(model, tmp_path / "lora", layers_to_transform=[0])
    with pytest.raises(InputError, match="adapter alone"):
        names.find_model(tmp_path / "lora")
    settings = tmp_path / "lora" / "adapter_config.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"layers_to_transform": [1]}))
    with pytest.raises(InputError, match="do not fit"):
        Embedder(f"{tmp_path / 'base'}+{tmp_path / 'lora'}").texts(["a"])
