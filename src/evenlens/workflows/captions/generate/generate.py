"""`captions generate`: caption images, then keep, remove or identify the gender of the people in them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from PIL.Image import Image

from evenlens.captions.identify.evidence import naming
from evenlens.captions.identify.identify import Person, identify_people
from evenlens.captions.identify.join import join
from evenlens.captions.neutral import neutralize
from evenlens.data.vectors.stamps import ModelStamp
from evenlens.errors import InputError
from evenlens.files import write_bytes
from evenlens.metrics.draws import generator
from evenlens.models.captioners.answers import Answer
from evenlens.results.generation import CaptionedImage, Decision, GenerationResult, Naming, WordMap
from evenlens.text.detect import require_language
from evenlens.text.language import language
from evenlens.workflows.captions.generate.captioning import Captioning, count_statuses, marked
from evenlens.workflows.captions.generate.files import drop_old_reports, output_file
from evenlens.workflows.captions.generate.job import Item, plan_job, thumbnails
from evenlens.workflows.captions.generate.options import GenerateOptions
from evenlens.workflows.captions.generate.parts import (
    BoxFinder,
    open_identifier,
    recorded,
)
from evenlens.workflows.options import takes

T = TypeVar("T")

_GIVEN = "the given captions"
EXAMPLES = 12
MAPPED_EXAMPLES, MAPPED_WORDS = 4, 5


@takes(GenerateOptions)
def generate_captions(options: GenerateOptions) -> GenerationResult:
    """Caption `images` with `captioner`, or take their captions from `results`, and write `out`/captions.json."""
    gender, results, identifier = options.gender, options.results, None
    file = None if options.out is None else output_file(options, options.out, "captions.json")
    job = plan_job(
        options.images, references=options.references, split=options.split, results=results, boxes=options.boxes
    )
    if results is not None and gender != "keep":
        require_language([item.given.text for item in job.items if item.given], "--from")  # before any model loads
    stamp, settings = ModelStamp(""), options.settings() | {"gender": gender}
    if gender == "identify":
        finder = BoxFinder(job.boxes, options.detector, options.device)
        identifier, stamp, limits = open_identifier(
            options.identifier, options.model, options.thresholds, options.device, job.notes
        )
        settings |= finder.settings | limits
    elif options.detector or options.boxes or options.model or options.thresholds or options.identifier:
        job.notes.append(f"With --gender {gender} no one is looked for. The boxes and models serve --gender identify.")
    captioning = Captioning(options, job.notes) if results is None else None
    records, answers = list[CaptionedImage](), list[Answer]()
    for items, chunk in job.chunks("Captioning", least=2 * options.concurrency if options.endpoint else 1):
        some = captioning.answers(chunk) if captioning else [marked(item.given) for item in items if item.given]
        people: Sequence[Sequence[Person] | None] = [None] * len(items)
        if identifier is not None:
            people = identify_people(chunk, finder.find([item.image for item in items], chunk), identifier)
        records += [_record(*parts, gender) for parts in zip(items, chunk, some, people, strict=True)]
        answers += some
    counts = count_statuses(answers, job.notes)
    name = captioning.name if captioning else Path(results).name if isinstance(results, str | Path) else _GIVEN
    usable = [record for record, answer in zip(records, answers, strict=True) if answer.usable]
    systems = _namings(usable, gender, name, job.notes)
    shown = job.open(examples := _examples(usable, options.seed))
    result = GenerationResult(
        signature=job.signature(
            stamp, settings | (captioning.settings() if captioning else {}), options.split, options.seed
        ),
        headline={"images": len(records), "skipped": len(job.skipped), **counts}
        | {f"gender.{key}": getattr(one, key).value for one in systems[:1] for key in ("named", "woman", "man")},
        notes=(*job.notes, *(captioning.notes() if captioning else ())),
        skipped=tuple(job.skipped),
        captioner=name,
        gender=gender,
        systems=systems,
        images=tuple(records),
        examples=tuple(examples),
        maps=_maps(captioning and captioning.captioner, {file: shown[file] for file in examples[:MAPPED_EXAMPLES]}),
        thumbnails=thumbnails(shown) if options.with_pictures else {},
    )
    if file:
        drop_old_reports(file)
        write_bytes(file, msgspec.json.format(msgspec.json.encode(result.captions), indent=1))
    return result


def sample(items: Sequence[T], most: int, seed: int) -> list[T]:
    return [items[at] for at in sorted(generator(seed, "examples").permutation(len(items))[:most])]


def _record(item: Item, picture: Image, answer: Answer, people: Sequence[Person] | None, gender: str) -> CaptionedImage:
    text, neutral = answer.text, neutralize(answer.text)
    caption, decisions = text if gender == "keep" else neutral, tuple[Decision, ...]()
    if people is not None and answer.usable:
        joined = join(text, people)
        caption, decisions = joined.text, joined.decisions
    facts = (item.id, item.image.name, picture.width, picture.height, caption, text, neutral)
    return CaptionedImage(
        *facts, None if people is None else recorded(people), decisions, answer.status, answer.reason or None
    )


def _namings(records: Sequence[CaptionedImage], gender: str, captioner: str, notes: list[str]) -> tuple[Naming, ...]:
    """Whom the captions name, and whom they named as first written. Nothing, where gender words can't be seen."""
    originals = [record.original for record in records]
    try:
        notes += require_language(originals, f"the text from {captioner}")
    except InputError as error:
        if gender != "keep":
            raise InputError(f"Can't rewrite these captions, though --gender keep can save them: {error}") from None
        notes.append(f"No gender figure is given: {error}")
        return ()
    systems = {"output": [record.caption for record in records]} | (
        {} if gender == "keep" else {"captioner": originals}
    )
    return tuple(naming(name, captions) for name, captions in systems.items() if captions)


def _examples(records: Sequence[CaptionedImage], seed: int) -> list[str]:
    """Some where a gender was named or removed, some where it was withheld, and others to fill up."""
    named = [record.file for record in records if record.caption != record.neutral or record.original != record.caption]
    withheld = [record.file for record in records if any(not decision.named for decision in record.decisions)]
    picked = [*sample(named, 2 * EXAMPLES // 3, seed), *sample(withheld, EXAMPLES // 3, seed)]
    return list(dict.fromkeys([*picked, *sample([record.file for record in records], EXAMPLES, seed)]))[:EXAMPLES]


def _maps(writer: Any, pictures: dict[str, Image]) -> tuple[WordMap, ...]:
    if not hasattr(writer, "attend"):
        return ()
    maps = []
    for file, caption in zip(pictures, writer.attend(list(pictures.values())), strict=True):
        telling = [at for at, word in enumerate(caption.words) if language("en").is_content(word)][:MAPPED_WORDS]
        maps += [WordMap(file, caption.words[at], caption.grid(at)) for at in telling]
    return tuple(maps)
