"""A day that is not loaded is never a zero."""

from datetime import date

import pytest

from tests.answers.wikis import records
from tests.kit.api_fixtures import daily
from tests.kit.api_server import NO_ROWS, problem
from wiki_attention.base.errors import WikiAttentionError

MISSING, COMPLETE = (None, "missing"), (110, "complete")


def last_days(project):
    return records(project.views("Otter", "2024-03-27", "2024-03-31", online=True), "views", "status")


@pytest.mark.parametrize("mistaken_404s", [0, 1, 2])
def test_titles_that_are_loaded_days_after_the_totals(api, enwiki, online, mistaken_404s):
    enwiki.view("Otter", daily("2024-01-01", "2024-03-31", 1), agent="spider")
    enwiki.view("Special:Search", daily("2024-01-01", "2024-03-31", 20_000))
    enwiki.last_article_day = date(2024, 3, 27)
    api.fail("Main_Page/daily", problem(404, NO_ROWS), times=mistaken_404s)
    assert last_days(online) == [COMPLETE, *[MISSING] * 4]
    enwiki.last_article_day = date.max
    assert last_days(online) == [COMPLETE] * 5


@pytest.mark.parametrize("absent", ["absent_days", "absent_article_days"])
def test_a_gap_is_missing_until_it_is_filled(api, enwiki, online, absent):
    getattr(enwiki, absent).add(date(2024, 3, 29))
    assert last_days(online) == [COMPLETE, COMPLETE, MISSING, COMPLETE, COMPLETE]
    api.requests.clear()
    assert list(online.views("Otter", "2024-03-30", "2024-03-30", online=True).views) == [110] and not api.requests
    getattr(enwiki, absent).clear()
    assert last_days(online) == [COMPLETE] * 5


def test_the_years_before_the_main_page_had_its_title(enwiki, online):
    enwiki.main_page = "Wikipedia:Home"
    enwiki.view("Wikipedia:Home", daily("2024-03-30", "2024-03-31", 50_000))
    assert last_days(online) == [COMPLETE] * 5


def test_no_rows_is_no_zero_for_a_title_that_had_some(api, enwiki, online):
    enwiki.last_day = date(2024, 3, 27)
    last_days(online)
    enwiki.last_day = date.max
    api.fail("user/Lutra/", problem(404, NO_ROWS), times=2)
    with pytest.raises(WikiAttentionError, match="no views of Lutra, though it had some before"):
        last_days(online)
    assert last_days(online) == [COMPLETE] * 5


def test_a_404_that_a_long_job_did_not_ask_twice_does_not_serve_a_short_one(api, enwiki, online):
    titles = [f"Page {number}" for number in range(12)]
    for title in titles:
        enwiki.page(title), enwiki.page(f"Alias of {title}", to=title)
        enwiki.view(title, daily("2024-01-01", "2024-03-31", 1))
    api.fail("user/Lutra/", problem(404, NO_ROWS))
    online.views([*titles, "Otter"], "2024-03", "2024-03", online=True)
    assert len(api.asked("user/Lutra/")) == 1
    assert last_days(online) == [COMPLETE] * 5
