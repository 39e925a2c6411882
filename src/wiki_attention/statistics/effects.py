"""What changed between two periods, beyond a control: a difference in differences, and an interrupted time series.

A series is given as its parts' views by day: one column for a sum, or one for each page if the pages weigh equally.
Its level over some days is the geometric mean of its parts' mean views.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.statistics.intervals import Stretch, margins

LEAST_DAYS = 14  # In each period; with fewer there is no interval.
LEAST_WEEKS = 8  # In each period; with fewer there is no trend.
_DAYS_A_YEAR = 365.25
# Margins are widened by these factors, without which the least favourable designs held too seldom on real counts.
_WIDENING_OF_EQUAL_WEIGHTS = 1.2
_WIDENING_OF_TRENDS = 1.1


class PeriodViews(NamedTuple):
    """One period's views by day, series and part, beside the control's on the matching days."""

    views: Sequence[Array]  # For each series, by day and part.
    control: Sequence[Array]  # Beside `views`. Without a control it is empty.
    days: Array  # Their ordinals.


class Estimate(NamedTuple):
    """Factors by series. They are not finite where a period has no views, nor the bounds where it has too few days."""

    factor: Array
    low: Array
    high: Array

    @classmethod
    def of_logs(cls, logs: Array, margin: Array) -> "Estimate":
        with np.errstate(over="ignore", invalid="ignore"):
            return cls(np.exp(logs), np.exp(logs - margin), np.exp(logs + margin))


class Interruption(NamedTuple):
    """The lines through two periods' weeks. The arrays are by week and series."""

    step: Estimate
    trend: Estimate  # The change of slope, as a factor a year.
    fitted: Array
    expected: Array  # The earlier line, carried on.


def level(parts: Array) -> float:
    """Give a series' views a day."""
    with np.errstate(divide="ignore"):
        means = parts.mean(axis=0)
        return float(means[0] if len(means) == 1 else np.exp(np.log(means).mean()))


def _weekly_logs(views: Array) -> Array:
    """Give the log of mean daily views by week and column. A week without views counts as having half a view."""
    return np.log(views.reshape(len(views) // 7, 7, -1).sum(axis=1).clip(min=0.5) / 7)


def weekly_levels(series: Sequence[Array]) -> Array:
    """Give the log of the level by week and series, of days that are whole weeks. It is NaN without any views."""
    return np.column_stack([_weekly_logs(parts).mean(axis=1) + (0 if parts.any() else np.nan) for parts in series])


def difference_in_differences(earlier: PeriodViews, recent: PeriodViews) -> Estimate:
    """Set each series' change in mean daily views against the control's, as a ratio of ratios."""
    periods = earlier, recent
    with np.errstate(divide="ignore", invalid="ignore"):
        before, after = (
            np.log(list(map(level, each.views))) - np.log(list(map(level, each.control))) for each in periods
        )
        logs = after - before
        if min(len(each.days) for each in periods) < LEAST_DAYS:
            return Estimate.of_logs(logs, np.full(len(logs), np.nan))
        # The weekly rhythm is fitted, since it would hide how long a swing lasts.
        stretches = [
            Stretch(_swings(each.views) - _swings(each.control), each.days, each.days, np.eye(7)[each.days % 7])
            for each in periods
        ]
    weights = np.concatenate(
        [np.full(len(each.days), sign / len(each.days)) for sign, each in ((-1, earlier), (1, recent))]
    )
    widening = np.where([parts.shape[1] > 1 for parts in earlier.views], _WIDENING_OF_EQUAL_WEIGHTS, 1)
    return Estimate.of_logs(logs, widening * margins(stretches, weights[None])[0])


def _swings(series: Sequence[Array]) -> Array:
    """Give what each day adds to the log of its period's level, to the first order, by day and series."""
    return np.column_stack([(parts / parts.mean(axis=0)).mean(axis=1) for parts in series])


def interruption(earlier: PeriodViews, recent: PeriodViews, boundary: int) -> Interruption:
    """Fit a line to the log of each period's weekly views over the control's. The days must be whole weeks."""
    periods = earlier, recent
    logs = [weekly_levels(each.views) - (weekly_levels(each.control) if len(each.control) else 0) for each in periods]
    terms = [_line_terms(each.days, boundary) for each in periods]
    lines = [np.linalg.pinv(own) @ weeks for own, weeks in zip(terms, logs, strict=True)]
    stretches = [
        Stretch(weeks.repeat(7, axis=0), each.days, each.days[3::7].repeat(7), own.repeat(7, axis=0))
        for each, weeks, own in zip(periods, logs, terms, strict=True)
    ]
    weights = _line_weights(earlier.days, recent.days, boundary).repeat(7, axis=1) / 7
    step, trend = map(Estimate.of_logs, lines[1] - lines[0], _WIDENING_OF_TRENDS * margins(stretches, weights))
    fitted = np.vstack([own @ line for own, line in zip(terms, lines, strict=True)])
    return Interruption(step, trend, np.exp(fitted), np.exp(np.vstack(terms) @ lines[0]))


def column_changes(earlier: Array, recent: Array, days: Sequence[Array], boundary: int | None) -> Array:
    """Give each column's log change as one row or, with a `boundary`, its step and its change of slope as two."""
    if boundary is not None:
        return _line_weights(days[0], days[1], boundary) @ np.vstack([_weekly_logs(earlier), _weekly_logs(recent)])
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log(recent.mean(axis=0) / earlier.mean(axis=0))[None]


def _line_weights(earlier: Array, recent: Array, boundary: int) -> Array:
    """Give the two rows that sum the weekly logs of both periods' days into the step and the change of slope."""
    return np.hstack([-np.linalg.pinv(_line_terms(earlier, boundary)), np.linalg.pinv(_line_terms(recent, boundary))])


def _line_terms(days: Array, boundary: int) -> Array:
    """Give each week a constant, and the years from the start of the day `boundary` to its middle."""
    years = (days[3::7] + 0.5 - boundary) / _DAYS_A_YEAR
    return np.column_stack([np.ones(len(years)), years])
