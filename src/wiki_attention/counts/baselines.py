"""What a day would normally bring: the median of the same weekday in nearby weeks.

One rule serves themes, seeds and pages. It needs only a handful of days, so it can be had for every page
of a wiki. Days are positions in a run of consecutive days.
"""

from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import days_between
from wiki_attention.store.views import ViewStore

WEEKS = 5
REACH = 7 * 2 * WEEKS  # How many days away a reference may be, when nearer ones are missing.
NO_DAY = -1
THRESHOLD = 4.0  # The z that makes a day unusual.

RULE = f"the median of the same weekday in the {WEEKS} weeks before"
RESIDUAL_COLUMNS = ("baseline", "excess", "ratio", "z")

_LEAST_EARLIER = 3
_SPREAD_DAYS = 91
_LEAST_SPREAD = 0.01
_MAD_TO_SIGMA = 1.4826
_BATCH_CELLS = 2**23


def reference_days(complete: Array, *, centred: bool = False) -> Array:
    """For every day, the days whose median is its baseline, padded with NO_DAY."""
    days = np.arange(len(complete))
    return _choose(complete, days, days, centred)


def frozen_reference_days(complete: Array, days: Array) -> Array:
    """The same for days of one span, none of which is a reference: an event cannot raise its own baseline."""
    first, last = days[0], days[-1]
    return _choose(complete, first + (days - first) % 7, last - (last - days) % 7, False, (first, last))


def _choose(complete: Array, first: Array, last: Array, centred: bool, span: tuple[int, int] | None = None) -> Array:
    def usable(days: Array) -> Array:
        return np.where((days >= 0) & (days < len(complete)) & complete.take(days, mode="clip"), days, NO_DAY)

    weeks = np.arange(7, REACH + 1, 7)
    earlier, later = usable(first[:, None] - weeks), usable(last[:, None] + weeks)
    if centred:
        return _first_usable(np.stack([earlier, later], axis=2).reshape(len(first), -1), WEEKS + 1)
    # Where a store begins, later weeks make up the number; in one of under a week, other weekdays do.
    later[(earlier != NO_DAY).sum(axis=1) >= _LEAST_EARLIER] = NO_DAY
    before, after = (np.full((len(first), 1), edge) for edge in span) if span else (first[:, None],) * 2
    near = usable(np.hstack([before - np.arange(1, 7), after + np.arange(1, 7)]))
    near[(np.hstack([earlier, later]) != NO_DAY).any(axis=1)] = NO_DAY
    return _first_usable(np.hstack([earlier, later, near]), WEEKS)


def _first_usable(days: Array, count: int) -> Array:
    return np.take_along_axis(days, np.argsort(days == NO_DAY, axis=1, kind="stable")[:, :count], axis=1)


def baseline(views: Array, references: Array) -> Array:
    """`views` is by day and series. Gives a row for each row of references: NaN where that has none."""
    result = np.full((len(references), views.shape[1]), np.nan)
    counts = (references != NO_DAY).sum(axis=1)
    for count in set(counts.tolist()) - {0}:
        rows = np.flatnonzero(counts == count)
        for batch in np.array_split(rows, min(len(rows), 1 + len(rows) * views.shape[1] // _BATCH_CELLS)):
            result[batch] = _median([views[days] for days in references[batch, :count].T])
    return result


def _median(layers: list[Array]) -> Array:
    """A bubble sort of whole arrays. For so few, it is many times quicker than sorting each cell's values."""
    for done in range(len(layers) // 2 + 1):
        for at in range(len(layers) - 1 - done):
            low, high = layers[at : at + 2]
            layers[at : at + 2] = np.minimum(low, high), np.maximum(low, high)
    return (layers[len(layers) // 2].astype(np.float64) + layers[(len(layers) - 1) // 2]) / 2


def days_for_residuals(store: ViewStore, days: list[date]) -> list[date]:
    """A run around `days` that is long enough to give them the residuals that the whole store would."""
    margin, origin = _SPREAD_DAYS + REACH + 7, min(store.days[0], days[0])
    weeks = max(0, (days[0] - store.days[0]).days - margin) // 7
    return days_between(
        origin + timedelta(weeks=weeks), max(days[-1], min(store.days[-1], days[-1] + timedelta(margin)))
    )


class Residuals(NamedTuple):
    """By day and series. NaN on days that are not complete."""

    views: Array
    baseline: Array
    spread: Array  # The usual size of a day's log ratio.

    @classmethod
    def of(cls, views: Array, complete: Array, *, centred: bool = False) -> "Residuals":
        views = np.where(complete[:, None], views, np.nan)
        normal = np.where(complete[:, None], baseline(views, reference_days(complete, centred=centred)), np.nan)
        return cls(views, normal, _spread(np.abs(np.log1p(views) - np.log1p(normal))))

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
        return (np.log1p(self.views) - np.log1p(self.baseline)) / np.fmax(self.spread, floor)


def _spread(sizes: Array) -> Array:
    """From the median size in the quarter before each week; at the start, in the first quarter."""
    spread = np.empty_like(sizes)
    for week in range(0, len(sizes), 7):
        ordered = np.sort(sizes[max(0, week - _SPREAD_DAYS) :][:_SPREAD_DAYS], axis=0)
        middle = np.isfinite(ordered).sum(axis=0, keepdims=True) // 2
        spread[week : week + 7] = _MAD_TO_SIGMA * np.take_along_axis(ordered, middle, axis=0)
    return spread
