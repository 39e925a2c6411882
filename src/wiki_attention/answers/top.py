"""The most-viewed articles, or a total for each named page, with likely bot traffic flagged."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any, SupportsIndex

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arguments import at_least
from wiki_attention.base.dates import Period, today
from wiki_attention.base.errors import UsageError
from wiki_attention.base.options import ARGUMENT, PYTHON_ONLY, Option
from wiki_attention.base.reporter import Reporter
from wiki_attention.base.wording import counted
from wiki_attention.counts.answer import Answer, End, Start, WithinSeed, WithinTheme
from wiki_attention.counts.days import EARLIEST, describe_span, period_range, range_days, require_days
from wiki_attention.counts.page_counts import PageCounts, Peaks
from wiki_attention.counts.pages import Pages
from wiki_attention.counts.rankings import FLAGGED_KEPT, ROWS, NamedPages, RankedRows, check_named, leading_pages
from wiki_attention.counts.wiki import Wiki

_DETAILS = {"peak_day": pa.date32(), "peak_views": pa.int64(), "desktop_share": pa.float64(), "flag": pa.string()}


def top(
    wiki: Wiki,
    period_or_n: Annotated[Period | int | None, Option("A period, or the number of rows.", flag=PYTHON_ONLY)] = None,
    start: Start = None,
    end: End = None,
    *,
    n: RankedRows = None,
    period: Annotated[Period | None, Option("It stands for `start` and `end`.", flag=ARGUMENT)] = None,
    theme: WithinTheme = None,
    seed: WithinSeed = None,
    country: Annotated[str | None, Option("Online: rank what was read in this country, such as GB.", "CODE")] = None,
    pages: Pages,
) -> Answer:
    """Rank the most-viewed articles, with theme, peak day, desktop share and a flag on likely bot traffic.

    The period is a day, a week, a month, a year, `latest` or FIRST..LAST; by default all that there is. If pages are
    named, it lists those, each with its mean a day and its share of their sum.
    """
    if isinstance(period_or_n, SupportsIndex):
        at_least(1, n=(n := int(period_or_n)))
        if EARLIEST.year <= n <= today().year and all(each is None for each in (period, start, end)):
            raise UsageError(f'{n} could be a year or a number of rows; write top("{n}") or top(n={n})')
    elif period_or_n is not None:
        start, end = period_range(period_or_n, start, end)
    if country is not None:
        from wiki_attention.breakdowns.country_top import country_top

        if pages or pages.exclude_title or theme or seed:
            raise UsageError("a country's ranking is of all articles; for named pages, use `views --split country`")
        return country_top(wiki, country, *period_range(period, start, end), n or ROWS)
    check_named(wiki, pages, theme, seed)
    days = range_days(wiki, *period_range(period, start, end))
    used = require_days(wiki, days, partial=True)
    if pages:
        return _of_named(wiki, NamedPages(wiki, pages, days, used), days, used, n)
    found = leading_pages(wiki, [(used, 1)], n or ROWS, theme, seed, pages.exclude_title)
    (views,), count = found.totals, len(found.titles)

    columns: dict[str, Any] = {"rank": np.arange(1, count + 1), "title": found.titles, "views": views}
    if found.weights is not None:
        columns |= {"weight": found.weights, "weighted_views": views * found.weights}
    if found.page_ids is not None:
        columns["theme"] = pa.array(found.themes, pa.string()) if found.themes else pa.nulls(count, pa.string())
    columns |= {name: pa.nulls(count, kind) for name, kind in _DETAILS.items()}
    if found.counts is not None:
        columns |= _details(wiki, found.counts, found.counts.peaks(used), used)
    if found.page_ids is not None:
        columns["page_id"] = found.page_ids.astype(np.int64)
    if wiki.is_one_of_several:
        columns["per_million"] = views * 1e6 / sum(map(wiki.views.total, used))
    method = [*found.method, *([] if found.counts is None else [found.counts.bot_method, FLAGGED_KEPT])]
    return Answer(pa.table(columns), days, "themes", method, [_heading(wiki, used)], counts_partial_days=True)


@dataclass(frozen=True)
class _NamedTotals(Answer):
    total: int = 0  # Of all the named pages, each once.
    count: int | None = None

    def across_editions(self, table: pa.Table, answers: Sequence[Answer], reporter: Reporter) -> pa.Table:
        """Rank the pages of all editions together, with their shares of the whole sum."""
        total = sum(each.total for each in answers if isinstance(each, _NamedTotals))
        reporter.note(f"In all {len(answers):,} editions, the pages had {counted(total, 'view')}.")
        table = table.sort_by([("views", "descending")])[: self.count]
        ranks = pc.if_else(table["views"].is_valid(), np.arange(1, len(table) + 1), None)
        for name, column in {"rank": ranks, "share": _shares(table["views"], total)}.items():
            table = table.set_column(table.column_names.index(name), name, column)
        return table


def _of_named(wiki: Wiki, named: NamedPages, days: list[date], used: list[date], count: int | None) -> Answer:
    """Give a row for each title. A page's mean is over the days since it was made."""
    of_all = named.counts.peaks(used)
    rows, total = named.ranked(of_all.views, count), int(of_all.views.sum())
    peaks, before = Peaks(*(values[rows.pages] for values in of_all)), named.days_before[rows.pages]
    columns = {
        "views": peaks.views,
        "mean": peaks.views / (len(used) - before),
        "share": _shares(pa.array(peaks.views), total),
        **_details(wiki, rows.counts, peaks, used),
        "page_id": pa.array(rows.page_ids, mask=rows.page_ids == 0),
    }
    if wiki.is_one_of_several:
        since = np.cumsum([wiki.views.total(day) for day in reversed(used)])[::-1]
        columns["per_million"] = peaks.views * 1e6 / since[before]
    method = [
        *named.chosen.method,
        "We summed each article's views. Its daily mean is over the days with counts since it was created, and its "
        "share is of the sum of all these articles.",
        named.counts.bot_method,
        FLAGGED_KEPT,
    ]
    note = f"{_heading(wiki, used)} In all, {counted(len(named.counts), 'page')} had {counted(total, 'view')}."
    return _NamedTotals(
        rows.table(columns), days, "pages", method, [note], counts_partial_days=True, total=total, count=count
    )


def _heading(wiki: Wiki, days: list[date]) -> str:
    return f"Views of {f'{wiki.project}, ' * wiki.is_one_of_several}{describe_span(days)}."


def _shares(views: pa.Array, total: int) -> pa.Array:
    return pc.divide(views.cast(pa.float64()), pa.scalar(total or None, pa.float64()))


def _details(wiki: Wiki, counts: PageCounts, peaks: Peaks, days: list[date]) -> dict[str, Any]:
    """Give the peaks and devices. Views that are filtered by access method have no desktop share."""
    no_shares = pa.nulls(len(counts), pa.float64())
    return {
        "peak_day": pa.array(peaks.peak_days, mask=peaks.views == 0),
        "peak_views": peaks.peak_views,
        "desktop_share": no_shares if wiki.views.access else counts.desktop_shares(days, peaks.views),
        "flag": counts.flags(days, peaks.views),
    }
