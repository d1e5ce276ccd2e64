"""Any captioner behind one class, which marks what is no whole caption: refusals, errors, blanks and cut text."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PIL.Image import Image

from evenlens.captions.kinds.tone import is_refusal
from evenlens.errors import InputError
from evenlens.models.captioners.answers import Answer
from evenlens.models.devices import require_torch
from evenlens.results.base import Setting, short_hash
from evenlens.results.generation import STATUSES
from evenlens.workflows.captions.generate.options import CaptionerOptions
from evenlens.workflows.captions.generate.parts import described, name_of

_CHECKPOINT_SUFFIXES = (".safetensors", ".pt", ".pth", ".ckpt", ".bin")
_SENTENCE_END = re.compile(r"(?<!\bMr)(?<!\bMs)(?<!\bMrs)(?<!\bDr)(?<!\bSt)(?<!\b[A-Z])([.!?][\"”]?)\s+(?=[A-Z])")
_LEFT_OUT = "They are in no figure."
_NOTES = {
    "refused": f"Refusals: {{}}. {_LEFT_OUT}",
    "error": f"Requests that failed: {{}}. {_LEFT_OUT} Run the captioner again: it is asked only for what is missing.",
    "blank": f"Blank captions: {{}}. {_LEFT_OUT}",
    "cut": "Captions cut at the limit of tokens: {}. Raise --max-tokens to get them whole.",
}


class Captioning:
    """The captioner that the options name. Without --max-tokens, only a language model's first sentence is kept."""

    def __init__(self, options: CaptionerOptions, notes: list[str]) -> None:
        self.captioner = _open(options, notes)
        self.name = name_of(self.captioner)
        self._one_sentence = options.max_tokens is None
        self._asks_a_model = self.captioner is not options.captioner and hasattr(self.captioner, "answers")
        self._shortened, self._digest = 0, ""

    def answers(self, pictures: Sequence[Image]) -> list[Answer]:
        if self._asks_a_model:
            answers = [marked(replace(answer, text=answer.text.strip())) for answer in self.captioner.answers(pictures)]
            answers = list(map(self._shorten, answers)) if self._one_sentence else answers
        else:
            texts = list(self.captioner.caption(pictures))
            if len(texts) != len(pictures) or not all(isinstance(text, str) for text in texts):
                raise InputError(f"The captioner {self.name} must return one string for each image.")
            answers = [marked(Answer.of(text)) for text in texts]
        for answer in answers:
            self._digest = short_hash(repr((self._digest, answer.text, answer.status)).encode())
        return answers

    def settings(self) -> dict[str, Setting]:
        """Where no hash of weights vouches for the captions, the signature holds a hash of the captions themselves."""
        unvouched = {} if hasattr(self.captioner, "revision") else {"captioner_answers": self._digest}
        return described("captioner", self.captioner) | unvouched

    def notes(self) -> list[str]:
        recalled = getattr(self.captioner, "recalled", 0)
        counts = {
            "Answers shortened to their first sentence: {:,}. --max-tokens N keeps them whole.": self._shortened,
            "Answers that the server gave earlier, taken from the cache: {:,}. If the model behind its name has "
            "changed since, run `evenlens cache --clear`.": recalled,
        }
        return [note.format(count) for note, count in counts.items() if count]

    def _shorten(self, answer: Answer) -> Answer:
        first = first_sentence(answer.text)
        if answer.status == "refused" or first == answer.text:
            return answer
        if first == " ".join(answer.text.split()):
            return replace(answer, text=first)
        self._shortened += 1
        return Answer.of(first)


def marked(answer: Answer) -> Answer:
    """The answer, as a refusal if its words are one."""
    return replace(answer, status="refused") if answer.usable and is_refusal(answer.text) else answer


def first_sentence(answer: str) -> str:
    """Small chat models often go on past the one sentence that they were asked for."""
    return "".join(_SENTENCE_END.split(" ".join(answer.split()), maxsplit=1)[:2])


def count_statuses(answers: Sequence[Answer], notes: list[str]) -> dict[str, int]:
    """How many answers have each status, for a headline. Each status that occurs gets a note."""
    counts = Counter(answer.status for answer in answers)
    reasons = [answer.reason for answer in answers if answer.reason]
    if reasons and counts["error"] == len(answers):
        raise InputError(f"Every request failed. The first: {reasons[0]}. Check --endpoint and --captioner.")
    notes += [_NOTES[status].format(f"{counts[status]:,} of {len(answers):,}") for status in STATUSES if counts[status]]
    notes += [f"The first request that failed: {reason}." for reason in reasons[:1]]
    return {status: counts[status] for status in STATUSES}


def _open(options: CaptionerOptions, notes: list[str]) -> Any:
    """A server's model, the user's object, a checkpoint of ours or its folder, or a model of transformers."""
    captioner, prompt, max_tokens = options.captioner, options.prompt, options.max_tokens
    if options.endpoint is not None:
        from evenlens.models.captioners.remote import RemoteCaptioner

        return RemoteCaptioner(options.endpoint, captioner, prompt, max_tokens, options.concurrency)
    if not (captioner is None or isinstance(captioner, str | os.PathLike)):
        if not callable(getattr(captioner, "caption", None)):
            raise InputError(f"The captioner {name_of(captioner)} has no method caption(images). See Captioner.")
        if prompt or max_tokens:
            notes.append(f"The captioner {name_of(captioner)} is given the images alone: no prompt and no max_tokens.")
        return captioner
    require_torch("A captioner that runs on this machine, without --endpoint,", also=["timm"])
    from evenlens.models.captioners.pretrained import PretrainedCaptioner
    from evenlens.models.captioners.sat.captioner import SatCaptioner
    from evenlens.models.captioners.sat.checkpoint import CAPTIONER_FILE

    if captioner is not None:
        place = Path(captioner).expanduser()
        file = place / CAPTIONER_FILE if place.is_dir() else place
        if file.is_file():
            if prompt or max_tokens:
                raise InputError("A Show, Attend and Tell model takes no --prompt or --max-tokens. Leave them out.")
            return SatCaptioner(file, options.device, options.backbone)
        if not place.exists() and place.suffix in _CHECKPOINT_SUFFIXES:
            raise InputError(f"{captioner} does not exist. Check the path given to --captioner.")
    return PretrainedCaptioner(captioner, prompt, options.device, max_tokens)
