"""A trained captioner, and a training run's state, as safetensors files that say what they hold."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from evenlens.errors import InputError
from evenlens.files import atomic
from evenlens.models.captioners.sat.decoder import Decoder, Shape

FORMAT = 1
CAPTIONER_FILE = "captioner.safetensors"
_KEY = "evenlens"
_CAPTIONER = "captioner"
T = TypeVar("T")


@dataclass(frozen=True)
class Card:
    """All that a decoder's weights need beside them. The CNN is not stored: its name and a hash of its weights are."""

    backbone: str
    backbone_hash: str
    shape: Shape
    vocabulary: tuple[str, ...]
    neutral: bool


class _Envelope(msgspec.Struct):
    format: int
    kind: str = ""
    content: msgspec.Raw = msgspec.Raw(b"null")


def write_tensors(
    path: Path, kind: str, content: object, tensors: dict[str, Tensor], once_written: Callable[[], None] = lambda: None
) -> None:
    """`once_written` is called when the new file is whole, just before it takes the old one's place."""
    envelope = msgspec.json.encode({"format": FORMAT, "kind": kind, "content": content}).decode()
    with atomic(path) as draft:
        draft.write_bytes(save({name: value.detach().cpu() for name, value in tensors.items()}, {_KEY: envelope}))
        once_written()


def read_tensors(path: Path, kind: str, content: type[T], cure: str) -> tuple[T, dict[str, Tensor]]:
    try:
        with safe_open(path, framework="pt") as file:
            envelope = msgspec.json.decode((file.metadata() or {}).get(_KEY, '{"format": 0}'), type=_Envelope)
            if envelope.kind != kind:
                held = f"an evenlens {envelope.kind}" if envelope.kind else "tensors of some other kind"
                raise InputError(f"{path} holds {held}, not a {kind}. {cure}")
            if envelope.format > FORMAT:
                raise InputError(
                    f"{path} has format {envelope.format}, from a newer evenlens; this one reads up to {FORMAT}. "
                    "Upgrade it."
                )
            names = file.keys()
            return msgspec.json.decode(envelope.content, type=content), {name: file.get_tensor(name) for name in names}
    except (OSError, SafetensorError, msgspec.MsgspecError) as error:
        raise InputError(f"{path} is not a whole {kind} in safetensors format ({error}). {cure}") from error


def save_captioner(path: Path, card: Card, decoder: Decoder, once_written: Callable[[], None] = lambda: None) -> None:
    write_tensors(path, _CAPTIONER, card, decoder.state_dict(), once_written)


def load_captioner(path: Path) -> tuple[Card, Decoder]:
    cure = f"Give the {CAPTIONER_FILE} that `evenlens captions train` wrote, or its folder."
    card, weights = read_tensors(path, _CAPTIONER, Card, cure)
    if len(card.vocabulary) != card.shape.words:
        raise InputError(f"{path} lists {len(card.vocabulary)} words for a model of {card.shape.words}. {cure}")
    try:
        decoder = Decoder(card.shape)
        decoder.load_state_dict(weights)
    except RuntimeError as error:
        raise InputError(f"The weights in {path} don't fit the model that it describes. {cure}") from error
    return card, decoder.eval()
