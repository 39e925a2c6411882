"""Waiting for other threads in a way that Ctrl-C can break."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypeVar

Result = TypeVar("Result")

# On Windows, Ctrl-C does not break a wait that has no timeout.
POLL_SECONDS = 0.1


def result_of(future: Future[Result], meanwhile: Callable[[], None] = lambda: None) -> Result:
    while not future.done():
        meanwhile()
        wait([future], POLL_SECONDS)
    return future.result()


def in_background(work: Callable[[], Result]) -> Result:
    """Do work that waits for a server on another thread, so that Ctrl-C need not. Closing the source ends it."""
    pool = ThreadPoolExecutor(1)
    try:
        return result_of(pool.submit(work))
    finally:
        pool.shutdown(wait=False)
