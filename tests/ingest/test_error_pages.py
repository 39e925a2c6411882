"""A dump run that has an error page in place of a file gives way to the run before."""

import gzip
import hashlib
import json

import pytest

from tests.kit.dumps import QUICK
from tests.kit.server import FOREVER, DumpServer, status
from tests.kit.source import DUMP_DATE
from wiki_attention import WikiAttentionError

NEWER = "enwiki/20240301"
SITEINFO = "enwiki-20240301-siteinfo-namespaces.json.gz"
PAGE = b"<!DOCTYPE html>\n<title>Wikimedia Error</title>"


@pytest.fixture
def server(small, wiki):
    small.dumps(wiki, date="20240301")
    server = DumpServer(small.root)
    yield server
    server.stop()


def publish(source, name, content):
    """Put a file in the newer run, as done and with its right checksum."""
    jobs = json.loads((source.root / NEWER / "dumpstatus.json").read_bytes())["jobs"]
    jobs["namespaces" if name == SITEINFO else "other"] = {
        "status": "done",
        "files": {name: {"md5": hashlib.md5(content).hexdigest()}},
    }
    source.put(f"{NEWER}/dumpstatus.json", json.dumps({"jobs": jobs}).encode())
    source.put(f"{NEWER}/{name}", content)


@pytest.mark.parametrize("is_remote", [False, True])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        (SITEINFO, gzip.compress(PAGE)),
        (SITEINFO, gzip.compress(b'{"error": {"code": "ratelimited"}}')),
        (SITEINFO, gzip.compress(b"")),
        (SITEINFO, gzip.compress(b"upstream connect error")[:-12]),
        ("enwiki-20240301-redirect.sql.gz", gzip.compress(PAGE)),
        ("enwiki-20240301-page_props.sql.gz", gzip.compress(b"Too many requests")),
        ("dumpstatus.json", PAGE),
        ("dumpstatus.json", b"Too many requests"),
    ],
    ids=["page", "api error", "empty", "cut", "table", "table of text", "status", "status of text"],
)
def test_the_run_before_is_taken(small, server, name, content, is_remote):
    publish(small, name, content)
    project = small.project(**{"source": server.url, "retry": QUICK} if is_remote else {})
    project.snapshot()
    assert project.status()["snapshot"] == f"enwiki {DUMP_DATE}"
    assert name in small.messages.text


def test_no_table_of_a_run_with_a_wrong_list_of_namespaces_is_downloaded(small, server):
    publish(small, SITEINFO, gzip.compress(PAGE))
    with pytest.raises(WikiAttentionError, match=f"{SITEINFO} is a web page"):
        small.project(source=server.url, snapshot={"dump_date": "20240301"}).snapshot()
    small.project(source=server.url).snapshot()
    assert server.asked(f"{DUMP_DATE}-page.sql") and not server.asked("20240301-page.sql")


def test_a_failing_server_does_not_pin_an_older_run(small, server):
    small.siteinfo({14: "Category"}, date="20240301")
    server.fail(status(500), SITEINFO, times=FOREVER)
    with pytest.raises(WikiAttentionError, match="500 Internal Server Error"):
        small.project(source=server.url, retry=QUICK).snapshot()
