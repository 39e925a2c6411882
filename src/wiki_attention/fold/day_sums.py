"""Sums by slot and day, to which rows are added in any order.

A slot's days are 16-bit numbers that fill one line of the processor's cache, so a row costs one trip to memory. What
overflows is carried to a list, which stays short: each entry stands for 65,536 views or more.
"""

from collections.abc import Iterator

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.jit import kernel
from wiki_attention.formats.scanning import AHEAD, prefetch

_DAYS, _BITS = 32, 16
_TILE = 4000  # So many slots are transposed at once, within the processor's cache.


@kernel
def _add_rows(counts: Array, first_day: int, slots: Array, low: Array, carries: Array, carried_slots: Array) -> int:
    carried = 0
    for row in range(len(slots)):
        prefetch(low, _DAYS * slots[min(row + AHEAD, len(slots) - 1)])
        own, column, overflow = low[_DAYS * slots[row] + first_day :], counts[:, row], 0
        for day in range(len(column)):
            own[day] = total = np.int64(own[day]) + column[day]
            overflow |= total
        if overflow >> _BITS:
            for day in range(len(column)):
                carries[carried, day] = (np.int64(column[day]) - own[day] + 2**_BITS - 1) >> _BITS
            carried_slots[carried] = slots[row]
            carried += 1
    return carried


class DaySums:
    """A month's sums. Days are counted from 0."""

    def __init__(self, slots: int) -> None:
        self._slots, self._low = slots, np.zeros((-(-slots // _TILE), _TILE, _DAYS), np.uint16)
        self._carried_slots, self._carries = [np.empty(0, np.int64)], [np.empty((0, _DAYS), np.uint32)]

    def add(self, counts: Array, first_day: int, slots: Array) -> None:
        """Add counts, which are by day and row, to each row's slot."""
        carries, carried_slots = np.empty(counts.shape[::-1], np.uint32), np.empty_like(slots)
        if carried := _add_rows(counts, first_day, slots, self._low.ravel(), carries, carried_slots):
            self._carried_slots.append(carried_slots[:carried].copy())
            self._carries.append(np.pad(carries[:carried], ((0, 0), (first_day, _DAYS - first_day - len(counts)))))

    def drain(self, days: list[int], kind: type) -> Iterator[Array]:
        """Yield those days' sums by slot, as numbers of that kind. This uses the sums up."""
        by_day = self._low.reshape(-1, _DAYS, _TILE)
        slots, carries = np.concatenate(self._carried_slots), np.concatenate(self._carries)
        for tile, transposed in zip(self._low, by_day, strict=True):
            transposed[:] = tile.T
        del self._low
        for day in days:
            sums: Array = by_day[:, day].astype(kind).ravel()[: self._slots]
            np.add.at(sums, slots, carries[:, day].astype(kind) << _BITS)
            yield sums
