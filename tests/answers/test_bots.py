"""The verdict on bots, and what the theme file's exclusions take away."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from tests.answers.wikis import records
from tests.kit.curves import Curves
from wiki_attention import Project
from wiki_attention.statistics.bots import TitleViews, judge


def test_news_on_a_mobile_wiki_is_a_story_and_a_desktop_burst_there_is_not(source):
    curves = Curves("2023-01-01", 90, "hi.wikipedia")
    curves.add("Main_Page", 2_000_000, 0.052)
    curves.add("Holi", 1000 + curves.news("2023-03-08", 70_000), 0.04)
    curves.add("Stapler", 1000, 0.052)
    curves.add("Stapler", curves.news("2023-03-08", 50_000), 0.7)
    project = curves.stored(source)
    assert [flag is None for _, flag in records(project.top("2023-03-08"), "title", "flag")] == [True, False]
    assert list(project.events().title) == ["Holi"] and "1. **[Holi]" in project.digest("2023-03-08")
    assert "flagged and left out, unless you give --bots: Stapler (2023-03-08; likely bot)" in source.messages.text


def test_a_bot_that_outweighs_a_small_wiki_takes_the_blame_alone(source):
    curves = Curves("2023-01-01", 10)
    curves.add("Otter", 1000)
    curves.add("Stapler", 900_000, 1)
    assert [flag is None for (flag,) in records(curves.stored(source).top(), "flag")] == [False, True]


def test_a_step_is_flagged_in_later_months_until_it_ends(source):
    curves, age = Curves("2023-01-01", 240), np.arange(240)
    curves.add("Main_Page", 2_000_000)
    curves.add("Bible", np.where((age >= 45) & (age < 175), 30_000, 300) + curves.news("2023-08-10", 40_000))
    project = curves.stored(source)
    flagged = [month for month in range(1, 9) if project.top(f"2023-0{month}").flag.notna().any()]
    assert flagged == [2, 3, 4, 5, 6] and records(project.events(), "title", "start") == [("Bible", "2023-08-10")]


@pytest.mark.parametrize("with_own_id", [True, False])
def test_excluding_a_redirect_takes_away_only_its_views(source, with_own_id):
    curves = Curves("2023-01-01", 10)
    curves.add("Main_Page", 2_000_000)
    curves.add("HTTP_404", 3500)
    curves.add("404.php", 200_000, 1, to="HTTP_404")
    if not with_own_id:
        curves.view_ids["404.php"] = curves.wiki.ids[0, "HTTP_404"]
    project = curves.stored(source)
    assert project.top().flag[0].endswith("through the redirect 404.php")
    source.themes(curves.themes, exclude={"404.php": "a scanner"})
    project = Project(source.config, reporter=source.messages)
    assert records(project.top("2023-01-05"), "title", "views", "flag") == [("HTTP_404", 3500, None)]
    assert set(project.views("HTTP 404").views.dropna()) == set(project.series("Arts").views.dropna()) == {3500}
    assert (
        set(project.sql("FROM ledger").excluded.dropna()) == {200_000} and "excludes: 404.php" in source.messages.text
    )
    assert "the redirect “404.php” were not added" in project.methods(of=project.views("HTTP 404"))


def test_devices_find_most_of_the_real_suspects_and_few_others(real):
    """Each month's top pages stand in for the wiki. The suspects are those of the data's author."""
    views, suspects = pd.read_parquet(real / "devices/daily.parquet"), pd.read_csv(real / "devices/suspected_bots.csv")
    views["views"], found = views.desktop + views.mobile_web + views.mobile_app, []
    for (language, year), own in views.groupby(["language", views.date.dt.year]):
        both = [
            own.pivot(index="date", columns="title", values=name).fillna(0).astype(int) for name in ("views", "desktop")
        ]
        titles, (total, desktop) = pa.array(both[0].columns.tolist()), (each.to_numpy() for each in both)
        split, wiki = (
            TitleViews(np.arange(len(titles)), titles, total, desktop),
            np.array([total.sum(1), desktop.sum(1)]),
        )
        flagged = judge(both[0].index.to_numpy("datetime64[D]"), split, wiki).are_flagged(total.sum(axis=0))
        named = suspects[(suspects.language == language) & (suspects.year == year)].title_contains
        found += [
            (any(part in title for part in named), flag) for title, flag in zip(both[0].columns, flagged, strict=True)
        ]
    assert len(found) == 61 + 963 and found.count((True, True)) >= 46 and found.count((False, True)) <= 7
