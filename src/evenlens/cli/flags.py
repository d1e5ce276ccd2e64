"""A command's flags, from its job's declared options, and those of its report and gate, which no job sees."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from evenlens.cli.output import deliver
from evenlens.workflows.options import Declared, Options, declared

if TYPE_CHECKING:
    from evenlens.results.base import Result

Command = Callable[..., "Result | None"]
_OUTPUT = "Output"
Out = Annotated[
    Path | None, Option(help="Folder for result.json and report.html.", metavar="DIR", rich_help_panel=_OUTPUT)
]
NoImages = Annotated[
    bool, Option("--no-images", help="Keep pictures out of the result and the report.", rich_help_panel=_OUTPUT)
]
FailAbove = Annotated[
    list[str] | None,
    Option(help="Exit 3 if this headline figure is above the value.", metavar="KEY=VALUE", rich_help_panel=_OUTPUT),
]
FailBelow = Annotated[
    list[str] | None,
    Option(help="Exit 3 if this headline figure is below the value.", metavar="KEY=VALUE", rich_help_panel=_OUTPUT),
]
_REPORT = {"out": Out, "fail_above": FailAbove, "fail_below": FailBelow}


def flags(options: type[Options], *, report: bool = True) -> Callable[[Command], Callable[..., None]]:
    """Give a command a flag for each option, pass it their values as keywords, and deliver the result that it returns.

    A positional option becomes an argument, unless its flag has `names`. A parameter that the command declares itself
    replaces the option of that name, and the command converts it. With `report`, the command also has --out DIR, for
    result.json and report.html, and the gate's flags.
    """

    def decorate(command: Command) -> Callable[..., None]:
        typed = {p.name: p for p in inspect.signature(command).parameters.values() if p.kind != p.VAR_KEYWORD}
        for_job = {option.name: _parameter(option) for option in declared(options) if option.flag} | typed
        added = {name: _keyword(name, None, kind) for name, kind in _REPORT.items() if report and name not in for_job}

        @wraps(command)
        def run(**values: Any) -> None:
            given = {name: values[name] for name in for_job}
            out = Path(values["out"]) if report and values["out"] is not None else None
            limits = {name: values[name] for name in ("fail_above", "fail_below") if report}
            if out is not None:
                known = {name: value for name, value in given.items() if name not in typed}
                options(**known).check_not_inputs(out / "result.json", out / "report.html")
            deliver(lambda: command(**given), out=out, **limits)

        parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in (for_job | added).values()]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def _parameter(option: Declared) -> inspect.Parameter:
    flag, kind, default = option.flag, _flag_type(option), option.parameter.default
    assert flag is not None
    about: dict[str, Any] = {"help": flag.help, "metavar": flag.metavar, "rich_help_panel": flag.panel}
    if option.parameter.kind != option.parameter.KEYWORD_ONLY and not flag.names:
        info = Argument(**about, show_default=False)
    else:
        names = flag.names or ((option.spelling,) if default is False else ())  # a switch that is off needs no --no-
        info = Option(*names, **about, case_sensitive=False, show_default=not isinstance(default, bool | None))
    if default is None or default == ():
        kind, default = kind | None, None
    return _keyword(option.name, default, Annotated[kind, info])


def _flag_type(option: Declared) -> Any:
    """Whatever Python also takes, such as a data frame, is typed as text: a path or a name."""
    kind: Any = next((kind for kind in (str, float, int, bool) if kind in option.types), str)
    if option.repeats:
        return list[kind]
    return Literal[option.choices] if option.choices else kind


def _keyword(name: str, default: Any, annotation: Any) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
