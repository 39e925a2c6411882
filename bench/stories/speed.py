"""Time a decade's stories, and what finding them adds to `run`.

    python -m bench.stories.speed decade FOLDER
    python -m bench.stories.speed store CONFIG DATA

`events` costs by the number of bursts, not by the size of the wiki. So `decade` makes a synthetic wiki in FOLDER,
unless one is there, whose every day has more bursts than are kept, and times the answers on it.
`store` finds the bursts of a store that was run before, of any size, anew.
"""

import shutil
import sys
from pathlib import Path

import numpy as np

from bench.timing import Timing, hardware, measure
from tests.kit.source import SourceFolder, Wiki, row
from wiki_attention import Project
from wiki_attention.base.dates import months_between, parse_date
from wiki_attention.stories.bursts import MOST_A_DAY

_ARTICLES, _THEMES, _SEEDS, _PAGES_A_STORY = 6000, 12, 300, 3
_FIRST, _LAST = "2016-01-01", "2025-12-31"
_REPEATS = 3


def write_decade(source: SourceFolder) -> None:
    """Write a wiki in which groups of pages that share a category burst together."""
    wiki, rng = Wiki(), np.random.default_rng(0)
    for number in range(_ARTICLES):
        wiki.page(f"Page_{number:04}", f"Seed_{number % _SEEDS}", f"Group_{number // _PAGES_A_STORY}", id=number + 1)
    source.dumps(wiki)
    source.themes({f"Theme_{at}": [f"Seed_{seed}" for seed in range(at, _SEEDS, _THEMES)] for at in range(_THEMES)})
    groups = _ARTICLES // _PAGES_A_STORY
    surge, decay = np.zeros(groups), rng.uniform(0.3, 0.8, groups)
    for month in months_between(parse_date(_FIRST), parse_date(_LAST)):
        views = np.empty((len(month.days), _ARTICLES), np.int64)
        for day in views:
            surge *= decay
            surge[rng.choice(groups, MOST_A_DAY * 3 // 2 // _PAGES_A_STORY)] += 2000 * (1 + rng.pareto(1.5))
            day[:] = (100 + surge.repeat(_PAGES_A_STORY)) * rng.lognormal(0, 0.1, _ARTICLES)
        lines = (row(f"Page_{at:04}", at + 1, dict(enumerate(own, 1))) for at, own in enumerate(views.T.tolist()))
        source.views(str(month), lines, level=1)
    source.project(_FIRST, _LAST)


def command(*words: str | Path) -> Timing:
    return measure(" ".join(map(str, words)), [sys.executable, "-m", "wiki_attention", *words])


def report(name: str, runs: list[Timing]) -> None:
    best = min(runs, key=lambda run: run.wall)
    print(f"| {name} | {best.wall:.2f} | {best.cpu:.2f} | {best.peak_bytes / 1e6:,.0f} |", flush=True)


def main(kind: str, *paths: str) -> None:
    print(f"{hardware()}\n\n| Work | Wall (s) | CPU (s) | Peak memory (MB) |\n|---|---:|---:|---:|")
    if kind == "decade":
        source = SourceFolder(Path(paths[0]))
        if not source.config.exists():
            write_decade(source)
        store = ["--config", str(source.config)]
        report("run", [command("run", *store)])
    else:
        store = ["--config", paths[0], "--data", paths[1]]
        command("run", *store)
        cache = next(Project(*paths).workspace().cache.roots())
        for folder in [*cache.glob("*/bursts"), *cache.glob("*/stories")]:
            shutil.rmtree(folder)
        report("events, finding the bursts first", [command("events", *store)])
    for words in (["events"], ["digest"], ["totals"]):
        report(f"{words[0]}, best of {_REPEATS}", [command(*words, *store) for _ in range(_REPEATS)])


if __name__ == "__main__":
    main(*sys.argv[1:])
