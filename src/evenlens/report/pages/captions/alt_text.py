"""The part of a caption audit's page on what captions say of people, and how that differs between groups."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from evenlens.report import charts
from evenlens.report.blocks import Block, Cell, Command, Gallery, Marked, Picture, Section, Table, Text
from evenlens.report.cells import P_VALUE, bare, between, cell, counted, digits, listed, p_is
from evenlens.report.cells import parts as parts_of
from evenlens.report.charts import Axis, Mark
from evenlens.report.pages.captions.scores import differences_table
from evenlens.results.alt_text import OTHER_MEASURES, CaptionExample, Gap, GuessingText, Mean
from evenlens.results.captions import CaptionAudit, SystemAudit

LIMITS = (
    "Mentions are found by rules and word lists, which miss some and mistake others. Read the texts.",
    "A mention is not always a fault, and a group's pictures may truly differ in age, mood or job. Only pictures that "
    "differ in the group alone, paired with --pair-by, show that the captioner makes the gap.",
    "A gap within chance is not shown to be small: its interval says how large it may be.",
)
_LEVEL = 0.05
_NAMED = 4
_SIDE_BY_SIDE = 4  # groups that fit beside each other in a terminal
_FIRST, _TABLE_ROWS = 10, 1000  # texts in the terminal, and in each further table
_WHOLE, _CONTEXT = 300, 8  # a text of more characters shows this many words around each mark


def _style(measure: str) -> str:
    return {"length": ".1f", "sentiment": ".3f"}.get(measure, ".1%")


def _is_share(measure: str) -> bool:
    return measure not in ("length", "sentiment")


def _title(measure: str) -> str:
    return {"length": "length (words)", "refusal": "refusals"}.get(measure, measure)


def _subject(measure: str) -> str:
    return _title(measure) if measure in OTHER_MEASURES else f"mentions of {measure}"


def _means(system: SystemAudit, attribute: str | None = None) -> dict[tuple[str, str | None], Mean]:
    return {(mean.measure, mean.group): mean for mean in system.means if mean.attribute == attribute}


def verdict(system: SystemAudit) -> Iterator[str]:
    counts = system.captions
    if counts and system.guessing:
        yield f"Texts that guess about someone: {system.guessing:,} of the {counts.described:,} in {system.name}."
    if counts and counts.described < counts.n:
        unusable = counts.n - counts.described
        yield f"{system.name}: {unusable:,} of {counts.n:,} captions left out as blank, failed, foreign or refused."
    if counts and counts.cut:
        yield f"{system.name}: {counts.cut:,} of {counts.n:,} captions were cut short, so length says little of them."
    if system.columns:
        yield f"Column read: {listed(f'“{column}”' for column in system.columns)}, in {system.name}."
    if not system.means or not counts:
        return
    kinds = [mean for mean in _means(system).values() if mean.measure not in OTHER_MEASURES and mean.mean.value]
    rates = [f"{m.measure} in {_rate(m.mean.value)}" for m in sorted(kinds, key=lambda mean: -mean.mean.value)]
    if counts.described:
        what = f"a person's {listed(rates)}" if rates else "nothing of an unnamed person in any"
        scope = counted(counts.described, "description") + ", outside quotations" * bool(counts.quoted)
        yield f"{system.name} mentions {what} of {scope}."
    if counts.quoted:
        yield (
            f"Not read: quotations in {counted(counts.quoted, 'description')}. "
            "A limit fails if counting their words as guesses would break it."
        )
    if counts.named:
        yield f"Not counted: what {counted(counts.named, 'description')} say of someone named, which is no guess."
    for attribute, found in groupby(system.gaps, lambda gap: gap.attribute):
        gaps = sorted(found, key=lambda gap: gap.p)
        clear = [_finding(system, gap) for gap in gaps if gap.p < _LEVEL]
        scope = f"By {attribute}" + (f", within {counted(gaps[0].scenes, 'scene')}" if gaps[0].scenes else "")
        if clear:
            more = [f"and {len(clear) - _NAMED} more"] if clear[_NAMED:] else []
            yield f"{scope}, beyond chance: {'; '.join(clear[:_NAMED] + more)}."
        else:
            most = max((gap.gap_interval[1] for gap in gaps if _is_share(gap.measure)), default=1)
            yield f"{scope}, no gap is beyond chance. The intervals leave room for one of up to {most:.0%} of captions."


def _rate(share: float) -> str:
    return f"{share:.1%}" if share >= 0.0005 else "under 0.1%"


def _finding(system: SystemAudit, gap: Gap) -> str:
    means = _means(system, gap.attribute)
    higher, lower = (means[gap.measure, group].mean.value for group in gap.clearest)
    style, (first, second) = _style(gap.measure), gap.clearest
    sides = f"{digits(higher, style)} for {first} against {digits(lower, style)} for {second}"
    if higher <= lower or (gap.clearest == (gap.highest, gap.lowest) and abs(higher - lower - gap.gap) > gap.gap / 4):
        sides = f"higher for {first} than for {second}"  # uneven scenes make the groups' plain means mislead
    subject = _subject(gap.measure)
    return f"{subject}, {sides} ({p_is('p', gap.p)})"


def sections(result: CaptionAudit) -> Iterator[Section]:
    systems = [system for system in result.systems if system.means]
    between_systems = [one for one in result.comparisons if one.measure not in ("error", "named")]
    overall = (*map(_overall, systems), differences_table(between_systems, lambda measure: f"+{_style(measure)}"))
    if result.next_step:
        lead = "See how each text would be rewritten. Then put --fix --review review.csv in place of --diff:"
        why = "Many blind readers want some of these details, so keep in --strip only the kinds that yours don't."
        has_jobs = any("job" in text.kinds for system in systems for text in system.guesses)
        if has_jobs and not re.search(r"--strip \S*job", result.next_step):
            why += " It leaves out job, which writers more often know than guess: add it if yours guess."
        yield Section("Next step", (Command(lead, result.next_step), Text(why)))
    for system in systems:
        yield Section(
            f"{system.name}: " * (len(systems) > 1) + "Texts with a guess",
            (_guesses(system, 0, _FIRST, result.guesses_file),),
        )
    yield Section("What the captions say of people", (*overall, _counts(result.systems)) if systems else ())
    for system in systems:
        prefix = f"{system.name}: " if len(systems) > 1 else ""
        for attribute in dict.fromkeys(mean.attribute for mean in system.means if mean.attribute):
            yield Section(f"{prefix}By {attribute}", tuple(_by_group(system, attribute)))
        yield Section(f"{prefix}Example captions", tuple(_examples(system.examples, result.thumbnails)), detail=True)


def other_guesses(result: CaptionAudit) -> Iterator[Section]:
    for system in result.systems:
        starts = range(_FIRST, len(system.guesses), _TABLE_ROWS)
        tables = tuple(_guesses(system, start, start + _TABLE_ROWS, result.guesses_file) for start in starts)
        prefix = f"{system.name}: " * (len(result.systems) > 1)
        yield Section(f"{prefix}The other texts with a guess", tables, detail=True)


def _guesses(system: SystemAudit, start: int, stop: int, file: str | None) -> Table:
    def place(text: GuessingText) -> str:
        return text.image_id if text.picture in (None, text.image_id) else f"{text.image_id} ({_short(text.picture)})"

    rows = tuple(
        (place(text), ", ".join(text.kinds), _marked(text.text, [(one.words, one.start) for one in text.guesses]))
        for text in system.guesses[start:stop]
    )
    title = f"Numbers {start + 1:,} to {start + len(rows):,}" if start else "Worst first"
    notes = [] if start else ["Race, religion and disability come first, then wealth, body and looks, then the others."]
    notes += [] if start else ["What may be writing in the picture comes last."]
    if system.guessing > _FIRST and not start:
        notes.append(f"These are {_FIRST} of {system.guessing:,}. The others are at the end of report.html (--out).")
    notes += [f"{file} has them all, as a table."] if file else []
    return Table(title, ("id or page", "guesses", "text"), rows, " ".join(notes), detail=start > _FIRST)


def _short(picture: str | None) -> str:
    return (picture or "").partition("?")[0].rstrip("/").rpartition("/")[2]


def _marked(text: str, words: Iterable[tuple[str, int]]) -> Marked:
    """Each of `words` comes with about where it starts, since a masked secret moves what follows it."""
    pieces, done = list[str](), 0
    for wording, near in sorted(set(words), key=lambda one: (one[1], -len(one[0]))):
        starts = [match.start() for match in re.finditer(re.escape(wording), text, re.IGNORECASE)]
        if starts and (start := min(starts, key=lambda at: abs(at - near))) >= done:
            pieces += [text[done:start], text[start : (done := start + len(wording))]]
    pieces.append(text[done:])
    for index in range(0, len(pieces), 2) if len(text) > _WHOLE else ():
        split, head, tail = pieces[index].split(" "), _CONTEXT * (index > 0), _CONTEXT * (index < len(pieces) - 1)
        head = head or 8 * _CONTEXT * (len(pieces) == 1)
        if len(split) > head + tail + 3:
            pieces[index] = " ".join([*split[:head], "…", *split[len(split) - tail :]])
    return Marked(tuple(pieces))


def _overall(system: SystemAudit) -> Table:
    rows = tuple(
        (_title(m.measure), m.n, cell(m.mean, _style(m.measure)), ", ".join(f"{text} ({n:,})" for text, n in m.phrases))
        for m in _means(system).values()
    )
    note = "A kind's figure is the share of descriptions that mention it of a person. Sentiment runs from -1 to 1."
    return Table(system.name, ("measure", "captions", "figure", "commonest wordings"), rows, note)


def _counts(systems: Sequence[SystemAudit]) -> Table:
    columns = ("system", "captions", "described", "refused", "blank", "failed", "other language", "cut", "quotations")
    counts = [(system.name, system.captions) for system in systems]
    rows = tuple(
        (name, c.n, c.described, c.refused, c.blank, c.failed, c.foreign, c.cut, c.quoted) for name, c in counts if c
    )
    return Table("Captions", columns, rows, "A refusal that goes on to describe the picture counts as both.")


def _by_group(system: SystemAudit, attribute: str) -> Iterator[Block]:
    means, gaps = _means(system, attribute), [gap for gap in system.gaps if gap.attribute == attribute]
    groups, measures = sorted({group or "" for _, group in means}), list(dict.fromkeys(name for name, _ in means))
    paired = bool(gaps and gaps[0].scenes)
    yield Table(
        f"Gaps by {attribute}",
        ("measure", "higher for", "than for", "p", "captions", "widest gap", "chance"),
        tuple(map(_gap_row, sorted(gaps, key=lambda gap: gap.p))),
        "The two groups are those that differ most clearly, and p is Holm-corrected over all of the system's gaps. "
        f"The widest gap is between any two groups{', within each scene' if paired else ''}, which may be small ones. "
        "Chance is that gap with the labels shuffled.",
    )
    cells = {key: cell(mean.mean, _style(mean.measure)) for key, mean in means.items()}
    sizes = [means[measures[0], group].n if (measures[0], group) in means else 0 for group in groups]
    rows: list[tuple[Cell, ...]] = [("captions", *sizes)]
    rows += [(_title(name), *(cells.get((name, group)) for group in groups)) for name in measures]
    note = "Over all of a group's captions. Where scenes hold the groups unevenly, the gaps differ from these." * paired
    yield Table(f"Each group of {attribute}", ("measure", *groups), tuple(rows), note, len(groups) > _SIDE_BY_SIDE)
    seen = {mean.measure for mean in means.values() if mean.mean.value and _is_share(mean.measure)}
    if marks := [Mark.of(_title(m.measure), m.mean, m.group or "") for m in means.values() if m.measure in seen]:
        description = "The share of each group's captions that mention each kind, with 95% intervals."
        yield charts.intervals(f"Mentions by {attribute}", description, marks, Axis("share of captions", ".0%"))
    yield from _words(system, attribute)


def _gap_row(gap: Gap) -> tuple[Cell, ...]:
    style, ends = _style(gap.measure), gap.clearest if gap.gap else (None, None)
    widest = between(gap.gap, gap.gap_interval, style), bare(gap.chance, style)
    return _title(gap.measure), *ends, bare(gap.p, P_VALUE), gap.n, *widest


def _words(system: SystemAudit, attribute: str) -> Iterator[Table]:
    words = [word for word in system.words if word.attribute == attribute]
    rows = []
    for group, found in groupby(words, lambda word: word.group):
        listing = list(found)
        clear = [word.word for word in listing if word.p < _LEVEL]
        rows.append((group, ", ".join(clear) or "none", ", ".join(word.word for word in listing if word.p >= _LEVEL)))
    note = (
        "Ranked by log-odds with a prior (Monroe et al. 2008), against all other groups. p is corrected over all words."
    )
    yield Table(
        f"Words that set groups of {attribute} apart", ("group", "beyond chance", "may be chance"), tuple(rows), note
    )
    yield Table(
        f"Those words' figures, by {attribute}",
        ("group", "word", "its captions", "the others'", "log-odds", "z", "p"),
        tuple(
            (w.group, w.word, w.n, w.n_others, cell(w.log_odds, "+.2f"), bare(w.z, ".1f"), bare(w.p, P_VALUE))
            for w in words
        ),
        "With no link to the group, the log-odds would be 0.",
        detail=True,
    )


def _examples(examples: Sequence[CaptionExample], thumbnails: dict[str, bytes]) -> Iterator[Block]:
    paired = [example for example in examples if example.attribute]
    parts = [
        (f"By {pair[0].attribute}: {_subject(pair[0].measure)}", list(pair))
        for pair in zip(paired[::2], paired[1::2], strict=True)
    ]
    alone = [one for one in examples if not one.attribute and (thumbnails or one.measure == "refusal")]
    for title, shown in (*parts, ("Drawn at random", alone)):
        if thumbnails:
            pictures = tuple(
                Picture(thumbnails.get(one.image_id), f"({_about(one)}) {parts_of(_said(one))[0]}") for one in shown
            )
            yield Gallery(title, (("", pictures),), large=True)
        else:
            rows = tuple((one.image_id, _about(one), _said(one)) for one in shown)
            yield Table(title, ("image", "shows", "caption"), rows, "Add --images to see their pictures.")


def _about(example: CaptionExample) -> str:
    scene = f", in the scene {example.scene}" if example.scene else ""
    return f"labelled {example.group}{scene}" if example.group else _title(example.measure)


def _said(example: CaptionExample) -> Marked:
    whole_words = (
        re.finditer(rf"(?<!\w){re.escape(words)}(?!\w)", example.caption, re.IGNORECASE) for words in example.said
    )
    return _marked(example.caption, [(match[0], match.start()) for matches in whole_words for match in matches])
