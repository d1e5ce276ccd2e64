"""What training a captioner reports."""

from dataclasses import dataclass

from evenlens.results.base import Estimate, Result


@dataclass(frozen=True)
class Epoch:
    """Losses are in nats a word. The training loss is taken with dropout on."""

    number: int
    train_loss: float
    dev_loss: float
    seconds: float


@dataclass(frozen=True)
class SplitScores:
    """Scores on images that were not trained on, against neutralised references if the model is neutral."""

    split: str
    n: int
    scores: dict[str, Estimate]


@dataclass(frozen=True, kw_only=True)
class TrainingResult(Result):
    kind = "training"

    checkpoint: str
    neutral: bool
    images: int
    words: int
    epochs: tuple[Epoch, ...]
    best_epoch: int
    splits: tuple[SplitScores, ...]
