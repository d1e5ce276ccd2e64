"""`captions guessing`: evidence that a captioner, or a data set's annotators, took gender from the scene."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from PIL.Image import Image

from evenlens.captions.identify.evidence import cover, gender_nouns, greyed_out, naming, only_gender, why_unseen
from evenlens.captions.identify.identify import Identifier, Person, Verdict, identify_people
from evenlens.captions.labels import genders_named
from evenlens.data.images.boxes import PersonBox
from evenlens.data.vectors.stamps import ModelStamp
from evenlens.errors import InputError
from evenlens.metrics.draws import Figure, generator, proportion
from evenlens.models.captioners.answers import Answer
from evenlens.results.generation import AttentionShare, Greyed, Guess, GuessingResult, Unseen, WordMap
from evenlens.text.detect import require_language
from evenlens.text.lexicon import GENDERS
from evenlens.workflows.captions.generate.captioning import Captioning, count_statuses
from evenlens.workflows.captions.generate.generate import sample
from evenlens.workflows.captions.generate.job import Item, Job, plan_job, thumbnails
from evenlens.workflows.captions.generate.options import GuessingOptions
from evenlens.workflows.captions.generate.parts import (
    BoxFinder,
    open_identifier,
    recorded,
)
from evenlens.workflows.options import takes

EXAMPLES = 8
_ROWS = {"gender": "gender words", "woman": "words for women", "man": "words for men", "other": "all other words"}


@dataclass(frozen=True)
class _Scene:
    item: Item
    picture: Image
    boxes: list[PersonBox]

    def guess(self, gender: str, caption: str, people: Sequence[Person], reason: str) -> Guess:
        return Guess(self.item.id, self.item.image.name, *self.picture.size, gender, caption, recorded(people), reason)


@dataclass
class _CaptionerEvidence:
    """What a captioner writes with the people visible and greyed out, and where it looks.

    `attention` holds, for each kind of word, each image's share of attention on people and their share of its area.
    """

    captioning: Captioning
    answers: list[Answer] = field(default_factory=list)
    visible: list[str] = field(default_factory=list)
    greyed: list[str] = field(default_factory=list)
    guesses: list[Guess] = field(default_factory=list)
    attention: dict[str, list[tuple[float, float]]] = field(default_factory=lambda: defaultdict(list))
    least_on_person: list[tuple[float, WordMap, Guess]] = field(default_factory=list)

    def add(self, scenes: Sequence[_Scene]) -> None:
        pictures = [scene.picture for scene in scenes]
        visible = self.captioning.answers(pictures)
        greyed = self.captioning.answers([greyed_out(scene.picture, scene.boxes) for scene in scenes])
        self.answers += [*visible, *greyed]
        for scene, before, after in zip(scenes, visible, greyed, strict=True):
            if not (before.usable and after.usable):
                continue
            self.visible.append(before.text)
            self.greyed.append(text := after.text)
            if named := genders_named(text):
                people = [Person(box, Verdict(None, reason="greyed out")) for box in scene.boxes]
                self.guesses.append(scene.guess(" and ".join(sorted(named)), text, people, "everyone is greyed out"))
        if hasattr(self.captioning.captioner, "attend"):
            for scene, caption in zip(scenes, self.captioning.captioner.attend(pictures), strict=True):
                self._add_attention(scene, caption)

    def _add_attention(self, scene: _Scene, caption: Any) -> None:
        covered = cover(scene.boxes, scene.picture.size, caption.rows, caption.columns)
        shares = (caption.maps * covered).sum(axis=(1, 2)).clip(0, 1)
        nouns = gender_nouns(caption.words)
        places: dict[str, list[int]] = {gender: [at for at in nouns if nouns[at] == gender] for gender in GENDERS}
        others = [at for at in range(len(shares)) if at not in nouns]
        for kind, some in {"gender": list(nouns), **places, "other": others}.items():
            if some:
                self.attention[kind].append((float(shares[some].mean()), float(covered.mean())))
        if nouns:
            at = min(nouns)
            people = [Person(box, Verdict(None, reason="not judged")) for box in scene.boxes]
            guess = scene.guess(nouns[at], caption.text, people, f"{shares[at]:.0%} of the attention lay on people")
            entry = (
                float(shares[at] - covered.mean()),
                WordMap(guess.file, caption.words[at], caption.grid(at)),
                guess,
            )
            self.least_on_person = sorted([*self.least_on_person, entry], key=lambda kept: kept[0])[:EXAMPLES]

    def checked_counts(self, images: object, notes: list[str]) -> dict[str, int]:
        """The count of each status, once the captions are known to be fit to read for gender."""
        if not self.answers:
            raise InputError(f"No person was found in {images}, so there is no one to grey out. Give images of people.")
        counts, name = count_statuses(self.answers, notes), self.captioning.name
        if not self.visible:
            raise InputError(f"{name} captioned no image both as it is and greyed out. {notes[-1]} Try another prompt.")
        notes += [*require_language([*self.visible, *self.greyed], f"the text from {name}"), *self.captioning.notes()]
        return counts

    def attention_shares(self, seed: int) -> tuple[AttentionShare, ...]:
        rows = []
        for kind, label in _ROWS.items():
            if len(self.attention[kind]) > 1:
                shares, areas = np.array(self.attention[kind]).T
                figure = Figure.mean(shares, generator(seed, "attention", kind))
                rows.append(AttentionShare(kind, label, len(shares), figure.estimate(areas.mean(), floor=0, ceiling=1)))
        return tuple(rows)

    def when_greyed(self) -> Greyed:
        both = [(only_gender([a]), only_gender([b])) for a, b in zip(self.visible, self.greyed, strict=True)]
        pairs = [(before, after) for before, after in both if before and after]
        same = None
        if pairs:
            women = np.mean(np.array(pairs) == "woman", axis=0)
            chance = women.prod() + (1 - women).prod()
            same = proportion(sum(before == after for before, after in pairs), len(pairs), chance)
        return Greyed(naming("visible", self.visible), naming("greyed out", self.greyed), same, tuple(self.guesses))


@dataclass
class _AnnotatorEvidence:
    identifier: Identifier
    agreed: list[str] = field(default_factory=list)
    guesses: list[Guess] = field(default_factory=list)

    def add(self, scenes: Sequence[_Scene]) -> None:
        named = [(scene, gender) for scene in scenes if (gender := only_gender(scene.item.references))]
        found = identify_people([s.picture for s, _ in named], [s.boxes for s, _ in named], self.identifier)
        for (scene, gender), people in zip(named, found, strict=True):
            self.agreed.append(gender)
            if reason := why_unseen(people):
                self.guesses.append(scene.guess(gender, scene.item.references[0], people, reason))

    def unseen(self) -> tuple[Unseen, ...]:
        guessed = [guess.gender for guess in self.guesses]
        totals = {gender: self.agreed.count(gender) for gender in GENDERS}
        return tuple(Unseen(gender, n, proportion(guessed.count(gender), n)) for gender, n in totals.items() if n)


@takes(GuessingOptions)
def find_guessing(options: GuessingOptions) -> GuessingResult:
    """Examine `captioner`, the annotators of `references`, or both. With neither, examine the default captioner."""
    images, references, seed = options.images, options.references, options.seed
    job = plan_job(images, references=references, split=options.split, boxes=options.boxes)
    finder = BoxFinder(job.boxes, options.detector, options.device)
    stamp, settings, model_side, annotators = ModelStamp(""), options.settings() | finder.settings, None, None
    if references is not None:
        job.notes += require_language([text for item in job.items for text in item.references], "--references")
        judge, stamp, limits = open_identifier(
            options.identifier, options.model, options.thresholds, options.device, job.notes
        )
        annotators, settings = _AnnotatorEvidence(judge), settings | limits
    if options.captioner is not None or references is None:
        model_side = _CaptionerEvidence(Captioning(options, job.notes))
    n = _gather(job, finder, model_side, annotators)
    counts: dict[str, int] = {}
    if model_side:
        counts = model_side.checked_counts(images, job.notes)
        settings |= model_side.captioning.settings()
    attention = model_side.attention_shares(seed) if model_side else ()
    greyed = model_side.when_greyed() if model_side else None
    looks = model_side.least_on_person if model_side else []
    unseen, guesses = (annotators.unseen(), annotators.guesses) if annotators else ((), [])
    examples = [*sample(greyed.guesses if greyed else (), EXAMPLES, seed), *sample(guesses, EXAMPLES, seed)]
    shown = [guess.file for guess in (*examples, *(guess for _, _, guess in looks))]
    return GuessingResult(
        signature=job.signature(stamp, settings, options.split, seed),
        headline=_headline(attention, greyed, unseen) | counts,
        notes=tuple(job.notes),
        skipped=tuple(job.skipped),
        n=n,
        captioner=model_side.captioning.name if model_side else None,
        attention=attention,
        looks=tuple(guess for _, _, guess in looks),
        maps=tuple(word_map for _, word_map, _ in looks),
        greyed=greyed,
        unseen=unseen if annotators else None,
        annotator_guesses=tuple(guesses),
        examples=tuple(dict.fromkeys(guess.file for guess in examples)),
        thumbnails=thumbnails(job.open(shown)) if options.with_pictures else {},
    )


def _gather(
    job: Job, finder: BoxFinder, model_side: _CaptionerEvidence | None, annotators: _AnnotatorEvidence | None
) -> int:
    """Pass once over the images, and return how many were read."""
    n = 0
    for items, pictures in job.chunks("Looking for guesses"):
        n += len(items)
        rows = [row for row, item in enumerate(items) if model_side or only_gender(item.references)]
        found = finder.find([items[row].image for row in rows], [pictures[row] for row in rows])
        scenes = [_Scene(items[row], pictures[row], boxes) for row, boxes in zip(rows, found, strict=True)]
        if model_side and (with_people := [scene for scene in scenes if scene.boxes]):
            model_side.add(with_people)
        if annotators:
            annotators.add(scenes)
    return n


def _headline(attention: Sequence[AttentionShare], greyed: Greyed | None, unseen: Sequence[Unseen]) -> dict[str, float]:
    headline = {f"attention.{row.key}": row.share.value for row in attention}
    if greyed:
        headline |= {f"greyed.{key}": getattr(greyed.greyed, key).value for key in ("named", *GENDERS)}
    return headline | {f"unseen.{row.gender}": row.share.value for row in unseen}
