"""From cached grids and captions to a saved captioner."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from evenlens.models.captioners.sat.backbone import Backbone, read_grid
from evenlens.models.captioners.sat.beam import MAX_WORDS
from evenlens.models.captioners.sat.checkpoint import CAPTIONER_FILE, Card, save_captioner
from evenlens.models.captioners.sat.decoder import EMBEDDING_SCALE, Decoder, Shape
from evenlens.models.captioners.sat.training import Plan, Trainer, TrainingImage
from evenlens.models.captioners.sat.vocabulary import Vocabulary
from evenlens.results.training import Epoch

DROPOUT = 0.5


class Described(NamedTuple):
    grid: Path
    captions: Sequence[str]


def fit_captioner(
    train: Sequence[Described],
    dev: Sequence[Described],
    *,
    vocabulary: Vocabulary,
    word_vectors: Mapping[str, np.ndarray],
    backbone: Backbone,
    neutral: bool,
    plan: Plan,
    device: str,
    folder: Path,
    before_replacing: Callable[[], None],
) -> list[Epoch]:
    """Train, or go on from the state in `folder`. The best model so far is always there as CAPTIONER_FILE."""
    shape = Shape(len(vocabulary), channels=read_grid(train[0].grid).shape[-1])
    if word_vectors:
        shape = replace(shape, embedding=len(next(iter(word_vectors.values()))))
    card = Card(backbone.name, backbone.weights_hash, shape, vocabulary.words, neutral)

    def examples(images: Sequence[Described]) -> list[TrainingImage]:
        return [TrainingImage(grid, [vocabulary.encode(text, MAX_WORDS) for text in texts]) for grid, texts in images]

    def make_way() -> None:
        before_replacing()
        trainer.drop_stale_state()

    def save(best: Decoder) -> None:
        save_captioner(folder / CAPTIONER_FILE, card, best, make_way)

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(plan.seed % 2**63)
        decoder = Decoder(shape, DROPOUT)
        start_from(decoder, vocabulary, word_vectors)
        trainer = Trainer(decoder, plan, device, folder)
        return trainer.fit(examples(train), examples(dev), save)


@torch.no_grad()
def start_from(decoder: Decoder, vocabulary: Vocabulary, word_vectors: Mapping[str, np.ndarray]) -> None:
    """Set the embeddings of the words that have a vector, at the length that the random ones have."""
    for word in vocabulary.real_words:
        if word in word_vectors:
            vector = torch.nn.functional.normalize(torch.tensor(word_vectors[word], dtype=torch.float32), dim=0)
            decoder.embed.weight[vocabulary.number(word)] = vector * EMBEDDING_SCALE * len(vector) ** 0.5
