"""The days on which a page is read far more than usual. Stories and the verdict on bots both start from these.

Views are by day and page, with NaN on days that are not complete. A day is judged by itself and earlier days alone.
"""

from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.statistics.baselines import Residuals, baseline, reference_days

RAISED = 3  # Times the baseline.
JUMP = 2  # Times the most views on a day of the week before.
LEAST_EXCESS = 100
ONE_VIEW_IN = 20_000  # Of the wiki's views on a day: about 12,000 on English Wikipedia.

_MODEST_RATIO, _MODEST_Z = 1.25, 3
_AFTER_RUN_UP = 5  # A leap of so many times the past week's peak is the news itself, and the day before its run-up.

RISE_METHOD = (
    f"A page rose on a day with {RAISED} times its baseline and {LEAST_EXCESS} views more, or modestly with "
    f"{_MODEST_RATIO} times its baseline and a z of {_MODEST_Z} or more."
)


def raised_level(normal: Array) -> Array:
    """Give the views from which a page is far above those baselines, whatever the size of its wiki."""
    return np.maximum(RAISED * normal, normal + LEAST_EXCESS)


def has_risen(residuals: Residuals) -> Array:
    """Tell which days are raised, or are a modest rise: below that level, but far beyond the page's usual swings.

    Only raised days are marked as spikes. Modest ones matter too when one page is studied, since a yearly occasion
    often adds no more than half to a much-read page.
    """
    views, normal, _ = residuals
    return (views >= raised_level(normal)) | ((views >= _MODEST_RATIO * normal) & (residuals.z >= _MODEST_Z))


def least_views(wiki_views: Array) -> Array:
    """Give the views that a page needs to count as raised, on days when the wiki had those."""
    return np.maximum(LEAST_EXCESS, wiki_views / ONE_VIEW_IN)


class Rises(NamedTuple):
    """Arrays by day and page."""

    baselines: Array
    week_before: Array  # The most views on any of the seven days before.
    raised: Array
    jumps: Array  # Whether the page leapt above the week before. The first row is not known, and all false.

    @classmethod
    def on(cls, rows: Array, views: Array, wiki_views: Array) -> "Rises":
        """Judge some consecutive days, given as rows of `views`."""
        normal = baseline(views, reference_days(~np.isnan(wiki_views))[rows])
        least = np.maximum(raised_level(normal), least_views(wiki_views[rows, None]))
        own, week_before = views[rows], np.fmax.reduce([views[rows - back] for back in range(1, 8)])
        raised = own >= least
        leaps, soars = (raised & (own >= times * week_before) for times in (JUMP, _AFTER_RUN_UP))
        # Leaps on successive days are one jump, unless the first was only the run-up to the second.
        jumps = np.zeros_like(raised)
        jumps[1:] = leaps[1:] & ~leaps[:-1] | soars[1:] & ~soars[:-1]
        return cls(normal, week_before, raised, jumps)
