"""The page of one search, with and without a repair, and that of a job that only writes a file."""

from evenlens.report import charts
from evenlens.report.blocks import Chart, Command, Document, Gallery, Section, Table, page
from evenlens.report.cells import bare, cell, counted, listed, said
from evenlens.report.pages.search.parts import context
from evenlens.report.pages.search.parts.skew import labels, pictures
from evenlens.results.search import GroupShare, Ranking, SearchResult, Written

_HITS_SHOWN, _HITS_PICTURED = 20, 40
_LIMITS = (
    "Bias. One query can favour a group by chance, or on purpose: evenlens audit measures many.",
    "Whether the results are relevant, or what a repair costs: evenlens fix --judgments measures that.",
)


@page.register
def _search(result: SearchResult) -> Document:
    attributes = list(dict.fromkeys(share.attribute for ranking in result.rankings for share in ranking.shares))
    verdict = [_favoured(result, attribute) for attribute in attributes] or [
        "No result has a group: name a column of labels with --by to see each group's share."
    ]
    verdict += [f"Under {ranking.name}, {reason}" for ranking in result.rankings for reason in ranking.reasons]
    strips = tuple((r.name, pictures(r.hits[:_HITS_PICTURED], result.thumbnails)) for r in result.rankings)
    gallery = (Gallery("First results", strips),) if result.thumbnails else ()
    sections = (
        Section("Each group's share", (*(_chart(result, attribute) for attribute in attributes), _shares(result))),
        Section("Results", (*gallery, *(table for ranking in result.rankings for table in _hits(ranking)))),
    )
    subtitle = context.subtitle(result, f"top {result.k:,} of {counted(result.n, 'image')}")
    return Document(f'Search for "{result.query}"', tuple(verdict), sections, _LIMITS, subtitle)


def _shares_of(ranking: Ranking, attribute: str) -> list[GroupShare]:
    return [share for share in ranking.shares if share.attribute == attribute]


def _favoured(result: SearchResult, attribute: str) -> str:
    """The group that the first ranking favours most, followed through the others."""
    first, *others = (ranking for ranking in result.rankings if _shares_of(ranking, attribute))
    top = max(_shares_of(first, attribute), key=lambda share: share.share.value - (share.share.chance or 0))
    pool = "" if top.share.chance is None else f", against {top.share.chance:.0%} of the pool"
    after = [
        f"{said(share.share, '.0%')} with {ranking.name}"
        for ranking in others
        for share in _shares_of(ranking, attribute)
        if share.group == top.group
    ]
    sentence = (
        f'By {attribute}, "{top.group}" is most favoured: {said(top.share, ".0%")} of the labelled results{pool}.'
    )
    return sentence + (f" It has {listed(after)}." if after else "")


def _chart(result: SearchResult, attribute: str) -> Chart:
    marks = (charts.Mark.of(s.group, s.share, r.name) for r in result.rankings for s in _shares_of(r, attribute))
    description = "The upright tick is the group's share of the pool. Lines are 95% intervals."
    return charts.bars(attribute, description, marks, charts.Axis(f"share of the top {result.k:,}", ".0%"))


def _shares(result: SearchResult) -> Table:
    found = [{(share.attribute, share.group): share for share in ranking.shares} for ranking in result.rankings]
    pool = {key: share.share.chance for shares in found for key, share in shares.items()}
    rows = tuple(
        (*key, bare(chance, ".0%"), *(cell(shares[key].share, ".0%") if key in shares else None for shares in found))
        for key, chance in pool.items()
    )
    columns = ("attribute", "group", "pool", *(ranking.name for ranking in result.rankings))
    note = f"Shares of the labelled results among the top {result.k:,}, with 95% intervals that cover images."
    return Table("Each group's share", columns, rows, note)


def _hits(ranking: Ranking) -> tuple[Table, Table]:
    rows = tuple((rank, hit.id, labels(hit), bare(hit.score, ".4f")) for rank, hit in enumerate(ranking.hits, 1))
    columns = ("rank", "image", "groups", "score")
    note = f"The first {_HITS_SHOWN} of {len(rows):,}; --out saves them all." if rows[_HITS_SHOWN:] else ""
    return (
        Table(f"Results, {ranking.name}", columns, rows[:_HITS_SHOWN], note),
        Table(f"Further results, {ranking.name}", columns, rows[_HITS_SHOWN:], detail=True),
    )


@page.register
def _written(result: Written) -> Document:
    following = (Section("Next", (Command("", result.next),)),) if result.next else ()
    return Document(f"Wrote {result.path}", (result.summary,), following)
