"""What a run does side by side: downloading, building the snapshot, decoding, writing and folding."""

import threading

import pytest

from tests.kit import tree_bytes
from tests.kit.dumps import JANUARY
from tests.kit.random_wiki import random_wiki, write
from wiki_attention.fold.months import ArticleMonth
from wiki_attention.ingest import snapshot_build
from wiki_attention.ingest.view_file import ReadDump

PATIENCE = 60


@pytest.fixture
def two_months(source):
    made = random_wiki(3)
    write(source, made)
    for month in ("2024-01", "2024-03"):
        source.views(month, made.lines())
    return source


def test_a_run_folds_what_it_writes_without_reading_it_back(two_months, monkeypatch):
    def stored(name, **settings):
        paths = {"intermediate": f"{name}/intermediate", "processed": f"{name}/processed"}
        two_months.project(end="2024-03-31", paths=paths, **settings).run()
        return tree_bytes(two_months.home / name)

    read_back, fill = [], ArticleMonth.fill
    monkeypatch.setattr(ArticleMonth, "fill", lambda own, folder: (read_back.append(str(own.month)), fill(own, folder)))
    in_passing = stored("ample", threads=2)
    assert read_back == []
    assert stored("tight", threads=2, memory="250MB") == in_passing
    assert read_back == ["2024-01", "2024-03"]


@pytest.mark.parametrize(("memory", "overlaps"), [("4GB", True), ("600MB", False)])
def test_a_month_is_written_while_the_next_is_decoded_if_memory_allows(two_months, monkeypatch, memory, overlaps):
    steps, second_read, read, write = [], threading.Event(), ReadDump.__init__, ReadDump.write

    def reading(own, dump, *rest):
        read(own, dump, *rest)
        steps.append("read")
        if steps.count("read") == 2:
            second_read.set()

    def writing(own, *rest):
        assert not overlaps or second_read.wait(PATIENCE)
        write(own, *rest)
        steps.append("written")

    monkeypatch.setattr(ReadDump, "__init__", reading)
    monkeypatch.setattr(ReadDump, "write", writing)
    two_months.project(end="2024-03-31", threads=2, memory=memory).ingest()
    assert steps == (["read", "read", "written", "written"] if overlaps else ["read", "written"] * 2)


def test_views_download_while_the_snapshot_is_built(remote, monkeypatch):
    build, size, pause = snapshot_build.build_snapshot, remote.file(JANUARY).stat().st_size, threading.Event()

    def building(*arguments, **settings):
        assert any(remote.server.sent(JANUARY) > size / 2 or pause.wait(0.05) for _ in range(20 * PATIENCE))
        build(*arguments, **settings)

    monkeypatch.setattr(snapshot_build, "build_snapshot", building)
    remote.project().run()
    remote.assert_clean()
    assert remote.server.sent(JANUARY) <= size + 100
