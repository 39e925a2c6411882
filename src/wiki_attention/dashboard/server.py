"""Serves the dashboard to this computer alone."""

import os
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePosixPath
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from wiki_attention.base.errors import UsageError, WikiAttentionError
from wiki_attention.dashboard import addresses
from wiki_attention.dashboard.bundle import CONTENT_POLICY, INDEX, bundle_files
from wiki_attention.dashboard.encoding import encode
from wiki_attention.dashboard.payloads import Payloads

USUAL_PORT = 8737

_LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": f"{CONTENT_POLICY}; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    # The same address may serve another project tomorrow.
    "Cache-Control": "no-cache",
}
# Not `mimetypes`: on Windows it reads the registry, where .js is often text/plain.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".txt": "text/plain",
    ".woff2": "font/woff2",
}


def _json(payload: Any, status: int = 200) -> Response:
    return Response(encode(payload), status, media_type="application/json")


def _failure(request: Request, error: Exception) -> Response:
    return _json({"error": str(error)}, 404 if isinstance(error, UsageError) else 500)


def _application(payloads: Payloads) -> Starlette:
    files = bundle_files()

    def file(request: Request) -> Response:
        name = request.path_params["name"] or INDEX
        if name not in files:
            raise HTTPException(404)
        return Response(files[name], media_type=_MEDIA_TYPES.get(PurePosixPath(name).suffix))

    def route(address: str, make: Callable[..., Any]) -> Route:
        return Route(f"/{address}", lambda request: _json(make(**request.path_params)))

    return Starlette(
        routes=[
            route(addresses.OVERVIEW, lambda: payloads.overview),
            route(addresses.COVERAGE, lambda: payloads.coverage),
            route(addresses.SERIES, payloads.series),
            route(addresses.MOST_READ, payloads.most_read),
            route(addresses.ABOVE_NORMAL, payloads.above_normal),
            route(addresses.PAGE, payloads.page),
            Route(f"/{addresses.SEARCH}", lambda request: _json(payloads.search(request.query_params.get("q", "")))),
            Route("/{name:path}", file),
        ],
        # A web page can point a name of its own at 127.0.0.1, but it cannot forge the Host header.
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=[_LOOPBACK, "localhost"])],
        exception_handlers={WikiAttentionError: _failure, OSError: _failure},
    )


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server((_LOOPBACK, USUAL_PORT))
    try:
        return socket.create_server((_LOOPBACK, port or 0))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise WikiAttentionError(f"port {port} cannot be used ({cause}). Choose another with --port.") from None


@contextmanager
def serving(payloads: Payloads, port: int | None) -> Iterator[str]:
    """Yield the dashboard's address. It is served from a thread, so a notebook's event loop is no obstacle."""
    config = uvicorn.Config(
        _application(payloads), log_config=None, lifespan="off", ws="none", headers=[*_HEADERS.items()]
    )
    server = uvicorn.Server(config)
    with _listen(port) as listener:
        # Else a small answer can wait 40 ms for the acknowledgement of its headers.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/"
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()
