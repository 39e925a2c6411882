"""How closely series follow the year.

Views are laid out by series, calendar year and day, without 29 February. A week's swing is the log of its mean views
less their trend. A season is a swing that the years agree on, so each measure is a median over years, which one event
cannot move. STL's strength would count a part of every spike as season, and fits one series at a time.
"""

import itertools
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.statistics.order import known_median

DAYS, WEEKS = 365, 52
LEAST_DAYS = 2 * DAYS
METHOD = (
    "Each year was cut into 52 weeks. A week's swing is the log of its mean daily views, less their moving mean over a "
    "year.",
    "Seasonal strength is the median, over all pairs of years, of the concordance correlation of their swings, or 0 if "
    "that is negative.",
    "The typical year has each week's median swing. The amplitude is its highest week over its lowest, and the peak is "
    "the centre of the highest days around that week.",
)

_FIRST_DAYS = 7 * np.arange(WEEKS)  # The last week has eight days.
_WEEK_OF_DAY = (np.arange(DAYS) // 7).clip(max=WEEKS - 1)
_LEAST_WEEKS = 39  # That two years must share to be compared.
_LEAST_SWING = 0.01  # Smaller swings lose strength, or a smooth trend's rounding errors would be a season.
_PEAK_REACH = 42  # Days on each side of the highest week's middle.
_PEAK_HEIGHT = 0.75  # Days count towards the peak above this part of the way from the lowest week to the highest.


class Seasons(NamedTuple):
    """By series. The measures are NaN for one that has no two years to compare, or no views."""

    strength: Array
    peak: Array  # Days since 1 January.
    amplitude: Array
    years: Array  # How many have counts.
    typical: Array  # By week too: the factor of the trend.
    factors: Array  # By calendar year and week too.


def by_year(views: Array, dates: Sequence[date]) -> Array:
    """Lay views by series and day out by calendar year and day of the year, with NaN on all other days."""
    days = np.array(dates, "datetime64[D]")
    years = days.astype("datetime64[Y]")
    of_year = (days - years).astype(np.int64)
    is_leap = (years + 1).astype(days.dtype) - years.astype(days.dtype) > np.timedelta64(DAYS, "D")
    cells = (years - years[0]).astype(np.int64) * DAYS + of_year - (is_leap & (of_year > 59))
    laid = np.full(((cells[-1] // DAYS + 1) * DAYS, len(views)), np.nan, np.float32)
    is_kept = ~is_leap | (of_year != 59)
    laid[cells[is_kept]] = views.T[is_kept]
    return np.ascontiguousarray(laid.T).reshape(len(views), cells[-1] // DAYS + 1, DAYS)


def swings_and_trend(daily: Array) -> tuple[Array, Array]:
    """Split the weekly logs, by series, year and week. A week needs most of its days, and half a view is the least."""
    days = np.add.reduceat(np.isfinite(daily), _FIRST_DAYS, axis=2, dtype=np.int8)
    sums = np.add.reduceat(np.fmax(daily, 0), _FIRST_DAYS, axis=2).astype(np.float64)
    logs = np.log(sums.clip(min=0.5) / np.where(days > 4, days, np.nan))
    trend = _trend(logs.reshape(len(logs), logs.shape[1] * WEEKS)).reshape(logs.shape)
    return logs - trend, trend


def seasons(daily: Array, control: Array | None = None) -> Seasons:
    """Measure each series' season. The swings of a `control`, by year and week, are taken out first."""
    swings, expected = swings_and_trend(daily)
    if control is not None:
        swings, expected = swings - control, expected + control
    strength = np.where(np.nansum(daily, axis=(1, 2)) > 0, _strength(swings), np.nan)
    typical = np.exp(known_median(swings, axis=1))
    low, high = np.fmin.reduce(typical, axis=1), np.fmax.reduce(typical, axis=1)
    peak = _peak(daily, expected, np.nan_to_num(typical).argmax(axis=1), low + _PEAK_HEIGHT * (high - low))
    peak, amplitude = (np.where(np.isnan(strength), np.nan, each) for each in (peak, high / low))
    return Seasons(strength, peak, amplitude, np.isfinite(swings).sum(axis=(1, 2)) / WEEKS, typical, np.exp(swings))


def _trend(logs: Array) -> Array:
    """Take the mean of the nearest whole year around each week, by series and week.

    The usual change in a year is taken out first and put back after, or growth would pass for a season at both ends.
    """
    weeks, is_known = np.arange(logs.shape[1]), np.isfinite(logs)
    growth = np.nan_to_num(known_median(logs[:, WEEKS:] - logs[:, :-WEEKS], axis=1))[:, None] * weeks / WEEKS
    first, end = is_known.argmax(axis=1), len(weeks) - is_known[:, ::-1].argmax(axis=1)
    starts = (weeks - WEEKS // 2).clip(first[:, None], end[:, None] - WEEKS).clip(min=0)

    def in_year(values: Array) -> Array:
        before = np.pad(np.nancumsum(values, axis=1), ((0, 0), (1, 0)))
        return np.take_along_axis(before[:, WEEKS:] - before[:, :-WEEKS], starts, axis=1)

    return growth + in_year(logs - growth) / in_year(is_known).clip(min=1)


def _strength(swings: Array) -> Array:
    """Take the median concordance of all pairs of years, which are counted from each series' first week.

    Unlike a plain correlation, concordance is low between an event and its faint anniversaries.
    """
    weekly = swings.reshape(len(swings), swings.shape[1] * WEEKS)
    places = np.isfinite(weekly).argmax(axis=1)[:, None] + np.arange(weekly.shape[1])
    padded = np.pad(weekly, ((0, 0), (0, weekly.shape[1])), constant_values=np.nan)
    years = np.take_along_axis(padded, places, axis=1).reshape(swings.shape).swapaxes(0, 1)
    pairs = []
    for one, other in itertools.combinations(years, 2):
        is_shared = np.isfinite(one + other)
        shared = is_shared.sum(axis=1)
        one, other = (np.where(is_shared, each, 0) for each in (one, other))
        one, other = (is_shared * (each - (each.sum(axis=1) / shared.clip(min=1))[:, None]) for each in (one, other))
        spread = (one**2 + other**2).sum(axis=1).clip(min=2 * WEEKS * _LEAST_SWING**2)
        pairs.append(np.where(shared >= _LEAST_WEEKS, 2 * (one * other).sum(axis=1) / spread, np.nan))
    return known_median(np.array(pairs), axis=0).clip(0, 1)


def _peak(daily: Array, expected: Array, week: Array, threshold: Array) -> Array:
    """Give the centre of the days near each series' highest `week` that typically lie above its `threshold`."""
    offsets, middles = np.arange(-_PEAK_REACH, _PEAK_REACH + 1), _FIRST_DAYS[week] + 3
    days = (middles[:, None, None] + offsets) % DAYS
    usual = np.exp(np.take_along_axis(expected, _WEEK_OF_DAY[days], axis=2))
    typical = known_median(np.take_along_axis(daily, days, axis=2) / usual, axis=1)
    weights = np.fmax(typical - threshold[:, None], 0) ** 2
    return (middles + np.rint(weights @ offsets / weights.sum(axis=1).clip(min=1e-12))) % DAYS
