"""Views by country, and a country's most read."""

import csv

import pytest

from tests.kit.breakdowns import countries, country_list, no_country_lists
from tests.kit.source import row
from wiki_attention.base.errors import DamagedFileError, UsageError, WikiAttentionError
from wiki_attention.config import config_from
from wiki_attention.formats.country_views import read_countries

DAY = "2024-01-05", "2024-01-05"
ROWS = [
    ("Namibia", "NA", "en.wikipedia", 10, "Otters", "", 95),
    ("Germany", "DE", "de.wikipedia", 10, "Otter", "Q1", 5000),
    ("Canada", "CA", "en.wikipedia", 77, '"Otter', "Q2", 300),
    ("United Kingdom", "GB", "en.wikipedia", 10, "Otters", "Q200184", 700),
]


def test_countries_are_matched_by_id_and_come_with_their_limits(otters, source):
    countries(source, DAY[0], ROWS)
    frame = otters.views("Otter", *DAY, split="country")
    assert frame["part"].tolist() == ["GB", "NA", "[rest]"]
    assert frame["name"].tolist()[:2] == ["United Kingdom", "Namibia"]
    assert frame["views"].tolist() == [700, 95, 315]
    for text in (source.messages.text, otters.methods(of=frame)):
        assert all(words in text for words in ("needs 90 views", "±36", "RU", "[rest]"))
    assert frame.attrs["provenance"]["breakdown"]["inputs"][0]["path"].endswith("page/2024-01-05.tsv")


def test_days_without_a_file_are_named(otters, source):
    countries(source, DAY[0], ROWS)
    frame = otters.views("Otter", "2024-01-01", "2024-01-14", by="week", split="country")
    assert frame["views"].tolist() == [700, 95, 7770 - 795, 7770]
    assert frame["status"].tolist() == ["partial"] * 3 + ["missing"]
    with pytest.raises(WikiAttentionError, match="country_source"):
        otters.views("Otter", "2024-01-06", "2024-01-06", split="country")


def test_the_oldest_files_are_matched_by_title(small):
    small.views("2016-01", [row("Otter", 10, {5: 9000}), row("Otters", 11, {5: 4000})])
    rows = [("Canada", "CA", "en.wikipedia", "", title, 3600) for title in ("Otter", "Otters", "Beaver")]
    countries(small, "2016-01-05", rows, "country_project_page_historical_pre_2017")
    project = small.project("2016-01-01", "2016-01-31")
    project.snapshot()
    project.ingest()
    assert project.views("Otter", "2016-01-05", "2016-01-05", split="country")["views"].tolist() == [7200, 5800]
    assert "needs 3,500 views" in small.messages.text


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[:-2], "it is cut"),
        (lambda text: b"", "it is empty"),
        (lambda text: text + b"Peru\tPE\n", "Row #5"),
        (lambda text: text.replace(b"700", b"many"), "many"),
        (lambda text: text.replace(b"700", b""), "line 4 has no count"),
    ],
)
def test_a_damaged_file_leaves_nothing(otters, source, change, cause):
    file = countries(source, DAY[0], ROWS)
    file.write_bytes(change(file.read_bytes()))
    with pytest.raises(DamagedFileError, match=rf"2024-01-05\.tsv: .*{cause}"):
        otters.views("Otter", *DAY, split="country")
    assert not [*source.home.glob("data/**/countries/*"), *source.home.glob("data/**/drafts/*")]


def test_filtered_views_are_no_whole_of_the_countries(small):
    project = small.project(pageviews={"access": "desktop"})
    project.snapshot()
    project.ingest()
    with pytest.raises(WikiAttentionError, match="on all devices"):
        project.views("Otter", *DAY, split="country")


def test_wikimedia_is_asked_only_if_it_is_the_source():
    assert config_from({}).country_location == "https://analytics.wikimedia.org"
    assert config_from({"source": "http://127.0.0.1:1"}).country_location == "http://127.0.0.1:1"


def test_real_rows_in_the_published_layout(real, source):
    with (real / "why" / "country_page_2022-2024_filtered.csv").open(encoding="utf-8", newline="") as file:
        rows = [line[:-1] for line in csv.reader(file)][1:]
    table = read_countries(countries(source, DAY[0], rows), "real")
    assert table["code"].to_pylist() == [each[1] for each in rows]
    assert table["views"].to_pylist() == [int(each[-1]) for each in rows]


def test_a_countrys_most_read(api, enwiki, online):
    enwiki.page("Beaver")
    first = [("en.wikipedia", "Main_Page", 9000), ("de.wikipedia", "Otter", 8000), ("en.wikipedia", "Beaver", 3000)]
    country_list(api, "GB", "2024-01-05", [*first, ("en.wikipedia", "Otter", 1200), ("en.wikipedia", "Lutra", 1100)])
    country_list(api, "GB", "2024-01-06", [("en.wikipedia", "Otter", 1500), ("en.wikipedia", "Special:Search", 1200)])
    no_country_lists(api)
    frame = online.top("2024-01-05..2024-01-07", country="gb", online=True)
    assert frame[["title", "views", "days"]].to_numpy().tolist() == [["Otter", 3800, 2], ["Beaver", 3000, 1]]
    for text in (online.reporter.text, online.methods(of=frame)):
        assert all(words in text for words in ("over 1,000 readers", "next 100", "no list of GB for 2024-01-07"))
    with pytest.raises(WikiAttentionError, match=r"no list of RU.*protects"):
        online.top("2024-01-05", country="RU", online=True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"country": "GB"}, "--online"),
        ({"country": "../x"}, "two letters"),
        ({"country": "GB", "theme": "Nature"}, "all"),
    ],
)
def test_rankings_that_are_refused(otters, options, cause):
    with pytest.raises(UsageError, match=cause):
        otters.top("2024-01", **options)
