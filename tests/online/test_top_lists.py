"""Picking candidates from the top lists."""

from datetime import date

import pytest

from tests.answers.wikis import records, span
from tests.kit.api_fixtures import daily
from wiki_attention.base.errors import UsageError
from wiki_attention.online.editions import online_editions
from wiki_attention.online.top_lists import rising_articles
from wiki_attention.sources import api_pace

WEEK = span("2024-02-05", "2024-02-11")


def test_candidates_for_stories_are_the_articles_that_rose_most_each_once(api, enwiki, online):
    for title in ("Heron", "Quake", "Stoat", "Vole"):
        enwiki.page(title)
    enwiki.page("Tremor", to="Quake")
    enwiki.view("Heron", daily("2024-01-01", "2024-03-31", 50_000))
    enwiki.view("Otter", {date(2024, 2, 1): 90_000, WEEK[3]: 3000})
    for title, views in {"Tremor": 4000, "Quake": 4000, "Stoat": 5000, "Vole": 900, "Special:Search": 10**6}.items():
        enwiki.view(title, {WEEK[1]: views})
    for wiki in online_editions(online.workspace(), [], has_pages=False):
        counts = rising_articles(wiki.finder, WEEK, 3)
        assert counts.titles.to_pylist() == ["Quake", "Stoat", "Otter"]
        assert counts.views(WEEK).sum(axis=1).tolist() == [8000, 5000, 3770]
    assert len(api.asked("/top/")) == 14 and not api.asked("/Vole/") and not api.asked("/Heron/")
    assert "Only the 3 articles that rose most" in online.reporter.text


def test_a_page_that_only_came_back_into_the_lists_is_no_riser_and_doubt_is_told(api, enwiki, online):
    for title, before, after in (("Heron", 500, 900), ("Stoat", 399, 410), ("Vole", 400, 400), ("Mole", 0, 300)):
        enwiki.page(title)
        enwiki.view(title, {WEEK[0]: before, WEEK[1]: after})
    api.top_length = 3
    rising = online.trending(WEEK[1], window=1, online=True)
    assert records(rising, "title", "earlier", "recent") == [("Heron", 500, 900), ("Stoat", 399, 410)]
    assert "from rank 1 on, an article may be lacking" in online.reporter.text
    assert "hold only 2 articles that moved this way" in online.reporter.text


def test_the_views_of_a_title_that_went_to_another_article_are_ranked_as_its_former_holder_s(enwiki, online):
    enwiki.page("Dune")
    enwiki.move("Dune", "Dune (novel)", "2024-02-20T00:00")
    enwiki.page("Dune", created="2024-02-20T00:01")
    enwiki.view("Dune", daily("2024-01-01", "2024-02-19", 5000) | daily("2024-02-20", "2024-03-31", 20))
    enwiki.view("Dune (novel)", daily("2024-02-20", "2024-03-31", 5000))
    assert records(online.top(WEEK[0], n=2, online=True), "title", "views") == [("Dune_(novel)", 5000), ("Otter", 110)]


def test_compare_gives_the_pages_that_moved_and_refuses_what_needs_themes(enwiki, online):
    enwiki.view("Lutra", {WEEK[1]: 50})
    assert records(online.compare(*WEEK[:2], online=True), "title", "earlier", "recent") == [
        ("Otter", 110, 160),
        ("(other pages)", 9890, 9890),
    ]
    for options in ({"theme": "Arts"}, {"control": "Arts"}):
        with pytest.raises(UsageError, match="nothing of themes"):
            online.compare(*WEEK[:2], online=True, **options)


def test_trending_makes_few_more_requests_than_its_rows_need(api, enwiki, online):
    for number in range(60):
        enwiki.page(title := f"Page {number}")
        enwiki.view(title, daily("2024-01-01", "2024-03-31", 1000))
        enwiki.view(title, {WEEK[-1]: int(1000 * 1.1**number)})
        for alias in range(8):
            enwiki.page(f"{title} {alias}", to=title)
            enwiki.view(f"{title} {alias}", {WEEK[0]: 1})
    assert list(online.trending(WEEK[-1], online=True).title) == [f"Page_{59 - rank}" for rank in range(25)]
    # The lists; each title, and each article's desktop views; the wiki's two totals, its namespaces and the redirects.
    assert len(api.requests) <= 1.1 * (30 + 25 * (9 + 1) + 4)
    api.requests.clear()
    online.trending(WEEK[-1], online=True)
    assert not api.requests


def test_a_runner_up_that_its_own_title_rules_out_costs_no_request_for_its_redirects(api, enwiki, online):
    for title, before, after in (("Heron", 500, 950), ("Stoat", 399, 410), ("Vole", 400, 300)):
        enwiki.page(title)
        enwiki.view(title, {WEEK[0]: before, WEEK[1]: after})
    enwiki.page("Ermine", to="Stoat")
    api.top_length = 3  # The first day's list lacks Stoat, which may therefore have risen by 410 or more.
    assert records(online.trending(WEEK[1], 1, window=1, online=True), "title", "trend") == [("Heron", 450)]
    assert len(api.asked("/Stoat/")) == 1 and not api.asked("/Ermine/")


def test_many_lists_are_announced(online, monkeypatch):
    monkeypatch.setattr(api_pace, "LONG_JOB", 12)
    online.trending(WEEK[-1], window=14, online=True)
    assert "The top lists of en.wikipedia need 14 requests, which take about" in online.reporter.text
