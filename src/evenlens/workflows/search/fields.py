"""The fields that every result of a study has."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from evenlens.measure.measurement import Measurement, Shown
from evenlens.metrics.soft import labels_needed
from evenlens.results.audit import EstimatedAttribute
from evenlens.workflows.search.thumbnails import thumbnails


def study_fields(measured: Sequence[Measurement], notes: Iterable[str], pictured: Shown) -> dict[str, Any]:
    """The first measurement is the unrepaired one, where there are several."""
    study, estimated = measured[0].study, tuple(_estimated(measured))
    pools = [study.pool, *(task.pool for task in study.tasks)]
    places = (place for one in measured for example in pictured for place, _ in one.first_results(*example))
    said = [*(n for pool in pools for n in pool.notes), *study.notes, *(n for one in measured for n in one.notes())]
    said += [f"{one.attribute} has no labels, so it has no figures on words or explicit searches." for one in estimated]
    return {
        "source": study.pool.name,
        "date": date.today().isoformat(),
        "probe": study.pool.frames is not None,
        "attributes": study.pool.counts(),
        "estimated": estimated,
        "matching_queries": measured[0].rankings.matching
        if study.queries.built_in and not measured[0].repair
        else None,
        "thumbnails": thumbnails(study.pool, places),
        "notes": tuple(dict.fromkeys([*said, *notes, *study.embedder.notes])),
        "skipped": tuple(skipped for pool in pools for skipped in pool.skipped),
    }


def _estimated(measured: Sequence[Measurement]) -> Iterable[EstimatedAttribute]:
    """The fewest labels that would show the skew at some depth or, where there are repairs, its fall under one."""
    for meter in (meter for meter in measured[0].meters if meter.estimated):
        name = meter.attribute.name
        before, *after = (one.searches[name].figures for one in measured)
        needed = [labels_needed(before[k], side.get(k)) for k in before for side in after or [{}]]
        yield EstimatedAttribute(name, meter.attribute.groups, len(meter.pool), min(filter(None, needed), default=None))
