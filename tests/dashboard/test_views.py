"""The four views, live and static, against the exports."""

from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from tests.dashboard.awkward_wiki import DIP_DAY, FIRST, FORMULA, MARKUP, MISSING, SPIKE_DAY, STORY_DAY, THEMES

MARKUP_TEXT = MARKUP.replace("_", " ")


def theme_views(exported, theme):
    return {row["date"]: float(row[theme]) if row[theme] else None for row in exported("macro_views_wide.csv")}


def close_to(cell, value):
    return cell == "" if value is None else float(cell) == pytest.approx(value, abs=0.5)


@pytest.mark.quick
def test_weekly_shares_are_ratios_of_sums_and_gaps_stay_empty(reader, exported):
    days = exported("macro_views_wide.csv")
    weeks = reader.open().table("#overview")
    assert [week["start"] for week in weeks[:2]] == ["2023-01-01", "2023-01-02"]
    assert {"0", "1", "7"} <= {week["complete_days"] for week in weeks}
    names = [*THEMES, "Other"]
    for week in weeks:
        held = [day for day in days if week["start"] <= day["date"] <= week["end"] and day["Other"]]
        sums = [sum(float(day[name]) for day in held) for name in names]
        shares = [float(week[name]) if week[name] else None for name in names]
        assert int(week["complete_days"]) == len(held)
        assert shares == pytest.approx([part / sum(sums) if held else None for part in sums], abs=1e-5)

    reader.press("#overview", "Views")
    second = reader.table("#overview")[1]
    assert close_to(second["Science"], sum(float(day["Science"]) for day in days[1:8]) / 7)


def test_a_band_selects_its_theme_and_the_busiest_day_of_that_week(reader):
    reader.open(theme="Theme_9", day="2023-02-01", range="2023-10-09..2023-12-24")
    place = reader.point("#overview .pointer", 0.5, 0.05)
    reader.page.mouse.move(*place)
    expect(reader[".tooltip strong"]).to_have_text("13–19 Nov 2023")
    expect(reader[".tooltip .stressed"]).to_contain_text("Science")
    reader.page.mouse.click(*place)
    expect(reader["#day h2"]).to_have_text("Wednesday 15 November 2023")
    expect(reader["#theme-picker select"]).to_have_value("Science")


def test_the_brush_narrows_every_view(reader):
    reader.open()
    reader.drag(reader.point(".range .handle--e", 0.5), reader.point(".range .overlay", 0.3))
    first, last = reader.state("range").split("..")
    assert first == "2023-01-01" and "2023-05-10" < last < "2023-05-25"
    assert reader.table("#daily")[-1]["date"] == last
    assert {row["year"] for row in reader.table("#years")} == {"2023"}
    expect(reader["#events"]).not_to_contain_text(MARKUP_TEXT)
    assert reader.state("day") == str(STORY_DAY)
    reader.page.get_by_label("Year", exact=True).select_option("All dates")
    expect(reader[".event"].first).to_contain_text(MARKUP_TEXT)


def test_years_align_by_date_or_by_weekday(reader, exported):
    views = theme_views(exported, "Science")

    def rows():
        table = reader.table("#years")
        assert all(close_to(cell["views"], views.get(cell["date"])) for cell in table)
        return {(cell["year"], int(cell["row"])): date.fromisoformat(cell["date"]) for cell in table}

    reader.open(theme="Science")
    by_date = rows()
    assert by_date["2024", 60] == date(2024, 2, 29) and ("2023", 60) not in by_date
    assert (by_date["2023", 61], by_date["2024", 61]) == (date(2023, 3, 1), date(2024, 3, 1))
    # 2023 is cut once, by its missing days, and not by the 29 February that it lacks.
    assert [band.get_attribute("d").count("M") for band in reader["#years .year"].all()] == [2, 1]

    reader.press("#years", "Weekday")
    by_weekday = rows()
    assert list(map(str, by_weekday.values())) == list(views)
    assert {day - by_weekday["2023", row] for (year, row), day in by_weekday.items() if year == "2024"} == {
        timedelta(364)
    }


def test_the_years_pick_the_day_under_the_pointer_and_offer_only_days_of_the_range(live_reader):
    reader = live_reader.open(theme="Science")
    reader.page.mouse.click(*reader.point("#years .pointer", 0.99, 59.5 / 366))
    expect(reader["#day h2"]).to_have_text("Thursday 29 February 2024")
    reader["#years svg"].press("ArrowLeft")
    expect(reader["#years .readout"]).to_contain_text("Tue 28 Feb 2023")

    # The range ends in March 2024, so in these rows the pointer is nearest to 2023.
    for row in (120.05, 120.95, 300.05, 300.95):
        reader.page.mouse.move(*reader.point("#years .pointer", 0.99, row / 366))
        expect(reader[".tooltip .row"]).to_have_count(1)
        pointed_at = reader[".tooltip .name"].inner_text()
        reader.page.mouse.down()
        reader.page.mouse.up()
        expect(reader["#years .readout"]).to_contain_text(pointed_at)
        assert reader.state("day") == str(FIRST + timedelta(int(row) - 1))
    reader.settle()["#years svg"].press("ArrowRight")
    expect(reader["#years .readout"]).to_contain_text(pointed_at)


def test_a_dip_is_as_easy_to_pick_as_a_peak(visit, live_address):
    reader = visit(live_address, 500).open(theme="Science", day="2023-02-01")
    for day, down in ((DIP_DAY, 0.999), (SPIKE_DAY, 0.1)):
        x, y = reader.point("#daily .pointer", ((day - FIRST).days + 0.5) / 456, down)
        reader.page.mouse.click(x + 2, y)
        assert reader.settle().state("day") == str(day)


def test_the_daily_series_equals_the_export_in_each_mode(reader, exported):
    views = theme_views(exported, "Science")
    table = reader.open(theme="Science").table("#daily")
    assert [row["date"] for row in table] == list(views)
    assert all(close_to(row["views"], views[row["date"]]) for row in table)
    spike = next(row for row in table if row["date"] == str(SPIKE_DAY))
    assert float(spike["baseline"]) == pytest.approx(views[str(SPIKE_DAY - timedelta(7))], rel=0.05)
    assert float(spike["excess"]) == pytest.approx(float(spike["views"]) - float(spike["baseline"]), abs=1)

    assert reader["#daily .series"].get_attribute("d").count("M") == 2
    reader.press("#daily", "Baseline")
    expect(reader["#daily .series"]).to_have_count(2)
    reader.press("#daily", "Residual")
    assert reader["#daily .below"].get_attribute("d").count("M") == sum(row["excess"][:1] == "-" for row in table)


def test_the_daily_series_zooms_and_picks_a_day(reader, exported):
    reader.open(theme="Science", day="2023-03-16").press("#daily", "Month")
    assert reader.state("zoom") == "2023-03-01..2023-03-31"
    reader.drag(reader.point("#daily .pointer", 9.5 / 31), reader.point("#daily .pointer", 19.5 / 31))
    assert reader.state("zoom") == "2023-03-10..2023-03-20"
    place = reader.point("#daily .pointer", 0.02)
    reader.page.mouse.move(*place)
    views = theme_views(exported, "Science")["2023-03-10"]
    expect(reader[".tooltip .stressed .number"]).to_have_text(f"{views:,.0f}")
    reader.page.mouse.click(*place)
    expect(reader["#day .subtitle"]).to_contain_text(f"{views:,.0f} views")


@pytest.mark.quick
def test_the_days_seeds_and_pages_equal_the_exports_and_add_up(reader, exported):
    day = "2024-02-29"
    seeds = [row for row in exported("seeds/Science.csv") if row["date"] == day]
    pages = [row for row in exported("seed_pages/Science.csv") if row["date"] == day]
    table = reader.open(theme="Science", day=day).table("#day")
    expect(reader["#day .seed .name"]).to_have_text([row["seed"].replace("_", " ") for row in seeds])
    assert len(seeds) == 15
    listed = [row for row in table if row["page_id"]]
    for column in ("seed", "title"):
        assert [row[column] for row in listed] == [row[column] for row in pages]
    for column in ("page_id", "views", "weight", "weighted_views"):
        assert [float(row[column]) for row in listed] == [float(row[column]) for row in pages]
    assert f"_{FORMULA}" in [row["title"] for row in table]
    assert table[-1]["seed"] == "(other seeds)" and float(table[-1]["weighted_views"]) > 0
    assert sum(float(row["weighted_views"]) for row in table) == pytest.approx(theme_views(exported, "Science")[day])


def test_a_seeds_pages_show_on_hover_and_can_be_pinned(reader, exported):
    day = "2023-03-01"
    pages = [row for row in exported("seed_pages/Science.csv") if row["date"] == day][:5]
    seed = next(float(row["views"]) for row in exported("seeds/Science.csv") if row["date"] == day)
    parts = [float(row["weighted_views"]) for row in pages]
    row, card = reader.open(theme="Science", day=day)[".seed [role=button]"].first, reader[".seed-card"]
    row.hover()
    expect(card.locator(".number")).to_have_text([f"{value:,.0f}" for value in (*parts, seed - sum(parts), seed)])
    reader["#day h2"].hover()
    expect(card).to_be_hidden()
    row.click()
    reader["#day h2"].hover()
    card.get_by_role("link", name=FORMULA).click()
    expect(reader["#pages h2"]).to_have_text(FORMULA)
    reader.press("#pages", "Close")
    reader.press("#day", "Unpin")
    reader["#day h2"].hover()
    expect(card).to_be_hidden()


def test_a_story_leads_on_to_its_themes_day(reader):
    reader.open(theme="Theme_9", day="2023-02-01")[".event"].first.click()
    reader.settle().press("#story", "Science")
    assert [reader.state(name) for name in ("theme", "day", "rank")] == ["Science", str(SPIKE_DAY), "excess"]
    expect(reader["#day .seed a"].first).to_contain_text(MARKUP_TEXT[:20])
    expect(reader["#day h2"]).to_be_in_viewport()
    table = reader.table("#day")
    excess = next(row["excess"] for row in reader.table("#daily") if row["date"] == str(SPIKE_DAY))
    assert table[0]["title"] == MARKUP and float(table[0]["weighted_excess"]) == pytest.approx(891_000, rel=0.002)
    assert sum(float(row["weighted_excess"]) for row in table) == pytest.approx(float(excess), abs=1)


def test_the_remainder_above_normal_is_what_the_other_seeds_did(live_reader, awkward):
    day = "2023-03-15"
    table = live_reader.open(theme="Science", day=day, rank="excess").table("#day")
    rose, fell = (
        awkward.explain("Science", day, by=by, seeds=99, pages=0).set_index("seed")["excess"]
        for by in ("excess", "fall")
    )
    seeds = {seed: excess for seed, excess in {**rose, **fell}.items() if not seed.startswith("(")}
    listed = {row["seed"] for row in table if row["rank"]}
    others = sum(excess for seed, excess in seeds.items() if seed not in listed)
    assert {row["seed"]: float(row["weighted_excess"]) for row in table if not row["rank"]} == pytest.approx(
        {"(other seeds)": others, "(baselines do not add up)": rose.sum() - sum(seeds.values())}, abs=0.1
    )
    expect(live_reader["#day .mismatch"].first).to_contain_text("The seeds add up to")


def test_an_events_name_on_the_timeline_opens_it(reader):
    reader.open(theme="Theme_9", day="2023-02-01")["#overview .flag text"].last.click()
    assert (reader.state("theme"), reader.state("day")) == ("Science", str(SPIKE_DAY))
    expect(reader["#story h2"]).to_have_text(MARKUP_TEXT)


@pytest.mark.parametrize("pixels", [1, 3])
def test_a_click_that_slips_picks_a_day_and_does_not_zoom(visit, live_address, pixels):
    reader = visit(live_address, 500).open(theme="Science", day="2023-02-01")
    reader.slip(reader.point("#daily .pointer", ((DIP_DAY - FIRST).days + 0.5) / 456, 0.999), pixels)
    assert (reader.state("day"), reader.state("zoom")) == (str(DIP_DAY), "")
    reader.slip(reader.point(".range .overlay", 0.5), pixels)
    assert reader.state("range") == ""


def test_a_storys_dot_keeps_the_zoom(live_reader):
    reader = live_reader.open(theme="Science", zoom="2023-11-01..2023-11-30")
    reader.slip(reader.point("#daily .flag .hit", 0.5), 2)
    expect(reader["#story h2"]).to_have_text(MARKUP_TEXT)
    assert reader.state("zoom") == "2023-11-01..2023-11-30"


def test_a_pinned_seed_that_leaves_the_ranking_is_unpinned(live_reader):
    reader = live_reader.open(theme="Theme_9", seed="Field_3")
    assert reader.state("seed") == ""
    reader[".seed [role=button]"].first.hover()
    expect(reader[".seed-card"]).to_be_visible()


def test_a_name_stands_only_on_a_spike_that_its_story_made(mirror_reader):
    reader = mirror_reader.open(theme="People_and_self", day="2016-11-09")
    left = reader["#daily .marks .dot"].bounding_box()["x"]
    flags = [flag for flag in reader["#daily .flag"].all() if abs(flag.locator(".hit").bounding_box()["x"] - left) < 5]
    assert [flag.text_content() for flag in flags] == ["Donald Trump"]


def test_a_missing_day_says_so(reader):
    reader.open(day=str(MISSING[3]))
    expect(reader["#day .message"]).to_contain_text("missing or incomplete")
    expect(reader["#day .subtitle"]).to_have_text("No data")
    expect(reader["#coverage"]).to_contain_text("19 of 456 days (5–23 Aug 2023)")


def test_other_is_explained_too(reader):
    expect(reader.open(theme="Other")["#day .seed a"]).to_have_text("Uncategorised")


def test_the_ledger_equals_the_export(reader, exported):
    ledger = [row for row in exported("ledger.csv") if row["total"]]
    columns = ("themed", "other", "main_page", "excluded", "not_article", "unresolved", "total")
    sums = [f"{sum(int(row[column]) for row in ledger):,}" for column in columns]
    expect(reader.open()[".ledger td:nth-child(2)"]).to_have_text(sums)
    expect(reader["#coverage"]).to_contain_text("1 Feb 2024")
    expect(reader[".synthetic"]).to_have_count(0)
