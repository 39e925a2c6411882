"""A path through a folder that does not exist yet gets past no guard against overwriting."""

import pytest

from tests.kit import cli, tree_bytes
from tests.older_tools.hourly import put
from wiki_attention import Project, older_tools
from wiki_attention.base.errors import UsageError
from wiki_attention.store.protected import check_outputs


@pytest.fixture
def home(small, monkeypatch):
    monkeypatch.chdir(small.home)
    small.project().run()
    put(small.home, "t.csv", "Otter")
    put(small.home, "counts.txt", "A 1 2")
    put(small.home, "other.yaml", "# kept")
    put(small.home, "site/index.html", "kept")
    put(small.home, "files/pagecounts-20120101-010000", "en Otter 1 0")
    put(small.home, "hours/pagecounts-20120101-010000", "Otter 9")
    return small.home


def test_an_answer_keeps_its_titles_and_writes_a_harmless_file(home):
    assert "one of the inputs" in cli("views", "--titles", "t.csv", "--out", "new/../t.csv", cwd=home, status=2).stderr
    assert (home / "t.csv").read_text() == "Otter\n"
    older_tools.sum_counts("counts.txt", "new/../sums.txt")
    assert (home / "sums.txt").read_text() == "A 3\n" and not (home / "new").exists()


def test_no_command_replaces_a_file(home):
    project, before, around = Project(), tree_bytes(home), home / "new" / ".."
    stored = ["exports.json", "api/replies.sqlite", "api/replies.sqlite-journal", "views/top.csv"]
    for name in ("config.yaml", "themes.yaml", "site", *(f"data/intermediate/{name}" for name in stored)):
        with pytest.raises(UsageError, match=r"one of the inputs|stored data|is a folder"):
            check_outputs(project.config, [around / name])
    for mistake, cause in (
        (lambda: project.digest(out=around / "config.yaml"), "one of the inputs"),
        (lambda: project.translate(around / "other.yaml", project), "already exists"),
        (lambda: project.site(around / "site"), "already has"),
        (lambda: Project.init(around / "config.yaml", source="source"), "already exists"),
        (lambda: Project.demo(around), "holds a real project"),
        (lambda: older_tools.sum_counts("counts.txt", around / "counts.txt"), "one of the inputs"),
        (lambda: older_tools.filter_files("t.csv", "files", around / "hours"), "did not write"),
    ):
        with pytest.raises(UsageError, match=cause):
            mistake()
    assert tree_bytes(home) == before and not (home / "new").exists()
