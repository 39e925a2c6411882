"""Write a whole corpus: `source/`, `config.yaml` and `truth.json`."""

import json
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path

from bench.corpus import report
from bench.corpus.report import Size, print_size
from bench.corpus.shape import Shape
from bench.corpus.sql_files import write_tables
from bench.corpus.view_files import MonthWritten, ViewWriter
from bench.corpus.wiki import make_wiki
from wiki_attention.demo.writers.server import PROJECT, ServerFolder

_DUMP_DATE = date(2026, 10, 1)


@dataclass(frozen=True)
class Recipe:
    """The same scale, seed and shape give the same wiki, whatever else is asked for."""

    scale: float
    months: list[date]
    seed: int = 1
    shape: Shape = field(default_factory=Shape)
    idless_month: date | None = None
    daily: bool = False
    neighbours: bool = True
    sql: bool = True


def generate(folder: Path, recipe: Recipe) -> None:
    server = ServerFolder(folder, _DUMP_DATE)
    wiki = make_wiki(recipe.scale, recipe.seed, recipe.shape)
    report.print_heading()
    if recipe.sql:
        for table, size in write_tables(server, wiki):
            print_size(table, size, report.REAL_TABLES[table], recipe.scale)
    writer = ViewWriter(server, wiki, recipe.scale, neighbours=recipe.neighbours)
    views: dict[date, int] = {}
    for month in sorted({*recipe.months, recipe.idless_month} - {None}):
        idless = month == recipe.idless_month
        written = writer.write(month, idless=idless, daily=recipe.daily and not idless)
        views |= {month + timedelta(day): count for day, count in enumerate(written.views.tolist())}
        _print_month(month, written, recipe.scale)
    truth = {
        "scale": recipe.scale,
        "seed": recipe.seed,
        "shape": recipe.shape._asdict(),
        "views": {str(day): count for day, count in views.items()},
    }
    (folder / "truth.json").write_text(json.dumps(truth, indent=1))
    server.write_config(min(views), max(views))


def _print_month(month: date, written: MonthWritten, scale: float) -> None:
    print_size(f"{month:%Y-%m} {PROJECT}", written.run, report.MONTHLY_RUN, scale)
    print_size(f"{month:%Y-%m} whole file", written.monthly, report.MONTHLY_FILE, scale)
    if written.daily:
        print_size(
            f"{month:%Y-%m} daily files",
            sum(written.daily, Size()),
            report.DAILY_FILE,
            scale * len(written.daily),
        )
    print(f"{month:%Y-%m} views: {written.views.sum():,} ({7e9 * scale:,.0f})")
