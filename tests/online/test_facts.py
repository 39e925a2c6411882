from contextlib import closing

import pytest

from wiki_attention.online.wiki import OnlineWiki
from wiki_attention.sources.api_client import ApiClient
from wiki_attention.workspace import Workspace


@pytest.fixture
def facts_of(api, online):
    """Give the facts of some titles. The requests that found their pages are forgotten."""
    with closing(ApiClient(online.config, online.reporter)) as client:

        def facts(titles, project="en.wikipedia"):
            wiki = OnlineWiki(client, Workspace(online.config, online.reporter), project)
            counts = wiki.finder.look_up(titles).counts
            api.requests.clear()
            return counts.facts()

        yield facts


def test_descriptions_categories_and_english_titles_come_together(api, enwiki, facts_of):
    dewiki = api.wikis["de.wikipedia"]
    dewiki.counts = enwiki.counts
    dewiki.page("Category:Wartung", hiddencat="")
    dewiki.page("Reiher", "Große Vögel", "Wartung", languages={"fr": "Héron", "en": "Grey heron"}).description = "Vogel"
    dewiki.page("Marder", languages={"en": "Animal#Martens"})
    facts = facts_of(["Reiher", "Marder"], "de.wikipedia")
    assert facts.descriptions() == ["Vogel", None]
    assert facts.categories() == [["Große_Vögel"], []]
    assert facts.english_titles() == ["Grey_heron", None]
    assert len(api.requests) == 1
    assert facts_of(["Lutra"]).english_titles() == ["Otter"]


@pytest.mark.parametrize(("aliases", "requests"), [(0, 1), (400, 1), (60, 2)])
def test_links_lead_through_redirects(api, enwiki, facts_of, aliases, requests):
    enwiki.page("Heron").links = ["Lutra", "Fish", "Heron"]
    enwiki.page("Pike").links = ["Heron", "Otter"]
    for number in range(aliases):
        enwiki.page(f"Alias {number}", to="Pike")
    for expected in (requests, 0):
        links = facts_of(["Pike", "Otter", "Heron"]).links()
        assert links.toarray().tolist() == [[0, 1, 1], [0, 0, 0], [0, 1, 0]]
        assert len(api.requests) == expected


def test_long_replies_are_continued(api, enwiki, facts_of):
    api.reply_limit, titles = 40, [f"Page {number}" for number in range(60)]
    for number, title in enumerate(titles):
        enwiki.page(title, "Pages", f"Own {number}").links = titles[number + 1 : number + 3]
    facts = facts_of(titles)
    assert facts.categories() == [["Pages", f"Own_{number}"] for number in range(60)]
    assert list(zip(*facts.links().nonzero(), strict=True)) == [
        (row, column) for row in range(60) for column in (row + 1, row + 2) if column < 60
    ]
