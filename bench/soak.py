"""Kill runs at random moments, resume them, and compare all that they leave with a clean run.

    python -m bench.soak --rounds 100

The source is small and is served on loopback. Rounds take the stages in turn. Every third is stopped with
Ctrl-C, which is timed, and the others are killed outright.
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tests.kit import tree_bytes
from tests.kit.dumps import END, START, fill
from tests.kit.server import DumpServer
from tests.kit.source import SourceFolder
from wiki_attention import Project

# Each stage, and how the line that it ends with begins.
STAGES = {"snapshot": "Snapshot", "ingest": "Views", "themes": "Themes", "export": "Exports"}


@dataclass(frozen=True)
class Round:
    stage: str
    was_running: bool
    seconds_to_stop: float | None
    """After Ctrl-C; None after a kill."""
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
        stopped_at = time.monotonic()
        run.process.send_signal(signal.SIGINT) if is_ctrl_c else run.process.kill()
        messages = run.process.communicate()[1]
        seconds_to_stop = time.monotonic() - stopped_at if is_ctrl_c else None
        was_running = STAGES["export"] not in messages

        project.run()
        left = tree_bytes(data, skip=())
        differences = sorted(name for name in clean.keys() | left.keys() if clean.get(name) != left.get(name))
        yield Round(
            stage, was_running, seconds_to_stop, differences + [messages] * (was_running and "Traceback" in messages)
        )


def _time_stages(run: Run) -> dict[str, float]:
    seconds = {}
    for stage in STAGES:
        began = time.monotonic()
        run.await_end_of(stage)
        seconds[stage] = time.monotonic() - began
    run.process.communicate()
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        source = SourceFolder(Path(folder))
        fill(source, megabytes=2, neighbours=1)
        server = DumpServer(source.root)
        server.delay = 0.01
        project = source.project(START, END, source=server.url)
        project.run()  # Compiles the kernels, so that the stages are timed without that.
        rounds = []
        for each in soak(project, source.config, options.rounds, options.seed):
            rounds.append(each)
            print(len(rounds), each, file=sys.stderr)
        server.stop()

    print("| Stage aimed at | Rounds | Stopped before the end | Ended in the clean bytes | Slowest Ctrl-C (s) |")
    print("|---|---:|---:|---:|---:|")
    for stage in STAGES:
        ours = [each for each in rounds if each.stage == stage]
        stopped, clean = sum(each.was_running for each in ours), sum(not each.differences for each in ours)
        slowest = max((each.seconds_to_stop or 0 for each in ours), default=0)
        print(f"| {stage} | {len(ours)} | {stopped} | {clean} | {slowest:.2f} |")
    sys.exit(any(each.differences for each in rounds))


if __name__ == "__main__":
    main()
