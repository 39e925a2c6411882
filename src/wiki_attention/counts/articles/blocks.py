"""The layout of a month's daily views, in which one day of all articles and all days of one are both quick to read.

Articles are cut into blocks. The table has a row for each block and day, in that order. Nearly every count fits in a
byte, so `low` holds compressed bytes, and `high` the counts that those bytes mark as too large.
"""

import bisect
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
        self._runs = np.column_stack([firsts, wanted[firsts], np.diff(firsts, append=len(wanted))]).tolist()

    def read(self, block: int, columns: Array | range) -> Array:
        """Give the views, by day and article, of a block's first articles or of those at some distinct, rising positions.

        Articles that were made after the table have none.
        """
        held = int(self._sizes[block]) if block < len(self._sizes) else 0
        views, count = np.zeros((self._days, len(columns)), self._high.dtype), bisect.bisect_left(columns, held)
        for place, day, days in self._runs if count else ():
            first = block * self._stored + day
            packed = self._low[self._low_offsets[first] : self._low_offsets[first + days]]
            low = np.frombuffer(_CODEC.decompress(packed, days * held), np.uint8).reshape(days, held)
            own, high = views[place : place + days, :count], self._high[self._high_offsets[first] :]
            own[:] = chosen = low if count == held else low[:, columns[:count]]
            rows, places = np.divmod(np.flatnonzero(chosen == _TOO_LARGE), count)
            if count == held:
                own[rows, places] = high[: len(rows)]
            elif len(rows):
                cells = rows * held + np.asarray(columns)[places]
                own[rows, places] = high[np.flatnonzero(low == _TOO_LARGE).searchsorted(cells)]
        return views
