"""The daily views of some distinct pages, whatever their source. A page's number is its place among them."""

from collections.abc import Sequence
from datetime import date
from functools import cached_property
from typing import Protocol

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array
from wiki_attention.counts.creation import creation_days
from wiki_attention.counts.pages.by_id import views_by_id
from wiki_attention.counts.pages.reading import DeviceSplit, device_split, page_views
from wiki_attention.counts.pages.rows import PageRows, RowsById, RowsByTitle
from wiki_attention.workspace import Workspace


class PageCounts(Protocol):
    """`days` are in order, and none of them is missing."""

    def __len__(self) -> int: ...

    def take(self, numbers: Array) -> "PageCounts":
        """Give the counts of some of the pages."""

    def views(self, days: Sequence[date], columns: Array | None = None, width: int = 0) -> Array:
        """Give views by page and day, with redirects and former titles folded in.

        `columns` rises with the days and gives each one's column, out of `width`; days that share one are summed.
        """

    def creation_days(self, days: Sequence[date]) -> Array:
        """Give each page the day before which it is `not_created`. Any day up to the first of `days` means none."""

    def device_split(self, days: Sequence[date]) -> DeviceSplit:
        """Give the pages' views with what is known of their devices."""


class StoredCounts:
    """The `PageCounts` of the store. `pages` are ids or, in a store without a snapshot, an Arrow array of titles."""

    def __init__(self, workspace: Workspace, pages: Array | pa.Array) -> None:
        self._workspace, self._pages = workspace, pages
        self.by_title = isinstance(pages, pa.Array)

    def __len__(self) -> int:
        return len(self._pages)

    def take(self, numbers: Array) -> "StoredCounts":
        return StoredCounts(self._workspace, self._pages.take(numbers))

    def views(self, days: Sequence[date], columns: Array | None = None, width: int = 0) -> Array:
        if self.by_title:
            return page_views(self._workspace, self.rows, days, columns, width)
        return views_by_id(self._workspace, self._pages, days, columns, width)

    def creation_days(self, days: Sequence[date]) -> Array:
        if self.by_title or not days:
            return np.full(len(self), date.min, "datetime64[D]")
        return creation_days(self._workspace, self._pages, since=days[0])

    def device_split(self, days: Sequence[date]) -> DeviceSplit:
        return device_split(self._workspace, self.rows, days)

    @cached_property
    def rows(self) -> PageRows:
        return (RowsByTitle if self.by_title else RowsById)(self._workspace, self._pages)
