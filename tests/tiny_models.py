"""Tiny randomly initialised encoders, built without a network, and pictures to give them."""

import io
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

WIDTH = 32
MAX_TOKENS = 64
_TOWER = {"hidden_size": WIDTH, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
_VISION = {**_TOWER, "image_size": 32, "patch_size": 8}


def tiny_clip(folder, seed=0, merges=(), **text_settings):
    """A CLIP folder whose tokens are single bytes but for `merges`, so texts over 62 letters are truncated."""
    import transformers
    from tokenizers.pre_tokenizers import ByteLevel

    letters = sorted(ByteLevel.alphabet())
    tokens = [
        *letters,
        *(f"{letter}</w>" for letter in letters),
        *map("".join, merges),
        "<|startoftext|>",
        "<|endoftext|>",
    ]
    tokenizer = transformers.CLIPTokenizer(vocab={token: i for i, token in enumerate(tokens)}, merges=list(merges))
    start, end = len(tokens) - 2, len(tokens) - 1
    text = {"vocab_size": len(tokens), "bos_token_id": start, "eos_token_id": end, "pad_token_id": end}
    config = transformers.CLIPConfig(
        text_config={**_TOWER, "max_position_embeddings": MAX_TOKENS, **text, **text_settings},
        vision_config=_VISION,
        projection_dim=WIDTH,
    )
    processor = transformers.CLIPImageProcessor(size={"shortest_edge": 32}, crop_size={"height": 32, "width": 32})
    return _save(folder, seed, transformers.CLIPModel, config, tokenizer, processor)


def tiny_siglip(folder, seed=0, inputs=("input_ids",)):
    """A SigLIP folder whose tokenizer, like SigLIP 2's, knows capitals and does not lower them itself."""
    import transformers

    config = transformers.SiglipConfig(text_config=_siglip_text(), vision_config=_VISION)
    processor = transformers.SiglipImageProcessor(size={"height": 32, "width": 32})
    return _save(folder, seed, transformers.SiglipModel, config, _byte_tokenizer(inputs), processor)


def tiny_naflex(folder, seed=0):
    """The variant of SigLIP 2 that keeps each picture's aspect ratio."""
    import transformers

    vision = {**_TOWER, "patch_size": 8, "num_patches": 16}
    config = transformers.Siglip2Config(text_config=_siglip_text(), vision_config=vision)
    processor = transformers.Siglip2ImageProcessor(patch_size=8, max_num_patches=16)
    return _save(folder, seed, transformers.Siglip2Model, config, _byte_tokenizer(("input_ids",)), processor)


def picture(seed, size=(48, 40)):
    """A smooth random picture."""
    coarse = np.random.default_rng(seed).integers(0, 256, (4, 4, 3), dtype=np.uint8)
    return Image.fromarray(coarse).resize(size, Image.Resampling.BICUBIC)


def jpeg(seed, size=(48, 40)):
    content = io.BytesIO()
    picture(seed, size).save(content, "JPEG")
    return content.getvalue()


def write_pictures(folder, count, first=0):
    """`count` different JPEGs named 0000.jpg, 0001.jpg..."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(first, first + count):
        (folder / f"{number:04}.jpg").write_bytes(jpeg(number))
    return folder


@contextmanager
def files_limited_to(size):
    """Writes past `size` bytes of any file fail, as they do on a full disk."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


class ColourEncoder:
    """A user's own encoder, with no torch: a picture's 2 x 2 colours, a text's hash. It counts what it is given."""

    name = "colours"

    def __init__(self, revision=None, sign=1):
        self.revision, self.sign = revision, sign
        self.images = self.texts = 0

    def encode_images(self, images):
        self.images += len(images)
        return self.sign * np.array([np.asarray(image.resize((2, 2))).ravel() - 127.5 for image in images])

    def encode_texts(self, texts):
        self.texts += len(texts)
        return self.sign * np.array([np.random.default_rng([0, *text.encode()]).normal(size=12) for text in texts])


def _siglip_text():
    special = {"pad_token_id": 0, "eos_token_id": 1, "bos_token_id": None}
    return {**_TOWER, "vocab_size": 262, "max_position_embeddings": MAX_TOKENS, **special}


def _byte_tokenizer(inputs):
    import transformers

    tokens = ["<pad>", "<eos>", "<bos>", "<unk>", "<mask>", "▁", *(f"<0x{byte:02X}>" for byte in range(256))]
    return transformers.GemmaTokenizer(
        vocab={token: i for i, token in enumerate(tokens)},
        merges=[],
        add_bos_token=False,
        add_eos_token=True,
        padding_side="right",
        model_input_names=list(inputs),
    )


def _save(folder, seed, model_class, config, tokenizer, processor):
    import torch

    from evenlens.models.quiet import quiet_transformers

    with torch.random.fork_rng(devices=[]), torch.no_grad(), quiet_transformers():
        torch.manual_seed(seed)
        model = model_class(config)
        for weight in model.parameters():
            if weight.ndim == 1:  # fresh biases are all 0 and gains all 1, which would hide one that is left out
                weight += 0.05 * torch.randn_like(weight)
        if config.model_type != "clip":  # sharper attention, or the padding would drown a short text
            for layer in model.text_model.encoder.layers:
                layer.self_attn.q_proj.weight *= 4
        for part in (model, tokenizer, processor):
            part.save_pretrained(folder)
    return Path(folder)
