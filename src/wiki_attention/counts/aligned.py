"""Pages around their own events, against baselines frozen before them."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Annotated

import numpy as np
import pyarrow as pa

from wiki_attention.base.dates import DateLike, days_between, parse_date
from wiki_attention.base.errors import UsageError
from wiki_attention.base.options import Option
from wiki_attention.counts.answer import Answer
from wiki_attention.counts.columns import NOT_CREATED, has_fault, status_column
from wiki_attention.counts.days import days_asked, furthest_day, latest_day, range_days, require_days
from wiki_attention.counts.pages import ChosenPages, Pages
from wiki_attention.counts.periods import Periods
from wiki_attention.counts.selection import NO_PAGE, Selection
from wiki_attention.counts.wiki import Wiki
from wiki_attention.statistics.baselines import RULE_OF_WEEKS, WEEKS, frozen_baseline, reach
from wiki_attention.store.views import DayStatus

MAX_OFFSET = 3660
# The eve of a peak belongs to the event if it had this share of the peak's views, and this many times its own eve's.
_EVE_SHARE, _EVE_RISE = 0.1, 2
_BYTES_AN_EARLIER_DAY, _BYTES_A_SHOWN_DAY = 24, 80  # For each title, with all that answers make of them.

Align = Annotated[
    DateLike | None, Option("Day 0: one date, the file's, or each page's busiest day.", "DATE|given|peak")
]
After = Annotated[int, Option("Days after day 0.", least=0)]


def aligned_pages(
    wiki: Wiki,
    pages: Pages,
    start: DateLike | None,
    end: DateLike | None,
    align: DateLike | None,
    before: int,
    after: int,
    *,
    weeks: int = WEEKS,
    history: int = 0,
    from_eve: bool = False,
) -> "Aligned":
    """Align pages on their events.

    `align` is a date, `given`, or `peak` for each page's busiest day from `start` to `end`. None means the given
    dates if there are any, and else the peaks. `from_eve` moves day 0 to the eve of a peak that began then. `weeks`
    and `history` are as for `Aligned`.
    """
    if max(before, after, 7 * weeks) > MAX_OFFSET:
        raise UsageError(f"the days before and after an event must each be from 0 to {MAX_OFFSET:,}")
    entries = pages.read(wiki.reporter, dated=align in (None, "given"), latest=lambda: latest_day(wiki))
    given = [entry.day for entry in entries if entry.day]
    align = align or ("given" if given else "peak")
    if align != "peak" and (start or end):
        raise UsageError(
            "a start and an end say where to look for each page's peak. With the events' dates given, the days "
            "before and after them set the range."
        )
    day = None if align in ("given", "peak") else parse_date(align, latest=lambda: latest_day(wiki))
    wiki.expect(furthest_day(end if align == "peak" else day or max(given, default=None)) + timedelta(after))
    chosen = wiki.choose(pages)
    events: Sequence[date | None]
    if align == "peak":
        days = range_days(wiki, start, end)
        events, origin = _peak_days(wiki, chosen.selection, days), f"its busiest day from {days[0]} to {days[-1]}"
        if from_eve:
            events = _first_days(wiki, chosen.selection, events)
            origin += (
                f", or the day before if views rose {_EVE_RISE}-fold on that, to {_EVE_SHARE:.0%} of the peak or more"
            )
    else:
        events, origin = (
            ([day] * len(chosen.entries), str(day)) if day else (_given_days(chosen), "the date given for it")
        )
    return Aligned(wiki, chosen, events, before, after, origin, weeks, history)


def _given_days(chosen: ChosenPages) -> list[date | None]:
    if undated := [entry.text for entry in chosen.entries if entry.day is None]:
        raise UsageError(f"{undated[0]} has no event date. Give each title one, in a column `date` of the file.")
    return [entry.day for entry in chosen.entries]


def _peak_days(wiki: Wiki, selection: Selection, days: list[date]) -> list[date | None]:
    """Find each page's most-viewed day among `days`, or None if it has no views."""
    _, views, peaks = map(selection.by_title, selection.counts.peaks(require_days(wiki, days, partial=True)))
    return [day if seen else None for day, seen in zip(peaks.tolist(), views, strict=True)]


def _first_days(wiki: Wiki, selection: Selection, peaks: Sequence[date | None]) -> list[date | None]:
    """Move each peak back to its eve if the rise began then, as when news breaks late in a UTC day."""
    runs = {peak: [peak - timedelta(back) for back in (2, 1, 0)] for peak in filter(None, set(peaks))}
    days = {day for run in runs.values() for day in run if wiki.views.status(day) != DayStatus.MISSING}
    views = selection.views_from(np.array([peak.toordinal() - 2 if peak else 0 for peak in peaks]), 3, sorted(days))
    earlier, eve, highest = views.T
    began = (eve >= _EVE_SHARE * highest) & (eve >= _EVE_RISE * earlier)
    return [
        runs[peak][1] if peak and has_begun and days.issuperset(runs[peak]) else peak
        for peak, has_begun in zip(peaks, began.tolist(), strict=True)
    ]


class Aligned:
    """Arrays by requested title and day, from `before` days before its event to `after` days after.

    A page that `is_new` was made too late to have a baseline. All of its views are excess. The baseline is of so
    many `weeks`. `history` has the views of that many days before the event, which are NaN unless they are complete.
    """

    def __init__(
        self,
        wiki: Wiki,
        chosen: ChosenPages,
        events: Sequence[date | None],
        before: int,
        after: int,
        origin: str,
        weeks: int,
        history: int,
    ) -> None:
        self._method = [
            *chosen.method,
            f"Each article's event was {origin}.",
            f"Its baseline is {RULE_OF_WEEKS.format(weeks)} the event, and its excess is its views above that.",
        ]
        self.chosen, selection, coverage = chosen, chosen.selection, wiki.views
        known = sorted(set(filter(None, events))) or coverage.days[:1]
        days_asked(wiki, known[0], known[-1])
        back = reach(weeks)
        lead = max(before, back, history)
        title_bytes = _BYTES_AN_EARLIER_DAY * lead + _BYTES_A_SHOWN_DAY * (before + after + 1)
        wiki.require_memory(len(events), len(events) * title_bytes)
        days = days_between(known[0] - timedelta(lead), known[-1] + timedelta(after))
        periods, self.offsets = Periods(coverage, days, "day"), np.arange(-before, after + 1)
        self.has_event = np.array([day is not None for day in events])
        self.faults = [
            fault or (None if day else DayStatus.MISSING) for fault, day in zip(selection.faults, events, strict=True)
        ]
        zeros = np.array([((day or known[0]) - days[0]).days for day in events])
        cells = zeros[:, None] + self.offsets

        is_needed = np.zeros(len(days), np.bool_)
        for zero in set(zeros.tolist()):
            is_needed[zero - lead : zero + after + 1] = True
        needed = np.flatnonzero(is_needed & periods.counted)
        read = [days[day] for day in needed]
        views = selection.views_from(days[0].toordinal() + zeros - lead, lead + after + 1, read)
        created = selection.by_title((selection.counts.creation_days(read) - np.datetime64(days[0])).astype(np.int64))
        self.views, self.baseline = views[:, lead - before :].copy(), np.empty(cells.shape)
        self.history = np.empty((len(events), history))
        for zero in set(zeros.tolist()):
            rows, earlier = np.flatnonzero(zeros == zero), np.arange(zero - lead, zero)
            counts, is_complete = views[rows, :lead].astype(np.float64), periods.is_complete[earlier]
            counts[earlier < created[rows, None]] = np.nan
            by_weekday = frozen_baseline(counts[:, -back:].T, is_complete[-back:], back + np.arange(7), weeks)
            self.baseline[rows] = by_weekday[self.offsets % 7].T
            counts[:, ~is_complete] = np.nan
            self.history[rows] = counts[:, lead - history :]

        self.dates = np.datetime64(days[0]) + cells
        self.totals = np.array([coverage.total(day) for day in days])[cells]
        no_count = has_fault(self.faults) | periods.is_missing[cells]
        self.not_created = (cells < created[:, None]) & ~no_count
        self._statuses = {
            DayStatus.PARTIAL.value: ~periods.is_complete[cells],
            DayStatus.MISSING.value: periods.is_missing[cells],
            NOT_CREATED: self.not_created,
        }
        self.absent = no_count | self.not_created
        self.is_new = np.isnan(self.baseline).all(axis=1) & (created > needed[:1].sum()) & (created > zeros - back)
        usual = np.where(self.is_new[:, None], 0, self.baseline)
        self.excess = np.where(periods.is_complete[cells] & ~self.absent, self.views - usual, np.nan)
        shown = np.unique(zeros[self.has_event & (selection.page_numbers != NO_PAGE)])
        self._days = [days[day] for day in np.unique(shown[:, None] + self.offsets)] or known
        self._windows = [days[zero - max(before, 7 * weeks) : zero + after + 1] for zero in shown]

    def status_column(self) -> pa.Array:
        """Give the status of each title and day."""
        return status_column(self.faults, [DayStatus.COMPLETE.value], self._statuses)

    def answer(self, table: pa.Table, method: Sequence[str], warnings: Sequence[str] = ()) -> Answer:
        """Make the answer of a table about these events. `method` says what was done after aligning them."""
        return Answer(
            table,
            self._days,
            method=[*self._method, *method],
            warnings=warnings,
            counts_partial_days=True,
            windows=self._windows,
        )
