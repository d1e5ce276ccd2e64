"""What the routes under /v1 share: their prefix, their errors and a quick JSON parser."""

from collections.abc import Callable, Coroutine
from typing import Any

import msgspec
from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute

from evenlens.server.schemas import Error


class _QuickRequest(Request):
    async def json(self) -> Any:
        return msgspec.json.decode(await self.body())


class _QuickRoute(APIRoute):
    """Parses bodies with msgspec, which reads a vector's numbers several times as fast as the standard library."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()

        async def handle(request: Request) -> Response:
            return await handler(_QuickRequest(request.scope, request.receive))

        return handle


def request_example(body: object) -> dict[str, Any]:
    """A route's `openapi_extra` that shows this body in /docs."""
    return {"requestBody": {"content": {"application/json": {"example": body}}}}


def v1_router() -> APIRouter:
    return APIRouter(prefix="/v1", responses={"4XX": {"model": Error}, 503: {"model": Error}}, route_class=_QuickRoute)
