"""Fetching ranges of one file over several connections, while they are already being read."""

import functools
import glob
import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import httpx

from wiki_attention.base.atomic import remove
from wiki_attention.base.fingerprint import fingerprint
from wiki_attention.sources.byte_ranges import ByteRange, DownloadedRanges
from wiki_attention.sources.errors import FileChangedError, NetworkError, TransientError
from wiki_attention.sources.server import ABSENT, Server, http_time
from wiki_attention.sources.source import file_name
from wiki_attention.sources.waiting import POLL_SECONDS

_SMALLEST_RANGE, _LARGEST_RANGE = 2**20, 64 * 2**20
_MOST_RANGES = 64  # Unless they would be larger than that.
_CONTENT_RANGE = re.compile(r"bytes (\d+)-\d+/(\d+)")


@dataclass(frozen=True)
class Version:
    """How an answer describes the whole file. What it does not tell is 0 or empty."""

    size: int
    modified: int
    tag: str

    @classmethod
    def of(cls, response: httpx.Response) -> "Version":
        headers = response.headers
        match = _CONTENT_RANGE.match(headers.get("Content-Range", ""))
        size = match[2] if match else headers.get("Content-Length", "") if response.status_code == 200 else ""
        return cls(
            int(size) if size.isdecimal() else 0,
            http_time(headers.get("Last-Modified", "")),
            headers.get("ETag", "").removeprefix("W/"),
        )

    def contradicts(self, other: "Version") -> bool:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return any(ours and theirs and ours != theirs for ours, theirs in pairs)


class Download:
    """The download of one file. Each byte is fetched once, into `downloads`, where a later run finds it too."""

    def __init__(self, server: Server, path: str, version: Version, downloads: Path) -> None:
        self._server, self._path, self._version = server, path, version
        self._name = f"{server.name}/{path}"
        self.folder = downloads / f"{file_name(path)}.{fingerprint(vars(version))}"
        for other_version in list(downloads.glob(f"{glob.escape(file_name(path))}.{'[0-9a-f]' * 16}")):
            if other_version != self.folder:
                remove(other_version)
        self._ranges = DownloadedRanges(self.folder)
        self._changed = threading.Condition()
        self._error: Exception | None = None

    def want(self, start: int, end: int, *, urgent: bool = False) -> None:
        connections = self._server.connections
        with self._changed:
            for edges in _cut(list(self._ranges.gaps(start, end)), connections.manners.connections):
                job = functools.partial(self._fetch, self._ranges.add(*edges))
                connections.submit(job, urgent=urgent).add_done_callback(lambda done: self._fail(done.exception()))

    def stream(self, start: int, end: int) -> Iterator[bytes]:
        """Yield bytes that were asked for with `want`, as they arrive."""
        while start < end:
            with self._changed:
                self._server.connections.require_open()
                while not (content := self._ranges.read(start, end)):
                    if self._error:
                        raise self._error
                    self._changed.wait(POLL_SECONDS)
                    self._server.connections.require_open()
            start += len(content)
            yield content

    def discard(self) -> None:
        with self._changed:
            self._ranges.clear()
            self._error = None

    def _fail(self, error: BaseException | None) -> None:
        with self._changed:
            if isinstance(error, Exception):
                self._error = self._error or error
                self._changed.notify_all()

    def _fetch(self, part: ByteRange, client: httpx.Client) -> None:
        furthest = 0

        def attempt() -> None:
            nonlocal part, furthest
            if not self._is_wanted(part):
                return
            asked = {"Range": f"bytes={part.filled}-{part.end - 1}"}
            with self._server.ask(client, "GET", self._path, asked, expected=(416, *ABSENT)) as response:
                self._check(response, part)
                if response.status_code == 200:
                    part = self._start_whole(part)
                for content in self._server.body(response):
                    if not self._append(part, content):
                        return
                    furthest = max(furthest, part.filled - part.start)
            if part.filled < part.end:
                raise TransientError(f"the server stopped sending at byte {part.filled:,}")

        try:
            self._server.persist(client, self._path, attempt, lambda: furthest)
        except (NetworkError, FileChangedError):
            if self._is_wanted(part):
                raise
        finally:
            with self._changed:
                part.close()

    def _check(self, response: httpx.Response, part: ByteRange) -> None:
        """Refuse a response that is an error page, another version of the file or other bytes."""
        sent, match = Version.of(response), _CONTENT_RANGE.match(response.headers.get("Content-Range", ""))
        is_dated = self._version.modified or self._version.tag
        if response.status_code == 200 and is_dated and not (sent.modified or sent.tag):
            if sent.size != self._version.size:
                raise TransientError("the server sent something else in place of the file")
        elif not response.is_success or sent.contradicts(self._version):
            raise FileChangedError(self._name)
        if response.status_code == 206 and not (match and int(match[1]) == part.filled):
            raise TransientError("the server sent other bytes than were asked for")

    def _start_whole(self, part: ByteRange) -> ByteRange:
        """Replace all ranges by one for the whole file, for a server that ignored Range."""
        with self._changed:
            if not self._is_wanted(part):
                return part
            self._ranges.clear()
            return self._ranges.add(0, self._version.size)

    def _is_wanted(self, part: ByteRange) -> bool:
        with self._changed:
            self._server.connections.require_open()
            return part in self._ranges and part.filled < part.end and self._error is None

    def _append(self, part: ByteRange, content: bytes) -> bool:
        with self._changed:
            if is_wanted := self._is_wanted(part):
                self._ranges.append(part, content)
                self._changed.notify_all()
            return is_wanted


def _cut(gaps: list[tuple[int, int]], connections: int) -> Iterator[tuple[int, int]]:
    """Cut gaps into requests: large at first, to spare the server, then smaller, so connections end together."""
    left = sum(end - start for start, end in gaps)
    smallest = max(_SMALLEST_RANGE, left // _MOST_RANGES)
    for start, end in gaps:
        while start < end:
            size = min(max(left // (2 * connections), smallest), _LARGEST_RANGE)
            size = size if end - start > size + _SMALLEST_RANGE // 4 else end - start
            yield start, start + size
            start, left = start + size, left - size
