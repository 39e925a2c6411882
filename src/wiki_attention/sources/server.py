"""Asking one server: what its answers mean, when to ask again, and when to give up."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from email.utils import mktime_tz, parsedate_tz
from typing import TypeVar
from urllib.parse import quote

import httpx

from wiki_attention.base.reporter import Reporter
from wiki_attention.base.retry import retry
from wiki_attention.sources.connections import Connections, describe_no_connection
from wiki_attention.sources.errors import NetworkError, NoConnectionError, ServerDownError, TooSlowError, TransientError
from wiki_attention.sources.etiquette import WIKIMEDIA_BYTES_PER_SECOND, is_wikimedia

Result = TypeVar("Result")

ABSENT = (404, 410)

_SHORT_BODY_BYTES = 2**14


class Server:
    def __init__(self, root: httpx.URL, connections: Connections, reporter: Reporter) -> None:
        self.name = str(root.copy_with(userinfo=b"")).rstrip("/")
        self.connections = connections
        self._root, self._reporter = str(root).rstrip("/"), reporter
        self._retry = connections.manners.retry
        self._has_answered = False
        self._good_paths: list[str] = []
        self._quiet_until = 0.0
        self._down: ServerDownError | None = None

    @contextmanager
    def ask(
        self,
        client: httpx.Client,
        method: str,
        path: str,
        headers: dict[str, str] | None = None,
        expected: tuple[int, ...] = (),
    ) -> Iterator[httpx.Response]:
        """Make one request. Its answer is a success that is no error page, or has one of the `expected` statuses."""
        with client.stream(method, f"{self._root}/{quote(path)}", headers=headers) as response:
            if response.status_code not in expected:
                self._judge(path, response)
            self._has_answered = self._has_answered or response.status_code != 403
            if response.is_success and not _is_folder(path) and path not in self._good_paths:
                self._good_paths = [path, *self._good_paths[:1]]
            yield response
            # An unread body would cost the connection.
            length = response.headers.get("Content-Length", "")
            is_short = method == "HEAD" or (length.isdecimal() and int(length) < _SHORT_BODY_BYTES)
            if is_short and not response.is_stream_consumed:
                response.read()

    def body(self, response: httpx.Response) -> Iterator[bytes]:
        """Yield a response's bytes, no faster than Wikimedia's limit, which many short requests would evade."""
        began, is_limited = time.monotonic(), is_wikimedia(response.url.host)
        for content in response.iter_raw():
            yield content
            if is_limited:
                due = began + response.num_bytes_downloaded / WIKIMEDIA_BYTES_PER_SECOND
                self.connections.sleep(max(0, due - time.monotonic()))

    def _judge(self, path: str, response: httpx.Response) -> None:
        raise_if_busy(response)
        status = response.status_code
        if status == 403:
            message = f"{self.name}/{path}: {self._explain_refusal()}"
            raise NetworkError(message) if self._has_answered else self._give_up(message)
        if status not in (200, 206):
            raise NetworkError(f"{self.name}/{path}: {describe_status(response)}")
        if "html" in response.headers.get("Content-Type", "") and not _is_folder(path):
            raise TransientError("the server sent a web page in place of the file")

    def _explain_refusal(self) -> str:
        return (
            "the server refused the request (403 Forbidden), so it was not repeated. Wikimedia refuses plain "
            "http://, blocked addresses, and a User-Agent that does not say who is asking. Ours was "
            f"{self.connections.manners.user_agent!r}; set `contact` to your e-mail address or URL."
        )

    def call(self, path: str, attempt: Callable[[httpx.Client], Result]) -> Result:
        """Have a short request made, and repeated if need be."""
        return self.connections.call(lambda client: self.persist(client, path, lambda: attempt(client)))

    def persist(
        self,
        client: httpx.Client,
        path: str,
        attempt: Callable[[], Result],
        progress: Callable[[], int] = lambda: 0,
    ) -> Result:
        """Repeat `attempt` until it succeeds. An attempt during which `progress` grew does not count as a failure."""
        reached = strikes = 0

        def attempt_in_turn() -> Result:
            nonlocal reached
            reached = progress()
            self._wait_for_turn()
            with network_errors(f"{self.name}/{path}", self._retry.timeout):
                return attempt()

        def stop(error: TransientError, failures: int, seconds: float) -> None:
            nonlocal strikes
            self._obey(path, error)
            strikes = self._strikes(client, path, error, failures, strikes if failures > 1 else 0, seconds)

        return retry(
            attempt_in_turn,
            TransientError,
            wait=self._retry.wait,
            stop=stop,
            is_excused=lambda _: progress() > reached,
            sleep=self.connections.sleep,
        )

    def _wait_for_turn(self) -> None:
        self.connections.require_open()
        while self._down is None and (left := self._quiet_until - time.monotonic()) > 0:
            self.connections.sleep(left)
        if self._down:
            raise self._down

    def _obey(self, path: str, failure: Exception) -> None:
        """Pause every connection for as long as a failure's Retry-After asks."""
        seconds = failure.retry_after if isinstance(failure, TransientError) else 0
        if seconds > self._retry.give_up_after:
            raise self._give_up(
                f"{self.name}/{path}: {failure}, and asks us to stay away for {seconds:,.0f} s. Run again then."
            )
        self._quiet_until = max(self._quiet_until, time.monotonic() + seconds)

    def _strikes(
        self, client: httpx.Client, path: str, failure: TransientError, failures: int, strikes: int, seconds: float
    ) -> int:
        """Count the failures in a row that are this file's own, not an outage's, and give up if there are too many."""
        cause = f"{self.name}/{path}: {failure}"
        if not self._has_answered:
            if failures >= failure.attempts:
                raise self._give_up(f"{cause}, {failures} times. Check the address and your connection.")
            return 0
        if failures < TransientError.attempts // 2 or self._answers_others(client, path):
            if strikes + 1 >= TransientError.attempts:
                raise NetworkError(f"{cause}, {failures} times. The same command goes on from there.")
            return strikes + 1
        if seconds > self._retry.give_up_after:
            raise self._give_up(f"{cause}, for {seconds:,.0f} s. The same command goes on from there.")
        if strikes:
            self._reporter.warn(f"{cause}. Trying for up to {self._retry.give_up_after:,.0f} s.")
        return 0

    def _answers_others(self, client: httpx.Client, path: str) -> bool:
        other = next((each for each in self._good_paths if each != path), "")
        self._wait_for_turn()
        try:
            with self.ask(client, "HEAD", other, expected=(403, 405, 501, *ABSENT)):
                return True
        except (TransientError, NetworkError, httpx.HTTPError) as error:
            self._obey(other, error)
            return False

    def _give_up(self, message: str) -> ServerDownError:
        self._down = self._down or ServerDownError(message)
        return self._down


@contextmanager
def network_errors(address: str, timeout: float) -> Iterator[None]:
    """Turn the errors of httpx into a TransientError if another attempt may succeed, and else into a NetworkError."""
    try:
        yield
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
        raise NoConnectionError(describe_no_connection(address, error)) from None
    except httpx.TimeoutException:
        raise TooSlowError(f"the server was silent for {timeout:g} s") from None
    except (httpx.TransportError, httpx.DecodingError) as error:
        raise TransientError(f"the transfer was cut ({error})") from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise NetworkError(f"{address}: {error}") from None


def raise_if_busy(response: httpx.Response, throttled_wait: float = 0) -> None:
    """Raise a TransientError for a status that may pass. `throttled_wait` is the wait for a 429 that names none."""
    status = response.status_code
    if status in (408, 429) or status >= 500:
        wait = retry_after_seconds(response) or (throttled_wait if status == 429 else 0)
        raise (TooSlowError if status == 504 else TransientError)(describe_status(response), wait)


def describe_status(response: httpx.Response) -> str:
    return f"the server answered {response.status_code} {response.reason_phrase}".strip()


def http_time(text: str) -> int:
    """Read an HTTP date as seconds since 1970, or 0 if it is no date."""
    try:
        return mktime_tz(parts) if (parts := parsedate_tz(text)) else 0
    except (ValueError, OverflowError):
        return 0


def retry_after_seconds(response: httpx.Response) -> float:
    """Give the wait that a response asks for, or 0."""
    text = response.headers.get("Retry-After", "").strip()
    try:
        return max(0, float(text))
    except ValueError:
        now = http_time(response.headers.get("Date", "")) or time.time()
        return max(0, http_time(text) - now)


def _is_folder(path: str) -> bool:
    return not path or path.endswith("/")
