"""Each page's peak, excess and half-life after its event."""

import warnings
from collections.abc import Iterator
from typing import Annotated

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array
from wiki_attention.base.errors import UsageError
from wiki_attention.base.options import Option
from wiki_attention.base.wording import counted, some_of
from wiki_attention.counts.aligned import After, Align, Aligned, aligned_pages
from wiki_attention.counts.answer import Answer, Details, End, Start
from wiki_attention.counts.columns import NOT_CREATED, floats, page_columns, status_column, views_per_million
from wiki_attention.counts.pages import UNGROUPED, Pages
from wiki_attention.counts.wiki import Wiki
from wiki_attention.statistics import fading
from wiki_attention.statistics.baselines import LEAST_DAYS, WEEKS
from wiki_attention.store.views import DayStatus

# Below this many times the baseline, a half-life would time the daily noise.
_LEAST_LIFT = 2
_MOST_WEEKS = 52


def decay(
    wiki: Wiki,
    pages: Pages,
    start: Start = None,
    end: End = None,
    *,
    align: Align = None,
    after: After = 30,
    baseline_weeks: Annotated[
        int | None,
        Option(
            f"Weeks that the baseline is taken from: by default as many as follow, from {WEEKS} to {_MOST_WEEKS}.",
            least=LEAST_DAYS,
        ),
    ] = None,
    details: Details = False,
    curve: Annotated[bool, Option("Give each group's mean curve and its spread instead.")] = False,
) -> Answer:
    """Give each page's baseline before its event, and then its peak, excess, half-life, lift and lasting change.

    Unless they are aligned otherwise, events are the dates given with the titles, or else each page's busiest day,
    or its eve if the rise began then.
    """
    # A few weeks cannot say what a whole year would have brought, so the baseline grows with the window.
    weeks = baseline_weeks or min(max(WEEKS, after // 7), _MOST_WEEKS)
    history = 7 * max(weeks, _MOST_WEEKS)
    aligned = aligned_pages(wiki, pages, start, end, align, 0, after, weeks=weeks, history=history, from_eve=True)
    flags = fading.baseline_flags(aligned.history, aligned.baseline[:, :7].mean(axis=1), weeks)
    flags[aligned.absent.all(axis=1)] = None
    titles = np.array(aligned.chosen.selection.titles, object)
    doubts = [
        f"{flag} baselines, {meaning}: {some_of(titles[flags == flag].tolist())}"
        for flag, meaning in fading.BASELINE_FLAGS.items()
        if flag in flags
    ]
    if not curve:
        method = [f"The excess was summed up to {counted(after, 'day')} after the event.", *fading.METHOD]
        return aligned.answer(_decay_table(aligned, flags, details=details), method, doubts)
    curves, flat = list(_curves(aligned)), titles[~_peaks(aligned)[1]].tolist()
    if not curves and not wiki.is_one_of_several:
        raise UsageError(f"no page reached {_LEAST_LIFT} times its baseline after its event, so there is no curve")
    left_out = [f"left out of the curve, with no peak of {_LEAST_LIFT} times a baseline: {some_of(flat)}"] * bool(flat)
    scaling = (
        f"Mean curves scale each event to its own peak, and omit articles under {_LEAST_LIFT} times their baseline."
    )
    return aligned.answer(pa.concat_tables(curves) if curves else pa.table({}), [scaling], doubts + left_out)


def _peaks(aligned: Aligned) -> tuple[Array, Array]:
    """Give each page's day of greatest excess, or else of most views, and whether it stands clear of the noise."""
    measured = np.isfinite(aligned.excess)
    by_excess = np.where(measured, aligned.excess, -np.inf).argmax(axis=1)
    peaks = np.where(measured.any(axis=1), by_excess, np.where(aligned.absent, -1, aligned.views).argmax(axis=1))
    cells = np.arange(len(peaks)), peaks
    return peaks, (aligned.excess[cells] > 0) & ~(aligned.views[cells] < _LEAST_LIFT * aligned.baseline[cells])


def _decay_table(aligned: Aligned, flags: Array, *, details: bool) -> pa.Table:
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
        "half_life": floats(np.array(list(map(fading.half_life, aligned.excess, peaks))), ~rose),
        "lift": floats(peak_views / np.where(usual > 0, usual, np.nan), none),
        "first_week": floats(fading.first_week_share(aligned.excess), ~rose),
        "lasting": floats(fading.lasting_change(aligned.excess, aligned.baseline), none),
        "baseline_flag": pa.array(flags, pa.string()),
    }
    if aligned.chosen.project:
        columns["peak_per_million"] = views_per_million(peak_views, aligned.totals[cells], none)
    return pa.table(columns | page_columns(aligned.chosen, 1, details=details))


def _curves(aligned: Aligned) -> Iterator[pa.Table]:
    """Give each group's rows, one a day. Each event is scaled to its own peak, so that the largest does not rule."""
    (peaks, rose), selection = _peaks(aligned), aligned.chosen.selection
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
        yield pa.table(counts | spread)
