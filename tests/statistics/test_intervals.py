"""The intervals of effects hold as often as they claim, and are still narrow enough to find one."""

import numpy as np
import pytest

from bench.coverage import Design, coverage, placebo, real_views, simulated

DESIGNS = [
    Design(30, 30),
    Design(364, 364),
    Design(30, 30, 334, pages=1),
    Design(63, 77, 7, "year"),
    Design(63, 77, 7, "year", equal=True),
    Design(182, 182, trend=True, pages=5),
    Design(91, 91, 28, "none", trend=True, equal=True),
]


@pytest.mark.parametrize("days", [14, 28, 91, 364])
@pytest.mark.parametrize(("correlation", "spikes"), [(0, False), (0.8, False), (0.5, True)])
def test_the_interval_holds_the_true_effect(days, correlation, spikes):
    assert coverage(simulated(days, correlation, 500, spikes=spikes)) >= 0.93


@pytest.mark.parametrize("days", [28, 91, 364])
def test_a_rise_of_30_percent_in_steady_series_is_mostly_found(days):
    assert np.mean(simulated(days, 0, 500).low > 1) > 0.6


@pytest.fixture(scope="module")
def held_out(real):
    return real_views(real / "views" / "popular_daily.parquet")[:, 1::2]


@pytest.mark.parametrize("design", DESIGNS, ids=str)
def test_real_groups_without_an_event_seldom_show_an_effect(held_out, design):
    for found in placebo(held_out, design, 1000):
        assert 0.93 <= coverage(found, 1) <= 0.995


def test_time_between_the_periods_widens_the_interval():
    views = np.random.default_rng(0).poisson(100, (400, 80))
    near, far = (placebo(views, Design(28, 28, gap), 50)[0] for gap in (0, 336))
    assert np.median(np.log(far.high / far.low)) > 1.2 * np.median(np.log(near.high / near.low))
