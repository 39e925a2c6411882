"""A story's own place, against `events --pages` and `explain`."""

from datetime import timedelta

import pytest
from playwright.sync_api import expect

from tests.dashboard.awkward_wiki import STORY, STORY_DAY
from tests.dashboard.test_articles import page_id


def shown_pages(reader):
    titles, parts = (reader[f"#story .story-pages {part}"].all_inner_texts() for part in ("a", ".excess"))
    return [(title.replace(" ", "_"), int(part.replace(",", ""))) for title, part in zip(titles, parts, strict=True)]


def rounded(titles, excess):
    return [(title, round(part)) for title, part in zip(titles, excess, strict=True)]


@pytest.mark.quick
def test_a_story_has_the_pages_and_numbers_of_the_commands(reader, awkward):
    reader.open()[".event"].filter(has_text="Particle 0").click()
    expect(reader["#story h2"]).to_have_text("Particle 0")
    listed = awkward.events(pages=True).query("title == 'Particle_0'")
    explained = awkward.explain("Particle_0", STORY_DAY).dropna(subset="page_id")
    assert list(listed["page"]) == list(STORY)
    assert shown_pages(reader) == rounded(listed["page"], listed["excess"]) == rounded(STORY, explained["excess"])
    expect(reader[".story-summary"]).to_contain_text(f"3 pages had {listed['excess'].sum():,.0f} views above normal")
    expect(reader["#story .stacked"]).to_have_count(3)
    table = reader.table("#story")
    sums = [sum(float(row["excess"]) for row in table if row["page"] == title) for title in STORY]
    assert sums == pytest.approx(list(listed["excess"]), abs=0.5)


def test_a_story_says_how_its_pages_link_and_opens_them(reader, awkward):
    reader.open(story=f"{page_id(awkward, 'Particle_0')}_{STORY_DAY}")
    expect(reader["#story .links"]).to_have_text(
        [
            "Links to Particle 1 · Particle 2. 1 of the others links to it.",
            "Links to Particle 0 · Particle 2. 1 of the others links to it.",
            "Links to none of the others. 2 of the others link to it.",
        ]
    )
    reader["#story"].get_by_role("link", name="Particle 2").click()
    expect(reader["#pages .facts div"].first).to_have_text("18 Apr 202330,000")
    reader.page.keyboard.press("Escape")
    expect(reader["#pages"]).to_be_hidden()
    expect(reader["#story h2"]).to_be_visible()


def test_any_of_its_pages_and_days_is_an_address_of_a_story(reader, awkward):
    """So an address outlives new days that give the story another name or peak."""
    page = page_id(awkward, "Particle_2")
    expect(reader.open(story=f"{page}_{STORY_DAY + timedelta(1)}")["#story h2"]).to_have_text("Particle 0")
    expect(reader.open(story=f"{page}_2024-01-10")["#story .message"]).to_contain_text("story")
    expect(reader["#story .story-pages"]).to_have_count(0)
    reader.complaints[:] = [complaint for complaint in reader.complaints if "404" not in complaint]


def test_a_broad_shift_lists_the_pages_that_explain_gives_for_its_theme(mirror, mirror_reader):
    shift = next(story for story in mirror.events(100).fillna({"title": ""}).itertuples() if not story.title)
    explained = mirror.explain(shift.theme, start=shift.start, end=shift.end, seeds=0, pages=15).dropna(
        subset="page_id"
    )
    reader = mirror_reader.open()
    reader[".event"].nth(shift.rank - 1).click()
    expect(reader[".story-summary"]).to_contain_text(f"{shift.excess:,.0f} views above normal")
    assert shown_pages(reader) == rounded(explained["title"], explained["excess"])


def test_what_the_list_leaves_out_is_named_with_its_own_flag(mirror, mirror_reader):
    flagged = mirror.events(100, bots=True).dropna(subset="flag")
    verdicts = flagged.groupby(flagged["flag"].str.partition(":")[0])["title"].first()
    assert set(verdicts.index) == {"likely bot", "likely bot, or a rename"}
    reader = mirror_reader.open()
    for verdict, title in verdicts.items():
        expect(reader[".left-out"]).to_contain_text(f"Left out ({verdict}): {title.replace('_', ' ')}")
