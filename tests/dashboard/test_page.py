"""The page as a whole: its address, downloads, keyboard, layout, accessibility and failures."""

import struct
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.dashboard.awkward_wiki import SPIKE_DAY, THEMES
from tests.dashboard.browser import live, read_csv

AXE = Path(__file__).parents[2] / "web" / "node_modules" / "axe-core" / "axe.min.js"
CHARTS = ("#overview", "#years", "#daily", "#day")

# The texts of each chart that leave the window or lie on one another.
MISPLACED_TEXTS = """() => [...document.querySelectorAll(".plot > svg")].flatMap((svg) => {
    const boxes = [...svg.querySelectorAll("text")].map((text) => [text.textContent, text.getBoundingClientRect()]);
    const collide = (a, b) => a.left < b.right && b.left < a.right && a.top + 5 < b.bottom && b.top + 5 < a.bottom;
    return boxes
        .filter(([, a]) => a.left < 0 || a.right > innerWidth || boxes.some(([, b]) => a !== b && collide(a, b)))
        .map(([words]) => words);
})"""

# For each stop of the Tab key, the class of the group that it lies in.
TAB_STOPS = """() => [...document.querySelectorAll("main *, header *")]
    .filter((element) => element.tabIndex >= 0 && !element.disabled && element.checkVisibility())
    .map((element) => element.closest(".events, .segmented, .downloads")?.className)"""


def serious_violations(reader):
    reader.page.evaluate(AXE.read_text(encoding="utf-8"))
    violations = reader.page.evaluate("axe.run({resultTypes: ['violations']}).then((result) => result.violations)")
    serious = [one for one in violations if one["impact"] in ("serious", "critical")]
    return [(one["id"], [node["html"] for node in one["nodes"]]) for one in serious]


def test_the_address_holds_the_whole_state_and_back_undoes_a_step(reader):
    reader.open()["#theme-picker select"].select_option("音楽と芸術")
    steps = [("#masthead", "Dark"), ("#overview", "Views"), ("#events", "This theme"), ("#daily", "Residual")]
    for panel, name in [*steps, ("#daily", "Quarter"), ("#years", "Weekday"), ("#day", "Next day")]:
        reader.press(panel, name)
    reader[".seed [role=button]"].first.click()
    reader[".seed-card a"].first.click()
    before = reader.settle()["body"].aria_snapshot()
    reader.page.reload()
    assert reader.settle()["body"].aria_snapshot() == before

    reader.page.go_back()
    expect(reader["#pages"]).to_be_hidden()
    expect(reader[".seed-card"]).to_be_visible()
    reader.page.go_back()
    reader.page.go_back()
    expect(reader["#day h2"]).to_have_text("Wednesday 15 November 2023")


def test_a_senseless_address_opens_the_defaults(live_reader):
    live_reader.open(theme="<nope>", day="2023-02-30", range="2030-01-01..2020-01-01", mode="x", page="-1", seed="x")
    expect(live_reader["#day h2"]).to_have_text("Wednesday 15 November 2023")
    expect(live_reader["main > * > [data-status=ready]"]).to_have_count(4)


def test_every_chart_downloads_as_a_picture(live_reader):
    reader = live_reader

    def check(panel):
        drawing = ElementTree.parse(reader.download(panel, "SVG")).getroot()
        words = " ".join(drawing.itertext())
        assert reader[f"{panel} h2"].inner_text() in words and "Wikimedia" in words
        assert any(part.get("fill", "").startswith("rgb") for part in drawing.findall("./{*}g//"))
        assert drawing.get("viewBox") == f"0 0 {drawing.get('width')} {drawing.get('height')}"
        assert reader.table(panel)[0].items() >= {"project": "en.wikipedia", "source": "Wikimedia pageviews"}.items()
        png = reader.download(panel, "PNG").read_bytes()
        assert struct.unpack(">II", png[16:24]) == (2 * int(drawing.get("width")), 2 * int(drawing.get("height")))

    reader.open()
    for panel in CHARTS:
        check(panel)
    reader["#day .seed a"].first.click()
    reader.settle()
    check("#pages")


def test_a_picture_shows_neither_the_selection_nor_the_screens_width(visit, live_address):
    def pictures(width, day, **state):
        reader = visit(live_address, width).open(theme="Science", day=day, **state)
        return [reader.download(panel, "SVG").read_bytes() for panel in CHARTS[:3]]

    assert pictures(1440, "2023-11-15") == pictures(375, "2024-02-01")


def test_a_picture_cuts_no_name_and_keeps_names_off_gaps(live_reader):
    reader = live_reader.open()
    assert "…" in reader["#overview .plot"].text_content()
    words = list(ElementTree.parse(reader.download("#overview", "SVG")).getroot().itertext())
    assert THEMES[5].replace("_", " ") in words and "…" not in "".join(words)
    reader.open(range="2023-07-01..2023-09-30")
    gap = reader["#overview .gap"].bounding_box()
    boxes = [name.bounding_box() for name in reader["#overview .band-name"].all()]
    assert boxes and all(box["x"] > gap["x"] + gap["width"] or box["x"] + box["width"] < gap["x"] for box in boxes)


def test_a_picture_explains_the_breaks_that_it_marks(mirror_reader):
    reader = mirror_reader.open()
    words = " ".join(ElementTree.parse(reader.download("#overview", "SVG")).getroot().itertext())
    breaks = reader[".known-break"].all_inner_texts()
    assert breaks and all(text.split(". ", 1)[1] in words for text in breaks)


def test_a_download_waits_for_its_chart_or_says_why_there_is_none(live_reader):
    reader, held = live_reader.open(), []
    reader.page.route("**/residuals.json", lambda route: held.append(route))
    button = reader["#daily"].get_by_role("button", name="Download CSV")
    reader["#theme-picker select"].select_option("Theme 9")
    with reader.page.expect_download() as download:
        button.click()
        expect(reader[".notice"]).to_contain_text("starts when the chart is ready")
        held.pop().continue_()
    assert read_csv(download.value.path())[0]["theme"] == "Theme_9"
    assert download.value.suggested_filename == "theme-9-day-by-day_2023-01-01_2024-03-31.csv"

    reader["#theme-picker select"].select_option("Theme 10")
    button.click()
    held.pop().abort()
    expect(reader[".notice"]).to_contain_text("Nothing was saved. This could not be loaded. The server did not answer.")
    assert "ERR_FAILED" in reader.complaints.pop()


def test_each_chart_and_list_is_one_tab_stop_with_arrows_inside(live_reader):
    reader, keys = live_reader.open(theme="Science"), live_reader.page.keyboard
    stops = reader.page.evaluate(TAB_STOPS)
    assert [stops.count(part) for part in ("events", "segmented", "downloads")] == [1, 9, 4]
    assert len(stops) == 26
    reader[".event"].first.focus()
    keys.press("End")
    expect(reader[".event"].last).to_be_focused()
    reader[".seed [role=button]"].first.focus()
    keys.press("ArrowDown")
    keys.press("ArrowRight")
    expect(reader[".seed a"].nth(1)).to_be_focused()
    keys.press("Tab")
    expect(reader["#day .downloads button"].first).to_be_focused()


def test_it_works_by_keyboard(live_reader):
    reader, keys = live_reader.open(theme="Science", day="2023-03-01"), live_reader.page.keyboard
    reader["#daily svg"].press("ArrowRight")
    reader["#years svg"].press("ArrowRight")
    expect(reader["#day h2"]).to_have_text("Saturday 2 March 2024")
    reader["#overview .plot svg"].press("ArrowDown")
    expect(reader["#theme-picker select"]).to_have_value("音楽と芸術")
    reader.page.get_by_role("slider", name="First day").press("ArrowRight")
    expect(reader["#overview .subtitle"]).to_contain_text("8 Jan 2023 – 31 Mar 2024")

    reader.settle()["#day"].get_by_role("button", name="Next day").focus()
    keys.press("Tab")
    keys.press("Enter")
    expect(reader[".seed-card a"].first).to_be_focused()
    keys.press("Escape")
    expect(reader[".seed [role=button]"].first).to_be_focused()

    reader["#masthead input"].fill("particle")
    second = reader["#masthead"].get_by_role("option").nth(1).inner_text()
    keys.press("ArrowDown")
    keys.press("Enter")
    expect(reader["#pages h2"]).to_have_text(second)


@pytest.mark.parametrize(("width", "scheme"), [(1440, "light"), (768, "dark"), (375, "light")])
def test_nothing_overlaps_or_overflows_and_axe_finds_nothing_serious(visit, live_address, width, scheme):
    reader = visit(live_address, width, color_scheme=scheme).open(seed="Pure_<b>Physics</b>_today")
    assert reader.page.evaluate("document.documentElement.scrollWidth") <= width
    assert reader.page.evaluate(MISPLACED_TEXTS) == []
    assert serious_violations(reader) == []
    reader[".seed-card a"].first.click()
    assert serious_violations(reader.settle()) == []
    reader.open()[".event"].nth(1).click()
    assert serious_violations(reader.settle()) == []
    assert reader["#story"].evaluate("(dialog) => dialog.scrollWidth <= dialog.clientWidth")


def test_a_finger_picks_a_day_and_pins_a_seed(visit, live_address):
    reader = visit(live_address, 375, has_touch=True, is_mobile=True).open(zoom="2023-03-01..2023-03-31")
    reader.page.touchscreen.tap(*reader.point("#daily .pointer", 0.5))
    expect(reader["#day h2"]).to_have_text("Thursday 16 March 2023")
    reader.settle()[".seed [role=button]"].first.tap()
    expect(reader[".seed-card.pinned"]).to_be_visible()

    reader.page.touchscreen.tap(*reader.point("#years .pointer", 0.2, 10.5 / 366))
    expect(reader.settle()["#day h2"]).to_have_text("Wednesday 11 January 2023")
    expect(reader[".tooltip .stressed"]).to_be_visible()
    views = reader[".tooltip .stressed .number"].inner_text()
    expect(reader["#years .readout"]).to_have_text(f"Wed 11 Jan 2023: {views} views")


def test_a_tapped_chart_stays_still_keeps_its_values_and_snaps_to_a_peak(visit, live_address):
    reader = visit(live_address, 375, has_touch=True, is_mobile=True).open(theme="Science", rank="excess")
    for row in (2, 100, 200, 225, 322):
        x, y = reader.point("#years .pointer", 0.5, row / 366)
        top = reader["#years svg"].bounding_box()["y"]
        reader.page.touchscreen.tap(x, y)
        reader.settle().page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        assert reader[".tooltip"].is_visible()
        assert reader["#years svg"].bounding_box()["y"] == pytest.approx(top, abs=1)
    assert reader.state("day") == str(SPIKE_DAY)
    reader["#years svg"].press("PageUp")
    expect(reader["#years .readout"]).to_contain_text("18 Oct 2023")


def test_two_themes_and_a_few_days(brief, visit):
    with live(brief) as address:
        reader = visit(address).open()
        expect(reader["#overview .band-name"]).to_have_text(["Yes", "No", "Other"])
        expect(reader["#overview .subtitle"]).to_contain_text("by day")
        expect(reader["#events"]).to_contain_text("Nothing stood out")
        expect(reader["main > * > [data-status=ready]"]).to_have_count(4)
        reader.page.close()


def test_a_view_shows_that_it_is_loading_then_its_error_then_recovers(live_reader):
    reader, held = live_reader.open(), []
    reader.page.route("**/residuals.json", lambda route: held.append(route), times=1)
    reader["#theme-picker select"].select_option("Theme 9")
    for panel in CHARTS[2:]:
        expect(reader[f"{panel} .message"]).to_have_text("Loading…")
    held[0].fulfill(status=500, json={"error": "The disk is gone."})
    for panel in CHARTS[2:]:
        expect(reader[f"{panel} .message"]).to_contain_text("The disk is gone.")
        reader.press(panel, "Try again")
        expect(reader[panel]).to_have_attribute("data-status", "ready")
    assert "500" in reader.complaints.pop()
