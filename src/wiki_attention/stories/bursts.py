"""Bursts: runs of days on which one page was read far more than usual.

Whether a burst begins on a day depends on that day and earlier ones alone, so its first day never moves.
Views are by day and page, with NaN on days that are not complete.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.statistics.baselines import WEEKS, baseline, frozen_reference_days, usual_size
from wiki_attention.statistics.rises import Rises
from wiki_attention.stories.partners import NO_PAGE, by_size, find_partners, log_changes

LONGEST_DAYS = 42  # A World Cup fits, and by then the baseline has caught up with a lasting rise.
DAYS_BEFORE = 7 * WEEKS + 1  # The earlier days that are looked at, besides those of baselines.
MOST_A_DAY = 100

_STILL_RAISED = 1.5  # Times the baseline.
CLIMB_DAYS = 3  # A page that was raised for so long, and is still rising, may outgrow its burst.
RISE = 1.5  # Times the day before, for a page in mid-burst to go with other news.
_FADED = 0.03  # Of the largest excess so far.
_OFFSETS = np.arange(LONGEST_DAYS)


class Bursts(NamedTuple):
    """Arrays by burst. Days are rows of the views, and pages their columns."""

    days: Array  # The first.
    pages: Array
    partners: Array  # The larger page that it moves with, or NO_PAGE.
    is_new: Array  # If not, the page was raised already, and now goes with a larger one that is new.
    jumps: Array  # Whether the page leapt above the week before. If not, it rose gradually.
    spreads: Array  # The usual size of the page's log change from day to day, before.
    lengths: Array
    views: Array  # Then by LONGEST_DAYS days from the first; 0 after its length and on days that are not complete.
    baselines: Array  # Likewise. They are frozen before the first day.


def find_bursts(views: Array, wiki_views: Array, days: range, kinship: Callable[[Array], Array]) -> Iterator[Bursts]:
    """Yield the bursts that may begin on each of `days`, largest first. Those of one page can overlap.

    The views run from DAYS_BEFORE before those days to LONGEST_DAYS after them.
    `kinship` scores the pairs of some pages.
    """
    complete, rows = ~np.isnan(wiki_views), np.arange(days.start - CLIMB_DAYS, days.stop)
    normal, week_before, raised, jumps = Rises.on(rows, views, wiki_views)
    for row, day in enumerate(days, CLIMB_DAYS):
        climbs = raised[row - CLIMB_DAYS : row + 1].all(axis=0) & (views[day] > week_before[row])
        begins, excess = jumps[row] | climbs | raised[row] & ~raised[row - 1], views[day] - normal[row]
        if begins.any():
            pages = np.append(_largest(excess, begins), _largest(excess, raised[row] & ~begins))
            bursts = _follow(views, complete, day, pages, begins[pages], jumps[row, pages], kinship(pages))
            order = by_size((bursts.views - bursts.baselines).T)
            kept = order[(bursts.is_new | (bursts.partners != NO_PAGE))[order]]
            yield Bursts(*(part[kept] for part in bursts))


def _largest(excess: Array, chosen: Array) -> Array:
    pages = np.flatnonzero(chosen)
    return pages[np.argsort(-excess[pages], kind="stable")[:MOST_A_DAY]]


def _follow(
    views: Array, complete: Array, day: int, pages: Array, is_new: Array, jumps: Array, kinship: Array
) -> Bursts:
    """Follow each page from a day until it is near its baseline or has faded. A missing day ends no burst."""
    span, views = day + _OFFSETS, views[:, pages]
    after, missing = np.where(complete[span, None], views[span], 0), ~complete[span, None]
    normal = np.where(missing, 0, baseline(views, frozen_reference_days(complete, span[:7]))[_OFFSETS % 7])
    excess = after - normal
    goes_on = (after >= _STILL_RAISED * normal) & (excess >= _FADED * np.maximum.accumulate(excess))
    lengths = LONGEST_DAYS - (np.logical_and.accumulate(goes_on | missing) & ~missing)[::-1].argmax(axis=0)
    inside = (_OFFSETS[:, None] < lengths) & ~missing

    rises = views[day] >= RISE * views[day - 1]
    allowed = is_new[:, None] | rises[:, None] & is_new
    around = views[day - DAYS_BEFORE : day + LONGEST_DAYS]
    partners = find_partners(around, excess * inside, lengths, kinship, allowed)
    spreads = usual_size(np.abs(log_changes(around[:DAYS_BEFORE])))
    partners = np.where(partners == NO_PAGE, NO_PAGE, pages[partners])
    return Bursts(
        np.full(len(pages), day),
        pages,
        partners,
        is_new,
        jumps,
        spreads,
        lengths,
        (after * inside).T,
        (normal * inside).T,
    )
