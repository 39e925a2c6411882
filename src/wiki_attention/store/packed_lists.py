"""Lists of article numbers, one for each key, of which a few thousand are read without touching the rest.

The file has one column of bytes, in SHARDS record batches. A key's list is in batch `key % SHARDS`, at row
`key // SHARDS`. Each number takes the fewest whole bytes that every article's fits in, which is three for English.
"""

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, offsets_of

SHARDS = 64
SCHEMA = pa.schema({"articles": pa.large_binary()})


def number_width(article_count: int) -> int:
    """Return the bytes that one number takes."""
    return max(1, -(-article_count.bit_length() // 8))


class PackedLists:
    """A mapped file of lists. A list is in no order, and can name an article twice."""

    def __init__(self, table: pa.Table, article_count: int) -> None:
        self._shards, self._width = table.column(0).chunks, number_width(article_count)

    def read(self, keys: Array) -> tuple[Array, Array]:
        """Return the lists of these keys end to end, and their offsets. An unknown key has an empty list."""
        lists = [self._packed(key) for key in keys.tolist()]
        offsets = offsets_of(np.array(list(map(len, lists)), np.int64) // self._width)
        # Each number is read as four bytes, of which those of the next number are masked.
        words: Array = np.ndarray(offsets[-1], "<u4", b"".join([*lists, bytes(4)]), strides=self._width)
        return words & np.uint32(256**self._width - 1), offsets

    def _packed(self, key: int) -> bytes:
        shard, row = self._shards[key % SHARDS], key // SHARDS
        return shard[row].as_py() if row < len(shard) else b""
