"""One page, a comparison, and search."""

import pytest
from playwright.sync_api import expect

from tests.dashboard.awkward_wiki import FORMULA, MARKUP, MISSING, SPIKE_DAY, SPIKE_VIEWS
from tests.dashboard.browser import live


def test_a_page_shows_its_views_its_path_and_its_link_with_markup_as_text(reader):
    reader.open()["#day .seed a"].first.click()
    expect(reader["#pages h2"]).to_have_text(MARKUP.replace("_", " "))
    expect(reader["#pages .routes li"]).to_have_text("100%ScienceOptics › <b>Physics</b>")
    expect(reader["#pages .facts dd"].first).to_have_text(f"{SPIKE_VIEWS:,}")
    expect(reader["#pages a"]).to_have_attribute(
        "href", "https://en.wikipedia.org/wiki/%3Cimg_src%3Dx_onerror%3Dalert(1)%3E%26amp%3B"
    )
    views = {row["date"]: row[MARKUP] for row in reader.table("#pages")}
    assert views[str(SPIKE_DAY)] == str(SPIKE_VIEWS)
    assert [day for day, count in views.items() if not count] == list(map(str, MISSING))
    expect(reader["img, b"]).to_have_count(0)


def test_search_finds_and_compares_articles(reader):
    reader.open().search("#masthead", "ac/dc")
    expect(reader["#pages .routes .number"]).to_have_text(["50%", "50%"])
    reader.search("#pages", FORMULA)
    assert list(reader.table("#pages")[0]) == ["date", "AC/DC?", f"_{FORMULA}"]
    reader.press("#pages", "Log")
    expect(reader["#pages .axis text"].first).to_have_text("1k")
    reader.press("#pages", "Remove AC/DC?")
    expect(reader["#pages h2"]).to_have_text(FORMULA)
    reader.page.keyboard.press("Escape")
    expect(reader["#pages"]).to_be_hidden()
    reader["#masthead input"].fill("zzzzzz")
    expect(reader["#masthead .results"]).to_contain_text("matches.")


def test_a_static_copy_says_what_it_lacks(visit, static_address):
    reader = visit(static_address).open(theme="Theme_9", day="2023-03-01", rank="excess", page=424242)
    expect(reader["#day .button:disabled"]).to_contain_text("normal")
    expect(reader["#day .seed .name"]).to_have_text("Seed 8")
    expect(reader["#pages .message"]).to_contain_text("not one of them")
    expect(reader["#pages a"]).to_have_attribute("href", "https://en.wikipedia.org/?curid=424242")


def test_the_server_explains_any_day_and_a_dip_by_what_fell(live_reader):
    days = live_reader.open(theme="Science", rank="excess").table("#daily")
    dip = min((day for day in days if day["excess"]), key=lambda day: int(day["excess"]))
    live_reader["#day input"].fill(dip["date"])
    expect(live_reader["#day [aria-pressed=true]"]).to_have_text("Below normal")
    table = live_reader.settle().table("#day")
    assert all(float(row["weighted_excess"]) < 0 for row in table if row["page_id"])
    assert sum(float(row["weighted_excess"]) for row in table) == pytest.approx(int(dip["excess"]), abs=1)


def test_a_newcomer_reaches_elizabeth_ii_in_three_clicks(mirror, visit):
    with live(mirror) as address:
        reader = visit(address).open()
        event = reader[".event"].filter(has_text="Elizabeth II").first
        expect(event).to_be_in_viewport()
        event.click()
        link = reader.settle()["#day"].get_by_role("link", name="Elizabeth II", exact=True).first
        expect(link).to_be_in_viewport()
        link.click()
        expect(reader["#pages h2"]).to_have_text("Elizabeth II")
        expect(reader["#pages .facts div"].first).to_have_text("8 Sep 20228,399,082")
        expect(reader["#overview .break"]).not_to_have_count(0)


def test_synthetic_data_is_labelled_on_the_page_and_in_pictures(demo, visit):
    with live(demo) as address:
        reader = visit(address).open()
        expect(reader[".synthetic"]).to_be_in_viewport()
        assert "Synthetic data" in reader.download("#overview", "SVG").read_text(encoding="utf-8")
