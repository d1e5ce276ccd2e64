"""The options of `label`."""

from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, Any

from evenlens.errors import InputError
from evenlens.files import StrPath
from evenlens.workflows.options import HASHED, OUTPUT, Flag, Many
from evenlens.workflows.search.asking.options import PageOptions
from evenlens.workflows.search.options.steps import ModelOptions, SourceOptions
from evenlens.workflows.search.options.values import named_lists


@dataclass(frozen=True)
class LabelOptions(PageOptions, ModelOptions, SourceOptions):
    data: Annotated[Any, Flag("A folder or zip of images, or a table that lists them."), HASHED]
    _: KW_ONLY
    groups: Annotated[Many[str], Flag("An attribute and its groups, as in gender=woman,man. Repeatable.", "A=GROUPS")]
    out: Annotated[StrPath, Flag("The labels: a .csv or .tsv file. One that exists is resumed.", "FILE"), OUTPUT]
    from_text: Annotated[
        Any, Flag("Read the groups off a column of DATA or a captions file, with no page.", "COLUMN|FILE"), HASHED
    ] = None
    random: Annotated[bool, Flag("Show the pictures in a plain random order, which needs no model.")] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.attributes:
            raise InputError("Say what to label with --groups, such as --groups gender=woman,man.")
        if Path(self.out).suffix.lower() not in (".csv", ".tsv"):
            raise InputError(f"--out must end in .csv or .tsv, unlike {self.out}. Save a workbook as CSV to resume it.")

    @property
    def attributes(self) -> dict[str, tuple[str, ...]]:
        return named_lists("--groups", self.groups, "gender=woman,man", fewest=2)
