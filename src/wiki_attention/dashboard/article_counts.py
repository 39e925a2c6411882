"""An open article's counts, which its chart and the clues to each of its days share."""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import months_between
from wiki_attention.counts.page_counts import Reduce
from wiki_attention.fold.reading import ArticleDays
from wiki_attention.stored.folded_counts import FoldedCounts


class ArticleCounts(FoldedCounts):
    """Reads all stored days once, on one thread. For one article, a task for each month costs more than its reading."""

    def read(self, days: Sequence[date], reduce: Reduce) -> Iterator[tuple[list[date], Array]]:
        rows, views = self._stored
        if run := [day for day in days if day in rows]:
            yield run, reduce(run, views[[rows[day] for day in run]])

    @cached_property
    def _stored(self) -> tuple[dict[date, int], Array]:
        """The row of each day that has views, and those rows."""
        store = self._workspace.views
        days = [day for month in months_between(store.days[0], store.days[-1]) for day in store.days_of(month)]
        views = ArticleDays.of(self._workspace, days).reduce(np.asarray, self._numbers)
        return {day: row for row, day in enumerate(days)}, views
