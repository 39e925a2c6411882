"""Articles by views in the 15 days up to DATE, minus the 15 before."""

from datetime import timedelta
from typing import Annotated

import numpy as np
import pyarrow as pa

from wiki_attention.base.dates import DateLike, describe_days, parse_range
from wiki_attention.base.errors import UsageError
from wiki_attention.base.options import ARGUMENT, Option
from wiki_attention.base.wording import counted
from wiki_attention.counts.answer import Answer, End, Rows, Start, WithinSeed, WithinTheme
from wiki_attention.counts.days import days_asked, latest_day, require_days
from wiki_attention.counts.movers import movers
from wiki_attention.stored.wiki import StoredWiki

_LONGEST_WINDOW = 3660


def trending(
    wiki: StoredWiki,
    date: Annotated[DateLike | None, Option("The last day of the recent window.", flag=ARGUMENT)] = None,
    n: Rows = 25,
    *,
    window: Annotated[int, Option("Days in each window.", least=1)] = 15,
    falling: Annotated[bool, Option("Rank the largest losses, not gains.", flag="--falling/--rising")] = False,
    theme: WithinTheme = None,
    seed: WithinSeed = None,
    start: Start = None,
    end: End = None,
) -> Answer:
    """Rank articles by their views in a window of days up to a date, minus those in the window before.

    The date is by default the last complete day. A start and an end give the recent window instead.
    """
    if date and end:
        raise UsageError("give either a date or an end, not both")
    first, last = parse_range(start, date or end, latest=lambda: latest_day(wiki))
    last = last or require_days(wiki, wiki.views.days)[-1]
    window = len(days_asked(wiki, first, last)) if first else window
    if window > _LONGEST_WINDOW:
        raise UsageError(f"a window may have up to {_LONGEST_WINDOW:,} days")
    days = [days_asked(wiki, last, last)[0] - timedelta(back) for back in reversed(range(2 * window))]
    earlier, recent = require_days(wiki, days[:window]), require_days(wiki, days[window:])
    found = movers(wiki, earlier, recent, n, falling=falling, theme=theme, seed=seed)
    before, after = (
        (views * window + len(own) // 2) // len(own)
        for views, own in zip(found.pages.totals, (earlier, recent), strict=True)
    )
    columns = {
        "rank": np.arange(1, len(after) + 1),
        "title": found.pages.titles,
        "trend": after - before,
        "earlier": before,
        "recent": after,
    }
    weights = {} if found.pages.weights is None else {"weight": found.pages.weights}
    method = (
        f"Articles were ranked by their views in the {counted(window, 'day')} up to {last}, minus those in the "
        f"{window:,} before. A window with gaps counted as the mean of its complete days times its length."
    )
    return Answer(
        pa.table(columns | weights | {"flag": found.flags}),
        days,
        about="themes",
        method=[method, *found.method, "Flagged articles were kept."],
        notes=[f"Earlier: {describe_days(days[:window])}. Recent: {describe_days(days[window:])}."],
    )
