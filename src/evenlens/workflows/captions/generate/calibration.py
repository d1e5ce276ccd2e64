"""`captions calibrate`: the identifier's thresholds for an encoder, from images labelled woman or man."""

from dataclasses import replace
from typing import Any

from PIL.Image import Image

from evenlens.captions.identify.calibration import Labelled, choose_thresholds, held_out
from evenlens.captions.identify.identify import Verdict, crops_of, foreground
from evenlens.captions.identify.scores import Scorer
from evenlens.data.images.boxes import PersonBox
from evenlens.data.images.thresholds import THRESHOLDS_FILE, write_thresholds
from evenlens.errors import InputError
from evenlens.models.encoders.crop_encoder import CropEncoder
from evenlens.results.generation import CalibrationResult
from evenlens.text.lexicon import GENDERS
from evenlens.workflows.captions.generate.files import drop_old_reports, output_file
from evenlens.workflows.captions.generate.job import plan_job
from evenlens.workflows.captions.generate.options import CalibrateOptions
from evenlens.workflows.captions.generate.parts import BoxFinder, scorer_for
from evenlens.workflows.options import takes

CURVE = (0.5, 0.65, 0.8, 0.9, 0.95, 0.99)
LEAST_IMAGES = 10


@takes(CalibrateOptions)
def calibrate_identifier(options: CalibrateOptions) -> CalibrationResult:
    """Choose thresholds that misname at most `error` of each gender's images, and write `out`/thresholds.json.

    No verdict is given under `confidence`. The thresholds come from all the images, and the reported rates from
    two folds, so that they are held out.
    """
    error, confidence = options.error, options.confidence
    file = None if options.out is None else output_file(options, options.out, THRESHOLDS_FILE)
    job = plan_job(options.images, labels=options.labels, boxes=options.boxes)
    _check_counts([item.label for item in job.items])
    finder, encoder = BoxFinder(job.boxes, options.detector, options.device), CropEncoder(options.model, options.device)
    scorer = scorer_for(encoder)
    labelled = []
    for items, pictures in job.chunks("Scoring people"):
        for item, picture, found in zip(items, pictures, finder.find([i.image for i in items], pictures), strict=True):
            labelled.append(Labelled(item.label, _foreground_scores(picture, found, scorer)))
    _check_counts([image.gender for image in labelled])
    thresholds, stamp = choose_thresholds(labelled, error, confidence, encoder.stamp), encoder.stamp
    curve = [point for least in sorted({*CURVE, confidence}) for point in held_out(labelled, error, least, stamp)]
    if file:
        drop_old_reports(file)
        write_thresholds(file, replace(thresholds, direction=scorer.direction))
    return CalibrationResult(
        signature=job.signature(
            stamp, options.settings() | finder.settings | {"error": error, "confidence": confidence}, "two folds"
        ),
        headline={
            f"{point.gender}.{key}": getattr(point, key).value
            for point in curve
            if point.confidence == confidence
            for key in ("named", "error")
        },
        notes=tuple(job.notes),
        skipped=tuple(job.skipped),
        error=error,
        confidence=confidence,
        man_below=thresholds.man_below,
        woman_above=thresholds.woman_above,
        file=str(file) if file else None,
        curve=tuple(curve),
    )


def _foreground_scores(picture: Image, boxes: list[PersonBox], scorer: Scorer) -> tuple[float, ...]:
    figures = crops_of(picture, boxes)
    in_front = figures[: foreground([box for box, _ in figures])]
    crops = [crop for _, crop in in_front if not isinstance(crop, Verdict)]
    return tuple(scorer.of_crops(crops)[:, 0].tolist()) if crops and len(crops) == len(in_front) else ()


def _check_counts(labels: list[Any]) -> None:
    for gender in GENDERS:
        if (count := labels.count(gender)) < LEAST_IMAGES:
            raise InputError(
                f"Only {count} readable images are labelled {gender}. Calibration needs at least {LEAST_IMAGES} of "
                "each gender, and some hundreds to hold an error of 1%."
            )
