"""Ctrl-C, kills, a second run, a full disk and a store from the future, in real processes."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from tests.kit import cli, tree_bytes
from tests.kit import server as faults
from tests.kit.dumps import JANUARY
from tests.kit.remote import data_bytes
from tests.kit.server import FOREVER, status
from tests.kit.soak import STAGES, soak
from wiki_attention.base.errors import WikiAttentionError

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")
pytestmark = pytest.mark.slow
BULK = 300_000


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def running(remote, command="run"):
    remote.project(retry={"wait": 30, "timeout": 60})
    arguments = [sys.executable, "-m", "wiki_attention", command, "--config", remote.source.config]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield process
        finally:
            process.kill()


@posix_only
@pytest.mark.parametrize(
    ("command", "action", "path", "at_least"),
    [
        ("run", faults.silence, "dumpstatus.json", 0),
        ("run", faults.stall, "page.sql.gz", 0),
        ("run", status(503, Retry_After=600), JANUARY, 17),
        ("run", faults.stall, JANUARY, BULK),
        ("plan", faults.stall, JANUARY, 17),
    ],
    ids=["looking", "dumps", "backing off in a search", "views", "plan"],
)
def test_ctrl_c_does_not_wait_for_the_server(remote, command, action, path, at_least):
    fault = remote.server.fail(action, path, times=FOREVER, at_least=at_least)
    with running(remote, command) as process:
        wait_until(lambda: fault.hits)
        process.send_signal(signal.SIGINT)
        # Far less than any wait above.
        message = process.communicate(timeout=15)[1]
    assert process.returncode == 130
    assert "Stopped" in message
    assert "Traceback" not in message
    remote.server.faults.clear()
    remote.project().run()
    remote.assert_clean()


@posix_only
def test_ctrl_c_does_not_wait_for_a_thread_that_cannot_be_interrupted():
    stuck = """
import os, signal, time
from concurrent.futures import ThreadPoolExecutor
from wiki_attention.cli.interrupts import stops_promptly
with stops_promptly(), ThreadPoolExecutor(1) as pool:
    task = pool.submit(time.sleep, 600)
    os.kill(os.getpid(), signal.SIGINT)
    task.result()
"""
    done = subprocess.run([sys.executable, "-c", stuck], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr[:7]) == (130, "Stopped")


def test_a_second_run_is_refused_and_a_killed_one_goes_on_from_its_last_byte(remote):
    def on_disk():
        return {int(path.name): path.stat().st_size for path in remote.data.glob(f"raw/*/{JANUARY}*/*")}

    stalled = []

    def stall(handler, answer):
        stalled.append(handler.record.start)
        return faults.stall(handler, answer)

    remote.server.fail(stall, JANUARY, at_least=BULK)
    with running(remote):
        wait_until(lambda: stalled and on_disk().get(stalled[0]))
        with pytest.raises(WikiAttentionError, match="another wiki-attention run"):
            remote.project().run()
    before = on_disk()
    remote.server.faults.clear()
    remote.server.requests.clear()
    remote.project().run()
    remote.assert_clean()
    starts = [each.start for each in remote.server.asked(JANUARY)]
    assert not [start for start in starts for low, size in before.items() if low <= start < low + size]
    assert stalled[0] + before[stalled[0]] in starts


@posix_only
@pytest.mark.parametrize("limit", [500, 500_000, 2_000_000])
def test_a_write_that_fails_is_named_and_loses_nothing(remote, limit):
    remote.project()
    limited = (
        f"import resource, wiki_attention.cli; resource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, {limit})); "
        "wiki_attention.cli.main()"
    )
    done = subprocess.run(
        [sys.executable, "-B", "-c", limited, "run", "--config", remote.source.config], capture_output=True, text=True
    )
    assert done.returncode == 1
    assert f"Error: {remote.data}" in done.stderr
    assert "Traceback" not in done.stderr
    remote.project().run()
    remote.assert_clean()


@pytest.mark.parametrize("pattern", ["snapshot.json", "2024-02.parquet"])
def test_a_newer_store_is_refused_before_anything_changes(remote, pattern):
    remote.project("2024-02", "2024-02").run()
    path = next(remote.data.rglob(pattern))
    path.write_bytes(re.sub(rb'("wiki_attention_format": )\d', rb"\g<1>9", path.read_bytes()))
    (remote.data / "intermediate/.theirs.unfinished").touch()
    before = data_bytes(remote.source)
    remote.server.requests.clear()
    remote.project()
    assert "store format 9" in cli("run", "--config", remote.source.config, status=1).stderr
    assert (tree_bytes(remote.data, skip=()), remote.server.requests) == (before, [])


def test_runs_killed_in_each_stage_end_in_the_clean_bytes(remote):
    rounds = list(soak(remote.project(), remote.source.config, len(STAGES), seed=1))
    assert [each.differences for each in rounds] == [[]] * len(STAGES)
    assert any(each.was_running for each in rounds)
