"""Articles by views in the 15 days up to DATE, minus the 15 before."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Annotated, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import DateLike, describe_days, parse_range
from wiki_attention.base.errors import UsageError
from wiki_attention.base.options import ARGUMENT, Option
from wiki_attention.base.wording import counted
from wiki_attention.counts.answer import Answer, End, Start, WithinSeed, WithinTheme
from wiki_attention.counts.days import days_asked, furthest_day, latest_day, require_days
from wiki_attention.counts.movers import change_terms, movers
from wiki_attention.counts.pages import Pages
from wiki_attention.counts.rankings import FLAGGED_KEPT, ROWS, NamedPages, RankedRows, check_named
from wiki_attention.counts.wiki import Wiki

_LONGEST_WINDOW = 3660


def trending(
    wiki: Wiki,
    date: Annotated[DateLike | None, Option("The last day of the recent window.", flag=ARGUMENT)] = None,
    n: RankedRows = None,
    *,
    window: Annotated[int, Option("Days in each window.", least=1)] = 15,
    falling: Annotated[bool, Option("Rank the largest losses, not gains.", flag="--falling/--rising")] = False,
    theme: WithinTheme = None,
    seed: WithinSeed = None,
    pages: Pages,
    start: Start = None,
    end: End = None,
) -> Answer:
    """Rank articles by their views in a window of days up to a date, minus those in the window before.

    The date is by default the last complete day. A start and an end give the recent window instead. If pages are
    named, it lists those, whichever way they moved.
    """
    if date and end:
        raise UsageError("give either a date or an end, not both")
    check_named(wiki, pages, theme, seed)
    wiki.expect(furthest_day(date or end))
    first, last = parse_range(start, date or end, latest=lambda: latest_day(wiki))
    last = last or require_days(wiki, wiki.views.days)[-1]
    window = len(days_asked(wiki, first, last)) if first else window
    if window > _LONGEST_WINDOW:
        raise UsageError(f"a window may have up to {_LONGEST_WINDOW:,} days")
    days = [days_asked(wiki, last, last)[0] - timedelta(back) for back in reversed(range(2 * window))]
    earlier, recent = require_days(wiki, days[:window]), require_days(wiki, days[window:])
    if pages:
        table, method = _of_named(NamedPages(wiki, pages, days, earlier + recent), earlier, recent, window, n, falling)
    else:
        found = movers(
            wiki, earlier, recent, n or ROWS, falling=falling, theme=theme, seed=seed, excluded=pages.exclude_title
        )
        columns = {"rank": np.arange(1, len(found.flags) + 1), "title": found.pages.titles}
        columns |= _trends(found.pages.totals, (earlier, recent), window)
        weights = {} if found.pages.weights is None else {"weight": found.pages.weights}
        table, method = pa.table(columns | weights | {"flag": found.flags}), found.method
    ranking = (
        f"Articles were ranked by their views in the {counted(window, 'day')} up to {last}, minus those in the "
        f"{window:,} before. A window with gaps counted as the mean of its complete days times its length."
    )
    return Answer(
        table,
        days,
        about="pages" if pages else "themes",
        method=[ranking, *method, FLAGGED_KEPT],
        notes=[f"Earlier: {describe_days(days[:window])}. Recent: {describe_days(days[window:])}."],
    )


def _of_named(
    named: NamedPages, earlier: list[date], recent: list[date], window: int, count: int | None, falling: bool
) -> tuple[pa.Table, list[str]]:
    """Give a row for each title, whichever way it moved, and the sentences of the method."""
    totals = named.counts.views(earlier + recent, np.repeat([0, 1], [len(earlier), len(recent)]), 2)
    rises = totals @ [factor for _, factor in change_terms(earlier, recent, falling=False)]
    rows = named.ranked(-rises if falling else rises, count)
    before, after = totals[rows.pages].T
    flags = pc.if_else(rises[rows.pages] < 0, rows.counts.flags(earlier, before), rows.counts.flags(recent, after))
    columns = _trends([before, after], (earlier, recent), window) | {"flag": flags}
    return rows.table(columns), [*named.chosen.method, named.counts.bot_method]


def _trends(totals: Sequence[Array], windows: Sequence[list[date]], length: int) -> dict[str, Any]:
    """Scale each window's views from its complete days to its whole length."""
    before, after = ((views * length + len(own) // 2) // len(own) for views, own in zip(totals, windows, strict=True))
    return {"trend": after - before, "earlier": before, "recent": after}
