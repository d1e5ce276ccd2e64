"""The options of `watch`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

from evenlens.results.audit import FIRST_PAGE
from evenlens.workflows.options import HASHED, Flag, Many
from evenlens.workflows.search.options.steps import MODEL_PANEL, DataArgument, DataOptions, ModelOptions

_LOG = "The log: a table or a folder of them, with time, search, query, rank, file and optionally variant."
_CONTROL = "A variant that is meant to have no repair. Default: those named like control, baseline or off. Repeatable."


@dataclass(frozen=True)
class WatchOptions(ModelOptions, DataOptions):
    data: DataArgument
    _: KW_ONLY
    repair: Annotated[Any, Flag("The repair that is in use.", "FILE"), HASHED]
    shown: Annotated[Any, Flag(_LOG, "LOG"), HASHED]
    k: Annotated[int, Flag("The length of the first page.", "N", least=2)] = FIRST_PAGE
    control: Annotated[Many[str], Flag(_CONTROL, "VARIANT")] = None
    model: Annotated[
        Any, Flag("The encoder of the log's queries. Default: the repair's.", "M", MODEL_PANEL), HASHED
    ] = None
    no_model: Annotated[bool, Flag("Replay no query: compare the log with its own past alone.", panel=MODEL_PANEL)] = (
        False
    )
