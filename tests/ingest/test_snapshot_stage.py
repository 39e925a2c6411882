"""Choosing the dumps, and keeping a snapshot whole: unfinished runs, loose files, damage and format 1."""

import gzip
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.kit import tree_bytes
from tests.kit.dumps import QUICK
from tests.kit.server import DumpServer
from tests.kit.source import DUMP_DATE, SPANISH_NAMESPACES, sql_dump
from wiki_attention.base.errors import DamagedFileError, StoreChangedError, WikiAttentionError

FORMAT_1 = Path(__file__).parents[1] / "store" / "format_1"
DAMAGE = {
    "cut": lambda content: content[: len(content) // 2],
    "emptied": lambda content: b"",
    "zeroed": lambda content: (
        content[: len(content) // 8] + bytes(len(content) // 2) + content[len(content) * 5 // 8 :]
    ),
}


def stored(project):
    return project.workspace().snapshot


def read_everything(snapshot):
    _ = snapshot.other_titles, snapshot.redirects, snapshot.descriptions, snapshot.english_titles
    _ = snapshot.article_categories, snapshot.subcategories, snapshot.category_targets
    _ = snapshot.links_among(np.arange(1)), snapshot.has_talk_pages and snapshot.talk_articles
    return snapshot.resolve(snapshot.articles["title"].combine_chunks())


@pytest.fixture
def server(source):
    source.root.mkdir(exist_ok=True)
    server = DumpServer(source.root)
    yield server
    server.stop()


@pytest.mark.parametrize("fault", ["waiting", "web page"])
@pytest.mark.parametrize("is_remote", [False, True])
def test_a_run_without_its_namespaces_gives_way_to_the_one_before(small, wiki, server, fault, is_remote):
    small.dumps(wiki, date="20240301")
    if fault == "waiting":
        status = json.loads((small.root / "enwiki/20240301/dumpstatus.json").read_bytes())
        status["jobs"]["namespaces"] = {"status": "waiting"}
        small.put("enwiki/20240301/dumpstatus.json", json.dumps(status).encode())
    else:
        small.siteinfo(SPANISH_NAMESPACES, date="20240301").write_bytes(b"<html>Back soon</html>")
    settings = {"source": server.url, "retry": QUICK} if is_remote else {}
    with pytest.raises(WikiAttentionError, match=r"siteinfo-namespaces\.json\.gz.* (is not done|a web page)"):
        small.project(snapshot={"dump_date": "20240301"}, **settings).snapshot()
    project = small.project(**settings)
    project.snapshot()
    assert stored(project).info.date == DUMP_DATE


@pytest.mark.parametrize("fault", ["waiting", "absent", "web page"])
@pytest.mark.parametrize("is_remote", [False, True])
def test_a_run_without_its_links_is_used(small, wiki, server, fault, is_remote):
    wiki.link("Otter", "Alien:_Romulus")
    small.dumps(wiki, date="20240301")
    if fault == "waiting":
        status = json.loads((small.root / "enwiki/20240301/dumpstatus.json").read_bytes())
        status["jobs"]["pagelinkstable"] = {"status": "waiting"}
        small.put("enwiki/20240301/dumpstatus.json", json.dumps(status).encode())
    elif fault == "absent":
        small.table("pagelinks", "20240301").unlink()
    else:
        small.table("pagelinks", "20240301").write_bytes(b"<html>Back soon</html>")
    project = small.project(**{"source": server.url, "retry": QUICK} if is_remote else {})
    project.snapshot()
    snapshot = stored(project)
    assert (snapshot.info.date, snapshot.shortcomings, snapshot.links_among(np.arange(2))) == ("20240301", [], None)


@pytest.mark.parametrize("is_remote", [False, True])
def test_a_stored_snapshot_gains_and_loses_links_only_on_refresh(small, wiki, server, is_remote):
    wiki.link("Otter", "Alien:_Romulus")
    small.dumps(wiki)
    settings = {"source": server.url, "retry": QUICK} if is_remote else {}
    off = small.project(snapshot={"links": False}, **settings)
    assert off.plan()["page_links_bytes"] == 0
    off.snapshot()
    on = small.project(**settings)
    assert on.plan()["sql_dumps"] is None
    on.snapshot()
    assert not stored(on).has_links
    on.snapshot(refresh=True)
    assert stored(on).links_among(np.arange(2)).toarray().tolist() == [[0, 1], [0, 0]]
    assert (on.check()["article_links"], on.check()["problems"]) == (1, [])
    off = small.project(snapshot={"links": False}, **settings)
    off.snapshot()
    assert stored(off).has_links
    off.snapshot(refresh=True)
    assert not stored(off).has_links


def test_plan_counts_the_links(small, wiki, server):
    wiki.link("Otter", "Alien:_Romulus")
    small.dumps(wiki)
    off, on = (small.project(source=server.url, snapshot={"links": links}).plan() for links in (False, True))
    size = small.table("pagelinks").stat().st_size
    assert on["page_links_bytes"] == on["download_bytes"] - off["download_bytes"] == size


def test_own_files_get_links_from_their_run_only_on_refresh(source, wiki, server):
    wiki.link("Otter", "Alien:_Romulus")
    write_loose(source.home / "data/raw/wikidumps", wiki, wiki.tables(2026).keys() - {"pagelinks"})
    source.dumps(wiki)
    project = source.project(source=server.url, retry=QUICK)
    project.snapshot()
    assert not server.asked()
    project.snapshot(refresh=True)
    assert stored(project).info.counts["article_links"] == 1


def test_links_by_id_name_the_missing_linktarget(source, wiki):
    source.dumps(wiki, 2019)
    wiki.link("Otter", "Alien:_Romulus")
    source.put(
        f"enwiki/{DUMP_DATE}/enwiki-{DUMP_DATE}-pagelinks.sql", sql_dump("pagelinks", *wiki.tables(2026)["pagelinks"])
    )
    with pytest.raises(WikiAttentionError, match=r"pagelinks\.sql names its targets by id.*-linktarget\.sql"):
        source.project().snapshot()


def write_loose(folder, wiki, tables=None, **completed):
    folder.mkdir(parents=True, exist_ok=True)
    for table, (columns, rows) in wiki.tables(2026).items():
        if tables is None or table in tables:
            text = sql_dump(table, columns, rows).replace(b"2024-02-01", completed.get(table, "2024-02-03").encode())
            (folder / f"enwiki-latest-{table}.sql.gz").write_bytes(gzip.compress(text))


@pytest.mark.parametrize("place", ["source", "source/enwiki/latest", "data/raw/wikidumps"])
def test_loose_files_are_used_where_they_lie_and_dated_by_their_last_lines(source, wiki, place):
    write_loose(source.home / place, wiki)
    before = tree_bytes(source.home / place)
    project = source.project()
    project.snapshot()
    assert (stored(project).info.date, stored(project).info.counts["redirects"]) == ("20240203", 1)
    project.snapshot(refresh=True)
    assert "20240203 is current" in source.messages.text
    assert "lacks" not in source.messages.text
    assert tree_bytes(source.home / place) == before


def test_three_loose_tables_are_completed_from_their_run_or_else_do_alone(source, wiki, server):
    write_loose(source.home / "data/raw/wikidumps", wiki, ("page", "categorylinks", "linktarget"))
    project = source.project(source=server.url, retry=QUICK)
    project.snapshot()
    assert stored(project).info.counts["redirect_dead_ends"] == 1
    assert "lacks the table `redirect`" in source.messages.text

    shutil.rmtree(source.home / "data/intermediate")
    source.dumps(wiki)
    project.snapshot()
    assert stored(project).info.counts["redirect_dead_ends"] == 0
    assert not [each for each in server.asked() if "Range" in each.headers and "-page.sql" in each.path]


def test_loose_files_of_two_runs_or_without_a_last_line_are_named(source, wiki):
    write_loose(source.root, wiki, page="2024-03-02")
    source.project().snapshot()
    assert "different runs" in source.messages.text
    assert "enwiki-latest-page.sql.gz (2024-03-02)" in source.messages.text
    write_loose(source.root, wiki, page="")
    with pytest.raises(DamagedFileError, match=r"latest-page\.sql\.gz: it does not end with"):
        source.project().snapshot(refresh=True)


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_any_damaged_file_is_named_and_built_again(source, wiki, damage):
    wiki.page("Otter", english="Otter", description="Mammal")
    wiki.link("Otter", "Alien:_Romulus")
    source.dumps(wiki, name="eswiki")
    project = source.project(project="es.wikipedia")
    project.snapshot()
    folder = stored(project).folder.parent
    whole = tree_bytes(folder)
    for name, content in whole.items():
        (folder / name).write_bytes(damage(content))
        for use in (read_everything, lambda snapshot: snapshot.verify()):
            with pytest.raises(DamagedFileError, match=Path(name).name) as raised:
                use(stored(project))
            assert "elete" not in str(raised.value)
        project.snapshot()
        assert tree_bytes(folder) == whole


def test_a_missing_snapshot_is_not_taken_for_none_and_keeps_its_date(small, wiki):
    project = small.project()
    project.snapshot()
    shutil.rmtree(stored(project).folder)
    with pytest.raises(DamagedFileError, match="the snapshot in use is missing"):
        stored(project)
    shutil.rmtree(small.root / "enwiki")
    small.dumps(wiki, date="20240301")
    with pytest.raises(WikiAttentionError, match=f"{DUMP_DATE} cannot be built again.*--refresh"):
        project.snapshot()
    project.snapshot(refresh=True)
    assert stored(project).info.date == "20240301"


def test_a_file_that_cannot_be_opened_gives_the_systems_reason(small):
    resource = pytest.importorskip("resource")
    project = small.project()
    project.snapshot()
    snapshot, limits = stored(project).stored, resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, limits[1]))
    try:
        with pytest.raises(OSError, match=r"Too many open files.*articles\.arrow"):
            _ = snapshot.articles
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert len(snapshot.articles) == 2


def test_a_reader_keeps_what_it_has_mapped_when_the_snapshot_is_replaced(small, wiki):
    project = small.project()
    project.snapshot()
    reader = stored(project)
    titles = reader.articles["title"]
    wiki.page("Heron")
    small.dumps(wiki)
    project.snapshot()
    assert (len(titles.to_pylist()), len(stored(project).articles)) == (2, 3)
    if not reader.folder.exists():  # Windows keeps a folder while a file in it is mapped.
        with pytest.raises(StoreChangedError):
            _ = reader.categories


@pytest.mark.parametrize("is_remote", [False, True])
def test_format_1_is_kept_until_its_dumps_can_be_had(source, wiki, server, is_remote):
    shutil.copytree(FORMAT_1, source.home / "data" / "intermediate")
    project = source.project(**{"source": server.url, "retry": QUICK} if is_remote else {})
    source.dumps(wiki, date="20240301")
    project.snapshot()
    kept = stored(project)
    assert (kept.is_outdated, kept.has_checksums) == (True, True)
    assert "lacks short descriptions" in source.messages.text

    wiki.page("Otter", description="Mammal")
    wiki.link("Otter", "Alien:_Romulus")
    source.dumps(wiki)
    project.snapshot()
    assert not stored(project).has_links
    assert (stored(project).info.date, stored(project).descriptions[0].as_py()) == (DUMP_DATE, "Mammal")
    assert not kept.folder.exists()


def test_format_1_outlasts_a_rebuild_that_fails(source, wiki):
    shutil.copytree(FORMAT_1, source.home / "data" / "intermediate")
    source.dumps(wiki)
    links = source.table("categorylinks")
    links.write_bytes(links.read_bytes()[:-20])
    project = source.project()
    with pytest.raises(DamagedFileError, match="categorylinks"):
        project.snapshot()
    assert stored(project).articles["title"].to_pylist() == ["Otter"]


def test_a_rebuild_of_format_1_may_be_killed_before_any_rename(source, wiki, monkeypatch):
    store = source.home / "data" / "intermediate" / "snapshot"
    shutil.copytree(FORMAT_1, store.parent)
    source.dumps(wiki)
    project, moments = source.project(), []

    def remembering(rename):
        def call(*arguments):
            moments.append(shutil.copytree(store, source.home / f"moment {len(moments)}"))
            return rename(*arguments)

        return call

    with monkeypatch.context() as patched:
        for name in ("rename", "replace"):
            patched.setattr(Path, name, remembering(getattr(Path, name)))
        project.snapshot()
    finished = tree_bytes(store)
    assert len(moments) >= 3
    for moment in moments:
        shutil.rmtree(store)
        moment.rename(store)
        assert read_everything(stored(project))[0][0] == 10
        project.snapshot()
        assert tree_bytes(store) == finished
