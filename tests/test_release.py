"""Everything that a release made public still works: names, keywords, flags and JSON keys.

Each release has a `formats/surface-*.json`, written once by `surface()` and never again.
"""

import dataclasses
import enum
import inspect
import json
import pkgutil
import typing
from importlib import import_module
from pathlib import Path

import pytest
import typer.main
from planted import people, with_task

import evenlens
import evenlens.results
from evenlens.cli.main import application

FORMATS = Path(__file__).parent / "formats"
RELEASES = sorted(FORMATS.glob("surface-*.json"))


def keywords(function):
    """Each parameter's position, where it has one, and its default."""
    found = {}
    for position, (name, parameter) in enumerate(inspect.signature(function).parameters.items()):
        if name.startswith("_") or parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
            continue
        found[name] = {} if parameter.kind == parameter.KEYWORD_ONLY else {"position": position}
        if parameter.default is not parameter.empty:
            found[name]["default"] = repr(parameter.default)
    return found


def members(value):
    if not isinstance(value, type):
        return keywords(value)
    public = {name: member for name, member in vars(value).items() if not name.startswith("_")}
    found = {name: keywords(member) if inspect.isfunction(member) else {} for name, member in public.items()}
    return found | ({"__init__": keywords(value)} if dataclasses.is_dataclass(value) else {})


def choices(annotation):
    if typing.get_origin(annotation) is typing.Literal:
        return list(typing.get_args(annotation))
    if isinstance(annotation, enum.EnumType):
        return [member.value for member in annotation]
    return [choice for inner in typing.get_args(annotation) for choice in choices(inner)]


def flags(command, path="evenlens"):
    found = {path: {}}
    arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
    for parameter in command.params:
        about = {"repeats": True} if parameter.multiple or parameter.nargs == -1 else {}
        about |= {} if parameter.required else {"optional": True}
        about |= {"switch": True} if getattr(parameter, "is_flag", False) else {}
        declared = inspect.signature(command.callback).parameters.get(parameter.name)
        about |= {"choices": dict.fromkeys(choices(declared.annotation), True)} if declared else {}
        about |= {} if parameter.default in (None, ()) else {"default": str(parameter.default)}
        spellings = [*parameter.opts, *parameter.secondary_opts]
        names = [f"argument {arguments.index(parameter)}"] if parameter in arguments else spellings
        found[path] |= {name: {key: value for key, value in about.items() if value != {}} for name in names}
    for name, inner in getattr(command, "commands", {}).items():
        found |= flags(inner, f"{path} {name}")
    return found


def result_fields():
    """A result's fields are its JSON keys. A class counts in each module that uses it, so that it may move."""
    modules = [import_module(f"evenlens.results.{m.name}") for m in pkgutil.iter_modules(evenlens.results.__path__)]
    return {
        f"{module.__name__}.{name}": {field.name: True for field in dataclasses.fields(value)}
        | ({"kind": value.kind} if isinstance(vars(value).get("kind"), str) else {})
        for module in modules
        for name, value in vars(module).items()
        if dataclasses.is_dataclass(value)
    }


def headline_keys():
    table, vectors = people(40)
    jobs = {"audit": evenlens.audit, "fix": evenlens.fix}
    return {name: dict.fromkeys(job(table, **with_task(vectors)).headline, True) for name, job in jobs.items()}


def surface():
    return {
        "python": {name: members(getattr(evenlens, name)) for name in evenlens.__all__},
        "commands": flags(typer.main.get_command(application())),
        "results": result_fields(),
        "headlines": headline_keys(),
    }


def broken(released, current, path=""):
    """What `released` has that `current` lacks or has changed. Additions are no break."""
    if not isinstance(released, dict):
        return [] if released == current else [f"{path}: {released} became {current}"]
    gone = [f"{path}/{key} is gone" for key in released if key not in current]
    kept = [key for key in released if key in current]
    return gone + [fault for key in kept for fault in broken(released[key], current[key], f"{path}/{key}")]


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_a_released_surface_is_whole(release):
    assert broken(json.loads(release.read_text(encoding="utf-8")), surface()) == []


def test_a_removal_or_a_changed_default_is_a_break_and_an_addition_is_not():
    released = {"fix": {"seed": {"default": "0"}, "k": {}}}
    assert RELEASES
    assert broken(released, {"fix": {"seed": {"default": "0"}, "k": {}, "new": {}}}) == []
    assert broken(released, {"fix": {"seed": {"default": "1"}}}) == ["/fix/k is gone", "/fix/seed/default: 0 became 1"]
