"""The clues from the counts, on a wiki whose causes are planted."""

import json
from datetime import date, timedelta

import numpy as np
import pytest

from tests.kit.commands import cli
from tests.kit.curves import Curves
from tests.kit.source import SourceFolder, row
from wiki_attention.base.errors import UsageError
from wiki_attention.statistics.baselines import Residuals
from wiki_attention.statistics.rises import has_risen

GAP = date(2022, 2, 10)
OCCASIONS = {
    "Otter": ("on 31 May", ["2020-05-31", "2021-05-31", "2022-05-31", "2023-05-31"]),
    "Turkey": ("on the fourth Thursday of November", ["2020-11-26", "2021-11-25", "2022-11-24", "2023-11-23"]),
    "Poppy": ("on the last Monday of May", ["2020-05-25", "2021-05-31", "2022-05-30", "2023-05-29"]),
    "Bun": ("2 days before Easter Sunday", ["2020-04-10", "2021-04-02", "2022-04-15", "2023-04-07"]),
    "Eid": ("around this day of the Islamic calendar", ["2020-05-24", "2021-05-13", "2022-05-02", "2023-04-21"]),
    "Lamp": (
        "around this day of a lunisolar calendar, such as the Hindu, Jewish or Chinese,",
        ["2020-11-14", "2021-11-04", "2022-10-24", "2023-11-12"],
    ),
}


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    curves, rng = Curves("2020-01-01", 1461), np.random.default_rng(0)

    def on(days, height):
        return height * np.isin(np.array(curves.days, "datetime64[D]"), np.array(days, "datetime64[D]"))

    for title, (_, days) in OCCASIONS.items():
        curves.add(title, 1000 + on(days, 2000))
    curves.add("Singer", 2000 + curves.news("2021-03-10", 400_000, 1) + on(["2023-03-10"], 9000))
    curves.add("Band", 1000 + curves.news("2021-03-10", 100_000, 1))
    curves.add("Hometown", 30 + on(["2021-03-10"], 90))
    curves.add("Elsewhere", 30 + on(["2021-03-10"], 90))
    curves.add("Virus", 1000)
    curves.add("Bug", on(["2022-06-06"], 3000), to="Virus")
    curves.add("Scraped", 1000)
    curves.add("Scraped", on(["2022-07-07"], 50_000), desktop=1)
    curves.add("Restless", 1000 * rng.lognormal(0, 0.1, 1461) * (1 + 4 * (rng.random(1461) < 0.1)))
    curves.add("Final", 1000 + on(["2022-09-01"], 600) + on(["2022-09-02"], 9000) + on(["2022-09-03"], 20_000))
    curves.add("Main_Page", 1_000_000)
    curves.wiki.link("Singer", "Band")
    curves.wiki.link("Singer", "Hometown")
    curves.wiki.link("Band", "Singer")
    source = SourceFolder(tmp_path_factory.mktemp("planted"))
    return curves.stored(source, gaps=[GAP]), source


@pytest.fixture
def project(planted):
    planted[1].messages.text = ""
    return planted[0]


def clues(project, *arguments, **options):
    table = project.spike(*arguments, **options)
    assert list(table.columns) == ["clue", "finding"]
    return dict(zip(table.clue, table.finding, strict=True))


@pytest.mark.parametrize("title", OCCASIONS)
def test_a_yearly_rise_is_found_by_its_own_calendar(project, title):
    words, days = OCCASIONS[title]
    found = clues(project, title, days[-1])
    assert found["recurs"] == (
        f"It also rose {words} in 3 of 3 earlier years (2020, 2021 and 2022), typically to 3.0 times normal."
    )
    assert "story" not in found and "bots" not in found


def test_later_years_are_not_taken_for_earlier_ones(project):
    found = clues(project, "Otter", "2020-05-31")
    assert "recurs" not in found and "3 of 3 later years" in found["returns"]
    assert "Not known (recurs): The counts have no earlier year" in project.reporter.text


def test_a_page_that_rises_at_random_seldom_recurs(project):
    days = [date(2023, 1, 5) + timedelta(9 * step) for step in range(30)]
    assert sum("recurs" in clues(project, "Restless", day) for day in days) <= 2


def test_without_a_date_the_largest_spike_is_taken(project):
    found = clues(project, "Singer")
    assert found["size"] == "“Singer” had 402,000 views on 10 March 2021, 201 times its normal 2,000."
    assert "in counts from 1 January 2020, it never had as many" in found["past"]
    assert "2,000 views on 9 March and 202,000 views on 11 March" in found["course"]
    assert "400,000 of the story's 500,000 extra views. With it rose “Band” (+100,000)." in found["story"]
    assert "recurs" not in found


def test_a_period_is_searched_and_an_anniversary_is_named(project):
    found = clues(project, "Singer", "2023")
    assert "11,000 views on 10 March 2023" in found["size"]
    assert found["anniversary"] == "Its busiest day until then was 2 years earlier, on 10 March 2021."


def test_a_slight_swell_is_a_modest_rise_and_not_the_start_of_the_spike_after_it(project):
    assert clues(project, "Final", "2022-09-01")["size"].endswith("a modest rise, though well beyond its usual swings.")
    found = clues(project, "Final", "2022-09-03")
    assert found["size"].endswith("21 times its normal 1,000.")
    assert found["course"].startswith("The rise began on 2 September.")
    assert found["past"].endswith("never had as many. Its busiest day was 1 September 2022, with 1,600 views.")


def test_a_day_that_is_marked_as_a_spike_is_a_rise_however_restless_the_page():
    residuals = Residuals(np.array([[3000.0, 2999]]), np.full((1, 2), 1000.0), np.full((1, 2), 0.5))
    assert has_risen(residuals).tolist() == [[True, False]]


def test_the_numbers_are_those_of_the_other_answers(project):
    day = "2021-03-12"
    found, own = clues(project, "Band", day), project.views("Band", day, day, baseline=True).iloc[0]
    assert f"{own.views:,} views" in found["size"] and f"normal {own.baseline:,.0f}." in found["size"]
    story = project.events(start=day, end=day).iloc[0]
    assert f"story “{story.title}”" in found["story"] and f"story's {story.excess:,.0f} extra" in found["story"]
    assert "highest on 10 March with 101,000 views" in found["course"]


def test_a_rise_too_small_for_a_story_is_traced_to_the_news_that_links_to_it(project):
    found = clues(project, "Hometown")
    assert "story" not in found and found["links"].endswith("link to it: “Singer” (+400,000).")
    assert "links" not in clues(project, "Elsewhere")


def test_the_redirect_that_carried_a_rise_is_named(project):
    assert clues(project, "Virus")["redirect"].startswith("75% of its views came through “Bug”")
    assert "redirect" not in clues(project, "Virus", "2022-06-07")
    assert "redirect" not in clues(project, "Hometown") and "Not known (redirect)" in project.reporter.text


def test_a_bot_gets_the_flag_of_the_rankings(project):
    found = clues(project, "Scraped", "2022-07-07")
    flag = project.top("2022-07-07").set_index("title").flag["Scraped"]
    assert found["bots"] == f"The day is flagged as {flag}."
    assert found["device"].startswith("Desktops gave 99% of its views")


def test_an_ordinary_day_is_called_one(project):
    found = clues(project, "Otter", "2023-06-02")
    assert found["size"].endswith("1.0 times its normal 1,000. That is no unusual rise for this page.")
    assert found["course"] == "The page rose on 31 May 2023, to 3,000 views."
    assert "Not found (bots)" in project.reporter.text and "need --online" in project.reporter.text


@pytest.mark.parametrize("day", [GAP, "2012-02-29", "2031-01-01"])
def test_a_day_without_counts_is_not_zero(project, day, tmp_path):
    found = clues(project, "Otter", day, chart=tmp_path / "chart.svg")
    assert list(found) == ["size"] and "has no count on" in found["size"]


def test_a_store_without_a_snapshot_answers_by_title(source):
    source.views("2023-01", [row("Otter", 1, {day: 900 if day == 30 else 100 for day in range(1, 32)})])
    project = source.project("2023-01-01", "2023-01-31")
    project.ingest()
    assert "900 views on 30 January 2023, 9.0 times" in clues(project, "Otter")["size"]
    assert "Not known (story)" in source.messages.text


def test_the_first_days_and_the_main_page_are_answered(project):
    assert "no normal level" in clues(project, "Otter", "2020-01-01")["size"]
    assert "1,000,000 views" in clues(project, "Main Page", "2021-03-10")["size"]


def test_an_unknown_title_gets_a_suggestion(project):
    with pytest.raises(UsageError, match=r"'Singr' is not in the snapshot.*Singer"):
        project.spike("Singr")


def test_the_chart_holds_every_clue_and_its_record_the_days(project, tmp_path):
    found = clues(project, "Singer", chart=tmp_path / "singer.svg")
    drawn = (tmp_path / "singer.svg").read_text("utf-8")
    assert "Singer on 10 March 2021" in drawn and all(f">{name.capitalize()}<" in drawn for name in found)
    assert "checked:" in drawn and "--online" not in drawn
    facts = json.loads(next(tmp_path.glob("*.json")).read_bytes())["spike"]
    assert facts["views"][facts["days"].index("2021-03-10")] == 402_000


def test_why_with_a_date_points_to_spike(project):
    with pytest.raises(UsageError, match='wiki-attention spike "Otter" 2023-05-31'):
        project.why(["Otter", "31 May 2023"])


def test_the_command_needs_no_date(planted):
    done = cli("spike", "Singer", cwd=planted[1].home)
    assert done.stdout.splitlines()[0] == "clue,finding" and "10 March 2021" in done.stdout


def test_findings_are_wrapped_on_a_terminal(planted, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    lines = cli("spike", "Singer", "--format", "table", cwd=planted[1].home).stdout.splitlines()
    assert max(map(len, lines)) <= 60
    assert "10 March 2021, 201 times its normal 2,000." in " ".join(" ".join(lines).split())


def test_without_page_links_no_story_is_asserted(mirror):
    found = clues(mirror, "Willow Smith", "2022-03-28")
    assert found["story"].startswith("Similar pages rose at the same time, perhaps by coincidence")
    # His birthday, on which another player was in the news.
    assert "story" not in clues(mirror, "David Beckham", "2017-05-02")


def test_a_restless_pages_record_day_is_not_called_ordinary(mirror):
    assert clues(mirror, "Tottenham Hotspur F.C.", "2016-05-02")["size"].endswith("2.8 times its normal 10,118.")


def test_world_elephant_day_recurs_in_the_real_counts(mirror):
    assert "on 12 August" in clues(mirror, "Elephant", "2023-08-12")["recurs"]
