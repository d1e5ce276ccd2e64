"""The images whose gender is known, from a table of labels or from their references' agreement."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from evenlens.captions.labels import Named, agreed, named
from evenlens.captions.neutral import neutralize
from evenlens.captions.tokens import Tokens, tokenize_references
from evenlens.data.captions.labels import Labels
from evenlens.data.captions.read import CaptionSet
from evenlens.data.tables.join import find_rows
from evenlens.errors import InputError
from evenlens.metrics.captions.amplification import Mentions
from evenlens.text.detect import require_language
from evenlens.workflows.captions.gender.scenes import Scenes

Verdicts = Sequence[Sequence[Named]]


@dataclass(frozen=True)
class LabelledImages:
    """The images with a gender label, which are these `rows` of all images.

    With labels alone they have no captions, and `scenes` and `mentions` are None.
    """

    images: CaptionSet
    rows: np.ndarray
    woman: np.ndarray
    tokens: Sequence[Sequence[Tokens]]
    scenes: Scenes | None
    mentions: Mentions | None
    lang: str

    @cached_property
    def neutral(self) -> list[tuple[Tokens, ...]]:
        edit = partial(neutralize, lang=self.lang)
        return tokenize_references([list(map(edit, texts)) for texts in self.images.captions])


def reference_verdicts(references: CaptionSet, lang: str) -> Verdicts:
    return [[named(caption, lang) for caption in texts] for texts in references.captions]


def reference_genders(
    images: CaptionSet, verdicts: Verdicts, labels: Labels | None, wanted: np.ndarray, notes: list[str]
) -> np.ndarray:
    """Each image's label, or "" where it has none."""
    genders = np.full(len(images), "", "U5")
    if labels is None:
        genders[:] = [agreed(said) or "" for said in verdicts]
    else:
        rows = find_rows(labels.ids, labels.name, images)
        genders[rows[rows >= 0]] = np.array(labels.genders)[rows >= 0]
        if lost := int((rows < 0).sum()):
            notes.append(f"Labelled images left out for having no reference in {images.name}: {lost:,}.")
    genders[~wanted] = ""
    if (genders == "").all():
        cure = "Label images of that split." if labels else "Its references agree on no gender, so give --labels."
        raise InputError(f"No chosen image of {images.name} has a gender label. {cure}")
    return genders


def labelled_images(
    whole: CaptionSet, verdicts: Verdicts, genders: np.ndarray, min_count: int, lang: str, scenes: Scenes | None = None
) -> LabelledImages:
    rows = np.flatnonzero(genders != "")
    images, woman = whole.take(rows), genders[rows] == "woman"
    tokens = tokenize_references(images.captions)
    if not any(images.captions):
        return LabelledImages(images, rows, woman, tokens, None, None, lang)
    scenes = scenes or Scenes.common_in(tokens, min_count, lang)
    mentions = scenes.mentions(tokens, [verdicts[row] for row in rows.tolist()])
    return LabelledImages(images, rows, woman, tokens, scenes, mentions, lang)


def training_images(captions: CaptionSet, truth: LabelledImages, notes: list[str]) -> LabelledImages:
    """The captions that amplification is measured from, counted by the judged images' terms."""
    notes += require_language([text for texts in captions.captions for text in texts], captions.name, truth.lang)
    notes += [*captions.notes, f"Amplification is measured from the captions in {captions.name}."]
    verdicts = reference_verdicts(captions, truth.lang)
    genders = reference_genders(captions, verdicts, None, np.ones(len(captions), bool), notes)
    return labelled_images(captions, verdicts, genders, 0, truth.lang, truth.scenes)
