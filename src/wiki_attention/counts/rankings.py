"""Each day's leading seeds of a theme, and the pages behind them, as tables."""

import numpy as np
import pyarrow as pa

from wiki_attention.counts.series import Series
from wiki_attention.store.snapshot import Snapshot
from wiki_attention.themes.walk import WHOLE
from wiki_attention.themes.weights import Weights


class SeedRanking:
    """Seeds without views on a day are not ranked. Ties go by title."""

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
        """Needs a series that was read with its top pages."""
        series = self._series
        rows, ranks = np.nonzero(series.top_articles[self._days, self._seeds + self._first_seed, :count] >= 0)
        where = self._days[rows], self._seeds[rows] + self._first_seed, ranks
        articles = snapshot.articles.take(series.top_articles[where])
        views, weights = series.top_views[where], series.top_weights[where]
        return pa.table(
            {
                "date": series.days[self._days[rows]],
                "seed": self._titles.take(self._seeds[rows]),
                "rank": ranks + 1,
                "page_id": articles["page_id"].cast(pa.int64()),
                "title": articles["title"],
                "views": views,
                "weight": weights / WHOLE,
                "weighted_views": views * weights / WHOLE,
            }
        )
