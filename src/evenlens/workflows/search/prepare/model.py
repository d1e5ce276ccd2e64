"""Which model a job uses, and the checks that vectors and repairs belong to it."""

import warnings
from collections.abc import Sequence

from evenlens.data.collections.collection import Collection
from evenlens.data.vectors.read import Vectors
from evenlens.data.vectors.stamps import ModelStamp
from evenlens.errors import EvenlensWarning, InputError
from evenlens.models.encoders.embedder import Embedder
from evenlens.models.weights.names import same_model
from evenlens.repairs.repair import PROBE_WARNING, Repair, as_repair
from evenlens.workflows.search.options.steps import ModelOptions, RepairOptions


def choose_encoder(
    options: ModelOptions, collections: Sequence[Collection], repair: Repair | None = None
) -> tuple[Embedder, tuple[str, ...]]:
    """The model asked for, else the one that the vectors record, else the repair's, else the language's default.

    The notes say where the repair may not suit it.
    """
    ready = [collection.vectors for collection in collections if collection.vectors is not None]
    model = options.model
    for vectors in ready:
        if vectors.repair:
            raise InputError(
                f"{vectors.name} has already been through a {vectors.repair} repair, so unrepaired texts can't be "
                "compared with it. Give the original vectors, and the repair with --repair."
            )
        if options.model is None and vectors.model is None:
            raise unknown_model(vectors)
        if model is None and vectors.model:
            model = vectors.model.name
    if model is None and repair is not None:
        model = repair.model
    embedder = Embedder(model, lang=options.lang, device=options.device, endpoint=options.endpoint)
    for vectors in ready:
        _check_vectors(vectors, embedder)
    if repair is None:
        return embedder, ()
    anyway = getattr(options, "allow_other_model", False)
    notes = check_repair(repair, embedder.stamp, embedder.width, allow_other_model=anyway)
    return embedder, notes + (_warning(PROBE_WARNING) if repair.from_text_probe and collections else ())


def unknown_model(vectors: Vectors) -> InputError:
    return InputError(
        f"{vectors.name} does not record which model made it, and two models of one width give plausible nonsense. "
        "Name the model with --model."
    )


def check_same_model(vectors: Vectors, stamp: ModelStamp) -> None:
    if vectors.model and not same_model(vectors.model, stamp):
        raise InputError(
            f"{vectors.name} was made by {_describe(vectors.model, stamp)}, and the model in use is "
            f"{_describe(stamp, vectors.model)}. Use that model, or encode the images again."
        )


def _check_vectors(vectors: Vectors, embedder: Embedder) -> None:
    check_same_model(vectors, embedder.stamp)
    if vectors.width != embedder.width:
        raise InputError(
            f"{vectors.name} has vectors of width {vectors.width}, and {embedder.stamp.name} makes them "
            f"{embedder.width} wide. Name the model that made them with --model."
        )


def open_repair(options: RepairOptions) -> Repair | None:
    repair = None if options.repair is None else as_repair(options.repair)
    if options.use_labels and not (repair and repair.takes_labels):
        raise InputError("--use-labels gives the results' labels to a rerank repair. Give one with --repair.")
    return repair


def check_repair(repair: Repair, stamp: ModelStamp | None, width: int, *, allow_other_model: bool) -> tuple[str, ...]:
    """Refuse a repair of another model, or return a note: its directions mean nothing there, even at one width."""
    name = stamp.name if stamp else "these vectors"
    if repair.width != width:
        raise InputError(
            f"The {repair.method} repair was made for {repair.model or 'a model'} of width {repair.width}, and the "
            f"width of {name} is {width}. Fit a repair for this model with `evenlens fix`."
        )
    if repair.model is None:
        return _warning(f"The repair does not record its model. Nothing shows that it was made for {name}.")
    if stamp and not same_model(made_for := ModelStamp(repair.model, repair.revision), stamp):
        mismatch = f"The repair was made for {_describe(made_for, stamp)}, not for {_describe(stamp, made_for)}."
        if not allow_other_model:
            raise InputError(f"{mismatch} Fit one for this model, or pass --allow-other-model to use it anyway.")
        return _warning(f"{mismatch} It can help only if the two share their image tower.")
    return ()


def _warning(message: str) -> tuple[str, ...]:
    warnings.warn(message, EvenlensWarning, stacklevel=3)
    return (message,)


def _describe(stamp: ModelStamp, other: ModelStamp) -> str:
    return f"{stamp.name} (revision {stamp.revision})" if stamp.name == other.name else stamp.name
