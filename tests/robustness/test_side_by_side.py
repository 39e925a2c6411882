"""`run`, `serve` and answers work on one store at once, in real processes, while some of them are killed.

`SOAK_ROUNDS` and `SOAK_SEED` make it longer or different.
"""

import csv
import itertools
import os
import random
import re
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.kit import tree_bytes
from tests.kit.dumps import noise
from tests.kit.source import row

pytestmark = pytest.mark.slow

ROUNDS = int(os.environ.get("SOAK_ROUNDS", "4"))
SEED = int(os.environ.get("SOAK_SEED", "0"))
JANUARY = "--start", "2024-01", "--end", "2024-01"
# Each gives Otter's views on the days of January, which are all alike in any one issue of the month.
ANSWERS = [
    (("views", "Otter", *JANUARY), "views"),
    (("series", "Nature", *JANUARY), "views"),
    (("sql", "SELECT views FROM daily_views WHERE page_id = 10", *JANUARY), "views"),
]
PAYLOADS = ["overview", "coverage", "pages/10", "themes/0/read/2024-01"]


def publish(source, issue):
    """Reissue January with other numbers, and add some days of February. The last issue makes that month whole."""
    lines = [*noise("en.wikipedia", 0.2), row("Otter", 10, dict.fromkeys(range(1, 32), issue + 1))]
    os.utime(source.views("2024-01", lines, level=1), (1e9 + issue, 1e9 + issue))
    for day in range(29 * (issue - 1) // ROUNDS + 1, 29 * issue // ROUNDS + 1) if issue else ():
        source.views(f"2024-02-{day:02}", [row("Otter", 10, {1: day})])


class Soak:
    def __init__(self, config):
        self.config, self.done, self.faults = config, threading.Event(), []
        self.answered = self.served = self.killed = 0

    def start(self, *arguments):
        command = [sys.executable, "-m", "wiki_attention", *arguments, "--config", self.config]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8")

    def finish(self, process, kill_after=None):
        """Give the output of a process that ends by itself, which it must do well; None if it had to be killed."""
        try:
            output, messages = process.communicate(timeout=kill_after)
        except subprocess.TimeoutExpired:
            process.kill()
            process.communicate()
            self.killed += 1
            return None
        if process.returncode:
            self.faults.append(f"{process.args[3]}: {messages}")
        return output

    def keep_asking(self, rng):
        seconds = None
        for number, (arguments, column) in enumerate(itertools.cycle(ANSWERS)):
            if self.done.is_set():
                return
            began, kill_after = time.monotonic(), seconds * rng.uniform(0.5, 1) if number % 4 == 3 else None
            if output := self.finish(self.start(*arguments, "--format", "csv"), kill_after):
                views = [float(day[column]) for day in csv.DictReader(output.splitlines())]
                if len(views) != 31 or len(set(views)) != 1 or not 1 <= views[0] <= ROUNDS + 1:
                    self.faults.append(f"{arguments[0]} gives {views}")
                self.answered += 1
            seconds = time.monotonic() - began

    def keep_browsing(self, rng):
        """Browse, now and then after killing the server. Gives what the last server shows of the final store."""
        while True:
            with self.start("serve", "--port", "0", "--no-browser") as server:
                try:
                    address = next(filter(None, map(re.compile(r"http://127\S+/").search, server.stderr)))[0]
                    with httpx.Client(base_url=address, trust_env=False, timeout=120) as client:
                        for _ in range(rng.randint(10, 30)):
                            is_last, shown = self.done.wait(0.2), self.browse(client)
                            if is_last:
                                return shown
                finally:
                    server.kill()
                    self.killed += 1

    def browse(self, client):
        replies = [client.get(f"api/{name}.json") for name in PAYLOADS]
        self.faults += (f"{reply.url}: {reply.text}" for reply in replies if reply.status_code != 200)
        self.served += 1
        return [reply.json() | {"version": None} for reply in replies[1:]]  # It follows the files' times of change.


def kept_bytes(source):
    return {
        name: content for name, content in tree_bytes(source.home / "data", skip=()).items() if "cache/" not in name
    }


def test_readers_see_one_store_at_a_time_and_all_ends_as_a_quiet_run(small):
    publish(small, 0)
    project, rng, soak = small.project(end="2024-02-29"), random.Random(SEED), Soak(small.config)
    project.run()
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(soak.keep_asking, random.Random(rng.random()))
        browsing = pool.submit(soak.keep_browsing, random.Random(rng.random()))
        try:
            seconds = None
            for issue in range(1, ROUNDS + 1):
                publish(small, issue)
                if seconds:
                    soak.finish(soak.start("run"), seconds * rng.uniform(0.3, 0.9))
                began = time.monotonic()
                soak.finish(soak.start("run"))
                seconds = seconds or time.monotonic() - began
        finally:
            soak.done.set()
        shown, _ = browsing.result(), asking.result()
    assert not soak.faults, "\n".join(soak.faults)
    assert min(soak.answered, soak.served, soak.killed) > 0

    project.run()
    assert not [*small.home.rglob("*.unfinished"), *small.home.glob("data/intermediate/cache/*/drafts/*")]
    left = kept_bytes(small)
    shutil.rmtree(small.home / "data")
    project.run()
    quiet = kept_bytes(small)
    assert [name for name in sorted(left | quiet) if left.get(name) != quiet.get(name)] == []
    assert soak.keep_browsing(rng) == shown
