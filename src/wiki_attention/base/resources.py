"""How much of the machine a stage may use, and how it spreads work over threads."""

import itertools
import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar, cast

Item = TypeVar("Item")
Result = TypeVar("Result")

DEFAULT_MEMORY = 4 * 10**9
_MEMORY_PER_THREAD = 300 * 10**6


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


def ordered_map(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int, *, in_flight: int = 0
) -> Generator[Result, None, None]:
    """Map on threads and yield in order, so that the thread count cannot change a result.

    Only a few items are in flight. That bounds memory, and the wait after an error or Ctrl-C.
    """
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > (in_flight or threads):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def read_ahead(items: Iterator[Item], count: int = 2) -> Generator[Item, None, None]:
    """Make the next few items on a thread of their own, while the caller works on this one."""
    end = object()
    steps = ordered_map(lambda _: next(items, end), itertools.count(), 1, in_flight=count)
    with closing(steps):
        for item in steps:
            if item is end:
                return
            yield cast(Item, item)
