"""The private parts of Numba that `base/jit.py` relies on. If a new Numba fails here, adapt that module."""

import subprocess
import sys

import numpy as np
from numba.core import caching

from wiki_attention.base import jit

KERNEL = """
import numpy as np
from wiki_attention.base.jit import helper, kernel

@helper
def weight():
    return {weight}

@kernel
def total(values):
    result = 0
    for value in values:
        result += weight() * value
    return result

print(total(np.arange(4)), len(total.stats.cache_hits), len(total.stats.cache_misses))
"""


def test_a_new_process_loads_a_kernel_without_compiling_until_its_code_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))

    def result_hits_misses(weight):
        (script := tmp_path / "script.py").write_text(KERNEL.format(weight=weight))
        return subprocess.check_output([sys.executable, script], text=True).strip()

    assert [result_hits_misses(weight) for weight in (1, 1, 2)] == ["6 0 1", "6 1 0", "12 0 1"]


def test_numba_asks_a_cache_for_nothing_that_ours_does_not_know_of():
    known = {"cache_path", "load_overload", "save_overload", "enable", "disable", "flush"}
    assert caching._Cache.__abstractmethods__ == known


def test_kernels_run_without_numbas_runtime(tmp_path, monkeypatch):
    monkeypatch.setattr(jit, "_FOLDER", tmp_path)

    @jit.kernel
    def first(values):
        return values[0]

    assert first(np.ones(1)) == 1
    (result,) = first.overloads.values()
    assert not result.target_context.enable_nrt
