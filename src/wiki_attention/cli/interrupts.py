"""Ctrl-C that does not wait for work which cannot be interrupted, such as the first compilation of a kernel."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

INTERRUPTED = 130
STOPPED = "Stopped. What was finished is kept; the same command goes on from there."

_GRACE_SECONDS = 1.2


@contextmanager
def stops_promptly() -> Iterator[None]:
    """End the process soon after Ctrl-C. It gets a moment to tidy up; ending it then is safe, as any kill is."""

    def interrupt(*_: object) -> None:
        timer = threading.Timer(_GRACE_SECONDS, _end)
        timer.daemon = True
        timer.start()
        raise KeyboardInterrupt

    before = signal.getsignal(signal.SIGINT)
    signal.signal(signal.SIGINT, interrupt if before is signal.default_int_handler else before)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def _end() -> None:
    # A progress bar may have hidden the cursor.
    print("\x1b[?25h" * sys.stderr.isatty() + STOPPED, file=sys.stderr, flush=True)
    os._exit(INTERRUPTED)
