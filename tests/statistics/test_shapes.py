"""Rises with a bot's shape."""

import numpy as np
import pytest

from wiki_attention.statistics.shapes import DAYS_AFTER, DAYS_BEFORE, LONGEST_STEP, find_spells


def suspect_days(usual, rise, days=DAYS_AFTER):
    """Give the kinds of spell that a page has, and which days since its rise are suspect."""
    curve = [usual] * DAYS_BEFORE + rise + [usual] * (days + DAYS_AFTER - len(rise))
    views = np.array(curve)[:, None] * np.random.default_rng(0).lognormal(0, 0.05, (len(curve), 1))
    spells = find_spells(views, views.sum(axis=1), np.array([DAYS_BEFORE]))
    suspect, _ = spells.suspect_views(views[:, spells.pages], DAYS_BEFORE + np.arange(days))
    return ["step" if is_step else "flash" for is_step in spells.is_step], np.flatnonzero(suspect.any(axis=1)).tolist()


STEP = [50_000] * DAYS_AFTER
FADING = [50_000 * 0.6**day + 1000 for day in range(10)]


@pytest.mark.parametrize(
    ("usual", "burst", "kinds"),
    [
        pytest.param(1000, STEP, ["step"], id="level"),
        pytest.param(1000, np.linspace(20_000, 200_000, DAYS_AFTER).tolist(), ["step"], id="sudden and growing"),
        pytest.param(1000, np.linspace(4000, 200_000, DAYS_AFTER).tolist(), [], id="sleeper hit"),
        pytest.param(1000, [50_000 * 0.95**day for day in range(35)] + STEP[:7], [], id="second half of a season"),
        pytest.param(1000, [50_000 * 0.95**day for day in range(DAYS_AFTER)], [], id="slow fade"),
        pytest.param(1000, STEP[:14], [], id="fortnight"),
        pytest.param(1000, STEP[:1], [], id="one small day"),
        pytest.param(1000, [5_000_000], ["flash"], id="one huge day"),
        pytest.param(1000, [500_000], [], id="one day"),
        pytest.param(1000, [600_000, 1_800_000, 2_000_000, 500_000], ["flash"], id="four days"),
        pytest.param(1000, FADING, [], id="news"),
        pytest.param(1000, [1_500_000, 200_000, 12_000, 6000, 4000, 3000], [], id="doodle"),
        pytest.param(1000, [5_000_000, 1000, np.nan], [], id="its week after is not stored"),
        pytest.param(0, STEP, [], id="new article"),
    ],
)
def test_a_page_has_a_bot_s_shape_if_it_stops_dead_or_never_fades(usual, burst, kinds):
    assert suspect_days(usual, burst)[0] == kinds


def test_only_the_raised_days_of_a_flash_are_suspect():
    assert suspect_days(1000, [2_000_000, 5_000_000])[1] == [0, 1]


def test_a_step_is_suspect_while_it_holds_its_level_but_news_on_top_of_it_is_not():
    rise = [30_000] * 60 + [900_000] + [30_000] * 39 + [300] * 50 + [30_000] * 5
    assert suspect_days(300, rise, 200)[1] == [*range(60), *range(61, 100)]


def test_after_a_year_a_step_is_the_new_normal():
    assert suspect_days(300, [30_000] * 500, 500)[1] == list(range(LONGEST_STEP))


@pytest.mark.parametrize(("stored", "kinds"), [(21, []), (25, ["step"]), (35, ["step"])])
def test_a_step_is_judged_in_its_fourth_week_if_no_more_is_stored(stored, kinds):
    found, days = suspect_days(1000, STEP[:stored] + [np.nan] * (2 * DAYS_AFTER - stored))
    assert found == kinds and days == list(range(stored if kinds else 0))
