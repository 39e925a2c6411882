"""Trends, seasons and lasting changes, on three years of planted numbers and on real counts."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from tests.kit.curves import Curves
from tests.kit.source import SourceFolder
from wiki_attention.base.errors import UsageError

NEWS, GAP = date(2023, 6, 1), date(2023, 2, 14)
PERIODS = "2022-12..2023-05", "2023-06..2023-11-29"
GROUPS = {"chilled": ["Bomb", "Plot"], "calm": ["Jazz"]}
MIXED = {"mixed": ["Bomb", "Opera"], "calm": ["Jazz"]}
TERMS = {"species": ["Swallow", "Frog"], "school": ["Algebra", "Syntax"]}
PHILIP = "Prince Philip, Duke of Edinburgh"


@pytest.fixture(scope="module")
def curves():
    curves = Curves("2021-01-01", 1095)
    day, since = np.arange(1095), np.arange(1095) - (NEWS - date(2021, 1, 1)).days
    week, angle = np.where(day % 7 < 2, 1.3, 1), 2 * np.pi * day / 365
    chill, term = np.where(since < 0, 1, 0.8 * 0.5 ** ((since + 0.5) / 365.25)), np.exp(0.4 * np.cos(angle))
    for title, views in {
        "Bomb": 9000 * chill * week,
        "Plot": 3000 * chill * week,
        "Opera": 1000 * week,
        "Jazz": 20_000 * week,
        "Growth": 1000 * 2 ** (day / 365),
        "Singer": 1000 + curves.news("2022-03-10", 10**6, 4) + 1000 * (day >= 433),
        "Duke": np.where((day >= 670) & (day < 710), 5000, 1000) + curves.news("2022-12-12", 10**5),
        "Band": 1000 + curves.news("2022-03-11", 10**5, 1) + 96_000 * (day == 433),
        "Santa": 500 + 20_000 * 0.5 ** np.abs(day % 365 - 358),
    }.items():
        curves.add(title, views)
    for title in ("Algebra", "Syntax", "Frog"):
        curves.add(title, 4000 * term, theme="School")
    curves.add("Swallow", 2000 * term * 2 ** np.cos(angle - 2 * np.pi * 104 / 365), theme="Birds")
    return curves


@pytest.fixture(scope="module")
def project(curves, tmp_path_factory):
    return curves.stored(SourceFolder(tmp_path_factory.mktemp("long")), gaps=[GAP])


@pytest.mark.parametrize("options", [{}, {"control": "calm"}, {"control": "year"}, {"equal_weights": True}])
def test_a_trend_gives_the_step_and_the_change_of_slope(project, options):
    found = project.compare(*PERIODS, groups=GROUPS, trend=True, **options).iloc[0]
    assert found[["effect", "low", "high"]].tolist() == pytest.approx([0.8] * 3, rel=0.005)
    assert found[["trend", "trend_low", "trend_high"]].tolist() == pytest.approx([0.5] * 3, rel=0.01)


def test_the_record_of_a_trend_has_its_weeks_and_lines(project):
    found = project.compare(*PERIODS, groups=GROUPS, trend=True, control="calm", placebo=True)
    (weeks,) = found.attrs["provenance"]["weeks"]
    assert weeks["first_days"][24:26] == ["2023-05-25", "2023-06-01"] and "2023-02-09" not in weeks["first_days"]
    assert weeks["expected"] == pytest.approx([0.6] * 51) and weeks["fitted"] == pytest.approx(weeks["observed"], 1e-3)
    assert found.loc[0, ["placebo", "placebo_trend"]].tolist() == pytest.approx([1, 1])
    assert "left out: 7 days" in project.reporter.text
    assert all(words in project.methods(of=found) for words in ("interrupted time series", "placebo", "drift"))


def test_equal_weights_let_a_small_page_count_like_a_large_one(project):
    summed, equal = (
        project.compare(*PERIODS, groups=MIXED, control="calm", equal_weights=each) for each in (False, True)
    )
    alone = project.compare(*PERIODS, groups=GROUPS, control="calm")["effect"][0]
    assert summed["effect"][0] == pytest.approx(0.9 * alone + 0.1, rel=1e-3)
    assert equal["effect"][0] == pytest.approx(np.sqrt(alone), rel=1e-3)


@pytest.mark.parametrize(
    "options", [{"control": "year", "equal_weights": True}, {"control": "both", "trend": True}, {"control": "both"}]
)
def test_a_pages_contribution_is_what_excluding_it_would_change(project, options):
    asked = {"groups": {"mixed": ["Bomb", "Opera"], "both": ["Jazz", "Growth"]}, **options}
    pages = project.compare(*PERIODS, movers=True, **asked).set_index("title")["contribution"]
    assert pages["Opera"] > 0 > pages["Bomb"]
    for title in ("Bomb", "Opera") if options["control"] == "year" else pages.index:
        whole, without = (project.compare(*PERIODS, exclude_title=each, **asked)["effect"][0] for each in ([], title))
        assert pages[title] == pytest.approx(whole / without - 1)


def test_seasons_have_their_peaks_and_neither_a_death_nor_growth_is_one(project):
    found = project.seasons().set_index("title")
    assert found["strength"].is_monotonic_decreasing and found["strength"][["Santa", "Frog"]].min() > 0.95
    assert found["peak"]["Santa"] == "12-25" and found["peak"]["Frog"] in ("12-30", "12-31", "01-01", "01-02", "01-03")
    assert found["amplitude"]["Frog"] == pytest.approx(np.exp(0.8), rel=0.02)
    assert found["strength"][["Singer", "Growth", "Band"]].max() < 0.2


@pytest.mark.parametrize("options", [{"groups": TERMS}, {"titles": ["Swallow", "Frog"]}])
def test_a_control_tells_a_school_term_from_nature(project, options):
    frame = project.seasons(control="school", **options)
    found = frame.set_index("title")
    assert found["strength"]["Swallow"] > 0.99 and found["strength"]["Frog"] < 0.1
    assert "04-13" <= found["peak"]["Swallow"] <= "04-17" and found["amplitude"]["Swallow"] == pytest.approx(4, 0.02)
    profile = frame.attrs["provenance"]["profiles"][0]
    assert profile["name"] == "Swallow" and profile["years"]["2022"] == pytest.approx(profile["typical"], 0.02)
    assert all(words in project.methods(of=frame) for words in ("concordance", "As a control"))


def test_themes_have_seasons_too(project):
    found = project.seasons(by_theme=True).set_index("theme")["strength"]
    assert found[["Birds", "School"]].min() > 0.99 and found["Arts"] < 0.2 and np.isnan(found["Other"])


def test_a_title_without_a_page_keeps_its_row(project):
    assert project.seasons(titles="Yeti")["status"].tolist() == ["unknown"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"period": "2021..2022-11"}, "two years of counts or more"),
        ({"groups": TERMS, "control": "sport"}, "which are species, school"),
        ({"titles": "Frog", "by_theme": True}, "neither chosen pages"),
    ],
)
def test_seasons_that_cannot_be_told_are_refused(project, options, message):
    with pytest.raises(UsageError, match=message):
        project.seasons(**options)


def test_decay_gives_the_lasting_change_and_counts_a_peaks_eve(project):
    found = project.decay(["Singer", "Band"], after=100).set_index("title")
    assert found["lasting"].tolist() == pytest.approx([2, 1], abs=0.01)
    band = found.loc["Band"]
    assert (str(band["event_date"])[:10], band["peak_day"], band["half_life"]) == ("2022-03-10", 1, 1)
    assert band["excess"] == pytest.approx(296_000, abs=20) and found["baseline_flag"].isna().all()
    assert band["first_week"] == pytest.approx(1 - 3125 / 296_000, abs=1e-3)


def test_a_doubtful_baseline_is_marked_and_a_long_window_gets_a_long_one(project):
    def baseline(event="2022-12-12", **options):
        return (
            project.decay({"Duke": event}, **options)
            .fillna({"baseline_flag": ""})
            .loc[0, ["baseline", "baseline_flag"]]
            .tolist()
        )

    assert baseline() == [5000, "raised"] and "raised baselines" in project.reporter.text
    assert baseline(baseline_weeks=26) == baseline(after=365) == [1000, ""]
    assert baseline("2021-01-11") == [1000, "thin"]


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        ("seasons", {"groups": TERMS, "control": "school"}),
        ("seasons", {"titles": ["Santa", "Yeti"], "control": "wiki"}),
        ("compare", {"period": PERIODS[0], "later": PERIODS[1], "groups": MIXED, "trend": True, "placebo": True}),
        ("decay", {"titles": ["Duke", "Band"], "after": 200}),
    ],
)
def test_the_web_apis_give_the_same(project, curves, api, tmp_path, command, arguments):
    api.wikis["en.wikipedia"] = curves.served(gaps=[GAP])
    asked = getattr(api.project(tmp_path), command)(online=True, **arguments)
    pd.testing.assert_frame_equal(asked, getattr(project, command)(**arguments))


def test_real_deaths_with_two_like_days_have_like_half_lives(mirror):
    found = mirror.decay({"Linkin Park": "2017-07-20", "The Rolling Stones": "2021-08-24"})
    assert found["peak_day"].tolist() == [1, 0] and found["half_life"][0] == pytest.approx(found["half_life"][1], 0.1)


def test_real_baselines_that_are_raised_or_thin(mirror):
    assert mirror.decay([PHILIP, "David Bowie"])["baseline_flag"].tolist() == ["raised", "thin"]
    assert 5e6 < mirror.decay(PHILIP, after=365)["excess"][0] < 6.5e6


def test_real_themes_seldom_differ_from_their_year_before(mirror):
    months = [
        *pd.period_range("2017-01", "2019-10", freq="M")[::3],
        *pd.period_range("2022-03", "2023-12", freq="M")[::3],
    ]
    found = pd.concat(mirror.compare(str(each), str(each + 1), control="year", pages=0) for each in months).dropna()
    assert len(found) >= 240 and 0 < ((found["low"] > 1) | (found["high"] < 1)).mean() <= 0.07
