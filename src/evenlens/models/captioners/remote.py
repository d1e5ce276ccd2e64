"""Captions from a server that speaks OpenAI's chat API."""

import base64
import io
from collections.abc import Sequence
from threading import Lock
from typing import Any

import msgspec
from PIL import ImageOps
from PIL.Image import Image

from evenlens.errors import EndpointError
from evenlens.models.cache.outputs import pixel_key, recall
from evenlens.models.cache.store import Store, key_of
from evenlens.models.captioners.answers import REASONING_ENDS, SENTENCE_TOKENS, Answer, default_prompt, out_of_tokens
from evenlens.models.endpoint import Endpoint, RequestFailed, breaks_policy
from evenlens.models.prefetch import prefetch_map

MOST_ERRORS_IN_A_ROW = 32
LONGEST_SIDE = 2048
_ROOM_TO_REASON = 2048  # tokens
_RARE = 1 / 50  # the share of images on which a model may reason without end, and the job go on
_REFUSED = ("content_filter", "refusal", "safety", "prohibited", "blocklist", "guardrail")  # how finish reasons begin
_CUT = ("length", "max_tokens", "model_length")


class _Message(msgspec.Struct):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message | None = None
    finish_reason: str | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]


class RemoteCaptioner:
    """The model `name` at `endpoint`. `recalled` counts the answers that came from the cache."""

    def __init__(self, endpoint: str, name: str, prompt: str | None, max_tokens: int | None, concurrency: int) -> None:
        self._server = Endpoint(endpoint, "/chat/completions", name, "--captioner")
        self.name, self.endpoint, self.prompt = name, self._server.address, prompt or default_prompt(max_tokens)
        self._max_tokens, self._concurrency = max_tokens or SENTENCE_TOKENS, concurrency
        self._parameters = {"max_tokens", "temperature"}
        settings = (self.endpoint, name, self.prompt, self._max_tokens)
        self._store = Store.of_vectors(f"answers-{key_of(repr(settings)).hex()[:32]}")
        self.recalled = self._errors_in_a_row = self._answered = self._exhausted = 0
        self._probing = Lock()

    def answers(self, images: Sequence[Image]) -> list[Answer]:
        keys = [pixel_key(image) for image in images]
        distinct = dict(zip(keys, images, strict=True))
        self.recalled += len(self._store.get(list(distinct)))
        # Requests run little ahead, so that few are paid for after an answer that stops the job.
        answers = prefetch_map(self._answer, distinct.values(), self._concurrency, 2 * self._concurrency)
        by_key = dict(zip(distinct, answers, strict=True))
        return [by_key[key] for key in keys]

    def _answer(self, image: Image) -> Answer:
        """The whole reply is cached as it arrives, since it may have been paid for."""
        (reply,) = recall(self._store, [image], lambda _: [self._ask(image)], Answer, lambda new: new.worth_keeping)
        answer = reply.without_reasoning()
        unmarked = reply.status == "cut" and not REASONING_ENDS.search(reply.text)
        if reply.status != "cut" or (answer.usable and not (unmarked and self._reasons_unmarked(image))):
            self._answered += 1
            return answer
        self._exhausted += 1
        if self._exhausted > _RARE * self._answered:
            raise out_of_tokens(self.name, self._max_tokens)
        return Answer("", "error", f"its reasoning used up all {self._max_tokens:,} tokens")

    def _reasons_unmarked(self, image: Image) -> bool:
        """Whether replies start with reasoning that only a closing tag marks, so that a cut one looks like a caption.

        One request with room to finish tells.
        """
        with self._probing:
            if not (known := self._store.get([b"reasons"])):
                whole = self._ask(image, self._max_tokens + _ROOM_TO_REASON)
                known = {b"reasons": b"yes" if REASONING_ENDS.search(whole.text) else b"no"}
                self._store.put(known if whole.status != "error" else {})
        return known[b"reasons"] == b"yes"

    def _ask(self, image: Image, max_tokens: int | None = None) -> Answer:
        try:
            answer = _answer_in(self._request(image, max_tokens or self._max_tokens))
        except RequestFailed as failure:
            refused = failure.status < 500 and breaks_policy(failure.error)
            answer = Answer("", "refused") if refused else Answer("", "error", str(failure))
        self._errors_in_a_row = self._errors_in_a_row + 1 if answer.status == "error" else 0
        if self._errors_in_a_row >= MOST_ERRORS_IN_A_ROW:
            raise EndpointError(
                f"{MOST_ERRORS_IN_A_ROW} requests in a row to {self.endpoint} failed, the last with {answer.reason}. "
                "Finished captions are cached: run the same command when the server is well."
            )
        return answer

    def _request(self, image: Image, max_tokens: int) -> bytes:
        content = [{"type": "image_url", "image_url": {"url": _data_url(image)}}, {"type": "text", "text": self.prompt}]
        while True:
            sampling = {name: max_tokens if name.startswith("max") else 0 for name in self._parameters}
            try:
                return self._server.post(messages=[{"role": "user", "content": content}], **sampling)
            except RequestFailed as failure:
                name, code = (str(failure.error.get(key)) for key in ("param", "code"))
                if name not in sampling or code not in ("unsupported_parameter", "unsupported_value"):
                    raise
                # OpenAI's reasoning models take no temperature, and the limit under a name that other servers ignore.
                renamed = {"max_completion_tokens"} if name == "max_tokens" else set()
                self._parameters = sampling.keys() - {name} | renamed


def _answer_in(body: bytes) -> Answer:
    """A reply that is cut keeps that status even with no text: reasoning that the server hides took its tokens."""
    try:
        choice = msgspec.json.decode(body, type=_Completion).choices[0]
    except (msgspec.DecodeError, UnicodeDecodeError, IndexError):
        return Answer("", "error", "the reply is not a chat completion")
    message, finish = choice.message or _Message(), (choice.finish_reason or "").lower()
    content = message.content or ""
    if isinstance(content, list):
        content = "".join(str(part.get("text", "")) for part in content if part.get("type") == "text")
    if message.refusal or finish.startswith(_REFUSED):
        return Answer(message.refusal or content, "refused")
    if finish.startswith(("error", "abort")):
        return Answer("", "error", "the server gave up in the middle of its answer")
    if finish in _CUT:
        return Answer(content, "cut")
    return Answer(content) if Answer(content).without_reasoning().usable else Answer("", "blank")


def _data_url(image: Image) -> str:
    """The pixels alone: a photo's metadata, such as where it was taken, is not sent."""
    small = ImageOps.contain(image, (LONGEST_SIDE,) * 2) if max(image.size) > LONGEST_SIDE else image.copy()
    small.info, saved = {}, io.BytesIO()
    small.save(saved, "JPEG", quality=95)
    return f"data:image/jpeg;base64,{base64.b64encode(saved.getvalue()).decode()}"
