"""What a log of shown results says of a repair in use."""

from dataclasses import dataclass
from typing import Literal

from evenlens.results.base import Estimate, Result

Status = Literal["alert", "no alert", "can't tell"]


@dataclass(frozen=True)
class Period:
    """One attribute on one `day` (UTC) in one `variant`, over the `balanced` of its `searches`.

    `gap` is the share of the first page's people that would have to change group to meet the target. `expected_gap`
    and `unrepaired_gap` are the same searches' in a replay, with the repair and without. `exposure` is each group's
    share of all people shown, with higher ranks counting more. Intervals cover queries. `missing` is the share of
    the day's results that are no longer in the pool, and count for nothing.
    """

    day: str
    variant: str | None
    attribute: str
    searches: int
    balanced: int
    gap: Estimate | None
    expected_gap: float | None
    unrepaired_gap: float | None
    exposure: dict[str, Estimate]
    estimated: bool
    missing: float


@dataclass(frozen=True)
class Arm:
    """A variant over the days that it shares with the `baseline` variant, and its `gap_change` from that one.

    Where the two are not `concurrent`, each counts all its days.
    """

    variant: str
    attribute: str
    control: bool
    concurrent: bool
    days: int
    searches: int
    gap: Estimate | None
    exposure: dict[str, Estimate]
    baseline: str | None
    gap_change: Estimate | None
    estimated: bool


@dataclass(frozen=True, kw_only=True)
class Alert:
    """It began on the day `since`, the log showed that on `raised`, and `ended` is the first good day after it.

    `message` says what was seen and its likely `cause`, and `advice` leads to the `next` command, its cure.
    """

    kind: Literal["skew", "drift"]
    since: str
    raised: str
    ended: str | None = None
    attribute: str | None = None
    variant: str | None = None
    cause: str
    message: str
    advice: str
    next: str


@dataclass(frozen=True)
class WatchedGroup:
    """A group's target share of a page, its shares of the pool by the repair's guesses, and its labelled pictures."""

    attribute: str
    group: str
    target: float
    fitted_share: float | None
    pool_share: float
    labelled: int


@dataclass(frozen=True)
class LabelSource:
    """Where an attribute's groups came from. `guessed` is the share of the people shown whose group is a guess."""

    attribute: str
    origin: str
    labelled: int
    guessed: float


@dataclass(frozen=True, kw_only=True)
class WatchResult(Result):
    """`alerts` stand on the log's last day, and `past_alerts` have ended. `doubts` say what could be missed."""

    kind = "watch"

    status: Status
    alerts: tuple[Alert, ...]
    past_alerts: tuple[Alert, ...]
    doubts: tuple[str, ...]
    date: str
    source: str
    log: str
    method: str
    repair: str
    repair_sha256: str | None
    k: int
    pool_rows: int
    results: int
    searches: int
    replayed: int
    groups: tuple[WatchedGroup, ...]
    labels: tuple[LabelSource, ...]
    not_measured: tuple[str, ...]
    periods: tuple[Period, ...]
    arms: tuple[Arm, ...]

    @property
    def alarming(self) -> bool:
        return bool(self.alerts)
