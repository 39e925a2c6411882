"""Time `themes` with the model on a synthetic corpus.

    python -m bench.examples.speed CORPUS DATA

A synthetic wiki has none of the built-in examples, so as many of its own articles stand in for them, with the same
sizes of themes. Each is labelled by its smallest category, and one in ten at random, so that the fit has as
little to hold on to as a real one, or less. The agreement that comes of this means nothing. DATA gets a snapshot
if it has none.
"""

import argparse
import os
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa

from bench.timing import hardware, measure
from wiki_attention import Project
from wiki_attention.base.arrays import numbers
from wiki_attention.formats.tables import write_table
from wiki_attention.store.snapshot import Snapshot
from wiki_attention.themes.examples import built_in_examples
from wiki_attention.themes.theme_file import BUILT_IN, BUILT_IN_NAME

_NOISE = 0.1


def stand_in_examples(snapshot: Snapshot) -> pa.Table:
    rng, themes, links = np.random.default_rng(0), built_in_examples()["theme"], snapshot.article_categories
    categorised, members = np.flatnonzero(np.diff(links.offsets)), numbers(snapshot.categories["members"])
    articles = np.sort(rng.choice(categorised, min(len(themes), len(categorised)), replace=False))
    smallest = [links[article][members[links[article]].argmin()] for article in articles]
    rows = rng.integers(len(themes), size=len(members))[smallest]
    rows = np.where(rng.random(len(rows)) < _NOISE, rng.permutation(rows), rows)
    return pa.table({"title": snapshot.articles["title"].take(articles), "theme": themes.take(rows)})


def stand_in_subjects(snapshot: Snapshot) -> pa.Table:
    """Take a dozen articles from each of the three largest categories."""
    links, largest = snapshot.article_categories, np.argsort(numbers(snapshot.categories["members"]))[-3:]
    members = np.concatenate([np.flatnonzero(links.targets == category)[:12] for category in largest])
    titles = snapshot.articles["title"].take(np.searchsorted(links.offsets, members, "right") - 1)
    return pa.table({"title": titles, "theme": [f"Subject_{category}" for category in links.targets[members]]})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("data", type=Path)
    arguments = parser.parse_args()
    config, themes = arguments.corpus / "config.yaml", arguments.data / "learnt.yaml"
    project = Project(config, arguments.data)
    project.snapshot()
    snapshot = project.workspace().snapshot.stored
    write_table(themes.with_suffix(".csv"), stand_in_examples(snapshot), "csv")
    # An excluded title of its own keeps each run from finding the weights of the last.
    rules = BUILT_IN.read_text("utf-8").replace(f"examples: {BUILT_IN_NAME}", "examples: learnt.csv\nexhaustive: true")
    themes.write_text(f"{rules}exclude: Run {os.urandom(4).hex()}\n", "utf-8")

    print(f"{hardware()}; {len(snapshot.articles):,} articles, {len(snapshot.categories):,} categories\n")
    print("| `themes` | Wall (s) | CPU (s) | Peak memory (MB) |\n|---|---:|---:|---:|")
    command = [sys.executable, "-m", "wiki_attention", "themes", "--config", config, "--data", arguments.data]
    subjects = themes.with_name("subjects.yaml")
    write_table(subjects.with_suffix(".csv"), stand_in_subjects(snapshot), "csv")
    subjects.write_text(f"examples: subjects.csv\nexclude: Run {os.urandom(4).hex()}\n", "utf-8")
    for name, file, method in (
        ("the walk alone", themes, "walk"),
        ("with the model", themes, "examples"),
        ("when current", themes, "examples"),
        ("three subjects alone", subjects, "examples"),
    ):
        run = measure(name, [*command, "--themes", file], env={"WIKI_ATTENTION_METHOD": method})
        print(f"| {name} | {run.wall:.1f} | {run.cpu:.1f} | {run.peak_bytes / 1e6:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
