"""What is fetched from a server that behaves, and from servers that lack a feature."""

import itertools
import shutil
import threading

import pytest

from tests.kit import server as faults
from tests.kit import tree_bytes
from tests.kit.dumps import END, JANUARY, START, month_lines, noise
from tests.kit.server import FOREVER, DumpServer
from wiki_attention.base.errors import UsageError, WikiAttentionError
from wiki_attention.ingest.view_file import ReadDump


def fetched_spans(server, name):
    return sorted((each.start, each.start + each.sent) for each in server.asked(name))


def test_only_the_wikis_run_is_fetched_and_no_byte_twice(remote):
    remote.project().run()
    remote.assert_clean()
    assert all(end <= start for (_, end), (start, _) in itertools.pairwise(fetched_spans(remote.server, JANUARY)))
    assert remote.server.sent(JANUARY) < 0.65 * remote.file(JANUARY).stat().st_size


@pytest.mark.parametrize("connections", [1, 3, 5])
def test_connections_are_used_and_limited(remote, connections):
    remote.source.views("2024-01", month_lines(5, 7), level=1)
    remote.server.delay = 0.005
    remote.project(connections=connections).run()
    assert remote.server.most_active == remote.server.most_sockets == connections


def test_a_few_files_download_before_this_one_is_stored_and_no_more(remote, monkeypatch):
    months = [f"20230{month}" for month in range(1, 9)]
    for month in months:
        shutil.copy(remote.file(JANUARY), remote.source.views(f"2023-{month[4:]}", []))
    seen, are_on_their_way, read = [], threading.Event(), ReadDump.__init__

    def look(handler, answer):
        seen.append(sorted(path.name[10:16] for path in remote.data.glob("raw/*/*.bz2*")))
        if seen[-1] == months[:4]:
            are_on_their_way.set()

    def reading(*arguments):
        assert are_on_their_way.wait(60)
        read(*arguments)

    monkeypatch.setattr(ReadDump, "__init__", reading)
    remote.server.fail(look, ".bz2", times=FOREVER)
    remote.project(threads=2).ingest("2023-01", "2023-08")
    # Three are ahead of the one being decoded, and the one before it may still be being written.
    assert max(map(len, seen)) in (4, 5) and len(remote.stored()) == len(months)


@pytest.mark.parametrize("lacking", [["ranges"], ["head"], ["listings"], ["ranges", "head", "listings"]])
def test_a_plain_server_gives_the_same_bytes(remote, lacking):
    for feature in lacking:
        setattr(remote.server, feature, False)
    remote.project(snapshot={"dump_date": "20240201"}).run()
    remote.assert_clean()
    if lacking == ["ranges"]:
        assert remote.server.sent(JANUARY) == remote.file(JANUARY).stat().st_size


def test_a_cut_transfer_starts_over_where_range_is_ignored(remote):
    remote.server.ranges = False
    remote.server.fail(faults.cut, JANUARY, times=2)
    remote.project().run()
    remote.assert_clean()


def test_a_file_out_of_order_is_fetched_whole(remote):
    lines = month_lines(5, 1, 1)
    middle = len(lines) // 2
    lines[middle : middle + 2] = noise("en.wikipedia", 0.001, seed=1)[::-1]
    remote.source.views("2024-01", lines, level=1)
    remote.project().ingest()
    assert remote.server.sent(JANUARY) == remote.file(JANUARY).stat().st_size
    from_server = tree_bytes(remote.data)
    shutil.rmtree(remote.data)
    remote.project(source="source").ingest()
    assert tree_bytes(remote.data) == from_server


def test_kept_downloads_are_read_again_without_the_server_sending_them(remote):
    remote.project(keep_raw=True).run()
    assert len(list((remote.data / "raw/wikidumps").glob("*.sql.gz"))) == 5
    shutil.rmtree(remote.data / "intermediate")
    remote.server.requests.clear()
    remote.project().run()
    assert remote.server.sent(".sql.gz") + remote.server.sent(".bz2") == 0
    assert {path.suffix for path in (remote.data / "raw").rglob("*") if path.is_file()} == {".gz"}


def test_views_and_dumps_may_come_from_two_servers(remote):
    other = DumpServer(remote.source.root)
    remote.project(sql_source=other.url).run()
    other.stop()
    assert {each.path.split("/")[1] for each in other.requests} == {"enwiki"}
    assert {each.path.split("/")[1] for each in remote.server.requests} == {"other"}
    remote.assert_clean()


def test_a_proxy_is_taken_from_the_environment(remote, monkeypatch):
    behind = DumpServer(remote.source.root)
    monkeypatch.setenv("http_proxy", remote.server.url)
    monkeypatch.setenv("no_proxy", "")
    remote.project(source=behind.url).snapshot()
    behind.stop()
    assert remote.server.requests
    assert not behind.requests


def test_every_request_names_the_tool_and_the_contact(remote):
    remote.project(contact="ada@example.org").snapshot()
    (agent,) = {each.headers["User-Agent"] for each in remote.server.requests}
    assert agent.startswith("wiki-attention/")
    assert "ada@example.org" in agent


def test_a_password_in_the_address_is_sent_but_never_shown(remote):
    with pytest.raises(WikiAttentionError, match="has no user file") as failure:
        remote.project(source=remote.server.url.replace("//", "//ada:secret@")).ingest("2020-01", "2020-01")
    assert "secret" not in str(failure.value)
    assert "Authorization" in remote.server.requests[0].headers


@pytest.mark.parametrize("address", ["ftp://127.0.0.1/dumps", "http://", "http://127.0.0.1:port"])
def test_a_wrong_address_is_a_usage_error(remote, address):
    with pytest.raises(UsageError, match="neither a folder nor"):
        remote.project(START, END, source=address).run()
