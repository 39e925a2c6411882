"""Each file of a store is damaged in turn. Every command then gives the right numbers or a clear error.

Each file gets one kind of damage, and the kinds take turns. With `DAMAGE=all` each gets all four, in a few minutes.
"""

import os
import random
import re
import shutil
from contextlib import nullcontext

import pytest

from tests.kit import tree_bytes
from tests.kit.permissions import permissions_enforced
from tests.kit.random_wiki import random_wiki, write
from tests.kit.source import SourceFolder
from wiki_attention.base.errors import WikiAttentionError


def zeroed(content, rng):
    """Up to 4 kB of zeros, from a byte that was not one."""
    start = rng.choice([at for at in range(len(content) // 4, 3 * len(content) // 4) if content[at]])
    size = min(4096, max(1, len(content) // 8))
    return content[:start] + bytes(size) + content[start + size :]


DAMAGE = {
    "cut": lambda content, rng: content[: rng.randrange(1, len(content) - 1)],
    "emptied": lambda content, rng: b"",
    "zeroed": zeroed,
    "unreadable": None,
}
TITLE = "Alias_1"
COMMANDS = {
    "status": lambda project: project.status(),
    "views": lambda project: project.views([TITLE, "Main_Page", "Breaking_news"]).to_csv(),
    "top": lambda project: project.top("2024-01").to_csv(),
    "totals": lambda project: project.totals().to_csv(),
    "explain": lambda project: project.explain("Arts", "2024-02-01").to_csv(),
    "events": lambda project: project.events().to_csv(),
    "why": lambda project: project.why([TITLE]).to_csv(),
    "sql": lambda project: project.sql("SELECT sum(views) FROM daily_views").to_csv(),
    "export": lambda project: tree_bytes(project.export()),
}


class Store:
    """A project after its run, with a copy to go back to."""

    def __init__(self, home):
        source, made = SourceFolder(home), random_wiki(5, 30, new_articles=True)
        write(source, made)
        source.views("2024-02-01", made.lines(1))
        self.source, self.project = source, source.project(end="2024-02-02", threads=1)
        self.project.run()
        self.data, self.root = home / "data", home / "data/intermediate"
        self.answers = {name: command(self.project) for name, command in COMMANDS.items()}
        self._copy = shutil.copytree(self.data, home / "copy")
        self.primary = self.primary_bytes()

    def primary_bytes(self):
        return {name: content for name, content in tree_bytes(self.root).items() if is_primary(name)}

    def files(self):
        """Every primary file, and one cached file of each kind and name."""
        by_kind = {re.sub(r"^cache/[^/]+/[^/]+/([^/]+)/.*/", r"\1/", name): name for name in tree_bytes(self.root)}
        return [name for name in by_kind.values() if (self.root / name).stat().st_size]

    def restore(self):
        shutil.rmtree(self.data)
        shutil.copytree(self._copy, self.data)


def is_primary(name):
    return name.startswith(("views/", "snapshot/"))


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    return Store(tmp_path_factory.mktemp("damage"))


@pytest.fixture
def store(template):
    template.restore()
    return template


def faults_after_damage(store, name, is_unreadable):
    """Yield what is wrong with each command's outcome."""
    file_name, is_needed = name.rpartition("/")[2], is_primary(name) and "absent" not in name
    may_fail = is_needed or (is_unreadable and not name.startswith("cache/"))

    def is_clear(message):
        gives_the_reason = "Permission denied" in message and not re.search("damaged|[Dd]elete", message)
        return file_name in message and (gives_the_reason or not is_unreadable)

    problems = "\n".join(store.project.check()["problems"])
    if (problems or is_needed) and not (may_fail and is_clear(problems)):
        yield f"check says {problems!r}"
    for command, ask in COMMANDS.items():
        try:
            if ask(store.project) != store.answers[command]:
                yield f"{command} is wrong"
        except (WikiAttentionError, OSError) as error:
            if not (may_fail and is_clear(str(error))):
                yield f"{command} says {error}"
        except Exception as error:
            yield f"{command} crashes with {error!r}"


@pytest.mark.slow
@pytest.mark.parametrize("kind", DAMAGE)
def test_every_command_is_right_or_names_the_damaged_file_and_run_mends_it(store, kind):
    faults = []
    names = store.files()
    for name in names if os.environ.get("DAMAGE") == "all" else names[list(DAMAGE).index(kind) :: len(DAMAGE)]:
        store.restore()
        path = store.root / name
        if DAMAGE[kind]:
            path.write_bytes(DAMAGE[kind](path.read_bytes(), random.Random(f"{kind} {path.name}")))
        else:
            path.chmod(0)
        with nullcontext() if DAMAGE[kind] else permissions_enforced():
            faults += (f"{name}: {fault}" for fault in faults_after_damage(store, name, not DAMAGE[kind]))
        if is_primary(name) and DAMAGE[kind]:
            assert path.exists()
            store.project.run()
            faults += [f"{name}: run does not mend it"] * (store.primary_bytes() != store.primary)
    assert not faults, "\n".join(faults)


def test_check_names_every_damaged_file_and_changes_nothing(store):
    names = [name for name in store.primary if name.endswith((".parquet", "/articles.arrow", "/redirects.arrow"))]
    for name in names:
        (store.root / name).write_bytes(zeroed(store.primary[name], random.Random(name)))
    before = tree_bytes(store.data)
    problems = "\n".join(store.project.check()["problems"])
    assert [name for name in names if name.rpartition("/")[2] not in problems] == []
    assert (len(names), tree_bytes(store.data)) == (4, before)


def test_a_damaged_view_file_is_left_alone_where_the_source_lacks_it(store):
    path = store.root / "views/en.wikipedia/user/2024-01.parquet"
    path.write_bytes(path.read_bytes()[:-1])
    dump = next(store.source.root.rglob("pageviews-202401-user.bz2"))
    hidden = dump.rename(dump.with_suffix(".away"))
    try:
        with pytest.raises(WikiAttentionError, match=r"2024-01\.parquet: .* no file for 2024-01-01 to 2024-01-31"):
            store.project.run()
    finally:
        hidden.rename(dump)
    assert path.read_bytes() == store.primary["views/en.wikipedia/user/2024-01.parquet"][:-1]


def test_a_folder_that_cannot_be_read_is_not_taken_for_an_empty_one(store):
    folder = store.root / "views/en.wikipedia/user"
    folder.chmod(0)
    try:
        with permissions_enforced(), pytest.raises(PermissionError, match="user"):
            store.project.status()
    finally:
        folder.chmod(0o755)


@pytest.mark.parametrize("has_cache", [True, False])
def test_all_that_only_reads_works_in_a_read_only_folder(store, has_cache, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    if not has_cache:
        shutil.rmtree(store.root / "cache")
    paths, before = [store.data, *store.data.rglob("*")], tree_bytes(store.data)
    for path in paths:
        path.chmod(0o555)
    try:
        with permissions_enforced():
            answers = {name: ask(store.project) for name, ask in COMMANDS.items() if name != "export"}
            assert (store.project.check()["problems"], store.project.plan()["problems"]) == ([], [])
    finally:
        for path in paths:
            path.chmod(0o755)
    assert answers.items() <= store.answers.items()
    assert tree_bytes(store.data) == before
