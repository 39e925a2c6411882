"""What a rerun skips and redoes, and what survives a damaged file."""

import shutil

import pytest

from tests.kit import cli, read_csv, tree_bytes
from tests.kit.source import row
from wiki_attention.base.errors import WikiAttentionError


def times(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock"}


def rewritten(source, action):
    before = times(source.home / "data")
    action()
    return {
        path.relative_to(source.home / "data").parts[:2]
        for path, time in times(source.home / "data").items()
        if before.get(path) != time
    }


def totals(source):
    return {day["date"]: day["total"] for day in read_csv(source.processed / "ledger.csv")}


def test_a_second_run_writes_nothing(small):
    small.project().run(categories=True)
    assert rewritten(small, lambda: small.project().run(categories=True)) == set()


def test_new_themes_need_no_dump_and_leave_no_old_file(small):
    small.project().run()
    shutil.rmtree(small.root)
    small.themes({"Beasts": ["Otters"]})
    (small.processed / "seeds" / "my notes.csv").write_text("mine")
    changed = rewritten(small, small.project().run)
    assert not changed & {("intermediate", "views"), ("intermediate", "snapshot")}
    assert sorted(path.name for path in (small.processed / "seeds").iterdir()) == ["Beasts.csv", "my notes.csv"]
    assert read_csv(small.processed / "macro_views_wide.csv")[0]["Beasts"] == "5"


def test_a_new_snapshot_reads_no_views_and_latest_stays_pinned(small, wiki):
    small.project().run()
    wiki.page("Otter", "Films")
    small.dumps(wiki, date="20240301")
    assert rewritten(small, small.project().run) == set()
    small.project().snapshot(refresh=True)
    assert ("intermediate", "views") not in rewritten(small, small.project().run)
    assert read_csv(small.processed / "macro_views_wide.csv")[0]["Culture"] == "2.5"


def test_a_replaced_view_file_is_read_again(small):
    small.project().run()
    small.views("2024-01", [row("Otter", 10, {1: 77})])
    small.project().run()
    assert totals(small)["2024-01-01"] == "77"


def test_a_deleted_or_edited_export_is_written_again(small):
    clean = tree_bytes(small.project().run())
    (small.processed / "ledger.csv").unlink()
    assert tree_bytes(small.project().run()) == clean
    (small.processed / "seeds/Nature.csv").write_text("oops")
    assert tree_bytes(small.project().run()) == clean | {"kept/1/seeds/Nature.csv": b"oops"}


def test_an_absent_day_is_empty_and_named_and_a_page_without_views_is_zero(small):
    for day in (1, 3):
        small.views(f"2024-03-0{day}", [row("Otter", 10, {1: day})])
    small.project("2024-03-01", "2024-03-04").run()
    assert totals(small) == {"2024-03-01": "1", "2024-03-02": "", "2024-03-03": "3", "2024-03-04": ""}
    assert [day["Culture"] for day in read_csv(small.processed / "macro_views_wide.csv")] == ["0", "", "0", ""]
    assert [day["date"] for day in read_csv(small.processed / "seeds/Nature.csv")] == ["2024-03-01", "2024-03-03"]
    assert "2024-03-02, 2024-03-04" in small.messages.text


def test_dates_limit_the_ingest_and_exports_cover_the_store(small):
    small.views("2024-02", [row("Otter", 10, {29: 2})])
    small.project(end="2024-02-29").run("2024-02-10", "2024-02-11")
    assert (min(totals(small)), totals(small)["2024-02-29"]) == ("2024-02-01", "2")
    small.project().run()
    assert len(totals(small)) == 60


def test_the_cheaper_files_are_read_and_a_month_replaces_its_days(small):
    small.views("2024-01", [row(f"Page_{number}", None, dict.fromkeys(range(1, 32), 1)) for number in range(100, 999)])
    small.views("2024-01-02", [row("Otter", 10, {1: 3})])
    small.project().run("2024-01-02", "2024-01-02")
    assert totals(small) == {"2024-01-02": "3"}
    small.project().run()
    assert set(totals(small).values()) == {"899"}
    assert [path.name for path in (small.home / "data/intermediate/views/en.wikipedia/user").iterdir()] == [
        "2024-01.parquet"
    ]


def test_a_cut_file_is_named_the_rest_is_kept_and_a_rerun_does_only_that_one(small):
    files = [small.views(f"2024-03-{day:02}", [row("Otter", 10, {1: day})]) for day in range(1, 11)]
    whole = files[8].read_bytes()
    files[8].write_bytes(whole[:-9])
    project = small.project("2024-03-01", "2024-03-10")
    assert files[8].name in cli("run", "--config", small.config, status=1).stderr
    assert list(totals(small).values()) == [*"12345678", "", "10"]
    files[8].write_bytes(whole)
    project.run()
    assert list(totals(small).values()) == [*"123456789", "10"]
    assert "1 file read" in small.messages.text


def test_views_are_still_read_when_a_table_is_damaged(small):
    small.table("page").write_bytes(small.table("page").read_bytes()[:-20])
    with pytest.raises(WikiAttentionError, match=r"page\.sql\.gz"):
        small.project().run()
    assert small.project().status()["views"] == 155
    assert not list((small.home / "data").rglob("*.unfinished"))


def test_the_new_layout_without_linktarget_names_the_missing_file(small):
    small.table("linktarget").unlink()
    (small.table("page").parent / "dumpstatus.json").unlink()
    with pytest.raises(WikiAttentionError, match=r"needs enwiki-20240201-linktarget\.sql\.gz"):
        small.project().snapshot()


def test_check_finds_a_flipped_bit_in_the_store(small):
    small.project().run()
    facts = small.project().check()
    assert (facts["problems"], facts["articles"], facts["page_ids"]) == ([], 2, "yes, in every file")
    stored = small.home / "data/intermediate/views/en.wikipedia/user/2024-01.parquet"
    content = bytearray(stored.read_bytes())
    content[content.index(b"Otter")] ^= 1
    stored.write_bytes(content)
    assert "2024-01.parquet" in cli("check", "--config", small.config, status=1).stderr


def test_check_tells_before_a_run_that_files_have_no_ids(small):
    small.views("2012-01", ["en.wikipedia Otter desktop 1 A1"])
    facts = small.project("2012-01-01", "2024-01-31").check()
    assert facts["page_ids_in_2012-01"].startswith("no page ids")
    assert facts["page_ids_in_2024-01"].startswith("yes")
