"""The compiled pass over the weights: every seed's views and top pages, for several days at once."""

from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array, text_buffers
from wiki_attention.base.jit import helper, kernel
from wiki_attention.store.snapshot import Snapshot
from wiki_attention.themes.weights import Weights

NO_ARTICLE = -1


class SeedTotals(NamedTuple):
    """By seed and day; the top pages then by rank. Units are views times weight."""

    units: Array
    top_articles: Array
    top_units: Array
    top_weights: Array


@helper
def _title_before(text: Array, offsets: Array, one: int, other: int) -> bool:
    length, other_length = offsets[one + 1] - offsets[one], offsets[other + 1] - offsets[other]
    for at in range(min(length, other_length)):
        if text[offsets[one] + at] != text[offsets[other] + at]:
            return text[offsets[one] + at] < text[offsets[other] + at]
    return length < other_length


@helper
def _rank(
    out: SeedTotals, seed: int, day: int, article: int, units: int, weight: int, text: Array, titles: Array
) -> None:
    """Insert an article among a seed's top pages of a day."""
    size = out.top_units.shape[2]
    place = size
    while place:
        above = out.top_units[seed, day, place - 1]
        if units < above or (
            units == above and not _title_before(text, titles, article, out.top_articles[seed, day, place - 1])
        ):
            break
        if place < size:
            out.top_units[seed, day, place] = above
            out.top_articles[seed, day, place] = out.top_articles[seed, day, place - 1]
            out.top_weights[seed, day, place] = out.top_weights[seed, day, place - 1]
        place -= 1
    if place < size:
        out.top_units[seed, day, place], out.top_articles[seed, day, place] = units, article
        out.top_weights[seed, day, place] = weight


@kernel
def _add_block(
    block: Array,
    first: int,
    offsets: Array,
    seeds: Array,
    weights: Array,
    text: Array,
    titles: Array,
    views: Array,
    bars: Array,
    least: Array,
    out: SeedTotals,
) -> None:
    """Add a block's articles, from number `first`, to their seeds. `views` is room for one article's days.

    `bars` are the units that enter a seed's top pages, and `least` its lowest.
    """
    days, totals = len(views), out.units
    for article in range(first, first + block.shape[1]):
        peak = block.dtype.type(0)
        for day in range(days):
            views[np.uint64(day)] = count = block[np.uint64(day), np.uint64(article - first)]
            peak = max(peak, count)
        if peak == 0:
            continue
        for entry in range(offsets[np.uint64(article)], offsets[np.uint64(article + 1)]):
            seed, weight = np.uint64(seeds[np.uint64(entry)]), np.uint32(weights[np.uint64(entry)])
            for day in range(days):
                totals[seed, np.uint64(day)] += np.int64(views[np.uint64(day)]) * np.int64(weight)
            if np.int64(peak) * np.int64(weight) < least[seed]:
                continue
            lowest = 2**62
            for day in range(days):
                units = views[day] * weights[entry]
                if units >= bars[seed, day]:
                    _rank(out, seeds[entry], day, article, units, weights[entry], text, titles)
                    bars[seed, day] = max(1, out.top_units[seed, day, out.top_units.shape[2] - 1])
                lowest = min(lowest, bars[seed, day])
            least[seed] = lowest


class SeedPass:
    """Sums blocks of articles by seed on some days, and ranks each seed's pages. Ties go by title."""

    def __init__(self, weights: Weights, snapshot: Snapshot, days: int, top_pages: int) -> None:
        shape, links = (weights.excluded + 1, days), weights.article_seeds
        ranked = (*shape, top_pages)
        self.totals = SeedTotals(
            np.zeros(shape, np.int64),
            np.full(ranked, NO_ARTICLE, np.int32),
            np.zeros(ranked, np.int64),
            np.zeros(ranked, np.int32),
        )
        self._links, self._weights, self._titles = (
            links,
            weights.article_weights,
            text_buffers(snapshot.articles["title"]),
        )
        self._bars, self._least = np.ones(shape, np.int64), np.ones(shape[0], np.int64)

    def add(self, first: int, block: Array) -> None:
        """Take in the views, by day and article, of the articles from number `first`."""
        links, views = self._links, np.empty(len(block), block.dtype)
        fixed = links.offsets, links.targets, self._weights, *self._titles
        _add_block(block, first, *fixed, views, self._bars, self._least, self.totals)
