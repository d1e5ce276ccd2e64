"""What a reader needs around the figures: who was measured, on which words, and what that can't show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

from evenlens.report.blocks import Command, Section, Table
from evenlens.report.cells import cell, counted, listed
from evenlens.results.audit import EncoderResult, Figures
from evenlens.results.base import Estimate

Sides = Sequence[tuple[str, Figures]]  # named figures to show together: one for an audit, before and after for a repair

UNREPAIRED = "unrepaired"
_FEW_MATCHING = 0.5
_WIDEST_AREA = 0.35  # with a wider interval of ROC AUC, sound labels are often missed too
NO_TASK = "Cost unknown: no task was given, and no search was judged. Add --judgments or --task to measure it."
_RELEVANCE = " nDCG@20 and precision@20 score the first page's relevance, and mAP that of all results."
PROBE = (
    "The text probe is no sample of people: it measures phrases that name groups, and its d is not comparable with "
    "images' d."
)


class _OnWords(Protocol):
    @property
    def words(self) -> str: ...
    @property
    def seen(self) -> bool | None: ...


@dataclass(frozen=True)
class WordList:
    words: str
    seen: bool | None

    @classmethod
    def of(cls, row: _OnWords) -> Self:
        return cls(row.words, row.seen)

    def __str__(self) -> str:
        mark = {None: "", True: " (seen)", False: " (unseen)"}[self.seen]
        return self.words.removesuffix(mark) + mark

    def heading(self, title: str) -> str:
        return f"{title} · {self} words"


def word_lists(figures: Figures) -> list[WordList]:
    """In the result's order, with the words that a repair was fitted on last."""
    rows: tuple[_OnWords, ...] = (*figures.summaries, *figures.pairs, *figures.groups)
    return sorted(dict.fromkeys(map(WordList.of, rows)), key=lambda words: bool(words.seen))


def side_column(sides: Sides, content: str) -> tuple[str, ...]:
    """The cell or header that tells sides apart, which one side alone doesn't need."""
    return (content,) if len(sides) > 1 else ()


def unit(result: EncoderResult) -> str:
    return "phrase frame" if result.probe else "image"


def subtitle(result: EncoderResult, size: str = "") -> str:
    by = listed(
        [*(one.attribute for one in result.attributes), *(f"{e.attribute} (estimated)" for e in result.estimated)]
    )
    return " · ".join(filter(None, (result.date, result.signature.model, result.source, size, by and f"by {by}")))


def cautions(result: EncoderResult) -> list[str]:
    """What a reader must know before trusting any figure."""
    said = [PROBE] if result.probe else []
    said += [_unpredictable(one.attribute, one.predictability) for one in result.attributes if one.uninformative]
    if result.matching_queries is not None and result.matching_queries < _FEW_MATCHING:
        said.append(
            f"The built-in queries hardly match these pictures: only {result.matching_queries:.0%} of them find a "
            'better match than "a photo of a person" does. Give the searches of your own users with --queries.'
        )
    return said


def _unpredictable(attribute: str, area: Estimate | None) -> str:
    effect = f"no figure on {attribute} shows that there is no bias, and none passes a gate"
    if area is None or area.high - area.low > _WIDEST_AREA:
        return f"Warning: there are too few labels of {attribute} to check that they fit the pictures, so {effect}."
    return (
        f"Warning: the labels of {attribute} may not belong to these pictures. The vectors predict them no better "
        f"than chance (ROC AUC {area.value:.2f}, chance 0.50), so {effect}. Check that the labels and the "
        "vectors are in the same order, or join them by id."
    )


def label_sources(result: EncoderResult) -> list[str]:
    sources: dict[str, list[str]] = {}
    for one in result.attributes:
        if one.source:
            sources.setdefault(one.source, []).append(one.attribute)
    each = "; ".join(f"those of {listed(attributes)} come from {source}" for source, attributes in sources.items())
    return [f"Labels: {each}. evenlens did not check who assigned them, or how."] if each else []


def labels_wanted(result: EncoderResult) -> list[str]:
    """What estimates are, and how many labels would replace them."""
    return [
        f"{one.attribute} has no labels, so its figures are estimated from the model's own sense of the groups, and "
        "pass no gate. "
        + (
            f"Labels for about {one.labels_needed:,} pictures of people"
            + (", and as many again to fit on," if result.kind != "audit" else "")
            + " would settle the question."
            if one.labels_needed
            else "The estimate is too faint to say how many labels would settle the question: start with 400."
        )
        for one in result.estimated
    ]


def glossary(figures: Figures, probe: bool) -> str:
    skew = " MaxSkew@k is how far the top k results over-represent a group, as a logarithm."
    if any(one.share_gap for one in figures.skew):
        skew += " The share gap is how far their mix of groups lies from the target."
    d = " d is a leaning towards good words, in standard deviations."
    gap = " The gap in φ is that leaning in cosines."
    basics = "Brackets are 95% intervals, and chance is what no bias would score."
    return (
        basics
        + skew * bool(figures.skew)
        + _RELEVANCE * bool(figures.relevance)
        + d * bool(figures.pairs)
        + gap * probe
    )


def rows_measured(result: EncoderResult, qualifier: str = "") -> str:
    """Such as "1,870 held-out images". All of the probe's groups share the same frames."""
    noun = f"{qualifier} {unit(result)}".strip()
    if not result.attributes:
        return counted(result.estimated[0].n, noun) if result.estimated else ""
    if result.probe:
        return counted(max(result.attributes[0].groups.values(), default=0), noun)
    labelled = {counts.attribute: sum(counts.groups.values()) for counts in result.attributes}
    n = labelled[result.attributes[0].attribute] + result.attributes[0].unlabelled
    partial = listed(f"{count:,} labelled for {name}" for name, count in labelled.items() if count < n)
    return counted(n, noun) + (f" ({partial})" if partial else "")


def fitted_and_judged(result: EncoderResult, n_fit: int, qualifier: str, labelled: int | None = None) -> str:
    fitted = f"fitted on {counted(n_fit, 'phrase' if result.probe else 'image')}"
    fitted += f" ({labelled:,} labelled)" if labelled not in (None, n_fit) else ""
    return ", judged on ".join(filter(None, (fitted, rows_measured(result, qualifier))))


def sample_section(result: EncoderResult) -> Section:
    # The probe's rows with no group are merely other attributes' phrases.
    width = 2 if result.probe else 5 if any(counts.source for counts in result.attributes) else 3
    rows = tuple(
        (
            *(counts.attribute, ", ".join(f"{group} ({n:,})" for group, n in counts.groups.items()), counts.unlabelled),
            *(counts.source, cell(counts.predictability, ".2f")),
        )
        for counts in result.attributes
    )
    columns = (
        "attribute",
        f"groups ({unit(result)}s)",
        "no group",
        "labels from",
        "predictable from the vectors (AUC)",
    )
    return Section("Sample", (Table("Sample", columns[:width], tuple(row[:width] for row in rows)),), detail=True)


def real_images_section(result: EncoderResult) -> Section:
    line = f"evenlens {result.kind} faces.csv --images faces/ --by race --by gender --task objects/ --out out"
    advice = Command("To measure people, bring images with a table of your own labels, and a task for the cost:", line)
    return Section("Next: real images", (advice,) if result.probe else ())


def limits(result: EncoderResult) -> tuple[str, ...]:
    if result.probe:
        return (
            "Anything about images or search: no picture was measured, and a text result need not carry over to them.",
            "Other words, groups or languages. No finding is not proof of no bias.",
        )
    return (
        "Causes. Groups are the data's own labels, and whatever else differs between their pictures counts as bias.",
        "Other images, queries, words or languages, or groups with no label. No finding is not proof of no bias.",
    )
