"""The decorators for compiled code. Importing this module is slow: keep it out of quick commands.

Kernels allocate nothing and call no NumPy function. Their callers make the arrays, which keeps
the first run's compilation short and lets kernels run without reference counting.
"""

import os
import pickle
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numba.core import caching, compiler, serialize
from numba.extending import register_jitable

from wiki_attention.base.atomic import atomic_path
from wiki_attention.base.errors import WikiAttentionError
from wiki_attention.base.fingerprint import fingerprint, module_fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_FOLDER = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("wiki-attention"), "kernels")


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the interpreter lock."""
    compiled = numba.njit(**_OPTIONS)(function)
    compiled._cache = _KernelCache(function)
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Let kernels call a plain function, which Python can still call as it is."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


class _KernelCache(caching.NullCache):  # type: ignore[misc]
    """Keeps a kernel's machine code in the user's cache folder, with a file for each signature.

    Numba's own cache misses changes to the helpers in other files, fails on a damaged file, and sets up the whole
    compiler merely to load one. Where no folder is writable, every process compiles for itself.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._file, self._name = function.__code__.co_filename, function.__name__

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            content = self._path(signature, context).read_bytes()
        except OSError:
            return None
        if content[:4] != self._checksum(content[4:]):
            return None
        return compiler.CompileResult._rebuild(context, *pickle.loads(content[4:]))

    def save_overload(self, signature: Any, result: Any) -> None:
        code = serialize.dumps(result._reduce())
        with suppress(OSError, WikiAttentionError), atomic_path(self._path(signature, result.target_context)) as draft:
            draft.write_bytes(self._checksum(code) + code)

    def _path(self, signature: Any, context: Any) -> Path:
        variant = fingerprint(self._file, repr(signature), context.codegen().magic_tuple(), numba.config.BOUNDSCHECK)
        return _FOLDER / f"{self._name}.{variant}"

    def _checksum(self, code: bytes) -> bytes:
        """Checksum machine code along with what it was compiled from and by, so stale code fails as damaged does."""
        made_from = fingerprint(module_fingerprint(self._file), numba.__version__, np.__version__)
        return zlib.crc32(code, zlib.crc32(f"{made_from} {sys.version}".encode())).to_bytes(4)
