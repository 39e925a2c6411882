"""Checksums of stored files, which are quick enough to test whenever a file is opened.

A small file is read whole each time. A large one is read once, and then carries the result in the microseconds of
its time of change, which any later write resets. Only `thorough` finds damage that no write made.
"""

import os
from contextlib import suppress
from pathlib import Path

from zlib_ng import zlib_ng

_SMALL_BYTES = 2**19
_CHUNK_BYTES = 2**20
_NOTHING = range(0)


def checksum(path: Path, *, skip: range = _NOTHING) -> str:
    """Give the checksum of a file that was just written: its size and CRC-32.

    A file that is to hold its own checksum has the bytes for that in `skip`.
    """
    found = _read_checksum(path, skip)
    if not skip:
        _mark(path, found)
    return found


def is_intact(path: Path, expected: str, *, thorough: bool = False, skip: range = _NOTHING) -> bool:
    """Tell whether a file still has its checksum. One that cannot be read raises the system's error."""
    status = path.stat()
    if not expected.startswith(f"{status.st_size}-"):
        return False
    if status.st_size > _SMALL_BYTES and not thorough and status.st_mtime_ns % 10**9 == _mark_of(expected):
        return True
    if _read_checksum(path, skip) != expected:
        if status.st_mtime_ns % 10**9 == _mark_of(expected):
            with suppress(OSError):
                os.utime(path)  # Quick tests must not go on trusting it.
        return False
    _mark(path, expected)
    return True


def _read_checksum(path: Path, skip: range) -> str:
    crc, size = 0, 0
    with path.open("rb", buffering=0) as file:
        while chunk := file.read(_CHUNK_BYTES):
            if size < skip.stop and skip.start < size + len(chunk):
                crc = zlib_ng.crc32(chunk[: max(0, skip.start - size)] + chunk[skip.stop - size :], crc)
            else:
                crc = zlib_ng.crc32(chunk, crc)
            size += len(chunk)
    return f"{size}-{crc:08x}"


def _mark(path: Path, found: str) -> None:
    status = path.stat()
    if status.st_size > _SMALL_BYTES and status.st_mtime_ns % 10**9 != _mark_of(found):
        with suppress(OSError):  # A read-only folder: the file is read again next time.
            with path.open("r+b") as file:  # The mark must not outlive the content in a power cut.
                os.fsync(file.fileno())
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns // 10**9 * 10**9 + _mark_of(found)))


def _mark_of(found: str) -> int:
    """Give the nanoseconds that stand for a checksum. They are never 0, which file systems without them report."""
    return (zlib_ng.crc32(found.encode()) % 999_999 + 1) * 1000
