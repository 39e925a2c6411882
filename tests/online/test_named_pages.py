"""Pages by Wikidata id and by WikiProject, and without their redirects."""

import json

import pyarrow as pa
import pytest

from tests.answers.wikis import records
from tests.kit import cli
from tests.kit.api_fixtures import daily
from tests.kit.api_server import CONTACT
from wiki_attention.base.errors import UsageError

DAY = {"start": "2024-01-05", "end": "2024-01-05", "online": True}


def test_wikidata_ids_are_pages(api, enwiki, online):
    enwiki.pages["Otter"].properties["wikibase_item"] = "Q200"
    api.wikis["de.wikipedia"].page("Marder", wikibase_item="Q1")
    found = online.views(pa.table({"qid": [f"Q{number}" for number in (200, *range(1, 60))]}), **DAY)
    assert records(found, "title", "views", "status")[:3] == [
        ("Otter", 110, "complete"),
        ("Wikidata:Q1", None, "no_article"),
        ("Wikidata:Q2", None, "no_article"),
    ]
    assert len(api.asked("wbgetentities")) == 2
    assert list(online.views(["https://www.wikidata.org/wiki/Q200", "Q200"], **DAY).status) == ["complete", "unknown"]


@pytest.fixture
def mammals(api, enwiki):
    api.reply_limit = 2
    enwiki.page("Stoat"), enwiki.page("Mink", disambiguation=""), enwiki.page("Alien: Otters")
    for title in ("Otter", "Lutra", "Stoat", "Mink", "Deleted", "Alien: Otters"):
        enwiki.page(f"Talk:{title}", "Mammal articles")
    enwiki.page("Talk:Stoat", "Mammal articles", "Stubs")
    enwiki.projects["Small mammals"] = ["Otter", "Lutra", "Stoat", "Mink", "Alien: Otters"]


def test_a_category_of_talk_pages_gives_their_articles(mammals, online):
    assert list(online.views(category="Mammal articles", **DAY).title) == ["Alien:_Otters", "Otter", "Stoat"]
    without = online.views(category="Mammal articles", exclude_category="Stubs", **DAY)
    assert list(without.title) == ["Alien:_Otters", "Otter"]


def test_talk_pages_count_through_hidden_categories_and_only_where_they_are_the_most(mammals, enwiki, online):
    enwiki.page("Category:Mammal articles", "WikiProject Mammals", hiddencat="")
    assert len(online.views(category="WikiProject Mammals", depth=1, **DAY)) == 3
    enwiki.page("Weasel", "Stubs")
    assert list(online.views(category="Stubs", **DAY).title) == ["Weasel"]


@pytest.mark.parametrize("name", ["Small mammals", "https://en.wikipedia.org/wiki/Wikipedia:WikiProject_Small_mammals"])
def test_a_wikiproject_by_its_name(mammals, online, name):
    found = online.views(wikiproject=name, **DAY)
    assert records(found, "title", "views") == [("Alien:_Otters", 0), ("Otter", 110), ("Stoat", 0)]


def test_an_unknown_wikiproject(online):
    with pytest.raises(UsageError, match=r"en\.wikipedia lists no articles of a WikiProject 'Bards'"):
        online.views(wikiproject="Bards", **DAY)


def test_without_redirects_the_record_and_the_methods_say_so(api, enwiki, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, value in api.environment.items():
        monkeypatch.setenv(name, value)
    cli("views", "Lutra", "--online", "--no-redirects", "--by", "year", "--contact", CONTACT, "--out", "otter.csv")
    assert ",9100," in (tmp_path / "otter.csv").read_text()
    assert not api.asked("user/Lutra/") and not api.asked("rdlimit")
    record = json.loads((tmp_path / "otter.csv.provenance.json").read_text())
    assert record["arguments"]["redirects"] is False and "own title" in " ".join(record["messages"])
    assert "those of redirects and former titles are left out" in " ".join(cli("methods", "otter.csv").stdout.split())


def test_without_redirects_the_time_under_another_title_is_no_zero(enwiki, online):
    enwiki.page("Tremor")
    enwiki.move("Tremor", "Quake", "2024-03-01T01:00", redirect=True)
    enwiki.view("Tremor", daily("2024-01-01", "2024-02-29", 10))
    enwiki.view("Quake", daily("2024-03-01", "2024-03-31", 10))
    found = online.views("Quake", "2024-01", "2024-03", by="month", online=True, redirects=False)
    assert records(found, "views") == [(None,), (None,), (310,)]
