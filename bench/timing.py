"""Time whole processes and print them side by side."""

import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

# The kernel credits a new process with its parent's peak memory, so a small launcher stands between a
# benchmark, which may be large, and the command that it times.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as report:
    print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, file=report)
sys.exit(os.waitstatus_to_exitcode(status))
"""
_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Timing:
    name: str
    wall: float
    cpu: float
    """Seconds of user and system time, child processes included."""
    peak_bytes: int
    """Peak resident memory of the largest single process."""
    stdout: str


def measure(
    name: str,
    command: Sequence[str | Path],
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
) -> Timing:
    """Run `command` once, with `env` added to the environment. A failed command ends the benchmark."""
    print(f"{time.strftime('%H:%M:%S')} {name}", file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "usage")
        done = subprocess.run(
            [sys.executable, "-S", "-c", _LAUNCHER, report, *command],
            cwd=cwd,
            env={**os.environ, **(env or {})},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode:
            raise SystemExit(f"{name} failed with status {done.returncode}:\n{done.stderr}")
        wall, cpu, peak = report.read_text().split()
    return Timing(name, float(wall), float(cpu), int(peak) * _MAXRSS_UNIT, done.stdout)


def in_turn(runs: int, *timed: Callable[[], Timing]) -> list[Timing]:
    """Take that many runs of each, one after the other, and give each one's run of median wall time."""
    rounds = [[each() for each in timed] for _ in range(runs)]
    return [sorted(own, key=lambda run: run.wall)[runs // 2] for own in zip(*rounds, strict=True)]


def hardware() -> str:
    return (
        f"{os.cpu_count()} cores ({platform.machine()}), "
        f"{psutil.virtual_memory().total / 1e9:.0f} GB of memory, "
        f"{platform.system()}, Python {platform.python_version()}"
    )


def print_ratios(title: str, product: Timing, baselines: Sequence[Timing]) -> None:
    """Print a Markdown table. A ratio above 1 means that the product is faster."""
    print(f"\n{title}\n{hardware()}\n")
    print("| Run | Wall (s) | CPU (s) | Peak memory (MB) | Wall / product's |")
    print("|---|---:|---:|---:|---:|")
    for run in (product, *baselines):
        print(
            f"| {run.name} | {run.wall:.2f} | {run.cpu:.2f} | {run.peak_bytes / 1e6:.0f} "
            f"| {run.wall / product.wall:.2f}x |"
        )
