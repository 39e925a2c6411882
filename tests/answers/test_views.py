import json
import shutil
from datetime import date
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

from tests.answers.wikis import AWKWARD, QUAKE, records
from tests.kit import cli, cli_process
from tests.kit.source import Wiki, row
from wiki_attention import Project
from wiki_attention.base.errors import UsageError

DAY = {"start": "2020-01-06", "end": "2020-01-06"}


def test_every_title_has_a_row_and_a_status(story):
    titles = ["blue whale", "Blue_Whale", "Lost", "Special:Search", "Quicksilver", "Main Page", "Atlantis", "-"]
    assert records(story.project.views(titles, **DAY, details=True), "title", "views", "status", "page") == [
        ("Blue_whale", 100_000, "complete", "Blue_whale"),
        ("Blue_Whale", None, "unknown", None),
        ("Lost", None, "broken_redirect", None),
        ("Special:Search", None, "not_article", None),
        ("Quicksilver", 100, "complete", "Mercury"),
        ("Main_Page", 1_800_000, "complete", "Main_Page"),
        ("Atlantis", 0, "complete", "Atlantis"),
        ("-", None, "unknown", None),
    ]
    assert "Blue_Whale (did you mean Blue_whale?)" in story.said and "Quicksilver -> Mercury" in story.said


@pytest.mark.parametrize(
    "text",
    [
        "https://en.wikipedia.org/wiki/C%2B%2B#History",
        "en.m.wikipedia.org/wiki/C++?useskin=vector",
        "https://en.wikipedia.org/w/index.php?title=C%2B%2B&action=history",
        " c++ ",
    ],
)
def test_pasted_urls(story, text):
    assert records(story.project.views(text, **DAY)) == [("2020-01-06", "C++", 20, "complete")]


def test_another_wiki_s_url_does_not_get_this_wiki_s_views(story):
    found = story.project.views("https://de.wikipedia.org/wiki/Jazz", **DAY)
    assert records(found, "views", "status") == [(None, "other_wiki")]


def test_periods_that_are_cut_or_have_gaps_are_partial(story):
    assert records(
        story.project.views("Blue whale", "2019-12", "2020-04-02", by="month"), "period", "views", "status"
    ) == [
        ("2019-12-01", None, "missing"),
        ("2020-01-01", 3_100_000, "complete"),
        ("2020-02-01", 2_800_000, "partial"),
        ("2020-03-01", 3_100_000, "complete"),
        ("2020-04-01", 200_000, "partial"),
    ]
    assert "missing days, left out: 2019-12-01 to 2019-12-31, 2020-02-12" in story.said
    weeks = story.project.views("Blue whale", end="2020-01-12", by="week")
    assert records(weeks, "period", "views", "status") == [
        ("2019-12-30", 500_000, "partial"),
        ("2020-01-06", 700_000, "complete"),
    ]


def test_per_million_is_a_ratio_of_sums(story):
    pages = story.project.views("Jazz", by="month", per_million=True, details=True)
    totals = story.project.totals(by="month")
    assert list(pages.per_million) == pytest.approx(list(pages.views / totals.views * 1e6))
    assert set(pages.wikidata) == {"Q8341"} and pages.hours[1] == 28 * 24
    assert (totals.desktop + totals.mobile_web == totals.views).all() and totals.desktop_share[0] == 0.5


def test_a_category_with_depth_and_exclusions(story):
    def titles(**options):
        return list(story.project.views(category="Category:earth", **DAY, **options).title)

    assert titles() == ["Blue_whale"]
    assert "a greater depth would add 1 more" in story.said
    assert titles(depth=1) == ["Blue_whale", "Great_quake", "Namazu", "Tsunami"]
    assert titles(depth=99) == ["Atlantis", "Blue_whale", "Great_quake", "Namazu", "Tsunami"]
    assert titles(depth=99, exclude_category="Myths", exclude_title="Tremor") == ["Blue_whale", "Tsunami"]
    with pytest.raises(UsageError, match="did you mean Quakes"):
        story.project.views(category="Quaks")


def test_a_page_counts_once_in_its_group(story):
    groups = {"music": ["Jazz", "jazz", "Opera", "Typo"], "metal": ["Mercury", "Quicksilver"], "none": "Typo"}
    assert records(story.project.views(groups=groups, sum_groups=True, **DAY), "group", "views", "status", "pages") == [
        ("music", 80_000, "complete", 2),
        ("metal", 100, "complete", 1),
        ("none", None, "unknown", 0),
    ]
    assert "Mercury = Quicksilver" in story.said


def test_a_page_renamed_twice_has_one_curve_and_its_half_life(story, tmp_path):
    file = tmp_path / "events.csv"
    file.write_text("Event date;Title;Group\n6 April 2020;Tremor;new\n2020-04-05;Tsunami;old\n2020-04-06;Typo;old\n")
    curves = story.project.views(file=file, align="given", before=1, after=3)
    assert records(curves, "period", "date", "views", "excess")[:5] == [
        (-1, "2020-04-05", 0, 0),
        (0, "2020-04-06", 800_000, 800_000),
        (1, "2020-04-07", 634_960, 634_960),
        (2, "2020-04-08", 503_960, 503_960),
        (3, "2020-04-09", 400_000, 400_000),
    ]
    summary = story.project.decay(file=file, after=20)
    assert records(summary, "status", "baseline", "peak_day", "peak_views", "half_life", "group") == [
        ("complete", 0, 0, 800_000, pytest.approx(3), "new"),
        ("complete", 2000, 1, 182_000, 0.1875, "old"),
        ("unknown", None, None, None, None, "old"),
    ]
    assert summary.excess[1] == 180_000
    by_peak = story.project.decay(["Great quake", "Atlantis"])
    assert records(by_peak, "event_date", "status") == [(str(QUAKE), "complete"), (None, "missing")]
    assert story.project.decay({"Tremor": QUAKE}, after=90).status[0] == "partial"


def test_a_page_s_residuals_do_not_depend_on_the_range_asked_for(mirror):
    whole = mirror.views("David Bowie", baseline=True).set_index("period")
    for start, end in (("2016-01-03", "2016-01-12"), ("2019-06-05", "2019-06-20")):
        part = mirror.views("David Bowie", start, end, baseline=True).set_index("period")
        pd.testing.assert_frame_equal(part, whole.loc[start:end])


def test_the_step_between_agents_is_named_and_vanishes_when_they_are_summed(story, tmp_path):
    around = {"start": "2020-04-28", "end": "2020-04-29"}
    story.project.views("Blue whale", end="2020-04-28")
    assert "break" not in story.said
    assert list(story.project.views("Blue whale", **around).views) == [100_000, 90_000]
    assert "a break in the series, 2020-04-29" in story.said
    story.source.messages.text = ""
    both = Project(story.source.config, tmp_path, reporter=story.source.messages, pageviews={"agent": "user,automated"})
    both.run()
    assert list(both.views("Blue whale", **around).views) == [100_000, 100_000]
    assert both.top(1, "2020-04", "2020-05", seed="Earth").views[0] == 6_100_000
    assert "break" not in story.said


def test_titles_stay_text_in_every_format(story, tmp_path):
    arguments = ["views", "--config", story.source.config, "--start", "2020-01-06", "--end", "2020-01-06"]
    assert list(story.project.views(AWKWARD, **DAY).title) == AWKWARD
    assert [row["title"] for row in json.loads(cli(*arguments, "--format", "json", "--", *AWKWARD).stdout)] == AWKWARD
    cli(*arguments, "--out", tmp_path / "out.csv", "--", *AWKWARD)
    lines = (tmp_path / "out.csv").read_text().splitlines()
    assert lines[:5] == [
        "period,title,views,status",
        *(f"2020-01-06,{t},20,complete" for t in ("NaN", "007", "C++", "_=1+1")),
    ]
    cli(*arguments, "--titles", tmp_path / "out.csv", "--out", tmp_path / "again.parquet")
    again = pq.read_table(tmp_path / "again.parquet").to_pydict()
    assert (again["title"], set(again["views"]), set(again["period"])) == (AWKWARD, {20}, {date(2020, 1, 6)})


@pytest.mark.parametrize("arguments", [("views", "Jazz"), ("trending",), ("explain", "Arts", "2020-03-03")])
def test_quick_answers_load_neither_the_compiler_nor_a_database(story, arguments):
    done = cli_process(*arguments, "--config", story.source.config, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "pyarrow" in done.stderr and "numba" not in done.stderr and "duckdb" not in done.stderr


def test_a_main_page_that_the_snapshot_lacks(source):
    wiki = Wiki()
    wiki.page("Otter", "Mammals")
    source.dumps(wiki)
    source.views(
        "2024-01", [row("Main_Page", 77, {1: 5}), row("Special:Search", None, {1: 3}), row("main_Page", None, {1: 2})]
    )
    project = source.project(themes=None)
    project.snapshot()
    project.ingest()
    assert list(project.views(["Otter", "Main Page"], by="month").views) == [0, 7]
    assert project.top().empty


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "name at least one title"),
        ({"titles": [float("nan")]}, "nan is not text"),
        ({"titles": "Jazz", "by": "decade"}, "not one of hour, day, week"),
        ({"titles": "Jazz", "by": "week", "baseline": True}, "single days"),
        ({"titles": "Jazz", "start": "2031"}, "the store spans 2020-01-01 to 2020-05-31"),
        ({"titles": "Jazz", "start": "0001"}, "outside the years"),
        ({"titles": "Jazz", "align": "given"}, "Jazz has no event date"),
        ({"titles": "Jazz", "align": "9999-12-31"}, "outside the years"),
        ({"titles": "Jazz", "align": "peak", "after": 10**9}, "from 0 to 3,660"),
        ({"titles": "Jazz", "exclude_title": "Typo"}, "no such page"),
        ({"file": "absent.csv"}, "absent.csv: No such file"),
    ],
)
def test_wrong_arguments_are_named(story, arguments, cause):
    with pytest.raises(UsageError, match=cause):
        story.project.views(**arguments)


def test_answers_say_how_much_was_read_of_articles_newer_than_the_snapshot(source):
    wiki = Wiki()
    otter = wiki.page("Otter", "Mammals")
    source.dumps(wiki)
    source.views("2024-01", [row("News", otter + 5, {2: 300}), row("Otter", otter, {1: 50, 2: 50})])
    project = source.project(end="2024-01-02", themes=None)
    project.snapshot()
    project.ingest()
    found = project.views("News", "2024-01-01", "latest")
    assert records(found, "views", "status") == [(None, "not_created"), (300, "complete")]
    assert "had 300 of the wiki's 400 views in 2024-01" in source.messages.text


def test_answers_name_the_days_that_the_first_release_stored(source):
    shutil.copytree(Path(__file__).parents[1] / "store" / "format_1", source.home / "data" / "intermediate")
    source.project(themes=None).views("Otter", "2024-01-30", "2024-02-01")
    assert "2024-01-31 to 2024-02-01: Release 0.1 stored these days" in source.messages.text
