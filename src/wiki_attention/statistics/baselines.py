"""What a day would normally bring: the median of the same weekday in the weeks before it.

One rule serves themes, seeds and pages. It needs only a handful of days, so it can be had for every page
of a wiki. Days are positions in a run of consecutive days.
"""

from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import days_between

WEEKS = 5
REACH = 7 * 2 * WEEKS  # How many days away a reference may be, when nearer ones are missing.
LEAST_DAYS = 4  # With fewer days to go by there is no baseline.
NO_DAY = -1
THRESHOLD = 4.0  # The z that makes a day unusual.

RULE_OF_WEEKS = "the median of the same weekday in the {} weeks before"
RULE = RULE_OF_WEEKS.format(WEEKS)
RESIDUAL_COLUMNS = ("baseline", "excess", "ratio", "z")

_SPREAD_DAYS = 91
RESIDUAL_REACH = 7 + _SPREAD_DAYS + REACH  # No earlier day bears on a day's z.
_LEAST_SPREAD = 0.01
_MAD_TO_SIGMA = 1.4826
_BATCH_CELLS = 2**23


def residuals_method(*, centred: bool = False) -> str:
    """Describe the columns that `Residuals` gives."""
    rule = f"the median of the same weekday in the {_weeks(centred) // 2} weeks on each side of" if centred else RULE
    return (
        f"A day's baseline is {rule} it. Its z is the log ratio of views to baseline, over {_MAD_TO_SIGMA} times the "
        f"median absolute log ratio in the {_SPREAD_DAYS // 7} weeks before."
    )


def _weeks(centred: bool) -> int:
    """Count the weeks that a baseline is taken from. A centred one needs an even number."""
    return WEEKS + centred


def reference_days(complete: Array, *, centred: bool = False) -> Array:
    """Give each day the days whose median is its baseline, padded with NO_DAY. They are earlier, unless `centred`."""
    days = np.arange(len(complete))
    return _choose(complete, days, days, centred)


def reach(weeks: int) -> int:
    """Count the days that a baseline of so many weeks may go back, when nearer ones are missing."""
    return REACH + 7 * (weeks - WEEKS)


def frozen_reference_days(complete: Array, days: Array, weeks: int = WEEKS) -> Array:
    """Give the days of one span references from before its first, so that an event cannot raise its own baseline."""
    return _choose(complete, days[0] + (days - days[0]) % 7, np.full(len(days), days[0]), False, weeks)


def _choose(complete: Array, days: Array, edges: Array, centred: bool, weeks: int = WEEKS) -> Array:
    """Take the weekday of `days` from the nearest weeks or, if it is in none, the days nearest to `edges`."""

    def usable(origins: Array, distances: Array) -> Array:
        found = origins[:, None] + (np.column_stack([-distances, distances]).ravel() if centred else -distances)
        return np.where((found >= 0) & (found < len(complete)) & complete.take(found, mode="clip"), found, NO_DAY)

    chosen = np.full((len(days), weeks + 1), NO_DAY)
    weekdays = _first_usable(usable(days, np.arange(7, reach(weeks) + 1, 7)), weeks + centred)
    chosen[:, : weeks + centred] = weekdays
    scarce = np.flatnonzero(weekdays[:, LEAST_DAYS - 1] == NO_DAY)
    if not len(scarce):
        return chosen
    near = _first_usable(usable(edges[scarce], np.arange(1, reach(weeks) + 1)), weeks + 1)
    chosen[scarce] = np.where(chosen[scarce, :1] == NO_DAY, near, chosen[scarce])
    chosen[scarce[near[:, LEAST_DAYS - 1] == NO_DAY]] = NO_DAY
    return chosen


def _first_usable(days: Array, count: int) -> Array:
    return np.take_along_axis(days, np.argsort(days == NO_DAY, axis=1, kind="stable")[:, :count], axis=1)


def baseline(views: Array, references: Array) -> Array:
    """Take the medians of `views`, which is by day and series: a row for each row of references, NaN if it has none."""
    result = np.full((len(references), views.shape[1]), np.nan)
    counts = (references != NO_DAY).sum(axis=1)
    for count in set(counts.tolist()) - {0}:
        rows = np.flatnonzero(counts == count)
        for batch in np.array_split(rows, min(len(rows), 1 + len(rows) * views.shape[1] // _BATCH_CELLS)):
            result[batch] = _median([views[days] for days in references[batch, :count].T])
    return result


def _median(layers: list[Array]) -> Array:
    """Take the median of a few arrays, cell by cell. Of two it is the lower, since either may hold a spike."""
    if len(layers) > WEEKS + 1:
        return np.median(layers, axis=0)
    # A bubble sort of whole arrays is many times quicker than sorting each cell's values.
    for done in range(len(layers) // 2 + 1):
        for at in range(len(layers) - 1 - done):
            low, high = layers[at : at + 2]
            layers[at : at + 2] = np.minimum(low, high), np.maximum(low, high)
    lower = layers[(len(layers) - 1) // 2]
    return lower if len(layers) % 2 or len(layers) == 2 else (layers[len(layers) // 2].astype(np.float64) + lower) / 2


def frozen_baseline(views: Array, complete: Array, days: Array, weeks: int = WEEKS) -> Array:
    """Give the baselines of `days`, one span, from before its first. Each series passes over its own NaN days."""
    return _by_series(views, complete, lambda usable: frozen_reference_days(usable, days, weeks))


def _by_series(views: Array, complete: Array, references: Callable[[Array], Array]) -> Array:
    """Take baselines with each series' own references. Series that lack the same days share the work."""
    result, gaps = baseline(views, references(complete)), np.isnan(views) & complete[:, None]
    alike: dict[bytes, list[int]] = {}
    for column in np.flatnonzero(gaps.any(axis=0)).tolist():
        alike.setdefault(gaps[:, column].tobytes(), []).append(column)
    for columns in alike.values():
        result[:, columns] = baseline(views[:, columns], references(complete & ~gaps[:, columns[0]]))
    return result


def days_for_residuals(days: list[date], earliest: date) -> list[date]:
    """Extend `days` back to a Monday, far enough to give them the residuals that all days from `earliest` would."""
    first = min(days[0], max(earliest, days[0] - timedelta(RESIDUAL_REACH)))
    return days_between(first - timedelta(first.weekday()), days[-1])


class Residuals(NamedTuple):
    """Views beside their baselines, by day and series. NaN where a day has no count, or too few days before it."""

    views: Array
    baseline: Array
    spread: Array  # The usual size of a day's log ratio.

    @classmethod
    def of(cls, views: Array, complete: Array, *, centred: bool = False, weekday: int = 0) -> "Residuals":
        """Work them out. Each series passes over its own NaN days. `weekday` is the first day's, with Monday as 0."""
        views = np.where(complete[:, None], views, np.nan)
        normal = _by_series(views, complete, lambda usable: reference_days(usable, centred=centred))
        normal[np.isnan(views)] = np.nan
        return cls(views, normal, _spread(np.abs(np.log1p(views) - np.log1p(normal)), weekday))

    @property
    def excess(self) -> Array:
        return self.views - self.baseline

    @property
    def ratio(self) -> Array:
        return self.views / np.where(self.baseline > 0, self.baseline, np.nan)

    @property
    def z(self) -> Array:
        """The log ratio over its usual size, which is never taken to be less than chance gives small counts."""
        floor = np.maximum(_LEAST_SPREAD, 1 / np.sqrt(self.baseline + 1))
        return (np.log1p(self.views) - np.log1p(self.baseline)) / np.maximum(self.spread, floor)


def usual_size(sizes: Array) -> Array:
    """Estimate each column's standard deviation from the median of its absolute values. NaN if it has under three."""
    if not len(sizes):
        return np.full(sizes.shape[1], np.nan)
    counts = np.isfinite(sizes).sum(axis=0)
    medians = np.sort(sizes, axis=0)[counts // 2, np.arange(len(counts))]
    return np.where(counts >= LEAST_DAYS - 1, _MAD_TO_SIGMA * medians, np.nan)


def _spread(sizes: Array, weekday: int) -> Array:
    """Take the usual size in the 13 weeks before each day's Monday; if those hold too few, before the day itself."""

    def before(day: int) -> Array:
        return sizes[max(0, day - _SPREAD_DAYS) : max(0, day)]

    spread = np.empty_like(sizes)
    for monday in range(-weekday, len(sizes), 7):
        week = slice(max(0, monday), monday + 7)
        spread[week] = usual_size(before(monday))
        young = np.flatnonzero(np.isnan(spread[week.start]) & np.isfinite(sizes[week]).any(axis=0))
        for day in range(len(sizes))[week] if len(young) else ():
            spread[day, young] = usual_size(before(day)[:, young])
    return spread
