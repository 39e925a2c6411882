"""Broad shifts: runs of days on which themes were read far more than usual, with no burst of a page to explain it."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wiki_attention.base.arrays import Array
from wiki_attention.statistics.baselines import Residuals, baseline, frozen_reference_days, reference_days
from wiki_attention.statistics.rises import LEAST_EXCESS

_MOST_FROM_BURSTS = 0.5  # Of a theme's excess. Past it, the rest is the long tail of the same news.
_LEAST_RATIO = 1.1
_TAIL_SHARE, _TAIL_DAYS = 0.05, 21  # Of a burst's peak, and the days until baselines have caught up with it.
_GREAT_NEWS = 3
_JOINING_DAYS = 14
_LONGEST_DAYS = 42  # By then the baseline has caught up with a lasting rise.
_ONSET_DAYS, _ONSET_RATIO = 21, 1.05  # A slow rise is dated up to so many days back, over days with that ratio.


class Shift(NamedTuple):
    """One theme's part in a shift. The views are those outside bursts, on the complete days among `days`."""

    theme: int
    days: Array
    residuals: Residuals


def find_shifts(themes: Residuals, in_bursts: Array, threshold: float, weekday: int) -> list[list[Shift]]:
    """Find the shifts in order of their first day. Themes that rise within days of each other share one.

    `in_bursts` is the excess of all bursts, by day and theme.
    """
    complete = ~np.isnan(themes.views[:, 0])
    rest = Residuals.of((themes.views - in_bursts).clip(min=0), complete, weekday=weekday)
    unusual = (rest.z >= threshold) & (themes.z >= threshold) & (rest.excess >= LEAST_EXCESS)
    unusual &= in_bursts < _MOST_FROM_BURSTS * (in_bursts + rest.excess)
    # The end of a story's tail is unusual too, but lower than the week before.
    unusual &= themes.views > baseline(themes.views, reference_days(complete)[:, :1])
    # Nor is what a page keeps after its burst has faded a shift.
    recent = sliding_window_view(np.pad(in_bursts, ((_TAIL_DAYS, 0), (0, 0))), _TAIL_DAYS + 1, axis=0)
    unusual &= rest.excess > _TAIL_SHARE * recent.max(axis=2)
    unusual &= rest.views >= _LEAST_RATIO * rest.baseline
    # Great news lifts many pages a little, in other themes too.
    news = Residuals.of(in_bursts.sum(axis=1, keepdims=True).clip(min=0), complete, weekday=weekday)
    unusual &= (news.views <= _GREAT_NEWS * news.baseline) | (news.excess <= _GREAT_NEWS * rest.excess)
    rising = (rest.z >= 1) & (rest.views >= _ONSET_RATIO * rest.baseline)
    rising |= np.nansum(rest.views, axis=1, keepdims=True) > _ONSET_RATIO * rest.baseline.sum(axis=1, keepdims=True)
    shifts: list[list[Shift]] = []
    ends, noticed = np.full(unusual.shape[1], -1), 0
    for day, theme in np.argwhere(unusual).tolist():
        if day <= ends[theme]:
            continue
        if not shifts or day > min(noticed + _JOINING_DAYS, ends.max() + 1):
            shifts.append([])
            noticed = day
        # A theme that joins a shift does not move its first day.
        first, earliest = day, max(ends[theme] + 1, shifts[-1][0].days[0] if shifts[-1] else day - _ONSET_DAYS)
        while first > earliest and rising[first - 1, theme]:
            first -= 1
        shifts[-1].append(_follow(rest, complete, theme, first, day, threshold / 2))
        ends[theme] = shifts[-1][-1].days[-1]
    return shifts


def _follow(rest: Residuals, complete: Array, theme: int, first: int, unusual: int, least_z: float) -> Shift:
    """Follow a theme past its `unusual` day, while it stays raised over its baseline from before the `first`."""
    views, _, spread = (values[:, theme : theme + 1] for values in rest)
    days = first + np.flatnonzero(complete[first : unusual + _LONGEST_DAYS])
    normal = baseline(views, frozen_reference_days(complete, days))
    frozen = Residuals(views[days], normal, spread[[first] * len(days)])
    length = np.logical_and.accumulate((frozen.z[:, 0] >= least_z) | (days <= unusual)).sum()
    return Shift(theme, days[:length], Residuals(*(values[:length, 0] for values in frozen)))
