"""Running the repair server until it is told to stop."""

import ipaddress
import os
import signal
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import uvicorn
from threadpoolctl import threadpool_limits

from evenlens.errors import InputError
from evenlens.server.app import application
from evenlens.workflows.captions.house import house_style
from evenlens.workflows.options import takes
from evenlens.workflows.search.options.jobs import ServeOptions
from evenlens.workflows.search.service import Service

KEY_VARIABLE = "EVENLENS_API_KEY"
_LAST_REQUESTS_SECONDS = 120


@takes(ServeOptions)
def serve(options: ServeOptions) -> None:
    """Answer requests. On SIGTERM or Ctrl+C, those under way are finished first."""
    threadpool_limits(1, "blas")  # a request's products are small, and NumPy's idle threads would spin on other cores
    service = None if options.repair is None else Service.open(options)
    house = house_style(options.style, strip=options.strip)
    loaded, key = threading.Event(), os.environ.get(KEY_VARIABLE)
    app = application(service, loaded, key, options.max_queue, house)
    # No access log: an address may hold a user's query.
    config = uvicorn.Config(
        app, access_log=False, log_level="warning", timeout_graceful_shutdown=_LAST_REQUESTS_SECONDS
    )
    server, listener = uvicorn.Server(config), _listen(options.host, options.port)
    host, port = listener.getsockname()[:2]
    notes = [*(service.notes if service else ()), *house.notes]
    if not (key or ipaddress.ip_address(host).is_loopback):
        notes.append(f"Anyone who can reach this address can use it. Set {KEY_VARIABLE} to ask for a key.")
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}"
    served = service.repair.method if service else "caption checks"
    print(f"Serving {served} at {address}/v1. See {address}/docs.", *notes, sep="\n", file=sys.stderr)

    def load() -> None:
        try:
            if service:
                service.load()
            loaded.set()
        finally:
            server.should_exit |= not loaded.is_set()

    signal.signal(signal.SIGTERM, lambda *_: None)  # uvicorn sends the signal again once it has stopped
    with listener, ThreadPoolExecutor(1) as loader:
        loading = loader.submit(load)
        server.run([listener])
        loading.result()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise InputError(f"Can't listen on {host}:{port}: {error}. Choose another --host or --port.") from error
