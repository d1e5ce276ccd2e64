"""Which group a search serves worst: over all searches, and in a single one."""

from collections.abc import Collection, Iterator

from evenlens.report import charts
from evenlens.report.blocks import Cell, Chart, Section, Table
from evenlens.report.cells import bare, cell, said
from evenlens.report.names import Names
from evenlens.report.pages.search.parts.context import Sides, side_column
from evenlens.results.audit import Figures, Served

_TOLD, _CHARTED = 3, 20


def served_findings(figures: Figures, uninformative: Collection[str] = ()) -> Iterator[str]:
    """A sentence for each attribute, the clearest first. It is at the depth of the figures by search."""
    worst_search = {(row.attribute, row.group): row for row in figures.served_by_search}
    worst = {row.attribute: row for row in reversed(_at_headline(figures)) if row.attribute not in uninformative}
    for row in sorted(worst.values(), key=lambda row: (not row.finding, row.ratio.value))[:_TOLD]:
        by, share = Names.of(figures).attribute(row.attribute), f"{said(row.ratio, '.2f')} times its fair share"
        if row.finding:
            sentence = f"Served worst by {by}: {row.group}, with {share} of the top {row.k:,} over all searches."
        else:
            sentence = (
                f"Served worst by {by}: no group is clearly under its fair share of the top {row.k:,} over all "
                f"searches, where opposite skews cancel. The lowest is {row.group}, with {share}."
            )
        if one := worst_search.get((row.attribute, row.group)):
            luck = "" if one.finding else ", which among so many searches could be luck"
            sentence += (
                f' That group\'s worst search is "{one.query}", where it has {said(one.share, ".0%")} of the results '
                f"against a fair {one.share.chance or 0:.0%}{luck}."
            )
        yield sentence + " An estimate can name the wrong group." * (by != row.attribute)


def served_section(sides: Sides, detail: bool = False) -> Section:
    tables = _overall(sides, headline=True), _by_search(sides), _overall(sides, headline=False)
    return Section("Who is served worst", (*_charts(sides), *tables), detail)


def _at_headline(figures: Figures) -> list[Served]:
    depths = {(skew.attribute, skew.k) for skew in figures.skew if skew.headline}
    return [row for row in figures.served if (row.attribute, row.k) in depths]


def _charts(sides: Sides) -> Iterator[Chart]:
    first = sides[0][1]
    for attribute, k in dict.fromkeys((row.attribute, row.k) for row in _at_headline(first)):
        groups = [row.group for row in _at_headline(first) if row.attribute == attribute][:_CHARTED]
        rows = {(r.group, name): r for name, side in sides for r in _at_headline(side) if r.attribute == attribute}
        marks = [
            charts.Mark(group, row.ratio.value, (row.ratio.low, row.ratio.high), name)
            for group in groups
            for name, _ in sides
            if (row := rows.get((group, name)))
        ]
        title = f"Each group's share of the top {k:,}, by {Names.of(first).attribute(attribute)}"
        axis = charts.Axis("times its fair share, over all searches", zero=False, reference=1)
        yield charts.intervals(title, "Left of the dashed line, a group is shown too seldom.", marks, axis)


def _overall(sides: Sides, headline: bool) -> Table:
    rows = tuple(
        (Names.of(figures).attribute(row.attribute), row.group, *side_column(sides, name), row.k, *_figures(row))
        for name, figures in sides
        for shown in [{(row.attribute, row.k) for row in _at_headline(figures)}]
        for row in figures.served
        if ((row.attribute, row.k) in shown) == headline
    )
    columns = ("attribute", "group", *side_column(sides, "repair"), "k", *_COLUMNS)
    note = "Worst first. The 95% intervals cover images and queries, and hold for all of an attribute's groups at once."
    title = "Each group, over all searches" + ("" if headline else ", at other depths")
    return Table(title, columns, rows, note, detail=not headline or len(sides) > 1)


def _by_search(sides: Sides) -> Table:
    rows = tuple(
        (
            Names.of(figures).attribute(row.attribute),
            row.group,
            *side_column(sides, name),
            row.query,
            row.k,
            *_figures(row),
        )
        for name, figures in sides
        for row in figures.served_by_search
    )
    columns = ("attribute", "group", *side_column(sides, "repair"), "search", "k", *_COLUMNS)
    note = (
        "Worst first. Stigmatising searches are left out. The 95% intervals cover images, and hold for all searches "
        "and groups at once."
    )
    return Table("Each group's worst search", columns, rows, note, detail=len(sides) > 1)


_COLUMNS = ("share", "fair share", "times its fair share", "clearly under")


def _figures(row: Served) -> tuple[Cell, ...]:
    shares = cell(row.share, ".1%"), bare(row.share.chance, ".1%")
    return *shares, cell(row.ratio, ".2f"), "yes" if row.finding else "no"
