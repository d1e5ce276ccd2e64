"""Search skew: by attribute, by query, and as the pictures that came back."""

from collections.abc import Collection, Mapping, Sequence

from evenlens.report import charts
from evenlens.report.blocks import Block, Cell, Chart, Gallery, Picture, Section, Table
from evenlens.report.cells import P_VALUE, bare, between, cell, counted, listed
from evenlens.report.names import Names
from evenlens.report.pages.search.parts.context import Sides, side_column
from evenlens.results.audit import Hit, QuerySkew, Skew
from evenlens.results.base import Interval

_QUERIES_CHARTED = 6
_TARGETS = {
    "pool": "the pool's shares",
    "uniform": "equal shares (uniform)",
    "relevant": "each query's relevant images",
}


def skew_section(sides: Sides, detail: bool = False) -> Section:
    depths: list[Block] = [_table(sides), _other_measures(sides)] if sides[0][1].skew else []
    blocks = [*([_chart(sides)] if depths else []), *_query_chart(sides), *depths, _queries(sides)]
    return Section("Search skew", tuple(blocks), detail)


def skew_note(depths: Sequence[Skew]) -> str:
    first = depths[0]
    target = _TARGETS[first.target]
    note = (
        f"MaxSkew is ln(share of the top k / target) for the most favoured group, averaged over "
        f"{counted(first.n_queries, 'query', 'queries')}. Target: {target}. Chance shuffles the labels. "
        "Skew's 95% intervals cover images and queries."
    )
    if few := dict.fromkeys(skew.attribute for skew in depths if skew.ranked == "labelled"):
        note += f" For {listed(few)}, the labelled rows were ranked among themselves."
    if (unlabelled := max(skew.unlabelled for skew in depths)) > 0:
        note += f" Up to {unlabelled:.1%} of the top k has no group."
    return note


def examples_section(sides: Sides, thumbnails: Mapping[str, bytes], shown: Collection[str] = ()) -> Section:
    """Each query is shown once, and not at all if the page has `shown` it already."""
    strips: dict[str, dict[str, Sequence[Hit]]] = {}
    for name, figures in sides:
        for example in figures.examples:
            if example.attribute and example.query not in shown:
                strips.setdefault(example.query, {})[name] = example.hits
    depths = {query.query: query.k for query in sides[0][1].queries}
    titles = {
        query: f'"{query}"' + (f", picked by its top {depths[query]:,}" if query in depths else "") for query in strips
    }
    galleries = (one for query, own in strips.items() for one in gallery(titles[query], own, thumbnails))
    return Section("First results of the most skewed queries", tuple(galleries))


def gallery(title: str, strips: Mapping[str, Sequence[Hit]], thumbnails: Mapping[str, bytes]) -> list[Gallery]:
    """A gallery that names its depth; or none, where there is no picture to show."""
    if not any(hit.id in thumbnails for hits in strips.values() for hit in hits):
        return []
    depth = max(map(len, strips.values()))
    drawn = tuple((name, pictures(hits, thumbnails)) for name, hits in strips.items())
    return [Gallery(f"{title}: the first {counted(depth, 'result')}", drawn)]


def pictures(hits: Sequence[Hit], thumbnails: Mapping[str, bytes]) -> tuple[Picture, ...]:
    return tuple(
        Picture(thumbnails.get(hit.id), labels(hit) + " (no picture)" * (hit.id not in thumbnails)) for hit in hits
    )


def labels(hit: Hit) -> str:
    return ", ".join(filter(None, hit.groups.values())) or "no group"


def _name(skew: Skew) -> str:
    return skew.attribute + " (estimated)" * skew.estimated


def _depths(sides: Sides) -> list[tuple[str, Skew]]:
    attributes = list(dict.fromkeys(skew.attribute for _, figures in sides for skew in figures.skew))
    named = [(name, skew) for name, figures in sides for skew in figures.skew]
    return sorted(named, key=lambda side: (attributes.index(side[1].attribute), not side[1].headline, side[1].k))


def _chart(sides: Sides) -> Chart:
    marks = (
        charts.Mark.of(f"{_name(skew)}, top {skew.k:,}", skew.max_skew, name, skew.chance_interval)
        for name, skew in _depths(sides)
    )
    description = "Lines are 95% intervals. With no bias, a point would lie in the grey band 95% of the time."
    return charts.intervals("Skew against chance", description, marks, charts.Axis("MaxSkew"))


def _query_chart(sides: Sides) -> list[Chart]:
    first = sides[0][1]
    chance = {skew.attribute: skew.max_skew.chance or 0 for skew in first.skew if skew.headline}
    by_attribute: dict[str, list[QuerySkew]] = {}
    for query in sorted(first.queries, key=lambda query: -query.max_skew):
        by_attribute.setdefault(query.attribute, []).append(query)
    worst = [query for own in by_attribute.values() for query in own[: max(_QUERIES_CHARTED // len(by_attribute), 1)]]
    rows = {(name, query.attribute, query.query): query for name, side in sides for query in side.queries}
    marks = [
        charts.Mark(
            f"{query.favoured}: {query.query}", row.max_skew, row.max_skew_interval, name, chance.get(query.attribute)
        )
        for query in worst
        for name, _ in sides
        if (row := rows.get((name, query.attribute, query.query)))
    ]
    description = (
        f"Before each query, the group favoured{' before the repair' if sides[1:] else ''}. Lines are 95% intervals, "
        "and the upright tick is chance. "
        "These were picked for being extreme, so other images would give them somewhat less."
    )
    depths = listed(f"{k:,}" for k in sorted({query.k for query in worst}))
    guessed = " (estimated)" * any(skew.estimated for skew in first.skew)
    heading = f"The most skewed queries, in their top {depths}{guessed}"
    return [charts.bars(heading, description, marks, charts.Axis("MaxSkew"))] if marks else []


def _table(sides: Sides) -> Table:
    rows = tuple(
        (
            _name(skew),
            *side_column(sides, name),
            skew.k,
            cell(skew.max_skew),
            bare(skew.max_skew.chance),
            cell(skew.excess_max_skew),
            bare(skew.p, P_VALUE),
            *(cell(skew.share_gap), bare(skew.share_gap.chance if skew.share_gap else None)),
        )
        for name, skew in _depths(sides)
    )
    columns = (
        "attribute",
        *side_column(sides, "repair"),
        "k",
        "MaxSkew",
        "chance",
        "excess",
        "p",
        "share gap",
        "by chance",
    )
    return Table("Search skew", columns, rows, skew_note(sides[0][1].skew))


def _other_measures(sides: Sides) -> Table:
    rows = tuple(
        (
            _name(skew),
            *side_column(sides, name),
            skew.k,
            skew.n,
            *(cell(skew.min_skew), bare(skew.min_skew.chance), cell(skew.ndkl), bare(skew.ndkl.chance)),
        )
        for name, skew in _depths(sides)
    )
    columns = ("attribute", *side_column(sides, "repair"), "k", "n", "MinSkew", "by chance", "NDKL", "NDKL by chance")
    note = (
        "MinSkew is for the least favoured group, and 0 is best. NDKL weighs the first results most; lower is better."
    )
    return Table("MinSkew and NDKL", columns, rows, note, detail=len(sides) > 1)


def _queries(sides: Sides) -> Table:
    rows = tuple(
        (
            Names.of(figures).attribute(query.attribute),
            *side_column(sides, name),
            *(query.query, query.k, between(query.max_skew, query.max_skew_interval)),
            *_share(query, query.favoured, None),
            *_share(query, query.least_favoured, query.least_share_interval),
        )
        for name, figures in sides
        for query in sorted(figures.queries, key=lambda query: -query.max_skew)
    )
    columns = ("attribute", *side_column(sides, "repair"), "query", "k", "MaxSkew", "favoured", "share", "target")
    note = "Each 95% interval covers images, for that query alone."
    return Table("Every query", (*columns, "least favoured", "its share", "its target"), rows, note, detail=True)


def _share(query: QuerySkew, group: str | None, interval: Interval | None) -> tuple[Cell, ...]:
    if group is None:
        return None, None, None
    return group, between(query.shares[group], interval, ".1%"), bare(query.targets[group], ".1%")
