"""A CLIP or SigLIP model's config.json, read with transformers' defaults for what it leaves out."""

from dataclasses import dataclass

import msgspec

from evenlens.models.weights.checkpoints import Checkpoint, read_settings

ACTIVATIONS = {"quick_gelu", "gelu", "gelu_pytorch_tanh"}  # those that the OpenVINO graphs have
_SIGLIP = {"hidden_act": "gelu_pytorch_tanh", "layer_norm_eps": 1e-6, "patch_size": 16, "max_position_embeddings": 64}
_CLIP_TEXT = {"hidden_size": 512, "intermediate_size": 2048, "num_attention_heads": 8, "vocab_size": 49408}


@dataclass(frozen=True)
class Tower:
    """The settings of an image or text tower, under transformers' names."""

    hidden_size: int = 768
    intermediate_size: int = 3072
    num_hidden_layers: int = 12
    num_attention_heads: int = 12
    hidden_act: str = "quick_gelu"
    layer_norm_eps: float = 1e-5
    image_size: int = 224
    patch_size: int = 32
    vision_use_head: bool = True
    vocab_size: int = 32000
    max_position_embeddings: int = 77
    eos_token_id: int | list[int] | None = 49407
    projection_size: int | None = None


@dataclass(frozen=True)
class Architecture:
    """`width` is that of the vectors."""

    is_clip: bool
    text: Tower
    vision: Tower
    width: int

    @property
    def image_tokens(self) -> int:
        """An image's patches, and CLIP's class token."""
        return (self.vision.image_size // self.vision.patch_size) ** 2 + self.is_clip


def read_architecture(checkpoint: Checkpoint) -> Architecture:
    config, is_clip = read_settings(checkpoint.folder / "config.json"), checkpoint.family == "clip"

    def tower(name: str, clip_defaults: dict[str, int]) -> Tower:
        older = config.get(f"{name}_config_dict")  # where an early CLIP has this, it overrules the other
        given = config.get(f"{name}_config") if older is None else older
        return msgspec.convert({**(clip_defaults if is_clip else _SIGLIP), **(given or {})}, Tower)

    text, vision = tower("text", _CLIP_TEXT), tower("vision", {})
    width = config.get("projection_dim", 512) if is_clip else text.projection_size or text.hidden_size
    return Architecture(is_clip, text, vision, width)
