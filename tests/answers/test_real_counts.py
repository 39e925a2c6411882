"""Real daily views of 892 popular articles."""

import pandas as pd
import pytest

DEATHS = {
    "David_Bowie": "2016-01-11",
    "Prince_(musician)": "2016-04-21",
    "Stephen_Hawking": "2018-03-14",
    "Kobe_Bryant": "2020-01-26",
    "Elizabeth_II": "2022-09-08",
}


@pytest.fixture(scope="module")
def published(real):
    frame = pd.read_parquet(real / "views" / "popular_daily.parquet")
    wide = frame.assign(date=pd.to_datetime(frame.date)).pivot(index="date", columns="article", values="views")
    return wide["2016":"2024-01"].fillna(0).astype(int)


def test_five_deaths_are_among_the_top_events_and_lead_their_explanations(mirror):
    events = mirror.events()
    assert len(events) == 25
    for title, day in DEATHS.items():
        event = events[(events.title == title) & (events.peak == day)].iloc[0]
        for period in (day, (event.start, event.end)):
            assert mirror.explain(event.theme, period).title[0] == title


def test_names_agree_with_the_exact_explanations(mirror):
    for event in mirror.events().itertuples():
        assert mirror.explain(event.theme, (event.start, event.end), seeds=0).title[0] == event.title


def test_weekends_are_no_more_unusual_than_other_days(mirror):
    days = mirror.series().query("baseline > 100_000")
    weekend = days.date.dt.day_of_week >= 5
    assert abs(days.z[weekend].median()) < 0.2
    assert (days.z[weekend] >= 4).mean() < 1.25 * (days.z[~weekend] >= 4).mean()


def test_views_equal_the_published_ones(mirror, published):
    wide = mirror.views(published.columns).pivot(index="period", columns="title", values="views")
    assert (wide[published.columns].to_numpy(int) == published.to_numpy()).all()


@pytest.mark.parametrize("edges", [("2016-01-01", "2024-01-31"), ("2023-01-01", "2023-11-28"), ("2018-03-14",) * 2])
def test_top_equals_the_published_sums(mirror, published, edges):
    days = published[edges[0] : edges[1]]
    sums = days.sum()
    expected = sorted(sums[sums > 0].items(), key=lambda item: (-item[1], item[0]))
    top = mirror.top(1000, *edges)
    assert list(zip(top.title, top.views, strict=True)) == expected
    assert list(top.peak_day) == list(days.idxmax()[top.title])
