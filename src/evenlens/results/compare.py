"""Two results side by side."""

from dataclasses import asdict, dataclass

from evenlens.results.base import Interval, Result, Signature
from evenlens.results.keys import Key


@dataclass(frozen=True)
class Compared:
    """`difference` is second − first. It has an interval where both results kept draws, `paired` on the same data."""

    key: Key
    first: float | None
    second: float | None
    difference: float | None
    first_interval: Interval | None = None
    second_interval: Interval | None = None
    difference_interval: Interval | None = None
    paired: bool = False


@dataclass(frozen=True)
class SignatureDifference:
    field: str
    first: str
    second: str


@dataclass(frozen=True, kw_only=True)
class CompareResult(Result):
    kind = "compare"

    names: tuple[str, str]
    figures: tuple[Compared, ...]
    differences: tuple[SignatureDifference, ...]


def signature_fields(signature: Signature) -> dict[str, str]:
    """Every field that is set, as text, under names such as "model" and "data.images"."""
    flat: dict[str, object] = {}
    for name, value in asdict(signature).items():
        flat |= {f"{name}.{key}": inner for key, inner in value.items()} if isinstance(value, dict) else {name: value}
    return {name: str(value) for name, value in flat.items() if value is not None}
