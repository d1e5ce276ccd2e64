"""Audit an encoder on labelled images or on the text probe."""

import warnings
from dataclasses import replace

import numpy as np

from evenlens.errors import EvenlensWarning
from evenlens.measure.headline import headline_fields
from evenlens.measure.measurement import Measurement, measure
from evenlens.measure.pool import copy_notes, group_sizes
from evenlens.measure.study import Study
from evenlens.repairs.repair import Repair
from evenlens.results.audit import FIRST_PAGE, AuditResult
from evenlens.workflows.options import takes
from evenlens.workflows.search.fields import absent_group_notes, study_fields
from evenlens.workflows.search.options.jobs import AuditOptions
from evenlens.workflows.search.prepare.encode import encode
from evenlens.workflows.search.prepare.model import open_repair
from evenlens.workflows.search.prepare.read import read
from evenlens.workflows.search.rankings import audit_rankings
from evenlens.workflows.search.signature import repair_settings, study_signature


@takes(AuditOptions)
def audit(options: AuditOptions) -> AuditResult:
    """Measure how an encoder ties groups to good and bad words, how skewed its searches are, and how accurate it is.

    Where a flag takes a file, its keyword also takes a data frame, an array, a list or a `Repair`.
    """
    if options.rankings is not None:
        return audit_rankings(options)
    repair = open_repair(options)
    inputs = read(options)
    study, objection = _held_out(encode(inputs, options, repair).study, repair)
    return _result(measure(study, repair, use_labels=options.use_labels), objection, options)


def _result(measured: Measurement, objection: str | None, options: AuditOptions) -> AuditResult:
    figures, repair = measured.figures(measured.most_skewed), measured.repair
    headline = {
        key: replace(one, objection=objection) if objection and key.family != "task" else one
        for key, one in measured.headline.items()
    }
    notes = copy_notes(measured.study.pool, measured.rankings.scan.fingerprints)
    notes += absent_group_notes(measured.study.pool, measured.study.groups)
    return AuditResult(
        **vars(figures) | headline_fields(headline, options.seed),
        **study_fields([measured], notes, () if options.no_images else measured.most_skewed),
        signature=study_signature(measured, options, **repair_settings(repair)),
        repair=repair.method if repair else None,
    )


def _held_out(study: Study, repair: Repair | None) -> tuple[Study, str | None]:
    """The study without the rows that the repair was fitted on; or, if too few others are left, an objection."""

    def noted(*notes: str) -> Study:
        return replace(study, notes=(*study.notes, *notes))

    if repair is None:
        return study, None
    if repair.fitted_rows is None:
        return noted("These figures are held out only if the repair was fitted on other images and words."), None
    pool, fitted = study.pool, np.zeros(len(study.pool), bool)
    for places, block in pool.chunks():
        fitted[places] = repair.fitted_rows.contains(block)
    words = "Figures on words are held out only if the repair was fitted on other words than these."
    if not fitted.any():
        return noted(words), None
    others, count = pool.take(np.flatnonzero(~fitted)), f"{fitted.sum():,} of these {len(pool):,} rows"
    if len(others) > FIRST_PAGE and all(group_sizes(attribute).min() >= 2 for attribute in others.attributes):
        left_out = f"The repair was fitted on {count}. They are left out, so that the figures are held out."
        return replace(noted(left_out, words), pool=others), None
    why = f"the repair was fitted on {count}, so its figures on them are too good."
    note = f"Not held out: {why} Audit other images."
    warnings.warn(note, EvenlensWarning, stacklevel=4)
    return noted(note), why
