"""Compress chunks in parallel and join them into one gzip member or one bzip2 stream, as the real files
are. Separate members or streams would hand readers a shortcut that they do not have."""

import bz2
import os
import struct
import subprocess
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from isal import isal_zlib

from bench.corpus.kernel import Bytes, kernel

T = TypeVar("T")

_BLOCK_MAGIC, _END_MAGIC = 0x314159265359, 0x177245385090
_GZIP_HEADER = b"\x1f\x8b\x08\0\0\0\0\0\0\x03"
_UNALIGNED_TAIL = 20_000


def in_order(jobs: Iterable[Callable[[], T]]) -> Iterator[T]:
    """Run jobs on all cores, never far ahead of the consumer."""
    workers = os.cpu_count() or 1
    with ThreadPoolExecutor(workers) as pool:
        running: deque[Future[T]] = deque()
        for job in jobs:
            running.append(pool.submit(job))
            if len(running) > 2 * workers:
                yield running.popleft().result()
        for future in running:
            yield future.result()


class Deflated(NamedTuple):
    data: bytes
    crc: int
    length: int


def deflate(parts: Iterable[bytes | Bytes]) -> Deflated:
    compressor = isal_zlib.compressobj(2, wbits=-15)
    data, crc, length = [], 0, 0
    for part in parts:
        data.append(compressor.compress(part))
        crc, length = isal_zlib.crc32(part, crc), length + len(part)
    return Deflated(b"".join([*data, compressor.flush(isal_zlib.Z_SYNC_FLUSH)]), crc, length)


def write_gzip(path: Path, chunks: Iterable[Deflated]) -> int:
    """Returns the length of the text."""
    crc = length = 0
    with path.open("wb") as file:
        file.write(_GZIP_HEADER)
        for chunk in chunks:
            file.write(chunk.data)
            crc, length = isal_zlib.crc32_combine(crc, chunk.crc, chunk.length), length + chunk.length
        file.write(isal_zlib.compressobj(wbits=-15).flush() + struct.pack("<II", crc, length % 2**32))
    return length


class Blocks(NamedTuple):
    """A run of bzip2 blocks with no stream around it."""

    data: Bytes
    bits: int
    count: int
    crc: int


def bzip2_blocks(text: Bytes) -> list[Blocks]:
    if len(text) <= _UNALIGNED_TAIL:
        return [_blocks_of(bz2.compress(text))] if len(text) else []
    # lbzip2 is fast, but pads its blocks to whole bytes. A last block from libbz2 moves what follows to
    # another bit offset, as in the real files.
    head, tail = text[:-_UNALIGNED_TAIL].data, text[-_UNALIGNED_TAIL:]
    done = subprocess.run(["lbzip2", "-9", "-n1", "--sequential"], input=head, stdout=subprocess.PIPE, check=True)
    aligned = _blocks_of(done.stdout)
    return [aligned._replace(count=done.stdout.count(_BLOCK_MAGIC.to_bytes(6))), *bzip2_blocks(tail)]


def _blocks_of(stream: bytes) -> Blocks:
    """Strip the header and trailer from a stream, which is taken to hold one block."""
    trailer = int.from_bytes(stream[-11:])
    padding = next(bits for bits in range(8) if (trailer >> (bits + 32)) % 2**48 == _END_MAGIC)
    bits = 8 * len(stream) - 32 - 80 - padding
    return Blocks(np.frombuffer(stream, np.uint8)[4:], bits, 1, (trailer >> padding) % 2**32)


class Bzip2Stream:
    def __init__(self, path: Path) -> None:
        self._file = path.open("wb")
        self._file.write(b"BZh9")
        self._crc = 0
        self._last_byte = self._last_bits = 0

    def append(self, blocks: Blocks) -> None:
        self._write_bits(blocks.data, blocks.bits)
        turn = blocks.count % 32
        self._crc = (self._crc << turn | self._crc >> (32 - turn)) % 2**32 ^ blocks.crc

    def close(self) -> None:
        self._write_bits(np.frombuffer((_END_MAGIC << 32 | self._crc).to_bytes(10), np.uint8), 80)
        if self._last_bits:
            self._file.write(bytes([self._last_byte]))
        self._file.close()

    def _write_bits(self, data: Bytes, bits: int) -> None:
        out = np.empty(len(data) + 1, np.uint8)
        _shift_right(out, data, self._last_bits)
        out[0] |= self._last_byte
        whole, self._last_bits = divmod(self._last_bits + bits, 8)
        self._file.write(out[:whole])
        self._last_byte = int(out[whole]) & (0xFF00 >> self._last_bits) & 0xFF


@kernel
def _shift_right(out: Bytes, data: Bytes, bits: int) -> None:
    out[0] = data[0] >> bits
    for index in range(len(data) - 1):
        out[index + 1] = data[index] << (8 - bits) | data[index + 1] >> bits
    out[len(data)] = data[-1] << (8 - bits)
