"""`views`: how often chosen pages were read, period by period or around their events."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa

from wiki_attention.base.arguments import Names
from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import DateLike
from wiki_attention.base.errors import UsageError
from wiki_attention.counts.baselines import RESIDUAL_COLUMNS, Residuals, days_for_residuals
from wiki_attention.counts.days import Source, furthest_day, range_days, report_caveats
from wiki_attention.counts.editions import open_editions
from wiki_attention.counts.pages.aligned import Aligned, aligned_pages
from wiki_attention.counts.pages.columns import (
    NOT_CREATED,
    edition_columns,
    floats,
    has_fault,
    page_columns,
    repeated,
    stacked,
    status_column,
    views_per_million,
)
from wiki_attention.counts.pages.groups import group_members
from wiki_attention.counts.pages.request import ChosenPages, Titles, page_request
from wiki_attention.counts.pages.selection import Selection, some_of
from wiki_attention.counts.periods import Periods
from wiki_attention.store.views import DayStatus
from wiki_attention.workspace import Workspace


def views(
    workspace: Workspace,
    titles: Titles,
    start: DateLike | None,
    end: DateLike | None,
    *,
    by: str,
    per_million: bool,
    baseline: bool,
    sum_groups: bool,
    details: bool,
    align: DateLike | None,
    before: int,
    after: int,
    online: bool = False,
    languages: Names | None = (),
    **pages: Any,
) -> pa.Table:
    """Answer `Project.views`."""
    options = _Options(by, per_million, baseline, sum_groups, details)
    if align := align or ("given" if isinstance(titles, Mapping) else None):
        if by != "day" or sum_groups:
            raise UsageError("aligned views are of single pages and days")
        pages |= {"online": online, "languages": languages}
        aligned = aligned_pages(workspace, titles, start, end, align=align, before=before, after=after, **pages)
        return stacked([_aligned_table(each, options) for each in aligned])

    tables = []
    with open_editions(workspace, online, languages) as editions:
        request = page_request(titles, workspace.reporter, **pages)
        for source, chosen in editions.pages(request, furthest_day(end)):
            days = range_days(source, start, end)
            report_caveats(source, days, partial=True)
            tables.append(_panel(source, chosen, days, options))
    return stacked(tables)


@dataclass(frozen=True)
class _Options:
    by: str
    per_million: bool
    baseline: bool
    sum_groups: bool
    details: bool

    def __post_init__(self) -> None:
        if self.baseline and self.by != "day":
            raise UsageError("baselines are of single days, so they need `by` to be day")


def _panel(source: Source, chosen: ChosenPages, days: list[date], options: _Options) -> pa.Table:
    """Give a row for each title, or each group, and period."""
    coverage, selection = source.views, chosen.selection
    periods = Periods(coverage, days, options.by)
    around = days_for_residuals(coverage, days) if options.baseline else days
    steps, lead, width = (
        Periods(coverage, around, "day") if options.baseline else periods,
        len(around) - len(days),
        len(periods),
    )
    of_pages, pages_created = _read(source, selection, around, steps)
    if options.sum_groups:
        groups = {name: sorted(pages) for name, pages in group_members(chosen).items()}
        names, faults = list(groups), [None if pages else "unknown" for pages in groups.values()]
        read = np.array([of_pages[pages].sum(axis=0) for pages in groups.values()])
        created = np.array([pages_created[pages].min(initial=len(around)) for pages in groups.values()])
    else:
        names, faults = selection.titles, selection.faults
        read, created = selection.by_title(of_pages), selection.by_title(pages_created)

    # A period in which the page was made is partial: it has fewer days than its neighbours.
    has_days, lacks_days = _existence(periods, created - lead)
    views, absent = read[:, lead:], has_fault(faults) | ~has_days
    overrides = {DayStatus.PARTIAL.value: lacks_days, NOT_CREATED: lacks_days & ~has_days}
    columns = {
        "period": periods.labels.take(np.tile(np.arange(width, dtype=np.int32), len(views))),
        "group" if options.sum_groups else "title": repeated(names, width),
        "views": pa.array(views.ravel(), mask=absent.ravel()),
        "status": status_column(faults, periods.statuses, overrides),
    }
    if options.per_million or chosen.project:
        totals = periods.sum_from(created - lead, np.array([coverage.total(day) for day in days]))
        columns["per_million"] = views_per_million(views, totals, absent)
    if options.baseline:
        residuals = Residuals.of(np.where(np.arange(len(around))[:, None] < created, np.nan, read.T), steps.is_complete)
        columns |= {name: floats(getattr(residuals, name)[lead:].T, absent) for name in RESIDUAL_COLUMNS}
    if options.sum_groups:
        # Pages that were not yet made are no members.
        exists = np.append(periods.firsts[1:], len(days)) > (pages_created - lead)[:, None]
        columns["pages"] = pa.array(np.concatenate([exists[pages].sum(axis=0) for pages in groups.values()]))
        columns |= edition_columns(chosen, views.size)
    else:
        columns |= page_columns(chosen, width, details=options.details)
    if options.details:
        columns["hours"] = np.tile(periods.sum(np.array([_hours(source, day) for day in days])), len(views))
    return pa.table(columns)


def _read(source: Source, selection: Selection, days: list[date], periods: Periods) -> tuple[Array, Array]:
    """Give the views by page and period, and the position among `days` at which each page was made, or 0."""
    counted = list(itertools.compress(days, periods.counted))
    views = selection.counts.views(counted, periods.of_day[periods.counted], len(periods))
    if isinstance(source, Workspace) and source.snapshots.current() is None:
        seen = selection.by_title(views.sum(axis=1) > 0)
        if unseen := list(filter(None, itertools.compress(selection.pages, ~seen))):
            source.reporter.warn(f"no views, and no snapshot to tell if the page exists: {some_of(unseen)}")
    created = selection.counts.creation_days(counted) - np.datetime64(days[0])
    return views, created.astype(np.int64).clip(0, len(days))


def _existence(periods: Periods, created: Array) -> tuple[Array, Array]:
    """Tell by page and period whether it has counted days since the page was made, and whether it has any before."""
    distinct, rows = np.unique(created, return_inverse=True)
    since = periods.sum_from(distinct, periods.counted)
    return (since > 0)[rows], (since < periods.sum(periods.counted))[rows]


def _hours(source: Source, day: date) -> int:
    """Count the hours of a day that its counts cover. Missing days are for the caller to leave out."""
    files = source.views.files_for([day]) if isinstance(source, Workspace) else []
    return min((file.info.hours[file.days.index(day)] for file in files if file.info.hours), default=24)


def _aligned_table(aligned: Aligned, options: _Options) -> pa.Table:
    """Give a row for each title and day. `period` is the number of days since the event."""
    width, titles = len(aligned.offsets), aligned.chosen.selection.titles
    columns = {
        "period": pa.array(np.tile(aligned.offsets, len(titles))),
        "title": repeated(titles, width),
        "views": pa.array(aligned.views.ravel(), mask=aligned.absent.ravel()),
        "status": status_column(aligned.faults, aligned.statuses),
        "date": pa.array(aligned.dates.ravel(), mask=~aligned.has_event.repeat(width)),
        "baseline": floats(aligned.baseline, aligned.absent),
        "excess": floats(aligned.excess, aligned.absent),
    }
    if options.per_million or aligned.chosen.project:
        columns["per_million"] = views_per_million(aligned.views, aligned.totals, aligned.absent)
    return pa.table(columns | page_columns(aligned.chosen, width, details=options.details))
