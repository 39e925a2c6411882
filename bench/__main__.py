"""Repeat the benchmarks of docs/reference/performance.md, making their synthetic inputs first.

    python -m bench FOLDER [NAME...] [--shrink N]

All of them take hours and about 60 GB in FOLDER.
The inputs are kept there for the next time.
"""

import argparse
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

# Each corpus: how many times smaller it is than English Wikipedia, and its other options.
_CORPORA = {
    "month": (7, "--months 2024-03 --daily --seed 11"),
    "year": (7, "--months 2023-01..2023-12 --no-neighbours"),
    "full": (1, "--months 2023-01..2023-12 --no-neighbours --seed 23"),
    "decade": (10_000, "--months 2016-01..2025-12 --no-neighbours"),
}


def python(module: str, *arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", module, *arguments], check=True)


def benchmarks(folder: Path, shrink: int) -> dict[str, Callable[[], None]]:
    def corpus(name: str) -> Path:
        smaller, options = _CORPORA[name]
        if not (folder / name / "truth.json").exists():
            python("bench.corpus", folder / name, "--scale", f"1/{max(smaller, shrink)}", *options.split())
        return folder / name

    def empty_store() -> Path:
        shutil.rmtree(folder / "store", ignore_errors=True)
        return folder / "store"

    def after_run(name: str) -> tuple[Path, Path]:
        config, data = corpus(name) / "config.yaml", empty_store()
        python("wiki_attention", "run", "--quiet", "--config", config, "--data", data)
        return config, data

    def ten_years() -> None:
        full, data = corpus("full"), empty_store()
        python("bench.examples.speed", full, data)
        python("bench.decade", full, data)
        store = ["--config", full / "config.yaml", "--data", data, "--themes", data / "learnt.yaml"]
        python("bench.dashboard", *store, "--rounds", "5", "--live-only")

    def dashboard() -> None:
        config, data = after_run("decade")
        python("bench.dashboard", "--config", config, "--data", data, "--rounds", "5")

    return {
        "pipeline": lambda: python("bench.pipeline", corpus("month")),
        "pipeline-full": lambda: python("bench.pipeline", corpus("full"), "whole_run", "series"),
        "scale": lambda: python("bench.scale", corpus("full"), empty_store()),
        "themes": lambda: python("bench.examples.speed", corpus("full"), empty_store()),
        "answers": lambda: python("bench.answers", *after_run("year")),
        "ten-years": ten_years,
        "stories": lambda: python("bench.stories.speed", "decade", folder / "stories"),
        "clickstream": lambda: python("bench.breakdowns", "clickstream", folder / "clicks", str(34_000_000 // shrink)),
        "dashboard": dashboard,
        "network": lambda: python("bench.network", corpus("year"), "--end", "2023-04", "--whole-run"),
        "older-tools": lambda: python("bench.older_tools", folder / "older"),
    }


def main() -> None:
    names = list(benchmarks(Path(), 1))
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(names)}; by default all")
    parser.add_argument("--shrink", type=int, default=1, help="make no new corpus larger than 1/N of full size")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(names):
        parser.error(f"no such benchmark: {', '.join(sorted(unknown))}")
    for name in arguments.names or names:
        print(f"\n## {name}\n", flush=True)
        benchmarks(arguments.folder, arguments.shrink)[name]()


if __name__ == "__main__":
    main()
