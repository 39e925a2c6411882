"""A real Dask scheduler and two worker processes on loopback."""

import json
import shutil
import subprocess
import sys
import time

import pytest

from tests.ingest.test_interruptions import wait_until
from tests.kit import cli_process, tree_bytes
from tests.kit.dumps import JANUARY, month_lines, noise
from tests.kit.remote import data_bytes
from wiki_attention.base.errors import UsageError, WikiAttentionError

pytestmark = pytest.mark.slow

pytest.importorskip("distributed")

ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Dask:
    def __init__(self, folder):
        self.folder, self.processes, file = folder, [], folder / "scheduler.json"
        self.start("scheduler", "--port", 0, "--scheduler-file", file)
        wait_until(lambda: file.is_file() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.workers = [self.start("worker", self.address, "--no-nanny", "--nthreads", 1) for _ in range(2)]
        wait_until(lambda: self.log().count("Registered to") == 2)

    def start(self, *arguments):
        with (self.folder / "log").open("ab") as log:
            command = [sys.executable, "-m", "dask", *map(str, arguments), *ON_LOOPBACK]
            self.processes.append(subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log))
        return self.processes[-1]

    def log(self):
        return (self.folder / "log").read_text(errors="replace")


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    dask = Dask(tmp_path_factory.mktemp("dask"))
    yield dask
    for process in dask.processes:
        process.kill()
        process.wait()


def test_a_cluster_gives_the_local_bytes_from_a_folder(remote, dask):
    remote.project(source="source")
    cli_process("run", "--config", remote.source.config, "--scheduler", dask.address)
    remote.assert_clean()


def test_the_limit_on_connections_holds_for_the_whole_cluster(remote, dask):
    remote.project(connections=2).run(scheduler=dask.address)
    remote.assert_clean()
    assert remote.server.most_sockets <= 2


def test_workers_report_damage_and_get_the_rest_of_a_file_out_of_order(remote, dask):
    lines = month_lines(5, 1, 1)
    lines[len(lines) // 2 : len(lines) // 2] = noise("en.wikipedia", 0.001, seed=1)[::-1]
    remote.source.views("2024-01", lines, level=1)
    remote.source.views("2024-02", ["not a row"])
    trees = []
    for scheduler in (dask.address, None):
        with pytest.raises(WikiAttentionError, match=r"202402-user\.bz2: its lines are not"):
            remote.project().ingest(scheduler=scheduler)
        trees.append(tree_bytes(remote.data))
        shutil.rmtree(remote.data)
    assert trees[0] == trees[1]
    assert any(name.endswith("2024-01.parquet") for name in trees[0])


def test_a_worker_killed_while_it_writes_changes_nothing(remote, dask):
    psutil = pytest.importorskip("psutil")
    for month in range(1, 7):
        shutil.copy(remote.file(JANUARY), remote.source.views(f"2023-0{month}", []))
    remote.project("2023-01", "2023-06", source="source").ingest()
    local = data_bytes(remote.source)
    shutil.rmtree(remote.data)

    def freeze_if_writing(worker):
        worker.suspend()
        if any("views" in file.path and file.path.endswith(".unfinished") for file in worker.open_files()):
            return True
        worker.resume()
        time.sleep(0.002)
        return False

    command = ["ingest", "--config", remote.source.config, "--scheduler", dask.address]
    with subprocess.Popen([sys.executable, "-m", "wiki_attention", *command]) as run:
        victim = psutil.Process(dask.workers[0].pid)
        while not freeze_if_writing(victim):
            assert run.poll() is None
        victim.kill()
        assert run.wait(120) == 0
    assert data_bytes(remote.source) == local


def test_a_wrong_scheduler_is_named_before_any_work(remote):
    remote.server.stop()
    with pytest.raises(WikiAttentionError, match="no Dask scheduler answers"):
        remote.project(source="source", retry={"timeout": 0.3}).run(scheduler=f"127.0.0.1:{remote.server.server_port}")
    with pytest.raises(UsageError, match="not a scheduler's address"):
        remote.project(source="source").run(scheduler="pigeon://127.0.0.1:1")
    assert remote.project().status()["snapshot"] is None
