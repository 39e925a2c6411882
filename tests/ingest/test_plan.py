import json
import shutil
from types import SimpleNamespace

import pytest

from tests.kit import cli
from wiki_attention.base.errors import WikiAttentionError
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
