"""The most-viewed articles, with likely bot traffic flagged."""

from datetime import date
from typing import Annotated, Any, SupportsIndex

import numpy as np
import pyarrow as pa

from wiki_attention.base.arguments import at_least
from wiki_attention.base.dates import Period, today
from wiki_attention.base.errors import UsageError
from wiki_attention.base.options import ARGUMENT, PYTHON_ONLY, Option
from wiki_attention.counts.answer import Answer, End, Rows, Start, WithinSeed, WithinTheme
from wiki_attention.counts.days import EARLIEST, describe_span, period_range, range_days, require_days
from wiki_attention.counts.wiki import Leaders, Wiki

_DETAILS = {"peak_day": pa.date32(), "peak_views": pa.int64(), "desktop_share": pa.float64(), "flag": pa.string()}


def top(
    wiki: Wiki,
    period_or_n: Annotated[Period | int | None, Option("A period, or the number of rows.", flag=PYTHON_ONLY)] = None,
    start: Start = None,
    end: End = None,
    *,
    n: Rows = 25,
    period: Annotated[Period | None, Option("It stands for `start` and `end`.", flag=ARGUMENT)] = None,
    theme: WithinTheme = None,
    seed: WithinSeed = None,
) -> Answer:
    """Rank the most-viewed articles, with theme, peak day, desktop share and a flag on likely bot traffic.

    The period is a day, a week, a month, a year, `latest` or FIRST..LAST; by default all that there is.
    """
    if isinstance(period_or_n, SupportsIndex):
        at_least(1, n=(n := int(period_or_n)))
        if EARLIEST.year <= n <= today().year and all(each is None for each in (period, start, end)):
            raise UsageError(f'{n} could be a year or a number of rows; write top("{n}") or top(n={n})')
    elif period_or_n is not None:
        start, end = period_range(period_or_n, start, end)
    days = range_days(wiki, *period_range(period, start, end))
    counted = require_days(wiki, days, partial=True)
    pages = wiki.leading([(counted, 1)], n, theme, seed)
    (views,), count = pages.totals, len(pages.titles)

    columns: dict[str, Any] = {"rank": np.arange(1, count + 1), "title": pages.titles, "views": views}
    if pages.weights is not None:
        columns |= {"weight": pages.weights, "weighted_views": views * pages.weights}
    if pages.page_ids is not None:
        columns["theme"] = pa.array(pages.themes, pa.string()) if pages.themes else pa.nulls(count, pa.string())
    columns |= _details(wiki, pages, counted)
    if pages.page_ids is not None:
        columns["page_id"] = pages.page_ids.astype(np.int64)
    if wiki.is_one_of_several:
        columns["per_million"] = views * 1e6 / sum(map(wiki.views.total, counted))
    return Answer(
        pa.table(columns),
        days,
        about="themes",
        method=[
            *pages.method,
            *([] if pages.counts is None else [pages.counts.bot_method, "Flagged articles were kept."]),
        ],
        notes=[f"Views of {f'{wiki.project}, ' * wiki.is_one_of_several}{describe_span(counted)}."],
        counts_partial_days=True,
    )


def _details(wiki: Wiki, pages: Leaders, days: list[date]) -> dict[str, Any]:
    """Give the peaks and devices. Views that are filtered by access method have no desktop share."""
    unknown = {name: pa.nulls(len(pages.titles), kind) for name, kind in _DETAILS.items()}
    if pages.counts is None:
        return unknown
    views, peak_views, peak_days = pages.counts.peaks(days)
    shares = {} if wiki.views.access else {"desktop_share": pages.counts.desktop_shares(days, views)}
    return unknown | shares | {"peak_day": peak_days, "peak_views": peak_views, "flag": pages.counts.flags(days, views)}
