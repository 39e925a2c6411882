"""Two ways to run a command. Both require the exit status `status`, and fail on a traceback."""

import contextlib
import io
import logging
import os
import subprocess
import sys
import threading
import warnings

import pytest

from wiki_attention.cli import run


def cli(*arguments, status=0, cwd=None, stdin=""):
    """Run a command in this process, and return what `cli_process` would."""
    arguments = [str(argument) for argument in arguments]
    stdout, stderr = (io.TextIOWrapper(io.BytesIO(), "utf-8", "backslashreplace", write_through=True) for _ in range(2))
    with pytest.MonkeyPatch.context() as patch, contextlib.chdir(cwd or os.curdir), warnings.catch_warnings():
        patch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin.encode())), "utf-8"))
        patch.setattr(sys, "stdout", stdout)
        patch.setattr(sys, "stderr", stderr)
        # A process prints warnings, log records and the errors of its threads, which pytest would intercept.
        warnings.showwarning = _print_warning
        warnings.simplefilter("ignore", DeprecationWarning)
        patch.setattr(logging.root, "handlers", [])
        patch.setattr(threading, "excepthook", threading.__excepthook__)
        patch.setattr(sys, "unraisablehook", sys.__unraisablehook__)
        returncode = run(arguments)
    return _checked(subprocess.CompletedProcess(arguments, returncode, _text(stdout), _text(stderr)), status)


def cli_process(*arguments, status=0, cwd=None, stdin="", env=None):
    """Run a command in a new process. This is slow, so use it only to test the process: its imports or environment."""
    done = subprocess.run(
        [sys.executable, "-m", "wiki_attention", *map(str, arguments)],
        capture_output=True,
        cwd=cwd,
        env=os.environ | {"PYTHONIOENCODING": "utf-8"} | (env or {}),
        input=stdin,
        encoding="utf-8",
        timeout=300,
    )
    return _checked(done, status)


def _print_warning(message, category, filename, lineno, *_):
    sys.stderr.write(warnings.formatwarning(message, category, filename, lineno))


def _text(stream):
    """Read what was written, with line ends translated as `subprocess` does."""
    return io.StringIO(stream.buffer.getvalue().decode(), newline=None).read()


def _checked(done, status):
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr
    return done
