"""Articles' views on any days: by day, summed over windows, or reduced in some other way as they are read."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date

import numpy as np

from wiki_attention.base.arrays import Array, numbers, run_starts
from wiki_attention.base.dates import Month
from wiki_attention.base.memory import memory_for_ranking
from wiki_attention.base.resources import ordered_map
from wiki_attention.counts.articles.blocks import BLOCK
from wiki_attention.counts.articles.months import ArticleMonth, folded_months
from wiki_attention.counts.bots import bot_flags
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
        """Give what `work` makes of the views by day and article, for all articles or those given.

        It is called on several threads, with some articles at a time, and keeps them as its last axis.
        """
        if articles is not None and len(articles) > _MANY * self._count:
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


def article_views(
    workspace: Workspace, articles: Array, days: Sequence[date], columns: Array | None = None, width: int = 0
) -> Array:
    """Give views by article and day, with zeros on missing days. The other arguments are as for `page_views`."""
    column_of = dict(zip(days, range(len(days)) if columns is None else columns.tolist(), strict=True))
    views = np.zeros((len(articles), width or len(days)), np.int64)
    months, workers = by_month(workspace, days) if len(articles) else [], workspace.resources.workers

    def read(month: MonthDays) -> tuple[Array, Array]:
        targets = np.array([column_of[day] for day in month[1]])
        firsts = run_starts(targets)

        def summed(daily: Array) -> Array:
            return daily if len(firsts) == len(daily) else np.add.reduceat(daily, firsts, axis=0, dtype=np.int64)

        reader = ArticleDays([month], len(workspace.snapshot.articles), max(1, workers // len(months)))
        return targets[firsts], reader.reduce(summed, articles)

    for targets, sums in ordered_map(read, months, workers, in_flight=4 * workers if len(articles) < BLOCK else 0):
        views[:, targets] += sums.T
    return views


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


def one_sided_days(workspace: Workspace, articles: Array, days: Sequence[date]) -> tuple[Array, Array, Array]:
    """List the days on which distinct articles were one-sided, as positions among `articles` and among `days`.

    Last come their views, by kind (nearly all desktop, nearly all mobile) and entry.
    """
    order, dates = np.argsort(articles), np.array(days, "datetime64[D]").astype(np.int64)
    found = [np.empty((4, 0), np.int64)]
    for month, _ in by_month(workspace, days):
        table = month.one_sided()
        listed, on = numbers(table["article"]), numbers(table["date"].cast("int32"))
        kept = np.flatnonzero(np.isin(listed, articles) & np.isin(on, dates))
        places = order[articles.searchsorted(listed[kept], sorter=order)], dates.searchsorted(on[kept])
        found.append(np.array([*places, *(numbers(table[name])[kept] for name in ("all_desktop", "all_mobile"))]))
    entries = np.hstack(found)
    return entries[0], entries[1], entries[2:]


def one_sided_totals(workspace: Workspace, articles: Array, days: Sequence[date]) -> Array:
    """Sum the one-sided views of distinct articles over some days, by kind and article."""
    owners, _, views = one_sided_days(workspace, articles, days)
    return np.array([np.bincount(owners, kind, len(articles)) for kind in views], np.int64)


def article_flags(workspace: Workspace, articles: Array, views: Array, days: Sequence[date]) -> list[str | None]:
    """Say for distinct articles, which had those views in all on the days, why each looks like bot traffic."""
    return bot_flags(views, *one_sided_totals(workspace, articles, days))
