"""The pass that sums each article's month for `MonthTotals`. It is compiled: NumPy is slow along rows this short."""

import itertools
from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, numbers
from wiki_attention.base.dates import Month
from wiki_attention.base.jit import kernel
from wiki_attention.counts.article_totals import MonthSummed, unlisted_views
from wiki_attention.counts.article_views import BUCKETS, BusyDays, map_article_days
from wiki_attention.counts.bots import has_both_devices, one_sided_views
from wiki_attention.workspace import Workspace


class DaysSummed(NamedTuple):
    """Some days of one month, by article."""

    days: list[date]
    views: Array
    peak_views: Array
    peak_day: Array  # Of the month.
    much_read: list[pa.Table]  # For each day, the `article` and `views` of those above `unlisted_views`.
    judged: Array  # The articles that the bot rule judges. The next is beside it.
    one_sided: Array  # The views on days that were nearly all desktop, then on those nearly all mobile.


@kernel
def _sums_and_peaks(matrix: Array, days: Array, sums: Array, peaks: Array, peak_days: Array) -> None:
    for row in range(len(sums)):
        total = best = np.int64(0)
        for column in range(len(days)):
            views = np.int64(matrix[row, np.uint64(column)])
            total += views
            best = max(best, views << 8 | (255 - column))  # Of equal days, the first wins.
        sums[row], peaks[row], peak_days[row] = total, best >> 8, days[255 - (best & 255)]


@kernel
def _add_by_article(views: Array, outcomes: Array, sums: Array) -> None:
    for row in range(len(outcomes)):
        if outcomes[row] >= 0:
            sums[np.uint64(outcomes[row])] += views[row]


def month_tables(workspace: Workspace, months: list[list[date]]) -> Iterator[tuple[Month, MonthSummed]]:
    """Yield the totals of each month, which is given by its days."""
    runs = map_article_days(workspace, itertools.chain(*months), lambda *run: sum_days(workspace, *run))
    for month, of_month in itertools.groupby(runs, lambda run: Month.of(run.days[0])):
        yield month, month_table(workspace, month, of_month)


def sum_days(workspace: Workspace, days: list[date], matrix: Array, busy: BusyDays) -> DaysSummed:
    """Sum one run of `map_article_days`."""
    count = len(matrix) - BUCKETS
    wide = np.uint32 if sum(map(workspace.views.total, days)) < 2**32 else np.int64
    views, peak_views, peak_day = np.empty(count, wide), np.empty(count, matrix.dtype), np.empty(count, np.uint8)
    _sums_and_peaks(matrix, np.array([day.day for day in days]), views, peak_views, peak_day)
    limits = [unlisted_views(workspace.views, day) for day in days]
    busiest, much_read = np.flatnonzero(peak_views > min(limits)).astype(np.int32), []
    for counts, limit in zip(matrix[busiest].T, limits, strict=True):
        listed = counts > limit
        much_read.append(pa.table({"article": busiest[listed], "views": counts[listed].astype(np.int64)}))
    judged, rows = np.unique(busy.articles, return_inverse=True)
    by_day = np.zeros((2, len(judged), len(days)), np.int64)
    for layer, amounts in zip(by_day, (busy.views, busy.desktop), strict=True):
        np.add.at(layer, (rows, busy.columns), amounts)
    one_sided = one_sided_views(by_day[0], by_day[1], has_both_devices(workspace.views, days))
    return DaysSummed(days, views, peak_views, peak_day, much_read, judged, np.sum(one_sided, axis=2))


def month_table(workspace: Workspace, month: Month, runs: Iterable[DaysSummed]) -> MonthSummed:
    """Join the runs, in order, that hold all of a month's views."""
    count = len(workspace.snapshot.articles)
    views, peak_views, desktop, all_desktop, all_mobile = np.zeros((5, count), np.int64)
    peak_day, much_read = np.zeros(count, np.uint8), []
    for run in runs:
        views += run.views
        much_read += run.much_read
        np.copyto(peak_day, run.peak_day, where=run.peak_views > peak_views)
        np.maximum(peak_views, run.peak_views, out=peak_views)
        all_desktop[run.judged] += run.one_sided[0]
        all_mobile[run.judged] += run.one_sided[1]
    for file in workspace.views.files_for(month.days):
        outcomes = workspace.resolver.outcomes(file)
        tables = file.map_row_groups(lambda groups, group: groups.read(group, ["desktop"]), workspace.resources.workers)
        for start, table in zip(file.row_group_bounds, tables, strict=False):
            _add_by_article(numbers(table.column(0)), outcomes[start : start + len(table)], desktop)
    columns: dict[str, Array] = {
        "views": views,
        "desktop": desktop,
        "peak_views": peak_views,
        "peak_day": peak_day,
        "all_desktop": all_desktop,
        "all_mobile": all_mobile,
    }
    narrow = np.int32 if views.max(initial=0) < 2**31 else np.int64
    return MonthSummed(pa.table({name: column.astype(narrow) for name, column in columns.items()}), much_read)
