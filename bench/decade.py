"""Time every answer on ten years in which each month has the counts of one of a corpus's months.

    python -m bench.decade CORPUS DATA [WORD...]

DATA is as `bench.examples.speed` leaves it, so the themes are the model's. The corpus needs March 2023. Words pick the
answers whose names hold one.

Making and ingesting 120 months of full size would take half a day and 110 GB. So the added months are stand-ins: their
view files are sparse, and their folds are hard links. Answers do all of their usual work, but never wait for the disk.
Do not `run` on DATA afterwards.
"""

import logging
import os
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bench.timing import hardware, measure
from wiki_attention import Project
from wiki_attention.base.dates import Month, months_between, parse_date
from wiki_attention.fold.months import folded_months
from wiki_attention.formats.tables import write_table
from wiki_attention.pipeline import prepare_and_export
from wiki_attention.publish.export import ExportOptions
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


def write_stand_in(model: ViewFile, month: Month, path: Path) -> None:
    """Copy a file to another month of its length, but only the footer and the rows with the highest ids."""
    footer, size = pq.read_metadata(model.path), model.path.stat().st_size
    last = sum(bool(highest) for _, highest, _ in model.info.row_groups) - 1
    newest = [footer.row_group(group).column(0).data_page_offset for group in (last, last + 1)]
    description = replace(model.info, first_day=str(month.first)).to_json().encode()
    with model.path.open("rb") as source, path.open("wb") as target:
        for start, end in (newest, (size - footer.serialized_size - 8, size)):
            target.seek(source.seek(start))
            target.write(source.read(end - start))
        target.seek(model.crc_place.stop + len('"}') - len(description))
        target.write(description)


def write_decade(project: Project) -> None:
    store = project.workspace().views
    models = {len(file.days): file for file in store.files if file.days[0].year == 2023}
    for month in months_between(FIRST, LAST):
        if (path := store.path("user", month)).exists():
            continue
        if model := models.get(len(month.days)):
            write_stand_in(model, month, path)
            (folded,) = folded_months(project.workspace(), [Month.of(model.days[0])])
            with project.workspace().articles_entry(month).writing() as folder:
                for table in folded.entry.require().glob("*.[ap]*"):
                    os.link(table, folder / table.name)
        else:
            write_shorter(models[31], month, path)
            models[len(month.days)] = ViewFile(path)


def list_of(project: Project, count: int) -> Path:
    titles, path = project.workspace().snapshot.articles["title"], project.config.paths.processed / f"{count}.csv"
    write_table(
        path, pa.table({"title": titles.take(np.random.default_rng(count).permutation(len(titles))[:count])}), "csv"
    )
    return path


def questions(project: Project) -> list[tuple[str, list[str], dict[str, Any]]]:
    day, month = "2023-03-22", "2023-03"
    title, theme = project.top(day).title[7], project.series(start=day, end=day).nlargest(1, "views").theme.iloc[0]
    return [
        *((name, [], {}) for name in ("totals", "series", "events")),
        *(("top", [period], {}) for period in (day, month, "2021", "2016..2025")),
        *((name, [day], {}) for name in ("trending", "digest")),
        *(("explain", [theme, period], {}) for period in (day, month)),
        *(("compare", ["2023-02", month], options) for options in ({}, {"theme": theme})),
        *((name, [title], {}) for name in ("views", "decay", "why")),
        ("spike", [title, day], {}),
        ("views", [], {"file": list_of(project, 50)}),
        ("top", ["2021"], {"file": list_of(project, 100_000)}),
        ("seasons", ["2019..2023"], {"file": list_of(project, 30_000)}),
    ]


def main(corpus: str, data: str, *words: str) -> None:
    config, themes = Path(corpus, "config.yaml"), Path(data, "learnt.yaml")
    logging.disable(logging.WARNING)  # The answers in Python would print theirs among the rows.
    project = Project(config, data, themes=themes)
    if not project.workspace().views.path("user", Month.of(LAST)).exists():
        project.run()
        write_decade(project)
    prepare_and_export(project.workspace(), ExportOptions())

    print(f"{hardware()}\n\n| Answer | First (s) | Median (s) | Peak (MB) | In Python (s) |\n|---|--:|--:|--:|--:|")
    for name, given, options in questions(project):
        flags = [f"--{key.replace('file', 'titles')}={value}" for key, value in options.items()]
        label = " ".join([name, *given, *flags]).replace(f"{project.config.paths.processed}{os.sep}", "")
        if words and not any(word in label for word in words):
            continue
        store = ["--config", config, "--data", data, "--themes", themes]
        command = [sys.executable, "-m", "wiki_attention", name, *store, *flags, "--", *given]
        runs, start = [measure(label, command) for _ in range(3)], time.perf_counter()
        getattr(project, name)(*given, **options)
        in_python, median = time.perf_counter() - start, sorted(runs, key=lambda each: each.wall)[1]
        cells = f"{runs[0].wall:.2f} | {median.wall:.2f} | {median.peak_bytes / 1e6:,.0f} | {in_python:.2f}"
        print(f"| {label} | {cells} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
