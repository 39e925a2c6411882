"""Wikimedia's limit on connections. A loopback server is given its name, and the real one is never contacted."""

import socket
import subprocess
import sys

import pytest

from tests.kit.dumps import month_lines
from tests.kit.server import FOREVER, DumpServer, status
from wiki_attention.sources import etiquette

AS_WIKIMEDIA = """
import pathlib, sys
from wiki_attention import Project
from wiki_attention.sources import etiquette
etiquette._WIKIMEDIA_DOMAINS = (".127.0.0.1",)
etiquette.lock_folder = lambda: pathlib.Path(sys.argv[1]).parent
Project(sys.argv[1], sys.argv[2]).ingest("2024-01", "2024-01")
"""


@pytest.fixture(autouse=True)
def forget_hosts():
    etiquette.is_wikimedia.cache_clear()
    yield
    etiquette.is_wikimedia.cache_clear()


@pytest.mark.parametrize(
    ("host", "allowed"),
    [
        ("dumps.wikimedia.org", 3),
        ("DUMPS.Wikimedia.ORG.", 3),
        ("download.wikipedia.org", 3),
        ("alias.example", 3),
        ("1.2.3.4", 3),
        ("mapped.example", 3),
        ("dumps.wikimedia.your.org", 16),
        ("notwikimedia.org", 16),
        ("unknown.example", 16),
    ],
)
def test_every_name_of_wikimedias_server_is_capped(monkeypatch, host, allowed):
    addresses = dict.fromkeys(["dumps.wikimedia.org", "alias.example", "1.2.3.4"], "1.2.3.4")
    addresses |= {"mapped.example": "::ffff:1.2.3.4", "dumps.wikimedia.your.org": "5.6.7.8"}

    def resolve(name, port):
        if name not in addresses:
            raise socket.gaierror
        return [(0, 0, 0, "", (addresses[name], 0))]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    assert etiquette.Manners(connections=16).connections_to(host) == allowed
    assert etiquette.Manners(connections=2).connections_to(host) == 2


@pytest.mark.slow
def test_the_cap_holds_across_processes(remote):
    remote.server.delay = 0.03
    remote.project(connections=8)
    command = [sys.executable, "-c", AS_WIKIMEDIA, remote.source.config]
    runs = [subprocess.Popen([*command, remote.source.home / name], stderr=subprocess.PIPE) for name in "ab"]
    for run in runs:
        assert b"set `contact`" in run.communicate(timeout=120)[1]
        assert run.returncode == 0
    assert remote.server.most_active == 3


def test_the_cap_holds_when_a_mirror_redirects(remote, monkeypatch, tmp_path):
    monkeypatch.setattr(etiquette, "_WIKIMEDIA_DOMAINS", (".127.0.0.1",))
    monkeypatch.setattr(etiquette, "lock_folder", lambda: tmp_path)
    remote.source.views("2024-01", month_lines(5, 7), level=1)
    remote.server.delay = 0.005
    mirror = DumpServer(tmp_path / "nothing")

    def redirect(handler, answer):
        status(302, Location=remote.server.url + handler.path)(handler, answer)

    mirror.fail(redirect, times=FOREVER, method=None)
    remote.project(source=mirror.url.replace("127.0.0.1", "localhost"), connections=6).ingest("2024-01", "2024-01")
    mirror.stop()
    assert remote.server.most_active == 3


def test_small_requests_do_not_outrun_wikimedias_rate(remote, monkeypatch, tmp_path):
    monkeypatch.setattr(etiquette, "_WIKIMEDIA_DOMAINS", (".127.0.0.1",))
    monkeypatch.setattr(etiquette, "lock_folder", lambda: tmp_path)
    remote.project(connections=1).ingest("2024-01", "2024-02")
    *earlier, last = remote.server.asked(".bz2")
    assert sum(each.sent for each in earlier) <= (last.time - earlier[0].time) * 5120 * 1024
