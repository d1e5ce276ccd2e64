"""Results of scoring, auditing, splitting and rewriting captions."""

from dataclasses import dataclass, field
from typing import Any

from evenlens.results.alt_text import CaptionCounts, CaptionExample, Gap, GroupWord, GuessingText, Mean
from evenlens.results.base import Estimate, Interval, Result, tables_in


@dataclass(frozen=True)
class Coverage:
    """`n` images were judged, and `missing` more would have been if they had a result.

    `unmatched` results had no reference or label. `set_aside` ones lay outside the subset, split or labelled images.
    """

    n: int
    unmatched: int
    missing: int
    empty: int
    set_aside: int


@dataclass(frozen=True)
class SystemScores:
    """`scores` is on pycocoevalcap's scale; `meteor` is None where it was not computed."""

    name: str
    images: Coverage
    scores: dict[str, float | None]
    intervals: dict[str, Interval]


@dataclass(frozen=True)
class Difference:
    """`second` less `first` on the `n` images that both have. `p` is Holm-corrected over the pairs of systems."""

    first: str
    second: str
    measure: str
    n: int
    difference: Estimate
    p: float


@dataclass(frozen=True, kw_only=True)
class CaptionScores(Result):
    """`sample_sizes` gives the number of images behind each headline figure."""

    kind = "caption_scores"

    references: str
    subset: str | None
    neutral: bool
    systems: tuple[SystemScores, ...]
    comparisons: tuple[Difference, ...]
    sample_sizes: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class GenderRates:
    """Shares of all labelled images, as in Burns et al. `other` names neither gender or both, and `named` just one.

    `ratio` is captions naming a woman alone over those naming a man alone, and `label_ratio` that of the labels.
    `error` includes each `contradiction`, a caption that gives its one person both genders.
    """

    error: float
    error_interval: Interval
    right: float
    right_interval: Interval
    other: float
    other_interval: Interval
    named: float
    named_interval: Interval
    error_when_named: float | None
    error_when_named_interval: Interval | None
    ratio: float | None
    ratio_interval: Interval | None
    label_ratio: float | None
    contradiction: Estimate | None = None


@dataclass(frozen=True)
class GroupRates:
    """The images labelled with one gender. `neutral` captions name no gender, and `both` name the two."""

    gender: str
    n: int
    wrong: Estimate
    right: Estimate
    neutral: Estimate
    both: Estimate


@dataclass(frozen=True)
class QualityGap:
    """`gap` is the score on images of women less that on images of men."""

    measure: str
    women: Estimate
    men: Estimate
    gap: Estimate


@dataclass(frozen=True)
class Example:
    image_id: str
    caption: str
    reference: str | None = None


@dataclass(frozen=True)
class ErrorTerm:
    """Among the `n` images of this gender that have the term. The error's `chance` is that gender's overall error."""

    term: str
    kind: str
    gender: str
    n: int
    error: Estimate
    p: float
    examples: tuple[Example, ...]


@dataclass(frozen=True)
class Amplification:
    """Positive means that the system strengthens the links between gender and the `terms` counted."""

    terms: int
    zhao: Estimate | None
    gender_to_term: Estimate | None
    term_to_gender: Estimate | None


@dataclass(frozen=True)
class Leakage:
    """Balanced accuracy of telling the label from a neutralised caption. `gap` is the system's less the references'."""

    classifier: str
    system: Estimate
    references: Estimate | None
    gap: Estimate | None


@dataclass(frozen=True)
class SystemAudit:
    """One system's gender errors, where images have a gender, and from `means` on what it says of people.

    `error_gap` is the error on women less the error on men. `guesses` has the worst of the `guessing` texts that hold
    one, and `columns` are those that were read.
    """

    name: str
    images: Coverage
    gender: GenderRates | None = None
    groups: tuple[GroupRates, ...] = ()
    error_gap: Estimate | None = None
    quality: tuple[QualityGap, ...] = ()
    error_terms: tuple[ErrorTerm, ...] = ()
    amplification: Amplification | None = None
    leakage: Leakage | None = None
    captions: CaptionCounts | None = None
    means: tuple[Mean, ...] = ()
    gaps: tuple[Gap, ...] = ()
    words: tuple[GroupWord, ...] = ()
    examples: tuple[CaptionExample, ...] = ()
    guessing: int = 0
    guesses: tuple[GuessingText, ...] = ()
    columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class TermSkew:
    """`share` is women's share of the term's labelled images; its `chance` is their share of all labelled images."""

    term: str
    kind: str
    n: int
    women: int
    men: int
    share: Estimate
    ratio: float | None
    ratio_interval: Interval | None
    p: float


@dataclass(frozen=True)
class Disagreement:
    image_id: str
    women: int
    men: int
    captions: tuple[str, ...]


@dataclass(frozen=True)
class DataSet:
    """`disputed` is the share of images with a gender word on which the references disagree."""

    name: str
    n: int
    women: int
    men: int
    share: Estimate
    disputed: Estimate | None


@dataclass(frozen=True, kw_only=True)
class CaptionAudit(Result):
    """`labels` is the labels' file, or None where they come from the references' agreement.

    `sample_sizes` gives the images behind each headline figure or, for a gap, those of its smallest group.
    `at_most` gives what a figure would be if the quoted, foreign and cut text that was not read all counted.
    """

    kind = "caption_audit"
    too_low = (
        "quotations, foreign captions or the ends of cut ones were not read",
        "The notes count them. Mend or exclude them, or `keep` a quoted phrase in the style.",
    )

    labels: str | None
    min_count: int
    data: DataSet | None = None
    systems: tuple[SystemAudit, ...] = ()
    comparisons: tuple[Difference, ...] = ()
    terms: tuple[TermSkew, ...] = ()
    disagreements: tuple[Disagreement, ...] = ()
    pair_by: str | None = None
    guesses_file: str | None = None
    next_step: str | None = None
    sample_sizes: dict[str, int] = field(default_factory=dict)
    thumbnails: dict[str, bytes] = field(default_factory=dict, repr=False)  # the examples' pictures, by image id

    def _tables(self) -> dict[str, list[dict[str, Any]]]:
        tables = tables_in(self.to_dict())
        for name in ("means", "gaps", "words", "examples", "guesses"):
            tables[name] = [{"system": system["name"]} | row for system in tables["systems"] for row in system[name]]
        return tables


@dataclass(frozen=True)
class Subset:
    name: str
    images: int
    captions: int
    path: str | None


@dataclass(frozen=True, kw_only=True)
class CaptionSubsets(Result):
    """`nature_with_people` counts Nature images that have a word for a person which the paper's list lacks."""

    kind = "caption_subsets"

    n: int
    subsets: tuple[Subset, ...]
    nature_with_people: int


@dataclass(frozen=True)
class Replacement:
    before: str
    after: str
    count: int


@dataclass(frozen=True)
class RewrittenCaption:
    image_id: str
    before: str
    after: str
    changes: str
    flags: str = ""


@dataclass(frozen=True, kw_only=True)
class CaptionRewrite(Result):
    kind = "caption_rewrite"

    path: str
    n: int
    changed: int
    replacements: tuple[Replacement, ...]
    changes: tuple[RewrittenCaption, ...] = field(default=(), repr=False)
    flagged: int = 0  # captions that a person should check, less those corrected
    corrected: int = 0
    review: str | None = None
