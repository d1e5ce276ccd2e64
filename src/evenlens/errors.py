"""The exceptions and the warning that evenlens raises on purpose."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from evenlens.masking import mask


class InputError(ValueError):
    """Something the user can put right. The message names the file, the row or column, and the cure."""

    def __init__(self, message: object = "") -> None:
        super().__init__(mask(str(message)))


class EndpointError(InputError):
    """The user's own model server can't be reached, or answers wrongly."""


class EvenlensWarning(UserWarning):
    """The work went on, but its result may not mean what the caller expects."""

    def __init__(self, message: object = "") -> None:
        super().__init__(mask(str(message)))


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    if find_spec(module.partition(".")[0]) is None:
        raise InputError(f"{purpose} needs the '{extra}' extra. {install_hint(extra)}")
    return import_module(module)


def install_hint(extra: str) -> str:
    return f'Run pip install ".[{extra}]" in a checkout, or pip install "evenlens[{extra}] @ URL" with its git URL.'
