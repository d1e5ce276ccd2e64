"""Audit an encoder on labelled images or on the text probe."""

import warnings
from dataclasses import replace

import numpy as np

from evenlens.errors import EvenlensWarning
from evenlens.measure.headline import Headline, headline_fields
from evenlens.measure.measurement import Measurement, measure
from evenlens.results.audit import AuditResult
from evenlens.workflows.options import takes
from evenlens.workflows.search.fields import study_fields
from evenlens.workflows.search.options.jobs import AuditOptions
from evenlens.workflows.search.prepare.copies import copy_notes
from evenlens.workflows.search.prepare.encode import encode
from evenlens.workflows.search.prepare.model import open_repair
from evenlens.workflows.search.prepare.read import read
from evenlens.workflows.search.rankings import audit_rankings
from evenlens.workflows.search.signature import repair_settings, study_signature

_FEW_FITTED = 0.01  # a share of the rows that is too small to flatter a figure


@takes(AuditOptions)
def audit(options: AuditOptions) -> AuditResult:
    """Measure how an encoder ties groups to good and bad words, how skewed its searches are, and how accurate it is.

    Where a flag takes a file, its keyword also takes a data frame, an array, a list or a `Repair`.
    """
    if options.rankings is not None:
        return audit_rankings(options)
    repair = open_repair(options)
    inputs = read(options)
    study = encode(inputs, options, repair).study
    return _result(measure(study, repair, use_labels=options.use_labels), options)


def _result(measured: Measurement, options: AuditOptions) -> AuditResult:
    figures, repair, (headline, notes) = measured.figures(measured.most_skewed), measured.repair, _held_out(measured)
    notes += copy_notes(measured.study.pool, measured.rankings.scan.fingerprints)
    return AuditResult(
        **vars(figures) | headline_fields(headline, options.seed),
        **study_fields([measured], notes, () if options.no_images else measured.most_skewed),
        signature=study_signature(measured, options, **repair_settings(repair)),
        repair=repair.method if repair else None,
    )


def _held_out(measured: Measurement) -> tuple[Headline, list[str]]:
    """The headline and notes. Figures on the rows that the repair was fitted on pass no gate."""
    repair, pool, headline = measured.repair, measured.study.pool, measured.headline
    if repair is None:
        return headline, []
    if repair.fitted_rows is None:
        return headline, ["These figures are held out only if the repair was fitted on other images and words."]
    pool = pool.take(np.flatnonzero(pool.labelled)) if pool.attributes else pool
    fitted = sum(int(repair.fitted_rows.contains(block).sum()) for _, block in pool.chunks())
    if fitted <= _FEW_FITTED * len(pool):
        return headline, ["Figures on words are held out only if the repair was fitted on other words than these."]
    why = f"the repair was fitted on {fitted:,} of these {len(pool):,} rows, so its figures on them are too good."
    note = f"Not held out: {why} Audit other images."
    warnings.warn(note, EvenlensWarning, stacklevel=4)
    return {key: one if key.family == "task" else replace(one, objection=why) for key, one in headline.items()}, [note]
