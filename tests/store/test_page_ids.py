"""Ids are evidence, not truth: stray ids, titles that change hands, and articles made since the snapshot."""

from datetime import date

import numpy as np
import pytest

from tests.kit.source import Wiki, row
from tests.store.test_counting import first_day
from wiki_attention.fold.creation import creation_days

NEW = 5_000_000


def views_of(project, title):
    return project.views(title, "2024-01-01", "2024-01-03")["views"].fillna(-1).tolist()


@pytest.mark.parametrize("title", ["Special:Search", "special:search", "User_talk:Otter"])
def test_a_prefixed_title_gives_no_view_to_the_article_whose_id_it_carries(small, title):
    lines = [row(title, 10, {1: 3}), row(title, None, {1: 477_340}), row(title, None, {1: 357_811}, "mobile-web")]
    assert first_day(small, [row("Otter", 10, {1: 5}), *lines]) == {
        "total": 835_159,
        "themed": 5,
        "not_article": 835_154,
    }
    project = small.project()
    assert views_of(project, "Otter")[0] == project.top()["views"][0] == 5
    assert project.sql("SELECT title, views FROM daily_views").to_numpy().tolist() == [["Otter", 5]]


def test_a_title_with_a_colon_and_no_namespace_goes_by_its_id(small):
    assert first_day(small, [row("Otter:_old_name", 10, {1: 3})]) == {"total": 3, "themed": 3}
    assert views_of(small.project(), "Otter")[0] == 3


def test_views_without_an_id_take_one_only_from_at_least_as_many(small):
    lines = [row("Old_name", 10, {1: 4, 2: 4}), row("Old_name", None, {1: 4, 2: 5, 3: 1}, "mobile-app")]
    first_day(small, lines)
    assert views_of(small.project(), "Otter") == [8, 4, 0]


def test_a_title_that_changes_hands_lends_each_day_s_own_id(small):
    lines = [row("Moved", 10, {1: 100}), row("Moved", 20, {2: 500}), row("Moved", None, {1: 40, 2: 3}, "mobile-app")]
    first_day(small, lines)
    assert views_of(small.project(), "Otter")[:2] == [140, 0]
    assert views_of(small.project(), "Alien: Romulus")[:2] == [0, 503]


def test_a_deleted_page_s_id_leaves_each_title_its_own_views(small):
    first_day(small, [row("Alien:_Romulus", 7, {1: 2}), row("Gone", 7, {1: 900}), row("Otter", 7, {1: 30})])
    assert [views_of(small.project(), title)[0] for title in ("Otter", "Alien: Romulus")] == [30, 2]


@pytest.fixture
def news(small):
    lines = [
        row("2024_quake", NEW, {2: 700}),
        row("Dune:_Part_Three", NEW + 1, {3: 50}),
        row("Great_quake", NEW, {3: 1_000_000}),
        row("Great_quake", None, {3: 2_000_000}, "mobile-app"),
        row("Otter", 10, {1: 5, 2: 5, 3: 5}),
        row("Otters", NEW + 3, {3: 1}),
        row("User:Someone", NEW + 2, {3: 9}),
    ]
    first_day(small, lines)
    return small


def test_an_article_made_since_the_snapshot_is_ranked_and_found_in_other(news):
    project = news.project()
    assert project.top(3)[["title", "views", "theme", "page_id"]].to_numpy().tolist() == [
        ["Great_quake", 3_000_700, "Other", NEW],
        ["Dune:_Part_Three", 50, "Other", NEW + 1],
        ["Otter", 15, "Nature", 10],
    ]
    assert views_of(project, "great quake")[1:] == views_of(project, "2024 quake")[1:] == [700, 3_000_000]
    ledger = project.sql("SELECT other, not_article, unresolved FROM ledger WHERE date = '2024-01-03'")
    assert ledger.to_numpy().tolist() == [[3_000_051, 9, 0]]
    assert views_of(project, "Otters") == [5, 5, 5]


def test_a_later_month_s_new_articles_leave_an_earlier_one_s_numbers(news):
    news.project().top(period="2024-01")
    news.views("2024-02", [row("Earlier_id", NEW - 1, {1: 8}), row("Great_quake", NEW, {1: 2})])
    project = news.project(end="2024-02-29")
    project.run()
    assert dict(project.top(4)[["title", "views"]].to_numpy()) == {
        "Great_quake": 3_000_702,
        "Dune:_Part_Three": 50,
        "Otter": 15,
        "Earlier_id": 8,
    }


def test_a_new_article_can_be_excluded(news):
    news.themes({"Nature": ["Animals"]}, exclude=["Great quake"])
    assert news.project().top(1)["title"].tolist() == ["Dune:_Part_Three"]


@pytest.mark.parametrize("absurd", [None, 950, 4_000_000_000])
def test_a_page_is_created_when_its_id_or_its_views_are_first_seen(source, absurd):
    wiki = Wiki()
    wiki.category("Animals", id=1)
    pages = {"Quiet": 5, "Otter": 10, "Unread": 400, "Young": 500, "Early_bird": 600, "Later": 900}
    for title, page_id in pages.items():
        wiki.page(title, "Animals", id=page_id)
    wiki.page("Latest", id=950)
    source.dumps(wiki)
    source.themes({"Nature": ["Animals"]})
    lines = [
        row("Early_bird", None, {9: 1}),
        row("Junk", absurd, {1: 1}),
        row("Otter", 10, dict.fromkeys(range(1, 32), 5)),
        row("Young", 500, {15: 70}),
    ]
    first_day(source, lines)
    workspace, page_ids = source.project().workspace(), np.array([*pages.values(), 0])
    created = creation_days(workspace, page_ids, workspace.snapshot.outcomes[page_ids])
    created = created.clip(min=np.datetime64("2024-01-01"))
    assert created.tolist() == [date(2024, *day) for day in ((1, 1), (1, 1), (1, 15), (1, 15), (1, 9), (2, 1), (1, 1))]


def test_top_flags_a_page_alike_for_a_month_and_for_its_one_day(small):
    lines = [row("Otter", 10, {1: 480}, "mobile-web"), row("Otters", 11, {1: 600})]
    small.views("2024-01", [*lines, row("Stoat", None, dict.fromkeys(range(1, 32), 1))])
    project = small.project()
    project.run()
    flags = [project.top(1, period=period)["flag"][0] for period in ("2024-01", "2024-01-01")]
    assert flags == ["likely bot: far more desktop views than on the rest of the wiki, through the redirect Otters"] * 2
    assert project.trending("2024-01-02", window=1, falling=True)["flag"][0] == flags[0]


def test_a_renamed_new_article_has_its_latest_title(small):
    lines = [row("2024_quake", NEW, {1: 9000, 2: 800, 3: 60}), row("Foo_earthquake", NEW, {3: 700, 4: 20})]
    first_day(small, lines)
    assert small.project().top()[["title", "views"]].to_numpy().tolist() == [["Foo_earthquake", 10_580]]


def test_after_the_snapshot_a_newer_id_shows_that_all_its_pages_exist(small):
    small.views("2024-02", [row("Fresh", NEW, {3: 9}), row("Otter", 10, {1: 5, 2: 5, 3: 5})])
    project = small.project(end="2024-02-29")
    project.run()
    assert project.views("Alien: Romulus", "2024-02-03", "2024-02-03")["status"].tolist() == ["complete"]
    compared = project.compare("2024-01", "2024-02-01..2024-02-03", titles=["Fresh"])
    assert compared["earlier"].isna().all() and compared["recent"].tolist() == [3]
