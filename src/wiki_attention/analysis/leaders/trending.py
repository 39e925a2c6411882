"""The articles that gained or lost most between two windows of calendar days."""

from datetime import date

import numpy as np
import pyarrow as pa

from wiki_attention.analysis.caveats import require_days
from wiki_attention.analysis.leaders.scope import Scope
from wiki_attention.analysis.leaders.totals import window_totals
from wiki_attention.base.arrays import Array, numbers
from wiki_attention.workspace import Workspace


def trending_table(
    workspace: Workspace, scope: Scope, earlier: list[date], recent: list[date], count: int, *, falling: bool
) -> pa.Table:
    """A window with gaps counts as the mean of its complete days times its length, to the nearest view."""
    length, sign = len(recent), -1 if falling else 1
    windows = {"earlier": require_days(workspace, earlier), "recent": require_days(workspace, recent)}
    earlier_days, recent_days = map(len, windows.values())
    weights = None
    if scope.by_title:
        from wiki_attention.analysis.leaders.by_title import leading_titles

        score = f"{sign} * (recent * {earlier_days} - earlier * {recent_days})"
        table = leading_titles(workspace, windows, score, count)
        titles, before, after = table["title"], numbers(table["earlier"]), numbers(table["recent"])
    else:
        before, after = window_totals(workspace, [*windows.values()])
        articles, weights = scope.leaders(sign * (after * earlier_days - before * recent_days), count)
        titles, before, after = workspace.snapshot.articles["title"].take(articles), before[articles], after[articles]
    before, after = _scaled(before, length, earlier_days), _scaled(after, length, recent_days)
    columns = {"title": titles, "trend": after - before, "earlier": before, "recent": after}
    return pa.table(
        {"rank": np.arange(1, len(titles) + 1), **columns, **({} if weights is None else {"weight": weights})}
    )


def _scaled(views: Array, length: int, days: int) -> Array:
    return (views * length + days // 2) // days
