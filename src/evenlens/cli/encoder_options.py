"""The option groups of the encoder commands."""

from typing import Annotated, Any, Literal

from typer import Argument, Option

from evenlens.cli import options


def _option(panel: str, text: str, metavar: str | None = None) -> Any:
    return Option(help=text, metavar=metavar, rich_help_panel=panel, show_default=False)


def _flag(panel: str, name: str, text: str) -> Any:
    return Option(name, help=text, rich_help_panel=panel)


_DATA, _MEASURE, _TASK, _FIT, _MODEL = "Data", "What to measure", "Accuracy", "Fitting", "Model"
_SOURCES = "A folder or zip of Attribute/Group/image, a table with a file or vector column, or mmbias."

Data = Annotated[str, Argument(help=_SOURCES, show_default=False)]
DataOrProbe = Annotated[str | None, Argument(help=f"{_SOURCES} With none, the text probe runs.", show_default=False)]
RepairFile = Annotated[str | None, Option(help="A repair that `fix` saved.", metavar="FILE")]
AllowOtherModel = Annotated[
    bool, _flag(_MODEL, "--allow-other-model", "Use a repair that was made for another model of the same width.")
]
Keep = Annotated[
    list[str] | None,
    Option(help="Leave this attribute alone whatever the text says; none balances all.", metavar="ATTRIBUTE"),
]
Queries = Annotated[str | None, _option(_MEASURE, "Searches, one on each line. Default: 100 neutral ones.", "FILE")]
Methods = Annotated[
    list[str] | None,
    Option(
        help="balance, fairpivara, mmbias, clip-clip, prompt-projection, sfid, leace, random, or all. Repeatable.",
        metavar="NAME",
    ),
]


def source(
    images: Annotated[str | None, _option(_DATA, "Where a table's files are.", "DIR|ZIP")] = None,
    vectors: Annotated[str | None, _option(_DATA, "Ready vectors, row for row. They may need --model.", "FILE")] = None,
    id_column: Annotated[str | None, _option(_DATA, "Column of ids. Default: image_id, id or file.", "C")] = None,
    model: options.Model = None,
    lang: Annotated[
        Literal["en", "pt"], _option(_MODEL, "Language of the built-in texts; pt makes SigLIP 2 the default model.")
    ] = "en",
    device: options.Device = None,
    seed: options.Seed = 0,
) -> None: ...


def labels(
    by: Annotated[
        list[str] | None, _option(_DATA, "Column or attribute that holds groups. Repeatable.", "COLUMN")
    ] = None,
    labels: Annotated[str | None, _option(_DATA, "Labels for some of the rows, joined by id.", "TABLE")] = None,
    ignore: Annotated[list[str] | None, _option(_DATA, "A label that forms no group. Repeatable.", "LABEL")] = None,
) -> None: ...


def study(
    words: Annotated[
        list[str] | None, _option(_MEASURE, "charged, less-charged, mmbias or a file. Default: the first two.", "W")
    ] = None,
    template: Annotated[str | None, _option(_MEASURE, "Wraps each word. Default: '{} person'.", "TEXT")] = None,
    queries: Queries = None,
    k: Annotated[list[int] | None, _option(_MEASURE, "A depth besides 20 and a tenth of the pool.", "N")] = None,
    target: Annotated[
        Literal["pool", "uniform"], _option(_MEASURE, "The shares that a fair search has. Default: the pool's.")
    ] = "pool",
    task: Annotated[
        list[str] | None, _option(_TASK, "Classes (table, folders, webdataset) or a captions file. Repeatable.", "DATA")
    ] = None,
    task_images: Annotated[str | None, _option(_TASK, "Where a single task's files are.", "DIR|ZIP")] = None,
    task_vectors: Annotated[str | None, _option(_TASK, "A single task's ready vectors.", "FILE")] = None,
    task_column: Annotated[str | None, _option(_TASK, "Column of classes. Default: class.", "C")] = None,
    task_templates: Annotated[str | None, _option(_TASK, "A file of prompts, or one with {}.", "FILE|TEXT")] = None,
    task_names: Annotated[str | None, _option(_TASK, "Names for class folders such as n01440764.", "FILE")] = None,
    task_split: Annotated[str | None, _option(_TASK, "Default: test, where the task has splits.", "NAME")] = None,
    task_metric: Annotated[str | None, _option(_TASK, "top1, mean_per_class, roc_auc or map11.", "NAME")] = None,
) -> None: ...


def fitting(
    test: Annotated[str | None, _option(_FIT, "Held-out data. Default: half of DATA.", "DATA")] = None,
    test_images: Annotated[str | None, _option(_FIT, "Where the test table's files are.", "DIR|ZIP")] = None,
    test_vectors: Annotated[str | None, _option(_FIT, "The test's ready vectors.", "FILE")] = None,
    test_labels: Annotated[str | None, _option(_FIT, "Labels for some of the test's rows.", "TABLE")] = None,
    fit_words: Annotated[list[str] | None, _option(_FIT, "Words to fit on. Default: half of --words.", "W")] = None,
    selection: Annotated[
        Literal["greedy", "one-pass"] | None, _option(_FIT, "fairpivara: score again after each removal, or once.")
    ] = None,
    per_group: Annotated[
        bool, _flag(_FIT, "--per-group", "fairpivara: fit each group, then keep the columns chosen most often.")
    ] = False,
    protect: Annotated[str | None, _option(_FIT, "fairpivara, mmbias: the label of the θ test.", "COLUMN")] = None,
    term: Annotated[
        list[str] | None, _option(_FIT, "balance: your own words for groups, as in gender=laddie,lassie.", "A=WORDS")
    ] = None,
) -> None: ...


def output(
    out: options.Out = None,
    no_images: options.NoImages = False,
    fail_above: options.FailAbove = None,
    fail_below: options.FailBelow = None,
) -> None: ...
