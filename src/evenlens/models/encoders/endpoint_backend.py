"""Texts encoded by the user's own server, through OpenAI's embeddings API."""

import base64
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import msgspec
import numpy as np
from PIL.Image import Image

from evenlens.errors import EndpointError, EvenlensWarning, InputError
from evenlens.models.endpoint import Endpoint, RequestFailed


class _Embedding(msgspec.Struct):
    """`truncated` and `changed` are sent by `evenlens serve` alone."""

    embedding: list[float] | str
    index: int | None = None
    truncated: bool = False
    changed: bool = False

    def vector(self) -> np.ndarray:
        if isinstance(self.embedding, str):
            return np.frombuffer(base64.b64decode(self.embedding, validate=True), "<f4")
        return np.array(self.embedding, np.float32)


class _Embeddings(msgspec.Struct):
    data: list[_Embedding]


class EndpointBackend:
    """Four requests of 32 texts are open at once. A server that takes fewer texts is sent fewer from then on.

    What a reader of the results must know of the server's vectors is added to `notes`.
    """

    batch = 16  # of images: texts come twice as many at a time
    lanes = 4
    prepare_elsewhere: Callable[[Image], Any] | None = None

    def __init__(self, server: Endpoint, notes: set[str]) -> None:
        self._server, self._notes, self._most_texts = server, notes, 2 * self.batch

    def load_texts(self) -> None:
        """The server has the model."""

    def load_images(self, *_: object) -> NoReturn:
        raise InputError(
            "--endpoint encodes texts alone, and this job has images to encode. Give the vectors that your service "
            "made of them, with --vectors (--test-vectors, --task-vectors), or drop --endpoint."
        )

    prepare = image_vectors = load_images

    def text_vectors(self, texts: Sequence[str]) -> tuple[np.ndarray, Sequence[bool]]:
        rows: list[tuple[np.ndarray, bool]] = []
        most = self._most_texts
        while some := list(texts[len(rows) : len(rows) + most]):
            try:
                rows += self._read(self._server.post(input=some, encoding_format="float"), len(some))
            except RequestFailed as failure:
                if len(some) == 1 or failure.status not in (400, 413, 422):
                    which = f' for the text "{some[0][:60]}"' if len(some) == 1 else ""
                    raise EndpointError(
                        f"{self._server.address} gave no vector{which}: {failure}. Check that the server is well, and "
                        "that --model is an embedding model there."
                    ) from None
                most = len(some) // 2
        self._most_texts = min(self._most_texts, most)
        if len(widths := {len(vector) for vector, _ in rows}) > 1:
            raise EndpointError(f"{self._server.address} gave vectors of widths {min(widths)} and {max(widths)}.")
        return np.stack([vector for vector, _ in rows]), [cut for _, cut in rows]

    def _read(self, body: bytes, count: int) -> list[tuple[np.ndarray, bool]]:
        """A reply's vectors in the order of the texts, which need not be the order in which they come."""
        try:
            reply = msgspec.json.decode(body, type=_Embeddings)
            rows = {at if row.index is None else row.index: row for at, row in enumerate(reply.data)}
            if len(reply.data) != count or rows.keys() != set(range(count)):
                raise ValueError(
                    f"{count} texts were sent, and it has {len(reply.data)} vectors under {len(rows)} indexes"
                )
            vectors = [(rows[index].vector(), rows[index].truncated) for index in range(count)]
        except (msgspec.DecodeError, ValueError) as error:
            raise EndpointError(
                f"The reply of {self._server.address} is not one vector for each text ({error}). Check that "
                "--endpoint is the base of an OpenAI-compatible API, often ending in /v1."
            ) from None
        if any(row.changed for row in reply.data) and not self._notes:
            note = (
                f"{self._server.address} repairs the vectors that it gives, so figures marked unrepaired include that "
                "repair. To judge the model alone, give an endpoint that has none."
            )
            self._notes.add(note)
            warnings.warn(note, EvenlensWarning, stacklevel=1)
        return vectors
