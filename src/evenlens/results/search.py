"""One search, and the jobs that write a file rather than measure."""

from dataclasses import dataclass

from evenlens.results.audit import EncoderResult, Hit
from evenlens.results.base import Estimate, Result


@dataclass(frozen=True)
class GroupShare:
    """A group's share of the labelled results. Its `chance` is the group's share of the pool."""

    attribute: str
    group: str
    count: int
    share: Estimate


@dataclass(frozen=True)
class Ranking:
    """`name` is "unrepaired" or the repair's method. `reasons` say what the repair decided about the query."""

    name: str
    hits: tuple[Hit, ...]
    shares: tuple[GroupShare, ...]
    reasons: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class SearchResult(EncoderResult):
    kind = "search"

    query: str
    k: int
    n: int
    rankings: tuple[Ranking, ...]


@dataclass(frozen=True, kw_only=True)
class Written(Result):
    """What `embed`, `apply` and `sample` report: one sentence on what went where, and any `next` command."""

    kind = "written"

    path: str
    rows: int
    summary: str
    next: str = ""
