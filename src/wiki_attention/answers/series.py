"""Themes' daily views and shares, with baselines and residuals."""

from datetime import date
from typing import Annotated

import numpy as np
import pyarrow as pa

from wiki_attention.base.arguments import Names
from wiki_attention.base.errors import UsageError
from wiki_attention.base.options import ARGUMENT, Option
from wiki_attention.counts.answer import Answer, By, End, Start
from wiki_attention.counts.days import range_days
from wiki_attention.counts.periods import Periods
from wiki_attention.series.sums import SeriesStore
from wiki_attention.series.theme_days import ThemeDays
from wiki_attention.statistics.baselines import residuals_method
from wiki_attention.store.views import DayStatus
from wiki_attention.stored.wiki import StoredWiki
from wiki_attention.workspace import Workspace


def series(
    wiki: StoredWiki,
    themes: Annotated[Names, Option("By default all.", "[THEME]...", ARGUMENT, many=True)] = (),
    start: Start = None,
    end: End = None,
    *,
    by: By = "day",
    centred: Annotated[bool, Option("Take the baseline from the weeks on both sides, not those before.")] = False,
) -> Answer:
    """Give the daily views and share of some themes, by default all, with baseline, excess, ratio and robust z.

    By week, month or year, views are summed and there are no baselines.
    """
    days, names = range_days(wiki, start, end), list(map(wiki.workspace.weights.theme_named, themes))
    if by == "day":
        theme_days = ThemeDays(wiki.workspace, centred=centred)
        table = theme_days.table(names or theme_days.themes, days)
        return Answer(table, days, about="themes", method=[residuals_method(centred=centred)])
    if centred:
        raise UsageError("baselines are of single days, so `centred` needs `by` to be day")
    table = _summed(wiki.workspace, names, days, Periods(wiki.views, days, by))
    return Answer(table, days, about="themes", method=[f"Views were summed over each {by}'s complete days."])


def _summed(workspace: Workspace, names: list[str], days: list[date], periods: Periods) -> pa.Table:
    """Give a row for each period and theme, summed over the period's complete days."""
    themes, daily = workspace.weights.themes_and_other, SeriesStore(workspace).read(days)
    views = np.add.reduceat(np.nan_to_num(daily.theme_views(workspace.weights)), periods.firsts)
    counted, totals = periods.sum(daily.complete), views.sum(axis=1, keepdims=True)
    views[counted == 0] = np.nan
    names = names or themes
    chosen, rows = views[:, [themes.index(name) for name in names]], np.arange(len(periods)).repeat(len(names))
    return pa.table(
        {
            "period": periods.labels.take(rows),
            "theme": pa.array(names * len(periods), pa.string()),
            "views": pa.array(chosen.ravel(), from_pandas=True),
            "share": pa.array((chosen / np.where(totals > 0, totals, np.nan)).ravel(), from_pandas=True),
            "status": np.where(counted, periods.statuses, DayStatus.MISSING.value)[rows],
            "days": counted[rows],
        }
    )
