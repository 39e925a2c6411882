"""Compiled code checks no index unless Numba is told to at start-up, so its cases run in a process of their own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.robustness.mutations import EFFORT

pytestmark = pytest.mark.slow


def test_damaged_input_with_bounds_checks_on():
    cases = Path(__file__).with_name("bounds_checked.py")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", cases],
        env=os.environ | {"NUMBA_BOUNDSCHECK": "1", "PYTHONIOENCODING": "utf-8"},
        capture_output=True,
        encoding="utf-8",
        timeout=900 + 100 * EFFORT,
    )
    assert done.returncode == 0, done.stdout[-8000:] + done.stderr[-2000:]
