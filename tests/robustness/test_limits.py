"""Input far past each stated limit is refused after little of it was read, and in bounded memory."""

import bz2
import gzip
import tracemalloc
from contextlib import contextmanager
from types import SimpleNamespace

import pyarrow.parquet as pq
import pytest

from tests.kit.source import row, sql_header
from wiki_attention.base.errors import WikiAttentionError
from wiki_attention.base.user_yaml import YamlFile
from wiki_attention.formats import pageview_complete, user_table
from wiki_attention.formats.bzip2 import Bzip2File
from wiki_attention.formats.bzip2_blocks import MAX_DECODED_BYTES, Block
from wiki_attention.formats.hourly import HourReader
from wiki_attention.formats.namespaces import read_siteinfo
from wiki_attention.formats.scanning import line_chunks
from wiki_attention.formats.snap_edits import RECORD_START
from wiki_attention.formats.sql_dump import SqlDump
from wiki_attention.older_tools.count_files import CountReader
from wiki_attention.sources.folder import FolderSource

MB = 2**20


@contextmanager
def refused(message, megabytes):
    tracemalloc.start()
    try:
        with pytest.raises(WikiAttentionError, match=message):
            yield
        assert tracemalloc.get_traced_memory()[1] < megabytes * MB
    finally:
        tracemalloc.stop()


def bomb(path, head):
    """A gzip file whose last line has 4 GB."""
    path.write_bytes(gzip.compress(head) + gzip.compress(b"x" * MB) * 4096)
    return path


ENDLESS = SimpleNamespace(readinto=len)  # Zeros, for ever.


def test_long_lines(tmp_path):
    with refused("t.sql.gz: the line at byte .* limit of 64 MB", 512):
        list(SqlDump(bomb(tmp_path / "t.sql.gz", sql_header("t", ["id"]))).scan(len, numbers=("id",)))
    with refused("hour: the line at byte 0 .* limit of 64 MB", 512):
        list(HourReader(bomb(tmp_path / "hour.gz", b"en "), "hour", ("en",)))
    with refused("counts: the line at byte 0 .* limit of 64 MB", 512):
        list(CountReader(ENDLESS, "counts", summed=True))
    with refused("edits: no record starts within the limit of 64 MB", 512):
        list(line_chunks(ENDLESS, "edits", MB, RECORD_START))
    with refused("not a list of namespaces", 64):
        read_siteinfo(bomb(tmp_path / "siteinfo.json.gz", b'{"'))


def test_bzip2_expansion(tmp_path):
    (tmp_path / "bomb.bz2").write_bytes(bz2.compress(bytes(8 * MB)) * 500)
    file = Bzip2File(FolderSource(tmp_path).find("bomb.bz2"))
    with refused("expand past the limit", 4 * MAX_DECODED_BYTES // MB):
        for _ in file.decode(file.whole, 1):
            pass


@pytest.mark.parametrize("piece", [b"x" * 60_000, b"\nen.wikipedia B 1 desktop 1 A1" * 2000], ids=["line", "title"])
def test_the_rows_of_one_title(monkeypatch, piece):
    monkeypatch.setattr(pageview_complete, "MAX_TITLE_GROUP_BYTES", 2 * MB)
    batches = iter([[b"en.wikipedia A 1 desktop 1 A1\nen.wikipedia ", piece], *[[piece]] * 1000])
    file = SimpleNamespace(file=SimpleNamespace(name="views"), whole=Block(0, 8), decode=lambda *_: batches)
    with refused("views: one line, or the rows of one title, pass the limit", 64):
        list(pageview_complete.PageviewReader(file, "en.wikipedia", 31).scan(file.whole, len, 1))
    assert len(list(batches)) > 900


def test_the_rows_of_the_unknown_title_have_no_limit(source, monkeypatch):
    monkeypatch.setattr(pageview_complete, "MAX_TITLE_GROUP_BYTES", MB)
    unknown = [row("-", page_id, {1: 1}) for page_id in range(1, 150_001)]
    source.views("2024-01", [*unknown, row("Otter", 10, {1: 5})], level=1)
    project = source.project()
    project.ingest()
    stored = pq.read_table(project.workspace().views.files[0].path).to_pydict()
    assert dict(zip(stored["title"], stored["d01"], strict=True)) == {"-": 150_000, "Otter": 5}


def test_views_on_one_day(source):
    source.views("2024-01", [row("Otter", 10, {1: 2**32 - 1}), row("Otter", 10, {1: 1}, "mobile-web")])
    with pytest.raises(WikiAttentionError, match="limit of 4,294,967,295 views in one day"):
        source.project().ingest()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"#" * (8 * MB + 1), "limit of 8 MB"),
        (b"a: " + b"[" * MB, "nested too deeply|nesting depth"),
        (b"a: &a x\nb: *a", "aliases"),
    ],
    ids=["size", "depth", "aliases"],
)
def test_yaml(tmp_path, content, message):
    (tmp_path / "config.yaml").write_bytes(content)
    with refused(message, 4):
        YamlFile(tmp_path / "config.yaml")


def test_user_tables(tmp_path, monkeypatch):
    monkeypatch.setattr(user_table, "MAX_TABLE_BYTES", MB)
    (tmp_path / "list.txt").write_bytes(b"Otter\n" * MB)
    with refused("list.txt: larger than the limit", 1):
        user_table.read_user_table(tmp_path / "list.txt", {"title": ("title",)})
