"""`decay`: how high attention to each page rose at its event, and how fast it faded."""

import itertools
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import DateLike
from wiki_attention.base.errors import UsageError
from wiki_attention.base.reporter import Reporter
from wiki_attention.counts.pages.aligned import Aligned, aligned_pages
from wiki_attention.counts.pages.columns import (
    NOT_CREATED,
    edition_columns,
    floats,
    page_columns,
    stacked,
    status_column,
    views_per_million,
)
from wiki_attention.counts.pages.groups import UNGROUPED
from wiki_attention.counts.pages.request import Titles
from wiki_attention.counts.pages.selection import some_of
from wiki_attention.store.views import DayStatus
from wiki_attention.workspace import Workspace

# Below this many times the baseline, a half-life would time the daily noise.
_LEAST_LIFT = 2


def decay(
    workspace: Workspace,
    titles: Titles,
    start: DateLike | None,
    end: DateLike | None,
    *,
    align: DateLike | None,
    after: int,
    details: bool,
    curve: bool = False,
    **pages: Any,
) -> pa.Table:
    """Answer `Project.decay`."""
    editions = aligned_pages(workspace, titles, start, end, align=align, before=0, after=after, **pages)
    if not curve:
        return stacked([_decay_table(aligned, details=details) for aligned in editions])
    if not (curves := [table for aligned in editions for table in _curves(aligned, workspace.reporter)]):
        raise UsageError(f"no page reached {_LEAST_LIFT} times its baseline after its event, so there is no curve")
    return stacked(curves)


def _peaks(aligned: Aligned) -> tuple[Array, Array]:
    """Give each page's day of greatest excess, or else of most views, and whether it stands clear of the noise."""
    measured = np.isfinite(aligned.excess)
    by_excess = np.where(measured, aligned.excess, -np.inf).argmax(axis=1)
    peaks = np.where(measured.any(axis=1), by_excess, np.where(aligned.absent, -1, aligned.views).argmax(axis=1))
    cells = np.arange(len(peaks)), peaks
    return peaks, (aligned.excess[cells] > 0) & ~(aligned.views[cells] < _LEAST_LIFT * aligned.baseline[cells])


def _decay_table(aligned: Aligned, *, details: bool) -> pa.Table:
    """Give a row for each title. The window must start at the event."""
    (peaks, rose), measured = _peaks(aligned), np.isfinite(aligned.excess)
    cells, none = (np.arange(len(peaks)), peaks), aligned.absent.all(axis=1)
    peak_views, usual = aligned.views[cells], aligned.baseline[:, :7].mean(axis=1)
    statuses = np.select(
        [none & aligned.not_created.any(axis=1), none, (measured | aligned.not_created).all(axis=1)],
        [NOT_CREATED, DayStatus.MISSING, DayStatus.COMPLETE],
        DayStatus.PARTIAL,
    )
    columns = {
        "title": pa.array(aligned.chosen.selection.titles, pa.string()),
        "event_date": pa.array(aligned.dates[:, 0], mask=~aligned.has_event),
        "status": status_column(aligned.faults, statuses[:, None]),
        "baseline": floats(usual, none),
        "peak_day": pa.array(peaks, mask=none),
        "peak_views": pa.array(peak_views, mask=none),
        "excess": floats(np.nansum(aligned.excess, axis=1), measured.sum(axis=1) == 0),
        "half_life": floats(np.array(list(map(_half_life, aligned.excess, peaks))), ~rose),
        "lift": floats(peak_views / np.where(usual > 0, usual, np.nan), none),
    }
    if aligned.chosen.project:
        columns["peak_per_million"] = views_per_million(peak_views, aligned.totals[cells], none)
    return pa.table(columns | page_columns(aligned.chosen, 1, details=details))


def _curves(aligned: Aligned, reporter: Reporter) -> Iterator[pa.Table]:
    """Give each group's rows, one a day. Each event is scaled to its own peak, so that the largest does not rule."""
    (peaks, rose), selection = _peaks(aligned), aligned.chosen.selection
    if not rose.all():
        flat = some_of(list(itertools.compress(selection.titles, ~rose)))
        reporter.warn(f"left out of the curve, with no peak of {_LEAST_LIFT} times a baseline: {flat}")
    groups: dict[str, dict[object, int]] = {}  # An event counts once, however many of its page's titles are listed.
    for row in np.flatnonzero(rose).tolist():
        event = selection.page_numbers[row], aligned.dates[row, 0]
        groups.setdefault(aligned.chosen.entries[row].group or UNGROUPED, {})[event] = row
    for group, events in groups.items():
        rows = list(events.values())
        excess = aligned.excess[rows]
        shares = excess / aligned.excess[rows, peaks[rows]][:, None]
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # Days with too few events are NaN.
            summary = {
                "mean": np.nanmean(shares, axis=0),
                "sd": np.nanstd(shares, axis=0, ddof=1),
                **dict(zip(("q25", "median", "q75"), np.nanquantile(shares, [0.25, 0.5, 0.75], axis=0), strict=True)),
                "mean_excess": np.nanmean(excess, axis=0),
            }
        counts = {"group": [group] * excess.shape[1], "day": aligned.offsets, "events": np.isfinite(excess).sum(axis=0)}
        spread = {name: pa.array(values, from_pandas=True) for name, values in summary.items()}
        yield pa.table(counts | spread | edition_columns(aligned.chosen, excess.shape[1]))


def _half_life(excess: Array, peak: int) -> float:
    """Count days from the peak until the excess first falls to half. Between two days it falls exponentially."""
    days = peak + np.flatnonzero(np.isfinite(excess[peak:]))
    halved = np.flatnonzero(excess[days] <= excess[peak] / 2)
    if not excess[peak] > 0 or not len(halved):
        return np.nan
    above, below = days[halved[0] - 1], days[halved[0]]
    levels = np.array([excess[above], excess[peak] / 2, excess[below]])
    high, half, low = np.log(levels) if excess[below] > 0 else levels
    return float(above - peak + (below - above) * (high - half) / (high - low))
