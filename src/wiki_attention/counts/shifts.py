"""Broad shifts: runs of days on which themes were read far more than usual, with no burst of a page to explain it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.counts.baselines import Residuals, baseline, frozen_reference_days, reference_days
from wiki_attention.counts.bursts import LEAST_EXCESS, LONGEST_DAYS

_MOST_FROM_BURSTS = 0.5  # Of a theme's excess. Past it, the rest is the long tail of the same news.
_LEAST_RATIO = 1.1
_GREAT_NEWS = 3
_JOINING_DAYS = 14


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
    unusual &= rest.views >= _LEAST_RATIO * rest.baseline
    # Great news lifts many pages a little, in other themes too.
    news = Residuals.of(in_bursts.sum(axis=1, keepdims=True).clip(min=0), complete, weekday=weekday)
    unusual &= (news.views <= _GREAT_NEWS * news.baseline) | (news.excess <= _GREAT_NEWS * rest.excess)
    parts = [
        part
        for theme in range(unusual.shape[1])
        for part in _theme_shifts(rest, complete, theme, np.flatnonzero(unusual[:, theme]), threshold / 2)
    ]
    shifts: list[list[Shift]] = []
    for part in sorted(parts, key=lambda part: part.days[0]):
        latest = shifts[-1] if shifts else []
        if latest and part.days[0] <= min(latest[0].days[0] + _JOINING_DAYS, 1 + max(p.days[-1] for p in latest)):
            latest.append(part)
        else:
            shifts.append([part])
    return shifts


def _theme_shifts(rest: Residuals, complete: Array, theme: int, unusual: Array, least_z: float) -> Iterator[Shift]:
    """Follow a theme from each unusual day while it stays raised over its baseline from before that day."""
    views, _, spread = (values[:, theme : theme + 1] for values in rest)
    last = -1
    for first in unusual.tolist():
        if first > last:
            days = first + np.flatnonzero(complete[first : first + LONGEST_DAYS])
            normal = baseline(views, frozen_reference_days(complete, days))
            frozen = Residuals(views[days], normal, spread[[first] * len(days)])
            length = np.logical_and.accumulate(frozen.z[:, 0] >= least_z).sum()
            last = days[length - 1]
            yield Shift(theme, days[:length], Residuals(*(values[:length, 0] for values in frozen)))
