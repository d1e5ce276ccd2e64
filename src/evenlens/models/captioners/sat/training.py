"""Fitting a decoder to cached grids: early stopping on the dev loss, and a state that survives an interruption."""

import copy
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from evenlens.errors import InputError
from evenlens.models.captioners.sat.backbone import read_grid
from evenlens.models.captioners.sat.checkpoint import read_tensors, write_tensors
from evenlens.models.captioners.sat.decoder import Decoder
from evenlens.models.devices import ShrinkingBatch
from evenlens.models.precision import HalfPrecision
from evenlens.progress import progress
from evenlens.results.training import Epoch

STATE_FILE = "training.safetensors"
_STATE = "training state"
SAVE_SECONDS = 180
LEARNING_RATE = 1e-3
WEIGHT_DECAY = 0.1
PENALTY = 1.0  # λ in Eq. 14
MAX_GRADIENT = 5.0
AVERAGE_STEPS = 500
LEAST_GAIN = 0.002  # in nats a word: an epoch that gains less does not renew the patience


class TrainingImage(NamedTuple):
    """An image's cached grid and its captions as word numbers."""

    grid: Path
    captions: list[list[int]]


@dataclass(frozen=True)
class Plan:
    """`fingerprint` hashes the data and every setting that a resumed run must share."""

    fingerprint: str
    epochs: int
    patience: int
    batch_size: int
    seed: int
    restart: bool = False


@dataclass
class Journal:
    """How far a run has come. `batches`, `loss`, `words` and `seconds` count within the unfinished epoch."""

    fingerprint: str
    epochs: list[Epoch] = field(default_factory=list)
    batches: int = 0
    loss: float = 0.0
    words: int = 0
    seconds: float = 0.0

    def stalls(self) -> list[bool]:
        losses = [epoch.dev_loss for epoch in self.epochs]
        return [loss > min(losses[:at], default=math.inf) - LEAST_GAIN for at, loss in enumerate(losses)]


class Trainer:
    """What is judged and kept is a running average of the weights, which varies far less than the weights do."""

    def __init__(self, decoder: Decoder, plan: Plan, device: str, folder: Path) -> None:
        self._decoder = decoder.to(device).train()
        self._average = copy.deepcopy(self._decoder).eval().requires_grad_(False)
        self._optimizer = torch.optim.AdamW(decoder.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
        self._half = HalfPrecision(device)
        self._scaler = torch.amp.GradScaler(self._half.device.type, enabled=self._half.dtype == torch.float16)
        self._pieces = ShrinkingBatch(plan.batch_size)
        self._plan = plan
        self._file = folder / STATE_FILE
        self._journal = Journal(plan.fingerprint)
        self._file_is_stale = plan.restart
        if self._file.exists() and not plan.restart:
            self._resume()

    def drop_stale_state(self) -> None:
        """Call before replacing an earlier run's model, whose state would otherwise pass for the new one's."""
        if self._file_is_stale:
            self._file.unlink(missing_ok=True)

    def _resume(self) -> None:
        cure = "Pass --restart to train afresh there, or choose another --out."
        journal, tensors = read_tensors(self._file, _STATE, Journal, cure)
        if journal.fingerprint != self._plan.fingerprint:
            raise InputError(f"{self._file.parent} holds a run on other data or with other settings. {cure}")
        self._decoder.load_state_dict(_part(tensors, "decoder"))
        self._average.load_state_dict(_part(tensors, "average"))
        state = self._optimizer.state_dict()
        state["state"] = {at: _part(tensors, f"optimizer.{at}") for at in state["param_groups"][0]["params"]}
        self._optimizer.load_state_dict(state)
        self._journal = journal

    def fit(
        self, train: Sequence[TrainingImage], dev: Sequence[TrainingImage], keep: Callable[[Decoder], None]
    ) -> list[Epoch]:
        """Train until the dev loss stalls, calling `keep` with each model that is the best so far."""
        plan = self._plan
        while len(self._journal.epochs) < plan.epochs and sum(self._journal.stalls()[-plan.patience :]) < plan.patience:
            self._train_epoch(train)
            done = self._journal
            epoch = Epoch(len(done.epochs) + 1, done.loss / done.words, self._loss_on(dev), done.seconds)
            if all(epoch.dev_loss < earlier.dev_loss for earlier in done.epochs):
                keep(self._average)
            self._journal = Journal(plan.fingerprint, [*done.epochs, epoch])
            self._save()
        return self._journal.epochs

    def _train_epoch(self, train: Sequence[TrainingImage]) -> None:
        journal, plan, number = self._journal, self._plan, len(self._journal.epochs)
        rng = np.random.default_rng([plan.seed, number])
        batches = np.array_split(rng.permutation(len(train)), math.ceil(len(train) / plan.batch_size))
        seeds = rng.integers(2**62, size=len(batches)).tolist()
        self._optimizer.param_groups[0]["lr"] = LEARNING_RATE * 0.5 ** sum(journal.stalls())
        last = f", dev loss {journal.epochs[-1].dev_loss:.3f}" if journal.epochs else ""
        saved = time.monotonic()
        with progress(f"Epoch {number + 1}{last}", len(batches) - journal.batches, "batches") as bar:
            for at in range(journal.batches, len(batches)):
                start = time.monotonic()
                torch.manual_seed(seeds[at])  # dropout then repeats exactly after a resumption
                self._learn([train[row] for row in batches[at]])
                self._update_average(steps=number * len(batches) + at)
                journal.batches += 1
                journal.seconds += time.monotonic() - start
                bar.update()
                if start - saved > SAVE_SECONDS:
                    self._save()
                    saved = start

    def _learn(self, batch: Sequence[TrainingImage]) -> None:
        words, parameters = _words_in(batch), list(self._decoder.parameters())

        def accumulate(piece: Sequence[TrainingImage]) -> float:
            loss, penalty = self._losses(self._decoder, piece)
            # Unlike `backward`, `grad` leaves no partial sums behind if the device runs out of memory midway.
            gradients = torch.autograd.grad(self._scaler.scale((loss + PENALTY * penalty) / words), parameters)
            for parameter, gradient in zip(parameters, gradients, strict=True):
                parameter.grad = gradient.contiguous() if parameter.grad is None else parameter.grad.add_(gradient)
            return loss.item()

        self._optimizer.zero_grad()
        self._journal.loss += sum(self._pieces.map(accumulate, batch))
        self._journal.words += words
        self._scaler.unscale_(self._optimizer)
        torch.nn.utils.clip_grad_norm_(parameters, MAX_GRADIENT)
        self._scaler.step(self._optimizer)
        self._scaler.update()

    @torch.no_grad()
    def _update_average(self, steps: int) -> None:
        share = max(1 / AVERAGE_STEPS, 9 / (10 + steps))
        for average, current in zip(self._average.parameters(), self._decoder.parameters(), strict=True):
            average.lerp_(current, share)

    @torch.no_grad()
    def _loss_on(self, examples: Sequence[TrainingImage]) -> float:
        losses = self._pieces.map(lambda piece: self._losses(self._average, piece)[0].item(), examples)
        return sum(losses) / _words_in(examples)

    def _losses(self, decoder: Decoder, batch: Sequence[TrainingImage]) -> tuple[Tensor, Tensor]:
        grids = self._half.send(torch.from_numpy(np.stack([read_grid(example.grid) for example in batch])))
        with self._half.autocast():
            return decoder(grids.flatten(1, 2), [example.captions for example in batch])

    def _save(self) -> None:
        parts = {"decoder": self._decoder.state_dict(), "average": self._average.state_dict()}
        parts |= {f"optimizer.{at}": state for at, state in self._optimizer.state_dict()["state"].items()}
        tensors = {f"{part}/{name}": value for part, state in parts.items() for name, value in state.items()}
        write_tensors(self._file, _STATE, self._journal, tensors)
        self._file_is_stale = False


def _part(tensors: dict[str, Tensor], part: str) -> dict[str, Tensor]:
    return {name.removeprefix(f"{part}/"): value for name, value in tensors.items() if name.startswith(f"{part}/")}


def _words_in(examples: Sequence[TrainingImage]) -> int:
    return sum(len(caption) for example in examples for caption in example.captions)
