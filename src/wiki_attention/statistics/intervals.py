"""Intervals of a change between two periods, for series whose days are correlated and which drift by themselves.

The noise is taken to be swings that fade, as in a first-order autoregression, plus a drift, which is a random walk
that slows down over months. Each of a few such models is weighed by the restricted likelihood of the periods' slowest
cosine waves, and the change's variance is averaged over them. Newey-West errors know nothing of a drift, and so hold
far less often on real counts. `bench/coverage.py` measures how often these intervals hold.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array

LEVEL = 0.95
INTERVAL_METHOD = (
    f"The {LEVEL:.0%} intervals allow for serial correlation and for drift: the variance was averaged over models of "
    "AR(1) noise plus a slow random drift, each weighed by its restricted likelihood on the slowest cosine waves of "
    "the residuals. They use Student's t, and were calibrated on popular English articles at random dates."
)

_MOST_WAVES = 24
_CORRELATIONS = (0, 0.5, 0.8, 0.9)  # Of one day's swing with the next.
_DRIFTS = (0, 1e-3, 1e-2, 1e-1)  # The drift's daily variance over the swings' long-run variance.
_DRIFT_DAYS = 120  # Over this many days, the drift's variance grows half as fast as at first.


class Stretch(NamedTuple):
    """One period of some series, on a log scale."""

    values: Array  # By day and series.
    days: Array  # Their ordinals.
    times: Array  # By day, the middle of the day or week that its value stands for.
    terms: Array  # By day and term: what was fitted to the period, and is no noise.


def margins(stretches: Sequence[Stretch], weights: Array) -> Array:
    """Give half the interval's width, by change and series. A row of `weights` sums all the days into one change."""
    from scipy.special import softmax, stdtrit

    variances, likelihoods = [], []
    for stretch in stretches:
        waves = _waves(stretch)
        heights, covariances = waves @ stretch.values, _covariances(waves, stretch.days)
        scales = (heights * (np.linalg.inv(covariances) @ heights)).mean(axis=1).clip(min=np.finfo(float).tiny)
        likelihoods.append(-(np.linalg.slogdet(covariances)[1][:, None] + len(waves) * np.log(scales)) / 2)
        variances.append((scales, len(waves)))
    chances = softmax(np.sum(likelihoods, axis=0), axis=0)
    scales, freedom = zip(*variances, strict=True)
    of_changes = _covariances(weights, np.concatenate([each.days for each in stretches])).diagonal(axis1=1, axis2=2)
    return stdtrit(sum(freedom), (1 + LEVEL) / 2) * np.sqrt(of_changes.T @ (chances * np.mean(scales, axis=0)))


def _waves(stretch: Stretch) -> Array:
    """Give orthonormal rows that span a period's slowest waves, less whatever its terms can fit."""
    from scipy.linalg import orth

    phases = (stretch.times - stretch.days[0] + 0.5) / (stretch.days[-1] - stretch.days[0] + 1)
    waves = np.cos(np.pi * np.outer(phases, 1 + np.arange(min(_MOST_WAVES, len(phases) // 2))))
    terms = orth(stretch.terms)
    return orth(waves - terms @ (terms.T @ waves), rcond=1e-6).T


def _covariances(weights: Array, days: Array) -> Array:
    """Give each model's covariances of weighted sums of some days. Each row of `weights` adds up to zero."""
    from scipy.linalg import matmul_toeplitz

    lags = np.arange(days[-1] - days[0] + 1)
    spread = np.zeros((len(weights), len(lags)))
    spread[:, days - days[0]] = weights
    kernels = [
        -_DRIFT_DAYS / 2 * np.log1p(lags / _DRIFT_DAYS),
        *(each**lags * (1 - each) / (1 + each) for each in _CORRELATIONS),
    ]
    drift, *swings = (spread @ matmul_toeplitz(kernel, spread.T) for kernel in kernels)
    return np.array([swing + size * drift for swing in swings for size in _DRIFTS])
