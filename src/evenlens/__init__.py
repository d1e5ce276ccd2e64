"""Measure social bias in vision-language models, reduce it without retraining, and prove what that did and cost.

The names in `__all__` are the public surface. They load on first use, so importing the package costs nothing.
"""

import os
from importlib import import_module
from typing import Any

from evenlens._version import __version__

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")

_HOMES = {
    "InputError": "evenlens.errors",
}
__all__ = ["__version__"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'evenlens' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
