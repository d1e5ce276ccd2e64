"""The fields that every result of a study has."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any

from evenlens.data.spelling import listed
from evenlens.measure.measurement import Measurement, Shown
from evenlens.measure.pool import Pool
from evenlens.measure.search_bias import SearchBias, SearchFindings
from evenlens.metrics.soft import labels_needed
from evenlens.results.audit import EstimatedAttribute
from evenlens.workflows.search.prepare.splits import absent_groups
from evenlens.workflows.search.thumbnails import thumbnails


def study_fields(measured: Sequence[Measurement], notes: Iterable[str], pictured: Shown) -> dict[str, Any]:
    """The first measurement is the unrepaired one, where there are several."""
    study = measured[0].study
    estimated = estimated_attributes(measured[0].meters, [one.searches for one in measured])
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


def absent_group_notes(pool: Pool, asked: Mapping[str, Sequence[str]]) -> list[str]:
    absent = absent_groups(pool, asked)
    return [f"Not measured, though asked for: {listed(absent, len(absent))}. No label names them."] if absent else []


def estimated_attributes(
    meters: Iterable[SearchBias], sides: Sequence[Mapping[str, SearchFindings]]
) -> tuple[EstimatedAttribute, ...]:
    """With the fewest labels that would show the skew at some depth or, on further `sides`, a repair's gain."""
    estimated = []
    for meter in (meter for meter in meters if meter.estimated):
        before, *after = (side[meter.attribute.name].figures for side in sides)
        needed = [labels_needed(before[k], side.get(k)) for k in before for side in after or [{}]]
        fewest = min(filter(None, needed), default=None)
        estimated.append(EstimatedAttribute(meter.attribute.name, meter.attribute.groups, len(meter.pool), fewest))
    return tuple(estimated)
