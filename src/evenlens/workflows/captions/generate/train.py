"""`captions train`: Show, Attend and Tell on a user's captions, as written or neutralised."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from evenlens.captions.debias import PAIRED_WORDS, debias
from evenlens.captions.neutral import neutralize
from evenlens.data.captions.read import CaptionSet, read_references, read_results
from evenlens.data.images.find import ImageRef
from evenlens.data.vectors.word_vectors import read_word_vectors
from evenlens.errors import InputError
from evenlens.files import StrPath
from evenlens.metrics.draws import generator
from evenlens.models.cache.store import key_of
from evenlens.models.captioners.sat.vocabulary import Vocabulary
from evenlens.models.devices import best_precision, choose_device, require_torch
from evenlens.results.base import Estimate, Signature, Skipped
from evenlens.results.training import SplitScores, TrainingResult
from evenlens.text.detect import require_language
from evenlens.text.language import language
from evenlens.workflows.captions.generate.files import drop_old_reports, images_in, output_file, readable, rows_among
from evenlens.workflows.captions.generate.options import TrainOptions, training_folder
from evenlens.workflows.captions.score import score_captions
from evenlens.workflows.options import takes

if TYPE_CHECKING:
    from evenlens.models.captioners.sat.backbone import Backbone
    from evenlens.models.captioners.sat.captioner import SatCaptioner
    from evenlens.models.captioners.sat.fit import Described

MOST_DEV_IMAGES = 1000
_SPLIT_NAMES = {"training": "train", "restval": "train", "val": "dev", "valid": "dev", "validation": "dev"}
BATCH_SIZE = 20
LEAST_BATCHES = 25  # a small data set gets smaller batches, so that an epoch is still enough steps to learn from


@dataclass(frozen=True)
class _Captioned:
    image: ImageRef
    captions: tuple[str, ...]


@takes(TrainOptions)
def train_captioner(options: TrainOptions) -> TrainingResult:
    """Train a captioner into the folder `out`, or go on with the run that is there.

    The references' `split` says which images train, stop and test it. With no dev split, a tenth is held out.
    """
    require_torch("Training a captioner", also=["timm"])
    from evenlens.models.captioners.sat.backbone import Backbone
    from evenlens.models.captioners.sat.captioner import SatCaptioner
    from evenlens.models.captioners.sat.checkpoint import CAPTIONER_FILE
    from evenlens.models.captioners.sat.fit import fit_captioner
    from evenlens.models.captioners.sat.training import STATE_FILE, Plan

    neutral, seed, epochs, patience = options.neutral, options.seed, options.epochs, options.patience
    folder, device = training_folder(options.out, neutral), choose_device(options.device)
    checkpoint, _ = (output_file(options, folder, name) for name in (CAPTIONER_FILE, STATE_FILE))
    captions = read_references(options.references)
    notes, skipped = list(captions.notes), list[Skipped]()
    if neutral:
        notes += require_language([text for texts in captions.captions for text in texts], captions.name)
    splits = _splits(captions, options.images, neutral, seed, notes)
    texts = [text for item in splits["train"] for text in item.captions]
    min_count = options.min_count or min(5, 1 + len(texts) // 5000)
    vocabulary = Vocabulary.of(texts, min_count)
    if not vocabulary.real_words:
        raise InputError(f"No word stands {min_count} times in the training captions. Lower --min-count.")
    vectors = _word_vectors(options.embeddings, vocabulary, options.debias, notes) if options.embeddings else {}
    cnn = Backbone(options.backbone, device)
    train, dev, test = _with_grids(splits, cnn, skipped, notes)
    batch_size = options.batch_size or min(BATCH_SIZE, 2 + len(train) // LEAST_BATCHES)
    fingerprint = _fingerprint((train, dev), vocabulary, vectors, cnn.weights_hash, neutral, batch_size, seed)
    plan = Plan(fingerprint, epochs, patience, batch_size, seed, options.restart)
    history = fit_captioner(
        train,
        dev,
        vocabulary=vocabulary,
        word_vectors=vectors,
        backbone=cnn,
        neutral=neutral,
        plan=plan,
        device=device,
        folder=folder,
        before_replacing=lambda: drop_old_reports(checkpoint),
    )
    best = min(history, key=lambda epoch: epoch.dev_loss)
    captioner = SatCaptioner(checkpoint, device)
    scores = [_scores(split, splits[split], captioner, seed) for split in ("dev", "test") if splits[split]]
    scores = [part for part in scores if part.scores]  # one image alone has no interval
    settings = options.settings() | {"neutral": neutral, "debias": options.debias, "epochs": epochs}
    settings |= {"patience": patience, "batch_size": batch_size, "min_count": min_count, "epochs_run": len(history)}
    return TrainingResult(
        signature=Signature(
            model=cnn.name,
            revision=cnn.weights_hash,
            precision=best_precision(device),
            data={
                "references": captions.digest(),
                "run": fingerprint[:16],
                "test": _fingerprint([test], vocabulary, {})[:16],
            },
            seed=seed,
            settings=settings | {"embeddings": str(options.embeddings or "")},
        ),
        headline={"dev.loss": best.dev_loss}
        | {f"{part.split}.{name}": score.value for part in scores for name, score in part.scores.items()},
        notes=tuple(notes),
        skipped=tuple(skipped),
        checkpoint=str(checkpoint),
        neutral=neutral,
        images=len(train),
        words=len(vocabulary.real_words),
        epochs=tuple(history),
        best_epoch=best.number,
        splits=tuple(scores),
    )


def _splits(
    captions: CaptionSet, images: StrPath, neutral: bool, seed: int, notes: list[str]
) -> dict[str, list[_Captioned]]:
    present = images_in(images)
    rows = rows_among(present, captions.ids, captions.files, captions.name, images)
    if absent := rows.count(-1):
        notes.append(f"Images of {captions.name} that are not in {images}, and so left out: {absent:,}.")
    names = [name and _SPLIT_NAMES.get(name.lower(), name.lower()) for name in captions.splits]
    unnamed = None if "train" in names else "train"
    splits: dict[str, list[_Captioned]] = {"train": [], "dev": [], "test": []}
    for row, name, texts in sorted(zip(rows, names, captions.captions, strict=True), key=lambda entry: entry[0]):
        if row >= 0 and (split := name or unnamed) in splits:
            splits[split].append(_Captioned(present[row], tuple(map(neutralize, texts)) if neutral else texts))
    if unused := len(rows) - absent - sum(map(len, splits.values())):
        notes.append(f"Images in no split called train, dev, val or test, and so left out: {unused:,}.")
    if len(splits["train"]) < (1 if splits["dev"] else 2):
        raise InputError(
            f"{captions.name} and {images} have {len(splits['train'])} training images in common, too few to train "
            'and to stop on. Mark images with the split "train", or remove the splits.'
        )
    if not splits["dev"]:
        whole = splits["train"]
        held = set(generator(seed, "dev").permutation(len(whole))[: min(max(len(whole) // 10, 1), MOST_DEV_IMAGES)])
        splits["dev"] = [item for row, item in enumerate(whole) if row in held]
        splits["train"] = [item for row, item in enumerate(whole) if row not in held]
        notes.append(f"{captions.name} has no dev split. Training images held out for it: {len(held):,}.")
    return splits


def _word_vectors(file: StrPath, vocabulary: Vocabulary, debiased: bool, notes: list[str]) -> dict[str, np.ndarray]:
    words = set(vocabulary.real_words)
    vectors = read_word_vectors(file, words | PAIRED_WORDS if debiased else words)
    notes.append(f"{len(words & vectors.keys()):,} of the {len(words):,} words start from their vector in {file}.")
    return debias(vectors, language("en").lexicon.__contains__) if debiased else vectors


def _with_grids(
    splits: dict[str, list[_Captioned]], cnn: "Backbone", skipped: list[Skipped], notes: list[str]
) -> tuple[list["Described"], ...]:
    """The train, dev and test images with their cached grids. A picture that is also held out is not trained on."""
    from evenlens.models.captioners.sat.fit import Described

    def described(split: str) -> list[Described]:
        items: Sequence[_Captioned] = splits[split]
        return [
            Described(grid, items[row].captions)
            for rows, pictures in readable([item.image for item in items], skipped, f"Features of {split} images")
            for row, grid in zip(rows, cnn.store(pictures), strict=True)
        ]

    train, dev, test = map(described, ("train", "dev", "test"))
    held_out = {item.grid for item in (*dev, *test)}
    kept = [item for item in train if item.grid not in held_out]
    if not kept:
        raise InputError("Every training image is a copy of a held-out one. Give different pictures.")
    if len(kept) < len(train):
        notes.append(f"Training images left out as copies of held-out ones: {len(train) - len(kept):,}.")
    return kept, dev, test


def _fingerprint(
    splits: Sequence[list["Described"]], vocabulary: Vocabulary, vectors: dict[str, np.ndarray], *settings: object
) -> str:
    start = [(word, vector.tobytes()) for word, vector in sorted(vectors.items())]
    data = [[(grid.name, texts) for grid, texts in split] for split in splits]
    return key_of(repr((data, vocabulary.words, start, *settings))).hex()


def _scores(split: str, items: Sequence[_Captioned], captioner: "SatCaptioner", seed: int) -> SplitScores:
    results, references = [], []
    for rows, pictures in readable([item.image for item in items], [], f"Captioning {split} images"):
        for row, caption in zip(rows, captioner.caption(pictures), strict=True):
            results.append({"image_id": row, "caption": caption})
            references += [{"image_id": row, "caption": text} for text in items[row].captions]
    (system,) = score_captions(
        {split: read_results(results)}, read_references(references), meteor=False, seed=seed
    ).systems
    scores = {name: Estimate(system.scores[name] or 0.0, *interval) for name, interval in system.intervals.items()}
    return SplitScores(split, len(results), scores)
