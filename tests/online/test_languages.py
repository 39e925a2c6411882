from datetime import date

import pytest

from tests.answers.wikis import records
from tests.kit.api_fixtures import daily
from wiki_attention.base.errors import UsageError

DAY = {"start": "2024-03-05", "end": "2024-03-05", "online": True}


@pytest.fixture(autouse=True)
def editions(api, enwiki):
    titles = {"de": "Fischotter", "no": "Oter", "zh-yue": "水獺"}
    enwiki.pages["Otter"].languages = titles | {"fr": "Mustélidés#Loutres", "new": "Otter"}
    enwiki.page("Heron", languages={"de": "Reiher"})
    for number, (code, title) in enumerate(titles.items(), 1):
        edition = api.wikis[f"{code}.wikipedia"]
        edition.page(title), edition.page("Alias", to=title), edition.page("Reiher")
        for name, views in ((title, 10 * number), ("Alias", 1), ("Reiher", 999 - 10 * number)):
            edition.view(name, daily("2024-01-01", "2024-03-31", views))


def test_named_editions_have_a_row_for_every_subject(online):
    found = online.views(["Lutra", "Heron"], languages="de, nb", **DAY)
    assert records(found, "project", "subject", "title", "views", "status", "per_million") == [
        ("en.wikipedia", "Lutra", "Lutra", 110, "complete", 11_000),
        ("en.wikipedia", "Heron", "Heron", 0, "complete", 0),
        ("de.wikipedia", "Lutra", "Fischotter", 11, "complete", 11_000),
        ("de.wikipedia", "Heron", "Reiher", 989, "complete", 989_000),
        ("no.wikipedia", "Lutra", "Oter", 21, "complete", 21_000),
        ("no.wikipedia", "Heron", "Heron", None, "unknown", None),
    ]
    assert "no.wikipedia has no article on: Heron" in online.reporter.text


def test_all_editions_that_have_the_subject(api, online):
    found = online.views(["Otter", "Heron"], languages="all", **DAY)
    assert records(found, "project", "title")[2:] == [
        ("de.wikipedia", "Fischotter"),
        ("de.wikipedia", "Reiher"),
        ("no.wikipedia", "Oter"),
        ("zh-yue.wikipedia", "水獺"),
    ]
    assert "new.wikipedia is left out" in online.reporter.text and not api.asked("fr.wikipedia")


def test_groups_events_rankings_and_totals_by_edition(api, online):
    api.wikis["no.wikipedia"].view("Oter", {date(2024, 3, 6): 500})
    sums = online.views(groups={"wild": ["Otter", "Heron"]}, sum_groups=True, languages=["de", "no"], **DAY)
    assert records(sums, "project", "views", "pages") == [
        ("en.wikipedia", 110, 2),
        ("de.wikipedia", 1000, 2),
        ("no.wikipedia", 21, 1),
    ]
    events = online.decay({"Otter": "2024-03-05"}, after=5, languages="no", online=True)
    assert records(events, "project", "baseline", "excess") == [("en.wikipedia", 110, 0), ("no.wikipedia", 21, 500)]
    assert records(online.top(1, languages="de", **DAY), "project", "title", "per_million") == [
        ("en.wikipedia", "Otter", 11_000),
        ("de.wikipedia", "Reiher", 989_000),
    ]
    assert list(online.totals(languages="de", **DAY).views) == [10_000, 1000]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"languages": "de", "online": False}, "add --online"),
        ({"languages": "de/../x"}, "is not the code of an edition"),
        ({"languages": "de.wiktionary"}, "is not the code of an edition"),
        ({"languages": "german"}, "no counts of german.wikipedia"),
    ],
)
def test_wrong_languages_are_named_before_any_page_is_counted(api, online, arguments, cause):
    with pytest.raises(UsageError, match=cause):
        online.views("Otter", **DAY | arguments)
    assert not api.asked("user/Otter")


def test_a_ranking_of_named_pages_is_of_all_editions_together(online, tmp_path):
    question = {"period": "2024-03-01..2024-03-10", "titles": "Otter", "languages": "all", "online": True}
    found = online.top(chart=tmp_path / "top.svg", **question)
    assert records(found, "rank", "project", "title", "views", "mean", "share", "per_million") == [
        (1, "en.wikipedia", "Otter", 1100, 110, 110 / 173, 11_000),
        (2, "zh-yue.wikipedia", "水獺", 310, 31, 31 / 173, 31_000),
        (3, "no.wikipedia", "Oter", 210, 21, 21 / 173, 21_000),
        (4, "de.wikipedia", "Fischotter", 110, 11, 11 / 173, 11_000),
    ]
    assert "In all 4 editions, the pages had 1,730 views." in online.reporter.text
    assert records(online.top(n=2, **question)) == records(found[:2])
    lacking = online.top(**question | {"titles": "Heron", "languages": "nb"})
    assert records(lacking, "rank", "views", "share", "status") == [
        (1, 0, None, "complete"),
        (None, None, None, "unknown"),
    ]


def test_changes_and_exclusions_in_several_editions(online, tmp_path):
    asked = {"languages": "de,nb", "online": True}
    assert list(online.top("2024-03", exclude_title="Heron", **asked).title) == [
        "Otter",
        "Fischotter",
        "Reiher",
        "Oter",
    ]
    assert records(online.trending(titles="Heron", **asked), "recent") == [(0,), (15 * 989,), (None,)]
    compared = online.compare("2024-01", "2024-02", titles="Otter", chart=tmp_path / "compare.svg", **asked)
    assert list(compared.recent) == [110, 11, 21] and "German" in (tmp_path / "compare.svg").read_text("utf-8")
    with pytest.raises(UsageError, match="name languages"):
        online.top(exclude_title="Heron", languages="all", online=True)
