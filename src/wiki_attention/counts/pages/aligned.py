"""Pages around their own events, against baselines frozen before them."""

from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import DateLike, days_between, parse_date
from wiki_attention.base.errors import UsageError
from wiki_attention.counts.baselines import NO_DAY, REACH, baseline, frozen_reference_days
from wiki_attention.counts.days import days_asked, report_caveats, require_days
from wiki_attention.counts.pages.columns import has_fault
from wiki_attention.counts.pages.reading import page_views
from wiki_attention.counts.pages.request import ChosenPages
from wiki_attention.counts.pages.selection import NO_SLOT, Selection
from wiki_attention.counts.periods import Periods
from wiki_attention.store.views import DayStatus
from wiki_attention.workspace import Workspace

MAX_OFFSET = 3660


def event_days(workspace: Workspace, chosen: ChosenPages, align: DateLike, days: list[date]) -> list[date | None]:
    if align == "peak":
        return peak_days(workspace, chosen.selection, days)
    if align != "given":
        return [parse_date(align)] * len(chosen.entries)
    if undated := [entry.text for entry in chosen.entries if entry.day is None]:
        raise UsageError(f"{undated[0]} has no event date. Give each title one, in a column `date` of the file.")
    return [entry.day for entry in chosen.entries]


def peak_days(workspace: Workspace, selection: Selection, days: list[date]) -> list[date | None]:
    """Each page's most-viewed day among `days`; None if it has no views."""
    counted = require_days(workspace, days, partial=True)
    views = selection.spread(page_views(workspace, selection.rows, counted))
    return [counted[day] if seen else None for day, seen in zip(views.argmax(axis=1), views.max(axis=1), strict=True)]


class Aligned:
    """Arrays by requested title and day, from `before` days before its event to `after` days after."""

    def __init__(
        self, workspace: Workspace, chosen: ChosenPages, events: Sequence[date | None], before: int, after: int
    ) -> None:
        if not (0 <= before <= MAX_OFFSET and 0 <= after <= MAX_OFFSET):
            raise UsageError(f"the days before and after an event must each be from 0 to {MAX_OFFSET:,}")
        self.chosen, selection = chosen, chosen.selection
        store, known = workspace.views, sorted(set(filter(None, events))) or workspace.views.days[:1]
        days_asked(workspace, known[0], known[-1])
        days = days_between(known[0] - timedelta(max(before, REACH)), known[-1] + timedelta(after + REACH))
        periods, self.offsets = Periods(store, days, "day"), np.arange(-before, after + 1)
        self.faults = [
            fault or (None if day else DayStatus.MISSING) for fault, day in zip(selection.faults, events, strict=True)
        ]
        zeros = np.array([((day or known[0]) - days[0]).days for day in events])
        cells = zeros[:, None] + self.offsets
        references = {zero: _references(periods.is_complete, zero, after) for zero in set(zeros.tolist())}

        needed = np.union1d(cells, np.array(list(references.values())))
        needed = needed[(needed != NO_DAY) & periods.counted[needed]]
        views = page_views(workspace, selection.rows, [days[day] for day in needed], needed, len(days))
        views = np.vstack([views, np.zeros_like(views, shape=(1, len(days)))])  # The row of NO_SLOT.
        self.views, self.baseline = views[selection.slots[:, None], cells], np.empty(cells.shape)
        for zero, by_weekday in references.items():
            rows = np.flatnonzero(zeros == zero)
            self.baseline[rows] = baseline(views[selection.slots[rows]].T, by_weekday)[self.offsets % 7].T

        self.has_event = np.array([day is not None for day in events])
        self.dates = np.datetime64(days[0]) + cells
        self.statuses = np.array(periods.statuses)[cells]
        self.totals = np.array([store.total(day) for day in days])[cells]
        self.absent = has_fault(self.faults) | periods.is_missing[cells]
        self.excess = np.where(periods.is_complete[cells] & ~self.absent, self.views - self.baseline, np.nan)
        shown = np.unique(cells[self.has_event & (selection.slots != NO_SLOT)])
        report_caveats(workspace, [days[day] for day in shown] or known, partial=True)


def _references(complete: Array, zero: int, after: int) -> Array:
    """For each of the seven days from an event on."""
    return frozen_reference_days(complete, zero + np.arange(max(after + 1, 7)))[:7]
