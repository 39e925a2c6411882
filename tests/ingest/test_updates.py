"""A source that changes between runs: new days, new runs of SQL dumps, reissued files, and no server at all."""

import json
import os
import shutil

import pytest

from tests.kit import cli, read_csv
from tests.kit.dumps import FEBRUARY, month_lines
from tests.kit.source import row
from wiki_attention.base.errors import WikiAttentionError


def totals(remote):
    return {day["date"]: day["total"] for day in read_csv(remote.source.processed / "ledger.csv")}


def test_a_rerun_with_everything_stored_asks_nothing(remote):
    remote.project("2024-02-01", "2024-02-28").run()
    remote.server.requests.clear()
    remote.project("2024-02-01", "2024-02-28").run()
    assert remote.server.requests == []


def test_without_the_server_a_rerun_fails_only_for_days_it_never_asked_about(remote):
    remote.project().run()
    remote.server.stop()
    remote.project().run()
    assert "could not ask whether absent or outdated days" in remote.source.messages.text
    remote.assert_clean()
    with pytest.raises(WikiAttentionError, match="could not connect"):
        remote.project(end="2024-03-04").run()


def test_latest_fetches_new_days_and_those_that_were_absent(remote):
    remote.project("2024-03-01", "latest").run()
    assert totals(remote) == {"2024-03-01": "1", "2024-03-02": "", "2024-03-03": "3"}
    assert "no user views for 2024-03-02\n" in remote.source.messages.text
    for day in (2, 4):
        remote.source.views(f"2024-03-0{day}", [row("Otter", 10, {1: day})])
    remote.server.requests.clear()
    remote.project("2024-03-01", "latest").run()
    assert list(totals(remote).values()) == [*"1234"]
    assert [each.path[-17:-9] for each in remote.server.asked(".bz2")] == ["20240302", "20240304"]
    assert not list(remote.data.rglob("*.absent.json"))


def test_absent_months_cost_few_requests(remote):
    remote.project().ingest("2023-01", "2024-02")
    assert len(remote.server.asked("/2023", None)) <= 2 * 12 + 1


def test_latest_is_the_newest_finished_run_and_stays_pinned(remote, template):
    for date in ("20240301", "20240401"):
        remote.source.dumps(template.wiki, date=date)
    status = remote.source.root / "enwiki/20240401/dumpstatus.json"
    finished = status.read_text()
    status.write_text(finished.replace("done", "in-progress", 1))
    remote.project("2024-02", "2024-02").run()
    inputs = json.loads((remote.source.processed / "provenance.json").read_bytes())["inputs"]
    tables = [each for each in inputs if each["path"].startswith("enwiki/")]
    assert {each["path"].split("/")[1] for each in tables} == {"20240301"}
    assert all(len(each["sha1"]) == 40 for each in tables)

    status.write_text(finished)
    remote.project().snapshot()
    assert remote.project().status()["snapshot"] == "enwiki 20240301"
    remote.project().snapshot(refresh=True)
    assert remote.project().status()["snapshot"] == "enwiki 20240401"


def test_without_listings_latest_is_dated_by_its_list_of_checksums(remote):
    remote.server.listings = False
    with pytest.raises(WikiAttentionError, match=r"snapshot\.dump_date"):
        remote.project().snapshot()
    sums = f"{'0' * 32}  enwiki-20240201-page.sql.gz\n".encode()
    remote.source.put("enwiki/latest/enwiki-latest-md5sums.txt", sums)
    remote.project().snapshot()
    assert remote.project().status()["snapshot"] == "enwiki 20240201"

    shutil.rmtree(remote.data)
    remote.file("dumpstatus.json").unlink()
    remote.source.put("enwiki/20240201/enwiki-20240201-md5sums.txt", sums)
    with pytest.raises(WikiAttentionError, match="md5 checksum"):
        remote.project().snapshot()


def test_check_remote_finds_reissued_files_and_refresh_reads_them(remote):
    project = remote.project("2024-02", "2024-02")
    project.run()
    assert project.check(remote=True)["problems"] == []
    remote.source.views("2024-02", month_lines(77))
    os.utime(remote.source.table("page"), (2e9, 2e9))
    assert project.check()["problems"] == []

    message = cli("check", "--remote", "--config", remote.source.config, status=1).stderr
    assert f"{FEBRUARY}: reissued" in message
    assert "page.sql.gz: reissued" in message
    assert "ingest --refresh --start 2024-02-01 --end 2024-02-29" in message
    project.ingest(refresh=True)
    project.snapshot(refresh=True)
    project.run()
    assert totals(remote)["2024-02-01"] == "77"
    assert project.check(remote=True)["problems"] == []


def test_check_samples_a_server_and_leaves_nothing(remote):
    facts = remote.project().check()
    assert (facts["view_files_to_read"], facts["problems"]) == (4, [])
    assert facts["page_ids_in_2024-03-03"].startswith("yes")
    assert not remote.data.exists()
