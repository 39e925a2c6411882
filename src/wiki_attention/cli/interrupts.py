"""Ctrl-C that does not wait for work which cannot be interrupted, such as the first compilation of a kernel."""

import os
import signal
import sys
import threading

INTERRUPTED = 130
STOPPED = "Stopped. What was finished is kept; the same command goes on from there."

_GRACE_SECONDS = 1.2


def stop_promptly_on_ctrl_c() -> None:
    """The command gets a moment to tidy up. Ending it after that is safe, as any kill is."""

    def interrupt(*_: object) -> None:
        timer = threading.Timer(_GRACE_SECONDS, _end)
        timer.daemon = True
        timer.start()
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)


def _end() -> None:
    # A progress bar may have hidden the cursor.
    print("\x1b[?25h" * sys.stderr.isatty() + STOPPED, file=sys.stderr, flush=True)
    os._exit(INTERRUPTED)
