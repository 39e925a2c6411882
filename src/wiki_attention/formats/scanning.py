"""What every byte scanner shares: reading eight bytes at a step, and turning spans of text into columns."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import numba
import numpy as np
import pyarrow as pa
from llvmlite import ir
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from wiki_attention.base.arrays import Array, offsets_of, read_only, text_buffers, text_column
from wiki_attention.base.errors import DamagedFileError
from wiki_attention.base.jit import helper, kernel
from wiki_attention.formats import titles
from wiki_attention.formats.titles import title_key

for _function in titles.COMPILED:
    helper(_function)

# Scanned text ends in a line feed, and this many more follow it. A scanner that stops at line feeds
# can therefore read a whole word anywhere without checking the length.
PADDING = 32
LINE_FEED, SPACE = b"\n "
AHEAD = 12  # How many items before their turn scattered ones are prefetched.
MAX_LINE_BYTES = 64 * 2**20

_ONES, _HIGH_BITS = np.uint64(0x0101010101010101), np.uint64(0x8080808080808080)
_ALL_BITS = np.uint64(2**64 - 1)
_UNDERSCORE, _COLON, _AMPERSAND, _QUOTE, _BACKSLASH = b'_:&"\\'


def _address(context: Any, builder: Any, kind: Any, array: Any, at: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [at])


@intrinsic  # type: ignore[untyped-decorator]
def _load_word(typing_context: Any, text: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, text, *arguments)
        return builder.load(builder.bitcast(address, context.get_value_type(numba.uint64).as_pointer()), align=1)

    return numba.uint64(text, numba.intp), generate


@intrinsic  # type: ignore[untyped-decorator]
def _move(typing_context: Any, source: Any, start: Any, out: Any, at: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        origin, target = (
            _address(context, builder, source, *arguments[:2]),
            _address(context, builder, out, *arguments[2:4]),
        )
        cgutils.raw_memmove(builder, target, origin, arguments[4], source.dtype.bitwidth // 8)

    is_alike = source.dtype == out.dtype and source.layout == out.layout == "C"
    return (numba.void(source, numba.intp, out, numba.intp, numba.intp), generate) if is_alike else None


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(typing_context: Any, array: Any, at: Any) -> Any:
    """Ask the processor for an item that will be read soon. Any index is safe."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        address = builder.bitcast(_address(context, builder, array, *arguments), cgutils.voidptr_t)
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # For reading, to keep, of data.

    return numba.void(array, numba.intp), generate


@helper
def byte_at(text: Array, at: int) -> int:
    """Read one byte. An unsigned index spares the test for negative ones."""
    return np.int64(text[np.uint64(at)])  # type: ignore[return-value]


@helper
def word_at(text: Array, at: int) -> np.uint64:
    """Read eight bytes, the first in the lowest bits."""
    byte_at(text, at + 7)  # Compiled away, except where the tests turn bounds checks on.
    return _load_word(text, at)


@helper
def bytes_equal_to(word: np.uint64, byte: int) -> np.uint64:
    """Give a word whose lowest set bit lies in the first byte of `word` that equals `byte`, or zero."""
    difference = word ^ (_ONES * np.uint64(byte))
    return (difference - _ONES) & ~difference & _HIGH_BITS


@helper
def find_stop(text: Array, at: int, one: int, another: int) -> int:
    """Find the next `one`, `another` or line feed."""
    while True:
        word = word_at(text, at)
        found = bytes_equal_to(word, one) | bytes_equal_to(word, another) | bytes_equal_to(word, LINE_FEED)
        if found:
            return at + (np.int64(trailing_zeros(found)) >> 3)  # type: ignore[return-value]
        at += 8


@helper
def line_end(text: Array, at: int) -> int:
    return find_stop(text, at, LINE_FEED, LINE_FEED)


@helper
def read_number(text: Array, at: int) -> tuple[int, int]:
    """Read the digits at `at`, and give the number and their end. With none, or more than 18, the number is -1."""
    start, value = at, 0
    digit = byte_at(text, at) - 48
    while 0 <= digit <= 9:
        value, at = value * 10 + digit, at + 1
        digit = byte_at(text, at) - 48
    return (value if 0 < at - start <= 18 else -1), at


@helper
def first_difference(text: Array, one: int, other: int, length: int) -> int:
    """Count the bytes that two spans of padded text have in common at their start."""
    step = 0
    while step < length:
        difference = word_at(text, one + step) ^ word_at(text, other + step)
        if difference:
            return min(length, step + (np.int64(trailing_zeros(difference)) >> 3))  # type: ignore[return-value]
        step += 8
    return length


@helper
def spans_equal(text: Array, one: int, one_end: int, other: int, other_end: int) -> bool:
    length = one_end - one
    return length == other_end - other and first_difference(text, one, other, length) == length


@helper
def copy_span(source: Array, start: int, end: int, out: Array, at: int) -> int:
    if end > start:
        source[np.uint64(end - 1)], out[np.uint64(at + end - start - 1)]  # For the bounds checks, as in `word_at`.
        _move(source, start, out, at, end - start)
    return at + end - start


def prefix_words(prefixes: Sequence[str], *, any_case: bool = False) -> Array:
    """Prepare prefixes for `starts_with`: for every eight bytes of each, the word and its mask."""
    encoded = [prefix.encode() for prefix in prefixes]
    width = 8 * -(-max(map(len, encoded), default=0) // 8)
    words = np.zeros((len(encoded), width // 8, 2), np.uint64)
    for number, prefix in enumerate(encoded):
        mask = bytes(0xDF if any_case and chr(byte).isalpha() else 0xFF for byte in prefix)
        words[number, :, 1] = np.frombuffer(mask.ljust(width, b"\0"), "<u8")
        words[number, :, 0] = np.frombuffer(prefix.ljust(width, b"\0"), "<u8") & words[number, :, 1]
    return words


@helper
def starts_with(text: Array, at: int, prefixes: Array, number: int) -> bool:
    """Tell whether the text at `at` starts with one, given by its number, of the `prefix_words`."""
    for index in range(prefixes.shape[1]):
        if word_at(text, at + 8 * index) & prefixes[number, index, 1] != prefixes[number, index, 0]:
            return False
    return True


@helper
def is_clean(text: Array, start: int, end: int) -> bool:
    """Tell quickly that `clean_title` would leave a title as it is, as it does nine in ten. It misses a few."""
    return starts_clean(text, start, end) & (end == start or byte_at(text, end - 1) != _UNDERSCORE)


@helper
def starts_clean(text: Array, start: int, end: int) -> bool:
    """Tell whether a title's first bytes are ASCII from `&` up, with no leading colon and no stray underscore."""
    odd = np.uint64(byte_at(text, start) == _COLON)
    after_gap = np.uint64(0x80)
    for at in range(start, end, 8):
        word = word_at(text, at)
        gaps = bytes_equal_to(word, _UNDERSCORE)
        found = word | (word - _ONES * np.uint64(_AMPERSAND)) | (gaps & (gaps << np.uint64(8) | after_gap))
        odd |= found & _HIGH_BITS & (_ALL_BITS >> np.uint64(8 * max(0, at + 8 - end)))
        after_gap = gaps >> np.uint64(56)
    return bool(odd == 0)


@helper
def unquote(text: Array, start: int, end: int) -> tuple[int, int]:
    """Unwrap a quoted title in place, and give its new span.

    Files since 2023 wrap a title that holds a quote. In older ones, `"Heroes"` is the title itself.
    """
    if end - start < 3 or byte_at(text, start) != _QUOTE or byte_at(text, end - 1) != _QUOTE:
        return start, end
    wrapped = False
    for at in range(start + 1, end - 1):
        wrapped |= text[at] == SPACE or (text[at] == _QUOTE and text[at - 1] == _BACKSLASH)
    if not wrapped:
        return start, end
    out = at = start + 1
    while at < end - 1:
        at += text[at] == _BACKSLASH and at + 2 < end and (text[at + 1] == _QUOTE or text[at + 1] == _BACKSLASH)
        text[out] = text[at]
        out, at = out + 1, at + 1
    return start + 1, out


@helper
def count_fault(tally: Array, fault: int, place: int) -> None:
    """Count a fault in `tally[fault]`, and keep the place of its first in the next item."""
    if tally[fault] == 0:
        tally[fault + 1] = place
    tally[fault] += 1


def padded(*pieces: bytes | bytearray | memoryview) -> Array:
    """Join pieces of text into a writable array with the padding that scanners rely on."""
    return np.frombuffer(bytearray().join((*pieces, b"\n" * PADDING)), np.uint8)


class Readable(Protocol):
    def readinto(self, buffer: Any, /) -> int: ...


def line_chunks(stream: Readable, name: object, size: int, record_start: bytes = b"") -> Iterator[Array]:
    """Cut a stream into padded arrays of whole lines, each of about `size` bytes.

    With `record_start`, it is cut only before a line that starts so, and each array holds whole records.
    """
    rest, offset = bytearray(), 0
    while True:
        room = max(size, len(rest))
        chunk = bytearray(len(rest) + room + 1 + PADDING)
        chunk[: len(rest)] = rest
        filled = len(rest) + stream.readinto(memoryview(chunk)[len(rest) : len(rest) + room])
        at_end = filled == len(rest)
        if at_end and rest:
            chunk[filled] = LINE_FEED
            filled += 1
        cut = filled if at_end else chunk.rfind(b"\n" + record_start, 0, filled) + 1
        rest = chunk[cut:filled]
        if len(rest) > MAX_LINE_BYTES:
            limit = f"the limit of {MAX_LINE_BYTES >> 20} MB"
            if record_start:
                raise DamagedFileError(name, f"no record starts within {limit}")
            raise DamagedFileError(name, f"the line at byte {offset + cut:,} is longer than {limit}")
        if cut:
            chunk[cut : cut + PADDING] = b"\n" * PADDING
            yield np.frombuffer(chunk, np.uint8, cut + PADDING)
        if at_end:
            return
        offset += cut


@kernel
def _hash_spans(text: Array, starts: Array, ends: Array, namespaces: Array, keys: Array) -> None:
    for row in range(len(keys)):
        keys[row] = title_key(text, np.uint64(starts[row]), np.uint64(ends[row]), namespaces[row])  # type: ignore[arg-type]


@kernel
def _copy_spans(text: Array, starts: Array, ends: Array, out: Array) -> None:
    at = 0
    for row in range(len(starts)):
        prefetch(text, starts[min(row + AHEAD, len(starts) - 1)])
        at = copy_span(text, starts[row], ends[row], out, at)


def _wide(values: Array) -> Array:
    return read_only(values.astype(np.int64, copy=False))


def span_keys(text: Array, starts: Array, ends: Array, namespaces: Array | None = None) -> Array:
    keys = np.empty(len(starts), np.uint64)
    namespaces = np.zeros(len(starts), np.int64) if namespaces is None else namespaces
    _hash_spans(read_only(text), _wide(starts), _wide(ends), _wide(namespaces), keys)
    return keys


def title_keys(column: pa.Array) -> Array:
    """Give the `title_key` of each title, in the article namespace."""
    text, offsets = text_buffers(column)
    return span_keys(text, offsets[:-1], offsets[1:])


def join_spans(text: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """Copy the spans one after another, and give their offsets too."""
    offsets = offsets_of(ends - starts)
    out = np.empty(offsets[-1], np.uint8)
    _copy_spans(read_only(text), _wide(starts), _wide(ends), out)
    return out, offsets


def span_column(text: Array, starts: Array, ends: Array) -> pa.Array:
    return text_column(*join_spans(text, starts, ends))
