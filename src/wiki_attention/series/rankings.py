"""Each day's leading seeds of a theme, and the pages behind them, as tables."""

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import expand_ranges
from wiki_attention.series.sums import Series
from wiki_attention.store.snapshot import Snapshot
from wiki_attention.themes.walk import WHOLE
from wiki_attention.themes.weights import Weights


class SeedRanking:
    """A theme's most-read seeds on each day. Those without views are not ranked, and ties go by title."""

    def __init__(self, series: Series, weights: Weights, theme: str, count: int) -> None:
        self._series, own = series, weights.seeds_of(theme)
        units = series.units[:, own]
        order = np.argsort(-units, axis=1, kind="stable")[:, :count]
        self._days, self._ranks = np.nonzero(np.take_along_axis(units, order, axis=1))
        self._seeds = order[self._days, self._ranks]
        self._first_seed = own.start
        self._titles = pa.array(weights.seed_titles[own], pa.string())
        self._units, self._theme_units = units[self._days, self._seeds], units.sum(axis=1)[self._days]

    def seeds(self) -> pa.Table:
        return pa.table(
            {
                "date": self._series.days[self._days],
                "rank": self._ranks + 1,
                "seed": self._titles.take(self._seeds),
                "views": self._units / WHOLE,
                "share": self._units / self._theme_units,
            }
        )

    def pages(self, snapshot: Snapshot, count: int) -> pa.Table:
        """Give each ranked seed's `count` most-read pages. The series must have been read with `pages`."""
        top = self._series.top_pages
        starts, ends = top.ranges(self._days, self._seeds + self._first_seed)
        entries, rows = expand_ranges(starts, np.minimum(ends, starts + count))
        articles, views, weights = (
            snapshot.articles.take(top.articles[entries]),
            top.views[entries],
            top.weights[entries],
        )
        return pa.table(
            {
                "date": self._series.days[self._days[rows]],
                "seed": self._titles.take(self._seeds[rows]),
                "rank": entries - starts[rows] + 1,
                "page_id": articles["page_id"].cast(pa.int64()),
                "title": articles["title"],
                "views": views,
                "weight": weights / WHOLE,
                "weighted_views": views * weights / WHOLE,
            }
        )
