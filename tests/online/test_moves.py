import json
from datetime import date

import numpy as np
import pytest

from tests.answers.wikis import records
from tests.kit.api_fixtures import daily
from tests.kit.api_server import Reply
from wiki_attention.online.moves import step_days


@pytest.fixture(params=["alone", "among many"])
def months(request, api, enwiki, online):
    """Give a page's views by month. In a long job only its views can hint at a move. Its history is long, too."""
    others = [f"Page {number}" for number in range(12 * (request.param != "alone"))]
    for title in others:
        enwiki.page(title)
        enwiki.view(title, daily("2024-01-01", "2024-03-31", 1))
    api.reply_limit = 5

    def views(title, end="2024-03"):
        for page in enwiki.pages.values():
            page.revisions += [
                (f"2010-01-0{day}T00:00:00Z", "typo") for day in range(1, 9) if page.revisions[0][0] < "2010"
            ]
        panel = online.views([title, *others], "2024-01", end, by="month", online=True)
        return [views for (views,) in records(panel[panel.title == panel.title[0]], "views")]

    return views


def test_renames_that_left_no_redirect(enwiki, months):
    enwiki.page("Tremor")
    enwiki.move("Tremor", "Big tremor", "2024-02-01T08:00")
    enwiki.move("Big tremor", "Great quake", "2024-03-01T20:00")
    enwiki.view("Tremor", daily("2024-01-01", "2024-01-31", 10) | {date(2024, 2, 1): 4})
    enwiki.view("Big tremor", daily("2024-02-02", "2024-02-29", 10) | {date(2024, 2, 1): 6, date(2024, 3, 1): 8})
    enwiki.view("Great quake", daily("2024-03-02", "2024-03-31", 10) | {date(2024, 3, 1): 2})
    assert months("Great quake", "2024-01") == [310]
    assert months("Great quake") == [310, 290, 310]


def test_a_title_that_went_to_another_page(enwiki, months):
    enwiki.page("Mars")
    enwiki.move("Mars", "Mars (planet)", "2024-01-31T23:00")
    enwiki.page("Mars", id=900, created="2024-01-31T23:10", disambiguation="")
    enwiki.view("Mars", daily("2024-01-01", "2024-01-31", 1000) | daily("2024-02-01", "2024-03-31", 50))
    enwiki.view("Mars (planet)", daily("2024-02-01", "2024-03-31", 1000))
    assert months("Mars (planet)") == [31_000, 29_000, 31_000]
    assert months("Mars") == [0, 1450, 1550]  # It was made in the last hour of January.


def test_a_new_page_in_the_place_of_a_little_read_one(enwiki, months):
    enwiki.page("Ada Smith")
    enwiki.move("Ada Smith", "Ada Smith (rower)", "2024-02-29T23:00")
    enwiki.page("Ada Smith", id=900, created="2024-03-01T00:10")
    enwiki.view("Ada Smith", daily("2024-01-01", "2024-02-29", 3) | daily("2024-03-01", "2024-03-31", 1000))
    assert months("Ada Smith") == [None, None, 31_000]


def test_a_redirect_that_was_another_page_s_title(enwiki, months):
    enwiki.page("Sea otter")
    enwiki.move("Sea otter", "Sea Otter (band)", "2024-01-31T23:00")
    enwiki.page("Sea otter", to="Otter")
    enwiki.view("Sea otter", daily("2024-01-01", "2024-01-31", 5000) | daily("2024-02-01", "2024-03-31", 1))
    assert months("Otter") == [3410, 3219, 3441]


def test_a_move_there_and_back_and_a_comment_that_is_no_move(enwiki, months):
    enwiki.page("Weasel"), enwiki.view("Weasel", daily("2024-01-01", "2024-03-31", 7))
    enwiki.move("Otter", "Nonsense", "2024-02-10T10:00")
    enwiki.move("Nonsense", "Otter", "2024-02-10T10:05")
    enwiki.pages["Otter"].revisions.append(("2024-02-11T00:00:00Z", "copied from [[Weasel]] to [[Otter]]"))
    assert months("Otter") == [3410, 3190, 3410]


def test_a_draft_is_not_created_until_it_is_published(enwiki, months):
    enwiki.page("Draft:Poet", created="2023-11-01")
    enwiki.pages["Draft:Poet"].revisions.append(("2023-11-02T00:00:00Z", "[[Poet]], translated from [[:fr:Poète]]"))
    enwiki.move("Draft:Poet", "Poet", "2024-03-01T10:00")
    enwiki.view("Draft:Poet", daily("2024-01-01", "2024-02-29", 2))
    enwiki.view("Poet", daily("2024-03-01", "2024-03-31", 10))
    assert months("Poet") == [None, None, 310]


def test_a_draft_that_left_a_redirect(enwiki, months):
    enwiki.page("Draft:Poet", created="2023-10-01")
    enwiki.move("Draft:Poet", "Draft:The poet", "2024-01-20T10:00", redirect=True)
    enwiki.move("Draft:The poet", "Poet", "2024-03-01T15:00", redirect=True)
    enwiki.pages["Draft:Poet"].target = "Poet"
    enwiki.view("Draft:Poet", daily("2024-01-01", "2024-01-20", 2))
    enwiki.view("Draft:The poet", daily("2024-01-21", "2024-02-29", 2) | {date(2024, 3, 9): 1})
    enwiki.view("Poet", daily("2024-03-01", "2024-03-31", 10))
    assert months("Poet") == [None, None, 311]


@pytest.mark.parametrize("has_ids", [True, False])
def test_a_swap_through_the_drafts(enwiki, months, has_ids):
    enwiki.page("Foo"), enwiki.page("Foo (band)", disambiguation="")
    enwiki.move("Foo", "Draft:Move/Foo (band)", "2024-02-29T23:50")
    enwiki.move("Foo (band)", "Foo", "2024-02-29T23:50:01")
    enwiki.move("Draft:Move/Foo (band)", "Foo (band)", "2024-02-29T23:50:02")
    enwiki.moves = [(*move[:3], move[3] if has_ids else 99_999) for move in enwiki.moves]
    enwiki.view("Foo", daily("2024-01-01", "2024-02-29", 1000) | daily("2024-03-01", "2024-03-31", 5))
    enwiki.view("Foo (band)", daily("2024-01-01", "2024-02-29", 5) | daily("2024-03-01", "2024-03-31", 1000))
    assert months("Foo (band)") == [31_000, 29_000, 31_000]
    assert months("Foo") == [155, 145, 155]


def test_many_edits_just_before_a_move(enwiki, months):
    enwiki.page("Tremor").revisions += [(f"2024-02-28T10:{minute:02}:00Z", "update") for minute in range(12)]
    enwiki.move("Tremor", "Quake", "2024-02-29T23:00")
    enwiki.view("Tremor", daily("2024-01-01", "2024-02-29", 10))
    enwiki.view("Quake", daily("2024-03-01", "2024-03-31", 10))
    assert months("Quake") == [310, 290, 310]


def test_a_page_that_moves_after_it_was_asked_for(enwiki, months):
    enwiki.last_day = date(2024, 2, 29)
    enwiki.page("Mars")
    enwiki.view("Mars", daily("2024-01-01", "2024-02-29", 1000) | daily("2024-03-01", "2024-03-31", 50))
    enwiki.view("Mars (planet)", daily("2024-03-01", "2024-03-31", 1000))
    assert months("Mars", "2024-01") == [31_000]
    enwiki.last_day = date.max
    enwiki.move("Mars", "Mars (planet)", "2024-02-29T23:00")
    enwiki.page("Mars", created="2024-02-29T23:10", disambiguation="")
    assert months("Mars (planet)", "2024-01") == [31_000]
    assert months("Mars") == [None, 0, 1550]
    assert months("Mars", "2024-01") == [None]


def test_the_recorded_moves_of_mars(api, real, tmp_path):
    """The title was the disambiguation page's but for five hours, and has been since."""
    ukwiki = api.wikis["uk.wikipedia"]
    ukwiki.page("Марс", id=80160)
    ukwiki.view("Марс", daily("2015-12-13", "2015-12-15", 30))
    api.fail("letitle=Марс", Reply(200, json.loads((real / "api" / "mw_moves_title_reused.json").read_bytes())))
    found = api.project(tmp_path, project="uk.wikipedia").views("Марс", online=True)
    assert list(found.views) == [30, 0, 30]


def test_a_step_is_told_from_a_burst_of_news():
    usual = np.full(400, 100.0)
    assert step_days(np.where(np.arange(400) < 250, usual, 5), 3) == [250]
    assert step_days(usual + np.append(np.zeros(200), 50_000 * 0.5 ** (np.arange(200) / 3)), 3) == []
    assert step_days(np.zeros(0), 3) == []
