"""Monthly and daily files of one month: gaps, merges, reissues, and files that were cut at the line limit."""

import os
from datetime import date, timedelta

import pytest

from tests.kit import read_csv
from tests.kit.dumps import QUICK
from tests.kit.server import DumpServer
from tests.kit.source import row
from tests.older_tools.hourly import put_day
from wiki_attention.base.dates import today
from wiki_attention.base.errors import UsageError, WikiAttentionError
from wiki_attention.ingest import line_limit
from wiki_attention.store.views import ViewStore

JANUARY = range(1, 32)


@pytest.fixture(params=["folder", "server"])
def open_project(request, source):
    """Opens the project on the source folder itself, or on a server in front of it."""
    server = DumpServer(source.root)
    location = server.url if request.param == "server" else "source"
    yield lambda *dates, **settings: source.project(*dates, source=location, retry=QUICK, **settings)
    server.stop()


def monthly(source, days, views, month="2024-01"):
    return source.views(month, [row("Otter", 10, dict.fromkeys(days, views))])


def daily(source, days, views, month="2024-01"):
    return [source.views(f"{month}-{day:02}", [row("Otter", 10, {1: views})]) for day in days]


def totals(project):
    store = project.workspace().views
    return [store.total(day) for day in store.days]


def names(project):
    return sorted(path.stem for path in project.workspace().views.agent_folder("user").iterdir())


def test_stored_days_outlive_a_monthly_file_that_lacks_them(source, open_project):
    files = daily(source, range(20, 32), 3)
    open_project("2024-01-20", "2024-01-31").ingest()
    for file in files:
        file.unlink()
    monthly(source, range(1, 30), 5)
    project = open_project()
    project.ingest()
    assert (totals(project), names(project)) == ([5] * 29 + [3] * 2, ["2024-01"])


def test_a_gap_in_a_monthly_file_is_filled_at_once_or_when_its_file_appears(source, open_project):
    monthly(source, set(JANUARY) - {10, 20}, 5)
    daily(source, [10], 3)
    project = open_project()
    project.ingest()
    assert (totals(project)[9], totals(project)[19]) == (3, 0)
    assert "no user views for 2024-01-20\n" in source.messages.text
    assert (project.plan()["days_to_read"], project.plan()["absent_days"]) == (None, "2024-01-20")

    daily(source, [20], 4)
    assert project.plan()["days_to_read"] == "2024-01-20"
    project.ingest()
    assert (sum(totals(project)), names(project)) == (29 * 5 + 3 + 4, ["2024-01"])
    assert not list(source.home.rglob("*.absent.json"))


def test_a_daily_file_without_the_wiki_is_read_once(source, open_project):
    monthly(source, range(1, 31), 5)
    source.views("2024-01-31", [row("Loutre", 10, {1: 3}, project="fr.wikipedia")])
    project = open_project()
    project.ingest()
    assert project.status()["missing_days"] == "2024-01-31"
    assert project.plan()["daily_files"] == 0


def test_a_daily_run_merges_each_month_as_it_ends(small, open_project):
    project = open_project("2024-02-01", "latest")
    daily(small, range(1, 29), 3, "2024-02")
    project.run()
    assert len(names(project)) == 28
    daily(small, [29], 4, "2024-02")
    daily(small, [1], 6, "2024-03")
    project.run()
    assert names(project) == ["2024-02", "2024-03-01"]
    assert project.views("Otter")["views"].tolist() == [3] * 28 + [4, 6]
    assert project.plan()["days_to_read"] is None
    assert [day["date"] for day in read_csv(project.export("latest", "latest") / "ledger.csv")][-1] == "2024-03-01"


def test_a_reissued_file_replaces_the_days_that_it_has_and_no_others(source, open_project):
    monthly(source, JANUARY, 5)
    (first,) = daily(source, [1], 3, "2024-02")
    project = open_project("2024-01-01", "2024-02-01")
    project.ingest()
    monthly(source, range(1, 30), 7)
    source.views("2024-02-01", [row("Loutre", 10, {1: 3}, project="fr.wikipedia")])
    os.utime(first, (2e9, 2e9))
    project.ingest(refresh=True)
    assert totals(project) == [7] * 29 + [5, 5, 3]
    assert "lacks 2024-01-30 to 2024-01-31; the stored views are kept" in source.messages.text
    assert "lacks 2024-02-01; the stored views are kept" in source.messages.text


def test_a_reissued_day_of_a_merged_month_is_read_alone(source, open_project):
    daily(source, JANUARY, 3)
    project = open_project()
    project.ingest()
    os.utime(*daily(source, [2], 9), (2e9, 2e9))
    project.ingest(refresh=True)
    assert (totals(project), names(project)) == ([3, 9] + [3] * 29, ["2024-01"])
    project.ingest(refresh=True)
    assert source.messages.text.endswith("Views: 1 file read\nViews are current\n")


def test_a_damaged_merged_month_is_replaced_only_by_all_of_its_days(source, open_project):
    *_, last = daily(source, JANUARY, 3)
    project = open_project()
    project.ingest()
    path, dump = project.workspace().views.files[0].path, last.read_bytes()
    damaged = path.read_bytes()[:-1]
    path.write_bytes(damaged)
    last.write_bytes(dump[:-9])
    with pytest.raises(WikiAttentionError, match=last.name):
        project.ingest()
    assert (path.read_bytes(), names(project)) == (damaged, ["2024-01"])
    last.write_bytes(dump)
    project.ingest()
    assert (totals(project), names(project)) == ([3] * 31, ["2024-01"])


def test_a_reader_that_meets_a_merge_sees_every_day_once(source, monkeypatch):
    daily(source, JANUARY, 3)
    source.project(end="2024-01-30").ingest()
    project, paths = source.project(), ViewStore.paths

    def merged_meanwhile(*arguments):
        listed = paths(*arguments)
        monkeypatch.undo()
        project.ingest()
        return listed

    monkeypatch.setattr(ViewStore, "paths", merged_meanwhile)
    assert totals(project) == [3] * 31


def wikis(counts, last):
    """The rows of a file, up to and including one of them."""
    pages = [("de.wikipedia", "Otter"), ("zh.wikipedia", "A"), ("zh.wikipedia", "B"), ("zu.wikipedia", "Z")]
    return [row(title, None, counts, project=project) for project, title in pages[:last]]


@pytest.mark.parametrize(("last", "monthly_files"), [(1, 0), (2, 0), (4, 1)], ids=["missing", "short", "whole"])
def test_a_monthly_file_cut_at_the_line_limit_gives_way_to_daily_ones(source, open_project, last, monthly_files):
    source.views("2014-02", wikis(dict.fromkeys(range(1, 29), 1), last))
    for day in range(1, 29):
        source.views(f"2014-02-{day:02}", wikis({1: 1}, 4))
    project = open_project("2014-02", "2014-02", project="zh.wikipedia")
    assert project.plan()["monthly_files"] == monthly_files
    project.ingest()
    assert totals(project) == [2] * 28
    assert ("it is cut off before the end of zh.wikipedia" in source.messages.text) != monthly_files


def test_without_daily_files_a_large_file_must_reach_the_last_language(source, monkeypatch):
    source.views("2014-02", wikis({1: 1}, 2))
    project = source.project("2014-02", "2014-02", project="zh.wikipedia")
    assert project.plan()["monthly_files"] == 1
    monkeypatch.setattr(line_limit, "_FEWEST_BYTES_AT_THE_LIMIT", 10)
    assert project.plan()["absent_days"] == "2014-02-01 to 2014-02-28"


def test_plan_and_run_agree_on_hourly_days(source, open_project):
    put_day(source.root, "2011-11-28", "en Otter 1 0", dataset="pagecounts-raw", hours=range(1, 21))
    put_day(source.root, "2011-11-30", "en Otter 1 0", dataset="pagecounts-raw")
    project = open_project("2011-11-28", "2011-11-30")

    def planned(project):
        return [project.plan()[name] for name in ("hourly_files", "days_to_read", "absent_days")]

    assert planned(project) == [44, "2011-11-28, 2011-11-30", "2011-11-29"]
    project.ingest()
    assert (totals(project), planned(project)) == ([20, 0, 24], [0, None, "2011-11-29"])
    put_day(source.root, "2011-11-28", "en Otter 1 0", dataset="pagecounts-raw")
    assert planned(project) == [24, "2011-11-28", "2011-11-29"]
    project.ingest()
    assert totals(project) == [24, 0, 24]
    assert planned(open_project("2011-11-28", "2011-11-30", pageviews={"access": "mobile-web"}))[0] == 0


def test_latest_and_yesterday(source, open_project):
    monthly(source, JANUARY, 5)
    project = open_project("2024-01-01", "2024-01-15")
    assert project.plan("latest", "latest")["days_to_read"] == "2024-01-01 to 2024-01-31"
    daily(source, [1, 2], 3, "2024-02")
    project.ingest("latest", "latest")
    assert project.workspace().views.days == [date(2024, 2, 2)]
    assert project.plan("2024-02", "latest")["days_to_read"] == "2024-02-01"
    with pytest.raises(UsageError, match="2024-02-02, is after the end"):
        project.plan("latest")

    yesterday = today() - timedelta(1)
    source.views(str(yesterday), [row("Otter", 10, {1: 3})])
    assert project.plan("yesterday", "yesterday")["days_to_read"] == str(yesterday)
    assert open_project("latest", "latest").plan()["days_to_read"] == str(yesterday)
