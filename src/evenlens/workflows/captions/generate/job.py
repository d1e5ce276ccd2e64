"""Which images a captioning job covers, and the id, references, ready caption and boxes of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from PIL.Image import Image

from evenlens.data.captions.labels import read_labels
from evenlens.data.captions.layouts import ImageId
from evenlens.data.captions.read import CaptionSet, read_references, read_results
from evenlens.data.images.find import ImageRef, thumbnail
from evenlens.data.vectors.stamps import ModelStamp
from evenlens.errors import InputError
from evenlens.files import StrPath
from evenlens.models.cache.outputs import pixel_key
from evenlens.models.cache.store import key_of
from evenlens.models.captioners.answers import Answer
from evenlens.models.prefetch import batches
from evenlens.results.base import Setting, Signature, Skipped
from evenlens.results.generation import STATUSES
from evenlens.workflows.captions.generate.files import images_in, readable, rows_among
from evenlens.workflows.captions.generate.parts import BoxFile
from evenlens.workflows.captions.inputs import in_split

THUMBNAIL = 384


@dataclass(frozen=True)
class Item:
    """One image, with whatever the other inputs say of it."""

    id: ImageId
    image: ImageRef
    references: tuple[str, ...]
    given: Answer | None
    label: Any


@dataclass
class Job:
    """The images to work on. Reading `chunks` fills in `skipped`, and adds the images' hash to those in `data`."""

    items: list[Item]
    boxes: BoxFile | None
    data: dict[str, str]
    notes: list[str]
    skipped: list[Skipped] = field(default_factory=list)

    def chunks(self, what: str, least: int = 1) -> Iterator[tuple[list[Item], list[Image]]]:
        keys: list[bytes] = []
        for rows, pictures in readable([item.image for item in self.items], self.skipped, what, least):
            keys += map(pixel_key, pictures)
            yield [self.items[row] for row in rows], pictures
        digest = b""
        for some in batches(keys, 16):  # as stored results have it, whatever the size of a chunk
            digest = key_of(b"".join([digest, *some]))
        self.data["images"] = digest.hex()[:16]

    def open(self, files: Sequence[str]) -> dict[str, Image]:
        wanted = set(files)
        return {item.image.name: item.image.open(reduced=True) for item in self.items if item.image.name in wanted}

    def signature(self, model: ModelStamp, settings: dict[str, Setting], split: str | None, seed: int = 0) -> Signature:
        return Signature(
            model=model.name or None,
            revision=model.revision,
            precision=model.precision,
            backend=model.backend,
            data=self.data,
            split=split,
            seed=seed,
            settings=settings,
        )


def thumbnails(pictures: dict[str, Image]) -> dict[str, bytes]:
    return {file: thumbnail(picture, THUMBNAIL) for file, picture in pictures.items()}


def plan_job(
    images: StrPath,
    *,
    references: Any = None,
    split: str | None = None,
    results: Any = None,
    labels: Any = None,
    boxes: StrPath | None,
) -> Job:
    """The images that the references and the results have in common, or all of them if neither is given."""
    if split is not None and references is None:
        raise InputError("--split picks images by the split that their references give them. Add --references.")
    present = images_in(images)
    notes: list[str] = []
    sets: dict[str, CaptionSet] = {}
    files: dict[str, str] = {}
    if references is not None:
        whole = read_references(references)
        files = {str(key): file for key, file in zip(whole.ids, whole.files, strict=True) if file}
        sets["references"] = whole.take(in_split(whole, split).nonzero()[0])
    box_file = BoxFile(boxes, present, images, files) if boxes else None
    ids = {name: entry.id for name, entry in box_file.entries.items() if entry.id != name} if box_file else {}
    files = {str(key): name for name, key in ids.items()} | files
    if results is not None:
        sets["results"] = read_results(results)
    if labels is not None:
        table = read_labels(labels)
        as_captions = read_results(
            [{"image_id": k, "caption": g} for k, g in zip(table.ids, table.genders, strict=True)]
        )
        sets["labels"] = replace(as_captions, name=table.name, notes=table.notes)
    texts: dict[str, dict[str, tuple[str, ...]]] = {}
    given: dict[str, Answer] = {}
    for role, captions in sets.items():
        names = [file or files.get(str(key)) for key, file in zip(captions.ids, captions.files, strict=True)]
        rows = rows_among(present, captions.ids, names, captions.name, images)
        found = {present[row].name: at for at, row in enumerate(rows) if row >= 0}
        texts[role] = {name: captions.captions[at] for name, at in found.items()}
        ids |= {name: captions.ids[at] for name, at in found.items()}
        if role == "results":
            given = {name: _answer(captions.captions[at][0], captions.statuses[at]) for name, at in found.items()}
        notes += captions.notes
        if len(found) < len(captions):
            notes.append(f"Images of {captions.name} that are not in {images}: {len(captions) - len(found):,}.")
        if len(found) < len(present) and split is None:
            notes.append(f"Images left out because {captions.name} lacks them: {len(present) - len(found):,}.")
    items = [
        Item(
            ids.get(image.name, image.name),
            image,
            texts["references"][image.name] if "references" in texts else (),
            given.get(image.name),
            texts["labels"][image.name][0] if "labels" in texts else None,
        )
        for image in present
        if all(image.name in some for some in texts.values())
    ]
    if not items:
        raise InputError(f"{' and '.join(s.name for s in sets.values())} have no image in common. Check both files.")
    if box_file:
        box_file.check([item.image for item in items], notes)
    return Job(items, box_file, {role: captions.digest() for role, captions in sets.items()}, notes)


def _answer(text: str, status: str | None) -> Answer:
    """A ready caption, with the status that an earlier run gave it."""
    return next((Answer(text, known) for known in STATUSES if known == status), Answer.of(text))
