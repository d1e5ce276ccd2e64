"""Bias against cost over a range of settings (FairPIVARA's Tables A3 and A4), without touching the test data."""

from dataclasses import replace
from itertools import product
from typing import Any

from evenlens.data.texts.tuning import load_tuning_texts
from evenlens.measure.headline import headline_fields
from evenlens.measure.measurement import Measurement, measure
from evenlens.progress import progress
from evenlens.repairs import validation
from evenlens.repairs.columns import PAPER_SHARE, PAPER_THETA
from evenlens.repairs.fitting import Method, Settings
from evenlens.results.fix import SweepPoint, SweepResult
from evenlens.workflows.options import takes
from evenlens.workflows.search.fields import study_fields
from evenlens.workflows.search.judge import judge, sweep_point
from evenlens.workflows.search.options.jobs import SweepOptions
from evenlens.workflows.search.options.steps import STRENGTHS
from evenlens.workflows.search.prepare.encode import encode
from evenlens.workflows.search.prepare.fit import Fitter, fitter_for
from evenlens.workflows.search.prepare.read import read_for_fit
from evenlens.workflows.search.prepare.splits import Split, checked, halve, split
from evenlens.workflows.search.prepare.texts import split_words
from evenlens.workflows.search.signature import fit_signature


@takes(SweepOptions)
def sweep(options: SweepOptions) -> SweepResult:
    """Measure FairPIVARA at each of `dims` and `theta` (and with no θ), and `balance` or `rerank` at each `strength`.

    The fitting images and words are halved again, and the figures are those of the validation half.
    """
    inputs = read_for_fit(options)
    encoded = encode(inputs, options)
    sides = checked(_validation(split(encoded, inputs.methods), options), inputs.methods)
    fitter = fitter_for(sides, inputs, options.fixed_settings() | options.swept_settings())
    before = measure(sides.test)
    points, notes = _points(before, fitter, options)
    signature = fit_signature(before, options, sides, fitter)
    return SweepResult(
        signature=replace(signature, split="a validation half of the fitting images and words"),
        **headline_fields(before.headline, options.seed),
        n_fit=len(fitter.data.images),
        before=sweep_point(before, before.headline),
        points=points,
        **study_fields([before], notes, ()),
    )


def _validation(sides: Split, options: SweepOptions) -> Split:
    """The fitting part, halved. The built-in queries are a test too, so others stand in for them."""
    study, seen = sides.test, sides.test.word_sets[0]
    words, notes = split_words([replace(seen, name=seen.name.removesuffix(" (seen)"))], [], options.seed + 1)
    queries = study.queries
    if queries.built_in:
        queries = replace(queries, texts=tuple(sorted(load_tuning_texts(options.lang).people[::2])))
    inner = replace(study, pool=sides.fit, word_sets=words, queries=queries, notes=study.notes + notes)
    return replace(halve(inner, "validation"), parts=2 * sides.parts)


def _points(before: Measurement, fitter: Fitter, options: SweepOptions) -> tuple[tuple[SweepPoint, ...], list[str]]:
    grids = [(name, settings) for name, method in fitter.methods.items() for settings in _grid(method, options)]
    points, notes = [], []
    with progress("Sweeping", len(grids), "settings") as bar:
        for name, settings in reversed(grids):  # the largest N first, since the smaller ones are its beginning
            judged = judge(before, fitter.fit(name, settings))
            points.append(judged.point())
            notes += [*judged.notes(), *judged.after.notes()]
            bar.update()
    return tuple(reversed(points)), notes


def _grid(method: Method, options: SweepOptions) -> list[Settings]:
    """Settings that are not swept are chosen once, as `fix` would choose them."""
    asked = options.swept_settings()
    usual: dict[str, Any] = {"strength": STRENGTHS, "theta": [PAPER_THETA, None]}
    if "theta" not in asked:
        usual["dims"] = method.shares_of_width(*(PAPER_SHARE * halves / 2 for halves in range(1, 10)))
    swept = {name: (usual | asked)[name] for name in method.choices() if name in usual | asked}
    base, _ = validation.choose(method, options.fixed_settings() | {name: method.choices()[name][0] for name in swept})
    return [base | dict(zip(swept, point, strict=True)) for point in product(*swept.values())]
