"""Time every answer on ten years in which each month has the counts of one corpus's month of 31 days.

    python -m bench.decade CORPUS DATA

DATA is as `bench.examples.speed` leaves it, so the themes are the model's. Making and ingesting 120 months of full
size would take half a day. The copies take 75 GB, or next to nothing where files share blocks, as on XFS or Btrfs.
"""

import os
import sys
import time
from dataclasses import replace
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.parquet as pq

from bench.timing import Timing, hardware, measure
from wiki_attention import Project
from wiki_attention.base.dates import Month, months_between, parse_date
from wiki_attention.store.view_file import METADATA_KEY, ViewFile, day_column, seal, view_schema
from wiki_attention.store.view_writer import parquet_options

FIRST, LAST = parse_date("2016-01-01"), parse_date("2025-12-31")


def write_shorter(whole: ViewFile, month: Month, path: Path) -> None:
    """Write the first days of a file as the month's. The month's desktop views shrink in proportion."""
    schema, count = view_schema(month.days), len(month.days)
    totals = {method: own[:count] for method, own in whole.info.totals.items()}
    with pq.ParquetWriter(path, schema, **parquet_options(month.days, has_ids=True)) as writer:
        for table in whole.map_row_groups(lambda groups, group: groups.read(group), 1):
            columns = [table[name] for name in ("page_id", "title", *map(day_column, month.days))]
            columns.append(pc.divide(pc.multiply(table["desktop"], count), len(whole.days)))
            columns.append(pc.list_slice(table["desktop_by_day"], 0, count))
            writer.write_table(table.from_arrays(columns, schema=schema), row_group_size=len(table))
        writer.add_key_value_metadata(
            {METADATA_KEY: replace(whole.info, first_day=str(month.first), totals=totals).to_json()}
        )
    seal(path)


def write_copy(model: ViewFile, month: Month, path: Path) -> None:
    """Copy a file to another month of its length. Only its description changes, and keeps its size."""
    description = replace(model.info, first_day=str(month.first)).to_json().encode()
    with model.path.open("rb") as source, path.open("wb", buffering=0) as target:
        while os.copy_file_range(source.fileno(), target.fileno(), 2**30):
            pass
        target.seek(model.crc_place.stop + len('"}') - len(description))
        target.write(description)
    seal(path)


def write_decade(project: Project) -> None:
    store = project.workspace().views
    (whole,) = store.files
    models = {len(whole.days): whole}
    for month in months_between(FIRST, LAST):
        path = store.path(whole.info.agent, month)
        if len(month.days) not in models:
            write_shorter(whole, month, path)
            models[len(month.days)] = ViewFile(path)
        elif path != whole.path:
            write_copy(models[len(month.days)], month, path)


def questions(project: Project) -> list[tuple[str, ...]]:
    titles = project.workspace().snapshot.articles["title"]
    title = titles[len(titles) // 2].as_py()
    return [
        ("totals",),
        *((name, title) for name in ("views", "decay", "why")),
        *(("top", period) for period in ("2017-04-11", "2022-10", "2021", "2016..2025")),
        ("trending", "2023-05-17"),
        *(("explain", theme, period) for period in ("2018-11-06", "2023-08") for theme in ("history", "culture")),
        ("events",),
        ("digest", "2020-09-09"),
        ("series",),
        ("compare", "2019-05", "2019-06"),
    ]


def main(corpus: str, data: str) -> None:
    config, themes = Path(corpus, "config.yaml"), Path(data, "learnt.yaml")
    project = Project(config, data, themes=themes)
    project.ingest()
    write_decade(project)

    def command(*words: str) -> Timing:
        store = ["--config", config, "--data", data, "--themes", themes]
        return measure(" ".join(words), [sys.executable, "-m", "wiki_attention", words[0], *store, "--", *words[1:]])

    run = command("run")
    print(f"{hardware()}\n\n`run`, with all views stored: {run.wall:.0f} s, {run.peak_bytes / 1e6:,.0f} MB\n")
    print("| Answer | First (s) | Median (s) | Peak (MB) | In Python (s) |\n|---|--:|--:|--:|--:|")
    project.totals()  # Loads pandas.
    for name, *words in questions(project):
        runs, start = [command(name, *words) for _ in range(3)], time.perf_counter()
        getattr(project, name)(*words)
        in_python, median = time.perf_counter() - start, sorted(runs, key=lambda each: each.wall)[1]
        cells = f"{runs[0].wall:.2f} | {median.wall:.2f} | {median.peak_bytes / 1e6:,.0f} | {in_python:.2f}"
        print(f"| {median.name} | {cells} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
