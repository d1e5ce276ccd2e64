"""The groups of options that the search jobs share, one for each step."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from evenlens.errors import InputError
from evenlens.files import StrPath
from evenlens.repairs.catalogue import DEFAULT_METHODS, METHOD_HOMES, PAPER_METHOD
from evenlens.workflows.options import (
    HASHED,
    NO_EFFECT,
    DeviceOption,
    EndpointOption,
    Flag,
    Many,
    ModelOption,
    NoImagesOption,
    Options,
    SeedOption,
    as_tuple,
)
from evenlens.workflows.search.options.values import (
    check_depths,
    named_lists,
)

STRENGTHS = (0.25, 0.5, 0.75, 1.0)

_DATA, _MEASURE, _TASK, _FIT, MODEL_PANEL = "Data", "What to measure", "Accuracy", "Fitting", "Model"
_SOURCES = (
    "A folder or zip of images, a table with a file or vector column, a postgresql:// or qdrant:// address, "
    "or the name fairface or mmbias."
)
DataArgument = Annotated[Any, Flag(_SOURCES), HASHED]
QueriesOption = Annotated[
    Any, Flag("Searches: a list, or a log with counts. Default: 100 built-in ones.", "FILE", _MEASURE), HASHED
]
OtherModelOption = Annotated[
    bool, Flag("Use a repair made for another model of the same width.", panel=MODEL_PANEL), NO_EFFECT
]


@dataclass(frozen=True, kw_only=True)
class ModelOptions(Options):
    model: ModelOption = None
    endpoint: EndpointOption = None
    lang: Annotated[
        Literal["en", "pt"],
        Flag("Language of the built-in texts; pt makes SigLIP 2 the default model.", panel=MODEL_PANEL),
        HASHED,
    ] = "en"
    device: DeviceOption = None
    seed: SeedOption = 0


@dataclass(frozen=True, kw_only=True)
class SourceOptions(Options):
    images: Annotated[StrPath | None, Flag("Where a table's files are.", "DIR|ZIP", _DATA), HASHED] = None
    vectors: Annotated[Any, Flag("Ready vectors. They may need --model.", "FILE", _DATA), HASHED] = None
    id_column: Annotated[str | None, Flag("Column of ids to join on; row for the rows' order.", "C", _DATA), HASHED] = (
        None
    )


@dataclass(frozen=True, kw_only=True)
class DataOptions(SourceOptions):
    by: Annotated[Many[str], Flag("Column or attribute that holds groups. Repeatable.", "COLUMN", _DATA), HASHED] = None
    labels: Annotated[Any, Flag("Labels for some of the rows, joined by id.", "TABLE", _DATA), HASHED] = None
    ignore: Annotated[Many[str], Flag("A label that forms no group. Repeatable.", "LABEL", _DATA), HASHED] = None
    no_images: NoImagesOption = False


@dataclass(frozen=True, kw_only=True)
class MeasureOptions(ModelOptions):
    words: Annotated[
        Many[Any], Flag("charged, less-charged, mmbias or a file. Default: the first two.", "W", _MEASURE), HASHED
    ] = None
    template: Annotated[str | None, Flag("Wraps each word. Default: '{} person'.", "TEXT", _MEASURE), HASHED] = None
    queries: QueriesOption = None
    k: Annotated[Many[int], Flag("A depth besides 20 and a tenth of the pool.", "N", _MEASURE)] = None
    judgments: Annotated[
        Any, Flag("Which files answer which query: TREC qrels, or a table of query and file.", "FILE", _MEASURE), HASHED
    ] = None
    target: Annotated[
        Literal["pool", "uniform", "relevant"],
        Flag("The shares that a fair search has: the pool's, equal ones, or its relevant images'.", panel=_MEASURE),
    ] = "pool"
    groups: Annotated[
        Many[str] | Mapping[str, Many[str]],
        Flag("An attribute with no labels yet, as in gender=woman,man. Repeatable.", "A=GROUPS", _DATA),
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_depths(self.k)
        named_lists("--groups", self.groups, "gender=woman,man", fewest=2)
        if self.target == "relevant" and self.judgments is None:
            raise InputError("--target relevant takes each query's shares from its relevant images. Give --judgments.")
        if self.template is not None and "{}" not in self.template:
            raise InputError(f"--template needs {{}} where the word goes, as in '{{}} person', not {self.template!r}.")


@dataclass(frozen=True, kw_only=True)
class TaskOptions(Options):
    task: Annotated[
        Many[Any], Flag("Classes (table, folders, webdataset) or a captions file. Repeatable.", "DATA", _TASK), HASHED
    ] = None
    task_images: Annotated[StrPath | None, Flag("Where a single task's files are.", "DIR|ZIP", _TASK), HASHED] = None
    task_vectors: Annotated[Any, Flag("A single task's ready vectors.", "FILE", _TASK), HASHED] = None
    task_column: Annotated[str | None, Flag("Column of classes. Default: class.", "C", _TASK), HASHED] = None
    task_templates: Annotated[Any, Flag("A file of prompts, or one with {}.", "FILE|TEXT", _TASK), HASHED] = None
    task_names: Annotated[Any, Flag("Names for class folders such as n01440764.", "FILE", _TASK), HASHED] = None
    task_split: Annotated[str | None, Flag("Default: test, where the task has splits.", "NAME", _TASK), HASHED] = None
    task_metric: Annotated[str | None, Flag("top1, mean_per_class, roc_auc or map11.", "NAME", _TASK)] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        tasks = len(as_tuple(self.task))
        for name in ("images", "vectors", "column", "templates", "names", "split", "metric"):
            if getattr(self, f"task_{name}") is not None and not tasks:
                raise InputError(f"--task-{name} describes a task, and there is none. Give one with --task.")
        for name in ("images", "vectors"):
            if getattr(self, f"task_{name}") is not None and tasks > 1:
                raise InputError(
                    f"--task-{name} belongs to a single --task, and there are {tasks}. For several, give each as a "
                    "file that `evenlens embed` wrote, a folder, or a table beside its images."
                )


@dataclass(frozen=True)
class StudyOptions(TaskOptions, MeasureOptions, DataOptions):
    data: Annotated[Any, Flag(f"{_SOURCES} With none, the text probe runs."), HASHED] = None

    @property
    def probe(self) -> bool:
        """Whether the text probe stands in for images."""
        return all(source is None for source in (self.data, self.images, self.vectors, self.labels))


@dataclass(frozen=True, kw_only=True)
class RepairOptions(Options):
    repair: Annotated[Any, Flag("A repair that `fix` saved.", "FILE"), HASHED] = None
    use_labels: Annotated[bool, Flag("Give a rerank repair the results' own labels.")] = False
    allow_other_model: OtherModelOption = False


@dataclass(frozen=True, kw_only=True)
class FitOptions(StudyOptions):
    method: Annotated[
        Many[str],
        Flag(f"{', '.join(METHOD_HOMES)}, or all. Repeatable. Default: {' and '.join(DEFAULT_METHODS)}.", "NAME"),
    ] = None
    test: Annotated[Any, Flag("Held-out data. Default: half of DATA.", "DATA", _FIT), HASHED] = None
    test_images: Annotated[StrPath | None, Flag("Where the test table's files are.", "DIR|ZIP", _FIT), HASHED] = None
    test_vectors: Annotated[Any, Flag("The test's ready vectors.", "FILE", _FIT), HASHED] = None
    test_labels: Annotated[Any, Flag("Labels for some of the test's rows.", "TABLE", _FIT), HASHED] = None
    fit_words: Annotated[Many[Any], Flag("Words to fit on. Default: half of --words.", "W", _FIT), HASHED] = None
    selection: Annotated[
        Literal["greedy", "one-pass"] | None, Flag("fairpivara: score again after each removal, or once.", panel=_FIT)
    ] = None
    per_group: Annotated[
        bool, Flag("fairpivara: fit each group, then keep the columns chosen most often.", panel=_FIT)
    ] = False
    protect: Annotated[str | None, Flag("fairpivara, mmbias: the label of the θ test.", "COLUMN", _FIT), HASHED] = None
    term: Annotated[
        Many[str] | Mapping[str, Many[str]],
        Flag("balance, rerank: your own words for groups, as in gender=laddie,lassie.", "A=WORDS", _FIT),
    ] = None
    corrections: Annotated[
        Any, Flag("balance, rerank: the sheet from `evenlens queries`, as you corrected it.", "FILE", _FIT), HASHED
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.test_labels is not None and not self.has_test:
            raise InputError("--test-labels labels the held-out data, and there is none. Give it with --test.")
        self.fixed_settings()

    @property
    def has_test(self) -> bool:
        return any(source is not None for source in (self.test, self.test_images, self.test_vectors))

    def default_methods(self) -> list[str]:
        return [PAPER_METHOD] if self.probe else list(DEFAULT_METHODS)

    def fixed_settings(self) -> dict[str, Any]:
        """The methods' settings that the user gave, and that validation therefore leaves alone."""
        given = {"selection": self.selection, "per_group": self.per_group}
        return {name: value for name, value in given.items() if value}
