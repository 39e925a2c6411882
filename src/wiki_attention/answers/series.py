"""`series`: the themes' views over time, beside their baselines."""

from datetime import date

import numpy as np
import pyarrow as pa

from wiki_attention.base.arguments import Names, listed
from wiki_attention.base.dates import DateLike
from wiki_attention.base.errors import UsageError
from wiki_attention.counts.days import range_days, report_caveats
from wiki_attention.counts.periods import Periods
from wiki_attention.counts.series import SeriesStore
from wiki_attention.counts.theme_days import ThemeDays
from wiki_attention.store.views import DayStatus
from wiki_attention.themes.theme_file import OTHER
from wiki_attention.workspace import Workspace


def series(
    workspace: Workspace, themes: Names, start: DateLike | None, end: DateLike | None, *, centred: bool, by: str = "day"
) -> pa.Table:
    """Answer `Project.series`."""
    days, names = range_days(workspace, start, end), list(map(workspace.weights.theme_named, listed(themes)))
    if centred and by != "day":
        raise UsageError("baselines are of single days, so `centred` needs `by` to be day")
    periods = None if by == "day" else Periods(workspace.views, days, by)
    report_caveats(workspace, days)
    if periods:
        return _summed(workspace, names, days, periods)
    theme_days = ThemeDays(workspace, centred=centred)
    return theme_days.table(names or theme_days.themes, days)


def _summed(workspace: Workspace, names: list[str], days: list[date], periods: Periods) -> pa.Table:
    """Give a row for each period and theme, summed over the period's complete days."""
    themes, daily = [*workspace.weights.themes, OTHER], SeriesStore(workspace).read(days)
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
