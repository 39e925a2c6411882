"""The client of Wikimedia's web APIs: it says who is asking, keeps to the limits, and repeats what failed."""

import itertools
import re
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from functools import partial
from typing import Generic, NamedTuple, TypeVar
from urllib.parse import urlencode, urlsplit

import httpx
from pydantic import ValidationError

from wiki_attention import __version__
from wiki_attention.base.errors import UsageError
from wiki_attention.base.reporter import Reporter
from wiki_attention.base.retry import retry
from wiki_attention.config import Config
from wiki_attention.sources import api_pace
from wiki_attention.sources.connections import Connections
from wiki_attention.sources.errors import NetworkError, TooSlowError, TransientError
from wiki_attention.sources.etiquette import WIKIMEDIA_CONNECTIONS, Manners, has_wikimedia_name
from wiki_attention.sources.server import describe_status, network_errors, raise_if_busy
from wiki_attention.sources.waiting import POLL_SECONDS

Result = TypeVar("Result")

_LONGEST_QUERY = 4000  # Longer ones are posted; the servers refuse addresses of about 8 kB.
_LEAST_THROTTLED_WAIT = 5  # In multiples of `retry.wait`, for a 429 that names no time.
_NOTICEABLE_SECONDS = 5
_CONTACT = re.compile(r"[^\s@]+@[\w-]+(\.[\w-]+)+|https?://[\w-]+(\.[\w-]+)+")
# Wikimedia takes an address for one only if the domain's first label holds a letter and its second begins with two.
_RECOGNISED = re.compile(r"https?://|@[\w-]*[a-z][\w-]*\.[a-z]{2}", re.I)
_PLACEHOLDER = re.compile(r"[@/.]example\.(org|com|net)\b", re.I)
_GOES_ON = "The same command goes on from there."
_HOW_TO_GIVE_CONTACT = "Give it with --contact, as WIKI_ATTENTION_CONTACT, or as `contact` in the config or in Python."


class Request(NamedTuple, Generic[Result]):
    url: str
    read: Callable[[httpx.Response], Result]  # Given a 200 or a 404. It raises ValidationError on a wrong body.
    query: dict[str, str] | None = None
    # How to get the same result from smaller requests, if the server is too slow for this one.
    in_parts: "Callable[[Callable[[Request[Result]], Result]], Result] | None" = None


def checked_contact(contact: str | None, host: str) -> str:
    """Give the user's contact. Wikimedia keys its rate limit on it, so it has no default and is no example."""
    if not contact:
        raise UsageError(
            f"--online needs your own e-mail address or URL, as Wikimedia asks of all clients. {_HOW_TO_GIVE_CONTACT}"
        )
    if not _CONTACT.search(contact):
        raise UsageError(f"the contact {contact!r} is no e-mail address or full URL. {_HOW_TO_GIVE_CONTACT}")
    if _PLACEHOLDER.search(contact) and has_wikimedia_name(host):
        raise UsageError(
            f"the contact {contact!r} is an example, and all who use it would share one rate limit. Use your own."
        )
    return contact


class ApiClient:
    """One budget of requests and connections, for all wikis and both APIs. Close it after use."""

    def __init__(self, config: Config, reporter: Reporter) -> None:
        self.api, self._retry, self._reporter = config.api, config.retry, reporter
        contact = checked_contact(config.contact, urlsplit(config.api.pageviews).hostname or "")
        if not _RECOGNISED.search(contact):
            reporter.warn_once(
                f"Wikimedia does not recognise your contact's domain as an e-mail address's, and will allow only 10 "
                f"requests a minute, not {api_pace.REQUESTS_PER_MINUTE}. Use another address or a full URL, such as "
                f"that of your home page. {_HOW_TO_GIVE_CONTACT}"
            )
        self._headers = {
            "User-Agent": f"wiki-attention/{__version__} ({contact}) httpx/{httpx.__version__}",
            "Accept-Encoding": "gzip",
        }
        self._at_once = min(config.connections, WIKIMEDIA_CONNECTIONS)
        self._connections = Connections(replace(Manners.of(config), connections=self._at_once))
        self._pace = api_pace.Pace(config.api.pageviews, contact)
        self._quiet_until = self._announced_until = 0.0

    def close(self) -> None:
        self._connections.close()

    def fetch(self, request: Request[Result]) -> Result:
        return next(self.fetch_all([request]))[1]

    def fetch_all(self, requests: Sequence[Request[Result]]) -> Iterator[tuple[int, Result]]:
        """Yield each request's position and result as it arrives. A request that fails for good raises its error."""
        evenly, waiting = len(requests) > api_pace.REQUESTS_PER_MINUTE, enumerate(requests)
        running: dict[Future[Result], int] = {}
        while True:
            for position, request in itertools.islice(waiting, 2 * self._at_once - len(running)):
                running[self._connections.submit(partial(self._persist, request, evenly), urgent=False)] = position
            if not running:
                return
            done = wait(running, POLL_SECONDS, FIRST_COMPLETED).done
            for future in sorted(done, key=lambda each: each.exception() is not None):
                yield running.pop(future), future.result()

    def _persist(self, request: Request[Result], evenly: bool, client: httpx.Client) -> Result:
        """Repeat a request until it succeeds. A wait for Retry-After is no failure, but counts to `give_up_after`."""
        waited = 0.0

        def attempt() -> Result:
            self._wait_for_turn(evenly)
            try:
                with network_errors(request.url, self._retry.timeout):
                    return self._attempt(request, client)
            except TooSlowError as error:
                if not request.in_parts or error.retry_after:
                    raise
            return request.in_parts(lambda part: self._persist(part, evenly, client))

        def obey(error: TransientError) -> bool:
            """Pause every connection if the server asked for a wait, and tell whether it did."""
            nonlocal waited
            waited += error.retry_after
            if waited > self._retry.give_up_after:
                raise NetworkError(
                    f"{request.url}: {error}, and asks us to stay away for {error.retry_after:,.0f} s. {_GOES_ON}"
                )
            self._quiet_until = max(self._quiet_until, time.monotonic() + error.retry_after)
            self._announce(error.retry_after, str(error))
            return error.retry_after > 0

        def stop(error: TransientError, failures: int, seconds: float) -> None:
            if failures >= error.attempts:
                raise NetworkError(f"{request.url}: {error}, {failures} times. {_GOES_ON}")

        wait, sleep = self._retry.wait, self._connections.sleep
        return retry(attempt, TransientError, wait=wait, stop=stop, is_excused=obey, sleep=sleep)

    def _wait_for_turn(self, evenly: bool) -> None:
        while True:
            self._connections.sleep(max(0, self._quiet_until - time.monotonic()))
            seconds = self._pace.reserve(evenly=evenly)
            self._announce(seconds, f"the limit is {api_pace.REQUESTS_PER_MINUTE} requests a minute")
            self._connections.sleep(seconds)
            if self._quiet_until <= time.monotonic():
                return

    def _announce(self, seconds: float, cause: str) -> None:
        """Say why nothing will happen for a while, once for all connections."""
        if seconds >= _NOTICEABLE_SECONDS and time.monotonic() > self._announced_until:
            self._announced_until = time.monotonic() + seconds
            self._reporter.note(f"Waiting {seconds:,.0f} s: {cause}.")

    def _attempt(self, request: Request[Result], client: httpx.Client) -> Result:
        # Redirects are not followed, so that the contact goes only to the configured addresses.
        send = partial(client.request, url=request.url, headers=self._headers, follow_redirects=False)
        is_long = len(urlencode(request.query or {})) > _LONGEST_QUERY
        response = send("POST", data=request.query) if is_long else send("GET", params=request.query)
        raise_if_busy(response, _LEAST_THROTTLED_WAIT * self._retry.wait)
        status, answer = response.status_code, describe_status(response)
        if status not in (200, 404):
            raise NetworkError(f"{request.url}: {answer}{self._explain(response)}")
        try:
            return request.read(response)
        except ValidationError:
            what = "a web page" if response.content.lstrip().startswith(b"<") else "a cut or unknown reply"
            if status == 404:
                raise NetworkError(f"{request.url}: {answer}, with {what}. Check `api` in the config.") from None
            raise TransientError(f"the server sent {what} in place of the data") from None

    def _explain(self, response: httpx.Response) -> str:
        if response.status_code == 403:
            return f". It refuses clients that do not say who is asking; ours said {self._headers['User-Agent']!r}."
        if response.is_redirect:
            return f", which leads to {response.headers.get('Location')!r}. Check the project, and `api` in the config."
        return f": {response.text[:300]!r}" if "json" in response.headers.get("Content-Type", "") else ""
