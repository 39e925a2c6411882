"""An output never replaces an input or stored data, and goes through pipes, devices and links."""

import os
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.kit import cli, tree_bytes
from tests.older_tools.hourly import put
from wiki_attention import Project, older_tools
from wiki_attention.base.atomic import output_file
from wiki_attention.base.errors import UsageError
from wiki_attention.store.protected import check_outputs

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs symlinks and named pipes")
PROTECTED = [
    "config.yaml",
    ".env",
    "themes.yaml",
    "labels.csv",
    "data/intermediate/views/month.parquet",
    "data/intermediate/snapshot/enwiki/current.json",
    "enwiki/20240201/dumpstatus.json",
    "data/raw/wikidumps/page.sql.gz",
]


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in PROTECTED:
        put(tmp_path, name, "# kept")
    put(tmp_path, "config.yaml", "source: .", "themes: themes.yaml")
    put(tmp_path, "themes.yaml", "examples: [built-in, labels.csv]")
    put(tmp_path, "counts.txt", "A 1 2")
    return tmp_path


@pytest.mark.parametrize("name", PROTECTED)
def test_a_projects_files_are_kept(home, name):
    before = tree_bytes(home)
    with pytest.raises(UsageError, match=r"one of the inputs|stored data"):
        check_outputs(Project(themes="trial.yaml").config, [Path(name)])
    with pytest.raises(UsageError, match=r"one of the inputs|stored data"):
        older_tools.sum_counts("counts.txt", name)
    assert tree_bytes(home) == before


def test_earlier_results_may_be_replaced_even_inside_the_source(home):
    for name in ("top.csv", "data/processed/top.csv", "data/raw/top.csv"):
        older_tools.sum_counts("counts.txt", put(home, name, "old"))
        assert (home / name).read_text() == "A 3\n"


def test_a_config_with_a_fault_is_kept_and_stops_no_older_tool(home):
    put(home, "config.yaml", "projet: en")
    older_tools.sum_counts("counts.txt", put(home, "sums.txt", "old"))
    with pytest.raises(UsageError, match="one of the inputs"):
        older_tools.sum_counts("counts.txt", "config.yaml")


def test_the_older_tools_keep_every_input(home):
    hour, names, redirects = (
        put(home / "files", "20120101-010000", "en A 1 0"),
        put(home, "n.csv", "A"),
        put(home, "r.txt", "B A"),
    )
    older_tools.filter_files(names, "files", "kept")
    before = tree_bytes(home)
    for mistake in (
        lambda: older_tools.filter_files(names, "files", "kept", totals=names),
        lambda: older_tools.write_totals("kept", redirects, redirects=redirects),
        lambda: older_tools.write_totals("kept", "kept/filter.json"),
        lambda: older_tools.write_totals("kept", hour),
        lambda: older_tools.join_files(redirects, "files", raw=True, redirects=redirects),
    ):
        with pytest.raises(UsageError, match=r"name another|another name"):
            mistake()
    assert tree_bytes(home) == before


@posix_only
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_known_under_any_name(home, link):
    link("counts.txt", "alias.txt")
    with pytest.raises(UsageError, match="one of the inputs"):
        older_tools.sum_counts("counts.txt", "alias.txt")


@posix_only
def test_a_symlink_is_followed_and_permissions_are_kept(home):
    target = put(home, "results/sums.txt", "old")
    target.chmod(0o600)
    Path("link.txt").symlink_to(target)
    older_tools.sum_counts("counts.txt", "link.txt")
    assert (Path("link.txt").is_symlink(), target.read_text(), stat.S_IMODE(target.stat().st_mode)) == (
        True,
        "A 3\n",
        0o600,
    )


@posix_only
def test_a_named_pipe_is_written_into(home):
    os.mkfifo("pipe")
    with ThreadPoolExecutor(1) as pool:
        read = pool.submit(Path("pipe").read_text)
        older_tools.join_files("pipe", "counts.txt", raw=False)
        assert (read.result(), Path("pipe").is_fifo()) == ("A 1 2\n", True)


@posix_only
def test_an_open_descriptor_is_appended_to(home):
    with Path("counts.txt").open("ab") as log, output_file(Path(f"/dev/fd/{log.fileno()}")) as stream:
        stream.write(b"B 1\n")
    assert Path("counts.txt").read_text() == "A 1 2\nB 1\n"


def test_a_failure_leaves_the_old_file(home):
    before = tree_bytes(home)
    with pytest.raises(KeyboardInterrupt), output_file(Path("counts.txt")) as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert tree_bytes(home) == before


def test_an_answer_does_not_replace_its_file_of_titles(demo, tmp_path):
    titles, home = put(tmp_path, "pages.csv", "Pi"), demo.config.paths.intermediate.parent
    assert "one of the inputs" in cli("views", "--titles", titles, "--out", titles, cwd=home, status=2).stderr
    assert titles.read_text() == "Pi\n"


def test_quiet_keeps_only_warnings(demo):
    home = demo.config.paths.intermediate.parent
    notes = cli("top", "2019-01", "--quiet", cwd=home / "processed").stderr.splitlines()
    assert notes and all(line.startswith("Warning: ") for line in notes)
