"""The searches on which the classifier is fitted, put together from examples.toml and the names of the groups."""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import cycle, islice
from typing import Any

COMMON_KINDS = ("gender", "race")
NAME = "a name"  # the kind of a search for one person, or for a place or a title
_REPEATS = {"anyone": 2, "gender": 2, "race": 3}
_PER_ATTRIBUTE = 96
_NAME_FRAMES = ("{name} {{}}", "{{}} with {name}", "{{}} {name}", "{{}} who is {name}")


@dataclass(frozen=True)
class Example:
    """A search. Those that share a `subject` are held out together, so that the check is on unseen wording."""

    text: str
    subject: str
    kind: str | None = None
    person: bool = True


@cache
def common_examples() -> tuple[Example, ...]:
    """Searches for anyone, things, one person, a gender or a race. Every fit shares them, and so their vectors."""
    source = _source()
    parts = [("anyone", None, source["anyone"]), *((kind, kind, source["kinds"][kind]) for kind in COMMON_KINDS)]
    searches = [e for part, kind, text in parts for e in _searches(_split(text) * _REPEATS[part], kind)]
    searches += [Example(text, text) for text in _split(source["near_misses"])]
    searches += [
        Example(text, text, NAME, part == "names") for part in ("names", "titles") for text in _split(source[part])
    ]
    return (*searches, *(Example(text, text, person=False) for text in _split(source["lookalikes"])))


def attribute_examples(kinds: Sequence[str], names: Sequence[str]) -> tuple[Example, ...]:
    """Searches for an attribute's groups, beyond the common ones: by its kinds or, with none, by its groups' names."""
    subjects = [s for kind in kinds if kind not in COMMON_KINDS for s in _split(_source()["kinds"][kind])]
    if not kinds:
        subjects = [frame.format(name=name) for frame in _NAME_FRAMES for name in names]
    return tuple(_searches(list(islice(cycle(subjects), _PER_ATTRIBUTE)), None))


def _searches(subjects: Sequence[str], kind: str | None) -> Iterator[Example]:
    source = _source()
    # The three lists' lengths are different primes, so their combinations do not repeat.
    parts = zip(subjects, cycle(_split(source["heads"])), cycle(_split(source["settings"])), cycle(source["frames"]))
    for subject, head, setting, frame in parts:
        yield Example(frame.format(who=subject.replace("{}", head), setting=setting), subject.casefold(), kind)


@cache
def _source() -> dict[str, Any]:
    return tomllib.loads((files("evenlens.repairs.intent") / "examples.toml").read_text("utf-8"))


def _split(text: str) -> list[str]:
    return [" ".join(entry.split()) for entry in text.split(",")]
