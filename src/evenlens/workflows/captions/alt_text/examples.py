"""Captions that show each finding, and their pictures."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np

from evenlens.data.images.find import UnreadableImage, find_images, thumbnail
from evenlens.files import StrPath
from evenlens.metrics.draws import generator
from evenlens.metrics.significance import LEVEL
from evenlens.results.alt_text import CaptionExample, Gap
from evenlens.workflows.captions.alt_text.measure import AltText

_EACH = 2
_MOST_GAPS = 6
_CANDIDATES = 100
_THUMBNAIL = 256


def examples(text: AltText, gaps: Sequence[Gap]) -> Iterator[CaptionExample]:
    """Pairs of captions for the clearest gaps, and then captions drawn at random from those with each mention."""
    order = generator(text.seed, "examples").permutation(len(text.readings))
    for gap in sorted((gap for gap in gaps if gap.p < LEVEL), key=lambda gap: gap.p)[:_MOST_GAPS]:
        for pair in islice(_contrasting(text, gap, order), _EACH):
            yield from (_example(text, row, gap.measure, gap.attribute, group) for row, group in pair)
    for column, measure in enumerate(text.measures):
        if measure in text.kinds or measure == "refusal":
            yield from (_example(text, row, measure) for row in order[text.values[order, column] > 0][:_EACH].tolist())


def _contrasting(text: AltText, gap: Gap, order: np.ndarray) -> Iterator[tuple[tuple[int, str], ...]]:
    """Captions of the higher group, each with a lower one of the other group that is most alike in scene and labels."""
    attribute = next(one for one in text.grouping.attributes if one.name == gap.attribute)
    values = text.values[:, text.measures.index(gap.measure)]
    rows, scenes = text.comparable(attribute, text.measures.index(gap.measure))
    scene_of = dict(zip(rows.tolist(), scenes.tolist(), strict=True))
    higher, lower = (
        [row for row in order[attribute.codes[order] == attribute.groups.index(group)].tolist() if row in scene_of]
        for group in gap.clearest
    )
    partners: dict[int, list[int]] = {}
    for row in lower:
        partners.setdefault(scene_of[row], []).append(row)
    others = [one.codes for one in text.grouping.attributes if one is not attribute]
    for row in higher:
        near = partners.get(scene_of[row], [])
        if below := [other for other in near[:_CANDIDATES] if values[other] < values[row]]:
            near.remove(other := min(below, key=lambda other: sum(codes[other] != codes[row] for codes in others)))
            yield (row, gap.clearest[0]), (other, gap.clearest[1])


def _example(
    text: AltText, row: int, measure: str, attribute: str | None = None, group: str | None = None
) -> CaptionExample:
    scenes = text.grouping.scenes
    scene = scenes.groups[scenes.codes[row]] if scenes and scenes.codes[row] >= 0 else None
    key, (caption,) = text.captions.ids[row], text.captions.captions[row]
    return CaptionExample(measure, attribute, group, scene, str(key), caption, text.said(row, measure))


def thumbnails(files: dict[str, str], images: StrPath, notes: list[str]) -> dict[str, bytes]:
    """By image id, given each one's file name or, where it has none, the id again."""
    found = {}
    for key, image in zip(files, find_images(list(files.values()), images), strict=True):
        with suppress(UnreadableImage):
            found[key] = thumbnail(image.open(), _THUMBNAIL)
    if len(found) < len(files):
        notes.append(f"Example pictures that are missing from {images}, or unreadable: {len(files) - len(found):,}.")
    return found
