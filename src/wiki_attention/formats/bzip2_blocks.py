"""bzip2 at the level of bits: finding its blocks, and making a stream of any run of them.

A block starts at any bit, after a 48-bit magic number, and decodes without the blocks before it.
"""

import bz2
import io
from typing import NamedTuple

import indexed_bzip2
import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.jit import helper, kernel

BLOCK_MAGIC, END_MAGIC = 0x314159265359, 0x177245385090
HEADER_BITS, END_BITS = 32, 80
# Text expands to about 1 MB a block, but a run of one byte can expand to 46.
MAX_DECODED_BYTES = 64 * 2**20

_READ_BYTES = 2**20
_RANDOMISED_BIT = 80  # After a block's magic number and checksum.
_IN_A_MAGIC = np.zeros(2**16, np.bool_)
_IN_A_MAGIC[[(magic >> shift) & 0xFFFF for magic in (BLOCK_MAGIC, END_MAGIC) for shift in range(33)]] = True


class Block(NamedTuple):
    """Positions in bits from the start of the file."""

    start: int
    end: int


class Window(NamedTuple):
    """Some consecutive bytes of a file."""

    offset: int
    content: bytes

    def array(self) -> Array:
        return np.frombuffer(self.content, np.uint8)


class UndecodableError(Exception):
    """The blocks are damaged, or one of their edges is a magic number that occurred by chance."""


class ExpansionError(Exception):
    """The blocks expand past MAX_DECODED_BYTES."""


@helper
def _bits(content: Array, position: int, count: int) -> int:
    """Read up to 48 bits as a number. Those past the end are zeros."""
    value = 0
    for at in range(position >> 3, (position >> 3) + 7):
        value = (value << 8) | (content[at] if at < len(content) else 0)
    return (value >> (56 - (position & 7) - count)) & ((1 << count) - 1)


@kernel
def _find_magics(content: Array, in_a_magic: Array, found: Array) -> int:
    # Wherever a magic number lies, it covers a pair of bytes that starts at a multiple of four.
    count = 0
    for at in range(0, len(content) - 1, 4):
        if in_a_magic[content[np.uint64(at)] * 256 + content[np.uint64(at + 1)]]:
            for position in range(max(0, 8 * at - 31), min(8 * at, 8 * len(content) - 48) + 1):
                value = _bits(content, position, 48)
                if value == BLOCK_MAGIC or value == END_MAGIC:
                    found[count] = 2 * position + (value == END_MAGIC)
                    count += 1
    return count


def find_magics(window: Window) -> list[tuple[int, bool]]:
    """Find the bit position of each magic number, and whether it ends a stream rather than starting a block."""
    found = np.empty(len(window.content) // 4 + 1, np.int64)
    count = _find_magics(window.array(), _IN_A_MAGIC, found)
    return [(8 * window.offset + (mark >> 1), bool(mark & 1)) for mark in found[:count].tolist()]


@helper
def _append_bits(out: Array, position: int, value: int, count: int) -> int:
    for bit in range(count):
        out[(position + bit) >> 3] |= ((value >> (count - 1 - bit)) & 1) << (7 - ((position + bit) & 7))
    return position + count


@kernel
def _make_stream(content: Array, blocks: Array, out: Array) -> None:
    position = _append_bits(out, 0, 0x425A6839, HEADER_BITS)  # "BZh9", which suits blocks of any size.
    checksum = 0
    for block in range(len(blocks)):
        start, end = blocks[block, 0], blocks[block, 1]
        checksum = ((checksum << 1 | checksum >> 31) & 0xFFFFFFFF) ^ _bits(content, start + 48, 32)
        lead = -position & 7
        position, start = _append_bits(out, position, _bits(content, start, lead), lead), start + lead
        whole = max(0, (end - start) // 8 - 1)
        source, target, shift = start >> 3, position >> 3, 8 - (start & 7)
        for step in range(whole):
            pair = content[np.uint64(source + step)] * 256 + content[np.uint64(source + step + 1)]
            out[np.uint64(target + step)] = pair >> shift
        position, start = position + 8 * whole, start + 8 * whole
        position = _append_bits(out, position, _bits(content, start, end - start), end - start)
    _append_bits(out, _append_bits(out, position, END_MAGIC, 48), checksum, 32)


def as_stream(window: Window, blocks: list[Block]) -> bytes:
    """Make a bzip2 file that holds just these blocks."""
    bits = HEADER_BITS + sum(end - start for start, end in blocks) + END_BITS
    out = np.zeros((bits + 7) // 8, np.uint8)
    _make_stream(window.array(), np.array(blocks, np.int64) - 8 * window.offset, out)
    return out.tobytes()


def decode_blocks(window: Window, blocks: list[Block], *, parallel: bool = False) -> list[bytes]:
    """Decode blocks to their text, in chunks. Every block's checksum is verified."""
    stream = io.BytesIO(as_stream(window, blocks))
    chunks: list[bytes] = []
    # Hadoop, which writes the view files, still randomises repetitive blocks. Only the slower library reads those.
    is_randomised = any(_is_randomised(window, block) for block in blocks)
    try:
        # indexed_bzip2 lets go of the interpreter lock only when it runs two or more threads of its own.
        with bz2.open(stream) if is_randomised else indexed_bzip2.open(stream, 2 if parallel else 1) as reader:
            while chunk := reader.read(_READ_BYTES):
                chunks.append(chunk)
                if len(chunks) * _READ_BYTES > MAX_DECODED_BYTES:
                    raise ExpansionError
    except (ValueError, RuntimeError, OSError, IndexError, EOFError, OverflowError) as error:
        raise UndecodableError from error
    return chunks


def _is_randomised(window: Window, block: Block) -> bool:
    byte, bit = divmod(min(block.start + _RANDOMISED_BIT, block.end - 1), 8)
    return bool(window.content[byte - window.offset] & 0x80 >> bit)
