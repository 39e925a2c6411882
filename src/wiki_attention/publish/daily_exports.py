"""The daily tables that `export` writes. They are made a year or less at a time, which bounds memory."""

import io
import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa

from wiki_attention.base.dates import days_between, months_between
from wiki_attention.base.errors import errors_named
from wiki_attention.base.resources import ordered_map
from wiki_attention.formats.tables import Write, table_writer
from wiki_attention.series.rankings import SeedRanking
from wiki_attention.series.sums import SeriesStore
from wiki_attention.workspace import Workspace


@dataclass(frozen=True)
class DailyExport(ABC):
    """Some tables of the same days."""

    first: date
    last: date
    form: str
    top_pages: int

    @property
    @abstractmethod
    def names(self) -> list[str]:
        """The files, below the export folder."""

    @abstractmethod
    def _tables(self, workspace: Workspace, store: SeriesStore, days: list[date]) -> Iterator[pa.Table]:
        """Give the rows of some days, in the order of `names`."""

    def write(self, workspace: Workspace, folder: Path) -> None:
        store, days = SeriesStore(workspace, self.top_pages), days_between(self.first, self.last)
        store.prepare(months_between(self.first, self.last))
        writers: dict[str, Write] = {}
        with ExitStack() as files, workspace.reporter.task("Writing exports", len(days)) as advance:

            def with_writers(days: list[date]) -> Iterator[tuple[Write, pa.Table]]:
                for name, table in zip(self.names, self._tables(workspace, store, days), strict=True):
                    if name not in writers:
                        writers[name] = files.enter_context(_appending(folder / name, table.schema, self.form))
                    yield writers[name], table

            for _, group in itertools.groupby(days, lambda day: (day.year, (day.month - 1) // store.months_at_once)):
                span = list(group)
                list(ordered_map(lambda pair: pair[0](pair[1]), with_writers(span), workspace.resources.workers))
                advance(len(span))


@dataclass(frozen=True)
class ThemeTables(DailyExport):
    """Every theme's views, wide and long, and the ledger."""

    drop_other: bool

    @property
    def names(self) -> list[str]:
        return [f"{stem}.{self.form}" for stem in ("macro_views_wide", "macro_views_daily", "ledger")]

    def _tables(self, workspace: Workspace, store: SeriesStore, days: list[date]) -> Iterator[pa.Table]:
        weights, series = workspace.weights, store.read(days)
        columns = weights.themes if self.drop_other else weights.themes_and_other
        views = series.theme_views(weights)[:, : len(columns)]
        wide = {name: pa.array(views[:, number], mask=~series.complete) for number, name in enumerate(columns)}
        yield pa.table({"date": series.days, **wide})
        yield pa.table(
            {
                "date": series.days.repeat(len(columns)),
                "macro": pa.array(columns * len(series.days)),
                "views": pa.array(views.ravel(), mask=np.isnan(views.ravel())),
            }
        )
        yield series.ledger_table()


@dataclass(frozen=True)
class Rankings(DailyExport):
    """The leading seeds of some themes, and their leading pages."""

    themes: list[str]
    seeds_per_day: int

    @property
    def names(self) -> list[str]:
        return [f"{folder}/{theme}.{self.form}" for theme in self.themes for folder in ("seeds", "seed_pages")]

    def _tables(self, workspace: Workspace, store: SeriesStore, days: list[date]) -> Iterator[pa.Table]:
        series = store.read(days, pages=True)
        for theme in self.themes:
            ranking = SeedRanking(series, workspace.weights, theme, self.seeds_per_day)
            yield ranking.seeds()
            yield ranking.pages(workspace.snapshot, self.top_pages)


@contextmanager
def _appending(path: Path, schema: pa.Schema, form: str) -> Iterator[Write]:
    """Yield a function that adds rows to a file, which is open only meanwhile: macOS allows 256 at a time."""
    buffer = io.BytesIO()

    def flush() -> None:
        with errors_named(path), path.open("ab") as file:
            file.write(buffer.getvalue())
        buffer.seek(0)
        buffer.truncate()

    def append(table: pa.Table) -> None:
        write(table)
        flush()

    path.parent.mkdir(parents=True, exist_ok=True)
    with table_writer(buffer, schema, form) as write:
        yield append
    flush()
