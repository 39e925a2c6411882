"""Articles' views on any days: by day, summed over windows, or reduced in some other way as they are read."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date

import numpy as np

from wiki_attention.base.arrays import Array, run_starts
from wiki_attention.base.dates import Month
from wiki_attention.base.memory import memory_for_ranking
from wiki_attention.base.resources import ordered_map
from wiki_attention.fold.blocks import BLOCK
from wiki_attention.fold.months import ArticleMonth, folded_months
from wiki_attention.workspace import Workspace

MonthDays = tuple[ArticleMonth, list[date]]

_PART_CELLS = 2**20
_MANY = 0.25  # Of all articles. So many are picked out of the results sooner than out of every day.


def by_month(workspace: Workspace, days: Sequence[date]) -> list[MonthDays]:
    """Give each month with those of the days on which it has views. The days are in order."""
    wanted, months = set(days), folded_months(workspace, map(Month.of, days))
    found = [(month, [day for day in month.days if day in wanted]) for month in months]
    return [(month, own) for month, own in found if own]


class ArticleDays:
    """Some days that have views, in order. Their months stay mapped, so a long range is best read month by month."""

    def __init__(self, months: Sequence[MonthDays], articles: int, threads: int) -> None:
        self._months, self._count, self._threads = [month.blocks(own) for month, own in months], articles, threads
        self._days = max(1, sum(len(own) for _, own in months))

    @classmethod
    def of(cls, workspace: Workspace, days: Sequence[date]) -> "ArticleDays":
        return cls(by_month(workspace, days), len(workspace.snapshot.articles), workspace.resources.workers)

    def parts(self) -> Iterator[tuple[int, Array]]:
        """Yield all articles, some at a time: the number of the first, and their views by day and article."""
        return ((part[0], self._read(part)) for part in self._parts(None))

    def reduce(self, work: Callable[[Array], Array], articles: Array | None = None) -> Array:
        """Give what `work` makes of the views by day and article, for all articles or the pages of those numbers.

        It is called on several threads, with some articles at a time, and keeps them as its last axis.
        """
        if articles is not None and len(articles) > _MANY * self._count and articles.min() >= 0:
            return self.reduce(work)[..., articles]
        if articles is not None and (articles[1:] <= articles[:-1]).any():
            distinct, places = np.unique(articles, return_inverse=True)
            return self.reduce(work, distinct)[..., places]

        def task(part: Array | range) -> Array:
            return work(self._read(part))

        parts = self._parts(articles) or [range(0)]
        results = ordered_map(task, parts, self._threads) if min(len(parts), self._threads) > 1 else map(task, parts)
        return np.concatenate(list(results), axis=-1)

    def _parts(self, articles: Array | None) -> Sequence[Array | range]:
        """Cut the articles between blocks, so that each part's views fit in the processor's cache."""
        blocks = max(1, _PART_CELLS // (BLOCK * self._days))
        if articles is None:
            return [range(self._count)[at : at + blocks * BLOCK] for at in range(0, self._count, blocks * BLOCK)]
        return np.split(articles, run_starts(articles // BLOCK)[blocks::blocks])

    def _read(self, articles: Array | range) -> Array:
        months = [month.read(articles) for month in self._months] or [np.zeros((0, len(articles)), np.uint32)]
        return months[0] if len(months) == 1 else np.vstack(months)


def window_totals(workspace: Workspace, days: Sequence[date], articles: Array | None = None) -> Array:
    """Give the views of every article, or of those given, summed over some days."""
    count = len(workspace.snapshot.articles if articles is None else articles)
    memory_for_ranking(count).require(workspace.resources)
    totals = np.zeros(count, np.int64)
    months = by_month(workspace, days)
    whole = [month for month, own in months if own == month.days]
    for views in ordered_map(ArticleMonth.totals, whole, workspace.resources.workers):
        totals += views if articles is None else views[articles]
    for own in (own for month, own in months if own != month.days):
        dtype = np.uint32 if sum(map(workspace.views.total, own)) < 2**32 else np.int64
        totals += ArticleDays.of(workspace, own).reduce(lambda views: views.sum(axis=0, dtype=dtype), articles)  # noqa: B023
    return totals
