"""Every article's views over ranges of days. A whole month's are worked out once, then kept."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wiki_attention.base.arrays import Array, numbers
from wiki_attention.base.dates import Month
from wiki_attention.base.errors import StoreChangedError
from wiki_attention.base.resources import ordered_map
from wiki_attention.counts.pages.reading import covers
from wiki_attention.store.derived import Entry
from wiki_attention.store.view_file import RowGroups, ViewFile, day_column
from wiki_attention.store.views import DayStatus, ViewStore
from wiki_attention.workspace import Workspace

_TOTALS, _MUCH_READ = "totals.parquet", "much_read.parquet"
_LISTED_SHARE = 2**-20  # Of the wiki's views on a day: about 230 views on English Wikipedia.
_GROUP_ROWS = 2**17
_FEW_MONTHS = 2  # So few are summed sooner than they are kept.


def window_totals(workspace: Workspace, windows: Sequence[Sequence[date]], articles: Array | None = None) -> Array:
    """Give for each window of days the views of every article, or of those given. Each file is read once."""
    count, store = len(workspace.snapshot.articles), MonthTotals(workspace)
    months, loose = zip(*map(store.split, windows), strict=True)
    if len(store.due(itertools.chain(*months))) > _FEW_MONTHS:
        store.prepare(itertools.chain(*months))
    totals = np.zeros((len(windows), count if articles is None else len(articles)), np.int64)
    for total, whole, days in zip(totals, months, loose, strict=True):
        due = store.due(whole)
        days += [day for month in due for day in store.days(month)]
        for views in ordered_map(store.views, set(whole) - set(due), workspace.resources.workers):
            total += views if articles is None else views[articles]

    if not any(loose):
        return totals

    slots = np.full(count + 1, -1, np.int32)  # Its last is for every outcome that is no article.
    slots[slice(count) if articles is None else articles] = np.arange(totals.shape[1])
    for file in workspace.views.files_for(itertools.chain(*loose)):
        _add_file(workspace, file, slots, loose, totals)
    return totals


def _add_file(workspace: Workspace, file: ViewFile, slots: Array, windows: Sequence[list[date]], totals: Array) -> None:
    """Add a file's views to the totals. A row's days are summed first, which spares a matrix and the compiler."""
    outcomes, bounds = workspace.resolver.outcomes(file), file.row_group_bounds

    def read(groups: RowGroups, group: int) -> tuple[Array, dict[int, Array]]:
        targets = slots.take(outcomes[bounds[group] : bounds[group + 1]].clip(min=-1))
        rows = np.flatnonzero(targets >= 0)
        sums = sum_windows(file, groups, group, windows) if len(rows) else {}
        return targets[rows].astype(np.intp), {window: views[rows].astype(np.int64) for window, views in sums.items()}

    for targets, sums in file.map_row_groups(read, workspace.resources.workers):
        for window, views in sums.items():
            np.add.at(totals[window], targets, views)


def sum_windows(file: ViewFile, groups: RowGroups, group: int, windows: Sequence[Sequence[date]]) -> dict[int, Array]:
    """Give each row's views in each window that the file has days of."""
    sums: dict[int, Array] = {}
    held = [[day for day in days if day in file.daily_totals] for days in windows]
    table = groups.read(group, sorted({day_column(day) for days in held for day in days}))
    for window, days in enumerate(held):
        if days:
            fits = sum(map(file.daily_totals.__getitem__, days)) < 2**32
            sums[window] = np.zeros(len(table), np.uint32 if fits else np.int64)
            for day in days:
                sums[window] += numbers(table[day_column(day)])
    return sums


def unlisted_views(store: ViewStore, day: date) -> int:
    """Give the most views that an article can have had on a day without being listed as much read."""
    return int(store.total(day) * _LISTED_SHARE)


class MonthSummed(NamedTuple):
    totals: pa.Table
    much_read: list[pa.Table]  # For each day that has views.


class MonthTotals:
    """The cached totals of whole months, with a row for each article.

    The columns are `views`, `desktop`, `peak_views`, `peak_day` (of the month), and the views on one-sided days,
    `all_desktop` and `all_mobile`. A month's table ends before the articles that were made after it was cached.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._store = workspace, workspace.views
        self._entries: dict[Month, Entry] = {}

    def split(self, days: Sequence[date]) -> tuple[list[Month], list[date]]:
        """Give the months of which `days` hold all views, and the days left over."""
        months, loose = [], []
        for month, group in itertools.groupby(days, Month.of):
            own = list(group)
            is_whole = own == self.days(month) and all(covers(file, own) for file in self._store.files_for(month.days))
            if is_whole:
                months.append(month)
            else:
                loose += own
        return months, loose

    def views(self, month: Month) -> Array:
        with self._open(month, _TOTALS) as file:
            views = numbers(file.read(["views"], use_threads=False).column(0))
        count = len(self._workspace.snapshot.articles)
        return views[:count] if len(views) >= count else np.pad(views, (0, count - len(views)))

    def details(self, month: Month, articles: Array) -> dict[str, Array]:
        """Give every column for those articles."""
        with self._open(month, _TOTALS) as file:
            columns = {name: np.zeros(len(articles), np.int64) for name in file.schema.names}
            groups = np.where(articles < file.metadata.num_rows, articles // _GROUP_ROWS, -1)
            for group in set(groups.tolist()) - {-1}:
                inside, table = np.flatnonzero(groups == group), file.read_row_group(group, use_threads=False)
                for name, column in columns.items():
                    column[inside] = numbers(table[name])[articles[inside] % _GROUP_ROWS]
        return columns

    def much_read(self, days: list[date]) -> Iterator[tuple[int, Array, Array]]:
        """Yield for each day its `unlisted_views`, the articles that had more, and their views."""
        for month, of_month in itertools.groupby(days, Month.of):
            stored = self.days(month)
            with self._open(month, _MUCH_READ) as file:
                for day in of_month:
                    table = file.read_row_group(stored.index(day), use_threads=False)
                    yield unlisted_views(self._store, day), *map(numbers, table.columns)  # type: ignore[misc]

    def due(self, months: Iterable[Month]) -> list[Month]:
        """Give those of the months that are not cached, in order."""
        return sorted(month for month in set(months) if not self._entry(month).find())

    def prepare(self, months: Iterable[Month]) -> None:
        due = self.due(months)
        if not due:
            return
        from wiki_attention.counts.month_pass import sum_months

        with self._workspace.reporter.task("Summing months", len(due)) as advance:
            for month, summed in sum_months(self._workspace, {month: self.days(month) for month in due}):
                self.save(month, summed)
                advance(1)

    def save(self, month: Month, summed: MonthSummed) -> None:
        totals = summed.totals
        with self._entry(month).writing() as draft:
            _write(draft / _TOTALS, [totals.slice(at, _GROUP_ROWS) for at in range(0, len(totals) or 1, _GROUP_ROWS)])
            _write(draft / _MUCH_READ, summed.much_read)

    def days(self, month: Month) -> list[date]:
        """Give the month's days that have views."""
        return [day for day in month.days if self._store.status(day) != DayStatus.MISSING]

    def _entry(self, month: Month) -> Entry:
        if month not in self._entries:
            label, inputs = f"{self._store.selection}.{month}", self._workspace.resolver.key(month)
            self._entries[month] = self._workspace.cache.entry("totals", label, inputs)
        return self._entries[month]

    def _open(self, month: Month, name: str) -> pq.ParquetFile:
        try:
            return pq.ParquetFile(self._entry(month).require() / name, pre_buffer=False)
        except FileNotFoundError:
            raise StoreChangedError(f"the cached totals of {month}") from None


def _write(path: Path, row_groups: list[pa.Table]) -> None:
    with pq.ParquetWriter(
        path,
        row_groups[0].schema,
        compression="zstd",
        compression_level=1,
        use_dictionary=False,
        column_encoding="BYTE_STREAM_SPLIT",
        write_statistics=False,
        write_batch_size=2**16,
        max_rows_per_page=2**20,
    ) as writer:
        for table in row_groups:
            writer.write_table(table, row_group_size=2**26)
