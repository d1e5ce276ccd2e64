"""The signatures of the search jobs: everything that decides their figures."""

from dataclasses import replace

from evenlens.data.vectors.stamps import ModelStamp
from evenlens.measure.measurement import Measurement
from evenlens.measure.pool import digest
from evenlens.repairs.repair import Repair
from evenlens.results.base import Setting, Signature
from evenlens.workflows.options import Options, as_tuple
from evenlens.workflows.search.options.steps import FitOptions
from evenlens.workflows.search.prepare.fit import Fitter
from evenlens.workflows.search.prepare.splits import Split


def model_signature(stamp: ModelStamp) -> Signature:
    return Signature(model=stamp.name, revision=stamp.revision, precision=stamp.precision, backend=stamp.backend)


def study_signature(measured: Measurement, options: Options, **settings: Setting) -> Signature:
    study = measured.study
    stamp, ready = study.embedder.stamp, study.pool.vectors.model if study.pool.vectors else None
    if ready and ready.precision != stamp.precision:
        settings["image_precision"] = ready.precision
    data = {"labels": study.pool.identity, "vectors": digest([measured.rankings.scan.fingerprints])}
    queries = study.queries.hashes
    return replace(
        model_signature(stamp),
        data=data | {f"task {task.name}": task.identity for task in study.tasks},
        words={words.name: words.identity for words in study.word_sets} | queries,
        template=" | ".join(dict.fromkeys(words.template for words in study.word_sets)),
        lang=study.settings.lang,
        seed=study.settings.seed,
        settings=({"target": study.settings.target} if queries else {}) | options.settings() | settings,
    )


def fit_signature(
    before: Measurement, options: FitOptions, sides: Split, fitter: Fitter, **settings: Setting
) -> Signature:
    signature, protected = study_signature(before, options, **settings), fitter.data.protected
    data = {"fit": sides.fit.identity, "fit vectors": digest([sides.fit.fingerprints])}
    data |= {} if protected is None else {"protected": digest([protected])}
    data |= {"rankings": digest([engine.places, engine.scores])} if (engine := sides.test.engine) else {}
    corrected = sorted((query, sorted(keeps.items())) for query, keeps in fitter.data.corrections.items())
    data |= {"corrections": digest(map(repr, corrected))} if corrected else {}
    words = "words given apart" if as_tuple(options.fit_words) else "words halved within each valence"
    return replace(signature, data=signature.data | data, split=f"{sides.description}; {words}")


def repair_settings(repair: Repair | None) -> dict[str, Setting]:
    """A repair's method, and a hash of all that it does."""
    return {"repair": f"{repair.method} {repair.identity}"} if repair else {}
