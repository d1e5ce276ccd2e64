"""The log's queries: which the repair balances, and the pages that it should give the commonest of them."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evenlens.data.tasks.shown import ShownLog
from evenlens.measure.pool import Pool
from evenlens.measure.reorder import ranked, reordered, repair_codes
from evenlens.measure.texts import Texts
from evenlens.models.encoders.embedder import Embedder
from evenlens.repairs.intent.decision import Decision
from evenlens.repairs.repair import Repair

_COMMONEST, _SAMPLED, _BUCKETS = 200, 100, 200
_LONGEST_QUERY = 300  # characters; a model reads no more


@dataclass(frozen=True, eq=False)
class Replay:
    """Memory and the model's work are bounded by `units`, which gives each of the log's queries a number below `size`.

    The commonest queries and a sample of the rest each have a unit of their own, and a row of `repaired` and
    `unrepaired`, their first pages as places. The others share buckets, for which that sample stands in.
    `balanced` and `stands_in` say, by attribute, which of the log's queries count, and which rows stand in.
    """

    units: np.ndarray
    size: int
    balanced: dict[str, np.ndarray]
    stands_in: dict[str, np.ndarray]
    repaired: np.ndarray
    unrepaired: np.ndarray


def replay(
    log: ShownLog,
    places: np.ndarray,
    repair: Repair,
    pool: Pool,
    embedder: Embedder | None,
    attributes: Sequence[str],
    k: int,
) -> Replay:
    """`places` are the log's files'. With no `embedder` there are no pages, and words alone say what is balanced."""
    texts = [text[:_LONGEST_QUERY] for text in log.queries]
    keys = np.array([zlib.crc32(text.casefold().encode(errors="replace")) for text in texts], np.int64)
    typed = np.array([bool(text) for text in texts])  # a page to browse, or a search by image, has no query
    by_traffic = np.flatnonzero(typed)[np.lexsort((keys[typed], -log.traffic[typed]))]
    rest = by_traffic[_COMMONEST:]
    own = np.r_[by_traffic[:_COMMONEST], rest[np.argsort(keys[rest])[:_SAMPLED]]]
    units = len(own) + keys % _BUCKETS
    units[own] = np.arange(len(own))

    def balances(decision: Decision) -> list[bool]:
        return [name not in decision.kept for name in attributes]

    balanced = np.fromiter((balances(repair.explain(text)) for text in texts), (bool, (len(attributes),)), len(texts))
    balanced &= typed[:, None]
    stands_in = balanced[own] & (np.arange(len(own)) >= _COMMONEST)[:, None]
    repaired = unrepaired = np.zeros((0, k), np.intp)
    if embedder and len(own):
        queries = Texts.of([texts[query] for query in own], embedder)
        balanced[own] = list(map(balances, repair.decisions(queries.texts, queries.vectors)))
        unrepaired, *ways = _pages(repair, pool, queries, k)
        repaired = _likeliest(ways, log, units, places) if len(ways) > 1 else ways[0]
    by_attribute = (dict(zip(attributes, table.T, strict=True)) for table in (balanced, stands_in))
    return Replay(units, len(own) + _BUCKETS, next(by_attribute), next(by_attribute), repaired, unrepaired)


def _pages(repair: Repair, pool: Pool, queries: Texts, k: int) -> list[np.ndarray]:
    """First pages with no repair, then with it, and then with it given the pool's labels, if it takes any."""
    if not repair.reorders:
        return [ranked(one, pool, queries, k)[0] for one in (None, repair)]
    top = ranked(None, pool, queries, repair.candidates_for(k))[0]
    ways = (False, True) if repair_codes(repair.groups, pool) else (False,)
    orders = (reordered(repair, pool, queries, top, k, use_labels=way)[:, :k] for way in ways)
    return [top[:, :k], *(np.take_along_axis(top, order, axis=1) for order in orders)]


def _likeliest(ways: Sequence[np.ndarray], log: ShownLog, units: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The pages that most of the logged ones are like. A chunk of the log is a random sample of its searches."""
    sample = next(log.chunks())
    first = (sample.rank <= ways[0].shape[1]) & (places[sample.file] >= 0)
    asked, shown = units[sample.query][sample.search[first]], places[sample.file[first]]
    return max(ways, key=lambda pages: on_pages(pages, asked, shown).sum())


def on_pages(pages: np.ndarray, units: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Whether each place is on the page of its unit. A bucket has no page."""
    return np.isin(units << 32 | places, np.arange(len(pages))[:, None] << 32 | pages)
