import statistics

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wiki_attention.statistics.baselines import RESIDUAL_REACH, Residuals, frozen_baseline, frozen_reference_days

DAYS = st.lists(st.tuples(st.booleans(), st.integers(0, 10**9)), min_size=1, max_size=120)


def noisy(days, series=3):
    return np.random.default_rng(0).lognormal(8, 0.3, (days, series)).round()


def everything(residuals):
    return np.stack([residuals.baseline, residuals.z])


@given(DAYS)
def test_a_baseline_is_the_median_of_earlier_complete_days(days):
    complete, views = map(np.array, zip(*days, strict=True))
    for day, normal in enumerate(Residuals.of(views[:, None], complete).baseline[:, 0]):
        earlier = [other for other in range(day - 1, max(-1, day - 71), -1) if complete[other]]
        chosen = views[[other for other in earlier if (day - other) % 7 == 0][:5] or earlier[:6]].tolist()
        if not complete[day] or len(earlier) < 4:
            assert np.isnan(normal)
        else:
            assert normal == (min(chosen) if len(chosen) == 2 else statistics.median(chosen))


@given(DAYS, st.integers(1, 120), st.integers(0, 6))
def test_later_days_change_nothing(days, length, weekday):
    complete, views = map(np.array, zip(*days, strict=True))
    whole, early = (Residuals.of(views[:end, None], complete[:end], weekday=weekday) for end in (None, length))
    np.testing.assert_array_equal(everything(whole)[:, :length], everything(early))


@given(st.integers(1, 40))
def test_the_first_stored_day_changes_nothing_once_the_windows_are_full(later):
    views, complete = noisy(260), np.arange(260) % 11 > 0
    whole, late = Residuals.of(views, complete), Residuals.of(views[later:], complete[later:], weekday=later % 7)
    np.testing.assert_array_equal(everything(whole)[:, later + RESIDUAL_REACH :], everything(late)[:, RESIDUAL_REACH:])


def test_a_series_passes_over_the_days_before_it_began():
    views, complete = noisy(90), np.ones(90, bool)
    views[:31, 1] = np.nan
    together, alone = Residuals.of(views, complete), Residuals.of(views[31:, 1:2], complete[31:], weekday=31 % 7)
    np.testing.assert_array_equal(everything(together)[:, 31:, 1:2], everything(alone))
    assert np.isfinite(together.baseline).argmax(axis=0).tolist() == [4, 35, 4]
    assert np.isfinite(together.z).argmax(axis=0).tolist() == [7, 38, 7]
    assert frozen_baseline(views, complete, np.arange(36, 38))[:, 1].tolist() == [np.median(views[31:36, 1])] * 2


def test_a_centred_baseline_takes_three_weeks_on_each_side():
    views = noisy(70, 1)
    normal = Residuals.of(views, np.ones(70, bool), centred=True).baseline
    assert normal[35] == np.median(views[[14, 21, 28, 42, 49, 56]]) and np.isfinite(normal).all()


@given(st.lists(st.booleans(), min_size=40, max_size=90), st.integers(0, 19), st.integers(1, 20))
def test_a_frozen_baseline_uses_only_days_before_its_span(complete, first, length):
    assert (frozen_reference_days(np.array(complete), np.arange(first, first + length)) < first).all()


def test_two_spiked_weeks_do_not_move_a_baseline():
    views = np.tile([100.0, 100, 100, 100, 100, 300, 300], 12)
    views[42:56] *= 50
    residuals = Residuals.of(views[:, None], np.ones(len(views), bool))
    assert (residuals.ratio[42:56] == 50).all() and (residuals.z[42:56] > 30).all()
    assert not residuals.excess[7:42].any() and not residuals.excess[56:].any()
