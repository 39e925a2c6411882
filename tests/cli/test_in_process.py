"""The tests' `cli` runs a command in their own process, and must hide nothing that a real process would show."""

import logging
import threading
import warnings

import pytest

from tests.kit import cli, cli_process, commands


@pytest.mark.parametrize(
    ("arguments", "stdin", "status"),
    [
        (["pagecounts", "sum"], "Zoë 1 2\r\n東京 3\n", 0),
        (["pagecounts", "sum"], "Otter one\nSeal 2\n", 1),
        (["status", "--no-such-option"], "", 2),
        (["status"], "", 2),
    ],
)
def test_both_ways_give_the_same_output_and_status(tmp_path, arguments, stdin, status):
    here, there = (run(*arguments, stdin=stdin, status=status, cwd=tmp_path) for run in (cli, cli_process))
    assert (here.stdout, here.stderr) == (there.stdout, there.stderr) != ("", "")


def test_an_uncaught_exception_fails_the_test(monkeypatch):
    monkeypatch.setattr(commands, "run", lambda arguments: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        cli(status=1)


def test_an_uncaught_exception_of_a_thread_fails_the_test(monkeypatch):
    def run(arguments):
        thread = threading.Thread(target=lambda: 1 / 0)
        thread.start()
        thread.join()
        return 0

    monkeypatch.setattr(commands, "run", run)
    with pytest.raises(AssertionError, match="ZeroDivisionError"):
        cli()


def test_warnings_and_log_records_reach_stderr(monkeypatch):
    def run(arguments):
        warnings.warn("a warning", RuntimeWarning, stacklevel=1)
        logging.getLogger("library").warning("a record")
        return 0

    monkeypatch.setattr(commands, "run", run)
    stderr = cli().stderr
    assert "RuntimeWarning: a warning" in stderr and stderr.endswith("a record\n")
