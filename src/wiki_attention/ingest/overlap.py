"""Writing a month, and folding it, on other threads while the next month is decoded, as far as `--memory` allows."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol, Self

from wiki_attention.base.dates import Month
from wiki_attention.base.memory import memory_for_dump, memory_for_folding, memory_for_writing
from wiki_attention.base.reporter import Advance
from wiki_attention.sources.errors import StoppedError
from wiki_attention.sources.view_files import ViewDump
from wiki_attention.sources.waiting import result_of
from wiki_attention.store.view_file import Rows, ViewFile
from wiki_attention.workspace import Workspace

# Arrow writes a Parquet file on one thread, and one such thread keeps up with so many that decode.
_THREADS_FOR_EACH_WRITER = 4


class Follower(Protocol):
    """Sees the rows of a monthly file as they are written, and then the file, once it has been taken into the store."""

    def add(self, rows: Rows) -> None: ...

    def stored(self, file: ViewFile) -> None: ...


Follow = Callable[[Workspace, Month], Follower]


class Overlap:
    """Does the work that follows the reading of each dump. Leaving its `with` block waits for all of it."""

    def __init__(self, workspace: Workspace, dumps: list[ViewDump], follow: Follow | None) -> None:
        self._workspace, resources = workspace, workspace.resources
        monthly = [dump for dump in dumps if dump.is_monthly]
        needs = (memory_for_dump(dump.file.size, has_ids=dump.has_ids).on_threads(resources) for dump in monthly)
        spare, each = resources.memory - max(needs, default=resources.memory), memory_for_writing(resources)
        if follow:
            folding = memory_for_folding(workspace.reopened().snapshot.info.inputs).beside_another
            follow, each = (follow, each + folding) if each + folding <= spare else (None, each)
        wanted = -(-resources.workers // _THREADS_FOR_EACH_WRITER) if resources.workers > 1 else 0
        self._follow, self._writers = follow, max(0, min(wanted, spare // each))
        self._pool, self._stopped = ThreadPoolExecutor(max(1, self._writers)), threading.Event()
        self._pending: deque[Future[None]] = deque()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *exception: object) -> None:
        try:
            if kind is None:
                self._wait(leaving=0)
        finally:
            self._stopped.set()
            self._pool.shutdown()

    def do(self, dump: ViewDump, work: Callable[[], None]) -> None:
        """Start a monthly dump's work once a thread is free. That of a daily one is short, and is done at once."""
        if dump.is_monthly and self._writers:
            self._wait(leaving=self._writers - 1)
            self._pending.append(self._pool.submit(work))
        else:
            self._wait(leaving=0)
            work()

    def _wait(self, leaving: int) -> None:
        """Wait for the oldest work until no more than so much is left."""
        while len(self._pending) > leaving:
            result_of(self._pending.popleft())

    def follower(self, dump: ViewDump) -> Follower | None:
        return self._follow(self._workspace, dump.month) if self._follow and dump.is_monthly else None

    def stoppable(self, advance: Advance) -> Advance:
        """Make progress end the work on the other threads after an error or Ctrl-C."""

        def checked(amount: float) -> None:
            if self._stopped.is_set():
                raise StoppedError
            advance(amount)

        return checked
