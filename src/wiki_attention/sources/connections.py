"""A fixed number of connections, each with a thread that does one job after another.

Only these threads touch the network. Everyone else waits for them in a way that Ctrl-C can break, and as
they are daemons, one that is stuck on a socket does not keep the process alive.
"""

import os
import ssl
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx

from wiki_attention.base.errors import UsageError
from wiki_attention.sources.errors import StoppedError
from wiki_attention.sources.etiquette import Manners, is_wikimedia, take_wikimedia_lock
from wiki_attention.sources.waiting import POLL_SECONDS, result_of

if TYPE_CHECKING:
    from filelock import BaseFileLock

Result = TypeVar("Result")
Job = Callable[[httpx.Client], Result]

_IDLE_SECONDS = 1
# After this long a connection to Wikimedia is offered to other processes.
_TURN_SECONDS = 60


def describe_no_connection(address: str, error: Exception) -> str:
    """Say that a connection failed, and name the certificate or the proxy if the cause may lie there."""
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return (
            f"could not connect, as the certificate is not trusted ({error}). If your network inspects HTTPS, set "
            "SSL_CERT_FILE to a PEM file with its authority's certificate"
        )
    url, proxies = urlsplit(address), getproxies()
    kind = url.scheme if url.scheme in proxies else "all"
    if kind in proxies and not proxy_bypass(url.netloc):
        proxy = proxies[kind].rpartition("@")[2]  # Without its password.
        return f"could not connect through the proxy {proxy}, set by {kind.upper()}_PROXY or the system ({error})"
    return f"could not connect ({error})"


class Connections:
    def __init__(self, manners: Manners) -> None:
        self.manners = manners
        self._closed = threading.Event()
        self._changed = threading.Condition()
        self._urgent: deque[tuple[Job[Any], Future[Any]]] = deque()
        self._bulk: deque[tuple[Job[Any], Future[Any]]] = deque()
        self._threads = self._idle = self._in_bulk = self._searches = 0

    def submit(self, job: Job[Result], *, urgent: bool) -> Future[Result]:
        """Queue a job for the next free connection. Urgent jobs are short, and go before the others."""
        future: Future[Result] = Future()
        with self._changed:
            (self._urgent if urgent else self._bulk).append((job, future))
            if self._threads < self.manners.connections and len(self._urgent) + len(self._bulk) > self._idle:
                self._threads += 1
                threading.Thread(target=self._serve, name="connection", daemon=True).start()
            self._changed.notify_all()
        return future

    def call(self, job: Job[Result]) -> Result:
        return result_of(self.submit(job, urgent=True), self.require_open)

    @contextmanager
    def one_kept_free(self) -> Iterator[None]:
        with self._changed:
            self._searches += 1
        try:
            yield
        finally:
            with self._changed:
                self._searches -= 1
                self._changed.notify_all()

    def sleep(self, seconds: float) -> None:
        self._closed.wait(seconds)
        self.require_open()

    def require_open(self) -> None:
        if self._closed.is_set():
            raise StoppedError

    def close(self) -> None:
        self._closed.set()
        with self._changed:
            self._changed.notify_all()

    @cached_property
    def certificates(self) -> ssl.SSLContext:
        """Trust what the system does, what httpx brings, and the file that SSL_CERT_FILE names."""
        context = httpx.create_ssl_context(trust_env=False)
        context.load_default_certs()
        if extra := os.environ.get("SSL_CERT_FILE"):
            try:
                context.load_verify_locations(extra)
            except OSError as error:
                raise UsageError(f"SSL_CERT_FILE, {extra}: no certificates can be read ({error.strerror})") from None
        return context

    def _serve(self) -> None:
        connection = _Connection(self)
        while not self._closed.is_set():
            with self._changed:
                self._idle += 1
                queue = self._changed.wait_for(lambda: self._closed.is_set() or self._due(), _IDLE_SECONDS)
                self._idle -= 1
                task = queue.popleft() if isinstance(queue, deque) and queue else None
                is_bulk = queue is self._bulk
                self._in_bulk += is_bulk
            if task:
                connection.run(*task)
                with self._changed:
                    self._in_bulk -= is_bulk
            elif connection.holds_lock:
                connection.hang_up()
        connection.hang_up()

    def _due(self) -> deque[tuple[Job[Any], Future[Any]]] | None:
        has_room = self._in_bulk < max(1, self.manners.connections - bool(self._searches))
        return self._urgent or (self._bulk if has_room and self._bulk else None)


class _Connection:
    """At most one socket. While it may lead to Wikimedia, it holds one of the machine's locks."""

    def __init__(self, pool: Connections) -> None:
        self._pool = pool
        self._client: httpx.Client | None = None
        self._lock: BaseFileLock | None = None
        self._turn_ends = 0.0

    @property
    def holds_lock(self) -> bool:
        return self._lock is not None

    def run(self, job: Job[Result], future: Future[Result]) -> None:
        try:
            self._client = self._client or self._new_client()
            future.set_result(job(self._client))
        except Exception as error:
            future.set_exception(error)
        if self._lock and time.monotonic() > self._turn_ends:
            self.hang_up()
            time.sleep(2 * POLL_SECONDS)

    def hang_up(self) -> None:
        if self._client:
            self._client.close()
        if self._lock:
            self._lock.release()
        self._client = self._lock = None

    def _new_client(self) -> httpx.Client:
        manners = self._pool.manners
        try:
            return httpx.Client(
                headers={"User-Agent": manners.user_agent, "Accept-Encoding": "identity"},
                timeout=manners.retry.timeout,
                limits=httpx.Limits(max_connections=1),
                follow_redirects=True,
                verify=self._pool.certificates,
                event_hooks={"request": [self._before_request]},
            )
        except (ImportError, ValueError, OSError, httpx.InvalidURL) as error:
            raise UsageError(f"the contact, proxy or certificate settings cannot be used: {error}") from None

    def _before_request(self, request: httpx.Request) -> None:
        """Wait for a lock before any request to Wikimedia, also one that a mirror's redirect leads to."""
        while self._lock is None and is_wikimedia(request.url.host):
            self._lock, self._turn_ends = take_wikimedia_lock(), time.monotonic() + _TURN_SECONDS
            if self._lock is None:
                self._pool.sleep(POLL_SECONDS)
