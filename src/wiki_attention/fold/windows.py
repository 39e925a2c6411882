"""The much read articles of each month with the weeks around it, which rises are looked for in."""

import itertools
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import Month, days_between
from wiki_attention.fold.months import folded_months
from wiki_attention.fold.reading import ArticleDays
from wiki_attention.statistics.baselines import NO_DAY, reference_days
from wiki_attention.store.views import DayStatus
from wiki_attention.workspace import Workspace

_NEAR_DAYS = 42  # So many days before a month are always read. Earlier ones matter only to baselines with gaps.


class Window(NamedTuple):
    """A month, with so many days before and after it."""

    month: Month
    before: int
    after: int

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


def read_windows(workspace: Workspace, windows: Sequence[Window]) -> Iterator[tuple[Array, Array, Array]]:
    """Yield each window's articles, their views by day and article, and the wiki's. Each month is read only once.

    The windows are in order, and of months with views. Days that are not complete, or not needed, are NaN.
    """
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
        yield own, views, wiki_views


def _needed_days(workspace: Workspace, window: Window) -> dict[Month, list[date]]:
    days = days_between(window.first, window.last)
    complete = np.array([workspace.views.status(day) == DayStatus.COMPLETE for day in days])
    references = reference_days(complete)[window.before - 7 : window.rows[-1] + 8]
    earliest = references[references != NO_DAY].min(initial=window.before - _NEAR_DAYS)
    kept = itertools.compress(days[earliest:], complete[earliest:])
    return {month: list(group) for month, group in itertools.groupby(kept, Month.of)}
