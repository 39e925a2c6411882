"""The layout of a month's daily views, in which one day of all articles and all days of one are both quick to read.

Articles are cut into blocks. The table has a row for each block and day, in that order. Nearly every count fits in a
byte, so `low` holds compressed bytes, and `high` the counts that those bytes mark as too large.
"""

import itertools
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, numbers, run_starts, single_array

BLOCK = 8000  # Not a power of two, so that an article's days do not compete for one line of the processor's cache.
_TOO_LARGE = 255
_CODEC = pa.Codec("zstd", 1)


def pack_day(views: Array) -> pa.Table:
    """Make the rows of one day from every article's views."""
    low, starts = np.minimum(views, _TOO_LARGE).astype(np.uint8), np.arange(0, len(views), BLOCK)
    large, edges = np.flatnonzero(low == _TOO_LARGE), np.append(starts, len(views))
    columns = {
        "articles": np.diff(edges),
        "low": pa.array([_CODEC.compress(low[at : at + BLOCK], asbytes=True) for at in starts], pa.large_binary()),
        "high": pa.LargeListArray.from_arrays(large.searchsorted(edges), views[large]),
    }
    return pa.table(columns)


def pack_month(days: Sequence[pa.Table]) -> pa.Table:
    """Put the rows of some days in order of block."""
    table = pa.concat_tables(days, promote_options="permissive")
    return table.take(np.arange(len(table)).reshape(len(days), -1).T.ravel())


class Blocks:
    """Reads some of the days in a month's table. `wanted` are their positions, in order, among the `stored` many."""

    def __init__(self, table: pa.Table, stored: int, wanted: Array) -> None:
        self._stored, self._sizes, self._days = stored, numbers(table["articles"])[::stored], len(wanted)
        low, high = single_array(table["low"]), single_array(table["high"])
        self._low, self._low_offsets = low.buffers()[2], np.frombuffer(low.buffers()[1], np.int64)
        self._high, self._high_offsets = numbers(high.values), numbers(high.offsets)
        # Successive days lie side by side, and are unpacked by one call.
        firsts = run_starts(wanted - np.arange(len(wanted)))
        self._runs = list(zip(wanted[firsts].tolist(), np.diff(firsts, append=len(wanted)).tolist(), strict=True))

    def read(self, block: int, size: int) -> Array:
        """Give a block's views by day and article. Those of its `size` articles that the table lacks have none."""
        if block >= len(self._sizes):
            return np.zeros((self._days, size), self._high.dtype)
        held = int(self._sizes[block])  # It is more if new articles have left with a later month.
        views = np.zeros((self._days, max(size, held)), self._high.dtype)
        places = itertools.accumulate((days for _, days in self._runs), initial=0)
        for place, (day, days) in zip(places, self._runs, strict=False):
            first = block * self._stored + day
            packed = self._low[self._low_offsets[first] : self._low_offsets[first + days]]
            low = np.frombuffer(_CODEC.decompress(packed, days * held), np.uint8)
            own = views[place : place + days, :held]
            own[:] = low.reshape(days, held)
            if len(high := self._high[self._high_offsets[first] : self._high_offsets[first + days]]):
                own[np.divmod(np.flatnonzero(low == _TOO_LARGE), held)] = high
        return views[:, :size]
