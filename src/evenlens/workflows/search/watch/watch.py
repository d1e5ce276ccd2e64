"""The `watch` job."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from hashlib import sha256
from pathlib import Path

import numpy as np

from evenlens.data.collections.collection import Collection
from evenlens.data.spelling import column_key, counted, listed
from evenlens.data.tasks.shown import ShownLog, open_shown
from evenlens.errors import EvenlensWarning, InputError
from evenlens.measure.pool import Pool, digest
from evenlens.measure.reorder import unknown_groups
from evenlens.metrics.draws import generator
from evenlens.models.encoders.embedder import Embedder
from evenlens.repairs.fitted_pool import FittedPool
from evenlens.repairs.repair import Repair, as_repair
from evenlens.results.audit import AttributeCounts
from evenlens.results.base import Signature
from evenlens.results.watch import LabelSource, Period, WatchedGroup, WatchResult
from evenlens.workflows.options import as_tuple, takes
from evenlens.workflows.search.prepare.model import check_repair
from evenlens.workflows.search.prepare.pool import open_pool
from evenlens.workflows.search.prepare.read import read_collection
from evenlens.workflows.search.signature import model_signature, repair_settings
from evenlens.workflows.search.watch.alerts import Alerts
from evenlens.workflows.search.watch.drift import Drift, measure_drift
from evenlens.workflows.search.watch.groups import Members, label_codes, members, stand_in_pool
from evenlens.workflows.search.watch.options import WatchOptions
from evenlens.workflows.search.watch.periods import Calendar, arms, periods
from evenlens.workflows.search.watch.replay import replay
from evenlens.workflows.search.watch.tally import Totals, tally

_SAMPLE = 10_000  # rows that show a pool's drift, and labels that correct the guesses
_MOST_MISSING = 0.9  # of the log's pictures
_USUAL_ATTRIBUTES = {
    "gender": ("gender", "sex", "gênero", "sexo"),
    "race or skin tone": ("race", "ethnicity", "skintone", "raça", "etnia"),
    "age": ("age", "agegroup", "idade"),
    "disability": ("disability", "deficiência"),
    "religion": ("religion", "religião"),
}
_UNINFORMATIVE = "The vectors predict the labels of {} no better than chance, so they may belong to other pictures."
_TOO_FEW = "too few different queries were searched for on the log's last day. Run it on whole days."
_ESTIMATED = "it rests on the model's guesses of the groups. Label the pictures shown, and give them with --labels."


@takes(WatchOptions)
def watch(options: WatchOptions) -> WatchResult:
    """Each day's first pages and exposure in a log of shown results, with alerts for skew and drift."""
    repair = as_repair(options.repair)
    collection = read_collection(options.data, options, need_groups=False)
    with open_shown(options.shown, options.id_column) as log:
        calendar, notes = Calendar.of(log, as_tuple(options.control)), list(log.notes)
        embedder = _encoder(options, repair, collection, notes)
        pool = _pool(collection, embedder, repair, options)
        places = pool.places_of(log.files, notes, options.id_column)
        if (places < 0).mean() > _MOST_MISSING:
            raise InputError(
                f"{_missing(log, places, pool, int((places < 0).sum()), 'picture')} Give the collection that was "
                "searched, or name its ids with --id-column."
            )
        groups = repair.groups or {attribute.name: attribute.groups for attribute in pool.attributes}
        codes, sampled = label_codes(groups, pool), _some(len(pool), options.seed)
        sense = repair.pool or stand_in_pool(groups, pool.take(sampled), embedder, options.lang)
        drift = measure_drift(repair, sense, pool.take(sampled).matrix(), [own[sampled] for own in codes.values()])
        replayer = None if drift.foreign else embedder
        pages = replay(log, places, repair, pool, replayer, list(groups), options.k)
        labelled = [np.flatnonzero(column >= 0) for column in codes.values()]
        others = [pages.repaired, pages.unrepaired, *(some[_some(len(some), options.seed)] for some in labelled)]
        needed = np.unique(np.concatenate([places[places >= 0], *others], axis=None))
        shown = needed.searchsorted(np.unique(places[places >= 0]))
        guesses = _guess(pool.take(needed), sense)
        readings = [
            members(name, groups[name], target, guessed, codes[name][needed], shown)
            for name, target, guessed in zip(groups, sense.by_attribute(sense.shares), guesses, strict=True)
        ]
        totals = tally(log, pages, readings, needed, places)

    notes += _log_notes(log, totals, places, pool)
    replayed, named = replayer is not None, frozenset(name for name in groups if (codes[name] >= 0).any())
    watcher = Alerts(options, repair, totals, calendar, drift, replayed, named)
    alerts = [*watcher.drifted(), *(() if drift.foreign else watcher.skew())]
    standing, doubts = tuple(alert for alert in alerts if alert.ended is None), list(watcher.doubts())
    counts = pool.counts()
    doubts += [_UNINFORMATIVE.format(one.attribute) for one in counts if one.uninformative]
    daily = tuple(periods(totals, calendar, replayed=replayed))
    headline, ungated = _headline(daily, calendar)
    return WatchResult(
        signature=replace(
            model_signature(embedder.stamp) if embedder else Signature(model=repair.model, revision=repair.revision),
            data={
                "labels": digest(column[rows] for column, rows in zip(codes.values(), labelled, strict=True)),
                "vectors": digest(guesses),
                "log": digest(map(repr, daily)),
            },
            lang=options.lang,
            seed=options.seed,
            settings=options.settings() | repair_settings(repair),
        ),
        headline=headline,
        ungated=dict.fromkeys(headline if doubts else (), "watch can't tell whether the repair works.") | ungated,
        status="alert" if standing else "can't tell" if doubts else "no alert",
        alerts=standing,
        past_alerts=tuple(alert for alert in alerts if alert.ended is not None),
        doubts=tuple(doubts),
        date=date.today().isoformat(),
        source=pool.name,
        log=log.name,
        method=repair.method,
        repair=repair.identity,
        repair_sha256=None if options.repair is repair else sha256(Path(options.repair).read_bytes()).hexdigest(),
        k=options.k,
        pool_rows=len(pool),
        results=log.rows - totals.repeats,
        searches=int(totals.searches.sum()),
        replayed=len(pages.repaired),
        groups=tuple(_groups(readings, drift, codes)),
        labels=tuple(_source(one, counts) for one in readings),
        not_measured=tuple(_not_measured(groups)),
        periods=daily,
        arms=tuple(arms(totals, calendar)),
        notes=(*notes, *pool.notes, *(unknown_groups(repair, pool) if repair.groups else ())),
        skipped=pool.skipped,
    )


def _encoder(options: WatchOptions, repair: Repair, collection: Collection, notes: list[str]) -> Embedder | None:
    """The repair's model, whatever the vectors record: those of another model are a drift to report."""
    if options.no_model:
        return None
    try:
        if options.model is None and repair.model is None:
            raise InputError("The repair does not record its model. Name it with --model.")
        embedder = Embedder(
            options.model or repair.model, lang=options.lang, device=options.device, endpoint=options.endpoint
        )
        width = embedder.width
    except InputError as error:
        if options.model is not None or options.endpoint or collection.vectors is None:
            raise
        notes.append(f"No query is replayed, because the repair's model can't be loaded. {error}")
        warnings.warn(notes[-1], EvenlensWarning, stacklevel=2)
        return None
    notes += check_repair(repair, embedder.stamp, width, allow_other_model=False)
    return embedder


def _pool(collection: Collection, embedder: Embedder | None, repair: Repair, options: WatchOptions) -> Pool:
    """Columns that were not asked for count as labels only under the repair's own names."""
    if repair.groups and not as_tuple(options.by) and options.labels is None:
        ours = (one for one in collection.attributes if column_key(one.name) in map(column_key, repair.groups))
        collection = replace(collection, attributes=tuple(ours))
    pool = open_pool(collection, embedder, whole=True)
    if pool.vectors is None:
        raise InputError(f"{pool.name} has no vectors, and --no-model can't encode its images. Give --vectors.")
    if pool.vectors.repair:
        raise InputError(f"{pool.name} has been through a {pool.vectors.repair} repair. Give the original vectors.")
    if pool.vectors.width != repair.width:
        check_repair(repair, None, pool.vectors.width, allow_other_model=True)
    return pool


def _some(count: int, seed: int) -> np.ndarray:
    return np.sort(generator(seed, "watched").choice(count, min(count, _SAMPLE), replace=False))


def _guess(pictures: Pool, sense: FittedPool) -> list[np.ndarray]:
    """By attribute, the pictures' guessed groups."""
    guesses = np.zeros((len(pictures), len(sense.shares)), np.float32)
    for places, block in pictures.chunks():
        guesses[places] = np.hstack(sense.probe(block))
    return [np.ascontiguousarray(part.T) for part in sense.by_attribute(guesses.T)]


def _missing(log: ShownLog, places: np.ndarray, pool: Pool, count: int, noun: str) -> str:
    some = sorted(log.files.take(np.flatnonzero(places < 0)[:1000]).to_pylist())
    return f"{pool.name} lacks {counted(count, noun)} of {log.name}, such as {listed(some, 2)}."


def _log_notes(log: ShownLog, totals: Totals, places: np.ndarray, pool: Pool) -> Iterator[str]:
    if missing := int(totals.missing.sum()):
        yield f"{_missing(log, places, pool, missing, 'result')} They were left out of their pages."
    if totals.repeats:
        yield (
            f"{counted(totals.repeats, 'row')} repeat a rank within their search, and the earliest was kept. "
            "A second page goes on from the first page's last rank."
        )


def _headline(daily: Sequence[Period], calendar: Calendar) -> tuple[dict[str, float], dict[str, str]]:
    """The last day's figures, of the variant with the largest gap that is no control; and those that pass no gate."""
    controls = [name for name, control in zip(calendar.variants, calendar.controls, strict=True) if control]
    last = [period for period in daily if period.day == calendar.days[-1] and period.gap]
    last.sort(key=lambda period: (period.variant not in controls, period.gap and period.gap.value))
    headline, ungated = dict[str, float](), dict[str, str]()
    for name, period in {period.attribute: period for period in last}.items():
        figures = {f"{name}.{group}.exposure": share.value for group, share in period.exposure.items()}
        figures |= {f"{name}.page_gap": period.gap.value} if period.gap else {}
        headline |= figures
        ungated |= dict.fromkeys(figures if period.gap and period.gap.high == 1 else (), _TOO_FEW)
        ungated |= dict.fromkeys(figures if period.estimated else (), _ESTIMATED)
    return headline, ungated


def _groups(readings: Sequence[Members], drift: Drift, codes: Mapping[str, np.ndarray]) -> Iterator[WatchedGroup]:
    for number, one in enumerate(readings):
        counts = np.bincount(codes[one.attribute] + 1, minlength=len(one.groups) + 1)[1:].tolist()
        fitted = drift.fitted[number].tolist() if drift.fitted else [None] * len(counts)
        rows = zip(one.groups, one.target.tolist(), fitted, drift.shares[number].tolist(), counts, strict=True)
        yield from (WatchedGroup(one.attribute, *row) for row in rows)


def _source(one: Members, counts: Sequence[AttributeCounts]) -> LabelSource:
    origins = (c.source for c in counts if column_key(c.attribute) == column_key(one.attribute))
    origin = None if one.best is one.guesses else next(origins, None)
    return LabelSource(one.attribute, origin or "estimate", one.labelled, one.guessed)


def _not_measured(groups: Mapping[str, Sequence[str]]) -> list[str]:
    measured = set(map(column_key, groups))
    return [name for name, spellings in _USUAL_ATTRIBUTES.items() if measured.isdisjoint(spellings)]
