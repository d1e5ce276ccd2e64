"""How a job declares its options. Python's keywords, the flags and the result's signature all come from one field:

    k: Annotated[Many[int], Flag("A depth to measure at.", "N", least=1)] = None

A field with no `Flag` is for Python alone. Modules that declare options import nothing heavy, since --help loads them.
"""

import inspect
import os
import shlex
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import wraps
from numbers import Real
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal, ParamSpec, TypeAlias, TypeVar, Union, get_args, get_origin

from evenlens.errors import InputError
from evenlens.files import StrPath
from evenlens.results.base import Setting

T = TypeVar("T")
P = ParamSpec("P")
OptionsT = TypeVar("OptionsT", bound="Options")

Many: TypeAlias = T | Sequence[T] | None  # one value, several or none; its flag may be repeated


class Role(Enum):
    """Why the signature does not hold an option's value. An unmarked option's value enters it."""

    HASHED = "an input: the signature holds a hash of its content, or of what it decides, and no job writes over it"
    OUTPUT = "a file or folder that the job writes"
    NO_EFFECT = "it changes no figure"


HASHED, OUTPUT, NO_EFFECT = Role


@dataclass(frozen=True)
class Flag:
    """An option's place on the command line. `names` replaces the spelling that the keyword gives."""

    help: str
    metavar: str | None = None
    panel: str | None = None
    names: tuple[str, ...] = ()
    least: float | None = None


@dataclass(frozen=True)
class Declared:
    """One option, as its field declares it."""

    parameter: inspect.Parameter
    flag: Flag | None
    role: Role | None

    @property
    def name(self) -> str:
        return self.parameter.name

    @property
    def spelling(self) -> str:
        return self.flag.names[0] if self.flag and self.flag.names else f"--{self.name.replace('_', '-')}"

    @property
    def types(self) -> tuple[Any, ...]:
        """The members of its union."""
        annotation = self.parameter.annotation
        return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)

    @property
    def repeats(self) -> bool:
        return any(get_origin(member) is Sequence for member in self.types)

    @property
    def choices(self) -> tuple[str, ...]:
        return tuple(choice for kind in self.types if get_origin(kind) is Literal for choice in get_args(kind))


def declared(options: Callable[..., "Options"]) -> Iterator[Declared]:
    for parameter in inspect.signature(options).parameters.values():
        annotated = get_origin(parameter.annotation) is Annotated
        annotation, *marks = get_args(parameter.annotation) if annotated else [parameter.annotation]
        by_kind = {type(mark): mark for mark in marks}
        yield Declared(parameter.replace(annotation=annotation), by_kind.get(Flag), by_kind.get(Role))


@dataclass(frozen=True, kw_only=True)
class Options:
    """A group of options. A subclass adds its own checks in `__post_init__`, after calling this one."""

    def __post_init__(self) -> None:
        for option in declared(type(self)):
            least = option.flag.least if option.flag else None
            for value in as_tuple(getattr(self, option.name)) if option.choices or least is not None else ():
                if option.choices and value not in option.choices:
                    raise InputError(f"{option.spelling} must be {' or '.join(option.choices)}, not {value!r}.")
                if least is not None and not (isinstance(value, Real) and float(value) >= least):
                    raise InputError(f"{option.spelling} must be {least:g} or more, not {value!r}.")

    def settings(self) -> dict[str, Setting]:
        """The options that a signature holds by value. Defaults stay out, so a new option changes no signature."""
        return {
            option.name: value
            for option in declared(type(self))
            if option.role is None
            and (value := _as_setting(getattr(self, option.name))) != _as_setting(option.parameter.default)
        }

    def check_not_inputs(self, *outputs: StrPath) -> None:
        """Refuse to write a file that the job reads, under whatever name."""
        for output in filter(os.path.isfile, outputs):
            if any(path.samefile(output) for path in filter(os.path.isfile, self._paths(HASHED))):
                raise InputError(f"{output} is one of the inputs, and would be written over. Choose another place.")

    def _paths(self, role: Role) -> list[Path]:
        values = [getattr(self, option.name) for option in declared(type(self)) if option.role is role]
        parts = [part for v in values for part in (v.values() if isinstance(v, Mapping) else _listed(v))]
        return [Path(part) for part in parts if isinstance(part, str | os.PathLike)]


def takes(options: Callable[P, OptionsT]) -> Callable[[Callable[[OptionsT], T]], Callable[P, T]]:
    """Let callers pass a job's options as keywords, which type checkers and `help` then see."""

    def decorate(job: Callable[[OptionsT], T]) -> Callable[P, T]:
        @wraps(job)
        def call(*arguments: P.args, **keywords: P.kwargs) -> T:
            given = options(*arguments, **keywords)
            given.check_not_inputs(*given._paths(OUTPUT))
            return job(given)

        own = list(declared(options))
        call.__signature__ = inspect.signature(job).replace(parameters=[one.parameter for one in own])  # type: ignore[attr-defined]
        lines = (f"{one.name}: {one.flag.help}" for one in own if one.flag)
        call.__doc__ = "\n".join([inspect.getdoc(job) or "", "", *lines])
        return call

    return decorate


def command_line(command: str, options: Options, names: Collection[str] | None = None) -> str:
    """The command that these options, or the named ones, stand for.

    A data frame or a model has no spelling, and an address may hold a password, so the option's name stands in.
    """
    words = ["evenlens", *command.split()]
    for option in declared(type(options)):
        value = getattr(options, option.name)
        unset = isinstance(value, Setting) and value == option.parameter.default
        if not option.flag or unset or (names is not None and option.name not in names):
            continue
        flag = [option.spelling] if option.parameter.kind == option.parameter.KEYWORD_ONLY else []
        parts = _listed(value) if option.repeats else (value,)
        if not all(isinstance(part, str | Real | os.PathLike) and "://" not in str(part) for part in parts):
            parts = (option.name.upper(),)
        words += [word for part in parts for word in ([*flag] if part is True else [*flag, str(part)])]
    return shlex.join(words)


def as_tuple(value: Any) -> tuple[Any, ...]:
    """The values of an option that may be given once, several times, or not at all."""
    if value is None:
        return ()
    if isinstance(value, set | frozenset):
        return tuple(sorted(value))
    if getattr(value, "ndim", None) == 1:  # an array, or a data frame's columns
        return tuple(value.tolist())
    return _listed(value)


def _listed(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, list | tuple | range) else (value,)


def _as_setting(value: Any) -> Setting:
    if isinstance(value, Mapping):
        return " ".join(f"{key}={_as_setting(inner)}" for key, inner in value.items())
    if value is None:
        return None
    values = as_tuple(value)
    if len(values) == 1 and isinstance(values[0], Setting):
        return values[0]
    return ",".join(map(str, values))


_MODEL, _OUTPUT = "Model", "Output"
ModelOption = Annotated[Any, Flag("The encoder: a hub name or a folder. Default: SigLIP base.", "M", _MODEL), HASHED]
DeviceOption = Annotated[
    str | None, Flag("cpu, cuda, cuda:N or mps. Default: a GPU if there is one.", "D", _MODEL), HASHED
]
EndpointOption = Annotated[
    str | None, Flag("An OpenAI-compatible API that encodes texts as --model. Key: OPENAI_API_KEY.", "URL", _MODEL)
]
SeedOption = Annotated[int, Flag("Seed of every split and resampling.", "N", _OUTPUT, least=0), HASHED]
NoImagesOption = Annotated[bool, Flag("Keep pictures out of the result and the report.", panel=_OUTPUT), NO_EFFECT]
STYLE_PANEL = "House style"
StyleOption = Annotated[
    Any, Flag("A TOML file. Default: the nearest evenlens.toml or pyproject.toml.", "FILE", STYLE_PANEL), HASHED
]
StripOption = Annotated[
    Many[str],
    Flag(
        "The guesses to remove: gender, race, age, looks, body, mood, religion, disability, wealth, job.",
        "KIND,...",
        STYLE_PANEL,
    ),
    HASHED,
]
