"""How much of the machine a stage may use, and how it spreads work over threads."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

DEFAULT_MEMORY = 4 * 10**9
_MEMORY_PER_THREAD = 200 * 10**6


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@dataclass(frozen=True)
class Resources:
    threads: int = field(default_factory=available_cores)
    memory: int = DEFAULT_MEMORY
    tempdir: Path | None = None

    @property
    def workers(self) -> int:
        """The threads whose buffers fit in memory."""
        return max(1, min(self.threads, self.memory // _MEMORY_PER_THREAD))


def ordered_map(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Generator[Result, None, None]:
    """Map on threads and yield in order, so that the thread count cannot change a result.

    Only a few items are in flight. That bounds memory, and the wait after an error or Ctrl-C.
    """
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
