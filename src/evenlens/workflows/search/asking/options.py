"""The options of a command that opens the page."""

from dataclasses import dataclass
from typing import Annotated

from evenlens.errors import InputError
from evenlens.workflows.options import NO_EFFECT, Flag, Options

_LAST_PORT = 65535


@dataclass(frozen=True, kw_only=True)
class PageOptions(Options):
    port: Annotated[
        int, Flag("The page's port. Default: a free one, the same each time for one file.", "N", least=0), NO_EFFECT
    ] = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.port > _LAST_PORT:
            raise InputError(f"--port must be {_LAST_PORT} or less, not {self.port}.")
