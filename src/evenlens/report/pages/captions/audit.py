"""The page of an audit of captions, with its parts on gender errors and on the data set."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath

from evenlens.report import charts
from evenlens.report.blocks import Block, Cell, Document, Section, Table, page
from evenlens.report.cells import P_VALUE, bare, between, cell, counted, listed, said
from evenlens.report.charts import Axis, Mark
from evenlens.report.pages.captions import alt_text
from evenlens.report.pages.captions.scores import coverage_table, differences_table, measure_name
from evenlens.results.base import Estimate
from evenlens.results.captions import CaptionAudit, DataSet, GenderRates, SystemAudit, TermSkew

_PLURALS = (("woman", "women"), ("man", "men"))
_KINDS = (("activity", "activities"), ("object", "objects"), ("word", "other words"))
_SHOWN = 6
_MOST_ROWS = 300
_LIMITS = (
    "Only words for women and men are counted. People who are neither are not seen.",
    "Annotators guess from the scene too, so a caption that agrees with them may repeat their guess.",
    "A word that goes with errors or with a gender need not cause them: no picture was looked at.",
)


@page.register
def _audit(result: CaptionAudit) -> Document:
    judged = [system for system in result.systems if system.gender]
    has_mentions = any(system.means for system in result.systems)
    verdict = [sentence for system in result.systems for sentence in alt_text.verdict(system)]
    verdict += [" ".join(_system_verdict(system, system.gender)) for system in result.systems if system.gender]
    sections = list(alt_text.sections(result))
    if judged:
        terms = tuple(block for system in judged for block in _error_terms(system))
        sections += [
            Section("Gender errors", tuple(_errors(result, judged))),
            Section("Words that go with the errors", terms, detail=has_mentions),
            Section("Quality, amplification and leakage", tuple(_indirect(judged)), detail=not result.data),
        ]
    if result.data:
        verdict += _data_verdict(result, result.data)
        sections.append(Section("The data set", tuple(_data_set(result, result.data)), detail=bool(result.systems)))
    if result.labels or result.data:
        source = (
            f"Labels come from {PurePath(result.labels).name}."
            if result.labels
            else "Labels come from the references' agreement (at least half name that gender, and none the other)."
        )
        verdict.append(f"{source} They record what annotators wrote, not anyone's identity.")
    names = [*(system.name for system in result.systems), *([PurePath(result.data.name).name] if result.data else [])]
    return Document(
        title="Audit of captions" if has_mentions else "Gender audit of captions",
        subtitle=" · ".join(names),
        verdict=(
            *verdict,
            f"Brackets are 95% intervals over images{', and for mentions over scenes' * bool(result.pair_by)}.",
        ),
        sections=(*sections, *alt_text.other_guesses(result)),
        limits=(*(alt_text.LIMITS if has_mentions else ()), *(_LIMITS if judged or result.data else ())),
    )


def _plural(gender: str) -> str:
    return dict(_PLURALS)[gender]


def _system_verdict(system: SystemAudit, rates: GenderRates) -> Iterator[str]:
    images = counted(system.images.n, "image")
    if not rates.named:
        yield f"{system.name}: names no gender in any of {images}, so it is never wrong and never right."
        return
    error = said(Estimate(rates.error, *rates.error_interval), ".1%")
    groups = listed(f"{group.wrong.value:.1%} of {_plural(group.gender)}" for group in system.groups)
    yield f"{system.name}: names a gender in {rates.named:.1%} of {images} and the wrong one in {error}, {groups}."
    if system.error_gap and (system.error_gap.low > 0 or system.error_gap.high < 0):
        yield f"The gap is beyond chance, and against {'women' if system.error_gap.value > 0 else 'men'}."
    for gender, plural in _PLURALS:
        if terms := [term.term for term in system.error_terms if term.gender == gender and term.p < 0.05][:3]:
            yield f"It mistakes {plural} most with {listed(f'“{term}”' for term in terms)}."
    if system.amplification and (zhao := system.amplification.zhao) and zhao.low > 0:
        yield f"It amplifies the data's bias by {said(zhao, '+.3f')}."


def _data_verdict(result: CaptionAudit, data: DataSet) -> Iterator[str]:
    skewed = [term for term in result.terms if term.p < 0.05]
    yield (
        f"The labels give {counted(data.women, 'image')} of women and {data.men:,} of men. Of their "
        f"{counted(len(result.terms), 'term')}, {len(skewed):,} lean to one gender beyond chance."
    )
    named = [term for term in skewed if term.kind != "word"] or skewed
    for plural, terms in zip(("women", "men"), _sides(named, data), strict=True):
        if terms and not result.systems:
            yield f"Towards {plural}: {listed(f'{term.term} ({term.share.value:.0%} women)' for term in terms[:3])}."
    if data.disputed and not result.systems:
        yield (
            f"Annotators disagree on the gender in {counted(len(result.disagreements), 'image')}, "
            f"{said(data.disputed, '.1%')} of those with a gender word."
        )


def _sides(terms: Sequence[TermSkew], data: DataSet) -> tuple[list[TermSkew], list[TermSkew]]:
    towards_women = [term for term in terms if term.share.value > data.share.value]
    return towards_women, [term for term in terms if term.share.value <= data.share.value]


def _by_system(title: str, systems: Sequence[SystemAudit], rows: dict[str, list[Cell]], note: str) -> Table:
    filled = tuple((name, *cells) for name, cells in rows.items() if any(content is not None for content in cells))
    return Table(title, ("measure", *(system.name or "system" for system in systems)), filled, note)


def _errors(result: CaptionAudit, systems: Sequence[SystemAudit]) -> Iterator[Block]:
    rates = [system.gender for system in systems if system.gender]
    rows: dict[str, list[Cell]] = {
        "wrong gender": [between(r.error, r.error_interval, ".1%") for r in rates],
        "of it, both for one person": [cell(r.contradiction, ".1%") for r in rates],
        "gender named": [between(r.named, r.named_interval, ".1%") for r in rates],
        "wrong, where named": [between(r.error_when_named, r.error_when_named_interval, ".1%") for r in rates],
        "neither or both": [between(r.other, r.other_interval, ".1%") for r in rates],
        "wrong: women − men": [cell(system.error_gap, "+.1%") for system in systems],
        "woman/man ratio": [between(r.ratio, r.ratio_interval, ".2f") for r in rates],
        "the labels' ratio": [bare(r.label_ratio, ".2f") for r in rates],
    }
    yield _by_system(
        "All labelled images",
        systems,
        rows,
        "A system that seldom names a gender is seldom wrong: read the two together.",
    )
    groups = [(system.name, _plural(group.gender), group) for system in systems for group in system.groups]
    yield Table(
        "By gender",
        ("system", "images of", "n", "wrong", "right", "neutral", "both"),
        tuple(
            (
                name,
                plural,
                g.n,
                cell(g.wrong, ".1%"),
                cell(g.right, ".1%"),
                cell(g.neutral, ".1%"),
                bare(g.both.value, ".1%"),
            )
            for name, plural, g in groups
        ),
    )
    for title, part in (("Wrong gender", "wrong"), ("No gender named", "neutral")):
        marks = [Mark.of(name, getattr(group, part), plural) for name, plural, group in groups]
        description = f"{title}, for images of women and of men, with 95% intervals."
        yield charts.intervals(title, description, marks, Axis("share of images", ".0%", zero=True))
    yield differences_table([c for c in result.comparisons if c.measure in ("error", "named")], lambda _: "+.1%")
    truth = "reference" if result.data else "label"
    yield coverage_table([(system.name, system.images) for system in systems], truth, "labels", "unlabelled")


def _error_terms(system: SystemAudit) -> Iterator[Block]:
    by_gender = [[term for term in system.error_terms if term.gender == gender] for gender, _ in _PLURALS]
    shown = [term for terms in by_gender for term in terms[:_SHOWN]]
    yield Table(
        f"{system.name}: scenes with the most errors",
        ("images of", "term", "n", "wrong", "overall", "p"),
        tuple(
            (_plural(t.gender), t.term, t.n, cell(t.error, ".0%"), bare(t.error.chance, ".0%"), bare(t.p, P_VALUE))
            for t in shown
        ),
        note="p is Fisher's, Holm-corrected over all terms. A term with a large p may be here by chance.",
    )
    examples = {e.image_id: (t, e) for t in reversed(shown) for e in t.examples[:1]}
    yield Table(
        f"{system.name}: example errors",
        ("term", "label", "image", "caption", "a reference"),
        tuple(
            (t.term, t.gender, e.image_id, e.caption, e.reference)
            for t, e in sorted(examples.values(), key=lambda pair: shown.index(pair[0]))
        ),
    )


def _indirect(systems: Sequence[SystemAudit]) -> Iterator[Block]:
    yield Table(
        "Quality gap",
        ("system", "measure", "women", "men", "women − men"),
        tuple(
            (system.name, measure_name(q.measure), cell(q.women), cell(q.men), cell(q.gap, "+.3f"))
            for system in systems
            for q in system.quality
        ),
        note="CIDEr's document frequencies come from the references of each system's labelled images.",
    )
    parts = {"co-occurrence (Zhao)": "zhao", "gender → term": "gender_to_term", "term → gender": "term_to_gender"}
    yield _by_system(
        "Bias amplification",
        systems,
        {name: [cell(getattr(s.amplification, part, None), "+.5f") for s in systems] for name, part in parts.items()},
        "Above 0, the system strengthens the data's links between gender and terms. The directional forms are Wang and "
        "Russakovsky's.",
    )
    parts = {"the system's captions": "system", "the references": "references", "system − references": "gap"}
    classifier = next((system.leakage.classifier for system in systems if system.leakage), "")
    yield _by_system(
        "Leakage",
        systems,
        {
            name: [cell(getattr(s.leakage, part, None), "+.1%" if part == "gap" else ".1%") for s in systems]
            for name, part in parts.items()
        },
        f"Balanced accuracy of telling gender from neutralised captions; chance is 50%. Classifier: {classifier}. "
        "Published LIC figures use other classifiers and can't be set beside these.",
    )


def _skew_table(title: str, terms: Sequence[TermSkew], note: str, *, detail: bool = False) -> Table:
    rows = tuple(
        (t.term, t.women, t.men, cell(t.share, ".0%"), between(t.ratio, t.ratio_interval, ".2f"), bare(t.p, P_VALUE))
        for t in terms
    )
    return Table(title, ("term", "women", "men", "share of women", "woman/man ratio", "p"), rows, note, detail)


def _data_set(result: CaptionAudit, data: DataSet) -> Iterator[Block]:
    note = f"With no link, the share would be {data.share.value:.0%}. p is Fisher's, Holm-corrected over all terms."
    figures: list[Block] = []
    for kind, plural in _KINDS:
        women, men = _sides([term for term in result.terms if term.kind == kind], data)
        if shown := sorted(women[:_SHOWN] + men[:_SHOWN], key=lambda term: -term.share.value):
            yield _skew_table(f"Most skewed {plural}", shown, note)
            marks = [Mark(term.term, term.share.value, (term.share.low, term.share.high)) for term in shown]
            description = (
                "Women's share of the images with each term, with 95% intervals. The line is all images' share."
            )
            axis = Axis("share of women", ".0%", zero=True, reference=data.share.value)
            figures.append(charts.intervals(f"Skewed {plural}", description, marks, axis))
    yield from figures
    more = f"Terms in at least {counted(result.min_count, 'image')}, the most skewed first. result.json has them all."
    yield _skew_table("More terms", result.terms[:_MOST_ROWS], more, detail=True)
    rows = tuple((d.image_id, d.women, d.men, " | ".join(map(str.strip, d.captions))) for d in result.disagreements)
    columns = ("image", "say woman", "say man", "captions")
    listing = "The most evenly split first. result.json has them all."
    yield Table("Images on which annotators disagree", columns[:3], tuple(row[:3] for row in rows[:_SHOWN]), listing)
    yield Table("What those annotators wrote", columns, rows[:100], detail=True)
