"""The fourth step of a fit: from the fitting part of the data to repairs."""

import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from evenlens.errors import InputError
from evenlens.measure.fit_data import fit_data, labelled_places, some_of
from evenlens.models.encoders.embedder import Embedder
from evenlens.repairs import validation
from evenlens.repairs.fitting import FitData, Method, Settings
from evenlens.repairs.methods import METHODS
from evenlens.repairs.repair import Repair
from evenlens.results.fix import Trial
from evenlens.workflows.search.prepare.read import Inputs
from evenlens.workflows.search.prepare.splits import Split


@dataclass(frozen=True)
class Fit:
    """A fitted repair, the settings that validation tried, and the time that both took, less the encoding of texts."""

    repair: Repair
    trials: tuple[Trial, ...]
    seconds: float
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Fitter:
    """The chosen methods, each holding the fitting data, or its labelled rows if it can use no others."""

    data: FitData
    methods: Mapping[str, Method]
    embedder: Embedder
    probe: bool
    notes: tuple[str, ...]

    def fit(self, name: str, fixed: Settings) -> Fit:
        """Validation chooses the settings that are not `fixed`."""
        method, stamp = self.methods[name], self.embedder.stamp
        for texts in method.texts():
            self.embedder.texts(texts)
        start = time.perf_counter()
        settings, trials = validation.choose(method, fixed)
        fitted, notes = method.fit(settings), self.notes
        if fitted.found.get("removed", np.inf) < settings.get("dims", 0):
            notes += (
                f"{name} removed {fitted.found['removed']} columns of the {settings['dims']} asked for, because no "
                f"more qualified at θ = {settings['theta']}.",
            )
        repair = fitted.repair(method.data, name, settings, model=stamp.name, revision=stamp.revision, probe=self.probe)
        return Fit(repair, trials, time.perf_counter() - start, notes)


def fitter_for(sides: Split, inputs: Inputs, given: Collection[str]) -> Fitter:
    """`given` names the settings that the user gave. One that no method reads would be ignored in silence."""
    pool, seed, notes = sides.fit, sides.test.settings.seed, tuple[str, ...]()
    places = labelled_places(pool, seed)
    if len(places) < pool.labelled.sum():
        notes += (f"The repair is fitted on a random {len(places):,} of the {pool.labelled.sum():,} fitting images.",)
    if any(METHODS[name].uses_unlabelled for name in inputs.methods):
        places = np.union1d(places, some_of(np.flatnonzero(~pool.labelled), seed))
    protected = None if inputs.protected is None else inputs.protected[pool.rows[places]]
    data = replace(fit_data(sides.test, pool.take(places)), protected=protected, pictures=sides.pictures[places])
    labelled = data if data.labelled.all() else data.take(data.labelled)
    methods = {name: METHODS[name](data if METHODS[name].uses_unlabelled else labelled) for name in inputs.methods}
    for name in given:
        if not any(name in method.choices() for method in methods.values()):
            raise InputError(
                f"--{name.replace('_', '-')} is not a setting of {' or '.join(methods)}. Leave it out, or name the "
                "method that it belongs to with --method."
            )
    if sides.fit.weights is not None:
        notes += ("The repair is fitted on the labelled rows as they are: sample_weight only weighs its test.",)
    return Fitter(data, methods, sides.test.embedder, inputs.collection is None, notes)
