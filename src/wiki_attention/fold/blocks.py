"""The layout of a month's daily views, in which one day of all pages and all days of one are both quick to read.

Pages are cut into blocks. `low` has a row for each block and day, in that order, with a byte for each page. The few
pages whose count is too large for a byte on some day are listed in `large`, and `views` holds all of their days.

The rows are compressed only if they are mostly zeros. Otherwise that would save a third of the room, and make reading
a list of pages ten times slower, since each page would cost its whole block.
"""

import bisect
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, numbers, run_starts

BLOCK = 8000  # Not a power of two, so that an article's days do not compete for one line of the processor's cache.
_TOO_LARGE = 255
MOST_IF_NOT_LARGE = _TOO_LARGE - 1
_SPARSE = 1 / 3  # A month is compressed if at most this share of its counts are above zero.
_CODEC = pa.Codec("zstd", 1)


class PackedDay(NamedTuple):
    low: Array  # By block and page.
    large: Array
    views: Array  # Beside `large`.


def pack_day(views: Array) -> PackedDay:
    """Pack one day of every page's views."""
    low = np.zeros((-(-len(views) // BLOCK), BLOCK), np.uint8)
    np.minimum(views, _TOO_LARGE, out=low.ravel()[: len(views)], casting="unsafe")
    large = np.flatnonzero(low == _TOO_LARGE)
    return PackedDay(low, large, views[large])


def pack_month(days: Sequence[PackedDay]) -> pa.Table:
    """Make a table of one row, whose cells are the lists `low`, `large` and `views`."""
    low = np.stack([day.low for day in days], axis=1)
    large = np.flatnonzero(low.max(axis=1) == _TOO_LARGE)
    views = low[large // BLOCK, :, large % BLOCK].astype(np.result_type(*(day.views for day in days)))
    for column, day in enumerate(days):
        views[large.searchsorted(day.large), column] = day.views
    if np.count_nonzero(low) <= _SPARSE * low.size:
        rows = pa.array([_CODEC.compress(row, asbytes=True) for row in low.reshape(-1, BLOCK)], pa.large_binary())
    else:
        rows = pa.Array.from_buffers(pa.binary(BLOCK), low.size // BLOCK, [None, pa.py_buffer(low)])
    lists = {"low": rows, "large": large, "views": views.ravel()}
    return pa.table({name: pa.LargeListArray.from_arrays([0, len(each)], each) for name, each in lists.items()})


class Blocks:
    """Reads some of the days in a month's table. `wanted` are their positions, in order, among the `stored` many.

    `origin` is the place of the page with the number 0, at the start of a block. Pages that are newer than the table
    have no views. Results are by day and page.
    """

    def __init__(self, table: pa.Table, stored: int, wanted: Array, origin: int = 0) -> None:
        self._stored, self._wanted, self._origin = stored, wanted, origin
        self._low, large, views = (table[name].chunk(0).values for name in ("low", "large", "views"))
        self._large, self._views = numbers(large), numbers(views).reshape(-1, stored)
        self._blocks = len(self._low) // stored

    @property
    def large(self) -> Array:
        """The pages, in order, of which `read_bytes` may give too little."""
        return self._large - self._origin

    def read(self, pages: Array | range) -> Array:
        """Give the views of distinct pages in order."""
        if isinstance(pages, range):
            first, views = pages.start + self._origin, self.read_bytes(pages).astype(self._views.dtype)
            rows = np.arange(*self._large.searchsorted([first, first + len(pages)]))
            columns = self._large[rows] - first
        else:
            slots = pages.astype(np.int64) + self._origin
            rows = self._large.searchsorted(slots)
            is_large = rows < len(self._large)
            is_large[is_large] = self._large[rows[is_large]] == slots[is_large]
            columns, rows = np.flatnonzero(is_large), rows[is_large]
            views = np.zeros((len(self._wanted), len(slots)), self._views.dtype)
            self._gather(slots, np.flatnonzero(~is_large & (slots < self._blocks * BLOCK)), views)
        views[:, columns] = self._views.take(rows, axis=0)[:, self._wanted].T
        return views

    def read_bytes(self, pages: range) -> Array:
        """Give the views of consecutive pages, each cut down to a byte."""
        first, skipped = divmod(pages.start + self._origin, BLOCK)
        blocks = range(first, first - -(skipped + len(pages)) // BLOCK)
        low = np.zeros((len(self._wanted), len(blocks), BLOCK), np.uint8)
        if held := blocks[: bisect.bisect_left(blocks, self._blocks)]:
            content, places, days = self._content(np.array(held))
            for own, day in zip(low, days, strict=True):
                own[: len(held)] = content[places[0] : places[-1] + 1, day]
        return low.reshape(len(low), -1)[:, skipped : skipped + len(pages)]

    def _gather(self, slots: Array, columns: Array, views: Array) -> None:
        """Fill some columns of `views` with the bytes of the slots that are beside them."""
        if not len(columns):
            return
        blocks, within = np.divmod(slots[columns], BLOCK)
        firsts = run_starts(blocks)
        content, places, days = self._content(blocks[firsts])
        cells = places.repeat(np.diff(firsts, append=len(blocks))) * content[0].size + within
        for own, day in zip(views, days, strict=True):
            own[columns] = content.ravel()[day * BLOCK :].take(cells)

    def _content(self, blocks: Array) -> tuple[Array, Array, Sequence[int]]:
        """Give bytes by block, day and page, and the places in them of those blocks and of the wanted days."""
        if pa.types.is_fixed_size_binary(self._low.type):
            content = np.frombuffer(self._low.buffers()[1], np.uint8, len(self._low) * BLOCK)
            return content.reshape(-1, self._stored, BLOCK), blocks, self._wanted.tolist()
        packed = self._low.take((blocks[:, None] * self._stored + self._wanted).ravel())
        # Frames that follow each other are unpacked by one call.
        content = np.frombuffer(_CODEC.decompress(packed.buffers()[2], len(packed) * BLOCK), np.uint8)
        return content.reshape(len(blocks), -1, BLOCK), np.arange(len(blocks)), range(len(self._wanted))
