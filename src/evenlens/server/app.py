"""The server's application: its probes, its guard, and the routes that it was started with."""

import threading
from collections.abc import Mapping, Sequence
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
from starlette.exceptions import HTTPException

from evenlens._version import __version__
from evenlens.errors import InputError
from evenlens.server import schemas
from evenlens.server.batcher import Full
from evenlens.server.captions import caption_routes
from evenlens.server.docs import description
from evenlens.server.guard import Guard, refusal
from evenlens.server.search import repair_routes
from evenlens.workflows.captions.house import HouseStyle
from evenlens.workflows.search.service import Service

_SEND_JSON = "Send a JSON object as the body, with Content-Type: application/json."
_STOCK_ERRORS = {
    "Not Found": "This server has no such route. /docs lists those that it has.",
    "Method Not Allowed": "This route takes another method. /docs gives each route's.",
    "There was an error parsing the body": f"The body is not valid JSON. {_SEND_JSON}",
}
_PROBLEMS = {
    "missing": "is missing",
    "extra_forbidden": "is not a field of this route; /docs lists those that are",
    "string_pattern_mismatch": "must not be blank",
    "string_too_long": "may have at most {max_length} characters",
    "too_long": "may have at most {max_length} items, and has {actual_length}",
    "too_short": "must not be empty",
    "dict_type": "must be an object",
}
_MOST_FIELDS = 3


def application(
    service: Service | None, loaded: threading.Event, key: str | None, max_queue: int, house: HouseStyle | None = None
) -> FastAPI:
    """With no `service`, the caption routes alone. Texts for the model are refused with 503 until `loaded` is set."""
    about = description(service) if service else "Checks of alt text."
    app = FastAPIOffline(title="evenlens", version=__version__, description=about, redoc_url=None)
    registry = CollectorRegistry()

    @app.get("/health")
    async def health() -> dict[str, str]:
        """The process is alive."""
        return {"status": "ok"}

    @app.get("/ready", responses={503: {"model": schemas.Error}})
    async def ready() -> dict[str, str]:
        """Every route can answer."""
        if not loaded.is_set():
            raise HTTPException(503, "The model is still loading.")
        return {"status": "ready"} | ({"model": service.model, "repair": service.repair.method} if service else {})

    @app.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
    async def metrics() -> Response:
        """Counts and times for Prometheus."""
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    routers = [caption_routes(house or HouseStyle())]
    if service:
        routers.insert(0, repair_routes(service, loaded, max_queue, registry))
    for router in routers:
        # The guard checks the key before any body is read. This dependency only declares it.
        app.include_router(router, dependencies=[Depends(HTTPBearer())] if key else [])
    app.add_middleware(Guard, key=key, registry=registry)
    for kind in (InputError, Full, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _refuse)
    return app


async def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, _STOCK_ERRORS.get(error.detail, error.detail), dict(error.headers or {}))
    if isinstance(error, Full):
        return refusal(503, "The queue of texts is full. Try again.")
    if isinstance(error, RequestValidationError):
        return refusal(400, _field_errors(error.errors()))
    return refusal(400, str(error))


def _field_errors(faults: Sequence[Mapping[str, Any]]) -> str:
    """A sentence for each of the first fields at fault. A value that fits no member of a union has several."""
    by_field: dict[Any, Mapping[str, Any]] = {}
    for fault in sorted(faults, key=lambda fault: (fault["type"].endswith("_type"), -len(fault["loc"]))):
        by_field.setdefault(fault["loc"][1:2], fault)
    return " ".join(map(_sentence, list(by_field.values())[:_MOST_FIELDS]))


def _sentence(fault: Mapping[str, Any]) -> str:
    if fault["type"] == "value_error":
        return str(fault["ctx"]["error"])
    if len(fault["loc"]) < 2:
        return _SEND_JSON
    field = str(fault["loc"][1])[:60] + "".join(f"[{part}]" for part in fault["loc"][2:] if isinstance(part, int))
    if problem := _PROBLEMS.get(fault["type"]):
        return f"`{field}` {problem.format(**fault.get('ctx', {}))}."
    _, should, rest = fault["msg"].partition(" should ")
    return f"`{field}` must {rest}." if should else f"`{field}` can't be read: {fault['msg']}."
