"""Every method, and every kind of part that a repair's file can hold. Names alone, so that --help imports no NumPy."""

from importlib import import_module
from typing import Any

METHOD_HOMES = {  # by the name that --method takes
    "balance": "methods.balance.Balance",
    "rerank": "methods.rerank.Rerank",
    "fairpivara": "methods.fairpivara.FairPivara",
    "mmbias": "methods.mmbias.MMBias",
    "clip-clip": "methods.clip_clip.ClipClip",
    "prompt-projection": "methods.prompts.PromptProjection",
    "closed-form": "methods.closed_form.ClosedForm",
    "sfid": "methods.sfid.Sfid",
    "leace": "methods.leace.Leace",
    "random": "methods.random_columns.RandomColumns",
}
PART_HOMES = (
    "affine.Affine",
    "balancer.Balancer",
    "digest.RowDigest",
    "fitted_pool.FittedPool",
    "partial_projection.PartialProjection",
    "reranker.Reranker",
)

DEFAULT_METHODS = ("balance", "rerank")
ENGINE_METHOD = "rerank"  # the default on an engine's exported results
PAPER_METHOD = "fairpivara"  # the default on the text probe, and what --text-dims and a sweep of columns are for


def load_class(home: str) -> Any:
    module, _, name = home.rpartition(".")
    return getattr(import_module(f"evenlens.repairs.{module}"), name)
