from datetime import date

import pytest

from tests.kit import cli_process, read_csv, tree_bytes
from tests.kit.source import Wiki, row
from tests.older_tools.hourly import cut, plain_count, plain_title, put, put_day
from wiki_attention import Project
from wiki_attention.base.errors import UsageError, WikiAttentionError


def days(project):
    """Each stored day's status and total."""
    store = project.workspace().views
    return {str(day): (store.status(day).value, store.total(day)) for day in store.days}


@pytest.fixture
def project(tmp_path, messages):
    return Project(None, tmp_path / "data", source=str(tmp_path / "source"), reporter=messages)


def test_days_are_utc_and_know_their_hours(project, messages, tmp_path):
    folder = tmp_path / "files"
    put_day(folder / "any/layout", "2015-02-28", "en Flu 7 0", "en.b Flu 1 0", "en.m Flu 3 0", "en.m.d Flu 9 0")
    put(folder, "20150228-010001", "en Flu 9 0")
    cut(put_day(folder, "2015-03-02", "en Flu 1 0", hours=range(1, 22))[0])
    put_day(folder, "2015-03-03", "de Flu 1 0")
    before = tree_bytes(folder)
    for _ in range(2):
        with pytest.raises(WikiAttentionError, match=r"20150302-010000.gz: cut"):
            project.ingest(files=folder)
        assert days(project) == {
            "2015-02-28": ("complete", 240),
            "2015-03-01": ("missing", 0),
            "2015-03-02": ("partial", 20),
            "2015-03-03": ("missing", 0),
        }
    assert messages.text.count("read from hourly files") == 1
    assert "2015-03-02: the files count desktop views only" in messages.text
    assert tree_bytes(folder) == before

    put_day(folder, "2015-03-02", "en Flu 1 0")
    project.ingest(files=folder)
    assert days(project)["2015-03-02"] == ("complete", 24)


def test_a_day_is_never_made_of_two_sources(source, messages):
    folder, project = source.home / "files", source.project("2015-06-01", "2015-06-01")
    source.views("2015-06-01", [row("A", 1, {1: 5})])
    project.ingest()
    for day, hours in (("2015-06-01", 24), ("2015-06-02", 24), ("2015-06-03", 23)):
        put_day(folder / "raw", day, "en A 1000 0")
        put_day(folder / "pagecounts-all-sites", day, "en A 100 0")
        put_day(folder, day, "en A 1 0", kind="pageviews", hours=range(1, hours + 1))
    project.ingest(files=folder)
    expected = {"2015-06-01": ("complete", 5), "2015-06-02": ("complete", 24), "2015-06-03": ("complete", 2400)}
    assert days(project) == expected

    put(source.home / "few", "20150602-050000", "en A 7 0")
    project.ingest(files=source.home / "few")
    assert days(project) == expected


def test_access_methods(tmp_path):
    put_day(tmp_path / "files", "2016-01-01", "en A 7 0", "en.m A 3 0", "en.m B 1 0", kind="pageviews")
    desktop = Project(None, tmp_path, pageviews={"access": "desktop"})
    desktop.ingest(files=tmp_path / "files")
    assert desktop.top()[["title", "views"]].values.tolist() == [["A", 168]]
    with pytest.raises(UsageError, match="do not tell"):
        Project(None, tmp_path, pageviews={"access": "mobile-app"}).ingest(files=tmp_path / "files")


@pytest.mark.parametrize("is_remote", [False, True])
def test_a_run_reaches_back_before_pageview_complete(source, server, is_remote):
    wiki = Wiki()
    page_id = wiki.page("Women's_chess", "Games")
    wiki.redirect("Chess_(women)", "Women's_chess")
    wiki.category("Games")
    source.dumps(wiki)
    source.themes({"Play": ["Games"]})
    lines = "en Chess_%28women%29 1 0", "en Special:Random 5 0", "en Women%27s_chess 4 0", "en women's%20chess 2 0"
    put_day(source.root, "2011-11-28", *lines, dataset="pagecounts-raw", hours=range(2, 25))
    put_day(source.root, "2011-11-30", *lines, dataset="pagecounts-raw", hours=range(1, 49))
    source.views("2011-12-01", [row("Women's_chess", page_id, {1: 5})])
    before = tree_bytes(source.root)
    project = source.project("2011-11-28", "2011-12-01", source=server.url if is_remote else "source")
    project.run()
    assert [each["Play"] for each in read_csv(source.processed / "macro_views_wide.csv")] == ["", "", "168", "5"]
    assert "2011-11-29 01:00 to 2011-11-30 00:00" in source.messages.text
    assert not list((source.home / "data").rglob("pagecounts-2*"))
    assert tree_bytes(source.root) == before

    server.requests.clear()
    project.run()
    assert server.asked("pagecounts-2", None) == []


@pytest.mark.slow
def test_real_files_without_a_config_or_snapshot(real, tmp_path):
    folder = real / "hourly/pagecounts-raw/2012"
    done = cli_process("ingest", "--files", folder, "--data", "data", cwd=tmp_path, env={"TZ": "America/Los_Angeles"})
    assert "2012-10-27 00:00 to 2012-10-28 00:00" in done.stderr
    project = Project(None, tmp_path / "data")
    counts = plain_count(folder.rglob("*.gz"))
    stored = days(project)
    assert sum(total for _, total in stored.values()) == sum(counts.values())
    assert [stored[f"2012-10-{day}"][0] for day in range(25, 31)] == [
        "complete", "partial", "missing", "complete", "complete", "partial"
    ]  # fmt: skip
    day = date(2012, 10, 29)
    expected = sum(n for (at, title), n in counts.items() if at == str(day) and plain_title(title) == "Hurricane_Sandy")
    assert project.views("hurricane Sandy", start=day, end=day)["views"].tolist() == [expected]
    assert project.trending("2012-11-05")["title"][0] == "Hurricane_Sandy"
