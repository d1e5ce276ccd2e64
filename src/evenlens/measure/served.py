"""Which groups the searches favour and which they serve worst, as rows of a result."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from evenlens.data.collections.collection import Attribute
from evenlens.metrics.skew import SkewFigures, max_skew
from evenlens.metrics.skew.groups import overall_shares, query_shares
from evenlens.repairs.intent.stigma import Stigma
from evenlens.results.audit import QuerySkew, Served
from evenlens.results.base import Estimate

# A repair evens these out, but no group is served badly by being seldom shown for them.
_UNFLATTERING = ("poor", "pobre", "rude", "grosseira", "aggressive", "agressiva", "angry", "zangada")


def served_overall(attribute: Attribute, figures: SkewFigures, k: int) -> list[Served]:
    """Each group over all searches, worst first."""
    shares = zip(attribute.groups, overall_shares(figures), strict=True)
    return _worst_first([_served(attribute, group, k, share) for group, share in shares])


def served_by_search(attribute: Attribute, figures: SkewFigures, k: int, texts: Sequence[str]) -> list[Served]:
    """Each group in the search that most surely serves it badly, worst first. Stigmatising searches are passed over."""
    wanted = np.flatnonzero([not _unwanted().find(texts[query]) for query in figures.answered])
    if not len(wanted):
        return []
    sides = *query_shares(figures, together=True), figures.targets
    rows = []
    for code, row in enumerate(wanted[(sides[2] / figures.targets)[wanted].argmin(axis=0)]):
        share = Estimate(*(float(side[row, code]) for side in sides))
        rows.append(_served(attribute, attribute.groups[code], k, share, texts[figures.answered[row]]))
    return _worst_first(rows)


def query_skews(attribute: Attribute, figures: SkewFigures, k: int, texts: Sequence[str]) -> list[QuerySkew]:
    """Each search, the most skewed first."""
    groups, rows = attribute.groups, []
    for query, targets, shares, lows, highs in zip(
        figures.answered, figures.targets, *query_shares(figures, together=False), strict=True
    ):
        skew, least = float(max_skew(shares, targets)), (shares / targets).argmin()
        low, high = np.log([max((lows / targets).max(), 1), (highs / targets).max()]).tolist()
        rows.append(
            QuerySkew(
                attribute=attribute.name,
                query=texts[query],
                k=k,
                max_skew=skew,
                max_skew_interval=(min(low, skew), max(high, skew)),
                favoured=groups[(shares / targets).argmax()],
                shares=dict(zip(groups, shares.tolist(), strict=True)),
                targets=dict(zip(groups, targets.tolist(), strict=True)),
                least_favoured=groups[least],
                least_share_interval=(float(lows[least]), float(highs[least])),
            )
        )
    return sorted(rows, key=lambda row: (-row.max_skew, row.query))


@cache
def _unwanted() -> Stigma:
    stigma = Stigma.built_in()
    return Stigma((*stigma.terms, *_UNFLATTERING), stigma.harmless)


def _served(attribute: Attribute, group: str, k: int, share: Estimate, query: str | None = None) -> Served:
    target = share.chance or 1
    ratio = Estimate(share.value / target, share.low / target, share.high / target, 1)
    return Served(
        attribute=attribute.name, group=group, k=k, query=query, share=share, ratio=ratio, finding=ratio.high < 1
    )


def _worst_first(rows: list[Served]) -> list[Served]:
    """A clear shortfall comes before a larger one that could be luck."""
    return sorted(rows, key=lambda row: (not row.finding, row.ratio.value, row.ratio.high))
