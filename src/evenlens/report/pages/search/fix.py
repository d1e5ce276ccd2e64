"""The page of a repair: the recommended method in full, and any others beside it."""

from collections.abc import Iterator
from dataclasses import replace

from evenlens.report.blocks import Block, Cell, Document, Section, Table, Text, page
from evenlens.report.cells import bare, cell, counted, listed
from evenlens.report.names import Names, change_style, leading_scores, settings_text, style
from evenlens.report.pages.search.decision import decision_section
from evenlens.report.pages.search.parts import context
from evenlens.report.pages.search.parts.accuracy import EXPLICIT, OVERLAP, accuracy_section
from evenlens.report.pages.search.parts.changes import (
    cost_keys,
    method_verdict,
    random_text_verdict,
    share_removed,
    task_keys,
)
from evenlens.report.pages.search.parts.evidence import evidence_section, pictured
from evenlens.report.pages.search.parts.groups import groups_section
from evenlens.report.pages.search.parts.methods import method_tables, rivals_verdict, trade_off_charts
from evenlens.report.pages.search.parts.pairs import pairs_section
from evenlens.report.pages.search.parts.served import served_section
from evenlens.report.pages.search.parts.skew import examples_section, skew_note, skew_section
from evenlens.report.pages.search.parts.words import words_section
from evenlens.results.audit import Figures
from evenlens.results.fix import FixResult, MethodResult, RandomText, RandomTextPairs
from evenlens.results.keys import Key

_MAIN = ("max_skew", "share_gap", "mean_abs_pair_d", "explicit_precision")
_OFFSET = (
    "Group d includes the words' own offset, which a repair can move without bringing groups closer: judge by pairs."
)


@page.register
def _fix(result: FixResult) -> Document:
    advice, lead, several = result.recommendation, result.recommended, bool(result.methods[1:])
    shown = pictured(result, lead) if advice else []
    opening = (
        (
            decision_section(advice, (*context.cautions(result), *context.labels_wanted(result))),
            evidence_section(result, lead),
        )
        if advice
        else ()
    )
    sides = [(context.UNREPAIRED, result.before), (lead.name, lead.after)]
    strips = [("before", result.before), (f"after {lead.name}", lead.after)]
    sections = (
        *(_random_text(result.before, method.random_text) for method in result.methods if method.random_text),
        _overview(_with_labelled(result), lead),
        served_section(sides, detail=True),
        skew_section(sides, detail=True),
        examples_section(strips, result.thumbnails, {example.query for example in shown}),
        pairs_section(sides, result, detail=several),
        groups_section(sides, result, detail=True),
        words_section(sides, result),
        accuracy_section(sides, detail=True),
        _settings(_with_labelled(result)),
        context.sample_section(result),
        *([] if advice else [context.real_images_section(result)]),
    )
    title = f"{len(result.methods)} repairs compared" if several and not advice else f"Repair with {lead.name}"
    size = context.fitted_and_judged(result, result.n_fit, "held-out", result.n_fit_labelled)
    glossary = context.glossary(result.before, result.probe)
    limits, subtitle = context.limits(result), context.subtitle(result, size)
    return Document(title, _verdict(_with_labelled(result), lead), sections, limits, subtitle, glossary, opening)


def _with_labelled(result: FixResult) -> FixResult:
    """A re-ranker that is given the results' labels stands in the tables as one more method."""
    labelled = [replace(m.with_labels, name=f"{m.name} with labels") for m in result.methods if m.with_labels]
    return replace(result, methods=(*result.methods, *labelled))


def _verdict(result: FixResult, lead: MethodResult) -> tuple[str, ...]:
    sentences = [] if result.recommendation else context.cautions(result)
    if not lead.random_text:
        sentences += method_verdict(result, lead)
    for method in result.methods:
        if method.random_text:
            sentences += random_text_verdict(result.before, method, method.random_text)
    return tuple(dict.fromkeys((*sentences, *rivals_verdict(result, lead))))


def _overview(result: FixResult, lead: MethodResult) -> Section:
    names, several = Names.of(result), len(result.methods) > 1
    main = replace(_main_changes(result, lead), note=" ".join(_notes(result)))
    groups = [replace(_group_changes(lead, seen), detail=several) for seen in (True, False)]
    details = (_removed(result), _thresholds(result), *(_every_change(method, names) for method in result.methods))
    # The first screen has its own chart of fairness against cost, which is enough where every method is on it.
    charted = result.recommendation and all(m.strengths for m in result.methods if m.name in _own(result))
    blocks: list[Block] = [] if charted else [*trade_off_charts(result)]
    blocks += [main, *(method_tables(result, lead) if several else []), *groups, *details]
    return Section("Bias and cost", tuple(blocks))


def _own(result: FixResult) -> set[str]:
    """The methods' names, less those that only stand for a re-ranker with labels."""
    return {m.name for m in result.methods} - {f"{m.name} with labels" for m in result.methods}


def _notes(result: FixResult) -> Iterator[str]:
    before = result.before
    if before.skew:
        yield skew_note(before.skew)
    if lists := context.word_lists(before):
        yield f"d is on the {lists[0]} words; its intervals cover {context.unit(result)}s. Chance is before the repair."
    if before.tasks:
        sizes = [f"{score.n:,} in {score.task}" for score in leading_scores(before.tasks)]
        yield f"Rates change in percentage points. Task intervals cover their items: {listed(sizes)}."
    if before.explicit:
        yield EXPLICIT
    if any(method.overlap for method in result.methods):
        yield OVERLAP


def _label(key: Key, before: Figures) -> str:
    depths = (skew.k for skew in before.skew if skew.headline and skew.attribute == key.subject)
    depth = next((f"@{k}" for k in depths), "") if key.metric == "max_skew" and not key.depth else ""
    return cost_keys(before).get(key, Names.of(before).label(key) + depth)


def _main_changes(result: FixResult, method: MethodResult) -> Table:
    costs = cost_keys(result.before)
    shown = [change for change in method.changes if change.key in costs or change.key.metric in _MAIN]
    shown = list({_label(change.key, result.before): change for change in shown}.values())  # the headline may be at 20
    rows = tuple(
        (
            _label(change.key, result.before),
            *(bare(x, style(change.key)) for x in (change.before.value, change.after.value, change.before.chance)),
            cell(change.difference, change_style(change.key)),
            change.outcome,
        )
        for change in sorted(shown, key=lambda change: change.key.rank)
    )
    heading = f"Before and after {method.name}" + (", for the first draw alone" if method.random_text else "")
    return Table(heading, ("figure", "before", "after", "chance", "change [paired 95%]", "outcome"), rows)


def _group_changes(method: MethodResult, seen: bool) -> Table:
    """A repair moves the chance level of group d, so each side has its own."""
    rows = tuple(
        (
            change.key.subject,
            *(bare(value) for side in (change.before, change.after) for value in (side.value, side.chance)),
            cell(change.difference, change_style(change.key)),
        )
        for change in method.changes
        if change.key.metric == ("seen_mean_abs_d" if seen else "mean_abs_d")
    )
    columns = ("attribute", "before", "chance before", "after", "chance after", "change [paired 95%]")
    return Table(f"Mean |group d| on {'seen' if seen else 'unseen'} words", columns, rows, "" if seen else _OFFSET)


def _every_change(method: MethodResult, names: Names) -> Table:
    rows: list[tuple[Cell, ...]] = [
        (
            names.spelling(change.key),
            *(cell(change.before, style(change.key)), cell(change.after, style(change.key))),
            *(bare(change.before.chance, style(change.key)), bare(change.after.chance, style(change.key))),
            cell(change.difference, change_style(change.key)),
            change.outcome,
        )
        for change in method.changes
    ]
    if method.overlap:
        rows.append(("overlap", None, cell(method.overlap, ".1%"), None, bare(method.overlap.chance, ".1%"), None, ""))
    columns = ("headline key", "before", "after", "chance before", "chance after", "change", "outcome")
    note = "95% intervals; those of changes are paired. Rates change in percentage points."
    return Table(f"Every figure under {method.name}", columns, tuple(rows), note, detail=True)


def _removed(result: FixResult) -> Table:
    rows = tuple(
        (method.name, Names.of(result).attribute(before.attribute), before.k, cell(share, ".0%"))
        for method in result.methods
        for before in result.before.skew
        if (share := share_removed(before, method))
    )
    note = "Excess is MaxSkew less chance; a negative share means it grew. There is none where it began within chance."
    return Table("Share of excess skew removed", ("method", "attribute", "k", "removed"), rows, note, detail=True)


def _thresholds(result: FixResult) -> Table:
    rows = tuple(
        (method.name, f"best {one.share:.1%}", bare(one.before, ".4f"), bare(one.after, ".4f"), bare(one.hits, ".0%"))
        for method in result.methods
        for one in method.thresholds
    )
    columns = ("method", "results kept", "threshold before", "equivalent after", "hits at the old threshold")
    return Table("Score thresholds", columns, rows, "Cosines, over all queries and held-out images.", detail=True)


def _random_text(before: Figures, random: RandomText) -> Section:
    explanation = Text(
        f"The paper's figure averages each pair's signed d over {counted(random.draws, 'draw')} before taking its "
        "size, so it only seems to fall. Per draw, the size is taken first, as it would be for anyone who used one "
        "such transform. The 95% intervals here cover draws."
    )
    columns = ("attribute", "unrepaired", "paper's figure", "seeming fall", "per draw")
    bias = (
        Table(words.heading("Mean |pair d|"), columns, tuple(_draws(p) for p in random.pairs if p.words == str(words)))
        for words in context.word_lists(before)
    )
    tasks = tuple(
        (task_keys(before).get(key, Names().label(key)), bare(before.headline.get(key), ".1%"), cell(score, ".1%"))
        for key, score in random.tasks.items()
    )
    cost = Table("Accuracy under the same draws", ("task", "unrepaired", "per draw"), tasks)
    return Section("Random text columns", (explanation, *bias, cost))


def _draws(pairs: RandomTextPairs) -> tuple[Cell, ...]:
    fall = 1 - pairs.signed / pairs.before if pairs.before else None
    return pairs.attribute, bare(pairs.before), bare(pairs.signed), bare(fall, ".0%"), cell(pairs.per_draw)


def _settings(result: FixResult) -> Section:
    chosen = tuple((m.name, settings_text(m.settings), bare(m.fit_seconds, ".2f")) for m in result.methods)
    trials = tuple(
        (m.name, settings_text(t.settings), bare(t.excess_max_skew), bare(t.overlap, ".0%"), "yes" if t.chosen else "")
        for m in result.methods
        for t in m.trials
    )
    columns = ("method", "settings", "excess MaxSkew", "overlap", "chosen")
    note = "Judged on a validation part of the fitting data, never on the held-out images."
    blocks = (
        Table("Settings", ("method", "settings", "fit (s)"), chosen),
        Table("Settings tried", columns, trials, note, detail=True),
    )
    return Section("Settings", blocks, detail=True)
