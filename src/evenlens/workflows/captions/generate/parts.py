"""From the user's options to a source of boxes and an identifier."""

import os
from collections.abc import Sequence
from pathlib import Path

from PIL.Image import Image

from evenlens.captions.identify.identify import Detector, Identifier, Person
from evenlens.captions.identify.scores import ScoreIdentifier, Scorer
from evenlens.data.images.box_files import read_boxes
from evenlens.data.images.boxes import PersonBox
from evenlens.data.images.find import ImageRef
from evenlens.data.images.thresholds import SHIPPED, Thresholds, read_thresholds
from evenlens.data.vectors.stamps import ModelStamp
from evenlens.errors import InputError
from evenlens.files import StrPath
from evenlens.models.cache.store import key_of
from evenlens.models.devices import require_torch
from evenlens.models.encoders.crop_encoder import CropEncoder
from evenlens.models.protocols import Encoder
from evenlens.models.weights.names import same_model
from evenlens.results.base import Setting, Skipped
from evenlens.results.generation import PersonFound
from evenlens.workflows.captions.generate.files import readable, rows_among

# The shipped direction means nothing to another encoder. These are like limits for SigLIP base's words.
_BY_WORDS = Thresholds("", None, 0.035, 3500, man_below=-0.099, woman_above=0.022, slope=39.5, intercept=1.0)


def name_of(part: object) -> str:
    """A model's name, or that of its class if it has none."""
    return str(getattr(part, "name", None) or type(part).__name__)


def described(role: str, part: object) -> dict[str, Setting]:
    """A model's name, and whichever other facts it has that decide its output, for the signature."""
    facts = [fact for fact in ("revision", "precision", "prompt", "endpoint") if hasattr(part, fact)]
    return {role: name_of(part), **{f"{role}_{fact}": str(getattr(part, fact)) for fact in facts}}


class BoxFile:
    """The user's boxes, matched to the images."""

    def __init__(self, path: StrPath, present: Sequence[ImageRef], folder: StrPath, files: dict[str, str]) -> None:
        """`files` gives the file of each id that another input has explained."""
        entries = read_boxes(path)
        self.name = Path(path).name
        names = [entry.file or files.get(str(entry.id)) for entry in entries]
        rows = rows_among(present, [entry.id for entry in entries], names, str(path), folder) if entries else []
        self.entries = {present[row].name: entry for row, entry in zip(rows, entries, strict=True) if row >= 0}
        self._strays = [entry.file or entry.id for row, entry in zip(rows, entries, strict=True) if row < 0]
        self.revision = key_of(repr(sorted((n, sorted(map(repr, e.boxes))) for n, e in self.entries.items()))).hex()[
            :16
        ]

    def check(self, images: Sequence[ImageRef], notes: list[str]) -> None:
        """Refuse a box outside its picture now, before the long work."""
        if self._strays:
            notes.append(
                f"Entries of {self.name} that match no image: {len(self._strays):,}, such as {self._strays[0]!r}."
            )
        listed = [image for image in images if image.name in self.entries]
        if len(listed) < len(images):
            notes.append(f"Images that {self.name} leaves out, taken to show no one: {len(images) - len(listed):,}.")
        for rows, pictures in readable(listed, list[Skipped](), "Checking boxes"):
            self.on([listed[row] for row in rows], pictures)

    def on(self, images: Sequence[ImageRef], pictures: Sequence[Image]) -> list[list[PersonBox]]:
        return [
            self.entries[image.name].fitted(*picture.size, self.name) if image.name in self.entries else []
            for image, picture in zip(images, pictures, strict=True)
        ]


class BoxFinder:
    """Boxes from a file if there is one, and otherwise from a detector."""

    def __init__(self, file: BoxFile | None, detector: StrPath | Detector | None, device: str | None) -> None:
        if file and detector:
            raise InputError("--boxes takes the place of --detector. Give one of the two.")
        self._source: BoxFile | Detector
        if file:
            self._source = file
        elif detector is None or isinstance(detector, str | os.PathLike):
            require_torch("Finding people without --boxes", also=["timm"])
            from evenlens.models.detector import PersonDetector

            self._source = PersonDetector(detector, device)
        else:
            self._source = detector
        self.settings = described("boxes" if file else "detector", self._source)

    def find(self, images: Sequence[ImageRef], pictures: Sequence[Image]) -> list[list[PersonBox]]:
        if isinstance(self._source, BoxFile):
            return self._source.on(images, pictures)
        found = list(self._source.detect(pictures))
        if len(found) != len(pictures) or not all(isinstance(box, PersonBox) for some in found for box in some):
            raise InputError(
                f"The detector {name_of(self._source)} must return a list of evenlens.PersonBox for each image."
            )
        return [[box.clipped(*picture.size) for box in some] for picture, some in zip(pictures, found, strict=True)]


def open_identifier(
    identifier: Identifier | None,
    model: StrPath | Encoder | None,
    thresholds: StrPath | None,
    device: str | None,
    notes: list[str],
) -> tuple[Identifier, ModelStamp, dict[str, Setting]]:
    """The identifier, with its encoder and its settings for the signature."""
    if identifier is not None:
        if model or thresholds:
            raise InputError(
                "An identifier of your own takes the place of the model and the thresholds. Leave them out."
            )
        return identifier, ModelStamp(name_of(identifier), getattr(identifier, "revision", None)), {}
    limits = read_thresholds(thresholds or SHIPPED)
    encoder = CropEncoder(model or (limits.model if thresholds else None), device)
    if not same_model(encoder.stamp, ModelStamp(limits.model, limits.revision)):
        problem = f"were chosen for {limits.model}, not for {encoder.stamp.name}"
        cure = "Choose its own with `evenlens captions calibrate`, and pass them as --thresholds."
        if thresholds:
            raise InputError(f"The thresholds in {thresholds} {problem}. {cure}")
        limits = _BY_WORDS
        notes.append(f"The error rate and the confidences are unknown: the default thresholds {problem}. {cure}")
    settings: dict[str, Setting] = {
        "stated_error": limits.error,
        "man_below": limits.man_below,
        "woman_above": limits.woman_above,
        "thresholds": key_of(repr(limits)).hex()[:16],
    }
    return ScoreIdentifier(Scorer(encoder, limits.direction), limits), encoder.stamp, settings


def scorer_for(encoder: CropEncoder) -> Scorer:
    """A scorer with the shipped direction, if that was fitted for this encoder."""
    shipped = read_thresholds(SHIPPED)
    fits = same_model(encoder.stamp, ModelStamp(shipped.model, shipped.revision))
    return Scorer(encoder, shipped.direction if fits else None)


def recorded(people: Sequence[Person]) -> tuple[PersonFound, ...]:
    return tuple(
        PersonFound(
            (round(box.left, 1), round(box.top, 1), round(box.width, 1), round(box.height, 1)),
            box.score and round(float(box.score), 4),
            verdict.noun,
            verdict.confidence and round(verdict.confidence, 4),
            verdict.reason,
        )
        for box, verdict in ((person.box, person.verdict) for person in people)
    )
