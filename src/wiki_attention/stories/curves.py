"""The daily views of bursts, in the form in which they are kept."""

from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array, expand_ranges, offsets_of

_PAGE_BITS = 32
NO_PAGE = 2**_PAGE_BITS - 1  # The page of a broad shift.


class Curves(NamedTuple):
    """Stretches of bursts. A burst has one for each run of days, such as a month, through which it was followed.

    Days are ordinals. `views` and `baselines` hold the days of each stretch in turn, with 0 on incomplete ones.
    """

    bursts: Array  # As `burst_keys` gives them.
    firsts: Array
    lengths: Array
    spreads: Array
    views: Array
    baselines: Array

    @property
    def pages(self) -> Array:
        return self.bursts & NO_PAGE

    @property
    def excess(self) -> Array:
        return self.views - self.baselines

    def sums(self, cells: Array) -> Array:
        """Sum values that lie beside `views`, by stretch."""
        return np.add.reduceat(cells, offsets_of(self.lengths)[:-1])

    def overlapping(self, first: int, last: int) -> Array:
        """Give the stretches that have any of the days from one ordinal to another."""
        return np.flatnonzero((self.firsts <= last) & (self.firsts + self.lengths > first))

    def holding(self, pages: Array, days: Array) -> Array:
        """Give the stretch that holds each of some pages on its day, or -1."""
        keys = self.pages << _PAGE_BITS | self.firsts
        if not len(keys):
            return np.full(len(days), -1)
        order = np.argsort(keys)
        found = order[keys[order].searchsorted(pages.astype(np.int64) << _PAGE_BITS | days, "right") - 1]
        ages = days - self.firsts[found]
        return np.where((self.pages[found] == pages) & (ages >= 0) & (ages < self.lengths[found]), found, -1)

    def cells(self, stretches: Array, offsets: Array) -> tuple[Array, Array, Array]:
        """List the days of some stretches: each one's position in `views`, its place in `stretches`, and its date."""
        cells, owners = expand_ranges(offsets[stretches], offsets[stretches + 1])
        return cells, owners, cells + (self.firsts[stretches] - offsets[stretches])[owners]


NO_CURVES = Curves(*[np.empty(0, np.int64)] * 3, *[np.empty(0)] * 3)


def burst_keys(pages: Array, starts: Array) -> Array:
    """Identify bursts by their pages and first days, which no later day changes."""
    return starts.astype(np.int64) << _PAGE_BITS | pages
