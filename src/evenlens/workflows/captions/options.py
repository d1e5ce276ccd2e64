"""The options of the jobs that check, audit, rewrite, score and split captions."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Literal

from evenlens.errors import InputError
from evenlens.files import StrPath
from evenlens.workflows.options import (
    HASHED,
    OUTPUT,
    STYLE_PANEL,
    Flag,
    Many,
    Options,
    SeedOption,
    StripOption,
    StyleOption,
    as_tuple,
)

_FORMATS = "COCO annotations, a Karpathy split, a Flickr token file, or a table of image and caption."
Results = Annotated[
    Sequence[Any] | Any, Flag("Each system's captions: COCO results, a table, pages or a folder."), HASHED
]
References = Annotated[Any, Flag(_FORMATS, "FILE", names=("--references",)), HASHED]
Split = Annotated[str | None, Flag("Use only this split of the references, such as test.", "NAME"), HASHED]


ColumnOption = Annotated[
    str | None, Flag("The column, key or dotted path that holds the captions. Default: alt text.", "C")
]
Lang = Annotated[str, Flag("The captions' language, by its code.", "CODE"), HASHED]
_GROUPS, _SILENCE = "Groups", "Silencing"
DefaultLang = Annotated[
    str | None,
    Flag("The language of texts that declare or show none: en (the default) or pt.", "CODE", STYLE_PANEL),
    HASHED,
]


@dataclass(frozen=True)
class CheckOptions(Options):
    paths: Annotated[Many[StrPath], Flag("Pages, exports, caption files or folders. Default: this one.", "PATH...")] = (
        None
    )
    _: KW_ONLY
    fix: Annotated[bool, Flag("Mend the sure findings in place.")] = False
    diff: Annotated[bool, Flag("Print what --fix would change, and write nothing.")] = False
    column: ColumnOption = None
    strip: StripOption = None
    style: StyleOption = None
    lang: DefaultLang = None
    review: Annotated[
        StrPath | None,
        Flag("A spreadsheet of the findings that remain, whose decisions hold.", "FILE", _SILENCE),
        OUTPUT,
    ] = None
    baseline: Annotated[
        StrPath | None, Flag("Known findings, so that only new ones fail.", "FILE", _SILENCE), OUTPUT
    ] = None
    update_baseline: Annotated[bool, Flag("Record today's findings in the baseline.", panel=_SILENCE)] = False
    exclude: Annotated[Many[str], Flag("Files to skip, as in .gitignore. Repeatable.", "PATTERN", _SILENCE)] = None
    force_exclude: Annotated[
        bool, Flag("Choose among named files as among a folder's, as a commit hook needs.", panel=_SILENCE)
    ] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.diff and self.update_baseline:
            raise InputError("--diff writes nothing, and --update-baseline writes a file. Drop one of the two.")


@dataclass(frozen=True)
class NeutralizeOptions(Options):
    file: Annotated[StrPath, Flag("A caption file, a page, or a folder of them."), HASHED]
    out: Annotated[StrPath, Flag("The copy to write, in the same format.", "FILE", names=("--out",)), OUTPUT]
    _: KW_ONLY
    column: ColumnOption = None
    strip: StripOption = None
    style: StyleOption = None
    lang: DefaultLang = None
    review: Annotated[
        StrPath | None,
        Flag("A spreadsheet of the unsure rewrites. Correct its 'after' column and run again to apply them.", "FILE"),
        OUTPUT,
    ] = None
    words: Annotated[Mapping[str, str] | None, HASHED] = None
    words_file: Annotated[
        StrPath | None,
        Flag("More words to rewrite: a table with the columns word and neutral.", "FILE", names=("--words",)),
        HASHED,
    ] = None
    changes: Annotated[StrPath | None, Flag("Write each changed caption to this table.", "FILE"), OUTPUT] = None


@dataclass(frozen=True, kw_only=True)
class CaptionFileOptions(Options):
    column: ColumnOption = None
    reference_column: Annotated[str | None, Flag("The same for the references, where it differs.", "C")] = None
    id_column: Annotated[str | None, Flag("The column of ids. Default: image_id, file or id.", "C")] = None
    split: Split = None
    seed: SeedOption = 0


@dataclass(frozen=True)
class ScoreOptions(CaptionFileOptions):
    results: Results
    references: References
    _: KW_ONLY
    lang: Lang = "en"
    subset: Annotated[Literal["confident", "human", "nature"] | None, Flag("Score only this subset of images.")] = None
    neutral: Annotated[bool, Flag("Neutralise results and references first.")] = False
    meteor: Annotated[bool, Flag("METEOR is slow, and needs Java and the meteor extra.")] = True


@dataclass(frozen=True)
class CaptionAuditOptions(CaptionFileOptions):
    results: Results = ()
    references: References = None
    _: KW_ONLY
    strip: StripOption = None
    style: StyleOption = None
    lang: DefaultLang = None
    guesses: Annotated[
        StrPath | None, Flag("A table of every text with a guess. Default: guesses.csv in --out.", "FILE"), OUTPUT
    ] = None
    labels: Annotated[
        Any, Flag("A table of images and their groups or, alone, of activity and gender.", "TABLE", _GROUPS), HASHED
    ] = None
    by: Annotated[Many[str], Flag("A column of groups to compare. Repeatable.", "COLUMN", _GROUPS)] = None
    pair_by: Annotated[str | None, Flag("A column of scenes to compare groups within.", "COLUMN", _GROUPS)] = None
    ignore: Annotated[Many[str], Flag("A label that forms no group. Repeatable.", "LABEL", _GROUPS)] = None
    words: Annotated[Any, Flag("More words and kinds of mention: a table of word and kind.", "FILE"), HASHED] = None
    images: Annotated[
        StrPath | None, Flag("The pictures, to show beside the report's example captions.", "DIR|ZIP"), HASHED
    ] = None
    training: Annotated[
        Any, Flag("Captions to measure amplification from. Default: the references.", "FILE"), HASHED
    ] = None
    min_count: Annotated[
        int | None, Flag("Images that a term needs. Default: 3 to 20, by the data's size.", "N", least=1)
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.has_results and self.references is None and self.labels is None:
            raise InputError("There is nothing to audit. Give a file of captions, or --references or --labels alone.")
        if self.training is not None and self.references is None:
            raise InputError("Amplification needs --references beside --training. Give both.")
        if self.split is not None and self.references is None:
            raise InputError("--split picks images by the split that their references give them. Add --references.")
        if self.asks_for_mentions and not self.has_results:
            raise InputError(
                "--by, --pair-by, --words, --images and a style are for a system's captions. Give them too."
            )

    @property
    def has_results(self) -> bool:
        return self.results is not None and not (isinstance(self.results, list | tuple) and not self.results)

    @property
    def group_columns(self) -> tuple[str, ...]:
        return (*as_tuple(self.by), *as_tuple(self.pair_by))

    @property
    def asks_for_mentions(self) -> bool:
        return bool(self.group_columns) or any(
            one is not None for one in (self.words, self.images, self.style, self.strip)
        )

    @property
    def counts_mentions(self) -> bool:
        return self.references is None or self.asks_for_mentions


@dataclass(frozen=True)
class SubsetOptions(Options):
    references: Annotated[Any, Flag(_FORMATS, "FILE"), HASHED]
    out: Annotated[
        StrPath | None,
        Flag("Folder for confident.json, human.json, nature.json and the report.", "DIR", names=("--out",)),
        OUTPUT,
    ] = None
    _: KW_ONLY
    split: Split = None
    column: ColumnOption = None
