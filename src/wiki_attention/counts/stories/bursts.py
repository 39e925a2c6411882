"""Bursts: runs of days on which one page was read far more than usual.

Whether a burst begins on a day depends on that day and earlier ones alone, so its first day never moves.
Views are by day and page, with NaN on days that are not complete.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.counts.baselines import WEEKS, baseline, frozen_reference_days, reference_days, usual_size
from wiki_attention.counts.bots import FLASH_FLAG, STEP_FLAG, are_flashes, are_steps, bot_flags
from wiki_attention.counts.stories.partners import NO_PAGE, both, by_size, find_partners, log_changes

LONGEST_DAYS = 42  # A World Cup fits, and by then the baseline has caught up with a lasting rise.
DAYS_BEFORE = 7 * WEEKS + 1  # The earlier days that are looked at, besides those of baselines.
LEAST_EXCESS = 100
MOST_A_DAY = 100

_LEAST_SHARE = 1 / 20_000  # Of the wiki's views on a day: about 12,000 on English Wikipedia.
RAISED, _STILL_RAISED = 3, 1.5  # Times the baseline.
JUMP = 2  # Times the most views on a day of the week before.
_AFTER_EVE = 5  # Times that same peak, for a leap to be the news itself and the day before only its eve.
CLIMB_DAYS = 3  # A page that was raised for so long, and is still rising, may outgrow its burst.
RISE = 1.5  # Times the day before, for a page in mid-burst to go with other news.
_FADED = 0.03  # Of the largest excess so far.
_OFFSETS = np.arange(LONGEST_DAYS)


def least_views(wiki_views: Array) -> Array:
    """Give the views that a page needs for a burst to begin, on days when the wiki had those."""
    return np.maximum(LEAST_EXCESS, _LEAST_SHARE * wiki_views)


class Bursts(NamedTuple):
    """Arrays by burst. Days are rows of the views, and pages their columns."""

    days: Array  # The first.
    pages: Array
    partners: Array  # The larger page that it moves with, or NO_PAGE.
    is_new: Array  # If not, the page was raised already, and now goes with a larger one that is new.
    jumps: Array  # Whether the page leapt above the week before. If not, it rose gradually.
    spreads: Array  # The usual size of the page's log change from day to day, before.
    flags: Array  # Why it looks like bot traffic, or None.
    lengths: Array
    views: Array  # Then by LONGEST_DAYS days from the first; 0 after its length and on days that are not complete.
    baselines: Array  # Likewise. They are frozen before the first day.


def find_bursts(
    views: Array, one_sided: Array, wiki_views: Array, days: range, kinship: Callable[[Array], Array]
) -> Iterator[Bursts]:
    """Yield the bursts that may begin on each of `days`, largest first. Those of one page can overlap.

    The views run from DAYS_BEFORE before those days to LONGEST_DAYS after them.
    `one_sided` holds the two arrays of the bot rule, shaped like `views`. `kinship` scores the pairs of some pages.
    """
    complete, rows = ~np.isnan(wiki_views), np.arange(days.start - CLIMB_DAYS, days.stop)
    normal = baseline(views, reference_days(complete)[rows])
    least = np.maximum(np.maximum(RAISED * normal, normal + LEAST_EXCESS), least_views(wiki_views[rows, None]))
    raised = views[rows] >= least
    week_before = np.fmax.reduce([views[rows - back] for back in range(1, 8)])
    leaps = raised & (views[rows] >= JUMP * week_before)
    soars = leaps & (views[rows] >= _AFTER_EVE * week_before)
    for row, day in enumerate(days, CLIMB_DAYS):
        # Leaps on successive days are one jump, unless the first was only the eve of the second.
        jumps = leaps[row] & ~leaps[row - 1] | soars[row] & ~soars[row - 1]
        climbs = raised[row - CLIMB_DAYS : row + 1].all(axis=0) & (views[day] > week_before[row])
        begins, excess = jumps | climbs | raised[row] & ~raised[row - 1], views[day] - normal[row]
        if begins.any():
            pages = np.append(_largest(excess, begins), _largest(excess, raised[row] & ~begins))
            bursts = _follow(views, one_sided, complete, day, pages, begins[pages], jumps[pages], kinship(pages))
            order = by_size((bursts.views - bursts.baselines).T)
            kept = order[(bursts.is_new | (bursts.partners != NO_PAGE))[order]]
            yield Bursts(*(part[kept] for part in bursts))


def _largest(excess: Array, chosen: Array) -> Array:
    pages = np.flatnonzero(chosen)
    return pages[np.argsort(-excess[pages], kind="stable")[:MOST_A_DAY]]


def _follow(
    views: Array, one_sided: Array, complete: Array, day: int, pages: Array, is_new: Array, jumps: Array, kinship: Array
) -> Bursts:
    """Follow each page from a day until it is near its baseline or has faded. A missing day ends no burst."""
    span, views, one_sided = day + _OFFSETS, views[:, pages], one_sided[:, day : day + LONGEST_DAYS, pages]
    after, missing = np.where(complete[span, None], views[span], 0), ~complete[span, None]
    normal = np.where(missing, 0, baseline(views, frozen_reference_days(complete, span[:7]))[_OFFSETS % 7])
    excess = after - normal
    goes_on = (after >= _STILL_RAISED * normal) & (excess >= _FADED * np.maximum.accumulate(excess))
    lengths = LONGEST_DAYS - (np.logical_and.accumulate(goes_on | missing) & ~missing)[::-1].argmax(axis=0)
    inside = (_OFFSETS[:, None] < lengths) & ~missing

    sums = (np.where(inside, counts, 0).sum(axis=0).astype(np.int64) for counts in (after, *one_sided))
    flags = np.array(bot_flags(*sums), object)
    rises = views[day] >= RISE * views[day - 1]
    allowed = both(~flags.astype(np.bool_)) & (is_new[:, None] | rises[:, None] & is_new)
    around = views[day - DAYS_BEFORE : day + LONGEST_DAYS]
    partners = find_partners(around, excess * inside, lengths, kinship, allowed)
    # A new article keeps the readers that it finds, or is deleted, so its shape says nothing.
    known, may_be_bots = np.where(missing, np.nan, after), jumps & normal.any(axis=0)
    for flag, has_shape in ((FLASH_FLAG, are_flashes), (STEP_FLAG, are_steps)):
        flags[_unsupported(has_shape(known, normal) & may_be_bots, partners) & ~flags.astype(np.bool_)] = flag
    spreads = usual_size(np.abs(log_changes(around[:DAYS_BEFORE])))
    partners = np.where(partners == NO_PAGE, NO_PAGE, pages[partners])
    return Bursts(
        np.full(len(pages), day),
        pages,
        partners,
        is_new,
        jumps,
        spreads,
        flags,
        lengths,
        (after * inside).T,
        (normal * inside).T,
    )


def _unsupported(suspects: Array, partners: Array) -> Array:
    """Keep those of the suspects that move with no page but other suspects."""
    pages = np.flatnonzero(partners != NO_PAGE)
    supported = np.zeros(len(suspects), np.bool_)
    supported[pages[~suspects[partners[pages]]]] = supported[partners[pages[~suspects[pages]]]] = True
    return suspects & ~supported
