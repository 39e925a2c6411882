"""Bursts: runs of days on which one page was read far more than usual.

Each day is decided by that day and earlier ones alone, so bursts can be followed a month at a time, and a later day
never changes an earlier one. Views are by day and page, with NaN on days that are not complete.
"""

from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.statistics.baselines import REACH, RULE, WEEKS, baseline, frozen_reference_days, usual_size
from wiki_attention.statistics.rises import JUMP, LEAST_EXCESS, ONE_VIEW_IN, RAISED, Rises

DAYS_BEFORE = REACH
MOST_A_DAY = 100

_STILL_RAISED = 1.5  # Times the baseline.
_LONG_DAYS = 35  # Then it has to stay as raised as a new burst, or its tail would take in the page's next news.
_FADED = 0.03  # Of the largest excess so far.
SMALL_COUNT = 50  # Added before logarithms are taken, to damp a quiet page's noise.

METHOD = (
    f"A burst began when an article reached {RAISED} times its baseline ({RULE}), {LEAST_EXCESS} views above it and "
    f"one in {ONE_VIEW_IN:,} of the wiki's views. It lasted until it fell under {_STILL_RAISED} times its baseline "
    f"({RAISED} times after {_LONG_DAYS} days), faded to {_FADED:.0%} of its peak, or settled at a new level."
)


class Bursts(NamedTuple):
    """Arrays by burst, in order of their first day. Days are rows of the views, and pages are their columns."""

    pages: Array
    starts: Array  # Negative if the burst began before the views do.
    stops: Array  # The day after the last.
    is_running: Array  # Whether it may still go on.
    peaks: Array  # The largest excess of a day.
    spreads: Array  # The usual size of the page's log change from day to day, before.
    baselines: Array  # For each of the first seven days, from the weeks before. Later weeks repeat them.

    def take(self, rows: Array) -> "Bursts":
        return Bursts(*(column[rows] for column in self))

    def later_by(self, days: int) -> "Bursts":
        return self._replace(starts=self.starts + days, stops=self.stops + days)

    def normal(self, bursts: Array, days: Array | int) -> Array:
        """Give the baselines of some bursts, each on a day."""
        return self.baselines[bursts, (days - self.starts[bursts]) % 7]

    def excess(self, views: Array) -> Array:
        """Give the excess by day and burst. It is 0 outside a burst and on days that are not complete."""
        days = np.arange(len(views))[:, None]
        excess = np.nan_to_num(views[:, self.pages] - self.normal(np.arange(len(self.pages)), days))
        return np.where((days >= self.starts) & (days < self.stops), excess, 0)


NO_BURSTS = Bursts._make([*(np.empty(0, kind) for kind in (int, int, int, bool, float, float)), np.empty((0, 7))])


def follow_bursts(earlier: Bursts, views: Array, wiki_views: Array, days: range) -> Bursts:
    """Carry the earlier bursts on through some days, and add those that begin on them.

    The views reach back DAYS_BEFORE those, with NaN where there are no counts.
    """
    complete, bursts = ~np.isnan(wiki_views), Bursts(*map(np.copy, earlier))
    normal, week_before, raised, _ = Rises.on(np.array(days, np.int64), views, wiki_views)
    for row, day in enumerate(days):
        if not complete[day]:
            bursts.is_running[day - bursts.stops >= 7] = False
            continue
        today, running = views[day], np.flatnonzero(bursts.is_running)
        pages, ages, usual = bursts.pages[running], day - bursts.starts[running], bursts.normal(running, day)

        to_beat = week_before[row]
        to_beat[pages] = _least_for_new_news(views[day - 7 : day, pages], ages)
        begins = np.flatnonzero(raised[row] & ~(today <= to_beat))
        begins = begins[np.argsort((normal[row] - today)[begins], kind="stable")[:MOST_A_DAY]]

        goes_on = _goes_on(views[day - REACH : day + 1 : REACH // 2, pages], usual, bursts.peaks[running], ages)
        bursts.is_running[running] = goes_on = goes_on & ~np.isin(pages, begins)
        bursts.stops[running[goes_on]] = day + 1
        bursts.peaks[running[goes_on]] = np.maximum(bursts.peaks[running], today[pages] - usual)[goes_on]
        if len(begins):
            bursts = Bursts(*map(np.concatenate, zip(bursts, _begun(views, complete, day, begins), strict=True)))
    return bursts


def log_changes(views: Array) -> Array:
    """Give the change from the day before, as a log ratio."""
    return np.diff(np.log(views + SMALL_COUNT), axis=0, prepend=np.nan)


def _least_for_new_news(week: Array, ages: Array) -> Array:
    """Give the views above which pages in mid-burst begin a new one, from those of the week before.

    A page's second day belongs with its first however high it is, since news can break late in the day. After its
    first week, the leap may take three days.
    """
    best = np.fmax.reduce(week)
    leapt_from = np.where(ages > 7, np.fmax.reduce(week[:-2]), best)
    return np.where(ages > 1, np.fmax(best, JUMP * leapt_from), np.inf)


def _goes_on(views: Array, usual: Array, peaks: Array, ages: Array) -> Array:
    """Tell which bursts are still read today. `views` has a row for ten weeks ago, five weeks ago and today.

    A page that was read about as much on all three days of one burst has settled at a new level.
    """
    today = views[-1]
    has_settled = (ages >= REACH) & (views.max(axis=0) < _STILL_RAISED * views.min(axis=0))
    least = np.where(ages < _LONG_DAYS, _STILL_RAISED, RAISED) * usual
    return (today >= least) & (today - usual >= _FADED * peaks) & ~has_settled


def _begun(views: Array, complete: Array, day: int, pages: Array) -> Bursts:
    """Make the bursts of the pages that begin one on a day."""
    views, starts = views[:, pages], np.full(len(pages), day)
    baselines = baseline(views, frozen_reference_days(complete, day + np.arange(7))).T
    spreads = np.nan_to_num(usual_size(np.abs(log_changes(views[day - 7 * WEEKS - 1 : day]))))
    return Bursts(pages, starts, starts + 1, starts == day, views[day] - baselines[:, 0], spreads, baselines)
