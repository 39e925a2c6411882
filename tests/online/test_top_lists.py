"""Picking candidates from the top lists."""

from datetime import date

from tests.answers.wikis import span
from tests.kit.api_fixtures import daily
from wiki_attention.online.editions import online_editions
from wiki_attention.online.top_lists import rising_articles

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
