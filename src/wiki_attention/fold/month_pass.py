"""The one pass over a month's stored rows, which folds them into pages.

Sums are indexed by *slot*: a page's number plus an origin that makes room for the negative ones.
"""

import threading
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, numbers, single_array
from wiki_attention.fold import blocks
from wiki_attention.fold.day_sums import DaySums
from wiki_attention.fold.numbering import FIRST_OTHER, OtherPages
from wiki_attention.formats.view_rows import MAX_COUNT
from wiki_attention.statistics.rises import least_views
from wiki_attention.store.snapshot import NOT_ARTICLE
from wiki_attention.store.view_file import Rows, busy_desktop
from wiki_attention.store.views import ViewStore
from wiki_attention.workspace import Workspace


class FoldedMonth(NamedTuple):
    origin: int
    totals: pa.Table  # `views` and `desktop`, by slot.
    daily: pa.Table  # By slot, as `blocks` lays it out. NOT_ARTICLE includes the other pages.
    daily_desktop: pa.Table  # Likewise, for the days that daily files hold.
    busy_titles: pa.Table  # `page` and `title` of the rows whose devices the store has by day, in order of page.
    busy_daily: pa.Table  # In blocks too: those titles' views on each day, and then their desktop views.
    much_read: pa.Table  # Each `page` that had enough views on some day to count as raised.


class _Busy(NamedTuple):
    """A row group's busy rows."""

    days: list[date]  # The file's.
    pages: Array
    titles: pa.Array
    have_ids: Array
    counts: Array  # Views and desktop views, each by day and row.


class MonthPass:
    """Folds a month's rows, which may come in any order and from any thread, for the first so many `articles`."""

    def __init__(self, workspace: Workspace, articles: int) -> None:
        self._snapshot, self._others = workspace.snapshot, OtherPages(workspace)
        self._origin = -(self._others.lowest // blocks.BLOCK) * blocks.BLOCK
        self._sums, self._desktop = DaySums(self._origin + articles), np.zeros(self._origin + articles, np.int64)
        self._desktop_before = np.zeros_like(self._desktop)
        self._busy, self._daily_desktop = list[_Busy](), list[blocks.PackedDay]()
        self._lock = threading.Lock()

    def add(self, rows: Rows) -> None:
        pages, counts = self._others.number_rows(rows), rows.counts(rows.days)
        table, slots = rows.read(["desktop", "desktop_by_day"]), pages.astype(np.int64) + self._origin
        busy, desktop = busy_desktop(rows.days, rows.days, single_array(table["desktop_by_day"]))
        kept = pages[busy] != NOT_ARTICLE
        busy, both = busy[kept], np.stack([counts[:, busy[kept]], desktop[kept].T])
        titles = rows.titles.take(busy) if len(busy) else pa.array([], pa.string())
        with self._lock:
            self._sums.add(counts, rows.days[0].day - 1, slots)
            np.add.at(self._desktop, slots, numbers(table["desktop"]))
            self._busy.append(_Busy(rows.days, pages[busy], titles, np.full(len(busy), rows.by_id), both))

    def end_daily_files(self) -> None:
        """Keep the desktop views since the last call as one day's. Call it after each day that has daily files."""
        self._daily_desktop.append(blocks.pack_day(self._desktop - self._desktop_before))
        self._desktop_before = self._desktop.copy()

    def finish(self, store: ViewStore, days: list[date]) -> FoldedMonth:
        """Give the tables of those days, which are the month's days with views."""
        totals = np.array(list(map(store.total, days)))
        kind = np.uint32 if totals.max() <= MAX_COUNT else np.int64
        views, daily, much_read = np.zeros_like(self._desktop), [], []
        for sums, least in zip(self._sums.drain([day.day - 1 for day in days], kind), least_views(totals), strict=True):
            sums[self._origin + NOT_ARTICLE] += sums[: self._origin + FIRST_OTHER + 1].sum(dtype=kind)
            views += sums
            daily.append(blocks.pack_day(sums))
            much_read.append(np.flatnonzero(sums[self._origin :] >= int(np.ceil(least))))
        narrow = np.int32 if views.max(initial=0) < 2**31 else np.int64
        return FoldedMonth(
            self._origin,
            pa.table({"views": views.astype(narrow), "desktop": self._desktop.astype(narrow)}),
            blocks.pack_month(daily),
            blocks.pack_month(self._daily_desktop or [blocks.pack_day(views[:1])]),
            *self._busy_tables(days),
            pa.table({"page": np.unique(np.concatenate(much_read))}),
        )

    def _busy_tables(self, days: list[date]) -> tuple[pa.Table, pa.Table]:
        """Line up the busy rows of all files, by page and title.

        Rows that a file keeps apart stay apart, so that the same days of them are busy in daily and monthly files.
        """
        titles = pa.concat_arrays([each.titles for each in self._busy])
        ranks = numbers(pc.rank(titles, tiebreaker="dense")).astype(np.int64)
        pages = np.concatenate([each.pages for each in self._busy]).astype(np.int64)
        keys = pages << 32 | ranks << 1 | np.concatenate([each.have_ids for each in self._busy])
        _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        sums, first = np.zeros((len(firsts), 2, 31), np.int64), 0
        for each in self._busy:
            own, first = places[first : first + len(each.pages)], first + len(each.pages)
            np.add.at(sums[:, :, each.days[0].day - 1 : each.days[-1].day], own, each.counts.transpose(2, 0, 1))
        rows = sums[:, :, [day.day - 1 for day in days]].reshape(len(firsts), 2 * len(days)).T
        rows = rows.astype(np.uint32 if rows.max(initial=0) <= MAX_COUNT else np.int64, order="C")
        canonical = self._snapshot.namespaces.canonical(titles.take(firsts))
        named = {"page": pages[firsts].astype(np.int32), "title": canonical}
        return pa.table(named), blocks.pack_month(list(map(blocks.pack_day, rows)))
