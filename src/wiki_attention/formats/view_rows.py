"""Rows of views as a scanner hands them on, whatever file they came from."""

from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.jit import helper

ACCESS_METHODS = ("desktop", "mobile-web", "mobile-app")
NO_ID = 0
MAX_COUNT = 2**32 - 1

# A cell is 16 bits: the day's column, a desktop flag, and a count of 1 to 1,023.
# A count of 0 says that the real one is in the next two cells.
_COUNT_BITS = 10
_SMALL_COUNT = (1 << _COUNT_BITS) - 1


class ViewRows(NamedTuple):
    """Row `n` has the title `text[title_starts[n]:title_ends[n]]`, as it was logged, and the counts in
    `cells[cell_offsets[n]:cell_offsets[n + 1]]`, whose sum is `views[n]`."""

    text: Array  # uint8, padded
    title_starts: Array  # This and the next four are int64.
    title_ends: Array
    page_ids: Array
    views: Array
    cell_offsets: Array
    cells: Array  # uint16


@helper
def put_cell(cells: Array, at: int, column: int, desktop: bool, count: int) -> int:
    head = ((column << 1) | desktop) << _COUNT_BITS
    if 0 < count <= _SMALL_COUNT:
        cells[np.uint64(at)] = head | count
        return at + 1
    cells[at], cells[at + 1], cells[at + 2] = head, count & 0xFFFF, count >> 16
    return at + 3


@helper
def read_cell(cells: Array, at: int) -> tuple[int, int, int, int]:
    """Give the cell's column, desktop flag and count, and where the next cell starts."""
    cell = cells[np.uint64(at)] + 0  # Adding makes it a signed 64-bit number.
    count, after = cell & _SMALL_COUNT, at + 1
    if count == 0:
        count, after = cells[at + 1] + cells[at + 2] * 0x10000, at + 3
    return cell >> (_COUNT_BITS + 1), (cell >> _COUNT_BITS) & 1, count, after
