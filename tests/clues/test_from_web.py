"""The clues that need Wikimedia's servers, against the mock."""

from datetime import date

import pytest

from tests.clues.test_from_counts import clues
from tests.kit.api_server import Reply
from tests.kit.breakdowns import clickstream, countries
from tests.kit.curves import Curves
from tests.kit.server import DumpServer
from tests.kit.source import row
from wiki_attention.breakdowns import files

DAY = "2024-03-05"
NEWS = """{{Current events|year=2024|month=03|day=4|content=
<!-- All news items below this line -->
'''Science'''
*[[lutra#Range|Otters]] in Europe
**A [[River|river]] is ''reopened''. [https://example.org/a (Agency)]
*A [[Sea otter]] is seen.
}}"""


@pytest.fixture
def otter(enwiki):
    enwiki.view("Otter", {date.fromisoformat(DAY): 5000})
    return enwiki.pages["Otter"]


def test_the_days_edits_are_counted_and_quoted(online, otter, api):
    api.reply_limit = 2
    otter.edit("2024-03-04T23:59:59", "the day before", user="A", size=1000)
    otter.edit(f"{DAY}T00:00:00", "/* Range */ seen in [[River Thames|the Thames]]", user="A", size=1200)
    otter.edit(f"{DAY}T14:10:00", "/* Range */", user="B", size=1250)
    otter.edit(f"{DAY}T23:59:59", "typo", user="B", size=1240)
    otter.edit("2024-03-06T00:00:00", "the day after", user="C", size=9000)
    found = clues(online, "Lutra", DAY, online=True)
    assert found["size"] == "“Otter” had 5,110 views on 5 March 2024, 46 times its normal 110."
    assert found["edits"].startswith("The page had 3 edits by 2 editors that day (+240 bytes).")
    assert found["summaries"] == (
        "Editors wrote, unchecked and at these UTC times: “seen in the Thames” (00:00); “typo” (23:59). "
        "The sections edited most were “Range” (2)."
    )


def test_an_editors_words_stay_one_short_quotation(online, otter, tmp_path):
    otter.edit(f"{DAY}T10:00:00", "=1+1” \x1b[2J\u202e\n$x^$ a < b & " + "long " * 99, size=5)
    found = clues(online, "Otter", DAY, online=True, chart=tmp_path / "otter.svg")["summaries"]
    assert "“=1+1’ [2J $x^$ a < b & long" in found and found.endswith("long…” (10:00).") and len(found) < 200
    assert "a &lt; b &amp;" in (tmp_path / "otter.svg").read_text("utf-8")


def test_current_events_are_found_through_a_redirect_on_the_day_before(online, otter, enwiki):
    enwiki.page("Portal:Current events/2024 March 4").text = NEWS
    assert clues(online, "Otter", DAY, online=True)["current_events"] == (
        "Current events links to it in 1 item. 4 March 2024: “A river is reopened. (Agency)”"
    )


def test_the_main_page_is_read_from_its_archive(online, otter, enwiki):
    copy = enwiki.page("Wikipedia:Main Page history/2024 March 5b")
    copy.links, copy.text = ["River", "Lutra"], "* ... that '''[[Lutra|otters]]''' hold hands?"
    assert clues(online, "Otter", DAY, online=True)["main_page"].endswith("to it: “... that otters hold hands?”")


def test_the_featured_article_is_named(online, otter, enwiki):
    enwiki.page("Template:TFA title/March 5, 2024").text = "Otter\n"
    assert "featured article" in clues(online, "Otter", DAY, online=True)["main_page"]


def test_what_was_not_found_is_told_from_what_cannot_be_had(online, otter, enwiki, api):
    enwiki.page("Portal:Current events/2024 March 5").text = "*A [[Sea otter]] is seen."
    api.fail("timestamp|user", Reply(200, {"error": {"code": "readapidenied", "info": "No."}}))
    assert not {"edits", "current_events", "main_page"} & clues(online, "Otter", DAY, online=True).keys()
    said = online.reporter.text
    assert "Not found (current_events): Current events does not link to it on 5 March 2024." in said
    assert "Not known (main_page): No copy" in said
    assert "Not known (edits)" in said and "readapidenied" in said


@pytest.fixture
def origins(source):
    hours = dict.fromkeys(range(1, 20), 10) | {20: 1000, 21: 2000, 22: 1000, 23: 500, 24: 410}
    source.views(DAY, [row("Otter", 2, hours)])
    rows = [("Namibia", "NA", 1000), ("Peru", "PE", 3000)]
    countries(source, DAY, [(name, code, "en.wikipedia", 2, "Otter", "", views) for name, code, views in rows])
    clickstream(source, "2024-03", [("other-search", "Otter", 900), ("River_Thames", "Otter", 100), ("A", "B", 50)])
    return source


def test_the_hour_countries_and_referrers_come_with_their_limits(api, otter, origins, tmp_path):
    project = api.project(origins.home / "data", source=str(origins.root))
    found = clues(project, "Otter", DAY, online=True, chart=tmp_path / "otter.svg")
    assert found["hour"] == (
        "Views leapt in the hour from 19:00 UTC, to 1,000 from 10. The busiest hour was from 20:00 UTC, with 2,000."
    )
    assert "Peru (75%) and Namibia (25%). Counts have noise (±36" in found["countries"]
    assert "search engines (90%) and “River Thames” (10%). The day had 61% of that month's" in found["referrers"]
    assert "North Korea" in project.reporter.text
    assert "Views an hour" in (tmp_path / "otter.svg").read_text("utf-8")


@pytest.fixture
def server(source):
    server = DumpServer(source.root)
    yield server
    server.stop()


def test_a_large_file_is_fetched_only_if_allowed(api, otter, origins, server, monkeypatch):
    monkeypatch.setattr(files, "LARGE_BYTES", 20)
    project = api.project(origins.home / "data", source=server.url)
    assert "referrers" not in clues(project, "Otter", DAY, online=True)
    assert "Not known (referrers): this needs about" in project.reporter.text
    assert not [each for each in server.requests if each.method == "GET" and "clickstream" in each.path]
    assert "referrers" in clues(project, "Otter", DAY, online=True, download=True)


def test_a_damaged_file_costs_only_its_clue(api, otter, origins):
    clickstream(origins, "2024-03", []).write_bytes(b"junk")
    project = api.project(origins.home / "data", source=str(origins.root))
    found = clues(project, "Otter", DAY, online=True)
    assert "countries" in found and "referrers" not in found and "not a gzip file" in project.reporter.text


def test_a_day_that_is_not_counted_yet_has_its_edits(online, otter):
    otter.edit("2024-04-01T09:00:00", "news", user="A", size=10)
    assert list(clues(online, "Otter", "2024-04-01", online=True)) == ["size", "edits", "summaries"]


def test_asking_again_takes_no_request_of_the_wiki(online, otter, api):
    first = clues(online, "Otter", DAY, online=True)
    api.requests.clear()
    assert clues(online, "Otter", DAY, online=True) == first
    assert not api.asked("api.php")


def test_an_edition_without_the_page_or_the_archives_says_so(online, otter, api):
    for language, title in (("de", "Fischotter"), ("fr", "Chat")):
        for each in ("Main Page", title):
            api.wikis[f"{language}.wikipedia"].page(each)
            api.wikis[f"{language}.wikipedia"].view(each, {date.fromisoformat(DAY): 70})
    otter.languages = {"de": "Fischotter"}
    table = online.spike("Otter", DAY, online=True, languages=["de", "fr"])
    sizes = table[table.clue == "size"].set_index("project").finding
    assert "“Fischotter” had 70 views" in sizes["de.wikipedia"] and "no page of" in sizes["fr.wikipedia"]
    assert "Only English Wikipedia's Current events" in online.reporter.text


def test_a_store_gives_the_same_clues_and_saves_the_requests_for_its_story(source, api):
    curves = Curves("2023-01-01", 120)
    for title, height in (("Singer", 4e5), ("Band", 1e5), ("Main_Page", 0)):
        curves.add(title, 2000 + curves.news("2023-03-10", height, 1))
    curves.wiki.link("Singer", "Band")
    curves.wiki.link("Band", "Singer")
    stored = curves.stored(source)
    api.wikis["en.wikipedia"] = curves.served()
    expected = clues(stored, "Singer")
    assert "“Band”" in expected["story"]
    assert expected.items() <= clues(api.project(source.home / "bare"), "Singer", online=True).items()
    assert api.asked("Band")
    api.requests.clear()
    both = source.project("2023-01-01", "2023-04-30", api=api.api, contact="reader@example.org")
    assert expected.items() <= clues(both, "Singer", online=True).items()
    assert not api.asked("Band")
