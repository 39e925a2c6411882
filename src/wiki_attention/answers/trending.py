"""`trending`: the articles that gained or lost most between two windows of calendar days."""

import itertools
from datetime import date, timedelta

import numpy as np
import pyarrow as pa

from wiki_attention.base.arguments import at_least
from wiki_attention.base.arrays import Array, numbers
from wiki_attention.base.dates import DateLike, describe_days, parse_range
from wiki_attention.base.errors import UsageError
from wiki_attention.counts.articles.reading import article_flags, window_totals
from wiki_attention.counts.candidates import Candidates
from wiki_attention.counts.days import days_asked, latest_day, report_caveats, require_days
from wiki_attention.counts.pages.selection import some_of
from wiki_attention.workspace import Workspace

_LONGEST_WINDOW = 3660


def trending(
    workspace: Workspace,
    date: DateLike | None,
    n: int,
    *,
    window: int,
    falling: bool,
    theme: str | None,
    seed: str | None,
    start: DateLike | None,
    end: DateLike | None,
) -> pa.Table:
    """Answer `Project.trending`."""
    at_least(1, n=n, window=window)
    if date and end:
        raise UsageError("give either a date or an end, not both")
    first, last = parse_range(start, date or end, latest=lambda: latest_day(workspace))
    last = last or require_days(workspace, workspace.require_views().days)[-1]
    window = len(days_asked(workspace, first or last, last)) if first else window
    if window > _LONGEST_WINDOW:
        raise UsageError(f"a window may have up to {_LONGEST_WINDOW:,} days")
    days = [days_asked(workspace, last, last)[0] - timedelta(back) for back in reversed(range(2 * window))]
    table = trending_table(
        workspace, Candidates(workspace, theme, seed), days[:window], days[window:], n, falling=falling
    )
    report_caveats(workspace, days)
    workspace.reporter.note(f"Earlier: {describe_days(days[:window])}. Recent: {describe_days(days[window:])}.")
    return table


def trending_table(
    workspace: Workspace, candidates: Candidates, earlier: list[date], recent: list[date], count: int, *, falling: bool
) -> pa.Table:
    """Rank by the change between two windows. One with gaps counts as its complete days' mean times its length."""
    length, sign = len(recent), -1 if falling else 1
    windows = {"earlier": require_days(workspace, earlier), "recent": require_days(workspace, recent)}
    earlier_days, recent_days = map(len, windows.values())
    weights = None
    if candidates.by_title:
        from wiki_attention.counts.title_totals import leading_titles

        score = f"{sign} * (recent * {earlier_days} - earlier * {recent_days})"
        table = leading_titles(workspace, windows, score, count)
        titles, before, after = table["title"], numbers(table["earlier"]), numbers(table["recent"])
    else:
        before, after = (window_totals(workspace, days) for days in windows.values())
        scores = after * (sign * earlier_days)
        scores -= before * (sign * recent_days)
        articles, weights = candidates.highest(scores, count)
        titles, before, after = workspace.snapshot.articles["title"].take(articles), before[articles], after[articles]
        judged = (before, windows["earlier"]) if falling else (after, windows["recent"])
        if flagged := list(itertools.compress(titles.to_pylist(), article_flags(workspace, articles, *judged))):
            workspace.reporter.warn(f"likely bot traffic, nearly all from one kind of device: {some_of(flagged)}")
    before, after = _scaled(before, length, earlier_days), _scaled(after, length, recent_days)
    columns = {"title": titles, "trend": after - before, "earlier": before, "recent": after}
    return pa.table(
        {"rank": np.arange(1, len(titles) + 1), **columns, **({} if weights is None else {"weight": weights})}
    )


def _scaled(views: Array, length: int, days: int) -> Array:
    return (views * length + days // 2) // days
