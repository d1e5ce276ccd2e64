"""Each search job's options."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Literal

from evenlens.errors import InputError
from evenlens.files import StrPath
from evenlens.repairs.catalogue import DEFAULT_METHODS, ENGINE_METHOD, PAPER_METHOD
from evenlens.results.audit import FIRST_PAGE
from evenlens.workflows.options import (
    HASHED,
    NO_EFFECT,
    OUTPUT,
    DeviceOption,
    EndpointOption,
    Flag,
    Many,
    ModelOption,
    Options,
    StripOption,
    StyleOption,
)
from evenlens.workflows.search.options.steps import (
    MODEL_PANEL,
    DataArgument,
    DataOptions,
    FitOptions,
    ModelOptions,
    OtherModelOption,
    QueriesOption,
    RepairOptions,
    SourceOptions,
    StudyOptions,
)
from evenlens.workflows.search.options.values import (
    check_depths,
    comma_parts,
    read_number,
    read_share,
    read_theta,
)

_Keep = Annotated[Many[str], Flag("Leave this attribute alone whatever the text says; none balances all.", "ATTRIBUTE")]


@dataclass(frozen=True, kw_only=True)
class AuditOptions(RepairOptions, StudyOptions):
    rankings: Annotated[Any, Flag("Audit another engine's results: a table of query, id and rank.", "FILE"), HASHED] = (
        None
    )


@dataclass(frozen=True, kw_only=True)
class FixOptions(FitOptions):
    rankings: Annotated[
        Any, Flag("Judge on your engine's best 200 for each search: query, id, and rank or score.", "FILE"), HASHED
    ] = None
    strength: Annotated[float | None, Flag("balance, rerank: from 0 (no change) to 1, the default.", "X")] = None
    steps: Annotated[
        Literal["both", "fairness", "relevance"] | None, Flag("rerank: which of its steps to take. Default: both.")
    ] = None
    shrinkage: Annotated[float | None, Flag("balance, leace: 0 to 1. Default: chosen by validation.", "X")] = None
    dims: Annotated[int | None, Flag("Columns to remove. fairpivara's default is 54/512 of the width.", "N")] = None
    theta: Annotated[float | str | None, Flag("fairpivara, mmbias: θ in nats, or none. Default: 0.05.", "X")] = None
    text_dims: Annotated[
        Literal["same", "random"], Flag("fairpivara: random reproduces the paper's figure, and saves nothing.")
    ] = "same"
    max_cost: Annotated[
        float, Flag("The most accuracy or relevance that a repair to ship may cost, as a fraction.", "X")
    ] = 0.02
    out: Annotated[
        StrPath | None, Flag("Folder for the repairs, result.json and report.html.", "DIR", "Output"), OUTPUT
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= self.max_cost <= 1:
            raise InputError(f"--max-cost is a fraction, such as 0.02 for two points, not {self.max_cost}.")

    def default_methods(self) -> list[str]:
        return super().default_methods() if self.rankings is None else [ENGINE_METHOD]

    def fixed_settings(self) -> dict[str, Any]:
        shares = {"strength": self.strength, "shrinkage": self.shrinkage}
        given = {"dims": self.dims, "steps": self.steps}
        settings = super().fixed_settings() | {name: value for name, value in given.items() if value is not None}
        settings |= {name: read_share(f"--{name}", value) for name, value in shares.items() if value is not None}
        return settings if self.theta is None else settings | {"theta": read_theta(self.theta)}


@dataclass(frozen=True, kw_only=True)
class SweepOptions(FitOptions):
    dims: Annotated[Any, Flag("Numbers of columns for fairpivara.", "N,N,...")] = None
    theta: Annotated[Any, Flag("Values of θ. No θ is always included.", "X,X,...")] = None
    strength: Annotated[Any, Flag("Strengths of balance or rerank.", "X,X,...")] = None

    def default_methods(self) -> list[str]:
        swept = self.swept_settings()
        by_columns = [PAPER_METHOD] if swept.keys() != {"strength"} else []
        return by_columns + ([DEFAULT_METHODS[0]] if "strength" in swept or not (swept or self.probe) else [])

    def swept_settings(self) -> dict[str, list[Any]]:
        """The values that the user gave for each setting, in rising order."""
        counts = sorted({read_number("--dims", part) for part in comma_parts(self.dims)})
        if any(count != int(count) for count in counts):
            raise InputError(f"--dims takes whole numbers of columns, such as 27,54,81, not {self.dims}.")
        thetas = sorted({value for value in map(read_theta, comma_parts(self.theta)) if value is not None})
        swept: dict[str, list[Any]] = {
            "dims": [int(count) for count in counts],
            "theta": [*thetas, None] if comma_parts(self.theta) else [],
            "strength": sorted({read_share("--strength", part) for part in comma_parts(self.strength)}),
        }
        return {name: values for name, values in swept.items() if values}

    def __post_init__(self) -> None:
        super().__post_init__()
        self.swept_settings()


@dataclass(frozen=True)
class SearchOptions(RepairOptions, ModelOptions, DataOptions):
    data: DataArgument
    query: Annotated[Any, Flag("The search, as a user would type it; or an image file."), HASHED]
    _: KW_ONLY
    k: Annotated[int, Flag("Number of results.", "N", least=1)] = FIRST_PAGE
    keep: _Keep = None
    people: Annotated[bool | None, Flag("Say whether the query is about people.", names=("--people/--not-people",))] = (
        None
    )


@dataclass(frozen=True)
class ApplyOptions(Options):
    repair: Annotated[Any, Flag("A repair that `fix` saved."), HASHED]
    vectors: Annotated[Any, Flag("A .npy or Parquet file, or a folder of shards."), HASHED]
    _: KW_ONLY
    side: Annotated[Literal["image", "text"], Flag("Which kind of vectors these are.")]
    out: Annotated[StrPath, Flag("A .parquet or .npy file.", "FILE"), OUTPUT]
    text_column: Annotated[str | None, Flag("The queries' texts, which balance needs.", "C")] = None
    keep: _Keep = None
    model: ModelOption = None
    allow_other_model: OtherModelOption = False


@dataclass(frozen=True)
class ReviewOptions(Options):
    log: Annotated[Any, Flag("Searches, one on each line, or a table of query and count."), HASHED]
    _: KW_ONLY
    repair: Annotated[Any, Flag("A balance or rerank repair that `fix` saved.", "FILE"), HASHED]
    out: Annotated[StrPath, Flag("The sheet to correct: .xlsx, .csv or .tsv.", "FILE"), OUTPUT]
    top: Annotated[int | None, Flag("List only this many of the most frequent queries.", "N", least=1)] = None
    model: Annotated[Any, Flag("The encoder. Default: the repair's.", "M", MODEL_PANEL), HASHED] = None
    endpoint: EndpointOption = None
    device: DeviceOption = None


@dataclass(frozen=True)
class ServeOptions(Options):
    repair: Annotated[Any, Flag("A repair that `fix` saved. With none, the caption routes alone."), HASHED] = None
    _: KW_ONLY
    host: Annotated[str, Flag("The address to listen on.", "H")] = "127.0.0.1"
    port: Annotated[int, Flag("0 takes any free one.", "N", least=0)] = 8000
    max_queue: Annotated[int, Flag("Texts that may wait for the model; more get a 503.", "N", least=1)] = 256
    model: Annotated[Any, Flag("Where the repair's model is. Default: the name that it records.", "M", MODEL_PANEL)] = (
        None
    )
    endpoint: EndpointOption = None
    no_model: Annotated[bool, Flag("Load no model, and take ready vectors alone.", panel=MODEL_PANEL)] = False
    device: DeviceOption = None
    allow_other_model: OtherModelOption = False
    style: StyleOption = None
    strip: StripOption = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("model", "endpoint"):
            if self.repair is None and getattr(self, name) is not None:
                raise InputError(f"--{name} encodes the queries of a repair, and there is none. Give one, or drop it.")
        if self.no_model and self.endpoint is not None:
            raise InputError("--no-model encodes no text, and --endpoint encodes them all. Drop one of the two.")


@dataclass(frozen=True)
class SampleOptions(ModelOptions, SourceOptions):
    data: DataArgument
    _: KW_ONLY
    out: Annotated[StrPath, Flag("The table to fill in: .csv, .tsv or .xlsx.", "FILE"), OUTPUT]
    n: Annotated[int, Flag("Number of images.", "N", names=("--n", "--size"))] = 500
    by: Annotated[Many[str], Flag("An empty column to add. Repeatable.", "COLUMN"), NO_EFFECT] = None
    top: Annotated[bool, Flag("Draw mostly from the queries' top results, with weights.")] = False
    queries: QueriesOption = None
    k: Annotated[Many[int], Flag("Depths that you will audit. Default: audit's.", "N")] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_depths(self.k)
