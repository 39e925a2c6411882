"""Pages around their own events, against baselines frozen before them."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

import numpy as np

from wiki_attention.base.arguments import Names
from wiki_attention.base.dates import DateLike, days_between, parse_date
from wiki_attention.base.errors import UsageError
from wiki_attention.counts.baselines import REACH, frozen_baseline
from wiki_attention.counts.days import Source, days_asked, furthest_day, range_days, report_caveats, require_days
from wiki_attention.counts.editions import open_editions
from wiki_attention.counts.pages.columns import NOT_CREATED, has_fault
from wiki_attention.counts.pages.request import ChosenPages, Titles, page_request
from wiki_attention.counts.pages.selection import NO_PAGE, Selection
from wiki_attention.counts.periods import Periods
from wiki_attention.store.views import DayStatus
from wiki_attention.workspace import Workspace

MAX_OFFSET = 3660


def aligned_pages(
    workspace: Workspace,
    titles: Titles,
    start: DateLike | None,
    end: DateLike | None,
    *,
    align: DateLike | None,
    before: int,
    after: int,
    online: bool = False,
    languages: Names | None = (),
    **pages: Any,
) -> list["Aligned"]:
    """Align pages on their events, once for each language edition.

    `align` is a date, `given`, or `peak` for each page's busiest day from `start` to `end`. None means the given
    dates if there are any, and else the peaks.
    """
    if not (0 <= before <= MAX_OFFSET and 0 <= after <= MAX_OFFSET):
        raise UsageError(f"the days before and after an event must each be from 0 to {MAX_OFFSET:,}")
    with open_editions(workspace, online, languages) as editions:
        dated = align in (None, "given")
        request = page_request(titles, workspace.reporter, dated=dated, latest=editions.latest, **pages)
        align = align or ("given" if request.event_days else "peak")
        day = None if align in ("given", "peak") else parse_date(align, latest=editions.latest)
        last_event = end if align == "peak" else day or max(request.event_days, default=None)
        results = []
        for source, chosen in editions.pages(request, furthest_day(last_event) + timedelta(after)):
            if align == "peak":
                events = _peak_days(source, chosen.selection, range_days(source, start, end))
            else:
                events = [day] * len(chosen.entries) if day else _given_days(chosen)
            results.append(Aligned(source, chosen, events, before, after))
        return results


def _given_days(chosen: ChosenPages) -> list[date | None]:
    if undated := [entry.text for entry in chosen.entries if entry.day is None]:
        raise UsageError(f"{undated[0]} has no event date. Give each title one, in a column `date` of the file.")
    return [entry.day for entry in chosen.entries]


def _peak_days(source: Source, selection: Selection, days: list[date]) -> list[date | None]:
    """Find each page's most-viewed day among `days`, or None if it has no views."""
    counted = require_days(source, days, partial=True)
    views = selection.by_title(selection.counts.views(counted))
    return [counted[day] if seen else None for day, seen in zip(views.argmax(axis=1), views.max(axis=1), strict=True)]


class Aligned:
    """Arrays by requested title and day, from `before` days before its event to `after` days after.

    A page that `is_new` was made too late to have a baseline. All of its views are excess.
    """

    def __init__(
        self, source: Source, chosen: ChosenPages, events: Sequence[date | None], before: int, after: int
    ) -> None:
        self.chosen, selection, coverage = chosen, chosen.selection, source.views
        known = sorted(set(filter(None, events))) or coverage.days[:1]
        days_asked(source, known[0], known[-1])
        lead = max(before, REACH)
        days = days_between(known[0] - timedelta(lead), known[-1] + timedelta(after))
        periods, self.offsets = Periods(coverage, days, "day"), np.arange(-before, after + 1)
        self.has_event = np.array([day is not None for day in events])
        self.faults = [
            fault or (None if day else DayStatus.MISSING) for fault, day in zip(selection.faults, events, strict=True)
        ]
        zeros = np.array([((day or known[0]) - days[0]).days for day in events])
        cells = zeros[:, None] + self.offsets

        needed = np.unique(np.unique(zeros)[:, None] + np.arange(-lead, after + 1))
        needed = needed[periods.counted[needed]]
        read = [days[day] for day in needed]
        views = selection.by_title(selection.counts.views(read, needed, len(days)))
        created = selection.by_title((selection.counts.creation_days(read) - np.datetime64(days[0])).astype(np.int64))
        self.views, self.baseline = np.take_along_axis(views, cells, axis=1), np.empty(cells.shape)
        for zero in np.unique(zeros).tolist():
            rows, earlier = np.flatnonzero(zeros == zero), np.arange(zero - REACH, zero)
            counts = np.where(earlier[:, None] < created[rows], np.nan, views[rows][:, earlier].T)
            by_weekday = frozen_baseline(counts, periods.is_complete[earlier], REACH + np.arange(7))
            self.baseline[rows] = by_weekday[self.offsets % 7].T

        self.dates = np.datetime64(days[0]) + cells
        self.totals = np.array([coverage.total(day) for day in days])[cells]
        no_count = has_fault(self.faults) | periods.is_missing[cells]
        self.not_created = (cells < created[:, None]) & ~no_count
        self.statuses = np.where(self.not_created, NOT_CREATED, np.array(periods.statuses)[cells])
        self.absent = no_count | self.not_created
        self.is_new = np.isnan(self.baseline).all(axis=1) & (created > needed[:1].sum()) & (created > zeros - REACH)
        usual = np.where(self.is_new[:, None], 0, self.baseline)
        self.excess = np.where(periods.is_complete[cells] & ~self.absent, self.views - usual, np.nan)
        shown = np.unique(cells[self.has_event & (selection.page_numbers != NO_PAGE)])
        report_caveats(source, [days[day] for day in shown] or known, partial=True)
