"""Notes, warnings and progress, from running work to whoever started it."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Advance = Callable[[float], None]

_log = logging.getLogger("wiki_attention")


def ignore_progress(amount: float) -> None:
    """Drop the progress of work that nobody watches."""


class Reporter:
    """Sends messages to the `wiki_attention` logger. The command line overrides it to draw progress."""

    def note(self, message: str) -> None:
        _log.info(message)

    def warn(self, message: str) -> None:
        _log.warning(message)

    def record(self, **facts: object) -> None:
        """Take facts for an answer's provenance record, such as the days that it covers."""

    @contextmanager
    def task(self, description: str, total: float) -> Iterator[Advance]:
        """Yield a function, safe to call from any thread, that takes each further amount done."""
        yield ignore_progress
