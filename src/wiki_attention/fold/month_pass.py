"""The one pass over a month's stored rows, which folds them into pages.

Sums are indexed by *slot*: a page's number plus an origin that makes room for the negative ones.
"""

import itertools
from collections.abc import Iterator
from datetime import date
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, numbers, read_only, single_array
from wiki_attention.base.jit import kernel
from wiki_attention.base.resources import ordered_map
from wiki_attention.fold import blocks
from wiki_attention.fold.numbering import FIRST_OTHER, OtherPages
from wiki_attention.formats.view_rows import MAX_COUNT
from wiki_attention.statistics.rises import least_views
from wiki_attention.store.snapshot import NOT_ARTICLE
from wiki_attention.store.view_file import RowGroups, ViewFile, busy_desktop, day_column
from wiki_attention.workspace import Workspace

_RUN_CELLS = 2**24  # The days that are summed at once have about so many counts, unless one day has more.


class FoldedMonth(NamedTuple):
    origin: int
    totals: pa.Table  # `views` and `desktop`, by slot.
    daily: pa.Table  # By slot, as `blocks` lays it out. NOT_ARTICLE includes the other pages.
    daily_desktop: pa.Table  # Likewise, for the days that daily files hold.
    busy_titles: pa.Table  # `page` and `title` of the rows whose devices the store has by day, in order of page.
    busy_daily: pa.Table  # In blocks too: those titles' views on each day, and then their desktop views.
    much_read: pa.Table  # Each `page` that had enough views on some day to count as raised.


@kernel
def _add_rows(counts: Array, rows: Array, slots: Array, rest_slot: int, sums: Array) -> None:
    """Add some rows' counts to their slots, and those of all other rows, which are most, to `rest_slot`."""
    rest = np.int64(0)
    for row in range(len(counts)):
        rest += np.int64(counts[np.uint64(row)])
    for at in range(len(rows)):
        count = np.int64(counts[rows[np.uint64(at)]])
        sums[slots[np.uint64(at)]] += count
        rest -= count
    sums[rest_slot] += rest


class _Busy(NamedTuple):
    """A row group's busy rows."""

    days: list[date]  # The file's.
    pages: Array
    titles: pa.Array
    have_ids: Array
    views: Array  # By day and row. It is filled in as the days are summed.
    desktop: Array


class _Group(NamedTuple):
    """Where a row group's rows go."""

    rows: Array
    slots: Array
    busy_rows: Array
    busy: _Busy


_Plans = dict[ViewFile, list[_Group]]


class MonthPass:
    """Folds the rows of a month, whose `days` are those with views."""

    def __init__(self, workspace: Workspace, days: list[date]) -> None:
        self._workspace, self._days, self._others = workspace, days, OtherPages(workspace)
        self._origin = -(self._others.lowest // blocks.BLOCK) * blocks.BLOCK
        self._rest, self._slots = self._origin + NOT_ARTICLE, self._origin + len(workspace.snapshot.articles)
        self._desktop, self._busy = np.zeros(self._slots, np.int64), list[_Busy]()
        self._daily_desktop: list[blocks.PackedDay] = []

    def fold(self) -> FoldedMonth:
        views, daily, much_read = np.zeros(self._slots, np.int64), [], []
        for sums, packed, raised in ordered_map(self._sum, self._runs(), self._workspace.resources.workers):
            for day in sums:
                views += day
            daily += packed
            much_read += raised
        narrow = np.int32 if views.max(initial=0) < 2**31 else np.int64
        pages = np.unique(np.concatenate(much_read)) - self._origin
        return FoldedMonth(
            self._origin,
            pa.table({"views": views.astype(narrow), "desktop": self._desktop.astype(narrow)}),
            blocks.pack_month(daily),
            blocks.pack_month(self._daily_desktop or [blocks.pack_day(views[:1])]),
            *self._busy_tables(),
            pa.table({"page": pages[pages >= 0]}),
        )

    def _runs(self) -> Iterator[tuple[list[date], _Plans]]:
        """Yield a few days at a time with their files. A file is planned once, and let go when its days are past."""
        width, plans = max(1, _RUN_CELLS // self._slots), _Plans()
        for files, group in itertools.groupby(self._days, lambda day: self._workspace.views.files_for([day])):
            alike = list(group)
            plans = {file: groups for file, groups in plans.items() if file.days[-1] >= alike[0]}
            desktop = np.zeros(self._slots, np.int64)
            plans |= {
                file: self._plan(file, desktop if len(file.days) == 1 else self._desktop)
                for file in files
                if file not in plans
            }
            self._desktop += desktop
            if self._workspace.views.has_daily_files(alike[0]):
                self._daily_desktop.append(blocks.pack_day(desktop))
            for start in range(0, len(alike), width):
                yield alike[start : start + width], {file: plans[file] for file in files}

    def _plan(self, file: ViewFile, on_desktops: Array) -> list[_Group]:
        """Read what all of a file's days have in common, and add its desktop views to `on_desktops`."""

        def read(groups: RowGroups, group: int) -> tuple[Array, _Group]:
            titles = cache(lambda: single_array(groups.read(group, ["title"]).column(0)))
            pages = self._others.number_rows(file, groups, group, titles)
            table, rows = groups.read(group, ["desktop", "desktop_by_day"]), np.flatnonzero(pages != NOT_ARTICLE)
            busy_rows, desktop = busy_desktop(file, file.days, single_array(table["desktop_by_day"]))
            kept = pages[busy_rows] != NOT_ARTICLE
            busy_rows, desktop = busy_rows[kept], desktop[kept].T
            named = titles().take(busy_rows) if len(busy_rows) else pa.array([], pa.string())
            have_ids = np.full(len(busy_rows), file.info.row_groups[group][1] > 0)
            busy = _Busy(file.days, pages[busy_rows], named, have_ids, np.zeros_like(desktop), desktop)
            places = rows.astype(np.uint32), (pages[rows] + self._origin).astype(np.uint32)
            return numbers(table["desktop"]), _Group(*places, busy_rows, busy)

        planned = []
        for counts, group in file.map_row_groups(read, self._workspace.resources.workers):
            _add_rows(read_only(counts), group.rows, group.slots, self._rest, on_desktops)
            self._busy.append(group.busy)
            planned.append(group)
        return planned

    def _sum(self, run: tuple[list[date], _Plans]) -> tuple[Array, list[blocks.PackedDay], list[Array]]:
        """Give some days' sums by slot, the same packed, and each day's much read slots."""
        days, plans = run
        totals = np.array(list(map(self._workspace.views.total, days)))
        sums = np.zeros((len(days), self._slots), np.uint32 if totals.max() <= MAX_COUNT else np.int64)
        for file, planned in plans.items():
            with file.open() as groups:
                for number, group in enumerate(planned):
                    columns = map(numbers, groups.read(number, list(map(day_column, days))).columns)
                    for day, counts, own in zip(days, columns, sums, strict=True):
                        _add_rows(counts, group.rows, group.slots, self._rest, own)
                        group.busy.views[(day - file.days[0]).days] = counts[group.busy_rows]
        sums[:, self._rest] += sums[:, : self._origin + FIRST_OTHER + 1].sum(axis=1, dtype=sums.dtype)
        least = np.ceil(least_views(totals)).astype(sums.dtype)
        return sums, list(map(blocks.pack_day, sums)), list(map(np.flatnonzero, sums >= least[:, None]))

    def _busy_tables(self) -> tuple[pa.Table, pa.Table]:
        """Line up the busy rows of all files.

        Rows that a file keeps apart stay apart, so that the same days of them are busy in daily and monthly files.
        """
        titles = pa.concat_arrays([each.titles for each in self._busy]).dictionary_encode()
        codes = numbers(titles.indices).astype(np.int64) << 1 | np.concatenate([each.have_ids for each in self._busy])
        pages = np.concatenate([each.pages for each in self._busy]).astype(np.int64)
        keys, places = np.unique(pages << 32 | codes, return_inverse=True)
        sums, first = np.zeros((2, len(self._days), len(keys)), np.int64), 0
        for days, group in itertools.groupby(self._busy, lambda each: each.days):
            counts = np.concatenate([np.stack([each.views, each.desktop]) for each in group], axis=2)
            own, first = places[first : first + counts.shape[2]], first + counts.shape[2]
            for day, kind in itertools.product(set(days) & set(self._days), range(2)):
                np.add.at(sums[kind, self._days.index(day)], own, counts[kind, days.index(day)].astype(np.int64))
        rows = sums.reshape(2 * len(self._days), -1).astype(np.uint32 if sums.max(initial=0) <= MAX_COUNT else np.int64)
        canonical = self._workspace.snapshot.namespaces.canonical(titles.dictionary.take((keys & (2**32 - 1)) >> 1))
        named = {"page": (keys >> 32).astype(np.int32), "title": canonical}
        return pa.table(named), blocks.pack_month(list(map(blocks.pack_day, rows)))
