import numpy as np
import pytest

from wiki_attention.statistics.fading import half_life


@pytest.mark.parametrize("planted", [0.6, 1.5, 4])
def test_a_half_life_does_not_depend_on_the_hour_of_the_news(planted):
    for hour in range(24):
        since = (np.arange(24 * 30) - hour) / 24
        excess = np.where(since < 0, 0, 0.5 ** (since / planted)).reshape(-1, 24).sum(axis=1)
        assert half_life(excess, excess.argmax()) == pytest.approx(planted, rel=0.05)


@pytest.mark.parametrize(("days", "expected"), [(5, np.nan), (12, 10), (25, 10)])
def test_a_slow_fall_is_timed_as_far_as_it_goes(days, expected):
    assert half_life(0.5 ** (np.arange(days) / 10), 0) == pytest.approx(expected, nan_ok=True)
