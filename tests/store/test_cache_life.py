"""Caches outlive an upgrade, are evicted by last use, are read by `check`, and take no file of the user's with them."""

import json
import os
import shutil
import time

import pyarrow as pa
import pytest

from tests.kit import read_csv, tree_bytes
from tests.kit.permissions import permissions_enforced
from wiki_attention import Project
from wiki_attention.store import checksums
from wiki_attention.store.derived import Cache, Entry
from wiki_attention.store.kinds import KINDS, version_key
from wiki_attention.themes import theme_file

KEY = "0123456789abcdef"


def put(folder, names, content=b"kept"):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def entries(project):
    return project.workspace().cache.entry_folders()


def raise_version(monkeypatch, kind):
    monkeypatch.setitem(KINDS, kind, KINDS[kind]._replace(version=KINDS[kind].version + 1))


def test_a_new_version_outdates_its_kind_and_those_built_from_it_and_no_other(small, monkeypatch):
    project = small.project()
    project.run()
    before = entries(project)
    raise_version(monkeypatch, "articles")
    kept = entries(project)
    assert {"weights", "other_pages"} <= {folder.parents[1].name for folder in kept}
    assert {"articles", "series", "top_pages", "bursts"} <= {folder.parents[1].name for folder in {*before} - {*kept}}
    small.messages.text = ""
    project.run()
    assert "Themes are current" in small.messages.text and "are written to" in small.messages.text
    assert [folder for folder in before if folder.exists()] == kept and len(entries(project)) == len(before)
    project.run()
    assert "are current in" in small.messages.text


def test_the_built_in_examples_are_an_input_of_the_weights(small, monkeypatch, tmp_path):
    small.themes({"Nature": ["Animals"]}, examples="built-in")
    small.project().snapshot()
    keys = set()
    for name in ("", "BUILT_IN_EXAMPLES", "BUILT_IN_PHRASES"):
        if name:
            (edited := tmp_path / name).write_bytes(getattr(theme_file, name).read_bytes() + b"\n")
            monkeypatch.setattr(theme_file, name, edited)
        keys.add(small.project().workspace().weights_entry.key)
    assert len(keys) == 3


def test_a_run_sweeps_earlier_releases_caches_and_none_of_the_users_files(small):
    root, old = small.home / "data/intermediate", "cache/en.wikipedia/0a1b2c3d"
    ours = [
        f"resolved/enwiki/20240201-{KEY}/user/2024-01.{KEY}.arrow",
        f"resolved/enwiki/20240201-{KEY}/totals/user/2024-01.{KEY}.parquet",
        f"weights/enwiki/{KEY}/series/user/2024-01.{KEY}.top5.npz",
        *(f"weights/enwiki/{KEY}/{name}" for name in ("weights.json", "listed.arrow", "category_steps.arrow")),
        f"{old}/weights/themes/{KEY}/table.arrow",
        f"{old}/api/{KEY}/{KEY}/table.arrow",
    ]
    users = [
        "weights/mine.csv",
        "weights/enwiki/weights.json",
        f"weights/enwiki/{KEY}/notes.arrow",
        "cache/en.wikipedia/notes/mine.csv",
        "cache/en.wikipedia/20240101/mine.csv",
        "cache/en.wikipedia/drafts/paper/mine.csv",
        f"{old}/weights/themes/{KEY}/mine.csv",
        f"cache/en.wikipedia/{version_key('articles')}/articles/user.2024-01/notes/mine.csv",
    ]
    lists = [name.replace("table.arrow", "checksums.json") for name in ours[-2:]]
    put(root, ours + users)
    put(root, lists, json.dumps({"table.arrow": "4-0"}).encode())
    small.project().run()
    files = tree_bytes(root)
    assert [name for name in ours + lists + users if name in files] == users
    assert not (root / "resolved").exists() and not (root / old / "api").exists()


def use(folder, name, *, is_trial=True):
    """Use an entry as a new command would, and tell whether it had to be made."""
    time.sleep(0.02)  # Some file systems keep coarse times.
    entry = Cache(folder, "wiki", is_trial=is_trial).entry("weights", "themes", name, keep=3)
    is_new = not entry.find()
    entry.table(lambda: pa.table({"name": [name]}))
    return is_new


def test_the_entry_that_was_used_longest_ago_is_evicted(tmp_path):
    assert [name for name in "abcadab" if use(tmp_path, name)] == list("abcdb")
    assert len(Cache(tmp_path, "wiki").entry_folders()) == 3


def trial(small, number):
    (path := small.home / f"trial{number}.yaml").write_text(f"themes: {{Trial{number}: [Animals]}}")
    return Project(small.config, themes=path, reporter=small.messages)


def test_trials_evict_each_other_but_not_the_configs_own_themes(small):
    project = small.project()
    project.run()
    own = entries(project)
    for number in range(5):
        assert trial(small, number).series().groupby("theme").views.sum()[f"Trial{number}"] == 155
    assert all(folder.exists() for folder in own)
    assert sum(folder.parents[1].name == "weights" for folder in entries(project)) == 1 + 3


@pytest.mark.skipif(os.name == "nt", reason="Windows does not let a mapped file be evicted")
def test_weights_that_are_open_outlast_their_eviction(small):
    small.project().run()
    weights = small.project().workspace().weights
    shutil.rmtree(weights.folder)
    assert len(weights.article_weights) == len(weights.basis) == 2


@pytest.mark.skipif(os.name == "nt", reason="Windows does not let a mapped file be evicted")
@pytest.mark.parametrize("command", ["run", "themes", "export", "series"])
@pytest.mark.parametrize("kind", ["weights", "series"])
def test_an_entry_that_vanishes_under_a_command_is_made_anew(small, monkeypatch, command, kind):
    project, require, evicted = small.project(), Entry.require, []
    project.run()
    shutil.rmtree(small.processed)

    def evicting(entry):
        folder = require(entry)
        if folder.parents[1].name == kind and not evicted:
            evicted.append(shutil.rmtree(folder))
        return folder

    monkeypatch.setattr(Entry, "require", evicting)
    getattr(project, command)()
    assert evicted or (command, kind) == ("themes", "series")
    assert read_csv(project.export() / "macro_views_wide.csv")[0]["Nature"] == "5"


def change_unnoticed(path):
    """Change a byte in the middle of a file, and keep its time of change."""
    status, content = path.stat(), bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_check_finds_and_mends_an_unnoticed_change_in_every_kind_of_cache(small, monkeypatch):
    monkeypatch.setattr(checksums, "_SMALL_BYTES", 0)
    project = small.project()
    project.run()
    assert (project.check()["caches"], project.check()["damaged_caches_removed"]) == (len(entries(project)), 0)
    folders = entries(project)
    for folder in folders:
        change_unnoticed(max(folder.glob("*.arrow")))
    facts = project.check()
    assert (facts["damaged_caches_removed"], facts["problems"], entries(project)) == (len(folders), [], [])
    assert all(f"{folder} was damaged" in small.messages.text for folder in folders)
    assert project.views("Otter").views.sum() == 155


def test_check_names_a_damaged_cache_that_it_cannot_remove(small, monkeypatch):
    monkeypatch.setattr("wiki_attention.base.atomic._SECONDS_OF_PATIENCE", 0)
    project = small.project()
    project.run()
    folder = entries(project)[0]
    change_unnoticed(max(folder.glob("*.arrow")))
    folder.parent.chmod(0o555)
    with permissions_enforced():
        (problem,) = project.check()["problems"]
    assert problem.startswith(f"{folder}: this cache is damaged and cannot be removed")


def test_check_reads_the_themes(small):
    small.project().run()
    small.themes({"Nature": ["Animals"]}, table="absent.csv")
    (problem,) = small.project().check()["problems"]
    assert "absent.csv" in problem
