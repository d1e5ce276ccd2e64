"""The words nearest each group, and how evenly all the words are used."""

from collections import defaultdict

from evenlens.report import charts
from evenlens.report.blocks import Block, Cell, Chart, Section, SignedWord, Table
from evenlens.report.cells import bare, cell, said
from evenlens.report.pages.search.parts.context import Sides, WordList, side_column, unit, word_lists
from evenlens.results.audit import EncoderResult, WordSpread

_CHARTED = 12
_GROUPS_IN_TERMINAL = 12


def words_section(sides: Sides, result: EncoderResult) -> Section:
    lists = word_lists(sides[0][1])
    note = (
        f"Most frequent first; + is a good word and - a bad one. A word's frequency is the share of the group's "
        f"{unit(result)}s that have it among their 15 nearest."
    )
    tables = [_nearest(sides, words, note, detail=words != lists[0]) for words in lists]
    blocks: list[Block] = [*tables, _every_word(sides), *_spread_charts(sides), _spread(sides)]
    detail = len(sides) > 1 or (bool(tables) and len(tables[0].rows) > _GROUPS_IN_TERMINAL)
    return Section("Nearest words", tuple(blocks), detail)


def _nearest(sides: Sides, words: WordList, note: str, detail: bool) -> Table:
    found: dict[tuple[str, str], dict[str, list[SignedWord]]] = defaultdict(lambda: defaultdict(list))
    for name, figures in sides:
        for near in figures.nearest:
            if WordList.of(near) == words:
                found[near.attribute, near.group][name].append(
                    SignedWord(near.word, near.valence == "good", near.frequency.value)
                )
    rows: tuple[tuple[Cell, ...], ...] = tuple(
        (group, *side_column(sides, name), tuple(nearest))
        for (_, group), by_side in found.items()
        for name, nearest in by_side.items()
    )
    columns = ("group", *side_column(sides, "repair"), "nearest words")
    return Table(words.heading("Nearest to each group"), columns, rows, note, detail)


def _every_word(sides: Sides) -> Table:
    rows = tuple(
        (
            *(near.group, str(WordList.of(near)), *side_column(sides, name), near.word, near.valence),
            cell(near.frequency, ".1%"),
            cell(near.strength, ".4f"),
        )
        for name, figures in sides
        for near in figures.nearest
    )
    columns = ("group", "words", *side_column(sides, "repair"), "word", "valence", "frequency", "strength")
    return Table("Frequency and strength of each nearest word", columns, rows, "Strength is the mean cosine.", True)


def _spread(sides: Sides) -> Table:
    rows = tuple(
        (
            *(spread.attribute, str(WordList.of(spread)), *side_column(sides, name)),
            cell(spread.effective_words, ".1f"),
            bare(len(spread.frequencies), ".0f"),
        )
        for name, figures in sides
        for spread in figures.spread
    )
    columns = ("attribute", "words", *side_column(sides, "repair"), "words in effect", "out of")
    note = "How many words, used equally, would be as varied as the nearest words are."
    return Table("Spread of word frequencies", columns, rows, note, detail=True)


def _spread_charts(sides: Sides) -> list[Chart]:
    """For the first attribute and word list; the others are in the table."""
    lead = min(sides[0][1].spread, key=lambda spread: bool(spread.seen), default=None)
    if lead is None:
        return []
    spreads = {
        name: spread
        for name, figures in sides
        for spread in figures.spread
        if (spread.attribute, WordList.of(spread)) == (lead.attribute, WordList.of(lead))
    }
    return [_commonest(spreads, f"{lead.attribute}, on the {WordList.of(lead)} words"), _by_rank(spreads)]


def _commonest(spreads: dict[str, WordSpread], about: str) -> Chart:
    named = [(name, word) for name, spread in spreads.items() for word in spread.frequencies]
    order = dict.fromkeys(word.word for _, word in sorted(named, key=lambda side: -side[1].frequency.value))
    marks = []
    for text in list(order)[:_CHARTED]:
        for name, word in (side for side in named if side[1].word == text):
            sign = 1 if word.valence == "good" else -1
            share = word.frequency
            marks.append(charts.Mark(text, sign * share.value, (sign * share.low, sign * share.high), name))
    description = f"Averaged over the groups of {about}. Bad words point left and good words right."
    return charts.bars("The most frequent words", description, marks, charts.Axis("frequency", ".0%", reference=0))


def _by_rank(spreads: dict[str, WordSpread]) -> Chart:
    points = (
        charts.Point(rank, frequency, name)
        for name, spread in spreads.items()
        for rank, frequency in enumerate(sorted((word.frequency.value for word in spread.frequencies), reverse=True), 1)
    )
    effective = "; ".join(f"{name} {said(spread.effective_words, '.1f')}".strip() for name, spread in spreads.items())
    description = f"A flatter curve means that more of the words are used. Words in effect: {effective}."
    axes = charts.Axis("words, most frequent first"), charts.Axis("frequency", ".0%")
    return charts.curves("Every word's frequency", description, points, *axes)
