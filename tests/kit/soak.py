"""Kill runs at random moments, resume them, and compare all that they leave with a clean run.

Rounds take the stages in turn. Every third is stopped with Ctrl-C, and the others are killed outright.
"""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tests.kit import tree_bytes
from wiki_attention import Project

# Each stage, and how the line that it ends with begins.
STAGES = {"snapshot": "Snapshot", "ingest": "Views", "themes": "Themes", "export": "Exports"}


@dataclass(frozen=True)
class Round:
    was_running: bool
    differences: list[str]


class Run:
    def __init__(self, config: Path, data: Path) -> None:
        shutil.rmtree(data, ignore_errors=True)
        command = [sys.executable, "-m", "wiki_attention", "run", "--config", config]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8")
        while not data.exists() and self.process.poll() is None:
            time.sleep(0.002)

    def await_end_of(self, stage: str) -> None:
        assert self.process.stderr
        if not any(line.startswith(STAGES[stage]) for line in self.process.stderr):
            raise RuntimeError(f"the run ended before its {stage} stage did")


def soak(project: Project, config: Path, rounds: int, seed: int) -> Iterator[Round]:
    data, rng = project.config.paths.intermediate.parent, random.Random(seed)
    seconds = _time_stages(Run(config, data))
    clean = tree_bytes(data, skip=())
    for number in range(rounds):
        *earlier, stage = list(STAGES)[: number % len(STAGES) + 1]
        run, is_ctrl_c = Run(config, data), number % 3 == 2 and os.name == "posix"
        for each in earlier:
            run.await_end_of(each)
        time.sleep(rng.uniform(0, seconds[stage]))
        run.process.send_signal(signal.SIGINT) if is_ctrl_c else run.process.kill()
        messages = run.process.communicate()[1]
        was_running = STAGES["export"] not in messages

        project.run()
        left = tree_bytes(data, skip=())
        differences = sorted(name for name in clean.keys() | left.keys() if clean.get(name) != left.get(name))
        yield Round(was_running, differences + [messages] * (was_running and "Traceback" in messages))


def _time_stages(run: Run) -> dict[str, float]:
    seconds = {}
    for stage in STAGES:
        began = time.monotonic()
        run.await_end_of(stage)
        seconds[stage] = time.monotonic() - began
    run.process.communicate()
    return seconds
