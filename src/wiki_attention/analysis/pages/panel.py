"""A row for each requested page and period."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa

from wiki_attention.analysis.baselines import RESIDUAL_COLUMNS, Residuals, days_for_residuals
from wiki_attention.analysis.pages.reading import page_views
from wiki_attention.analysis.pages.request import ChosenPages
from wiki_attention.analysis.pages.selection import FAULTS, NO_SLOT, some_of
from wiki_attention.analysis.periods import Periods
from wiki_attention.base.arrays import Array, numbers
from wiki_attention.base.errors import UsageError
from wiki_attention.store.views import DayStatus, ViewStore
from wiki_attention.workspace import Workspace

STATUSES = [*(status.value for status in DayStatus), *FAULTS]
UNGROUPED = "(ungrouped)"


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
        columns["per_million"] = per_million(views, periods.sum(np.array([store.total(day) for day in days])), absent)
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


def page_columns(chosen: ChosenPages, times: int, *, details: bool) -> dict[str, pa.Array]:
    """`group`, if any page has one, and with `details` what each title was found to be."""
    selection, groups = chosen.selection, [entry.group for entry in chosen.entries]
    columns = {"group": repeated(groups, times)} if any(groups) else {}
    if not details:
        return columns
    page_ids = selection.page_ids.astype(np.int64).repeat(times)
    return columns | {
        "page": repeated(selection.pages, times),
        "page_id": pa.array(page_ids, mask=page_ids == 0),
        "wikidata": repeated([f"Q{item}" if item else None for item in selection.wikidata.tolist()], times),
        "suggestion": repeated([chosen.suggested.get(title) for title in selection.titles], times),
    }


def has_fault(faults: Sequence[str | None]) -> Array:
    """As a column, to set against a row of periods."""
    return np.array([fault is not None for fault in faults])[:, None]


def repeated(texts: Sequence[str | None], times: int) -> pa.Array:
    """Dictionary-encoded, since a panel may have a hundred million rows."""
    encoded = pa.array(texts, pa.string()).dictionary_encode()
    codes = numbers(encoded.indices.fill_null(-1)).repeat(times)
    return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), encoded.dictionary, safe=False)


def status_column(faults: Sequence[str | None], statuses: Sequence[str] | Array) -> pa.Array:
    """A title's fault, else its period's status. `statuses` is by period, or by title and period."""
    named = np.asarray(statuses)
    of_periods = np.select([named == status for status in STATUSES], np.arange(len(STATUSES), dtype=np.int8))
    of_titles = np.array([STATUSES.index(fault) if fault else 0 for fault in faults], np.int8)[:, None]
    return pa.DictionaryArray.from_arrays(np.where(of_titles, of_titles, of_periods).ravel(), pa.array(STATUSES))


def floats(values: Array, absent: Array) -> pa.Array:
    return pa.array(values.ravel(), mask=(absent | np.isnan(values)).ravel())


def per_million(views: Array, totals: Array, absent: Array) -> pa.Array:
    return floats(views * 1e6 / totals.clip(min=1), absent)


def _group_slots(chosen: ChosenPages) -> dict[str, set[int]]:
    """A page counts once in a group, however many of its titles are there."""
    members: dict[str, set[int]] = {}
    for entry, slot in zip(chosen.entries, chosen.selection.slots.tolist(), strict=True):
        members.setdefault(entry.group or UNGROUPED, set()).update({slot} - {NO_SLOT})
    return members


def _hours(store: ViewStore, day: date) -> int:
    files = store.files_for([day])
    return min((file.info.hours[file.days.index(day)] if file.info.hours else 24 for file in files), default=0)
