"""Rises whose shape is not that of news.

Readers come for sudden news at once and lose interest slowly. A program stops dead, which is a *flash*, or does not
stop, which is a *step*. Views are by day and page, with NaN on days that are not complete.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wiki_attention.base.arrays import Array
from wiki_attention.statistics.baselines import REACH, baseline, frozen_reference_days
from wiki_attention.statistics.rises import Rises

DAYS_BEFORE, DAYS_AFTER = REACH + 1, 42  # The days around a rise that decide its shape.
_FEWEST_DAYS = 28  # Those that decide a step until all are stored.
LONGEST_STEP = 365  # After a year, the new level counts as the page's normal.

SUDDEN = 10  # Times the baseline, on one of the first two days.
NATIONAL_NEWS = 10**6  # Views on a day. A smaller rise can be real and leave no trace, as a link for one day does.
_LEAST_TAIL = 0.01  # The excess of the week after a rise, over that of its peak. That of news is about 0.5.
_LEVEL = 2 / 3  # Of a rise's peak, for it not to have faded.
_STILL_RAISED, _NEWS_ON_TOP = 2, 3  # Times the baseline, and times a step's highest week.


class Spells(NamedTuple):
    """Flashes and steps, an item for each. Days are rows of the views, and pages their columns."""

    pages: Array
    starts: Array
    is_step: Array
    least: Array  # A day of the spell is suspect if it has from `least` to `most` views.
    most: Array
    floors: Array  # A step is over after a whole week with fewer views a day.

    def take(self, kept: Array) -> "Spells":
        return Spells(*(values[kept] for values in self))

    def suspect_views(self, views: Array, rows: Array) -> tuple[Array, Array]:
        """Give by day and spell the views of the suspect ones among some consecutive days, and which spells run on.

        `views` has a column for each spell. None of them may have ended before those days.
        """
        age, own = rows[:, None] - self.starts, views[rows]
        is_low = sliding_window_view(views[rows[0] - 6 : rows[-1] + 1] < self.floors, 7, axis=0).all(axis=2)
        is_over = np.logical_or.accumulate(
            is_low & (age >= DAYS_AFTER) | (age >= np.where(self.is_step, LONGEST_STEP, 7))
        )
        return np.where((age >= 0) & ~is_over & (own >= self.least) & (own <= self.most), own, 0), ~is_over[-1]


NO_SPELLS = Spells(*(np.empty(0, kind) for kind in (np.int64, np.int64, np.bool_, float, float, float)))


def find_spells(views: Array, wiki_views: Array, rows: Array) -> Spells:
    """Find the spells that begin on some consecutive days. The views run from DAYS_BEFORE those to DAYS_AFTER them."""
    complete = ~np.isnan(wiki_views)
    days, pages = np.nonzero(Rises.on(np.append(rows[0] - 1, rows), views, wiki_views).jumps[1:])
    starts, offsets = rows[days], np.arange(DAYS_AFTER)[:, None]
    after = views[starts + offsets, pages]
    # Most rises have faded to a third by the sixth week, and are too small for a flash. They need no baseline.
    could_be = ~(np.median(after[-7:], axis=0) < _LEVEL / 2 * after[0]) | (np.fmax.reduce(after[:7]) >= NATIONAL_NEWS)
    starts, pages, after = starts[could_be], pages[could_be], after[:, could_be]
    normal = np.empty(after.shape)
    for start in np.unique(starts):
        references = frozen_reference_days(complete, start + np.arange(7))
        normal[:, starts == start] = baseline(views[:, pages[starts == start]], references)[offsets[:, 0] % 7]
    is_flash, is_step, weeks = _are_flashes(after, normal), _are_steps(after, normal), _weekly(after)
    is_step |= np.isnan(after[-1]) & _are_steps(after[:_FEWEST_DAYS], normal[:_FEWEST_DAYS])
    most = np.where(is_step, _NEWS_ON_TOP * np.fmax.reduce(weeks), np.inf)
    floors = np.median(np.where(np.isnan(weeks), np.fmin.reduce(weeks), weeks), axis=0) / 2
    spells = Spells(pages, starts, is_step, _STILL_RAISED * normal.max(axis=0), most, floors)
    # A new article keeps the readers that it finds, or is deleted, so its shape says nothing.
    return spells.take((is_flash | is_step) & normal.any(axis=0))


def _are_flashes(views: Array, normal: Array) -> Array:
    """Tell which huge rises leave no trace.

    The week after begins on the second day after the last high one, since a day's news can run over midnight.
    """
    # Earlier news may have raised the baseline, which would hide a trace.
    excess = views - np.fmin(normal[:7].mean(axis=0), _weekly(views)[-1])
    peak, days = np.fmax.reduce(excess[:7]), np.arange(len(views))[:, None]
    after = days - ((excess[:7] >= peak / 2) * days[:7]).max(axis=0)
    tail = np.where((after >= 2) & (after < 9), excess, 0).sum(axis=0)
    return _are_sudden(views, normal) & (peak >= NATIONAL_NEWS) & (tail < _LEAST_TAIL * peak)


def _are_steps(views: Array, normal: Array) -> Array:
    """Tell which rises last for all those days and either stay level or, after a sudden start, never fade."""
    excess = views - normal
    weeks = np.vstack([excess[:3].max(axis=0), _weekly(excess)])
    is_level = 2 * (excess >= _LEVEL * np.fmax.reduce(excess)).sum(axis=0) >= len(excess)
    never_fades = (weeks >= _LEVEL * np.maximum.accumulate(weeks)).all(axis=0)
    return (is_level | never_fades & _are_sudden(views, normal)) & (weeks[-1] >= normal.max(axis=0))


def _are_sudden(views: Array, normal: Array) -> Array:
    return np.logical_or(*(views[:2] >= SUDDEN * normal[:2]))


def _weekly(values: Array) -> Array:
    """Give each week's median."""
    return np.sort(values.reshape(len(values) // 7, 7, values.shape[1]), axis=1)[:, 3]
