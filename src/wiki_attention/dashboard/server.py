"""Serves the dashboard to this computer alone."""

import os
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePosixPath

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from wiki_attention.base.errors import StoreChangedError, UsageError, WikiAttentionError
from wiki_attention.dashboard import addresses
from wiki_attention.dashboard.bundle import CONTENT_POLICY, INDEX, bundle_files
from wiki_attention.dashboard.encoding import Payload, encode
from wiki_attention.dashboard.payloads import Payloads

USUAL_PORT = 8737

_LOOPBACK = "127.0.0.1"
_ATTEMPTS = 10
_JSON = "application/json"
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


class _LiveData:
    """Follows the store: each answer comes from one state of it, the latest."""

    def __init__(self, payloads: Payloads) -> None:
        self._payloads, self._reopening = payloads, threading.Lock()

    def answer(self, make: Callable[[Payloads], Payload]) -> bytes:
        outdated = None
        for _ in range(_ATTEMPTS):  # A run can replace files several times a second.
            payloads = self._payloads
            try:
                if payloads is outdated or payloads.workspace.state != payloads.state:
                    payloads = self._reopen(payloads)
                return payloads.encode(make(payloads))
            except StoreChangedError:
                outdated = payloads
        raise WikiAttentionError("The stored data are being replaced. Try again when `run` has finished.")

    def _reopen(self, outdated: Payloads) -> Payloads:
        with self._reopening:
            if self._payloads is outdated:  # Else another request has done it.
                self._payloads = Payloads(outdated.workspace.reopened())
            return self._payloads

    def prepare(self, is_stopped: Callable[[], bool]) -> None:
        with suppress(WikiAttentionError, OSError):  # A request will meet the error again, and can show it.
            self._payloads.prepare(is_stopped)


def _failure(request: Request, error: Exception) -> Response:
    status = 404 if isinstance(error, UsageError) else 500
    return Response(encode({"error": str(error)}), status, media_type=_JSON)


def _application(data: _LiveData) -> Starlette:
    files = bundle_files()

    def file(request: Request) -> Response:
        name = request.path_params["name"] or INDEX
        if name not in files:
            raise HTTPException(404)
        return Response(files[name], media_type=_MEDIA_TYPES.get(PurePosixPath(name).suffix))

    def route(address: str, make: Callable[..., Payload], *query: str) -> Route:
        def respond(request: Request) -> Response:
            given = {name: value for name, value in request.query_params.items() if name in query}
            body = data.answer(lambda payloads: make(payloads, **request.path_params, **given))
            return Response(body, media_type=_JSON)

        return Route(f"/{address}", respond)

    return Starlette(
        routes=[
            route(addresses.VERSION, lambda payloads: {}),
            route(addresses.OVERVIEW, lambda payloads: payloads.overview),
            route(addresses.COVERAGE, lambda payloads: payloads.coverage),
            route(addresses.STORIES, Payloads.stories),
            route(addresses.THEME_STORIES, Payloads.stories),
            route(addresses.RESIDUALS, Payloads.residuals),
            route(addresses.MOST_READ, Payloads.most_read),
            route(addresses.ABOVE_NORMAL, Payloads.above_normal),
            route(addresses.PAGE, Payloads.page),
            route(addresses.STORY, Payloads.story),
            route(addresses.SHIFT, Payloads.shift),
            route(addresses.CLUES, Payloads.clues),
            route(addresses.SEARCH, Payloads.search, "q", "words"),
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
    data = _LiveData(payloads)
    config = uvicorn.Config(_application(data), log_config=None, lifespan="off", ws="none", headers=[*_HEADERS.items()])
    server = uvicorn.Server(config)
    with _listen(port) as listener:
        # Else a small answer can wait 40 ms for the acknowledgement of its headers.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        threads = [
            threading.Thread(target=server.run, args=([listener],), daemon=True),
            threading.Thread(target=data.prepare, args=(lambda: server.should_exit,), daemon=True),
        ]
        address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/"
        for thread in threads:
            thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            for thread in threads:
                thread.join()
