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
    assert reader.state("range") == "2024-01-01..2024-03-31"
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
    expect(reader["#overview .subtitle"]).to_contain_text("1–31 Mar 2023")
    reader.press("#day", "Next day")
    expect(reader[".notice"]).to_contain_text("1 Apr 2023 is outside the chosen dates")
    reader.press(".notice", "Show all dates")
    assert (reader.state("range"), reader.state("day")) == ("", "2023-04-01")
    expect(reader[".notice"]).to_have_count(0)


def test_a_year_opens_on_its_largest_story(reader):
    reader.open(theme="Theme_9", range="2024", day="2024-02-01")
    assert reader.state("range") == "2024"
    reader.page.get_by_label("Year", exact=True).select_option("2023")
    expect(reader["#day h2"]).to_have_text("Wednesday 15 November 2023")
    assert (reader.state("theme"), reader.state("range")) == ("Science", "2023-01-01..2023-12-31")
    reader.page.go_back()
    expect(reader["#day h2"]).to_have_text("Thursday 1 February 2024")


def test_a_half_typed_or_refused_date_changes_nothing(live_reader):
    reader = live_reader.open(range="2023-01-01..2023-12-31", day="2023-09-10")
    reader.type_keys("From", "0901", "Enter")
    reader.type_keys("To", "103", "Shift")
    assert reader.state("range") == "2023-09-01..2023-12-31"
    reader.page.keyboard.type("1")
    reader["h1"].click()
    assert reader.settle().state("range") == "2023-09-01..2023-10-31"
    reader.type_keys("Day", "02292023", "Enter")
    expect(reader[".notice"]).to_contain_text("not a date")
    expect(reader["#day input"]).to_have_value("2023-09-10")
    assert reader.state("day") == "2023-09-10"


def test_a_drag_across_the_untouched_brush_makes_a_range(live_reader):
    reader = live_reader.open()
    reader.drag(reader.point(".range .overlay", 0.2), reader.point(".range .overlay", 0.4))
    assert [day[:6] for day in reader.state("range").split("..")] == ["2023-0", "2023-0"]
    assert "2023-03-25" < reader.state("range") < "2023-04-10"


def test_an_empty_view_names_the_true_cause(live_reader):
    reader = live_reader.open(range=f"{MISSING[0]}..{MISSING[-1]}")
    for part in ("#overview .message", "#daily .message", "#years .message", "#day .message", "#events"):
        expect(reader[part]).to_contain_text("missing or incomplete at the source")
    reader.open(range="2023-01-01..2023-01-04", mode="residual", rank="excess")
    for part in ("#daily .message", "#day .message", "#events"):
        expect(reader[part]).to_contain_text("Too few days are stored before")
    for text, words in {"2019": "2019 lies outside 1 Jan 2023", "spring": "spring is not a range of dates"}.items():
        expect(reader.open(range=text)[".notice"]).to_contain_text(words)
    expect(reader.open(range="2023-02")["#overview .subtitle"]).to_contain_text("1–28 Feb 2023")


def test_missing_days_show_in_a_week_that_has_others(live_reader):
    reader = live_reader.open(range=f"2023-01-01..{MISSING[1]}")
    assert reader.page.evaluate(SEEN_AT, reader.point("#overview .pointer", 0.995)) == "gap"
    expect(reader["#overview .break.missing text"]).to_have_text("No data")


@pytest.mark.parametrize("host", ["live", "static"])
def test_a_narrow_range_has_its_own_stories(awkward, visit, monkeypatch, tmp_path, host):
    for module, name in ((payloads, "_STORIES"), (static_copy, "_LISTED_STORIES"), (static_copy, "_LARGEST_STORIES")):
        monkeypatch.setattr(module, name, 1)
    with live(awkward) if host == "live" else static(awkward, tmp_path) as address:
        reader = visit(address).open(range="2023-02-01..2023-02-28", theme="Science", day="2023-02-01")
        expect(reader[".event"]).to_contain_text(["Tromsø"])
        expect(reader["#overview .flag"]).to_have_text("Tromsø")
        reader.press("#events", "This theme")
        expect(reader["#events"]).to_contain_text("Nothing stood out" if host == "live" else "none of them lies here")
        reader.page.close()
