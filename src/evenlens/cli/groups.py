"""Lets commands share whole groups of options, each declared once as the parameters of a function."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

from evenlens.cli.output import deliver

Command = Callable[..., Any]
_OUTPUT = ("out", "fail_above", "fail_below")


def with_options(*groups: Command) -> Callable[[Command], Command]:
    """Show the groups' parameters to Typer in place of the command's `**options`."""

    def decorate(command: Command) -> Command:
        parameters = [
            parameter.replace(kind=parameter.KEYWORD_ONLY)
            for function in (command, *groups)
            for parameter in inspect.signature(function).parameters.values()
            if parameter.kind != parameter.VAR_KEYWORD
        ]

        @wraps(command)
        def joined(**options: Any) -> None:
            command(**options)

        joined.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        joined.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return joined

    return decorate


def run(workflow: Command, options: dict[str, Any], **more: Any) -> None:
    """Give the output options to `deliver`, and the others to the workflow."""
    output = {name: options.pop(name) for name in _OUTPUT}
    deliver(lambda: workflow(**options, **more), **output)
