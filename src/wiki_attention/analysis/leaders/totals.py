"""Every article's views over ranges of days. A whole month's are worked out once, then kept."""

import itertools
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from wiki_attention import __version__
from wiki_attention.analysis.pages.reading import covers
from wiki_attention.base.arrays import Array, numbers
from wiki_attention.base.atomic import atomic_path
from wiki_attention.base.dates import Month
from wiki_attention.base.fingerprint import fingerprint
from wiki_attention.store.view_file import RowGroups
from wiki_attention.store.views import DayStatus
from wiki_attention.workspace import Workspace

_GROUP_ROWS = 2**17


def window_totals(
    workspace: Workspace, windows: Sequence[Sequence[date]], articles: Array | None = None
) -> list[Array]:
    """For each window of days, the views of every article or of those given. No day is read twice."""
    count = len(workspace.snapshot.articles)
    chosen = slice(count) if articles is None else articles
    store = MonthTotals(workspace)
    totals: dict[int, Array] = {}

    def add(window: int, views: Array) -> None:
        totals[window] = views if window not in totals else np.add(totals[window], views, dtype=np.int64)

    months, loose = zip(*map(store.split, windows), strict=True)
    store.prepare(itertools.chain(*months))
    for window, whole in enumerate(months):
        for month in whole:
            add(window, store.views(month)[chosen])
    if any(loose):
        from wiki_attention.analysis.article_views import map_article_views
        from wiki_attention.analysis.leaders.kernels import sum_columns

        def sum_windows(run: list[date], matrix: Array) -> list[tuple[int, Array]]:
            columns = [[at for at, day in enumerate(run) if day in days] for days in map(set, loose)]
            return [(window, sum_columns(matrix, own)[chosen]) for window, own in enumerate(columns) if own]

        for parts in map_article_views(workspace, set().union(*loose), sum_windows):
            for window, views in parts:
                add(window, views)
    return [totals[window] for window in range(len(windows))]


class MonthTotals:
    """A file for each month with a row for each article: `views`, `desktop`, `peak_views`, `peak_day` (of the
    month), and the views on one-sided days, `all_desktop` and `all_mobile`."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._store = workspace, workspace.views
        self._folder = workspace.resolver.folder / "totals" / workspace.views.selection

    def split(self, days: Sequence[date]) -> tuple[list[Month], list[date]]:
        """The months that `days` hold all views of, and the days left over."""
        months, loose = [], []
        for month, group in itertools.groupby(days, Month.of):
            own = list(group)
            is_whole = own == self._days(month) and all(covers(file, own) for file in self._store.files_for(month.days))
            if is_whole:
                months.append(month)
            else:
                loose += own
        return months, loose

    def views(self, month: Month) -> Array:
        with RowGroups(self._path(month)) as groups:
            parts = (groups.read(group, ["views"]) for group in range(groups.footer.num_row_groups))
            return np.concatenate([numbers(part.column(0)) for part in parts])

    def details(self, month: Month, articles: Array) -> dict[str, Array]:
        """Every column, for those articles."""
        with RowGroups(self._path(month)) as groups:
            columns = {name: np.zeros(len(articles), np.int64) for name in groups.footer.schema.names}
            for group in np.unique(articles // _GROUP_ROWS).tolist():
                inside, table = np.flatnonzero(articles // _GROUP_ROWS == group), groups.read(group)
                for name, column in columns.items():
                    column[inside] = numbers(table[name])[articles[inside] % _GROUP_ROWS]
        return columns

    def prepare(self, months: Iterable[Month]) -> None:
        due = sorted({month for month in months if not self._path(month).is_file()})
        if not due:
            return
        from wiki_attention.analysis.leaders.month_pass import month_tables

        with self._workspace.reporter.task("Summing months", len(due)) as advance:
            for month, table in month_tables(self._workspace, [self._days(month) for month in due]):
                with atomic_path(self._path(month)) as draft:
                    pq.write_table(
                        table,
                        draft,
                        row_group_size=_GROUP_ROWS,
                        compression="zstd",
                        compression_level=1,
                        use_dictionary=False,
                        column_encoding="BYTE_STREAM_SPLIT",
                        write_statistics=False,
                        write_page_checksum=True,
                        write_batch_size=2**16,
                        max_rows_per_page=_GROUP_ROWS,
                    )
                advance(1)

    def _days(self, month: Month) -> list[date]:
        return [day for day in month.days if self._store.status(day) != DayStatus.MISSING]

    def _path(self, month: Month) -> Path:
        inputs = [file.key for file in self._store.files_for(month.days)]
        return self._folder / f"{month}.{fingerprint(__version__, inputs)}.parquet"
