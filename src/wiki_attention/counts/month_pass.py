"""The pass that makes the files of `MonthTotals`."""

import itertools
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, numbers, single_array
from wiki_attention.base.dates import Month
from wiki_attention.counts.article_views import map_article_views
from wiki_attention.counts.bots import has_both_devices, one_sided_views
from wiki_attention.counts.kernels import add_by_article, sums_and_peaks
from wiki_attention.counts.pages.reading import busy_desktop
from wiki_attention.store.view_file import BUSY_VIEWS
from wiki_attention.workspace import Workspace


class _Run(NamedTuple):
    days: list[date]
    views: Array
    peak_views: Array
    peak_day: Array
    busy: Array  # The articles with a busy day.
    busy_views: Array  # Theirs, by day.


def month_tables(workspace: Workspace, months: list[list[date]]) -> Iterator[tuple[Month, pa.Table]]:
    """`months` holds each one's days."""
    count = len(workspace.snapshot.articles)

    def summarise(days: list[date], matrix: Array) -> _Run:
        views, peak_views, peak_day = sums_and_peaks(matrix, [day.day for day in days], count)
        busy = np.flatnonzero(peak_views >= BUSY_VIEWS)
        return _Run(days, views, peak_views, peak_day, busy, matrix[busy])

    runs = map_article_views(workspace, itertools.chain(*months), summarise)
    for month, of_month in itertools.groupby(runs, lambda run: Month.of(run.days[0])):
        yield month, _month_table(workspace, of_month, count)


def _month_table(workspace: Workspace, runs: Iterator[_Run], count: int) -> pa.Table:
    views, peak_views, all_desktop, all_mobile = np.zeros((4, count), np.int64)
    peak_day, busy_runs = np.zeros(count, np.int32), []
    for run in runs:
        views += run.views
        np.copyto(peak_day, run.peak_day, where=run.peak_views > peak_views)
        np.maximum(peak_views, run.peak_views, out=peak_views)
        busy_runs.append((run.days, run.busy, run.busy_views))

    busy = np.flatnonzero(peak_views >= BUSY_VIEWS)
    desktop, by_day, has_split = _desktop(workspace, Month.of(busy_runs[0][0][0]), busy, count)
    for days, articles, counts in busy_runs:
        cells = np.ix_(np.searchsorted(busy, articles), np.array([day.day - 1 for day in days]))
        suspect = one_sided_views(counts * has_split[cells], by_day[cells], has_both_devices(workspace.views, days))
        all_desktop[articles] += suspect[0]
        all_mobile[articles] += suspect[1]
    columns = {
        "views": views,
        "desktop": desktop,
        "peak_views": peak_views,
        "peak_day": peak_day,
        "all_desktop": all_desktop,
        "all_mobile": all_mobile,
    }
    narrow = np.int32 if views.max(initial=0) < 2**31 else np.int64
    return pa.table({name: column.astype(narrow) for name, column in columns.items()})


def _desktop(workspace: Workspace, month: Month, busy: Array, count: int) -> tuple[Array, Array, Array]:
    """Every article's desktop views; then for the busy ones by day, those of their busy rows, and if any."""
    desktop, slots = np.zeros(count, np.int64), np.full(count + 1, -1, np.int32)
    slots[busy] = np.arange(len(busy))
    by_day = np.zeros((len(busy), len(month.days)), np.int64)
    has_split = np.zeros(by_day.shape, np.bool_)
    for file in workspace.views.files_for(month.days):
        outcomes, bounds = workspace.resolver.outcomes(file), file.row_group_bounds
        columns = slice(file.days[0].day - 1, file.days[-1].day)
        tables = file.map_row_groups(
            lambda groups, group: groups.read(group, ["desktop", "desktop_by_day"]), workspace.resources.workers
        )
        for start, table in zip(bounds, tables, strict=False):
            own = outcomes[start : start + len(table)]
            add_by_article(numbers(table["desktop"]), own, desktop)
            rows, counts = busy_desktop(file, file.days, single_array(table["desktop_by_day"]))
            targets = slots[own[rows].clip(min=-1)]
            np.add.at(by_day[:, columns], targets[targets >= 0], counts[targets >= 0])
            has_split[targets[targets >= 0], columns] = True
    return desktop, by_day, has_split
