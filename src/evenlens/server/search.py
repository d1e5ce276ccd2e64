"""A repair's routes. /v1/embeddings answers as OpenAI's API does."""

import asyncio
import sys
import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

import numpy as np
from fastapi import APIRouter, Response
from numpy.typing import ArrayLike
from prometheus_client import CollectorRegistry, Gauge, Histogram
from starlette.exceptions import HTTPException

from evenlens.errors import EndpointError, InputError
from evenlens.results.audit import FIRST_PAGE
from evenlens.server import schemas
from evenlens.server.batcher import Batcher
from evenlens.server.counts import Counts
from evenlens.server.docs import examples
from evenlens.server.guard import answer
from evenlens.server.router import v1_router
from evenlens.workflows.search.service import Service

T = TypeVar("T")
Handler = Callable[..., Any]

_QUICK = 4  # this many vectors are repaired sooner than a thread could be woken
_RERANK = (
    "Order a search's candidates, starting from your engine's order. A query that is left alone comes back as sent. "
    "For a second page of 20, send the same candidates with `k` = 40 and show the last 20 of `order`."
)
_NO_CHANGE = "Of no use with this repair, which changes no vector: they come back at unit length. Call /v1/rerank."
_EXPLAIN = "Say what the repair does with a query, and why. With no vector and no model, its words alone decide."


def repair_routes(service: Service, loaded: threading.Event, max_queue: int, registry: CollectorRegistry) -> APIRouter:
    routes, repair, counts, shown = v1_router(), service.repair, Counts(service, registry), examples(service)
    sizes = Histogram("evenlens_batch_texts", "Texts in a batch.", buckets=(1, 2, 4, 16, 64, 256), registry=registry)

    def encode(texts: list[str]) -> list[tuple[np.ndarray, bool]]:
        sizes.observe(len(texts))
        try:
            return service.encode(texts)
        except EndpointError:  # its message may quote another client's query
            raise HTTPException(502, "The model's --endpoint gave no vectors. Try again.") from None

    batcher = Batcher(encode, max_queue)
    Gauge("evenlens_queued_texts", "Texts not yet encoded.", registry=registry).set_function(lambda: batcher.pending)

    async def encoded(texts: Sequence[str]) -> Sequence[tuple[np.ndarray, bool]]:
        if len(texts) > max_queue:
            hint = schemas.langchain_hint(max_queue)
            raise InputError(f"This server's queue holds {max_queue} texts. Send fewer at a time. {hint}")
        if not loaded.is_set():
            raise HTTPException(503, "The model is still loading.")
        return await batcher.submit(texts)

    async def vector_of(query: schemas.ExplainRequest) -> np.ndarray:
        if query.vector is None:
            return (await encoded([query.text]))[0][0]
        return schemas.decode([query.vector], repair.width)[0]

    def repaired(rows: ArrayLike, texts: list[str] | None, body: schemas.Overrides) -> tuple[np.ndarray, list[bool]]:
        """Query vectors after the repair, and which it changed. A reranker's searches are counted at /rerank."""
        vectors = repair.texts(rows, texts, keep=body.keep, people=body.people)
        if not repair.changes_texts:
            return vectors, [False] * len(vectors)
        decisions = repair.decisions(texts or [""] * len(vectors), rows, keep=body.keep, people=body.people)
        for decision in decisions:
            counts.search(decision)
        return vectors, [not decision.left_alone for decision in decisions]

    def post(name: str, model: type, about: str, *, useful: bool = True) -> Callable[[Handler], Handler]:
        """A route that this server can only refuse stays out of /docs."""
        return routes.post(
            f"/{name}", response_model=model, description=about, openapi_extra=shown[name], include_in_schema=useful
        )

    about = "and repair them" if repair.changes_texts else "as the model does: this repair changes no vector"

    @post("embeddings", schemas.Embeddings, f"Encode queries {about}.", useful=service.embedder is not None)
    async def embeddings(body: schemas.EmbeddingsRequest) -> Response:
        service.check_names(body.keep)
        if body.dimensions not in (None, repair.width):
            raise InputError(f"This model's vectors have {repair.width} dimensions, and can't be shortened.")
        texts = [body.input] if isinstance(body.input, str) else body.input
        vectors, truncated = zip(*await encoded(texts), strict=True)
        rows, changed = await _run(len(texts), lambda: repaired(vectors, texts, body))
        data = [
            {
                "object": "embedding",
                "index": index,
                "embedding": schemas.encode(row, body.encoding_format),
                "truncated": truncated[index],
                "changed": changed[index],
            }
            for index, row in enumerate(rows)
        ]
        usage = {"prompt_tokens": 0, "total_tokens": 0}
        return answer({"object": "list", "data": data, "model": service.model, "usage": usage})

    @post("repair", schemas.Vectors, _NO_CHANGE if repair.reorders else "Give your own vectors back repaired.")
    async def repair_vectors(body: schemas.RepairRequest) -> Response:
        service.check_names(body.keep)

        def work() -> dict[str, Any]:
            rows = schemas.decode(body.vectors, repair.width)
            if body.side == "image":
                rows, changed = repair.images(rows), [repair.changes_images] * len(rows)
            else:
                rows, changed = repaired(rows, body.texts, body)
            return {"vectors": [schemas.encode(row, body.encoding_format) for row in rows], "changed": changed}

        return answer(await _run(len(body.vectors), work))

    @post("rerank", schemas.Reranked, _RERANK)
    async def rerank(body: schemas.RerankRequest) -> Response:
        service.check_names(body.keep, body.groups, len(body.candidates))
        query = await vector_of(body)

        def work() -> dict[str, Any]:
            images, k = schemas.decode(body.candidates, repair.width), body.k and max(body.k, FIRST_PAGE)
            ranked = repair.reranking(
                query, body.text, images, body.groups, body.scores, keep=body.keep, people=body.people, k=k
            )
            counts.reranking(ranked, images, body.scores)
            return {"order": ranked.order[: body.k].tolist(), "warnings": [ranked.too_few] if ranked.too_few else []}

        reranked = await _run(len(body.candidates), work)
        for warning in reranked["warnings"]:
            _warn_once(warning)
        return answer(reranked)

    @post("explain", schemas.Explained, _EXPLAIN)
    async def explain(body: schemas.ExplainRequest) -> Response:
        service.check_names(body.keep)
        vector = None if body.vector is None and service.embedder is None else await vector_of(body)
        decision = repair.explain(body.text, vector, keep=body.keep, people=body.people)
        return answer({name: getattr(decision, name) for name in schemas.Explained.model_fields})

    @routes.get("/models")
    async def models() -> schemas.Models:
        """The one model, as OpenAI's API lists models."""
        return schemas.Models(data=[schemas.Model(id=service.model)])

    return routes


async def _run(vectors: int, work: Callable[[], T]) -> T:
    return work() if vectors <= _QUICK else await asyncio.to_thread(work)


@cache
def _warn_once(warning: str) -> None:
    print(f"Warning: {warning}", file=sys.stderr)
