"""Notes, warnings and progress, from running work to whoever started it."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property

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

    def warn_once(self, message: str) -> None:
        """Warn, unless this reporter has given that warning before."""
        if message not in self._warned:
            self._warned.add(message)
            self.warn(message)

    @cached_property
    def _warned(self) -> set[str]:
        return set()

    @contextmanager
    def task(self, description: str, total: float) -> Iterator[Advance]:
        """Yield a function, safe to call from any thread, that takes each further amount done."""
        yield ignore_progress


class Transcript(Reporter):
    """Keeps the messages of one question, and passes each on once, however many language editions it holds for."""

    def __init__(self, listener: Reporter) -> None:
        self._listener = listener
        self.messages: list[str] = []

    def note(self, message: str) -> None:
        self._pass_on(self._listener.note, "", message)

    def warn(self, message: str) -> None:
        self._pass_on(self._listener.warn, "Warning: ", message)

    def warn_once(self, message: str) -> None:
        self._pass_on(self._listener.warn_once, "Warning: ", message)

    @contextmanager
    def task(self, description: str, total: float) -> Iterator[Advance]:
        with self._listener.task(description, total) as advance:
            yield advance

    def _pass_on(self, say: Callable[[str], None], prefix: str, message: str) -> None:
        if prefix + message not in self.messages:
            self.messages.append(prefix + message)
            say(message)
