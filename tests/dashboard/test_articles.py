"""One page, a comparison, and search."""

import pytest
from playwright.sync_api import expect

from tests.dashboard.awkward_wiki import FORMULA, LATE, LATE_DAY, MARKUP, MISSING, SPIKE_DAY, SPIKE_VIEWS, STORY_DAY
from tests.dashboard.browser import live


@pytest.mark.quick
def test_a_page_shows_its_views_its_path_and_its_link_with_markup_as_text(reader):
    reader.open()["#day .seed a"].first.click()
    expect(reader["#pages h2"]).to_have_text(MARKUP.replace("_", " "))
    expect(reader["#pages .reasons li"]).to_have_text(
        "All of its views count under Science. Its categories lead to this theme.Optics › Pure <b>Physics</b> today"
    )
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
    expect(reader["#pages .reasons li"]).to_contain_text(["50% of its views"] * 2)
    reader.search("#pages", FORMULA)
    assert list(reader.table("#pages")[0]) == ["date", "measure", "AC/DC?", f"_{FORMULA}", "project", "source"]
    reader.press("#pages", "Log")
    expect(reader["#pages .axis text"].first).to_have_text("100")
    reader.press("#pages", "Remove AC/DC?")
    expect(reader["#pages h2"]).to_have_text(FORMULA)
    reader.page.keyboard.press("Escape")
    expect(reader["#pages"]).to_be_hidden()
    reader["#masthead input"].fill("zzzzzz")
    expect(reader["#masthead .results"]).to_contain_text("matches.")


FIRST_MATCHES = {
    "lodz": "Łódź",
    "TROMSO": "Tromsø",
    "spiderman no way home": "Spider-Man: No Way Home",
    "acdc": "AC/DC?",
    "mercury": "Mercury",
    "mercu": "Mercury poisoning",
    "mecrury": "Mercury (a guess)",
    "poisoning mercury": "Mercury poisoning",
    "quicksi": "Mercury from Quicksilver (metal)",
    "world war 2": "World War II",
    "home spidr": "Spider-Man: No Way Home (a guess)",
    "poisonning": "Mercury poisoning (a guess)",
    "quicksilver (metal)": "Mercury from Quicksilver (metal)",
    "quiksilver metal": "Mercury from Quicksilver (metal) (a guess)",
    "https://en.m.wikipedia.org/wiki/%C5%81%C3%B3d%C5%BA#History": "Łódź",
    "https://en.wikipedia.org/w/index.php?title=Quicksilver_(metal)": "Mercury from Quicksilver (metal)",
    "[[Mercury|the element]]": "Mercury",
}


def page_id(awkward, title):
    articles = awkward.workspace().snapshot.articles
    return articles["page_id"][articles["title"].to_pylist().index(title)].as_py()


def test_search_forgives_spelling_and_takes_redirects_and_addresses(reader, awkward):
    wanted = FIRST_MATCHES | {f"https://en.wikipedia.org/?curid={page_id(awkward, 'Tromsø')}": "Tromsø"}
    reader.open()
    assert {text: next(iter(reader.matches(text)), None) for text in wanted} == wanted
    assert reader.matches("https://de.wikipedia.org/wiki/Mercury") == []
    expect(reader["#masthead .results"]).to_have_text("That address is of another wiki, de.wikipedia.")


def test_enter_opens_a_match_of_what_was_typed_last(live_reader):
    reader, held = live_reader.open(), []
    assert reader.matches("mercu")[0] == "Mercury poisoning"
    reader.page.route("**/search.json?q=mercury&*", lambda route: held.append(route))
    reader["#masthead input"].fill("mercury")
    reader.page.keyboard.press("Enter")
    expect(reader["#pages"]).to_be_hidden()
    held[0].continue_()
    expect(reader["#pages h2"]).to_have_text("Mercury")


def test_an_article_gives_the_reason_that_why_gives(reader, awkward):
    titles = ["Listed", "Excluded", "Uncategorised"]
    reader.open(page=[page_id(awkward, title) for title in titles])
    notes = awkward.why(titles)["note"].tolist()
    assert "table.csv" in notes[0] and "only bots read it" in notes[1]
    sentences = [f"{note[0].upper()}{note[1:]}." for note in notes[:2]]
    expect(reader["#pages .reasons .note"]).to_have_text([*sentences, "It is in no category that leads to a theme."])


def test_a_theme_is_named_once_with_its_total(mirror, mirror_reader):
    reader = mirror_reader.open(page=page_id(mirror, "David_Bowie"))
    assert len(mirror.why("David_Bowie")) > 1
    expect(reader["#pages .reasons li"]).to_contain_text(["All of its views count under People and self."])
    expect(reader["#pages .reasons li"]).to_have_count(1)


def test_an_article_opens_on_its_peak_with_the_clues_of_spike(reader, awkward):
    reader.open(day="2024-01-10").search("#masthead", "particle 0")
    expect(reader["#pages .clues li"]).to_have_text(awkward.spike("Particle_0", STORY_DAY)["finding"].tolist())
    assert reader.state("day") == str(STORY_DAY)
    reader.press("#pages", "Open its story")
    expect(reader["#story h2"]).to_have_text("Particle 0")


def test_a_ringed_spike_can_be_picked(live_reader, awkward):
    reader = live_reader.open(page=page_id(awkward, "Tromsø"), day="2024-01-10")
    x, y = reader.point("#pages .spike", 0.5)
    reader.slip((x + 7, y), 2)
    expect(reader["#pages .clues li"].first).to_contain_text("60,000 views on 21 February 2023")


def test_enter_takes_no_guess_and_an_absent_address_gets_none(reader):
    assert reader.open().matches("https://en.wikipedia.org/wiki/Mercuri") == []
    expect(reader["#masthead .results"]).to_contain_text("“Mercuri” is not among the")
    assert reader.matches("mercuri")[0] == "Mercury (a guess)"
    reader.page.keyboard.press("Enter")
    assert reader.settle().state("page") == ""
    reader.page.keyboard.press("ArrowDown")
    reader.page.keyboard.press("Enter")
    expect(reader["#pages h2"]).to_have_text("Mercury")


def test_a_seventh_article_is_refused_in_a_line(live_reader, awkward):
    titles = ["Mercury", *(f"Particle_{number}" for number in range(5))]
    reader = live_reader.open(page=[page_id(awkward, title) for title in titles])
    reader.search("#pages", "lodz")
    expect(reader[".notice"]).to_contain_text("At most 6 articles")
    assert reader[".notice"].bounding_box()["height"] < 80
    expect(reader["#pages .series"]).to_have_count(6)


def test_an_unknown_id_leaves_the_other_articles_drawn(reader, awkward):
    reader.open(page=[page_id(awkward, "Mercury"), 424242, page_id(awkward, "Łódź")])
    expect(reader["#pages .series"]).to_have_count(2)
    expect(reader["#pages .absent"]).to_contain_text("Page 424242 is not")
    reader.complaints[:] = [complaint for complaint in reader.complaints if "404" not in complaint]


def test_days_before_an_articles_creation_are_empty(reader, awkward):
    table = reader.open(page=page_id(awkward, LATE), day="2023-03-01").table("#pages")
    assert next(row["date"] for row in table if row[LATE]) == str(LATE_DAY)
    expect(reader["#pages .facts dd"].first).to_have_text("not yet created")
    expect(reader["#pages svg"]).to_contain_text("Not yet created")


def test_a_static_copy_says_what_it_lacks(visit, static_address):
    reader = visit(static_address).open(theme="Theme_9", day="2023-03-01", rank="excess", page=424242)
    expect(reader["#day .message"]).to_contain_text("This copy ranks against normal only on")
    expect(reader["#coverage"]).to_contain_text("What this copy lacks")
    expect(reader["#pages .absent"]).to_contain_text("not among the articles that this copy holds")
    expect(reader["#pages a"]).to_have_attribute("href", "https://en.wikipedia.org/?curid=424242")


def test_the_server_explains_any_day_and_a_dip_by_what_fell(live_reader):
    days = live_reader.open(theme="Science", rank="excess").table("#daily")
    dip = min((day for day in days if day["excess"]), key=lambda day: float(day["excess"]))
    live_reader["#day input"].fill(dip["date"])
    expect(live_reader["#day [aria-pressed=true]"]).to_have_text("Below normal")
    table = live_reader.settle().table("#day")
    assert all(float(row["weighted_excess"]) < 0 for row in table if row["page_id"])
    assert sum(float(row["weighted_excess"]) for row in table) == pytest.approx(float(dip["excess"]), abs=1)


def test_a_newcomer_reaches_elizabeth_ii_in_two_clicks(mirror_reader):
    reader = mirror_reader.open()
    event = reader[".event"].filter(has_text="Elizabeth II").first
    expect(event).to_be_in_viewport()
    event.click()
    link = reader.settle()["#story"].get_by_role("link", name="Elizabeth II", exact=True).first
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
