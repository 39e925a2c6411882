"""The one range and the one selection that all views share."""

import pytest
from playwright.sync_api import expect

from tests.dashboard.awkward_wiki import MISSING
from tests.dashboard.browser import live, static
from wiki_attention.dashboard import payloads, static_copy

# What a reader sees at a place, under the layer that takes the pointer.
SEEN_AT = "([x, y]) => document.elementsFromPoint(x, y).find((part) => !part.matches('.hit')).getAttribute('class')"


def test_weeks_hold_only_the_days_of_the_range(live_reader, exported):
    days = {row["date"]: row["Science"] for row in exported("macro_views_wide.csv")}
    first, *_, last = live_reader.open(range="2023-01-06..2023-11-14", scale="views").table("#overview")
    assert [first["start"], first["end"], last["start"], last["end"]] == [
        *("2023-01-06", "2023-01-08"),
        *("2023-11-13", "2023-11-14"),
    ]
    assert float(last["Science"]) == pytest.approx((float(days["2023-11-13"]) + float(days["2023-11-14"])) / 2, abs=1)


def test_a_year_or_two_dates_set_the_range_of_every_view(live_reader):
    reader = live_reader.open(theme="Science")
    reader.page.get_by_label("Year", exact=True).select_option("2024")
    assert (reader.state("range"), reader.state("day")) == ("2024-01-01..2024-03-31", "2024-01-01")
    reader.type_date("To", "2023-03-20")
    reader.type_date("From", "2023-03-07")
    reader["#day .seed a"].first.click()
    for panel in ("#overview", "#daily", "#years", "#pages"):
        expect(reader[f"{panel} .subtitle"]).to_contain_text("7–20 Mar 2023")
    expect(reader["#day h2"]).to_have_text("Monday 20 March 2023")
    assert len(reader.table("#pages")) == 14


def test_a_day_that_cannot_be_shown_is_explained(live_reader):
    reader = live_reader.open(range="2023-03-01..2023-03-31", day="2023-05-01")
    expect(reader[".notice"]).to_contain_text("2023-05-01 is not a day of 1–31 Mar 2023")
    reader.type_date("Day", "2019-05-01")
    expect(reader[".notice"]).to_contain_text("1 May 2019 is outside the data")
    reader.type_date("From", "2019-05-01")
    expect(reader[".notice"]).to_contain_text("1 May 2019 is outside the data")
    expect(reader["#overview .subtitle"]).to_contain_text("1 Jan – 31 Mar 2023")
    reader.press("#day", "Next day")
    expect(reader[".notice"]).to_contain_text("1 Apr 2023 is outside the chosen dates")
    reader.press(".notice", "Show all dates")
    assert (reader.state("range"), reader.state("day")) == ("", "2023-04-01")
    expect(reader[".notice"]).to_have_count(0)


def test_missing_days_show_in_a_week_that_has_others(live_reader):
    reader = live_reader.open(range=f"2023-01-01..{MISSING[1]}")
    assert reader.page.evaluate(SEEN_AT, reader.point("#overview .pointer", 0.995)) == "gap"
    expect(reader["#overview .break.missing text"]).to_have_text("No data")


@pytest.mark.parametrize("host", ["live", "static"])
def test_a_narrow_range_has_its_own_stories(awkward, visit, monkeypatch, tmp_path, host):
    for module, name in ((payloads, "_STORIES"), (static_copy, "_LISTED_STORIES"), (static_copy, "_LARGEST_STORIES")):
        monkeypatch.setattr(module, name, 1)
    with live(awkward) if host == "live" else static(awkward, tmp_path) as address:
        reader = visit(address).open(range="2023-02-01..2023-02-28")
        expect(reader[".event"]).to_contain_text(["Tromsø"])
        expect(reader["#overview .flag"]).to_have_text("Tromsø")
        reader.press("#events", "This theme")
        expect(reader["#events"]).to_contain_text("Nothing stood out")
        reader.page.close()
