"""Keeping the allocators from holding on to freed memory. Every command loads this, so it imports next to nothing."""

import os

_M_ARENA_MAX = -8  # From glibc's malloc.h.


def use_one_heap() -> None:
    """Make all threads, and Arrow, share the system's heap. Call it before either starts.

    Otherwise each keeps what it has freed, which after a run's ingest is a gigabyte that no later stage can use.
    """
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if "CS_GNU_LIBC_VERSION" in getattr(os, "confstr_names", ()):
        import ctypes

        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def release_memory() -> None:
    """Give the system back what a finished stage has freed. The allocator would keep it, beside the next one's."""
    import pyarrow as pa

    for pool in (pa.default_memory_pool(), pa.system_memory_pool()):
        pool.release_unused()
