"""Views that store format 1 counted wrongly are read again, and are kept whole where they cannot be.

`format_1/` is what release 0.1 stored from `publish_old_months`. Never regenerate it.
"""

import os
import shutil
from pathlib import Path

import pytest

from tests.kit import tree_bytes
from tests.kit.dumps import QUICK
from tests.kit.server import FOREVER, DumpServer, status
from tests.kit.source import row

HERE = Path(__file__).parent
# Format 1 lent the search page's 1,000 daily views to the id that three of them carried.
OLD, NEW = 5 + 1003, 5
DAYS = 31 + 29


def publish_old_months(source, january=range(1, 32), february=range(1, 30)):
    """January has a monthly file. February has one too, and daily files for its last two days."""

    def rows(days):
        views = [("Otter", 10, 5), ("Special:Search", 10, 3), ("Special:Search", None, 1000)]
        return [row(title, page_id, dict.fromkeys(days, count)) for title, page_id, count in views]

    source.views("2024-01", rows(january))
    source.views("2024-02", rows(february))
    for day in (28, 29):
        source.views(f"2024-02-{day}", rows([1]))


@pytest.fixture
def old(source):
    """Holds January and the last two days of February. The config asks for the 29th only."""
    store = source.home / "data/intermediate"
    shutil.copytree(HERE.parent / "store/format_1/snapshot", store / "snapshot")
    shutil.copytree(HERE / "format_1", store / "views")
    source.themes({"Nature": ["Animals"]})
    source.root.mkdir()
    source.server = DumpServer(source.root)
    source.open = lambda **settings: source.project(
        "2024-02-29", "2024-02-29", **{"source": source.server.url, "retry": QUICK, **settings}
    )
    yield source
    source.server.stop()


def otter(project):
    return project.views("Otter")["views"].dropna().tolist()


def view_files(source):
    return tree_bytes(source.home / "data/intermediate/views/en.wikipedia/user")


def totals(project):
    return project.totals()["views"].dropna().tolist()


@pytest.mark.parametrize("is_remote", [False, True])
def test_run_reads_outdated_months_again_also_outside_its_dates(old, is_remote):
    publish_old_months(old)
    project = old.open() if is_remote else old.open(source="source")
    assert (otter(project), project.status()["outdated_view_files"]) == ([OLD] * 33, 3)
    assert project.plan()["days_to_recount"].startswith("2024-01-01 to 2024-0")
    project.run()
    assert (set(otter(project)), project.status()["outdated_view_files"]) == ({NEW}, 0)
    assert project.plan()["days_to_read"] is None


@pytest.mark.parametrize("trouble", ["no folder", "no files", "one day", "no server", "refusals", "cut files"])
def test_what_cannot_be_read_again_is_kept_and_is_no_failure(old, trouble):
    before, project = view_files(old), old.open(source="gone") if trouble == "no folder" else old.open()
    if trouble == "one day":
        old.views("2024-01-02", [row("Otter", 10, {1: 5})])
    elif trouble == "no server":
        old.server.stop()
    elif trouble in ("refusals", "cut files"):
        publish_old_months(old)
        if trouble == "refusals":
            old.server.fail(status(403), ".bz2", times=FOREVER)
        for path in old.root.rglob("*.bz2") if trouble == "cut files" else ():
            path.write_bytes(path.read_bytes()[:-9])
    project.run()
    assert (view_files(old), otter(project)) == (before, [OLD] * 33)


def test_days_that_the_new_file_lacks_stay_outdated_and_it_is_read_once(old):
    publish_old_months(old, january=range(1, 31))
    project = old.open()
    project.run()
    assert (otter(project)[:30], totals(project)[:31]) == ([NEW] * 30, [OLD] * 31)
    assert (project.status()["outdated_view_files"], project.plan()["days_to_read"]) == (1, None)
    old.views("2024-01-31", [row("Otter", 10, {1: 5})])
    project.run()
    assert (set(otter(project)), project.status()["outdated_view_files"]) == ({NEW}, 0)


@pytest.mark.slow
def test_a_kill_at_any_moment_leaves_every_day_and_the_next_run_ends_alike(old, monkeypatch, tmp_path_factory):
    publish_old_months(old, january=range(1, 31), february=range(1, 28))
    old.views("2024-01-31", [row("Otter", 10, {1: 5}), row("Special:Search", None, {1: 1003})])
    project, data, moments = old.open(), old.home / "data", {}

    def copying_first(change):
        """Keep the disk as a kill just before the change would leave it."""

        def changed(path, *arguments, **options):
            if "views" in Path(path).parts and (state := repr(tree_bytes(data / "intermediate/views"))) not in moments:
                moments[state] = shutil.copytree(data, tmp_path_factory.mktemp("killed") / "data")
            return change(path, *arguments, **options)

        return changed

    with monkeypatch.context() as patch:
        for name in ("rename", "replace", "unlink"):
            patch.setattr(os, name, copying_first(getattr(os, name)))
        project.ingest("2024-02", "2024-02")
    finished = tree_bytes(data / "intermediate/views")
    assert (len(moments) > 10, len(view_files(old)), otter(project)) == (True, 2, [NEW] * DAYS)

    for left in moments.values():
        shutil.rmtree(data)
        shutil.copytree(left, data)
        assert totals(project) in ([OLD] * 33, [OLD] * DAYS)
        project.ingest("2024-02", "2024-02")
        assert tree_bytes(data / "intermediate/views") == finished
