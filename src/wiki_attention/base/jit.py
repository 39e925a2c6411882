"""The decorators for compiled code. Importing this module costs half a second: keep it out of quick commands.

Kernels allocate nothing and call no NumPy function. Their callers make the arrays, which keeps
the first run's compilation short and lets kernels run without reference counting.
"""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}
# Numba notices a change to a kernel's own file only, not to the helpers compiled into it.
_HELPER_FILES = ("base/jit.py", "formats/titles.py", "formats/scanning.py", "formats/view_rows.py")


def _cache_folder() -> Path:
    package = Path(__file__).parent.parent
    helpers = hashlib.sha256(b"".join((package / name).read_bytes() for name in _HELPER_FILES))
    helpers.update(str(numba.config.BOUNDSCHECK).encode())
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("wiki-attention")
    return Path(root, "kernels", helpers.hexdigest()[:12])


_CACHE_FOLDER = str(_cache_folder())


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the interpreter lock."""
    host_setting, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _CACHE_FOLDER
    try:
        return cast(Function, numba.njit(cache=True, no_cfunc_wrapper=True, **_OPTIONS)(function))
    except RuntimeError:  # No folder is writable, so every process compiles for itself.
        return cast(Function, numba.njit(**_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = host_setting


def helper(function: Function) -> Function:
    """Let kernels call a plain function, which Python can still call as it is."""
    return cast(Function, register_jitable(forceinline=True, no_cfunc_wrapper=True, **_OPTIONS)(function))
