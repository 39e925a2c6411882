"""A source on a web server."""

import os
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import httpx

from wiki_attention.base.atomic import atomic_path
from wiki_attention.base.errors import DamagedFileError
from wiki_attention.base.reporter import Advance
from wiki_attention.sources.checksums import Checksums, file_chunks, verify
from wiki_attention.sources.download import Download, Version
from wiki_attention.sources.errors import FileChangedError, NetworkError, TransientError
from wiki_attention.sources.listing import parse_listing
from wiki_attention.sources.offline import OfflineFile
from wiki_attention.sources.server import ABSENT, Server
from wiki_attention.sources.source import Listing, file_name

MAX_DOCUMENT_BYTES = 32 * 2**20

# One request for all of such a file costs less than several for its parts.
_SMALL_FILE_BYTES = 2**20
_NO_HEAD = (405, 501)
_FIRST_BYTE = {"Range": "bytes=0-0"}


class HttpSource:
    is_remote = True

    def __init__(self, server: Server, downloads: Path) -> None:
        self.name, self.server, self.downloads = server.name, server, downloads
        self.connections = server.connections.manners.connections
        self._listings: dict[str, Listing] = {}
        self._knows_head = True

    def listing(self, folder: str) -> Listing:
        if folder not in self._listings:
            # A server that lists nothing answers 403 for every folder.
            url, page = self._get(f"{folder}/", (403, *ABSENT))
            self._listings[folder] = parse_listing(page.decode(errors="replace"), url) if page else {}
        return self._listings[folder]

    def document(self, path: str) -> bytes | None:
        return self._get(path, ABSENT)[1]

    def find(self, path: str) -> "HttpFile | None":
        version = self.version(path)
        return HttpFile(self, path, version) if version else None

    def seeking(self) -> AbstractContextManager[object]:
        return self.server.connections.one_kept_free()

    def version(self, path: str) -> Version | None:
        def attempt(client: httpx.Client) -> Version | None:
            if self._knows_head:
                with self.server.ask(client, "HEAD", path, expected=(*_NO_HEAD, *ABSENT)) as response:
                    self._knows_head = response.status_code not in _NO_HEAD
                    if response.status_code in ABSENT:
                        return None
                    if (version := Version.of(response)).size:
                        return version
            with self.server.ask(client, "GET", path, _FIRST_BYTE, expected=(416, *ABSENT)) as response:
                if response.status_code == 200 and "Content-Length" not in response.headers:
                    raise NetworkError(f"{self.name}/{path}: the server does not tell its size")
                return None if response.status_code in ABSENT else Version.of(response)

        return self.server.call(path, attempt)

    def honours_ranges(self, path: str) -> bool:
        def attempt(client: httpx.Client) -> bool:
            with self.server.ask(client, "GET", path, _FIRST_BYTE, expected=(416,)) as response:
                return response.status_code != 200

        return self.server.call(path, attempt)

    def _get(self, path: str, absent: tuple[int, ...]) -> tuple[str, bytes | None]:
        """Fetch a small file or listing. Gives the URL that answered, and its content."""

        def attempt(client: httpx.Client) -> tuple[str, bytes | None]:
            with self.server.ask(client, "GET", path, expected=absent) as response:
                if response.status_code in absent:
                    return str(response.url), None
                content = bytearray()
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > MAX_DOCUMENT_BYTES:
                        raise NetworkError(
                            f"{self.name}/{path}: larger than the limit of {MAX_DOCUMENT_BYTES >> 20} MB"
                        )
                if content.lstrip().startswith(b"<") and not path.endswith("/"):
                    raise TransientError("the server sent a web page in place of the file")
                return str(response.url), bytes(content)

        return self.server.call(path, attempt)


@dataclass
class HttpFile:
    source: HttpSource
    path: str
    version: Version

    @property
    def name(self) -> str:
        return f"{self.source.name}/{self.path}"

    @property
    def size(self) -> int:
        return self.version.size

    @property
    def modified(self) -> int:
        return self.version.modified

    @cached_property
    def download(self) -> Download:
        return Download(self.source.server, self.path, self.version, self.source.downloads)

    def read(self, start: int, end: int) -> bytes:
        end = min(end, self.size)
        self.download.want(*((0, self.size) if self.size <= _SMALL_FILE_BYTES else (start, end)), urgent=True)
        return b"".join(self.download.stream(start, end))

    def stream(self, start: int, end: int) -> Iterator[bytes]:
        self.prefetch(start, end)
        return self.download.stream(start, min(end, self.size))

    def prefetch(self, start: int, end: int) -> None:
        self.download.want(start, min(end, self.size))

    def discard(self) -> None:
        self.download.discard()

    def offline(self) -> OfflineFile:
        return OfflineFile(self.name, self.path, self.size, self.modified, self.download.folder)

    def local_copy(self, folder: Path, checksums: Checksums, advance: Advance) -> Path:
        target = folder / file_name(self.path)
        if self._is_copied(target, checksums):
            advance(self.size)
        else:
            try:
                self._copy(target, checksums, advance)
            except DamagedFileError as error:
                # The file was replaced, or the damage may have happened on the way.
                if isinstance(error, FileChangedError):
                    self._start_over()
                self._copy(target, checksums, advance)
        self.discard()
        return target

    def _is_copied(self, target: Path, checksums: Checksums) -> bool:
        if target.is_file() and target.stat().st_size == self.size:
            with suppress(DamagedFileError):
                verify(target, file_chunks(target) if checksums else [], checksums)
                return True
        return False

    def _start_over(self) -> None:
        version = self.source.version(self.path)
        if version is None:
            raise NetworkError(f"{self.name}: it was removed from the server while it was being read")
        self.version = version
        del self.download

    def _copy(self, target: Path, checksums: Checksums, advance: Advance) -> None:
        done = 0

        def written(path: Path) -> Generator[bytes, None, None]:
            nonlocal done
            with path.open("wb") as file:
                for content in self.stream(0, self.size):
                    done += file.write(content)
                    advance(len(content))
                    yield content

        with atomic_path(target) as draft, closing(written(draft)) as contents:
            try:
                verify(self.name, contents, checksums)
            except DamagedFileError:
                advance(-done)
                self.discard()
                raise
            if self.modified:
                os.utime(draft, (self.modified, self.modified))
