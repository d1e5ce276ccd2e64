"""A repair's routes. /v1/embeddings answers as OpenAI's API does, with repaired query vectors."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from fastapi import APIRouter, Response
from prometheus_client import CollectorRegistry, Gauge, Histogram
from starlette.exceptions import HTTPException

from evenlens.errors import InputError
from evenlens.server import schemas
from evenlens.server.batcher import Batcher
from evenlens.server.guard import answer
from evenlens.server.router import v1_router
from evenlens.workflows.search.service import Service

T = TypeVar("T")

_QUICK = 4  # this many vectors are repaired sooner than a thread could be woken


def repair_routes(service: Service, loaded: threading.Event, max_queue: int, registry: CollectorRegistry) -> APIRouter:
    routes, repair = v1_router(), service.repair
    sizes = Histogram("evenlens_batch_texts", "Texts in a batch.", buckets=(1, 2, 4, 16, 64, 256), registry=registry)

    def encode(texts: list[str]) -> list[tuple[np.ndarray, bool]]:
        sizes.observe(len(texts))
        return service.encode(texts)

    batcher = Batcher(encode, max_queue)
    Gauge("evenlens_queued_texts", "Texts not yet encoded.", registry=registry).set_function(lambda: batcher.pending)

    async def encoded(texts: Sequence[str]) -> Sequence[tuple[np.ndarray, bool]]:
        if len(texts) > max_queue:
            raise InputError(f"This server's queue holds {max_queue} texts. Send fewer at a time.")
        if not loaded.is_set():
            raise HTTPException(503, "The model is still loading.")
        return await batcher.submit(texts)

    async def vector_of(query: schemas.ExplainRequest) -> np.ndarray:
        if query.vector is None:
            return (await encoded([query.text]))[0][0]
        return schemas.decode([query.vector], repair.width)[0]

    @routes.post("/embeddings", response_model=schemas.Embeddings)
    async def embeddings(body: schemas.EmbeddingsRequest) -> Response:
        """Encode queries and repair them."""
        if body.dimensions not in (None, repair.width):
            raise InputError(f"This model's vectors have {repair.width} dimensions, and can't be shortened.")
        texts = [body.input] if isinstance(body.input, str) else body.input
        vectors, truncated = zip(*await encoded(texts), strict=True)
        rows = await _run(len(texts), lambda: repair.texts(vectors, texts, keep=body.keep, people=body.people))
        data = [
            {
                "object": "embedding",
                "index": i,
                "embedding": schemas.encode(row, body.encoding_format),
                "truncated": cut,
            }
            for i, (row, cut) in enumerate(zip(rows, truncated, strict=True))
        ]
        usage = {"prompt_tokens": 0, "total_tokens": 0}
        return answer({"object": "list", "data": data, "model": service.model, "usage": usage})

    @routes.get("/models")
    async def models() -> dict[str, Any]:
        """The one model, as OpenAI's API lists models."""
        model = {"id": service.model, "object": "model", "created": 0, "owned_by": "evenlens"}
        return {"object": "list", "data": [model]}

    @routes.post("/repair", response_model=schemas.Repaired)
    async def repair_vectors(body: schemas.RepairRequest) -> Response:
        """Repair ready vectors. This needs no model."""

        def work() -> list[list[float] | str]:
            rows = schemas.decode(body.vectors, repair.width)
            if body.side == "image":
                rows = repair.images(rows)
            else:
                rows = repair.texts(rows, body.texts, keep=body.keep, people=body.people)
            return [schemas.encode(row, body.encoding_format) for row in rows]

        return answer({"vectors": await _run(len(body.vectors), work)})

    @routes.post("/rerank", response_model=schemas.Reranked)
    async def rerank(body: schemas.RerankRequest) -> Response:
        """Order a search's candidates."""
        query = await vector_of(body)

        def work() -> np.ndarray:
            candidates = schemas.decode(body.candidates, repair.width)
            return repair.rerank(query, body.text, candidates, body.groups, keep=body.keep, people=body.people)

        return answer({"order": (await _run(len(body.candidates), work)).tolist()})

    @routes.post("/explain", response_model=schemas.Explained)
    async def explain(body: schemas.ExplainRequest) -> Response:
        """Say what the repair does with a query, and why. With no vector and no model, its words alone decide."""
        vector = None if body.vector is None and service.embedder is None else await vector_of(body)
        return answer(repair.explain(body.text, vector, keep=body.keep, people=body.people))

    return routes


async def _run(vectors: int, work: Callable[[], T]) -> T:
    return work() if vectors <= _QUICK else await asyncio.to_thread(work)
