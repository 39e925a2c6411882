"""Progress and messages, on stderr."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

from wiki_attention.base.reporter import Advance, Reporter

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BETWEEN_LOG_LINES = 15


class ConsoleReporter(Reporter):
    """Prints to stderr. A `quiet` one prints only warnings."""

    def __init__(self, *, quiet: bool = False) -> None:
        self._quiet = quiet
        self._bars: Progress | None = None

    def note(self, message: str) -> None:
        if not self._quiet:
            print(message, file=sys.stderr, flush=True)

    def warn(self, message: str) -> None:
        print(f"Warning: {message}", file=sys.stderr, flush=True)

    @contextmanager
    def task(self, description: str, total: float) -> Iterator[Advance]:
        if self._quiet or not sys.stderr.isatty():
            yield self._log_lines(description, total)
            return
        with self._live_bars() as bars:
            task = bars.add_task(description, total=total)
            try:
                yield lambda amount: bars.advance(task, amount)
            finally:
                bars.remove_task(task)

    @contextmanager
    def _live_bars(self) -> Iterator["Progress"]:
        if self._bars is not None:
            yield self._bars
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

        columns = "{task.description}", BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), "left"
        self._bars = Progress(
            *columns,
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            speed_estimate_period=600,
        )
        try:
            with self._bars:
                yield self._bars
        finally:
            self._bars = None

    def _log_lines(self, description: str, total: float) -> Advance:
        """Report progress as a line now and then, for a log file or a cron mail."""
        lock, started = threading.Lock(), time.monotonic()
        done, last_line = 0.0, started

        def advance(amount: float) -> None:
            nonlocal done, last_line
            with lock:
                done, now = min(done + amount, total), time.monotonic()
                if done and now - last_line >= max(_SECONDS_BETWEEN_LOG_LINES, (now - started) / 20):
                    left = timedelta(seconds=round((now - started) * (total - done) / done))
                    self.note(f"{description}: {done / total:.0%}, about {left} left")
                    last_line = now

        return advance
