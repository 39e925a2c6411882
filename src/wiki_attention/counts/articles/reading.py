"""Articles' views on any days: by day, summed over windows, or reduced in some other way as they are read."""

import itertools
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
        return ((first, self._read(first // BLOCK)) for first in range(0, self._count, BLOCK))

    def reduce(self, work: Callable[[Array], Array], articles: Array | None = None) -> Array:
        """Give what `work` makes of the views by day and article, for all articles or those given.

        It is called on several threads, with some articles at a time, and keeps them as its last axis.
        """
        parts: list[tuple[int, Array | slice]]
        if articles is None:
            parts = [(block, slice(None)) for block in range(-(-self._count // BLOCK))]
        elif (articles[1:] < articles[:-1]).any():
            order = np.argsort(articles)
            return self.reduce(work, articles[order])[..., np.argsort(order)]
        else:
            edges = articles.searchsorted(np.arange(0, self._count + BLOCK, BLOCK)).tolist()
            spans = enumerate(itertools.pairwise(edges))
            parts = [(block, articles[start:end] - block * BLOCK) for block, (start, end) in spans if start < end]

        def task(start: int) -> Array:
            chosen = parts[start : start + _BLOCKS_A_TASK] or [(0, slice(0))]
            return np.concatenate([work(self._read(block)[:, columns]) for block, columns in chosen], axis=-1)

        if len(parts) <= _BLOCKS_A_TASK:
            return task(0)
        return np.concatenate(list(ordered_map(task, range(0, len(parts), _BLOCKS_A_TASK), self._threads)), axis=-1)

    def _read(self, block: int) -> Array:
        size = min(BLOCK, self._count - block * BLOCK)
        months = [month.read(block, size) for month in self._months] or [np.zeros((0, size), np.uint32)]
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
