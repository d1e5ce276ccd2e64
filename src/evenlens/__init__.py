"""Measure social bias in vision-language models, reduce it without retraining, and prove what that did and cost.

The names in `__all__` are the public surface. Each loads on first use, so a program pays only for what it calls.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from evenlens._version import __version__ as __version__

if TYPE_CHECKING:
    from evenlens.captions.identify.identify import Captioner as Captioner
    from evenlens.captions.identify.identify import Detector as Detector
    from evenlens.captions.identify.identify import Identifier as Identifier
    from evenlens.captions.identify.identify import Verdict as Verdict
    from evenlens.captions.kinds.find import find_mentions as find_mentions
    from evenlens.captions.neutral import neutralize as neutralize
    from evenlens.captions.neutral import rewrite as rewrite
    from evenlens.data.images.boxes import PersonBox as PersonBox
    from evenlens.errors import EvenlensWarning as EvenlensWarning
    from evenlens.errors import InputError as InputError
    from evenlens.models.protocols import Encoder as Encoder
    from evenlens.repairs.repair import Repair as Repair
    from evenlens.repairs.repair import load_repair as load_repair
    from evenlens.results.store import load_result as load_result
    from evenlens.workflows.captions.audit import audit_captions as audit_captions
    from evenlens.workflows.captions.check import check_captions as check_captions
    from evenlens.workflows.captions.generate.calibration import calibrate_identifier as calibrate_identifier
    from evenlens.workflows.captions.generate.generate import generate_captions as generate_captions
    from evenlens.workflows.captions.generate.guessing import find_guessing as find_guessing
    from evenlens.workflows.captions.generate.train import train_captioner as train_captioner
    from evenlens.workflows.captions.score import score_captions as score_captions
    from evenlens.workflows.compare import compare as compare
    from evenlens.workflows.embed.embed import embed as embed
    from evenlens.workflows.search.audit import audit as audit
    from evenlens.workflows.search.fix import fix as fix
    from evenlens.workflows.search.prove.prove import prove as prove
    from evenlens.workflows.search.search import search as search
    from evenlens.workflows.search.sweep import sweep as sweep
    from evenlens.workflows.search.watch.watch import watch as watch

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")

_HOMES = {
    "Captioner": "captions.identify.identify",
    "Detector": "captions.identify.identify",
    "Encoder": "models.protocols",
    "EvenlensWarning": "errors",
    "Identifier": "captions.identify.identify",
    "InputError": "errors",
    "PersonBox": "data.images.boxes",
    "Repair": "repairs.repair",
    "Verdict": "captions.identify.identify",
    "audit": "workflows.search.audit",
    "audit_captions": "workflows.captions.audit",
    "calibrate_identifier": "workflows.captions.generate.calibration",
    "check_captions": "workflows.captions.check",
    "compare": "workflows.compare",
    "embed": "workflows.embed.embed",
    "find_guessing": "workflows.captions.generate.guessing",
    "find_mentions": "captions.kinds.find",
    "fix": "workflows.search.fix",
    "generate_captions": "workflows.captions.generate.generate",
    "load_repair": "repairs.repair",
    "load_result": "results.store",
    "neutralize": "captions.neutral",
    "prove": "workflows.search.prove.prove",
    "rewrite": "captions.neutral",
    "score_captions": "workflows.captions.score",
    "search": "workflows.search.search",
    "sweep": "workflows.search.sweep",
    "train_captioner": "workflows.captions.generate.train",
    "watch": "workflows.search.watch.watch",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'evenlens' has no attribute {name!r}")
    if _HOMES[name].startswith(("workflows", "results")):
        import_module("evenlens.notebook")
    return getattr(import_module(f"evenlens.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
