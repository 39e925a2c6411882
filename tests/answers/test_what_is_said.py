"""Answers say what they did, what they left out, and which breaks they cross."""

import logging
from datetime import date

import numpy as np
import pytest

from tests.answers.wikis import records, span
from tests.kit import cli
from tests.kit.curves import Curves
from tests.kit.source import SourceFolder, Wiki, row
from wiki_attention import Project
from wiki_attention.answers.sql import VIEWS, views_named
from wiki_attention.base.errors import UsageError
from wiki_attention.publish import provenance
from wiki_attention.statistics.breaks import breaks_of


@pytest.fixture(scope="module")
def summer(tmp_path_factory):
    """June to September 2016, around the weeks in which the main page was inflated."""
    curves = Curves("2016-06-01", 122)
    for title, day in (("Otter", "2016-06-20"), ("Stoat", "2016-09-25")):
        curves.add(title, 1000 + curves.news(day, 50_000))
    curves.add("Stapler", 900_000 * (np.arange(122) == 30), 1)
    curves.add("Deleted", 2_000_000 * (np.arange(122) == 40), exists=False)
    curves.add("Secret", 700)
    return curves.stored(SourceFolder(tmp_path_factory.mktemp("summer")), exclude={"Secret": "a crawler"})


def messages(frame):
    return "\n".join(frame.attrs["provenance"]["messages"])


@pytest.mark.parametrize(
    ("first", "last", "traits", "starts"),
    [
        ("2015-04-30", "2015-05-01", [], ["2015-05-01"]),
        ("2015-05-01", "2020-04-28", ["de.wikipedia"], []),
        ("2015-05-01", "2020-04-28", ["en.wikipedia"], ["2016-07-20"]),
        ("2015-05-01", "2016-07-01", ["pagecounts"], ["2015-06-15"]),
        ("2010-08-01", "2013-09-01", [], ["2010-09-28", "2011-01-04", "2011-06-14", "2013-08-01"]),
        ("2021-12-01", "2021-12-31", [], []),
        ("2020-01-01", "2025-06-30", ["user"], ["2020-04-29", "2021-06-04", "2024-07-01", "2025-03-01"]),
        ("2020-01-01", "2025-06-30", ["user", "automated"], ["2021-06-04"]),
    ],
)
def test_the_breaks_that_a_range_crosses(first, last, traits, starts):
    assert [str(entry.start) for entry in breaks_of(traits) if entry.is_crossed_by(span(first, last))] == starts


def test_a_break_is_warned_of_only_where_the_days_used_cross_its_edge(summer):
    assert "2016-07-20 to 2016-08-16" in messages(summer.views("Otter", "2016-07", "2016-07"))
    inside = summer.views("Otter", "2016-07-20", "2016-08-16", per_million=True)
    assert "break" not in messages(inside) and "tripled the main page's views" in summer.methods(of=inside)
    for around in (summer.decay(["Otter", "Stoat"], after=4), summer.compare("2016-06", "2016-09")):
        assert "break" not in messages(around) and "no known break" in summer.methods(of=around)


def test_a_session_is_warned_of_a_break_once_and_each_record_has_it(summer, caplog, monkeypatch):
    monkeypatch.setattr(Project(summer.config.files[0]).reporter, "_warned", set())
    with caplog.at_level(logging.WARNING):
        frames = [Project(summer.config.files[0]).totals() for _ in range(2)]
    assert caplog.text.count("a break in the series") == 1 and all("a break" in messages(each) for each in frames)


def test_the_methods_are_those_of_the_code(summer):
    assert "in the 3 weeks on each side of it" in summer.methods(of=summer.series(centred=True))
    assert "in the 5 weeks before it" in summer.methods(of=summer.series())
    stories = summer.methods(of=summer.events(threshold=5))
    for phrase in (
        "A burst began",
        "z of 5",
        "likely bots",
        "left out: Stapler (2016-07-01; likely bot)",
        "“Secret” (a crawler)",
    ):
        assert phrase in stories
    groups = summer.methods(of=summer.compare("2016-06", "2016-09", groups={1: ["Otter", "Stoat", "Yeti"]}))
    assert "The group “1” had 2 pages: “Otter” and “Stoat”. No page was found for “Yeti”." in groups


def test_a_record_is_of_the_store_that_gave_the_counts(source, monkeypatch):
    def publish(views):
        source.views("2024-01", [row("Otter", otter, {1: views})])
        project.ingest(refresh=True)
        return project.provenance()["inputs"]

    def after_another_run(*arguments, **options):
        monkeypatch.undo()
        inputs[10**6] = publish(10**6)
        return provenance.answer_provenance(*arguments, **options)

    wiki = Wiki()
    otter, project = wiki.page("Otter", "Mammals"), source.project(end="2024-01-01")
    source.dumps(wiki)
    project.snapshot()
    inputs = {7: publish(7)}
    monkeypatch.setattr(provenance, "answer_provenance", after_another_run)
    frame = project.views("Otter", end="2024-01-01")
    assert inputs[7] != inputs[10**6] and frame.attrs["provenance"]["inputs"] == inputs[frame.views[0]]


def test_synthetic_data_is_labelled_under_any_config(demo, tmp_path):
    (tmp_path / "config.yaml").write_text("source: .\n")
    project = Project(
        tmp_path / "config.yaml",
        demo.config.paths.intermediate.parent,
        themes=demo.config.themes,
        method=demo.config.method,
    )
    assert "This data is synthetic" in project.digest() and project.methods().startswith("THESE DATA ARE SYNTHETIC")
    assert all("is synthetic" in messages(each) for each in (project.why("Baking"), project.sql("SELECT 1")))


def test_a_ranking_names_a_deleted_page_that_would_have_led_it(summer):
    assert "perhaps because it was deleted: Deleted" in messages(summer.top("2016-07-11"))
    assert "deleted" not in messages(summer.top("2016-07-12"))
    assert "Files, talk pages and other pages that are no articles are left out" in messages(
        summer.views(category="Arts")
    )


def test_a_page_of_the_snapshot_exists_from_its_date(source):
    curves = Curves("2024-12-20", 70)
    curves.add("Otter", 5)
    curves.add("Quiet", 3 * (np.arange(70) >= 62))
    days = curves.stored(source, dumped="20250101").views("Quiet").set_index("period")
    assert records(days.loc[["2024-12-31", "2025-01-01", "2025-02-19"]], "views", "status") == [
        (None, "not_created"),
        *[(0, "complete")] * 2,
    ]


@pytest.mark.parametrize(
    ("query", "views"),
    [
        ("FROM pages WHERE title LIKE '%tables%' OR title = 'tables' -- the ledger", {"pages"}),
        ("SELECT 'é', * FROM \"Ledger\", query_table('seeds')", {"ledger", "seeds"}),
        ("SHOW TABLES", set(VIEWS)),
    ],
)
def test_a_query_prepares_only_the_views_that_it_names(query, views):
    assert views_named(query) == views


def test_dates_that_no_format_has(summer):
    query = "SELECT 'infinity'::DATE AS a, '-infinity'::TIMESTAMP AS b, DATE '2020-01-02' AS c"
    printed = cli("sql", query, "--format", "json", "--config", summer.config.files[0]).stdout
    assert printed.count("null") == 2 and "2020-01-02" in printed
    with pytest.raises(UsageError, match="outside the years 1 to 9999"):
        summer.sql("SELECT DATE '12020-01-02'")


def test_an_argument_that_would_be_ignored_is_refused(summer, tmp_path):
    with pytest.raises(UsageError, match="`compare` has no option 'nonsense'"):
        summer.compare("2016-06", "2016-09", nonsense=0)
    with pytest.raises(UsageError, match="where to look for each page's peak"):
        summer.decay("Otter", "2016-06-01", align=date(2016, 6, 20))
    with pytest.raises(UsageError, match="holds no counts"):
        summer.decay("Nope", chart=tmp_path / "nope.png")
    assert not list(tmp_path.iterdir())
