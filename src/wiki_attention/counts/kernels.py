"""Compiled sums over a matrix of views. NumPy is slow along rows as short as these."""

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.jit import kernel


@kernel
def _sums_and_peaks(matrix: Array, days: Array, sums: Array, peaks: Array, peak_days: Array) -> None:
    for row in range(len(sums)):
        total = best = np.int64(0)
        for column in range(len(days)):
            views = np.int64(matrix[row, np.uint64(column)])
            total += views
            best = max(best, views << 8 | (255 - column))  # Of equal days, the first wins.
        sums[row], peaks[row], peak_days[row] = total, best >> 8, days[255 - (best & 255)]


@kernel
def add_by_article(views: Array, outcomes: Array, sums: Array) -> None:
    for row in range(len(outcomes)):
        if outcomes[row] >= 0:
            sums[np.uint64(outcomes[row])] += views[row]


def sums_and_peaks(matrix: Array, days: list[int], rows: int) -> tuple[Array, Array, Array]:
    """For the first rows: the sum, the highest count, and which of `days` had it."""
    sums, peaks, peak_days = np.empty(rows, np.int64), np.empty(rows, np.int64), np.empty(rows, np.int32)
    _sums_and_peaks(matrix, np.array(days), sums, peaks, peak_days)
    return sums, peaks, peak_days
