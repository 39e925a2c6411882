"""The most-viewed articles of a range of days, exactly."""

import itertools
from collections.abc import Iterator
from datetime import date

import numpy as np
import pyarrow as pa

from wiki_attention.base.arguments import at_least
from wiki_attention.base.arrays import Array, numbers, single_array
from wiki_attention.base.dates import DateLike, Month, Period
from wiki_attention.base.resources import ordered_map
from wiki_attention.counts.article_totals import MonthTotals, window_totals
from wiki_attention.counts.bots import bot_flags
from wiki_attention.counts.candidates import Candidates
from wiki_attention.counts.days import describe_span, period_days, range_days, report_caveats, require_days
from wiki_attention.counts.membership import main_themes
from wiki_attention.counts.pages.reading import device_split
from wiki_attention.counts.pages.rows import PageRows, RowsById, RowsByTitle
from wiki_attention.workspace import Workspace

_SUMMED = ("views", "known", "desktop", "all_desktop", "all_mobile")
_LEAST_KNOWN_SHARE = 0.5

# Some days of one month, by page: _SUMMED, `peak_views` and `peak_day` (of the month).
_Piece = tuple[Month, dict[str, Array]]


def top(
    workspace: Workspace,
    n: int,
    start: DateLike | None,
    end: DateLike | None,
    *,
    period: Period | None,
    theme: str | None,
    seed: str | None,
) -> pa.Table:
    """Answer `Project.top`."""
    at_least(1, n=n)
    days = range_days(workspace, start, end) if period is None else period_days(workspace, period, start, end)
    candidates, counted = Candidates(workspace, theme, seed), require_days(workspace, days, partial=True)
    report_caveats(workspace, days, partial=True)
    workspace.reporter.note(f"Views of {describe_span(counted)}.")
    return top_table(workspace, candidates, counted, n)


def top_table(workspace: Workspace, candidates: Candidates, days: list[date], count: int) -> pa.Table:
    """`days` are not missing."""
    if candidates.by_title:
        from wiki_attention.counts.title_totals import leading_titles

        titles = single_array(leading_titles(workspace, {"views": days}, "views", count)["title"])
        details = _details(workspace, len(titles), _read_pieces(workspace, RowsByTitle(workspace, titles), days))
        return pa.table({"rank": np.arange(1, len(titles) + 1), "title": titles, **details})

    totals = MonthTotals(workspace)
    months, loose = totals.split(days)
    totals.prepare(months)
    articles, weights = candidates.highest(window_totals(workspace, [days])[0], count)
    pages = workspace.snapshot.articles.take(articles)
    kept = ordered_map(lambda month: (month, totals.details(month, articles)), months, workspace.resources.workers)
    pieces: Iterator[_Piece] = ((month, columns | {"known": columns["views"]}) for month, columns in kept)
    if loose:
        rows = RowsById(workspace, numbers(pages["page_id"]))
        pieces = itertools.chain(pieces, _read_pieces(workspace, rows, loose))
    details = _details(workspace, len(articles), pieces)
    views = details.pop("views")
    return pa.table(
        {
            "rank": np.arange(1, len(articles) + 1),
            "title": pages["title"],
            "views": views,
            **({} if weights is None else {"weight": weights, "weighted_views": views * weights}),
            "theme": pa.array(
                main_themes(candidates.weights, articles) if candidates.weights else [None] * len(pages), pa.string()
            ),
            **details,
            "page_id": pages["page_id"].cast(pa.int64()),
        }
    )


def _read_pieces(workspace: Workspace, rows: PageRows, days: list[date]) -> Iterator[_Piece]:
    for month, group in itertools.groupby(days, Month.of):
        own = list(group)
        split = device_split(workspace, rows, own)
        peak_days = np.array([day.day for day in own])[split.views.argmax(axis=1)]
        summed = split._asdict() | {"views": split.views.sum(axis=1)}
        yield month, summed | {"peak_views": split.views.max(axis=1), "peak_day": peak_days}


def _details(workspace: Workspace, count: int, pieces: Iterator[_Piece]) -> dict[str, Array | pa.Array]:
    sums = {name: np.zeros(count, np.int64) for name in _SUMMED}
    peak_views, peak_days = np.zeros(count, np.int64), np.zeros(count, "datetime64[D]")
    for month, piece in pieces:
        for name, total in sums.items():
            total += piece[name]
        days = np.datetime64(month.first) + (piece["peak_day"] - 1)
        wins = (piece["peak_views"] > peak_views) | ((piece["peak_views"] == peak_views) & (days < peak_days))
        peak_views[wins], peak_days[wins] = piece["peak_views"][wins], days[wins]
    unknown = (sums["known"] < _LEAST_KNOWN_SHARE * sums["views"]) | bool(workspace.views.access)
    return {
        "views": sums["views"],
        "peak_day": peak_days,
        "peak_views": peak_views,
        "desktop_share": pa.array(sums["desktop"] / sums["known"].clip(min=1), mask=unknown),
        "flag": pa.array(bot_flags(sums["views"], sums["all_desktop"], sums["all_mobile"]), pa.string()),
    }
