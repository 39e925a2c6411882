"""The much read articles of each month with the weeks around it, which rises are looked for in."""

import itertools
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import Month, days_between, months_between
from wiki_attention.fold.months import folded_months
from wiki_attention.fold.reading import ArticleDays
from wiki_attention.statistics.baselines import NO_DAY, reference_days
from wiki_attention.store.derived import Entry
from wiki_attention.store.views import DayStatus
from wiki_attention.workspace import Workspace


class Window(NamedTuple):
    """A month, with so many days before and after it."""

    month: Month
    before: int
    after: int
    near: int = 42  # So many days before it are always read. Earlier ones matter only to baselines with gaps.

    @property
    def first(self) -> date:
        return self.month.first - timedelta(self.before)

    @property
    def last(self) -> date:
        return self.month.last + timedelta(self.after)

    @property
    def rows(self) -> Array:
        """The positions of the month's own days."""
        return self.before + np.arange(self.month.last.day)

    def inputs(self, workspace: Workspace) -> list[str]:
        """Give all that its views depend on, for the key of a cache."""
        files = workspace.views.files_for(days_between(self.first, self.last))
        return [workspace.articles_entry(self.month).key, *(file.key for file in files)]


class WindowViews(NamedTuple):
    """A window's views by day and article, and the wiki's. Days that are not complete, or not needed, are NaN."""

    window: Window
    articles: Array  # In order.
    views: Array
    wiki_views: Array

    def including(self, workspace: Workspace, articles: Array) -> "WindowViews":
        """Add those of some articles that are not among the much read."""
        lacking, rows = np.setdiff1d(articles, self.articles), np.flatnonzero(~np.isnan(self.wiki_views))
        if not len(lacking):
            return self
        views = np.full((len(self.views), len(lacking)), np.nan)
        days = [self.window.first + timedelta(row) for row in rows.tolist()]
        views[rows] = ArticleDays.of(workspace, days).reduce(lambda views: views, lacking)
        places = self.articles.searchsorted(lacking)
        return self._replace(
            articles=np.insert(self.articles, places, lacking), views=np.insert(self.views, places, views, axis=1)
        )


def chained_months(
    workspace: Workspace,
    kind: str,
    window_of: Callable[[Month], Window],
    months: Collection[Month],
    task: str,
    write: Callable[[WindowViews, Entry | None, Path], None],
) -> list[Entry]:
    """Give the entries of a kind of cache in which each month takes over from the one before, and so depends on it.

    They are of those `months` that have views, in order. `write` fills the folder of one that is not cached.
    """
    stored = months_between(workspace.views.days[0], max(months).last) if months else []
    windows, entries = list(map(window_of, filter(workspace.views.days_of, stored))), list[Entry]()
    for window in windows:
        inputs = window.inputs(workspace), [entry.key for entry in entries[-1:]]
        entries.append(workspace.cache.entry(kind, workspace.label(window.month), *inputs))
    wanted = [at for at, window in enumerate(windows) if window.month in months]
    if due := [at for at in wanted if not entries[at].find()]:
        first = next((at for at in range(due[0], 0, -1) if entries[at - 1].find()), 0)
        due = [at for at in range(first, due[-1] + 1) if not entries[at].find()]
        folded_months(workspace, (windows[at].month for at in due))
        with workspace.reporter.task(task, len(due)) as advance:
            for at, read in zip(due, _read_windows(workspace, [windows[at] for at in due]), strict=True):
                with entries[at].writing() as folder:
                    write(read, entries[at - 1] if at else None, folder)
                advance(1)
    return [entries[at] for at in wanted]


def _read_windows(workspace: Workspace, windows: Sequence[Window]) -> Iterator[WindowViews]:
    """Read windows that are in order, and of months with views. Each month is read only once."""
    needed = [_needed_days(workspace, window) for window in windows]
    much_read = [month.much_read() for month in folded_months(workspace, (window.month for window in windows))]
    held: dict[Month, tuple[Array, list[date], Array]] = {}

    def read(month: Month) -> tuple[Array, list[date], Array]:
        users = [at for at, days in enumerate(needed) if month in days]
        articles = np.unique(np.concatenate([much_read[at] for at in users]))
        days = sorted({day for at in users for day in needed[at][month]})
        return articles, days, ArticleDays.of(workspace, days).reduce(lambda views: views, articles)

    for window, own, by_month in zip(windows, much_read, needed, strict=True):
        held = {month: part for month, part in held.items() if month.last >= window.first}
        held |= {month: read(month) for month in by_month if month not in held}
        views = np.full(((window.last - window.first).days + 1, len(own)), np.nan)
        wiki_views = np.full(len(views), np.nan)
        for month, wanted in by_month.items():
            articles, days, counts = held[month]
            rows = [(day - window.first).days for day in wanted]
            views[rows] = counts[:, articles.searchsorted(own)][list(map(days.index, wanted))]
            wiki_views[rows] = list(map(workspace.views.total, wanted))
        yield WindowViews(window, own, views, wiki_views)


def _needed_days(workspace: Workspace, window: Window) -> dict[Month, list[date]]:
    days = days_between(window.first, window.last)
    complete = np.array([workspace.views.status(day) == DayStatus.COMPLETE for day in days])
    references = reference_days(complete)[window.before - 7 : window.rows[-1] + 8]
    earliest = references[references != NO_DAY].min(initial=window.before - window.near)
    kept = itertools.compress(days[earliest:], complete[earliest:])
    return {month: list(group) for month, group in itertools.groupby(kept, Month.of)}
