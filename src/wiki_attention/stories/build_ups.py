"""A build-up belongs to its news: the weeks before a war, a wedding or a final take no row of their own."""

import numpy as np

from wiki_attention.base.arrays import Array, offsets_of
from wiki_attention.stories.curves import Curves

_NEAR_PEAK = 2 / 3
_FAR_LARGER = 10

METHOD = (
    "A story was added to a larger one if most of its excess was on pages that went straight on into that one, while "
    f"they had at least {_NEAR_PEAK:.0%} of their peak or into a story {_FAR_LARGER} times as large."
)


def with_build_ups(curves: Curves, bursts: Array, sizes: Array, roots: Array, is_free: Array) -> Array:
    """Give each burst its story's number once build-ups are added to their news.

    `bursts` has each stretch's burst. The others go by burst: its excess, its story so far, and whether it may join.
    """
    offsets, cells, count = offsets_of(curves.lengths), curves.excess, len(roots)
    peaks, pages = np.zeros(count), np.zeros(count, np.int64)
    pages[bursts] = curves.pages
    np.maximum.at(peaks, bursts, np.maximum.reduceat(cells, offsets[:-1]))
    following = curves.holding(curves.pages, curves.firsts + curves.lengths)
    cut = np.flatnonzero(
        (following >= 0) & (bursts[following] != bursts) & is_free[bursts] & is_free[bursts[following]]
    )
    earlier, later = bursts[cut], bursts[following[cut]]
    ends_high = cells[offsets[cut + 1] - 1] >= _NEAR_PEAK * peaks[earlier]
    while True:
        totals, own, news = np.bincount(roots, sizes, count), roots[earlier], roots[later]
        leads_up = totals[news] > np.abs(totals[own]) * np.where(ends_high, 1, _FAR_LARGER)
        pairs, places = np.unique(own[leads_up] * count + news[leads_up], return_inverse=True)
        # A page goes on with all of its bursts in the story, since a long build-up comes in waves.
        parts = np.unique(roots << 32 | pages, return_inverse=True)[1]
        goes_on = np.bincount(parts, sizes)[parts[earlier[leads_up]]]
        pairs = pairs[2 * np.bincount(places, goes_on) > totals[pairs // count]]
        if not len(pairs):
            return roots
        joined = np.arange(count)
        joined[pairs // count] = pairs % count
        while (joined != joined[joined]).any():
            joined = joined[joined]
        roots = joined[roots]
