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

_BLOCKS_A_TASK = 16
_MANY = 0.25  # Of all articles. So many are picked out of the results sooner than out of every day.


def by_month(workspace: Workspace, days: Sequence[date]) -> list[tuple[ArticleMonth, list[date]]]:
    """Give each month with those of the days on which it has views. The days are in order."""
    wanted, months = set(days), folded_months(workspace, map(Month.of, days))
    found = [(month, [day for day in month.days if day in wanted]) for month in months]
    return [(month, own) for month, own in found if own]


class ArticleDays:
    """Some days that have views, in order. Their months stay mapped, so a long range is best read month by month."""

    def __init__(self, workspace: Workspace, days: Sequence[date]) -> None:
        self._count, self._threads = len(workspace.snapshot.articles), workspace.resources.workers
        self._months = [month.blocks(own) for month, own in by_month(workspace, days)]

    def blocks(self) -> Iterator[tuple[int, Array]]:
        """Yield the number of each block's first article, and its views by day and article."""
        return ((block * BLOCK, self._read(block, columns)) for block, columns in self._parts(None))

    def reduce(self, work: Callable[[Array], Array], articles: Array | None = None) -> Array:
        """Give what `work` makes of the views by day and article, for all articles or those given.

        It is called on several threads, with some articles at a time, and keeps them as its last axis.
        """
        if articles is not None and len(articles) > _MANY * self._count:
            return self.reduce(work)[..., articles]
        if articles is not None and (articles[1:] <= articles[:-1]).any():
            distinct, places = np.unique(articles, return_inverse=True)
            return self.reduce(work, distinct)[..., places]
        parts = self._parts(articles) or [(0, range(0))]
        size = min(_BLOCKS_A_TASK, -(-len(parts) // self._threads))

        def task(start: int) -> Array:
            return np.concatenate([work(self._read(*part)) for part in parts[start : start + size]], axis=-1)

        results = ordered_map(task, range(0, len(parts), size), self._threads) if len(parts) > 1 else [task(0)]
        return np.concatenate(list(results), axis=-1)

    def _parts(self, articles: Array | None) -> list[tuple[int, Array | range]]:
        """List the blocks that hold the articles, with their positions in each."""
        if articles is None:
            firsts = range(0, self._count, BLOCK)
            return [(first // BLOCK, range(min(BLOCK, self._count - first))) for first in firsts]
        edges = articles.searchsorted(np.arange(0, self._count + BLOCK, BLOCK))
        held = np.flatnonzero(np.diff(edges)).tolist()
        return [(block, articles[edges[block] : edges[block + 1]] - block * BLOCK) for block in held]

    def _read(self, block: int, columns: Array | range) -> Array:
        months = [month.read(block, columns) for month in self._months] or [np.zeros((0, len(columns)), np.uint32)]
        return months[0] if len(months) == 1 else np.vstack(months)


def article_views(
    workspace: Workspace, articles: Array, days: Sequence[date], columns: Array | None = None, width: int = 0
) -> Array:
    """Give views by article and day, with zeros on missing days. The other arguments are as for `page_views`."""
    column_of = dict(zip(days, range(len(days)) if columns is None else columns.tolist(), strict=True))
    views = np.zeros((len(articles), width or len(days)), np.int64)
    for _, own in by_month(workspace, days) if len(articles) else ():
        targets = np.array([column_of[day] for day in own])
        firsts = run_starts(targets)
        views[:, targets[firsts]] += ArticleDays(workspace, own).reduce(_summing(firsts), articles).T
    return views


def _summing(firsts: Array) -> Callable[[Array], Array]:
    """Make what sums the runs of days that begin at `firsts`."""
    return lambda views: views if len(firsts) == len(views) else np.add.reduceat(views, firsts, axis=0, dtype=np.int64)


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
        totals += ArticleDays(workspace, own).reduce(lambda views: views.sum(axis=0, dtype=dtype), articles)  # noqa: B023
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
