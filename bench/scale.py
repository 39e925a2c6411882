"""Every stage on a corpus of any size: time, peak memory and disk, with the ledger checked against the truth.

    python -m bench.corpus CORPUS --scale 1 --months 2024-01..2024-03 --idless-month 2012-06 --no-neighbours
    python -m bench.scale CORPUS DATA [--memory 2GB]

Each month is also ingested alone, so that months can be compared. DATA must not exist; it is kept.
"""

import argparse
import csv
import json
import sys
from pathlib import Path

from bench.timing import hardware, measure
from wiki_attention.themes.theme_file import BUILT_IN


def folder_size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--memory", default="4GB")
    parser.add_argument("--together", action="store_true", help="ingest all months in one process")
    arguments = parser.parse_args()
    arguments.data.mkdir(parents=True)
    common = ["--config", arguments.corpus / "config.yaml", "--data", arguments.data, "--memory", arguments.memory]

    def stage(name: str, *command: str, env: dict[str, str] | None = None) -> None:
        before = folder_size(arguments.data)
        run = measure(name, [sys.executable, "-m", "wiki_attention", *command, *common], env=env)
        added = folder_size(arguments.data) - before
        print(
            f"| {name} | {run.wall:.1f} | {run.cpu:.1f} | {run.peak_bytes / 1e6:,.0f} | {added / 1e6:,.0f} |",
            flush=True,
        )

    print(f"{hardware()}, --memory {arguments.memory}\n")
    print("| Stage | Wall (s) | CPU (s) | Peak memory (MB) | Disk added (MB) |\n|---|---:|---:|---:|---:|")
    months = sorted(folder.name for folder in arguments.corpus.glob("source/other/pageview_complete/monthly/*/*"))
    stage("snapshot", "snapshot")
    for first, last in [(months[0], months[-1])] if arguments.together else zip(months, months, strict=True):
        stage(f"ingest {first}" + f" to {last}" * (first != last), "ingest", "--start", first, "--end", last)
    (last_file,) = arguments.corpus.glob(f"source/other/pageview_complete/monthly/*/{months[-1]}/*.bz2")
    floor = measure("floor", [sys.executable, "-m", "bench.baselines.floor", last_file])
    print(f"| indexed_bzip2 alone, on the file of {months[-1]} | {floor.wall:.1f} | {floor.cpu:.1f} | | |")
    stage("themes", "themes")
    stage("export of every month, titles matched for the first time", "export")

    other_themes = arguments.data / "themes.yaml"
    other_themes.write_bytes(BUILT_IN.read_bytes().replace(b"depth: 10", b"depth: 9"))
    changed = {"WIKI_ATTENTION_THEMES": str(other_themes)}
    stage("themes, changed", "themes", env=changed)
    stage("export of every month, after that change", "export", env=changed)

    truth = json.loads((arguments.corpus / "truth.json").read_bytes())
    with (arguments.data / "processed" / "ledger.csv").open(newline="") as ledger:
        assert {day["date"]: int(day["total"]) for day in csv.DictReader(ledger) if day["total"]} == truth["views"]


if __name__ == "__main__":
    main()
