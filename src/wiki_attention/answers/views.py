"""`views`: how often chosen pages were read, period by period or around their events."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import DateLike
from wiki_attention.base.errors import UsageError
from wiki_attention.counts.baselines import RESIDUAL_COLUMNS, Residuals, days_for_residuals
from wiki_attention.counts.days import range_days, report_caveats
from wiki_attention.counts.pages.aligned import Aligned, event_days
from wiki_attention.counts.pages.columns import (
    floats,
    has_fault,
    page_columns,
    repeated,
    status_column,
    views_per_million,
)
from wiki_attention.counts.pages.reading import page_views
from wiki_attention.counts.pages.request import ChosenPages, Titles, page_request
from wiki_attention.counts.pages.selection import NO_SLOT, some_of
from wiki_attention.counts.periods import Periods
from wiki_attention.store.views import ViewStore
from wiki_attention.workspace import Workspace

UNGROUPED = "(ungrouped)"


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
    **pages: Any,
) -> pa.Table:
    """Answer `Project.views`."""
    options = PanelOptions(by, per_million, baseline, sum_groups, details)
    days = range_days(workspace, start, end)
    align = align or ("given" if isinstance(titles, Mapping) else None)
    if align and (by != "day" or sum_groups):
        raise UsageError("aligned views are of single pages and days")
    chosen = page_request(titles, **pages).resolve(workspace, dated=align == "given")
    if not align:
        report_caveats(workspace, days, partial=True)
        return panel(workspace, chosen, days, options)

    return _aligned_table(
        Aligned(workspace, chosen, event_days(workspace, chosen, align, days), before, after), options
    )


@dataclass(frozen=True)
class PanelOptions:
    by: str = "day"
    per_million: bool = False
    baseline: bool = False
    sum_groups: bool = False
    details: bool = False

    def __post_init__(self) -> None:
        if self.baseline and self.by != "day":
            raise UsageError("baselines are of single days, so they need `by` to be day")


def panel(workspace: Workspace, chosen: ChosenPages, days: list[date], options: PanelOptions) -> pa.Table:
    store, periods = workspace.views, Periods(workspace.views, days, options.by)
    groups = _group_slots(chosen) if options.sum_groups else None
    around = days_for_residuals(store, days) if options.baseline else days
    steps = Periods(store, around, "day") if options.baseline else periods
    read, inside = _read(workspace, chosen, around, steps, groups), around.index(days[0]) + np.arange(len(periods))
    views, width = read[:, inside] if options.baseline else read, len(periods)

    faults = [None if slots else "unknown" for slots in groups.values()] if groups else chosen.selection.faults
    absent = has_fault(faults) | periods.is_missing
    columns = {
        "period": periods.labels.take(np.tile(np.arange(width, dtype=np.int32), len(views))),
        "group" if groups else "title": repeated(list(groups or chosen.selection.titles), width),
        "views": pa.array(views.ravel(), mask=absent.ravel()),
        "status": status_column(faults, periods.statuses),
    }
    if options.per_million:
        columns["per_million"] = views_per_million(
            views, periods.sum(np.array([store.total(day) for day in days])), absent
        )
    if options.baseline:
        residuals = Residuals.of(read.T, steps.is_complete)
        columns |= {name: floats(getattr(residuals, name)[inside].T, absent) for name in RESIDUAL_COLUMNS}
    if groups:
        columns["pages"] = pa.array(np.repeat([len(slots) for slots in groups.values()], width))
    else:
        columns |= page_columns(chosen, width, details=options.details)
    if options.details:
        columns["hours"] = np.tile(periods.sum(np.array([_hours(store, day) for day in days])), len(views))
    return pa.table(columns)


def _read(
    workspace: Workspace, chosen: ChosenPages, days: list[date], periods: Periods, groups: dict[str, set[int]] | None
) -> Array:
    selection, counted = chosen.selection, list(itertools.compress(days, periods.counted))
    views = page_views(workspace, selection.rows, counted, periods.of_day[periods.counted], len(periods))
    if workspace.shelf.current() is None:
        seen = selection.spread(views.sum(axis=1) > 0)
        if unseen := list(filter(None, itertools.compress(selection.pages, ~seen))):
            workspace.reporter.warn(f"no views, and no snapshot to tell if the page exists: {some_of(unseen)}")
    return (
        np.array([views[list(slots)].sum(axis=0) for slots in groups.values()]) if groups else selection.spread(views)
    )


def _group_slots(chosen: ChosenPages) -> dict[str, set[int]]:
    """A page counts once in a group, however many of its titles are there."""
    members: dict[str, set[int]] = {}
    for entry, slot in zip(chosen.entries, chosen.selection.slots.tolist(), strict=True):
        members.setdefault(entry.group or UNGROUPED, set()).update({slot} - {NO_SLOT})
    return members


def _hours(store: ViewStore, day: date) -> int:
    files = store.files_for([day])
    return min((file.info.hours[file.days.index(day)] if file.info.hours else 24 for file in files), default=0)


def _aligned_table(aligned: Aligned, options: PanelOptions) -> pa.Table:
    """`period` is the number of days since the event."""
    width, titles = len(aligned.offsets), aligned.chosen.selection.titles
    columns = {
        "period": pa.array(np.tile(aligned.offsets, len(titles))),
        "title": repeated(titles, width),
        "views": pa.array(aligned.views.ravel(), mask=aligned.absent.ravel()),
        "status": status_column(aligned.faults, aligned.statuses),
        "date": pa.array(aligned.dates.ravel(), mask=~aligned.has_event.repeat(width)),
        "baseline": floats(aligned.baseline, aligned.absent),
        "excess": floats(aligned.excess, aligned.absent),
        **(
            {"per_million": views_per_million(aligned.views, aligned.totals, aligned.absent)}
            if options.per_million
            else {}
        ),
    }
    return pa.table(columns | page_columns(aligned.chosen, width, details=options.details))
