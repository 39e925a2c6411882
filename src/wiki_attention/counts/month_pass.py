"""The pass that sums each article's month for `MonthTotals`. It is compiled: NumPy is slow along rows this short."""

import itertools
import threading
from collections import deque
from collections.abc import Iterator
from datetime import date

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, numbers
from wiki_attention.base.dates import Month
from wiki_attention.base.jit import kernel
from wiki_attention.counts.article_totals import MonthSummed, unlisted_views
from wiki_attention.counts.article_views import BUCKETS, BusyDays, map_article_days
from wiki_attention.counts.bots import has_both_devices, one_sided_views
from wiki_attention.workspace import Workspace

_DAY_BITS = 5


@kernel
def _add_days(matrix: Array, days: Array, least: int, sums: Array, peaks: Array, is_much_read: Array) -> None:
    """Add to each article's sum, and raise its peak: its highest count, above the day that had it."""
    for row in range(len(sums)):
        total = best = np.int64(0)
        for column in range(len(days)):
            views = np.int64(matrix[row, np.uint64(column)])
            total += views
            best = max(best, views << _DAY_BITS | 31 - days[column])  # Of equal days, the first wins.
        sums[row], peaks[row], is_much_read[row] = sums[row] + total, max(peaks[row], best), best >> _DAY_BITS > least


@kernel
def _add_by_article(views: Array, outcomes: Array, sums: Array) -> None:
    for row in range(len(outcomes)):
        if outcomes[row] >= 0:
            sums[np.uint64(outcomes[row])] += views[row]


class MonthSums:
    """A month's totals in the making. `add` every run of its days, from any thread, in any order, then `finish`."""

    def __init__(self, workspace: Workspace, month: Month) -> None:
        self._workspace, self._month, self._lock = workspace, month, threading.Lock()
        self._sums: Array | None = None  # Views and peaks. They take no memory before the month's turn.
        self._much_read: dict[date, pa.Table] = {}
        self._one_sided: list[tuple[Array, Array]] = []

    def add(self, days: list[date], matrix: Array, busy: BusyDays) -> None:
        """Take in one run of `map_article_days`."""
        store, count = self._workspace.views, len(matrix) - BUCKETS
        limits, is_much_read = [unlisted_views(store, day) for day in days], np.empty(count, np.bool_)
        with self._lock:
            if self._sums is None:
                self._sums = np.zeros((2, count), np.int64)
            _add_days(matrix, np.array([day.day for day in days]), min(limits), *self._sums, is_much_read)  # type: ignore[call-arg]
        busiest = np.flatnonzero(is_much_read).astype(np.int32)
        for day, counts, limit in zip(days, matrix[busiest].T, limits, strict=True):
            listed = counts > limit
            self._much_read[day] = pa.table({"article": busiest[listed], "views": counts[listed].astype(np.int64)})

        judged, rows = np.unique(busy.articles, return_inverse=True)
        by_day = np.zeros((2, len(judged), len(days)), np.int64)
        for layer, amounts in zip(by_day, (busy.views, busy.desktop), strict=True):
            np.add.at(layer, (rows, busy.columns), amounts)
        one_sided = one_sided_views(by_day[0], by_day[1], has_both_devices(store, days))
        self._one_sided.append((judged, np.sum(one_sided, axis=2)))

    def finish(self) -> MonthSummed:
        assert self._sums is not None
        workspace, (views, peaks) = self._workspace, self._sums
        narrow = np.int32 if views.max(initial=0) < 2**31 else np.int64
        desktop, all_desktop, all_mobile = np.zeros((3, len(views)), narrow)
        for judged, (on_desktop, on_mobile) in self._one_sided:
            all_desktop[judged] += on_desktop
            all_mobile[judged] += on_mobile
        for file in workspace.views.files_for(self._month.days):
            outcomes = workspace.resolver.outcomes(file)
            tables = file.map_row_groups(lambda groups, at: groups.read(at, ["desktop"]), workspace.resources.workers)
            for start, table in zip(file.row_group_bounds, tables, strict=False):
                _add_by_article(numbers(table.column(0)), outcomes[start : start + len(table)], desktop)
        totals = {
            "views": views.astype(narrow),
            "desktop": desktop,
            "peak_views": (peaks >> _DAY_BITS).astype(narrow),
            "peak_day": 31 - (peaks.astype(np.int32) & 31),
            "all_desktop": all_desktop,
            "all_mobile": all_mobile,
        }
        return MonthSummed(pa.table(totals), [self._much_read[day] for day in sorted(self._much_read)])


def sum_months(workspace: Workspace, months: dict[Month, list[date]]) -> Iterator[tuple[Month, MonthSummed]]:
    """Yield the totals of each month, which is given with its days."""
    sums = {month: MonthSums(workspace, month) for month in months}

    def work(days: list[date], matrix: Array, busy: BusyDays) -> Month:
        sums[Month.of(days[0])].add(days, matrix, busy)
        return Month.of(days[0])

    for month, runs in itertools.groupby(map_article_days(workspace, itertools.chain(*months.values()), work)):
        deque(runs, 0)
        yield month, sums.pop(month).finish()
