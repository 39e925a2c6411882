"""Lines of a title and its counts, `title 3 1 4`: writing, checking, sorting and combining them.

Tidy lines have single spaces and end in a line feed.
"""

from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array, read_only
from wiki_attention.base.errors import WikiAttentionError
from wiki_attention.base.jit import helper, kernel
from wiki_attention.formats.scanning import (
    LINE_FEED,
    PADDING,
    SPACE,
    byte_at,
    copy_span,
    find_stop,
    first_difference,
    line_end,
    read_number,
)

MAX_TOTAL = 10**18 - 1
SKIPPED = -1

_TAB, _RETURN, _ZERO = b"\t\r0"
_SHORTEST_LINE = len(b"t 1\n")
_LONGEST_COUNT = len(f" {MAX_TOTAL}\n")
# While lines are sorted, each is one number: its start, and below that the length of its title.
_LENGTH_BITS = 27
_LENGTH_MASK = (1 << _LENGTH_BITS) - 1


class Tidied(NamedTuple):
    text: Array  # Not padded.
    lines: int  # Of the input.
    unreadable: Array  # The numbers of those that were left out, from 0.


class LineParts(NamedTuple):
    starts: Array
    title_ends: Array
    ends: Array  # After the line feed.
    totals: Array


@helper
def _put_count(out: Array, at: int, count: int) -> int:
    """Write a space and the number."""
    end, rest = at + 2, count
    while rest > 9:
        end, rest = end + 1, rest // 10
    out[np.uint64(at)] = SPACE
    for place in range(end - 1, at, -1):
        out[np.uint64(place)], count = _ZERO + count % 10, count // 10
    return end


@helper
def _end_line(out: Array, at: int) -> int:
    out[np.uint64(at)] = LINE_FEED
    return at + 1


@kernel
def _write(text: Array, starts: Array, ends: Array, counts: Array, out: Array) -> int:
    at = 0
    for row in range(len(starts)):
        if counts[row] != SKIPPED:
            at = _end_line(out, _put_count(out, copy_span(text, starts[row], ends[row], out, at), counts[row]))
    return at


def write_lines(text: Array, starts: Array, ends: Array, counts: Array) -> bytes:
    """Write a line for each span of text whose count is not SKIPPED."""
    out = np.empty(int(ends.sum() - starts.sum()) + _LONGEST_COUNT * len(counts), np.uint8)
    columns = (read_only(column.astype(np.int64, copy=False)) for column in (starts, ends, counts))
    return out[: _write(read_only(text), *columns, out)].tobytes()  # type: ignore[call-arg]


@helper
def _skip_blanks(text: Array, at: int) -> int:
    while byte_at(text, at) == SPACE or byte_at(text, at) == _TAB or byte_at(text, at) == _RETURN:
        at += 1
    return at


@kernel
def _tidy(text: Array, summed: bool, out: Array, unreadable: Array) -> tuple[int, int, int]:
    at, written, line, faults = 0, 0, 0, 0
    while at < len(text) - PADDING:
        start = _skip_blanks(text, at)
        end = find_stop(text, start, SPACE, _TAB)
        cursor, at = copy_span(text, start, end, out, written), _skip_blanks(text, end)
        total = SKIPPED if byte_at(text, at) == LINE_FEED else 0
        while total != SKIPPED and byte_at(text, at) != LINE_FEED:
            count, at = read_number(text, at)
            total, at = (total + count if 0 <= count <= MAX_TOTAL - total else SKIPPED), _skip_blanks(text, at)
            if not summed and total != SKIPPED:
                cursor = _put_count(out, cursor, count)
        if total != SKIPPED:
            written = _end_line(out, _put_count(out, cursor, total) if summed else cursor)
        elif end > start:
            unreadable[faults] = line
            faults += 1
        at, line = line_end(text, at) + 1, line + 1
    return written, line, faults


def tidy_lines(text: Array, *, summed: bool) -> Tidied:
    """Tidy padded lines from a user's file. Empty ones are dropped."""
    out, unreadable = np.empty(len(text), np.uint8), np.empty(len(text) // 2, np.int64)
    length, lines, faults = _tidy(text, summed, out, unreadable)
    return Tidied(out[:length], lines, unreadable[:faults].copy())


@helper
def _add_counts(text: Array, at: int, total: int) -> tuple[int, int]:
    """Add up the counts after a title, and give the line's end too. The sum stops just above MAX_TOTAL."""
    while byte_at(text, at) == SPACE:
        count, at = read_number(text, at + 1)
        total = min(total + count, MAX_TOTAL + 1)
    return total, at


@kernel
def _split(text: Array, table: Array) -> int:
    at, row = 0, 0
    while at < len(text) - PADDING:
        title_end = find_stop(text, at, SPACE, SPACE)
        total, end = _add_counts(text, title_end, 0)
        table[0, row], table[1, row], table[2, row], table[3, row] = at, title_end, end + 1, total
        at, row = end + 1, row + 1
    return row


def split_lines(text: Array) -> LineParts:
    """Find the parts of tidy, padded lines."""
    table = np.empty((len(LineParts._fields), len(text) // _SHORTEST_LINE), np.int64)
    return LineParts(*table[:, : _split(text, table)])


@helper
def _compare(text: Array, one: int, other: int) -> int:
    """Compare two lines' titles: below, at or above zero as the first is before, equal to or after the other."""
    one_start, one_length = one >> _LENGTH_BITS, one & _LENGTH_MASK
    other_start, other_length = other >> _LENGTH_BITS, other & _LENGTH_MASK
    shorter = min(one_length, other_length)
    same = first_difference(text, one_start, other_start, shorter)
    if same == shorter:
        return one_length - other_length
    return byte_at(text, one_start + same) - byte_at(text, other_start + same)


@helper
def _merge(text: Array, lines: Array, spare: Array, first: int, middle: int, last: int) -> None:
    left, right, left_end = 0, middle, copy_span(lines, first, middle, spare, 0)
    while left < left_end and right < last:
        early, late = spare[np.uint64(left)], lines[np.uint64(right)]
        is_late_first = _compare(text, late, early) < 0
        lines[np.uint64(first)] = late if is_late_first else early
        left, right, first = left + 1 - is_late_first, right + is_late_first, first + 1
    copy_span(spare, left, left_end, lines, first)


@kernel
def _sort(text: Array, lines: Array, spare: Array, stack: Array) -> int:
    """Sort lines by title, stably, by merging the few runs that are in order already."""
    at, count = 0, 0
    while at < len(text) - PADDING:
        end = find_stop(text, at, SPACE, SPACE)
        lines[count] = at << _LENGTH_BITS | end - at
        at, count = line_end(text, end) + 1, count + 1
    depth, end = 0, 0
    while end < count:
        stack[depth], depth, end = end, depth + 1, end + 1
        while end < count and _compare(text, lines[end - 1], lines[end]) <= 0:
            end += 1
        # Each run on the stack stays over half as long again as the next, which keeps merges even.
        while depth > 1 and (end == count or 2 * (stack[depth - 1] - stack[depth - 2]) <= 3 * (end - stack[depth - 1])):
            _merge(text, lines, spare, stack[depth - 2], stack[depth - 1], end)
            depth -= 1
    return count


@kernel
def _combine(text: Array, lines: Array, summed: bool, out: Array) -> int:
    at, row = 0, 0
    while row < len(lines):
        first, start, length = row, lines[row] >> _LENGTH_BITS, lines[row] & _LENGTH_MASK
        at, total = copy_span(text, start, start + length, out, at), 0
        while row == first or (row < len(lines) and _compare(text, lines[first], lines[row]) == 0):
            counts = (lines[row] >> _LENGTH_BITS) + length
            if summed:
                total = _add_counts(text, counts, total)[0]
            else:
                at = copy_span(text, counts, line_end(text, counts), out, at)
            row += 1
        if total > MAX_TOTAL:
            return -1
        at = _end_line(out, _put_count(out, at, total) if summed else at)
    return at


def combine_lines(text: Array, *, summed: bool) -> memoryview:
    """Sort tidy, padded lines by the bytes of their titles, and merge those of one title with counts in order."""
    lines, spare = np.empty((2, len(text) // _SHORTEST_LINE), np.int64)
    count, out = _sort(text, lines, spare, np.empty(128, np.int64)), np.empty(len(text), np.uint8)
    if (length := _combine(text, lines[:count], summed, out)) < 0:
        raise WikiAttentionError(f"the counts of one title add up to more than the limit of {MAX_TOTAL:,}")
    return out[:length].data
