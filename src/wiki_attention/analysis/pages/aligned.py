"""Pages around their own events, against baselines frozen before them."""

from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np
import pyarrow as pa

from wiki_attention.analysis.baselines import NO_DAY, REACH, baseline, frozen_reference_days
from wiki_attention.analysis.caveats import days_asked, report_caveats, require_days
from wiki_attention.analysis.pages.panel import (
    PanelOptions,
    floats,
    has_fault,
    page_columns,
    per_million,
    repeated,
    status_column,
)
from wiki_attention.analysis.pages.reading import page_views
from wiki_attention.analysis.pages.request import ChosenPages
from wiki_attention.analysis.pages.selection import NO_SLOT, Selection
from wiki_attention.analysis.periods import Periods
from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import days_between
from wiki_attention.base.errors import UsageError
from wiki_attention.store.views import DayStatus
from wiki_attention.workspace import Workspace

MAX_OFFSET = 3660
# Below this many times the baseline, a half-life would time the daily noise.
_LEAST_RISE = 2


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
        self._chosen, selection = chosen, chosen.selection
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

    def panel(self, options: PanelOptions) -> pa.Table:
        """`period` is the number of days since the event."""
        width, titles = len(self.offsets), self._chosen.selection.titles
        columns = {
            "period": pa.array(np.tile(self.offsets, len(titles))),
            "title": repeated(titles, width),
            "views": pa.array(self.views.ravel(), mask=self.absent.ravel()),
            "status": status_column(self.faults, self.statuses),
            "date": pa.array(self.dates.ravel(), mask=~self.has_event.repeat(width)),
            "baseline": floats(self.baseline, self.absent),
            "excess": floats(self.excess, self.absent),
            **({"per_million": per_million(self.views, self.totals, self.absent)} if options.per_million else {}),
        }
        return pa.table(columns | page_columns(self._chosen, width, details=options.details))

    def decay(self, *, details: bool) -> pa.Table:
        """A row for each title. The window must start at the event."""
        rows, measured = np.arange(len(self.views)), np.isfinite(self.excess)
        none, peaks = measured.sum(axis=1) == 0, np.where(measured, self.excess, -np.inf).argmax(axis=1)
        is_noise = self.views[rows, peaks] < _LEAST_RISE * self.baseline[rows, peaks]
        statuses = np.select([none, measured.all(axis=1)], [DayStatus.MISSING, DayStatus.COMPLETE], DayStatus.PARTIAL)
        columns = {
            "title": pa.array(self._chosen.selection.titles, pa.string()),
            "event_date": pa.array(self.dates[:, 0], mask=~self.has_event),
            "status": status_column(self.faults, statuses[:, None]),
            "baseline": floats(self.baseline[:, :7].mean(axis=1), none),
            "peak_day": pa.array(peaks, mask=none),
            "peak_views": pa.array(self.views[rows, peaks], mask=none),
            "excess": floats(np.nansum(self.excess, axis=1), none),
            "half_life": floats(np.array(list(map(_half_life, self.excess, peaks))), none | is_noise),
        }
        return pa.table(columns | page_columns(self._chosen, 1, details=details))


def _references(complete: Array, zero: int, after: int) -> Array:
    """For each of the seven days from an event on."""
    return frozen_reference_days(complete, zero + np.arange(max(after + 1, 7)))[:7]


def _half_life(excess: Array, peak: int) -> float:
    """Days from the peak until the excess first falls to half. Between two days it is taken to fall exponentially."""
    days = peak + np.flatnonzero(np.isfinite(excess[peak:]))
    halved = np.flatnonzero(excess[days] <= excess[peak] / 2)
    if not excess[peak] > 0 or not len(halved):
        return np.nan
    above, below = days[halved[0] - 1], days[halved[0]]
    levels = np.array([excess[above], excess[peak] / 2, excess[below]])
    high, half, low = np.log(levels) if excess[below] > 0 else levels
    return float(above - peak + (below - above) * (high - half) / (high - low))
