"""Fit repairs on one part of the data, and judge each on the rest."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from evenlens.data.spelling import listed
from evenlens.errors import InputError
from evenlens.files import check_writable
from evenlens.measure.headline import changes, headline_fields, objections
from evenlens.measure.measurement import OVERLAP_DEPTH, Measurement, Shown, measure
from evenlens.measure.reorder import unknown_groups
from evenlens.repairs.fitting import Settings
from evenlens.repairs.methods import METHODS
from evenlens.repairs.repair import PROBE_WARNING, Repair
from evenlens.results.fix import FixResult, MethodResult
from evenlens.workflows.options import takes
from evenlens.workflows.search.fields import study_fields
from evenlens.workflows.search.judge import Judged, judge
from evenlens.workflows.search.options.jobs import FixOptions
from evenlens.workflows.search.options.steps import STRENGTHS
from evenlens.workflows.search.prepare.encode import encode
from evenlens.workflows.search.prepare.fit import Fitter, fitter_for
from evenlens.workflows.search.prepare.read import Inputs, read_for_fit
from evenlens.workflows.search.prepare.splits import Split, split, unmeasured_groups
from evenlens.workflows.search.recommend import recommend
from evenlens.workflows.search.signature import fit_signature


@takes(FixOptions)
def fix(options: FixOptions) -> FixResult:
    """Fit each `method` and measure bias and cost before and after, on images and words that it was not fitted on.

    The result's `repairs` holds each repair by name. From Python, `out` receives the repairs alone.
    """
    inputs = _checked(read_for_fit(options, options.rankings), options)
    sides = split(encode(inputs, options), inputs.methods, inputs.rankings)
    fitter = fitter_for(sides, inputs, options.fixed_settings())
    fits = [fitter.fit(name, options.fixed_settings()) for name in inputs.methods]
    before = measure(sides.test)
    judged = [judge(before, fit, random_text=options.text_dims == "random") for fit in fits]
    result = _result(judged, options, sides, fitter)
    _save(result.repairs, options)
    unproven, has_images = list(objections(before.headline)), sides.test.pool.images is not None
    advice = recommend(result, unproven, unmeasured_groups(sides), options, has_images=has_images)
    return _headed(replace(result, recommendation=advice), judged, options)


def _headed(result: FixResult, judged: Sequence[Judged], options: FixOptions) -> FixResult:
    """A gate must test the repair that will ship. Where the user put the methods in order, that is the first."""
    position = result.methods.index(result.recommended)
    if not (position and options.method):
        return replace(result, **headline_fields(judged[position].headline, options.seed))
    note = f"The headline and the gate are those of {result.methods[0].name}, the first --method."
    return replace(result, notes=(*result.notes, note))


def _checked(inputs: Inputs, options: FixOptions) -> Inputs:
    if options.text_dims == "random" and "fairpivara" not in inputs.methods:
        raise InputError("--text-dims random is a setting of fairpivara. Add --method fairpivara.")
    if options.out is not None:
        check_writable(options.out)
    return inputs


def _save(repairs: dict[str, Repair], options: FixOptions) -> None:
    if options.out is not None:
        for name, repair in repairs.items():
            repair.save(Path(options.out) / f"{name}.safetensors")


def _result(judged: Sequence[Judged], options: FixOptions, sides: Split, fitter: Fitter) -> FixResult:
    before = judged[0].before
    shown = list(dict.fromkeys([*before.most_skewed, *(example for one in judged for example in one.most_harmed)]))
    methods = tuple(_method(one, judged[0], shown, fitter) for one in judged)
    settings = {f"{method.name}.{key}": value for method in methods for key, value in method.settings.items()}
    repairs = {one.fit.repair.method: one.fit.repair for one in judged if not one.random_text}
    notes = [*_limits(before), *(note for one in judged for note in one.notes()), *_old_repairs(repairs, options)]
    notes += [note for one in repairs.values() if one.takes_labels for note in unknown_groups(one, before.study.pool)]
    if before.study.engine and (others := [name for name, one in repairs.items() if not one.reorders]):
        notes.append(
            f"{listed(others)} can only be judged on rankings as a reordering of them. If you would give your engine "
            "repaired vectors instead, export its results again and audit those."
        )
    return FixResult(
        signature=fit_signature(before, options, sides, fitter, **settings),
        n_fit=len(fitter.data.images),
        n_fit_labelled=int(fitter.data.labelled.sum()),
        before=before.figures(shown),
        methods=methods,
        repairs=repairs,
        **headline_fields(judged[0].headline, options.seed),
        **study_fields([before, *(one.after for one in judged)], notes, () if options.no_images else shown),
    )


def _method(judged: Judged, first: Judged, shown: Shown, fitter: Fitter) -> MethodResult:
    """A repair is also judged with the results' labels, without its fairness step, and at several strengths."""
    before, repair, result = judged.before, judged.fit.repair, judged.result(first, shown)
    if repair.takes_labels and before.study.pool.attributes:
        result = replace(result, with_labels=judge(before, judged.fit, use_labels=True).result(first, ()))
    if not (before.meters and (before.judgments or before.study.tasks)):
        return result
    settings: Settings = repair.settings
    if (other := METHODS[repair.method].without_fairness) and all(
        settings[name] == fitter.methods[repair.method].choices()[name][0] for name in other
    ):
        alone = judge(before, fitter.fit(repair.method, settings | other))
        price = changes(alone.headline, judged.headline)
        result = replace(result, without_fairness=alone.point(), fairness_step=price)
    if "strength" in settings:
        points = (
            (judged if weaker == settings else judge(before, fitter.fit(repair.method, weaker))).point()
            for strength in sorted({*STRENGTHS, settings["strength"]})
            for weaker in [settings | {"strength": strength}]
        )
        result = replace(result, strengths=tuple(points))
    return result


def _limits(before: Measurement) -> list[str]:
    if before.study.pool.frames is not None:
        return [PROBE_WARNING] if before.study.tasks else []
    if (depth := before.top.shape[1]) < OVERLAP_DEPTH:
        part = "half of the engine's lists" if before.study.engine else "a quarter of the test pool, which is small"
        return [f"Overlap is that of the top {depth}, {part}."]
    return []


def _old_repairs(saved: Collection[str], options: FixOptions) -> list[str]:
    """An earlier run's repairs are the user's to delete, but must not pass for this run's."""
    files = [] if options.out is None else sorted(Path(options.out).glob("*.safetensors"))
    old = [str(file) for file in files if file.stem not in saved]
    return [f"Left from an earlier run, and not what this result measures: {', '.join(old)}."] if old else []
