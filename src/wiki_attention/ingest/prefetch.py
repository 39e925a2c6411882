"""Keeping ingest fed from a server: the next files are searched and fetched while this one is decoded."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from wiki_attention.base.errors import DamagedFileError
from wiki_attention.formats.bzip2 import Bzip2File
from wiki_attention.formats.pageview_seek import find_wiki
from wiki_attention.ingest.downloads import FILES_AHEAD
from wiki_attention.sources.errors import FileChangedError, NetworkError
from wiki_attention.sources.source import Source
from wiki_attention.sources.view_files import ViewDump, find_dump
from wiki_attention.sources.waiting import in_background, result_of

Result = TypeVar("Result")

# The decoder reads a little past a span, to see what follows its last block.
_MARGIN_BYTES = 64
_EDGES = 2  # They are searched side by side.
_RESTARTS = 2
_CHEAP_WHOLE_BYTES = 32 * 2**20


def fetch_span(source: Source, dump: ViewDump, project: str) -> tuple[int, int]:
    """Find the wiki's bytes, and begin to download them."""
    with source.seeking():
        span = find_wiki(Bzip2File(dump.file), project, _EDGES)
    start, end = span.start // 8, min(dump.file.size, span.end // 8 + _MARGIN_BYTES)
    dump.file.prefetch(start, end)
    return start, end


def peek(source: Source, dump: ViewDump, look: Callable[[Bzip2File], Result]) -> Result | None:
    """Give what `look` finds in a few parts of a file; None if that would mean downloading all of it."""
    can_seek = dump.file.size <= _CHEAP_WHOLE_BYTES or source.honours_ranges(dump.file.path)
    return in_background(lambda: look(Bzip2File(dump.file))) if can_seek else None


class Prefetcher:
    """Downloads view files ahead of their turn. Those of a folder are left where they are."""

    def __init__(self, source: Source, dumps: list[ViewDump], project: str, *, keep: bool = True) -> None:
        self._source, self._dumps, self._project, self._keep = source, list(dumps), project, keep
        self._searcher = ThreadPoolExecutor(1)
        self._searches: list[Future[tuple[int, int]]] = []
        self._lock = threading.Lock()

    def close(self) -> None:
        # A search that is under way ends when the source is closed.
        self._searcher.shutdown(wait=False, cancel_futures=True)

    def start(self, number: int = 0) -> None:
        """Begin to download a dump, and those that follow it closely."""
        if self._source.is_remote:
            with self._lock:
                self._searches += map(self._search, self._dumps[len(self._searches) : number + 1 + FILES_AHEAD])

    def feed(self, number: int, read: Callable[[ViewDump, tuple[int, int]], Result]) -> Result:
        """Call `read` with a dump and the range that is on its way, and again if it has to start over."""
        if not self._source.is_remote:
            return read(self._dumps[number], (0, 0))
        self.start(number)
        search, was_damaged, restarts_left = self._searches[number], False, _RESTARTS
        while True:
            dump = self._dumps[number]
            try:
                return read(dump, result_of(search))
            except DamagedFileError as error:
                dump.file.discard()
                # Damage may have happened on the way. If it shows twice, it is the server's file.
                if was_damaged or not restarts_left:
                    raise
                was_damaged, restarts_left = not isinstance(error, FileChangedError), restarts_left - 1
                self._dumps[number] = self._find_again(dump)
                search = self._search(self._dumps[number])

    def release(self, number: int) -> None:
        """Remove the download of a dump that has been stored."""
        if not self._keep:
            self._dumps[number].file.discard()

    def _search(self, dump: ViewDump) -> Future[tuple[int, int]]:
        return self._searcher.submit(fetch_span, self._source, dump, self._project)

    def _find_again(self, dump: ViewDump) -> ViewDump:
        if found := find_dump(self._source, dump.agent, dump.period):
            return found
        raise NetworkError(f"{dump.file.name}: it was removed from the server while it was being read")
