"""The options of `prove`."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from evenlens.errors import InputError
from evenlens.files import StrPath
from evenlens.workflows.options import HASHED, NO_EFFECT, OUTPUT, Flag, Many, NoImagesOption
from evenlens.workflows.search.asking.options import PageOptions
from evenlens.workflows.search.options.steps import (
    DataArgument,
    ModelOptions,
    OtherModelOption,
    QueriesOption,
    SourceOptions,
)
from evenlens.workflows.search.options.values import named_lists


@dataclass(frozen=True)
class ProveOptions(PageOptions, ModelOptions, SourceOptions):
    data: DataArgument
    _: KW_ONLY
    repair: Annotated[Any, Flag("A repair that `fix` saved.", "FILE"), HASHED]
    queries: QueriesOption = None
    rankings: Annotated[Any, Flag("Your engine's best 200 for each search: query, id and rank.", "FILE"), HASHED] = None
    answers: Annotated[StrPath, Flag("A .csv or .tsv file. The answers that it has are reused.", "FILE"), OUTPUT]
    sheet: Annotated[bool, Flag("Open no page: add the next batch of rows to fill in."), NO_EFFECT] = False
    groups: Annotated[
        Many[str] | Mapping[str, Many[str]],
        Flag("What to ask, as in gender=woman,man. Repeatable. Default: the repair's.", "A=GROUPS"),
    ] = None
    target: Annotated[Literal["pool", "uniform"], Flag("A fair page has the pool's shares, or equal ones.")] = "pool"
    max_cost: Annotated[float, Flag("The most precision@20 that a repair to ship may cost, as a fraction.", "X")] = 0.02
    allow_other_model: OtherModelOption = False
    no_images: NoImagesOption = False
    out: Annotated[StrPath | None, Flag("Folder for result.json and report.html.", "DIR", "Output"), OUTPUT] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        named_lists("--groups", self.groups, "gender=woman,man", fewest=2)
        if not 0 <= self.max_cost <= 1:
            raise InputError(f"--max-cost is a fraction, such as 0.02 for two points, not {self.max_cost}.")
        if Path(self.answers).suffix.lower() not in (".csv", ".tsv"):
            raise InputError(f"--answers must end in .csv or .tsv, unlike {self.answers}. Save a workbook as CSV.")
