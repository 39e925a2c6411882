"""`decay`: how high attention to each page rose at its event, and how fast it faded."""

from typing import Any

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import DateLike
from wiki_attention.counts.days import range_days
from wiki_attention.counts.pages.aligned import Aligned, event_days
from wiki_attention.counts.pages.columns import floats, page_columns, status_column
from wiki_attention.counts.pages.request import Titles, page_request
from wiki_attention.store.views import DayStatus
from wiki_attention.workspace import Workspace

# Below this many times the baseline, a half-life would time the daily noise.
_LEAST_RISE = 2


def decay(
    workspace: Workspace,
    titles: Titles,
    start: DateLike | None,
    end: DateLike | None,
    *,
    align: DateLike | None,
    after: int,
    details: bool,
    **pages: Any,
) -> pa.Table:
    """Answer `Project.decay`."""
    days = range_days(workspace, start, end)
    chosen = page_request(titles, **pages).resolve(workspace, dated=align in (None, "given"))
    align = align or ("given" if any(entry.day for entry in chosen.entries) else "peak")
    return _decay_table(
        Aligned(workspace, chosen, event_days(workspace, chosen, align, days), 0, after), details=details
    )


def _decay_table(aligned: Aligned, *, details: bool) -> pa.Table:
    """A row for each title. The window must start at the event."""
    rows, measured = np.arange(len(aligned.views)), np.isfinite(aligned.excess)
    none, peaks = measured.sum(axis=1) == 0, np.where(measured, aligned.excess, -np.inf).argmax(axis=1)
    is_noise = aligned.views[rows, peaks] < _LEAST_RISE * aligned.baseline[rows, peaks]
    statuses = np.select([none, measured.all(axis=1)], [DayStatus.MISSING, DayStatus.COMPLETE], DayStatus.PARTIAL)
    columns = {
        "title": pa.array(aligned.chosen.selection.titles, pa.string()),
        "event_date": pa.array(aligned.dates[:, 0], mask=~aligned.has_event),
        "status": status_column(aligned.faults, statuses[:, None]),
        "baseline": floats(aligned.baseline[:, :7].mean(axis=1), none),
        "peak_day": pa.array(peaks, mask=none),
        "peak_views": pa.array(aligned.views[rows, peaks], mask=none),
        "excess": floats(np.nansum(aligned.excess, axis=1), none),
        "half_life": floats(np.array(list(map(_half_life, aligned.excess, peaks))), none | is_noise),
    }
    return pa.table(columns | page_columns(aligned.chosen, 1, details=details))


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
