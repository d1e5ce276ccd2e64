"""Choosing the back end and precision for a model, before anything is loaded: the cache's key depends on them."""

import os
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec

import numpy as np

from evenlens.data.vectors.stamps import ModelStamp
from evenlens.errors import InputError
from evenlens.files import StrPath
from evenlens.models.cache.store import key_of
from evenlens.models.devices import best_precision, expected_device, require_torch
from evenlens.models.encoders.built_in_vectors import built_in_vectors
from evenlens.models.encoders.endpoint_backend import EndpointBackend
from evenlens.models.encoders.pixels import Pixels
from evenlens.models.endpoint import Endpoint
from evenlens.models.protocols import Backend, CustomBackend, Encoder
from evenlens.models.tensors import can_map
from evenlens.models.weights.architecture import ACTIVATIONS, read_architecture
from evenlens.models.weights.checkpoints import Checkpoint, loading
from evenlens.models.weights.names import default_model, find_model
from evenlens.models.weights.open_clip_names import require_open_clip
from evenlens.models.weights.tokenizer import needs_transformers

_ENCODING = 1  # raise this with any change to the vectors that a back end gives, so that cached ones are not mixed in


@dataclass(frozen=True)
class Plan:
    """A model that is yet to be loaded. Equal `key`s give equal vectors; with no key, none are kept on disk.

    `known_texts` gives the vectors that need no encoding. The back end may add to `notes` as it works.
    """

    stamp: ModelStamp
    key: str | None
    load: Callable[[], Backend]
    known_texts: Callable[[], dict[str, np.ndarray]] = dict
    notes: set[str] = field(default_factory=set)


def plan(model: StrPath | Encoder | None, lang: str, device: str | None) -> Plan:
    if model is not None and not isinstance(model, str | os.PathLike):
        return _custom_plan(model)
    device = expected_device(device)
    precision = best_precision(device)
    checkpoint = find_model(default_model(lang) if model is None else model)
    engine = _engine(checkpoint, device, precision)
    backend = engine if device == "cpu" else f"{engine}-{device.partition(':')[0]}"
    stamp = ModelStamp(checkpoint.name, checkpoint.revision, precision, backend)
    key = _key(checkpoint.key, precision, backend)
    return Plan(
        stamp, key, partial(_load, checkpoint, engine, device, precision), partial(built_in_vectors, checkpoint)
    )


def endpoint_plan(model: object, address: str, impatient: bool) -> Plan:
    """Nothing tells when a server's model changes, so its vectors are never kept on disk."""
    if not (model and isinstance(model, str | os.PathLike)):
        raise InputError("--endpoint needs --model NAME: the model's name on that server.")
    server = Endpoint(address, "/embeddings", name := os.fspath(model), "--model", impatient)
    notes: set[str] = set()
    return Plan(ModelStamp(name, backend="endpoint"), None, partial(EndpointBackend, server, notes), notes=notes)


def identify(model: StrPath | Encoder | None, lang: str) -> tuple[ModelStamp, str]:
    """A model's name and revision, and a key for it that is the same on every device. Nothing is loaded."""
    if model is not None and not isinstance(model, str | os.PathLike):
        custom = _custom_plan(model)
        return custom.stamp, custom.key or uuid.uuid4().hex
    checkpoint = find_model(default_model(lang) if model is None else model)
    key = _key(checkpoint.key, os.environ.get("EVENLENS_PRECISION", ""))
    return ModelStamp(checkpoint.name, checkpoint.revision), key


def _custom_plan(encoder: Encoder) -> Plan:
    kind = type(encoder)
    if not all(callable(getattr(encoder, method, None)) for method in ("encode_images", "encode_texts")):
        raise InputError(
            f"Can't use a {kind.__name__} as the model. Pass a hub name, a folder, "
            "or an object with a name and the methods encode_images and encode_texts."
        )
    name, revision = str(getattr(encoder, "name", kind.__name__)), getattr(encoder, "revision", None)
    key = _key(kind.__module__, kind.__qualname__, name, str(revision)) if revision else None
    return Plan(
        ModelStamp(name, str(revision) if revision else None, None, "custom"), key, lambda: CustomBackend(encoder)
    )


def _key(*parts: str) -> str:
    return key_of(repr((_ENCODING, *parts))).hex()[:32]


def _engine(checkpoint: Checkpoint, device: str, precision: str) -> str:
    asked = os.environ.get("EVENLENS_BACKEND")
    if asked and asked not in ("torch", "openvino"):
        raise InputError(f"EVENLENS_BACKEND is {asked!r}. Set it to torch or openvino, or unset it.")
    if find_spec("openvino") is None and asked == "openvino":
        raise InputError("EVENLENS_BACKEND is openvino, and OpenVINO is not installed. Unset it.")
    if checkpoint.family == "open_clip":
        require_open_clip(checkpoint.name)
        return "open_clip"
    obstacles = {
        "EVENLENS_BACKEND=torch": asked == "torch",
        "A machine without OpenVINO": find_spec("openvino") is None,
        f"--device {device}": device != "cpu",
        "EVENLENS_PRECISION=float16": precision == "float16",
    }
    purpose = next((name for name, holds in obstacles.items() if holds), None)
    if purpose is None and (part := _unusual_part(checkpoint)):
        purpose = f"The model {checkpoint.name} has {part}, so it"
    if purpose is None:
        return "openvino"
    require_torch(purpose)
    return "torch"


def _unusual_part(checkpoint: Checkpoint) -> str | None:
    """What this model has that only transformers can run, if anything."""
    if checkpoint.family == "siglip2":
        return "the NaFlex architecture"
    if not can_map(checkpoint.weights[0]):
        return f"its weights ({checkpoint.weights[0].name}) in an old format of torch's, or cut short"
    with loading(checkpoint):
        model, pixels = read_architecture(checkpoint), Pixels.of(checkpoint)
    if not (model.vision.vision_use_head and {model.text.hidden_act, model.vision.hidden_act} <= ACTIVATIONS):
        return "unusual layers"
    if pixels is None or not pixels.width == pixels.height == model.vision.image_size:
        return "unusual image preprocessing"
    return "an unusual tokenizer" if needs_transformers(checkpoint) else None


def _load(checkpoint: Checkpoint, engine: str, device: str, precision: str) -> Backend:
    if engine == "openvino":
        from evenlens.models.encoders.openvino_backend import OpenVinoBackend

        return OpenVinoBackend(checkpoint, precision)
    if engine == "open_clip":
        from evenlens.models.encoders.open_clip_backend import OpenClipBackend

        return OpenClipBackend(checkpoint, device, precision)
    from evenlens.models.encoders.torch_backend import TransformersBackend

    return TransformersBackend(checkpoint, device, precision)
