"""What themes add to stories: each story's share in them, and the broad shifts that no page leads."""

from collections.abc import Callable
from datetime import date
from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array, offsets_of, run_starts
from wiki_attention.statistics.baselines import NO_DAY, Residuals, baseline, frozen_reference_days
from wiki_attention.stories.curves import NO_PAGE, Curves
from wiki_attention.stories.shifts import Shift, find_shifts

_LEAST_THEME_SHARE = 0.1


class ThemeShares(NamedTuple):
    """An item for each theme of each of some things, such as pages or stretches of bursts."""

    owners: Array  # The thing's position among them.
    themes: Array
    amounts: Array


NO_SHARES = ThemeShares(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))


class ThemeWeights(NamedTuple):
    first_day: date
    residuals: Residuals  # By day and theme.
    shares: Callable[[Array], ThemeShares]  # Of some pages. Each page's add up to 1, unless it is excluded.
    # For some days in order: the pages that were much read about the last, and their views by day and page.
    much_read: Callable[[list[date]], tuple[Array, Array]]


def with_shifts(
    themes: ThemeWeights, curves: Curves, roots: Array, threshold: float
) -> tuple[Curves, Array, ThemeShares]:
    """Add the broad shifts to the stretches and their stories' numbers, and give each stretch's excess by theme."""
    origin, shape, shares = themes.first_day.toordinal(), themes.residuals.views.shape, themes.shares(curves.pages)
    cells, items, days = curves.cells(shares.owners, offsets_of(curves.lengths))
    excess = curves.excess[cells] * shares.amounts[items]
    in_bursts = np.bincount((days - origin) * shape[1] + shares.themes[items], excess, np.prod(shape)).reshape(shape)
    shifts = find_shifts(themes.residuals, in_bursts, threshold, themes.first_day.weekday())
    shifts = [[part for part in shift if _is_broad(part, themes, curves)] for shift in shifts]

    parts = [(curves, roots, shares._replace(amounts=np.bincount(items, excess, len(shares.owners))))]
    for root, shift in enumerate(shifts, len(roots)):
        for theme, days, residuals in shift:
            values = np.zeros((2, days[-1] - days[0] + 1))
            values[:, days - days[0]] = residuals.views, residuals.baseline
            stretch = np.array([[NO_PAGE], [origin + days[0]], [values.shape[1]]])
            amount = np.array([len(roots) + len(parts) - 1]), np.array([theme]), residuals.excess.sum(keepdims=True)
            parts.append(
                (Curves._make([*stretch, residuals.spread[:1], *values]), np.array([root]), ThemeShares(*amount))
            )
    all_curves, all_roots, all_shares = zip(*parts, strict=True)
    return (
        Curves(*map(np.concatenate, zip(*all_curves, strict=True))),
        np.concatenate(all_roots),
        ThemeShares(*map(np.concatenate, zip(*all_shares, strict=True))),
    )


def _is_broad(shift: Shift, themes: ThemeWeights, curves: Curves) -> bool:
    """Tell whether no one page gave half of the excess on a shift's highest day, by a rise too slow for a burst."""
    excess, origin = shift.residuals.excess, themes.first_day.toordinal()
    highest = excess.argmax()
    references = frozen_reference_days(~np.isnan(themes.residuals.views[:, 0]), shift.days)[highest]
    days = origin + np.append(np.sort(references[references != NO_DAY]), shift.days[highest])
    pages, views = themes.much_read(list(map(date.fromordinal, days.tolist())))
    gains = views[-1] - baseline(views, np.arange(len(days) - 1)[None])[0]
    owners, own_themes, amounts = themes.shares(pages)
    gains *= np.bincount(owners, amounts * (own_themes == shift.theme), len(pages))
    is_in_burst = np.isin(pages, curves.pages[curves.overlapping(days[-1], days[-1])])
    return not (2 * gains[~is_in_burst] >= excess[highest]).any()


def story_themes(story_of: Array, excess: ThemeShares) -> ThemeShares:
    """Sum the stretches' excess by story and theme, largest theme first, without those that have little of it."""
    owners, themes, amounts = excess
    pairs, places = np.unique(story_of[owners] << 16 | themes, return_inverse=True)
    sums = np.bincount(places, amounts)
    order = np.lexsort((-sums, pairs >> 16))
    pairs, sums = pairs[order], sums[order]
    kept = sums >= _LEAST_THEME_SHARE * np.bincount(story_of[owners], amounts)[pairs >> 16]
    kept[run_starts(pairs >> 16)] = True
    return ThemeShares(pairs[kept] >> 16, pairs[kept] & 0xFFFF, sums[kept])
