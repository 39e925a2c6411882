"""The tables that `export` writes. Each is made a year at a time, so memory does not grow with the range."""

import itertools
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa

from wiki_attention.base.dates import months_between
from wiki_attention.base.resources import ordered_map
from wiki_attention.counts.rankings import SeedRanking
from wiki_attention.counts.series import Series, SeriesStore
from wiki_attention.formats.tables import Write, table_file
from wiki_attention.themes.theme_file import OTHER
from wiki_attention.workspace import Workspace


@dataclass(frozen=True)
class DailyExport:
    days: list[date]
    themes: list[str]  # Those whose rankings are written.
    seeds_per_day: int
    top_pages: int
    drop_other: bool
    form: str

    @property
    def names(self) -> list[str]:
        """The files, below the export folder."""
        rankings = (f"{folder}/{theme}" for theme in self.themes for folder in ("seeds", "seed_pages"))
        return [f"{stem}.{self.form}" for stem in ("macro_views_wide", "macro_views_daily", "ledger", *rankings)]

    def write(self, workspace: Workspace, folder: Path) -> None:
        series_store = SeriesStore(workspace, self.top_pages)
        series_store.prepare(months_between(self.days[0], self.days[-1]))
        writers: dict[str, Write] = {}
        with ExitStack() as files, workspace.reporter.task("Writing exports", len(self.days)) as advance:
            for _, in_year in itertools.groupby(self.days, lambda day: day.year):
                series = series_store.read(in_year, pages=True)
                tables = dict(zip(self.names, self._tables(workspace, series), strict=True))
                for name in tables.keys() - writers.keys():
                    writers[name] = files.enter_context(table_file(folder / name, tables[name].schema, self.form))
                list(ordered_map(lambda item: writers[item[0]](item[1]), tables.items(), workspace.resources.workers))
                advance(len(series.days))

    def _tables(self, workspace: Workspace, series: Series) -> Iterator[pa.Table]:
        """In the order of `names`."""
        weights = workspace.weights
        columns = weights.themes if self.drop_other else [*weights.themes, OTHER]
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
        for theme in self.themes:
            ranking = SeedRanking(series, weights, theme, self.seeds_per_day)
            yield ranking.seeds()
            yield ranking.pages(workspace.snapshot, self.top_pages)
