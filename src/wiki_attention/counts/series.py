"""Daily views per seed, with top pages and the ledger: worked out once for each month, then kept."""

import itertools
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array
from wiki_attention.base.atomic import atomic_path
from wiki_attention.base.dates import Month
from wiki_attention.base.errors import DamagedFileError
from wiki_attention.base.fingerprint import fingerprint
from wiki_attention.store.snapshot import MAIN_PAGE, NOT_ARTICLE, UNRESOLVED
from wiki_attention.store.views import DayStatus
from wiki_attention.themes.walk import WHOLE
from wiki_attention.themes.weights import Weights
from wiki_attention.workspace import Workspace

DEFAULT_TOP_PAGES = 5
LEDGER_COLUMNS = ("total", "themed", "other", "main_page", "excluded", "not_article", "unresolved")


@dataclass(frozen=True)
class Series:
    """Arrays by day. On a day that is not complete they hold zeros, which mean nothing.

    Units are views times weight; divide by WHOLE for views. A day's units fit in int64, but convert to
    float before summing many days.
    """

    days: Array  # datetime64[D]
    complete: Array
    ledger: Array  # Then by LEDGER_COLUMNS.
    units: Array  # Then by seed, `other` and `excluded` included.
    top_articles: Array  # Then by seed and rank; negative where a seed has fewer pages. Empty if not asked for.
    top_views: Array
    top_weights: Array

    def theme_views(self, weights: Weights) -> Array:
        """By day and theme, with Other last. NaN on days that are not complete."""
        firsts = np.searchsorted(weights.seed_themes, np.arange(len(weights.themes) + 2))
        views = np.add.reduceat(self.units, firsts, axis=1)[:, :-1] / WHOLE
        return np.where(self.complete[:, None], views, np.nan)

    def ledger_table(self) -> pa.Table:
        columns = (pa.array(column, mask=~self.complete) for column in self.ledger.T)
        return pa.table([self.days, *columns], names=["date", *LEDGER_COLUMNS])


_ARRAYS = [field.name for field in fields(Series)]


class SeriesStore:
    def __init__(self, workspace: Workspace, top_pages: int = DEFAULT_TOP_PAGES) -> None:
        self.workspace = workspace
        self.top_pages = max(top_pages, DEFAULT_TOP_PAGES)
        self.folder = workspace.weights.folder / "series" / workspace.views.selection

    def path(self, month: Month) -> Path:
        inputs = [file.key for file in self.workspace.views.files_for(month.days)]
        return self.folder / f"{month}.{fingerprint(inputs)}.top{self.top_pages}.npz"

    def read(self, days: Iterable[date], *, pages: bool = False) -> Series:
        """The series of at least one day, with top pages if asked for. Months not yet worked out are done now."""
        runs = [(month, [day.day - 1 for day in group]) for month, group in itertools.groupby(days, Month.of)]
        self.prepare(month for month, _ in runs)
        names = [name for name in _ARRAYS if pages or not name.startswith("top_")]
        parts = [self._load(month, names, rows) for month, rows in runs]
        joined = {name: np.concatenate([part[name] for part in parts]) for name in names}
        return Series(**dict.fromkeys(_ARRAYS, np.empty(0)) | joined)

    def prepare(self, months: Iterable[Month]) -> None:
        store = self.workspace.views
        due = {
            month: store.with_status(DayStatus.COMPLETE, month.days)
            for month in months
            if not self.path(month).is_file()
        }
        days = [day for complete in due.values() for day in complete]
        if not days:
            return
        from wiki_attention.counts.article_views import map_article_views

        runs = map_article_views(self.workspace, days, self._work_out)
        with self.workspace.reporter.task("Summing themes", len(days)) as advance:
            for month, results in itertools.groupby(runs, lambda result: Month.of(result[0][0])):
                arrays = self._blank(month)
                for run, values in results:
                    for name, value in values.items():
                        arrays[name][[day.day - 1 for day in run]] = value
                    advance(len(run))
                with atomic_path(self.path(month)) as draft, draft.open("wb") as file:
                    np.savez(file, allow_pickle=False, **arrays)

    def _work_out(self, days: list[date], matrix: Array) -> tuple[list[date], dict[str, Array | bool]]:
        from wiki_attention.counts.seed_pass import seed_pass

        store, weights = self.workspace.views, self.workspace.weights
        totals = seed_pass(matrix, weights, self.workspace.snapshot, self.top_pages)
        ledger = np.column_stack(
            [
                [store.total(day) for day in days],
                totals.units[: weights.other].sum(axis=0) // WHOLE,
                totals.units[weights.other] // WHOLE,
                matrix[MAIN_PAGE],
                totals.units[weights.excluded] // WHOLE,
                matrix[NOT_ARTICLE],
                matrix[UNRESOLVED],
            ]
        )
        for day, (total, *buckets) in zip(days, ledger.tolist(), strict=True):
            if total != sum(buckets):
                raise DamagedFileError(
                    store.files_for([day])[0].path,
                    f"its rows hold {sum(buckets):,} views on {day}, but the dump had {total:,}",
                )
        return days, {
            "complete": True,
            "ledger": ledger,
            "units": totals.units.T,
            "top_articles": totals.top_articles.swapaxes(0, 1),
            "top_views": (totals.top_units // totals.top_weights.clip(min=1)).swapaxes(0, 1),
            "top_weights": totals.top_weights.swapaxes(0, 1),
        }

    def _blank(self, month: Month) -> dict[str, Array]:
        days, seeds = len(month.days), self.workspace.weights.excluded + 1
        ranked = (days, seeds, self.top_pages)
        return {
            "days": np.array(month.days, "datetime64[D]"),
            "complete": np.zeros(days, np.bool_),
            "ledger": np.zeros((days, len(LEDGER_COLUMNS)), np.int64),
            "units": np.zeros((days, seeds), np.int64),
            "top_articles": np.full(ranked, -1, np.int32),
            "top_views": np.zeros(ranked, np.int64),
            "top_weights": np.zeros(ranked, np.int32),
        }

    def _load(self, month: Month, names: list[str], rows: list[int]) -> dict[str, Array]:
        path = self.path(month)
        if not path.is_file():  # It has no complete day.
            return {name: array[rows] for name, array in self._blank(month).items()}
        try:
            with np.load(path) as arrays:
                return {name: arrays[name][rows] for name in names}
        except (zipfile.BadZipFile, ValueError, KeyError, EOFError) as error:
            raise DamagedFileError(
                path, f"this stored file is damaged ({error}). Delete it; it is made anew."
            ) from None
