"""`captions audit`: what systems say of people and to whom, their gender errors, and the bias in a data set."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from evenlens.captions.kinds.find import MentionFinder
from evenlens.data.captions.labels import is_activity_table, read_activities, read_kind_words
from evenlens.data.spelling import listed
from evenlens.errors import InputError
from evenlens.files import StrPath
from evenlens.metrics.draws import proportion
from evenlens.results.alt_text import OTHER_MEASURES, CaptionCounts, GuessingText
from evenlens.results.base import Signature
from evenlens.results.captions import CaptionAudit, Coverage, Difference, SystemAudit
from evenlens.text.language import LANGUAGES, language
from evenlens.text.lexicon import digest
from evenlens.text.style import DEFAULT, KINDS
from evenlens.workflows.captions.alt_text.examples import examples, thumbnails
from evenlens.workflows.captions.alt_text.guesses import add_guesses, guessing_texts, write_guesses
from evenlens.workflows.captions.alt_text.measure import AltText, gaps, group_words, means, scale_of
from evenlens.workflows.captions.audit_inputs import AuditInputs, read_audit_inputs
from evenlens.workflows.captions.dataset import audit_activities, audit_data_set
from evenlens.workflows.captions.gender.errors import SystemGenderErrors, gender_differences
from evenlens.workflows.captions.gender.system import audit_gender
from evenlens.workflows.captions.headline import Headline, corrected
from evenlens.workflows.captions.house import house_style
from evenlens.workflows.captions.inputs import collector_paused, named_sources
from evenlens.workflows.captions.options import CaptionAuditOptions, CheckOptions
from evenlens.workflows.captions.paired import paired_difference
from evenlens.workflows.captions.reading import Scanner, count_captions, count_notes
from evenlens.workflows.options import command_line, takes

_MOST_SAVED = 10_000  # texts with a guess in a result; the exported table has them all
_MOST_HIDDEN = 0.05


@dataclass(frozen=True)
class _Audited:
    """A system's audit, and the rows behind it, by which it is compared with other systems."""

    audit: SystemAudit
    errors: SystemGenderErrors | None
    text: AltText | None
    guesses: Sequence[GuessingText]


@takes(CaptionAuditOptions)
@collector_paused()
def audit_captions(options: CaptionAuditOptions) -> CaptionAudit:
    """Audit systems' captions or, with no `results`, a data set for its bias.

    With no references it gives how often captions mention a person's race, age, mood and so on, and with `labels`
    how that differs between groups. Where references or labels give a gender, it measures the gender errors too.
    """
    if not options.has_results and (options.references is None or is_activity_table(options.references)):
        table = options.labels if options.references is None else options.references
        return audit_activities(read_activities(table), options.min_count or 1)
    paths = [one for _, one in named_sources(options) if isinstance(one, str | os.PathLike)]
    house = house_style(options.style, paths, lang=options.lang, strip=options.strip)
    lang = house.lang if house.lang in LANGUAGES else LANGUAGES[0]
    finder = MentionFinder(lang, read_kind_words(options.words), house.style)
    if taken := set(finder.kinds) & {*OTHER_MEASURES, "error", "named"}:
        raise InputError(f"{listed(sorted(taken))} is one of the audit's measures. Give your kind another name.")
    kinds = [kind for kind in finder.kinds if not house.names_kinds or kind in house.style.strip or kind not in KINDS]
    notes = [*house.notes]
    inputs = read_audit_inputs(options, house, notes)
    headline = Headline(len(inputs.systems) > 1, options.seed)
    scanner = Scanner(finder, house.lang, gender=inputs.truth is not None, mentions=options.counts_mentions)
    systems = [_audit_system(name, inputs, scanner, kinds, headline, notes) for name in inputs.systems]
    if exported := options.guesses if scanner.mentions else None:
        write_guesses(exported, {system.audit.name: system.guesses for system in systems})
    comparisons = corrected(list(_differences(systems, notes)))
    pictures = _pictures(systems, options, notes)
    data = audit_data_set(inputs, headline) if options.references is not None else {}
    words = {"gender": digest(language(lang).lexicon)}
    words |= {"style": house.style.digest} if house.names_kinds or house.style.digest != DEFAULT.digest else {}
    return CaptionAudit(
        signature=Signature(
            data=inputs.hashes,
            words=words | ({"mentions": finder.digest} if scanner.mentions else {}),
            split=options.split,
            lang=None if house.lang == "en" else house.lang,
            seed=options.seed,
            settings=options.settings() | {"min_count": inputs.min_count},
        ),
        notes=tuple(dict.fromkeys((*notes, *headline.notes()))),
        labels=inputs.labels_name,
        min_count=inputs.min_count,
        systems=tuple(system.audit for system in systems),
        comparisons=comparisons,
        pair_by=options.pair_by,
        thumbnails=pictures,
        guesses_file=str(exported) if exported else None,
        next_step=_next_step(options, paths, systems),
        **headline.fields(),
        **data,
    )


def _audit_system(
    name: str, inputs: AuditInputs, scanner: Scanner, kinds: Sequence[str], headline: Headline, notes: list[str]
) -> _Audited:
    captions, joined = inputs.systems[name], inputs.joined.get(name)
    rows = joined.places.tolist() if joined and not scanner.mentions else list(range(len(captions)))
    readings = scanner.read_all(captions, rows)
    counts = count_captions(captions, readings)
    notes += count_notes(name, counts)
    if counts.foreign and not counts.described:
        raise InputError(
            f"{captions.name} does not look like English or Portuguese, so it can't be audited. Translate it."
        )
    if not counts.described and not counts.refused:
        read = f" in {listed(captions.columns)}" if captions.columns else ""
        raise InputError(f"{notes[-1].partition(' They')[0]} Check the captioner, and that they are{read or ' there'}.")
    audit = SystemAudit(
        name, Coverage(counts.described, 0, 0, counts.blank, 0), captions=counts, columns=captions.columns
    )
    errors, text, guesses, before = None, None, [], set(headline.values)
    if joined and inputs.truth:
        usable = joined.keep([readings[place].state == "described" for place in joined.places.tolist()])
        if len(usable.rows):
            errors = SystemGenderErrors(usable, [readings[place] for place in usable.places.tolist()], inputs.truth)
            audit = audit_gender(audit, errors, inputs.training, inputs.min_count, headline, notes)
        else:
            headline.lacks(name, "gender.error", "no image with a gender label has a description")
    if scanner.mentions:
        grouping = inputs.groupings[name]
        text = AltText(name, captions, list(readings.values()), scanner.finder.kinds, grouping, headline.seed)
        audit = replace(audit, means=tuple(means(text, headline)), gaps=gaps(text, headline, notes))
        audit = replace(audit, words=tuple(group_words(text)), examples=tuple(examples(text, audit.gaps)))
        add_guesses(text, kinds, headline)
        guesses = guessing_texts(text, kinds)
        audit = replace(audit, guessing=len(guesses), guesses=tuple(guesses[:_MOST_SAVED]))
    hidden = sum(bool(one.quoted) or captions.statuses[row] == "cut" for row, one in readings.items())
    _gate_on_counts(name, counts, hidden, headline, set(headline.values) - before)
    return _Audited(audit, errors, text, guesses)


def _next_step(options: CaptionAuditOptions, paths: Sequence[StrPath], systems: Sequence[_Audited]) -> str | None:
    found = {kind for system in systems for text in system.guesses for kind in text.kinds}
    if not found or not paths:
        return None
    found = found - {"job"} or found  # a job is more often known than guessed
    strip = ",".join(kind for kind in KINDS if kind in found) or None
    style = options.style if isinstance(options.style, str | os.PathLike) else None
    check = CheckOptions(paths, diff=True, column=options.column, strip=strip, style=style, lang=options.lang)
    return command_line("captions check", check)


def _gate_on_counts(name: str, counts: CaptionCounts, hidden: int, headline: Headline, keys: set[str]) -> None:
    """Figures that rest on a minority of the captions say little of the system.

    `hidden` captions were cut, or have a guess in a quotation. Only the shares have bounds that allow for them.
    """
    if hidden > _MOST_HIDDEN * counts.described:
        reason = f"{hidden:,} of the {counts.n:,} captions were cut short, or speak of people in quotations."
        shares = [key for key in keys if key.endswith(("guesses", "refusal")) or "mentions." in key]
        headline.ungated |= dict.fromkeys(sorted(keys.difference(shares)), reason)
    if 2 * counts.described < counts.n:
        reason = f"only {counts.described:,} of the {counts.n:,} captions describe their picture."
        headline.ungated |= dict.fromkeys(sorted(keys - {headline.key(name, "refusal")}), reason)
    headline.add(name, "unusable", proportion(counts.n - counts.described, counts.n), counts.n)


def _differences(systems: Sequence[_Audited], notes: list[str]) -> Iterator[Difference]:
    for first, second in combinations(systems, 2):
        found = list(gender_differences(first.errors, second.errors)) if first.errors and second.errors else []
        if first.text and second.text:
            found += _mention_differences(first.text, second.text)
        if not found:
            notes.append(f"{first.audit.name} and {second.audit.name} share too few image ids to be compared.")
        elif any(one.n < system.audit.images.n for one in found[:1] for system in (first, second)):
            notes.append("The systems describe different images. The paired differences use those that both have.")
        yield from found


def _mention_differences(first: AltText, second: AltText) -> Iterator[Difference]:
    if first.captions.numbered or second.captions.numbered:
        return
    row_of = {key: row for row, key in enumerate(second.captions.ids)}
    ours = [row for row, key in enumerate(first.captions.ids) if key in row_of]
    both = np.stack([first.values[ours], second.values[[row_of[first.captions.ids[row]] for row in ours]]])
    for measure, sides in zip(first.measures, both.transpose(2, 0, 1), strict=True):
        if (known := ~np.isnan(sides).any(axis=0)).sum() > 1:
            yield paired_difference((first.name, second.name), measure, sides[:, known], scale_of(measure))


def _pictures(systems: Sequence[_Audited], options: CaptionAuditOptions, notes: list[str]) -> dict[str, bytes]:
    if options.images is None:
        return {}
    files: dict[str, str] = {}
    for system in systems:
        known: Mapping[str, str] = system.text.files if system.text else {}
        files |= {one.image_id: known.get(one.image_id, one.image_id) for one in system.audit.examples}
    return thumbnails(files, options.images, notes)
