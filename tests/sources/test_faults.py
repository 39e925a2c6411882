"""Whatever a server does, a run ends in the clean run's bytes or in a clear error."""

import errno
import itertools
import json
import os
import threading
import time
from email.utils import formatdate

import pytest

from tests.kit import cli, read_csv
from tests.kit import server as faults
from tests.kit.dumps import FEBRUARY, JANUARY, QUICK, month_lines
from tests.kit.server import FOREVER, DumpServer, status
from tests.kit.source import row
from wiki_attention.base.errors import WikiAttentionError
from wiki_attention.sources import byte_ranges

PAGE = "enwiki-20240201-page.sql.gz"
# Larger than any read of the search.
BULK = 300_000

PASSING = {
    "reset": faults.reset,
    "cut": faults.cut,
    "hang up": faults.hang_up,
    "stall": faults.stall,
    "short body": faults.short_body,
    "wrong range": faults.wrong_range,
    "error page": status(200),
    "unlabelled error page": status(200, Content_Type="text/plain"),
    "429": status(429),
    "503": status(503),
}


@pytest.mark.parametrize("name", PASSING)
def test_a_passing_fault_changes_nothing(remote, name):
    planted = [
        remote.server.fail(PASSING[name], JANUARY, times=2, at_least=BULK),
        remote.server.fail(PASSING[name], JANUARY),
        remote.server.fail(PASSING[name], PAGE),
    ]
    remote.project(retry=QUICK | {"timeout": 0.5 if name == "stall" else 5}).run()
    assert [fault.hits for fault in planted] == [2, 1, 1]
    remote.assert_clean()


@pytest.mark.parametrize("fault", [faults.hang_up, status(200), status(503)])
def test_a_fault_while_looking_for_files_makes_none_absent(remote, fault):
    for path in ("dumpstatus.json", PAGE, JANUARY, "2024-03/", "20240303"):
        remote.server.fail(fault, path, times=2, method=None)
    remote.project().run()
    remote.assert_clean()


def test_a_cut_transfer_goes_on_from_its_last_byte_however_often(remote):
    remote.server.fail(faults.cut, JANUARY, times=FOREVER, at_least=1000)
    remote.project().run()
    spans = sorted((each.start, each.start + each.sent) for each in remote.server.asked(JANUARY))
    assert len(spans) > 100
    assert all(end <= start for (_, end), (start, _) in itertools.pairwise(spans))
    remote.assert_clean()


@pytest.mark.parametrize(("name", "at_least"), [(JANUARY, BULK), (FEBRUARY, 0), (PAGE, 0)])
def test_a_bit_flipped_on_the_way_is_fetched_again(remote, name, at_least):
    fault = remote.server.fail(faults.flipped_bit, name, at_least=at_least)
    remote.project().run()
    assert fault.hits == 1
    remote.assert_clean()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (faults.flipped_bit, "damaged"),
        (faults.hang_up, "the transfer was cut"),
        (status(200), "a web page"),
        (status(429), "429 Too Many Requests, 6 times"),
        (status(500), "500 Internal Server Error, 6 times"),
        (status(401), "401 Unauthorized"),
        (status(403), "set `contact`"),
    ],
)
def test_a_lasting_fault_is_named_after_the_rest_is_done(remote, fault, cause):
    remote.server.fail(fault, FEBRUARY, times=FOREVER)
    with pytest.raises(WikiAttentionError, match=f"{FEBRUARY}: .*{cause}"):
        remote.project().run()
    assert remote.stored() == ["2024-01", "2024-03-01", "2024-03-03"]
    totals = {day["date"]: day["total"] for day in read_csv(remote.source.processed / "ledger.csv")}
    assert (totals["2024-02-01"], totals["2024-03-03"]) == ("", "3")
    remote.assert_rerun_fetches_only(FEBRUARY)


def test_a_file_that_cannot_be_looked_up_is_not_called_absent(remote):
    remote.server.fail(status(500), FEBRUARY, times=FOREVER, method=None)
    with pytest.raises(WikiAttentionError, match=FEBRUARY):
        remote.project().run()
    assert "no user views for 2024-01-29 to 2024-01-31, 2024-03-02\n" in remote.source.messages.text
    remote.assert_rerun_fetches_only(FEBRUARY)


@pytest.mark.parametrize("algorithm", ["md5", "sha1"])
def test_a_wrong_checksum_is_refused(remote, algorithm):
    path = remote.file("dumpstatus.json")
    right = path.read_bytes()
    wrong = json.loads(right)
    wrong["jobs"]["pagetable"]["files"][PAGE][algorithm] = "0" * 32
    path.write_text(json.dumps(wrong))
    with pytest.raises(WikiAttentionError, match=f"{PAGE}: .*{algorithm} checksum"):
        remote.project().run()
    assert not list(remote.data.rglob(f"{PAGE}*"))
    path.write_bytes(right)
    remote.assert_rerun_fetches_only(PAGE)


def test_a_dump_in_a_folder_is_held_against_its_checksum_too(remote):
    content = bytearray(remote.file(PAGE).read_bytes())
    content[4] ^= 1  # The time in gzip's header, which its own checksum does not cover.
    remote.file(PAGE).write_bytes(content)
    with pytest.raises(WikiAttentionError, match=f"{PAGE}: .*sha1 checksum"):
        remote.project(source="source").snapshot()
    assert remote.project().status()["snapshot"] is None


def test_a_damaged_copy_without_a_checksum_is_not_kept(remote):
    remote.file("dumpstatus.json").unlink()
    remote.server.fail(faults.flipped_bit, PAGE)
    with pytest.raises(WikiAttentionError, match=PAGE):
        remote.project().snapshot()
    remote.project().snapshot()
    assert len(remote.server.asked(PAGE)) == 2


def test_a_file_replaced_midway_is_read_anew(remote):
    path = remote.file(JANUARY)
    final, final_time = path.read_bytes(), path.stat().st_mtime
    remote.source.views("2024-01", month_lines(9, 2, 1), level=1)
    os.utime(path, (1e9, 1e9))

    def replace(handler, answer):
        draft = path.with_name("draft")
        draft.write_bytes(final)
        os.utime(draft, (final_time, final_time))
        draft.replace(path)
        return faults.cut(handler, answer)

    fault = remote.server.fail(replace, JANUARY, at_least=BULK)
    remote.project().run()
    assert fault.hits == 1
    remote.assert_clean()


def test_ranges_of_a_file_that_was_replaced_between_runs_are_not_used(remote):
    path = remote.file(JANUARY)
    final, final_time = path.read_bytes(), path.stat().st_mtime
    path.write_bytes(final[:5000] + bytes(len(final) - 6000) + final[-1000:])
    os.utime(path, (1e9, 1e9))
    remote.server.fail(status(401), JANUARY, times=FOREVER, at_least=17)
    with pytest.raises(WikiAttentionError, match="401"):
        remote.project().run()
    assert list(remote.data.glob(f"raw/*/{JANUARY}*/*"))
    path.write_bytes(final)
    os.utime(path, (final_time, final_time))
    remote.assert_rerun_fetches_only(JANUARY)
    assert [each.start for each in remote.server.asked(JANUARY)].count(0) == 1


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_obeyed_by_every_connection(remote, as_date):
    def busy(handler, answer):
        status(429, Retry_After=formatdate(time.time() + 2, usegmt=True) if as_date else 1)(handler, answer)

    remote.server.fail(busy, "pageviews-20240301", method="HEAD")
    remote.project().ingest("2024-03-01", "2024-03-03")
    first, second = remote.server.asked("pageviews-20240301", "HEAD")
    assert second.time - first.time >= 1
    assert not [each for each in remote.server.requests if first.time < each.time < first.time + 1]


def test_a_retry_after_past_our_patience_ends_the_run(remote):
    remote.server.fail(status(503, Retry_After=86400), JANUARY, method="HEAD")
    with pytest.raises(WikiAttentionError, match="stay away for 86,400 s"):
        remote.project().ingest()
    assert len(remote.server.requests) == 1


def test_a_403_is_explained_and_not_repeated(remote):
    remote.server.fail(status(403), times=FOREVER, method=None)
    remote.project(snapshot={"dump_date": "20240201"})
    message = cli("run", "--config", remote.source.config, status=1).stderr
    assert message.count("403 Forbidden") == 1
    assert "User-Agent" in message
    assert len(remote.server.requests) == 1


def test_an_outage_far_longer_than_a_files_retries_is_waited_out(remote):
    def go_down(handler, answer):
        def come_back():
            remote.server = DumpServer(remote.source.root, remote.server.server_port)

        remote.server.stop()
        threading.Timer(1.5, come_back).start()
        return True

    remote.server.fail(go_down, JANUARY, at_least=BULK)
    remote.project(retry={"wait": 0.001, "give_up_after": 60}).run()
    assert "Trying for up to 60 s" in remote.source.messages.text
    remote.assert_clean()


def test_a_server_that_stays_down_is_given_up_once(remote):
    def go_down(handler, answer):
        remote.server.fail(status(503), times=FOREVER, method=None)

    remote.server.fail(go_down, JANUARY, at_least=BULK)
    remote.server.fail(status(503), JANUARY, times=FOREVER, at_least=BULK)
    with pytest.raises(WikiAttentionError, match=r"503.* for \d s.*\n.*3 more were left for later"):
        remote.project(retry=QUICK | {"give_up_after": 0.3}).run()


def test_files_that_all_fail_are_not_all_tried(remote):
    for day in range(1, 21):
        remote.source.views(f"2024-04-{day:02}", [row("Otter", 10, {1: day})])
    remote.server.fail(status(500), ".bz2", times=FOREVER)
    with pytest.raises(WikiAttentionError, match="15 more were left for later"):
        remote.project(retry={"wait": 0.001}).ingest("2024-04-01", "2024-04-20")


def test_a_server_that_never_answered_fails_at_once(remote):
    remote.server.stop()
    with pytest.raises(WikiAttentionError, match=r"could not connect .* 3 times") as failure:
        remote.project(retry={"wait": 0.01}).run()
    assert str(failure.value).count("\n") == 0


def test_a_full_disk_is_named_and_a_rerun_keeps_the_ranges(remote, monkeypatch):
    class SmallDisk(byte_ranges.FileIO):
        room = 4_000_000

        def write(self, content):
            if not SmallDisk.room:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            written = super().write(content[: SmallDisk.room])
            SmallDisk.room -= written
            return written

    with monkeypatch.context() as patch, pytest.raises(OSError, match=JANUARY) as failure:
        patch.setattr(byte_ranges, "FileIO", SmallDisk)
        remote.project().run()
    assert failure.value.errno == errno.ENOSPC
    remote.server.requests.clear()
    remote.project().run()
    assert remote.server.sent(JANUARY) < 2_000_000
    remote.assert_clean()
