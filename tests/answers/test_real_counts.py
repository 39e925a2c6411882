"""Real daily views of 892 popular articles."""

import pandas as pd
import pytest

from tests.answers.wikis import records
from wiki_attention import Project

STORIES = {
    "David_Bowie": "2016-01-11",
    "Prince_(musician)": "2016-04-21",
    "Stephen_Hawking": "2018-03-14",
    "Kobe_Bryant": "2020-01-26",
    "Elizabeth_II": "2022-09-08",
    "2018_FIFA_World_Cup": "2018-06-14",
    "Donald_Trump": "2017-01-20",
    "Notre-Dame_de_Paris": "2019-04-15",
    "2020_United_States_presidential_election": "2020-11-03",
    "Joe_Biden": "2021-01-20",
    "Meghan,_Duchess_of_Sussex": "2021-03-08",
    "2022_Russian_invasion_of_Ukraine": "2022-02-24",
    "Will_Smith": "2022-03-28",
    "Elon_Musk": "2022-04-25",
    "Jeffrey_Dahmer": "2022-09-21",
    "2022_FIFA_World_Cup": "2022-11-20",
}
SPLIT = pytest.mark.xfail(strict=True, reason="these counts come without page links, and the curves differ too much")


@pytest.fixture(scope="module")
def published(real):
    frame = pd.read_parquet(real / "views" / "popular_daily.parquet")
    wide = frame.assign(date=pd.to_datetime(frame.date)).pivot(index="date", columns="article", values="views")
    return wide["2016":"2024-01"].fillna(0).astype(int)


@pytest.mark.parametrize(("title", "day"), STORIES.items())
def test_well_known_stories_have_their_page_and_first_day(mirror, title, day):
    story = mirror.events(5, day, day).set_index("title").loc[title]
    assert str(story.start.date()) == {"2018_FIFA_World_Cup": "2018-06-13"}.get(title, day)  # It leapt on its eve.
    rows = mirror.explain(title, day)
    largest = {"2020_United_States_presidential_election": "Kamala_Harris"}.get(title, title)
    assert rows.title[0] == largest and rows.excess.sum() == pytest.approx(story.whole_excess)


def test_a_story_takes_one_row_and_two_stories_two(mirror):
    events = mirror.events(100).set_index("start")
    assert len(events.loc[["2022-02-24"]]) == len(events.loc[["2022-09-08"]]) == 1
    assert (events.title == "2022_FIFA_World_Cup").sum() == 1
    [crown] = events.loc[["2020-11-15"]].itertuples()
    assert "Elizabeth_II" in crown.other_titles and "Donald_Trump" not in crown.title + crown.other_titles
    assert events[events.title.isna()].index.strftime("%Y-%m-%d").tolist() == ["2020-03-20"]


@pytest.mark.parametrize(
    ("first", "last", "pages"),
    [
        ("2022-01-01", "2022-03-31", "Ukrain|Putin"),
        ("2022-11-01", "2022-12-31", "World_Cup|Messi"),
        ("2022-11-22", "2022-12-31", "World_Cup|Messi|Ronaldo"),  # His interview of 14 November is other news.
        ("2022-12-01", "2023-01-31", "Avatar|highest-grossing_films"),
        pytest.param("2019-04-24", "2019-05-31", "Thanos|Marvel|highest-grossing_films", marks=SPLIT),
        ("2018-06-01", "2018-07-09", "World_Cup|Messi|Ronaldo"),  # His transfer of 10 July is other news.
        ("2018-06-01", "2018-07-31", "World_Cup|Messi"),
        ("2020-10-15", "2020-11-30", "presidential_election"),
        ("2018-05-01", "2018-05-31", "Meghan"),
    ],
)
def test_a_story_s_build_up_waves_and_other_titles_take_no_rows_of_their_own(mirror, first, last, pages):
    assert mirror.events(15, first, last).title.str.contains(pages, na=False).sum() == 1


@pytest.mark.parametrize(
    ("title", "day"),
    [("Bible", "2019-03-06"), ("Bible", "2019-04-17"), ("Normandy_landings", "2017-01-04"), ("Earth", "2016-06-17")],
)
def test_bursts_with_a_bot_s_shape_are_listed_only_if_asked_for(mirror, title, day):
    assert title not in set(mirror.events(20, day, day).title)
    assert mirror.events(20, day, day, bots=True).set_index("title").flag[title].startswith("likely bot")


def test_a_verdict_after_a_lull_belongs_to_its_trial(mirror):
    trial = mirror.events(5, "2022-W22", "2022-W22").set_index("title").loc["Johnny_Depp"]
    assert trial.excess == pytest.approx(1.94e6, rel=0.02) and f"{trial.start:%Y-%m}" == "2022-04"


def test_a_tournament_outlasts_its_rest_days(mirror):
    final = mirror.events(1, "2018-07-15", "2018-07-15").iloc[0]
    assert (final.title, f"{final.start:%Y-%m}") == ("2018_FIFA_World_Cup", "2018-06")


def test_earlier_news_of_the_same_page_is_no_build_up(mirror):
    assert ("Donald_Trump", "2021-01-06") in records(mirror.events(4, "2021-01", "2021-01"), "title", "start")


def test_a_build_up_is_listed_for_dates_before_its_news(mirror):
    assert ("2022_FIFA_World_Cup", "2022-11-10") in records(mirror.events(3, "2022-11", "2022-11-17"), "title", "start")


def test_first_days_stay_as_later_days_arrive(mirror, real, tmp_path):
    def september(project):
        return records(project.events(1000, "2022-09", "2022-09").query("start >= '2022-09'"), "title", "start")

    project = Project(real / "mirror" / "config.yaml", tmp_path)
    project.run("2022-06", "2022-09")
    early = september(project)
    project.run("2022-06", "2022-11")
    assert set(early[:4]) <= set(september(mirror))
    # A week's counts do not yet show that this one belongs to a larger story. It keeps its first day there.
    assert set(early[:10]) - set(september(project)) == {("Ted_Bundy", "2022-09-23")}
    pages = project.events(3, "2022-09", "2022-09", pages=True)
    assert ("Jeffrey_Dahmer", "Ted_Bundy", "2022-09-23") in records(pages, "title", "page", "start")


@pytest.mark.parametrize(
    ("first", "title", "day"),
    [
        ("2020-10", "2020_United_States_presidential_election", "2020-11-03"),
        ("2022-02", "2022_Russian_invasion_of_Ukraine", "2022-02-24"),
    ],
)
def test_a_short_store_has_the_same_one_row(real, tmp_path, first, title, day):
    project = Project(real / "mirror" / "config.yaml", tmp_path)
    project.run(first, day[:7])
    assert [story for story in records(project.events(3), "title", "start") if story[1] == day] == [(title, day)]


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
