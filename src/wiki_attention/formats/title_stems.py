"""Ruling out most logged titles, by their first bytes alone, as spellings of a few wanted ones.

A title's stems are hashes of the 6 and of the 14 bytes after its first letter. If a logged title starts with 8 or
with 16 clean bytes, normalising it cannot change that stem, whatever follows.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, read_only, text_buffers
from wiki_attention.base.jit import helper, kernel
from wiki_attention.formats.scanning import padded, starts_clean, word_at

_STEM_BITS = 18
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@helper
def _stems(text: Array, at: int) -> tuple[np.uint64, np.uint64]:
    short = (word_at(text, at) << np.uint64(16)) * _MULTIPLIER
    long = (short + word_at(text, at + 6)) * _MULTIPLIER
    return short >> np.uint64(64 - _STEM_BITS), long >> np.uint64(64 - _STEM_BITS)


@kernel
def _fill_stems(text: Array, starts: Array, stems: Array) -> None:
    for row in range(len(stems)):
        stems[row, 0], stems[row, 1] = _stems(text, starts[row])


def title_stems(titles: pa.Array) -> Array:
    """Give the two stems of each normal title. One that a title is too short to have is arbitrary."""
    text, offsets = text_buffers(pc.utf8_slice_codeunits(titles, 1, 15))
    stems = np.empty((len(titles), 2), np.uint32)
    _fill_stems(padded(text.data), offsets.astype(np.int64), stems)
    return stems


@kernel
def _find_candidates(text: Array, starts: Array, ends: Array, is_wanted: Array, rows: Array) -> int:
    count = 0
    for row in range(len(starts)):
        start, length = starts[row], ends[row] - starts[row]
        short, long = _stems(text, start + 1)
        has_short = (length >= 8) & starts_clean(text, start, start + 8)
        has_long = (length >= 16) & starts_clean(text, start, start + 16)
        rows[np.uint64(count)] = row
        count += (is_wanted[short] | (not has_short)) & (is_wanted[long] | (not has_long))
    return count


class StemFilter:
    """Knows the stems of the wanted titles."""

    def __init__(self, stems: Array) -> None:
        self._is_wanted = np.zeros(2**_STEM_BITS, np.bool_)
        self._is_wanted[stems] = True

    def candidates(self, text: Array, starts: Array, ends: Array) -> Array:
        """Give the rows whose logged titles, in padded text, may be spellings of the wanted ones."""
        rows = np.empty(len(starts), np.int64)
        return rows[: _find_candidates(read_only(text), read_only(starts), read_only(ends), self._is_wanted, rows)]
