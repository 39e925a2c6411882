import json
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from tests.kit import cli
from wiki_attention.base.errors import WikiAttentionError
from wiki_attention.base.memory import memory_for_folding
from wiki_attention.ingest import prefetch


def test_plan_foretells_the_run_and_changes_nothing(remote):
    plan = remote.project().plan()
    assert not remote.data.exists()
    assert (plan["sql_dumps"], plan["monthly_files"], plan["daily_files"]) == ("enwiki 20240201", 2, 2)
    assert (plan["days_to_read"], plan["absent_days"]) == ("2024-01-01 to 2024-03-01, 2024-03-03", "2024-03-02")
    remote.server.requests.clear()
    remote.project().run()
    assert plan["download_bytes"] == pytest.approx(remote.server.sent(), rel=0.35)
    assert plan["disk_needed_bytes"] > sum(map(len, remote.clean.values()))

    after = json.loads(cli("plan", "--config", remote.source.config, "--format", "json").stdout)
    assert (after["sql_dumps"], after["download_bytes"], after["disk_needed_bytes"]) == (None, 0, 0)
    assert "under a minute" in cli("plan", "--config", remote.source.config).stdout


def test_plan_counts_whole_files_where_range_is_ignored(remote, monkeypatch):
    monkeypatch.setattr(prefetch, "_CHEAP_WHOLE_BYTES", 0)
    remote.server.ranges = False
    views = sum(path.stat().st_size for path in remote.source.root.rglob("*.bz2"))
    assert remote.project().plan()["download_bytes"] >= views


def test_a_folder_costs_no_download(remote):
    assert remote.project(source="source").plan()["download_bytes"] == 0


def test_a_run_that_cannot_fit_stops_before_it_starts(remote, monkeypatch):
    needed = remote.project().plan()["disk_needed_bytes"]
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=needed // 2))
    with pytest.raises(WikiAttentionError, match=r"not enough disk space .* needs about \d+.* MB"):
        remote.project().run()
    assert not remote.server.asked(".sql.gz")
    assert not remote.stored()

    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=needed))
    remote.project().run()
    remote.assert_clean()


@pytest.mark.parametrize("stage", ["snapshot", "themes", "export"])
def test_each_stage_refuses_too_little_memory(small, stage):
    small.project().run()
    if stage == "snapshot":
        shutil.rmtree(small.home / "data")
    with pytest.raises(
        WikiAttentionError, match=r"needs about 170 MB, and --memory allows 100 MB\. Pass --memory 200MB"
    ):
        getattr(small.project(memory="100MB"), stage)()


@pytest.mark.parametrize(
    ("lost", "work"), [("nothing", "weighing every article"), ("articles", "summing"), ("weights", "theming")]
)
def test_an_answer_refuses_too_little_memory_for_what_it_has_to_work_out(small, lost, work):
    small.project().run()
    for folder in list(small.home.glob(f"data/intermediate/cache/*/*/{lost}")):
        shutil.rmtree(folder)
    # One page's answer needs less than folding does, so only the fold is refused.
    folding = memory_for_folding(small.project().workspace().snapshot.info.inputs).bytes
    project = small.project(memory=f"{folding - 1}B" if lost == "articles" else "100MB")
    with pytest.raises(WikiAttentionError, match=rf"{work}.* needs about 170 MB"):
        project.views(["Otter"]) if lost == "articles" else project.top()


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory as Linux gives it")
def test_too_little_memory_is_refused_and_what_the_plan_asks_for_is_enough(remote):
    needed = remote.project().plan()["memory_needed_bytes"]
    with pytest.raises(WikiAttentionError, match=r"reading the view files needs about \d+ MB, .* --memory \d+MB"):
        remote.project(memory=f"{needed - 1}B").run()
    assert not remote.server.asked(".sql.gz")
    assert not remote.stored()

    remote.project(memory=f"{needed}B", threads=8)
    command = [sys.executable, "-m", "wiki_attention", "ingest", "--config", remote.source.config]
    # A child's peak starts at its parent's, so a small process stands between.
    measure = "import os, subprocess, sys; print(os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)[2].ru_maxrss * 1024)"
    assert int(subprocess.check_output([sys.executable, "-c", measure, *command])) < needed
    assert len(remote.stored()) == 4
