"""The server's application: its probes, its guard, and the routes that it was started with."""

import threading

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
from evenlens.server.faults import STOCK_ERRORS, sentences
from evenlens.server.guard import Guard, refusal
from evenlens.server.search import repair_routes
from evenlens.workflows.captions.house import HouseStyle
from evenlens.workflows.search.service import Service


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
        return refusal(error.status_code, STOCK_ERRORS.get(error.detail, error.detail), dict(error.headers or {}))
    if isinstance(error, Full):
        return refusal(503, "The queue of texts is full. Try again.")
    if isinstance(error, RequestValidationError):
        return refusal(400, sentences(error.errors()))
    return refusal(400, str(error))
