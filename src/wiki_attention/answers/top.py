"""`top`: the most-viewed articles of a range of days."""

import itertools
from collections.abc import Iterable, Iterator
from datetime import date
from typing import TYPE_CHECKING, SupportsIndex

import numpy as np
import pyarrow as pa

from wiki_attention.base.arguments import Names, at_least
from wiki_attention.base.arrays import Array, numbers, single_array
from wiki_attention.base.dates import DateLike, Month, Period, today
from wiki_attention.base.errors import UsageError
from wiki_attention.counts.articles.months import ArticleMonth
from wiki_attention.counts.articles.reading import ArticleDays, by_month, one_sided_totals, window_totals
from wiki_attention.counts.bots import bot_flags
from wiki_attention.counts.candidates import Candidates
from wiki_attention.counts.days import (
    EARLIEST,
    describe_span,
    furthest_day,
    period_range,
    range_days,
    report_caveats,
    require_days,
)
from wiki_attention.counts.editions import open_editions, with_project
from wiki_attention.counts.membership import main_themes
from wiki_attention.counts.pages.columns import stacked
from wiki_attention.counts.pages.page_counts import StoredCounts
from wiki_attention.counts.pages.reading import DeviceSplit
from wiki_attention.workspace import Workspace

if TYPE_CHECKING:
    from wiki_attention.counts.online.wiki import OnlineWiki

_DEFAULT_ROWS = 25
_SUMMED = ("views", "known", "desktop", "all_desktop", "all_mobile")
_LEAST_KNOWN_SHARE = 0.5
# Online, so many articles are counted in full, which takes a request for each of their redirects.
_MOST_RECOUNTED = 100
# An article that the lists put this near to the last rank may pass it once its redirects are counted.
_RUNNER_UP_SHARE, _MOST_RUNNERS_UP = 0.8, 10

# Some days' sums by page: _SUMMED, `peak_views` and `peak_day`.
_Sums = dict[str, Array]


def top(
    workspace: Workspace,
    period_or_n: Period | int | None,
    start: DateLike | None,
    end: DateLike | None,
    *,
    n: int = _DEFAULT_ROWS,
    period: Period | None,
    theme: str | None,
    seed: str | None,
    online: bool = False,
    languages: Names | None = (),
) -> pa.Table:
    """Answer `Project.top`."""
    if isinstance(period_or_n, SupportsIndex):
        n = int(period_or_n)
        if EARLIEST.year <= n <= today().year and all(each is None for each in (period, start, end)):
            raise UsageError(f'{n} could be a year or a number of rows; write top("{n}") or top(n={n})')
    elif period_or_n is not None:
        start, end = period_range(period_or_n, start, end)
    at_least(1, n=n)
    if online and (theme or seed):
        raise UsageError(
            "the web APIs know nothing of themes and seeds; rank within one from a store, without --online"
        )
    start, end = period_range(period, start, end)
    tables = []
    with open_editions(workspace, online, languages) as editions:
        for source, project in editions.wikis(furthest_day(end)):
            days = range_days(source, start, end)
            counted = require_days(source, days, partial=True)
            report_caveats(source, days, partial=True)
            source.reporter.note(f"Views of {f'{project}, ' if project else ''}{describe_span(counted)}.")
            if isinstance(source, Workspace):
                table = top_table(source, Candidates(source, theme, seed), counted, n)
            else:
                table = _online_table(source, counted, n)
            if project:
                total = sum(map(source.views.total, counted))
                table = table.append_column("per_million", pa.array(numbers(table["views"]) * 1e6 / total))
            tables.append(with_project(table, project))
    return stacked(tables)


def top_table(workspace: Workspace, candidates: Candidates, days: list[date], count: int) -> pa.Table:
    """Rank the store's articles, exactly. None of `days` is missing."""
    is_filtered = bool(workspace.views.access)
    if candidates.by_title:
        from wiki_attention.counts.title_totals import leading_titles

        titles = single_array(leading_titles(workspace, {"views": days}, "views", count)["title"])
        details = _details(len(titles), _read_by_month(StoredCounts(workspace, titles), days), is_filtered)
        return pa.table({"rank": np.arange(1, len(titles) + 1), "title": titles, **details})

    articles, weights = candidates.highest(window_totals(workspace, days), count)
    pages, months = workspace.snapshot.articles.take(articles), by_month(workspace, days)
    whole = (_of_month(workspace, month, articles) for month, own in months if month.is_covered_by(own))
    # Only the stored rows tell the devices of single days.
    loose = [day for month, own in months if not month.is_covered_by(own) for day in own]
    others = _read_by_month(StoredCounts(workspace, numbers(pages["page_id"])), loose)
    details = _details(len(articles), itertools.chain(whole, others), is_filtered)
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


def _online_table(wiki: "OnlineWiki", days: list[date], count: int) -> pa.Table:
    """Pick the articles from Wikimedia's top lists, and count them as `views` does if they are not too many."""
    from wiki_attention.counts.online.top_lists import listed_articles

    listed = listed_articles(wiki, days, count, trace_moves=count <= _MOST_RECOUNTED)
    if len(listed) < count:
        wiki.reporter.warn(f"the top lists hold only {len(listed):,} articles")
    if min(count, len(listed)) <= _MOST_RECOUNTED:
        near = [each for each in listed[count:] if each.views >= _RUNNER_UP_SHARE * listed[count - 1].views]
        listed = listed[:count] + near[:_MOST_RUNNERS_UP]
        selection = wiki.finder.selection(list(wiki.finder.find(each.title for each in listed).values()))
        sums = _sums(selection.counts.device_split(days), days)
        details = _details(
            len(listed), [{name: selection.by_title(each) for name, each in sums.items()}], bool(wiki.views.access)
        )
    else:
        if list(wiki.views.agents) != ["user"]:
            raise UsageError(f"the top lists count the agent `user` only; for others, rank up to {_MOST_RECOUNTED}")
        wiki.reporter.warn(
            f"with over {_MOST_RECOUNTED} rows, views are only those in the lists: they lack small redirects, and "
            "the days or months in which an article fell off a list"
        )
        kinds = {"peak_day": pa.date32(), "peak_views": pa.int64(), "desktop_share": pa.float64(), "flag": pa.string()}
        details = {"views": np.array([each.views for each in listed])}
        details |= {name: pa.nulls(len(listed), kind) for name, kind in kinds.items()}
    columns = {
        "title": pa.array([each.title for each in listed], pa.string()),
        "views": details.pop("views"),
        "theme": pa.nulls(len(listed), pa.string()),
        **details,
        "page_id": pa.array([each.page_id for each in listed], pa.int64()),
    }
    table = pa.table(columns).sort_by([("views", "descending"), ("title", "ascending")])[:count]
    return table.add_column(0, "rank", pa.array(np.arange(1, len(table) + 1)))


def _of_month(workspace: Workspace, month: ArticleMonth, articles: Array) -> _Sums:
    def summary(views: Array) -> Array:
        return np.array([views.sum(axis=0, dtype=np.int64), views.max(axis=0), views.argmax(axis=0)])

    views, peak_views, peaks = ArticleDays.of(workspace, month.days).reduce(summary, articles)
    sums = views, views, month.desktop(articles), *one_sided_totals(workspace, articles, month.days)
    peak_days = np.array(month.days, "datetime64[D]")[peaks]
    return dict(zip(_SUMMED, sums, strict=True)) | {"peak_views": peak_views, "peak_day": peak_days}


def _read_by_month(counts: StoredCounts, days: list[date]) -> Iterator[_Sums]:
    """Read a month at a time, so that memory does not grow with the range."""
    for _, group in itertools.groupby(days, Month.of):
        own = list(group)
        yield _sums(counts.device_split(own), own)


def _sums(split: DeviceSplit, days: list[date]) -> _Sums:
    peak_days = np.array(days, "datetime64[D]")[split.views.argmax(axis=1)]
    sums = {name: getattr(split, name) for name in _SUMMED} | {"views": split.views.sum(axis=1)}
    return sums | {"peak_views": split.views.max(axis=1), "peak_day": peak_days}


def _details(count: int, parts: Iterable[_Sums], is_filtered: bool) -> dict[str, Array | pa.Array]:
    """Add up the parts of a range. Views that are filtered by access method have no desktop share."""
    sums = {name: np.zeros(count, np.int64) for name in _SUMMED}
    peak_views, peak_days = np.zeros(count, np.int64), np.zeros(count, "datetime64[D]")
    for part in parts:
        for name, total in sums.items():
            total += part[name]
        days = part["peak_day"]
        wins = (part["peak_views"] > peak_views) | ((part["peak_views"] == peak_views) & (days < peak_days))
        peak_views[wins], peak_days[wins] = part["peak_views"][wins], days[wins]
    unknown = (sums["known"] < _LEAST_KNOWN_SHARE * sums["views"]) | is_filtered
    return {
        "views": sums["views"],
        "peak_day": peak_days,
        "peak_views": peak_views,
        "desktop_share": pa.array(sums["desktop"] / sums["known"].clip(min=1), mask=unknown),
        "flag": pa.array(bot_flags(sums["views"], sums["all_desktop"], sums["all_mobile"]), pa.string()),
    }
