"""Views of chosen pages, with redirects and renames folded in."""

import itertools
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from typing import Annotated, NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import Month
from wiki_attention.base.errors import UsageError
from wiki_attention.base.options import Option
from wiki_attention.counts.aligned import After, Align, Aligned, aligned_pages
from wiki_attention.counts.answer import Answer, Details, End, Start
from wiki_attention.counts.columns import (
    NOT_CREATED,
    floats,
    has_fault,
    page_columns,
    repeated,
    status_column,
    views_per_million,
)
from wiki_attention.counts.days import range_days, require_days
from wiki_attention.counts.page_counts import sums_of
from wiki_attention.counts.pages import ChosenPages, Pages
from wiki_attention.counts.periods import STEPS, Periods
from wiki_attention.counts.wiki import Wiki
from wiki_attention.statistics.baselines import RESIDUAL_COLUMNS, Residuals, days_for_residuals, residuals_method
from wiki_attention.store.views import DayStatus

SPLITS = ("device", "title", "country", "referrer")
# The memory that dividing a page's views takes for each day and for each period, with the usual number of parts.
_BYTES_OF_PARTS = {
    "device": (16, 300),
    "title": (300, 500),
    "country": (16, 300),
    "referrer": (0, 3000),
    "hour": (0, 8000),
}


def views(
    wiki: Wiki,
    pages: Pages,
    start: Start = None,
    end: End = None,
    *,
    by: Annotated[str, Option("The period that a row sums.", choices=("hour", *STEPS))] = "day",
    split: Annotated[str | None, Option("Give a row for each part of a page's views.", choices=SPLITS)] = None,
    download: Annotated[bool, Option("Allow more than 50 MB for hours, countries or referrers.")] = False,
    per_million: Annotated[bool, Option("Add views per million of the wiki's.")] = False,
    baseline: Annotated[bool, Option("Add each day's baseline, excess, ratio and robust z.")] = False,
    sum_groups: Annotated[bool, Option("Give each group's sum instead of its pages.")] = False,
    details: Details = False,
    align: Align = None,
    before: Annotated[int, Option("Days before day 0.", least=0)] = 7,
    after: After = 30,
) -> Answer:
    """Give `period, title, views, status` for one title or many, with redirects and renames folded in.

    A title may be a URL. On the command line, put `--` before one that starts with a dash. Aligned on events, periods
    are days since each page's own. Hours, countries and referrers are fetched from the source when they are asked for.
    """
    options = _Options(by, per_million or wiki.is_one_of_several, baseline, sum_groups, details)
    method = ["Views are also given per million views of the whole wiki."] * options.per_million
    if split or by == "hour":
        if per_million or baseline or sum_groups or align or isinstance(pages.titles, Mapping):
            raise UsageError("hours and splits are of single pages' views, without baselines, rates or alignment")
        return _divided(wiki, pages, start, end, _Options(by, False, False, False, details), split, download)
    if baseline and by != "day":
        raise UsageError("baselines are of single days, so they need `by` to be day")
    if align := align or ("given" if isinstance(pages.titles, Mapping) else None):
        if by != "day" or sum_groups:
            raise UsageError("aligned views are of single pages and days")
        aligned = aligned_pages(wiki, pages, start, end, align, before, after)
        return aligned.answer(_aligned_table(aligned, options), method)
    pages.read(wiki.reporter)  # A fault in the file should not wait for the first request.
    days = range_days(wiki, start, end)
    chosen = wiki.choose(pages)
    method = [*chosen.method, *method, *[residuals_method()] * baseline]
    return Answer(_panel(wiki, chosen, days, options), days, method=method, counts_partial_days=True)


class _Options(NamedTuple):
    by: str
    per_million: bool
    baseline: bool
    sum_groups: bool
    details: bool

    @property
    def row_bytes(self) -> int:
        """The memory that making a row of the panel takes."""
        return 24 + 26 * self.per_million + 82 * self.baseline + 32 * self.details


def _divided(
    wiki: Wiki, pages: Pages, start: Start, end: End, options: _Options, split: str | None, download: bool
) -> Answer:
    """Divide each row of the panel into its parts, or without a `split` into its hours."""
    from wiki_attention.breakdowns.panel import divided_panel

    if split and options.by == "hour":
        raise UsageError("views are either split or by hour")
    if split == "referrer" and options.by == "week":
        raise UsageError("referrers are published by month, so they need `by` to be month or year")
    pages.read(wiki.reporter)
    days = range_days(wiki, start, end)
    if split == "referrer":
        days = range_days(wiki, Month.of(days[0]).first, Month.of(days[-1]).last)
    step = {"hour": "day", "day": "month" if split == "referrer" else "day"}.get(options.by, options.by)
    used, chosen = require_days(wiki, days, partial=True), wiki.choose(pages)
    periods, titles = Periods(wiki.views, days, step), len(chosen.selection.titles)
    a_day, a_period = _BYTES_OF_PARTS[split or "hour"]
    wiki.require_memory(titles, titles * (a_day * len(days) + a_period * len(periods)))
    panel = _panel(wiki, chosen, days, options._replace(by=step))
    answer = divided_panel(wiki, chosen.selection, panel, periods, used, split or "hour", download=download)
    return replace(answer, days=days, method=[*chosen.method, *answer.method], counts_partial_days=True)


def _panel(wiki: Wiki, chosen: ChosenPages, days: list[date], options: _Options) -> pa.Table:
    """Give a row for each title, or each group, and period."""
    coverage, selection = wiki.views, chosen.selection
    periods = Periods(coverage, days, options.by)
    around = days_for_residuals(days, coverage.days[0]) if options.baseline else days
    steps, lead, width = (
        Periods(coverage, around, "day") if options.baseline else periods,
        len(around) - len(days),
        len(periods),
    )
    counted = list(itertools.compress(around, steps.counted))
    groups = chosen.groups if options.sum_groups else {}
    wiki.require_memory(len(selection.titles), len(groups or selection.titles) * len(steps) * options.row_bytes)
    rows = sums_of(groups.values()) if options.sum_groups else selection.by_title
    read = selection.counts.views(counted, steps.of_day[steps.counted], len(steps), rows)
    # These are positions among the days.
    pages_created = selection.counts.creation_days(counted) - np.datetime64(around[0])
    pages_created = pages_created.astype(np.int64).clip(0, len(around))
    if options.sum_groups:
        names, faults = list(groups), [None if pages else "unknown" for pages in groups.values()]
        created = np.array([pages_created[pages].min(initial=len(around)) for pages in groups.values()])
    else:
        names, faults, created = selection.titles, selection.faults, selection.by_title(pages_created)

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
    if options.per_million:
        totals = periods.sum_from(created - lead, np.array([coverage.total(day) for day in days]))
        columns["per_million"] = views_per_million(views, totals, absent)
    if options.baseline:
        residuals = Residuals.of(np.where(np.arange(len(around))[:, None] < created, np.nan, read.T), steps.is_complete)
        columns |= {name: floats(getattr(residuals, name)[lead:].T, absent) for name in RESIDUAL_COLUMNS}
    if options.sum_groups:
        # Pages that were not yet made are no members.
        ends = np.append(periods.firsts[1:], len(days)) + lead
        columns["pages"] = np.concatenate(
            [np.sort(pages_created[pages]).searchsorted(ends) for pages in groups.values()]
        )
    else:
        columns |= page_columns(chosen, width, details=options.details)
    if options.details:
        columns["hours"] = np.tile(periods.sum(np.array(list(map(wiki.hours, days)))), len(views))
    return pa.table(columns)


def _existence(periods: Periods, created: Array) -> tuple[Array, Array]:
    """Tell by page and period whether it has counted days since the page was made, and whether it has any before."""
    distinct, rows = np.unique(created, return_inverse=True)
    since = periods.sum_from(distinct, periods.counted)
    return (since > 0)[rows], (since < periods.sum(periods.counted))[rows]


def _aligned_table(aligned: Aligned, options: _Options) -> pa.Table:
    """Give a row for each title and day. `period` is the number of days since the event."""
    width, titles = len(aligned.offsets), aligned.chosen.selection.titles
    columns = {
        "period": pa.array(np.tile(aligned.offsets, len(titles))),
        "title": repeated(titles, width),
        "views": pa.array(aligned.views.ravel(), mask=aligned.absent.ravel()),
        "status": aligned.status_column(),
        "date": pa.array(aligned.dates.ravel(), mask=~aligned.has_event.repeat(width)),
        "baseline": floats(aligned.baseline, aligned.absent),
        "excess": floats(aligned.excess, aligned.absent),
    }
    if options.per_million:
        columns["per_million"] = views_per_million(aligned.views, aligned.totals, aligned.absent)
    return pa.table(columns | page_columns(aligned.chosen, width, details=options.details))
