"""Our tokens against transformers' own."""

import json
import random
import shutil

import pytest
import transformers
from tiny_models import tiny_clip, tiny_siglip

from evenlens.models.weights.names import DEFAULT_MODELS, find_model
from evenlens.models.weights.tokenizer import Tokenizer, needs_transformers

AWKWARD = [
    *("", " ", "?!", "A Kind Person", "  two\tspaces\r\nand a line ", "it's they'RE o’clock", "well-to-do 3.5% $20"),
    *("ÇÃO terrível", "cafe\u0301", "İstanbul ẞ ΟΔΟΣ", "ﬁne ＦＵＬＬ ½", "护士 看護師", "ممرضة", "👩🏽‍⚕️ nurse"),
    *("no\xa0break\u200bzero\ufeff", "nul\0l \x1f\x85", "▁piece▁", "<b>tag</b> &amp;", "a </s> b", "</s>", "x <unk>y"),
    *("a<|endoftext|> b", "<|STARTOFTEXT|>", "<eos> <pad>", "word " * 62, "word " * 63, "word " * 64, "x" * 500),
]


def awkward_texts():
    rng = random.Random(0)
    return AWKWARD + [rng.choice(["", " "]).join(rng.sample(AWKWARD, 3)) for _ in range(200)]


def assert_the_librarys_tokens(model):
    checkpoint, texts = find_model(model), awkward_texts()
    library = transformers.AutoTokenizer.from_pretrained(checkpoint.folder)
    tokens, truncated = Tokenizer(checkpoint)(texts)
    given = texts if checkpoint.family == "clip" else [text.lower() for text in texts]
    expected = library(given, padding="max_length", truncation=True, max_length=64)
    assert dict(zip(texts, tokens["input_ids"].tolist(), strict=True)) == dict(
        zip(texts, expected["input_ids"], strict=True)
    )
    whole = library(given, add_special_tokens=False, verbose=False)["input_ids"]
    assert truncated == [len(ids) > 64 - library.num_special_tokens_to_add() for ids in whole]
    assert 0 < sum(truncated) < len(texts)
    return checkpoint


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return tiny_clip(
        tmp_path_factory.mktemp("clip"), merges=[("w", "o"), ("wo", "r"), ("wor", "d</w>"), ("'", "s</w>")]
    )


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:This sequence already has")
@pytest.mark.parametrize("lang", DEFAULT_MODELS)
def test_the_published_siglips(lang, tmp_path):
    """The tokenizer's files alone are fetched, and put beside other weights."""
    from evenlens.models.weights import hub

    for file in hub.download_settings(DEFAULT_MODELS[lang], None).iterdir():
        if file.suffix in (".json", ".model"):
            shutil.copy(file, tmp_path)
    (tmp_path / "model.safetensors").touch()
    assert not needs_transformers(assert_the_librarys_tokens(tmp_path))


def test_clip(clip):
    assert not needs_transformers(assert_the_librarys_tokens(clip))


def test_clip_saved_as_a_vocabulary_and_merges(clip, tmp_path):
    folder = shutil.copytree(clip, tmp_path / "model")
    model = json.loads((folder / "tokenizer.json").read_text())["model"]
    (folder / "tokenizer.json").unlink()
    (folder / "vocab.json").write_text(json.dumps(model["vocab"]))
    (folder / "merges.txt").write_text("\n".join(["#version: 0.2", *map(" ".join, model["merges"])]))
    assert not needs_transformers(assert_the_librarys_tokens(folder))


@pytest.mark.parametrize("change", [{"padding_side": "left"}, {"truncation_side": "left"}])
def test_other_settings_are_obeyed_here_or_by_the_library(tmp_path, change):
    file = tiny_siglip(tmp_path) / "tokenizer_config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | change))
    assert needs_transformers(assert_the_librarys_tokens(tmp_path)) == ("truncation_side" in change)
