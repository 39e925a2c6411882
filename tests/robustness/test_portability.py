"""What differs between computers: paths, locale, time zone, start method, and Windows' hold on open files."""

import gzip
import multiprocessing
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.kit import cli_process, read_csv, tree_bytes
from tests.kit.server import DumpServer
from tests.kit.source import DUMP_DATE, row
from wiki_attention import Project
from wiki_attention.base import atomic
from wiki_attention.base.errors import DamagedFileError, WikiAttentionError
from wiki_attention.fold.reading import by_month

TOTALS = "SELECT title, sum(views) AS views FROM daily_views GROUP BY ALL ORDER BY ALL"
TOTALS_CSV = "title,views\nZoë,62\n東京,155\n"


def test_odd_paths_in_a_spawned_process_and_on_the_command_line(odd):
    odd.project(tempdir="it's [temp], too")
    child = multiprocessing.get_context("spawn").Process(target=Project(odd.config).run)
    child.start()
    child.join(600)
    assert child.exitcode == 0
    assert {line["Places"] for line in read_csv(odd.processed / "macro_views_wide.csv")} == {"7"}

    out = odd.home / "d'été [2].csv"
    cli_process("sql", TOTALS, "--config", odd.config, "--out", out)
    assert out.read_bytes() == TOTALS_CSV.encode()

    for number in (1, 2):
        (odd.home / f"counts{number}.txt").write_bytes(f"Zoë {number}\n".encode())
    assert cli_process("pagecounts", "join", "-i", "-", odd.home / "counts*.txt").stdout == "Zoë 1 2\n"


def test_locale_console_and_time_zone_change_nothing(odd, tmp_path):
    odd.project().run()
    home = tmp_path / "plain"
    shutil.copytree(odd.home, home, ignore=shutil.ignore_patterns("data"))
    env = {"PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "LC_ALL": "C", "PYTHONIOENCODING": "cp1252", "TZ": "XXX-14"}

    def run(*arguments):
        command = [sys.executable, "-X", "warn_default_encoding", "-m", "wiki_attention", *arguments]
        done = subprocess.run(command, cwd=home, env=os.environ | env, capture_output=True, timeout=600)
        assert done.returncode == 0 and b"EncodingWarning" not in done.stderr, done.stderr
        return done.stdout

    run("run")
    exports = tree_bytes(home / "data" / "processed")
    assert {name: content for name, content in tree_bytes(odd.processed).items() if name.endswith(".csv")} == {
        name: content for name, content in exports.items() if name.endswith(".csv")
    }
    assert run("sql", TOTALS) == TOTALS_CSV.encode()
    table = run("sql", TOTALS, "--format", "table").decode("cp1252")
    assert "Zoë" in table and "\\u6771\\u4eac" in table


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "__pycache__").touch()
    (tmp_path / "program.py").write_text(
        "from wiki_attention.base.jit import kernel\n@kernel\ndef add(a, b): return a + b\nprint(add(2, 3))", "utf-8"
    )
    nowhere = dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"), str(tmp_path / "file" / "cache"))
    done = subprocess.run([sys.executable, "program.py"], cwd=tmp_path, env=os.environ | nowhere, capture_output=True)
    assert (done.stdout.strip(), done.stderr) == (b"5", b"")


@pytest.fixture
def windows(monkeypatch):
    """As on Windows, what this process has open or mapped can be neither deleted, renamed nor replaced."""
    if sys.platform == "darwin":
        pytest.skip("macOS does not list mapped files")

    def guarded(call):
        def guard(*paths, **options):
            # psutil's memory_maps() also measures each mapping, which takes many times as long.
            maps = os.fsdecode(Path("/proc/self/maps").read_bytes())
            held = [*(file.path for file in psutil.Process().open_files()), *re.findall(r" (/.*)", maps)]
            for path in (Path(path).resolve() for path in paths):
                if any(name == str(path) or name.startswith(f"{path}{os.sep}") for name in held):
                    raise PermissionError(13, "Access is denied", str(path))
            return call(*paths, **options)

        return guard

    for name in ("unlink", "rename", "replace") * (os.name != "nt"):
        monkeypatch.setattr(os, name, guarded(getattr(os, name)))
    monkeypatch.setattr(atomic, "_SECONDS_OF_PATIENCE", 0.3)


def test_an_export_that_is_open_elsewhere_is_named_and_kept(odd, windows):
    project, export = odd.project(), odd.processed / "macro_views_wide.csv"
    project.run()
    before = export.read_bytes()
    odd.themes({"Towns": ["Cities"]})
    with export.open("rb"), pytest.raises(WikiAttentionError, match=r"macro_views_wide\.csv: .* close it there"):
        odd.project().run()
    assert export.read_bytes() == before and not list(odd.home.rglob("*.unfinished"))
    odd.project().run()
    assert read_csv(export)[0]["Towns"] == "7"


def test_an_update_succeeds_while_a_dashboard_has_the_old_files_mapped(odd, windows):
    odd.project().run()
    workspace = odd.project().workspace()
    ((month, days),) = by_month(workspace, workspace.views.days)
    mapped = month.blocks(days)
    before = mapped.read(range(2)).tolist()
    odd.views("2024-01", [row("東京", 10, dict.fromkeys(range(1, 32), 9))])
    odd.project().run()
    assert read_csv(odd.processed / "macro_views_wide.csv")[0]["Places"] == "9"
    assert mapped.read(range(2)).tolist() == before and before[0] == [5, 2]


def test_a_damaged_download_is_discarded_although_it_was_being_read(odd, windows):
    (odd.root / "enwiki" / DUMP_DATE / "dumpstatus.json").unlink()
    table = odd.table("page")
    valid = table.read_bytes()
    # Long enough that the reader has not reached its end when the fault shows.
    table.write_bytes(valid + gzip.compress(b"nonsense\n" + (b" " * 999 + b"\n") * 50_000, 1))
    server = DumpServer(odd.root)
    try:
        with pytest.raises(DamagedFileError, match="a row was expected"):
            odd.project(source=server.url).snapshot()
    finally:
        server.stop()
    assert not list((odd.home / "data").rglob(table.name))
