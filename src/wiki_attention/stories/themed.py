"""What themes add to stories: each story's share in them, and the broad shifts that no page leads."""

from collections.abc import Callable
from datetime import date
from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array, offsets_of, run_starts
from wiki_attention.statistics.baselines import Residuals
from wiki_attention.stories.curves import NO_PAGE, Curves
from wiki_attention.stories.shifts import find_shifts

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


def with_shifts(
    themes: ThemeWeights, curves: Curves, roots: Array, threshold: float
) -> tuple[Curves, Array, ThemeShares]:
    """Add the broad shifts to the stretches and their stories' numbers, and give each stretch's excess by theme."""
    origin, shape, shares = themes.first_day.toordinal(), themes.residuals.views.shape, themes.shares(curves.pages)
    cells, items, days = curves.cells(shares.owners, offsets_of(curves.lengths))
    excess = curves.excess[cells] * shares.amounts[items]
    in_bursts = np.bincount((days - origin) * shape[1] + shares.themes[items], excess, np.prod(shape)).reshape(shape)
    shifts = find_shifts(themes.residuals, in_bursts, threshold, themes.first_day.weekday())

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
