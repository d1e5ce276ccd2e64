"""What every result has: a signature, a flat headline, and a way to and from JSON."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Self

import msgspec

from evenlens._version import __version__
from evenlens.errors import InputError
from evenlens.files import StrPath, write_bytes
from evenlens.masking import masked
from evenlens.results.keys import decode_key, encode_key

FORMAT = 1
Interval = tuple[float, float]
Setting = str | int | float | bool | None
UNSAVED = {"saved": False}  # field metadata: lives in Python only, not in result.json


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval and, where it has one, what no bias or no skill would score."""

    value: float
    low: float
    high: float
    chance: float | None = None


@dataclass(frozen=True)
class Skipped:
    item: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Signature:
    """Everything that decides the numbers. `data` and `words` map each input's role or name to a content hash."""

    version: str = __version__
    model: str | None = None
    revision: str | None = None
    precision: str | None = None
    backend: str | None = None
    data: dict[str, str] = field(default_factory=dict)
    words: dict[str, str] = field(default_factory=dict)
    template: str | None = None
    split: str | None = None
    lang: str | None = None
    seed: int = 0
    settings: dict[str, Setting] = field(default_factory=dict)


def short_hash(content: bytes) -> str:
    """A content hash as signatures show it."""
    return hashlib.sha256(content).hexdigest()[:16]


@dataclass(frozen=True)
class PackedDraws:
    """A headline figure's resampling errors, kept so that two results on the same data can be paired.

    Two results pair on a key when their `pairing` is equal: it hashes the rows and the seed that made the draws.
    """

    pairing: str
    errors: bytes
    estimate: Estimate | None = None


@dataclass(frozen=True, kw_only=True)
class Result:
    """Subclasses name their `kind`. A figure that is undefined is None or left out, never NaN."""

    kind: ClassVar[str]
    too_low: ClassVar[tuple[str, str]] = ("not every result is labelled", "Label more pictures.")  # see `at_most`
    html: ClassVar[Callable[["Result"], str] | None] = None  # set by `evenlens.notebook`

    signature: Signature
    headline: dict[str, float]
    notes: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    ungated: dict[str, str] = field(default_factory=dict)  # headline keys that can pass no gate, and why
    at_most: dict[str, float] = field(default_factory=dict)  # what figures on too few labels could be with all
    draws: dict[str, PackedDraws] = field(default_factory=dict)

    @property
    def alarming(self) -> bool:
        """Whether the command that made it exits with status 3, whatever the limits."""
        return False

    def to_dict(self) -> dict[str, Any]:
        """The content of `result.json`, which holds no secret, and no local path outside the `next` command."""
        return msgspec.json.decode(msgspec.json.encode(masked(self._saved(), runnable=("next",))))

    def shown(self, local: bool = False) -> Self:
        """The result as a report may show it: with no secret and, unless it stays `local`, no local path."""
        return msgspec.convert(masked(self._saved(), local), type(self), dec_hook=decode_key)

    def _saved(self) -> dict[str, Any]:
        saved = {f.name: getattr(self, f.name) for f in fields(self) if f.metadata != UNSAVED}
        bulky: dict[str, Any] = {name: saved.pop(name) for name in ("draws", "thumbnails") if name in saved}
        whole: dict[str, Any] = {"format": FORMAT, "kind": self.kind, **saved, **bulky}
        return msgspec.to_builtins(whole, builtin_types=[bytes], enc_hook=encode_key)

    def save(self, path: StrPath) -> None:
        write_bytes(path, msgspec.json.format(msgspec.json.encode(self.to_dict()), indent=1) + b"\n")

    def records(self, table: str) -> list[dict[str, Any]]:
        """One of the result's lists as flat dictionaries, ready for `pandas.DataFrame`."""
        tables = self._tables()
        if table not in tables:
            raise InputError(f"This result has no table {table!r}. It has: {', '.join(tables)}.")
        return [_flatten(row) for row in tables[table]]

    def _tables(self) -> dict[str, list[dict[str, Any]]]:
        return tables_in(self.to_dict())

    def _repr_html_(self) -> str | None:
        return Result.html(self) if Result.html else None


def tables_in(saved: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    return {
        name: rows
        for name, rows in saved.items()
        if isinstance(rows, list) and name != "notes" and all(isinstance(row, dict) for row in rows)
    }


def _flatten(row: dict[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in row.items():
        if isinstance(value, dict):
            flat |= {key if part == "value" else f"{key}_{part}": inner for part, inner in _flatten(value).items()}
        elif key.endswith("_interval") and value is not None:
            stem = key.removesuffix("_interval")
            flat[f"{stem}_low"], flat[f"{stem}_high"] = value
        else:
            flat[key] = value
    return flat
