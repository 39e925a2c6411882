"""The layout of a month's daily views, in which one day of all pages and all days of one are both quick to read.

Pages are cut into blocks. The table has a row for each block and day, in that order. Nearly every count fits in a
byte, so `low` holds compressed bytes, and `high` the counts that those bytes mark as too large.
"""

import bisect
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, numbers, single_array

BLOCK = 8000  # Not a power of two, so that an article's days do not compete for one line of the processor's cache.
_TOO_LARGE = 255
_CODEC = pa.Codec("zstd", 1)


def pack_day(views: Array) -> pa.Table:
    """Make the rows of one day from every page's views."""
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
    """Reads some of the days in a month's table. `wanted` are their positions, in order, among the `stored` many.

    `origin` is the place of the page with the number 0, at the start of a block.
    """

    def __init__(self, table: pa.Table, stored: int, wanted: Array, origin: int = 0) -> None:
        self._origin = origin
        self._stored, self._wanted, self._sizes = stored, wanted, numbers(table["articles"])[::stored]
        self._low, self._high = single_array(table["low"]), single_array(table["high"])

    def read(self, articles: Array | range) -> Array:
        """Give the views, by day and article, of distinct articles in order. Those newer than the table have none."""
        origin = self._origin
        articles = (
            range(articles.start + origin, articles.stop + origin) if isinstance(articles, range) else articles + origin
        )
        held = articles[: bisect.bisect_left(articles, self._sizes.sum())]
        if not len(held):
            return np.zeros((len(self._wanted), len(articles)), np.uint32)
        if isinstance(held, range):
            low, high = self._unpack(np.arange(held[0] // BLOCK, held[-1] // BLOCK + 1))
            views = low.astype(high.dtype)
            views.ravel()[np.flatnonzero(low == _TOO_LARGE)] = high
            views = views[:, held[0] % BLOCK :][:, : len(held)]
        else:
            blocks, places = np.unique(held // BLOCK, return_inverse=True)
            (low, high), columns = self._unpack(blocks), places * BLOCK + held % BLOCK
            views = low.take(columns, axis=1).astype(high.dtype)
            days, large = np.divmod(np.flatnonzero(views == _TOO_LARGE), len(columns))
            if len(large):
                ranks = np.flatnonzero(low == _TOO_LARGE).searchsorted(days * low.shape[1] + columns[large])
                views[days, large] = high[ranks]
        return views if len(held) == len(articles) else np.pad(views, ((0, 0), (0, len(articles) - len(held))))

    def _unpack(self, blocks: Array) -> tuple[Array, Array]:
        """Give those blocks' bytes by day and article, and in the same order the counts that are too large for them."""
        rows = (blocks * self._stored + self._wanted[:, None]).ravel()
        is_run = len(blocks) == 1 and rows[-1] - rows[0] == len(rows) - 1
        packed, high = (own[rows[0] : rows[-1] + 1] if is_run else own.take(rows) for own in (self._low, self._high))
        _, offsets, content = packed.buffers()
        start, end = np.frombuffer(offsets, np.int64)[[packed.offset, packed.offset + len(packed)]]
        # Frames that follow each other are unpacked by one call.
        low = _CODEC.decompress(content[start:end], len(self._wanted) * self._sizes[blocks].sum())
        return np.frombuffer(low, np.uint8).reshape(len(self._wanted), -1), numbers(high.flatten())
