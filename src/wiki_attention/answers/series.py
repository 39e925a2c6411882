"""`series`: the themes' views over time, beside their baselines."""

import pyarrow as pa

from wiki_attention.base.arguments import Names, listed
from wiki_attention.base.dates import DateLike
from wiki_attention.counts.days import range_days, report_caveats
from wiki_attention.counts.theme_days import ThemeDays
from wiki_attention.workspace import Workspace


def series(
    workspace: Workspace, themes: Names, start: DateLike | None, end: DateLike | None, *, centred: bool
) -> pa.Table:
    """Answer `Project.series`."""
    days, names = range_days(workspace, start, end), list(map(workspace.weights.theme_named, listed(themes)))
    report_caveats(workspace, days)
    theme_days = ThemeDays(workspace, centred=centred)
    return theme_days.table(names or theme_days.themes, days)
