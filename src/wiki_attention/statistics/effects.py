"""A difference in differences of daily views, with an interval that allows for days being correlated.

The variance of a period's mean is read from the slowest cosine waves of its days (an equal-weighted cosine
estimator). Waves of a short period understate the variance of a persistent series, so each is scaled up by what
a first-order autoregression would lose at its frequency. Over months, real groups also drift apart as in a random
walk. The variance is worked out with and without such a drift, and the two are weighed by how well they fit the waves.
`bench/coverage.py` measures how often the interval holds.
"""

from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array

LEVEL = 0.95
LEAST_DAYS = 14  # In each period; with fewer there is no interval.
# Nearer to 1 the scaling grows without bound, and one story that rises and fades would void the interval.
_MOST_CORRELATION = 0.9
_DRIFT_DAYS = 91  # In a drifting series' half waves of so many days, drift and noise are equal.
_ODDS_AGAINST_DRIFT = 2

INTERVAL_METHOD = (
    f"Its {LEVEL:.0%} interval allows for serial correlation, by an equal-weighted cosine estimate of the long-run "
    "variance with an AR(1) correction and Student's t, and for a random-walk drift as far as the data show one. It "
    "assumes that both would otherwise have had no trend against each other."
)


class PeriodViews(NamedTuple):
    """One period's views by day and series, beside the control's on the matching days."""

    views: Array
    control: Array  # A column for each series, or one for all.
    days: Array  # Their ordinals.


class Effect(NamedTuple):
    """By series. Values are not finite where a period has no views, and the bounds where it has too few days."""

    control_ratio: Array
    effect: Array  # The series' ratio of recent to earlier views, over the control's.
    low: Array
    high: Array


def difference_in_differences(earlier: PeriodViews, recent: PeriodViews) -> Effect:
    """Set each series' change in mean daily views against the control's, as a ratio of ratios."""
    from scipy.special import stdtrit

    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        control_ratio = recent.control.mean(axis=0) / earlier.control.mean(axis=0)
        control_ratio = np.where(np.isfinite(control_ratio), control_ratio, np.nan)
        effect = recent.views.mean(axis=0) / earlier.views.mean(axis=0) / control_ratio
        margin = np.full(len(effect), np.nan)
        if min(len(earlier.views), len(recent.views)) >= LEAST_DAYS:
            (first, first_waves), (second, second_waves) = _variances(earlier, recent)
            freedom = (first + second) ** 2 / (first**2 / first_waves + second**2 / second_waves)  # Welch's.
            margin = np.where(first + second == 0, 0, stdtrit(freedom, (1 + LEVEL) / 2) * np.sqrt(first + second))
        factor = np.exp(margin)
        return Effect(np.broadcast_to(control_ratio, effect.shape), effect, effect / factor, effect * factor)


def _variances(earlier: PeriodViews, recent: PeriodViews) -> list[tuple[Array, int]]:
    """Estimate each period's part in the variance of the log effect, and give its degrees of freedom."""
    gap, estimates, evidence = max(0, recent.days[0] - earlier.days[-1] - 1), [], np.zeros(1)
    for period in (earlier, recent):
        power, days = _wave_power(period), len(period.days)
        expected = 1 + (days / _DRIFT_DAYS / np.arange(1, len(power) + 1)[:, None]) ** 2
        steady, drifting = power.mean(axis=0), (power / expected).mean(axis=0)
        evidence = evidence + (len(power) * np.log(steady / drifting) - np.log(expected).sum()) / 2
        walk = (np.pi / _DRIFT_DAYS) ** 2 * (days / 3 + gap / 2)
        estimates.append((steady / days, drifting * (1 / days + walk), len(power)))
    drifts = 1 / (1 + _ODDS_AGAINST_DRIFT * np.exp(-np.nan_to_num(evidence)))  # The chance of a drift.
    return [(steady ** (1 - drifts) * drifting**drifts, waves) for steady, drifting, waves in estimates]


def _wave_power(period: PeriodViews) -> Array:
    """Give the power of the slowest waves in views over control, by wave and series."""
    noise = period.views / period.views.mean(axis=0) - period.control / period.control.mean(axis=0)
    weekdays = period.days % 7
    for weekday in np.unique(weekdays):  # The weekly rhythm would hide how long a swing lasts.
        noise[weekdays == weekday] -= noise[weekdays == weekday].mean(axis=0)
    days = len(noise)
    waves = max(2, int(days ** (2 / 3) / 4))
    frequencies = np.pi * np.arange(1, waves + 1)[:, None] / days
    power = 2 / days * (np.cos(frequencies * (np.arange(days) + 0.5)) @ noise) ** 2

    correlation = np.nan_to_num((noise[1:] * noise[:-1]).sum(axis=0) / (noise**2).sum(axis=0))
    correlation = np.clip(correlation + (1 + 4 * correlation) / days, 0, _MOST_CORRELATION)  # A sample's is too low.
    loss = 1 + 2 * correlation * (1 - np.cos(frequencies)) / (1 - correlation) ** 2
    return power * loss
