"""Articles' views on any days: by day, summed over windows, or reduced in some other way as they are read."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from typing import TypeVar

import numpy as np

from wiki_attention.base.arrays import Array, run_starts
from wiki_attention.base.dates import Month
from wiki_attention.base.memory import memory_for_ranking
from wiki_attention.base.resources import ordered_map
from wiki_attention.fold.blocks import BLOCK, Blocks
from wiki_attention.fold.months import ArticleMonth, folded_months
from wiki_attention.workspace import Workspace

MonthDays = tuple[ArticleMonth, list[date]]
Articles = TypeVar("Articles", Array, range)
Result = TypeVar("Result")

_PART_CELLS = 2**20
_STRETCH = 128  # The blocks of articles in a stretch. They take 32 MB of a month.
_MANY = 0.25  # Of all articles. So many are picked out of the results sooner than out of every day.


def by_month(workspace: Workspace, days: Sequence[date]) -> list[MonthDays]:
    """Give each month with those of the days on which it has views. The days are in order."""
    wanted, months = set(days), folded_months(workspace, map(Month.of, days))
    found = [(month, [day for day in month.days if day in wanted]) for month in months]
    return [(month, own) for month, own in found if own]


class ArticleDays:
    """Some days that have views, in order. To save memory, their months are mapped for one stretch at a time."""

    def __init__(self, months: Sequence[MonthDays], articles: int, threads: int, *, desktop: bool = False) -> None:
        self._months, self._count, self._threads, self._desktop = months, articles, threads, desktop
        self._days = max(1, sum(len(own) for _, own in months))

    @classmethod
    def of(cls, workspace: Workspace, days: Sequence[date]) -> "ArticleDays":
        return cls(by_month(workspace, days), len(workspace.snapshot.articles), workspace.resources.workers)

    def parts(self) -> Iterator[tuple[int, Array]]:
        """Yield all articles, some at a time: the number of the first, and their views by day and article."""
        for stretch in self._all_stretches():
            yield from ((part[0], views) for part, views in self._read(stretch, Blocks.read))

    def read(self, articles: range) -> Array:
        """Give the views of a few consecutive articles, by day and article."""
        return np.hstack([views for _, views in self._read(articles, Blocks.read)])

    def large(self) -> Array:
        """List some articles in order. No other has more than MOST_IF_NOT_LARGE views on any of the days."""
        large = np.sort(np.concatenate([np.arange(0), *(month.large for month in self._open())]))
        large = large[run_starts(large)]
        return large[(large >= 0) & (large < self._count)]

    def reduce(self, work: Callable[[Array], Array], articles: Array | None = None) -> Array:
        """Give what `work` makes of the views by day and article, for all articles or the pages of those numbers.

        It is called on several threads, with some articles at a time, and keeps them as its last axis. The views may
        be of any integer type, even bytes, so a sum needs a type of its own.
        """
        if articles is None:
            return self._reduce_all(work)
        if len(articles) > _MANY * self._count and articles.min() >= 0:
            return self._reduce_all(work)[..., articles]
        if (articles[1:] <= articles[:-1]).any():
            distinct, places = np.unique(articles, return_inverse=True)
            return self.reduce(work, distinct)[..., places]
        return self._reduce_some(work, articles)

    def _reduce_all(self, work: Callable[[Array], Array]) -> Array:
        """Work on bytes, which is several times quicker, and then again on the few articles that need more."""
        large = self.large()
        exact = self._reduce_some(work, large)
        results = np.empty((*exact.shape[:-1], self._count), exact.dtype)

        def task(stretch: range) -> None:
            for part, views in self._read(stretch, Blocks.read_bytes):
                results[..., part.start : part.stop] = work(views)

        self._map(task, self._all_stretches())
        results[..., large] = exact
        return results

    def _reduce_some(self, work: Callable[[Array], Array], articles: Array) -> Array:
        def task(stretch: Array) -> list[Array]:
            return [work(views) for _, views in self._read(stretch, Blocks.read)]

        stretches = np.split(articles, run_starts(articles // BLOCK)[_STRETCH::_STRETCH])
        return np.concatenate([each for results in self._map(task, stretches) for each in results], axis=-1)

    def _open(self) -> list[Blocks]:
        return [month.blocks(own, self._desktop) for month, own in self._months]

    def _all_stretches(self) -> list[range]:
        return _cut(range(self._count), _STRETCH * BLOCK)

    def _map(self, task: Callable[[Articles], Result], stretches: Sequence[Articles]) -> list[Result]:
        is_shared = min(len(stretches), self._threads) > 1
        return list(ordered_map(task, stretches, self._threads) if is_shared else map(task, stretches))

    def _read(self, stretch: Articles, read: Callable[[Blocks, Articles], Array]) -> Iterator[tuple[Articles, Array]]:
        """Yield a stretch in parts that fit in the processor's cache, each with its views."""
        months = self._open()
        for part in _cut(stretch, BLOCK * max(1, _PART_CELLS // (BLOCK * self._days))):
            views = [read(month, part) for month in months] or [np.zeros((0, len(part)), np.uint32)]
            yield part, views[0] if len(views) == 1 else np.vstack(views)


def _cut(articles: Articles, size: int) -> list[Articles]:
    return [articles[at : at + size] for at in range(0, len(articles), size)] or [articles]


def month_devices(workspace: Workspace, month: ArticleMonth, days: list[date], pages: Array) -> Array:
    """Sum some distinct pages' views whose device is known, and below them those on desktops.

    A stored file splits every row's total, but single days only for busy rows.
    """

    def summed(own: list[date], desktop: bool = False) -> Array:
        reader = ArticleDays([(month, own)], len(workspace.snapshot.articles), 1, desktop=desktop)
        return reader.reduce(lambda views: views.sum(axis=0, dtype=np.int64), pages)

    store = workspace.views
    if days == month.days and all(file.is_covered_by(days) for file in store.files_for(month.month.days)):
        return np.array([month.totals(column, pages) for column in ("views", "desktop")])
    sums, daily = np.zeros((2, len(pages)), np.int64), list(filter(store.has_daily_files, days))
    if others := [day for day in days if day not in daily]:
        sums += month.busy_titles(others, pages).by_page(len(pages))
    if daily:
        sums += [summed(daily), summed(daily, desktop=True)]
    return sums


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
