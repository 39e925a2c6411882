"""Caches: made once, made anew when damaged or stale, and safe beside a sweep."""

import errno
import os
from pathlib import Path

import pyarrow as pa
import pytest

from tests.kit import cli_process
from wiki_attention.store import checksums, derived
from wiki_attention.store.derived import Cache


class Maker:
    def __init__(self):
        self.calls = 0

    def __call__(self):
        self.calls += 1
        return pa.table({"number": range(3000)})


def read(folder, make, *inputs, **options):
    return Cache(folder, "wiki").entry("kind", "a/label", *inputs, **options).table(make)["number"].to_pylist()


@pytest.mark.parametrize("small_bytes", [0, 2**20])
@pytest.mark.parametrize("name", ["table.arrow", "checksums.json"])
@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:-9], lambda b: b[: len(b) // 2] + bytes(9) + b[len(b) // 2 + 9 :]]
)
def test_a_damaged_entry_is_made_anew(tmp_path, monkeypatch, small_bytes, name, damage):
    monkeypatch.setattr(checksums, "_SMALL_BYTES", small_bytes)
    make = Maker()
    assert read(tmp_path, make) == read(tmp_path, make) and make.calls == 1
    (path,) = tmp_path.rglob(name)
    path.write_bytes(damage(path.read_bytes()))
    assert read(tmp_path, make) == read(tmp_path, make) == list(range(3000)) and make.calls == 2


def test_an_entry_is_keyed_on_its_inputs_and_on_the_code(tmp_path, monkeypatch):
    make = Maker()
    for inputs in "abab":
        read(tmp_path, make, inputs, keep=2)
    assert make.calls == 2
    monkeypatch.setattr(derived, "package_fingerprint", lambda: "upgraded")
    read(tmp_path, make, "a")
    read(tmp_path, make, "b")
    Cache(tmp_path, "wiki").sweep()
    assert make.calls == 4 and len(list(tmp_path.rglob("table.arrow"))) == 1


def test_a_sweep_takes_dead_drafts_and_leaves_live_ones(tmp_path):
    cache = Cache(tmp_path, "wiki")
    with cache.draft() as live:
        (dead := live.with_name("dead")).mkdir()
        cache.sweep()
        assert live.is_dir() and not dead.exists()
    assert list(live.parent.iterdir()) == []


def test_a_read_only_store_is_cached_in_the_user_s_folder(tmp_path, monkeypatch):
    mkdir, store, make = Path.mkdir, tmp_path / "store", Maker()

    def refuse(path, *arguments, **options):
        if store in path.parents:
            raise OSError(errno.EROFS, os.strerror(errno.EROFS))
        mkdir(path, *arguments, **options)

    monkeypatch.setattr(Path, "mkdir", refuse)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "user")
    assert read(store, make) == read(store, make) and make.calls == 1
    assert not store.exists() and len(list((tmp_path / "user").rglob("table.arrow"))) == 1


@pytest.mark.slow
def test_damaged_kernels_are_compiled_anew(tmp_path):
    (counts := tmp_path / "counts.txt").write_text("Otter 1 2\n")
    for damage in (lambda b: b"", lambda b: b[:500] + bytes(100) + b[600:]):
        done = cli_process("pagecounts", "sum", counts, env={"NUMBA_CACHE_DIR": str(tmp_path)})
        assert done.stdout == "Otter 3\n"
        kernel = min((tmp_path / "kernels").iterdir(), key=lambda path: path.stat().st_size)
        kernel.write_bytes(damage(kernel.read_bytes()))
    assert cli_process("pagecounts", "sum", counts, env={"NUMBA_CACHE_DIR": str(tmp_path)}).stdout == "Otter 3\n"
