"""Measure social bias in vision-language models, reduce it without retraining, and prove what that did and cost.

The names in `__all__` are the public surface. They load on first use, so importing the package costs nothing.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from evenlens._version import __version__
from evenlens.errors import EvenlensWarning, InputError

if TYPE_CHECKING:
    from evenlens.api import audit, compare, fix, load_result, search, sweep
    from evenlens.captions.neutral import neutralize
    from evenlens.models.protocols import Encoder
    from evenlens.repairs.repair import Repair
    from evenlens.repairs.storage import load_repair

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")

__all__ = [
    "Encoder",
    "EvenlensWarning",
    "InputError",
    "Repair",
    "__version__",
    "audit",
    "compare",
    "fix",
    "load_repair",
    "load_result",
    "neutralize",
    "search",
    "sweep",
]
_HOMES = {
    "Encoder": "models.protocols",
    "Repair": "repairs.repair",
    "load_repair": "repairs.storage",
    "neutralize": "captions.neutral",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'evenlens' has no attribute {name!r}")
    return getattr(import_module(f"evenlens.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
